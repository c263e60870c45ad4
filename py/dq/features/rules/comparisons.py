"""Turns a `comparator` with its `value` and `secondary_value` into a check's bounds or thresholds.

A comparator says what must hold. Each function returns what it made of it, or reports why it cannot.
"""

import math
from typing import Any, NamedTuple

from dq.features.rules.source import Field, SourceFile

# dq's thresholds allow the number itself. To rule out a percentage or an age itself, it is lowered by this.
_SMALLEST_STEP = 0.000001
_SQL_BY_COMPARATOR = {"gt": "> {}", "lt": "< {}", "neq": "<> {}", "not_between": "not between {} and {}"}
# These types are named after the fault that they measure. Nobody asks for more of a fault, so with them a
# comparator that points the other way can only say when the rule fails.
_TYPES_NAMED_AFTER_FAULTS = (
    "missing_percent",
    "missing_value",
    "duplicate_count",
    "duplicate_value",
    "freshness",
)
_OPPOSITES = {"gt": "lte", "gte": "lt", "lt": "gte", "lte": "gt"}


class Comparison(NamedTuple):
    """A `comparator`, `value` and `secondary_value`. Each is None if the rule leaves it out."""

    # The mapping that has these keys: the rule's `thresholds` or its `check`.
    field: Field
    comparator: str | None
    value: Any
    secondary_value: Any


def value_bounds(comparison: Comparison) -> dict[str, Any] | None:
    """Return the inclusive `min` and `max` that say the same, or None if there are none."""
    value = comparison.value
    bounds: dict[str | None, dict[str, Any]] = {
        "between": {"min": value, "max": comparison.secondary_value},
        "eq": {"min": value, "max": value},
        "gte": {"min": value},
        "lte": {"max": value},
    }
    return bounds.get(comparison.comparator)


def value_condition(source: SourceFile, comparison: Comparison) -> str | None:
    """Return the SQL that follows a column's name, such as "> 0", for a comparator that a range lacks."""
    if comparison.comparator is None:
        source.report((*comparison.field, "comparator"), "is missing. Give one, such as gte, lte or between.")
        return None
    numbers = _numbers(source, comparison, "For a date, use gte, lte or between.")
    return _SQL_BY_COMPARATOR[comparison.comparator].format(*numbers) if numbers else None


def count_bounds(source: SourceFile, comparison: Comparison, check_type: str) -> dict[str, Any] | None:
    """Return the `min` and `max` of a length or a number of rows."""
    comparator = comparison.comparator or ("gte" if check_type != "length" else None)
    if check_type == "row_count_minimum" and comparator in ("lt", "lte"):
        comparator = _OPPOSITES[comparator]
    numbers = _numbers(source, comparison)
    if not numbers:
        return None
    if comparator == "gt":
        return {"min": math.floor(numbers[0]) + 1}
    if comparator == "lt":
        return {"max": math.ceil(numbers[0]) - 1}
    bounds = value_bounds(comparison._replace(comparator=comparator))
    if bounds is None:
        source.report(
            (*comparison.field, "comparator"),
            f"is {comparator or 'missing'}. For {check_type}, give gt, gte, lt, lte, eq or between.",
        )
    return bounds


def highest_allowed(
    source: SourceFile, comparison: Comparison, check_type: str, *, is_whole: bool
) -> int | float | None:
    """Return the threshold of a check whose metric may only be too high, as bad rows and age may."""
    comparator = comparison.comparator or "lte"
    if check_type in _TYPES_NAMED_AFTER_FAULTS and comparator in ("gt", "gte"):
        comparator = _OPPOSITES[comparator]
    numbers = _numbers(source, comparison)
    if not numbers:
        return None
    # A query's metric may be negative, so for it even a lower bound of 0 asks for something.
    starts_at_zero = numbers[0] == 0 and check_type != "custom_query"
    if comparator == "lte" or (comparator in ("eq", "between") and starts_at_zero):
        return numbers[-1]
    if comparator == "lt":
        return math.ceil(numbers[0]) - 1 if is_whole else round(numbers[0] - _SMALLEST_STEP, 10)
    metric = {"custom_query": "metric", "freshness": "age", "historical_stability": "distance from the mean"}
    source.report(
        (*comparison.field, "comparator"),
        f"is {comparator}, but {check_type} can only limit how high its "
        f"{metric.get(check_type, 'count or share of bad rows')} is. Give lte with the most that is allowed.",
    )
    return None


def _numbers(source: SourceFile, comparison: Comparison, advice: str = "") -> list[int | float] | None:
    """Return the one or two values as numbers."""
    numbers: list[int | float] = []
    for key, value in (("value", comparison.value), ("secondary_value", comparison.secondary_value)):
        if value is None:
            continue
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            source.report((*comparison.field, key), f"is {value}. Give a number. {advice}".rstrip())
            return None
        numbers.append(value if isinstance(value, int) else int(number) if number.is_integer() else number)
    if numbers[0] > numbers[-1]:
        source.report((*comparison.field, "value"), "is above `secondary_value`. Swap them.")
        return None
    return numbers
