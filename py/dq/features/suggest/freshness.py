"""Proposes freshness checks: which column tells a table's age, and how old the table may get."""

from collections.abc import Container, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from statistics import median

from dq.features.suggest.records import Candidate
from dq.model import names, words
from dq.model.errors import DqError
from dq.warehouse.tables import DATE_AND_TIME_KINDS, Column, Relation, Warehouse

# How often rows arrive is judged from this many of the latest days that have rows.
RECENT_DAY_COUNT = 30
# A daily job may run this much later than it did the day before.
GRACE_HOURS = 3

# Phrases to look for in the names of columns: regular expressions, separated by spaces.
_LOAD_TIME_PHRASES = "load(ed)? sync(ed)? ingest(ed|ion)? etl extracted emitted imported refreshed"
_UPDATE_TIME_PHRASES = "updated? modified"
# Such a date says nothing about when its row arrived.
_UNRELATED_TIME_PHRASES = """birth(day|date)? dob born due expir(y|es|ation|ed) until to end(s|ed)?
    deadline scheduled next deleted cancell?ed closed first since"""


def choose_time_column(
    relation: Relation, filled_shares: dict[str, float], loaded_at: str | None, personal_names: Container[str]
) -> Column | None:
    """Return the column that best tells when rows arrive, or None if no column does.

    The declared `loaded_at` column is best, then one named for loading, then one named for updating.
    `filled_shares` has the share of rows with a value, by the column's name.
    A column with personal data is chosen only if it is one of those three, because the age of its newest
    value would give away a person's date.
    """
    declared_column = relation.find(loaded_at or "")

    def signs_of_arrival(column: Column) -> tuple[bool, bool, bool]:
        return (
            column is declared_column,
            names.contains_any_phrase(column.name, _LOAD_TIME_PHRASES),
            names.contains_any_phrase(column.name, _UPDATE_TIME_PHRASES),
        )

    time_columns = [
        column
        for column in relation.columns
        if column.kind in DATE_AND_TIME_KINDS
        and filled_shares[column.name] >= 0.5
        and not names.contains_any_phrase(column.name, _UNRELATED_TIME_PHRASES)
        and (column.name not in personal_names or any(signs_of_arrival(column)))
    ]
    return max(time_columns, key=signs_of_arrival, default=None)


def freshness_candidates(
    warehouse: Warehouse, time_columns: Sequence[tuple[str, Relation, Column]]
) -> Iterator[Candidate]:
    """Yield a freshness check for each (asset id, relation, column), fitted to the column's recent days."""
    tomorrow = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
    tomorrow_sql = {
        kind: warehouse.macros.call("moment_literal", warehouse.scope, {"kind": kind}, tomorrow)
        for kind in DATE_AND_TIME_KINDS
    }
    queries = [
        f"select {warehouse.as_text('dq_day')}, count(*) "
        f"from (select cast({column.sql} as date) as dq_day from {relation.source} "
        f"where {column.sql} <= {tomorrow_sql[column.kind]}) dq_days "
        f"where dq_day > cast('1900-01-01' as date) group by dq_day order by 1 desc limit {RECENT_DAY_COUNT}"
        for _, relation, column in time_columns
    ]
    answers = warehouse.executor.fetch("Reading dates", queries)
    for (asset_id, _, column), answer in zip(time_columns, answers, strict=True):
        rows = [] if isinstance(answer, DqError) else answer.rows
        rows_by_day = {date.fromisoformat(day): int(count) for day, count in rows}
        hours, evidence = allowed_age(rows_by_day, column.kind)
        thresholds = {"warning": hours, "failure": 2 * hours}
        yield Candidate(
            asset_id, (column.name,), "freshness", thresholds, origin="profile", evidence=evidence
        )


def allowed_age(rows_by_day: dict[date, int], column_kind: str) -> tuple[int, str]:
    """Return the age in hours from which the newest row deserves a warning, and the evidence for it."""
    gaps = [(later - earlier).days for earlier, later in pairwise(sorted(rows_by_day))]
    if len(gaps) < 5:
        return 24 + GRACE_HOURS, "too few days to show a rhythm, so a daily load is assumed"
    # A far longer gap than usual, such as the one after a single old row, is ignored.
    longest_gap = max(gap for gap in gaps if gap <= 7 * median(gaps))
    evidence = (
        "rows arrive every day"
        if longest_gap == 1
        else f"rows arrive at least every {words.count(longest_gap, 'day')}"
    )
    if median(rows_by_day.values()) >= 5 or (column_kind == "date" and longest_gap == 1):
        return 24 * longest_gap + GRACE_HOURS, evidence
    # So few rows a day are no batch load. They may arrive at any hour, and longer gaps will occur.
    return 48 * longest_gap + 24, evidence + ", a few at a time"
