"""Finds out how a fault began: when its check last passed, and whose code changed since."""

from bisect import bisect_left
from collections.abc import Iterable
from datetime import datetime

from dq.history.standing import EMPTY_TABLE, PASSED, PASSED_ON_ROWS, last_run_with_rows
from dq.history.timeline import Timeline
from dq.model.records import BUILD_CHECK_TYPE, FRESHNESS_COMMAND, Onset

# To compare two runs, the list of all their checks is unpacked. That is done for the newest faults first,
# until this many checks have been read: 100 pairs of runs with 1,000 checks, or 5 with 20,000.
MAX_CHECKS_COMPARED = 100_000

# A fault's slot, and the index of the run in which it began.
FaultStart = tuple[int, int]


def find_onsets(timeline: Timeline, starts: Iterable[FaultStart], run_index: int) -> dict[FaultStart, Onset]:
    """Return the onset of each fault. Only the assets that the project had at `run_index` are compared."""
    newest_first = sorted(starts, key=lambda start: -start[1])
    if not newest_first:
        return {}
    checks = timeline.checks(run_index)
    build_ids = {slot: check.id for slot, check in checks.items() if check.test == BUILD_CHECK_TYPE}
    changes: dict[tuple[int, int], frozenset[str] | None] = {}
    onsets = {}
    for slot, began_index in newest_first:
        trail = timeline.own_trail(slot, began_index)
        emptied_at = timeline.runs[began_index].at if trail[-1] == EMPTY_TABLE else None
        passed_index = (
            last_run_with_rows(trail) if emptied_at else max(map(trail.rfind, (PASSED, PASSED_ON_ROWS)))
        )
        earlier_index = passed_index if passed_index >= 0 else timeline.last_test_run(began_index - 1)
        pair = earlier_index, began_index
        if earlier_index >= 0 and pair not in changes and len(changes) * len(checks) < MAX_CHECKS_COMPARED:
            changes[pair] = _changed_ids(timeline, build_ids, *pair)
        passed_at = _time_of_pass(timeline, passed_index, began_index) if passed_index >= 0 else None
        onsets[slot, began_index] = Onset(passed_at, changes.get(pair), emptied_at)
    return onsets


def _time_of_pass(timeline: Timeline, passed_index: int, began_index: int) -> datetime:
    """Return when a check passed. A source's freshness counts as measured with the nearest run of tests."""
    passed_at = timeline.runs[passed_index].at
    if timeline.runs[passed_index].command != FRESHNESS_COMMAND:
        return passed_at
    position = bisect_left(timeline.test_indexes, passed_index)
    neighbours = timeline.test_indexes[max(position - 1, 0) : position + 1]
    test_times = (timeline.runs[run_index].at for run_index in neighbours if run_index < began_index)
    return max(
        passed_at, min(test_times, key=lambda tested_at: abs(tested_at - passed_at), default=passed_at)
    )


def _changed_ids(
    timeline: Timeline, build_ids: dict[int, str], earlier_index: int, later_index: int
) -> frozenset[str] | None:
    """Return the ids of the nodes that were edited or added, or None if a run has no checksums."""
    earlier, later = (timeline.versions(build_ids, index) for index in (earlier_index, later_index))
    if not (any(earlier.values()) and any(later.values())):
        return None
    return frozenset(build_ids[slot] for slot, version in later.items() if earlier.get(slot) != version)
