"""What detectors look at, and what they yield."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from dq.features.dictionary.claims.text import Said
from dq.features.dictionary.reading.matching import Tables
from dq.features.dictionary.records import Entry, Finding, Kind, Level, Proof
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.model import names
from dq.model.documents import DeclaredTest, Document, Metric
from dq.model.records import Asset, Outcome
from dq.project.privacy.marks import is_marked, says_personal
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.warehouse.tables import Column, Question, Relation, Warehouse


class Context(NamedTuple):
    workspace: Workspace
    warehouse: Warehouse
    tables: Tables
    # By asset and column in lower case.
    metrics: dict[tuple[str, str], list[Metric]]
    # None if the project's own YAML is audited.
    file: str | None


@dataclass
class AuditedTable:
    context: Context
    asset: Asset
    relation: Relation
    profile: TableProfile
    subjects: list["AuditedEntry"] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.context.workspace.documents.assets[self.asset.id]

    @cached_property
    def profiles(self) -> dict[str, ColumnProfile]:
        return {each.name: each for each in self.profile.columns}

    @cached_property
    def about(self) -> list["AuditedEntry"]:
        """The entries on the table as a whole."""
        return [each for each in self.subjects if not each.entry.column]

    @cached_property
    def whole(self) -> "AuditedEntry":
        place = self.subjects[0].entry.place if self.subjects else self.context.file or ""
        return self.about[0] if self.about else AuditedEntry(self, Entry(place, None), None)

    @cached_property
    def tests_by_column(self) -> dict[str, list[DeclaredTest]]:
        found = defaultdict(list)
        for test in self.document.tests:
            found[",".join(test.columns).lower()].append(test)
        return found

    @cached_property
    def has_currency(self) -> bool:
        return any(names.says(each.name, "currency ccy") for each in self.relation.columns)

    @cached_property
    def withheld(self) -> set[str]:
        """The personal columns. Any one entry on a column, or on the table, is enough."""
        found = {each.name for each in self.profile.columns if each.personal}
        for each in self.subjects if self.context.file else ():
            if not each.entry.column and each.is_marked:
                return set(self.profiles)
            if each.column and (
                each.is_marked or says_personal(f"{each.entry.get('description')} {each.entry.get('notes')}")
            ):
                found.add(each.column.name)
        return found

    def find(self, name: str) -> Column | None:
        """A file may write "Order date" for order_date."""
        column = self.relation.find(name)
        return column or (self.relation.find(re.sub(r"\s+", "_", name)) if self.context.file else None)


class Claim(NamedTuple):
    """Something that can be true or false."""

    subject: "AuditedEntry"
    kind: Kind
    # In dq's words.
    text: str
    said: Said | None

    def finding(self, proof: Proof, level: Level, measured: str) -> Finding:
        subject, said = self.subject, self.said
        # The document's own words may give a personal value as an example.
        claimed = (
            f'{self.text} ("{said}")'
            if said and said.text != self.text and not subject.is_withheld
            else self.text
        )
        column = subject.column.name if subject.column else subject.entry.column
        place = subject.entry.place
        return Finding(
            self.kind,
            subject.table.asset.id,
            column,
            proof,
            level,
            claimed,
            measured,
            place,
            said.field if said else None,
        )

    def undecided(self, why: str) -> Finding:
        return self.finding("undecided", "minor", why)


class Trial(NamedTuple):
    """A claim that checks will settle. `judge` gets their outcomes, unless one has no verdict."""

    claim: Claim
    questions: list[Question]
    judge: Callable[[Sequence[Outcome]], "Finding | Claim | None"]


# A claim on its own was tested, and is true.
Found = Iterator[Finding | Claim | Trial]


@dataclass
class AuditedEntry:
    table: AuditedTable
    entry: Entry
    # None for a table's entry, and for a column that is not there.
    column: Column | None

    @property
    def profile(self) -> ColumnProfile | None:
        return self.table.profiles[self.column.name] if self.column else None

    @property
    def is_marked(self) -> bool:
        """As personal, by the entry itself."""
        return bool(is_marked({each: self.entry.get(each) for each in ("classification", "personal")}))

    @property
    def is_withheld(self) -> bool:
        return self.column is not None and self.column.name in self.table.withheld

    @property
    def shows_rows(self) -> bool:
        """Return whether values from its rows may be shown, and not only those that the user wrote."""
        return self.profile is not None and not self.profile.withheld and not self.is_withheld

    def claim(self, kind: Kind, text: str, said: Said | None = None) -> Claim:
        return Claim(self, kind, text, said)

    def ask(self, check: str, **arguments: Any) -> Question:
        column = {"column_name": self.column.name} if self.column and "columns" not in arguments else {}
        return Question(self.table.relation, check, dbt_arguments(column | arguments | {"failure": 0}))
