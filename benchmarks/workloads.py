"""The generated tables and their checks. WIDE has many small tables, and DEEP has one large table."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any, NamedTuple

INTEGER_COLUMNS = [f"int_{index}" for index in range(4)]
DECIMAL_COLUMNS = [f"dec_{index}" for index in range(3)]
CATEGORY_COLUMNS = [f"cat_{index}" for index in range(5)]
CODE_COLUMNS = [f"code_{index}" for index in range(5)]
TIME_COLUMNS = ["at_0", "at_1"]
ALL_COLUMNS = ["id", *INTEGER_COLUMNS, *DECIMAL_COLUMNS, *CATEGORY_COLUMNS, *CODE_COLUMNS, *TIME_COLUMNS]
COLUMN_COUNT = len(ALL_COLUMNS)


class Workload(NamedTuple):
    name: str
    table_count: int
    row_count: int
    # How many checks of each type a table has. It also has one of uniqueness and one of row count.
    completeness: int
    range: int
    possible_values: int
    length: int
    regex: int


WIDE = Workload("wide", 50, 10_000, completeness=7, range=4, possible_values=3, length=2, regex=2)
DEEP = Workload("deep", 1, 5_000_000, completeness=20, range=10, possible_values=8, length=5, regex=5)


def table_sql(row_count: int) -> str:
    """Return a select in which 0.01% of ids repeat, and other columns have 0.5% NULLs and 0.5% bad values."""
    column_groups = [
        (INTEGER_COLUMNS, "cast({spread} % 1000 as integer)", "-1"),
        (DECIMAL_COLUMNS, "cast({spread} % 100000 / 100.0 as decimal(10, 2))", "-1.00"),
        (CATEGORY_COLUMNS, "'kind_' || {spread} % 5", "'other'"),
        (CODE_COLUMNS, "'AB-' || 100000 + {spread} % 900000", "'bad'"),
        (
            TIME_COLUMNS,
            "timestamp '2024-01-01' + {spread} % 500000 * interval '1 minute'",
            "timestamp '1970-01-01'",
        ),
    ]
    columns = ["case when n % 10000 = 0 then n - 1 else n end as id"]
    for names, good_template, bad in column_groups:
        for name in names:
            index = len(columns)
            good = good_template.format(spread=f"(n * {7919 + 2 * index})")
            columns.append(
                f"case (n + {7 * index}) % 200 when 0 then null when 1 then {bad} else {good} end as {name}"
            )
    return f"select {', '.join(columns)} from generate_series(cast(1 as bigint), {row_count}) series(n)"


def create_tables(warehouse: Any, workload: Workload) -> None:
    """Create the tables t0, t1 and so on, in a schema that is named after the workload."""
    names = [f"{workload.name}.t{index}" for index in range(workload.table_count)]
    statements = [f"create table {name} as {table_sql(workload.row_count)}" for name in names]
    warehouse.run(f"create schema {workload.name}", *statements, "vacuum analyze")


class CheckPair(NamedTuple):
    """One of dq's checks, with the plain dbt test that asks the same."""

    column: str
    dq_check: str
    dbt_test: str
    arguments: dict[str, Any]
    # Whether dbt itself ships the test.
    is_built_in: bool = False


def check_pairs(workload: Workload, built_in_only: bool = False) -> list[CheckPair]:
    """Return the checks on each one of the workload's tables."""
    return [pair for pair in _all_check_pairs(workload) if pair.is_built_in or not built_in_only]


def count_checks(workload: Workload, built_in_only: bool = False) -> int:
    """Return the number of checks on all of the workload's tables together."""
    return workload.table_count * len(check_pairs(workload, built_in_only))


def _all_check_pairs(workload: Workload) -> Iterator[CheckPair]:
    # A column of each type comes first, so that WIDE's seven completeness checks are a fair mix.
    mixed_columns = ["int_0", "cat_0", "dec_0", "code_0", "at_0", "cat_1", "code_1"]
    mixed_columns += [column for column in ALL_COLUMNS if column not in mixed_columns]
    for column in mixed_columns[: workload.completeness]:
        yield CheckPair(column, "completeness", "not_null", {}, is_built_in=True)
    for index, column in enumerate(islice(cycle(INTEGER_COLUMNS + DECIMAL_COLUMNS), workload.range)):
        yield CheckPair(column, "range", "plain_range", {"min": 0, "max": 1000 + index})
    for index, column in enumerate(islice(cycle(CATEGORY_COLUMNS), workload.possible_values)):
        values = [f"kind_{number}" for number in range(5 + index // 5)]
        yield CheckPair(column, "possible_values", "accepted_values", {"values": values}, is_built_in=True)
    for column in CODE_COLUMNS[: workload.length]:
        yield CheckPair(column, "length", "plain_length", {"min": 9, "max": 9})
    for column in CODE_COLUMNS[: workload.regex]:
        yield CheckPair(column, "regex", "plain_regex", {"pattern": "^[A-Z]{2}-[0-9]{6}$"})
    yield CheckPair("id", "uniqueness", "unique", {}, is_built_in=True)
    yield CheckPair("id", "row_count", "plain_row_count", {"min": 1})
