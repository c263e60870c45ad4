"""Reads a file of labelled descriptions, and verifies the labels against the file's own tables.

tables:
  - name: parcels
    sql: select i as parcel_id, i % 9 as weight_kg from range(100) r(i)    # DuckDB; may read tables above
    description:            # optional, with the keys of a column other than `name`
      text: Everything that we shipped.
      truth: null           # The text claims nothing that can be tested.
      kind: definition
    columns:
      - name: weight_kg
        text: Always above zero.
        truth: false
        kind: sign
        counterexamples: select count(*) from parcels where weight_kg <= 0    # 0 if the text is true
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml


class Description(NamedTuple):
    """What is said about a column or, if `column` is None, about a table."""

    table: str
    column: str | None
    text: str
    # None if the text claims nothing that can be tested.
    truth: bool | None
    kind: str
    # A query that counts what contradicts the text.
    counterexamples: str | None = None

    @property
    def label(self) -> str:
        return f"{self.table}.{self.column}" if self.column else self.table


class LabelledSet(NamedTuple):
    sql_by_table: dict[str, str]
    descriptions: list[Description]


def read_labelled_set(path: Path) -> LabelledSet:
    tables = yaml.safe_load(path.read_text(encoding="utf-8"))["tables"]
    descriptions = [
        Description(
            table=table["name"],
            column=entry.get("name"),
            text=entry["text"],
            truth=entry["truth"],
            kind=entry.get("kind") or "other",
            counterexamples=entry.get("counterexamples"),
        )
        for table in tables
        for entry in [table.get("description"), *table.get("columns", [])]
        if entry
    ]
    return LabelledSet({table["name"]: table["sql"] for table in tables}, descriptions)


def load_tables(connection: Any, sql_by_table: dict[str, str]) -> None:
    for table, sql in sql_by_table.items():
        connection.execute(f'create table "{table}" as {sql}')


def find_mislabelled(connection: Any, descriptions: Sequence[Description]) -> list[Description]:
    """Return the true and false descriptions whose query is missing or does not bear out their label."""

    def is_borne_out(description: Description) -> bool:
        if not description.counterexamples:
            return False
        (counterexample_count,) = connection.execute(description.counterexamples).fetchone()
        return counterexample_count is not None and (counterexample_count == 0) == description.truth

    return [
        description
        for description in descriptions
        if description.truth is not None and not is_borne_out(description)
    ]
