"""Translates a rule's `check` and `thresholds` into one of dq's checks with its arguments.

A rule may also name its check as Datazone, another data quality tool, does: see DATAZONE_CHECKS in schema.py.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from dq.features.rules import comparisons
from dq.features.rules.comparisons import Comparison
from dq.features.rules.schema import DATAZONE_CHECKS, LEVELS, RuleThresholds, take_comparison
from dq.features.rules.source import Field, SourceFile
from dq.model.checks import CHECK_TYPES

_ROW_COUNT_BOUNDS = {"min", "max", "warn_min", "warn_max"}
_LEVELS_ARE_MINIMUMS = (
    "does not fit `warning` and `failure`, which are the fewest rows allowed. Give `value`."
)


class RuleCheck(NamedTuple):
    """One of dq's checks, as a rule asks for it."""

    # The name of dq's check. It is empty if the rule has a problem, so that only its column is validated.
    name: str
    column: str | None
    arguments: dict[str, Any]
    where: str | None
    # Where the column and the arguments are in the file: at the rule's `check`, or its template's `binding`.
    field: Field
    # True for a range that inclusive bounds cannot express, and which has become an expression such as "> 0".
    is_range_in_sql: bool = False
    # Where the arguments are that the file has under another name or in another mapping.
    moved_arguments: Mapping[str, Field] = MappingProxyType({})

    @property
    def takes_bounds(self) -> bool:
        return self.name in ("range", "length", "row_count") or self.is_range_in_sql

    @property
    def own_bounds(self) -> set[str]:
        """The arguments that give the check a bound."""
        return {"min", "max", "expression"} & self.arguments.keys()


def translate_check(
    source: SourceFile,
    field: Field,
    check_type: str | None,
    arguments: dict[str, Any],
    thresholds: RuleThresholds,
) -> RuleCheck:
    """Translate a type and arguments that `schema.CHECK` has read from the field."""
    # An argument whose problem has been reported reads as None.
    has_problem = None in arguments.values() or thresholds.has_problem
    column, where = arguments.pop("column", None), arguments.pop("where", None)
    invalid_check = RuleCheck(name="", column=column, arguments={}, where=None, field=field)
    if check_type is None:
        return invalid_check
    for key in (*LEVELS, "unit", "evaluate", "model"):
        if key in arguments:
            source.report((*field, key), "does not belong here. Give `thresholds` beside `check`.")
            return invalid_check

    name = DATAZONE_CHECKS.get(check_type, check_type)
    thresholds_field = (*field[:-1], "thresholds")
    unit = thresholds.unit or ("percent" if check_type == "missing_percent" else None)
    units = CHECK_TYPES[name].threshold_units
    if unit and unit not in units:
        fix = (
            f"Give {' or '.join(units)}."
            if units
            else "Its thresholds count standard deviations: leave the unit out."
        )
        source.report((*thresholds_field, "unit"), f"is {unit}, which {check_type} does not measure. {fix}")
        return invalid_check
    if has_problem:
        return invalid_check

    if check_type in ("missing_percent", "missing_value"):
        arguments = {"empty_is_missing": False} | arguments
    check = RuleCheck(name=name, column=column, arguments=arguments, where=where, field=field)
    if name == "data_type":
        check = check._replace(moved_arguments={"type": (*field, "data_type")})

    problem_count = len(source.problems)
    if comparison := take_comparison(source, field, arguments):
        check = _with_bounds(source, check, check_type, comparison)
    if (comparison := thresholds.comparison) and _gives_bounds(comparison, check, unit):
        check = _with_bounds(source, check, check_type, comparison)
        # Bounds are a rule's way to ask for a verdict, so by default no row may break them.
        levels = thresholds.levels or ({} if name == "row_count" else {"failure": 0})
    else:
        levels = _read_levels(source, check_type, thresholds, unit)
    if len(source.problems) > problem_count:
        return invalid_check

    arguments = check.arguments
    has_bounds = name == "row_count" and not _ROW_COUNT_BOUNDS.isdisjoint(arguments)
    if name == "range" and not levels:
        arguments["failure"] = 0
    elif not levels and not has_bounds:
        # There is nothing to judge by, so the test's result will be not_evaluated.
        arguments["evaluate"] = False
    elif name == "row_count":
        _add_row_count_bounds(source, thresholds_field, levels, arguments)
    # For schema_compliance, thresholds only turn the evaluation on. Their size is ignored.
    elif name != "schema_compliance":
        for level, number in levels.items():
            arguments[level] = _as_percentage(number) if unit == "percent" else number
    return check


def _gives_bounds(comparison: Comparison, check: RuleCheck, unit: str | None) -> bool:
    """Return whether a comparison under `thresholds` is about the values, and not about the bad rows."""
    if comparison.value is None or not check.takes_bounds:
        return False
    bound_count = len(check.own_bounds)
    if check.name == "row_count" or bound_count == 0:
        return True
    # Whatever could be another bound counts as one, so that `_with_bounds` refuses it.
    return unit != "percent" and (bound_count == 1 or comparison.secondary_value is not None)


def _with_bounds(source: SourceFile, check: RuleCheck, check_type: str, comparison: Comparison) -> RuleCheck:
    """Return the check with the bounds that a comparison gives to its values, lengths or number of rows."""
    value_field = (*comparison.field, "value")
    if not check.takes_bounds:
        source.report(value_field, f"is not an argument of {check_type}. Put it under `thresholds`.")
        return check
    if check.name in ("length", "row_count"):
        bounds = comparisons.count_bounds(source, comparison, check_type) or {}
    else:
        bounds = comparisons.value_bounds(comparison) or {}
    # Only for row_count is it certain that the value is the other bound, and not a number of bad rows.
    if check.own_bounds and (check.name != "row_count" or not check.own_bounds.isdisjoint(bounds)):
        source.report(
            value_field,
            "stands beside the check's own bound. Give the bounds in one place, and bad rows as `failure`.",
        )
        return check
    if check.name == "range" and not bounds:
        arguments = {"expression": comparisons.value_condition(source, comparison)} | check.arguments
        return check._replace(name="expression", arguments=arguments, is_range_in_sql=True)
    upper_field = (
        value_field if comparison.secondary_value is None else (*comparison.field, "secondary_value")
    )
    return check._replace(
        arguments=check.arguments | bounds, moved_arguments={"min": value_field, "max": upper_field}
    )


def _read_levels(
    source: SourceFile, check_type: str, thresholds: RuleThresholds, unit: str | None
) -> dict[str, int | float]:
    """Return `warning` and `failure` in the check's unit, with the thresholds' comparison applied to them."""
    name = DATAZONE_CHECKS.get(check_type, check_type)
    levels = dict(thresholds.levels)
    if comparison := thresholds.comparison:
        by_level = {
            level: comparison._replace(value=number, secondary_value=None) for level, number in levels.items()
        }
        if comparison.value is not None:
            if "failure" in levels:
                source.report((*comparison.field, "value"), "sets the same limit as `failure`. Give one.")
            by_level["failure"] = comparison
        counts_rows = unit in (None, "count") and CHECK_TYPES[name].has_bad_rows
        for level, level_comparison in by_level.items():
            if name != "row_count":
                limit = comparisons.highest_allowed(
                    source, level_comparison, check_type, is_whole=counts_rows
                )
            else:
                # A level is the fewest rows allowed, whichever way the comparator points.
                bounds = comparisons.count_bounds(source, level_comparison, "row_count_minimum") or {}
                limit = bounds.get("min")
                if "max" in bounds or (check_type == "row_count" and comparison.comparator in ("lt", "lte")):
                    source.report((*comparison.field, "comparator"), _LEVELS_ARE_MINIMUMS)
            levels[level] = limit or 0
    if thresholds.scale != 1:
        return {level: round(number * thresholds.scale, 10) for level, number in levels.items()}
    return levels


def _as_percentage(number: float) -> str:
    return f"{number:.10f}".rstrip("0").rstrip(".") + "%"


def _add_row_count_bounds(
    source: SourceFile, field: Field, levels: dict[str, int | float], arguments: dict[str, Any]
) -> None:
    """Add the thresholds to the arguments as the fewest rows allowed.

    A threshold of 0 adds nothing, so it is valid only if the check has a bound of its own.
    """
    for level, bound in (("failure", "min"), ("warning", "warn_min")):
        fewest_rows = levels.get(level)
        if fewest_rows and arguments.setdefault(bound, fewest_rows) != fewest_rows:
            source.report(
                (*field, level), f"is {fewest_rows}, but the check's minimum is {arguments[bound]}. Give one."
            )
    if _ROW_COUNT_BOUNDS.isdisjoint(arguments):
        source.report(field, "is 0, which every table passes. Give the fewest rows allowed.")
