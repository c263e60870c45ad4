"""CSV, XLSX and Markdown as rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dq.errors import DqError

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 100_000
MOST_CELLS = 200
# A header is looked for in so many rows.
HEAD_ROWS = 100

_BULLET = re.compile(
    r"\s*(`[^`]+`|\*\*[^*]+\*\*|[\w.]+)\s*(?:\(([^()]*(?:\([^()]*\))?)\))?\s*(?::|\s[-\u2013\u2014]\s)\s*(.*)",
    re.S,
)


class Row(NamedTuple):
    place: str
    # With no empty ones at the end.
    cells: list[str]


class Sheet(NamedTuple):
    titles: list[str]
    rows: list[Row]


def read_sheets(path: Path, header_size: Callable[[list[str]], int]) -> list[Sheet]:
    """`header_size` counts the known headers of a row, which tells a CSV file's separator."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise DqError(f"{path} has {size:,} bytes, over the limit of 20 MB. Check that it is the dictionary.")
    ending = path.suffix.lower()
    if ending in (".xlsx", ".xlsm"):
        return _workbook(path)
    if ending not in (".csv", ".tsv", ".txt", ".md", ".markdown"):
        raise DqError(f"{path} is no CSV, XLSX or Markdown file. Save it as one of these.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise DqError(
            f"{path} is not UTF-8 text. Save it as UTF-8; in Excel, as 'CSV UTF-8' or XLSX."
        ) from None
    if text.count("\n") > 10 * MAX_ROWS:
        raise _too_long(path)
    return _markdown(path, text) if ending in (".md", ".markdown") else [_separated(path, text, header_size)]


def _too_long(path: Path) -> DqError:
    return DqError(
        f"{path} has over {MAX_ROWS:,} rows, the limit. Check that it is the dictionary, not the data."
    )


def _rows(path: Path, found: Iterable[tuple[str, Iterable[str]]], room: int = MAX_ROWS) -> list[Row]:
    rows = []
    for place, given in found:
        cells = [each.replace("\xa0", " ").replace("\u200b", "").strip() for each in given]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(f"{path.name}:{place}", cells))
        if len(rows) > room:
            raise _too_long(path)
    return rows


def _separated(path: Path, text: str, header_size: Callable[[list[str]], int]) -> Sheet:
    csv.field_size_limit(MAX_BYTES)

    def fit(separator: str) -> int:
        head = islice(filter(any, csv.reader(io.StringIO(text), delimiter=separator)), HEAD_ROWS)
        return max(
            (1000 * header_size([each.strip() for each in row]) + len(row[:999]) for row in head), default=0
        )

    def numbered() -> Iterator[tuple[str, list[str]]]:
        # A quote that is never closed would swallow the rest of the file, and this last line with it.
        reader = csv.reader(
            io.StringIO(text + "\n\x1e"), delimiter=max(",;\t|", key=fit), skipinitialspace=True
        )
        line = 1
        for cells in reader:
            if cells and cells[-1].endswith("\n\x1e"):
                raise DqError(
                    f"{path}, line {line}: a quote opens and is never closed. Close it, or double it."
                )
            yield str(line), cells
            line = reader.line_num + 1

    return Sheet([], _rows(path, numbered()))


def _workbook(path: Path) -> list[Sheet]:
    import openpyxl

    def text(value: object) -> str:
        if isinstance(value, datetime):
            return str(value).removesuffix(" 00:00:00")
        return (
            ""
            if value is None
            else str(int(value) if isinstance(value, float) and value.is_integer() else value)
        )

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DqError(f"{path} unpacks to over 200 MB, the limit. Check that it is the dictionary.")
        sheets: list[Sheet] = []
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                # Some programs write a wrong size.
                sheet.reset_dimensions()
                cells = enumerate(sheet.iter_rows(values_only=True), 1)
                numbered = ((f"{sheet.title}:{line}", map(text, row[:MOST_CELLS])) for line, row in cells)
                sheets.append(
                    Sheet(
                        [sheet.title],
                        _rows(path, numbered, MAX_ROWS - sum(len(each.rows) for each in sheets)),
                    )
                )
        return sheets
    except DqError:
        raise
    # openpyxl passes on whatever its parsers raise.
    except Exception as error:
        raise DqError(
            f"{path} cannot be read as a workbook ({error}). Save it again as XLSX, with no password."
        ) from error


def _markdown(path: Path, text: str) -> list[Sheet]:
    """A sheet for each table, with the paragraphs before it. Where there is none, lists stand in."""
    from markdown_it import MarkdownIt

    lines, tokens = text.split("\n"), MarkdownIt().enable("table").disable("inline").parse(text)
    has_tables = any(token.type == "table_open" for token in tokens)
    headings: dict[str, str] = {}
    sections: list[tuple[list[str], list[tuple[str, list[str]]]]] = [([], [])]
    for before, token in zip([None, *tokens], tokens, strict=False):
        line, rows = str(token.map[0] + 1) if token.map else "", sections[-1][1]
        if token.type == "tr_open":
            inner = re.sub(r"^\||(?<!\\)\|$", "", lines[int(line) - 1].strip().lstrip("> "))
            rows.append((line, [_plain(each) for each in re.split(r"(?<!\\)\|", inner)]))
        elif token.type == "table_close":
            sections.append((sections[-1][0], []))
        elif before and before.type == "heading_open":
            headings = {level: each for level, each in headings.items() if level < before.tag}
            headings[before.tag] = _plain(token.content)
            # What stands under "orders" is about the table under "orders", then "Columns".
            is_part = re.fullmatch(
                r"(?i)(columns|fields|schema|attributes|variables):?", headings[before.tag]
            )
            sections[-1:] = (
                [(list(headings.values())[::-1], rows)]
                if is_part
                else [sections[-1], (list(headings.values())[::-1], [])]
            )
        elif before and before.type == "paragraph_open":
            if (
                item := not has_tables
                and before.level > 1
                and _BULLET.fullmatch(token.content.replace(":**", "**:"))
            ):
                rows += (
                    []
                    if any(len(each) > 1 for _, each in rows)
                    else [(line, ["column", "type", "description"])]
                )
                rows.append((line, [_plain(each or "") for each in item.groups()]))
            else:
                parts = re.split(r"\n(?=\W{0,2}[\w ]{1,20}\W{0,2}:)", token.content)
                rows += ((line, [_plain(each).replace("\n", " ")]) for each in parts)
    if sum(len(rows) for _, rows in sections) > MAX_ROWS:
        raise _too_long(path)
    return [Sheet(titles, _rows(path, rows)) for titles, rows in sections if rows]


def _plain(markdown: str) -> str:
    """Backticks inside a cell stay, as they mark values."""
    text = re.sub(r"\[([^\]\[]*)\]\([^()]*\)", r"\1", re.sub(r"<br ?/?>", "\n", markdown.replace("**", "")))
    return re.sub(r"^`([^`]*)`$|^\*([^*]+)\*$", r"\1\2", re.sub(r"\\([|_*<>])", r"\1", text).strip())
