"""Finds the thing that a phrase is about, and the column that identifies such things."""

import re

from dq.model import names
from dq.sentences import mentions
from dq.sentences.records import TIME_KINDS, Column, Table

# A noun is a tuple of singular words: the table stg_order_items has the noun ("order", "item").
Noun = tuple[str, ...]

# The last word of a key column's name is often one of these, as in order_id or, less surely, order_code.
_ID_SUFFIXES = ("id", "key", "sk", "uuid")
_NATURAL_KEY_SUFFIXES = ("code", "number", "no", "num", "name", "ref", "serial")

_END_OF_NOUN_PHRASE = re.compile(
    r"(?i)\b(?:that|who|which|whose|where|when|with|in|on|at|from|as|of"
    r"|since|to|across|table|model|we|(?<= )this)\b|[.(:]"
)
_ADJECTIVE_OR_ARTICLE = re.compile(
    r".{3,}(ed|ing)|the|an?|unique|distinct|single|individual|active|current|calendar|each|valid|known"
    r"|every|this|separate"
)
# The "placed" in "order placed online".
_PARTICIPLE = re.compile(r".{3,}(ed|ing)|made|sent|sold|paid|ever")


def main_noun(phrase: str) -> Noun:
    """Return the noun of a phrase: "each completed order item in the shop" gives ("order", "item")."""
    words = list(names.split_words(_END_OF_NOUN_PHRASE.split(phrase)[0]))
    while len(words) > 1 and _ADJECTIVE_OR_ARTICLE.fullmatch(words[0]):
        words.pop(0)
    # The noun ends at the first participle after its first word.
    end = next((index for index in range(1, len(words)) if _PARTICIPLE.fullmatch(words[index])), len(words))
    return tuple(
        names.singular(word) for word in words[:end] if word not in ("the", "a", "an", "each", "this")
    )


def noun_of_key(column_name: str) -> Noun:
    return tuple(
        word for word in names.singular_words(column_name) if word not in _ID_SUFFIXES + _NATURAL_KEY_SUFFIXES
    )


def means_row_of(noun: Noun, table_name: str) -> bool:
    """Return whether the noun stands for a row of the table, as "order" does for fct_orders.

    An empty noun does too, since it names nothing else.
    """
    return not noun or noun[-1] in ("row", "record", *names.row_subject(table_name)[-1:])


def column_for_phrase(phrase: str, table: Table) -> Column | None:
    """Return the column that a phrase such as "customer" or "day" means, or None if there is any doubt."""
    columns_by_words = {names.singular_words(column.name): column for column in table.columns}
    noun = main_noun(phrase)
    table_noun = names.row_subject(table.name)
    is_table_noun = bool(noun) and noun[-1:] == table_noun[-1:]

    # Try the likely names first. A phrase with an underscore is itself a column's name.
    likely_names: list[Noun] = []
    if "_" not in phrase:
        likely_names += [(*noun, suffix) for suffix in _ID_SUFFIXES]
        if is_table_noun:
            likely_names.append(("id",))
        keys = [
            words
            for words in columns_by_words
            if words and words[-1] in _ID_SUFFIXES and words[-len(noun) - 1 : -1] == noun
        ]
        likely_names += [
            words for words in keys if is_table_noun and columns_by_words[words] == table.columns[0]
        ]
        likely_names += [noun, *((*noun, suffix) for suffix in _NATURAL_KEY_SUFFIXES)]
    for words in (*likely_names, names.singular_words(phrase)):
        if words in columns_by_words:
            return columns_by_words[words]

    if noun in (("day",), ("date",), ("daily",)):
        candidates = [column for column in table.columns if column.kind == "date"]
    elif noun in (("week",), ("month",), ("quarter",), ("year",), ("hour",)):
        candidates = [column for words, column in columns_by_words.items() if noun[0] in words]
        candidates = [column for column in candidates if column.kind in TIME_KINDS] or candidates
    else:
        # "item" can mean order_item_id, and so can "line item" in a table named order_items.
        endings = [noun, table_noun, table_noun[-1:]] if is_table_noun else [noun]
        ids = {
            words[:-1]: column
            for words, column in columns_by_words.items()
            if names.is_identifier(column.name)
        }
        matching = (
            [key for words, key in ids.items() if words[-len(ending) :] == ending]
            for ending in endings
            if ending
        )
        candidates = next(filter(None, matching), [])
    if not candidates and noun:
        # The name may be abbreviated, as emp_id is.
        wanted = mentions.stems(" ".join(noun))
        candidates = [
            column
            for column in table.columns
            if names.singular_words(column.name)[-1:] != noun_of_key(column.name)[-1:]
            and mentions.stems(" ".join(noun_of_key(column.name))) == wanted
        ]
    if not candidates and noun and not is_table_noun:
        candidates = [column for column, doubt in mentions.columns_meant(table, noun) if not doubt]
    return candidates[0] if len(candidates) == 1 else None
