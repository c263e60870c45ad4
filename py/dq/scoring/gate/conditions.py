"""The ways in which a scorecard can fail the gate. Each is one function."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from dq.config.gate import PROJECT, GateRules
from dq.config.vocabulary import known_dimension
from dq.model import words
from dq.model.errors import DqError
from dq.model.records import CLOCK_TOLERANCE, Check, Dimension
from dq.scoring.builds import build_problem
from dq.scoring.coverage import Gap
from dq.scoring.gate.comparison import Comparison
from dq.scoring.graph import AssetGraph
from dq.scoring.problems import finding, full_label
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.selection import select


class Breach(Struct, frozen=True):
    condition: str
    message: str
    # What a waiver can name.
    check: str | None = None
    asset: str | None = None
    dimension: Dimension | None = None


class Facts(Struct, frozen=True):
    card: Scorecard
    rules: GateRules
    baseline: Comparison | None
    now: datetime
    lineage: AssetGraph

    def assets(self, selector: str, rule: str) -> list[AssetScore]:
        """Those of the scorecard that a rule is about. A rule about nothing in the project is a mistake."""
        try:
            found = {asset.id for asset in select(self.card.run, self.lineage, [selector], ()).assets}
        except DqError as error:
            raise DqError(f"{rule}: {str(error).removeprefix('--select ')}") from None
        return [each for each in self.card.assets if each.asset.id in found]

    def old_results(self) -> list[Check]:
        oldest = self.now - timedelta(hours=self.rules.stale_after_hours)
        return [
            check
            for check in self.card.checks
            if (at := check.outcome.measured_at or check.expired_at) and at < oldest
        ]

    def of_check(self, condition: str, check: Check, text: str) -> Breach:
        return Breach(condition, f"{full_label(self.card.run.define(check))}: {text}", check.id, check.asset)

    def of_gap(self, condition: str, gap: Gap) -> Breach:
        message = f"{self.card.run.assets[gap.asset].label} has no {gap.dimension} check"
        return Breach(condition, message, asset=gap.asset, dimension=gap.dimension)


def _nothing_scored(facts: Facts) -> Iterator[Breach]:
    if not facts.card.total.scored and "nothing-scored" not in facts.rules.allow:
        yield Breach("nothing-scored", "no check gave a verdict that counts")


def _doubts(facts: Facts) -> Iterator[Breach]:
    for doubt in facts.card.run.doubts:
        yield Breach("out-of-date", doubt)


def _too_little_checked(facts: Facts) -> Iterator[Breach]:
    total, least = facts.card.total, facts.rules.min_checked
    judged = total.checks - total.undecided
    if least and (not total.checks or 100 * judged < least * total.checks):
        share = words.percent(100 * judged / max(total.checks, 1), [least])
        counted = f"{judged:,} of {words.count(total.checks, 'check')} ({share})"
        yield Breach("min-checked", f"{counted} have a verdict; the minimum is {least:g}%")


def _stale(facts: Facts) -> Iterator[Breach]:
    """Neither a run that selected nothing nor one of a minor check renews the results that matter."""
    if "stale" in facts.rules.allow:
        return
    ran = [(check.id != check.asset, at) for check in facts.card.checks if (at := check.outcome.measured_at)]
    newest = max(ran)[1] if ran else facts.card.run.at
    limit = facts.rules.stale_after_hours
    if newest is None:
        yield Breach("stale", "run_results.json does not say when the tests ran")
    elif (
        latest := max(at for _, at in [*ran, (True, facts.card.run.at or newest)])
    ) > facts.now + CLOCK_TOLERANCE:
        when = f"{latest:%Y-%m-%d %H:%M} UTC"
        yield Breach("stale", f"results are dated {when}, which is in the future; check the clocks")
    elif (hours := (facts.now - newest) / timedelta(hours=1)) > limit:
        yield Breach(
            "stale", f"the newest result is {words.age(hours)} old; the limit is {words.count(limit, 'hour')}"
        )
    else:
        for check in facts.old_results():
            if check.severity in facts.rules.must_be_fresh:
                yield facts.of_check(
                    "stale",
                    check,
                    f"{check.severity}, and its result is over {words.count(limit, 'hour')} old",
                )


def _errors(facts: Facts) -> Iterator[Breach]:
    if "errors" in facts.rules.allow:
        return
    # A job that lets the gate decide ignores dbt's exit code, and a model that fails has its checks skipped.
    for build in facts.card.broken:
        yield Breach("dbt-failure", build_problem(build), asset=build.id)
    for check in facts.card.checks:
        if check.last_attempt.is_error:
            yield facts.of_check("error", check, check.last_attempt.reason or "")


def _low_scores(facts: Facts) -> Iterator[Breach]:
    for name, least in facts.rules.min_score.items():
        if name.lower() == PROJECT:
            found = [("the project", facts.card.total)]
        elif dimension := known_dimension(name):
            found = [(dimension, facts.card.dimensions[dimension].tally)]
        else:
            found = [(each.asset.label, each.tally) for each in facts.assets(name, "The minimum score")]
        for label, tally in found:
            if least and (tally.score is None or tally.score < least):
                scores = "has nothing scored" if tally.score is None else f"scores {tally.score}"
                yield Breach("min-score", f"{label} {scores}; the minimum is {least:g}")


def _failures(facts: Facts) -> Iterator[Breach]:
    def describe(condition: str, check: Check) -> Breach:
        result = check.outcome.result.replace("_", " ")
        return facts.of_check(condition, check, f"{result}, {check.severity}: {finding(check)}")

    new_issues = facts.baseline.new_issues if facts.baseline else []
    yield from (describe("new-issue", check) for check in new_issues)
    new_ids = {check.id for check in new_issues}
    blocking = facts.rules.blocking if facts.rules.fail_on or not facts.baseline else ()
    for check in (issue.check for issue in facts.card.issues):
        if check.id not in new_ids and check.status != "warning" and check.severity in blocking:
            yield describe("severity", check)


def _changes_from_baseline(facts: Facts) -> Iterator[Breach]:
    if baseline := facts.baseline:
        for condition, findings in (
            ("grown-issue", baseline.grown),
            ("removed-check", baseline.removed),
            ("loosened-check", baseline.loosened),
        ):
            yield from (facts.of_check(condition, check, text) for check, text in findings)


def _gaps(facts: Facts) -> Iterator[Breach]:
    required = dict.fromkeys(
        gap
        for selector, dimensions in facts.rules.require.items()
        for each in facts.assets(selector, "The required dimensions")
        for gap in each.gaps
        if gap.dimension in dimensions
    )
    if facts.baseline is None:
        yield from (facts.of_gap("required", gap) for gap in required)
        return
    for gap in facts.baseline.new_gaps:
        # Few assets have all seven. Where the team has said which ones count, a new asset needs only those.
        if gap.asset in facts.baseline.known_assets or gap in required or not facts.rules.require:
            yield facts.of_gap("new-gap", gap)


def _drop(facts: Facts) -> Iterator[Breach]:
    if (
        (found := facts.baseline)
        and found.before is not None
        and found.now is not None
        and found.now < found.before
    ):
        yield Breach("score-drop", f"the score fell from {found.before} to {found.now}")


CONDITIONS: list[Callable[[Facts], Iterator[Breach]]] = [
    *(_doubts, _nothing_scored, _too_little_checked, _stale, _errors, _low_scores),
    *(_drop, _failures, _changes_from_baseline, _gaps),
]
