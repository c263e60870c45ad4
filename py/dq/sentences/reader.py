"""Reads a whole description. Its sentences bear on each other: one may give an exception to another."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dq.sentences import cues
from dq.sentences.clauses_of_sentence import ReadClause, SentenceReader
from dq.sentences.exceptions import Exceptions
from dq.sentences.explained_values import ExplainedValue, explained_values, with_list_of
from dq.sentences.grammar.keys import Repeats
from dq.sentences.grammar.lists import Listed
from dq.sentences.guesses import guesses
from dq.sentences.patterns import Parser
from dq.sentences.predicates import Allowed, Missing
from dq.sentences.records import CERTAINTIES, Allowance, Column, Reading, Statement, Table, Unread
from dq.sentences.tokens import Sentence, split_sentences
from dq.sentences.unread_claims import has_condition_on_other_column, looks_like_claim

# A longer sentence would take seconds to read.
MAX_TOKENS = 600


class _ReadSentence(NamedTuple):
    parser: Parser
    clauses: list[ReadClause]
    values: list[ExplainedValue]
    # The positions of the tokens that were read, or that claim nothing.
    settled: set[int]

    @property
    def text(self) -> str:
        return self.parser.sentence.text


def read(text: str, table: Table, column: Column | None = None) -> Reading:
    """Return what a text claims about a column of the table, or with no column about the table itself."""
    all_sentences = split_sentences(text)
    sentences = [
        _read_sentence(sentence, table, column, is_definition=index == 0)
        for index, sentence in enumerate(all_sentences)
        if len(sentence.tokens) <= MAX_TOKENS
    ]
    statements: list[Statement] = []
    allowances: list[Allowance] = []
    unread = [
        Unread(sentence.text, "it is too long")
        for sentence in all_sentences
        if len(sentence.tokens) > MAX_TOKENS
    ]
    for sentence in sentences:
        if sentence.parser.sentence.word_at(0) in cues.EXCEPTIONS:
            statements = [replace(statement, is_limited=True) for statement in statements]
        for clause in sentence.clauses:
            if clause.rival:
                unread.append(Unread(sentence.text, _describe_ambiguity(clause)))
            else:
                statements += clause.statements(sentence.text)
                allowances += _allowances(clause, sentence.text)

    if column:
        values = [value for sentence in sentences for value in sentence.values]
        last_with_value = max(
            (index for index, sentence in enumerate(sentences) if sentence.values), default=0
        )
        words = {
            token.word for sentence in sentences[: last_with_value + 1] for token in sentence.parser.tokens
        }
        if (with_list := with_list_of(values, statements, column, words)) is not None:
            statements = with_list
            for sentence in sentences:
                sentence.settled.update(
                    position for value in sentence.values for position in range(value.start, value.end)
                )

    for sentence in sentences:
        has_unread_words = looks_like_claim(
            sentence.parser, sentence.settled, is_definition=sentence is sentences[0]
        )
        if has_unread_words or _has_untested_rule_in_list(sentence, statements):
            unread.append(
                Unread(sentence.text, f"dq could not read {'all of ' if sentence.clauses else ''}it")
            )
            statements += guesses(sentence.parser, sentence.settled)

    if column:
        clauses = [clause for sentence in sentences for clause in sentence.clauses]
        exceptions = Exceptions(column, clauses, [value.item.text for value in values])
        statements = list(map(exceptions.applied_to, statements))
    return Reading(_without_repeats(_without_overruled(statements)), allowances, unread)


def _read_sentence(
    sentence: Sentence, table: Table, column: Column | None, *, is_definition: bool
) -> _ReadSentence:
    parser = Parser(sentence, table, column)
    values = list(explained_values(parser, column)) if column else []
    reader = SentenceReader(parser, is_definition=is_definition)
    # What a bullet says after its value is about that value.
    is_about_value = sentence.is_bullet and values and values[0].start == 0
    return _ReadSentence(parser, [] if is_about_value else list(reader.clauses()), values, reader.settled)


def _has_untested_rule_in_list(sentence: _ReadSentence, statements: list[Statement]) -> bool:
    """Return whether the sentence says when each of its values applies, and only the values were read."""
    has_list = sentence.values or any(
        isinstance(read.clause.claim.predicate, Listed) for read in sentence.clauses
    )
    has_read_condition = any(
        statement.where for statement in statements if statement.excerpt == sentence.text
    )
    return bool(has_list) and not has_read_condition and has_condition_on_other_column(sentence.parser)


def _describe_ambiguity(read: ReadClause) -> str:
    readings = (" and ".join(map(str, clause.statements)) for clause in (read.clause, read.rival) if clause)
    # A condition may hold a value as the table spells it.
    return re.sub(r"'[^']*'", "'...'", f"it could mean {', or '.join(readings)}")


def _allowances(read: ReadClause, excerpt: str) -> Iterator[Allowance]:
    predicate = read.clause.claim.predicate
    if isinstance(predicate, Allowed):
        yield Allowance(predicate.of, excerpt)
    elif isinstance(predicate, Missing) and read.is_for_some_rows:
        yield Allowance("nulls", excerpt)
    elif isinstance(predicate, Repeats):
        yield Allowance("duplicates", excerpt)


def _without_overruled(statements: list[Statement]) -> list[Statement]:
    arguments = [statement.arguments for statement in statements]
    # "A share from 0 to 1, shown as a percentage" is stored as a fraction.
    if any(argument.get("max") == "1" for argument in arguments):
        statements = [statement for statement in statements if not statement.is_percentage]
    # The codes of countries and currencies are in upper case.
    if {"style": "lower"} in arguments:
        statements = [
            statement
            for statement in statements
            if not statement.arguments.get("class", "").endswith("_code")
        ]
    # Examples claim only their spelling, and a letter case says more about that.
    if any("style" in argument for argument in arguments):
        statements = [statement for statement in statements if not statement.is_open]
    # In "a two-digit bay and a one-digit level", each size is that of a part.
    sizes = [
        statement
        for statement in statements
        if not statement.has_verb
        and re.fullmatch(r"\^\[[^]]+\](\{.*\})?\$", statement.arguments.get("pattern", ""))
    ]
    are_parts = len({re.sub(r".*\]", "", statement.arguments["pattern"]) for statement in sizes}) > 1
    return [
        replace(statement, is_limited=True) if are_parts and statement in sizes else statement
        for statement in statements
    ]


def _without_repeats(statements: list[Statement]) -> list[Statement]:
    """Of several statements with the same check, keep the most certain."""

    def weakness(statement: Statement) -> tuple[bool, int, bool]:
        return statement.is_limited, CERTAINTIES.index(statement.certainty), not statement.is_primary_key

    best: dict[str, Statement] = {}
    for statement in statements:
        best[statement.identity] = min(best.get(statement.identity, statement), statement, key=weakness)
    return list(best.values())
