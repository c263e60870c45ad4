"""Gathers the claims of an entry that one of dq's checks can test, from its fields and from its prose.

A field such as `nullable` or `min` is put into words, so that the reader of sentences serves for both.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dq import sentences
from dq.features.dictionary.claims.text import PROSE_FIELDS, Excerpt
from dq.features.dictionary.claims.values import list_in_field
from dq.features.dictionary.records import Entry
from dq.sentences import Statement, terms
from dq.sentences.predicates import OneOf
from dq.sentences.records import Topic
from dq.sentences.terms import parse_flag

# A `nullable` or `required` field may hold one of these words instead of yes or no.
_REQUIRED_WORD = re.compile(r"(?i)not[ _]?null(able)?|required|mandatory|never")
_OPTIONAL_WORD = re.compile(r"(?i)null(able)?|optional|allowed|repeated")
_CONSTRAINT_IN_TYPE = re.compile(r"(?i)\b(not null|primary key|unique|references \S+)")
_FILLER_IN_REFERENCE = re.compile(r"(?i)^(\W|\b(fk|foreign key|to|references|table)\b)+(?=\w)")
_DECIMAL_COMMA_NUMBER = re.compile(r"(?<![\d.,])(\d{1,3}(?:\.\d{3})+|\d+)(?:,(\d+))?(?![.,]?\d)")


class Stated(NamedTuple):
    field: str
    statement: Statement

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.field, self.statement.excerpt)


class EntryClaims(NamedTuple):
    stated: list[Stated]
    # Where the entry allows "nulls" or "duplicates".
    allowed: dict[str, Excerpt]
    # Each sentence that looks like a claim and was not read, with the reason.
    unread: list[tuple[Excerpt, str]]


class _FieldSentence(NamedTuple):
    """What a field says, as a sentence, and the kind of claim that it must turn out to be."""

    field: str
    text: str
    topic: Topic | None = None
    # The reason to give if it does not.
    problem: str = ""


def read_claims(entry: Entry, table: sentences.Table, column: sentences.Column | None) -> EntryClaims:
    """Return the claims of an entry about the column or, if that is None, about the table."""
    claims = EntryClaims([], {}, [])
    if column:
        claims.stated.extend(_listed_values(entry, column))
    for sentence in _column_sentences(entry) if column else _table_sentences(entry):
        written = _written_text(entry, sentence.field)
        reading = sentences.read(sentence.text, table, column)
        statements = [statement for statement in reading.statements if statement.certainty != "guessed"]
        if sentence.topic and not reading.allowances and (reading.unread or not statements):
            statements = [Statement(sentence.topic, "", (), sentence.field, obstacle=sentence.problem)]
        elif reading.unread:
            claims.unread.append((Excerpt(sentence.field, written), reading.unread[0].reason))
        claims.stated.extend(
            Stated(sentence.field, replace(statement, excerpt=written)) for statement in statements
        )
        claims.allowed.update(
            (allowance.of, Excerpt(sentence.field, written)) for allowance in reading.allowances
        )

    in_fields = {stated.statement.identity for stated in claims.stated}
    for field in (*PROSE_FIELDS, "gotcha"):
        text = _with_decimal_points(entry.get(field)) if entry.has_decimal_comma else entry.get(field)
        reading = sentences.read(text, table, column)
        claims.stated.extend(
            Stated(field, statement)
            for statement in reading.statements
            if statement.identity not in in_fields
        )
        claims.unread.extend((Excerpt(field, unread.text), unread.reason) for unread in reading.unread)
        for allowance in reading.allowances:
            claims.allowed.setdefault(allowance.of, Excerpt(field, allowance.excerpt))
    # A bare "FK" adds nothing where another field or sentence names the table.
    if any(stated.statement.parent for stated in claims.stated):
        claims.stated[:] = [
            stated
            for stated in claims.stated
            if stated.statement.topic != "reference" or stated.statement.parent
        ]
    return claims


def _with_decimal_points(text: str) -> str:
    return _DECIMAL_COMMA_NUMBER.sub(
        lambda match: match[1].replace(".", "") + (f".{match[2]}" if match[2] else ""), text
    )


def _written_text(entry: Entry, field: str) -> str:
    return ", ".join(entry.values) if field == "values" else entry.get(field)


def _table_sentences(entry: Entry) -> Iterator[_FieldSentence]:
    no_columns = "dq cannot tell which columns that means; name them, as in `one row per order_id`"
    if grain := entry.get("grain"):
        yield _FieldSentence("grain", f"Grain: {grain}", "grain", no_columns)
    if key := entry.get("primary"):
        yield _FieldSentence("primary", f"Primary key: {key}", "uniqueness", no_columns)


def _column_sentences(entry: Entry) -> Iterator[_FieldSentence]:
    yield from _null_sentences(entry)
    yield from _key_sentences(entry)
    # People also write a range such as "1-5", or a remark, where the allowed values belong.
    if (value_list := list_in_field(entry)) and not value_list.is_definite:
        yield _FieldSentence("values", value_list.excerpt.text)
    for field in ("references", "foreign"):
        text = entry.get(field)
        if parse_flag(text):
            yield _FieldSentence(field, "Foreign key")
        elif text and parse_flag(text) is None:
            target = _FILLER_IN_REFERENCE.sub("", text) + (
                f".{key}" if (key := entry.get("referenced")) else ""
            )
            yield _FieldSentence(
                field, f"Foreign key to {target}", "reference", "it names no table of this project"
            )
    for field, comparison in (("min", "At least "), ("max", "At most "), ("range", "")):
        if reason := entry.ambiguities.get(field):
            yield _FieldSentence(field, "", "range", reason)
        elif text := entry.get(field):
            yield _FieldSentence(
                field, comparison + text, "range", "dq cannot read this as a range of the column's type"
            )
    if re.fullmatch(
        r"(?i)%|pct|per ?cent(age)?|fraction|proportion|probability|cents|pence", unit := entry.get("unit")
    ):
        yield _FieldSentence("unit", unit)


def _null_sentences(entry: Entry) -> Iterator[_FieldSentence]:
    for field in ("nullable", "required"):
        text, flag = entry.get(field), parse_flag(entry.get(field))
        if flag is (field == "required") or _REQUIRED_WORD.fullmatch(text):
            yield _FieldSentence(field, "Never null")
        elif flag is not None or _OPTIONAL_WORD.fullmatch(text):
            yield _FieldSentence(field, "Optional")
        elif text:
            yield _FieldSentence(field, "", "nullability", "dq does not know the word; write yes or no")


def _key_sentences(entry: Entry) -> Iterator[_FieldSentence]:
    for field in ("primary", "key"):
        text = entry.get(field)
        # A number is the column's position in a composite key.
        if (
            parse_flag(text)
            or text.lower() in ("pri", "primary")
            or (field == "primary" and text.isdecimal() and text != "0")
        ):
            yield _FieldSentence(field, "Primary key")
        elif text and parse_flag(text) is None:
            yield _FieldSentence(
                field, "Unique" if text.lower() in ("uk", "uni") else text.replace("/", ", ")
            )
    if unique := entry.get("unique"):
        by_flag = {
            True: "Unique",
            False: "Not unique",
            None: re.sub(r"(?i)^(yes|y)\W+|^(?=per|within)", "Unique ", unique).rstrip(")"),
        }
        yield _FieldSentence(
            "unique", by_flag[parse_flag(unique)], "uniqueness", "dq does not know the word; write yes or no"
        )
    for constraint in _CONSTRAINT_IN_TYPE.findall(entry.get("type")):
        yield _FieldSentence("type", constraint)


def _listed_values(entry: Entry, column: sentences.Column) -> Iterator[Stated]:
    value_list = list_in_field(entry)
    if value_list and value_list.values and value_list.is_definite:
        statements = OneOf(tuple(value_list.values), value_list.is_open).statements(terms.of_column(column))
        obstacle = "not every listed value fits the column's type"
        for statement in statements or [Statement("value_set", "", (), "one of its list", obstacle=obstacle)]:
            yield Stated("values", replace(statement, excerpt=value_list.excerpt.text))
