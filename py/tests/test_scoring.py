"""Scores, coverage and reach, compared with simple reference calculations."""

import math
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dq.config.settings import DEFAULT_WEIGHTS, Settings
from dq.model import words
from dq.model.records import DIMENSIONS, RESULTS, SEVERITIES, UNDECIDED, Asset, Check, Graph, Outcome, Run
from dq.project.faults import FaultTracer
from dq.scoring.coverage import coverage_percent
from dq.scoring.graph import AssetGraph, walk
from dq.scoring.scorecard import build_scorecard
from dq.scoring.tally import tally

WEIGHT = {"critical": 5, "high": 3, "medium": 2, "low": 1}
FACTOR = {"passed": 1, "warning": Fraction(1, 2), "failed": 0}


def check_lists(results=RESULTS):
    """Return a strategy for lists of checks that have these results."""
    single_check = st.builds(
        Check,
        id=st.uuids().map(str),
        name=st.just("check"),
        test=st.none(),
        asset=st.sampled_from(["a", "b", None]),
        dimension=st.sampled_from([*DIMENSIONS, None]),
        severity=st.sampled_from(SEVERITIES),
        outcome=st.sampled_from(results).map(Outcome),
        scored=st.sampled_from([True, True, False]),
        arguments=st.just({}),
    )
    return st.lists(single_check, max_size=25)


def score(checks):
    return tally(checks, DEFAULT_WEIGHTS).score


@given(check_lists())
def test_the_score_is_the_weighted_mean_rounded_half_up(checks):
    counted = [check for check in checks if check.scored and check.outcome.result in FACTOR]
    earned = sum(WEIGHT[check.severity] * FACTOR[check.outcome.result] for check in counted)
    possible = sum(WEIGHT[check.severity] for check in counted)
    assert score(checks) == (
        math.floor(Fraction(100 * earned, possible) + Fraction(1, 2)) if counted else None
    )


@given(check_lists(), check_lists(UNDECIDED))
def test_checks_with_no_verdict_are_counted_but_move_no_score(checks, undecided):
    before, after = tally(checks, DEFAULT_WEIGHTS), tally(undecided + checks, DEFAULT_WEIGHTS)
    assert (after.score, after.undecided) == (before.score, before.undecided + len(undecided))


@given(check_lists(list(FACTOR)).filter(bool))
def test_fixing_a_check_never_lowers_the_score(checks):
    fixed = [replace(checks[0], outcome=Outcome("passed")), *checks[1:]]
    assert (score(fixed) or 0) >= (score(checks) or 0)


@given(check_lists(), st.frozensets(st.sampled_from(DIMENSIONS)))
def test_the_parts_of_a_scorecard_add_up(checks, not_applicable):
    assets = {name: Asset(name, name, name, not_applicable=not_applicable) for name in "abc"}
    run = Run("shop", assets, checks)
    card = build_scorecard(run, Settings(), FaultTracer(run))
    classified_count = sum(dimension.tally.checks for dimension in card.dimensions.values())
    assert classified_count + card.unclassified.checks == len(checks)
    for asset_score in card.assets:
        covered = {check.dimension for check in checks if check.asset == asset_score.asset.id}
        assert {gap.dimension for gap in asset_score.gaps} == set(DIMENSIONS) - covered - not_applicable
    applicable_pairs = 3 * (7 - len(not_applicable))
    gaps = sum(len(asset_score.gaps) for asset_score in card.assets)
    assert card.coverage_percent == coverage_percent(applicable_pairs - gaps, applicable_pairs)
    assert len(card.issues) == card.total.results["warning"] + card.total.results["failed"]
    weights_lost = [issue.weight_lost for issue in card.issues]
    assert weights_lost == sorted(weights_lost, reverse=True)


@given(st.lists(st.lists(st.integers(0, 30), max_size=3), min_size=1, max_size=20))
def test_reach_equals_a_walk_of_the_graph(picks_by_node):
    # Every parent has a lower index than its child, so the graph has no cycle.
    parents = {
        str(index): [str(pick % index) for pick in picks if index]
        for index, picks in enumerate(picks_by_node)
    }
    graph = AssetGraph(Graph(parents, frozenset(parents)))
    for node in parents:
        assert graph.reach([node]).models == len(walk({node}, graph.children, None)) - 1


@given(st.integers(0, 10**9), st.integers(1, 10**9), st.integers(1, 999))
def test_a_share_is_never_shown_on_the_wrong_side_of_a_threshold(bad, good, tenths):
    share, threshold = 100 * bad / (bad + good), tenths / 10
    shown = float(words.percent(share, [threshold]).rstrip("%"))
    assert (shown > 0, shown < 100, shown > threshold) == (bad > 0, True, share > threshold)


def test_coverage_is_never_rounded_to_0_or_100():
    percents = [coverage_percent(covered, 100_000) for covered in (0, 1, 41_250, 99_999, 100_000)]
    assert percents == [0, 0.1, 41.3, 99.9, 100]


def test_a_chain_of_5000_models_needs_no_recursion():
    parents = {str(index): [str(index - 1)] if index else [] for index in range(5000)}
    assert AssetGraph(Graph(parents, frozenset(parents))).reach(["0"]).models == 4999


def test_a_run_with_only_an_error_has_nothing_scored(shop):
    shop.test(shop.model("orders"), "error")
    card = shop.card()
    assert (card["project"]["score"], card["project"]["scored"]) == (0, 0)
    assert card["assets"][0]["score"] is card["dimensions"]["completeness"]["score"] is None
    assert "nothing scored" in shop.text()


def test_issues_are_ordered_by_weight_lost_then_by_reach(shop):
    leaf, root = shop.model("leaf"), shop.model("root")
    shop.exposure("dashboard", shop.model("child", [root]))
    expected = [
        shop.test(leaf, "fail", meta={"severity": "high"}),
        shop.test(root, "warn", meta={"severity": "critical"}),
        shop.test(root, "fail", name="z"),
        shop.test(leaf, "fail", name="a"),
        shop.test(root, "fail", meta={"severity": "critical", "scored": False}),
    ]
    card = shop.card()
    assert card["issues"] == expected
    assert card["project"]["score"] == 21


def test_gaps_are_ordered_by_reach_and_name_a_type_of_check_but_no_column(shop):
    shop.model("a_leaf")
    root = shop.model(
        "root", columns={"id": {}, "updated_at": {}}, meta={"dq_not_applicable": "accuracy, integrity"}
    )
    shop.manifest["metrics"] = {"metric.shop.m": {"depends_on": {"nodes": [root]}}}
    shop.exposure("dashboard", "metric.shop.m")
    shop.test(root, None)
    card = shop.card()
    assert [(gap["asset"], gap["dimension"], gap["test"], gap["column"]) for gap in card["gaps"][:2]] == [
        (root, "uniqueness", "dq.uniqueness", None),
        (root, "validity", "dq.possible_values", None),
    ]
    assert (card["project"]["coverage_percent"], card["unchecked_assets"]) == (8.3, ["model.shop.a_leaf"])
