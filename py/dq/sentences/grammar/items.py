"""Finds where one value of a list starts and ends. Without quotes, the table's stored values help to tell."""

from collections.abc import Iterator
from typing import NamedTuple

from dq.sentences import mentions, terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.tokens import word_set

MAX_WORDS_IN_VALUE = 4
MAX_TOKENS_IN_STORED_VALUE = 8

# A bare value may start with these, as "in progress" does, though with no other word of the grammar.
_FIRST_WORDS_OF_VALUES = word_set("in on not no at all under for up never always")
_WORDS_AFTER_VALUES = word_set(
    """depending based according indicating respectively etc flag indicator marker boolean like including
    include includes i.e. rather instead"""
)
_SEPARATORS = word_set(", / | -> or and")


class Item(NamedTuple):
    text: str
    # False for a bare word, whose letter case may be that of the sentence and not of the value.
    is_exact: bool


@ENGLISH.scanner("stored_value")
def scan_stored_value(parser: Parser, start: int) -> Iterator[Match]:
    """Match the longest words that are a value of one of the table's categories."""
    stored = mentions.columns_by_value(parser.table)
    for end in range(
        min(start + MAX_TOKENS_IN_STORED_VALUE, len(parser.tokens)) if stored else start, start, -1
    ):
        if terms.spoken(text := parser.sentence.span(start, end)) in stored:
            yield Match(end, text)
            return


def _end_of_stored_value(parser: Parser, start: int) -> int:
    return next((match.end for match in parser.match("stored_value", start)), start)


@ENGLISH.scanner("item")
def scan_item(parser: Parser, start: int) -> Iterator[Match]:
    sentence = parser.sentence
    if start >= len(parser.tokens):
        return
    is_before_value = parser.match("quoted", start + 1) or parser.match("stored_value", start + 1)
    if sentence.word_at(start) in ("a", "an", "the") and is_before_value:
        yield from parser.match("item", start + 1)
    elif parser.tokens[start].kind == "quoted":
        yield Match(start + 1, Item(parser.tokens[start].text, is_exact=True))
    elif (end := _end_of_unquoted_value(parser, start)) > start:
        text = sentence.span(start, end)
        yield Match(end, Item(text, is_exact=not (text.islower() or (start == 0 and text[1:].islower()))))


def _end_of_unquoted_value(parser: Parser, start: int) -> int:
    stored_end = _end_of_stored_value(parser, start)
    bare_end = _end_of_number(parser, start) or _end_of_words(parser, start)
    # "Shipped orders" goes on after the value, but "shipped late" may be another value.
    if stored_end >= bare_end or (stored_end > start and parser.match("row", stored_end)):
        return stored_end
    # In "we take card, cash or cheque", the list starts later.
    ends_with_value = any(
        _end_of_stored_value(parser, later) == bare_end for later in range(start + 1, bare_end)
    )
    is_first = parser.sentence.word_at(start - 1) not in _SEPARATORS
    return start if (ends_with_value and is_first) or parser.match("exact_column", start) else bare_end


def _end_of_number(parser: Parser, start: int) -> int | None:
    """Return the end of a value such as -1, 1-5, 65+ or 4K, if one starts here."""
    sentence, tokens = parser.sentence, parser.tokens
    end = start + (tokens[start].word in ("-", "<", ">") and sentence.is_joined(start + 1))
    if tokens[end].kind not in ("number", "date"):
        return None
    end += 1
    while sentence.is_joined(end) and (
        tokens[end].kind in ("number", "word") or tokens[end].word in ("-", "+", "%")
    ):
        end += 1
    return end


def _end_of_words(parser: Parser, start: int) -> int:
    for end, token in enumerate(parser.tokens[start : start + MAX_WORDS_IN_VALUE + 1], start):
        if (
            token.kind not in ("word", "number")
            or token.word in _WORDS_AFTER_VALUES
            or parser.match("hedge", end)
        ):
            return end
        is_letter = len(token.text) == 1 and parser.sentence.word_at(end + 1) in _SEPARATORS
        is_code = is_letter or (token.text.isupper() and token.word not in ("or", "and", "null"))
        may_be_in_value = (
            is_code
            or parser.sentence.is_joined(end)
            or (end == start and token.word in _FIRST_WORDS_OF_VALUES)
        )
        if token.word in mentions.GRAMMAR_WORDS | mentions.FILLER_WORDS and not may_be_in_value:
            return end
    return len(parser.tokens) if len(parser.tokens) - start <= MAX_WORDS_IN_VALUE else start


def after_brackets(parser: Parser, position: int) -> int:
    """Return the position after an explanation in brackets, if one starts here."""
    depth = 0
    for end in range(position, len(parser.tokens)):
        depth += {"(": 1, ")": -1}.get(parser.tokens[end].word, 0)
        if depth <= 0:
            return end + 1 if end > position else position
    return position


def follows_stored_value(parser: Parser, start: int) -> bool:
    """Return whether a list that started here would lack the values before it."""
    if not (parser.column and parser.column.values) or parser.sentence.word_at(
        start - 1
    ) not in _SEPARATORS - {"or", "and"}:
        return False
    earlier = range(max(start - 1 - MAX_TOKENS_IN_STORED_VALUE, 0), start - 1)
    return any(
        after_brackets(parser, match.end) == start - 1
        for position in earlier
        for match in parser.match("stored_value", position)
    )
