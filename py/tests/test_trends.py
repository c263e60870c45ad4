"""`dq history`: the daily scores, the options that filter them, and `prune`."""

from datetime import timedelta, timezone

import pytest

from builders import days_ago, dq, measurement


@pytest.fixture
def month(shop):
    """Record runs 40, 3 and 0 days ago, and two 1 day ago. The check `gone` fails until it is removed."""
    orders, customers = shop.model("orders", tags=["sales"]), shop.model("customers")
    key = shop.test(orders, None, "dbt.unique", "key", {"severity": "critical"}, column_name="id")
    full = shop.test(orders, None, "dq.completeness", "full", column_name="email")
    gone = shop.test(customers, None, name="gone")
    for days_back, hour, status in (
        (40, 0, "pass"),
        (1, 23, "fail"),
        (3, 0, "pass"),
        (1, 1, "pass"),
        (0, 0, "warn"),
    ):
        shop.new_run(days_ago(days_back, hour).astimezone(timezone(timedelta(hours=9))))
        shop.result(key, status)
        shop.result(
            full, "pass", compiled_code=measurement(rows_scanned=100, failed_rows=days_back, metric=days_back)
        )
        if days_back:
            shop.result(gone, "fail")
        else:
            del shop.manifest["nodes"][gone]
        shop.card()
    return shop


def last_four_scores(history):
    return [day["score"] for day in history["days"][-4:]]


def run_history(shop, *arguments):
    return dq("history", *arguments, "--project-dir", shop.folder)


def test_each_utc_day_has_a_score_or_null_if_it_has_no_run(month):
    history = month.history()
    assert [day["date"] for day in history["days"]] == [
        f"{days_ago(days_back):%Y-%m-%d}" for days_back in range(29, -1, -1)
    ]
    assert [day["score"] for day in history["days"]] == [None] * 26 + [78, None, 22, 64]
    assert [run["score"] for run in history["runs"]] == [78, 78, 22, 64]
    assert len(month.history("--days", "41")["runs"]) == 5


def test_new_weights_apply_to_the_past_without_changing_the_file(month):
    original_bytes = (month.folder / ".dq/history.sqlite").read_bytes()
    (month.folder / "dq.yml").write_text("weights: {critical: 2}")
    assert last_four_scores(month.history()) == [67, None, 33, 75]
    assert (month.folder / ".dq/history.sqlite").read_bytes() == original_bytes


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--asset orders", [100, None, 29, 64]),
        ("--asset Customers", [0, None, 0, None]),
        ("--dimension uniqueness", [100, None, 0, 50]),
        ("--dimension accuracy", [None] * 4),
        ("--asset orders --dimension completeness", [100, None, 100, 100]),
        ("--check orders.id", [100, None, 0, 50]),
        ("--check gone", [0, None, 0, None]),
        ("--select tag:sales", [100, None, 29, 64]),
        ("--select customers key", [71, None, 0, 50]),
        ("--exclude key", [50, None, 50, 100]),
    ],
)
def test_a_filter_scores_only_the_checks_that_it_matches(month, arguments, expected):
    assert last_four_scores(month.history(*arguments.split())) == expected


def test_a_check_shows_its_measurements(month):
    assert [day["failed_rows"] for day in month.history("--check", "full")["days"][-4:]] == [3, None, 1, 0]
    assert "passed  3 of 100 rows (3%)" in run_history(month, "--check", "full").stdout


def test_sparklines_show_gaps_and_days_with_nothing_scored(month):
    assert run_history(month, "--days", "5", "--by", "asset").stdout.splitlines()[2:5] == [
        "score      ·▆·▂▅ 64",
        "orders     ·█·▃▅ 64",
        "customers  ·▁·▁? -",
    ]
    assert max(map(len, run_history(month, "--days", "365").stdout.splitlines())) <= 80
    assert run_history(month, "--days", "1", "--by", "dimension", "--format", "csv").stdout.splitlines()[
        1:
    ] == [
        f"{days_ago(0):%Y-%m-%d},uniqueness,uniqueness,50,1,1,0,1,0,0,0,0",
        f"{days_ago(0):%Y-%m-%d},completeness,completeness,100,1,1,1,0,0,0,0,0",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--asset ordres", "Did you mean 'orders'"),
        ("--check nothing", "No check is called"),
        ("--dimension valid", "validity"),
        ("--target prod", "There are runs on"),
        ("--days 0", "--days"),
        ("--days 3 prune", "after `dq history prune`"),
    ],
)
def test_a_bad_option_is_refused(month, arguments, message):
    process = run_history(month, *arguments.split())
    assert process.exit_code == 2 and message in process.stderr


def test_no_history_is_no_error_and_makes_no_file(shop):
    assert "No run is recorded" in run_history(shop).stdout
    assert "Deleted 0 runs" in run_history(shop, "prune").stdout
    assert {day["score"] for day in shop.history()["days"]} == {None}
    assert list(shop.folder.iterdir()) == []


def test_prune_deletes_old_runs_unless_it_is_a_dry_run(month):
    assert "Deleted 0 runs" in run_history(month, "prune").stdout
    assert "Would delete 2 runs" in run_history(month, "prune", "--keep-days", "2", "--dry-run").stdout
    assert len(month.history("--days", "41")["runs"]) == 5
    assert "Deleted 2 runs" in run_history(month, "prune", "--keep-days", "2").stdout
    assert last_four_scores(month.history()) == [None, None, 22, 64]
