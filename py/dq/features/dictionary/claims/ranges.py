"""Bounds on numbers and dates."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from dq.features.dictionary.claims.text import CONDITION, HEDGE, Said, is_limited, is_of_another, sentences
from dq.features.dictionary.claims.units import is_unit
from dq.features.dictionary.records import Entry
from dq.model import names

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
    (re.compile(f"(?i){pattern}"), end, is_allowed)
    for end, sign, other, more in (
        ("min", "positive", "negative", "more|greater|higher"),
        ("max", "negative", "positive", "less|lower"),
    )
    for pattern, is_allowed in (
        (
            rf"\b(?:non-? ?{other}|{_NOT} {other}|(?:zero|0) or (?:{more}|{sign})(?! \w)|{sign} or zero)\b",
            True,
        ),
        (
            rf"\b(?:(?:always|must be|should be|strictly) {sign}|^{sign}(?= integer| number| whole|\.?$)"
            rf"|^an? {sign} (?:integer|number|whole))\b(?! (?:or|if|when|for|means|indicates))",
            False,
        ),
    )
]
_SEVERAL = re.compile(r"[;|\n]|,(?!\d{3}\b)")
_ZEROS = {"k": 3, "thousand": 3, "million": 6, "billion": 9}
_LARGE = re.compile(rf"(?i)(?<![\w.,])(\d{{1,9}}(?:\.\d{{1,9}})?) ?({'|'.join(_ZEROS)})\b")
_OF_SPELLING = re.compile(r"(?i)[ -](digits?|decimals?|places|char(acter)?s?|letters|words|significant)\b")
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
        found += [each._replace(is_firm=True) for each in _read(Said("range", text[:200]), "")] or [
            Range(Said("range", text), {})
        ]
    if len(entry.values) == 1 and not entry.is_listed and not _SEVERAL.search(entry.values[0]):
        found += _read(Said("values", entry.values[0][:200]), "")
    for said in sentences(entry):
        found += () if HEDGE.search(said.text) else _read(said, entry.column or "")
    return list({str(each): each for each in reversed(found)}.values())


def special_values(entry: Entry) -> list[str]:
    """As in "1 to 5, or 99 if not answered"."""
    pattern = rf"(?i)(?:\bor |[;,(] ?|^){_POINT} ?(?:=|means|if|for|when|indicates|denotes|marks)(?!\w)"
    return [_bound(each).value for said in sentences(entry) for each in re.findall(pattern, said.text)]


def _read(said: Said, column: str) -> Iterator[Range]:
    # What is quoted is a label.
    text = re.sub(r"""\"[^"]*"|(?<!\w)'[^']*'(?!\w)""", '""', said.text).replace("`", "")
    text = _LARGE.sub(lambda found: f"{Decimal(found[1]).scaleb(_ZEROS[found[2].lower()]):f}", text)
    own = re.compile(_OWN.format(name="[ _]".join(map(re.escape, names.words(column))) or "it"))

    def is_own(found: re.Match[str]) -> bool:
        before = text[: found.start()]
        is_emphatic = re.match(
            r"(?i)never|cannot|can't|won't|doesn't|capped", found[0]
        ) or before.lower().endswith(("does ", "do "))
        return bool(is_emphatic or own.search(before[-80:])) and not is_of_another(before, column)

    def is_conditional(found: re.Match[str]) -> bool:
        after = text[found.end() :]
        return bool(CONDITION.match(after.lstrip(" ,")) and not after.startswith(" in ")) or is_limited(
            text[: found.start()], re.sub(r"(?i)^,? but (never|not|no|at)", "", after)
        )

    def ends_there(found: re.Match[str]) -> bool:
        """In "at least 2 orders a month" or "at most 2 decimals", the number is not the value's."""
        rest = re.match(
            r"(?i)(?: (\w+))??\s*(?:$|[.,;:()/]|(?:and|but|or|inclusive|exclusive|per|in|where|with)\b)",
            text[found.end() :],
        )
        word = (rest[1] or "").lower() if rest else ""
        return bool(
            rest
            and (
                not word
                or is_unit(word)
                or names.singular(word)
                in map(names.singular, (*names.words(column), *names.words(text[: found.start()])))
            )
        )

    both = [each for each in _BOTH.finditer(text) if not _OF_SPELLING.match(text, each.end())]
    # Several ranges are labels, or parts of a scale.
    if len(both) == 1:
        (found,) = both
        low, high = (_bound(each, "exclusive" not in text.lower()) for each in found.groups() if each)
        are_years = all(re.fullmatch(r"(19|20)\d\d", each.value) for each in (low, high))
        if _order(low) < _order(high) and (
            not are_years or not column or names.says(column, "year yr fy vintage season")
        ):
            is_firm = ends_there(found) and (is_own(found) or found[0].lower().startswith("between"))
            is_scale = text[found.end() :].startswith((" scale", " range", " star"))
            yield Range(said, {"min": low, "max": high}, is_firm or is_scale, is_conditional(found))
    if both:
        return

    bounds: dict[str, Bound] = {}
    taken, conditional = set(), False
    for pattern, end, is_allowed in _ONE_END:
        for found in pattern.finditer(text):
            is_meaning = re.match(
                r"(?i) (means|indicates?|is|are|if|=)\b", text[found.end() :]
            ) or _OF_SPELLING.match(text, found.end())
            if (
                found.end() not in taken
                and not is_meaning
                and (ends_there(found) or is_conditional(found))
                and is_own(found)
            ):
                bounds.setdefault(end, _bound(found[1], is_allowed))
                conditional |= is_conditional(found)
            taken.add(found.end())
    for pattern, end, is_allowed in _SIGNS:
        if (sign := pattern.search(text)) and not is_of_another(text[: sign.start()], column):
            bounds.setdefault(end, Bound("0", is_allowed))
            conditional |= is_conditional(sign)
    if bounds:
        yield Range(said, bounds, True, conditional)


def _order(bound: Bound) -> float:
    return float(re.sub(r"(?<=\d)-", "", bound.value))
