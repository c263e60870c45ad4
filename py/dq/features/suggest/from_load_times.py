"""Proposes checks that rows keep arriving: freshness and a volume monitor, for a table with a load time."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

from dq.features.profile.records import TableProfile
from dq.features.suggest.records import Candidate, Priority
from dq.model import names, words
from dq.model.errors import DqError
from dq.project.privacy.policy import MARKED_AS_PERSONAL
from dq.warehouse.tables import DATE_AND_TIME_KINDS, Relation, Warehouse

# How often rows arrive is judged from this many of the latest days that have rows.
RECENT_DAY_COUNT = 30
# A daily job may run this much later than it did the day before.
GRACE_HOURS = 3
# A table that has had no row for this long, and for three of its longest pauses, is taken for static.
STATIC_AFTER_DAYS = 30
# Fewer days with rows than this show no rhythm.
MIN_DAYS_FOR_RHYTHM = 6
# A volume monitor needs two weeks to learn from, and enough rows a day for a drop to stand out.
MIN_DAYS_FOR_VOLUME = 14
MIN_DAILY_ROWS_FOR_VOLUME = 10

# A loader writes the first kind of time, and the application the others.
TimeKind = Literal["loaded", "declared", "created", "updated"]
# Phrases to look for in the names of columns: regular expressions, separated by spaces.
_PHRASES_BY_KIND: dict[TimeKind, str] = {
    "loaded": "load(ed)? sync(ed)? ingest(ed|ion)? etl extracted emitted imported refreshed batched",
    "created": "^(row_|record_)?(created|inserted|received)",
    "updated": "^(row_|record_|last_)?(updated?|modified)",
}


class LoadTime(NamedTuple):
    """The column that tells when an asset's rows arrive."""

    asset_id: str
    column: str
    kind: TimeKind


def find_load_time(table: TableProfile, loaded_at_field: str | None) -> LoadTime | None:
    """Return the column that best tells when rows arrive, if any does. The date of an event does not."""
    load_times = [
        LoadTime(table.asset, column.name, kind)
        for kind, phrases in _PHRASES_BY_KIND.items()
        for column in table.columns
        if names.contains_any_phrase(column.name, phrases)
    ]
    for column in table.columns:
        if column.name.lower() == (loaded_at_field or "").lower():
            is_named_so = names.contains_any_phrase(column.name, _PHRASES_BY_KIND["loaded"])
            load_times.insert(0, LoadTime(table.asset, column.name, "loaded" if is_named_so else "declared"))
    # The age of the newest value would give away a date that is marked as personal.
    usable_names = {
        column.name
        for column in table.columns
        if column.kind in DATE_AND_TIME_KINDS
        and column.nulls * 2 < (table.rows or 0)
        and column.withheld != MARKED_AS_PERSONAL
    }
    return next((load_time for load_time in load_times if load_time.column in usable_names), None)


def load_time_candidates(
    warehouse: Warehouse, relations: dict[str, Relation], load_times: Sequence[LoadTime]
) -> Iterator[Candidate]:
    """Yield the checks for each load time, fitted to its recent days."""
    now = datetime.now(UTC).replace(tzinfo=None)
    queries, column_kinds = [], []
    for load_time in load_times:
        relation = relations[load_time.asset_id]
        column = next(column for column in relation.columns if column.name == load_time.column)
        tomorrow_sql = warehouse.macros.call(
            "moment_literal", warehouse.scope, {"kind": column.kind}, now + timedelta(days=1)
        )
        column_kinds.append(column.kind)
        queries.append(
            f"select {warehouse.as_text('dq_day')}, count(*) "
            f"from (select cast({column.sql} as date) as dq_day from {relation.source} "
            f"where {column.sql} <= {tomorrow_sql}) dq_days where dq_day > cast('1900-01-01' as date) "
            f"group by dq_day order by 1 desc limit {RECENT_DAY_COUNT}"
        )
    answers = warehouse.executor.fetch("Reading dates", queries)
    for load_time, column_kind, answer in zip(load_times, column_kinds, answers, strict=True):
        if not isinstance(answer, DqError) and answer.rows:
            rows_by_day = {date.fromisoformat(day): int(count) for day, count in answer.rows}
            yield from arrival_checks(load_time, column_kind, rows_by_day, now.date())


def arrival_checks(
    load_time: LoadTime, column_kind: str, rows_by_day: dict[date, int], today: date
) -> Iterator[Candidate]:
    """Yield a freshness check and a volume monitor, as far as the table's recent days call for them."""
    asset_id, column, kind = load_time
    hours, evidence = allowed_age(rows_by_day, column_kind)
    daily_rows = median(rows_by_day.values())
    idle_days = (today - max(rows_by_day)).days
    is_idle = idle_days > max(STATIC_AFTER_DAYS, 3 * hours / 24)
    has_rhythm = len(rows_by_day) >= MIN_DAYS_FOR_RHYTHM and (
        kind == "loaded" or daily_rows >= 5 or hours <= 72
    )
    if has_rhythm and not is_idle:
        priority = Priority.HIGH
    elif kind == "loaded" and not is_idle:
        # Either each load replaces the table, or it was loaded once. Only the first is fresh on any day.
        priority = Priority.HIGH if idle_days <= 1 and daily_rows >= 100 else Priority.EXTRA
    elif has_rhythm and kind in ("loaded", "declared"):
        priority = Priority.EXTRA
    else:
        return
    thresholds = {"warning": hours, "failure": 2 * hours}
    yield Candidate(asset_id, (column,), "freshness", thresholds, "profile", evidence, priority)

    # An update moves a row from one day to another, so the counts of past days would keep shrinking.
    if (
        kind != "updated"
        and len(rows_by_day) >= MIN_DAYS_FOR_VOLUME
        and daily_rows >= MIN_DAILY_ROWS_FOR_VOLUME
    ):
        evidence = f"about {words.count(round(daily_rows), 'row')} arrive in a day"
        arguments = {"timestamp_column": column}
        yield Candidate(
            asset_id,
            (),
            "historical_stability",
            arguments,
            "profile",
            evidence,
            priority,
            other_columns=(column,),
        )


def allowed_age(rows_by_day: dict[date, int], column_kind: str) -> tuple[int, str]:
    """Return the age in hours from which the newest row deserves a warning, and the evidence for it."""
    gaps = [(later - earlier).days for earlier, later in pairwise(sorted(rows_by_day))]
    if len(rows_by_day) < MIN_DAYS_FOR_RHYTHM:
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
