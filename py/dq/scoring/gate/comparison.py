"""Compares a scorecard with a baseline, which is a scorecard that was saved earlier.

It compares the score, the issues (checks that warned, failed or lost all their rows) and the gaps (dimensions
in which a table has no check). It also finds the checks that were removed, or loosened (made less strict).
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dq.model import identity
from dq.model.errors import DqError
from dq.model.records import ISSUE_STATUSES, SEVERITIES, Check, Run
from dq.scoring.coverage import Gap
from dq.scoring.gate.baseline import HOW_TO_SAVE, Baseline
from dq.scoring.gate.new_gaps import find_new_gaps
from dq.scoring.growth import describe_growth
from dq.scoring.scorecard import Scorecard
from dq.scoring.strictness import Strictness, describe_loosening, strictness_of
from dq.scoring.tally import HALVES_EARNED, SCORED_STATUSES, tally


class Regression(NamedTuple):
    """A check that has got worse or weaker since the baseline, and the words that say how."""

    check: Check
    text: str


class BaselineComparison(Struct, frozen=True):
    """How a scorecard differs from a baseline."""

    # When the baseline's tests ran.
    at: datetime | None
    # The baseline's score and the current one, over the checks that can be compared. None if none is scored.
    old_score: int | None
    new_score: int | None
    # Words to put after the two scores if they leave out some of the baseline's checks, and otherwise "".
    partial_note: str
    # The issues that the baseline did not have, or had in a milder form. The worst comes first.
    new_issues: list[Check]
    # The issues that have far more bad rows than they had in the baseline.
    grown: list[Regression]
    # The baseline's checks that have gone from an asset that still exists.
    removed: list[Regression]
    loosened: list[Regression]
    # The baseline's issues whose checks pass without having been loosened.
    resolved: list[Check]
    new_gaps: list[Gap]
    baseline_asset_ids: frozenset[str]
    notices: list[str]


def baseline_as_run(run: Run, baseline: Baseline) -> Run:
    """Return a Run with the baseline's checks, except those whose asset is not in `run`."""
    checks = [
        check.as_check() for check in baseline.checks if check.asset is None or check.asset in run.assets
    ]
    return Run(run.project, run.assets, checks)


def compare_with_baseline(
    card: Scorecard, baseline: Baseline, waived_ids: Collection[str] = ()
) -> BaselineComparison:
    """Compare a scorecard with a baseline. The checks in `waived_ids` count in neither score."""
    run = card.run
    if baseline.project.name not in (None, run.project):
        raise DqError(
            f"The baseline is of the project {baseline.project.name}, not {run.project}. {HOW_TO_SAVE}"
        )
    if baseline.selection not in (None, card.selection):
        raise DqError(
            f"The baseline holds only `{baseline.selection}`. Use the same selection, or save a baseline of "
            "the whole project."
        )

    saved_checks = baseline_as_run(run, baseline).checks
    counterparts = _match_counterparts(run, saved_checks, baseline)
    checks_by_id = {check.id: _mark_if_emptied(check, counterparts.get(check.id)) for check in card.checks}
    missing_checks = _find_missing_checks(card, saved_checks, counterparts)
    has_settings = baseline.has_settings
    removed, loosened = _find_weakened_checks(card, missing_checks, counterparts, has_settings)

    unproven_ids = {
        check.id for check in card.checks if _may_still_be_empty(check, counterparts.get(check.id))
    }
    # A check that has no verdict in this run, or went with its asset, says nothing about a drop or a rise.
    compared_checks = [
        check
        for check in checks_by_id.values()
        if check.id not in waived_ids and check.id not in unproven_ids and check.status in SCORED_STATUSES
    ]
    old_checks = [old_check for old_check in missing_checks if old_check.id not in waived_ids]
    old_checks += [counterparts[check.id] for check in compared_checks if check.id in counterparts]
    old_tally = tally(old_checks, card.weights)
    saved_count = baseline.project.scored
    is_whole_baseline = old_tally.scored == saved_count > 0 and baseline.weights in (None, card.weights)
    # If all of the baseline is compared, use its saved score, unless it recomputes to 99. dq 0.1.0 could
    # round such a score up to 100, and an unchanged project would then seem to have dropped a point.
    old_score = baseline.project.score if is_whole_baseline and old_tally.score != 99 else old_tally.score
    partial_note = ""
    if old_tally.scored < saved_count:
        partial_note = f" on {old_tally.scored:,} of its {saved_count:,} scored checks"

    # The scorecard's issues keep their order. After them come those that `_mark_if_emptied` has added.
    worst_first = {issue.check.id: issue.check for issue in card.issues} | checks_by_id
    issues = [check for check in worst_first.values() if check.status in ISSUE_STATUSES]
    new_issues = [check for check in issues if _is_new_or_worse(check, counterparts.get(check.id))]
    new_issue_ids = {check.id for check in new_issues}
    grown = [
        Regression(check, growth)
        for check in issues
        if check.id not in new_issue_ids
        and (growth := describe_growth(check.outcome, counterparts[check.id].outcome))
    ]
    loosened_ids = {regression.check.id for regression in loosened}
    resolved = [
        check
        for check in card.checks
        if check.status == "passed"
        and check.id in counterparts
        and counterparts[check.id].status in ISSUE_STATUSES
        and check.id not in loosened_ids
        and check.id not in unproven_ids
    ]

    notices = []
    if not has_settings and any(
        name.startswith("config.") for check in card.checks for name in check.settings
    ):
        notices.append(
            "The baseline lacks the checks' settings, so a new `where` may go unseen. Save it again."
        )
    waived_removals = [check for check in missing_checks if check.id in waived_ids]
    return BaselineComparison(
        at=baseline.run.at if baseline.run else None,
        old_score=old_score,
        new_score=tally(compared_checks, card.weights).score,
        partial_note=partial_note,
        new_issues=new_issues,
        grown=grown,
        removed=removed,
        loosened=loosened,
        resolved=resolved,
        new_gaps=find_new_gaps(card, baseline, waived_removals),
        baseline_asset_ids=frozenset(asset.id for asset in baseline.assets),
        notices=notices,
    )


def _match_counterparts(run: Run, saved_checks: list[Check], baseline: Baseline) -> dict[str, Check]:
    """Return each current check's counterpart in the baseline, by the current check's id.

    Checks are matched by dbt's id first. New thresholds change that id, so the rest are matched by their key
    (see model/identity.py). A key includes the table's schema, and the baseline may be from another one, so
    each key is computed anew with the baseline's schema.
    """
    unmatched_by_id = {old_check.id: old_check for old_check in saved_checks}
    counterparts = {
        check.id: unmatched_by_id.pop(check.id) for check in run.checks if check.id in unmatched_by_id
    }
    unmatched_by_key = {old_check.key: old_check for old_check in unmatched_by_id.values()}
    old_locations = {asset.id: asset.location for asset in baseline.assets}
    for check in run.checks:
        if check.id not in counterparts and check.asset and check.asset in old_locations:
            old_asset = replace(run.assets[check.asset], location=old_locations[check.asset])
            old_key = identity.key_of(old_asset, check.name, check.test, check.arguments)
            if old_check := unmatched_by_key.pop(old_key, None):
                counterparts[check.id] = old_check
    return counterparts


def _mark_if_emptied(check: Check, old_check: Check | None) -> Check:
    """Mark a check whose table is empty and had rows in the baseline. This works without a history."""
    had_rows = old_check and (old_check.emptied or old_check.outcome.proves_rows(old_check.test))
    # `unfiltered` is set only on a check that found no rows and has no `where`.
    is_table_empty = check.outcome.unfiltered
    return replace(check, emptied=True) if is_table_empty and had_rows else check


def _may_still_be_empty(check: Check, old_check: Check | None) -> bool:
    """Return whether a check had no rows in the baseline, and has passed without showing that it has some."""
    had_no_rows = old_check is not None and old_check.outcome.result == "no_data"
    return had_no_rows and check.status == "passed" and not check.outcome.proves_rows(check.test)


def _find_missing_checks(
    card: Scorecard, saved_checks: list[Check], counterparts: dict[str, Check]
) -> list[Check]:
    """Return the baseline's checks on the selected assets that have no counterpart in this run.

    A check that read a table which has left the project does not count, because it had to go too.
    """
    matched_ids = {old_check.id for old_check in counterparts.values()}
    selected_asset_ids = {asset_score.asset.id for asset_score in card.assets}
    return [
        old_check
        for old_check in saved_checks
        if old_check.id not in matched_ids
        and (not card.selection or old_check.asset in selected_asset_ids)
        and all(asset_id in card.run.graph.parents for asset_id in old_check.reads)
    ]


def _find_weakened_checks(
    card: Scorecard, missing_checks: list[Check], counterparts: dict[str, Check], has_settings: bool
) -> tuple[list[Regression], list[Regression]]:
    """Return the checks that were removed, and those that were loosened."""
    loosened = [
        Regression(check, weakening)
        for check in card.checks
        if check.id in counterparts
        and (weakening := _describe_weakening(counterparts[check.id], check, has_settings))
    ]
    # A renamed check, or an unnamed one with other arguments, looks like one removed and one added.
    added_checks = defaultdict(list)
    for check in card.run.checks:
        if check.id not in counterparts:
            added_checks[check.asset, check.test, check.columns].append(check)
    removed = []
    for old_check in missing_checks:
        successors = added_checks[old_check.asset, old_check.test, old_check.columns]
        weakenings = [_describe_weakening(old_check, successor, has_settings) for successor in successors]
        if len(weakenings) == 1 and weakenings[0] and old_check.test:
            loosened.append(Regression(successors[0], weakenings[0]))
        elif all(weakenings):
            # Every successor is weaker than the old check, or there is no successor.
            ending = " while it was an issue" if old_check.status in ISSUE_STATUSES else ""
            removed.append(Regression(old_check, f"it was deleted, disabled or paused{ending}"))
    return removed, loosened


def _describe_weakening(old_check: Check, check: Check, has_settings: bool) -> str | None:
    """Say how a check catches less, or counts for less, than in the baseline. Return None if it does not."""
    old_settings = old_check.settings if has_settings else None
    # A baseline does not save `Check.version`. dbt's id serves instead, as it changes with the arguments too.
    old_strictness = Strictness(old_check.test, old_settings, old_check.outcome.limits, old_check.id)
    if loosening := describe_loosening(old_strictness, strictness_of(check, check.id)):
        return loosening
    has_new_limit = old_check.settings.get("config.limit") != check.settings.get("config.limit")
    if has_settings and has_new_limit and check.outcome.capped:
        return "its new `limit` hides how many failures it has"
    if old_check.scored and not check.scored:
        return "it is no longer scored"
    is_less_severe = SEVERITIES.index(check.severity) > SEVERITIES.index(old_check.severity)
    if check.status in ISSUE_STATUSES and is_less_severe:
        return f"its severity fell from {old_check.severity} to {check.severity}"
    filters_out_all_rows = check.where and check.last_attempt.result == "no_data"
    if not has_settings and filters_out_all_rows and old_check.outcome.proves_rows(old_check.test):
        return "its `where` keeps no rows"
    return None


def _is_new_or_worse(issue: Check, old_check: Check | None) -> bool:
    if old_check is None or old_check.status not in SCORED_STATUSES:
        return True
    if issue.emptied and not old_check.emptied:
        return True
    return HALVES_EARNED[issue.status] < HALVES_EARNED[old_check.status]
