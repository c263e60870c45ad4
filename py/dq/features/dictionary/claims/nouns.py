"""Finds the thing that a phrase is about, so that it can be matched with a table's or a column's name."""

import re

from dq.model import names

# The last word of a key column's name is often one of these, as in order_id or, less surely, order_code.
ID_SUFFIXES = ("id", "key", "sk", "uuid")
NATURAL_KEY_SUFFIXES = ("code", "number", "no", "num", "name")

_END_OF_NOUN_PHRASE = re.compile(
    r"(?i)\b(?:that|who|which|whose|where|when|with|in|on|at|from|as|of|since|to|across|table|model)\b|[.(:]"
)
_ADJECTIVE_OR_ARTICLE = re.compile(
    r".{3,}(ed|ing)|the|an?|unique|distinct|single|individual|active|current|calendar|each|valid|known"
    r"|every|this"
)
# The "placed" in "order placed online".
_PARTICIPLE = re.compile(r".{3,}(ed|ing)|made|sent|sold|paid")


def main_noun(phrase: str) -> tuple[str, ...]:
    """Return the words of the phrase's noun, in the singular.

    "each completed order item in the shop" gives ("order", "item").
    """
    words = list(names.split_words(_END_OF_NOUN_PHRASE.split(phrase)[0]))
    while len(words) > 1 and _ADJECTIVE_OR_ARTICLE.fullmatch(words[0]):
        words.pop(0)
    # The noun ends at the first participle after its first word.
    end = next((index for index in range(1, len(words)) if _PARTICIPLE.fullmatch(words[index])), len(words))
    return tuple(names.singular(word) for word in words[:end] if word not in ("the", "a", "an", "each"))


def singular_words(name: str) -> tuple[str, ...]:
    return tuple(map(names.singular, names.split_words(name)))


def means_row_of(noun: tuple[str, ...], table_name: str) -> bool:
    """Return whether the noun stands for a row of the table, as "order" does for fct_orders.

    An empty noun does too, since it names nothing else.
    """
    return not noun or noun[-1] in ("row", "record", *names.row_subject(table_name)[-1:])
