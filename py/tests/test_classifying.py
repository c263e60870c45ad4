"""How a check gets its dimension and its severity."""

import re
from pathlib import Path

import pytest

from dq.model.catalogue import KNOWN_TESTS


@pytest.mark.parametrize(
    ("macro", "meta", "kwargs", "dimension"),
    [
        ("dbt.not_null", {"dimension": " Validity "}, {}, "validity"),
        ("dbt.not_null", {"dimension": None, "quality_dimension": "validity"}, {}, None),
        ("dbt.not_null", {"dimension": {"type": "string"}}, {}, "completeness"),
        ("dbt.not_null", {"dimension": "freshness", "quality_dimension": "validity"}, {}, "timeliness"),
        ("dbt.unique", {"dimension": "volume"}, {}, "completeness"),
        ("dbt.unique", {"dimension": "schema"}, {}, "consistency"),
        ("dbt.unique", {"dimension": "homogeneity"}, {}, "consistency"),
        ("dbt.unique", {"dimension": "conformity"}, {}, "validity"),
        ("dbt.unique", {"quality_dimension": "Accuracy"}, {}, "accuracy"),
        ("dbt.unique", {"quality_dimension": "other"}, {}, "uniqueness"),
        ("dq_tools.unique_where_db", {}, {"kpi_category": "Uniqueness"}, "uniqueness"),
        ("dbt.relationships", {}, {}, "integrity"),
        ("dbt_utils.accepted_range", {}, {}, "validity"),
        ("dbt_utils.expression_is_true", {}, {}, None),
        ("dbt_expectations.expect_table_row_count_to_be_between", {}, {}, "completeness"),
        ("dbt_expectations.expect_table_row_count_to_equal_other_table", {}, {}, "consistency"),
        ("elementary.schema_changes", {}, {}, "consistency"),
        ("elementary.relationships_with_context", {}, {}, "integrity"),
        ("elementary.table_anomalies", {}, {"table_anomalies": ["freshness"]}, "timeliness"),
        ("shop.accepted_range", {}, {}, None),
        ("shop.not_null", {}, {}, None),
        (None, {}, {}, None),
    ],
)
def test_the_dimension_comes_from_meta_or_else_from_the_catalogue(shop, macro, meta, kwargs, dimension):
    shop.test(shop.model("orders"), macro=macro, meta=meta, kwargs=kwargs)
    assert shop.check()["dimension"] == dimension


def test_meta_outside_config_counts_the_same(shop):
    test_id = shop.test(shop.model("orders"), "fail", config={"severity": "error"})
    shop.manifest["nodes"][test_id]["meta"] = {"dimension": "validity", "severity": "HIGH"}
    assert (shop.check()["dimension"], shop.check()["severity"]) == ("validity", "high")


def test_an_override_is_found_when_dbt_lists_no_macro(shop):
    orders = shop.model("orders")
    shop.test(orders, depends_on={"nodes": [orders], "macros": [None]})
    assert shop.check()["test"] == "dbt.not_null"
    shop.manifest["macros"] = {"macro.shop.test_not_null": {}}
    assert shop.check()["test"] == "shop.not_null"


def test_dq_yml_extends_the_catalogue_but_yields_to_meta(shop):
    (shop.folder / "dq.yml").write_text("test_dimensions:\n  positive: Validity\n  dbt_utils.recency: null\n")
    orders = shop.model("orders")
    shop.test(orders, macro="shop.positive")
    shop.test(orders, macro="shop.positive", meta={"dimension": "accuracy"})
    shop.test(orders, macro="other.positive")
    shop.test(orders, macro="dbt_utils.recency")
    assert [check["dimension"] for check in shop.card()["checks"]] == ["validity", "accuracy", None, None]


def test_accuracy_is_never_derived_and_integrity_only_for_relationships():
    assert "accuracy" not in {known_test.dimension for known_test in KNOWN_TESTS.values()}
    for test, known_test in KNOWN_TESTS.items():
        assert (known_test.dimension == "integrity") == bool(re.search("relationships|referential", test))


def test_the_catalogue_agrees_with_dqs_generic_tests():
    declared = {
        f"dq.{path.stem}": re.search(r"dimension=(?:'(\w+)'|none)", path.read_text())[1]
        for path in (Path(__file__).parents[2] / "tests/generic").glob("*.sql")
    }
    assert declared == {
        test: known_test.dimension for test, known_test in KNOWN_TESTS.items() if test.startswith("dq.")
    }


def test_dq_yml_names_singular_tests_and_says_what_it_did_not_find(shop):
    (shop.folder / "dq.yml").write_text("test_dimensions: {adds_up: accuracy, nto_null: validity}")
    shop.test([shop.model("orders")], macro=None, name="adds_up")
    assert shop.check()["dimension"] == "accuracy"
    assert shop.card()["notices"] == ["dq.yml gives a dimension to nto_null, which no test uses."]
