"""The conditions on which a scorecard fails `dq gate`. Each is a function that yields its breaches.

config/gate.py defines the user's rules, and comparison.py what has changed since a baseline.
"""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from dq.config.gate import PROJECT, GateRules
from dq.config.vocabulary import known_dimension
from dq.model import words
from dq.model.errors import DqError
from dq.model.records import CLOCK_TOLERANCE, Check, Dimension
from dq.scoring.builds import describe_broken_build
from dq.scoring.coverage import Gap, gap_in
from dq.scoring.gate.comparison import BaselineComparison
from dq.scoring.graph import AssetGraph
from dq.scoring.problems import describe_result, full_label
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.selection import select_assets


class Breach(Struct, frozen=True):
    """One reason for the gate to fail. The fields are keys in the JSON of `dq gate`."""

    condition: str
    message: str
    # A waiver matches a breach by the check's id, or else by the asset's id and the dimension.
    check: str | None = None
    asset: str | None = None
    dimension: Dimension | None = None


class GateContext(Struct, frozen=True):
    """All that a condition can look at."""

    card: Scorecard
    rules: GateRules
    # None if no baseline was given.
    comparison: BaselineComparison | None
    now: datetime
    graph: AssetGraph

    def select_assets(self, selector: str, rule_name: str) -> list[AssetScore]:
        """Return the scorecard's assets that a rule's selector matches.

        A selector that matches nothing in the whole project is a mistake, and raises a DqError.
        """
        try:
            asset_ids = {asset.id for asset in select_assets(self.card.run, self.graph, [selector], ())}
        except DqError as error:
            raise DqError(f"{rule_name}: {str(error).removeprefix('--select ')}") from None
        return [asset_score for asset_score in self.card.assets if asset_score.asset.id in asset_ids]

    def stale_checks(self) -> list[Check]:
        """Return the checks last run over `stale_after_hours` ago, even if the result is too old to score."""
        cutoff = self.now - timedelta(hours=self.rules.stale_after_hours)
        return [
            check
            for check in self.card.checks
            if (measured_at := check.outcome.measured_at or check.expired_at) and measured_at < cutoff
        ]

    def breach_for_check(self, condition: str, check: Check, problem: str) -> Breach:
        message = f"{full_label(self.card.run.definition_of(check))}: {problem}"
        return Breach(condition, message, check=check.id, asset=check.asset)

    def breach_for_gap(self, condition: str, gap: Gap) -> Breach:
        message = f"{self.card.run.assets[gap.asset].label} has no {gap.dimension} check"
        return Breach(condition, message, asset=gap.asset, dimension=gap.dimension)


def _out_of_date(context: GateContext) -> Iterator[Breach]:
    for alert in context.card.run.out_of_date_alerts:
        yield Breach("out-of-date", alert)


def _nothing_scored(context: GateContext) -> Iterator[Breach]:
    if not context.card.total.scored and "nothing-scored" not in context.rules.allow:
        yield Breach("nothing-scored", "nothing that counts in the score was checked")


def _too_few_verdicts(context: GateContext) -> Iterator[Breach]:
    total = context.card.total
    min_percent = context.rules.min_checked
    verdict_count = total.checks - total.undecided
    if min_percent and (not total.checks or 100 * verdict_count < min_percent * total.checks):
        percent = words.percent(100 * verdict_count / max(total.checks, 1), [min_percent])
        share = f"{verdict_count:,} of {words.count(total.checks, 'check')} ({percent})"
        yield Breach("min-checked", f"{share} passed, warned or failed; the minimum is {min_percent:g}%")


def _stale_results(context: GateContext) -> Iterator[Breach]:
    """Yield a breach if even the newest result is too old, or else one for each old important result.

    The age of each result counts, and not that of the run. Otherwise a run that selected nothing, or only a
    minor check, would make all results look fresh.
    """
    if "stale" in context.rules.allow:
        return
    card = context.card
    test_times: list[datetime] = []
    freshness_times: list[datetime] = []
    for check in card.checks:
        if measured_at := check.outcome.measured_at:
            # A source's freshness rule has the id of the source itself.
            if check.id == check.asset:
                freshness_times.append(measured_at)
            else:
                test_times.append(measured_at)
    newest_result_at = max(test_times or freshness_times, default=card.run.at)
    if newest_result_at is None:
        yield Breach("stale", "run_results.json does not say when the tests ran")
        return

    latest_time = max([newest_result_at, *freshness_times, card.run.at or newest_result_at])
    age_in_hours = (context.now - newest_result_at) / timedelta(hours=1)
    max_hours = context.rules.stale_after_hours
    if latest_time > context.now + CLOCK_TOLERANCE:
        dated = f"{latest_time:%Y-%m-%d %H:%M} UTC"
        yield Breach("stale", f"results are dated {dated}, which is in the future; check the clocks")
    elif age_in_hours > max_hours:
        age, limit = words.age(age_in_hours), words.count(max_hours, "hour")
        yield Breach("stale", f"the newest result is {age} old; the limit is {limit}")
    else:
        for check in context.stale_checks():
            if check.severity in context.rules.severities_to_keep_fresh:
                problem = f"{check.severity}, and its result is over {words.count(max_hours, 'hour')} old"
                yield context.breach_for_check("stale", check, problem)


def _errors(context: GateContext) -> Iterator[Breach]:
    if "errors" in context.rules.allow:
        return
    # A broken build must fail the gate, because nothing else would: a CI job that uses the gate ignores dbt's
    # exit code, and dbt skips the tests of a model that fails.
    for build in context.card.broken:
        yield Breach("dbt-failure", describe_broken_build(build), asset=build.id)
    for check in context.card.checks:
        if check.last_attempt.is_error:
            yield context.breach_for_check("error", check, check.last_attempt.reason or "")


def _low_scores(context: GateContext) -> Iterator[Breach]:
    for scope, min_score in context.rules.min_score.items():
        if scope.lower() == PROJECT:
            labelled_tallies = [("the project", context.card.total)]
        elif dimension := known_dimension(scope):
            labelled_tallies = [(dimension, context.card.dimensions[dimension].tally)]
        else:
            asset_scores = context.select_assets(scope, "The minimum score")
            labelled_tallies = [(asset_score.asset.label, asset_score.tally) for asset_score in asset_scores]
        for label, tally in labelled_tallies:
            if min_score and (tally.score is None or tally.score < min_score):
                problem = "has nothing scored" if tally.score is None else f"scores {tally.score}"
                yield Breach("min-score", f"{label} {problem}; the minimum is {min_score:g}")


def _score_drop(context: GateContext) -> Iterator[Breach]:
    comparison = context.comparison
    if comparison is None or comparison.old_score is None or comparison.new_score is None:
        return
    if comparison.new_score < comparison.old_score:
        yield Breach("score-drop", f"the score fell from {comparison.old_score} to {comparison.new_score}")


def _blocking_issues(context: GateContext) -> Iterator[Breach]:
    """Yield each issue that is new since the baseline, and each other failure of a blocking severity."""

    def breach_for_issue(condition: str, check: Check) -> Breach:
        return context.breach_for_check(
            condition, check, f"{check.status}, {check.severity}: {describe_result(check)}"
        )

    new_issues = context.comparison.new_issues if context.comparison else []
    for check in new_issues:
        yield breach_for_issue("new-issue", check)
    if context.comparison and not context.rules.fail_on:
        # A failure that the baseline has too blocks only if the user has set `fail_on`.
        return
    new_issue_ids = {check.id for check in new_issues}
    blocking_severities = context.rules.blocking_severities
    for issue in context.card.issues:
        check = issue.check
        if (
            check.id not in new_issue_ids
            and check.status != "warning"
            and check.severity in blocking_severities
        ):
            yield breach_for_issue("severity", check)


def _regressions(context: GateContext) -> Iterator[Breach]:
    if comparison := context.comparison:
        for condition, regressions in (
            ("grown-issue", comparison.grown),
            ("removed-check", comparison.removed),
            ("loosened-check", comparison.loosened),
        ):
            for regression in regressions:
                yield context.breach_for_check(condition, regression.check, regression.text)


def _gaps(context: GateContext) -> Iterator[Breach]:
    """Yield the gaps in required dimensions or, with a baseline, the gaps that are new.

    A gap is a dimension in which an asset has no check.
    """
    # Each gap is keyed by its table, which a selector may match under several names.
    required_gaps = {
        (asset_score.coverage.asset_ids, dimension): gap_in(asset_score.asset.id, dimension)
        for selector, dimensions in context.rules.require.items()
        for asset_score in context.select_assets(selector, "The required dimensions")
        for dimension in asset_score.coverage.missing
        if dimension in dimensions
    }
    if context.comparison is None:
        yield from (context.breach_for_gap("required", gap) for gap in required_gaps.values())
        return
    for gap in context.comparison.new_gaps:
        # Few tables cover all seven dimensions, so a new one needs only the required ones, if any are set.
        table_ids = context.card.run.assets_of_table(gap.asset)
        is_old_table = not context.comparison.baseline_asset_ids.isdisjoint(table_ids)
        if is_old_table or (table_ids, gap.dimension) in required_gaps or not context.rules.require:
            yield context.breach_for_gap("new-gap", gap)


# Breaches are listed in this order.
CONDITIONS: list[Callable[[GateContext], Iterator[Breach]]] = [
    _out_of_date,
    _nothing_scored,
    _too_few_verdicts,
    _stale_results,
    _errors,
    _low_scores,
    _score_drop,
    _blocking_issues,
    _regressions,
    _gaps,
]
