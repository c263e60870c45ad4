"""Puts a subject, a verb and a predicate together as a claim."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from dq.sentences import terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AllOf, AnyOf, Compare, OneOf, Predicate, Present, Truth
from dq.sentences.records import Statement
from dq.sentences.terms import Term

# Where in a sentence the words of a claim can stand:
# "alone"      only as a whole clause, like "positive".
# "answer"     the same, and only with a condition, like the "0" of "0 for guests".
# "verb"       also after a subject that dq does not know, like "must be positive".
# "phrase"     also inside a definition, like "on a scale of 1 to 5".
# "loose"      the same, though it is then often about something else, like "between 1 and 5".
# "adjective"  also before other words, like "two-letter".
Form = Literal["alone", "answer", "verb", "phrase", "loose", "adjective"]


class Verb(NamedTuple):
    is_negated: bool = False
    # True for "must", "always" and "never", which leave no doubt that a rule is meant.
    is_strong: bool = False
    # True for "may", which allows something and does not claim it.
    is_permission: bool = False
    # True for "only", with which a claim says where it does not hold.
    is_only: bool = False


class Proposition(NamedTuple):
    # None in a sentence about the table.
    subject: Term | None
    predicate: Predicate
    form: Form
    verb: Verb = Verb()
    # True if the sentence names its subject.
    is_named: bool = False

    def statements(self, where: str | None = None) -> list[Statement]:
        subject = self.subject or Term("", "other")
        return [replace(statement, where=where) for statement in self.predicate.statements(subject)]

    def opposite(self) -> "Proposition":
        return self._replace(predicate=self.predicate.negated())


# Verbs

ENGLISH.words(
    "be",
    "be | is | are",
    "[is | are | be] (stored | kept | recorded | saved | written | expressed | held | shown | reported"
    " | represented) [as]",
    "sits | sit | say | says",
    "falls | fall | lies | lie | stays | stay | remains | remain | goes | go | drops | drop | comes | come",
    "gets | get | occurs | occur | happens | happen | lands | land",
    "returns | return | evaluates to | reads | shows | [be | is | are] left",
    "[be | is | are] set [to | as]",
)
ENGLISH.words(
    "must",
    "(must | should | shall | will) [also | both | all] | (has | have | needs | need | ought) to",
    "[is | are] (expected | guaranteed | required | supposed | meant | validated | enforced | constrained)"
    " to",
)
ENGLISH.words(
    "always",
    "always | consistently | uniformly | strictly | invariably | guaranteed | therefore always",
    "by definition",
    "currently always | all",
)
ENGLISH.means("adverb", Verb(is_strong=True), "[$must | can] $always [$must]", "$must")
ENGLISH.means(
    "adverb",
    Verb(is_negated=True, is_strong=True),
    "[$must | can | may | does | do] never [ever]",
    "(must | should | shall | will | can | may) not [ever]",
    "[is | are] (not | never) (allowed | permitted | expected | supposed) to",
    "guaranteed (not | never) to",
)
ENGLISH.means("adverb", Verb(is_negated=True), "[does | do] not | no longer")
ENGLISH.means(
    "adverb", Verb(is_strong=True, is_only=True), "[$must | can | may] (only | exclusively | solely) [ever]"
)
ENGLISH.means(
    "adverb",
    Verb(is_permission=True),
    "(can | may | might | could) [also | still | legitimately | sometimes | occasionally]",
    "not (always | necessarily | guaranteed to)",
    "sometimes",
)
ENGLISH.means("verb", Verb(), "$be")
ENGLISH.passes_on("verb", "<adverb> [$be]", "(is | are) <adverb> [$be]")

# Predicates

ENGLISH.passes_on("predicate", "<phrase>", "[a | an] $number_noun <predicate>")
ENGLISH.passes_on("complement", "<word_value>")
ENGLISH.words(
    "set_to",
    "coded [as]",
    "(set | hard coded | hardcoded | forced | pinned | defaults | defaulted) (to | as) | fixed (at | to)",
    "just | simply | literally | a [flat | constant] | constant | flat",
)
ENGLISH.rule("complement", "[$set_to] <term:exact_column>")(lambda term: Compare("=", term))


@ENGLISH.rule("complement", "[$set_to] <term>", "(take | start from) <term>")
def equal_to(term: Term) -> Compare | None:
    # "The payment is due" does not say that two dates are equal.
    return Compare("=", term) if term.literal is not None or (term.is_formula and term.reads_row) else None


ENGLISH.passes_on(
    "action", "($have | takes | take | gets | get) (a | the) [same] value [of | , | :] <complement>"
)
ENGLISH.passes_on("any_predicate", "<predicate>", "<complement>", "($set_to | =) <word_value>")
ENGLISH.passes_on("predicates", "<any_predicate>")
# "Must be a URL" is a claim, but "A URL" alone is a definition.
ENGLISH.passes_on("after_verb", "<predicates>", "<noun_complement>")


@ENGLISH.rule(
    "predicates",
    "[either] <first:any_predicate> (or | nor | , or | /) [$be] <rest:predicates>",
    "<first:any_predicate> , <rest:alternative_predicates>",
)
def any_of(first: Predicate, rest: Predicate) -> AnyOf | None:
    predicates = (first, *(rest.predicates if isinstance(rest, AnyOf) else (rest,)))
    # Several values are a list, which lists.py reads with more care.
    values = [
        predicate for predicate in predicates if isinstance(predicate, OneOf) or _is_equality(predicate)
    ]
    return AnyOf(predicates) if len(values) < 2 else None


def _is_equality(predicate: Predicate) -> bool:
    return isinstance(predicate, Compare) and predicate.operator == "=" and not predicate.other.is_formula


ENGLISH.rule("predicates", "neither <predicates:alternative_predicates>")(
    lambda predicates: predicates.negated()
)
ENGLISH.rule("alternative_predicates", "<predicates>")(
    lambda predicates: predicates if isinstance(predicates, AnyOf) else None
)


@ENGLISH.rule("both_predicates", "[both] <first:predicate> (and | , and) <second:predicate>")
def all_of(first: Predicate, second: Predicate) -> AllOf:
    return AllOf((first, second))


# Subjects


@ENGLISH.scanner("described")
def scan_described_column(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, for a claim whose subject is the column that the text describes."""
    if parser.column:
        yield Match(start, terms.of_column(parser.column))


ENGLISH.passes_on(
    "own_subject",
    "[it | this one | they | this | these"
    " | [the | this | each | every | all]"
    " ($noun_for_column | $number_noun | date | timestamp | code | codes)"
    " [here | in this column]] <described>",
)
ENGLISH.passes_on("factor", "(it | this [$noun_for_column | date | timestamp | amount | one]) <described>")


@ENGLISH.rule("named_subject", "[every | each | all | any] <term:bare_term>")
def named_subject(term: Term) -> Term | None:
    return term if term.literal is None else None


# Claims


def _claim(subject: Term, predicate: Predicate, verb: Verb, form: Form, is_named: bool) -> Proposition:
    # "Can be a, b or c" lists all that it can be, and so does "can range from 1 to 5".
    alternatives = predicate.predicates if isinstance(predicate, AnyOf) else (predicate,)
    if verb.is_permission and any(alternative.is_exhaustive for alternative in alternatives):
        verb = Verb()
    return Proposition(subject, predicate.negated() if verb.is_negated else predicate, form, verb, is_named)


@ENGLISH.rule(
    "claim",
    "<subject:own_subject> (<verb> <predicate:after_verb> | <verb:adverb> <predicate:action>"
    " | <predicate:action>)",
)
def own_claim(subject: Term, predicate: Predicate, verb: Verb = Verb()) -> Proposition:  # noqa: B008
    return _claim(subject, predicate, verb, "verb", is_named=False)


@ENGLISH.rule(
    "claim",
    "<subject:named_subject> (<verb> <predicate:after_verb> | <verb:adverb> <predicate:action>"
    " | <predicate:action>)",
    "<subject:named_subject> <predicate:symbolic>",
)
def named_claim(subject: Term, predicate: Predicate, verb: Verb = Verb()) -> Proposition:  # noqa: B008
    return _claim(subject, predicate, verb, "verb", is_named=True)


@ENGLISH.rule("claim", "<subject:own_subject> <verb> <predicate:both_predicates>")
def two_claims(subject: Term, verb: Verb, predicate: Predicate) -> Proposition | None:
    # In "not null and unique", the "not" belongs to the first only.
    return None if verb.is_negated else own_claim(subject, predicate, verb)


@ENGLISH.scanner("symbolic")
def scan_symbolic_predicate(parser: Parser, start: int) -> Iterator[Match]:
    """Match a predicate that needs no verb after its subject, as in SQL."""
    if parser.sentence.word_at(start) in ("=", "<>", "<", "<=", ">", ">=", "in", "between"):
        yield from parser.match("predicate", start)
    if parser.sentence.word_at(start) in ("=", "<>"):
        for end, predicate, doubt in parser.match("truth_or_word", start + 1):
            yield Match(
                end, predicate if parser.sentence.word_at(start) == "=" else predicate.negated(), doubt
            )


ENGLISH.passes_on("truth_or_word", "<word_value>")
ENGLISH.means("truth_or_word", Truth(is_on=True), "true")
ENGLISH.means("truth_or_word", Truth(is_on=False), "false")
ENGLISH.rule("symbolic", "not <symbolic>")(lambda symbolic: symbolic.negated())
ENGLISH.words(
    "computed",
    "(calculated | computed | derived | defined | obtained | built | formed | worked out) [as | by | :]",
    "formula [is | :] | i.e. [,] | that is [,]",
)


@ENGLISH.rule("phrase", "$computed <term>")
def computed_as(term: Term) -> Compare | None:
    return Compare("=", term) if term.is_formula else None


@ENGLISH.rule("claim", "<subject:described> <predicate:predicates>")
def bare_claim(subject: Term, predicate: Predicate) -> Proposition | None:
    needs_condition = predicate.is_one_value or _is_equality(predicate) or type(predicate) is Present
    return Proposition(subject, predicate, "answer" if needs_condition else "alone")


ENGLISH.passes_on("assertion", "[is] (hard coded | hardcoded | pinned | fixed) (to | as | at) <complement>")


@ENGLISH.rule("claim", "<subject:described> [there (is | are)] <assertion>")
def asserted(subject: Term, assertion: Predicate) -> Proposition:
    return Proposition(subject, assertion, "verb", Verb(is_strong=True))


ENGLISH.rule("claim", "<subject:described> <predicate:phrase>")(partial(Proposition, form="phrase"))
ENGLISH.rule("claim", "<subject:described> <predicate:loose_phrase>")(partial(Proposition, form="loose"))
ENGLISH.rule("claim", "<subject:described> ([a | an] <predicate:adjective> | <predicate:examples>)")(
    partial(Proposition, form="adjective")
)
ENGLISH.rule("claim", "<table_claim>")(
    lambda table_claim: Proposition(None, table_claim, "adjective", Verb(is_strong=True))
)


@ENGLISH.rule("claim", "$every_row [always | $must] ($have | needs | need | requires | require) <mention>")
def every_row_has(mention: Term) -> Proposition:
    return Proposition(mention, Present(), "verb", Verb(is_strong=True), is_named=True)


@ENGLISH.rule(
    "claim",
    "$it [<verb:adverb> | (is | are) [<verb:adverb>]] [be | get] <event:event_verb> <operator:time_order>"
    " (<term> | <term:event_verb>)",
)
def event_in_order(event: Term, operator: str, term: Term, verb: Verb | None = None) -> Proposition:
    """Read "an order never ships before it is placed"."""
    return _claim(event, Compare(operator, term, needs_time=True), verb or Verb(), "verb", is_named=True)


@ENGLISH.rule("claim", "<addends> [together] [<verb:adverb>] ($adds_up_to | total | equal) <term>")
def adding_up(addends: tuple[Term, ...], term: Term, verb: Verb | None = None) -> Proposition | None:
    total = terms.fold([part for addend in addends for part in ("+", addend)][1:])
    return (
        _claim(total, Compare("=", term), verb or Verb(), "verb", is_named=True)
        if total and len(addends) > 1
        else None
    )


@ENGLISH.rule(
    "claim",
    "(no | none of the) <subject:named_subject> [can | may | should | will | must] [ever]"
    " ($be <predicate:predicates> | <predicate:action>)",
)
def true_of_none(subject: Term, predicate: Predicate) -> Proposition:
    return Proposition(subject, predicate.negated(), "verb", Verb(is_strong=True), is_named=True)
