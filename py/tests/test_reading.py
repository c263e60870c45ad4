"""How dq reads the artifacts of different versions of dbt."""

import json
from hashlib import md5
from pathlib import Path

import pytest

from builders import dq, measurement, metadata
from dq.model.messages import UNKNOWN_KIND, WITHHELD


@pytest.mark.parametrize(
    ("status", "result"),
    [
        ("pass", "passed"),
        ("warn", "warning"),
        ("fail", "failed"),
        ("error", "error"),
        ("ERROR", "error"),
        ("skipped", "not_evaluated"),
        ("reused", "not_evaluated"),
        ("success", "not_evaluated"),
        (None, "not_evaluated"),
    ],
)
def test_each_dbt_status_maps_to_a_result(shop, status, result):
    shop.test(shop.model("orders"), status)
    check = shop.check()
    assert check["result"] == result
    assert bool(check["reason"]) == (result in ("error", "not_evaluated"))
    assert (check["rows_scanned"], check["failed_rows"]) == (None, None)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("child", ["source('raw', 'orders')", "ref('orders')", "ref('orders', version='1')"])
@pytest.mark.parametrize("parent", ["source('raw', 'customers')", "ref('customers')", "ref('orders', v=2)"])
def test_a_relationship_counts_once_on_the_child(shop, child, parent, reverse):
    versioned = "v" in child or "v=" in parent
    nodes = {
        "source('raw', 'orders')": shop.source("orders"),
        "source('raw', 'customers')": shop.source("customers"),
        "ref('customers')": shop.model("customers"),
        "ref('orders', v=2)": shop.model("orders", version=2),
    }
    nodes.setdefault(child, shop.model("orders", **({"version": 1} if versioned else {})))
    kwargs = {"model": f"{{{{ get_where_subquery({child}) }}}}", "to": parent}
    shop.test(
        [nodes[child], nodes[parent]][:: -1 if reverse else 1], macro="dbt.relationships", kwargs=kwargs
    )
    assert shop.check()["asset"] == nodes[child]


def test_a_relationship_with_no_arguments_is_placed_by_its_name(shop):
    child, parent = shop.model("order_items"), shop.model("order")
    shop.test([child, parent], macro="dbt.relationships", name="relationships_order_items_id__ref_order_")
    assert shop.check()["asset"] == child


def test_singular_tests_and_column_lists(shop):
    a, b = shop.model("a"), shop.model("b")
    for dependencies in ([], [a], [a, a], [a, b]):
        shop.test(dependencies, macro=None)
    shop.test(b, column_name=["x", "y"])
    card = shop.card()
    assert [check["asset"] for check in card["checks"]] == [None, a, a, None, b]
    assert card["checks"][-1]["column"] == "x, y"
    assert (card["project"]["scored"], card["unclassified"]["scored"]) == (5, 4)
    assert len(card["assets"][0]["gaps"]) == 7


def test_disabled_tests_give_no_coverage_and_are_not_listed(shop):
    shop.test(shop.model("orders"), None, config={"enabled": False}, meta={"dimension": "nonsense"})
    shop.test(shop.model("old", config={"enabled": False}), None)
    card = shop.card()
    assert card["checks"] == []
    assert [(asset["name"], len(asset["gaps"])) for asset in card["assets"]] == [("orders", 7)]


def test_which_nodes_are_assets(shop):
    versions = [shop.model("orders", version=version) for version in (1, 2, 0.1)]
    seed, snapshot = shop.model("s", kind="seed"), shop.model("h", kind="snapshot")
    package_model = shop.model("tested", package="other")
    for asset in (seed, snapshot, package_model, shop.model("results", package="dq")):
        shop.test(asset, macro="dq.row_count")
    shop.model("untested", package="other")
    shop.model("scratch", kind="analysis")
    card = shop.card()
    gaps = {asset["id"]: len(asset["gaps"]) for asset in card["assets"]}
    assert gaps == dict.fromkeys(versions, 7) | dict.fromkeys([snapshot, package_model], 6) | {seed: 5}
    assert len(card["checks"]) == 3


def test_dbt_1_5_names_its_project_by_a_hash(shop):
    shop.manifest["metadata"] = metadata("manifest/v9", project_id=md5(b"shop").hexdigest())
    shop.run_results["metadata"] = metadata("run-results/v4")
    orders = shop.model("orders")
    shop.model("a", package="big")
    shop.model("b", package="big")
    assert [asset["id"] for asset in shop.card()["assets"]] == [orders]


def test_only_data_tests_are_checks(shop):
    shop.test(shop.model("orders"))
    for node_id in ("seed.shop.s", "operation.shop.hook", "exposure.shop.e", "unit_test.shop.orders.u", ""):
        shop.result(node_id, "pass")
    card = shop.card()
    assert (len(card["checks"]), card["notices"]) == (1, [])


def test_tests_that_did_not_run_stand_beside_the_score(shop):
    orders = shop.model("orders")
    for status in ("pass", "pass", None, None, None):
        shop.test(orders, status)
    assert shop.card()["project"]["results"]["not_evaluated"] == 3
    assert "3 NOT CHECKED" in shop.text().splitlines()[1]


def test_artifacts_of_other_dbt_versions_load(shop):
    shop.manifest["metadata"] = metadata("manifest/v20", project_name="shop", new_key=1)
    shop.run_results["metadata"]["generated_at"] = "2026-08-20T13:47:12.269157511Z"
    del shop.run_results["args"]
    orders = shop.model("orders", config={"tags": "core", "meta": None}, tags=None, columns=None)
    shop.test(
        orders, "fail", kwargs={"max_value": float("inf")}, result={"failures": "Test failure"}, novel={}
    )
    card = shop.card()
    assert card["run"]["at"] == "2026-08-20T13:47:12.269157Z"
    assert [(check["result"], check["metric"], check["tags"]) for check in card["checks"]] == [
        ("failed", None, ["core"])
    ]


def test_a_later_manifest_gets_a_notice(shop):
    shop.test(shop.model("orders"))
    shop.result("test.shop.deleted.1", "fail")
    shop.result("test.shop.renamed.2", "pass")
    shop.manifest["metadata"] |= {"invocation_id": "run-2", "generated_at": "2026-01-11T00:00:00Z"}
    assert "manifest.json is from a later dbt invocation; 2 results match no test." in shop.text()
    assert shop.card()["project"]["scored"] == 1


@pytest.mark.parametrize(
    ("status", "config", "metric", "problem"),
    [
        ("pass", {}, 0, None),
        ("pass", {"warn_if": ">10"}, None, None),
        ("fail", {}, 3, "no value in 3 rows; none allowed"),
        ("fail", {"limit": 3}, 3, "no value in at least 3 rows; none allowed"),
        ("fail", {"error_if": ">2"}, 3, "no value in 3 rows; fails if >2"),
        ("warn", {"warn_if": ">1", "error_if": ">9"}, 3, "no value in 3 rows; warns if >1"),
    ],
)
def test_the_count_of_another_packages_test(shop, status, config, metric, problem):
    shop.test(shop.model("orders"), status, config=config)
    assert (shop.check()["metric"], shop.check()["problem"]) == (metric, problem)


def test_a_measurement_is_found_behind_an_ephemeral_models_cte(shop):
    compiled_sql = "with a as (select 1 /* one */) " + measurement(on_pass="no_data")
    shop.test(shop.model("orders"), macro="dq.range", result={"compiled_code": compiled_sql})
    assert shop.check()["result"] == "no_data"


@pytest.mark.parametrize("compiled_sql", [measurement(format=2), "/* dq:{ */", "/* dq:"])
def test_a_pass_with_an_unreadable_measurement_is_not_a_pass(shop, compiled_sql):
    shop.test(shop.model("orders"), macro="dq.range", result={"compiled_code": compiled_sql})
    assert shop.check()["result"] == "not_evaluated"


@pytest.mark.parametrize(
    ("node", "owners"),
    [
        ({"meta": {"owner": "ann"}}, ["ann"]),
        ({"config": {"meta": {"owner": ["ann", "bo"]}}}, ["ann", "bo"]),
        ({"meta": {"owner": {"email": "a@example.com"}}}, ["a@example.com"]),
        ({"group": "sales"}, ["Sales data"]),
        ({"group": "sales", "meta": {"owner": "ann"}}, ["ann"]),
        ({"config": {"group": "nameless"}}, ["nameless"]),
        ({}, []),
    ],
)
def test_owners_come_from_meta_or_else_from_the_group(shop, node, owners):
    shop.manifest["groups"] = {"group.shop.sales": {"name": "sales", "owner": {"name": "Sales data"}}}
    shop.test(shop.model("orders", **node))
    assert shop.check()["owners"] == owners


class TestSourceFreshness:
    CRITERIA = {"warn_after": {"count": 90, "period": "minute"}, "error_after": {"count": 1, "period": "day"}}  # noqa: RUF012

    def score_with_result(self, shop, **result):
        node_id = shop.source("orders", freshness=self.CRITERIA)
        shop.source("never", freshness={"warn_after": {"count": None, "period": None}})
        shop.sources = {
            "metadata": metadata("sources/v3", generated_at="2026-01-07T12:00:00Z"),
            "results": [{"unique_id": node_id, "criteria": self.CRITERIA, **result}],
        }
        return shop.check()

    def test_a_stale_source_fails(self, shop):
        check = self.score_with_result(shop, status="error", max_loaded_at_time_ago_in_s=30 * 3600)
        assert (check["dimension"], check["result"], check["metric"]) == ("timeliness", "failed", 30)
        assert check["problem"] == "the newest row is 30 hours old; fails above 24 hours"
        assert "Source freshness was measured 3 days before the tests" in shop.text()

    def test_a_failed_query_is_an_error(self, shop):
        check = self.score_with_result(shop, status="runtime error", error="no such table")
        assert (check["result"], check["reason"]) == ("error", UNKNOWN_KIND + WITHHELD)

    def test_an_empty_source_fails_without_an_age(self, shop):
        loaded = {"max_loaded_at": "0001-01-01T00:00:00+00:00", "max_loaded_at_time_ago_in_s": 6e10}
        check = self.score_with_result(shop, status="error", **loaded)
        assert (check["result"], check["metric"]) == ("failed", None)

    def test_configured_but_not_run(self, shop):
        shop.source("orders", freshness=self.CRITERIA)
        assert shop.check()["result"] == "not_evaluated"
        assert "dbt source freshness" in shop.check()["reason"]
        assert "timeliness" not in shop.card()["assets"][0]["gaps"]

    def test_a_rule_that_cannot_run_covers_nothing(self, shop):
        shop.manifest["metadata"]["adapter_type"] = "postgres"
        shop.source("orders", freshness=self.CRITERIA)
        assert shop.card()["unchecked_assets"] == ["source.shop.raw.orders"]


def test_a_model_that_did_not_build_is_named(shop):
    shop.test(shop.model("orders"), "skipped")
    shop.result("model.shop.orders", "error")
    assert shop.card()["notices"] == ["dbt could not build 1 asset: orders."]


def test_real_artifacts_of_dbt_1_5():
    """They come from integration_tests/project without dq's checks. Macros and docs were removed."""
    response = dq(
        "score", "--target-path", Path(__file__).parent / "dbt_1_5", "--no-history", "--format", "json"
    )
    card = json.loads(response.stdout)
    assert (card["project"]["name"], card["project"]["score"], len(card["assets"])) == ("consumer", 75, 10)
    assert {
        check["name"]: check["asset"] for check in card["checks"] if check["dimension"] == "integrity"
    } == {
        "model_to_itself": "model.consumer.customers",
        "model_to_model": "model.consumer.orders.v2",
        "source_to_model": "source.consumer.shop.orders",
        "source_to_source": "source.consumer.shop.lines",
    }
