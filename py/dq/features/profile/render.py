"""Writes the profiles of tables as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict
from rich.text import Text

from dq.features.profile.disclosure import NOT_PUBLIC_REASON
from dq.features.profile.records import ColumnProfile, FrequentValue, Share, TableProfile
from dq.model import words
from dq.output.as_json import encode_json
from dq.output.margins import paragraph
from dq.output.safe_text import BLANK, line
from dq.output.tables import TableRow, long_table

MAX_FREQUENT_IN_TEXT = 5
MAX_FREQUENT_IN_JSON = 20


def _frequent_values(column: ColumnProfile, limit: int) -> list[FrequentValue]:
    """Return the most frequent values. Drop those that occur once, unless there are few distinct ones."""
    distinct = column.distinct or 0
    has_few_values = distinct <= limit and column.values > distinct
    return [frequent for frequent in column.frequent[:limit] if has_few_values or frequent.rows > 1]


def _share_json(share: Share | None) -> dict[str, Any] | None:
    if share is None:
        return None
    return {"name": share.name, "percent": float(words.percent(100 * share.share).removesuffix("%"))}


def column_json(column: ColumnProfile) -> dict[str, Any]:
    return asdict(column) | {
        "capitalization": _share_json(column.capitalization),
        "inferred_type": _share_json(column.inferred_type),
        "data_class": _share_json(column.data_class),
        "formats": list(map(_share_json, column.formats)),
        "frequent": _frequent_values(column, MAX_FREQUENT_IN_JSON),
    }


def _table_json(table: TableProfile) -> dict[str, Any]:
    return asdict(table) | {
        "sampled": table.sample_rows is not None,
        "columns": list(map(column_json, table.columns)),
    }


def to_json(tables: Sequence[TableProfile]) -> bytes:
    return encode_json({"format": 1, "tables": list(map(_table_json, tables))})


def to_lines(tables: Sequence[TableProfile], width: int) -> Iterator[Text]:
    for index, table in enumerate(tables):
        if index:
            yield BLANK
        yield from _profile_lines(table, width)
    if any(column.withheld == NOT_PUBLIC_REASON for table in tables for column in table.columns):
        note = (
            "Values and bounds are shown only where you declared them or marked the column as public. "
            "--values shows those of every column that is not personal."
        )
        yield BLANK
        yield from paragraph(note, width, style="dim")


def _profile_lines(table: TableProfile, width: int) -> Iterator[Text]:
    if table.rows is None:
        yield line((table.label, "bold"), "  ", ("NOT READ", "bold red"))
        yield from paragraph(table.error or "", width, indent=2)
        return
    size = f"{words.count(table.rows, 'row')}, {words.count(len(table.columns), 'column')}"
    yield line((table.label, "bold"), "  ", size)
    if table.where:
        note = f"FILTERED: every figure is of only the rows where {table.where}"
        yield from paragraph(note, width, style="yellow")
    if table.sample_rows:
        note = (
            "SAMPLED: distinct counts, patterns and frequent values are of about "
            f"{table.sample_rows:,} rows. Nulls, blanks, bounds and lengths are of all {table.rows:,}."
        )
        yield from paragraph(note, width, style="yellow")
    headings = ["column", "type", "nulls", "blanks", "distinct"]
    heading_line, *column_lines = long_table(headings, list(map(_column_row, table.columns)), width)
    yield heading_line
    for column, column_line in zip(table.columns, column_lines, strict=True):
        yield column_line
        if facts := "; ".join(_column_facts(column)):
            yield from paragraph(facts, width, indent=4, style="dim")


def _column_row(column: ColumnProfile) -> TableRow:
    counts = (
        "-" if count is None else f"{count:,}" for count in (column.nulls, column.blanks, column.distinct)
    )
    return [(column.name, "bold"), words.shorten(column.type.lower(), 27), *counts]


def _column_facts(column: ColumnProfile) -> Iterator[str]:
    """Describe the column's bounds, lengths, patterns and frequent values, as far as they may be shown."""
    if column.min is not None:
        yield f"from {words.shorten(str(column.min), 40)} to {words.shorten(str(column.max), 40)}"
    elif column.digits:
        yield f"up to {words.count(column.digits, 'digit')}"
    elif column.span_days is not None:
        yield f"spans {words.count(column.span_days, 'day')}"
    if column.min_length is not None:
        longest = f" to {column.max_length}" if column.max_length != column.min_length else ""
        yield f"length {column.min_length}{longest}"
    dominant_format = next((share for share in column.formats if share.share > 0.5), None)
    for label, share in (
        ("format", dominant_format),
        ("case", column.capitalization),
        ("reads as", column.inferred_type),
        ("class", column.data_class),
    ):
        if share:
            yield f"{label} {share.name} {words.percent(100 * share.share)}"
    if column.withheld not in (None, NOT_PUBLIC_REASON):
        yield f"values withheld: {column.withheld}"
    quote = repr if column.kind == "text" else str
    common_values = [
        f"{quote(words.shorten(frequent.value, 30))} {frequent.rows:,}x"
        for frequent in _frequent_values(column, MAX_FREQUENT_IN_TEXT)
        if frequent.rows * 100 >= column.values
    ]
    if common_values:
        yield "frequent " + ", ".join(common_values)
