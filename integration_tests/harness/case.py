"""An integration case is data: rows in; the result, rows judged and bad rows out."""

from dataclasses import dataclass, field
from typing import Any

NAN, INF = float("nan"), float("inf")


class Sql(str):
    """A cell that is an SQL expression, not text."""


@dataclass(frozen=True)
class Table:
    columns: dict[str, str]
    rows: list


def column(type_, *values, name="x"):
    return Table({name: type_}, [(value,) for value in values])


@dataclass(frozen=True)
class Error:
    """The check errors, and its reason holds each of these words."""

    words: tuple[str, ...]


def error(*words):
    return Error(words)


@dataclass(frozen=True)
class Case:
    name: str
    table: Table
    # A Table among the arguments is passed as its source().
    arguments: dict[str, Any]
    # (result, rows judged, bad rows), or an Error.
    expect: tuple | Error
    metric: Any = None
    # The values of the table's first column in the stored rows, where the case pins them.
    bad: list | None = None
    # (result, value, unit) of each threshold that the scorecard states, where the case pins them.
    thresholds: list | None = None
    # None for a test on the table.
    on: str | None = "x"
    quote: bool = False
    config: dict[str, Any] = field(default_factory=dict)
    engines: tuple[str, ...] | None = None
    # False where the answer needs the column's type, which an ephemeral model does not give.
    ephemeral: bool = True
    # The project's vars that it needs.
    vars: dict[str, Any] = field(default_factory=dict)
    # Shown in the reference.
    example: bool = False


def sorting(name, arguments, good, bad, type_="text", **more):
    """A case in which exactly the `bad` values are found."""
    expect = ("failed" if bad else "passed", len(good) + len(bad), len(bad))
    return Case(name, column(type_, *good, *bad), arguments, expect, **{"bad": bad} | more)


def example(name, type_, values, arguments, expect, **more):
    return Case(
        "example",
        column(type_, *values, name=name),
        arguments,
        expect,
        **{"on": name, "example": True} | more,
    )


def without_data(type_, value, arguments):
    """What every value check does when there is nothing to judge."""
    nothing = ("no_data", 0, 0)
    return [
        Case("empty table", column(type_), arguments, nothing),
        Case("only nulls", column(type_, None, None), arguments, nothing),
        Case("where keeps nothing", column(type_, value), arguments, nothing, config={"where": "1 = 0"}),
        Case("no such column", column(type_, value), arguments, error("emial"), on="emial"),
    ]
