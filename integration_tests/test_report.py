"""The HTML report, opened from disk in Chromium."""

import base64
import gzip
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from builders import Artifacts, days_ago, dq, measurement
from dq.output.phrases import result_words
from incident_story import LAST_DAY, lose_people, waive
from report_pages import AWKWARD_TEXT, listed_checks, section, visiting, write_report

PAGES = ["", "issues", "checks", "coverage", "asset?id=model.shop.orders", "incidents", "day"]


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
    with visiting(browser, write_report(shop)) as open_address:
        yield open_address


def test_the_overview(visit, shop):
    page = visit()
    expect(page.locator(".big")).to_have_text(f"{shop.card()['project']['score']}/ 100")
    expect(section(page, "Not checked").locator("b")).to_have_text(["2", "1", "16"])
    expect(page.locator(".tile h3")).to_have_text(list(shop.card()["dimensions"]))
    expect(page.locator(".tile", has_text="validity")).to_contain_text("Not checked")
    expect(page.locator(".tile", has_text="accuracy")).to_contain_text("No check")
    expect(section(page, "What changed").locator("li")).to_have_text(
        [re.compile("\u221262.5orders.email.*passed to failed")]
    )
    expect(section(page, "Fix first").locator("a.name")).to_have_text(
        [incident["title"] for incident in shop.card()["incidents"]]
    )
    expect(section(page, "Fix first")).to_contain_text("result of")
    # The day without a run breaks the line in two.
    expect(page.locator(".chart .curve")).to_have_count(2)
    expect(page.locator(".chart .dot")).to_have_count(4)


def test_fix_first_follows_the_incidents_and_the_waived_stand_apart(visit, tmp_path):
    clinic = lose_people(Artifacts(tmp_path))
    waive(clinic, "has_text", reason=AWKWARD_TEXT)
    report = write_report(clinic)
    page = visit(file=report)
    fix_first = section(page, "Fix first")
    expect(fix_first.locator("a.name")).to_have_text([clinic.card()["incidents"][0]["title"]])
    expect(fix_first).to_contain_text("Suspected cause: person · 2 checks on 2 assets · new · ann")
    expect(section(page, "Still open, but waived")).to_contain_text(
        f"Waived until {LAST_DAY}: {AWKWARD_TEXT}"
    )

    page = visit("issues", report)
    expect(page.locator(".waiver")).to_have_text(f"Waived until {LAST_DAY}: {AWKWARD_TEXT}")
    page.get_by_role("link", name="note.text").click()
    expect(page.locator("section.card > .waiver")).to_contain_text(AWKWARD_TEXT)

    waive(clinic, "has_text", "drug_person", "visit_person")
    fix_first = section(visit(file=write_report(clinic)), "Fix first")
    expect(fix_first).to_contain_text("2 incidents still open, all waived.")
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
    assert [cell.inner_text() for cell in cells.values()] == ["+ no check", "? not checked", "✕ 0", "✓ 100"]
    read_style = (
        "cell => [getComputedStyle(cell).borderStyle, getComputedStyle(cell).backgroundImage !== 'none']"
    )
    assert [cell.evaluate(read_style) for cell in cells.values()][:3] == [
        ["dashed", False],
        ["none", True],
        ["none", False],
    ]


def test_a_gap_offers_the_command_that_adds_checks(visit):
    page = visit("coverage")
    page.get_by_label("bare, validity:").click()
    expect(page.locator("li[data-linked]")).to_have_text("Validity has no check")
    expect(page.locator("pre")).to_have_text("dq suggest --select bare --apply")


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
    expect(section(page, "What it feeds").locator("li")).to_have_text(
        ["dashboardexposure", "lines directly! 1 warning", "bareno check"]
    )
    page.get_by_role("link", name="orders.email", exact=True).click()
    expect(page.locator(".measures b")).to_have_text(["7%", "93%"])
    expect(page.locator(".measures")).to_contain_text("Fails above 5%")
    expect(section(page, "Configuration")).to_contain_text("failure5%")
    expect(section(page, "To see the rows").locator("pre")).to_have_text("dq rows full")
    assert "".join(page.locator(".days b").all_inner_texts()) == "·" * 25 + "✓✓·✓✕"
    expect(page.locator(".chart .dot")).to_have_count(4)
    expect(visit("check?key=gone").locator("h1")).to_have_text("No such check")


def test_by_keyboard_alone(visit):
    page = visit()

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")

    assert press("Tab") == "Skip to the content"
    assert press(*["Tab"] * 6) == "Coverage"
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
    details = [
        "asset?id=" + quote(model, safe=""),
        "check?key=" + shop.check()["key"],
        "incident?id=" + quote(shop.card()["incidents"][0]["id"], safe=""),
    ]
    for address in [*PAGES[:4], "incidents", "checks?q=img", *details]:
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


def test_back_returns_to_the_readers_place_in_a_long_list(visit, tmp_path):
    large = Artifacts(tmp_path)
    for number in range(120):
        large.test(large.model(f"model_{number}"))
    page = visit("checks", write_report(large))
    page.get_by_role("button", name="Show 50 more").click()
    link = page.locator("tbody a").nth(80)
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(section(page, "Configuration")).to_be_visible()
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == top > 2000
    # A reload loses the page's nodes, as a visit to the dictionary does.
    page.reload()
    expect(link).to_be_in_viewport()


@pytest.mark.parametrize("size", [(1366, 650), (360, 640)])
def test_the_first_thing_to_fix_is_above_the_fold(visit, size):
    page = visit(size=size)
    expect(section(page, "Fix first").locator("a.name").first).to_be_in_viewport(ratio=1)
    expect(section(page, "Not checked")).to_be_in_viewport(ratio=1)


def test_one_state_has_one_name_and_every_result_can_be_searched_for(visit, tmp_path):
    shop = Artifacts(tmp_path)
    orders = shop.model("orders")
    no_rows = {"compiled_code": measurement(on_pass="no_data")}
    shop.test(orders, "error", name="crashed")
    shop.test(orders, "skipped", "dbt.unique", "skipped")
    shop.test(orders, "pass", "dq.range", "empty", result=no_rows)
    shop.test(orders, "fail", name="bad")
    path = write_report(shop)
    for address in PAGES:
        text = visit(address, path).locator("body").text_content().partition("{")[0].lower()
        assert not re.search("no verdict|no data|not evaluated|unchecked", text), address
    page = visit("checks", path)
    results = [check["result"] for check in shop.card()["checks"]]
    shown_words = {pill[2:] for pill in page.locator("tbody .pill").all_text_contents()}
    assert shown_words == set(map(result_words, results)) and len(shown_words) == 4
    for term, expected in (("not checked", ["crashed", "empty", "skipped"]), ("failed", ["bad"])):
        page.get_by_role("searchbox").fill(term)
        assert listed_checks(page) == expected
    expect(page.locator("tbody mark")).to_have_text(["failed"])
    expect(visit("coverage?q=failed", path).locator("tbody tr")).to_have_count(1)


def test_an_owner_is_one_in_any_letter_case(visit, tmp_path):
    shop = Artifacts(tmp_path)
    for name, owner in (("orders", "Finance"), ("refunds", "finance"), ("stock", "depot")):
        shop.test(shop.model(name, meta={"owner": owner}), "fail", name=f"of_{name}")
    page = visit("checks?owner=FINANCE", write_report(shop))
    owners = page.get_by_role("combobox", name="Owner").locator("option").all_inner_texts()
    assert [owner.lower() for owner in owners] == ["all", "depot", "finance"]
    assert listed_checks(page) == ["of_orders", "of_refunds"]


def test_a_report_of_a_selection_says_that_it_is_a_part(visit, shop, tmp_path):
    path = tmp_path / "part.html"
    dq("report", "--project-dir", shop.folder, "--select", "lines", "--output", path)
    expect(visit("", path).locator("h1")).to_have_text("Data quality of part of shop")
    for address in ("checks", "issues", "incidents", "coverage", "day"):
        content = visit(address, path).locator("main")
        expect(content).to_contain_text("Only part of the project is in this report: --select lines")
        expect(content).not_to_contain_text("Every check")
    graph = visit("asset?id=model.shop.lines", path).locator(".graph")
    expect(graph.locator(".node").first).to_have_text("ordersnot in this report")


def test_rows_are_offered_only_where_there_are_some(visit, tmp_path):
    shop = Artifacts(tmp_path)
    orders = shop.model("orders")
    titles_by_name = {
        "bad_rows": ("fail", "dbt.not_null", ["To see the rows"]),
        "passes": ("pass", "dbt.not_null", []),
        "crashes": ("error", "dbt.not_null", []),
        "too_few": ("fail", "dq.row_count", []),
        "too_old": ("fail", "dq.freshness", []),
        "unusual": ("fail", "dq.historical_stability", []),
        "summary": ("fail", "dbt_utils.recency", ["To see what the test found"]),
    }
    for name, (status, test, _) in titles_by_name.items():
        shop.test(orders, status, test, name)
    path = write_report(shop)
    for check in shop.card()["checks"]:
        page = visit(f"check?key={check['key']}", path)
        titles = page.get_by_role("heading", name="To see").all_inner_texts()
        assert titles == titles_by_name[check["name"]][2], check["name"]


def test_paper_gets_every_column_and_row_of_the_heat_map(visit, tmp_path):
    large = Artifacts(tmp_path)
    for number in range(60):
        large.test(large.model(f"model_{number}"), "skipped", None)
    # This is the width of A4 within its margins.
    page = visit("coverage", write_report(large), size=(718, 1000))
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("tbody tr")).to_have_count(60)
    expect(page.get_by_role("columnheader", name="unclassified")).to_be_in_viewport(ratio=1)
    cut_off = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).map(cell => cell.innerText)"
    assert page.locator(".scroll, .map th, .map td").evaluate_all(cut_off) == []


def test_a_model_that_was_not_built_is_marked_and_has_a_next_step(visit, tmp_path):
    shop = Artifacts(tmp_path)
    shop.run_results["args"]["which"] = "build"
    money = shop.model("money")
    shop.result(money, "error", message="Binder Error: s3cret")
    shop.test(shop.model("orders"))
    path = write_report(shop)
    expect(visit("coverage?show=failed", path).locator("tbody th")).to_contain_text(["✕ not built"])
    page = visit("incidents?q=not+built", path)
    page.locator(".incident a.name").click()
    expect(section(page, "To see the error").locator("pre")).to_have_text("dbt build --select money")
