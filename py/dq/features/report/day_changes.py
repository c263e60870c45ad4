"""Explains how the score changed from the end of one day to the end of another, check by check."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from dq.model.records import ISSUE_STATUSES, Definition, Status
from dq.scoring.change import ChangeCause, has_changed, share_out_points
from dq.scoring.scorecard import Scorecard
from dq.scoring.strictness import Strictness, describe_loosening
from dq.scoring.tally import Tally


class DayResults(NamedTuple):
    """What stood at the end of a day."""

    date: date
    # Each check and its status, by the slot by which the history knows it from run to run.
    by_slot: Mapping[int, tuple[Definition, Status]]
    tally: Tally


class DayChange(NamedTuple):
    # The last day before this one that had a run.
    since: date
    # The rise in the score. None unless both days have a score.
    points: int | None
    # Each cause with its check's slot. The one that moved the score most comes first.
    causes: list[tuple[int, ChangeCause]]


def compare_days(card: Scorecard, before: DayResults, after: DayResults) -> DayChange:
    causes = {}
    for slot, (check, status) in after.by_slot.items():
        old_check, old_status = before.by_slot.get(slot, (None, None))
        if old_check is None:
            causes[slot] = ChangeCause(check, status)
        elif has_changed(old_check, old_status, check, status):
            has_ended = old_status in ISSUE_STATUSES and status not in ISSUE_STATUSES
            loosening = describe_loosening(_strictness(old_check), _strictness(check)) if has_ended else None
            causes[slot] = ChangeCause(check, status, old_check, old_status, loosening=loosening)
    paused_keys = {check.key for check in card.paused}
    for slot in before.by_slot.keys() - after.by_slot.keys():
        check, status = before.by_slot[slot]
        causes[slot] = ChangeCause(check, None, check, status, is_paused=check.key in paused_keys)

    if before.tally.score is None or after.tally.score is None:
        return DayChange(before.date, None, list(causes.items()))
    if causes:
        share_out_points(causes.values(), before.by_slot.values(), after.by_slot.values(), card.weights)
    largest_first = sorted(causes.items(), key=lambda slot_and_cause: -abs(slot_and_cause[1].points or 0))
    return DayChange(before.date, after.tally.score - before.tally.score, largest_first)


def _strictness(check: Definition) -> Strictness:
    return Strictness(check.test, check.settings, None, check.version)
