"""Against a baseline: checks that were removed or loosened, and known issues that grew."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from builders import Artifacts, days_ago, measurement
from dq.dbt.artifacts import BAD_ROWS_MARK

BASELINE_1 = Path(__file__).parent / "history_1/baseline.json"


def project(folder, macro="dbt.not_null", status="pass", result=None, **test):
    """orders has the given test, unless `macro` is False, and a second one that always passes."""
    shop = Artifacts(folder)
    shop.new_run(datetime.now(UTC))
    orders = shop.model("orders")
    shop.test(orders, name="other")
    if macro is not False:
        kwargs = {"column_name": "id", **test.pop("kwargs", {})}
        generated = (
            f"{macro.replace('dbt.', '').replace('.', '_')}_orders_{len(str(kwargs))}" if macro else "mine"
        )
        shop.test(orders, status, macro, test.pop("name", generated), kwargs=kwargs, result=result, **test)
    return shop


def compare(folder, before, after):
    baseline = folder / "baseline.json"
    project(folder, **before).text("--no-history", "--format", "json", "--output", baseline)
    shop = project(folder, **(before | after))
    conditions = shop.gate("--no-history", "--baseline", baseline)
    shop.comment = shop.text("--no-history", "--format", "markdown", "--baseline", baseline)
    return shop, conditions


def measured(failure, bad=0, rows=100, unit="rows"):
    limits = [{"result": "failed", "side": "above", "value": str(failure), "unit": unit}]
    return {"compiled_code": measurement(limits=limits, rows_scanned=rows, failed_rows=bad)}


def arguments(macro, **kwargs):
    return {"macro": macro, "kwargs": kwargs}


# Each pair is a strict check and a looser one.
PAIRS = {
    "where": ({}, {"config": {"where": "1=0"}}),
    "error_if": ({"config": {"error_if": ">=5"}}, {"config": {"error_if": "> 50"}}),
    "warn_if": ({}, {"config": {"warn_if": ">10"}}),
    "severity": ({}, {"config": {"severity": "warn"}}),
    "limit": ({}, {"config": {"limit": 0}}),
    "scored": ({}, {"meta": {"scored": False}}),
    "evaluate": (arguments("dq.length", max=3), arguments("dq.length", max=3, evaluate=False)),
    "max": (arguments("dq.range", max=9), arguments("dq.range", max=100)),
    "min": (arguments("dq.range", min="2020-01-01", max=9), arguments("dq.range", max=9)),
    "a date": (arguments("dq.range", min="2020-01-01"), arguments("dq.range", min="2019-12-31")),
    "at_least": (
        arguments("dbt_utils.not_null_proportion", at_least=0.95),
        arguments("dbt_utils.not_null_proportion", at_least=0.5),
    ),
    "values": (
        arguments("dbt.accepted_values", values=["a"]),
        arguments("dbt.accepted_values", values=["b", "a"]),
    ),
    "a threshold from a var": (
        {"macro": "dq.completeness", "result": measured(1, unit="percent")},
        {"macro": "dq.completeness", "result": measured(5, unit="percent")},
    ),
    "a threshold in place of the default": (
        {"macro": "dq.completeness", "result": measured(0)},
        arguments("dq.completeness", failure="5%") | {"result": measured(5, unit="percent")},
    ),
}
NOTHING = {"config": {}, "meta": {}, "kwargs": {}}


@pytest.mark.parametrize("name", PAIRS)
def test_loosening_fails_and_tightening_passes(tmp_path, name):
    strict, loose = (NOTHING | test for test in PAIRS[name])
    shop, conditions = compare(tmp_path, strict, loose)
    assert conditions == ["loosened-check"]
    assert "Removed or loosened checks (1)" in shop.comment and "| orders.id " in shop.comment
    assert compare(tmp_path, loose, strict)[1] == []


def test_an_edited_singular_test_fails_and_a_renamed_check_does_not(tmp_path):
    before = {"macro": None, "checksum": {"checksum": "a"}}
    assert compare(tmp_path, before, {"checksum": {"checksum": "b"}})[1] == ["loosened-check"]
    assert compare(tmp_path, {}, {"name": "has_an_id"})[1] == []


def test_a_loosened_issue_is_not_resolved(tmp_path):
    shop, conditions = compare(tmp_path, {"status": "fail"}, {"status": "pass", "config": {"where": "1=0"}})
    assert conditions == ["loosened-check"] and "0 resolved" in shop.comment


@pytest.mark.parametrize("removal", [{"macro": False}, {"config": {"enabled": False}, "status": None}])
@pytest.mark.parametrize("status", ["pass", "fail"])
def test_a_removed_check_fails_until_it_is_waived(tmp_path, removal, status):
    shop, conditions = compare(tmp_path, {"macro": "dbt.unique", "status": status}, removal)
    assert conditions == ["removed-check", "new-gap"]
    assert "| orders.id unique | it was deleted, disabled or paused" in shop.comment
    waiver = {"check": "orders.id:unique", "reason": "It has moved", "expires": str(days_ago(-1).date())}
    (tmp_path / "dq.yml").write_text(json.dumps({"gate": {"waivers": [waiver]}}))
    assert shop.gate("--no-history", "--baseline", tmp_path / "baseline.json") == []


@pytest.mark.parametrize(
    ("written", "before", "after", "fails"),
    [
        ("batch = {{ var('batch') }} and id > 0", "batch = 1 and id > 0", "batch = 2 and id > 0", False),
        ("day > '2030-01-01'", "day > '2020-01-01'", "day > '2030-01-01'", True),
        (None, "day > '2020-01-01'", "day > '2020-01-02'", False),
    ],
)
def test_a_where_that_jinja_fills_in_is_no_change(tmp_path, written, before, after, fails):
    if written:
        (tmp_path / "models").mkdir()
        (tmp_path / "models/schema.yml").write_text(f'models: [{{config: {{where: "{written}"}}}}]')
    conditions = compare(tmp_path, {"config": {"where": before}}, {"config": {"where": after}})[1]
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
def test_a_known_issue_that_grew(tmp_path, before, after, fails):
    known = {"macro": "dq.range", "status": "fail", "result": measured(0, *before)}
    shop, conditions = compare(tmp_path, known, {"result": measured(0, *after)})
    assert conditions == ["grown-issue"] * fails and ("Known issues that grew" in shop.comment) == fails


def test_dbts_own_count_can_grow_too(tmp_path):
    known = {"status": "fail", "result": {"failures": 1}}
    assert compare(tmp_path, known, {"result": {"failures": 99}})[1] == ["grown-issue"]
    assert compare(tmp_path, known, {"config": {"limit": 1}})[1] == ["loosened-check"]
    one, many = ({"result": {"failures": 1, "compiled_code": BAD_ROWS_MARK.format(rows)}} for rows in (1, 99))
    assert compare(tmp_path, known | one, many)[1] == ["grown-issue"]


def test_each_test_has_its_own_templated_where(tmp_path):
    def write(own, other):
        models = [
            {"name": name, "data_tests": [{"not_null": {"config": {"where": f"id >= {{{{ {low} }}}}"}}}]}
            for name, low in (("orders", own), ("people", other))
        ]
        (tmp_path / "models/schema.yml").write_text(json.dumps({"models": models}, indent=1))

    (tmp_path / "models").mkdir()
    write(0, 1)
    shop, _ = compare(tmp_path, {"config": {"where": "id >= 0"}}, {})
    for own, other, expected in ((0, -5, []), (999, 1, ["loosened-check"])):
        write(own, other)
        assert shop.gate("--no-history", "--baseline", tmp_path / "baseline.json") == expected


def test_a_baseline_of_format_1(shop):
    """dq 0.1.0 saved it from the artifacts beside it."""
    shop.manifest, shop.run_results = (
        json.loads((BASELINE_1.parent / f"artifacts/{name}.json").read_text())
        for name in ("manifest", "run_results")
    )
    flags = ("--no-history", "--allow", "stale,errors", "--baseline", BASELINE_1)
    assert shop.gate(*flags) == []
    test_id = next(key for key in shop.manifest["nodes"] if key.startswith("test."))
    del shop.manifest["nodes"][test_id]
    assert "removed-check" in shop.gate(*flags)
