"""Describes in plain words what a monitor found. A monitor compares a table with its earlier runs.

There are two: dq.historical_stability watches a metric, and dq.schema_compliance watches the columns.
"""

from typing import Any

from dq.model import words

MAX_COLUMNS_NAMED = 8
_MAX_DECIMALS = 6


def describe_details(details: dict[str, Any]) -> str | None:
    """Describe the `details` of either monitor's outcome. Return None if nothing was measured."""
    return _describe_stability(details) if "actual" in details else _describe_schema_changes(details)


def _describe_stability(details: dict[str, Any]) -> str | None:
    if details["actual"] is None:
        return None
    standard_deviation = details.get("standard_deviation")
    # Show enough decimals to see one standard deviation, or else 1% of the value.
    decimals = _decimals_to_show(standard_deviation or abs(details["actual"]) / 100)

    def figure(name: str) -> str:
        return words.number(details[name], decimals=decimals)

    actual = f"the {str(details.get('metric')).replace('_', ' ')} is {figure('actual')}"
    if standard_deviation is None:
        return actual
    expected = f"{figure('expected_min')} to {figure('expected_max')}"
    return (
        f"{actual}, expected {expected} (mean {figure('mean')}, deviation {figure('absolute_deviation')}, "
        f"standard deviation {figure('standard_deviation')}, z {words.number(details['z_score'])})"
    )


def _decimals_to_show(difference: float) -> int:
    """Return how many decimals it takes to tell apart two figures that differ by this much."""
    for decimals in range(_MAX_DECIMALS):
        if difference * 10**decimals >= 1:
            return decimals
    return _MAX_DECIMALS


def _describe_schema_changes(details: dict[str, Any]) -> str:
    descriptions = []
    for kind in ("removed", "retyped", "added"):
        columns = [
            change["column"] + (f" ({change['was']} to {change['now']})" if kind == "retyped" else "")
            for change in details.get(kind, ())
        ]
        if columns:
            unnamed_count = len(columns) - MAX_COLUMNS_NAMED
            ending = f" and {unnamed_count:,} more" if unnamed_count > 0 else ""
            descriptions.append(f"{kind}: {', '.join(columns[:MAX_COLUMNS_NAMED])}{ending}")
    return "; ".join(descriptions) or "the columns are the accepted ones"
