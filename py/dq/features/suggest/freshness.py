"""Which column tells a table's age, and how old it may get, from the rhythm of its last days."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from statistics import median

from dq.features.suggest.records import Candidate
from dq.model import names, words
from dq.model.errors import DqError
from dq.warehouse.tables import MOMENTS, Column, Relation, Warehouse

DAYS_LOOKED_AT = 30
# A daily job may run this much later than the day before.
HOURS_LATE = 3

_LOADED = "load(ed)? sync(ed)? ingest(ed|ion)? etl extracted emitted imported refreshed"
_UPDATED = "updated? modified"
_NO_EVENT = """birth(day|date)? dob born due expir(y|es|ation|ed) until to end(s|ed)? deadline scheduled next
    deleted cancell?ed closed first since"""


def clock_of(relation: Relation, filled: dict[str, float], loaded_at: str | None) -> Column | None:
    """`filled` is the share of rows with a value, by column."""
    clocks = [
        each
        for each in relation.columns
        if each.kind in MOMENTS and filled[each.name] >= 0.5 and not names.says(each.name, _NO_EVENT)
    ]
    given = relation.find(loaded_at or "")
    return max(
        clocks,
        key=lambda each: (each is given, names.says(each.name, _LOADED), names.says(each.name, _UPDATED)),
        default=None,
    )


def from_rhythm(warehouse: Warehouse, clocks: Sequence[tuple[str, Relation, Column]]) -> Iterator[Candidate]:
    tomorrow = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
    ends = {
        kind: warehouse.macros.call("moment_literal", warehouse.scope, {"kind": kind}, tomorrow)
        for kind in MOMENTS
    }
    queries = [
        f"select {warehouse.as_text('dq_day')}, count(*) "
        f"from (select cast({column.sql} as date) as dq_day from {relation.source} "
        f"where {column.sql} <= {ends[column.kind]}) dq_days "
        f"where dq_day > cast('1900-01-01' as date) group by dq_day order by 1 desc limit {DAYS_LOOKED_AT}"
        for _, relation, column in clocks
    ]
    for (asset, _, column), days in zip(
        clocks, warehouse.executor.fetch("Reading dates", queries), strict=True
    ):
        rows = [] if isinstance(days, DqError) else days.rows
        hours, evidence = allowed_age(
            {date.fromisoformat(day): int(count) for day, count in rows}, column.kind
        )
        yield Candidate(
            asset, (column.name,), "freshness", {"warning": hours, "failure": 2 * hours}, "profile", evidence
        )


def allowed_age(rows_by_day: dict[date, int], kind: str) -> tuple[int, str]:
    gaps = [(later - earlier).days for earlier, later in pairwise(sorted(rows_by_day))]
    if len(gaps) < 5:
        return 24 + HOURS_LATE, "too few days to show a rhythm, so a daily load is assumed"
    longest = max(gap for gap in gaps if gap <= 7 * median(gaps))
    evidence = (
        "rows arrive every day"
        if longest == 1
        else f"rows arrive at least every {words.count(longest, 'day')}"
    )
    if median(rows_by_day.values()) >= 5 or (kind == "date" and longest == 1):
        return 24 * longest + HOURS_LATE, evidence
    # Rows that come one by one come at any hour, and longer gaps will occur.
    return 48 * longest + 24, evidence + ", a few at a time"
