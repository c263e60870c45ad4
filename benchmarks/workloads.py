"""WIDE and DEEP: generated tables of 20 columns, and the checks on them."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any, NamedTuple

INTEGERS = [f"int_{index}" for index in range(4)]
DECIMALS = [f"dec_{index}" for index in range(3)]
CATEGORIES = [f"cat_{index}" for index in range(5)]
CODES = [f"code_{index}" for index in range(5)]
TIMES = ["at_0", "at_1"]


class Workload(NamedTuple):
    name: str
    tables: int
    rows: int
    # How many checks of each kind a table has, besides one of uniqueness and one of row count.
    missing: int
    range: int
    values: int
    length: int
    regex: int


WIDE = Workload("wide", 50, 10_000, 7, 4, 3, 2, 2)
DEEP = Workload("deep", 1, 5_000_000, 20, 10, 8, 5, 5)


def table_sql(rows: int) -> str:
    """Each column but the id has 0.5% NULLs and 0.5% bad values; 0.01% of ids repeat."""
    kinds = [
        (INTEGERS, "cast({spread} % 1000 as integer)", "-1"),
        (DECIMALS, "cast({spread} % 100000 / 100.0 as decimal(10, 2))", "-1.00"),
        (CATEGORIES, "'kind_' || {spread} % 5", "'other'"),
        (CODES, "'AB-' || 100000 + {spread} % 900000", "'bad'"),
        (TIMES, "timestamp '2024-01-01' + {spread} % 500000 * interval '1 minute'", "timestamp '1970-01-01'"),
    ]
    columns = ["case when n % 10000 = 0 then n - 1 else n end as id"]
    for names, good, bad in kinds:
        for name in names:
            place = len(columns)
            value = good.format(spread=f"(n * {7919 + 2 * place})")
            columns.append(
                f"case (n + {7 * place}) % 200 when 0 then null when 1 then {bad} else {value} end as {name}"
            )
    return f"select {', '.join(columns)} from generate_series(cast(1 as bigint), {rows}) series(n)"


def load(warehouse: Any, workload: Workload) -> None:
    names = [f"{workload.name}.t{index}" for index in range(workload.tables)]
    creations = [f"create table {name} as {table_sql(workload.rows)}" for name in names]
    warehouse.run(f"create schema {workload.name}", *creations, "vacuum analyze")


class Pair(NamedTuple):
    """One check, as dq's and as the plain dbt test that asks the same."""

    column: str
    ours: str
    theirs: str
    arguments: dict[str, Any]
    is_built_in: bool = False


def pairs(workload: Workload) -> Iterator[Pair]:
    # One of each type first, so that WIDE's seven are a fair mix.
    mixed = ["int_0", "cat_0", "dec_0", "code_0", "at_0", "cat_1", "code_1"]
    mixed += [name for name in ["id", *INTEGERS, *DECIMALS, *CATEGORIES, *CODES, *TIMES] if name not in mixed]
    for name in mixed[: workload.missing]:
        yield Pair(name, "completeness", "not_null", {}, True)
    for index, name in enumerate(islice(cycle(INTEGERS + DECIMALS), workload.range)):
        yield Pair(name, "range", "plain_range", {"min": 0, "max": 1000 + index})
    for index, name in enumerate(islice(cycle(CATEGORIES), workload.values)):
        values = [f"kind_{each}" for each in range(5 + index // 5)]
        yield Pair(name, "possible_values", "accepted_values", {"values": values}, True)
    for name in CODES[: workload.length]:
        yield Pair(name, "length", "plain_length", {"min": 9, "max": 9})
    for name in CODES[: workload.regex]:
        yield Pair(name, "regex", "plain_regex", {"pattern": "^[A-Z]{2}-[0-9]{6}$"})
    yield Pair("id", "uniqueness", "unique", {}, True)
    yield Pair("id", "row_count", "plain_row_count", {"min": 1})
