"""The severity-weighted score of any set of checks."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from msgspec import Struct

from dq.model.records import RESULTS, UNDECIDED, VERDICTS, Check, Result, Severity, Status

# In halves, so that all arithmetic is on integers.
HALVES_EARNED: dict[Status, int] = {"passed": 2, "warning": 1, "failed": 0, "emptied": 0}
# The keys of a tally in JSON.
TALLY_KEYS = ("score", "checks", "scored", "results")


class Weighted(Protocol):
    @property
    def severity(self) -> Severity: ...
    @property
    def scored(self) -> bool: ...


class Tally(Struct, frozen=True, gc=False):
    # None when nothing was scored.
    score: int | None
    checks: int
    scored: int
    results: dict[Result, int]
    # Checks with a verdict that `meta.scored: false` keeps out of the score.
    kept_out: int
    # Those of no_data that are issues.
    emptied: int

    @property
    def undecided(self) -> int:
        return sum(self.results[result] for result in UNDECIDED)

    @property
    def issues(self) -> int:
        return self.results["failed"] + self.results["warning"] + self.emptied

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in TALLY_KEYS}


def tally(checks: Iterable[Check], weights: Mapping[Severity, int]) -> Tally:
    return tally_results(((check, check.status) for check in checks), weights)


def tally_results(statuses: Iterable[tuple[Weighted, Status]], weights: Mapping[Severity, int]) -> Tally:
    results = dict.fromkeys(RESULTS, 0)
    scored = kept_out = emptied = earned = possible = 0
    for check, status in statuses:
        if status == "emptied":
            emptied += 1
        else:
            results[status] += 1
        if not check.scored:
            kept_out += status in VERDICTS
        elif status in HALVES_EARNED:
            weight = weights[check.severity]
            scored += 1
            earned += weight * HALVES_EARNED[status]
            possible += weight * 2
    results["no_data"] += emptied
    score = None
    if scored:
        half_up = (200 * earned + possible) // (2 * possible)
        score = half_up if earned == possible else min(half_up, 99)
    return Tally(score, sum(results.values()), scored, results, kept_out, emptied)


def weight_lost(check: Check, weights: Mapping[Severity, int]) -> float:
    halves = HALVES_EARNED.get(check.status, 2) if check.scored else 2
    return weights[check.severity] * (2 - halves) / 2
