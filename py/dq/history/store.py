"""Reads and writes the tables of the history file. docs/history.md describes them.

A definition, which is one version of a check, is stored once, and runs refer to it by its number. The
definitions that one run adds are stored together as a batch, and their numbers continue from the batch
before. history/__init__.py defines environment, slot, layout and code.
"""

import sqlite3
from collections import defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import msgspec

from dq.history.migrations import DamagedHistory
from dq.history.packing import pack, pack_codes, pack_layout, unpack, unpack_layout
from dq.history.recordings import Recording
from dq.history.slots import Slots
from dq.history.standing import LEFT_OUT, code_of
from dq.model.records import CLOCK_TOLERANCE, Definition, Environment, Invocation

_JOINED_RUNS = "runs join environments on environments.id = runs.environment"
# No definition has a number this high, so asking for its batch gives the last one.
_BEYOND_LAST_NUMBER = 2**62


def _timestamp(moment: datetime) -> str:
    """Format a time in UTC and at a fixed length, so that the texts sort as the times do."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


class StoredRun(NamedTuple):
    """A recorded run without its layout and outcomes, which are read only when they are needed."""

    row_id: int
    environment_id: int
    invocation: Invocation
    # These two mean what they do in Environment.
    target: str
    default_target: str
    packed_codes: bytes


class _NearestRun(NamedTuple):
    timestamp: str
    row_id: int


class Store:
    """The recorded runs behind one connection, which `database` opens and commits."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute
        # The key is a project and a location.
        self._slots: dict[tuple[str, str], Slots] = {}
        # The definitions of the batches that have been loaded, by environment id and then by number.
        self._definitions: dict[int, dict[int, Definition]] = defaultdict(dict)
        # An unpacked run is large, so only the last few stay in memory.
        self.layout = lru_cache(maxsize=4)(self._read_layout)
        self.checks = lru_cache(maxsize=4)(self._read_checks)
        self.outcomes = lru_cache(maxsize=2)(self._read_outcomes)

    def environments(self) -> list[Environment]:
        """Return the environments that have a run, the most recently run first.

        A target is listed once, whether its runs named it with --target or used it as the default.
        """
        rows = self._execute(
            f"select project, location, target, default_target from {_JOINED_RUNS} "
            "group by environments.id, default_target order by max(at) desc"
        )
        environments = msgspec.convert(rows.fetchall(), list[Environment])
        # Some runs do not know the name of the default target. Assume the newest name on the same schema.
        newest_defaults: dict[tuple[str, str], str] = {}
        for environment in environments:
            if environment.default_target:
                schema = environment.project, environment.location
                newest_defaults.setdefault(schema, environment.default_target)
        by_target_name: dict[tuple[str, str, str], Environment] = {}
        for environment in environments:
            schema = environment.project, environment.location
            default_target = environment.default_target or newest_defaults.get(schema, "")
            resolved = Environment(*schema, environment.target, default_target)
            by_target_name.setdefault((*schema, resolved.target_name), resolved)
        return list(by_target_name.values())

    def environment_of(self, invocation_id: str) -> Environment | None:
        """Return the environment in which an invocation is recorded, or None if it is not recorded."""
        row = self._execute(
            f"select project, location, target from {_JOINED_RUNS} where invocation_id = ?", (invocation_id,)
        ).fetchone()
        return Environment(*row) if row else None

    def runs(self, project: str, location: str) -> list[StoredRun]:
        """Return the runs of every target on one schema, oldest first."""
        cursor = self._execute(
            "select runs.id, environment, invocation_id, at, command, target, default_target, results "
            f"from {_JOINED_RUNS} where (project, location) = (?, ?) order by at, runs.id",
            (project, location),
        )
        rows = msgspec.convert(cursor.fetchall(), list[tuple[int, int, str, datetime, str, str, str, bytes]])
        runs = []
        for row_id, environment_id, invocation_id, ran_at, command, target, default_target, codes in rows:
            invocation = Invocation(invocation_id, ran_at, command)
            runs.append(StoredRun(row_id, environment_id, invocation, target, default_target, codes))
        return runs

    def invocation_ids(self, project: str, location: str) -> set[str]:
        query = f"select invocation_id from {_JOINED_RUNS} where (project, location) = (?, ?)"
        return {invocation_id for (invocation_id,) in self._execute(query, (project, location))}

    def slots(self, project: str, location: str) -> Slots:
        return self._slots.setdefault((project, location), Slots(self._connection, project, location))

    def definition(self, environment_id: int, number: int) -> Definition:
        loaded = self._definitions[environment_id]
        if number not in loaded:
            self._load_batch(environment_id, number)
        if number not in loaded:
            raise DamagedHistory("a run has results of unknown checks")
        return loaded[number]

    def _load_batch(self, environment_id: int, number: int) -> int:
        """Load the batch that holds a definition, and return the first number after that batch."""
        row = self._execute(
            "select first, added from definitions where environment = ? and first <= ? "
            "order by first desc limit 1",
            (environment_id, number),
        ).fetchone()
        if row is None:
            return 0
        first_number: int = row[0]
        batch = unpack(row[1], list[Definition])
        self._definitions[environment_id].update(enumerate(batch, first_number))
        return first_number + len(batch)

    def all_definitions(self, environment_id: int) -> list[Definition]:
        """Return every definition that an environment has had, in the order in which they were stored."""
        query = "select added from definitions where environment = ? order by first"
        rows = self._execute(query, (environment_id,))
        return [definition for (batch,) in rows for definition in unpack(batch, list[Definition])]

    def _read_layout(self, row_id: int) -> dict[int, int]:
        """Return the number of the definition in each slot of a run."""
        return unpack_layout(self._execute("select layout from runs where id = ?", (row_id,)).fetchone()[0])

    def _read_checks(self, environment_id: int, row_id: int) -> dict[int, Definition]:
        """Return the definition in each slot of a run."""
        loaded = self._definitions[environment_id]
        return {
            slot: loaded.get(number) or self.definition(environment_id, number)
            for slot, number in self.layout(row_id).items()
        }

    def _read_outcomes(self, row_id: int) -> dict[int, msgspec.Raw]:
        """Return a run's outcomes, still encoded, by the number of their definitions."""
        (packed_outcomes,) = self._execute("select outcomes from runs where id = ?", (row_id,)).fetchone()
        return unpack(packed_outcomes, dict[int, msgspec.Raw])

    def add(self, recording: Recording) -> None:
        """Record an invocation, unless it is there already."""
        environment, invocation = recording.environment, recording.invocation
        schema = environment.project, environment.location
        self._execute(
            "insert or ignore into environments (project, location, target) values (?, ?, ?)",
            (*schema, environment.target),
        )
        environment_ids = dict(
            self._execute("select target, id from environments where (project, location) = (?, ?)", schema)
        )
        environment_id = environment_ids[environment.target]
        now = datetime.now(UTC)
        # A pass dated in the future would later hide every failure from before its date.
        timestamp = _timestamp(now if invocation.at > now + CLOCK_TOLERANCE else invocation.at)
        # The nearest run of each environment on this schema, this one included.
        nearest_runs = {
            sibling_id: nearest_run
            for sibling_id in environment_ids.values()
            if (nearest_run := self._nearest_run(sibling_id, timestamp))
        }

        # All the targets of a schema share its slots, but each numbers its own definitions.
        definitions = [definition for definition, _ in recording.checks]
        schema_slots = self.slots(*schema)
        slots = schema_slots.assign(definitions, self._nearby_checks(nearest_runs, timestamp))
        schema_slots.save()
        layout = self._store_definitions(
            environment_id, dict(zip(slots, definitions, strict=True)), nearest_runs.get(environment_id)
        )
        codes = (code_of(outcome, check.test) if outcome else LEFT_OUT for check, outcome in recording.checks)
        outcome_by_number = {
            layout[slot]: outcome
            for slot, (_, outcome) in zip(slots, recording.checks, strict=True)
            if outcome
        }
        self._execute(
            "insert or ignore into runs (environment, invocation_id, at, command, default_target, results, "
            "layout, outcomes) values (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                environment_id,
                invocation.id,
                timestamp,
                invocation.command,
                environment.default_target,
                pack_codes(slots, codes),
                pack_layout(layout),
                pack(outcome_by_number),
            ),
        )

    def _nearest_run(self, environment_id: int, timestamp: str) -> _NearestRun | None:
        """Return an environment's last run up to this time, else its first run after it, else None."""
        query = "select at, id from runs where environment = ? and at {} ? order by at {} limit 1"
        row = (
            self._execute(query.format("<=", "desc"), (environment_id, timestamp)).fetchone()
            or self._execute(query.format(">", "asc"), (environment_id, timestamp)).fetchone()
        )
        return _NearestRun(*row) if row else None

    def _nearby_checks(self, nearest_runs: dict[int, _NearestRun], timestamp: str) -> dict[int, Definition]:
        """Pick one of `nearest_runs`, which holds a run for each environment id. Return its checks by slot.

        Pick the newest run up to `timestamp`, or the newest of all if every one is later.
        """
        if not nearest_runs:
            return {}

        def preference(environment_id: int) -> tuple[bool, _NearestRun]:
            run = nearest_runs[environment_id]
            return run.timestamp <= timestamp, run

        environment_id = max(nearest_runs, key=preference)
        return self.checks(environment_id, nearest_runs[environment_id].row_id)

    def _store_definitions(
        self, environment_id: int, checks: dict[int, Definition], nearest_run: _NearestRun | None
    ) -> dict[int, int]:
        """Store the definitions that differ from the nearest run's, and return the layout of `checks`."""
        old_layout = self.layout(nearest_run.row_id) if nearest_run else {}
        old_checks = self.checks(environment_id, nearest_run.row_id) if nearest_run else {}
        layout = {slot: old_layout[slot] for slot, check in checks.items() if old_checks.get(slot) == check}
        if changed_slots := sorted(checks.keys() - layout.keys()):
            first_number = self._load_batch(environment_id, _BEYOND_LAST_NUMBER)
            batch = [checks[slot] for slot in changed_slots]
            self._execute(
                "insert into definitions (environment, first, added) values (?, ?, ?)",
                (environment_id, first_number, pack(batch)),
            )
            self._definitions[environment_id].update(enumerate(batch, first_number))
            layout.update((slot, number) for number, slot in enumerate(changed_slots, first_number))
        return layout

    def delete(self, row_ids: list[int]) -> None:
        """Delete runs, and all that belongs to an environment or a schema that is left with none."""
        self._connection.executemany("delete from runs where id = ?", [(row_id,) for row_id in row_ids])
        self._execute("delete from definitions where environment not in (select environment from runs)")
        self._execute("delete from environments where id not in (select environment from runs)")
        self._execute(
            "delete from slots where (project, location) not in (select project, location from environments)"
        )
