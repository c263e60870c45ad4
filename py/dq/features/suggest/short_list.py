"""Ranks the checks of each table, and picks those that are listed without --all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dq.features.suggest.records import Priority, Trial

CHECKS_PER_TABLE = 5
# Each further check of one type on a table is worth this much less, which keeps a list varied.
REPEAT_PENALTY = 6
# A check that is worth less than this is not listed, even if its table has room.
MIN_WORTH = Priority.LOW - REPEAT_PENALTY


class Ranked(NamedTuple):
    trial: Trial
    worth: int
    is_on_short_list: bool


def rank(trials: Sequence[Trial]) -> list[Ranked]:
    """Return the trials with the most valuable first. Equals keep their order.

    A table's short list has its best five, all that the user declared, and all that found a fault today.
    """
    repeats = Counter[tuple[str, str]]()
    worths_by_asset = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: -trial.candidate.priority):
        candidate = trial.candidate
        worth = int(candidate.priority)
        if candidate.priority < Priority.KEY:
            worth -= REPEAT_PENALTY * repeats[candidate.asset, candidate.check]
            repeats[candidate.asset, candidate.check] += 1
        worths_by_asset[candidate.asset].append((trial, worth))

    ranked = []
    for worths in worths_by_asset.values():
        worths.sort(key=lambda trial_and_worth: -trial_and_worth[1])
        for position, (trial, worth) in enumerate(worths):
            priority = trial.candidate.priority
            finds_fault = trial.holds is False and priority >= Priority.IF_FAILING
            is_among_best = position < CHECKS_PER_TABLE and worth >= MIN_WORTH
            is_listed = is_among_best or finds_fault or priority >= Priority.KEY
            ranked.append(Ranked(trial, max(worth, Priority.KEY - 1) if finds_fault else worth, is_listed))
    return sorted(ranked, key=lambda entry: (not entry.is_on_short_list, -entry.worth))
