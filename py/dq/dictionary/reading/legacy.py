"""From the rows of a legacy file to sections of entries. Every row is read, or counted as not read."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from dq.dictionary.reading.headers import Layout, field_of, layout_of
from dq.dictionary.reading.sheets import HEAD_ROWS, Row, Sheet, read_sheets
from dq.dictionary.records import Entry, Section
from dq.errors import DqError
from dq.words import shorten

_EMPTY = re.compile(r"(?i)n/?a|none|[-\u2013\u2014.]*")
_LABELLED = re.compile(r"([\w ]{1,25}):\s*(.+)", re.S)


class LegacyFile:
    def __init__(self, path: Path, mapping: Mapping[str, str]) -> None:
        self.sections: list[Section] = []
        self.unread_rows: list[tuple[str, str]] = []
        self.unused_headers: dict[str, None] = {}
        self._mapping = mapping
        sheets = read_sheets(path, lambda cells: len(layout_of(cells, mapping) or ()))
        for sheet in sheets:
            self._read(sheet)
        self.sections = [each for each in self.sections if each.entries]
        heads = [row.cells for sheet in sheets for row in sheet.rows[:HEAD_ROWS]]
        seen = ", ".join(f"'{shorten(each, 30)}'" for each in max(heads, key=len, default=[])[:15] if each)
        if absent := mapping.keys() - {cell.lower() for cells in heads for cell in cells}:
            raise DqError(f"--map names the header '{min(absent)}', which {path} lacks. It has: {seen}.")
        if not heads or (not self.sections and any(layout_of(cells, mapping) for cells in heads)):
            raise DqError(f"{path} describes no column. Check that it is the dictionary.")
        if not self.sections:
            raise DqError(
                f"dq found no header for the columns' names, with another that it knows, in {path}. "
                f"It saw: {seen}. "
                "Say which is which, as in --map column=HEADER --map description=HEADER."
            )

    def _read(self, sheet: Sheet) -> None:
        layouts = (
            (index, layout_of(row.cells, self._mapping)) for index, row in enumerate(sheet.rows[:HEAD_ROWS])
        )
        candidates = [(index, layout) for index, layout in layouts if layout]
        if not candidates:
            self.unread_rows += (
                (row.place, "it is under no known header") for row in sheet.rows if len(row.cells) > 1
            )
            return
        start, layout = candidates[0]
        header = [each.lower() for each in sheet.rows[start].cells]
        self.unused_headers |= {
            cell: None for place, cell in enumerate(sheet.rows[start].cells) if cell and place not in layout
        }

        # The lines of one cell before a header are about the table below it.
        starts = [
            index for index, row in enumerate(sheet.rows) if [each.lower() for each in row.cells] == header
        ]
        tops = [0]
        for earlier, index in pairwise(starts):
            while index - 1 > earlier and sum(map(bool, sheet.rows[index - 1].cells)) == 1:
                index -= 1
            tops.append(index)
        for top, index, end in zip(tops, starts, [*tops[1:], len(sheet.rows)], strict=True):
            if top < index or not top:
                self.sections.append(Section(sheet.rows[index].place, titles=list(sheet.titles)))
            for row in sheet.rows[top:index]:
                self._read_title(row)
            for row in sheet.rows[index + 1 : end]:
                self._read_row(row, layout, len(header))

    def _about_table(self, place: str, field: str, text: str) -> None:
        entries = self.sections[-1].entries
        if not entries or entries[-1].column:
            entries.append(Entry(place, None))
        field = "notes" if field == "description" and field in entries[-1].fields else field
        entries[-1].fields[field] = f"{entries[-1].get(field)}\n{text}".strip()

    def _read_title(self, row: Row) -> None:
        first, *rest = filter(None, row.cells)
        found = _LABELLED.fullmatch(first)
        label, text = found.groups() if found else (first, "")
        field, text = field_of(label), ", ".join(filter(None, [text, *rest]))
        if field == "table" and text:
            self.sections[-1].titles.insert(0, text)
        elif field and text:
            self._about_table(row.place, field, text)
        elif not rest and len(first.split()) <= 3 and not first.endswith("."):
            self.sections[-1].titles.append(first)
        elif not rest:
            self._about_table(
                row.place, "description" if first.endswith(".") and not found else "notes", first
            )

    def _read_row(self, row: Row, layout: Layout, width: int) -> None:
        cells, last = list(row.cells), layout.get(width - 1)
        for place, field in layout.items():
            # An unquoted DECIMAL(10,2) falls into two cells.
            if field == "type" and re.fullmatch(r"[^()]*\(\d+\0\d+\)", "\0".join(cells[place : place + 2])):
                cells[place : place + 2] = [",".join(cells[place : place + 2])]
        if len(cells) > width and last in ("description", "notes", "values"):
            cells[width - 1 :] = [", ".join(cells[width - 1 :])]
        elif len(cells) > width:
            self.unread_rows.append(
                (row.place, "it has more cells than the header; quote the cell with a separator in it")
            )
            return

        fields: dict[str, str] = {}
        for place, field in layout.items():
            text = cells[place] if place < len(cells) else ""
            if text and (field in ("column", "description", "values") or not _EMPTY.fullmatch(text)):
                fields[field] = f"{fields.get(field, '')}\n{text}".strip()
        table, column = (fields.pop(key, "").strip("`\"'[] ") for key in ("table", "column"))
        column = "" if re.fullmatch(r"(?i)[-*\u2013\u2014]|\((table|all)\)", column) else column
        values = [fields.pop("values")] if "values" in fields else []
        is_alone = sum(map(bool, cells)) == 1

        found = _LABELLED.fullmatch(table or column) if is_alone else None
        if found and field_of(found[1]) == "table":
            table, column = found[2], ""
        elif is_alone and (found or len((table or column).split()) > 4):
            self.unread_rows.append((row.place, "it looks like a remark"))
            return
        if table and table.lower() != (self.sections[-1].table or "").lower():
            if self.sections[-1].table:
                self.sections.append(Section(row.place))
            self.sections[-1].table, self.sections[-1].place = table, row.place
        self._add(row.place, column, fields, values, names_table=bool(table))

    def _add(
        self, place: str, column: str, fields: dict[str, str], values: list[str], names_table: bool
    ) -> None:
        entries = self.sections[-1].entries
        last = entries[-1] if entries and entries[-1].column else None
        if last and values and last.values and column in ("", last.column):
            last.values += values
        elif last and values and not column:
            last.values = values
        elif column:
            entries.append(Entry(place, column, fields, values))
        elif values or "type" in fields or not (fields or names_table):
            self.unread_rows.append((place, "it names no column"))
        elif fields:
            entries.append(Entry(place, None, fields))
