"""Splits an entry's prose into sentences and clauses, and spots the wording that weakens a claim.

An entry is what a data dictionary says about one column or table. Its prose is its description and notes.
A claim is a statement in it that can be tested, such as "never null".
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from dq.features.dictionary.records import Entry
from dq.model.words import shorten

PROSE_FIELDS = ("description", "notes")
# No claim is this long, so a longer sentence is cut into pieces.
MAX_SENTENCE_LENGTH = 2_000

# "if", "once", "for guests": wording that limits a statement to some rows. "for every row" does not.
CONDITION = re.compile(
    r"(?i)\b(if|when(ever)?|unless|except|only|once|after|before|until|since|where|while|provided|from \d|"
    r"(for|on|in) (?!(each|every|all|any|this|the (table|data|source|warehouse))\b))"
)
# "usually", "such as": wording that limits a statement to most rows.
HEDGE = re.compile(
    r"(?i)\b(typical(ly)?|usual(ly)?|generally|normally|mostly|most|often|almost|nearly|roughly"
    r"|commonly|e\.g\.|for example|such as)(?!\w)(?<!at most)"
)

_YES = re.compile(r"(?i)y|yes|true|t|1|x|✓|✔|✅")
_NO = re.compile(r"(?i)n|no|false|f|0|✗|❌")
_URL = re.compile(r"https?://\S+")
_TO_ASCII_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")
# The space after a full stop, a blank line, or a line break before a bullet or a capital letter.
_SENTENCE_BREAK = re.compile(
    r"(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<=[.!?])\s+(?=[^\d\s]|\d+\s*(?:=|to\b|-))"
    r"|\n\s*\n|\n(?=\s*[-*|]\s)|\n(?=[A-Z])"
)
# A comma does not break a clause inside a number, or before a condition ("never null, once shipped").
_CLAUSE_BREAK = re.compile(r"[;()]|\s[-\u2013\u2014/]\s|,(?! (?:if|when|once|for)\b|\d)")
# "except for guests", "but": wording after a claim that takes some of it back.
_EXCEPTION = re.compile(
    r"(?i)\b(except|unless|apart from|other than|but|although|though|in theory|excluding)\b"
)

# The next four match the end of the text that comes before a claim.
# "For shipped orders, "
_OPENING_CONDITION = re.compile(
    r"(?i)(^|[;:(] ?)(for|if|when|once|after|before|where|on(?! an? )|among|since|from \d)"
    r"\b(?! (all|every|each)\b)[^;:]*$"
)
# "trip_id, which is "
_COLUMN_AS_SUBJECT = re.compile(r"(?i)`?(\w+_\w+)`?,? (which )?((is|are|has|must|can|will)( be)? )?$")
# "Whether the visitor is ", "unlike the price, which is "
_OTHER_SUBJECT_WORDING = re.compile(
    r"(?i)\b(unlike|whereas|whether|filters?( on)?|(true|1|yes) (if|when))\b[^.;]*$"
)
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
def _split_sentences(text: str) -> list[str]:
    text = _URL.sub("", text).translate(_TO_ASCII_PUNCTUATION)
    whole_sentences = (" ".join(sentence.split()) for sentence in _SENTENCE_BREAK.split(text))
    return [
        sentence[start : start + MAX_SENTENCE_LENGTH]
        for sentence in whole_sentences
        for start in range(0, len(sentence), MAX_SENTENCE_LENGTH)
    ]


def sentences(entry: Entry, *more_fields: str) -> Iterator[Excerpt]:
    """Yield the sentences of the entry's description and notes, and then those of `more_fields`."""
    for field in (*PROSE_FIELDS, *more_fields):
        for sentence in _split_sentences(entry.get(field)):
            yield Excerpt(field, sentence)


def spans_between(separators: Iterable[re.Match[str]], text_length: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each piece that the separators cut a text into."""
    start = 0
    for separator in separators:
        yield start, separator.start()
        start = separator.end()
    yield start, text_length


def clauses(entry: Entry, *more_fields: str) -> Iterator[tuple[Excerpt, str, str]]:
    """Yield each clause of the entry's prose, with the text before it and after it in its sentence."""
    for field, sentence in sentences(entry, *more_fields):
        for start, end in spans_between(_CLAUSE_BREAK.finditer(sentence), len(sentence)):
            if clause := sentence[start:end].strip(" ."):
                yield Excerpt(field, clause), sentence[:start], sentence[end:]


def is_limited(before: str, after: str) -> bool:
    """Return whether the text before or after a claim limits it to some rows, or takes it back."""
    return bool(_OPENING_CONDITION.search(before) or _EXCEPTION.search(after))


def is_about_something_else(before: str, column_name: str | None) -> bool:
    """Return whether the text before a claim shows that the claim is not about this column.

    Examples are "unlike trip_id, which is never null" and "whether the visitor is unique".
    """
    nearby = before[-80:]
    subject = _COLUMN_AS_SUBJECT.search(nearby)
    if subject and subject[1].lower() != (column_name or "").lower():
        return True
    return bool(_OTHER_SUBJECT_WORDING.search(nearby))


def is_negated(text: str, position: int) -> bool:
    """Return whether a word such as "not" stands shortly before this position in the text."""
    return bool(_NEGATION.search(text[max(0, position - 50) : position]))


def parse_flag(text: str) -> bool | None:
    """Return True for any spelling of yes, False for any spelling of no, and None for other text."""
    if _YES.fullmatch(text):
        return True
    return False if _NO.fullmatch(text) else None
