"""The registry of dq's own generic tests, called checks: everything that Python knows about each one.

What a check measures is defined in its macro, in macros/checks/. To add a check, add its entry here.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from dq.model.records import Dimension

Unit = Literal["percent", "count", "hours"]


class CheckType(NamedTuple):
    """The facts about one of dq's generic tests, such as `dq.range`."""

    # The aspect of quality that it looks at. None if the user must choose it.
    dimension: Dimension | None
    # What is wrong when the check fails. scoring/problems.py fills in the placeholders.
    fault: str
    # True if single rows can fail the check, and False if it judges the table as a whole.
    has_bad_rows: bool = True
    # False if the check can be declared on a table, without a column.
    needs_column: bool = True
    # True if the check is about the table's size or shape, so that one for each table is enough.
    is_one_per_table: bool = False
    # True if the check compares this run with a baseline from earlier runs.
    is_monitor: bool = False
    # True if the check's SQL depends only on its arguments and on its column's name and type.
    # `dq run` then renders it once for all the tables that have such a column.
    depends_only_on_column: bool = False
    # The units in which a ruleset (see docs/rules.md) may give the check's thresholds.
    threshold_units: tuple[Unit, ...] = ("percent", "count")


CHECK_TYPES: dict[str, CheckType] = {
    "capitalization": CheckType("consistency", "another capitalization in {n}", depends_only_on_column=True),
    "comparison": CheckType("consistency", "no equal record{parent} for {n}", needs_column=False),
    "completeness": CheckType("completeness", "no value in {n}", depends_only_on_column=True),
    "custom_query": CheckType(
        None,
        "the metric is too high",
        has_bad_rows=False,
        needs_column=False,
        threshold_units=("percent", "count", "hours"),
    ),
    "data_class": CheckType("validity", "no valid {class} in {n}"),
    "data_type": CheckType("validity", "a value that fits no {type} in {n}", depends_only_on_column=True),
    "expression": CheckType(None, "the expression is false in {n}{expression}", needs_column=False),
    "format": CheckType("validity", "another format in {n}", depends_only_on_column=True),
    "freshness": CheckType(
        "timeliness", "the newest value is too old", has_bad_rows=False, threshold_units=("hours",)
    ),
    "historical_stability": CheckType(
        "completeness",
        "the metric is unlike its past",
        has_bad_rows=False,
        needs_column=False,
        is_one_per_table=True,
        is_monitor=True,
        threshold_units=(),
    ),
    "length": CheckType("validity", "a length {bounds} in {n}", depends_only_on_column=True),
    "missing_representation": CheckType(
        "consistency", "another way of saying missing in {n}", depends_only_on_column=True
    ),
    "possible_values": CheckType(
        "validity", "a value that is not allowed in {n}", depends_only_on_column=True
    ),
    "range": CheckType("validity", "a value {bounds} in {n}", depends_only_on_column=True),
    "referential_integrity": CheckType("integrity", "no parent{parent} for {n}"),
    "regex": CheckType("validity", "no match for the pattern in {n}", depends_only_on_column=True),
    "row_count": CheckType(
        "completeness",
        "the row count is out of bounds",
        has_bad_rows=False,
        needs_column=False,
        is_one_per_table=True,
        threshold_units=("count",),
    ),
    "schema_compliance": CheckType(
        "consistency",
        "the columns are not the accepted ones",
        has_bad_rows=False,
        needs_column=False,
        is_one_per_table=True,
        is_monitor=True,
        threshold_units=("percent", "count", "hours"),
    ),
    "suspect_values": CheckType("consistency", "a value unlike the rest in {n}"),
    "uniqueness": CheckType("uniqueness", "a duplicate in {n}"),
}

CHECK_NAMES = tuple(CHECK_TYPES)


def check_type_of(test: str | None) -> CheckType | None:
    """Return the entry for a test's full name, such as "dq.range", or None if the test is not dq's."""
    package, _, name = (test or "").partition(".")
    return CHECK_TYPES.get(name) if package == "dq" else None


def group_columns(arguments: Mapping[str, Any]) -> list[str]:
    """Return the columns that a check's `group_by` names. The list is empty if it has no groups."""
    names = arguments.get("group_by") or []
    return [str(name) for name in (names if isinstance(names, list) else [names])]


def reads_baseline(test: str | None, arguments: Mapping[str, Any]) -> bool:
    """Return whether a check may compare with earlier runs: a monitor, or a row count of groups."""
    if test == "dq.row_count":
        return bool(group_columns(arguments)) and not arguments.get("groups_where")
    check_type = check_type_of(test)
    return check_type is not None and check_type.is_monitor
