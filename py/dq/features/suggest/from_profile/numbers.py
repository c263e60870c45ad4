"""The rules for the bounds of numbers. A bound comes from a column's meaning, and is no row's value."""

from collections.abc import Iterator
from typing import NamedTuple

from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile import categories, keys, roles
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN, Proposal
from dq.features.suggest.records import Priority
from dq.model import names
from dq.warehouse.tables import NUMBER_KINDS


class Scale(NamedTuple):
    """A kind of number that has bounds by its nature."""

    noun: str
    # Phrases in the column's name: regular expressions, separated by spaces.
    phrases: str
    # The usual bounds, the narrowest first.
    bounds: list[tuple[int, int]]
    # Machines write coordinates and the parts of dates, and seldom get them wrong.
    priority: Priority = Priority.MEDIUM


def _calendar_phrases(part: str) -> str:
    """Return the phrases for month, birth_month and month_of_birth, but not for a count like visits_month."""
    return f"^([a-z]*[^s_]_)?{part}$ {part}_of {part}_num(ber)?$"


SCALES = [
    Scale("a latitude", "lat$ latitude", [(-90, 90)]),
    Scale("a longitude", "(lon|lng)$ ^long$ longitude", [(-180, 180), (0, 360)]),
    Scale("a day of the week", "day_?of_?week weekday$ dow$", [(1, 7), (0, 6)]),
    Scale("a day of the year", "day_?of_?year doy$", [(1, 366)]),
    Scale("a day of the month", _calendar_phrases("day") + " of_month$", [(1, 31)]),
    Scale("a week of the year", _calendar_phrases("week") + " iso_week", [(1, 53), (0, 53)]),
    Scale("a month", _calendar_phrases("month"), [(1, 12)]),
    Scale("a year", _calendar_phrases("year"), [(1900, 2100)]),
    Scale("a quarter", _calendar_phrases("quarter"), [(1, 4)]),
    Scale("an hour of the day", _calendar_phrases("hour"), [(0, 23)]),
    Scale("a minute", "^minute$ minute_of_hour", [(0, 59)]),
    Scale("a percentage", "pct percent(age|ile)?", [(0, 1), (0, 100)], Priority.HIGH),
    Scale(
        "a share",
        "share fraction proportion probability prob likelihood confidence",
        [(0, 1), (0, 100)],
        Priority.HIGH,
    ),
    Scale(
        "a rate",
        "(tax|vat|discount|conversion|churn|bounce|open|click|success|error|take|retention|win)_(rate|ratio)",
        [(0, 1), (0, 100)],
        Priority.HIGH,
    ),
    Scale(
        "a rating",
        "rating$ stars$ (review|satisfaction|csat)_score$",
        [(1, 5), (0, 5), (0, 10), (0, 100)],
        Priority.HIGH,
    ),
]
# With such a word, the number is not on the scale that the rest of its name suggests.
_OFF_SCALE_PHRASES = """per count sum total price amount cost revenue target quota plan budget increase diff
    change growth age tenure term duration"""
# A number with such a name rises without end.
_CUMULATIVE_PHRASES = "lifetime cumulative cum running ytd ltv count cnt ^(n|num|number)"


def natural_bounds(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose the usual bounds of a coordinate, a part of a date, a share or a rating."""
    if column.kind not in NUMBER_KINDS or names.is_identifier(column.name):
        return
    scale = next((scale for scale in SCALES if names.contains_any_phrase(column.name, scale.phrases)), None)
    if scale is None or names.contains_any_phrase(column.name, _OFF_SCALE_PHRASES):
        return
    # Bounds that every row meets are tried first, and then those that nearly every row does.
    for max_bad_share in (0, 0.02):
        for low, high in scale.bounds:
            # A stray 7 among ratings up to 5 is a fault, and no sign of a scale up to 10.
            is_widened = high > scale.bounds[0][1]
            if max_bad_share or not is_widened:
                evidence = f"{scale.noun} lies between {low} and {high}"
                yield Proposal(
                    "range", {"min": low, "max": high}, evidence, scale.priority, max_bad_share=max_bad_share
                )


def not_negative(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose a minimum of 0 and, where it is safe, a maximum that only a wrong unit would pass."""
    if column.kind not in NUMBER_KINDS or roles.is_code(column) or categories.is_flag(column):
        return
    if roles.may_be_negative(column) or (column.distinct or 0) < 2:
        return
    if roles.is_measure(column):
        # A model's lesser amounts are mostly worked out from those of its parents, which have the check.
        lesser_priority = Priority.EXTRA if roles.is_model(table) else Priority.LOW
        priority = Priority.ESSENTIAL if roles.is_main_measure(table, column) else lesser_priority
        evidence, max_bad_share = "an amount or a count should not be negative", 0.01
    elif column.values >= MIN_VALUES_FOR_PATTERN:
        priority = (
            Priority.LOW if roles.is_measurement(column) and not roles.is_model(table) else Priority.EXTRA
        )
        evidence, max_bad_share = "no value is below 0", 0
    else:
        return
    bounds = {"min": 0}
    if column.digits and _has_settled_size(table, column):
        bounds["max"] = 10 ** (column.digits + 1)
        evidence += ", and over ten times today's largest would point to a wrong unit"
    yield Proposal("range", bounds, evidence, priority, max_bad_share=max_bad_share)


def no_placeholder_id(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose a minimum for a source's numeric reference. A check against its parent replaces it."""
    is_reference = roles.is_reference(column) and column is not keys.likely_key(table)
    has_many_ids = column.kind == "exact" and (column.distinct or 0) >= MIN_VALUES_FOR_PATTERN
    if is_reference and has_many_ids and table.asset.startswith("source."):
        evidence = "a placeholder such as -1 would pass for an id, and dq knows no table to look it up in"
        yield Proposal("range", {"min": 0}, evidence, Priority.LOW, max_bad_share=0)


def _has_settled_size(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether today's largest number says how large those to come will be."""
    if names.contains_any_phrase(column.name, _CUMULATIVE_PHRASES):
        return False
    # A model's many rows may only repeat the few prices of a small table.
    return (column.distinct or 0) >= 50 or (column.values >= 1000 and not roles.is_model(table))
