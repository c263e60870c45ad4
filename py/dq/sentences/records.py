"""What the reader of sentences is told about a table, and what it gives back."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

import sqlglot

# "any" is the kind of a piece of SQL, whose type dq does not work out.
TermKind = Literal["number", "text", "date", "timestamp", "boolean", "other", "any"]
TIME_KINDS: tuple[TermKind, ...] = ("date", "timestamp")

Topic = Literal[
    "nullability",
    "uniqueness",
    "grain",
    "value_set",
    "range",
    "unit",
    "format",
    "formula",
    "order",
    "reference",
    # Only a request can be about these two.
    "freshness",
    "volume",
]
# "certain": the words can mean nothing else. "likely": they are a claim, but dq had to guess a part of it.
# "possible": they may be about something else, which is so if most rows contradict them.
# "guessed": dq did not understand the sentence, but a few rows that contradict this guess are worth a look.
Certainty = Literal["certain", "likely", "possible", "guessed"]
CERTAINTIES: tuple[Certainty, ...] = get_args(Certainty)

# The reader writes SQL in this dialect, and `in_dialect` translates it.
SQL_DIALECT = "duckdb"
_KEYWORDS = sqlglot.Dialect.get_or_raise(SQL_DIALECT).tokenizer_class.KEYWORDS


class Column(NamedTuple):
    name: str
    kind: TermKind
    # The digits after the decimal point, if the type fixes them.
    decimals: int | None = None
    # All the values of a text column that has only a few. They tell "shipped orders" from other wording, and
    # the reader repeats only those that the sentence itself names.
    values: tuple[str, ...] = ()

    @property
    def sql(self) -> str:
        if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", self.name) and self.name.upper() not in _KEYWORDS:
            return self.name
        return '"' + self.name.replace('"', '""') + '"'


class Parent(NamedTuple):
    """Another table of the project, to which a column may refer."""

    id: str
    name: str
    label: str
    # The call that names it in a test, such as ref('customers').
    call: str
    # None if the table cannot be read.
    column_names: tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    # Returns the table that a name means, such as dim_customers for "customers".
    find_parent: Callable[[str], Parent | None] = lambda name: None


@dataclass(frozen=True)
class Statement:
    """One claim, as the dq check that tests it."""

    topic: Topic
    # The name of the check, such as "range". It is empty if there is an obstacle.
    check: str
    # The columns that the check is on. A composite key has several.
    columns: tuple[str, ...]
    # The claim in dq's words, such as "never null".
    text: str
    arguments: dict[str, Any] = field(default_factory=dict)
    # The SQL condition for the rows that the claim is about, or None for all.
    where: str | None = None
    certainty: Certainty = "certain"
    # True if the claim has a condition or an exception that dq could not read. If the check passes the claim
    # is true, but a bad row proves nothing.
    is_limited: bool = False
    # False for a bare description, such as "two-letter code", which may be meant loosely.
    has_verb: bool = True
    # The reason why dq knows the kind of claim but cannot test it.
    obstacle: str | None = None
    # True if a list of values only gives examples, which shows no more than their spelling.
    is_open: bool = False
    # True if the columns are called the primary key. Other columns that are called so then belong to it too.
    is_primary_key: bool = False
    # True if the numbers are called percentages.
    is_percentage: bool = False
    parent: Parent | None = None
    # How many bad rows are allowed, such as "5" or "2%". For freshness it is the hours.
    tolerance: str = "0"
    # The words that make the claim.
    excerpt: str = ""

    def __str__(self) -> str:
        """Return the claim in dq's words, with its subject and its condition."""
        names_subject = self.topic in ("formula", "order", "grain") or not self.columns
        text = self.text if names_subject else f"{self.columns[-1]}: {self.text}"
        return f"{text} where {self.where}" if self.where else text

    @property
    def identity(self) -> str:
        """A text that is the same for statements that one check tests."""
        return repr(
            (self.check, sorted(self.columns), self.arguments, self.where, self.obstacle, self.tolerance)
        )

    def columns_read(self, table: Table) -> set[str]:
        """Return the names of the check's columns, and of those in its SQL."""
        sql = re.sub(r"'[^']*'", "", f"{self.arguments.get('expression', '')} {self.where or ''}")
        names_in_sql = set(re.findall(r'"(?:[^"]|"")*"|\w+', sql))
        return (
            {*self.columns, *(column.name for column in table.columns if column.sql in names_in_sql)}
            if names_in_sql
            else set(self.columns)
        )

    def check_arguments(self, dialect: str | None) -> dict[str, Any]:
        """Return the check's arguments for a warehouse with this sqlglot dialect."""
        if self.check == "expression":
            return {"expression": in_dialect(self.arguments["expression"], dialect)}
        return dict(self.arguments)


class Allowance(NamedTuple):
    """Words such as "may be null". No data can contradict them, but a test or a contract can."""

    of: Literal["nulls", "duplicates"]
    excerpt: str


class Unread(NamedTuple):
    """A sentence that looks like a claim, and that dq could not read, or not all of it."""

    text: str
    reason: str


class Reading(NamedTuple):
    statements: list[Statement]
    allowances: list[Allowance]
    unread: list[Unread]


def in_dialect(sql: str, dialect: str | None) -> str:
    """Translate a statement's SQL for a warehouse. A name is quoted unless that surely changes nothing."""
    tree = sqlglot.parse_one(sql, read=SQL_DIALECT)
    for identifier in tree.find_all(sqlglot.exp.Identifier):
        name = identifier.name
        # A reserved word has no underscore, except for a few such as current_user.
        is_plain = re.fullmatch(r"(?i)(?!current_|session_|system_)[a-z][a-z0-9]*(_[a-z0-9]+)+", name)
        identifier.set("quoted", not is_plain or sqlglot.Dialect.get_or_raise(dialect).case_sensitive(name))
    return tree.sql(dialect)
