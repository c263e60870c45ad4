"""Reads a request for a rule, which must be understood as a whole, and in only one way."""

from collections.abc import Sequence
from dataclasses import replace

from dq.sentences import mentions
from dq.sentences.patterns import Match, Parser
from dq.sentences.reader import MAX_TOKENS
from dq.sentences.records import Certainty, Statement, Table, Unread
from dq.sentences.requests.idle_words import without_idle_words
from dq.sentences.requests.objections import objection_to
from dq.sentences.tokens import Sentence

# A reading with more guesses than this is refused.
MAX_DOUBT = 5


def read_request(sentence: Sentence, table: Table) -> list[Statement] | Unread:
    """Return the statements that the sentence asks for, or the reason why dq will not guess them."""
    if len(sentence.tokens) > MAX_TOKENS:
        return Unread(sentence.text, "it is too long")
    parser = Parser(sentence, table, None)
    if subject := _unknown_subject(parser):
        return Unread(sentence.text, f"dq cannot tell which rows or column '{subject}' means")
    simpler_parsers = (Parser(simpler, table, None) for simpler in without_idle_words(sentence))
    matches = _whole_matches(parser) or [
        match._replace(doubt=match.doubt + 1)
        for match in next(filter(None, map(_whole_matches, simpler_parsers)), [])
    ]
    objections = [
        next(filter(None, (objection_to(statement, sentence, table) for statement in match.meaning)), None)
        for match in matches
    ]
    readings = [match for match, objection in zip(matches, objections, strict=True) if not objection]
    if not readings:
        return Unread(sentence.text, next(filter(None, objections), None) or _explain_failure(parser))
    best = min(readings, key=lambda match: (match.doubt, len(match.meaning)))
    for rival in readings:
        if rival.doubt == best.doubt and _differ(rival, best, table):
            meanings = (" and ".join(map(str, match.meaning)) for match in (best, rival))
            return Unread(sentence.text, f"it could mean {', or '.join(meanings)}")
    certainty: Certainty = "likely" if best.doubt else "certain"
    statements = {statement.identity: statement for statement in best.meaning}.values()
    return [replace(statement, excerpt=sentence.text, certainty=certainty) for statement in statements]


def _unknown_subject(parser: Parser) -> str | None:
    """Return the word after "every" if it may stand for only some rows, as "refund" does among orders."""
    if parser.sentence.word_at(0) not in ("every", "each", "all") or not parser.match("plain_noun", 1):
        return None
    rules = ("any_row", "column", "state", "combination")
    is_known = any(
        parser.match(rule, position) for rule in rules for position in (1, 2)[: len(parser.tokens) - 1]
    )
    return None if is_known or parser.sentence.word_at(1) in ("our", "single") else parser.tokens[1].text


def _whole_matches(parser: Parser) -> list[Match]:
    return [
        match
        for match in parser.match("request", 0)
        if match.end == len(parser.tokens) and match.doubt <= MAX_DOUBT
    ]


def _differ(first: Match, second: Match, table: Table) -> bool:
    """Return whether two readings are about different columns. Two spellings of one rule do not differ."""

    def columns(statements: Sequence[Statement]) -> set[str]:
        return {name for statement in statements for name in statement.columns_read(table)}

    return columns(first.meaning) != columns(second.meaning)


def _explain_failure(parser: Parser) -> str:
    unknown = (
        token.text
        for token in parser.tokens
        if "_" in token.word
        and token.word not in mentions.columns_by_name(parser.table)
        and not any(map(parser.table.find_parent, (token.word, token.word.partition(".")[0])))
        and not parser.match("stored_value", parser.tokens.index(token))
    )
    if name := next(unknown, None):
        return f"{parser.table.name} has no column {name}"
    if not any(parser.match("column", position) for position in range(len(parser.tokens))):
        return f"it names no column of {parser.table.name}"
    return (
        "dq does not know this wording; say it more simply, with the columns and values as they are spelled"
    )
