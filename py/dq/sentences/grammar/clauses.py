"""Puts a claim and its condition together as a clause, and works out the statements that follow."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dq.sentences.grammar.claims import Proposition, Verb
from dq.sentences.grammar.conditions import Condition
from dq.sentences.grammar.keys import Grain, Things
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Missing, Predicate, Present, Truth
from dq.sentences.records import Statement
from dq.sentences.terms import Term


class Clause(NamedTuple):
    claim: Proposition
    statements: tuple[Statement, ...]
    # The rows that the claim is about, if it has a condition.
    condition: Condition | None = None


ENGLISH.words(
    "everywhere",
    "(for | on | in | across) (every | each [and every] | all) [single] ($row | $plain_noun) [$this_table]",
    "for any $row | (for | on | in) 100 % of [the] $thing_word",
    "(for | in | across | throughout) the (whole | entire) $noun",
    "across the board",
    "throughout | everywhere | for (everyone | everybody) | for the whole of (this | the) $noun",
    "at all times | without exception | always | $whole_table",
    "$this_table",
)
# These add nothing to a claim. The checks skip nulls, so "if there is one" is no condition.
ENGLISH.words(
    "idle_words",
    "by (design | definition | construction) | here | for now | at present | at the moment | currently",
    "so far",
    "[,] $if_present | '(' $if_present ')'",
)
ENGLISH.words(
    "if_present",
    "(if | when | where | whenever | once) [(it | this | they | one | a value) (is | are) | it has been]"
    " ($filled | not null | non null | applicable | any)",
    "(if | when | where) (there is | (we | they | it) $noun | (we | they | it) (have | has))"
    " (one | a value | it)",
)


@ENGLISH.scanner("clause_end")
def scan_clause_end(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, at the end of the sentence or before a punctuation mark."""
    if parser.sentence.word_at(start) in (None, ",", ";", "(", ")", "-"):
        yield Match(start, True)


def _clause(
    claim: Proposition, statements: list[Statement], condition: Condition | None = None
) -> Clause | None:
    return Clause(claim, tuple(statements), condition) if statements else None


@ENGLISH.rule("clause", "<claim> [,] $everywhere [$idle_words]", "<claim> only $clause_end")
def for_every_row(claim: Proposition) -> Clause | None:
    return unconditional(claim._replace(form="verb", verb=claim.verb._replace(is_strong=True)))


@ENGLISH.rule("clause", "<claim> $idle_words", "$if_present [,] <claim>")
def if_present(claim: Proposition) -> Clause | None:
    return None if isinstance(claim.predicate, Present | Missing) else unconditional(claim)


@ENGLISH.rule("clause", "<claim>")
def unconditional(claim: Proposition) -> Clause | None:
    if claim.verb.is_permission or claim.predicate.is_allowance:
        return Clause(claim, ())
    return _clause(claim, claim.statements())


def _elsewhere(claim: Proposition, condition: Condition) -> list[Statement]:
    """Return the statements that the claim holds for the rows that do not meet the condition."""
    statements = claim.statements(condition.negated().sql)
    return [
        replace(statement, is_limited=statement.is_limited or condition.is_partial)
        for statement in statements
    ]


@ENGLISH.rule(
    "clause",
    "<claim> [,] <when>",
    "<claim> '(' <when> ')'",
    "<when> [, | :] [then] <claim>",
    "<when:condition> (=> | implies) <claim>",
)
def conditional(claim: Proposition, when: Condition) -> Clause | None:
    if claim.verb.is_only:
        return only_when(claim, when)
    if claim.verb.is_permission or claim.predicate.is_allowance:
        return Clause(claim, (), when)
    # A flag's description says when it is on, and so also when it is off.
    is_flag = (
        claim.subject and claim.subject.kind == "boolean" and not claim.verb.is_strong and not claim.is_named
    )
    converse = _elsewhere(claim.opposite(), when) if is_flag and claim.predicate == Truth(is_on=True) else []
    likely_converse = [replace(statement, certainty="likely") for statement in converse]
    return _clause(claim, claim.statements(when.sql) + likely_converse, when)


@ENGLISH.rule(
    "clause",
    "<claim> [,] [but] (only | exclusively | solely) <when>",
    "only <when> [,] <claim>",
    "<claim> <when> only",
)
def only_when(claim: Proposition, when: Condition) -> Clause | None:
    return _clause(claim, _elsewhere(claim.opposite(), when), when)


@ENGLISH.rule(
    "clause",
    "<subject:described> only <when:row_sets> [can | will | ever] ($have | get | gets)"
    " (one | it | a value | this [$filled])",
    "<subject:described> universe : <when:condition>",
    "<subject:described> [it | this] (only (appears | applies | exists)"
    " | (appears | applies | exists | applicable) only) <when>",
)
def only_some_have_one(subject: Term, when: Condition) -> Clause | None:
    return only_when(Proposition(subject, Present(), "verb", Verb(is_strong=True)), when)


ENGLISH.means(
    "having",
    Present(),
    "[always | $must] ($have | get | gets | need | needs | (come | comes) with)"
    " (one | it | a value | this $noun)",
)
ENGLISH.means(
    "having",
    Missing(counts_blanks=True),
    "$have (none | no value) | (never | [do | does | will] not) ($have | get | gets) (one | it | a value)",
)


ENGLISH.passes_on("having_value", "($have | get | gets | show) [a value of] <complement>")


@ENGLISH.rule("clause", "<subject:described> <when:row_sets> (<having> | [always] <having:having_value>)")
def some_rows_have(subject: Term, when: Condition, having: Predicate) -> Clause | None:
    return conditional(Proposition(subject, having, "verb", Verb(is_strong=True)), when)


ENGLISH.words(
    "left_out",
    "(are | is) [always] (excluded | filtered out | removed | dropped | left out | not included)"
    " [from $the $noun]",
)
ENGLISH.passes_on(
    "excluded_rows",
    "(no | excludes | excluding | (contains | has | there are) no) <row_sets>",
    "<row_sets> $left_out",
)
ENGLISH.passes_on(
    "kept_rows",
    "(only (contains | includes | holds | has | keeps) | (contains | includes | holds) only) <row_sets>",
    "(filtered | restricted | limited) [down] (to | on) (<condition> | <row_sets>)",
    "only <row_sets> (are | is) (included | kept | loaded)",
    "^ <row_sets> only",
)
ENGLISH.rule("kept_rows", "<excluded_rows>")(lambda excluded_rows: excluded_rows.negated())


@ENGLISH.rule(
    "clause",
    "(each | every) <things> has $one_row (with | where) <condition>",
    "$one_row (with | where) <condition> per <things>",
)
@ENGLISH.rule("clause", "(each | every) <things> has [exactly | only | at most | just] one <condition:rows>")
def one_such_row(things: Things, condition: Condition) -> Clause | None:
    return conditional(Proposition(None, Grain(things), "verb", Verb(is_strong=True)), condition)


@ENGLISH.rule("clause", "[(this | the) (table | model | view)] [is] <kept_rows>", doubt=1)
def filtered_to(kept_rows: Condition) -> Clause:
    statement = Statement("formula", "expression", (), kept_rows.sql, {"expression": kept_rows.sql})
    return Clause(Proposition(None, Predicate(), "alone", Verb(is_strong=True)), (statement,))


ENGLISH.passes_on(
    "exactly_when",
    "(if and only if | iff | when [,] and only when [,] | (exactly | precisely) (when | if | where))"
    " <condition>",
)


@ENGLISH.rule(
    "clause", "<claim> [,] <when:exactly_when>", "<claim> <when> [,] and only (then | for (those | them))"
)
def exactly_when(claim: Proposition, when: Condition) -> Clause | None:
    return _clause(claim, claim.statements(when.sql) + _elsewhere(claim.opposite(), when), when)


@ENGLISH.rule(
    "clause", "<claim> [$everywhere] [,] <unless>", "<claim> '(' <unless> ')'", "<unless> , <claim>"
)
def with_exception(claim: Proposition, unless: Condition) -> Clause | None:
    return None if claim.verb.is_permission else _clause(claim, _elsewhere(claim, unless), unless.negated())


ENGLISH.words(
    "otherwise",
    "otherwise | else | or else | if not | elsewhere",
    "(for | in | on) (all | any | every | the) other [$noun | $row] | for (all | the) others",
    "for (everything | everyone | anything) else | for the rest",
)
ENGLISH.passes_on("other_case", "[, | ;] [and | but] ($otherwise [,] <claim> | [to] <claim> $otherwise)")


@ENGLISH.rule(
    "clause",
    "<claim> [only] <when> <other_case>",
    "<when> [,] [then] <claim> <other_case>",
    "<claim> <when:exactly_when> <other_case>",
)
def either_way(claim: Proposition, when: Condition, other_case: Proposition) -> Clause | None:
    first, second = claim.statements(when.sql), _elsewhere(other_case, when)
    return _clause(claim, first + second, when) if first and second else None


ENGLISH.words(
    "indicates",
    "shorthand for",
    "[[a] [boolean] (flag | indicator | boolean) [that | which]]"
    " [indicates | indicating | shows | showing | flags | marks | tells | says | for]"
    " (whether [or not] | if)",
)


@ENGLISH.rule(
    "clause",
    "<subject:described> ^ $indicates <condition>",
    "<subject:described> ^ (flags | marks | flag for) <condition:row_sets>",
    doubt=1,
)
def flag_of(subject: Term, condition: Condition) -> Clause | None:
    if subject.sql in condition.sql:
        return None
    return exactly_when(Proposition(subject, Truth(is_on=True), "alone"), condition)
