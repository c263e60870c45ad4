"""Rewrites the bounds of a legacy file in plain form: 0,5 as 0.5, and 1 Feb 2024 as 2024-02-01.

"1.250" and "01/02/2024" can each be read in two ways. The file's other numbers and dates tell which is meant.
If they do not, the bound stays as it is, and its entry gets an ambiguity.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal

from dateutil import parser as date_parser

from dq.features.dictionary.records import Entry, Sheet

_BOUND_FIELDS = ("min", "max", "range")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DATE = (
    r"\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?"
    rf"|\d\d?/\d\d?/{_YEAR}|\d\d?-\d\d?-{_YEAR}|\d\d?\. ?\d\d?\. ?{_YEAR}"
    rf"|{_DAY}[- ]?(?:of )?{_MONTH},?[- ]?{_YEAR}|{_MONTH} {_DAY},? \d{{4}}"
)
_MIDNIGHT = r"[ T](?:0?0:00(?::00)?|12:00(?::00)? AM)(?![\d:.+Z])"
_NUMBER = r"\d{1,3}(?:[ '\u2019\u202f]\d{3}(?!\d))+(?:[.,]\d+)?|[.,]?\d+(?:[.,]\d+)*(?:e[-+]?\d\d?(?!\d))?"
# A date or a number that is no part of a word or a time. The second dot of "1..5" starts no number.
_LITERAL = re.compile(
    rf"(?i)(?<![\w:/])(?:(?P<date>{_DATE})(?:{_MIDNIGHT})?(?!\d)|(?!(?<=\.)\.)(?P<number>{_NUMBER})(?![\d:/]))"
)
# The pattern of a number, by its decimal mark. Indian numbers have groups of two digits, as in 1,00,000.
_NUMBER_BY_DECIMAL_MARK = {
    ".": re.compile(r"(?i)([1-9]\d{0,2}(,\d\d)*(,\d{3})+|\d*)(\.\d+)?(e[-+]?\d+)?"),
    ",": re.compile(r"(?i)([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?(e[-+]?\d+)?"),
}
_DIGIT_GROUP_SPACE = re.compile(r"[ '\u2019\u202f]")
_TWO_SMALL_NUMBERS = re.compile(r"\d\d?[-/]\d\d?[-/]")
# In a range such as "[0,100]", the only comma separates the two bounds.
_COMMA_BETWEEN_BOUNDS = re.compile(r"^([\[(]? ?-?[\d.]+),(-?[\d.]+ ?[\])]?)$")
_CURRENCY = re.compile(r"(?<![A-Za-z])(?:[$€£¥] ?(?=-?[\d.,])|(?<=\d) ?[$€£¥])")
# "(1.5)", "1.5-"
_ACCOUNTING_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")
_MINUS_SIGN = re.compile(r"\u2212|^\u2013(?=\d)")

# What a literal means under each convention that can read it. A number's conventions are its decimal mark,
# "." or ",", and a date's are "day first" and "month first".
Readings = dict[str, str]


def rewrite_bounds(entries: Sequence[Entry], sheets: Sequence[Sheet]) -> None:
    """Rewrite the entries' bounds, and set their `ambiguities` and `has_decimal_comma`."""
    typed_numbers = frozenset[str]().union(*(sheet.typed_numbers for sheet in sheets))
    bounds = [
        (entry, field, _tidy(field, text))
        for entry in entries
        for field in _BOUND_FIELDS
        if (text := entry.get(field)) and text not in typed_numbers
    ]
    bound_texts = [text for _, _, text in bounds]
    prose = [entry.get(field) for entry in entries for field in ("description", "notes")]

    # Spreadsheets separate cells by semicolons where the comma is the decimal mark. In any other file,
    # the "1,2" of a sentence is more likely a list.
    has_semicolons = any(sheet.separator == ";" for sheet in sheets)
    decimal_marks = _conventions_shown(bound_texts, "number", _read_number) or (
        _conventions_shown(prose, "number", _read_number) if has_semicolons else {"."}
    )
    date_orders = _conventions_shown([*bound_texts, *prose], "date", _read_date)

    for entry in entries:
        entry.has_decimal_comma = decimal_marks == {","}
    for entry, field, text in bounds:
        _rewrite_field(entry, field, text, decimal_marks | date_orders)


def _tidy(field: str, text: str) -> str:
    text = _CURRENCY.sub("", _MINUS_SIGN.sub("-", text))
    if field == "range":
        return _COMMA_BETWEEN_BOUNDS.sub(r"\1, \2", text)
    return _ACCOUNTING_NEGATIVE.sub(r"-\1\2", text)


def _conventions_shown(texts: Iterable[str], group: str, read: Callable[[str], Readings]) -> set[str]:
    """Return the conventions of the numbers or dates that can be read under only one."""
    literals = {match[group] for text in texts for match in _LITERAL.finditer(text) if match[group]}
    return {convention for readings in map(read, literals) if len(readings) == 1 for convention in readings}


def _rewrite_field(entry: Entry, field: str, text: str, file_conventions: Collection[str]) -> None:
    def plain_form(literal: re.Match[str]) -> str:
        readings = _read_date(literal["date"]) if literal["date"] else _read_number(literal["number"])
        supported = [value for convention, value in readings.items() if convention in file_conventions]
        values = list(dict.fromkeys(supported or readings.values()))
        if len(values) > 1:
            entry.ambiguities.setdefault(
                field, f"{literal[0]} can mean {values[0]} or {values[1]}; write the one that is meant"
            )
        return values[0] if len(values) == 1 else literal[0]

    rewritten = _LITERAL.sub(plain_form, text)
    if field not in entry.ambiguities:
        entry.fields[field] = rewritten


def _read_number(text: str) -> Readings:
    text = _DIGIT_GROUP_SPACE.sub("", text)
    readings = {}
    for decimal_mark, group_mark in ((".", ","), (",", ".")):
        if _NUMBER_BY_DECIMAL_MARK[decimal_mark].fullmatch(text):
            digits = f"{Decimal(text.replace(group_mark, '').replace(decimal_mark, '.')):f}"
            readings[decimal_mark] = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return readings


def _read_date(text: str) -> Readings:
    if not _TWO_SMALL_NUMBERS.match(text):
        # With the year first or a month's name the order is plain, and with dots the day comes first.
        with suppress(ValueError):
            day = date_parser.parse(text.replace(". ", "."), dayfirst=not text[:4].isdigit())
            return dict.fromkeys(("day first", "month first"), day.date().isoformat())
        return {}
    first, second, _ = map(int, re.split("[-/]", text))
    readings = {}
    for order, month in (("day first", second), ("month first", first)):
        with suppress(ValueError):
            day = date_parser.parse(text, dayfirst=order == "day first")
            # The parser falls back on another order if this one gives no date.
            if day.month == month and day.day == first + second - month:
                readings[order] = day.date().isoformat()
    return readings
