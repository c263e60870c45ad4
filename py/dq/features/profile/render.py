"""Profiles as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from rich.text import Text

from dq.features.profile.disclosure import NOT_ASKED
from dq.features.profile.records import ColumnProfile, Frequent, Share, TableProfile
from dq.model import words
from dq.output.as_json import write_json
from dq.output.layout import BLANK, Span, line, paragraph, table

ON_SCREEN, IN_JSON = 5, 20


def frequent(column: ColumnProfile, most: int) -> list[Frequent]:
    """A value that occurs once is frequent only in a column with few."""
    few = (column.distinct or 0) <= most and column.values > (column.distinct or 0)
    return [each for each in column.frequent[:most] if few or each.rows > 1]


def to_json(tables: Sequence[TableProfile]) -> bytes:
    def share(found: Share | None) -> dict[str, Any] | None:
        return (
            {"name": found.name, "percent": float(words.percent(100 * found.share)[:-1])} if found else None
        )

    def described(column: ColumnProfile) -> dict[str, Any]:
        shares = {
            name: share(getattr(column, name)) for name in ("capitalization", "inferred_type", "data_class")
        }
        lists = {"formats": list(map(share, column.formats)), "frequent": frequent(column, IN_JSON)}
        return msgspec.structs.asdict(column) | shares | lists

    listed = [
        msgspec.structs.asdict(each)
        | {"sampled": each.sample_rows is not None, "columns": list(map(described, each.columns))}
        for each in tables
    ]
    return write_json({"format": 1, "tables": listed})


def to_lines(tables: Sequence[TableProfile], width: int) -> Iterator[Text]:
    for index, each in enumerate(tables):
        if index:
            yield BLANK
        if each.rows is None:
            yield line((each.label, "bold"), "  ", ("NOT READ", "bold red"))
            yield from paragraph(each.error or "", width, 2)
            continue
        yield line(
            (each.label, "bold"),
            f"  {words.count(each.rows, 'row')}, {words.count(len(each.columns), 'column')}",
        )
        if each.sample_rows:
            yield from paragraph(
                "SAMPLED: distinct counts, patterns and frequent values are of about "
                f"{each.sample_rows:,} rows. Nulls, blanks, bounds and lengths are of all.",
                width,
                style="yellow",
            )
        figures: list[list[Span | str]] = [
            [
                (column.name, "bold"),
                words.shorten(column.type.lower(), 27),
                *(
                    "-" if count is None else f"{count:,}"
                    for count in (column.nulls, column.blanks, column.distinct)
                ),
            ]
            for column in each.columns
        ]
        header, *rows = table(["column", "type", "nulls", "blanks", "distinct"], figures, width)
        yield header
        for column, row in zip(each.columns, rows, strict=True):
            yield row
            yield from paragraph("; ".join(_facts(column)), width, 4, "dim") if any(_facts(column)) else ()
    if any(column.withheld == NOT_ASKED for profile in tables for column in profile.columns):
        yield BLANK
        note = "Values and bounds are shown only where you declared them or marked the column as public. "
        yield from paragraph(
            note + "--values shows those of every column that is not personal.", width, style="dim"
        )


def _facts(column: ColumnProfile) -> Iterator[str]:
    if column.min is not None:
        yield f"from {words.shorten(str(column.min), 40)} to {words.shorten(str(column.max), 40)}"
    elif column.digits:
        yield f"up to {words.count(column.digits, 'digit')}"
    elif column.span_days is not None:
        yield f"spans {words.count(column.span_days, 'day')}"
    if column.min_length is not None:
        longest = f" to {column.max_length}" if column.max_length != column.min_length else ""
        yield f"length {column.min_length}{longest}"
    dominant = next((each for each in column.formats if each.share > 0.5), None)
    for title, found in (
        ("format", dominant),
        ("case", column.capitalization),
        ("reads as", column.inferred_type),
        ("class", column.data_class),
    ):
        if found:
            yield f"{title} {found.name} {words.percent(100 * found.share)}"
    if column.personal:
        yield f"values withheld: {column.withheld}"
    elif values := [each for each in frequent(column, ON_SCREEN) if each.rows * 100 >= column.values]:
        quote = repr if column.kind == "text" else str
        yield "frequent " + ", ".join(
            f"{quote(words.shorten(each.value, 30))} {each.rows:,}x" for each in values
        )
