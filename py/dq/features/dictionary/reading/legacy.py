"""From the rows of a legacy file to sections of entries. Every row is read, or counted as not read."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from dq.features.dictionary.reading.headers import Layout, field_of, layout_of
from dq.features.dictionary.reading.sheets import HEAD_ROWS, read_sheets
from dq.features.dictionary.records import Entry, Row, Section, Sheet
from dq.model.errors import DqError
from dq.model.words import shorten

_NO_HEADER = "it is under no known header"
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

    def _headers(self, rows: list[Row]) -> dict[int, Layout | None]:
        """By row. A Markdown table of something else has a header too, with no layout."""
        found: dict[int, Layout | None] = {}
        last: set[str] = set()
        for index, row in enumerate(rows):
            if row.role == "prose" or (not found and not row.role and index >= HEAD_ROWS):
                continue
            words = {each.lower() for each in row.cells if each}
            layout = (
                layout_of(row.cells, self._mapping)
                if row.role or max(map(len, words)) < 60 or not found
                else None
            )
            # A row on a column called `name` or `description` must not pass for a new header.
            is_plain = (
                bool(layout)
                and 3 * len(layout or ()) >= 2 * len(words)
                and words.isdisjoint({"name", "item"})
            )
            is_new = layout and (not found or words == last or (is_plain and "column" in layout.values()))
            if row.role or (is_new and not (found and rows[max(found)].role)):
                found[index], last = layout, words
        return found

    def _read(self, sheet: Sheet) -> None:
        rows, headers = sheet.rows, self._headers(sheet.rows)
        earlier = {
            (each.column or "").lower(): each for section in self.sections[-1:] for each in section.entries
        }
        if (
            sheet.titles
            and headers
            and rows[min(headers)].role
            and (column := earlier.get(sheet.titles[0].lower()))
        ):
            # Under a heading that names a column stand its values.
            column.values += (row.cells[0] for row in rows if not row.role)
            return
        if not headers:
            self.unread_rows += ((row.place, _NO_HEADER) for row in rows if len(row.cells) > 1)
            return

        # The lines of one cell before a header are about the table below it.
        tops = [0]
        for above, index in pairwise(headers):
            while index - 1 > above and sum(map(bool, rows[index - 1].cells)) == 1:
                index -= 1
            tops.append(index)
        for top, (index, layout), end in zip(tops, headers.items(), [*tops[1:], len(rows)], strict=True):
            if top < index or not top or rows[index].role or self.sections[-1].table:
                self.sections.append(Section(rows[index].place, titles=list(sheet.titles)))
            for row in rows[top:index]:
                self._read_title(row)
            for row in rows[index + 1 : end]:
                if row.role == "prose":
                    self._read_title(row)
                elif layout:
                    self._read_row(row, layout, len(rows[index].cells))
                else:
                    self.unread_rows.append((row.place, _NO_HEADER))
            if layout:
                self.unused_headers |= {
                    each: None for place, each in enumerate(rows[index].cells) if each and place not in layout
                }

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
        elif found and field_of(found[1]):
            self._read_title(row)
            return
        elif is_alone and (found or len(table.split()) > 4 or " " in column):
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
        elif (
            last
            and not names_table
            and list(fields) == ["description"]
            and fields["description"][0].islower()
        ):
            last.fields["description"] = f"{last.get('description')} {fields['description']}"
        elif values or "type" in fields or not (fields or names_table):
            self.unread_rows.append((place, "it names no column"))
        elif fields:
            entries.append(Entry(place, None, fields))
