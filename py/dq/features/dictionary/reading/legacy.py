"""Groups the rows of a legacy file, which is a data dictionary kept outside dbt, into sections of entries.

A section is about one table, and an entry about one column or the table as a whole. ../records.py defines
both, and a row's `role`, which only Markdown sets.
"""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from dq.features.dictionary.claims.types import parse_type, type_style
from dq.features.dictionary.reading.headers import (
    VAGUE_COLUMN_HEADERS,
    FieldsByIndex,
    field_for_label,
    may_head_types,
    read_header_row,
)
from dq.features.dictionary.reading.notation import rewrite_bounds
from dq.features.dictionary.reading.sheets import HEADER_SEARCH_ROWS, read_sheets
from dq.features.dictionary.records import Entry, Row, Section, Sheet
from dq.model.errors import DqError
from dq.model.words import shorten

_NO_HEADER_REASON = "it is under no known header"

# "n/a", "-": what people write in a cell that they mean to leave empty.
_EMPTY_MARK = re.compile(r"(?i)n/?a|none|[-\u2013\u2014.]*")
# "-", "*", "(table)": what people write for the column in a row about the whole table.
_WHOLE_TABLE_MARK = re.compile(r"(?i)[-*\u2013\u2014]|\((table|all)\)")
# "Owner: finance"
_LABELLED_LINE = re.compile(r"([\w ]{1,25}):\s*(.+)", re.S)
# The two cells that an unquoted DECIMAL(10,2) falls into, joined by a NUL character.
_TYPE_SPLIT_AT_COMMA = re.compile(r"[^()]*\(\d+\0\d+\)")
# The name of a data file, as in "orders.csv", or a name in backticks.
_DATA_FILE = re.compile(r"(?i)(?<![\w.-])[\w.-]+\.(?:csv|tsv|xlsx?|parquet|json)\b")
_FILE_NAME = re.compile(r"[\w./-]+\.(csv|tsv|xlsx?|parquet|py|ipynb|R|Rmd|md|txt|png|pdf)")
_NAME_IN_BACKTICKS = re.compile(r"`([\w.-]+)`")
# A name in quotes or brackets. The group is the name.
_QUOTED_NAME = re.compile(r"""[`"'\[]{1,2}([^`"\[\]]*?)[`"'\]]{1,2}""")


class LegacyFile:
    """A dictionary in CSV, XLSX or Markdown, before its tables are matched with the project's assets.

    `mapping` comes from --map, and gives the field for each lower-case header that the user named.
    """

    def __init__(self, path: Path, mapping: Mapping[str, str]) -> None:
        self.sections: list[Section] = []
        # The place of each row that was not read, and the reason.
        self.unread_rows: list[tuple[str, str]] = []
        # The headers that stand for no field. The dict serves as an ordered set.
        self.unused_headers: dict[str, None] = {}
        self._mapping = mapping
        sheets = read_sheets(path, lambda cells: len(read_header_row(cells, mapping) or ()))
        for sheet in sheets:
            self._read_sheet(sheet)
        self.sections = [section for section in self.sections if section.entries]
        self._refuse_if_unusable(path, sheets)

        entries = [entry for section in self.sections for entry in section.entries]
        rewrite_bounds(entries, sheets)
        style = type_style({entry.get("type") for entry in entries})
        for entry in entries:
            entry.type_style = style

    def _refuse_if_unusable(self, path: Path, sheets: list[Sheet]) -> None:
        top_rows = [row.cells for sheet in sheets for row in sheet.rows[:HEADER_SEARCH_ROWS]]
        widest_row = max(top_rows, key=len, default=[])
        likely_headers = ", ".join(f"'{shorten(cell, 30)}'" for cell in widest_row[:15] if cell)
        if absent_headers := self._mapping.keys() - {cell.lower() for cells in top_rows for cell in cells}:
            raise DqError(
                f"--map names the header '{min(absent_headers)}', which {path} lacks. "
                f"It has: {likely_headers}."
            )
        if self.sections:
            return
        if not top_rows or any(read_header_row(cells, self._mapping) for cells in top_rows):
            raise DqError(f"{path} describes no column. Check that it is the dictionary.")
        raise DqError(
            f"dq found no header row in {path}. It needs a header for the columns' names and at least one "
            f"more that it knows, but it saw: {likely_headers}. "
            "Say which is which, as in --map column=HEADER --map description=HEADER."
        )

    def _read_sheet(self, sheet: Sheet) -> None:
        rows = sheet.rows
        headers = self._find_headers(rows)
        if not headers:
            self.unread_rows += ((row.place, _NO_HEADER_REASON) for row in rows if len(row.cells) > 1)
            return
        first_header = rows[min(headers)]
        is_markdown = bool(first_header.role)
        if is_markdown and sheet.titles and (entry := self._recent_entry_named(sheet.titles[0])):
            # A table under a heading that names a column lists the values of that column.
            entry.values += (row.cells[0] for row in rows if not row.role)
            return

        # Each header makes a block of rows, which includes the one-cell title lines just above it.
        block_starts = [0]
        for previous_header_index, header_index in pairwise(headers):
            start = header_index
            while start - 1 > previous_header_index and _has_one_cell(rows[start - 1].cells):
                start -= 1
            block_starts.append(start)
        block_ends = [*block_starts[1:], len(rows)]

        for start, header_index, end in zip(block_starts, headers, block_ends, strict=True):
            header, title_rows = rows[header_index], rows[start:header_index]
            # A header that is only repeated, as on each printed page, continues an unnamed section.
            if start == 0 or title_rows or header.role or self.sections[-1].table:
                self.sections.append(Section(header.place, titles=list(sheet.titles)))
            for row in title_rows:
                self._read_title_row(row)
            self.sections[-1].mentions += _mentioned_names(title_rows)
            entry_rows = rows[header_index + 1 : end]
            fields = headers[header_index]
            self._read_rows_under(header, fields and self._with_types(fields, header, entry_rows), entry_rows)

    def _with_types(self, fields: FieldsByIndex, header: Row, rows: list[Row]) -> FieldsByIndex:
        """Add the field `type` for a header such as "class" or "format", if most cells under it are types."""
        for index, text in enumerate(header.cells):
            is_free = index not in fields and text.lower() not in self._mapping
            if is_free and "type" not in fields.values() and may_head_types(text):
                cells = [row.cells[index] for row in rows if any(row.cells[index : index + 1])]
                if 2 * sum(bool(parse_type(cell).family) for cell in cells) > len(cells):
                    return fields | {index: "type"}
        return fields

    def _recent_entry_named(self, column_name: str) -> Entry | None:
        """Return the entry for this column in the section that was read last, if it has one."""
        entries = self.sections[-1].entries if self.sections else []
        return {(entry.column or "").lower(): entry for entry in entries}.get(column_name.lower())

    def _find_headers(self, rows: list[Row]) -> dict[int, FieldsByIndex | None]:
        """Return the fields of each header row, by the row's index.

        A Markdown table about something else has a header too. Its fields are None.
        """
        headers: dict[int, FieldsByIndex | None] = {}
        last_header_texts: set[str] = set()
        for index, row in enumerate(rows):
            if row.role == "prose" or (not headers and not row.role and index >= HEADER_SEARCH_ROWS):
                continue
            texts = {cell.lower() for cell in row.cells if cell}
            # After the first header, a row with a long cell is taken to be an entry.
            if headers and not row.role and max(map(len, texts)) >= 60:
                continue
            fields = read_header_row(row.cells, self._mapping, is_surely_header=row.role == "header")
            if row.role == "header":
                is_header = True
            elif not fields:
                is_header = False
            elif not headers:
                is_header = True
            else:
                resembles_header = texts == last_header_texts or _is_clearly_header(fields, texts)
                # Markdown marks all of its headers, so none of its other rows is one.
                is_header = resembles_header and not rows[max(headers)].role
            if is_header:
                headers[index] = fields
                last_header_texts = texts
        return headers

    def _read_rows_under(self, header: Row, fields: FieldsByIndex | None, rows: list[Row]) -> None:
        for row in rows:
            if row.role == "prose":
                self._read_title_row(row)
            elif fields:
                self._read_entry_row(row, fields, len(header.cells))
            else:
                self.unread_rows.append((row.place, _NO_HEADER_REASON))
        if fields:
            self.unused_headers |= {
                cell: None for index, cell in enumerate(header.cells) if cell and index not in fields
            }

    def _read_title_row(self, row: Row) -> None:
        """Read a line about the whole table: its name, a field such as "Owner: finance", or prose."""
        first_cell, *other_cells = filter(None, row.cells)
        labelled = _LABELLED_LINE.fullmatch(first_cell)
        label, text_after_label = labelled.groups() if labelled else (first_cell, "")
        field = field_for_label(label)
        text = ", ".join(filter(None, [text_after_label, *other_cells]))
        is_sentence = first_cell.endswith(".")
        if field == "table" and text:
            self.sections[-1].titles.insert(0, text)
        elif field and text:
            self._add_table_field(row.place, field, text)
        elif not other_cells and len(first_cell.split()) <= 3 and not is_sentence:
            self.sections[-1].titles.append(first_cell)
        elif not other_cells:
            field = "description" if is_sentence and not labelled else "notes"
            self._add_table_field(row.place, field, first_cell)

    def _add_table_field(self, place: str, field: str, text: str) -> None:
        entries = self.sections[-1].entries
        if not entries or entries[-1].column:
            entries.append(Entry(place, None))
        table_entry = entries[-1]
        if field == "description" and field in table_entry.fields:
            field = "notes"
        table_entry.fields[field] = f"{table_entry.get(field)}\n{text}".strip()

    def _read_entry_row(self, row: Row, header_fields: FieldsByIndex, header_width: int) -> None:
        cells = _rejoin_split_cells(row.cells, header_fields, header_width)
        if len(cells) > header_width:
            reason = "it has more cells than the header; quote the cell with a separator in it"
            self.unread_rows.append((row.place, reason))
            return
        fields = _read_fields(cells, header_fields)
        table_name, column_name = (_unquoted(fields.pop(field, "")) for field in ("table", "column"))
        if _WHOLE_TABLE_MARK.fullmatch(column_name):
            column_name = ""
        if _FILE_NAME.fullmatch(column_name):
            self.unread_rows.append((row.place, "it describes a file"))
            return
        values = [fields.pop("values")] if "values" in fields else []

        # A row with one cell may be a title line or a remark among the entries.
        if _has_one_cell(cells):
            labelled = _LABELLED_LINE.fullmatch(table_name or column_name)
            if labelled and field_for_label(labelled[1]) == "table":
                table_name, column_name = labelled[2], ""
            elif labelled and field_for_label(labelled[1]):
                self._read_title_row(row)
                return
            elif labelled or len(table_name.split()) > 4 or " " in column_name:
                self.unread_rows.append((row.place, "it looks like a remark"))
                return

        if table_name and table_name.lower() != (self.sections[-1].table or "").lower():
            if self.sections[-1].table:
                self.sections.append(Section(row.place))
            self.sections[-1].table = table_name
            self.sections[-1].place = row.place
        self._add_entry(Entry(row.place, column_name or None, fields, values), names_table=bool(table_name))

    def _add_entry(self, entry: Entry, *, names_table: bool) -> None:
        """Add a row's entry to the current section, or merge it into the column above if it continues it."""
        entries = self.sections[-1].entries
        above = entries[-1] if entries and entries[-1].column else None
        # A list of values may take one row for each, with the column's name left out or repeated.
        if above and entry.values and (not entry.column or (entry.column == above.column and above.values)):
            above.values += entry.values
        elif entry.column:
            entries.append(entry)
        elif above and not names_table and _continues_description(entry):
            above.fields["description"] = f"{above.get('description')} {entry.get('description')}"
        elif entry.values or "type" in entry.fields or not (entry.fields or names_table):
            self.unread_rows.append((entry.place, "it names no column"))
        elif entry.fields:
            entries.append(entry)


def file_names_in(text: str) -> list[str]:
    return _DATA_FILE.findall(text)


def _mentioned_names(title_rows: list[Row]) -> list[str]:
    """Return the data files that the lines above a header name.

    A last line such as "`orders` has:" counts alone.
    """
    lines = [" ".join(row.cells) for row in title_rows] or [""]
    in_last_line = file_names_in(lines[-1]) or _NAME_IN_BACKTICKS.findall(lines[-1])
    if in_last_line and (lines[-1].endswith(":") or len(lines[-1].split()) == 1):
        return in_last_line
    return file_names_in("\n".join(lines)) or in_last_line


def _unquoted(name: str) -> str:
    quoted = _QUOTED_NAME.fullmatch(name)
    return (quoted[1] if quoted else name).strip("` ")


def _has_one_cell(cells: list[str]) -> bool:
    return sum(map(bool, cells)) == 1


def _is_clearly_header(fields: FieldsByIndex, texts: set[str]) -> bool:
    """Return whether a row is surely a header, and not the entry of a column called `name` or the like."""
    # At least two thirds of the cells must name a field.
    is_mostly_recognised = 3 * len(fields) >= 2 * len(texts)
    return is_mostly_recognised and "column" in fields.values() and texts.isdisjoint(VAGUE_COLUMN_HEADERS)


def _continues_description(entry: Entry) -> bool:
    """Return whether the entry holds only a description, and that starts in the middle of a sentence."""
    return list(entry.fields) == ["description"] and entry.get("description")[0].islower()


def _rejoin_split_cells(cells: list[str], header_fields: FieldsByIndex, header_width: int) -> list[str]:
    """Undo the splits at unquoted commas: inside a type, and in free text at the end of the row."""
    cells = list(cells)
    for index, field in header_fields.items():
        if field == "type" and _TYPE_SPLIT_AT_COMMA.fullmatch("\0".join(cells[index : index + 2])):
            cells[index : index + 2] = [",".join(cells[index : index + 2])]
    last_index = header_width - 1
    if len(cells) > header_width and header_fields.get(last_index) in ("description", "notes", "values"):
        cells[last_index:] = [", ".join(cells[last_index:])]
    return cells


def _read_fields(cells: list[str], header_fields: FieldsByIndex) -> dict[str, str]:
    """Return the text of each field that is not empty. Several cells of one field become its lines."""
    fields: dict[str, str] = {}
    for index, field in header_fields.items():
        text = cells[index] if index < len(cells) else ""
        # "none" can be a column's name or a value, and as a description it is reported as a placeholder.
        if text and (field in ("column", "description", "values") or not _EMPTY_MARK.fullmatch(text)):
            fields[field] = f"{fields.get(field, '')}\n{text}".strip()
    return fields
