"""The warehouse's history over days, and under the roles, flags and configurations that could harm it."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from harness.case import Sql, Table
from harness.projects import Project

# PostgreSQL has real roles, and test_history.py and test_false_greens.py run the hook on DuckDB.
pytestmark = pytest.mark.matrix("duckdb")

MICROS_PER_DAY = 86_400_000_000
EVENTS = Table(
    {"id": "integer", "day": "date", "at": "timestamp"}, [(1, "2020-01-01", Sql("timezone('UTC', now())"))]
)
FRESHNESS = {"loaded_at_field": '"at"', "freshness": {"error_after": {"count": 1, "period": "day"}}}
# Like many projects' overrides of ref(), this one takes no package argument.
CUSTOM_REF = "{% macro ref(name) %}{{ return(builtins.ref(name)) }}{% endmacro %}"
PROPERTIES = {
    "sources": [{"name": "raw", "schema": "upkeep_raw", "tables": [{"name": "events", "config": FRESHNESS}]}],
    "models": [
        {
            "name": "events",
            "data_tests": ["dq.schema_compliance", "dq.historical_stability"],
            "columns": [
                {
                    "name": "id",
                    "data_tests": [{"dq.range": {"arguments": {"max": bound}}} for bound in (0, 5)],
                },
                {
                    "name": "day",
                    "data_tests": [{"dq.possible_values": {"arguments": {"values": [date(2020, 1, 1)]}}}],
                },
            ],
        }
    ],
}


@pytest.fixture(scope="module")
def project(warehouse, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("upkeep")).create("upkeep", history=True)
    project.write("models/properties.yml", PROPERTIES)
    project.write("models/events.sql", "select * from {{ source('raw', 'events') }}")
    project.write("macros/ref.sql", CUSTOM_REF)
    warehouse.load("upkeep_raw", {"events": EVENTS})
    project.connect(warehouse.profile("upkeep"))
    project.install_package()
    project.dbt("build", exits=[1])
    return project


@pytest.fixture
def count_runs(warehouse):
    return lambda: warehouse.run("select count(*) from upkeep.dq_run_log")[0][0][0]


def pulled_days(project, folder):
    assert project.dq("history", "pull", "--history-path", folder).returncode == 0
    days = json.loads(project.dq("history", "--history-path", folder, "--format", "json").stdout)["days"]
    return [(date.fromisoformat(day["date"]), day["score"], day["scored"]) for day in days]


def test_keys_agree_for_dates_and_for_checks_that_differ_in_thresholds_alone(project, warehouse):
    (recorded,) = warehouse.run("select check_id, check_key from upkeep.dq_latest_results")
    assert dict(recorded) == {check["id"]: check["key"] for check in project.score()["checks"]}
    assert len(set(dict(recorded).values())) == 6


def test_a_pull_knows_the_default_target_by_its_name(project, tmp_path):
    for flags, copied in (([], "1 run"), (["--target", "tests"], "0 runs")):
        assert f"Copied {copied};" in project.dq("history", "pull", "--history-path", tmp_path, *flags).stdout


def test_a_read_only_role_still_tests(project, warehouse, count_runs):
    before = count_runs()
    project.connect(warehouse.profile("upkeep", read_only=True))
    try:
        completed = project.dbt("test", "--select", "test_name:schema_compliance")
    finally:
        project.connect(warehouse.profile("upkeep"))
    assert "dq did not record this run: this connection may not write" in completed.stdout
    assert [result["status"] for result in project.results().values()] == ["pass"]
    assert count_runs() == before


def test_the_daily_view_equals_dq_history(project, warehouse, tmp_path):
    def pass_days(days):
        warehouse.run(
            f"update upkeep.dq_run_log set run_micros = run_micros - {days * MICROS_PER_DAY}",
            f"update upkeep.dq_run_log set run_date = run_date - {days}",
            f"update upkeep.dq_baseline_log set recorded_micros = recorded_micros - {days * MICROS_PER_DAY}",
        )

    pass_days(5)
    project.dbt("test", "--select", "test_name:schema_compliance")
    project.dbt("source", "freshness")
    pass_days(4)
    project.dbt("test", "--select", "test_name:possible_values")

    (daily,) = warehouse.run("select run_date, score, scored from upkeep.dq_daily_scores order by run_date")
    assert daily == pulled_days(project, tmp_path)[-10:]
    # The first run's passes are too old by the last day. Its failure stands, as do the second run's results.
    assert [(score, scored) for _, score, scored in daily if score] == [(67, 3), (80, 5), (75, 4)]


def test_a_freshness_error_replaces_an_old_pass(project, warehouse):
    project.score()
    warehouse.run("alter table upkeep_raw.events rename to moved")
    try:
        project.dbt("source", "freshness", exits=[1])
    finally:
        warehouse.run("alter table upkeep_raw.moved rename to events")
    assert warehouse.run("select result from upkeep.dq_latest_results where asset_id = check_id") == [
        [("error",)]
    ]
    assert project.score("--select", "source:raw")["project"]["scored"] == 0


def test_daily_measurements_are_the_baseline_and_reruns_are_not(project, warehouse):
    now = (datetime.now(UTC) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)
    series = "(select max(series) from upkeep.dq_baseline_log where kind = 'measured')"
    # Each earlier day had 1,000 rows at this hour, and 10 at another. Today's 40 reruns all counted 1 row.
    points = [
        (day * MICROS_PER_DAY + hours * MICROS_PER_DAY // 24, rows)
        for day in range(1, 40)
        for hours, rows in ((0, 1000), (9, 10))
    ]
    points += [(minute * 60_000_000, 1) for minute in range(1, 41)]
    values = ", ".join(
        f"({series}, 'measured', 'earlier', {now - ago}, {rows}, null)" for ago, rows in points
    )
    warehouse.run(f"insert into upkeep.dq_baseline_log values {values}")
    project.dbt("test", "--select", "test_name:historical_stability", exits=[1])
    (check,) = (check for check in project.score()["checks"] if check["test"] == "dq.historical_stability")
    assert (check["result"], check["details"]["mean"]) == ("failed", 1000)


def test_a_removed_column_fails_until_it_is_accepted(project):
    project.write("models/events.sql", "select id, day from {{ source('raw', 'events') }}")
    project.dbt("build", "--select", "events", exits=[1])
    project.dbt("retry", exits=[1])
    assert "removed: at" in project.dq("score", "--show", "issues").stdout
    assert (
        project.dq("rows", "events:schema_compliance", "--format=csv")
        .stdout.split("\n")[1]
        .startswith("at,removed,")
    )
    refused = project.dq("history", "accept", "events", "events.id")
    assert refused.returncode == 2 and "events.id" in refused.stderr
    project.dbt("run-operation", "dq.accept_changes", "--args", "{checks: [events]}")
    project.dbt("test", "--select", "test_name:schema_compliance")


def test_no_flag_or_configuration_erases_or_hides_the_history(project, warehouse, count_runs):
    before = count_runs()
    project.dbt("build", "--empty")
    assert count_runs() == before
    assert warehouse.run("select count(*) from upkeep.dq_latest_results") == [[(6,)]]

    project.create("upkeep", history=True, models={"+materialized": "table", "+full_refresh": True})
    project.dbt("build", "--full-refresh", exits=[1])
    assert count_runs() == before + 1
    # The views are tables now, and still show this run.
    newest = "select invocation_id from upkeep.{} order by {} desc nulls last limit 1"
    newest_runs = warehouse.run(
        newest.format("dq_run_log", "run_micros"), newest.format("dq_issues", "measured_at")
    )
    assert newest_runs[0] == newest_runs[1]

    project.create("upkeep", history=True, models={"+materialized": "view"})
    assert "would erase its history" in project.dbt("run", exits=[1]).stdout
    assert count_runs() == before + 1
