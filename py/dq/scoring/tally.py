"""Counts the results of any set of checks, and gives them a score that is weighted by severity."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from msgspec import Struct

from dq.model.records import RESULTS, UNDECIDED, VERDICTS, Check, Result, Severity, Status

# A pass earns all of the check's weight, a warning half and a failure none. Counting in halves keeps the
# arithmetic on integers. A check with a status that is not listed here is left out of the score.
HALVES_EARNED: dict[Status, int] = {"passed": 2, "warning": 1, "failed": 0, "emptied": 0}
SCORED_STATUSES = frozenset(HALVES_EARNED)
# The keys of a tally in JSON.
TALLY_KEYS = ("score", "checks", "scored", "results")


class WeightedCheck(Protocol):
    """What the score needs to know of a Check or a Definition."""

    @property
    def severity(self) -> Severity: ...
    @property
    def scored(self) -> bool: ...


class Tally(Struct, frozen=True, gc=False):
    """The score of a set of checks, and how many of them had each result."""

    # The weight earned, as a percentage of the weight possible. None when nothing was scored.
    score: int | None
    # How many checks there are, and how many of them count in the score.
    checks: int
    scored: int
    results: dict[Result, int]
    # How many checks passed, warned or failed, but are kept out of the score by `meta.scored: false`.
    kept_out: int
    # How many of the no_data results count as failures, because the check had rows to judge before.
    emptied: int

    @property
    def undecided(self) -> int:
        """Return how many checks neither passed, warned nor failed."""
        return sum(self.results[result] for result in UNDECIDED)

    @property
    def not_checked(self) -> int:
        """Return how many checks are undecided, other than the emptied ones, which count as failures."""
        return self.undecided - self.emptied

    @property
    def issues(self) -> int:
        return self.results["failed"] + self.results["warning"] + self.emptied

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in TALLY_KEYS}


def tally(checks: Iterable[Check], weights: Mapping[Severity, int]) -> Tally:
    return tally_results(((check, check.status) for check in checks), weights)


def tally_results(statuses: Iterable[tuple[WeightedCheck, Status]], weights: Mapping[Severity, int]) -> Tally:
    """Tally (check, status) pairs. The checks of earlier runs come in this form."""
    results = dict.fromkeys(RESULTS, 0)
    scored = kept_out = emptied = earned = possible = 0
    for check, status in statuses:
        if status == "emptied":
            emptied += 1
        else:
            results[status] += 1
        if not check.scored:
            if status in VERDICTS:
                kept_out += 1
        elif status in SCORED_STATUSES:
            weight = weights[check.severity]
            scored += 1
            earned += weight * HALVES_EARNED[status]
            possible += weight * 2
    results["no_data"] += emptied
    score = None
    if scored:
        rounded_half_up = (200 * earned + possible) // (2 * possible)
        # Never round up to 100, which must mean that every scored check passed.
        score = rounded_half_up if earned == possible else min(rounded_half_up, 99)
    return Tally(score, sum(results.values()), scored, results, kept_out, emptied)


def weight_lost(check: Check, weights: Mapping[Severity, int]) -> float:
    """Return how much of its weight a check failed to earn, which is 0 if it is not in the score."""
    halves_earned = HALVES_EARNED.get(check.status, 2) if check.scored else 2
    return weights[check.severity] * (2 - halves_earned) / 2
