"""CSV, XLSX and Markdown as rows of text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from dq.features.dictionary.reading.markdown import read_markdown
from dq.features.dictionary.records import Row, Sheet
from dq.model.errors import DqError

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 100_000
MOST_CELLS = 200
# A header is looked for in so many rows.
HEAD_ROWS = 100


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


def _rows(path: Path, found: Iterable[Row], room: int = MAX_ROWS) -> list[Row]:
    rows = []
    for place, given, role in found:
        cells = [each.replace("\xa0", " ").replace("\u200b", "").strip() for each in given[:MOST_CELLS]]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(f"{path.name}:{place}", cells, role))
        if len(rows) > room:
            raise _too_long(path)
    return rows


def _separated(path: Path, text: str, header_size: Callable[[list[str]], int]) -> Sheet:
    csv.field_size_limit(MAX_BYTES)

    def fit(separator: str) -> tuple[int, int]:
        """With no known header, the separator that splits most rows."""
        head = list(islice(filter(any, csv.reader(io.StringIO(text), delimiter=separator)), HEAD_ROWS))
        known = (header_size([each.strip() for each in row[:MOST_CELLS]]) for row in head)
        return max(known, default=0), sum(len(row) > 1 for row in head)

    def numbered() -> Iterator[Row]:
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
            yield Row(str(line), cells)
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
                numbered = (
                    Row(f"{sheet.title}:{line}", list(map(text, row[:MOST_CELLS]))) for line, row in cells
                )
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
    sheets = read_markdown(text)
    if sum(len(each.rows) for each in sheets) > MAX_ROWS:
        raise _too_long(path)
    return [Sheet(each.titles, _rows(path, each.rows)) for each in sheets if each.rows]
