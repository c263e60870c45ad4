"""dq's commands on the stand-in for BigQuery: its types, its partition filters and its billing."""

from collections import Counter
from types import SimpleNamespace

import pytest

from cases.only_bigquery import NESTED
from harness.case import NAN, Sql, Table
from harness.parity import assert_same_verdicts, create_project, declare, evaluated_by_dq, run_both

RECENT = "day >= '2024-01-09'"
# Ten rows on each of ten days. Only the last two days are in RECENT.
CREATE_EVENTS = """
create or replace table `dq-tests`.`{}`.`events` partition by day options(require_partition_filter=true) as
select id, date '2024-01-01' + div(id, 10) as day, if(id < 80, 'old', 'new') as state
from unnest(generate_array(0, 99)) as id
"""
ORDERS = Table(
    {"id": "integer", "amount": "decimal(10, 2)", "score": "real", "is_paid": "boolean", "email": "text"},
    [(index, f"{index}.25", index or NAN, index % 4 == 0, f"a{index}@example.com") for index in range(40)],
)


def create(folder, bigquery, schema, sources, tables, **settings):
    bigquery.load(schema, tables)
    bigquery.run(CREATE_EVENTS.format(schema))
    project = create_project(folder, bigquery, schema, sources, **settings)
    project.install_package()
    return project


def profile(project, *arguments, exits=(0,)):
    """Return the profile of each table by its label, with the columns by name."""
    return {
        table["label"]: table | {"columns": {column["name"]: column for column in table["columns"]}}
        for table in project.json("profile", *arguments, exits=exits)["tables"]
    }


def times_billed(bigquery):
    return Counter(name for names in bigquery.take_billed_reads() for name in names)


@pytest.fixture(scope="module")
def shop(bigquery, tmp_path_factory):
    """A project in which `events` lacks the filter that it requires, and `recent` is that table with one."""
    state = {"name": "state", "description": "One of: new, lost.", "config": {"meta": {"nullable": False}}}
    recent = {
        "name": "recent",
        "identifier": "events",
        "config": {"meta": {"dq_profile_where": RECENT}},
        "columns": [state],
    }
    sources = [{"name": "orders"}, {"name": "nested"}, {"name": "events"}, recent]
    tables = {"orders": ORDERS, "nested": NESTED}
    project = create(tmp_path_factory.mktemp("shop"), bigquery, "shop", sources, tables)
    project.write("models/staged.sql", "select * from {{ source('given', 'events') }}")
    project.dbt("run")
    return project


@pytest.fixture(scope="module")
def profiled(shop, bigquery):
    bigquery.take_billed_reads()
    tables = profile(shop, "--values", "--exclude", "staged", exits=(0, 1))
    return SimpleNamespace(tables=tables, times_billed=times_billed(bigquery))


def test_a_profile_bills_each_table_once(profiled):
    assert profiled.times_billed == {"orders": 1, "nested": 1, "events": 1}


def test_a_profile_has_totals_and_values(profiled):
    orders = profiled.tables["given.orders"]
    amount, is_paid, email = (orders["columns"][name] for name in ("amount", "is_paid", "email"))
    assert (orders["rows"], orders["where"], orders["sampled"]) == (40, None, False)
    assert (amount["type"], amount["min"], amount["max"], amount["distinct"]) == (
        "NUMERIC(10, 2)",
        0.25,
        39.25,
        40,
    )
    assert is_paid["frequent"] == [{"value": "false", "rows": 30}, {"value": "true", "rows": 10}]
    assert (email["data_class"]["name"], email["personal"], email["frequent"]) == ("email", True, [])


def test_a_profile_counts_the_nulls_of_columns_that_have_no_text_form(profiled):
    columns = profiled.tables["given.nested"]["columns"].values()
    assert [(column["type"], column["kind"], column["nulls"]) for column in columns] == [
        ("ARRAY<STRING>", "opaque", 0),
        ("STRUCT<city STRING, floor INT64>", "opaque", 1),
        ("ARRAY<STRUCT<sku STRING>>", "opaque", 0),
        ("JSON", "opaque", 1),
        ("GEOGRAPHY", "opaque", 3),
        ("BYTES", "opaque", 1),
    ]


def test_a_table_that_lacks_its_filter_is_not_read_and_the_error_says_what_to_do(profiled):
    events = profiled.tables["given.events"]
    assert events["rows"] is None
    assert "meta.dq_profile_where" in events["error"]
    assert "--where" in events["error"]


def test_a_declared_filter_is_applied_and_reported(profiled):
    recent = profiled.tables["given.recent"]
    assert (recent["where"], recent["rows"]) == (RECENT, 20)
    assert recent["columns"]["state"]["frequent"] == [{"value": "new", "rows": 20}]


def test_a_view_takes_a_filter_but_shows_no_values_while_its_source_cannot_be_sampled(shop):
    staged = profile(shop, "--select", "staged", "--where", RECENT, "--values")["staged"]
    state = staged["columns"]["state"]
    assert (staged["rows"], state["distinct"], state["frequent"]) == (20, 1, [])
    assert "given.events" in state["withheld"]


def test_a_sample_is_drawn_in_the_statement_that_counts_every_row(shop, bigquery):
    bigquery.take_billed_reads()
    arguments = ("--select", "given.events", "--where", "day > '2000-01-01'", "--sample-rows", 50)
    events = profile(shop, *arguments)["given.events"]
    assert (events["rows"], events["sample_rows"]) == (100, 50)
    # The sample is random. It is outside these bounds less than once in a billion times.
    assert 15 < events["columns"]["id"]["values"] < 85
    assert times_billed(bigquery) == {"events": 1}


def test_suggestions_keep_the_filter_and_run_as_tests(shop, bigquery):
    sources = shop.files()["models/sources.yml"].decode()
    bigquery.take_billed_reads()
    try:
        suggested = shop.json("suggest", "--select", "given.recent", "--apply")
        # The profile, the values that descriptions may name, and all the checks, though one shares no scan.
        assert times_billed(bigquery) == {"events": 3}
        by_dbt, by_dq = run_both(shop)
    finally:
        shop.write("models/sources.yml", sources)
    assert {"dq.uniqueness", "dq.completeness"} <= {
        suggestion["test"] for suggestion in suggested["suggestions"]
    }
    assert any(RECENT in notice for notice in suggested["notices"])
    assert len(by_dbt) == len(suggested["suggestions"])
    assert {result["status"] for result in by_dbt.values()} <= {"pass", "warn"}
    assert_same_verdicts(by_dbt, by_dq)
    assert evaluated_by_dq(by_dq) == by_dq.keys()


def test_the_dictionarys_gate_says_that_it_read_only_some_rows(shop):
    verdict = shop.json("dictionary", "gate", "--select", "given.recent")
    # The value 'old', which is not on the list, is only in the rows that the filter leaves out.
    assert verdict["passed"]
    assert verdict["summary"]["claims_tested"] == 2
    assert any(RECENT in line for line in verdict["not_checked"])


def monitored_table(**changed_types):
    types = {
        "price": "numeric(10, 2)",
        "code": "string(5)",
        "tags": "array<string>",
        "address": "struct<city string>",
        "is_new": "bool",
    }
    return Table(types | changed_types, [(1, "a", None, None, Sql("true"))] * 3)


@pytest.fixture(scope="module")
def story(bigquery, tmp_path_factory):
    """Two builds with the history on, between which four columns change their size or their nesting."""
    items = {
        "name": "items",
        "data_tests": [
            declare("dq.schema_compliance", "items_schema"),
            declare("dq.historical_stability", "rows"),
        ],
        "columns": [{"name": "tags", "data_tests": [declare("not_null", "tags")]}],
    }
    events = {
        "name": "events",
        "data_tests": [declare("dq.schema_compliance", "events_schema")],
        "columns": [
            {"name": "id", "data_tests": [declare("dq.range", "filtered", {"where": RECENT}, max=97)]},
            {"name": "state", "data_tests": [declare("dq.completeness", "unfiltered")]},
        ],
    }
    folder = tmp_path_factory.mktemp("story")
    project = create(folder, bigquery, "story", [items, events], {"items": monitored_table()}, history=True)
    project.dbt("build", exits=[1])
    earlier_measurements = (
        f"select series, kind, 'earlier', recorded_micros - {micros}, measured_value, accepted_columns "
        "from `dq-tests`.`story`.`dq_baseline_log` where kind = 'measured'"
        for micros in (1, 2, 3)
    )
    bigquery.run(f"insert into story.dq_baseline_log {' union all '.join(earlier_measurements)}")
    changed = monitored_table(
        price="numeric(12, 2)", code="string(9)", tags="string", address="struct<city int64>"
    )
    bigquery.load("story", {"items": changed})
    assert project.dq("build").returncode == 1
    card = project.score()
    return SimpleNamespace(
        project=project, card=card, checks={check["name"]: check for check in card["checks"]}
    )


def test_schema_compliance_sees_sizes_and_nesting(story):
    check = story.checks["items_schema"]
    assert check["result"] == "failed"
    assert [(change["was"], change["now"]) for change in check["details"]["retyped"]] == [
        ("NUMERIC(10, 2)", "NUMERIC(12, 2)"),
        ("STRING(5)", "STRING(9)"),
        ("ARRAY<STRING>", "STRING"),
        ("STRUCT<city STRING>", "STRUCT<city INT64>"),
    ]


def test_a_monitor_judges_by_the_history_that_the_hook_recorded(story):
    assert (story.checks["rows"]["result"], story.checks["rows"]["rows_scanned"]) == ("passed", 3)


def test_looking_up_columns_needs_no_partition_filter(story):
    filtered = story.checks["filtered"]
    assert (filtered["result"], filtered["rows_scanned"], filtered["failed_rows"]) == ("failed", 20, 2)
    assert story.checks["events_schema"]["result"] == "passed"


def test_a_check_without_the_filter_says_why_it_could_not_run(story):
    assert story.checks["unfiltered"]["result"] == "error"
    assert "filter on a table's partitions" in story.checks["unfiltered"]["reason"]


def test_the_views_agree_with_the_scorecard(story, bigquery):
    latest_results, issues, asset_scores, dimension_scores, daily_scores, coverage = bigquery.run(
        "select check_name, result from story.dq_latest_results",
        "select check_name from story.dq_issues",
        "select asset_id, score from story.dq_asset_scores",
        "select dimension, score from story.dq_dimension_scores where checks > 0",
        "select score from story.dq_daily_scores",
        "select distinct asset_id from story.dq_coverage",
    )
    card = story.card
    assert dict(latest_results) == {name: check["result"] for name, check in story.checks.items()}
    assert {name for (name,) in issues} == {"items_schema", "tags", "filtered"}
    assert dict(asset_scores) == {asset["id"]: asset["score"] for asset in card["assets"]}
    assert dict(dimension_scores) == {
        name: tally["score"] for name, tally in card["dimensions"].items() if tally["checks"]
    }
    assert daily_scores[-1] == (card["project"]["score"],)
    assert len(coverage) == len(card["assets"])


@pytest.mark.matrix
def test_dq_run_and_dq_rows_serve_dbts_own_tests(bigquery, tmp_path):
    parent = {"to": "source('given', 'orders')", "field": "id"}
    on_recent_rows = [
        declare("not_null", "present", {"where": RECENT}),
        declare("unique", "distinct", {"where": RECENT}),
        declare("relationships", "has_parent", {"where": RECENT}, **parent),
        declare("accepted_values", "listed", {"where": "day = '2024-01-01'"}, values=[1, 2], quote=False),
        declare("dq.range", "small", {"where": RECENT}, max=97),
        declare("not_null", "unfiltered"),
    ]
    events = {"name": "events", "columns": [{"name": "id", "data_tests": on_recent_rows}]}
    project = create(tmp_path, bigquery, "own_tests", [events, {"name": "orders"}], {"orders": ORDERS})
    by_dbt, by_dq = run_both(project)
    assert_same_verdicts(by_dbt, by_dq)
    assert {name: result["failures"] for name, result in by_dq.items()} == {
        "present": 0,
        "distinct": 0,
        "has_parent": 20,
        "listed": 8,
        "small": 2,
        "unfiltered": None,
    }
    assert evaluated_by_dq(by_dq) == by_dq.keys() - {"unfiltered"}
    assert "2 bad rows" in project.dq("rows", "small").stderr
