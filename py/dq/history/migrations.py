"""The migrations that create a history file and upgrade it.

docs/history.md describes the newest format. history/__init__.py defines definition, slot, code and layout.
"""

import re
import sqlite3
import zlib
from collections.abc import Callable

import msgspec

from dq.history import standing
from dq.history.packing import pack, pack_codes, pack_layout, unpack
from dq.history.slots import Slots
from dq.model.records import Definition, Outcome

# SQLite keeps this in the header, where it marks the file as dq's history. It is "dqhi" in ASCII.
APPLICATION_ID = 0x64716869


class DamagedHistory(Exception):
    """The file's content contradicts itself."""


def _number_definitions(connection: sqlite3.Connection) -> dict[int, list[Definition]]:
    """Fill in the column `definitions.first`, and return all definitions by environment id.

    Each row of that table holds a batch of definitions, and `first` is the number of the batch's first one.
    """
    by_environment: dict[int, list[Definition]] = {}
    for batch_id, environment_id, packed_batch in connection.execute(
        "select id, environment, added from definitions order by id"
    ).fetchall():
        definitions = by_environment.setdefault(environment_id, [])
        connection.execute("update definitions set first = ? where id = ?", (len(definitions), batch_id))
        definitions += unpack(packed_batch, list[Definition])
    return by_environment


def _store_runs_by_slot(connection: sqlite3.Connection) -> None:
    """Move each run from `old_runs` to `runs`, with a code for each slot.

    In format 1, a run has a code for every definition that its environment ever had, in the order of their
    numbers. The code is 0 for a definition that the run did not have.
    """
    definitions_by_environment = _number_definitions(connection)
    # Both are keyed by project and location.
    slots_by_schema: dict[tuple[str, str], Slots] = {}
    previous_checks: dict[tuple[str, str], dict[int, Definition]] = {}
    for row_id, environment_id, project, location in connection.execute(
        "select old_runs.id, environment, project, location from old_runs "
        "join environments on environments.id = environment order by at, old_runs.id"
    ).fetchall():
        compressed_codes, packed_outcomes = connection.execute(
            "select results, outcomes from old_runs where id = ?", (row_id,)
        ).fetchone()
        old_codes = zlib.decompress(compressed_codes)
        definitions = definitions_by_environment.get(environment_id, [])
        if len(old_codes) > len(definitions):
            raise DamagedHistory("a run has results of unknown checks")
        # Find the positions of the nonzero codes. Most are 0, and this skips those without a Python loop.
        leading_zeros = len(old_codes) - len(old_codes.lstrip(b"\0"))
        nonzero_spans = re.compile(rb"[^\0]+").finditer(old_codes, leading_zeros)
        numbers = [number for span in nonzero_spans for number in range(*span.span())]
        checks = [definitions[number] for number in numbers]
        codes = bytearray(old_codes[number] for number in numbers)
        for position, check in enumerate(checks):
            # Format 1 does not say whether a pass saw rows. dq's own checks never pass without any.
            if codes[position] == standing.PASSED and (check.test or "").startswith("dq."):
                codes[position] = standing.PASSED_ON_ROWS
        if standing.INCONCLUSIVE in codes:
            # Format 1 has no outcome for a source that sources.json left out.
            reason = "`dbt source freshness` left it out or could not measure it"
            left_out = (number for number in numbers if old_codes[number] == standing.INCONCLUSIVE)
            missing_outcomes = dict.fromkeys(left_out, Outcome("not_evaluated", reason, inconclusive=True))
            packed_outcomes = pack({**unpack(packed_outcomes, dict[int, msgspec.Raw]), **missing_outcomes})

        schema = project, location
        schema_slots = slots_by_schema.setdefault(schema, Slots(connection, project, location))
        slots = schema_slots.assign(checks, previous_checks.get(schema, {}))
        previous_checks[schema] = dict(zip(slots, checks, strict=True))
        layout = dict(zip(slots, numbers, strict=True))
        connection.execute(
            "insert into runs select id, environment, invocation_id, at, command, '', ?, ?, ? "
            "from old_runs where id = ?",
            (pack_codes(slots, codes), pack_layout(layout), packed_outcomes, row_id),
        )
        connection.execute("delete from old_runs where id = ?", (row_id,))
    for schema_slots in slots_by_schema.values():
        schema_slots.save()


# MIGRATIONS[n] takes a file from format n to n + 1, by SQL statements and functions that run in order.
# Add migrations, and never change what an existing one does.
MIGRATIONS: list[tuple[str | Callable[[sqlite3.Connection], None], ...]] = [
    (
        f"pragma application_id = {APPLICATION_ID}",
        """create table environments (
            id integer primary key, project text not null, location text not null, target text not null,
            unique (project, location, target)
        )""",
        """create table definitions (
            id integer primary key, environment integer not null, added blob not null
        )""",
        """create table runs (
            id integer primary key, environment integer not null, invocation_id text not null,
            at text not null, command text not null, results blob not null, outcomes blob not null,
            unique (environment, invocation_id)
        )""",
    ),
    (
        "alter table definitions add column first integer not null default 0",
        """create table slots (
            id integer primary key, project text not null, location text not null, added blob not null
        )""",
        "alter table runs rename to old_runs",
        """create table runs (
            id integer primary key, environment integer not null, invocation_id text not null,
            at text not null, command text not null, default_target text not null,
            results blob not null, layout blob not null, outcomes blob not null,
            unique (environment, invocation_id)
        )""",
        _store_runs_by_slot,
        "drop table old_runs",
        "create index definitions_by_number on definitions (environment, first)",
        "create index runs_by_time on runs (environment, at)",
    ),
    (
        """create table alerts (
            project text not null, location text not null, target text not null,
            address text not null, scope text not null, used_at text not null, told blob not null,
            primary key (project, location, target, address, scope)
        )""",
    ),
]
