"""Putting the aggregates that read the same rows into one statement."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

# PostgreSQL selects 1,664 columns at most and Redshift 1,600. Snowflake and BigQuery take 1 MB of SQL.
MOST_COLUMNS = 1_600
MOST_CHARACTERS = 300_000

_WORD = re.compile(r"\b[a-z_]+\b")


class Probe(Struct, frozen=True):
    """One row of figures about some rows."""

    # A FROM clause.
    scan: str
    aggregates: dict[str, str]
    # SQL on the aggregates' names, which holds no text of the user's.
    derived: dict[str, str] = {}
    # The CTEs that `scan` reads, each as "name as (...)".
    ctes: tuple[str, ...] = ()


Figures = dict[str, Any]


class Statement(NamedTuple):
    sql: str
    # For each probe, the place of each of its figures in the one row.
    places: list[dict[str, int]]

    def figures(self, row: Sequence[Any]) -> list[Figures]:
        return [{name: row[place] for name, place in each.items()} for each in self.places]


def batches(probes: Sequence[Probe]) -> list[list[int]]:
    """The probes that share a statement, by their places."""
    found: list[list[int]] = []
    filling: dict[object, tuple[list[int], set[str], int, int]] = {}
    for index, probe in enumerate(probes):
        key = probe.ctes, probe.scan
        for members, known, columns, characters in (filling.get(key, ([], set(), 0, 0)), ([], set(), 0, 0)):
            more = [*set(probe.aggregates.values()) - known, *probe.derived.values()]
            size = columns + len(more), characters + sum(map(len, more))
            if not members or (size[0] <= MOST_COLUMNS and size[1] <= MOST_CHARACTERS):
                break
        if not members:
            found.append(members)
        members.append(index)
        known.update(probe.aggregates.values())
        filling[key] = members, known, *size
    return found


def fuse(probes: Sequence[Probe]) -> Statement:
    """An aggregate that several probes ask for is computed once."""
    aggregates = {sql: 0 for probe in probes for sql in probe.aggregates.values()}
    aggregates = {sql: place for place, sql in enumerate(aggregates)}
    derived: dict[str, int] = {}
    places = []
    for probe in probes:
        own = {name: aggregates[sql] for name, sql in probe.aggregates.items()}
        more = {
            name: derived.setdefault(_renamed(sql, own), len(aggregates) + len(derived))
            for name, sql in probe.derived.items()
        }
        places.append(own | more)

    sql = f"select\n{_listed(aggregates)}\nfrom {probes[0].scan}"
    if derived:
        sql = f"select\n    dq_totals.*,\n{_listed(derived)}\nfrom (\n{sql}\n) dq_totals"
    return Statement(f"with {', '.join(probes[0].ctes)}\n{sql}" if probes[0].ctes else sql, places)


def _renamed(sql: str, places: dict[str, int]) -> str:
    return _WORD.sub(lambda word: f"dq__{places[word[0]]}" if word[0] in places else word[0], sql)


def _listed(columns: dict[str, int]) -> str:
    return ",\n".join(f"    {sql} as dq__{place}" for sql, place in columns.items())


def probe_of_check(check: dict[str, Any], verdict_sql: str, ctes: tuple[str, ...] = ()) -> Probe:
    """`check` is described in macros/kernel/check.sql."""
    aggregates = {name: str(sql) for name, sql in check["aggregates"].items()}
    verdict = " ".join(verdict_sql.split())
    return Probe(check["own_scan"] or check["source"], aggregates, {"verdict": verdict}, ctes)
