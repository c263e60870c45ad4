"""Guesses what a sentence claims when the grammar cannot read it, as in "you shouldn't ever see a negative".

A guess looks only for a predicate somewhere in a clause, and for words that negate it. So it proves nothing
when it holds, and the sentence stays unread. It is worth reporting only if nearly all rows agree with it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dq.model import names
from dq.sentences import cues, nouns, terms
from dq.sentences.grammar.claims import equal_to
from dq.sentences.grammar.comparisons import interval
from dq.sentences.grammar.keys import Refers, Repeats, Unique, parent_with_key
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Parser
from dq.sentences.predicates import Compare, Missing, Predicate, Present, Required
from dq.sentences.records import Column, Statement
from dq.sentences.terms import Term
from dq.sentences.tokens import word_set

_NEGATIONS = word_set(
    """no not never none nobody nothing neither rather instead impossible forbidden stops refuses rejects
    rejected prevents blocks blocked disallowed invalid"""
)
_EVERYWHERE = word_set(
    "all each every always only everywhere entirely everyone wholly constant flat throughout"
)
_CONDITIONS = word_set("if when whenever until till while once whether")
# A clause with one of these words may be about some rows only, or about another time or place.
_DOUBTS = cues.PAST | word_set(
    "may might could some sometimes most previously formerly unlike means indicates"
)
_CLAUSE_STARTS = word_set(", ; : ( ) - so but because since")
# These say by themselves that every row is null.
_WORDS_FOR_ERASED = word_set("emptied wiped cleared blanked nulled suppressed redacted")
_MAX_TOKENS_ABOUT_KEY = 35
_WORDS_FOR_KEYS = word_set("once single unique uniquely duplicates duplicate deduplicated twice identified")

ENGLISH.passes_on("fragment", "<predicate>", "<action>", "<adjective>")
ENGLISH.means(
    "fragment",
    Missing(counts_blanks=True),
    "without (it | one) | unknown | gaps | lack | lacks | skip | skipped",
)
ENGLISH.means("fragment", Present(), "guaranteed | insists | requires")
ENGLISH.means("fragment", Compare("<", terms.of_number(0)), "negatives | minus")
ENGLISH.means(
    "fragment",
    Repeats(),
    "twice | duplicate | duplicates | collide | collisions | share | shares | reuse",
    "(with | have | be) the same | to more than one | a second (row | time)",
)
ENGLISH.means(
    "fragment",
    Unique(),
    "(exactly | only | just) once | (belongs | belong | tied | maps) to (just | only | exactly) one",
)
ENGLISH.means(
    "fragment",
    Unique(),
    "(a | their own) (different | distinct) $noun | apart from all | all different",
    "(id | value | out) once | no other $noun",
)
ENGLISH.means(
    "fragment",
    Missing(counts_blanks=True),
    *_WORDS_FOR_ERASED,
)
ENGLISH.means("fragment", Required(counts_blanks=False), "(coalesced | falls back) to | without exception")
ENGLISH.rule("fragment", "(subset | part | portion | those | how many) of <mention>")(
    lambda mention: Compare("<=", mention)
)
ENGLISH.words("filler", "$noun | the | a | an | it | this | them | us")


@ENGLISH.rule(
    "fragment",
    "(caps | cap | limit | limits | max | maximum | ceiling) [$filler] [$filler] [of | at | to | is]"
    " <number>",
)
def upper_limit(number: Term) -> Compare:
    return Compare("<=", number)


@ENGLISH.rule(
    "fragment",
    "(min | minimum | floor | earliest | oldest) [$filler] [$filler] [is | are] [of | at | from]"
    " (<literal> | <literal:month_start>)",
)
def lower_limit(literal: Term) -> Compare:
    return Compare(">=", literal)


ENGLISH.words(
    "best_or_worst", "[is | being | =] [the] (lowest | highest | best | worst | minimum | maximum) [possible]"
)
ENGLISH.rule(
    "fragment",
    "<low:number> $best_or_worst [,] [and] <high:number> $best_or_worst",
    "from <low:number> for $filler $filler [$filler] to <high:number>",
)(interval)
ENGLISH.rule("fragment", "<exact_column> [$filler] [$filler] (in | from | of) <parent_table>")(
    lambda exact_column, parent_table: parent_with_key(parent_table, exact_column.column.name)
)


@ENGLISH.rule("month_start", "<month> <year:count>")
def start_of_month(month: int, year: int) -> Term:
    return terms.of_date(f"{year:04}-{month:02}-01")


ENGLISH.rule("fragment", "<term>")(equal_to)
ENGLISH.passes_on("fragment", "<word_value>", "[in | table] <parent>")


def guesses(parser: Parser, settled: set[int]) -> Iterator[Statement]:
    """Yield guesses from the tokens that are not settled."""
    unread_words = {token.word for position, token in enumerate(parser.tokens) if position not in settled}
    if not unread_words.isdisjoint(_CONDITIONS | cues.EXCEPTIONS):
        return
    if parser.column:
        statements = _guesses_about_column(parser, terms.of_column(parser.column), settled)
    else:
        statements = _guesses_at_key(parser) if unread_words & _WORDS_FOR_KEYS else iter(())
    yield from (replace(statement, excerpt=parser.sentence.text) for statement in statements)


def _guesses_at_key(parser: Parser) -> Iterator[Statement]:
    """Guess that the columns which a table's sentence names are together a key."""
    columns: list[Column] = []
    position = 0
    while position < len(parser.tokens):
        mention = max(
            parser.match("column", position), key=lambda match: (-match.doubt, match.end), default=None
        )
        word = parser.tokens[position].word
        column = (
            mention.meaning.column
            if mention and not mention.doubt
            else nouns.column_for_phrase(word, parser.table)
        )
        columns += [column] if column else []
        position = mention.end if mention and not mention.doubt else position + 1
    # The table's own key would make any set of columns unique.
    others = [
        column.name
        for column in columns
        if not nouns.means_row_of(nouns.noun_of_key(column.name), parser.table.name)
    ]
    if len(parser.tokens) <= _MAX_TOKENS_ABOUT_KEY and (
        key := tuple(dict.fromkeys(others or (column.name for column in columns)))
    ):
        yield Statement("grain", "uniqueness", key, f"one row per {' and '.join(key)}", certainty="guessed")


def _guesses_about_column(parser: Parser, subject: Term, settled: set[int]) -> Iterator[Statement]:
    words = parser.sentence.words()
    starts = [
        index
        for index, word in enumerate(words)
        if word in _CLAUSE_STARTS or words[index : index + 2] == ["and", "it"]
    ]
    position = 0
    while position < len(words):
        matches = [] if position in settled else parser.match("fragment", position)
        fitting = [
            match
            for match in matches
            if match.meaning.statements(subject) or isinstance(match.meaning, Repeats)
        ]
        if not fitting:
            position += 1
            continue
        end, predicate, _ = max(fitting, key=lambda match: (match.end, -match.doubt))
        before = words[max((start for start in starts if start < position), default=0) : position]
        after = words[end : min((start for start in starts if start >= end), default=len(words))]
        if words[position] in _WORDS_FOR_ERASED:
            after = [*after, "entirely"]
        guess = _in_context(predicate, subject, before, after)
        # A whole formula with exact names seldom fits its columns by chance.
        is_formula = (
            guess == predicate
            and isinstance(guess, Compare)
            and guess.other.has_operator
            and not after
            and bool(re.search("[_`]", parser.sentence.span(position, end)))
        )
        for statement in guess.statements(subject) if guess else []:
            if not statement.is_limited and not statement.obstacle:
                yield replace(
                    statement,
                    certainty="likely" if is_formula and statement.topic == "formula" else "guessed",
                )
        position = end


def _in_context(
    predicate: Predicate, subject: Term, before: Sequence[str], after: Sequence[str]
) -> Predicate | None:
    """Return the predicate or its negation, whichever the rest of its clause suggests, if either."""
    around = {*before, *after}
    is_everywhere = bool(around & _EVERYWHERE) or list(before[-2:]) == ["nothing", "but"]
    is_bound = isinstance(predicate, Compare) and predicate.operator != "="
    is_about_some_rows = "for" in around and (
        is_bound or predicate.is_one_value or isinstance(predicate, Present)
    )
    if around & _DOUBTS or (is_about_some_rows and not is_everywhere):
        return None
    is_never_filled = type(predicate) is Present and list(before[-1:]) == ["never"]
    if around & _NEGATIONS and "but" not in before[-1:]:
        return (
            predicate.negated()
            if is_bound or isinstance(predicate, Missing | Repeats) or is_never_filled
            else None
        )
    if isinstance(predicate, Required):
        return predicate
    if "where" in around:
        return None
    if predicate.is_one_value or isinstance(predicate, Present | Listed):
        return predicate if is_everywhere else None
    if isinstance(predicate, Refers):
        is_key = subject.column is not None and names.is_identifier(subject.column.name)
        names_own_table = predicate.is_own_table and not predicate.key_name
        is_meant = is_key or is_everywhere or predicate.key_name or {"join", "member", "key", "up"} & around
        return predicate if is_meant and not names_own_table else None
    # "Baskets above $50 ship free" and "unique visitors" describe some things, and not every row.
    goes_on = bool(after) and after[0] not in cues.PREPOSITIONS | {"and", "that"} and not is_everywhere
    return None if goes_on and (is_bound or isinstance(predicate, Unique)) else predicate
