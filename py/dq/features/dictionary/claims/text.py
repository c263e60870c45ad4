"""What the rules for prose share."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dq.features.dictionary.records import Entry
from dq.model.words import shorten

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
_CLAUSE_END = re.compile(r"[;()]|\s[-\u2013\u2014/]\s|,(?! (?:if|when|once|for)\b|\d)")
_EXCEPTION = re.compile(
    r"(?i)\b(except|unless|apart from|other than|but|although|though|in theory|excluding)\b"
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


def clauses(entry: Entry, *more_fields: str) -> Iterator[tuple[Said, str, str]]:
    """Each with what stands before it and after it in its sentence."""
    for field, sentence in sentences(entry, *more_fields):
        ends = [0, *(at for cut in _CLAUSE_END.finditer(sentence) for at in cut.span()), len(sentence)]
        for start, end in zip(ends[::2], ends[1::2], strict=True):
            if text := sentence[start:end].strip(" ."):
                yield Said(field, text), sentence[:start], sentence[end:]


def is_limited(before: str, after: str) -> bool:
    """Whether the rest of its sentence limits a claim to some rows, or takes it back."""
    opens = re.search(
        r"(?i)(^|[;:(] ?)(for|if|when|once|after|before|where|on(?! an? )|among|since|from \d)"
        r"\b(?! (all|every"
        r"|each)\b)[^;:]*$",
        before,
    )
    return bool(opens or _EXCEPTION.search(after))


def is_of_another(before: str, column: str | None) -> bool:
    """As in "unlike trip_id, which is never null", or "whether the visitor is unique"."""
    named = re.search(r"(?i)`?(\w+_\w+)`?,? (which )?((is|are|has|must|can|will)( be)? )?$", before[-80:])
    is_aside = re.search(
        r"(?i)\b(unlike|whereas|whether|filters?( on)?|(true|1|yes) (if|when))\b[^.;]*$", before[-80:]
    )
    return bool(is_aside or (named and named[1].lower() != (column or "").lower()))


def flag(text: str) -> bool | None:
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None


def is_negated(text: str, at: int) -> bool:
    return (
        re.search(r"(?i)(\b(not|non|never|no|nor)|n't)[- ]+(\w+ ){0,3}$", text[max(0, at - 50) : at])
        is not None
    )
