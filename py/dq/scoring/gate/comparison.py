"""How a run differs from a baseline."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dq.model import identity
from dq.model.errors import DqError
from dq.model.records import ISSUES, SEVERITIES, Check, Run
from dq.model.words import count
from dq.scoring.coverage import Gap
from dq.scoring.gate.baseline import HOW_TO_SAVE, Baseline
from dq.scoring.problems import measurement
from dq.scoring.scorecard import Scorecard
from dq.scoring.strictness import Terms, loosening, terms_of
from dq.scoring.tally import HALVES_EARNED, tally

# A known issue has grown when it has this many bad rows more than expected, and also either
# twice as many, or more by this share of the rows judged.
LEAST_GROWTH_ROWS = 5
LARGE_GROWTH_SHARE = 0.25

REMOVED = "it was deleted, disabled or paused"


class Regression(NamedTuple):
    check: Check
    text: str


class Comparison(Struct, frozen=True):
    at: datetime | None
    # Both over the checks that can be compared. None if nothing was scored.
    before: int | None
    now: int | None
    # Words to put after the two, if they leave out some of the baseline's checks.
    extent: str
    # Issues that it did not have, or had as warnings; worst first.
    new_issues: list[Check]
    # Known issues with many more bad rows.
    grown: list[Regression]
    # The baseline's checks that have gone from an asset that still exists.
    removed: list[Regression]
    loosened: list[Regression]
    resolved: list[Check]
    new_gaps: list[Gap]
    known_assets: frozenset[str]
    notices: list[str]


def saved_run(run: Run, baseline: Baseline) -> Run:
    """Return the baseline's checks on the assets that still exist, so that a waiver can name them."""
    checks = (
        check.as_check() for check in baseline.checks if check.asset is None or check.asset in run.assets
    )
    return Run(run.project, run.assets, list(checks))


def compare(card: Scorecard, baseline: Baseline, waived: Collection[str] = ()) -> Comparison:
    """`waived` checks count in neither score."""
    run = card.run
    if baseline.project.name not in (None, run.project):
        raise DqError(
            f"The baseline is of the project {baseline.project.name}, not {run.project}. {HOW_TO_SAVE}"
        )
    if baseline.selection not in (None, card.selection):
        raise DqError(
            f"The baseline holds only `{baseline.selection}`. Select the same, or save a whole one."
        )

    saved = saved_run(run, baseline).checks
    olds = _counterparts(run, saved, baseline)
    checks = {check.id: _with_baselines_rows(check, olds.get(check.id)) for check in card.checks}
    has_settings = baseline.has_settings
    gone = _gone(card, saved, olds)
    removed, loosened = _weakened(card, gone, olds, has_settings)

    # A check with no verdict now, or one that went with its asset, says nothing about a drop or a rise.
    compared = [
        check for check in checks.values() if check.id not in waived and check.status in HALVES_EARNED
    ]
    earlier = [old for old in gone if old.id not in waived]
    earlier += [olds[check.id] for check in compared if check.id in olds]
    before = tally(earlier, card.weights)
    is_whole = before.scored == baseline.project.scored > 0 and baseline.weights in (None, card.weights)

    ranked = dict.fromkeys(issue.check.id for issue in card.issues) | checks
    issues = [check for check in ranked.values() if check and check.status in ISSUES]
    new_issues = [check for check in issues if _is_worse(check, olds.get(check.id))]
    not_known = {check.id for check in new_issues}
    loosened_ids = {finding.check.id for finding in loosened}
    gaps = {(asset.id, dimension) for asset in baseline.assets for dimension in asset.gaps}
    # Whoever waives the removal of a check has accepted the gap that it leaves.
    gaps |= {(old.asset, old.dimension) for old in gone if old.id in waived and old.asset and old.dimension}
    is_blind = not has_settings and any(
        name.startswith("config.") for check in card.checks for name in check.settings
    )
    return Comparison(
        at=baseline.run.at if baseline.run else None,
        # dq 0.1.0 rounded up to 100 in spite of an issue.
        before=baseline.project.score if is_whole and before.score != 99 else before.score,
        now=tally(compared, card.weights).score,
        extent=f" on {before.scored:,} of its {baseline.project.scored:,} scored checks"
        * (before.scored < baseline.project.scored),
        new_issues=new_issues,
        grown=[
            Regression(check, growth)
            for check in issues
            if check.id not in not_known and (growth := _growth(check, olds[check.id]))
        ],
        removed=removed,
        loosened=loosened,
        resolved=[
            check
            for check in card.checks
            if check.status == "passed"
            and check.id in olds
            and olds[check.id].status in ISSUES
            and check.id not in loosened_ids
        ],
        new_gaps=[
            gap for asset in card.exposed for gap in asset.gaps if (gap.asset, gap.dimension) not in gaps
        ],
        known_assets=frozenset(asset.id for asset in baseline.assets),
        notices=["The baseline lacks the checks' settings, so a new `where` may go unseen. Save it again."]
        * is_blind,
    )


def _counterparts(run: Run, saved: list[Check], baseline: Baseline) -> dict[str, Check]:
    """Return each check's saved form, by today's id.

    A check with new thresholds is found by the key that it would have in the baseline's schema.
    """
    by_id = {old.id: old for old in saved}
    counterparts = {check.id: by_id.pop(check.id) for check in run.checks if check.id in by_id}
    by_key = {old.key: old for old in by_id.values()}
    locations = {asset.id: asset.location for asset in baseline.assets}
    for check in run.checks:
        if check.id not in counterparts and check.asset and check.asset in locations:
            asset = replace(run.assets[check.asset], location=locations[check.asset])
            if old := by_key.pop(identity.key_of(asset, check.name, check.test, check.arguments), None):
                counterparts[check.id] = old
    return counterparts


def _with_baselines_rows(check: Check, old: Check | None) -> Check:
    """A machine with no history learns from the baseline that a table has been emptied."""
    had_rows = old and (old.emptied or old.outcome.proves_rows(old.test))
    return replace(check, emptied=True) if check.outcome.unfiltered and had_rows else check


def _gone(card: Scorecard, saved: list[Check], olds: dict[str, Check]) -> list[Check]:
    matched = {old.id for old in olds.values()}
    shown = {asset.asset.id for asset in card.assets}
    return [
        old
        for old in saved
        if old.id not in matched
        and (not card.selection or old.asset in shown)
        and all(asset in card.run.graph.parents for asset in old.reads)
    ]


def _weakened(
    card: Scorecard, gone: list[Check], olds: dict[str, Check], has_settings: bool
) -> tuple[list[Regression], list[Regression]]:
    """Return the checks that were removed, and those that were loosened."""

    def change(old: Check, check: Check) -> str | None:
        before = Terms(old.test, old.settings if has_settings else None, old.outcome.limits, old.id)
        if text := loosening(before, terms_of(check, check.id)):
            return text
        if (
            check.outcome.capped
            and has_settings
            and old.settings.get("config.limit") != check.settings.get("config.limit")
        ):
            return "its new `limit` hides how many failures it has"
        if old.scored and not check.scored:
            return "it is no longer scored"
        if check.status in ISSUES and SEVERITIES.index(check.severity) > SEVERITIES.index(old.severity):
            return f"its severity fell from {old.severity} to {check.severity}"
        is_filtered_out = check.where and check.last_attempt.result == "no_data"
        if not has_settings and is_filtered_out and old.outcome.proves_rows(old.test):
            return "its `where` keeps no rows"
        return None

    loosened = [
        Regression(check, text)
        for check in card.checks
        if check.id in olds and (text := change(olds[check.id], check))
    ]
    # A renamed check, or an unnamed one with other arguments, looks like one removed and one added.
    added = defaultdict(list)
    for check in card.run.checks:
        if check.id not in olds:
            added[check.asset, check.test, check.columns].append(check)
    removed = []
    for old in gone:
        successors = added[old.asset, old.test, old.columns]
        changes = [change(old, check) for check in successors]
        if len(changes) == 1 and changes[0] and old.test:
            loosened.append(Regression(successors[0], changes[0]))
        elif all(changes):
            removed.append(Regression(old, REMOVED + " while it was an issue" * (old.status in ISSUES)))
    return removed, loosened


def _is_worse(check: Check, old: Check | None) -> bool:
    if old is None or old.status not in HALVES_EARNED or (check.emptied and not old.emptied):
        return True
    return HALVES_EARNED[check.status] < HALVES_EARNED[old.status]


def _bad_rows(check: Check) -> float | None:
    return check.outcome.metric if check.outcome.unit == "failures" else check.outcome.failed_rows


def _growth(check: Check, old: Check) -> str | None:
    bad, bad_before = _bad_rows(check), _bad_rows(old)
    before, now = measurement(old.outcome), measurement(check.outcome)
    if check.outcome.bad_rows and old.outcome.bad_rows:
        bad, bad_before = check.outcome.bad_rows, old.outcome.bad_rows
        before, now = count(bad_before, "bad row"), f"{bad:,}"
    if bad is None or bad_before is None:
        return None
    rows, rows_before = check.outcome.rows_scanned, old.outcome.rows_scanned
    # A table that has doubled may have twice the bad rows.
    expected = bad_before * rows / rows_before if rows and rows_before else bad_before
    is_large = bad >= 2 * expected or (rows and bad - expected >= LARGE_GROWTH_SHARE * rows)
    if is_large and bad - expected >= LEAST_GROWTH_ROWS:
        return f"it grew from {before} to {now}"
    return None
