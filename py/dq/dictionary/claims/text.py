"""What the rules for prose share."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dq.dictionary.records import Entry
from dq.words import shorten

# No claim is longer. A longer sentence is cut into pieces.
LONGEST_SENTENCE = 2_000

_YES = re.compile(r"(?i)y|yes|true|t|1|x|✓|✔|✅")
_NO = re.compile(r"(?i)n|no|false|f|0|✗|❌")
_END = re.compile(
    r"(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<=[.!?])\s+(?=[^\d\s]|\d+\s*(=|to\b|-))|\n\s*\n|\n(?=\s*[-*|]\s)|\n(?=[A-Z])"
)
# These limit a statement to some rows, or to most.
CONDITION = re.compile(
    r"(?i)\b(if|when(ever)?|unless|except|only|once|after|before|until|since|where|while|provided|from \d|"
    r"(for|on|in) (?!(each|every|all|any|this|the (table|data|source|warehouse))\b))"
)
HEDGE = re.compile(
    r"(?i)\b(typical(ly)?|usual(ly)?|generally|normally|mostly|most|often|almost|nearly|roughly"
    r"|commonly|e\.g\.|for example|such as)(?!\w)(?<!at most)"
)


class Said(NamedTuple):
    """Where a claim was made."""

    field: str
    text: str

    def __str__(self) -> str:
        text = shorten(" ".join(self.text.split()), 160)
        return text if self.field in ("description", "notes") else f"{self.field}: {text}"


@lru_cache(maxsize=64)
def _split(text: str) -> list[str]:
    text = re.sub(r"https?://\S+", "", text).translate(
        str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")
    )
    parts = (" ".join(each.split()) for each in _END.split(text)[::2])
    return [
        each[at : at + LONGEST_SENTENCE] for each in parts for at in range(0, len(each), LONGEST_SENTENCE)
    ]


def sentences(entry: Entry, *more_fields: str) -> Iterator[Said]:
    for field in ("description", "notes", *more_fields):
        yield from (Said(field, each) for each in _split(entry.get(field)))


def clauses(entry: Entry, *more_fields: str) -> Iterator[Said]:
    for field, sentence in sentences(entry, *more_fields):
        parts = re.split(
            r"[;()]|\s[-\u2013\u2014/]\s|,(?! (?:except|unless|but|if|when|once|for)\b|\d)", sentence
        )
        yield from (Said(field, text) for each in parts if (text := each.strip(" .")))


def flag(text: str) -> bool | None:
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None


def is_negated(text: str, at: int) -> bool:
    return (
        re.search(r"(?i)(\b(not|non|never|no|nor)|n't)[- ]+(\w+ ){0,3}$", text[max(0, at - 50) : at])
        is not None
    )
