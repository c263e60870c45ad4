"""The inputs and outputs of the detectors, which are the functions that test a data dictionary.

A detector is given an AuditedTable or an AuditedEntry, which joins what the dictionary says with what the
warehouse has. It yields Detections. ../records.py defines Entry and Finding.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, cast

from dq import sentences
from dq.features.dictionary.claims.entry_claims import EntryClaims, Stated, read_claims
from dq.features.dictionary.claims.text import Excerpt, all_prose
from dq.features.dictionary.records import Entry, Finding, Kind, Level, Proof
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.model import names
from dq.model.documents import DeclaredTest, Document, Metric
from dq.model.records import Asset, Outcome
from dq.model.words import shorten
from dq.project.privacy.marks import is_described_as_personal, is_marked
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.warehouse.tables import Column, Question, Relation, Warehouse

# The `claimed` text of a finding about something that the dictionary leaves out. The outputs hide it.
NOTHING_CLAIMED = "nothing"

_SUBJECTS_BY_TOPIC = {"value_set": "values", "nullability": "nulls", "range": "bounds"}
_WHITESPACE = re.compile(r"\s+")


class AuditContext(NamedTuple):
    """What all the tables of one audit share."""

    workspace: Workspace
    warehouse: Warehouse
    # The semantic layer's metrics, by the asset id and the lower-case name of each column that they use.
    metrics: dict[tuple[str, str], list[Metric]]
    # The name of the legacy file, which is a dictionary kept outside dbt. None if the YAML itself is audited.
    legacy_file: str | None


@dataclass
class AuditedTable:
    """A table in the warehouse, with the dictionary's entries for it."""

    context: AuditContext
    asset: Asset
    # The table's columns and types, and its measured statistics.
    relation: Relation
    profile: TableProfile
    # The table as the reader of sentences knows it. It holds stored values, which must not be shown.
    for_reading: sentences.Table
    entries: list["AuditedEntry"] = field(default_factory=list)

    @property
    def document(self) -> Document:
        """What the project's YAML says about the table."""
        return self.context.workspace.documents.assets[self.asset.id]

    @cached_property
    def column_profiles(self) -> dict[str, ColumnProfile]:
        return {profile.name: profile for profile in self.profile.columns}

    @cached_property
    def table_entries(self) -> list["AuditedEntry"]:
        """The entries that describe the table as a whole, and not one of its columns."""
        return [audited for audited in self.entries if not audited.entry.column]

    @cached_property
    def main_entry(self) -> "AuditedEntry":
        """The first of `table_entries`, or an empty entry to attach findings to if there is none."""
        if self.table_entries:
            return self.table_entries[0]
        place = self.entries[0].entry.place if self.entries else self.context.legacy_file or ""
        return AuditedEntry(self, Entry(place, None), None)

    @cached_property
    def tests_by_column(self) -> dict[str, list[DeclaredTest]]:
        """The table's generic tests, by the lower-case names of their columns, joined with commas."""
        tests = defaultdict(list)
        for test in self.document.tests:
            tests[",".join(test.columns).lower()].append(test)
        return tests

    @cached_property
    def has_currency_column(self) -> bool:
        return any(names.contains_any_phrase(column.name, "currency ccy") for column in self.relation.columns)

    @cached_property
    def personal_columns(self) -> set[str]:
        """The names of the columns that the profile or any entry of a legacy file calls personal."""
        personal = {profile.name for profile in self.profile.columns if profile.personal}
        if not self.context.legacy_file:
            # The profile has already taken the YAML's marks into account.
            return personal
        if any(audited.is_marked_personal for audited in self.table_entries):
            return set(self.column_profiles)
        return personal | {
            audited.column.name
            for audited in self.entries
            if audited.column
            and (audited.is_marked_personal or is_described_as_personal(all_prose(audited.entry)))
        }

    def find_column(self, name: str) -> Column | None:
        """Return the column with this name, in any case. A legacy file may write spaces for underscores."""
        column = self.relation.find(name)
        if not column and self.context.legacy_file:
            return self.relation.find(_WHITESPACE.sub("_", name))
        return column


@dataclass
class AuditedEntry:
    """An entry of the dictionary, with the table and the column that it describes."""

    table: AuditedTable
    entry: Entry
    # None if the entry describes the whole table, or a column that does not exist.
    column: Column | None

    @property
    def profile(self) -> ColumnProfile | None:
        return self.table.column_profiles[self.column.name] if self.column else None

    @cached_property
    def claims(self) -> EntryClaims:
        """What the entry states. Nothing can be tested of a column that does not exist."""
        if self.entry.column and not self.column:
            return EntryClaims([], {}, [])
        table = self.table.for_reading
        column = table.columns[self.table.relation.columns.index(self.column)] if self.column else None
        return read_claims(self.entry, table, column)

    @property
    def column_name(self) -> str | None:
        """The column's name as the warehouse spells it or, if it does not exist, as the entry does."""
        return self.column.name if self.column else self.entry.column

    @property
    def documents_column(self) -> bool:
        """Whether the entry says something about a column that exists.

        YAML may list a column only to attach tests to it, which does not count.
        """
        has_content = self.table.context.legacy_file or self.entry.fields or self.entry.values
        return bool(self.column and has_content)

    @property
    def is_marked_personal(self) -> bool:
        """Whether this entry's own `classification` or `personal` field marks it as personal."""
        return bool(is_marked({key: self.entry.get(key) for key in ("classification", "personal")}))

    @property
    def is_personal(self) -> bool:
        """Whether the column is personal, so that even the values in the dictionary are withheld."""
        return self.column is not None and self.column.name in self.table.personal_columns

    @property
    def may_show_stored_values(self) -> bool:
        """Whether values from the table's rows may be shown, and not only those that the user wrote."""
        return self.profile is not None and not self.profile.withheld and not self.is_personal

    def claim(self, kind: Kind, text: str, excerpt: Excerpt | None = None) -> "Claim":
        return Claim(self, kind, text, excerpt)

    def claim_of(self, stated: Stated) -> "Claim":
        statement, table = stated.statement, self.table
        column_names = statement.columns_read(table.for_reading)
        is_on_other_column = len(statement.columns) == 1 and statement.columns[0] != self.column_name
        text = str(statement) if is_on_other_column or statement.where else statement.text
        text = text.removeprefix(f"{self.column_name}: ")
        has_values = statement.where or statement.topic in ("value_set", "format", "formula", "range")
        if has_values and column_names & table.personal_columns:
            # The statement may repeat a value that the entry gives, or show which column holds it.
            text = f"a rule on its {_SUBJECTS_BY_TOPIC.get(statement.topic, statement.topic)}"
        elif statement.where and any(table.column_profiles[name].withheld for name in column_names):
            # The condition has a value as the table spells it.
            text = text.replace(statement.where, re.sub(r"'[^']*'", "'...'", statement.where))
        kind = cast(Kind, f"{statement.topic}_mismatch")
        return Claim(self, kind, shorten(text, 200), stated.excerpt, statement.columns)

    def question(self, check: str, **arguments: Any) -> Question:
        """Return a request to run one of dq's checks, such as "range", with no bad rows allowed.

        The check is on this entry's column, unless the arguments include `columns`.
        """
        column = {"column_name": self.column.name} if self.column and "columns" not in arguments else {}
        return Question(self.table.relation, check, dbt_arguments(column | arguments | {"failure": 0}))


class Claim(NamedTuple):
    """A statement of the dictionary that can be true or false."""

    audited: AuditedEntry
    # The kind of finding to report if it is false.
    kind: Kind
    # The claim in dq's words, such as "never null".
    text: str
    # The words of the dictionary that make the claim.
    excerpt: Excerpt | None
    # The columns whose rows a check tests for it. A type, or a comparison with the YAML, has none.
    tested_columns: tuple[str, ...] = ()

    def finding(self, proof: Proof, level: Level, measured: str) -> Finding:
        """Return a finding against the claim. `measured` says what dq found instead."""
        audited, excerpt = self.audited, self.excerpt
        # A personal column's excerpt is left out, because it may give a real value as an example.
        quotes_excerpt = excerpt and excerpt.text != self.text and not audited.is_personal
        return Finding(
            kind=self.kind,
            asset=audited.table.asset.id,
            column=audited.column_name,
            proof=proof,
            level=level,
            claimed=f'{self.text} ("{excerpt}")' if quotes_excerpt else self.text,
            measured=measured,
            place=audited.entry.place,
            field=excerpt.field if excerpt else None,
            sentence=excerpt.text if excerpt else None,
            tested_columns=self.tested_columns,
        )

    def conflict(self, other_document_says: str) -> Finding:
        """Return the finding that another document, such as the contract, contradicts the claim."""
        return self.finding("screen", "major", other_document_says)

    def undecided(self, reason: str) -> Finding:
        """Return the finding that dq could not test the claim."""
        return self.finding("undecided", "minor", reason)


class PendingClaim(NamedTuple):
    """A claim that waits for checks to run in the warehouse."""

    claim: Claim
    questions: list[Question]
    # This is called with the questions' outcomes, if all of them passed, warned or failed. It returns the
    # claim if it is true, a finding if not, or None if the data shows that the words were no claim at all.
    judge: Callable[[Sequence[Outcome]], Finding | Claim | None]
    # True if dq only guessed the claim. Its sentence then stays untested, unless the guess gives a finding.
    is_guess: bool = False


# A detector yields a bare Claim to say that it tested the claim and found it true.
Detections = Iterator[Finding | Claim | PendingClaim]
