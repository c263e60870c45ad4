"""Ranks the checks of each table, and picks those that are listed without --all."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from dq.features.suggest.records import Priority, Trial

# The most checks on columns that a table's list has. Data enters the project in a source or a seed.
CHECKS_PER_MODEL = 5
CHECKS_PER_ENTRY_TABLE = 9
# Each further check of one type and priority on a table is worth this much less, which keeps a list varied.
REPEAT_PENALTY = 6
# A check with a lower priority is not listed, even if its table has room.
MIN_PRIORITY = Priority.LOW
# These come before every priority.
_WORTH_OF_DECLARED, _WORTH_OF_KEY, _WORTH_OF_FAULT = 100, 90, 89


class Ranked(NamedTuple):
    trial: Trial
    worth: int
    is_on_short_list: bool


def rank(trials: Sequence[Trial]) -> list[Ranked]:
    """Return the trials with the most valuable first. Equals keep their order."""
    trials_by_asset = defaultdict(list)
    for trial in trials:
        trials_by_asset[trial.candidate.asset].append(trial)
    ranked = []
    for asset_id, table_trials in trials_by_asset.items():
        is_entry_table = asset_id.startswith(("source.", "seed."))
        ranked += _rank_table(table_trials, CHECKS_PER_ENTRY_TABLE if is_entry_table else CHECKS_PER_MODEL)
    return sorted(ranked, key=lambda entry: (not entry.is_on_short_list, -entry.worth))


def _rank_table(trials: Sequence[Trial], room: int) -> list[Ranked]:
    """List the best checks that there is room for, and beyond them all that are required or find a fault."""
    ranked = []
    for trial, worth in sorted(zip(trials, _worths(trials), strict=True), key=lambda pair: -pair[1]):
        candidate = trial.candidate
        has_room = room > 0 or candidate.is_table_wide
        is_listed = worth >= _WORTH_OF_KEY or (candidate.priority >= MIN_PRIORITY and has_room)
        if is_listed and not candidate.is_table_wide:
            room -= 1
        if trial.holds is False and candidate.priority > Priority.EXTRA:
            worth, is_listed = max(worth, _WORTH_OF_FAULT), True
        ranked.append(Ranked(trial, worth, is_listed))
    return ranked


def _worths(trials: Sequence[Trial]) -> list[int]:
    repeats = Counter[tuple[str, Priority]]()
    worths = []
    for candidate, _ in trials:
        if candidate.is_declared:
            worths.append(_WORTH_OF_DECLARED)
        elif candidate.is_key and candidate.priority > Priority.EXTRA:
            worths.append(_WORTH_OF_KEY)
        else:
            worths.append(candidate.priority - REPEAT_PENALTY * repeats[candidate.check, candidate.priority])
            repeats[candidate.check, candidate.priority] += 1
    return worths


def close_gaps(ranked: Sequence[Ranked], gaps: Collection[str]) -> list[Ranked]:
    """Also list one table's best check in each of these dimensions, unless its list has one."""
    open_gaps = set(gaps) - {entry.trial.candidate.dimension for entry in ranked if entry.is_on_short_list}
    entries = []
    for entry in sorted(
        ranked, key=lambda entry: (not entry.is_on_short_list, not entry.trial.candidate.is_key)
    ):
        dimension = entry.trial.candidate.dimension
        entries.append(entry._replace(is_on_short_list=True) if dimension in open_gaps else entry)
        open_gaps -= {dimension}
    return entries
