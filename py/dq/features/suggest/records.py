"""A suggestion, before and after it is measured."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from dq.config.suggest import Origin
from dq.model.records import Dimension, Outcome


class Candidate(Struct, frozen=True):
    asset: str
    # The warehouse's names; several for a composite key, none for the table.
    columns: tuple[str, ...]
    check: str
    arguments: dict[str, Any]
    origin: Origin
    evidence: str
    # It is only a habit of today's rows, so it gets room for the strays that tomorrow may bring.
    is_habit: bool = False
    # With more than this share of bad rows in the whole table, the guess was wrong, and it is dropped.
    most_bad: float = 1

    @property
    def column(self) -> str | None:
        return self.columns[0] if len(self.columns) == 1 else None


class Suggestion(Struct, frozen=True):
    candidate: Candidate
    # Such as "orders.email:data_class".
    handle: str
    # The test's.
    name: str
    # Its column as the YAML spells it, and that column's place in the table.
    column: str | None
    place: int
    dimension: Dimension | None
    closes_gap: bool
    outcome: Outcome

    @property
    def holds(self) -> bool | None:
        """None if it cannot be judged today."""
        return {"passed": True, "warning": False, "failed": False}.get(self.outcome.result)


class Suggestions(Struct, frozen=True):
    found: list[Suggestion]
    # Why each table could not be read, by its label.
    unread: dict[str, str]
    sampled: list[str]
    notices: list[str]
    rejected: int


def is_named(handle: str, patterns: Iterable[str]) -> bool:
    """A pattern is a handle, or the place before its colon, or its asset. Only * is special."""
    return any(
        re.fullmatch(
            ".*".join(map(re.escape, each.replace(":dq.", ":").split("*"))) + "([.:].*)?", handle, re.I | re.S
        )
        for each in patterns
    )
