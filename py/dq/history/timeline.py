"""One environment's runs in order, and what stood after each."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from dq.history import standing
from dq.history.migrations import Damaged
from dq.history.packing import Trails, codes_by_slot
from dq.history.standing import RESULT_BY_CODE, VERDICT_BY_CODE, Reading, read_trail
from dq.history.store import Store, StoredRun
from dq.model.messages import error_outcome
from dq.model.records import BUILD, BUILD_ONLY, FRESHNESS, Definition, Environment, Outcome, Status

_OUTCOMES = msgspec.msgpack.Decoder(Outcome)


class _Metric(msgspec.Struct, gc=False):
    metric: float | None = None
    unit: str | None = None


class Standing(NamedTuple):
    status: Status
    # The run whose outcome stands, or would if it had not lapsed. It is -1 if there is none.
    run: int
    reading: Reading
    lapse: Literal["too old", "changed"] | None = None


class Timeline:
    """A run is given by its index in `runs`, and a check by its slot.

    `runs` also holds the runs of targets that may be this one, as when one run names its target and
    another's default target is unknown. Their issues count here, and nothing else of theirs does.
    """

    def __init__(self, store: Store, environment: Environment) -> None:
        self._store, self._place = store, (environment.project, environment.location)
        stored = store.runs(*self._place)
        defaults = (run.default_target for run in reversed(stored) if run.default_target)
        default = environment.default_target or next(defaults, "")
        self.target_name = environment.target or default
        self._stored: list[StoredRun] = []
        self._names: list[str] = []
        self._indexes: dict[str, int] = {}
        for run in stored:
            name = run.target or run.default_target or default
            is_own = name == self.target_name
            if (is_own and run.invocation.id not in self._indexes) or (
                not is_own and "" in (name, self.target_name)
            ):
                if is_own:
                    self._indexes[run.invocation.id] = len(self._stored)
                self._stored.append(run)
                self._names.append(name)
        self.runs = [run.invocation for run in self._stored]
        self.own_runs = list(self._indexes.values())
        self.test_runs = [
            index for index in self.own_runs if self.runs[index].command not in (FRESHNESS, BUILD_ONLY)
        ]
        # With runs of several targets: for each, a number whose bytes are 255 at its runs and else 0.
        self._masks = {
            target: int.from_bytes(bytes(255 * (name == target) for name in self._names), "little")
            for target in {self.target_name, *self._names}
        }

    @cached_property
    def _trails(self) -> Trails:
        return Trails(run.packed_codes for run in self._stored)

    @cached_property
    def _has_empty_tables(self) -> bool:
        return self._trails.has(standing.EMPTY_TABLE)

    def verify(self) -> None:
        """Raise an error if any run's results are damaged."""
        _ = self._trails

    def index_of(self, invocation_id: str | None) -> int | None:
        return self._indexes.get(invocation_id or "")

    def row_of(self, index: int) -> int:
        return self._stored[index].row

    def other_target(self, index: int) -> str | None:
        """Return the --target of a run that may be of another target, or None for a run of this one."""
        return None if self._names[index] == self.target_name else self._stored[index].target

    def last_by(self, at: datetime) -> int:
        """Return the last run up to this time, or -1."""
        return bisect_right(self.runs, at, key=lambda run: run.at) - 1

    def last_own_run(self, upto: int) -> int:
        return _last_upto(self.own_runs, upto)

    def last_test_run(self, upto: int) -> int:
        return _last_upto(self.test_runs, upto)

    def oldest(self, upto: int, max_age: timedelta) -> datetime:
        """Return the time of the oldest pass that stands after a run."""
        return self.runs[max(self.last_test_run(upto), 0)].at - max_age

    def checks(self, index: int) -> dict[int, Definition]:
        """Return the checks and builds that the project had in a run, by slot."""
        return self._store.checks(self._stored[index].environment_id, self._stored[index].row)

    def all_checks(self) -> list[Definition]:
        """Return every version of every check, the oldest first."""
        environment_ids = dict.fromkeys(self._stored[index].environment_id for index in self.own_runs)
        versions = (check for key in environment_ids for check in self._store.all_definitions(key))
        return [check for check in versions if check.test != BUILD]

    def slots_of(self, checks: Sequence[Definition], upto: int) -> list[int]:
        return self._store.slots(*self._place).assign(checks, self.checks(upto) if upto >= 0 else {})

    def definition(self, slot: int, index: int) -> Definition:
        run = self._stored[index]
        return self._store.definition(run.environment_id, self._store.layout(run.row)[slot])

    def outcome(self, slot: int, index: int) -> Outcome:
        """Return a check's outcome in a run that selected it."""
        run = self._stored[index]
        encoded = self._store.outcomes(run.row).get(self._store.layout(run.row).get(slot, -1))
        if encoded is None:
            raise Damaged("a result has no outcome")
        outcome = _OUTCOMES.decode(encoded)
        if outcome.result == "error":
            # Format 1 holds some messages of the database.
            outcome = error_outcome(outcome.reason)
        return replace(outcome, measured_at=run.invocation.at)

    def metrics(self, index: int) -> Iterator[tuple[int, float | None, str | None]]:
        """Yield the slot, the metric and its unit for each check that a run selected."""
        row, decode = self._stored[index].row, msgspec.msgpack.Decoder(_Metric).decode
        outcomes = self._store.outcomes(row)
        for slot, number in self._store.layout(row).items():
            if number in outcomes:
                measured = decode(outcomes[number])
                yield slot, measured.metric, measured.unit

    def reading(self, slot: int, upto: int) -> Reading:
        return self._read(self._trails.trail(slot, upto))

    def standing_of(self, slot: int, version: str, upto: int, oldest: datetime) -> Standing:
        """Return what stands for a check after a run. Issues and errors never lapse."""
        trail = self._trails.trail(slot, upto)
        reading = self._read(trail)
        if reading.issue >= 0:
            code = trail[reading.issue]
            return Standing(
                "emptied" if code == standing.EMPTY_TABLE else RESULT_BY_CODE[code], reading.issue, reading
            )
        latest = reading.latest
        if latest < 0:
            return Standing("not_evaluated", latest, reading)
        result = RESULT_BY_CODE[trail[latest]]
        if self.runs[latest].at < oldest and trail[latest] not in standing.ERROR_CODES:
            return Standing("not_evaluated", latest, reading, "too old")
        if result == "passed" and self.definition(slot, latest).version != version:
            return Standing("not_evaluated", latest, reading, "changed")
        return Standing(result, latest, reading)

    def first_needed(self, slot: int, upto: int) -> int:
        """Return the first run without which an open issue or error would vanish, or one past the end."""
        trail = self._trails.trail(slot, upto)
        reading = self._read(trail)
        if reading.issue >= 0:
            return standing.last_with_rows(trail[: reading.issue + 1])
        is_error = reading.latest >= 0 and trail[reading.latest] in standing.ERROR_CODES
        return reading.latest if is_error else len(self.runs)

    def _read(self, trail: bytes) -> Reading:
        if len(self._masks) == 1:
            return read_trail(trail)
        codes = int.from_bytes(trail, "little")
        readings = {
            target: read_trail((codes & mask).to_bytes(len(trail), "little"))
            for target, mask in self._masks.items()
        }
        reading = readings.pop(self.target_name)
        for other in readings.values():
            if other.issue > max(reading.decided, reading.issue):
                began = other.began if reading.began < 0 else min(reading.began, other.began)
                reading = Reading(max(reading.latest, other.issue), reading.decided, other.issue, began)
            elif other.latest > reading.latest and trail[other.latest] in standing.ERROR_CODES:
                reading = reading._replace(latest=other.latest)
        return reading

    def standing(self, upto: int, max_age: timedelta) -> dict[int, tuple[Definition, Status]]:
        """Return the project's checks after one of its own runs, by slot."""
        oldest, codes = self.oldest(upto, max_age), codes_by_slot(self._stored[upto].packed_codes)
        # A run's own verdict needs no look at earlier runs, unless it may be a pass on an emptied table.
        verdicts = dict(VERDICT_BY_CODE)
        if self._has_empty_tables:
            del verdicts[standing.PASSED]
        return {
            slot: (
                check,
                verdicts.get(codes.get(slot, 0))
                or self.standing_of(slot, check.version, upto, oldest).status,
            )
            for slot, check in self.checks(upto).items()
            if check.test != BUILD
        }

    def broken(self, upto: int) -> list[Definition]:
        """Return the builds whose failure stands after one of its own runs."""
        return [
            build
            for slot, build in self.checks(upto).items()
            if build.test == BUILD and self.reading(slot, upto).issue >= 0
        ]


def _last_upto(indexes: list[int], upto: int) -> int:
    position = bisect_right(indexes, upto)
    return indexes[position - 1] if position else -1
