"""The whole sentence of a request: demands on named columns, their conditions, and the words around them."""

from collections.abc import Iterator

from dq.sentences import cues, terms
from dq.sentences.grammar.claims import Proposition, Verb
from dq.sentences.grammar.clauses import Clause
from dq.sentences.grammar.conditions import Condition, flag_is_on
from dq.sentences.grammar.keys import Grain, Refers, Things, Unique
from dq.sentences.grammar.lists import Listed, introduced_list
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import (
    AllOf,
    Compare,
    Missing,
    OneOf,
    Predicate,
    Present,
    Truth,
)
from dq.sentences.records import Statement
from dq.sentences.requests.demands import Demand, demand_that
from dq.sentences.requests.rows import Valid, Who, has_either, has_none, is_limit
from dq.sentences.terms import Term

Statements = tuple[Statement, ...]

_WORDS_OF_CONDITIONS = cues.EXCEPTIONS | {"if", "when", "where", "only", "until"}

# What is said of a column


@ENGLISH.rule(
    "said",
    "<verb> (<predicate:after_verb> | <predicate:request_complement>)",
    "[<verb:modal>] <predicate:action>",
    "<verb> <predicate:both_predicates>",
)
def said_with_verb(predicate: Predicate, verb: Verb | None = None) -> Predicate | None:
    verb = verb or Verb()
    if (verb.is_permission and not is_limit(predicate)) or (verb.is_negated and isinstance(predicate, AllOf)):
        return None
    # "Can only be set" says where it is not set, which needs a condition.
    if verb.is_only and isinstance(predicate, Present | Truth | Missing):
        return None
    return predicate.negated() if verb.is_negated else predicate


@ENGLISH.rule("said", "(can | may) be $any_predicate [,] but (not | never) [be] <predicates>")
def allowed_but_not(predicates: Predicate) -> Predicate:
    return predicates.negated()


ENGLISH.passes_on("said", "[: | - | ,] <assertion>", "[: | -] <predicates>", "<symbolic>")
ENGLISH.rule("said", "[: | -] (not | never) <predicates>")(lambda predicates: predicates.negated())
ENGLISH.rule(
    "said",
    "[<verb:modal>] $be (one of (our | the) | (a | an) $known) <predicate:parent>",
    "[<verb:modal>] $be (a | an) $known <predicate:own_reference>",
)(said_with_verb)
ENGLISH.rule("own_reference", "<mention> <own_table>")(
    lambda mention, own_table: (
        mention.column and Refers(own_table.parent, mention.column.name, is_own_table=True)
    )
)


@ENGLISH.rule("sayings", "<said> [(, | and | , and | but | , but | , so | ; | -) [also] <sayings>]")
def several_sayings(said: Predicate, sayings: tuple[Predicate, ...] = ()) -> tuple[Predicate, ...]:
    return (said, *sayings)


ENGLISH.rule("demand", "[either] <first:mention> or <second:mention> $must $be ($filled | required)")(
    has_either
)
ENGLISH.rule("subjects", "<named_subject>")(lambda named_subject: (named_subject,))
ENGLISH.rule("subjects", "[both] <addends> [both]")(lambda addends: addends if len(addends) > 1 else None)
ENGLISH.words(
    "if_any",
    "[,] $if_present [,] | '(' $if_present ')'",
    "[,] (where | when | if) (we have | there is | there are) (them | one | it | any) [,]",
)


@ENGLISH.rule(
    "demand",
    "<subjects> [$if_any] <sayings>",
    "<subjects> (are | is) both <sayings>",
    "(if | when | where) ((we | it | they | $all_rows) $have | there is) <subjects> [,] [then]"
    " (it | they | that $noun) <sayings>",
    "(if | when | where) <subjects> (is | are) $filled [,] [then] (it | they) <sayings>",
)
def columns_are(subjects: tuple[Term, ...], sayings: tuple[Predicate, ...]) -> Demand | None:
    # "A and B must be unique" may mean each of them, or both together.
    if len(subjects) > 1 and any(isinstance(predicate, Unique) for predicate in sayings):
        return None
    # "Must be coded F, M or X" is one list.
    if sum(isinstance(predicate, Listed | OneOf) for predicate in sayings) > 1:
        return None
    return Demand(
        tuple(
            Proposition(subject, predicate, "verb", is_named=True)
            for subject in subjects
            for predicate in sayings
        )
    )


@ENGLISH.rule(
    "demand",
    "<first:mention> and <second:mention> <verb> (the same | equal | identical)",
    "<first:mention> and <second:mention> <verb:modal> (match | agree)",
)
def are_equal(first: Term, second: Term, verb: Verb) -> Demand:
    return demand_that(first, Compare("<>" if verb.is_negated else "=", second))


ENGLISH.rule("demand", "<first:mention> and <second:mention> [$must] [$always] ($be different | differ)")(
    lambda first, second: demand_that(first, Compare("<>", second))
)


@ENGLISH.rule("demand", "<claim>")
def plain_claim(claim: Proposition) -> Demand | None:
    return None if claim.verb.is_permission or claim.verb.is_only else Demand((claim,))


ENGLISH.rule(
    "demand",
    "keep <mention> [to | at] <predicate:predicates>",
    "make <mention> <predicate:predicates>",
    "(limit | restrict) <mention> to <predicate:stated_list>",
    "check <mention> against (this | the following) [list] : <predicate:stated_list>",
    "[the] [only] [allowed | valid | permitted | accepted | possible] [values (for | of)] <mention>"
    " [values] (: | are [only] [:] | is [only]) <predicate:stated_list>",
    "<predicate:assertion> (in | on | for | among) <mention>",
)(lambda mention, predicate: demand_that(mention, predicate))
ENGLISH.means("limit_word", ">=", "minimum | min | lowest | smallest | earliest")
ENGLISH.means("limit_word", "<=", "maximum | max | highest | largest | biggest | latest")
ENGLISH.rule(
    "demand",
    "[the] <operator:limit_word> [allowed | possible] <mention> [allowed]"
    " (is | should be | must be | : | =) <term:literal>",
)(lambda operator, mention, term: demand_that(mention, Compare(operator, term)))
ENGLISH.rule("demand", "(cap | limit) <mention> (at | to) <term>")(
    lambda mention, term: demand_that(mention, Compare("<=", term))
)
ENGLISH.rule("demand", "<things> [together] [$must] $be unique")(
    lambda things: demand_that(None, Grain(things)) if len(things.columns) > 1 and things.is_sum else None
)
ENGLISH.rule("stated_list", "<list>")(introduced_list)
ENGLISH.rule("demand", "validate <mention>")(lambda mention: demand_that(mention, Valid()))
ENGLISH.rule("demand", "(never | do not) leave <mention> (empty | blank | null | out)")(
    lambda mention: demand_that(mention, Present())
)
ENGLISH.rule(
    "demand",
    "[we] [$must] (never | do not) $noun the same <mention> twice",
    "the same <mention> $cannot [be] ($noun | appear) (twice | more than once)",
)(lambda mention: demand_that(mention, Unique()))
ENGLISH.words("each_row", "(for | on | in | from | with) (every | each | all | any) [single] $any_row")
ENGLISH.passes_on(
    "demand",
    "(we | i) [$must] [always] (need [to (know | have)] | require | have | want | record | capture)"
    " <holding> [$each_row]",
    "there [$must] [$always] ($be | be) <holding> [$each_row]",
    "require <holding> [$each_row]",
    "we [only] $noun [only] [$via] [$noun $via] <own_list>",
    "we only ($have | $other_verb) <bounded_holding>",
    "only <own_list> [(are | is) (allowed | valid | permitted | accepted)]",
)


@ENGLISH.rule(
    "demand",
    "[there (is | should be | must be | can be)] [exactly | only | at most | just] one $any_row"
    " (per | for (each | every)) <things>",
)
def one_row_per(things: Things) -> Demand:
    return demand_that(None, Grain(things))


# Conditions

ENGLISH.rule("whole_demand", "<demand> [,] <when>", "<when> [, | :] [then] <demand> [too | as well]")(
    lambda demand, when: demand.within(when)
)


@ENGLISH.rule("whole_demand", "<holding> (means | implies | requires) [that] <demand>")
def implied_by(holding: Demand, demand: Demand) -> Demand | None:
    condition = holding.as_condition()
    return condition and demand.within(condition)


@ENGLISH.rule(
    "whole_demand",
    "<mention> (is | are) only (allowed | permitted | expected) <when>",
    "<mention> (is | are) (allowed | permitted) only <when>",
)
def allowed_only_if(mention: Term, when: Condition) -> Demand:
    return has_none(mention).within(when.negated())


@ENGLISH.rule(
    "whole_demand",
    "<mention> (can | may | should | must | is | are) only [ever] [$be] <predicate:predicates> <when>",
    "<mention> [can | may | should | must] $be <predicate:predicates> only <when>",
)
def so_only_if(mention: Term, predicate: Predicate, when: Condition) -> Demand | None:
    if not isinstance(predicate, Present | Truth | Missing):
        return None
    return demand_that(mention, predicate.negated()).within(when.negated())


ENGLISH.rule("deed", "$be <states>")(
    lambda states: demand_that(terms.of_column(states.column), states.predicate)
)


@ENGLISH.rule("whole_demand", "<demand> [,] <unless>", "<unless> [,] <demand>")
def with_exception(demand: Demand, unless: Condition) -> Demand | None:
    return None if unless.is_partial else demand.within(unless.negated())


@ENGLISH.rule(
    "whole_demand",
    "<who> (can | may | should | must) only <deed> <when>",
    "<who> [can | may] <deed> only <when>",
)
def only_if(who: Who, deed: Demand, when: Condition) -> Demand | None:
    opposite = deed.opposite()
    return opposite.within(when.negated()).within(who.condition) if opposite and not who.is_none else None


ENGLISH.passes_on("whole_demand", "<demand> [$each_row]")

ENGLISH.rule(
    "demand",
    "(we | you) [can | may] only $noun [out] <mention> $that_exists <predicate:parent>",
    "(is | are) [every | each | all] <mention> <predicate:predicates>",
    "(does | do) [every | each | all] <mention> <predicate:action>",
)(lambda mention, predicate: demand_that(mention, predicate))
ENGLISH.rule("demand", "[the] <mention> (for | of | on) <row_sets> <predicate:said>")(
    lambda mention, row_sets, predicate: demand_that(mention, predicate).within(row_sets)
)
ENGLISH.passes_on("mention", "(payment | contact | current) <column>", doubt=2)
ENGLISH.rule("mention", "<column> in <time_unit>", doubt=2)(
    lambda column, time_unit: column if terms.time_unit_of(column) == time_unit else None
)
ENGLISH.passes_on("unless", "for (everything | everyone | all) (but | except [for] | other than) <row_sets>")
ENGLISH.words("closing", "per $any_row", "$if_any")
ENGLISH.passes_on("mention", "<column> per $any_row", "<column> [that] we $noun", doubt=1)
ENGLISH.rule("demand", "(do not | never) (let | allow) <mention> [to] $be <predicate:after_verb>")(
    lambda mention, predicate: demand_that(mention, predicate.negated())
)
ENGLISH.passes_on("said", "$cannot be (anything | something) (but | except | other than) <predicates>")
ENGLISH.rule("rows", "$all_rows (outside [of] | not in | not from) <states>")(
    lambda states: states.condition and states.condition.negated()
)
ENGLISH.rule("fact", "<mention> $was (on | enabled | ticked | checked)")(flag_is_on)
ENGLISH.words("closing", ", no more [,] [and] no less")

# The sentence

ENGLISH.rule("statements", "<whole_demand>")(lambda whole_demand: whole_demand.statements())


@ENGLISH.rule("statements", "<clause>")
def statements_of_clause(clause: Clause) -> Statements | None:
    return clause.statements or None


@ENGLISH.scanner("no_fault")
def scan_no_fault(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, unless a fault follows. In "flag A and B", B is a part of the fault, and no demand."""
    openings = ["alert_if"] if parser.sentence.word_at(start) == "no" else ["alert_if", "flag"]
    if not any(parser.match(opening, start) for opening in openings):
        yield Match(start, True)


@ENGLISH.rule(
    "statements_and_more",
    "<statements> [(; | , but | but | , so) <more:statements>]",
    "$no_fault <statements> (, and | and | ,) <more:statements>",
)
def several_statements(statements: Statements, more: Statements = ()) -> Statements:
    return statements + more


ENGLISH.words(
    "opening",
    "[please | can you | could you] [just]"
    " (make sure | ensure | check | verify | confirm | test | assert | enforce | require | validate"
    " | guarantee) [that | if | whether]",
    "please | (i | we) (want | need | would like) to (make sure | ensure | check | be sure) [that]",
    "(i | we) expect [that] | rule :",
    "add a (rule | check | test) (that | :)",
)
ENGLISH.words(
    "closing",
    "[,] (please | thanks | ever | always | at all | only | no exceptions | [and] nothing (else | more)"
    " | more is not | right)",
    "[,] (to the (cent | penny) | give or take a (cent | penny) | but no more | $everywhere | $in_table"
    " | inclusive)",
)
ENGLISH.passes_on("plain_request", "[$opening] <statements_and_more> [$closing]")
ENGLISH.passes_on("request", "<plain_request>")
# A reason or an example changes no rule, so it need not be understood.
ENGLISH.passes_on(
    "request",
    "$remark (, so | ; so | : | , but) <plain_request>",
    "<plain_request> ([,] (because | since) | , (so | as | like | e.g. | i.e. | such as | for example)"
    " | '(' (e.g. | like)) $remark",
    doubt=2,
)


@ENGLISH.scanner("remark")
def scan_remark(parser: Parser, start: int) -> Iterator[Match]:
    """Match any words that set no condition and name no rows."""
    for end, word in enumerate(parser.sentence.words(start), start + 1):
        is_condition = word in _WORDS_OF_CONDITIONS or (end == 1 and word in cues.OPENING_CONDITIONS)
        if is_condition or (start == 0 and parser.match("state", end - 1)):
            return
        yield Match(end, True)
