"""Reads which table and column an entry says that its column is a foreign key to.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.features.dictionary.claims.text import Excerpt, is_negated, parse_flag, sentences, whole_field
from dq.features.dictionary.records import Entry

# A name that may be quoted or have dots in it. Its one group captures the name.
_NAME = r"[`\"']?(?!the\b|an?\b)([A-Za-z_][\w.]*\w)[`\"']?"
# "shops", "shops.id", "shops(id)". The second group captures the column in brackets.
_TARGET = rf"{_NAME}(?:\s*\(\s*(\w+)\s*\))?"
# "foreign key to", "must exist in": only a foreign key is introduced like this.
_DEFINITE_LEAD_IN = (
    r"\b(?:foreign[ _]key|fk)\b:?\s*(?:(?:that|which) )?(?:to|into|on|for|referencing"
    r"|references|(?:pointing|linking|links|points) to|->|\u2192|(?<=:) ?)"
    r"|\bmust (?:exist in|match)|(?:^|(?<=[.;,(] )|(?<=\())references"
)
# These have other uses too, as in "refers to the price at checkout".
_LOOSE_LEAD_IN = r"\b(?:references|refers to|joins? (?:to|with|on)|links to|points to|matches)|->|\u2192"
# A lead-in and a target. A second name may follow, as in "FK to id in shops" and "joins to shops on id".
_REFERENCE_PHRASE = re.compile(
    rf"(?i)(?:(?P<definite>{_DEFINITE_LEAD_IN})|{_LOOSE_LEAD_IN})\s*(?:the |an? )?{_TARGET}"
    rf"(?: (?:in|of|on|from) (?:the )?{_NAME})?(?P<table_word> table| model)?"
)
_TARGET_IN_FIELD = re.compile(_TARGET)
_FILLER_IN_FIELD = re.compile(r"(?i)\b(fk|to|references|table)\b")
_JOINS_OR_REFERENCES = re.compile("(?i)join|references")
_END_OF_CLAUSE = re.compile(r"$|[.,;)]")
_FOREIGN_KEY_MENTION = re.compile(r"\bFK\b|(?i:\bforeign key\b)")


class ReferenceClaim(NamedTuple):
    excerpt: Excerpt
    # The ways to read the words as a table and a column, the likeliest first. Empty for a bare "FK".
    targets: list[tuple[str, str | None]]
    # If False, the words are a claim only if they name a table of the project.
    is_definite: bool


def reference_claims(entry: Entry) -> Iterator[ReferenceClaim]:
    """Yield the claims in the entry's fields and prose.

    The field `references` names the target, `foreign` names it or says yes, and `referenced` is its column.
    """
    for field in ("references", "foreign"):
        text = entry.get(field)
        if text and parse_flag(text) is None:
            for name, column_name in _TARGET_IN_FIELD.findall(_FILLER_IN_FIELD.sub("", text)):
                targets = _possible_targets(name, column_name or entry.get("referenced") or None)
                yield ReferenceClaim(Excerpt(field, text), targets, is_definite=True)
    for sentence in sentences(entry, "key", "type"):
        yield from _claims_in_sentence(sentence)
    if parse_flag(entry.get("foreign")):
        yield ReferenceClaim(whole_field(entry, "foreign"), [], is_definite=True)


def _claims_in_sentence(sentence: Excerpt) -> Iterator[ReferenceClaim]:
    text = sentence.text
    for phrase in _REFERENCE_PHRASE.finditer(text):
        if is_negated(text, phrase.start()):
            continue
        # Groups 2 and 3 are those of _TARGET, and group 4 is the name that may follow it.
        name, column_name, second_name = phrase.group(2, 3, 4)
        looks_like_table = phrase["table_word"] or column_name or "." in name or "_" in name
        # "Joins to shops." names a table, but "It references shops nearby." does not.
        ends_clause = _JOINS_OR_REFERENCES.match(phrase[0]) and _END_OF_CLAUSE.match(text[phrase.end() :])
        if phrase["definite"] or looks_like_table or ends_clause:
            targets = _possible_targets(name, column_name)
            if second_name:
                targets = [(second_name, name), (name, second_name), *targets]
            yield ReferenceClaim(sentence, targets, is_definite=bool(phrase["definite"]))
    mention = _FOREIGN_KEY_MENTION.search(text)
    if mention and not is_negated(text, mention.start()):
        yield ReferenceClaim(sentence, [], is_definite=True)


def _possible_targets(name: str, column_name: str | None) -> list[tuple[str, str | None]]:
    """Read a dotted name both ways, because customers.id is a column but raw.customers is a table."""
    qualifier, _, last_part = name.rpartition(".")
    if column_name or not qualifier:
        return [(name, column_name)]
    return [(qualifier, last_part), (name, None)]
