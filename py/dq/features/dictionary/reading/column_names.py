"""Finds the columns that the rows of a legacy file mean.

A row may spell a name in its own way ("Order ID"), list several ("lat, lon"), or give a pattern ("q1-q5").
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from dq.features.dictionary.records import Entry

# Punctuation between digits is kept apart, so that q1-5 is not q15.
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
_PUNCTUATION = re.compile(r"[^\w\0]|_")
# R puts an X before a name that starts with a digit.
_X_BEFORE_DIGIT = re.compile(r"^x(?=\d)")
# The remark in "id (PK)" and "price [USD]".
_REMARK = re.compile(r" ?\([^()]*\)$| \[[^\[\]]*\]$")
_LIST_SEPARATOR = re.compile(r",? (?:and|or|&) |[,;/\n]|` +`")
_RANGE_MARK = re.compile(r",? ?(?:\.{2,3}|\u2026),? ?| (?:to|through|thru) |[-\u2013\u2014:]")
_NUMBERED_NAME = re.compile(r"(.*?)(\d{1,9})(\D*)")
# What stands for the changing part of a name: sales_*, sales_<year>, sales_YYYY, item_N.
_PLACEHOLDER = re.compile(
    r"\*+|#+|\.{3}|\u2026|<[^<>]+>|\{[^{}]+\}|\[[^\[\]]+\]"
    r"|(?<![A-Z])(?:X{2,}|N{2,}|Y{4})(?![A-Za-z])|(?<=[a-z_])[NX](?![A-Za-z])|(?<=_)(?:x{2,}|y{4})(?![a-z])"
)
_MAX_PLACEHOLDERS = 3
# Any longer text is no pattern or list of names.
_MAX_NAME_LENGTH = 500
_NAME_LIKE = re.compile(r"[\w.$/-]+( [\w.$/-]+){0,2}\??")


def _comparable(name: str) -> str:
    """Return the name without its case, accents, spaces and punctuation."""
    letters = _BETWEEN_DIGITS.sub("\0", unicodedata.normalize("NFKD", name.casefold()))
    return _X_BEFORE_DIGIT.sub("", _PUNCTUATION.sub("", letters))


class ColumnFinder:
    """Matches the entries of one section with the columns of one table."""

    def __init__(self, column_names: Sequence[str], entries: Sequence[Entry]) -> None:
        self._column_names = column_names
        self._exact = {name.lower(): name for name in column_names} | {name: name for name in column_names}
        # A column that has a row of its own is not what another row's spelling or pattern means.
        self._described = {self._find_exact(entry.column) for entry in entries if entry.column}
        self._by_comparable_name = defaultdict(list)
        for name in column_names:
            self._by_comparable_name[_comparable(name)].append(name)
        self._has_names_with_spaces = any(
            entry.column and " " in entry.column and self._find(entry.column) for entry in entries
        )

    def has(self, name: str) -> bool:
        return self._find_exact(name) is not None

    def resolve(self, entry: Entry) -> list[Entry]:
        """Return a copy of the entry for each column that it means, or the entry itself if there is none."""
        if not entry.column or self.has(entry.column):
            return [entry]
        written = entry.column[:_MAX_NAME_LENGTH]
        for spelling in (written, _REMARK.sub("", written), entry.get("label")):
            if (name := self._find(spelling)) and name not in self._described:
                return [replace(entry, column=name)]

        if names := self._find_several(written):
            return [replace(entry, column=name) for name in names if name not in self._described]
        parts = [part.strip("` ") for part in _LIST_SEPARATOR.split(written)]
        names_by_part = {part: self._find_one_or_several(part) for part in parts if part}
        if len(names_by_part) > 1 and any(names_by_part.values()):
            doubt = "it is one part of a row that names several columns"
            return [
                replace(entry, column=name, name_doubt=None if names else doubt)
                for part, names in names_by_part.items()
                for name in names or [part]
            ]
        if _PLACEHOLDER.search(written):
            return [replace(entry, name_doubt="it may be a pattern for several names")]
        name = _REMARK.sub("", written)
        if not _NAME_LIKE.fullmatch(name) or (" " in name and not self._has_names_with_spaces):
            return [replace(entry, name_doubt="it may be a label or a remark, and not a name")]
        return [entry]

    def _find_exact(self, name: str) -> str | None:
        return self._exact.get(name) or self._exact.get(name.lower())

    def _find(self, written: str) -> str | None:
        comparable_name = _comparable(written)
        similar = self._by_comparable_name.get(comparable_name, []) if comparable_name else []
        return self._find_exact(written) or (similar[0] if len(similar) == 1 else None)

    def _find_one_or_several(self, written: str) -> list[str]:
        name = self._find(written)
        return [name] if name else self._find_several(written)

    def _find_several(self, written: str) -> list[str]:
        written = written.replace("`", "")
        for mark in _RANGE_MARK.finditer(written):
            if names := self._find_range(written[: mark.start()].strip(), written[mark.end() :].strip()):
                return names
        fixed_parts = [_comparable(part) for part in _PLACEHOLDER.split(written)]
        if not 1 < len(fixed_parts) <= _MAX_PLACEHOLDERS + 1 or not any(fixed_parts):
            return []
        pattern = re.compile(".+".join(map(re.escape, fixed_parts)))
        return [name for name in self._column_names if pattern.fullmatch(_comparable(name))]

    def _find_range(self, first: str, last: str) -> list[str]:
        """Return the columns of "q1-q5" or "q1-5" by their numbers, and those of "jan-dec" by their order."""
        start, end = (_NUMBERED_NAME.fullmatch(_comparable(name)) for name in (first, last))
        if start and end and end[1] in ("", start[1]) and start[3] in ("", end[3]):
            return [
                name
                for name in self._column_names
                if (numbered := _NUMBERED_NAME.fullmatch(_comparable(name)))
                and (numbered[1], numbered[3]) == (start[1], end[3])
                and int(start[2]) <= int(numbered[2]) <= int(end[2])
            ]
        first_name, last_name = self._find(first), self._find(last)
        if not first_name or not last_name:
            return []
        order = self._column_names
        names = order[order.index(first_name) : order.index(last_name) + 1]
        # "order-date" is no range if `order` and `date` have rows of their own.
        return list(names) if self._described.isdisjoint(names) else []
