"""A rule's `check` and `thresholds`, as one of dq's checks with its arguments."""

import re
from typing import Any, NamedTuple

from dq.features.rules.source import Field, Source
from dq.model.checks import CHECK_NAMES, CHECK_TYPES

# Datazone's names.
OTHER_NAMES = {
    "missing_percent": "completeness",
    "missing_value": "completeness",
    "duplicate_count": "uniqueness",
    "duplicate_value": "uniqueness",
    "format_check": "regex",
    "format_regex": "regex",
    "range_check": "range",
    "row_count_minimum": "row_count",
}
TYPES = (*CHECK_NAMES, *OTHER_NAMES)
UNITS = ("percent", "count", "hours")
LEVELS = ("warning", "failure")

_ROW_BOUNDS = {"min", "max", "warn_min", "warn_max"}


class Thresholds(NamedTuple):
    # Numbers, by "warning" and "failure".
    levels: dict[str, int | float]
    unit: str | None


class RuleCheck(NamedTuple):
    # Empty if the rule has a problem, and only its column can be looked at.
    check: str
    column: str | None
    arguments: dict[str, Any]
    where: str | None
    # Where the column and the arguments were given.
    field: Field


def read_thresholds(source: Source, field: Field, given: object) -> Thresholds:
    body = source.mapping(field, given, (*LEVELS, "unit"))
    unit = source.choice((*field, "unit"), body["unit"], UNITS) if "unit" in body else None
    levels = {}
    for level in filter(body.__contains__, LEVELS):
        found = re.fullmatch(r"(-?[0-9]*\.?[0-9]+(?:e-[0-9]+)?) *(%?)", str(body[level]).strip())
        if not found:
            source.report((*field, level), f"is {body[level]!r}. Give a number, such as 5 or 0.5.")
        elif found[2] and unit not in (None, "percent"):
            source.report((*field, level), f"is a percentage, but the unit is {unit}. Change one of them.")
        else:
            levels[level] = int(number) if (number := float(found[1])).is_integer() else number
    signs = {str(body[level]).strip().endswith("%") for level, value in levels.items() if value}
    if unit is None and len(signs) > 1:
        source.report(field, "mixes a percentage with a plain number. Give a `unit`, which is that of both.")
    return Thresholds(levels, unit or ("percent" if True in signs else None))


def read_check(
    source: Source, rule: Field, key: str, given: dict[str, Any], thresholds: Thresholds
) -> RuleCheck:
    """`key` is the part of the rule that gave the column and the arguments."""
    field, arguments = (*rule, key), dict(given)
    written = arguments.pop("type", None)
    name = source.choice((*field, "type"), written and str(written).strip().removeprefix("dq."), TYPES)
    arguments |= source.mapping((*field, "arguments"), arguments.pop("arguments", None))
    column, where = (
        arguments.pop("column", None) or arguments.pop("column_name", None),
        arguments.pop("where", None),
    )
    unsound = RuleCheck("", column if isinstance(column, str) else None, {}, None, field)
    if name is None:
        return unsound
    check = OTHER_NAMES.get(name, name)
    for misplaced in filter(arguments.__contains__, (*LEVELS, "unit", "evaluate", "model")):
        source.report((*field, misplaced), "does not belong here. Give `thresholds` beside `check`.")
        return unsound
    if isinstance(column, list | dict | bool):
        source.report(
            (*field, "column"), f"is {column!r}. Give one name, in quotes; a composite key is `columns`."
        )
        return unsound

    unit = thresholds.unit or ("percent" if name == "missing_percent" else None)
    units = CHECK_TYPES[check].threshold_units
    if unit and unit not in units:
        fix = f"Give {' or '.join(units)}." if units else "Its thresholds are z-scores: leave the unit out."
        source.report((*rule, "thresholds", "unit"), f"is {unit}, which {name} does not measure. {fix}")
        return unsound
    levels = {
        level: f"{value:.10f}".rstrip("0").rstrip(".") + "%" if unit == "percent" else value
        for level, value in thresholds.levels.items()
    }

    if name in ("missing_percent", "missing_value"):
        arguments = {"empty_is_missing": False} | arguments
    elif name == "range_check" and not _read_between(source, field, arguments):
        return unsound
    if check == "row_count":
        is_judged = bool(levels) or not _ROW_BOUNDS.isdisjoint(arguments)
        if name == "row_count_minimum" and "value" in arguments:
            arguments["min"] = arguments.pop("value")
        # A threshold is the fewest rows allowed. Beside a bound, 0 means that no row may be lacking.
        for level, bound in (("failure", "min"), ("warning", "warn_min")):
            fewest = levels.pop(level, None)
            if fewest and arguments.setdefault(bound, fewest) != fewest:
                source.report(
                    (*rule, "thresholds", level),
                    f"is {fewest}, but the check's minimum is {arguments[bound]}. Give one.",
                )
        if is_judged and _ROW_BOUNDS.isdisjoint(arguments):
            source.report((*rule, "thresholds"), "must give the fewest rows allowed: every table has 0.")
    else:
        levels, is_judged = {} if check == "schema_compliance" else levels, bool(levels)
    arguments |= levels if is_judged else {"evaluate": False}
    return RuleCheck(check, None if column is None else str(column), arguments, where and str(where), field)


def _read_between(source: Source, field: Field, arguments: dict[str, Any]) -> bool:
    is_whole = (
        source.choice((*field, "comparator"), arguments.pop("comparator", None), ("between",)) is not None
    )
    for key, bound in (("value", "min"), ("secondary_value", "max")):
        if key in arguments:
            arguments[bound] = arguments.pop(key)
        else:
            source.report((*field, key), "is missing. range_check needs `value` and `secondary_value`.")
            is_whole = False
    return is_whole
