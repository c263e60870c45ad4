"""The records of a suggested check, before and after it is run on its table."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

from msgspec import Struct

from dq.config.suggest import Origin
from dq.model.catalogue import known_test_dimension
from dq.model.records import Dimension, Outcome


class Priority(IntEnum):
    """How much a check protects. short_list.py decides from this which checks are listed."""

    # It guards a table's key, a reference, its main category, its main amount or its time.
    ESSENTIAL = 80
    HIGH = 70
    MEDIUM = 60
    LOW = 50
    # It seldom finds anything, but what it finds is a fault.
    MINOR = 20
    # It repeats another check, or its findings may well be no faults.
    EXTRA = 0

    def raised(self) -> "Priority":
        return min((priority for priority in Priority if priority > self), default=self)

    def lowered(self) -> "Priority":
        return max((priority for priority in Priority if priority < self), default=self)


class Candidate(Struct, frozen=True):
    """A check that may be suggested, and has not been run yet."""

    asset: str
    # The columns as the warehouse names them. A composite key has several, and a check on the table none.
    columns: tuple[str, ...]
    check: str
    arguments: dict[str, Any]
    origin: Origin
    # Why the check is suggested, in words for the user.
    evidence: str
    priority: Priority
    # If a larger share of the whole table's rows is bad, the guess was wrong and the candidate is dropped.
    max_bad_share: float = 1
    # Whether a term, a constraint or a relationships test asks for this very check.
    is_declared: bool = False
    # Whether it is the uniqueness or the completeness of the table's key.
    is_key: bool = False
    # Whether its column is the time at which the table's rows happened.
    is_on_event_time: bool = False
    # True for a certain key, and for what the user declared. Any other check only ever warns.
    can_stop_build: bool = False
    # The columns that the arguments name, such as the earlier of two dates.
    other_columns: tuple[str, ...] = ()
    # For a foreign key: the id of the asset that it refers to.
    parent_id: str | None = None
    # The SQL condition for the rows that the check is about, or None for all.
    where: str | None = None
    # dq.expression has no dimension of its own, so its test is given this one.
    expression_dimension: Dimension = "consistency"

    @property
    def dimension(self) -> Dimension | None:
        if self.check == "expression":
            return self.expression_dimension
        return known_test_dimension(f"dq.{self.check}", self.arguments)

    @property
    def is_table_wide(self) -> bool:
        """Return whether the check is about the table's size or age, and not about a column's values."""
        return not self.columns or self.check == "freshness"

    @property
    def column(self) -> str | None:
        """Return the name of the column if the check is on exactly one, else None."""
        return self.columns[0] if len(self.columns) == 1 else None


class Trial(NamedTuple):
    """A candidate, and what it found when it was run on its table."""

    candidate: Candidate
    outcome: Outcome

    @property
    def holds(self) -> bool | None:
        """Return whether the check passes today, or None if it cannot be judged."""
        return {"passed": True, "warning": False, "failed": False}.get(self.outcome.result)


class Suggestion(Struct, frozen=True):
    """A candidate that was run on its table, and is shown to the user."""

    candidate: Candidate
    # The id that --only and --reject take, such as "orders.email:data_class".
    handle: str
    # The name that the test gets in the YAML.
    name: str
    # The column as the YAML spells it.
    column: str | None
    # The column's index in the table, or -1 if the check is not on exactly one column.
    column_index: int
    # Whether the asset has no check in this dimension yet.
    closes_gap: bool
    outcome: Outcome
    # The candidate's condition and its asset's filter. The check was tried on the rows that meet both.
    where: str | None = None

    @property
    def holds(self) -> bool | None:
        """Return whether the check passes today, or None if it cannot be judged."""
        return Trial(self.candidate, self.outcome).holds

    @property
    def severity(self) -> str:
        """Return the test's severity in dbt. One that does not pass today must not break the build."""
        return "error" if self.candidate.can_stop_build and self.holds else "warn"


class Suggestions(Struct, frozen=True):
    """All that `dq suggest` has to report."""

    # The most valuable comes first.
    suggested: list[Suggestion]
    # The reason why a table could not be read, by the table's label.
    unread: dict[str, str]
    # The labels of the tables that were profiled from a sample.
    sampled: list[str]
    notices: list[str]
    # How many more suggestions there would be if dq.yml did not reject them.
    rejected_count: int
    # How many more there would be with --all.
    more_count: int


def matches_any_pattern(handle: str, patterns: Iterable[str]) -> bool:
    """Return whether one of the patterns matches a suggestion's handle, in any letter case.

    "orders.email:data_class" is matched by itself, by "orders.email" and by "orders". The only wildcard is *.
    """
    for pattern in patterns:
        literal_parts = pattern.replace(":dq.", ":").split("*")
        if re.fullmatch(".*".join(map(re.escape, literal_parts)) + "([.:].*)?", handle, re.I | re.S):
            return True
    return False
