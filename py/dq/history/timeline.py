"""Puts one environment's runs in order, and says which result of each check counted after any of them.

history/__init__.py defines the terms: environment, slot, code, trail, standing result and lapse.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from dq.history.migrations import DamagedHistory
from dq.history.packing import Trails, unpack_codes
from dq.history.standing import (
    ABSENT,
    EMPTY_TABLE,
    ERROR_CODES,
    FAILED,
    PASSED,
    RESULT_BY_CODE,
    VERDICT_BY_CODE,
    WARNED,
    TrailReading,
    last_run_with_rows,
    read_trail,
)
from dq.history.store import Store, StoredRun
from dq.model.messages import error_outcome
from dq.model.records import (
    BUILD_CHECK_TYPE,
    BUILD_ONLY,
    FRESHNESS_COMMAND,
    ISSUE_STATUSES,
    Definition,
    Environment,
    Outcome,
    Status,
)

_OUTCOME_DECODER = msgspec.msgpack.Decoder(Outcome)


class StandingResult(NamedTuple):
    """The result to show for one check after one run."""

    status: Status
    # The run whose outcome stands, or would if it had not lapsed. It is -1 if there is none.
    run_index: int
    reading: TrailReading
    # None if that outcome stands. Otherwise why not: it is too old, or the check was changed since it passed.
    lapse: Literal["too old", "changed"] | None = None


class Timeline:
    """The runs of one environment, oldest first. Methods take a run's index in `runs`, and a check's slot.

    `own_indexes` lists the *own* runs, which are known to be on this environment's target. `runs` also holds
    runs that only may be: if one run had `--target prod` and another had an unknown default target, dq cannot
    tell whether they are the same. Of such a run only the issues and errors count here, and not the passes.
    """

    def __init__(self, store: Store, environment: Environment) -> None:
        self._store = store
        self._project_and_location = environment.project, environment.location
        schema_runs = store.runs(*self._project_and_location)
        recorded_defaults = (run.default_target for run in reversed(schema_runs) if run.default_target)
        default_target = environment.default_target or next(recorded_defaults, "")
        # Here and below, a target's name is "" if it is unknown.
        self.target_name = environment.target or default_target

        # These two lists, like `runs`, have an element for each run index.
        self._stored_runs: list[StoredRun] = []
        self._run_targets: list[str] = []
        self._own_index_by_id: dict[str, int] = {}
        for run in schema_runs:
            run_target = run.target or run.default_target or default_target
            if run_target == self.target_name:
                # An invocation can be stored both with and without the name of its target.
                if run.invocation.id in self._own_index_by_id:
                    continue
                self._own_index_by_id[run.invocation.id] = len(self._stored_runs)
            elif run_target and self.target_name:
                # Both names are known, so this is certainly another target.
                continue
            self._stored_runs.append(run)
            self._run_targets.append(run_target)
        self.runs = [run.invocation for run in self._stored_runs]
        self.own_indexes = list(self._own_index_by_id.values())
        # The indexes of the own runs that ran tests.
        self.test_indexes = [
            run_index
            for run_index in self.own_indexes
            if self.runs[run_index].command not in (FRESHNESS_COMMAND, BUILD_ONLY)
        ]
        # `_read_across_targets` uses these masks to pick one target's codes out of a trail. A mask is an
        # integer with a byte for each run: 255 for the target's runs, and otherwise 0.
        self._target_masks = {
            target: int.from_bytes(
                bytes(255 if run_target == target else 0 for run_target in self._run_targets), "little"
            )
            for target in {self.target_name, *self._run_targets}
        }

    @cached_property
    def _trails(self) -> Trails:
        return Trails(run.packed_codes for run in self._stored_runs)

    @cached_property
    def _has_empty_tables(self) -> bool:
        return self._trails.has_code(EMPTY_TABLE)

    def verify(self) -> None:
        """Unpack the codes of every run, which raises an error if any of them are damaged."""
        _ = self._trails

    def index_of(self, invocation_id: str | None) -> int | None:
        """Return the index of one of the environment's own runs, or None if it is not recorded."""
        return self._own_index_by_id.get(invocation_id or "")

    def row_id(self, run_index: int) -> int:
        return self._stored_runs[run_index].row_id

    def other_target(self, run_index: int) -> str | None:
        """Return None for an own run. For any other, return its --target, or "" if it was given none."""
        is_own_run = self._run_targets[run_index] == self.target_name
        return None if is_own_run else self._stored_runs[run_index].target

    def last_run_up_to(self, moment: datetime) -> int:
        """Return the index of the last run up to this time, or -1."""
        return bisect_right(self.runs, moment, key=lambda run: run.at) - 1

    def last_own_run(self, run_index: int) -> int:
        """Return the index of the last own run up to and including this run, or -1."""
        return _last_index_up_to(self.own_indexes, run_index)

    def last_test_run(self, run_index: int) -> int:
        """Return the index of the last own run that ran tests, up to and including this run, or -1."""
        return _last_index_up_to(self.test_indexes, run_index)

    def expiry_cutoff(self, run_index: int, max_age: timedelta) -> datetime:
        """Return the time before which a result is too old to stand after this run."""
        return self.runs[max(self.last_test_run(run_index), 0)].at - max_age

    def checks(self, run_index: int) -> dict[int, Definition]:
        """Return the checks and builds that the project had in a run, by slot."""
        run = self._stored_runs[run_index]
        return self._store.checks(run.environment_id, run.row_id)

    def all_checks(self) -> list[Definition]:
        """Return every version of every check, the oldest first."""
        environment_ids = dict.fromkeys(
            self._stored_runs[run_index].environment_id for run_index in self.own_indexes
        )
        return [
            definition
            for environment_id in environment_ids
            for definition in self._store.all_definitions(environment_id)
            if definition.test != BUILD_CHECK_TYPE
        ]

    def slots_of(self, checks: Sequence[Definition], run_index: int) -> list[int]:
        """Return the slot of each check, by matching it with the checks of a run. Nothing is stored."""
        nearby_checks = self.checks(run_index) if run_index >= 0 else {}
        return self._store.slots(*self._project_and_location).assign(checks, nearby_checks)

    def definition(self, slot: int, run_index: int) -> Definition:
        run = self._stored_runs[run_index]
        return self._store.definition(run.environment_id, self._store.layout(run.row_id)[slot])

    def versions(self, slots: Iterable[int], run_index: int) -> dict[int, str]:
        """Return the version of the check or build in each of these slots that a run had."""
        run = self._stored_runs[run_index]
        layout = self._store.layout(run.row_id)
        return {
            slot: self._store.definition(run.environment_id, layout[slot]).version
            for slot in slots
            if slot in layout
        }

    def outcome(self, slot: int, run_index: int) -> Outcome:
        """Return a check's outcome in a run that selected it."""
        run = self._stored_runs[run_index]
        number = self._store.layout(run.row_id).get(slot, -1)
        encoded_outcome = self._store.outcomes(run.row_id).get(number)
        if encoded_outcome is None:
            raise DamagedHistory("a result has no outcome")
        return replace(_decode_outcome(encoded_outcome), measured_at=run.invocation.at)

    def outcomes(self, run_index: int) -> Iterator[tuple[int, Outcome]]:
        """Yield the slot and the outcome, without its time, of each check that a run selected."""
        row_id = self.row_id(run_index)
        encoded_outcomes = self._store.outcomes(row_id)
        for slot, number in self._store.layout(row_id).items():
            if number in encoded_outcomes:
                yield slot, _decode_outcome(encoded_outcomes[number])

    def reading(self, slot: int, run_index: int) -> TrailReading:
        """Read a check's trail up to and including a run."""
        return self._read_across_targets(self._trails.trail(slot, run_index))

    def own_trail(self, slot: int, run_index: int) -> bytes:
        """Return a check's trail up to and including a run. It is ABSENT in the runs of other targets."""
        trail = self._trails.trail(slot, run_index)
        return trail if len(self._target_masks) == 1 else self._trail_of_target(trail, self.target_name)

    def _trail_of_target(self, trail: bytes, target: str) -> bytes:
        """Turn the codes of every other target's runs into ABSENT. A mask saves a loop in Python."""
        codes = int.from_bytes(trail, "little") & self._target_masks[target]
        return codes.to_bytes(len(trail), "little")

    def faulty_trails(self) -> Iterator[tuple[int, bytes]]:
        """Yield each slot that may have had an issue, and its codes at the indexes of `own_indexes`."""
        for slot in self._trails.slots():
            trail = self._trails.trail(slot, len(self.runs) - 1)
            if WARNED in trail or FAILED in trail or EMPTY_TABLE in trail:
                is_all_own = len(self.own_indexes) == len(trail)
                yield slot, trail if is_all_own else bytes(map(trail.__getitem__, self.own_indexes))

    def emptied_index(self, slot: int, run_index: int) -> int:
        """Return the index of the own run in which a check lost the rows that it still lacks, or -1."""
        trail = self.own_trail(slot, run_index)
        return trail.find(EMPTY_TABLE, max(last_run_with_rows(trail), 0))

    def standing_of(self, slot: int, version: str, run_index: int, expiry_cutoff: datetime) -> StandingResult:
        """Return the result that stands after a run for this version of a check.

        Issues and errors never lapse.
        """
        trail = self._trails.trail(slot, run_index)
        reading = self._read_across_targets(trail)
        if reading.issue_index >= 0:
            code = trail[reading.issue_index]
            status: Status = "emptied" if code == EMPTY_TABLE else RESULT_BY_CODE[code]
            return StandingResult(status, reading.issue_index, reading)
        latest_index = reading.latest_index
        if latest_index < 0:
            return StandingResult("not_evaluated", latest_index, reading)
        code = trail[latest_index]
        status = RESULT_BY_CODE[code]
        if self.runs[latest_index].at < expiry_cutoff and code not in ERROR_CODES:
            return StandingResult("not_evaluated", latest_index, reading, "too old")
        if status == "passed" and self.definition(slot, latest_index).version != version:
            return StandingResult("not_evaluated", latest_index, reading, "changed")
        return StandingResult(status, latest_index, reading)

    def first_needed_run(self, slot: int, run_index: int) -> int:
        """Return the index of the oldest run that a check's open issue or error depends on.

        If the check has neither after the run at `run_index`, return `len(runs)`.
        """
        trail = self._trails.trail(slot, run_index)
        reading = self._read_across_targets(trail)
        if reading.issue_index >= 0:
            # An emptied table is an issue only as long as an earlier run shows that it had rows.
            return last_run_with_rows(trail[: reading.issue_index + 1])
        is_error = reading.latest_index >= 0 and trail[reading.latest_index] in ERROR_CODES
        return reading.latest_index if is_error else len(self.runs)

    def _read_across_targets(self, trail: bytes) -> TrailReading:
        """Read the own runs' codes, and add any later issue or error from the runs of the other targets."""
        if len(self._target_masks) == 1:
            return read_trail(trail)
        readings = {target: read_trail(self._trail_of_target(trail, target)) for target in self._target_masks}
        reading = readings.pop(self.target_name)
        for other in readings.values():
            if other.issue_index > max(reading.decided_index, reading.issue_index):
                began_index = other.began_index
                if reading.began_index >= 0:
                    began_index = min(reading.began_index, began_index)
                latest_index = max(reading.latest_index, other.issue_index)
                reading = TrailReading(latest_index, reading.decided_index, other.issue_index, began_index)
            elif other.latest_index > reading.latest_index and trail[other.latest_index] in ERROR_CODES:
                reading = reading._replace(latest_index=other.latest_index)
        return reading

    def standing(self, run_index: int, max_age: timedelta) -> dict[int, tuple[Definition, Status]]:
        """Return each check that the project had in an own run, with its standing status, by slot."""
        expiry_cutoff = self.expiry_cutoff(run_index, max_age)
        codes = unpack_codes(self._stored_runs[run_index].packed_codes)
        # A pass, warning or failure in this run stands, so the slower `standing_of` is not needed. The
        # exception is PASSED, which did not count rows and so cannot end the issue of an emptied table.
        verdict_by_code = dict(VERDICT_BY_CODE)
        if self._has_empty_tables:
            del verdict_by_code[PASSED]
        return {
            slot: (
                check,
                verdict_by_code.get(codes.get(slot, ABSENT))
                or self.standing_of(slot, check.version, run_index, expiry_cutoff).status,
            )
            for slot, check in self.checks(run_index).items()
            if check.test != BUILD_CHECK_TYPE
        }

    def judged_slots(self, run_index: int) -> set[int]:
        """Return the slots of the checks that passed, warned or failed in a run."""
        codes = unpack_codes(self._stored_runs[run_index].packed_codes)
        return {slot for slot, code in codes.items() if code in VERDICT_BY_CODE}

    def broken_builds(self, run_index: int) -> list[Definition]:
        """Return the builds whose failure stands after an own run."""
        return [
            definition
            for slot, definition in self.checks(run_index).items()
            if definition.test == BUILD_CHECK_TYPE and self.reading(slot, run_index).issue_index >= 0
        ]

    def faults(self, run_index: int, max_age: timedelta) -> list[Definition]:
        """Return the issues and the broken builds that stand after an own run."""
        statuses = self.standing(run_index, max_age).values()
        return [
            *(check for check, status in statuses if status in ISSUE_STATUSES),
            *self.broken_builds(run_index),
        ]


def _decode_outcome(encoded_outcome: msgspec.Raw) -> Outcome:
    outcome = _OUTCOME_DECODER.decode(encoded_outcome)
    # Format 1 holds some of the database's error messages, which can quote data.
    return error_outcome(outcome.reason) if outcome.result == "error" else outcome


def _last_index_up_to(sorted_indexes: list[int], run_index: int) -> int:
    position = bisect_right(sorted_indexes, run_index)
    return sorted_indexes[position - 1] if position else -1
