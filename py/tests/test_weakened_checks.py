"""What a baseline reveals: checks that were removed or loosened, and known issues that grew."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from builders import Artifacts, days_ago, measurement

BASELINE_1 = Path(__file__).parent / "history_1/baseline.json"


def build_project(folder, macro="dbt.not_null", status="pass", result=None, **node):
    """Return a project whose model `orders` has a test that passes, and the one that is described here.

    A `macro` of None makes that a singular test, and False leaves it out.
    """
    shop = Artifacts(folder)
    shop.new_run(datetime.now(UTC))
    orders = shop.model("orders")
    shop.test(orders, name="other")
    if macro is not False:
        kwargs = {"column_name": "id", **node.pop("kwargs", {})}
        generated_name = (
            f"{macro.replace('dbt.', '').replace('.', '_')}_orders_{len(str(kwargs))}" if macro else "mine"
        )
        shop.test(
            orders, status, macro, node.pop("name", generated_name), kwargs=kwargs, result=result, **node
        )
    return shop


def gate_after_change(folder, before, after):
    """Save a baseline with the test `before`, apply the changes in `after`, and run the gate against it.

    Return the project, with its Markdown scorecard as `comment`, and the conditions that the gate fails on.
    """
    baseline = folder / "baseline.json"
    build_project(folder, **before).text("--no-history", "--format", "json", "--output", baseline)
    shop = build_project(folder, **(before | after))
    conditions = shop.gate("--no-history", "--baseline", baseline)
    shop.comment = shop.text("--no-history", "--format", "markdown", "--baseline", baseline)
    return shop, conditions


def measured_result(threshold, bad=0, rows=100, unit="rows"):
    """Return the part of a dbt result that carries a dq check's measurement."""
    limits = [{"result": "failed", "side": "above", "value": str(threshold), "unit": unit}]
    return {"compiled_code": measurement(limits=limits, rows_scanned=rows, failed_rows=bad)}


def generic_test(macro, **kwargs):
    return {"macro": macro, "kwargs": kwargs}


NAMED_FRESHNESS = {"macro": "dq.freshness", "name": "is_fresh"}
STRICT_AND_LOOSE = {
    "where": ({}, {"config": {"where": "1=0"}}),
    "error_if": ({"config": {"error_if": ">=5"}}, {"config": {"error_if": "> 50"}}),
    "warn_if": ({}, {"config": {"warn_if": ">10"}}),
    "severity": ({}, {"config": {"severity": "warn"}}),
    "limit": ({}, {"config": {"limit": 0}}),
    "scored": ({}, {"meta": {"scored": False}}),
    "evaluate": (generic_test("dq.length", max=3), generic_test("dq.length", max=3, evaluate=False)),
    "max": (generic_test("dq.range", max=9), generic_test("dq.range", max=100)),
    "min": (generic_test("dq.range", min="2020-01-01", max=9), generic_test("dq.range", max=9)),
    "a date": (generic_test("dq.range", min="2020-01-01"), generic_test("dq.range", min="2019-12-31")),
    "business days": (NAMED_FRESHNESS, NAMED_FRESHNESS | {"kwargs": {"business_days": True}}),
    "holidays": (NAMED_FRESHNESS, NAMED_FRESHNESS | {"kwargs": {"exclude_dates": ["12-25"]}}),
    "tolerance": (generic_test("dq.comparison"), generic_test("dq.comparison", tolerance="1%")),
    "at_least": (
        generic_test("dbt_utils.not_null_proportion", at_least=0.95),
        generic_test("dbt_utils.not_null_proportion", at_least=0.5),
    ),
    "values": (
        generic_test("dbt.accepted_values", values=["a"]),
        generic_test("dbt.accepted_values", values=["b", "a"]),
    ),
    **{
        f"a monitor's {name}": (
            generic_test("dq.historical_stability", **strict),
            generic_test("dq.historical_stability", **strict | loosening),
        )
        for name, strict, loosening in [
            ("direction", {}, {"direction": "drop"}),
            ("default direction", {"metric": "missing_count", "direction": "both"}, {"direction": None}),
            ("first excluded date", {}, {"exclude_dates": "2030-12-25"}),
            ("date in every year", {"exclude_dates": ["2030-12-25"]}, {"exclude_dates": ["12-25"]}),
            ("delay", {}, {"delay_hours": 6}),
            ("lookback", {"bucket": "hour"}, {"lookback": 12}),
        ]
    },
    "a threshold from a var": (
        {"macro": "dq.completeness", "result": measured_result(1, unit="percent")},
        {"macro": "dq.completeness", "result": measured_result(5, unit="percent")},
    ),
    "a threshold in place of the default": (
        {"macro": "dq.completeness", "result": measured_result(0)},
        generic_test("dq.completeness", failure="5%") | {"result": measured_result(5, unit="percent")},
    ),
}
# These clear whatever the other test of a pair has set.
NO_SETTINGS = {"config": {}, "meta": {}, "kwargs": {}}


@pytest.mark.parametrize("name", STRICT_AND_LOOSE)
def test_loosening_fails_and_tightening_passes(tmp_path, name):
    strict, loose = (NO_SETTINGS | test for test in STRICT_AND_LOOSE[name])
    shop, conditions = gate_after_change(tmp_path, strict, loose)
    assert conditions == ["loosened-check"]
    assert "Removed or loosened checks (1)" in shop.comment and "| orders.id " in shop.comment
    assert gate_after_change(tmp_path, loose, strict)[1] == []


def test_an_edited_singular_test_fails_and_a_renamed_check_does_not(tmp_path):
    before = {"macro": None, "checksum": {"checksum": "a"}}
    assert gate_after_change(tmp_path, before, {"checksum": {"checksum": "b"}})[1] == ["loosened-check"]
    assert gate_after_change(tmp_path, {}, {"name": "has_an_id"})[1] == []


def test_a_loosened_issue_is_not_resolved(tmp_path):
    shop, conditions = gate_after_change(
        tmp_path, {"status": "fail"}, {"status": "pass", "config": {"where": "1=0"}}
    )
    assert conditions == ["loosened-check"] and "0 resolved" in shop.comment


@pytest.mark.parametrize("removal", [{"macro": False}, {"config": {"enabled": False}, "status": None}])
@pytest.mark.parametrize("status", ["pass", "fail"])
def test_a_removed_check_fails_until_it_is_waived(tmp_path, removal, status):
    shop, conditions = gate_after_change(tmp_path, {"macro": "dbt.unique", "status": status}, removal)
    assert conditions == ["removed-check", "new-gap"]
    assert "| orders.id unique | it was deleted, disabled or paused" in shop.comment
    waiver = {"check": "orders.id:unique", "reason": "It has moved", "expires": str(days_ago(-1).date())}
    (tmp_path / "dq.yml").write_text(json.dumps({"gate": {"waivers": [waiver]}}))
    assert shop.gate("--no-history", "--baseline", tmp_path / "baseline.json") == []


@pytest.mark.parametrize(
    ("where_in_yaml", "before", "after", "fails"),
    [
        ("batch = {{ var('batch') }} and id > 0", "batch = 1 and id > 0", "batch = 2 and id > 0", False),
        ("day > '2030-01-01'", "day > '2020-01-01'", "day > '2030-01-01'", True),
        (None, "day > '2020-01-01'", "day > '2020-01-02'", False),
    ],
)
def test_a_where_that_jinja_fills_in_is_no_change(tmp_path, where_in_yaml, before, after, fails):
    if where_in_yaml:
        (tmp_path / "models").mkdir()
        (tmp_path / "models/schema.yml").write_text(f'models: [{{config: {{where: "{where_in_yaml}"}}}}]')
    conditions = gate_after_change(tmp_path, {"config": {"where": before}}, {"config": {"where": after}})[1]
    assert conditions == ["loosened-check"] * fails


@pytest.mark.parametrize(
    ("before", "after", "fails"),
    [
        ((1, 100), (99, 100), True),
        ((1, 100), (3, 100), False),
        ((60, 100), (90, 100), True),
        ((100, 10_000), (150, 10_000), False),
        ((100, 10_000), (300, 30_000), False),
        ((100, 10_000), (50, 100), True),
    ],
)
def test_a_known_issue_fails_only_if_it_grew_a_lot(tmp_path, before, after, fails):
    known_issue = {"macro": "dq.range", "status": "fail", "result": measured_result(0, *before)}
    shop, conditions = gate_after_change(tmp_path, known_issue, {"result": measured_result(0, *after)})
    assert conditions == ["grown-issue"] * fails and ("Known issues that grew" in shop.comment) == fails


def test_dbts_own_count_can_grow_too(tmp_path):
    known_issue = {"status": "fail", "result": {"failures": 1}}
    assert gate_after_change(tmp_path, known_issue, {"result": {"failures": 99}})[1] == ["grown-issue"]
    assert gate_after_change(tmp_path, known_issue, {"config": {"limit": 1}})[1] == ["loosened-check"]


def test_each_test_has_its_own_templated_where(tmp_path):
    def write_schema(orders_min, people_min):
        models = [
            {"name": name, "data_tests": [{"not_null": {"config": {"where": f"id >= {{{{ {minimum} }}}}"}}}]}
            for name, minimum in (("orders", orders_min), ("people", people_min))
        ]
        (tmp_path / "models/schema.yml").write_text(json.dumps({"models": models}, indent=1))

    (tmp_path / "models").mkdir()
    write_schema(0, 1)
    shop, _ = gate_after_change(tmp_path, {"config": {"where": "id >= 0"}}, {})
    for orders_min, people_min, expected in ((0, -5, []), (999, 1, ["loosened-check"])):
        write_schema(orders_min, people_min)
        assert shop.gate("--no-history", "--baseline", tmp_path / "baseline.json") == expected


def test_a_baseline_from_the_first_release_still_works(shop):
    """dq 0.1.0 saved this baseline from the artifacts beside it."""
    shop.manifest, shop.run_results = (
        json.loads((BASELINE_1.parent / f"artifacts/{name}.json").read_text())
        for name in ("manifest", "run_results")
    )
    flags = ("--no-history", "--allow", "stale,errors", "--baseline", BASELINE_1)
    assert shop.gate(*flags) == []
    test_id = next(node_id for node_id in shop.manifest["nodes"] if node_id.startswith("test."))
    del shop.manifest["nodes"][test_id]
    assert "removed-check" in shop.gate(*flags)
