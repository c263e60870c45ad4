"""The benchmark of incidents rejects each kind of wrong grouping. These tests run neither dbt nor dq."""

import json
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
# A check is named after its model. Those of orders and refunds find orphans of customers.
CHILDREN = {
    "raw": ["staged", "staged_customers"],
    "staged": ["orders", "refunds"],
    "staged_customers": ["customers"],
    "customers": ["test.orders", "test.refunds"],
}


@pytest.fixture
def judging(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY)
    monkeypatch.syspath_prepend(REPOSITORY / "integration_tests")
    return import_module("benchmarks.incidents.judging")


def fake_scorer(judging, incidents, resulting_by_case):
    """Return a scorer for which every case has these incidents, given as pairs of a cause and members."""
    incidents = [
        {"id": cause, "cause": cause, "checks": members, "broken": []} for cause, members in incidents
    ]
    checks = {
        name: {"id": f"test.{name}", "asset": name, "test": "relationships", "column": "id", "emptied": False}
        for name in ("old", "orders", "refunds")
    }
    scores = judging.Scores(frozenset(checks), frozenset(), checks, incidents)
    return SimpleNamespace(
        undamaged=SimpleNamespace(issue_ids=frozenset(["old"])),
        with_history=lambda name: scores,
        without_history=lambda name: scores,
        resulting_issues=lambda name: frozenset(resulting_by_case.get(name, ["orders", "refunds"])),
    )


@pytest.mark.parametrize(
    ("planted", "incidents", "is_right"),
    [
        ("raw", [("raw", ["orders", "refunds"])], True),
        ("raw", [("staged", ["orders", "refunds"])], True),
        ("raw", [("orders", ["orders", "refunds"])], True),
        ("raw", [("customers", ["orders", "refunds"])], True),
        ("staged", [("customers", ["orders", "refunds"])], False),
        ("staged", [("raw", ["orders", "refunds"])], False),
        ("orders", [("refunds", ["orders", "refunds"])], False),
        ("raw", [("orders", ["orders"]), ("refunds", ["refunds"])], False),
        ("raw", [("raw", ["orders"])], False),
        ("raw", [("raw", ["orders", "refunds", "old"])], False),
    ],
)
def test_a_single_fault_needs_one_incident_with_a_right_cause(
    judging, tmp_path, planted, incidents, is_right
):
    nodes = {planted: {"name": planted, "unique_id": planted, "resource_type": "model"}}
    (tmp_path / "target").mkdir()
    (tmp_path / "target/manifest.json").write_text(
        json.dumps({"nodes": nodes, "sources": {}, "child_map": CHILDREN})
    )
    case = judging.Case("single", "build", (SimpleNamespace(asset=planted),))
    verdict = judging.judge_single(case, fake_scorer(judging, incidents, {}), judging.AssetLineage(tmp_path))
    assert verdict.is_right is is_right


@pytest.mark.parametrize(
    ("incidents", "is_merged"),
    [
        ([("staged", ["orders", "refunds"])], True),
        ([("orders", ["orders", "old"]), ("refunds", ["refunds"])], False),
    ],
)
def test_a_pair_is_merged_if_an_incident_holds_an_issue_of_each_fault(judging, incidents, is_merged):
    scorer = fake_scorer(judging, incidents, {"first": ["orders"], "second": ["refunds"]})
    case = judging.Case("pair", "build", (), ("first", "second"))
    assert judging.judge_pair(case, scorer).is_merged is is_merged
