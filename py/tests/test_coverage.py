"""Coverage: tables that have two names, dimensions that do not apply, and which gaps come first."""

import csv
import json
import shlex

import pytest

from dq.config.settings import Settings
from dq.dbt.artifacts.reader import read_project, read_run
from dq.features.docs.notes import build_notes
from dq.model.records import DIMENSIONS
from dq.project.faults import FaultTracer
from dq.scoring.scorecard import build_scorecard
from seed_readers import STATIC, UNPROVEN


@pytest.mark.parametrize(
    ("adapter", "seed_name", "source_name", "is_one_table"),
    [
        ("duckdb", '"db"."raw"."states"', '"db"."RAW"."States"', True),
        ("duckdb", '"db"."raw"."states"', '"db"."other"."states"', False),
        ("duckdb", '"db"."raw.states"', '"db"."raw"."states"', False),
        ("duckdb", "'data/states.csv'", "'data/States.csv'", False),
        ("duckdb", None, None, False),
        ("postgres", '"db"."raw"."states"', "db.RAW.States", True),
        ("postgres", '"db"."raw"."states"', '"db"."raw"."States"', False),
        ("snowflake", "db.raw.states", 'DB.Raw."STATES"', True),
        ("snowflake", "db.raw.states", 'db.raw."states"', False),
        ("bigquery", "`my-db`.`raw`.`states`", "`my-db`.raw.states", True),
        ("bigquery", "`my-db`.`raw`.`states`", "`my-db`.`raw`.`States`", False),
        ("another", "raw.states", "raw.States", False),
    ],
)
def test_two_names_are_one_table_only_if_the_warehouse_reads_them_alike(
    shop, adapter, seed_name, source_name, is_one_table
):
    shop.manifest["metadata"]["adapter_type"] = adapter
    source = shop.source("states", relation_name=source_name)
    seed = shop.model("states", kind="seed", relation_name=seed_name)
    shop.write()
    run = read_project(shop.target, Settings())
    assert run.assets_of_table(source) == ((seed, source) if is_one_table else (source,))


VIEW = {"materialized": "view"}


def seed_and_source(shop, **source_fields):
    seed = shop.model("states", kind="seed", relation_name="db.raw.states")
    return seed, shop.source("states", relation_name="db.raw.states", **source_fields)


def assets_of(card):
    return {asset["id"]: asset for asset in card["assets"]}


def save_baseline(shop):
    path = shop.folder / "baseline.json"
    path.write_text(json.dumps(shop.card()))
    return "--baseline", path, "--allow", "stale"


def test_a_table_counts_once_with_the_checks_and_reach_of_all_its_assets(shop):
    seed, source = seed_and_source(shop, meta={"dq_not_applicable": ["integrity"]})
    shop.test(seed, macro="dbt.unique")
    shop.test(source)
    shop.exposure("map", source)
    card = shop.card()
    assert [(gap["asset"], gap["dimension"]) for gap in card["gaps"]] == [
        (seed, dimension) for dimension in ("validity", "consistency", "accuracy")
    ]
    assert card["project"]["coverage_percent"] == 40
    assets = assets_of(card)
    assert (assets[source]["counted_under"], assets[seed]["same_table_as"]) == (seed, [source])
    assert assets[seed]["reach"]["exposure_names"] == ["map"]
    # Selected alone, the source shows the table's gaps.
    assert [gap["asset"] for gap in shop.card("--select", "source:raw")["gaps"]] == [source] * 3


@pytest.mark.parametrize("failing_kind", ["seed", "source"])
def test_no_name_of_a_table_looks_clean_while_a_check_on_it_fails(shop, failing_kind):
    seed, source = seed_and_source(shop)
    failing, passing = (seed, source) if failing_kind == "seed" else (source, seed)
    shop.test(failing, "fail")
    shop.test(passing)
    reader = shop.model("reader", [passing])
    assets = assets_of(shop.card())
    assert [assets[asset_id]["fed_by"]["count"] for asset_id in (failing, passing, reader)] == [0, 1, 1]
    rows = csv.DictReader(shop.text("--format", "csv", "--show", "coverage").splitlines())
    assert [row["completeness"] for row in rows if row["same_table_as"]] == ["50", "50"]
    caution = f"the same table as {assets[failing]['label']}, with 1 open issue there"
    assert caution in shop.text("--by", "asset", "--exclude", f"resource_type:{failing_kind}")


@pytest.mark.parametrize(("source_count", "table_count"), [(2, 1), (20, 1), (21, 21)])
def test_sources_on_one_relation_count_once_unless_they_are_very_many(shop, source_count, table_count):
    for index in range(source_count):
        shop.source(f"events_{index}", relation_name="db.raw.events")
    assert len(shop.card()["unchecked_assets"]) == table_count


def test_the_docs_site_says_of_both_names_what_the_table_lacks_and_why(shop):
    seed, source = seed_and_source(shop)
    shop.test(seed, "fail")
    shop.write()
    run = read_run(shop.target, Settings())
    notes = build_notes(build_scorecard(run, Settings(), FaultTracer(run))).assets
    lacks = (
        "Gaps: accuracy, consistency, integrity, uniqueness, validity. "
        "Not applicable: timeliness: it is a seed, which changes only with its file."
    )
    assert notes[seed].details[-1].endswith(lacks) and notes[source].details[-1] == lacks
    assert notes[source].details[0] == "Warning: it is the same table as states, with 1 open issue there."
    assert notes[source].headline["open issues"] == "1"


def test_a_model_that_reads_its_own_table_as_a_source_is_scored(shop):
    source = shop.source("orders", relation_name="db.marts.orders")
    orders = shop.model("orders", [source], relation_name="db.marts.orders")
    shop.test(orders, "fail")
    assert assets_of(shop.card())[source]["fed_by"]["count"] == 1


def test_timeliness_does_not_apply_only_where_all_rows_surely_come_from_seeds(shop):
    seed, source = seed_and_source(shop)
    for name, sql in (STATIC | UNPROVEN).items():
        shop.model(name, [seed], raw_code=sql, config=VIEW)
    sql = STATIC["plain"]
    shop.model("second_step", [source, "model.shop.plain"], raw_code=sql, config=VIEW)
    shop.model("below_unproven", [seed, "model.shop.joined"], raw_code=sql, config=VIEW)
    shop.model("mixed", [seed, shop.source("live")], raw_code=sql, config=VIEW)
    shop.model("incremental", [seed], raw_code=sql, config={"materialized": "incremental"})
    shop.model("python", [seed], raw_code="def model(dbt, session): return dbt.ref('states')", config=VIEW)
    shop.model("snapshot", [seed], kind="snapshot", raw_code=sql)
    shop.model("no_parent", raw_code="select 1", config=VIEW)
    reasons = {asset["label"]: asset["not_applicable_reasons"] for asset in shop.card()["assets"]}
    assert {label: reason for label, reason in reasons.items() if reason} == {
        **{name: {"timeliness": "all its rows come from seeds"} for name in [*STATIC, "second_step"]},
        **{
            name: {"timeliness": "it is a seed, which changes only with its file"}
            for name in ("states", "raw.states")
        },
    }
    for view in (["--show", "gaps"], ["--show", "coverage"], ["--show", "coverage", "--format", "csv"]):
        assert "all its rows come from seeds" in shop.text(*view)


@pytest.mark.parametrize(
    "source_fields",
    [
        {"loaded_at_field": "at"},
        {"meta": {"dq_applicable": "freshness"}},
        {"meta": {"dq_applicable": ["timeliness"], "dq_not_applicable": ["timeliness"]}},
    ],
)
def test_a_seed_that_stands_in_for_live_data_needs_timeliness_and_so_do_its_models(shop, source_fields):
    seed, source = seed_and_source(shop, **source_fields)
    model = shop.model("plain", [source], raw_code=STATIC["plain"], config=VIEW)
    assert {gap["asset"] for gap in shop.card()["gaps"] if gap["dimension"] == "timeliness"} == {seed, model}


def test_deleting_a_check_of_a_seeds_timeliness_still_fails_the_gate(shop):
    seed, source = seed_and_source(shop)
    shop.test(seed)
    freshness = shop.test(source, macro="dq.freshness")
    assert shop.card()["dimensions"]["timeliness"]["assets_covered"] == 1
    options = save_baseline(shop)
    assert shop.gate(*options) == []
    del shop.manifest["nodes"][freshness]
    shop.run_results["results"].pop()
    assert shop.gate(*options) == ["removed-check", "new-gap"]


def test_a_baseline_that_counted_each_asset_apart_shows_no_change(shop):
    seed, source = seed_and_source(shop)
    shop.test(source)
    card = shop.card()
    card["assets"] = [
        {"id": seed, "gaps": DIMENSIONS},
        {"id": source, "gaps": sorted(set(DIMENSIONS) - {"completeness"})},
    ]
    (shop.folder / "baseline.json").write_text(json.dumps(card))
    assert shop.gate("--baseline", shop.folder / "baseline.json", "--allow", "stale") == []


@pytest.mark.parametrize(
    "names", [("db.raw.states", "prod.raw.states"), ("prod.raw.states", "db.raw.states")]
)
def test_a_target_in_which_the_source_is_another_table_shows_no_change(shop, names):
    seed, source = seed_and_source(shop)
    shop.test(seed)
    shop.test(source, macro="dbt.unique")
    shop.model("plain", [source], raw_code=STATIC["plain"], config=VIEW)
    shop.manifest["sources"][source]["relation_name"] = names[0]
    options = save_baseline(shop)
    shop.manifest["sources"][source]["relation_name"] = names[1]
    assert shop.gate(*options) == []


def test_deleting_the_source_that_held_a_tables_check_is_a_new_gap(shop):
    seed, source = seed_and_source(shop)
    shop.test(seed)
    unique = shop.test(source, macro="dbt.unique")
    options = save_baseline(shop)
    del shop.manifest["nodes"][unique], shop.manifest["sources"][source]
    shop.run_results["results"].pop()
    assert shop.gate(*options) == ["new-gap"]


@pytest.mark.parametrize("selector", ["source:raw", "states", "*"])
def test_a_required_dimension_and_its_waiver_hold_under_any_name_of_a_table(shop, selector):
    seed, _ = seed_and_source(shop)
    shop.test(seed)
    gate = {"require": {selector: ["uniqueness", "completeness", "timeliness"]}}
    (shop.folder / "dq.yml").write_text(json.dumps({"gate": gate}))
    assert shop.gate("--allow", "stale") == ["required"]
    gate["waivers"] = [
        {"asset": "raw.states", "dimension": "uniqueness", "reason": "soon", "expires": "2999-01-01"}
    ]
    (shop.folder / "dq.yml").write_text(json.dumps({"gate": gate}))
    assert shop.gate("--allow", "stale") == []


def test_the_gaps_that_matter_most_come_first(shop):
    source = shop.source("events")
    well_checked = shop.model("well_checked", [source])
    for dimension in set(DIMENSIONS) - {"accuracy"}:
        shop.test(well_checked, meta={"dimension": dimension})
    shown, unchecked, checked, *_ = (shop.model(name, [well_checked]) for name in ("z", "y", "x", "w1", "w2"))
    shop.exposure("dashboard", shown)
    for asset_id in (checked, "model.shop.w1", "model.shop.w2"):
        shop.test(asset_id)
    card = shop.card()
    assert [entry["asset"] for entry in card["first_gaps"]] == [
        source,
        shown,
        unchecked,
        "model.shop.w1",
        "model.shop.w2",
    ]
    assert card["first_gaps"][0] == {
        "asset": source,
        "dimensions": ["uniqueness", "completeness", "timeliness"],
        "why": "no check at all; data enters here, and it feeds 6 models, 1 exposure (dashboard)",
        "command": "dq suggest --select source:raw.events",
    }
    assert card["gaps"][-1]["asset"] == well_checked
    assert "   dq suggest --select source:raw.events z y w1 w2" in shop.text().splitlines()


def test_the_command_for_a_gap_selects_its_asset(shop):
    shop.model("orders", version=2)
    shop.model("events")
    for name in ("events", "Order Lines, it's [new]+", "a/b"):
        shop.source(name)
    first_gaps = shop.card()["first_gaps"]
    assert len(first_gaps) == 5
    for entry in first_gaps:
        selected = shop.card(*shlex.split(entry["command"])[2:])["assets"]
        assert [asset["id"] for asset in selected] == [entry["asset"]]
