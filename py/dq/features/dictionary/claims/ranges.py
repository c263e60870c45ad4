"""Reads the lower and upper bounds that an entry puts on a number or a date.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from dq.features.dictionary.claims.text import (
    CONDITION,
    HEDGE,
    Excerpt,
    is_about_something_else,
    is_limited,
    sentences,
)
from dq.features.dictionary.claims.units import is_unit
from dq.features.dictionary.records import Entry
from dq.model import names

# "2024-01-31", "-5", "$1,000.50", "zero"
_LITERAL = r"(?:\d{4}-\d\d-\d\d|[-+]?[$€£]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|zero|one(?! of))"
# A literal that is not part of a word, a time or a longer number. Its one group captures the literal.
_VALUE = rf"(?<![\w.,/:])({_LITERAL})(?![\w/:]|[.,]\d)(?: ?%)?"
_NOT = r"(?:never|not|no|cannot|can't|won't|doesn't)(?: (?:be|is|go|goes|falls?|drops?))?"
_ABOVE = "(?:more than|greater than|higher than|larger than|above|over|exceeds?|after|later than)"
_BELOW = "(?:less than|lower than|smaller than|fewer than|below|under|before|earlier than)"
_AT_LEAST = (
    rf"{_NOT} {_BELOW}|at least|(?:greater|more) than or equal to|>=|\u2265"
    r"|min(?:imum)?(?: value)?(?: of| is|:| ?=)?|on or after"
)
_AT_MOST = (
    rf"{_NOT} {_ABOVE}|at most|less than or equal to|<=|\u2264"
    r"|max(?:imum)?(?: value)?(?: of| is|:| ?=)?|up to|capped at|limited to|on or before"
)


class _BoundWording(NamedTuple):
    """One way to state a bound, such as "at least 5" for an inclusive minimum."""

    pattern: re.Pattern[str]
    # "min" or "max"
    end: str
    is_inclusive: bool


def _comparison(phrases: str) -> re.Pattern[str]:
    """Return a pattern for one of the phrases followed by a value, such as "at least 5"."""
    return re.compile(rf"(?i)(?<![\w<>=-])(?:{phrases}) ?{_VALUE}")


def _sign_or_zero(sign: str, opposite_sign: str, comparatives: str) -> re.Pattern[str]:
    """Return a pattern for wording such as "non-negative", "0 or more" and "positive or zero"."""
    return re.compile(
        rf"(?i)\b(?:non-? ?{opposite_sign}|{_NOT} {opposite_sign}"
        rf"|(?:zero|0) or (?:{comparatives}|{sign})(?! \w)|{sign} or zero)\b"
    )


def _strict_sign(sign: str) -> re.Pattern[str]:
    """Return a pattern for wording such as "always positive" and "a positive integer"."""
    return re.compile(
        rf"(?i)\b(?:(?:always|must be|should be|strictly) {sign}|^{sign}(?= integer| number| whole|\.?$)"
        rf"|^an? {sign} (?:integer|number|whole))\b(?! (?:or|if|when|for|means|indicates))"
    )


# The inclusive wordings come first, because "never less than 5" contains "less than 5".
_COMPARISONS = [
    _BoundWording(_comparison(_AT_LEAST), "min", is_inclusive=True),
    _BoundWording(_comparison(_AT_MOST), "max", is_inclusive=True),
    _BoundWording(_comparison(f"{_ABOVE}|>"), "min", is_inclusive=False),
    _BoundWording(_comparison(f"{_BELOW}|<"), "max", is_inclusive=False),
]
_BOUNDS_AT_ZERO = [
    _BoundWording(_sign_or_zero("positive", "negative", "more|greater|higher"), "min", is_inclusive=True),
    _BoundWording(_strict_sign("positive"), "min", is_inclusive=False),
    _BoundWording(_sign_or_zero("negative", "positive", "less|lower"), "max", is_inclusive=True),
    _BoundWording(_strict_sign("negative"), "max", is_inclusive=False),
]
# "between 1 and 5", "1 (worst) to 5", "1-5", "1..5", "[1, 5]"
_INTERVAL = re.compile(
    rf"(?i)\bbetween {_VALUE}(?: \w+)? and {_VALUE}"
    rf"|(?<!-){_VALUE}(?: \(\w+\))?(?: to | through | ?\.\. ?| ?[-\u2013\u2014] ?){_VALUE}(?!-\d)"
    rf"|\[{_VALUE}, ?{_VALUE}\]"
)
_LONE_VALUE = re.compile(_VALUE)
# "or 99 if not answered", "; 0 means none"
_SPECIAL_VALUE = re.compile(
    rf"(?i)(?:\bor |[;,(] ?|^){_VALUE} ?(?:=|means|if|for|when|indicates|denotes|marks)(?!\w)"
)
_LIST_SEPARATOR = re.compile(r"[;|\n]|,(?!\d{3}\b)")
_QUOTED_TEXT = re.compile(r"""\"[^"]*"|(?<!\w)'[^']*'(?!\w)""")
_ZEROS_BY_SUFFIX = {"k": 3, "thousand": 3, "million": 6, "billion": 9}
# "10k", "1.5 million"
_ABBREVIATED_NUMBER = re.compile(
    rf"(?i)(?<![\w.,])(\d{{1,9}}(?:\.\d{{1,9}})?) ?({'|'.join(_ZEROS_BY_SUFFIX)})\b"
)
_DIGITS_BY_WORD = {"zero": "0", "one": "1"}
_NUMBER_DECORATION = re.compile(r"[$€£,+]")
_DATE_HYPHEN = re.compile(r"(?<=\d)-")
_YEAR = re.compile(r"(19|20)\d\d")

# What may come before a bound on the column itself: the start of a clause, "must be", "ranges from".
# {column} is filled in with the words of the column's name.
_COLUMN_LEAD_IN_TEMPLATE = r"""(?ix)(
    (^|[,;:(]|\s[-\u2013]\s|\band|\bbut)\s*((the\ )?(values?|it|this|{column})\s*)?(is|are)?\s*(in|from|of)?
    | \b(must|should|will|can|may|shall)(\ always)?(\ (be|lie|fall))?
    | \b(always|rang(e|es|ing)|scale|scored?|rated|rating|percent(age)?|fraction|number|integer|values?)
      (\ (of|is|from|in))?:?
)\s*$"""
# A bound that starts with one of these, such as "never above 5", needs no lead-in.
_EMPHATIC_WORD = re.compile(r"(?i)never|cannot|can't|won't|doesn't|capped")

# The next four match the start of the text that comes after a bound.
# "4-6 digits" bounds the length of a value, and not the value.
_UNIT_OF_LENGTH = re.compile(r"(?i)[ -](digits?|decimals?|places|char(acter)?s?|letters|words|significant)\b")
# "above 100 means growth" explains some values, and bounds nothing.
_EXPLANATION = re.compile(r"(?i) (means|indicates?|is|are|if|=)\b")
# ", but never above 5" adds a second bound, and is no exception to the first.
_BUT_ANOTHER_BOUND = re.compile(r"(?i)^,? but (never|not|no|at)")
# The end of the phrase, either at once or after one more word, which the group captures.
_END_OF_PHRASE = re.compile(
    r"(?i)(?: (\w+))??\s*(?:$|[.,;:()/]|(?:and|but|or|inclusive|exclusive|per|in|where|with)\b)"
)

_OPERATORS = {("min", True): ">=", ("min", False): ">", ("max", True): "<=", ("max", False): "<"}


class Bound(NamedTuple):
    value: str
    is_inclusive: bool = True


class RangeClaim(NamedTuple):
    excerpt: Excerpt
    # The keys are "min" and "max". It is empty if dq could not read the field.
    bounds: dict[str, Bound]
    # False if the range may be about something other than the column's values. The data then decides.
    is_definite: bool = True
    # True if the claim covers only some rows, as in "for refunds, must be < 0".
    is_conditional: bool = False

    def __str__(self) -> str:
        return " and ".join(
            f"{_OPERATORS[end, bound.is_inclusive]} {bound.value}" for end, bound in self.bounds.items()
        )


def range_claims(entry: Entry) -> list[RangeClaim]:
    """Return the ranges in the entry's fields and prose. Of two with the same bounds, keep the first."""
    claims = list(_ranges_in_fields(entry))
    for sentence in sentences(entry):
        if not HEDGE.search(sentence.text) and (claim := _RangeReader(sentence, entry.column or "").read()):
            claims.append(claim)
    return list({str(claim): claim for claim in reversed(claims)}.values())


def special_values(entry: Entry) -> list[str]:
    """Return the numbers that have a meaning of their own, like 99 in "1 to 5, or 99 if not answered"."""
    return [
        _parse_bound(literal).value
        for sentence in sentences(entry)
        for literal in _SPECIAL_VALUE.findall(sentence.text)
    ]


def _ranges_in_fields(entry: Entry) -> Iterator[RangeClaim]:
    text_by_end = {end: entry.get(end) for end in ("min", "max") if entry.get(end)}
    if text_by_end:
        excerpt = Excerpt("range", ", ".join(f"{end} {text}" for end, text in text_by_end.items()))
        matches = {end: _LONE_VALUE.fullmatch(text) for end, text in text_by_end.items()}
        bounds = {end: _parse_bound(match[1]) for end, match in matches.items() if match}
        yield RangeClaim(excerpt, bounds if all(matches.values()) else {})

    if text := entry.get("range"):
        claim = _RangeReader(Excerpt("range", text[:200])).read()
        yield claim._replace(is_definite=True) if claim else RangeClaim(Excerpt("range", text), {})

    # People also write a range such as "1-5" where the allowed values belong.
    has_one_value = (
        len(entry.values) == 1 and not entry.has_parsed_values and not _LIST_SEPARATOR.search(entry.values[0])
    )
    if has_one_value and (claim := _RangeReader(Excerpt("values", entry.values[0][:200])).read()):
        yield claim


class _RangeReader:
    """Reads the range in one sentence or field. Only a sentence needs the name of its column."""

    def __init__(self, excerpt: Excerpt, column_name: str = "") -> None:
        self._excerpt = excerpt
        self._column_name = column_name
        # Quoted text such as "5-10" is a label, and not a range.
        text = _QUOTED_TEXT.sub('""', excerpt.text).replace("`", "")
        self._text = _ABBREVIATED_NUMBER.sub(_expand_number, text)

    def read(self) -> RangeClaim | None:
        intervals = [match for match in _INTERVAL.finditer(self._text) if not self._is_about_length(match)]
        if not intervals:
            return self._read_separate_bounds()
        # Several intervals in one sentence are labels, or the parts of a scale.
        return self._read_interval(intervals[0]) if len(intervals) == 1 else None

    def _read_interval(self, match: re.Match[str]) -> RangeClaim | None:
        is_inclusive = "exclusive" not in self._text.lower()
        low, high = (_parse_bound(literal, is_inclusive) for literal in match.groups() if literal)
        if _as_number(low) >= _as_number(high):
            return None
        # "Visits between 2019 and 2021" names a period, unless the column itself holds years.
        are_years = _YEAR.fullmatch(low.value) and _YEAR.fullmatch(high.value)
        may_hold_years = not self._column_name or names.contains_any_phrase(
            self._column_name, "year yr fy vintage season"
        )
        if are_years and not may_hold_years:
            return None
        is_called_scale = self._text_after(match).startswith((" scale", " range", " star"))
        says_between = match[0].lower().startswith("between")
        is_definite = is_called_scale or (
            self._ends_phrase(match) and (self._is_about_column(match) or says_between)
        )
        return RangeClaim(self._excerpt, {"min": low, "max": high}, is_definite, self._is_conditional(match))

    def _read_separate_bounds(self) -> RangeClaim | None:
        """Read bounds that are stated one at a time, such as "at least 1" and "never negative"."""
        bounds: dict[str, Bound] = {}
        is_conditional = False
        # Several wordings can match up to the same value, and only the first of them counts.
        matched_end_offsets = set()
        for pattern, end, is_inclusive in _COMPARISONS:
            for match in pattern.finditer(self._text):
                if match.end() not in matched_end_offsets and self._is_bound(match):
                    bounds.setdefault(end, _parse_bound(match[1], is_inclusive))
                    is_conditional |= self._is_conditional(match)
                matched_end_offsets.add(match.end())
        for pattern, end, is_inclusive in _BOUNDS_AT_ZERO:
            sign = pattern.search(self._text)
            if sign and not is_about_something_else(self._text_before(sign), self._column_name):
                bounds.setdefault(end, Bound("0", is_inclusive))
                is_conditional |= self._is_conditional(sign)
        return RangeClaim(self._excerpt, bounds, is_conditional=is_conditional) if bounds else None

    def _is_bound(self, comparison: re.Match[str]) -> bool:
        """Return whether a comparison such as "above 100" bounds the column's values."""
        if _EXPLANATION.match(self._text_after(comparison)) or self._is_about_length(comparison):
            return False
        is_complete = self._ends_phrase(comparison) or self._is_conditional(comparison)
        return is_complete and self._is_about_column(comparison)

    def _is_about_length(self, match: re.Match[str]) -> bool:
        return bool(_UNIT_OF_LENGTH.match(self._text, match.end()))

    def _is_about_column(self, match: re.Match[str]) -> bool:
        before = self._text_before(match)
        column_words = "[ _]".join(map(re.escape, names.split_words(self._column_name))) or "it"
        has_lead_in = re.search(_COLUMN_LEAD_IN_TEMPLATE.format(column=column_words), before[-80:])
        is_emphatic = _EMPHATIC_WORD.match(match[0]) or before.lower().endswith(("does ", "do "))
        return bool(has_lead_in or is_emphatic) and not is_about_something_else(before, self._column_name)

    def _is_conditional(self, match: re.Match[str]) -> bool:
        after = self._text_after(match)
        # In "at most 5 in EUR", "in" introduces a unit and not a condition.
        if CONDITION.match(after.lstrip(" ,")) and not after.startswith(" in "):
            return True
        return is_limited(self._text_before(match), _BUT_ANOTHER_BOUND.sub("", after))

    def _ends_phrase(self, match: re.Match[str]) -> bool:
        """Return whether the phrase ends after the number, or after a unit or a word for the column.

        In "at least 2 orders a month" it goes on, so the 2 is not a value of the column.
        """
        end_of_phrase = _END_OF_PHRASE.match(self._text_after(match))
        if not end_of_phrase:
            return False
        next_word = (end_of_phrase[1] or "").lower()
        if not next_word or is_unit(next_word):
            return True
        words_for_column = (
            *names.split_words(self._column_name),
            *names.split_words(self._text_before(match)),
        )
        return names.singular(next_word) in map(names.singular, words_for_column)

    def _text_before(self, match: re.Match[str]) -> str:
        return self._text[: match.start()]

    def _text_after(self, match: re.Match[str]) -> str:
        return self._text[match.end() :]


def _expand_number(abbreviated: re.Match[str]) -> str:
    digits, suffix = abbreviated.groups()
    return f"{Decimal(digits).scaleb(_ZEROS_BY_SUFFIX[suffix.lower()]):f}"


def _parse_bound(literal: str, is_inclusive: bool = True) -> Bound:
    return Bound(_DIGITS_BY_WORD.get(literal.lower()) or _NUMBER_DECORATION.sub("", literal), is_inclusive)


def _as_number(bound: Bound) -> float:
    """Return a number to compare the bound by. The date 2024-01-31 gives 20240131."""
    return float(_DATE_HYPHEN.sub("", bound.value))
