"""How a test case of a check is written: a table, the check's arguments, and what the check must find."""

from dataclasses import dataclass, field
from typing import Any

from harness.engines import database_of

NAN, INF = float("nan"), float("inf")


class Sql(str):
    """An SQL expression in place of a cell, or a query in place of a table's rows."""


@dataclass(frozen=True)
class Table:
    # Each column's type, as PostgreSQL names it.
    columns: dict[str, str]
    rows: list


def column(type_, *values, name="x"):
    """Return a table with one column."""
    return Table({name: type_}, [(value,) for value in values])


@dataclass(frozen=True)
class ExpectedError:
    """The check ends in an error whose reason contains all of these words."""

    words: tuple[str, ...]


def error(*words):
    return ExpectedError(words)


@dataclass(frozen=True)
class Case:
    name: str
    table: Table
    # A Table among the arguments is passed as its source().
    arguments: dict[str, Any]
    # The tuple is (result, rows judged, bad rows).
    expected: tuple | ExpectedError
    # The next four are asserted only where a case gives them.
    metric: Any = None
    # Some of the keys of the result's details.
    details: dict[str, Any] | None = None
    # The first cell of each row that --store-failures stores.
    bad_values: list | None = None
    # (result, value, unit) of each threshold that the scorecard states.
    thresholds: list | None = None
    # The column that the test is declared under, or None for a test on the table.
    column_name: str | None = "x"
    quote: bool = False
    config: dict[str, Any] = field(default_factory=dict)
    # None means every engine.
    engines: tuple[str, ...] | None = None
    # False where the answer needs the column's type, which an ephemeral model does not give.
    ephemeral: bool = True
    # The vars that the case needs in dbt_project.yml.
    vars: dict[str, Any] = field(default_factory=dict)
    # True for the case that docs/reference.md shows.
    is_example: bool = False

    def runs_on(self, engine):
        return self.engines is None or engine in self.engines or database_of(engine) in self.engines


def good_and_bad(name, arguments, good_values, bad_values, type_="text", **fields):
    """Return a case in which the check must find exactly the bad values."""
    table = column(type_, *good_values, *bad_values)
    expected = ("failed" if bad_values else "passed", len(table.rows), len(bad_values))
    return Case(name, table, arguments, expected, bad_values=bad_values, **fields)


def example(name, type_, values, arguments, expected, **fields):
    """Return the check's example for docs/reference.md, on a table whose one column has this name."""
    fields.setdefault("column_name", name)
    return Case("example", column(type_, *values, name=name), arguments, expected, is_example=True, **fields)


def without_data(type_, value, arguments):
    """Return the cases, shared by all checks of values, in which there is nothing to judge."""
    no_data = ("no_data", 0, 0)
    return [
        Case("empty table", column(type_), arguments, no_data),
        Case("only nulls", column(type_, None, None), arguments, no_data),
        Case("where keeps nothing", column(type_, value), arguments, no_data, config={"where": "1 = 0"}),
        Case("no such column", column(type_, value), arguments, error("emial"), column_name="emial"),
    ]
