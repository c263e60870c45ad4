"""Finds the values that a description explains one by one: "1 = new, 2 = sent", or a bullet for each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from dq.model import names
from dq.sentences import cues, mentions, terms
from dq.sentences.grammar.items import Item
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Parser
from dq.sentences.predicates import Between
from dq.sentences.records import Certainty, Column, Statement
from dq.sentences.tokens import Sentence, word_set

ENGLISH.words(
    "defines",
    "= | : | - | -> | => | '|' | '(' | is | being | means | meaning | indicates | denotes | marks | signals",
    "stands for | represents | yes | no",
)
ENGLISH.words("applies", "for | if | when | where | $otherwise | is (used | set | returned | stored)")
ENGLISH.rule("short_label", "<noun> $clause_end")(lambda noun: None if names.is_unit(noun) else noun)
_WORDS_FOR_OTHERWISE = word_set("otherwise else")
_WORDS_BEFORE_VALUE = (
    cues.BREAKS
    | _WORDS_FOR_OTHERWISE
    | word_set("and or to is be where with while put use either / = equals returns holds as code value of")
)
_WORDS_OF_OPEN_LISTS = word_set(
    "include includes including etc others common frequent typical some see examples e.g. ..."
)


class ExplainedValue(NamedTuple):
    item: Item
    sentence: Sentence
    # The tokens of the value, with its explanation unless that is a condition.
    start: int
    end: int


def explained_values(parser: Parser, column: Column) -> Iterator[ExplainedValue]:
    sentence, position = parser.sentence, 0
    while position < len(parser.tokens):
        value = _explained_value_at(parser, column, position)
        if value and position == 0 and sentence.is_bullet:
            yield value._replace(end=len(parser.tokens))
            return
        if value:
            yield value
        position = parser.match("item", position)[0].end + 1 if value else position + 1


def _explained_value_at(parser: Parser, column: Column, start: int) -> ExplainedValue | None:
    sentence, token = parser.sentence, parser.tokens[start]
    before, after = sentence.word_at(start - 1), sentence.word_at(start + 1)
    is_short_code = after == "=" and (token.kind == "number" or len(token.text) == 1)
    if not (start == 0 or before in _WORDS_BEFORE_VALUE or is_short_code or token.text in column.values):
        return None
    for end, item, _ in parser.match("item", start):
        if column.kind == "number" and item.text in ("one", "zero"):
            item = Item(str(int(item.text == "one")), is_exact=True)
        is_bullet = start == 0 and sentence.is_bullet
        if not _may_be_value(
            parser, column, start, item.text, is_set_apart=is_bullet or sentence.word_at(end) == "="
        ):
            return None
        # "yes (1) or no (0)", "absent = 1, present = 0"
        is_after_label = column.kind == "number" and before in ("(", "=") and after in (")", ",", None)
        # "1 adult, 2 child"
        is_labelled = (
            token.kind == "number" and before in ("(", ",", ":", ";") and parser.match("short_label", end)
        )
        if parser.match("defines", end) or is_labelled or (is_bullet and end == len(parser.tokens)):
            stops = (
                stop
                for stop in range(end + 1, len(parser.tokens))
                if sentence.word_at(stop) in (",", ";", ")", "=")
            )
            return ExplainedValue(item, sentence, start, next(stops, len(parser.tokens)))
        is_quoted_value = token.kind == "quoted" and item.text in column.values
        if (
            parser.match("applies", end)
            or before in _WORDS_FOR_OTHERWISE
            or is_quoted_value
            or is_after_label
        ):
            return ExplainedValue(
                item, sentence, start, end + (sentence.word_at(end) in _WORDS_FOR_OTHERWISE)
            )
    return None


def _may_be_value(parser: Parser, column: Column, start: int, text: str, *, is_set_apart: bool) -> bool:
    # In "when status is 'paid'" or "level = 2", the value is another column's.
    is_after_verb = parser.sentence.word_at(start - 1) in ("is", "be", "=")
    subjects = parser.match("column", start - 2) if is_after_verb and start >= 2 else []
    if any(
        match.end == start - 1 and match.meaning.column != column and not match.doubt for match in subjects
    ):
        return False
    if terms.stored_spelling(terms.of_column(column), text):
        return True
    is_flag_word = terms.parse_flag(text) is not None
    if column.kind != "text":
        return is_flag_word or terms.NUMBER.fullmatch(text) is not None
    is_known = terms.spoken(text) in mentions.columns_by_value(
        parser.table
    ) or text.lower() in mentions.columns_by_name(parser.table)
    is_code = re.fullmatch(r"(?!NULL)[A-Z0-9_]{1,12}|[a-z]+_\w+", text) is not None
    return is_flag_word or (
        not is_known and (is_set_apart or is_code or parser.tokens[start].kind == "quoted")
    )


def with_list_of(
    values: Sequence[ExplainedValue], statements: list[Statement], column: Column, words: set[str]
) -> list[Statement] | None:
    """Return the statements with the explained values as a list, or added to the list that they have.

    Return None if the values make no list and belong to none. `words` are those up to the last value.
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
        # The sentence may go on with values that could not be told from its words.
        if cues.OTHER_SUBJECTS.isdisjoint(words):
            all_values += [value for value in column.values if len(value) > 3 and value.lower() in words]
            all_values += [
                value
                for value in column.values
                if len(value) > 3
                and re.search(rf"[,;] (or |and )?\W?{re.escape(value)}(?!\w)", own_list.excerpt)
            ]
        longer_list = replace(own_list, arguments={"values": list(dict.fromkeys(all_values))})
        return [longer_list if statement is own_list else statement for statement in statements]
    if len(items) < 2:
        return None
    if any(statement.topic in ("range", "formula", "unit") for statement in firm):
        # The values are the ends of its scale, or its exceptions.
        return statements

    are_bullets = all(value.sentence.is_bullet for value in values)
    numbers = sorted(Decimal(item.text) for item in items if terms.NUMBER.fullmatch(item.text))
    # "1 = worst, 5 = best" names the ends of a scale, and so does "0 = none, 1 = all" of a fraction.
    least_gap = 1 if column.decimals == 0 else 0
    if (
        column.kind == "number"
        and len(numbers) == 2
        and numbers[0] >= 0
        and least_gap < numbers[1] - numbers[0] <= 100
    ):
        listed = Between(terms.of_number(numbers[0]), terms.of_number(numbers[1])).statements(subject)
    else:
        is_introduced = are_bullets and not words.isdisjoint(("values", "options", "following"))
        is_open = not words.isdisjoint(_WORDS_OF_OPEN_LISTS)
        listed = Listed(items, is_open, is_introduced=is_introduced).statements(subject)
    # A description may explain a few values without meaning that there are no others.
    is_closed = are_bullets or not words.isdisjoint(_WORDS_FOR_OTHERWISE)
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
