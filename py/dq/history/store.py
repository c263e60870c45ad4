"""Runs in and out of the history file. docs/history.md describes the format."""

import sqlite3
from collections import defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import msgspec

from dq.history.migrations import Damaged
from dq.history.packing import pack, pack_codes, pack_layout, unpack, unpack_layout
from dq.history.recordings import Recording
from dq.history.slots import Slots
from dq.history.standing import LEFT_OUT, code_of
from dq.model.records import CLOCK_TOLERANCE, Definition, Environment, Invocation

_RUNS = "runs join environments on environments.id = runs.environment"


def _text(at: datetime) -> str:
    """Of one length, so that text sorts as time does."""
    return at.astimezone(UTC).isoformat(timespec="microseconds")


class StoredRun(NamedTuple):
    row: int
    environment_id: int
    invocation: Invocation
    # As in Environment.
    target: str
    default_target: str
    packed_codes: bytes


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._execute = connection, connection.execute
        self._slots: dict[tuple[str, str], Slots] = {}
        # By environment and number. Only those that were asked for are here.
        self._definitions: dict[int, dict[int, Definition]] = defaultdict(dict)
        self.layout = lru_cache(maxsize=4)(self._read_layout)
        self.checks = lru_cache(maxsize=4)(self._read_checks)
        self.outcomes = lru_cache(maxsize=2)(self._read_outcomes)

    def environments(self) -> list[Environment]:
        """Return those with a run, the most recently run first. A target is one, named or not."""
        rows = self._execute(
            f"select project, location, target, default_target from {_RUNS} "
            "group by environments.id, default_target order by max(at) desc"
        )
        environments = msgspec.convert(rows.fetchall(), list[Environment])
        defaults: dict[tuple[str, str], str] = {}
        for environment in environments:
            if environment.default_target:
                defaults.setdefault((environment.project, environment.location), environment.default_target)
        by_name: dict[tuple[str, str, str], Environment] = {}
        for environment in environments:
            place = environment.project, environment.location
            resolved = Environment(
                *place, environment.target, environment.default_target or defaults.get(place, "")
            )
            by_name.setdefault((*place, resolved.target_name), resolved)
        return list(by_name.values())

    def environment_of(self, invocation_id: str) -> Environment | None:
        row = self._execute(
            f"select project, location, target from {_RUNS} where invocation_id = ?", (invocation_id,)
        ).fetchone()
        return Environment(*row) if row else None

    def runs(self, project: str, location: str) -> list[StoredRun]:
        """Return the runs of every target on one schema, oldest first."""
        rows = self._execute(
            "select runs.id, environment, invocation_id, at, command, target, default_target, results "
            f"from {_RUNS} where (project, location) = (?, ?) order by at, runs.id",
            (project, location),
        )
        shape = list[tuple[int, int, str, datetime, str, str, str, bytes]]
        runs = msgspec.convert(rows.fetchall(), shape)
        return [StoredRun(run[0], run[1], Invocation(*run[2:5]), *run[5:]) for run in runs]

    def invocation_ids(self, project: str, location: str) -> set[str]:
        query = f"select invocation_id from {_RUNS} where (project, location) = (?, ?)"
        return {invocation_id for (invocation_id,) in self._execute(query, (project, location))}

    def slots(self, project: str, location: str) -> Slots:
        return self._slots.setdefault((project, location), Slots(self._connection, project, location))

    def definition(self, environment_id: int, number: int) -> Definition:
        loaded = self._definitions[environment_id]
        if number not in loaded:
            self._load_batch(environment_id, number)
        if number not in loaded:
            raise Damaged("a run has results of unknown checks")
        return loaded[number]

    def _load_batch(self, environment_id: int, number: int) -> int:
        """Load the definitions that were added with this one, and return the number after theirs."""
        row = self._execute(
            "select first, added from definitions where environment = ? and first <= ? "
            "order by first desc limit 1",
            (environment_id, number),
        ).fetchone()
        first, batch = (row[0], unpack(row[1], list[Definition])) if row else (0, [])
        self._definitions[environment_id].update(enumerate(batch, first))
        return first + len(batch)

    def all_definitions(self, environment_id: int) -> list[Definition]:
        query = "select added from definitions where environment = ? order by first"
        batches = self._execute(query, (environment_id,))
        return [definition for (added,) in batches for definition in unpack(added, list[Definition])]

    def _read_layout(self, row: int) -> dict[int, int]:
        """Return the number of the definition in each slot of a run."""
        return unpack_layout(self._execute("select layout from runs where id = ?", (row,)).fetchone()[0])

    def _read_checks(self, environment_id: int, row: int) -> dict[int, Definition]:
        loaded = self._definitions[environment_id]
        return {
            slot: loaded.get(number) or self.definition(environment_id, number)
            for slot, number in self.layout(row).items()
        }

    def _read_outcomes(self, row: int) -> dict[int, msgspec.Raw]:
        """Return a run's outcomes, still encoded, by the number of their definitions."""
        (packed,) = self._execute("select outcomes from runs where id = ?", (row,)).fetchone()
        return unpack(packed, dict[int, msgspec.Raw])

    def _nearest_run(self, environment_id: int, at: str) -> tuple[str, int] | None:
        """Return the time and row of the last run up to this time, or else of the first one after it."""
        query = "select at, id from runs where environment = ? and at {} ? order by at {} limit 1"
        run: tuple[str, int] | None = self._execute(
            query.format("<=", "desc"), (environment_id, at)
        ).fetchone()
        return run or self._execute(query.format(">", "asc"), (environment_id, at)).fetchone()

    def add(self, recording: Recording) -> None:
        """Record an invocation, unless it is there already."""
        environment, invocation = recording.environment, recording.invocation
        place = environment.project, environment.location
        self._execute(
            "insert or ignore into environments (project, location, target) values (?, ?, ?)",
            (*place, environment.target),
        )
        ids_by_target = dict(
            self._execute("select target, id from environments where (project, location) = (?, ?)", place)
        )
        environment_id, now = ids_by_target[environment.target], datetime.now(UTC)
        # A pass dated in the future would later hide every failure from before its date.
        at = _text(now if invocation.at > now + CLOCK_TOLERANCE else invocation.at)
        nearest = {other: run for other in ids_by_target.values() if (run := self._nearest_run(other, at))}

        definitions = [definition for definition, _ in recording.checks]
        closest = max(nearest, key=lambda other: (nearest[other][0] <= at, nearest[other]), default=None)
        slots = self.slots(*place).assign(
            definitions, {} if closest is None else self.checks(closest, nearest[closest][1])
        )
        self.slots(*place).save()
        own_row = nearest[environment_id][1] if environment_id in nearest else None
        layout = self._number(environment_id, dict(zip(slots, definitions, strict=True)), own_row)
        codes = (code_of(outcome, check.test) if outcome else LEFT_OUT for check, outcome in recording.checks)
        outcomes = {
            layout[slot]: outcome
            for slot, (_, outcome) in zip(slots, recording.checks, strict=True)
            if outcome
        }
        self._execute(
            "insert or ignore into runs (environment, invocation_id, at, command, default_target, results, "
            "layout, outcomes) values (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(environment_id, invocation.id, at, invocation.command, environment.default_target),
                *(pack_codes(slots, codes), pack_layout(layout), pack(outcomes)),
            ),
        )

    def _number(self, environment_id: int, checks: dict[int, Definition], row: int | None) -> dict[int, int]:
        """Return each slot's number, and store the definitions that the run in `row` does not have."""
        old_layout, old_checks = (
            ({}, {}) if row is None else (self.layout(row), self.checks(environment_id, row))
        )
        layout = {slot: old_layout[slot] for slot, check in checks.items() if old_checks.get(slot) == check}
        if changed := sorted(checks.keys() - layout.keys()):
            first, batch = self._load_batch(environment_id, 2**62), [checks[slot] for slot in changed]
            self._execute(
                "insert into definitions (environment, first, added) values (?, ?, ?)",
                (environment_id, first, pack(batch)),
            )
            self._definitions[environment_id].update(enumerate(batch, first))
            layout.update((slot, number) for number, slot in enumerate(changed, first))
        return layout

    def delete(self, rows: list[int]) -> None:
        self._connection.executemany("delete from runs where id = ?", [(row,) for row in rows])
        self._execute("delete from definitions where environment not in (select environment from runs)")
        self._execute("delete from environments where id not in (select environment from runs)")
        self._execute(
            "delete from slots where (project, location) not in (select project, location from environments)"
        )
