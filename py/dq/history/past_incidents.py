"""Finds the incidents of a period from the stored results, for `dq history`.

No grouping is stored. Past issues are grouped by the rules of scoring/incidents/, with today's lineage.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dq.history.onsets import find_onsets
from dq.history.standing import EMPTY_TABLE, PASSED, PASSED_ON_ROWS, RESULT_BY_CODE, Episode, read_episodes
from dq.history.timeline import Timeline
from dq.model.records import BUILD_CHECK_TYPE, Build, Check, Definition, Onset, Outcome, Run
from dq.project.faults import FaultTracer
from dq.scoring.incidents import wording
from dq.scoring.incidents.faults import Fault, fault_of
from dq.scoring.incidents.grouping import FaultGroup, group_faults
from dq.scoring.selection import CheckPredicate

_PASSES = (PASSED, PASSED_ON_ROWS)
# The outcome of these says which kind of fault it was: too few rows or too many, failed or skipped.
_TESTS_TOLD_BY_OUTCOME = ("dq.row_count", "dq.historical_stability", BUILD_CHECK_TYPE)


class PastIncident(Struct, frozen=True):
    """An incident that is open or has ended. The fields are keys in the JSON of `dq history`."""

    # The first four mean what they do in Incident. A fault that came back has the same id again.
    id: str
    cause: str | None
    title: str
    checks: list[str]
    # The ids of the nodes that were not built.
    broken: list[str]
    started_at: datetime
    # None while it is open.
    ended_at: datetime | None
    # Its length, up to the last run if it is open.
    hours: float
    # True if a check ended by being removed or switched off, and not by passing.
    ended_unfixed: bool


class _StoredFault(NamedTuple):
    slot: int
    definition: Definition
    episode: Episode
    # The codes of the run that last showed it, and of the run that ended it, if any.
    last_code: int
    ending_code: int | None


def find_past_incidents(
    timeline: Timeline,
    first_day: date,
    is_included: CheckPredicate | None,
    read_project: Callable[[], Run | None],
) -> list[PastIncident]:
    """Return the incidents that were open on or after a day, the newest first.

    `read_project` gives today's project, or None if there is no manifest. It is called only if needed.
    """
    start = datetime.combine(first_day, time.min, UTC)
    stored_faults = list(_stored_faults(timeline, start))
    if not stored_faults:
        return []
    run = _with_former_assets(read_project() or Run("", {}, []), stored_faults)
    lineage = FaultTracer(run)
    newest_index = timeline.own_indexes[-1]
    starts = ((stored.slot, stored.episode.began_index) for stored in stored_faults)
    onsets = find_onsets(timeline, starts, newest_index)
    checks_by_id = {check.id: check for check in run.checks}
    builds_by_id = {build.id: build for build in run.builds}

    slots_by_id = {}
    slots_by_asset = defaultdict(list)
    for slot, definition in timeline.checks(newest_index).items():
        slots_by_id[definition.id] = slot
        slots_by_asset[definition.asset].append(slot)

    def had_rows(asset_id: str | None, run_index: int) -> bool:
        return any(
            timeline.own_trail(slot, run_index)[-1] == PASSED_ON_ROWS for slot in slots_by_asset[asset_id]
        )

    stored_by_fault: dict[Fault, _StoredFault] = {}
    for stored in stored_faults:
        current = checks_by_id.get(stored.definition.id) or builds_by_id.get(stored.definition.id)
        member = _as_it_was(timeline, stored, current, onsets[stored.slot, stored.episode.began_index])
        has_rows = stored.last_code == EMPTY_TABLE and had_rows(member.asset, stored.episode.issue_index)
        fault = fault_of(member, lineage, table_has_rows=has_rows)
        if stored.episode.ended_index is not None:
            fault.ended_at = timeline.runs[stored.episode.ended_index].at
        stored_by_fault[fault] = stored

    def passed_then(check: Check, moment: datetime | None) -> bool:
        if moment is None or check.id not in slots_by_id:
            return False
        return timeline.own_trail(slots_by_id[check.id], timeline.last_run_up_to(moment))[-1] in _PASSES

    incidents = []
    for group in group_faults(stored_by_fault, run, lineage, passed_then).groups:
        members = [stored_by_fault[fault] for fault in group.faults if fault.member]
        if is_included is None or any(is_included(stored.definition) for stored in members):
            incidents.append(_summarize(timeline, run, group, members))
    return sorted(incidents, key=lambda incident: (-incident.started_at.timestamp(), incident.id))


def _stored_faults(timeline: Timeline, start: datetime) -> Iterator[_StoredFault]:
    """Yield each episode that had not ended before `start`, ordered by the run that last showed it."""
    own_indexes = timeline.own_indexes
    episodes = []
    for slot, trail in timeline.faulty_trails():
        for episode in read_episodes(trail):
            ended_index = None if episode.ended_index is None else own_indexes[episode.ended_index]
            if ended_index is not None and timeline.runs[ended_index].at < start:
                break
            ending_code = None if episode.ended_index is None else trail[episode.ended_index]
            in_timeline = Episode(
                own_indexes[episode.began_index], own_indexes[episode.issue_index], ended_index
            )
            episodes.append((slot, in_timeline, trail[episode.issue_index], ending_code))
    newest_checks = timeline.checks(own_indexes[-1]) if episodes else {}
    # A run's list of checks is one blob, so the removed checks are looked up in the order of the runs.
    for slot, episode, last_code, ending_code in sorted(episodes, key=lambda parts: parts[1].issue_index):
        definition = newest_checks.get(slot) or timeline.definition(slot, episode.issue_index)
        yield _StoredFault(slot, definition, episode, last_code, ending_code)


def _with_former_assets(project: Run, stored_faults: list[_StoredFault]) -> Run:
    former_assets = {asset.id: asset for stored in stored_faults if (asset := stored.definition.as_asset())}
    return replace(project, assets=former_assets | project.assets)


def _as_it_was(
    timeline: Timeline, stored: _StoredFault, current: Check | Build | None, onset: Onset
) -> Check | Build:
    """Return the check or build with the result that it had. `current` is its record in today's project."""
    definition, episode = stored.definition, stored.episode
    outcome = Outcome(RESULT_BY_CODE[stored.last_code])
    if definition.test in _TESTS_TOLD_BY_OUTCOME:
        outcome = timeline.outcome(stored.slot, episode.issue_index)
    since = timeline.runs[episode.began_index].at
    if definition.test == BUILD_CHECK_TYPE:
        kind = definition.id.partition(".")[0]
        asset_id = current.asset if current else definition.id
        return Build(definition.id, definition.name, kind, outcome, asset=asset_id, since=since, onset=onset)
    check = current if isinstance(current, Check) else definition.as_check()
    return replace(check, outcome=outcome, emptied=stored.last_code == EMPTY_TABLE, since=since, onset=onset)


def _summarize(timeline: Timeline, run: Run, group: FaultGroup, members: list[_StoredFault]) -> PastIncident:
    started_at = timeline.runs[min(stored.episode.began_index for stored in members)].at
    ended_indexes = [stored.episode.ended_index for stored in members]
    has_ended = None not in ended_indexes
    last_index = max(filter(None, ended_indexes)) if has_ended else timeline.own_indexes[-1]
    last_time = timeline.runs[last_index].at
    definitions = {stored.definition.id: stored.definition for stored in members}.values()
    return PastIncident(
        id=wording.name_of(run, group.root),
        cause=group.root.asset,
        title=wording.title_of(run, group.root),
        checks=[definition.id for definition in definitions if definition.test != BUILD_CHECK_TYPE],
        broken=[definition.id for definition in definitions if definition.test == BUILD_CHECK_TYPE],
        started_at=started_at,
        ended_at=last_time if has_ended else None,
        hours=(last_time - started_at).total_seconds() / 3600,
        ended_unfixed=has_ended and any(stored.ending_code not in _PASSES for stored in members),
    )
