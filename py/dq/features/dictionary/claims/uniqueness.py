"""Reads whether an entry says that its column is a key, is unique, or may repeat.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from dq.features.dictionary.claims.nouns import ID_SUFFIXES, NATURAL_KEY_SUFFIXES, main_noun
from dq.features.dictionary.claims.text import (
    HEDGE,
    Excerpt,
    all_prose,
    clauses,
    is_about_something_else,
    is_limited,
    is_negated,
    parse_flag,
    whole_field,
)
from dq.features.dictionary.records import Entry
from dq.model import names

# What an entry can claim about a column, with the strongest claim first.
UniquenessKind = Literal[
    # The column is the primary key, or a part of it.
    "primary",
    "unique",
    # It is unique only among some rows, such as those of one order.
    "within",
    # It is the key of some thing, whose table may or may not be this one.
    "identifies",
    # It is the key of another table.
    "elsewhere",
    # Its values may repeat.
    "repeats",
]
_KINDS_BY_STRENGTH = get_args(UniquenessKind)

_PRIMARY_KEY = re.compile(r"(?i:\bprimary[ _]key\b)|\bPK\b|^(?i:pk|pri|primary)$")
# "must be unique", "no duplicates", "no two trips share the same value"
_IS_UNIQUE = re.compile(
    r"(?i)\bno two \w+ (share|have) (the same|an?|it|one)\b"
    r"|\b(distinct|different) (for|in|on) (every|each) (row|record)"
    r"|^(unique|uq|uk|uni)( key| values?| and .*)?$|\b(is|are|be|always|globally) unique\b"
    r"|\bunique(?= (per|within|across|for each|in)\b)"
    r"|\bno duplicates\b|\bnever (repeats|duplicated|repeated|reused)\b|^(not null|required)( and)? unique$"
)
# "unique order id", "unique id for an order", "uniquely identifies an order".
# The groups `before`, `after` and `object` capture "order" in these three.
_UNIQUE_IDENTIFIER = re.compile(
    r"(?i)\bunique (?P<before>(?:[a-z]+ ){0,3}?)(?:identifier|id|key|number|code|reference)\b"
    r"(?: (?:for|of|assigned to|given to|identifying)(?P<after>.*))?"
    r"|\buniquely identif(?:ies|ying)(?P<object>.*)"
)
_MAY_REPEAT = re.compile(
    r"(?i)\b(not|non)[- ]unique\b|\b(may|can) (repeat|be duplicated|contain duplicates)\b"
)
# "Yes (per shop)", in the `unique` field.
_GROUP_IN_FIELD = re.compile(r"(?i)\b(?:per|within|for each) (.*)")
# "within an order", but not "for each row".
_GROUP_IN_PROSE = re.compile(
    r"(?i)\b(?:within|per|for each|together with|in combination with)(?! (?:row|record|the table|this))(.*)"
)

# The next two match the text that comes before a claim.
_FOREIGN_KEY_WORD = re.compile(r"(?i)\b(foreign|fk|references|refers|joins?|links?|matches|which table)\b")
# "ID of the team that "
_ID_OF_THING = re.compile(r"(?i)(?:the )?(?:id|identifier|code|key|number) (?:of|for) (.*)")

# The next three match the start of the text that comes after a claim.
# " among active rows"
_ONLY_SOME_ROWS = re.compile(r"(?i) (among|if|when|where|while|only|in each|for (?!each|every|all))")
# " of the parent order"
_OF_RELATED_TABLE = re.compile(r"(?i) (of|in|for) (the|an?) (linked|related|parent|other)\b")
# " of the customers table"
_OF_NAMED_TABLE = re.compile(r"(?i) (?:of|in|from|for|on) (?!this|the table)(.*)")

# "The primary key is (shop, sku)", "Primary key: order_id and line_no"
_PRIMARY_KEY_STATEMENT = re.compile(
    r"(?i)\bprimary key(?: is|:| =)\s*(\([\w`, ]+\)|`?\w+`?(?:(?:, | and | \+ )`?\w*_\w+`?)*)"
)
_AND_OR_TRAILING_REMARK = re.compile(r"(?i)\band\b|(?<=\w) \(.*")
_COLUMN_NAME = re.compile(r"\w+")


class UniquenessClaim(NamedTuple):
    excerpt: Excerpt
    kind: UniquenessKind
    # ("order",) for both "unique within an order" and "identifies an order". Empty if no thing is named.
    noun: tuple[str, ...] = ()


def uniqueness_claim(entry: Entry) -> UniquenessClaim | None:
    """Return the strongest claim about uniqueness that a column's entry makes."""
    claims = [*_claims_in_fields(entry), *_claims_in_prose(entry)]
    return min(claims, key=lambda claim: _KINDS_BY_STRENGTH.index(claim.kind), default=None)


def stated_primary_key(table_entry: Entry) -> tuple[Excerpt, list[str]] | None:
    """Return where a table's entry lists the columns of its primary key, and their names."""
    if key_text := table_entry.get("primary"):
        excerpt = Excerpt("primary", key_text)
    elif statement := _PRIMARY_KEY_STATEMENT.search(all_prose(table_entry)):
        excerpt = Excerpt("description", statement[0])
        key_text = statement[1]
    else:
        return None
    column_names = _COLUMN_NAME.findall(_AND_OR_TRAILING_REMARK.sub("", key_text))
    return (excerpt, column_names) if column_names else None


def _claims_in_fields(entry: Entry) -> Iterator[UniquenessClaim]:
    primary = whole_field(entry, "primary")
    primary_flag = parse_flag(primary.text)
    # A number is the column's position in a composite key.
    if primary_flag or (primary_flag is None and primary.text.isdecimal()):
        yield UniquenessClaim(primary, "primary")

    unique = whole_field(entry, "unique")
    unique_flag = parse_flag(unique.text)
    if unique_flag is not None:
        yield UniquenessClaim(unique, "unique" if unique_flag else "repeats")
    elif unique.text:
        group = _GROUP_IN_FIELD.search(unique.text)
        yield UniquenessClaim(unique, "within", main_noun(group[1]) if group else ())

    if parse_flag(entry.get("key")):
        yield UniquenessClaim(whole_field(entry, "key"), "primary")


def _claims_in_prose(entry: Entry) -> Iterator[UniquenessClaim]:
    for clause, before_clause, after_clause in clauses(entry, "key", "primary", "unique", "type"):
        text = clause.text
        if _MAY_REPEAT.search(text):
            yield UniquenessClaim(clause, "repeats")
            continue
        phrase = _PRIMARY_KEY.search(text) or _IS_UNIQUE.search(text) or _UNIQUE_IDENTIFIER.search(text)
        if not phrase:
            continue
        before_phrase, after_phrase = text[: phrase.start()], text[phrase.end() :]
        if (
            # The "not" of "not null primary key" does not negate the key.
            is_negated(before_phrase.replace("ot null", ""), len(before_phrase))
            or HEDGE.search(text)
            or is_about_something_else(before_clause + before_phrase, entry.column)
        ):
            continue
        if phrase.re is _PRIMARY_KEY:
            # "Foreign key, the other table's primary key" makes no claim, but "FK, PK" does.
            if not (_FOREIGN_KEY_WORD.search(before_clause) and before_phrase.strip()):
                yield _classify(clause, phrase, entry.column or "")
            continue
        covers_some_rows = phrase.re is _IS_UNIQUE and _ONLY_SOME_ROWS.match(after_phrase)
        if covers_some_rows or is_limited(before_clause + before_phrase, after_phrase + after_clause):
            yield UniquenessClaim(clause, "within")
        else:
            yield _classify(clause, phrase, entry.column or "")


def _classify(clause: Excerpt, phrase: re.Match[str], column_name: str) -> UniquenessClaim:
    """Decide which kind of claim a phrase makes, from the words around it in its clause."""
    before, after = clause.text[: phrase.start()], clause.text[phrase.end() :]
    if _FOREIGN_KEY_WORD.search(before) or _OF_RELATED_TABLE.match(after):
        return UniquenessClaim(clause, "elsewhere")

    if phrase.re is _PRIMARY_KEY:
        if table := _OF_NAMED_TABLE.match(after):
            return UniquenessClaim(clause, "identifies", main_noun(table[1]))
        return UniquenessClaim(clause, "primary")

    if phrase.re is _IS_UNIQUE:
        if group := _GROUP_IN_PROSE.search(after):
            return UniquenessClaim(clause, "within", main_noun(group[1]))
        if thing := _ID_OF_THING.match(before):
            return UniquenessClaim(clause, "identifies", main_noun(thing[1]))
        return UniquenessClaim(clause, "unique")

    # The phrase is a match of _UNIQUE_IDENTIFIER.
    # "Unique for each order" is about the rows of one order, but "a unique id for each order" is not.
    if group := _GROUP_IN_PROSE.search(clause.text.replace("for each", "")):
        return UniquenessClaim(clause, "within", main_noun(group[1]))
    noun_in_clause = main_noun(phrase["after"] or phrase["object"] or "") or main_noun(phrase["before"] or "")
    suffixes = ID_SUFFIXES + NATURAL_KEY_SUFFIXES
    noun_in_name = tuple(word for word in names.split_words(column_name) if word not in suffixes)
    return UniquenessClaim(clause, "identifies", noun_in_clause or noun_in_name)
