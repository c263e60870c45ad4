"""The kinds of fault that are planted, and how a seed draws faults from the places where they can happen."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from random import Random
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FaultKind = Literal["nulls", "repeats", "values", "deletion", "emptied", "stale", "build", "bug"]
# The share of a table's rows that a fault touches.
ROW_SHARES = (0.02, 0.1, 0.25, 0.5)


class Fault(Struct, frozen=True):
    """One thing that goes wrong in one asset: either a statement damages its rows, or its SQL is edited."""

    kind: FaultKind
    # A model's name, or SOURCE.TABLE.
    asset: str
    description: str
    # {table} stands for the asset's relation, and {some_rows} for a condition that picks the damaged rows.
    statement: str = ""
    # A regular expression, whose first match in the model's file is replaced, and its replacement.
    edit: tuple[str, str] | None = None
    row_share: float = 1
    row_salt: int = 0

    def __str__(self) -> str:
        share = f" ({self.row_share:.0%} of the rows)" if "{some_rows}" in self.statement else ""
        return f"{self.asset}: {self.description}{share}"

    def sql(self, relation: str) -> str:
        some_rows = (
            f"rowid in (select rowid from {relation} qualify row_number() over "
            f"(order by hash(rowid, {self.row_salt})) <= ceil(count(*) over () * {self.row_share}))"
        )
        return self.statement.format(table=relation, some_rows=some_rows)


def nulls(asset: str, *columns: str) -> list[Fault]:
    return [
        Fault(
            "nulls",
            asset,
            f"NULLs in {column}",
            f'update {{table}} set "{column}" = null where {{some_rows}}',
        )
        for column in columns
    ]


def bad_values(asset: str, **expression_by_column: str) -> list[Fault]:
    return [
        Fault(
            "values",
            asset,
            f"{column} becomes {expression}",
            f'update {{table}} set "{column}" = {expression} where {{some_rows}}',
        )
        for column, expression in expression_by_column.items()
    ]


def repeated_rows(*assets: str) -> list[Fault]:
    statement = "insert into {table} select * from {table} where {some_rows}"
    return [Fault("repeats", asset, "rows are loaded twice", statement) for asset in assets]


def deleted_rows(*assets: str) -> list[Fault]:
    statement = "delete from {table} where {some_rows}"
    return [Fault("deletion", asset, "rows are deleted", statement) for asset in assets]


def emptied(*assets: str) -> list[Fault]:
    return [Fault("emptied", asset, "the table is empty", "delete from {table}") for asset in assets]


def stale(asset: str, column: str) -> list[Fault]:
    """Return the two looks of a stopped feed: it lacks the rows that other feeds have, or all are older."""
    cut_off = f"delete from {{table}} where {column} > timezone('UTC', now()) - interval 3 day"
    age = f"update {{table}} set {column} = {column} - interval 3 day"
    return [
        Fault("stale", asset, "the rows of the last three days are missing", cut_off),
        Fault("stale", asset, f"{column} is three days older", age),
    ]


def failed_builds(*models: str) -> list[Fault]:
    edit = (r"(?i)\bselect\s(?!distinct)", "select retired_column, ")
    return [Fault("build", model, "it selects a column that does not exist", edit=edit) for model in models]


def renamed_column(source: str, column: str) -> list[Fault]:
    statement = f'alter table {{table}} rename column "{column}" to "{column}_v2"'
    return [Fault("build", source, f"{column} is renamed", statement)]


def bug(model: str, description: str, pattern: str, replacement: str) -> list[Fault]:
    return [Fault("bug", model, description, edit=(pattern, replacement))]


def draw_faults(
    candidates: Sequence[Fault], turns_by_kind: Mapping[FaultKind, int], random: Random
) -> Iterator[Fault]:
    """Yield the candidates in a random order, in rounds that give each kind so many turns."""
    queues = []
    for kind, turns in turns_by_kind.items():
        of_kind = [fault for fault in candidates if fault.kind == kind]
        random.shuffle(of_kind)
        queues += [of_kind[turn::turns] for turn in range(turns)]
    for faults_of_round in zip_longest(*queues):
        for fault in filter(None, faults_of_round):
            yield replace(fault, row_share=random.choice(ROW_SHARES), row_salt=random.getrandbits(30))
