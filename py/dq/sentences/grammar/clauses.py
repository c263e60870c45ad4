"""Puts the parts together: a subject and a predicate make a claim, and a claim and its condition a clause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from dq.sentences import terms
from dq.sentences.grammar.keys import Grain, Things
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AllOf, AnyOf, Compare, Missing, OneOf, Predicate, Present, Truth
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


class Claim(NamedTuple):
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

    def opposite(self) -> "Claim":
        return self._replace(predicate=self.predicate.negated())


class Condition(NamedTuple):
    sql: str
    # True if it names a value of a column such as status.
    is_by_value: bool = False
    # True if more rows may be meant than the SQL selects, so that nothing follows for the others.
    is_partial: bool = False

    def negated(self) -> "Condition":
        return Condition(f"not ({self.sql})", self.is_by_value)


class Clause(NamedTuple):
    claim: Claim
    statements: tuple[Statement, ...]
    # The rows that the claim is about, if it has a condition.
    condition: Condition | None = None


# Verbs

ENGLISH.words(
    "be",
    "be | is | are",
    "[is | are | be] (stored | kept | recorded | saved | written | expressed | held | shown | reported"
    " | represented) [as]",
    "falls | fall | lies | lie | stays | stay | remains | remain | goes | go | drops | drop | comes | come",
    "gets | get | occurs | occur | happens | happen | lands | land",
    "returns | return | evaluates to | resolves to | reads | shows | [be | is | are] left",
    "[be | is | are] set [to | as]",
)
ENGLISH.words(
    "must",
    "must | should | shall | will | (has | have | needs | need | ought) to",
    "[is | are] (expected | guaranteed | required | supposed | meant | validated | enforced | constrained)"
    " to",
)
ENGLISH.words(
    "always",
    "always | consistently | strictly | invariably | guaranteed | therefore always | by definition",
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
ENGLISH.means("adverb", Verb(is_negated=True), "[does | do] not")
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
    "(set | hard coded | hardcoded | forced | pinned | defaults | defaulted) (to | as) | fixed (at | to)",
    "just | simply | literally | a [flat | constant] | constant | flat",
)
ENGLISH.rule("complement", "[$set_to] <term:exact_column>")(lambda term: Compare("=", term))


@ENGLISH.rule("complement", "[$set_to] <term>", "(take | start (from | with)) <term>")
def equal_to(term: Term) -> Compare | None:
    # "The payment is due" does not say that two dates are equal.
    return Compare("=", term) if term.literal is not None or (term.is_formula and term.reads_row) else None


ENGLISH.passes_on("any_predicate", "<predicate>", "<complement>", "($set_to | =) <word_value>")
ENGLISH.passes_on("predicates", "<any_predicate>")


@ENGLISH.rule(
    "predicates",
    "[either | neither] <first:any_predicate> (or | nor | , or | /) [be] <rest:predicates>",
    "<first:any_predicate> , <rest:alternative_predicates>",
)
def any_of(first: Predicate, rest: Predicate) -> AnyOf:
    return AnyOf((first, *(rest.predicates if isinstance(rest, AnyOf) else (rest,))))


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


def _claim(subject: Term, predicate: Predicate, verb: Verb, form: Form, is_named: bool) -> Claim:
    # "Can be a, b or c" lists all that it can be, and so does "can range from 1 to 5".
    if verb.is_permission and predicate.is_exhaustive:
        verb = Verb()
    return Claim(subject, predicate.negated() if verb.is_negated else predicate, form, verb, is_named)


@ENGLISH.rule(
    "claim",
    "<subject:own_subject> (<verb> <predicate:predicates> | <verb:adverb> <predicate:action>"
    " | <predicate:action>)",
)
def own_claim(subject: Term, predicate: Predicate, verb: Verb = Verb()) -> Claim:  # noqa: B008
    return _claim(subject, predicate, verb, "verb", is_named=False)


@ENGLISH.rule(
    "claim",
    "<subject:named_subject> (<verb> <predicate:predicates> | <verb:adverb> <predicate:action>"
    " | <predicate:action>)",
    "<subject:named_subject> <predicate:symbolic>",
)
def named_claim(subject: Term, predicate: Predicate, verb: Verb = Verb()) -> Claim:  # noqa: B008
    return _claim(subject, predicate, verb, "verb", is_named=True)


@ENGLISH.rule("claim", "<subject:own_subject> <verb> <predicate:both_predicates>")
def two_claims(subject: Term, verb: Verb, predicate: Predicate) -> Claim | None:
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
def bare_claim(subject: Term, predicate: Predicate) -> Claim | None:
    if isinstance(predicate, Compare) and predicate.operator == "=" and not predicate.other.is_formula:
        return Claim(subject, predicate, "answer")
    return Claim(subject, predicate, "answer" if isinstance(predicate, OneOf | Truth | Missing) else "alone")


ENGLISH.rule("claim", "<subject:described> <assertion>")(
    lambda subject, assertion: Claim(subject, assertion, "verb", Verb(is_strong=True))
)
ENGLISH.rule("claim", "<subject:described> there (is | are) <assertion>")(
    lambda subject, assertion: Claim(subject, assertion, "verb", Verb(is_strong=True))
)
ENGLISH.rule("claim", "<subject:described> <phrase>")(
    lambda subject, phrase: Claim(subject, phrase, "phrase")
)
ENGLISH.rule("claim", "<subject:described> <loose_phrase>")(
    lambda subject, loose_phrase: Claim(subject, loose_phrase, "loose")
)
ENGLISH.rule("claim", "<subject:described> <adjective>")(
    lambda subject, adjective: Claim(subject, adjective, "adjective")
)
ENGLISH.rule("claim", "<subject:described> <examples>")(
    lambda subject, examples: Claim(subject, examples, "adjective")
)
ENGLISH.rule("claim", "<table_claim>")(
    lambda table_claim: Claim(None, table_claim, "adjective", Verb(is_strong=True))
)


@ENGLISH.rule("claim", "$every_row [always | $must] ($have | needs | need | requires | require) <mention>")
def every_row_has(mention: Term) -> Claim:
    return Claim(mention, Present(), "verb", Verb(is_strong=True), is_named=True)


@ENGLISH.rule(
    "claim",
    "$it [<verb:adverb> | (is | are) [<verb:adverb>]] [be | get] <event:event_verb> <operator:time_order>"
    " (<term> | <term:event_verb>)",
)
def event_in_order(event: Term, operator: str, term: Term, verb: Verb | None = None) -> Claim:
    """Read "an order never ships before it is placed"."""
    return _claim(event, Compare(operator, term, needs_time=True), verb or Verb(), "verb", is_named=True)


@ENGLISH.rule("claim", "<addends> [together] [<verb:adverb>] $adds_up_to <term>")
def adding_up(addends: tuple[Term, ...], term: Term, verb: Verb | None = None) -> Claim | None:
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
def true_of_none(subject: Term, predicate: Predicate) -> Claim:
    return Claim(subject, predicate.negated(), "verb", Verb(is_strong=True), is_named=True)


# Clauses

ENGLISH.words(
    "everywhere",
    "(for | on | in | across) (every | each | all) [single] ($row | $plain_noun) [$this_table]",
    "(for | in | across | throughout) the (whole | entire) $noun",
    "throughout | everywhere | for everyone | at all times | without exception | always | $whole_table",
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


def _clause(claim: Claim, statements: list[Statement], condition: Condition | None = None) -> Clause | None:
    return Clause(claim, tuple(statements), condition) if statements else None


@ENGLISH.rule("clause", "<claim> $everywhere [$idle_words]")
def for_every_row(claim: Claim) -> Clause | None:
    return unconditional(claim._replace(form="verb", verb=claim.verb._replace(is_strong=True)))


@ENGLISH.rule("clause", "<claim> $idle_words", "$if_present [,] <claim>")
def if_present(claim: Claim) -> Clause | None:
    return None if isinstance(claim.predicate, Present | Missing) else unconditional(claim)


@ENGLISH.rule("clause", "<claim>")
def unconditional(claim: Claim) -> Clause | None:
    if claim.verb.is_permission or claim.predicate.is_allowance:
        return Clause(claim, ())
    return _clause(claim, claim.statements())


def _elsewhere(claim: Claim, condition: Condition) -> list[Statement]:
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
def conditional(claim: Claim, when: Condition) -> Clause | None:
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
def only_when(claim: Claim, when: Condition) -> Clause | None:
    return _clause(claim, _elsewhere(claim.opposite(), when), when)


@ENGLISH.rule(
    "clause",
    "<subject:described> only <when:row_sets> [can | will | ever] ($have | get | gets)"
    " (one | it | a value | this [$filled])",
)
def only_some_have_one(subject: Term, when: Condition) -> Clause | None:
    return only_when(Claim(subject, Present(), "verb", Verb(is_strong=True)), when)


ENGLISH.means(
    "having", Present(), "[always | $must] ($have | get | gets | need | needs) (one | it | a value)"
)
ENGLISH.means(
    "having",
    Missing(counts_blanks=True),
    "$have (none | no value) | (never | [do | does | will] not) ($have | get | gets) (one | it | a value)",
)


@ENGLISH.rule("clause", "<subject:described> <when:row_sets> <having>")
def some_rows_have(subject: Term, when: Condition, having: Predicate) -> Clause | None:
    return conditional(Claim(subject, having, "verb", Verb(is_strong=True)), when)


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
def one_such_row(things: Things, condition: Condition) -> Clause | None:
    return conditional(Claim(None, Grain(things), "verb", Verb(is_strong=True)), condition)


@ENGLISH.rule("clause", "[(this | the) (table | model | view)] [is] <kept_rows>", doubt=1)
def filtered_to(kept_rows: Condition) -> Clause:
    statement = Statement("formula", "expression", (), kept_rows.sql, {"expression": kept_rows.sql})
    return Clause(Claim(None, Predicate(), "verb", Verb(is_strong=True)), (statement,))


ENGLISH.passes_on(
    "exactly_when",
    "(if and only if | iff | when [,] and only when [,] | (exactly | precisely) (when | if | where))"
    " <condition>",
)


@ENGLISH.rule(
    "clause", "<claim> [,] <when:exactly_when>", "<claim> <when> [,] and only (then | for (those | them))"
)
def exactly_when(claim: Claim, when: Condition) -> Clause | None:
    return _clause(claim, claim.statements(when.sql) + _elsewhere(claim.opposite(), when), when)


@ENGLISH.rule(
    "clause", "<claim> [$everywhere] [,] <unless>", "<claim> '(' <unless> ')'", "<unless> , <claim>"
)
def with_exception(claim: Claim, unless: Condition) -> Clause | None:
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
def either_way(claim: Claim, when: Condition, other_case: Claim) -> Clause | None:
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
    return exactly_when(Claim(subject, Truth(is_on=True), "alone"), condition)
