"""--select, --exclude and --by."""

import pytest

from dq.config.settings import Settings
from dq.dbt.artifacts import read_run
from dq.model.errors import DqError
from dq.scoring.graph import AssetGraph
from dq.scoring.selection import select


@pytest.fixture(autouse=True)
def project(shop):
    """Build raw.orders -> stg_orders -> revenue with the checks `a` to `e`, and a model with no check."""
    raw = shop.source("orders", source_meta={"owner": "loading"})
    staged = shop.model(
        "stg_orders",
        [raw],
        original_file_path="models\\staging\\stg_orders.sql",
        fqn=["shop", "staging", "stg_orders"],
        columns={"id": {}, "note": {}},
    )
    mart = shop.model(
        "revenue", [staged], tags=["finance"], meta={"owner": "ann"}, patch_path="shop://models/marts.yml"
    )
    shop.model("bare", tags=["finance", "new"])
    shop.test(raw, name="a")
    shop.test(staged, "fail", name="b", tags=["nightly"], column_name="ID")
    shop.test(staged, name="c", macro="dbt.unique", column_name='"id"')
    shop.test(mart, "warn", name="d", meta={"owner": "bo"})
    shop.test([staged, mart], name="e", macro=None, original_file_path="tests/e.sql")


@pytest.mark.parametrize(
    ("arguments", "check_names"),
    [
        ("-s stg_orders", "bce"),
        ("--select revenue a", "ade"),
        ("--select=a b --exclude b", "a"),
        ("-s stg_*", "bce"),
        ("-s staging", "bce"),
        ("-s tag:finance", "de"),
        ("-s tag:nightly", "b"),
        ("-s path:models/staging", "bce"),
        ("-s ./models/staging/", "bce"),
        ("-s path:models/marts.yml", "de"),
        ("-s stg_orders.sql", "bce"),
        ("-s path:tests", "e"),
        ("-s source:raw", "a"),
        ("-s raw.orders+", "abcde"),
        ("-s 1+revenue", "bcde"),
        ("-s stg_orders,tag:nightly", "b"),
        ("-s owner:bo", "d"),
        ("--exclude tag:nightly revenue", "ac"),
        ("-s @stg_orders", "abcde"),
        ("-s resource_type:source", "a"),
        ("-s package:this --exclude resource_type:model", "a"),
        ("-s config.meta.owner:bo", "d"),
        ("-s 1+config.meta.owner:bo", "de"),
    ],
)
def test_a_selector_keeps_the_checks_that_it_matches(shop, arguments, check_names):
    assert "".join(check["name"] for check in shop.card(*arguments.split())["checks"]) == check_names


def test_a_selection_keeps_unchecked_assets_and_invents_no_gap(shop):
    assert [asset["name"] for asset in shop.card("-s", "tag:finance")["assets"]] == ["bare", "revenue"]
    (asset,) = shop.card("-s", "tag:nightly")["assets"]
    assert (asset["score"], "uniqueness" in asset["gaps"]) == (0, False)
    assert "Only --select tag:nightly" in shop.text("-s", "tag:nightly")


@pytest.mark.parametrize(
    ("selector", "hint"),
    [
        ("revenu", "'revenue'?"),
        ("path:models/stag", "matches no"),
        ("state:modified", "'state'"),
        ("a,", "comma"),
        ("resource_type:models", "Did you mean 'model'?"),
        ("config:view", "config.KEY"),
        ("config.meta.owner.name:bo", "matches no"),
    ],
)
def test_a_selector_that_finds_nothing_is_an_error(shop, selector, hint):
    assert hint in shop.refusal("-s", selector)


@pytest.mark.parametrize(
    ("by", "scores"),
    [
        (
            "asset",
            {"revenue": 50, "stg_orders": 50, "(no single asset)": 100, "raw.orders": 100, "bare": None},
        ),
        ("owner", {"bo": 50, "(no owner)": 67, "loading": 100, "ann": None}),
        ("tag", {"nightly": 0, "finance": 50, "(no tag)": 100, "new": None}),
        (
            "column",
            {
                "revenue (whole table)": 50,
                "stg_orders.id": 50,
                "(whole table)": 100,
                "raw.orders (whole table)": 100,
                "stg_orders.note": None,
            },
        ),
    ],
)
def test_groups_are_listed_with_the_lowest_score_first(shop, by, scores):
    groups = shop.card("--by", by)["groups"]
    assert [(group["label"], group["score"]) for group in groups] == list(scores.items())


def test_a_name_selects_a_source_only_where_no_model_has_it(shop):
    assert [asset["label"] for asset in shop.card("-s", "orders")["assets"]] == ["raw.orders"]
    shop.model("orders")
    assert [asset["label"] for asset in shop.card("-s", "orders")["assets"]] == ["orders"]


def test_only_a_config_selector_reads_the_whole_configs(shop):
    shop.write()
    run = read_run(shop.target, Settings())
    (shop.target / "manifest.json").unlink()
    assert len(select(run, AssetGraph(run.graph), ["package:this,resource_type:test"], []).checks) == 5
    with pytest.raises(DqError, match=r"no manifest\.json"):
        select(run, AssetGraph(run.graph), ["config.materialized:view"], [])


def test_a_test_comes_with_any_parent_but_brings_its_own_asset_under_no_rule(shop):
    parents = ["source.shop.raw.orders", "model.shop.bare"]
    shop.test(parents, "fail", "dbt.relationships", "f", attached_node="model.shop.bare")
    assert [check["name"] for check in shop.card("-s", "resource_type:source")["checks"]] == ["a", "f"]
    assert "min-score" not in shop.gate("--min-score", "resource_type:source=100")
