"""Translates a rule's `check` and `thresholds` into one of dq's checks with its arguments.

A rule may also name its check as Datazone, another data quality tool, does: see DATAZONE_CHECKS in schema.py.
"""

from typing import Any, NamedTuple

from dq.features.rules.schema import DATAZONE_CHECKS, LEVELS, RuleThresholds
from dq.features.rules.source import Field, SourceFile
from dq.model.checks import CHECK_TYPES

_ROW_COUNT_BOUNDS = {"min", "max", "warn_min", "warn_max"}


class RuleCheck(NamedTuple):
    """One of dq's checks, as a rule asks for it."""

    # The name of dq's check. It is empty if the rule has a problem, so that only its column is validated.
    name: str
    column: str | None
    arguments: dict[str, Any]
    where: str | None
    # Where the column and the arguments are in the file: at the rule's `check`, or its template's `binding`.
    field: Field


def translate_check(
    source: SourceFile,
    field: Field,
    check_type: str | None,
    arguments: dict[str, Any],
    thresholds: RuleThresholds,
) -> RuleCheck:
    """Translate a type and arguments that `schema.CHECK` has read from the field."""
    # An argument whose problem has been reported reads as None.
    has_problem = None in arguments.values()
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
        fix = f"Give {' or '.join(units)}." if units else "Its thresholds are z-scores: leave the unit out."
        source.report((*thresholds_field, "unit"), f"is {unit}, which {check_type} does not measure. {fix}")
        return invalid_check
    if has_problem:
        return invalid_check

    if check_type in ("missing_percent", "missing_value"):
        arguments = {"empty_is_missing": False} | arguments
    elif check_type == "range_check":
        del arguments["comparator"]
        arguments |= {"min": arguments.pop("value"), "max": arguments.pop("secondary_value")}
    elif check_type == "row_count_minimum" and "value" in arguments:
        arguments["min"] = arguments.pop("value")

    has_bounds = name == "row_count" and not _ROW_COUNT_BOUNDS.isdisjoint(arguments)
    if not thresholds.levels and not has_bounds:
        # There is nothing to judge by, so the test's result will be not_evaluated.
        arguments["evaluate"] = False
    elif name == "row_count":
        _add_row_count_bounds(source, thresholds_field, thresholds, arguments)
    # For schema_compliance, thresholds only turn the evaluation on. Their size is ignored.
    elif name != "schema_compliance":
        for level, number in thresholds.levels.items():
            arguments[level] = _as_percentage(number) if unit == "percent" else number
    return RuleCheck(name=name, column=column, arguments=arguments, where=where, field=field)


def _as_percentage(number: float) -> str:
    return f"{number:.10f}".rstrip("0").rstrip(".") + "%"


def _add_row_count_bounds(
    source: SourceFile, field: Field, thresholds: RuleThresholds, arguments: dict[str, Any]
) -> None:
    """Add the thresholds to the arguments as the fewest rows allowed.

    A threshold of 0 adds nothing, so it is valid only if the check has a bound of its own.
    """
    for level, bound in (("failure", "min"), ("warning", "warn_min")):
        fewest_rows = thresholds.levels.get(level)
        if fewest_rows and arguments.setdefault(bound, fewest_rows) != fewest_rows:
            source.report(
                (*field, level), f"is {fewest_rows}, but the check's minimum is {arguments[bound]}. Give one."
            )
    if _ROW_COUNT_BOUNDS.isdisjoint(arguments):
        source.report(field, "is 0, which every table passes. Give the fewest rows allowed.")
