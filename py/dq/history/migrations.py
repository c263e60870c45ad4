"""The steps that bring a history file to today's format. docs/history.md describes that format."""

import re
import sqlite3
import zlib
from collections.abc import Callable

import msgspec

from dq.history import standing
from dq.history.packing import pack, pack_codes, pack_layout, unpack
from dq.history.slots import Slots
from dq.model.records import Definition, Outcome

# "dqhi"
APPLICATION_ID = 0x64716869


class Damaged(Exception):
    """The file's content contradicts itself."""


def _number_definitions(connection: sqlite3.Connection) -> dict[int, list[Definition]]:
    by_environment: dict[int, list[Definition]] = {}
    for row_id, environment, added in connection.execute(
        "select id, environment, added from definitions order by id"
    ).fetchall():
        definitions = by_environment.setdefault(environment, [])
        connection.execute("update definitions set first = ? where id = ?", (len(definitions), row_id))
        definitions += unpack(added, list[Definition])
    return by_environment


def _store_runs_by_slot(connection: sqlite3.Connection) -> None:
    """In format 1, a run has a code for every definition that its environment ever had."""
    definitions = _number_definitions(connection)
    slots_by_place: dict[tuple[str, str], Slots] = {}
    previous_checks: dict[tuple[str, str], dict[int, Definition]] = {}
    for run_id, environment, project, location in connection.execute(
        "select old_runs.id, environment, project, location from old_runs "
        "join environments on environments.id = environment order by at, old_runs.id"
    ).fetchall():
        results, outcomes = connection.execute(
            "select results, outcomes from old_runs where id = ?", (run_id,)
        ).fetchone()
        all_codes, known = zlib.decompress(results), definitions.get(environment, [])
        if len(all_codes) > len(known):
            raise Damaged("a run has results of unknown checks")
        spans = re.compile(rb"[^\0]+").finditer(all_codes, len(all_codes) - len(all_codes.lstrip(b"\0")))
        numbers = [number for span in spans for number in range(*span.span())]
        checks = [known[number] for number in numbers]
        codes = bytearray(all_codes[number] for number in numbers)
        for index, check in enumerate(checks):
            if codes[index] == standing.PASSED and (check.test or "").startswith("dq."):
                codes[index] = standing.PASSED_ON_ROWS
        if standing.INCONCLUSIVE in codes:
            # Format 1 has no outcome for a source that sources.json left out.
            reason = "`dbt source freshness` left it out or could not measure it"
            left_out = (number for number in numbers if all_codes[number] == standing.INCONCLUSIVE)
            added = dict.fromkeys(left_out, Outcome("not_evaluated", reason, inconclusive=True))
            outcomes = pack({**unpack(outcomes, dict[int, msgspec.Raw]), **added})

        place = project, location
        slots = slots_by_place.setdefault(place, Slots(connection, *place))
        assigned = slots.assign(checks, previous_checks.get(place, {}))
        previous_checks[place] = dict(zip(assigned, checks, strict=True))
        connection.execute(
            "insert into runs select id, environment, invocation_id, at, command, '', ?, ?, ? "
            "from old_runs where id = ?",
            (
                *(pack_codes(assigned, codes), pack_layout(dict(zip(assigned, numbers, strict=True)))),
                *(outcomes, run_id),
            ),
        )
        connection.execute("delete from old_runs where id = ?", (run_id,))
    for slots in slots_by_place.values():
        slots.save()


# Step n takes a file from format n to n + 1. Add steps; never change what one does.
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
]
