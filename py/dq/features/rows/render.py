"""Bad rows as text, CSV or JSON."""

import json
from decimal import Decimal

import msgspec
from rich.cells import cell_len, set_cell_size

from dq.dbt import QueryResult
from dq.model.words import count, printable
from dq.output.as_csv import write_csv
from dq.output.layout import fit

WIDEST_CELL = 40


_JSON = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


def _plain(value: object) -> object:
    """Binary is hexadecimal. NaN and infinity, which JSON lacks, are text."""
    if isinstance(value, bytes | bytearray | memoryview):
        return "0x" + value.hex()
    if isinstance(value, float | Decimal) and not Decimal(value).is_finite():
        return str(Decimal(value))
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _flat(value: object) -> object:
    """For a cell of a table."""
    value = _plain(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    return _JSON.encode(value).decode() if isinstance(value, dict | list) else value


def to_csv(table: QueryResult) -> str:
    return write_csv([table.columns, *([*map(_flat, row)] for row in table.rows)])


def to_json(table: QueryResult) -> bytes:
    rows = [_plain(dict(zip(table.columns, row, strict=True))) for row in table.rows]
    return msgspec.json.format(_JSON.encode(rows), indent=1) + b"\n"


def _cell(value: object) -> str:
    """Quotes and escapes only text that could be misread: blank, padded, unprintable or the word null."""
    if value is None:
        return "null"
    if not isinstance(value, str):
        return str(value)
    plain = value == value.strip() and value.isprintable() and value not in ("", "null")
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def to_text(table: QueryResult, leading: list[str], width: int | None) -> str:
    """With a `width`, long values are cut and the last columns left out."""
    order = sorted(
        range(len(table.columns)),
        key=lambda index: (*leading, table.columns[index].lower()).index(table.columns[index].lower()),
    )
    columns: list[list[str]] = []
    used = -2
    for index in order:
        cells = [printable(table.columns[index]), *(_cell(_flat(row[index])) for row in table.rows)]
        cells = [fit(cell, WIDEST_CELL) for cell in cells] if width else cells
        size = max(map(cell_len, cells))
        used += size + 2
        if width and columns and used > width:
            break
        columns.append([set_cell_size(cell, size) for cell in (cells[0], "-" * size, *cells[1:])])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if left_out := len(order) - len(columns):
        lines.append(f"and {count(left_out, 'more column')}; --format csv has them all")
    return "".join(line + "\n" for line in lines)
