"""Reads a CSV, XLSX or Markdown file as sheets of rows of text, and refuses one that is too large."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path

from dq.features.dictionary.reading.markdown import read_markdown
from dq.features.dictionary.reading.markup import without_html, without_pasted_html
from dq.features.dictionary.records import Row, Sheet
from dq.model.errors import DqError

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 100_000
MAX_CELLS_PER_ROW = 200
# A sheet's first header must be within this many rows of its top.
HEADER_SEARCH_ROWS = 100

_LINE_END = re.compile(r"\r\n?")
_CSV_SEPARATORS = ",;\t|"
# This line is added to the end of a CSV file. If a cell swallows it, that cell's quote was never closed.
_SENTINEL_LINE = "\n\x1e"


def read_sheets(path: Path, count_known_headers: Callable[[list[str]], int]) -> list[Sheet]:
    """Return the file's sheets. A CSV file has one.

    `count_known_headers` counts the headers in a row. It serves to guess a CSV file's separator.
    """
    if (size := path.stat().st_size) > MAX_BYTES:
        raise DqError(f"{path} has {size:,} bytes, over the limit of 20 MB. Check that it is the dictionary.")
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _read_workbook(path)
    if suffix in (".md", ".markdown"):
        return _read_markdown_file(path)
    if suffix in (".csv", ".tsv", ".txt"):
        return [_read_csv(path, count_known_headers)]
    raise DqError(f"{path} is not a CSV, XLSX or Markdown file. Save it as one of these.")


def _read_text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    # A byte order mark, which UTF-16 has, decides before these encodings are tried.
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = _LINE_END.sub("\n", text)
    # This spares parsing a file that is far too long. One row can take several lines.
    if text.count("\n") > 10 * MAX_ROWS:
        raise _too_many_rows_error(path)
    return text


def _too_many_rows_error(path: Path) -> DqError:
    return DqError(
        f"{path} has over {MAX_ROWS:,} rows, the limit. Check that it is the dictionary, not the data."
    )


def _clean_rows(
    path: Path,
    raw_rows: Iterable[Row],
    max_rows: int = MAX_ROWS,
    to_plain_text: Callable[[str], str] = without_pasted_html,
) -> list[Row]:
    """Make the cells plain text, drop the empty rows, and put the file's name before each row's location."""
    rows = []
    for place, raw_cells, role in raw_rows:
        # Text that was pasted into a spreadsheet often has no-break and zero-width spaces.
        cells = [
            to_plain_text(cell).replace("\xa0", " ").replace("\u200b", "").strip()
            for cell in raw_cells[:MAX_CELLS_PER_ROW]
        ]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(f"{path.name}:{place}", cells, role))
        if len(rows) > max_rows:
            raise _too_many_rows_error(path)
    return rows


def _read_csv(path: Path, count_known_headers: Callable[[list[str]], int]) -> Sheet:
    text = _read_text(path)
    csv.field_size_limit(MAX_BYTES)

    def rate_separator(separator: str) -> tuple[int, int]:
        """The best separator reveals the most known headers or, failing that, splits the most rows."""
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        top_rows = list(islice(filter(any, rows), HEADER_SEARCH_ROWS))
        header_counts = (
            count_known_headers([cell.strip() for cell in cells[:MAX_CELLS_PER_ROW]]) for cells in top_rows
        )
        return max(header_counts, default=0), sum(len(cells) > 1 for cells in top_rows)

    separator = max(_CSV_SEPARATORS, key=rate_separator)
    return Sheet([], _clean_rows(path, _csv_rows(path, text, separator)), separator)


def _csv_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text + _SENTINEL_LINE), delimiter=separator, skipinitialspace=True)
    line_number = 1
    for cells in reader:
        if cells and cells[-1].endswith(_SENTINEL_LINE):
            raise DqError(
                f"{path}, line {line_number}: a quote opens and is never closed. Close it, or double it."
            )
        yield Row(str(line_number), cells)
        line_number = reader.line_num + 1


def _read_workbook(path: Path) -> list[Sheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DqError(f"{path} unpacks to over 200 MB, the limit. Check that it is the dictionary.")
        sheets: list[Sheet] = []
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            for worksheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                # Some programs record a wrong size for the worksheet, which would hide rows.
                worksheet.reset_dimensions()
                remaining_rows = MAX_ROWS - sum(len(sheet.rows) for sheet in sheets)
                cell_rows = worksheet.iter_rows(values_only=True)
                sheets.append(_read_worksheet(path, worksheet.title, cell_rows, remaining_rows))
        return sheets
    except DqError:
        raise
    # openpyxl passes on whatever its parsers raise.
    except Exception as error:
        raise DqError(
            f"{path} cannot be read as a workbook ({error}). Save it again as XLSX, with no password."
        ) from error


def _read_worksheet(path: Path, title: str, cell_rows: Iterable[Sequence[object]], max_rows: int) -> Sheet:
    typed_numbers: set[str] = set()

    def raw_rows() -> Iterator[Row]:
        for row_number, cells in enumerate(cell_rows, 1):
            typed_numbers.update(_cell_text(cell) for cell in cells if isinstance(cell, float))
            yield Row(f"{title}:{row_number}", list(map(_cell_text, cells[:MAX_CELLS_PER_ROW])))

    rows = _clean_rows(path, raw_rows(), max_rows)
    return Sheet([title], rows, typed_numbers=frozenset(typed_numbers))


def _cell_text(cell: object) -> str:
    """Return a workbook's cell as it was typed: a date without midnight, and 1 instead of 1.0."""
    if cell is None:
        return ""
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, float):
        return f"{Decimal(str(cell)).normalize():f}"
    return str(cell)


def _read_markdown_file(path: Path) -> list[Sheet]:
    sheets = read_markdown(_read_text(path))
    if sum(len(sheet.rows) for sheet in sheets) > MAX_ROWS:
        raise _too_many_rows_error(path)
    return [
        Sheet(sheet.titles, _clean_rows(path, sheet.rows, to_plain_text=without_html))
        for sheet in sheets
        if sheet.rows
    ]
