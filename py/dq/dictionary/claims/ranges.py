"""Bounds on numbers and dates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq import names
from dq.dictionary.claims.text import CONDITION, HEDGE, Said, sentences
from dq.dictionary.records import Entry

_NUMBER = r"(?:\d{4}-\d\d-\d\d|[-+]?[$€£]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|zero|one(?! of))"
_POINT = rf"(?<![\w.,/:])({_NUMBER})(?![\w/:]|[.,]\d)(?: ?%)?"
_BOTH = re.compile(
    rf"(?i)\bbetween {_POINT}(?: \w+)? and {_POINT}|(?<!-){_POINT}(?: \(\w+\))?(?: to | through "
    rf"| ?\.\. ?| ?[-\u2013\u2014] ?){_POINT}(?!-\d)"
    rf"|\[{_POINT}, ?{_POINT}\]"
)
_NOT = r"(?:never|not|no|cannot|can't|won't|doesn't)(?: (?:be|is|go|goes|falls?|drops?))?"
_ABOVE, _BELOW = (
    "(?:more than|greater than|higher than|larger than|above|over|exceeds?|after|later than)",
    "(?:less than|lower than|smaller than|fewer than|below|under|before|earlier than)",
)
# The end that each phrase bounds, and whether the bound itself is allowed. Negations come first.
_ONE_END = [
    (re.compile(rf"(?i)(?<![\w<>=-])(?:{words}) ?{_POINT}"), end, is_allowed)
    for words, end, is_allowed in (
        (
            rf"{_NOT} {_BELOW}|at least|(?:greater|more) than or equal to|>=|\u2265"
            r"|min(?:imum)?(?: value)?(?: of| is|:| ?=)?|on or after",
            "min",
            True,
        ),
        (
            rf"{_NOT} {_ABOVE}|at most|less than or equal to|<=|\u2264|max(?:imum)?(?: value)?(?: of"
            r"| is|:| ?=)?|up to|capped at|limited to|on or before",
            "max",
            True,
        ),
        (rf"{_ABOVE}|>", "min", False),
        (rf"{_BELOW}|<", "max", False),
    )
]
_SIGNS = [
    (
        re.compile(
            rf"(?i)\b(?:non-? ?negative|{_NOT} negative|(?:zero|0) or (?:more|greater|positive|higher)(?! \w)"
            r"|positive or zero)\b"
        ),
        True,
    ),
    (
        re.compile(
            r"(?i)\b(?:(?:always|be|strictly) positive|^positive(?= integer| number| whole|\.?$)"
            r"|a positive (?:integer|number|whole))\b(?! (?:or|if|when|for))"
        ),
        False,
    ),
]
# What may stand before a bound, in its clause, if it is a bound on this column.
_OWN = r"""(?ix)(
    (^|[,;:(]|\s[-\u2013]\s|\band|\bbut)\s*((the\ )?(values?|it|this|{name})\s*)?(is|are)?\s*(in|from|of)?
    | \b(must|should|will|can|may|shall)(\ always)?(\ (be|lie|fall))?
    | \b(always|rang(e|es|ing)|scale|scored?|rated|rating|percent(age)?|fraction|number|integer|values?)
      (\ (of|is|from|in))?:?
)\s*$"""


class Bound(NamedTuple):
    value: str
    is_allowed: bool = True


class Range(NamedTuple):
    said: Said
    # By "min" and "max". Empty if the field could not be read.
    bounds: dict[str, Bound]
    # If not, it may be about something else, and the data must say.
    is_firm: bool = True
    is_conditional: bool = False

    def __str__(self) -> str:
        signs = {("min", True): ">=", ("min", False): ">", ("max", True): "<=", ("max", False): "<"}
        return " and ".join(
            f"{signs[end, each.is_allowed]} {each.value}" for end, each in self.bounds.items()
        )


def _bound(text: str, is_allowed: bool = True) -> Bound:
    return Bound({"zero": "0", "one": "1"}.get(text.lower()) or re.sub(r"[$€£,+]", "", text), is_allowed)


def ranges(entry: Entry) -> list[Range]:
    found = []
    if ends := {end: entry.get(end) for end in ("min", "max") if entry.get(end)}:
        points = {end: re.fullmatch(_POINT, text) for end, text in ends.items()}
        bounds = (
            {end: _bound(each[1]) for end, each in points.items() if each} if all(points.values()) else {}
        )
        found.append(Range(Said("range", ", ".join(f"{end} {text}" for end, text in ends.items())), bounds))
    if text := entry.get("range"):
        found += [each._replace(is_firm=True) for each in _read(Said("range", text), "")] or [
            Range(Said("range", text), {})
        ]
    if len(entry.values) == 1 and not entry.is_listed:
        found += _read(Said("values", entry.values[0]), "")
    for said in sentences(entry):
        found += () if HEDGE.search(said.text) else _read(said, entry.column or "")
    return list({str(each): each for each in reversed(found)}.values())


def _read(said: Said, column: str) -> Iterator[Range]:
    # What is quoted is a label.
    text = re.sub(r"""\"[^"]*"|(?<!\w)'[^']*'(?!\w)""", '""', said.text).replace("`", "")
    own = re.compile(_OWN.format(name="[ _]".join(map(re.escape, names.words(column))) or "it"))

    def is_own(found: re.Match[str]) -> bool:
        is_emphatic = re.match(
            r"(?i)never|cannot|can't|capped|always|strictly|non-? ?negative|a positive", found[0]
        )
        return bool(is_emphatic or own.search(text[: found.start()][-80:]))

    def is_conditional(found: re.Match[str]) -> bool:
        return bool(
            CONDITION.match(text[found.end() :].lstrip(" ,")) and not re.match(" in ", text[found.end() :])
        )

    both = list(_BOTH.finditer(text))
    # Several ranges are labels, or parts of a scale.
    if len(both) == 1:
        (found,) = both
        low, high = (_bound(each) for each in found.groups() if each)
        is_last = re.match(r"(?i)( \w+){0,2}\s*($|[.,;:()]|inclusive)", text[found.end() :])
        if _order(low) < _order(high):
            is_firm = is_own(found) or (
                found[0].lower().startswith("between")
                and re.match(r"\s*($|[.,;()]|inclusive)", text[found.end() :])
            )
            is_allowed = "exclusive" not in text.lower()
            bounds = {"min": low._replace(is_allowed=is_allowed), "max": high._replace(is_allowed=is_allowed)}
            yield Range(said, bounds, bool(is_firm and is_last), is_conditional(found))
    if both:
        return

    bounds, taken, conditional = {}, set(), False
    for pattern, end, is_allowed in _ONE_END:
        for found in pattern.finditer(text):
            # In "at least 2 orders a month", the number is not the value's.
            stands_alone = re.match(
                r"(?i)( \w+)?\s*($|[.,;:()]|and\b|but\b)", text[found.end() :]
            ) or is_conditional(found)
            is_meaning = re.match(r"(?i) (means|indicates?|is|are|if|=)\b", text[found.end() :])
            if found.end() not in taken and stands_alone and not is_meaning and is_own(found):
                bounds.setdefault(end, _bound(found[1], is_allowed))
                conditional |= is_conditional(found)
            taken.add(found.end())
    for pattern, is_allowed in _SIGNS:
        if sign := pattern.search(text):
            bounds.setdefault("min", Bound("0", is_allowed))
            conditional |= is_conditional(sign)
    if bounds:
        yield Range(said, bounds, True, conditional)


def _order(bound: Bound) -> float:
    return float(re.sub(r"(?<=\d)-", "", bound.value))
