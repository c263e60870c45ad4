"""Reads a table's grain, which is what one row stands for, and finds the columns that it means.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dq.features.dictionary.claims.nouns import ID_SUFFIXES, NATURAL_KEY_SUFFIXES, main_noun, singular_words
from dq.features.dictionary.claims.text import Excerpt, is_negated, sentences, whole_field
from dq.features.dictionary.records import Entry
from dq.model import names
from dq.warehouse.tables import Column

_ROW = "(?:row|record|line|entry|observation)"
# "one row per order", "each record is an order", "Grain: order", "unique on order_id"
_GRAIN_STATEMENT = re.compile(
    rf"(?i)\b(?:(?:one|1|a|a single|single) {_ROW} (?:per|for (?:each|every))"
    rf"|(?:each|every|one|a) {_ROW}(?: (?:in|of) (?:the|this) \w+)? (?:is|represents|describes"
    r"|corresponds to) (?:an?|one)"
    rf"|(?:grain|granularity)(?: is| of this \w+ is|:|\s*=)(?! (?:one|1|a|each) {_ROW})"
    r"|(?:unique (?:on|by|per)|keyed (?:on|by)))\s+(?P<grain>.+)"
)
# "more than one row per order" and "the source has one row per order" do not give this table's grain.
_OTHER_GRAIN_WORD = re.compile(r"(?i)\b(than|least|previously|was|source|upstream|into)\b")
_UNIQUE_OR_KEYED = re.compile("(?i)unique|keyed")
# What surrounds "order" in "per order" and "order-level".
_FILLER = re.compile(r"(?i)^\(|^per |^by |(unique )?combination of |[- ]level\b| (pair|combination)\b")
# The brackets of "customer (per day)".
_BRACKETED_PHRASE = re.compile(r"(?i)\(((?:per|and) [^()]*)\)")
# Where the sentence goes on after the grain, as in "order, with its price".
_END_OF_GRAIN = re.compile(
    r"(?i)[.;:()]|\s[-\u2013\u2014]\s|,? (?:with|including|showing|that|which|who|where|whether|so|even)\b"
)
# The middle of "customer per day", "customer x day" and "customer at each store".
_PHRASE_SEPARATOR = re.compile(
    r"(?i)\s*(?:[,+/&\u00d7]|\b(?:and|per|by|x|for (?:each|every)|(?:in|within|on|of|at|from)"
    r" (?:an?|each))\b)\s*"
)


class GrainClaim(NamedTuple):
    excerpt: Excerpt
    # "One row per customer per day" has the phrases "customer" and "day".
    phrases: list[str]


def grain_claim(entry: Entry) -> GrainClaim | None:
    """Return the grain in the `grain` field, else the first one in the prose or the `gotcha` field."""
    for excerpt in (whole_field(entry, "grain"), *sentences(entry, "gotcha")):
        text = excerpt.text
        if statement := _GRAIN_STATEMENT.search(text):
            if is_negated(text, statement.start()) or _OTHER_GRAIN_WORD.search(text[: statement.start()]):
                continue
            # In a column's entry, "unique per order" is about that column, and not about the grain.
            if entry.column and _UNIQUE_OR_KEYED.match(statement[0]):
                continue
            return GrainClaim(excerpt, _split_phrases(statement["grain"]))
        if excerpt.field == "grain" and text:
            return GrainClaim(excerpt, _split_phrases(text))
    return None


def _split_phrases(text: str) -> list[str]:
    text = _BRACKETED_PHRASE.sub(r"\1", _FILLER.sub("", text))
    # The added space lets a dash at the very end count as the end of the grain.
    text = _END_OF_GRAIN.split(text + " ")[0]
    return [phrase.strip(" `") for phrase in _PHRASE_SEPARATOR.split(text) if phrase.strip()]


def column_for_phrase(phrase: str, table_name: str, columns: Sequence[Column]) -> Column | None:
    """Return the column that a phrase such as "customer" or "day" means, or None if there is any doubt."""
    columns_by_words = {singular_words(column.name): column for column in columns}
    noun = main_noun(phrase)
    # A noun is a tuple of singular words: the table stg_order_items has the noun ("order", "item").
    table_noun = names.row_subject(table_name)
    is_table_noun = bool(noun) and noun[-1:] == table_noun[-1:]

    # Try the likely names first. A phrase with an underscore is itself a column's name.
    likely_names: list[tuple[str, ...]] = []
    if "_" not in phrase:
        likely_names += [(*noun, suffix) for suffix in ID_SUFFIXES]
        if is_table_noun:
            likely_names.append(("id",))
        likely_names += [noun, *((*noun, suffix) for suffix in NATURAL_KEY_SUFFIXES)]
    for words in (*likely_names, singular_words(phrase)):
        if words in columns_by_words:
            return columns_by_words[words]

    if noun in (("day",), ("date",), ("daily",)):
        candidates = [column for column in columns if column.kind == "date"]
    elif noun in (("week",), ("month",), ("quarter",), ("year",), ("hour",)):
        candidates = [column for words, column in columns_by_words.items() if noun[0] in words]
    else:
        # "item" can mean order_item_id, and so can "line item" in a table named order_items.
        nouns = [noun, table_noun] if is_table_noun else [noun]
        candidates = [
            column
            for words, column in columns_by_words.items()
            if names.is_identifier(column.name) and any(_ends_with(words[:-1], ending) for ending in nouns)
        ]
    return candidates[0] if len(candidates) == 1 else None


def _ends_with(words: tuple[str, ...], ending: tuple[str, ...]) -> bool:
    return bool(ending) and words[-len(ending) :] == ending
