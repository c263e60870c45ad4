"""Numbers, counts and ages as people read them."""

import re
from collections.abc import Iterable

# Control characters and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal or a CI runner would obey."""
    return _UNPRINTABLE.sub(" ", text).replace("##[", "## [").replace("##vso[", "##vso [")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def number(value: float, apart_from: Iterable[float] = (), decimals: int = 1) -> str:
    """The shortest spelling that stays on the same side of 0 and of each value in `apart_from`."""
    marks = (0, *apart_from)
    while decimals < 15:
        shown = round(value, decimals)
        if all((shown > mark, shown < mark) == (value > mark, value < mark) for mark in marks):
            break
        decimals += 1
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def percent(value: float, apart_from: Iterable[float] = ()) -> str:
    return number(value, (100, *apart_from), decimals=2 if value < 1 else 1) + "%"


def count(amount: float, noun: str) -> str:
    return f"{number(amount, (amount,))} {noun}{'' if amount == 1 else 's'}"


def age(hours: float) -> str:
    if hours < 1:
        return count(round(hours * 60), "minute")
    return count(round(hours), "hour") if hours < 48 else count(int(hours / 24), "day")
