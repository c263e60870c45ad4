"""Writes the HTML report and opens its pages, for the tests that use it in a browser."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from builders import dq
from harness.browser import watched_page

AWKWARD_TEXT = "</script><img src=x onerror=alert(1)><!-- \"'&amp; {{ 1 }} ${x}"
# Returns the labels of charts, and the nodes of graphs, that overlap another.
OVERPRINTED_LABELS_JS = """() => {
    const labels = [...document.querySelectorAll(".chart text, .graph .node")];
    const boxes = labels.map((label) => label.getBoundingClientRect());
    const overlap = (first, second) => first !== second && first.left < second.right &&
        second.left < first.right && first.top < second.bottom && second.top < first.bottom;
    const overprinted = labels.filter((_, index) => boxes.some((box) => overlap(box, boxes[index])));
    return overprinted.map((label) => label.textContent);
}"""


def write_report(shop, *arguments):
    shop.write()
    completed = dq("report", "--project-dir", shop.folder, *arguments)
    path = shop.target / "dq_report.html"
    assert (completed.exit_code, completed.stdout) == (0, f"{path}\n"), completed.stderr
    return path


@contextmanager
def visiting(browser, path, **options):
    """Yield a function that opens an address in the report and returns the page. No script may fail."""
    with watched_page(browser, "file:", **options) as page:

        def open_address(address="", file=path, size=(1280, 720)):
            page.goto("about:blank")
            page.set_viewport_size({"width": size[0], "height": size[1]})
            page.goto(f"{file.as_uri()}#/{address}")
            expect(page.locator("main h1")).to_be_visible()
            return page

        yield open_address
        assert page.faults == []


def listed_checks(page):
    cells = page.locator("tbody td:nth-child(2)").all_inner_texts()
    return [re.sub(r"\s+", " ", text).split(" ")[1] for text in cells]


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))
