"""Finds the values that a description explains one by one: "1 = new, 2 = sent", or a bullet for each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from dq.sentences import cues, mentions, terms
from dq.sentences.grammar.lists import Item, Listed, item_at
from dq.sentences.patterns import ENGLISH, Parser
from dq.sentences.predicates import Between
from dq.sentences.records import Certainty, Column, Statement
from dq.sentences.tokens import Sentence

ENGLISH.words(
    "defines",
    "= | : | - | -> | => | '|' | means | meaning | indicates | denotes | marks | signals | stands for",
    "represents | being | is | '('",
)
ENGLISH.words("applies", "for | if | when | where | $otherwise | is (used | set | returned | stored)")
ENGLISH.words("short_label", "yes | no | $noun (, | ; | ')')")
_WORDS_BEFORE_VALUE = cues.BREAKS | {
    "and",
    "or",
    "to",
    "is",
    "be",
    "where",
    "with",
    "while",
    "put",
    "use",
    "either",
    "/",
    "equals",
    "returns",
    "holds",
    "as",
    "code",
    "value",
    "of",
    "=",
}
_WORDS_OF_OPEN_LISTS = (
    "include",
    "includes",
    "including",
    "etc",
    "others",
    "common",
    "examples",
    "e.g.",
    "...",
)
_WORDS_FOR_OTHERWISE = ("otherwise", "else")


class ExplainedValue(NamedTuple):
    item: Item
    sentence: Sentence
    # The tokens of the value, with its explanation unless that is a condition.
    start: int
    end: int


def explained_values(parser: Parser) -> Iterator[ExplainedValue]:
    sentence, position = parser.sentence, 0
    while position < len(parser.tokens):
        before = sentence.word_at(position - 1)
        can_start = position == 0 or before in _WORDS_BEFORE_VALUE or before in _WORDS_FOR_OTHERWISE
        can_start |= sentence.word_at(position + 1) == "=" and (
            parser.tokens[position].kind == "number" or len(parser.tokens[position].text) == 1
        )
        can_start |= parser.column is not None and parser.tokens[position].text in parser.column.values
        match = item_at(parser, position) if can_start else None
        if not match:
            position += 1
            continue
        is_bullet = position == 0 and sentence.is_bullet
        is_defined = bool(parser.match("defines", match.end)) or (
            is_bullet and match.end == len(parser.tokens)
        )
        # "0 no, 1 yes"
        is_defined |= (
            parser.tokens[position].kind == "number"
            and before in (":", ",", ";", "(")
            and bool(parser.match("short_label", match.end))
        )
        # "yes (1) or no (0)", "absent = 1, present = 0"
        is_number = (
            parser.tokens[position].kind == "number"
            and parser.column is not None
            and parser.column.kind == "number"
        )
        is_defined |= (
            is_number
            and before in ("(", "=")
            and sentence.word_at(match.end) in (")", ",", None)
            and not parser.match("column", position - 2)
        )
        is_applied = bool(parser.match("applies", match.end)) or before in _WORDS_FOR_OTHERWISE
        has_equals_sign = sentence.word_at(match.end) == "="
        if (is_defined or is_applied) and _may_be_value(
            parser, position, match.meaning.text, is_bullet or has_equals_sign
        ):
            end = _end_of_explanation(parser, match.end) if is_defined else match.end
            yield ExplainedValue(match.meaning, sentence, position, len(parser.tokens) if is_bullet else end)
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
    is_after_column = (
        position >= 2
        and parser.sentence.word_at(position - 1) in ("is", "be")
        and any(
            match.end == position - 1 and match.meaning.column != column
            for match in parser.match("column", position - 2)
        )
    )
    if is_other_value or is_after_column or text.lower() in (*mentions.columns_by_name(parser.table), "null"):
        return False
    if column.kind != "text":
        return terms.NUMBER.fullmatch(text) is not None or terms.parse_flag(text) is not None
    is_code = re.fullmatch(r"[A-Z0-9_]{1,12}|[a-z]+_\w+", text) or terms.parse_flag(text) is not None
    return bool(is_set_apart or is_code or parser.tokens[position].kind == "quoted")


def _end_of_explanation(parser: Parser, start: int) -> int:
    ends = (
        end for end in range(start + 1, len(parser.tokens)) if parser.tokens[end].word in (",", ";", ")", "=")
    )
    return next(ends, len(parser.tokens))


def with_list_of(
    values: Sequence[ExplainedValue], statements: list[Statement], column: Column, words: set[str]
) -> list[Statement] | None:
    """Return the statements with the explained values as a list, or added to the list that they have.

    Return None if the values make no list and belong to none. `words` are those of the whole description.
    """
    subject = terms.of_column(column)
    items = tuple(dict.fromkeys(value.item for value in values))
    firm = [statement for statement in statements if not statement.is_limited]

    def is_own_list(statement: Statement) -> bool:
        return (statement.check, statement.columns, statement.where) == (
            "possible_values",
            (column.name,),
            None,
        )

    if own_list := next(filter(is_own_list, firm), None):
        further = Listed(items, is_introduced=True).statements(subject) if items else []
        all_values = [value for statement in (own_list, *further) for value in statement.arguments["values"]]
        longer_list = replace(own_list, arguments={"values": list(dict.fromkeys(all_values))})
        return [longer_list if statement is own_list else statement for statement in statements]
    if len(items) < 2:
        return None
    if any(statement.topic in ("range", "formula", "unit") for statement in firm):
        # The values are the ends of its scale, or its exceptions.
        return statements

    numbers = sorted(Decimal(item.text) for item in items if terms.NUMBER.fullmatch(item.text))
    if (
        column.kind == "number"
        and len(numbers) == 2
        and numbers[0] >= 0
        and 1 < numbers[1] - numbers[0] <= 100
    ):
        # "1 = worst, 5 = best" names the ends of a scale.
        listed = Between(terms.of_number(numbers[0]), terms.of_number(numbers[1])).statements(subject)
    else:
        listed = Listed(items, is_open=not words.isdisjoint(_WORDS_OF_OPEN_LISTS)).statements(subject)
    # A description may explain a few values without meaning that there are no others.
    is_closed = not words.isdisjoint(_WORDS_FOR_OTHERWISE) or all(
        value.sentence.is_bullet for value in values
    )
    is_sure = is_closed or all(terms.parse_flag(item.text) is not None for item in items)
    excerpt = " ".join(dict.fromkeys(value.sentence.text for value in values))
    certainty: Certainty = "likely" if column.kind == "text" else "possible"
    listed = [
        replace(statement, excerpt=excerpt, certainty=statement.certainty if is_sure else certainty)
        for statement in listed
    ]
    # The list says more than "'Y' for members" does by itself.
    others = [statement for statement in statements if statement in firm or statement.topic != "value_set"]
    return others + listed if listed else None
