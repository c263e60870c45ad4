"""What moved the score since the run before."""

from collections.abc import Mapping

from msgspec import Struct

from dq.model.records import ISSUES, Check, Definition, Invocation, Run, Severity, Status
from dq.scoring.selection import Selection
from dq.scoring.tally import HALVES_EARNED, Tally, tally_results


class Cause(Struct, gc=False):
    """A check that came, went, or has another result or weight."""

    check: Definition
    # None for a check that has gone.
    result: Status | None
    check_before: Definition | None = None
    result_before: Status | None = None
    # Its share of the change in the unrounded score. None unless both runs have a score.
    points: float | None = None
    # If an issue ended because the check was loosened: how.
    loosening: str | None = None


def unfixed_words(cause: Cause) -> str:
    return cause.loosening or "its check was removed, disabled or renamed, or its table moved"


class ScoreChange(Struct, frozen=True):
    invocation: Invocation
    before: Tally
    points: int | None
    # The largest first.
    causes: list[Cause]

    @property
    def unfixed(self) -> list[Cause]:
        """Return the issues that ended because their checks were removed or loosened."""
        return [
            cause
            for cause in self.causes
            if cause.loosening or (cause.result is None and cause.result_before in ISSUES)
        ]


def change_since(
    run: Run, selection: Selection, now: Tally, weights: Mapping[Severity, int]
) -> ScoreChange | None:
    """Both runs are scored with today's weights."""
    if run.previous is None:
        return None
    earlier = [each for each in run.previous.results if selection.holds is None or selection.holds(each[0])]
    before = tally_results(earlier, weights)

    left = {each[0].key: each for each in earlier}
    causes = []
    for check in selection.checks:
        old, was = left.pop(check.key, (None, None))
        if old is None or (was, old.severity, old.scored) != (
            check.status,
            check.severity,
            check.scored,
        ):
            causes.append(Cause(run.define(check), check.status, old, was, loosening=check.loosening))
    causes += [Cause(old, None, old, was) for old, was in left.values()]
    if before.score is None or now.score is None:
        return ScoreChange(run.previous.invocation, before, None, causes)

    def stake(check: Check | Definition | None, result: Status | None) -> tuple[float, int]:
        """The weight earned, and the weight at stake."""
        if check is None or result is None or not check.scored or result not in HALVES_EARNED:
            return 0, 0
        return weights[check.severity] * HALVES_EARNED[result] / 2, weights[check.severity]

    if causes:
        earned, possible = map(sum, zip(*(stake(*each) for each in earlier), strict=True))
        possible_now = sum(stake(check, check.status)[1] for check in selection.checks)
        for cause in causes:
            one, other = stake(cause.check_before, cause.result_before), stake(cause.check, cause.result)
            # What it gained beyond the old average. These shares add up to the whole change.
            cause.points = 100 * (other[0] - one[0] - (other[1] - one[1]) * earned / possible) / possible_now
        causes.sort(key=lambda cause: -abs(cause.points or 0))
    return ScoreChange(run.previous.invocation, before, now.score - before.score, causes)
