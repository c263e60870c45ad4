"""The report's past days, in Chromium: a week of runs in which checks fail, change and are deleted."""

import pytest
from playwright.sync_api import expect

from builders import Artifacts, days_ago, measurement
from report_pages import listed_checks, section, visiting, write_report


def day_address(days_back):
    return f"day?date={days_ago(days_back):%Y-%m-%d}"


def day_label(days_back):
    day = days_ago(days_back)
    # Browsers write September as Sept.
    return f"{day.day} {day:%b}".replace("Sep", "Sept")


def record_run(shop, at, *, threshold, missing_percent, failing=(), has_legacy_check=False):
    shop.manifest["nodes"].clear()
    shop.new_run(at)
    orders = shop.model("orders")
    limits = [{"result": "failed", "side": "above", "value": str(threshold), "unit": "percent"}]
    code = measurement(
        unit="percent", limits=limits, rows_scanned=100, failed_rows=missing_percent, metric=missing_percent
    )
    status = "fail" if missing_percent > threshold else "pass"
    arguments = {"failure": f"{threshold}%"}
    shop.test(
        orders,
        status,
        "dq.completeness",
        "full",
        None,
        arguments,
        {"compiled_code": code},
        column_name="email",
    )
    for name in ["key", "paid", *["legacy"] * has_legacy_check]:
        shop.test(orders, "fail" if name in failing else "pass", name=name, column_name=f"{name}_id")
    shop.card()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Artifacts(tmp_path_factory.mktemp("week"))
    record_run(shop, days_ago(6), threshold=2, missing_percent=1, has_legacy_check=True)
    record_run(shop, days_ago(5), threshold=2, missing_percent=4, failing=["legacy"], has_legacy_check=True)
    # The legacy check is deleted, and the threshold raised above the fault.
    record_run(shop, days_ago(3), threshold=10, missing_percent=4)
    record_run(shop, days_ago(1, hour=6), threshold=10, missing_percent=4, failing=["paid"])
    record_run(shop, days_ago(1, hour=12), threshold=10, missing_percent=4)
    for minute in (0, 1):
        record_run(shop, days_ago(0).replace(second=minute), threshold=10, missing_percent=5, failing=["key"])
    return shop


@pytest.fixture
def visit(browser, shop):
    with visiting(browser, write_report(shop), has_touch=True) as open_address:
        yield open_address


def test_a_second_run_of_the_day_is_still_compared_with_yesterday(visit):
    page = visit()
    expect(section(page, "What changed").locator("li")).to_have_text(
        ["\u221233.3orders.key_id keypassed to failed"]
    )
    expect(section(page, "Fix first")).to_contain_text("· new ·")
    page.get_by_role("link", name=f"\u221233 since {day_label(1)}").click()
    expect(section(page, "What changed")).to_contain_text("passed to failed")
    page.go_back()
    page.locator("a", has_text="67/ 100").click()
    expect(page.locator("h1")).to_have_text("Checks")


def test_a_day_of_the_trend_lists_what_failed_then_even_if_it_was_deleted(visit):
    page = visit()
    page.get_by_role("link", name=f"{day_label(5)}: score 50; 2 passed, 2 failed").click()
    page.get_by_role("link", name="2 failed", exact=False).first.click()
    expect(page.get_by_role("status")).to_contain_text("2 of 4 shown")
    assert listed_checks(page) == ["full", "legacy"]
    rows = page.locator("tbody tr")
    expect(rows.first).to_contain_text("4 of 100 rows (4%); fails above 2%")
    expect(rows.last).to_contain_text("since removed")
    expect(section(page, "What changed").locator("li")).to_have_count(2)
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.get_by_role("status")).to_contain_text("4 of 4 shown")


def test_a_day_tells_a_loosened_or_deleted_check_from_a_fix(visit):
    changes = section(visit(day_address(3)), "What changed")
    expect(changes).to_contain_text(f"since {day_label(5)}")
    expect(changes.locator("li", has_text="orders.email")).to_contain_text("as it was loosened")
    expect(changes.locator("li", has_text="legacy")).to_contain_text("removed, was failed")
    expect(changes.locator(".passed")).to_have_count(0)


def test_a_day_shows_a_failure_that_was_fixed_before_its_end(visit):
    expect(section(visit(day_address(1)), "Earlier that day").locator("li")).to_have_text(
        ["✕ failedorders.paid_id paid"]
    )
    expect(visit(day_address(4)).locator("main")).to_contain_text("No test ran")
    expect(visit(day_address(40)).locator("h1")).to_have_text("No such day")


def open_completeness_check(visit, **options):
    page = visit("checks", **options)
    page.get_by_role("link", name="orders.email").click()
    expect(page.locator(".chart .dot")).to_have_count(5)
    return page


def test_each_day_is_drawn_against_its_own_threshold(visit):
    page = open_completeness_check(visit)
    dots = page.locator(".chart .dot").evaluate_all("dots => dots.map(dot => dot.cy.baseVal.value)")
    lines = page.locator(".chart .threshold").evaluate_all(
        "lines => lines.map(line => line.y1.baseVal.value)"
    )
    assert [dot < line for dot, line in zip(dots, lines, strict=True)] == [False, True, False, False, False]
    expect(page.locator(".legend").last.locator("li")).to_have_text(
        [f"fails above 2% until {day_label(4)}", f"fails above 10% from {day_label(3)}"]
    )


def test_the_dates_of_the_strip_are_reached_by_keyboard_and_by_touch(visit):
    page = open_completeness_check(visit)
    page.get_by_role("link", name="Skip to the content").focus()
    while not page.evaluate("document.activeElement.closest('.days') !== null"):
        page.keyboard.press("Tab")
    for _ in range(5):
        page.keyboard.press("ArrowLeft")
    expect(page.locator(".day-strip .caption")).to_have_text(f"{day_label(5)}: failed")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(f"{days_ago(5).day} {days_ago(5):%B}")

    square = open_completeness_check(visit, size=(360, 700)).locator(".days a").nth(24)
    assert min(square.bounding_box()["width"], square.bounding_box()["height"]) >= 24
    square.tap()
    expect(page.locator("h1")).to_contain_text(f"{days_ago(5).day} {days_ago(5):%B}")


def test_a_run_after_a_long_pause_is_compared_with_the_last_day_before_it(visit, tmp_path):
    shop = Artifacts(tmp_path)
    record_run(shop, days_ago(45), threshold=2, missing_percent=1)
    for second in (0, 1):
        record_run(shop, days_ago(0).replace(second=second), threshold=2, missing_percent=3)
    expect(visit(file=write_report(shop)).locator(".score")).to_contain_text(
        f"\u221233 since {day_label(45)}"
    )


def test_a_threshold_that_returns_is_dated_each_time(visit, tmp_path):
    shop = Artifacts(tmp_path)
    for days_back, threshold in ((3, 2), (2, 10), (1, 2), (0, 2)):
        record_run(shop, days_ago(days_back), threshold=threshold, missing_percent=1)
    page = visit("checks", write_report(shop))
    page.get_by_role("link", name="orders.email").click()
    expect(page.locator(".legend").last.locator("li")).to_have_text(
        [
            f"fails above 2% until {day_label(3)}",
            f"fails above 10% from {day_label(2)} until {day_label(2)}",
            f"fails above 2% from {day_label(1)}",
        ]
    )


def test_an_emptied_table_is_a_failure_on_every_page_and_day(visit, tmp_path):
    shop = Artifacts(tmp_path)
    check_id = shop.test(shop.model("orders"), None, "dq.range", "drained")
    limits = [{"result": "failed", "side": "above", "value": "0", "unit": "rows"}]
    no_rows = measurement(rows_scanned=0, failed_rows=0, on_pass="no_data", limits=limits)
    for days_back, code in ((2, measurement(rows_scanned=9, failed_rows=0)), (1, no_rows), (0, no_rows)):
        shop.new_run(days_ago(days_back))
        shop.result(check_id, "pass", compiled_code=code)
        shop.card()
    path = write_report(shop)
    page = visit(file=path)
    expect(page.locator(".counts li")).to_contain_text(["1 failed", "0 not checked"])
    expect(page.locator(".incident .pill, .node small")).to_have_text(["✕ emptied", "cause · ✕ 1 failed"])
    for address in ("issues?result=failed", day_address(1) + "&result=failed"):
        expect(visit(address, path).locator("tbody tr")).to_contain_text(["it had rows to judge"])


def test_a_result_that_a_partial_run_carried_over_does_not_look_fresh(visit, tmp_path):
    shop = Artifacts(tmp_path)
    always, once = (shop.test(shop.model(name), None, name=name) for name in ("always", "once"))
    for days_back, check_ids in ((2, [always, once]), (1, [always]), (0, [always])):
        shop.new_run(days_ago(days_back))
        for check_id in check_ids:
            shop.result(check_id, "pass")
        shop.card()
    path = write_report(shop)
    notice = f"From earlier runs: 1 result, the oldest of {days_ago(2):%Y-%m-%d}."
    expect(visit(file=path).locator(".notices")).to_contain_text(notice)
    page = visit(day_address(1), path)
    expect(page.locator("main")).to_contain_text("From earlier days: 1 result")
    page.locator("tr", has_text="result of an earlier day").get_by_role("link", name="once").click()
    expect(page.locator(".days .passed")).to_have_count(3)
    expect(page.get_by_role("link", name="passed, the result of an earlier day")).to_have_count(2)
