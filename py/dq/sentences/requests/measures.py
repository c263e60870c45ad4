"""Bounds whose verb or unit names the column, as in "weighs over 25 kg"."""

from collections.abc import Iterator

from dq.model import names
from dq.sentences import mentions, terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AnyOf, Between, Compare, Predicate
from dq.sentences.records import Column
from dq.sentences.requests.demands import demand_that


@ENGLISH.scanner("measured")
def scan_measurement(parser: Parser, start: int) -> Iterator[Match]:
    """Match a verb and a bound whose unit, or the verb itself, names the column: "weighs over 25 kg"."""
    verb = parser.sentence.word_at(start) or ""
    for position in (start + 1, start + 2):
        if (
            not verb.isalpha()
            or verb in mentions.GRAMMAR_WORDS - {"be"}
            or (
                position > start + 1
                and parser.sentence.word_at(start + 1) not in ("for", "at", "worth", "aged")
            )
        ):
            return
        measure = _measure_named_at(parser, start + 1) or verb
        for end, predicate, doubt in parser.match("bounds", position):
            for column in _columns_measured(parser, measure, predicate):
                yield Match(end, demand_that(terms.of_column(column), predicate), doubt + 1)
        yield from (
            match._replace(doubt=match.doubt + 1) for match in parser.match("counted_holding", position)
        )


@ENGLISH.scanner("sized")
def scan_size(parser: Parser, start: int) -> Iterator[Match]:
    """Match a bound whose unit names the column, with no verb: "heavier than 45,000 lbs"."""
    for end, predicate, doubt in parser.match("bounds", start):
        for column in _columns_measured(parser, _measure_named_at(parser, start), predicate):
            yield Match(end, demand_that(terms.of_column(column), predicate), doubt + 1)


def _measure_named_at(parser: Parser, start: int) -> str:
    """Return what a word such as "older" compares, or nothing."""
    words = parser.sentence.words(start)
    is_age = {"aged", "older", "younger", "old"} & set(words[:6])
    return "age" if is_age else _MEASURES_BY_COMPARATIVE.get(words[0] if words else "", "")


_MEASURES_BY_COMPARATIVE = {
    "heavier": "weight",
    "lighter": "weight",
    "longer": "duration",
    "shorter": "duration",
}


ENGLISH.passes_on("bounds", "[aged] <predicates> [$per_period | [years] old]")
ENGLISH.rule("bounds", "younger than <number>")(lambda number: Compare("<", number))
ENGLISH.rule("bounds", "older than <number>")(lambda number: Compare(">", number))
ENGLISH.rule("counted_holding", "<predicate:quality> <mention> [$per_period]")(
    lambda predicate, mention: (
        demand_that(mention, predicate)
        if isinstance(predicate, Compare | Between) and mention.kind == "number"
        else None
    )
)
ENGLISH.means("comparative", ">", "$more")
ENGLISH.means("comparative", "<", "$less")


_MEASURES_BY_VERB = {"weigh": "weight", "last": "duration", "cost": "price"}


def _columns_measured(parser: Parser, verb: str, predicate: Predicate) -> list[Column]:
    bounds = predicate.predicates if isinstance(predicate, AnyOf) else (predicate,)
    ends = [
        bound.high if isinstance(bound, Between) else bound.other
        for bound in bounds
        if isinstance(bound, Between | Compare)
    ]
    if len(ends) < len(bounds) or not ends[-1].literal:
        return []
    measure = _MEASURES_BY_VERB.get(verb.removesuffix("s"), verb)
    words = (verb, measure, ends[-1].unit or "")
    clues = {mentions.stem(word) for word in words if word} - mentions.stems("be is are")
    numbers = [
        column
        for column in parser.table.columns
        if column.kind == "number" and not names.is_identifier(column.name)
    ]
    best = max((len(clues & mentions.stems(column.name)) for column in numbers), default=0)
    return [column for column in numbers if best and len(clues & mentions.stems(column.name)) == best]
