"""Explains how the score has changed since the previous run, check by check."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from dq.model.records import ISSUE_STATUSES, Definition, Invocation, Run, Severity, Status
from dq.scoring.selection import Selection
from dq.scoring.tally import HALVES_EARNED, SCORED_STATUSES, Tally, WeightedCheck, tally_results


class ChangeCause(Struct, gc=False):
    """A check that was added or removed, or whose result or weight has changed."""

    check: Definition
    # None for a check that was removed.
    result: Status | None
    # Both are None for a check that was added.
    check_before: Definition | None = None
    result_before: Status | None = None
    # The check's share of the change in the unrounded score. None unless both runs have a score.
    points: float | None = None
    # How the check was made less strict, if that is why it stopped warning or failing.
    loosening: str | None = None
    # True if the check counts as removed because its rule was paused.
    is_paused: bool = False


def describe_unfixed(cause: ChangeCause) -> str:
    """Say why an issue ended without a fix."""
    if cause.is_paused:
        return "its rule was paused"
    return cause.loosening or "its check was removed, disabled or renamed, or its table moved"


class ScoreChange(Struct, frozen=True):
    """How a scorecard differs from that of the previous run."""

    # The previous run, and its score and counts of results.
    invocation: Invocation
    before: Tally
    # The rise in the score, which is negative for a fall. None unless both runs have a score.
    points: int | None
    # The cause that moved the score most comes first.
    causes: list[ChangeCause]

    @property
    def unfixed(self) -> list[ChangeCause]:
        """Return the issues that ended because their checks were removed or loosened."""
        return [
            cause
            for cause in self.causes
            if cause.loosening or (cause.result is None and cause.result_before in ISSUE_STATUSES)
        ]


def has_changed(
    old_check: WeightedCheck, old_status: Status | None, check: WeightedCheck, status: Status
) -> bool:
    """Return whether a check has another result or weight than before."""
    return old_status != status or old_check.severity != check.severity or old_check.scored != check.scored


def compare_with_previous_run(
    run: Run, selection: Selection, total: Tally, weights: Mapping[Severity, int]
) -> ScoreChange | None:
    """Return the change, or None if there is no previous run. Both runs are scored with `weights`."""
    if run.previous is None:
        return None
    old_results = run.previous.results
    if selection.is_selected is not None:
        old_results = [(check, status) for check, status in old_results if selection.is_selected(check)]
    old_total = tally_results(old_results, weights)

    unmatched_results = {check.key: (check, status) for check, status in old_results}
    causes = []
    for check in selection.checks:
        old_check, old_status = unmatched_results.pop(check.key, (None, None))
        if old_check is None or has_changed(old_check, old_status, check, check.status):
            causes.append(
                ChangeCause(
                    run.definition_of(check), check.status, old_check, old_status, loosening=check.loosening
                )
            )
    paused_keys = {check.key for check in selection.paused}
    causes += [
        ChangeCause(removed_check, None, removed_check, status, is_paused=removed_check.key in paused_keys)
        for removed_check, status in unmatched_results.values()
    ]
    if old_total.score is None or total.score is None:
        return ScoreChange(run.previous.invocation, old_total, None, causes)

    if causes:
        share_out_points(causes, old_results, ((check, check.status) for check in selection.checks), weights)
        causes.sort(key=lambda cause: -abs(cause.points or 0))
    return ScoreChange(run.previous.invocation, old_total, total.score - old_total.score, causes)


def share_out_points(
    causes: Iterable[ChangeCause],
    old_results: Iterable[tuple[WeightedCheck, Status]],
    new_results: Iterable[tuple[WeightedCheck, Status]],
    weights: Mapping[Severity, int],
) -> None:
    """Set each cause's share of the change in the unrounded score. Both sets must have a score."""

    def earned_and_possible(check: WeightedCheck | None, status: Status | None) -> tuple[float, int]:
        """Return the weight that a check earned, and the weight that a pass would have earned."""
        if check is None or status is None or not check.scored or status not in SCORED_STATUSES:
            return 0, 0
        return weights[check.severity] * HALVES_EARNED[status] / 2, weights[check.severity]

    old_weights = [earned_and_possible(check, status) for check, status in old_results]
    old_earned = sum(earned for earned, _ in old_weights)
    old_possible = sum(possible for _, possible in old_weights)
    new_possible = sum(earned_and_possible(check, status)[1] for check, status in new_results)
    for cause in causes:
        earned_before, possible_before = earned_and_possible(cause.check_before, cause.result_before)
        earned, possible = earned_and_possible(cause.check, cause.result)
        # Added weight moves the score only as far as it earns more or less than the old average.
        gain_at_old_average = (possible - possible_before) * old_earned / old_possible
        cause.points = 100 * (earned - earned_before - gain_at_old_average) / new_possible
