"""Reads the list of allowed values in an entry's `values` field, or in a type such as enum('a', 'b').

A cell holds a list and nothing else, so its values may be any text. Lists in prose are for dq.sentences.
"""

import re
from typing import NamedTuple

from dq.features.dictionary.claims.text import Excerpt
from dq.features.dictionary.records import Entry
from dq.model import names

# "including", "e.g.", "etc.": the list need not be complete.
_OPEN_LIST_WORDING = re.compile(
    r"(?i)\b(includ(es?|ing)|e\.?g\b|such as|for (example|instance)|examples?|etc\b|like|among|common|sample|"
    r"and (so on|more|others)|or others|some of|not limited)|\.\.\.|\u2026"
)
# A list is split at the first of these that occurs in it.
_SEPARATORS = [
    re.compile(pattern)
    for pattern in (
        r"\n",
        r";",
        r"\|",
        r",\s*(?:or |and )?|\s+or\s+",
        r"(?:(?<=['\"])|(?<=nan)) (?=['\"]|nan)",
        r"\s*/\s*",
    )
]
# Text in brackets or quotes, and "n/a": a separator inside it separates nothing.
_UNSPLITTABLE = re.compile(r"""\([^()]*\)|"[^"]*"|(?<!\w)'[^']*'(?!\w)|(?i:\bn/a\b)""")
_WRAPPED_IN_QUOTES = re.compile(r"""^(['"`])(.*)\1$""")
_NOT_A_VALUE = re.compile(r"(?i)null|nan|blank|empty|missing|etc\.?|\.\.\.|\u2026|-+|")
_LEADING_BULLET = re.compile(r"^\s*[-*\u2022]\s+")
# What stands between the code and its meaning in "A = active", "A: active" and "A - active".
_MEANING_SEPARATOR = re.compile(
    r"\s*(?<![<>])=\s*(?=\S)|:\s|(?<=^\w) [-\u2013] (?=\D)|(?<=^\w\w) [-\u2013] (?=\D)"
)
# "A (active)". The code must be short or quoted, because brackets can also be part of a value.
_CODE_WITH_BRACKETED_MEANING = re.compile(r"^(\w{1,3}|['\"].*['\"]) \(.*\)$")

_ENUM_TYPE = re.compile(r"(?is)^enum\s*\((.+)\)")
_ET_CETERA = re.compile(r"(?i)etc\.?|\.\.\.|\u2026")
_CELL_INTRODUCTION = re.compile(r"(?i)^(e\.?g\.?|for example|such as|one of|either|examples?)[:,]? ")
_OUTER_BRACKETS_OR_ET_CETERA = re.compile(r"^[\[{(](.*)[\]})]$|(?<=\S) etc\.?$|\.\.\.$")
# "free text", "see the wiki"
_REMARK = re.compile(
    r"(?i)(any|free|text|string|numeric|number|integer|date|various|n/?a|none|see)( .*)?", re.S
)
# Several words, or "> 0", "1-5" or "1..5".
_PHRASE_OR_RANGE = re.compile(r"[\s<>]|\d ?[-\u2013]|\.\.")


class ValueList(NamedTuple):
    excerpt: Excerpt
    values: list[str]
    # True if the column may hold other values too.
    is_open: bool
    # False if the cell may be a remark or a range, and no list at all.
    is_definite: bool


def list_in_field(entry: Entry) -> ValueList | None:
    """Return the list in the entry's `values`, else the one in a type such as enum('a', 'b')."""
    cells = entry.values or _ENUM_TYPE.findall(entry.get("type"))
    excerpt = Excerpt("values", ", ".join(cells))
    if entry.has_parsed_values:
        return ValueList(excerpt, list(dict.fromkeys(cells)), is_open=False, is_definite=True)
    if not cells:
        return None
    if len(cells) == 1:
        return _list_in_one_cell(excerpt)

    # The values may be a small table inside the dictionary, with a header such as "Status code".
    header_words = set(names.split_words(cells[0])) - set(names.split_words(entry.column or ""))
    value_cells = cells[1:] if header_words in ({"name"}, {"value"}, {"code"}) else cells
    values = _clean([_strip_meaning(cell) for cell in value_cells])
    return ValueList(excerpt, values, is_open=any(map(_ET_CETERA.fullmatch, cells)), is_definite=True)


def _list_in_one_cell(cell: Excerpt) -> ValueList:
    text = _CELL_INTRODUCTION.sub("", cell.text)
    parts = _split_list(_OUTER_BRACKETS_OR_ET_CETERA.sub(r"\1", text))
    values = _clean([_strip_meaning(part) for part in parts])
    # A list of one is as likely to be a remark or a range as a value.
    is_remark = _REMARK.fullmatch(text) or (len(values) == 1 and _PHRASE_OR_RANGE.search(text))
    is_open = bool(_OPEN_LIST_WORDING.search(cell.text))
    return ValueList(cell, values, is_open, is_definite=not is_remark)


def _split_list(text: str) -> list[str]:
    # Hide what must not be split behind filler of the same length, so that positions stay the same.
    masked = _UNSPLITTABLE.sub(lambda match: match[0][0] + "x" * (len(match[0]) - 2) + match[0][-1], text)
    for separator in _SEPARATORS:
        if matches := list(separator.finditer(masked)):
            starts = [0, *(match.end() for match in matches)]
            ends = [*(match.start() for match in matches), len(text)]
            return [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return [text]


def _strip_meaning(text: str) -> str:
    """Return a listed value without its bullet or its explanation: "A = active" gives "A"."""
    code = _MEANING_SEPARATOR.split(_LEADING_BULLET.sub("", text).strip())[0]
    return _CODE_WITH_BRACKETED_MEANING.sub(r"\1", code)


def _clean(raw_values: list[str]) -> list[str]:
    """Unquote the values, and drop duplicates and words such as "null" and "etc."."""
    unquoted = (_WRAPPED_IN_QUOTES.sub(r"\2", value.strip()) for value in raw_values)
    return [value for value in dict.fromkeys(unquoted) if not _NOT_A_VALUE.fullmatch(value)]
