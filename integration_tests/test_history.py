"""The history in the warehouse and the two checks that use it, over three runs of one project."""

import json
from types import SimpleNamespace

import pytest
import sqlglot

from harness.case import Table
from harness.projects import Project

AWKWARD_TEXT = 'it\'s \\ "q" `b` ${x} %s :y ? ; -- /* */ é😀\nline'
ODD_COLUMN = "a*/b$x'"
SETTINGS = {"weights": {"high": 7}, "test_dimensions": {"always_fails": "accuracy"}}
TALLY_COLUMNS = "score, checks, scored, passed, warning, failed, not_checked"


def orders(rows, **columns):
    columns = columns or {"id": "integer", "amount": "decimal(10,2)", "note": "text"}
    cells = [[index, index % 2 * 3, None if index % 10 == 0 else f"n{index // 2}"] for index in range(rows)]
    return Table(columns, cells)


def named_test(check, name, meta=None, **arguments):
    return {check: {"name": name, "arguments": arguments, "config": {"meta": meta or {}}}}


def sources(threshold):
    def stability_test(metric):
        return named_test("dq.historical_stability", metric, metric=metric)

    on_orders = {
        "name": "orders",
        "config": {"meta": {"dq_not_applicable": ["Integrity", "freshness"]}},
        "data_tests": [
            named_test("dq.historical_stability", "rows", {"severity": "high"}),
            "dq.schema_compliance",
        ],
        "columns": [
            {"name": "amount", "data_tests": [stability_test("average")]},
            {
                "name": "note",
                "data_tests": list(map(stability_test, ["distinct_count", "unique_count", "missing_count"])),
            },
        ],
    }
    on_words = [
        {"dq.completeness": {"arguments": {"failure": threshold}}},
        {"dq.length": {"arguments": {"max": 100 + threshold}}},
        named_test(
            "not_null", "it's_\\_odd;é--100%", {"note": AWKWARD_TEXT, "severity": "LOW", "scored": "no"}
        ),
        {"accepted_values": {"arguments": {"values": ["a"]}, "config": {"severity": "warn"}}},
        "raises",
        # With the severity error, the alpha of dbt 2 would tell the hook that this test found one bad row.
        {"casts": {"config": {"severity": "warn"}}},
    ]
    tables = [
        on_orders,
        {
            "name": "words",
            "data_tests": ["dq.schema_compliance"],
            "columns": [{"name": "word", "data_tests": on_words}],
        },
        {"name": "untested"},
        {"name": "also_words", "identifier": "words"},
    ]
    return {"sources": [{"name": "raw", "schema": "story_raw", "tables": tables}]}


GENERIC_TESTS = """
{% test raises(model, column_name) %}
    {{ exceptions.raise_compiler_error('dq.raises: ' ~ var('awkward') ~ '\\u0000') if execute }}
{% endtest %}
{% test casts(model, column_name) %}
    select 1 as one from {{ model }} where cast({{ column_name }} as integer) = 1
{% endtest %}
"""


def checks_by_name(card):
    return {check["name"].removeprefix("dq_source_"): check for check in card["checks"]}


def run_the_story(folder, warehouse):
    """Build, change the tables, build again, accept the changes and test. Return what each step gave."""
    project = Project(folder).create(
        "story", history=True, vars={"dq_settings": SETTINGS, "awkward": AWKWARD_TEXT}
    )
    project.write("models/sources.yml", sources(0))
    project.write("macros/tests.sql", GENERIC_TESTS)
    project.write("tests/always_fails.sql", "select 1 as one")
    words = Table({"word": "text"}, [("s3cret",), (None,)])
    warehouse.load("story_raw", {"orders": orders(100), "words": words})
    project.connect(warehouse.profile("story"))
    project.install_package()
    story = SimpleNamespace(project=project)

    project.dbt("build", exits=[1])
    story.first = checks_by_name(project.score())

    earlier_measurements = (
        f"select series, kind, 'earlier', recorded_micros - {micros_earlier}, measured_value + {change}, "
        "accepted_columns from story.dq_baseline_log where kind = 'measured'"
        for micros_earlier, change in ((1, 1), (2, -1))
    )
    changed = orders(125, id="integer", amount="decimal(12,2)", note="text")
    warehouse.run(
        f"insert into story.dq_baseline_log {' union all '.join(earlier_measurements)}",
        "drop table story_raw.orders",
        *warehouse.create_statements("story_raw.orders", changed),
        "drop table story_raw.words",
        *warehouse.create_statements(
            "story_raw.words", Table({"word": "text", ODD_COLUMN: "integer"}, [("s3cret", 1), (None, 1)])
        ),
    )
    project.dbt("build", "--full-refresh", exits=[1])
    story.second = checks_by_name(project.score())

    story.accepted = project.dq("history", "accept", "raw.orders", "rows")
    project.write("models/sources.yml", sources(1))
    project.dbt("test", "--select", "source:raw.orders", "test_name:schema_compliance", exits=[1])
    story.card = project.score()
    story.third = checks_by_name(story.card)

    story.pulled = project.dq("history", "pull", "--history-path", "pulled")
    queries = {
        "latest_results": "select check_id, check_key, check_name, dimension, severity, is_scored, "
        "result, metric",
        "issues": "select check_id, state, weight_lost",
        "asset_scores": f"select asset_id, {TALLY_COLUMNS}",
        "dimension_scores": f"select dimension, {TALLY_COLUMNS}",
        "daily_scores": f"select {TALLY_COLUMNS}",
        "coverage": "select asset_id, dimension, state",
        "run_log": "select invocation_id, catalog_id",
        "result_log": "select reason",
    }
    rows_by_query = warehouse.run(*(f"{sql} from story.dq_{name}" for name, sql in queries.items()))
    story.views = dict(zip(queries, rows_by_query, strict=True))
    return story


@pytest.fixture(scope="module")
def story(any_warehouse, tmp_path_factory):
    return run_the_story(tmp_path_factory.mktemp("story"), any_warehouse)


def counts(tally):
    """Return a tally of the scorecard in the order of TALLY_COLUMNS."""
    results = tally["results"]
    verdicts = [results[result] for result in ("passed", "warning", "failed")]
    return (tally["score"], tally["checks"], tally["scored"], *verdicts, tally["checks"] - sum(verdicts))


def test_the_first_run_measures_and_does_not_judge(story):
    expected = {"rows": 100, "average": 1.5, "distinct_count": 50, "unique_count": 10, "missing_count": 10}
    assert {name: story.first[name]["details"]["actual"] for name in expected} == expected
    for name in (*expected, "schema_compliance_raw_orders_"):
        assert (story.first[name]["result"], story.first[name]["metric"]) == ("not_evaluated", None)
    assert [story.first[name]["dimension"] for name in ("rows", "average")] == ["completeness", "consistency"]


def test_a_run_is_never_in_its_own_baseline(story):
    check = story.second["rows"]
    assert (check["result"], check["metric"], check["unit"]) == ("failed", 25, "z")
    assert check["details"] == pytest.approx(
        {"metric": "row_count", "pattern": "flat", "points": 3, "actual": 125, "mean": 100, "z_score": 25}
        | {"standard_deviation": 1, "absolute_deviation": 25, "expected_min": 90, "expected_max": 110}
    )
    assert story.second["average"]["result"] == "passed"


def test_changed_columns_are_named(story):
    retyped, added = (story.second[f"schema_compliance_raw_{name}_"] for name in ("orders", "words"))
    assert retyped["result"] == "failed"
    assert (
        retyped["problem"].lower().replace("numeric", "decimal")
        == "retyped: amount (decimal(10,2) to decimal(12,2))"
    )
    assert (added["result"], added["problem"]) == ("warning", f"added: {ODD_COLUMN}")


def test_a_change_stands_until_it_is_accepted(story):
    assert story.accepted.returncode == 0, story.accepted.stderr
    assert "Accepted for raw.orders: retyped: amount." in story.accepted.stdout
    checks = {name: story.third[f"schema_compliance_raw_{name}_"] for name in ("orders", "words")}
    assert (checks["orders"]["result"], checks["orders"]["state"]) == ("passed", "resolved")
    assert (checks["words"]["result"], checks["words"]["state"]) == ("warning", "ongoing")
    assert story.third["rows"]["reason"] == "too little history: 0 of 3 earlier runs"
    assert story.third["average"]["details"]["points"] == 4


def test_a_new_threshold_keeps_an_issue_but_not_a_pass(story):
    issue, passed = story.third["completeness_raw_words_word__1"], story.third["length_raw_words_word__101"]
    assert (issue["result"], issue["carried"], issue["state"]) == ("failed", True, "ongoing")
    assert (passed["result"], passed["reason"]) == ("not_evaluated", "not run since it was changed")


def test_a_full_refresh_keeps_the_runs_and_an_unchanged_project_is_described_once(story):
    runs = story.views["run_log"]
    assert (len(runs), len({catalog for _, catalog in runs})) == (3, 2)


def test_the_views_equal_the_scorecard(story):
    card, views = story.card, story.views
    fields = ("id", "key", "name", "dimension", "severity", "scored", "result", "metric")
    assert set(views["latest_results"]) == {tuple(map(check.get, fields)) for check in card["checks"]}
    states = {check["id"]: check["state"] for check in card["checks"]}
    assert {row[:2] for row in views["issues"]} == {
        (check_id, states[check_id]) for check_id in card["issues"]
    }
    weight_lost = {row[0]: row[2] for row in views["issues"]}
    assert [weight_lost[check_id] for check_id in card["issues"]] == sorted(
        weight_lost.values(), reverse=True
    )
    assert set(views["asset_scores"]) == {(asset["id"], *counts(asset)) for asset in card["assets"]}
    dimensions = card["dimensions"] | {"unclassified": card["unclassified"]}
    assert set(views["dimension_scores"]) == {(name, *counts(tally)) for name, tally in dimensions.items()}
    assert counts(card["project"]) in views["daily_scores"]
    assert {row[:2] for row in views["coverage"] if row[2] == "gap"} == {
        (gap["asset"], gap["dimension"]) for gap in card["gaps"]
    }
    states = [row[2] for row in views["coverage"] if row[2] != "not applicable"]
    assert round(100 * states.count("covered") / len(states), 1) == card["project"]["coverage_percent"]
    assert card["notices"] == []


def test_text_stays_text_and_values_stay_out(story):
    reasons = [reason or "" for (reason,) in story.views["result_log"]]
    assert "dq.raises: " + AWKWARD_TEXT.replace("\n", " ") + "\ufffd" in reasons
    # dbt-spark turns ANSI mode off, and then a bad cast is a null.
    if story.card["run"]["adapter"] != "spark":
        assert story.second["source_casts_raw_words_word"]["reason"].startswith("a conversion error;")
    assert not [reason for reason in reasons if "s3cret" in reason]


def test_a_pulled_history_gives_the_same_scorecard(story):
    assert story.pulled.stdout == "Copied 3 runs; 0 were here already.\n", story.pulled.stderr

    def without_times(card):
        untimed = [check | {"measured_at": None, "since": None} for check in card["checks"]]
        for check in untimed:
            check["reason"] = (check["reason"] or "").replace("\ufffd", "\0")
        # The warehouse has no checksums, so a pulled history cannot tell whether code changed.
        unknown = dict.fromkeys(("since", "code_changed", "changed_upstream"))
        incidents = [incident | unknown for incident in card["incidents"]]
        return card | {"checks": untimed, "incidents": incidents, "change": card["change"] | {"at": None}}

    assert without_times(story.project.score("--history-path", "pulled")) == without_times(story.card)
    scores = [
        [(run["invocation_id"], run["score"]) for run in json.loads(completed.stdout)["runs"]]
        for completed in (
            story.project.dq("history", "--format=json", *path) for path in ([], ["--history-path=pulled"])
        )
    ]
    assert scores[0] == scores[1] and len(scores[0]) == 3


@pytest.mark.parametrize("engine", ["databricks", "redshift"])
def test_the_views_parse_on_untested_engines(story, engine):
    views = list((story.project.folder / "target/compiled/dq/models/views").iterdir())
    assert len(views) == 6
    if story.card["run"]["adapter"] == "trino":
        # Only Trino's dialect adds days to a date in a way of its own.
        views = [path for path in views if path.stem != "dq_daily_scores"]
    for path in views:
        assert sqlglot.parse_one(path.read_text().replace('"', "").replace("`", ""), read=engine).selects
