"""Builds the query for a check's bad rows, and chooses the columns to show first."""

import re

from dq.dbt.compat.session import Session
from dq.model.checks import check_type_of, group_columns
from dq.model.errors import DqError
from dq.model.records import SOURCE_FRESHNESS, Check, Run

# A dq check that cannot be evaluated has this comment in its SQL, with the reason.
_NOT_EVALUATED = re.compile("-- Not evaluated: (.*)")
# These built-in tests return only the bad values, not their rows. Each maps to the column of those values.
_VALUE_COLUMNS = {
    "dbt.unique": "unique_field",
    "dbt.accepted_values": "value_field",
    "dbt.relationships": "from_field",
}
# The test arguments that hold a column or a list of columns.
_COLUMN_ARGUMENTS = ("key", "columns", "combination_of_columns", "column_list")


def bad_rows_sql(session: Session, check: Check) -> str:
    """Return the test's own SQL or, for one of dbt's built-in tests, a query for the whole bad rows."""
    if check.test == SOURCE_FRESHNESS:
        raise DqError(
            f"{check.name} is a source's freshness, which has no bad rows. `dq score` shows its age."
        )
    is_dq_check = (check.test or "").startswith("dq.")
    test_sql = session.test_sql(check.id, check.name, via_dbt_show=is_dq_check).strip()
    if is_dq_check and (not_evaluated := _NOT_EVALUATED.search(test_sql)):
        raise DqError(f"{check.name} is not checked, so it has no bad rows to show: {not_evaluated[1]}.")

    # The column and the `where` are the user's SQL, so they go in unquoted, as in the test itself.
    column = check.arguments.get("column_name")
    if check.test == "dbt.not_null":
        is_bad = f"{column} is null"
    elif check.test in _VALUE_COLUMNS:
        is_bad = f"{column} in (\nselect {_VALUE_COLUMNS[check.test]} from (\n{test_sql}\n) dq_values\n)"
    else:
        return test_sql
    all_rows_sql = session.render(f"select * from {check.arguments['model']}").strip()
    test_filter = f"({check.where}\n) and " if check.where else ""
    return f"{all_rows_sql}\nwhere {test_filter}{is_bad}"


def lists_groups(check: Check) -> bool:
    """Return whether the check has `group_by`, and a query from macros/kernel/groups.sql."""
    check_type = check_type_of(check.test)
    return bool(check_type and not check_type.is_monitor and group_columns(check.arguments))


def with_limit(check: Check, sql: str, limit: int) -> str:
    if lists_groups(check):
        # This query puts the worst group first, and engines may drop the order of a subquery.
        return f"{sql}\nlimit {limit}"
    return f"select * from (\n{sql}\n) dq_rows limit {limit}"


def leading_columns(run: Run, check: Check) -> list[str]:
    """Return the columns to show first: those of the asset's uniqueness checks, then the check's own."""
    key_checks = [
        other for other in run.checks if other.asset == check.asset and other.dimension == "uniqueness"
    ]
    columns = []
    for column in group_columns(check.arguments):
        # dq.comparison gives a record's group as COLUMN__group.
        columns += [column.lower(), f"{column.lower()}__group"]
    for leading_check in (*key_checks, check):
        for column in _named_columns(leading_check):
            # A check that compares two tables returns the other table's value in COLUMN__other.
            columns += [column.lower(), f"{column.lower()}__other"]
    # Some checks add a column that says why each row is bad.
    return [*columns, "dq__reason", "dq__group_result"]


def _named_columns(check: Check) -> list[str]:
    """Return the check's columns, and those that its arguments name."""
    columns = list(check.columns)
    for argument in _COLUMN_ARGUMENTS:
        names = check.arguments.get(argument)
        if not isinstance(names, list):
            names = [names]
        columns += [str(name) for name in names if name]
    # Any word of an expression may be a column, and the others match none.
    columns += re.findall(r"\w+", str(check.arguments.get("expression") or ""))
    return columns
