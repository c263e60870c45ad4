"""Guesses what a sentence claims when the grammar cannot read it, as in "you shouldn't ever see a negative".

A guess looks only for a predicate somewhere in a clause, and for words that negate it. So it proves nothing
when it holds, and the sentence stays unread. It is worth reporting only if nearly all rows agree with it.
"""

from collections.abc import Iterator
from dataclasses import replace

from dq.model import names
from dq.sentences import cues, terms
from dq.sentences.grammar.clauses import equal_to
from dq.sentences.grammar.keys import Refers, Repeats, Unique
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Parser
from dq.sentences.predicates import Compare, Missing, OneOf, Predicate, Present, Truth
from dq.sentences.records import Statement
from dq.sentences.terms import Term

_NEGATIONS = frozenset(
    [
        "no",
        "not",
        "never",
        "none",
        "nobody",
        "nothing",
        "neither",
        "rather",
        "instead",
        "impossible",
        "forbidden",
    ]
)
_NEGATIONS |= frozenset(
    ["stops", "refuses", "rejects", "rejected", "prevents", "blocks", "blocked", "disallowed", "invalid"]
)
_EVERYWHERE = frozenset(
    ["all", "every", "always", "only", "everywhere", "entirely", "everyone", "wholly", "constant", "flat"]
)
# A clause with one of these words may be about some rows only, or about another time or place.
_DOUBTS = (
    cues.EXCEPTIONS
    | cues.PAST
    | frozenset(["if", "when", "whenever", "until", "till", "while", "once", "where", "whether"])
)
_DOUBTS |= frozenset(
    [
        "may",
        "might",
        "could",
        "some",
        "sometimes",
        "most",
        "previously",
        "formerly",
        "unlike",
        "means",
        "mean",
        "indicates",
    ]
)
_CLAUSE_STARTS = frozenset([",", ";", ":", "(", ")", "-", "so", "but", "because"])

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
    "(with | have | be) the same",
)
ENGLISH.means(
    "fragment",
    Unique(),
    "(exactly | only | just) once | (belongs | belong | tied | maps) to (just | only | exactly) one",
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


@ENGLISH.rule("month_start", "<month> <year:count>")
def start_of_month(month: int, year: int) -> Term:
    return terms.of_date(f"{year:04}-{month:02}-01")


ENGLISH.rule("fragment", "<term>")(equal_to)
ENGLISH.passes_on("fragment", "<word_value>", "[in | table] <parent>")


def guesses(parser: Parser, settled: set[int]) -> Iterator[Statement]:
    """Yield guesses from the tokens that are not settled."""
    words = [token.word for token in parser.tokens]
    if not parser.column or not _DOUBTS.isdisjoint(
        word for position, word in enumerate(words) if position not in settled
    ):
        return
    subject = terms.of_column(parser.column)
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
        start = max((index for index in range(position) if words[index] in _CLAUSE_STARTS), default=0)
        stop = next((index for index in range(end, len(words)) if words[index] in _CLAUSE_STARTS), len(words))
        if guessed := _in_context(predicate, subject, words[start:position], words[end:stop]):
            for statement in guessed.statements(subject):
                if not statement.is_limited and not statement.obstacle:
                    # A formula seldom fits its columns by chance.
                    is_formula = (
                        isinstance(guessed, Compare)
                        and guessed.other.has_operator
                        and statement.topic == "formula"
                        and end == stop
                    )
                    yield replace(
                        statement,
                        certainty="likely"
                        if is_formula and not _NEGATIONS & set(words[start:position])
                        else "guessed",
                        excerpt=parser.sentence.text,
                    )
        position = end


def _in_context(predicate: Predicate, subject: Term, before: list[str], after: list[str]) -> Predicate | None:
    """Return the predicate or its negation, whichever the rest of its clause suggests, if either."""
    around = [*before, *after]
    is_everywhere = not _EVERYWHERE.isdisjoint(around) or before[-2:] == ["nothing", "but"]
    has_formula = isinstance(predicate, Compare) and predicate.other.is_formula
    if (
        "for" in around
        and not (is_everywhere or has_formula)
        and isinstance(predicate, Missing | Present | Compare)
    ):
        return None
    if not _NEGATIONS.isdisjoint(around):
        is_bound = isinstance(predicate, Compare) and predicate.operator != "="
        if is_bound and before[-1:] in (["no"], ["at"]):
            return None
        return predicate.negated() if is_bound or isinstance(predicate, Missing | Repeats) else None
    # "Baskets above $50 ship free" and "unique visitors" describe some things, and not every row.
    is_described = (
        bool(after) and after[0] not in ("and", "for", "in", "on", "per", "to", "at") and not is_everywhere
    )
    if is_described and (
        isinstance(predicate, Unique) or (isinstance(predicate, Compare) and not predicate.other.is_formula)
    ):
        return None
    is_constant = isinstance(predicate, Missing | Present | OneOf | Truth) or (
        isinstance(predicate, Compare) and predicate.operator == "=" and predicate.other.literal is not None
    )
    if is_constant:
        return predicate if is_everywhere else None
    if isinstance(predicate, Listed):
        return predicate if is_everywhere else None
    is_reference = isinstance(predicate, Refers)
    if isinstance(predicate, Refers) and predicate.is_own_table and not predicate.key_name:
        return None
    is_key = subject.column is not None and names.is_identifier(subject.column.name)
    return predicate if is_key or is_everywhere or not is_reference else None
