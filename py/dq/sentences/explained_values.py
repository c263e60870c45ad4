"""Finds the values that a description explains one by one: "1 = new, 2 = sent", or a bullet for each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.sentences import cues, mentions, terms
from dq.sentences.grammar.lists import Item, item_at
from dq.sentences.patterns import ENGLISH, Parser

ENGLISH.words("defines", "= | : | - | -> | => | '|' | means | meaning | indicates | denotes | marks | signals | stands for | represents | being | is | '('")
ENGLISH.words("applies", "for | if | when | where | $otherwise | is (used | set | returned | stored)")
_WORDS_BEFORE_VALUE = cues.BREAKS | {"and", "or", "to", "is", "be", "where", "with", "while", "put", "use", "either", "/"}
_WORDS_FOR_OTHERWISE = ("otherwise", "else")


class ExplainedValue(NamedTuple):
    item: Item
    # The tokens of the value, with its explanation unless that is a condition.
    start: int
    end: int


def explained_values(parser: Parser) -> Iterator[ExplainedValue]:
    sentence, position = parser.sentence, 0
    while position < len(parser.tokens):
        before = sentence.word_at(position - 1)
        can_start = position == 0 or before in _WORDS_BEFORE_VALUE or before in _WORDS_FOR_OTHERWISE
        match = item_at(parser, position) if can_start else None
        if not match:
            position += 1
            continue
        is_bullet = position == 0 and sentence.is_bullet
        is_defined = bool(parser.match("defines", match.end)) or (is_bullet and match.end == len(parser.tokens))
        is_applied = bool(parser.match("applies", match.end)) or before in _WORDS_FOR_OTHERWISE
        has_equals_sign = sentence.word_at(match.end) == "="
        if (is_defined or is_applied) and _may_be_value(parser, position, match.meaning.text, is_bullet or has_equals_sign):
            end = _end_of_explanation(parser, match.end) if is_defined else match.end
            yield ExplainedValue(match.meaning, position, len(parser.tokens) if is_bullet else end)
            if is_bullet:
                return
            position = match.end + 1
        else:
            position += 1


def _may_be_value(parser: Parser, position: int, text: str, is_set_apart: bool) -> bool:
    column = parser.column
    assert column
    if terms.stored_spelling(terms.of_column(column), text):
        return True
    # In "when status = 'paid'", neither word is a value of the column that is described.
    is_other_value = terms.spoken(text) in mentions.columns_by_value(parser.table)
    is_after_column = position >= 2 and parser.sentence.word_at(position - 1) in ("is", "be") and any(
        match.end == position - 1 and match.meaning.column != column for match in parser.match("column", position - 2)
    )
    if is_other_value or is_after_column or text.lower() in (*mentions.columns_by_name(parser.table), "null"):
        return False
    if column.kind != "text":
        return terms.NUMBER.fullmatch(text) is not None or terms.parse_flag(text) is not None
    is_code = re.fullmatch(r"[A-Z0-9_]{1,12}|[a-z]+_\w+", text) or terms.parse_flag(text) is not None
    return bool(is_set_apart or is_code or parser.tokens[position].kind == "quoted")


def _end_of_explanation(parser: Parser, start: int) -> int:
    ends = (end for end in range(start + 1, len(parser.tokens)) if parser.tokens[end].word in (",", ";", ")"))
    return next(ends, len(parser.tokens))
