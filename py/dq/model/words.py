"""Formatting numbers, counts, ages and users' text for people to read."""

import re
from collections.abc import Iterable

# Control characters, line separators and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Return users' text on one line, with nothing that a terminal or a CI runner would take as a command."""
    # Azure Pipelines and GitHub Actions act on "##[" or "##vso[" in a log.
    return _UNPRINTABLE.sub(" ", text).replace("##[", "## [").replace("##vso[", "##vso [")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def number(value: float, apart_from: Iterable[float] = (), decimals: int = 1) -> str:
    """Format a number, rounded to `decimals` places and without trailing zeros.

    More places are used if rounding would move the number onto or across 0 or a value in `apart_from`.
    So 5.04 with a threshold of 5 in `apart_from` gives "5.04" and not "5".
    """
    boundaries = (0, *apart_from)
    while decimals < 15:
        rounded = round(value, decimals)
        if all(
            (rounded > boundary, rounded < boundary) == (value > boundary, value < boundary)
            for boundary in boundaries
        ):
            break
        decimals += 1
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def percent(value: float, apart_from: Iterable[float] = ()) -> str:
    """Format a percentage so that it never rounds to 0%, to 100% or to a value in `apart_from`."""
    return number(value, (100, *apart_from), decimals=2 if value < 1 else 1) + "%"


def count(amount: float, noun: str) -> str:
    """Return the amount with its noun, as in "1 row" and "2,000 rows"."""
    return f"{number(amount, (amount,))} {noun}{'' if amount == 1 else 's'}"


def and_more(amount: int) -> str:
    """Return an ending such as " (and 2 more)", or "" for 0."""
    return f" (and {amount:,} more)" if amount else ""


def age(hours: float) -> str:
    """Format a duration in whole minutes, hours or days."""
    if hours < 1:
        return count(round(hours * 60), "minute")
    return count(round(hours), "hour") if hours < 48 else count(int(hours / 24), "day")
