"""Conditions, which say what rows a claim is about: "when status = 'paid'", or "for refunds"."""

from collections.abc import Iterator
from typing import NamedTuple

from dq.model import names
from dq.sentences import mentions, terms
from dq.sentences.grammar.claims import Proposition
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Compare, Missing, OneOf, Predicate, Present, Truth
from dq.sentences.records import Column
from dq.sentences.terms import Term


class Condition(NamedTuple):
    sql: str
    # True if it names a value of a column such as status.
    is_by_value: bool = False
    # True if more rows may be meant than the SQL selects, so that nothing follows for the others.
    is_partial: bool = False

    def negated(self) -> "Condition":
        return Condition(f"not ({self.sql})", self.is_by_value)


class State(NamedTuple):
    """What a word such as "shipped" says of a row."""

    column: Column
    predicate: Predicate

    @property
    def condition(self) -> Condition | None:
        sql = self.predicate.sql(terms.of_column(self.column))
        return Condition(sql, is_by_value=isinstance(self.predicate, OneOf)) if sql else None


def _states_named(parser: Parser, start: int, end: int) -> Iterator[tuple[State, int]]:
    """Yield the stored values, flags and events that the words may name, each with its doubt."""
    token = parser.tokens[start]
    text = token.text if token.kind == "quoted" else parser.sentence.span(start, end)
    # The "a" of "for a student" is no grade.
    if token.word in mentions.FILLER_WORDS and (start == 0 or not token.text.isupper()):
        return
    stored = mentions.columns_by_value(parser.table)
    words = terms.spoken(text).split() or [""]
    spellings = [
        " ".join(words),
        " ".join(words).removesuffix("s"),
        " ".join([*words[:-1], names.singular(words[-1])]),
    ]
    for spelling in [spelling for spelling in spellings if spelling in stored][:1]:
        for column in stored[spelling]:
            yield State(column, OneOf((spelling,), must_be_stored=True)), 0
    is_name = "_".join(words) in mentions.columns_by_name(parser.table)
    if token.kind == "quoted" or (
        not is_name and not mentions.GRAMMAR_WORDS.isdisjoint((words[0], words[-1]))
    ):
        return
    for column in mentions.flag_columns(parser.table, words):
        yield State(column, Truth(is_on=True)), 0
    # A status says where a row is now, and a time only that it has been there, so that is more of a guess.
    is_word_for_rows = any(match.end == end for match in parser.match("row", start)) and not words[
        -1
    ].endswith("ed")
    # An open ticket is not any that was once opened.
    for column in (
        [] if is_word_for_rows or words == ["open"] else mentions.event_columns(parser.table, words)
    ):
        yield State(column, Present(counts_blanks=False)), 1
    if len(words) == 1 and not is_word_for_rows:
        for value, columns in stored.items():
            if (
                value not in spellings
                and " " not in value
                and mentions.stem(value) == mentions.stem(words[0])
            ):
                yield from ((State(column, OneOf((value,), must_be_stored=True)), 1) for column in columns)


@ENGLISH.scanner("state")
def scan_state(parser: Parser, start: int) -> Iterator[Match]:
    for end, token in enumerate(parser.tokens[start : start + 3], start + 1):
        if token.kind == "symbol" or (token.kind == "quoted" and end > start + 1):
            return
        for state, doubt in _states_named(parser, start, end):
            # "Null until it ships" says nothing that could be tested of shipped_at itself.
            if state.column != parser.column:
                # In a table of agents, "agents" are more likely all rows than those with that role.
                yield Match(end, state, doubt + any(match.end == end for match in parser.match("row", start)))
        if token.kind == "quoted":
            return


@ENGLISH.rule("state", "(not | non) [yet] <state>")
def opposite_state(state: State) -> State:
    return State(state.column, state.predicate.negated())


@ENGLISH.rule("states", "<state> [(, | or | and | / | , or | , and) <states>]")
def alternative_states(state: State, states: State | None = None) -> State | None:
    if not states:
        return state
    first, rest = state.predicate, states.predicate
    if state.column == states.column and isinstance(first, OneOf) and isinstance(rest, OneOf):
        return State(state.column, OneOf(first.values + rest.values, must_be_stored=True))
    return None


ENGLISH.words("it", "it | they | anyone | anything | everyone | [$the | all | every | any | each] $row")
ENGLISH.means("it", True, "[$the | all | every | any | each] $plain_noun", doubt=1)
ENGLISH.means(
    "is",
    True,
    "[that | which | who] $was [still | already | currently | marked [as] | flagged [as] | in]"
    " [a | an | the]",
    "(with | in) [status | type] | marked [as] | flagged [as] | that | which | who",
)
ENGLISH.means("is", False, "[that | which | who] $was (not | never) [yet] [been] [a | an]")


@ENGLISH.rule(
    "rows",
    "[$the | all | every | any | each] <states> [$row | <mention>]",
    "$it <holds:is> <states> [$row | <mention>]",
    "$it [paid | made | sent | placed | booked] (by | via | through | on | from) [the | a] <states>"
    " [$row | <mention>]",
)
@ENGLISH.rule(
    "rows", "[$the | all | every | any | each] <states> $noun", "$it <holds:is> <states> $noun", doubt=1
)
@ENGLISH.rule("fact", "$it <states>")
def rows_in_state(states: State, holds: bool = True, mention: Term | None = None) -> Condition | None:
    if mention and mention.column != states.column:
        return None
    return (states if holds else opposite_state(states)).condition


@ENGLISH.rule("fact", "<claim>")
def claim_as_condition(claim: Proposition) -> Condition | None:
    sql = claim.predicate.sql(claim.subject) if claim.subject and claim.is_named else None
    return Condition(sql, is_by_value=isinstance(claim.predicate, OneOf)) if sql else None


def _has(mention: Term, holds: bool) -> Condition | None:
    if mention.kind == "boolean":
        sql = Truth(holds).sql(mention)
    elif mention.kind == "number" and mention.column and not names.is_identifier(mention.column.name):
        # "No clicks" is 0 in some tables, and null in others.
        sql = f"coalesce({mention.sql}, 0) {'<>' if holds else '='} 0"
    else:
        sql = (Present() if holds else Missing(counts_blanks=True)).sql(mention)
    return Condition(sql) if sql else None


ENGLISH.means("with", True, "[that | which | who] (has | have | had) | with")
ENGLISH.means(
    "with", False, "[that | which | who] ((has | have | had) no | (does | do) not have) | with no | without"
)
ENGLISH.means("there_is", True, "there (is | are | was | were) [any]")
ENGLISH.means("there_is", False, "there (is | are | was | were) no | no")
ENGLISH.rule("rows", "$it <holds:with> <mention>")(_has)
ENGLISH.rule("fact", "<holds:there_is> <mention> [exists | $was $noun | $was set]")(_has)


@ENGLISH.rule("fact", "<mention>")
def flag_is_on(mention: Term) -> Condition | None:
    return _has(mention, True) if mention.kind == "boolean" else None


@ENGLISH.rule("rows", "$it (with | having | that have | that has) <mention> [of] <predicate:predicates>")
def rows_with(mention: Term, predicate: Predicate) -> Condition | None:
    sql = predicate.sql(mention)
    return Condition(sql) if sql else None


@ENGLISH.rule(
    "rows",
    "$it [that] [$was] <state:event_verb> <operator:time_order> <term>",
    "$it <state:event_verb> (since | from) <term> [on | onwards]",
)
def rows_by_time(state: Term, term: Term, operator: str = ">=") -> Condition | None:
    sql = Compare(operator, term, needs_time=True).sql(state)
    return Condition(sql) if sql else None


@ENGLISH.scanner("event_verb")
def scan_event_verb(parser: Parser, start: int) -> Iterator[Match]:
    for end, token in enumerate(parser.tokens[start : start + 2], start + 1):
        if token.kind != "word" or "_" in token.word:
            return
        for column in mentions.event_columns(
            parser.table, [token.word for token in parser.tokens[start:end]]
        ):
            yield Match(end, terms.of_column(column))


ENGLISH.passes_on("rows", "$it (where | whose | for which | in which) <condition>")
ENGLISH.passes_on("fact", "<rows>", "'(' <condition> ')'")
ENGLISH.rule("fact", "not <fact>")(lambda fact: fact.negated())
ENGLISH.passes_on("condition", "<fact>")
ENGLISH.means("conjunction", "and", "and")
ENGLISH.means("conjunction", "or", "or")


@ENGLISH.rule("condition", "<fact> <conjunction> [when | if] <condition>")
def combined(fact: Condition, conjunction: str, condition: Condition) -> Condition:
    return Condition(f"({fact.sql} {conjunction} {condition.sql})", fact.is_by_value or condition.is_by_value)


@ENGLISH.rule("row_sets", "<rows> [(and | or) [for] <row_sets>]")
def union_of_rows(rows: Condition, row_sets: Condition | None = None) -> Condition:
    return combined(rows, "or", row_sets) if row_sets else rows


ENGLISH.words(
    "if",
    "if | when | whenever | wherever | where | while | as long as | provided [that] | in case | any time",
)
ENGLISH.passes_on(
    "when", "$if <condition>", "(for | on | among | in [the] case of) <row_sets>", "in <row_sets>"
)
ENGLISH.passes_on(
    "unless",
    "unless <condition>",
    "(except | apart from | other than | excluding) (<when> | <row_sets>)",
    "(for | on) (all | every | any) [$thing_word] (but | except [for] | other than) <row_sets>",
)


@ENGLISH.rule("when", "(once | after | as soon as) <condition>")
@ENGLISH.rule("unless", "(until | till | before) <condition>")
def from_then_on(condition: Condition) -> Condition:
    """A row with a later status meets such a condition too, but dq cannot tell which statuses are later."""
    return condition._replace(is_partial=condition.is_by_value)


@ENGLISH.scanner("plain_noun")
def scan_plain_noun(parser: Parser, start: int) -> Iterator[Match]:
    """Match one word that may stand for the rows, and that names no state of them."""
    is_state = parser.match("state", start) or parser.sentence.word_at(start) in ("other", "others")
    return (match for match in parser.match("noun", start) if match.end == start + 1 and not is_state)
