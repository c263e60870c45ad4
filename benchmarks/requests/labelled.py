"""Reads a file of labelled requests, and verifies the labels against the file's own tables.

tables:
  - name: parcels
    sql: select i as parcel_id, i % 31 as weight_kg from range(100) r(i)    # DuckDB; may read tables above
    requests:
      - text: No parcel weighs more than 30 kg.
        kind: range
        counterexamples: select count(*) from parcels where weight_kg > 30    # 0 until the fault is planted
        plant: update parcels set weight_kg = 31 where parcel_id = 7          # may change only this table
      - text: Parcels should be light.
        kind: unclear       # The right answer is to refuse, so there is no query and no fault.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml


class Request(NamedTuple):
    table: str
    text: str
    kind: str
    # A query that counts what breaks the rule that was asked for.
    counterexamples: str | None = None
    # A statement that breaks that rule.
    plant: str | None = None

    @property
    def is_clear(self) -> bool:
        return self.kind != "unclear"


class LabelledRequests(NamedTuple):
    sql_by_table: dict[str, str]
    requests: list[Request]


def read_labelled_requests(path: Path) -> LabelledRequests:
    tables = yaml.safe_load(path.read_text(encoding="utf-8"))["tables"]
    requests = [
        Request(
            table=table["name"],
            text=" ".join(entry["text"].split()),
            kind=entry.get("kind") or "other",
            counterexamples=entry.get("counterexamples"),
            plant=entry.get("plant"),
        )
        for table in tables
        for entry in table.get("requests", [])
    ]
    return LabelledRequests({table["name"]: table["sql"] for table in tables}, requests)


def find_mislabelled(connection: Any, requests: Sequence[Request]) -> list[Request]:
    """Return the clear requests whose query finds something in the good rows, or nothing after the fault."""

    def is_borne_out(request: Request) -> bool:
        if not request.counterexamples or not request.plant:
            return False
        (count_before,) = connection.execute(request.counterexamples).fetchone()
        connection.begin()
        connection.execute(request.plant)
        (count_after,) = connection.execute(request.counterexamples).fetchone()
        connection.rollback()
        return count_before == 0 and bool(count_after)

    return [request for request in requests if request.is_clear and not is_borne_out(request)]
