"""The pieces of an entry's text: its fields, and the sentences of its prose."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dq.features.dictionary.records import Entry
from dq.model.words import shorten
from dq.sentences.tokens import split_sentences

PROSE_FIELDS = ("description", "notes")

# "not ", "isn't always "
_NEGATION = re.compile(r"(?i)(\b(not|non|never|no|nor)|n't)[- ]+(\w+ ){0,3}$")


class Excerpt(NamedTuple):
    """The words that make a claim, and the field of the entry that holds them."""

    field: str
    text: str

    def __str__(self) -> str:
        text = shorten(" ".join(self.text.split()), 160)
        return text if self.field in PROSE_FIELDS else f"{self.field}: {text}"


def whole_field(entry: Entry, field: str) -> Excerpt:
    return Excerpt(field, entry.get(field))


def all_prose(entry: Entry) -> str:
    return f"{entry.get('description')} {entry.get('notes')}"


@lru_cache(maxsize=64)
def _sentences_of(text: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(text)]


def sentences(entry: Entry, *more_fields: str) -> Iterator[Excerpt]:
    """Yield the sentences of the entry's description and notes, and then those of `more_fields`."""
    for field in (*PROSE_FIELDS, *more_fields):
        for sentence in _sentences_of(entry.get(field)):
            yield Excerpt(field, sentence)


def is_negated(text: str, position: int) -> bool:
    """Return whether a word such as "not" stands shortly before this position in the text."""
    return bool(_NEGATION.search(text[max(0, position - 50) : position]))
