"""The report and the dictionary in Firefox. The tests in Chromium cover their details."""

import pytest

from builders import Artifacts, days_ago, dq, measurement
from dq.features.dictionary.page.html import to_html
from test_dictionary_page import MARKDOWN, column, document, finding, table

LAPTOP, PHONE = (1366, 650), (390, 800)
# Only one table has this word in its name.
RARE_WORD = "refunds"
TABLE_NAMES = [RARE_WORD, *(f"orders_{number}" for number in range(23))]

ADDRESSES = """[...document.querySelectorAll("a[href^='#/']")].map((link) => link.getAttribute("href"))"""
# A chart is drawn if it has room, no coordinate of it is NaN, and its shapes take up some of that room.
CHARTS_ARE_DRAWN = """[...document.querySelectorAll("main svg")]
    .filter((chart) => chart.checkVisibility())
    .map((chart) => chart.clientWidth > 0 && chart.getBBox().width > 0 && !chart.outerHTML.includes("NaN"))"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
HEADING = "document.querySelector('main h1')"
SEARCH_BOX = "document.querySelector('main input[type=search]')"
TEXT = "document.querySelector('main').innerText"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Return the URL of a report with four days of history, in which every table comes to fail."""
    shop = Artifacts(tmp_path_factory.mktemp("report"))
    source = shop.source("events")
    models = [
        shop.model(name, [source], meta={"owner": "finance"}, columns={"id": {}}) for name in TABLE_NAMES
    ]
    shop.exposure("dashboard", *models)
    check_ids = [shop.test(model, None, "dq.completeness", column_name="id") for model in models]
    limits = [{"result": "failed", "side": "above", "value": "5", "unit": "percent"}]
    for days_back, bad_rows in ((4, 1), (3, 2), (1, 6), (0, 7)):
        shop.new_run(days_ago(days_back))
        code = measurement(
            unit="percent", limits=limits, rows_scanned=100, failed_rows=bad_rows, metric=bad_rows
        )
        for check_id in check_ids:
            shop.result(check_id, "fail" if bad_rows > 5 else "pass", compiled_code=code)
        shop.card()
    completed = dq("report", "--project-dir", shop.folder)
    assert completed.exit_code == 0, completed.stderr
    return (shop.target / "dq_report.html").as_uri()


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    """Return the URL of a dictionary in which every table has a finding."""
    columns = [column("id", None, []), column("net", MARKDOWN, ["finance"])]
    findings = [finding("grain_mismatch", "blocking")]
    tables = [
        table(name, "One row for each.", ["finance"], columns, findings=findings) for name in TABLE_NAMES
    ]
    path = tmp_path_factory.mktemp("dictionary") / "dictionary.html"
    path.write_text(to_html(document(tables)), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def tab(firefox):
    firefox.resize(*LAPTOP)
    yield firefox
    assert firefox.take_faults() == []


def open_page(tab, url):
    tab.open(url)
    tab.wait_for(HEADING)


def kind_of(address):
    return address.partition("?")[0]


def follow(tab, action, *arguments):
    """Run a script that leads to another page, and wait until that has been drawn."""
    tab.evaluate(f"window.oldHeading = {HEADING}, {action}", *arguments)
    tab.wait_for(f"{HEADING} && {HEADING} !== oldHeading")


def each_kind_of_page(tab, url):
    """Show one page of each kind that links lead to from the first page, and yield its address."""
    open_page(tab, f"{url}#/")
    # For each kind, the address of a page with a link to it, and that link's address.
    links = {"#/": (None, "#/")}
    kinds = ["#/"]
    for kind in kinds:
        origin, address = links[kind]
        if origin:
            if tab.evaluate("location.hash") != origin:
                follow(tab, "location.hash = arguments[0]", origin)
            link = "[...document.querySelectorAll('a')].find((a) => a.getAttribute('href') === arguments[0])"
            follow(tab, f"{link}.dispatchEvent(new MouseEvent('click', {{ bubbles: true }}))", address)
        for linked_address in tab.evaluate(ADDRESSES):
            if kind_of(linked_address) not in links:
                links[kind_of(linked_address)] = (address, linked_address)
                kinds.append(kind_of(linked_address))
        yield address


def test_a_script_error_is_noticed(tab, tmp_path):
    page = tmp_path / "broken.html"
    page.write_text("<!doctype html><meta charset=utf-8><main><h1>x</h1></main><script>missing()</script>")
    open_page(tab, page.as_uri())
    assert tab.take_faults() == ["ReferenceError: missing is not defined"]


@pytest.mark.parametrize(
    ("url", "min_kinds", "min_kinds_with_charts"), [("report", 5, 2), ("dictionary", 3, 0)], indirect=["url"]
)
def test_each_kind_of_page_is_drawn_and_fits_a_phone(tab, url, min_kinds, min_kinds_with_charts):
    tab.resize(*PHONE)
    charts_by_address = {}
    for address in each_kind_of_page(tab, url):
        assert not tab.evaluate(f"{HEADING}.textContent").startswith("No such"), address
        assert tab.evaluate(OVERFLOW) == 0, address
        charts_by_address[address] = tab.evaluate(CHARTS_ARE_DRAWN)
        assert all(charts_by_address[address]), address
    assert len(charts_by_address) >= min_kinds
    assert sum(map(bool, charts_by_address.values())) >= min_kinds_with_charts


@pytest.mark.parametrize("url", ["report", "dictionary"], indirect=True)
def test_a_search_filters_and_has_an_address_and_back_keeps_the_place(tab, url):
    lists = [address for address in each_kind_of_page(tab, url) if tab.evaluate(SEARCH_BOX)]
    assert lists
    for address in map(kind_of, lists):
        open_page(tab, url + address)
        other_tables = tab.evaluate(TEXT).count("orders_")
        tab.evaluate(SEARCH_BOX).send_keys(RARE_WORD)
        tab.wait_for("location.hash.includes(arguments[0])", RARE_WORD)
        assert tab.evaluate(TEXT).count("orders_") < other_tables, address
        assert RARE_WORD in tab.evaluate(TEXT), address

    open_page(tab, url + kind_of(lists[0]))
    last_link = "[...document.querySelectorAll(`main a[href^='#/']`)].findLast((a) => a.checkVisibility())"
    place = tab.evaluate(f"{last_link}.scrollIntoView({{ block: 'center' }}), scrollY")
    assert place > 0
    follow(tab, f"{last_link}.click()")
    follow(tab, "history.back()")
    assert tab.evaluate("scrollY") == pytest.approx(place, abs=1)
