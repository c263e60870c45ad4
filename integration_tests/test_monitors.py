"""historical_stability through dq's commands, on tables that are too large for a case."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

from harness.case import Sql, Table
from harness.projects import Project

SECRET = "s3cret"
# A run that starts before midnight and ends after it must judge the same day.
NOW = datetime.now(UTC)
DELAY_HOURS = NOW.hour + 12
LAST_DAY = NOW.date() - timedelta(days=2)
# 300 steady shops, 20,000 that sold once, and one large shop that is absent on the last day.
ORDERS = Table(
    {"day": "date", "shop": "text", "amount": "integer"},
    Sql(f"""
        select date '{LAST_DAY}' - age::int, 'steady ' || shop, 5
        from range(30) ages (age), range(300) shops (shop), range(14) copies (copy)
        where copy < 10 + (age * 7 + shop * 3) % 5
        union all select date '{LAST_DAY}' - (shop % 30)::int, 'once ' || shop, null
        from range(20000) shops (shop)
        union all select date '{LAST_DAY}' - age::int, '{SECRET}', 5 from range(1, 30) ages (age), range(200)
    """),
)
SALARIES = Table(
    {"day": "date", "amount": "integer"}, [(LAST_DAY - timedelta(days=age), 7654321) for age in range(9)]
)


def monitor(name, **arguments):
    return {"dq.historical_stability": {"name": name, "arguments": arguments}}


def bucketed(name, **arguments):
    return monitor(name, timestamp_column="day", delay_hours=DELAY_HOURS, **arguments)


@pytest.fixture(scope="module")
def story(duckdb, tmp_path_factory):
    """Build once, make up ten earlier days for the monitors without a timestamp, and test again."""
    duckdb.load("monitors_raw", {"orders": ORDERS, "salaries": SALARIES})
    project = Project(tmp_path_factory.mktemp("monitors")).create("monitors", history=True)
    three_days = [NOW.date() + timedelta(days=offset) for offset in (-1, 0, 1)]
    on_orders = [
        bucketed("by_shop", group_by=["shop"]),
        {
            "dq.historical_stability": {
                "arguments": {"direction": "drop", "exclude_dates": [date(2020, 1, 1)]}
            }
        },
        monitor("fewer_missing", metric="missing_percent", column_name="amount"),
        monitor("either_way", metric="missing_percent", column_name="amount", direction="both", failure=4),
        monitor("shops", group_by=["shop"]),
        monitor("holiday", exclude_dates=three_days),
        monitor(
            "after_holiday", metric="sum", column_name="amount", exclude_dates=[NOW.date() - timedelta(5)]
        ),
    ]
    on_salaries = [
        bucketed("daily_pay", metric="average", column_name="amount"),
        bucketed("daily_rows"),
    ]
    tables = [{"name": "orders", "data_tests": on_orders}, {"name": "salaries", "data_tests": on_salaries}]
    project.write(
        "models/raw.yml", {"sources": [{"name": "raw", "schema": "monitors_raw", "tables": tables}]}
    )
    project.connect(duckdb.profile("monitors"))
    project.install_package()
    project.dbt("build", exits=[1])
    duckdb.run(
        "insert into monitors.dq_baseline_log select series, kind, 'earlier', "
        "recorded_micros - age * 86400000000, measured_value + 50, accepted_columns::int + 2 "
        "from monitors.dq_baseline_log, range(1, 11) ages (age)",
        "delete from monitors.dq_baseline_log where invocation_id <> 'earlier'",
    )
    project.dbt("test", exits=[1])
    checks = {check["name"]: check for check in project.score()["checks"]}
    (keys,) = duckdb.run("select check_name, check_key from monitors.dq_latest_results")
    written = [*project.folder.glob("target/run_results.json"), *project.folder.glob("logs/dbt.log")]
    artifacts = "".join(path.read_text() for path in written)
    return SimpleNamespace(project=project, checks=checks, keys=dict(keys), artifacts=artifacts)


def test_an_absent_group_is_found_among_many(story):
    check = story.checks["by_shop"]
    counts = [check["details"][key] for key in ("groups", "bad_groups", "unjudged_groups")]
    assert (check["result"], counts) == ("failed", [20301, 1, 20000])
    assert f"in the worst group, {LAST_DAY} had 0 rows, expected " in check["problem"]
    assert "at least 1 of 20,301 groups" in check["problem"]


def test_no_name_of_a_group_and_no_single_value_leaves_the_warehouse(story):
    assert story.checks["daily_pay"]["result"] == "passed"
    assert "by_shop" in story.artifacts
    assert SECRET not in story.artifacts and "7654321" not in story.artifacts


def test_dq_rows_names_the_worst_group_first(story):
    lines = story.project.dq("rows", "by_shop", "--format", "csv").stdout.splitlines()
    assert lines[:2] == ["shop,bucket_start,row_count,usual_value", f"{SECRET},{LAST_DAY},0,200.0"]


def test_there_is_nothing_to_accept_with_a_timestamp(story):
    completed = story.project.dq("history", "accept", "daily_rows")
    assert completed.returncode == 2 and "`exclude_dates`" in completed.stderr


def test_the_hook_gives_the_same_keys(story):
    assert story.keys == {name: check["key"] for name, check in story.checks.items()}


def test_fewer_missing_values_than_in_earlier_runs_fail_only_if_asked(story):
    assert [story.checks[name]["result"] for name in ("fewer_missing", "either_way")] == ["passed", "failed"]


def test_runs_on_excluded_dates_are_neither_judged_nor_learnt_from(story):
    holiday = story.checks["holiday"]
    assert (holiday["result"], holiday["reason"]) == ("not_evaluated", "today is in `exclude_dates`")
    starts = [bucket["start"] for bucket in story.checks["after_holiday"]["details"]["buckets"]]
    assert len(starts) == 10 and str(NOW.date() - timedelta(5)) not in starts


def test_fewer_groups_than_in_earlier_runs_fail(story):
    check = story.checks["shops"]
    assert check["result"] == "failed"
    assert check["problem"] == "2 of the 20,303 groups of earlier runs are gone"
