"""The HTML report, opened from disk in Chromium."""

import base64
import gzip
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from builders import Artifacts, days_ago, dq, measurement
from harness.browser import watched_page
from incident_story import LAST_DAY, lose_people, waive

AWKWARD_TEXT = "</script><img src=x onerror=alert(1)><!-- \"'&amp; {{ 1 }} ${x}"
PAGES = ["", "issues", "checks", "coverage", "asset?id=model.shop.orders"]


def write_report(shop, *arguments):
    shop.write()
    completed = dq("report", "--project-dir", shop.folder, *arguments)
    path = shop.target / "dq_report.html"
    assert (completed.exit_code, completed.stdout) == (0, f"{path}\n"), completed.stderr
    return path


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Artifacts(tmp_path_factory.mktemp("report"))
    columns = {name: {} for name in ("id", "email", "note")}
    orders = shop.model("orders", meta={"owner": "ann"}, tags=["finance"], columns=columns)
    lines = shop.model("lines", [orders], meta={"owner": "bo"})
    shop.exposure("dashboard", shop.model("bare", [lines]))
    ids = [
        shop.test(
            orders,
            None,
            "dq.completeness",
            "full",
            {"severity": "critical"},
            {"failure": "5%"},
            column_name="email",
        ),
        shop.test(orders, None, "dbt.unique", "key", column_name="id"),
        shop.test(orders, None, "dq.range", "sane"),
        shop.test(lines, None, name="odd", meta={"severity": "low"}),
        shop.test(lines, None, "dq.range", "broken"),
    ]
    limits = [{"result": "failed", "side": "above", "value": "5", "unit": "percent"}]
    for days_back, bad_rows in ((4, 1), (3, 2), (1, 3), (0, 7)):
        shop.new_run(days_ago(days_back))
        code = measurement(
            unit="percent", limits=limits, rows_scanned=100, failed_rows=bad_rows, metric=bad_rows
        )
        shop.result(ids[0], "fail" if bad_rows > 5 else "pass", compiled_code=code)
        shop.result(ids[1], "pass", compiled_code="select id from orders having count(*) > 1")
        if days_back:
            shop.result(ids[3], "warn")
        shop.result(ids[4], "error", message="Conversion Error: s3cret")
        shop.card()
    return shop


@pytest.fixture
def visit(browser, shop):
    path = write_report(shop)
    with watched_page(browser, "file:") as page:

        def open_address(address="", file=path):
            page.goto("about:blank")
            page.goto(f"{file.as_uri()}#/{address}")
            expect(page.locator("main h1")).to_be_visible()
            return page

        yield open_address
        assert page.faults == []


def listed_checks(page):
    return [
        re.sub(r"\s+", " ", text).split(" ")[1]
        for text in page.locator("tbody td:nth-child(2)").all_inner_texts()
    ]


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def test_the_overview(visit, shop):
    page = visit()
    expect(page.locator(".big")).to_have_text(f"{shop.card()['project']['score']}/ 100")
    expect(section(page, "Not checked").locator("b")).to_have_text(["2", "1", "16"])
    expect(page.locator(".tile h3")).to_have_text(list(shop.card()["dimensions"]))
    expect(page.locator(".tile", has_text="validity")).to_contain_text("Not evaluated")
    expect(page.locator(".tile", has_text="accuracy")).to_contain_text("No check")
    expect(section(page, "What changed").locator("li")).to_have_text(
        [re.compile("\u221262.5orders.email.*passed to failed")]
    )
    expect(section(page, "Fix first").locator("a.name")).to_have_text(["orders.email", "lines"])
    expect(section(page, "Fix first")).to_contain_text("result of")
    # The day without a run breaks the line in two.
    expect(page.locator(".chart .curve")).to_have_count(2)
    expect(page.locator(".chart .dot")).to_have_count(4)


def test_fix_first_follows_the_incidents_and_drops_the_waived(visit, tmp_path):
    clinic = lose_people(Artifacts(tmp_path))
    waive(clinic, "has_text", reason=AWKWARD_TEXT)
    report = write_report(clinic)
    fix_first = section(visit(file=report), "Fix first")
    expect(fix_first.locator("a.name")).to_have_text([clinic.card()["incidents"][0]["title"]])
    expect(fix_first).to_contain_text("2 checks on 2 assets · suspected cause: person · new · ann")
    expect(fix_first).to_contain_text("1 incident still open, but waived.")

    page = visit("issues", report)
    expect(page.locator(".waiver")).to_have_text(f"Waived until {LAST_DAY}: {AWKWARD_TEXT}")
    page.get_by_role("link", name="note.text").click()
    expect(page.locator("section.card > .waiver")).to_contain_text(AWKWARD_TEXT)

    waive(clinic, "has_text", "drug_person", "visit_person")
    fix_first = section(visit(file=write_report(clinic)), "Fix first")
    expect(fix_first).to_contain_text("2 incidents still open, but waived.")
    expect(fix_first).not_to_contain_text("No issue")


def test_an_asset_that_an_incident_feeds_says_so_and_is_not_green(visit, tmp_path):
    report = write_report(lose_people(Artifacts(tmp_path)))
    page = visit("coverage", report)
    expect(page.locator("tr", has_text="fed by 1 open incident").locator("a.name")).to_have_text("summary")
    site, summary, person = (
        page.get_by_label(f"{name}, completeness:").evaluate("cell => getComputedStyle(cell).color")
        for name in ("site", "summary", "person")
    )
    assert site != summary == person
    page = visit("asset?id=model.shop.person", report)
    expect(page.locator("main")).to_contain_text("The suspected cause of an open incident")


def test_the_heat_map_needs_no_colour(visit):
    page = visit("coverage")
    cells = {
        name: page.get_by_label(f"orders, {name}:")
        for name in ("accuracy", "validity", "completeness", "uniqueness")
    }
    assert [cell.inner_text() for cell in cells.values()] == ["+ no check", "? not evaluated", "✕ 0", "✓ 100"]
    read_style = (
        "cell => [getComputedStyle(cell).borderStyle, getComputedStyle(cell).backgroundImage !== 'none']"
    )
    assert [cell.evaluate(read_style) for cell in cells.values()][:3] == [
        ["dashed", False],
        ["none", True],
        ["none", False],
    ]


def test_a_gap_offers_the_command_that_proposes_checks(visit):
    page = visit("coverage")
    page.get_by_label("bare, validity:").click()
    expect(page.locator("li[data-linked]")).to_have_text("Validity has no check")
    expect(page.locator("pre")).to_have_text("dq suggest --select bare")


@pytest.mark.parametrize(
    ("label", "value", "expected"),
    [
        ("Result", "error", ["broken"]),
        ("Result", "unchecked", ["broken", "sane"]),
        ("Severity", "low", ["odd"]),
        ("Dimension", "uniqueness", ["key"]),
        ("Owner", "bo", ["odd", "broken"]),
        ("Tag", "finance", ["full", "sane", "key"]),
        ("Asset", "lines", ["odd", "broken"]),
    ],
)
def test_a_filter_is_in_the_address(visit, label, value, expected):
    page = visit("checks")
    page.get_by_role("combobox", name=label).select_option(value)
    assert listed_checks(page) == expected
    assert page.url.endswith(f"#/checks?{label.lower()}={value}")
    page.reload()
    expect(page.get_by_role("combobox", name=label)).to_have_value(value)
    assert listed_checks(page) == expected


def test_searching_and_sorting_survive_going_back(visit):
    page = visit("checks")
    page.get_by_role("searchbox").fill("ORDERS ann")
    for expected in (["sane", "full", "key"], ["key", "full", "sane"]):
        page.get_by_role("button", name="Check").click()
        assert listed_checks(page) == expected
    page.get_by_role("link", name="orders.id").click()
    expect(section(page, "SQL")).to_contain_text("having count(*) > 1")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("ORDERS ann")
    assert listed_checks(page) == ["key", "full", "sane"]
    assert listed_checks(visit("issues")) == ["full", "odd"]
    assert listed_checks(visit("checks?owner=nobody&sort=constructor")) == []


def test_an_asset_and_a_check(visit):
    page = visit("asset?id=model.shop.orders")
    expect(section(page, "Columns").locator("tbody tr")).to_have_text(
        ["email093%✕ completeness", "id100unknown✓ uniqueness", "notenoneunknownno check"]
    )
    expect(section(page, "Downstream").locator("li")).to_have_text(
        ["dashboardexposure", "linesmodel", "baremodel"]
    )
    page.get_by_role("link", name="orders.email").click()
    expect(page.locator(".measures b")).to_have_text(["7%", "93%"])
    expect(page.locator(".measures")).to_contain_text("Fails above 5%")
    expect(section(page, "Configuration")).to_contain_text("failure5%")
    expect(section(page, "To see the rows").locator("pre")).to_have_text("dq rows full")
    assert "".join(page.locator(".days li").all_inner_texts()) == "·" * 25 + "✓✓·✓✕"
    expect(page.locator(".chart .dot")).to_have_count(4)
    expect(visit("check?key=gone").locator("h1")).to_have_text("No such check")


def test_by_keyboard_alone(visit):
    page = visit()

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")

    assert press("Tab") == "Skip to the content"
    assert press(*["Tab"] * 5) == "Coverage"
    press("Enter")
    expect(page.locator("h1")).to_have_text("Coverage")
    press("Tab")
    expect(page.get_by_role("searchbox")).to_be_focused()
    assert press(*["Tab"] * 4, "ArrowRight", "ArrowDown") == "lines, accuracy: no check"
    press("Enter")
    expect(page.locator("li", has_text="Accuracy has no check")).to_be_focused()


@pytest.mark.parametrize("address", PAGES)
def test_nothing_overflows_a_phone(visit, address):
    page = visit(address)
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    expect(page.locator("main h1")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_follows_the_readers_dark_mode(visit):
    page = visit()
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_no_value_from_the_data_unless_asked(shop):
    def report_text(*arguments):
        text = write_report(shop, *arguments).read_text()
        return text + gzip.decompress(base64.b64decode(re.search('id="details">(.*?)<', text)[1])).decode()

    assert "s3cret" not in report_text() and "s3cret" in report_text("--error-messages")


def test_users_text_stays_text(visit, tmp_path):
    shop = Artifacts(tmp_path)
    shop.manifest["metadata"]["project_name"] = AWKWARD_TEXT
    annotations = {"meta": {"owner": AWKWARD_TEXT}, "tags": [AWKWARD_TEXT], "columns": {AWKWARD_TEXT: {}}}
    model = shop.model(AWKWARD_TEXT, package=AWKWARD_TEXT, **annotations)
    shop.exposure(AWKWARD_TEXT, model)
    result = {"compiled_code": AWKWARD_TEXT}
    shop.test(
        model,
        "fail",
        "x.y",
        AWKWARD_TEXT,
        kwargs={AWKWARD_TEXT: {"a": AWKWARD_TEXT}},
        result=result,
        description=AWKWARD_TEXT,
    )
    path = write_report(shop, "--no-history")
    for address in [*PAGES[:4], "asset?id=" + quote(model, safe=""), "check?key=" + shop.check()["key"]]:
        page = visit(address, path)
        expect(page.locator("main")).to_contain_text(AWKWARD_TEXT)
        assert page.locator("img").count() == 0 and page.locator("script").count() == 3


def test_nothing_scored_does_not_look_clean(visit, tmp_path):
    shop = Artifacts(tmp_path)
    shop.test(shop.model("orders"), "skipped")
    path = write_report(shop)
    page = visit("", path)
    expect(page.locator(".big")).to_have_text("Nothing scored")
    expect(section(page, "Fix first")).to_contain_text("Unknown")
    expect(page.locator("#stamp")).to_contain_text("days old")
    assert visit("asset?id=model.shop.orders", path).locator("main .passed").count() == 0


def test_a_long_list_is_small_and_comes_in_pages(visit, shop, tmp_path):
    large = Artifacts(tmp_path)
    for number in range(1000):
        large.test(
            large.model(f"model_{number // 10}"), "fail", result={"compiled_code": f"select {number} " * 200}
        )
    path = write_report(large)
    assert write_report(shop).stat().st_size < 300_000 and path.stat().st_size < 1_000_000
    page = visit("issues", path)
    page.get_by_role("button", name="Show 50 more of 950").click()
    expect(page.locator("tbody tr")).to_have_count(100)
    expect(page.locator("tbody a").nth(50)).to_be_focused()
