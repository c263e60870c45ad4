"""Requests that name what is wrong: "flag loads with no carrier", "a product without a name is an error".

The meaning of a `fault` is the demand that rules it out.
"""

from dq.sentences.grammar.comparisons import IN_FUTURE
from dq.sentences.grammar.conditions import Condition, combined
from dq.sentences.patterns import ENGLISH
from dq.sentences.predicates import Predicate
from dq.sentences.requests.demands import Demand, Holds, demand_that
from dq.sentences.requests.rows import Who, has_none
from dq.sentences.terms import Term


def _ruled_out(demand: Demand, who: Who | None = None) -> Demand | None:
    if who and (who.is_none or who.is_only):
        return None
    opposite = demand.opposite()
    return opposite and opposite.within(who.condition if who else None)


ENGLISH.words("whose", "[,] (where | whose | in which | for which | when | if)")
ENGLISH.rule(
    "fault",
    "<who> $with_what <demand:holding>",
    "<who> [that | which | who] <demand:deed>",
    "<who> $whose <demand>",
    "$noun , where <demand>",
    "[any] <demand:described_values>",
    "<who> <demand:sized>",
)(_ruled_out)
ENGLISH.rule("fault", "<who> (without | missing | lacking | [that | which] (do | does) not have) <mention>")(
    lambda who, mention: _ruled_out(has_none(mention), who)
)
ENGLISH.rule("fault", "<who> (that | which | who) (do | does | is | are) not <deed>")(
    lambda who, deed: deed.within(who.condition)
)
ENGLISH.rule("fault", "$all_rows (in | with) [any | a] <mention> <predicate:other_than>")(
    lambda mention, predicate: demand_that(mention, predicate)
)
ENGLISH.rule("fault", "[any] <mention> <predicate:other_than>")(
    lambda mention, predicate: demand_that(mention, predicate)
)
ENGLISH.passes_on(
    "fault", "$all_rows (in | with) (any | a) $noun (other than | outside [of] | besides) <own_list>"
)
ENGLISH.rule(
    "other_than", "[that (is | are)] (other than | outside [of] | besides | not in | not one of) <list>"
)(lambda list: list if len(list.items) > 1 else None)


@ENGLISH.rule(
    "described_values",
    "<holding>",
    "<mention> [that | which] <verb_phrase>",
    "<mention> <verb_phrase:predicates>",
)
def values_described(
    holding: Demand | None = None, mention: Term | None = None, verb_phrase: Predicate | None = None
) -> Demand | None:
    """Read "negative points" and "points that are negative". A column's name alone names no fault."""
    if holding:
        return None if holding.propositions[0].predicate.is_mere_presence else holding
    return demand_that(mention, verb_phrase) if verb_phrase else None


ENGLISH.passes_on("verb_phrase", "$be <after_verb>", "<action>")
ENGLISH.rule("verb_phrase", "((is | are) not <predicate:after_verb> | (do | does) not <predicate:action>)")(
    lambda predicate: predicate.negated()
)
ENGLISH.rule("fault_that_happens", "[any] <demand>")(_ruled_out)
ENGLISH.passes_on(
    "fault_that_happens", "(there (is | are) | you (see | find) | we (get | see | have)) <fault>"
)

ENGLISH.words(
    "flag",
    "flag [up] | catch | find | highlight | reject | detect | show [me] | identify",
    "(raise | send | throw) (a | an) (alert | warning | error | flag) (for | on) | fail on | error on",
    "(check | look | watch [out]) for | (alert | warn | notify | tell) [me | us] (about | on | of | to)",
    "[we] (do not | never) (allow | accept | want | have | do | take | permit)",
    "there (is | should be) no [such thing as] | disallow | forbid | prevent",
    "no | (there (must | should | can) (be no | (not | never) be) | (there are | we have) no)",
)
# These also start the names of columns, as in "list price".
ENGLISH.means("flag", True, "report | block | list | spot", doubt=2)
ENGLISH.words(
    "alert_if",
    "(alert | warn | notify | tell | ping | page | flag | fail | complain | error) [me | us | it]"
    " (if | when | whenever)",
    "let (me | us) know (if | when)",
    "(i | we) (want | need | would like) (to know | (a | an) (alert | warning)) (if | when | whenever)",
    "(raise | send) (a | an) (alert | warning | error | flag) (if | when)",
    "it is (an error | a problem | wrong) (if | when)",
)
ENGLISH.words(
    "is_wrong",
    "(is | are) (an error | errors | a (mistake | problem | bug | fault) | wrong | invalid | broken"
    " | bad [data] | impossible | not (ok | okay | acceptable))",
    "$forbidden | (should | must | needs to | need to) be (flagged | reported | rejected | caught)",
    "(should | must) (fail | not (exist | happen | be $in_table))",
    "(makes | make) no sense",
)
ENGLISH.passes_on("demand", "$flag <fault>", "$alert_if <fault_that_happens>")
ENGLISH.passes_on("whole_demand", "<fault> $is_wrong")
ENGLISH.passes_on("demand", "we $cannot $other_verb <fault>", doubt=2)
ENGLISH.rule(
    "fault",
    "[$all_rows (for | with | whose | from)] [any] <mention> [that | which | who] [is | are | do | does]"
    " not [found | exist | listed] in <predicate:parent>",
)(lambda mention, predicate: demand_that(mention, predicate))
ENGLISH.words(
    "is_wrong",
    "(is | are) [always] (a | an) (data | input | entry) (error | problem | mistake | issue)",
    "(is | are) (a typo | typos | never (ok | okay | acceptable | valid | allowed | right) | unacceptable"
    " | not (valid | right | real) | nonsense | a red flag | suspicious | implausible)",
    "(means | indicates) (bad data | (a | an) (error | problem | bug | typo) | something (is | went) wrong)",
)
ENGLISH.words(
    "flag",
    "(we | i) ($cannot | do not (want | expect) to) (see | have | find) | i do not want",
    "we $cannot have",
)
ENGLISH.passes_on("fault", "(anything | everything) <fault:sized_fault>")
ENGLISH.rule("sized_fault", "<counted_holding>")(lambda counted_holding: counted_holding.opposite())
ENGLISH.means(
    "verb_phrase",
    IN_FUTURE,
    "(has | have) not (come | happened) yet",
)
ENGLISH.passes_on("demand", "(are | is) there [any] <fault>")


@ENGLISH.rule("fault", "<who> $whose <first:fact> <conjunction> <rest:condition>")
@ENGLISH.rule("fault_that_happens", "<first:fact> <conjunction> <rest:condition>")
def never_together(
    first: Condition, conjunction: str, rest: Condition, who: Who | None = None
) -> Demand | None:
    together = Term(combined(first, conjunction, rest).sql, "boolean")
    return _ruled_out(demand_that(together, Holds()), who)


@ENGLISH.rule("fault", "<who> $with_what <first:holding> <conjunction> <second:holding>", doubt=1)
def never_holding_both(who: Who, first: Demand, conjunction: str, second: Demand) -> Demand | None:
    one, other = first.as_condition(), second.as_condition()
    return one and other and never_together(one, conjunction, other, who)


@ENGLISH.rule("demand", "<first:mention> and <second:mention> $cannot both $be <predicates>")
def never_both(first: Term, second: Term, predicates: Predicate) -> Demand | None:
    one, other = (demand_that(term, predicates).as_condition() for term in (first, second))
    return one and other and never_together(one, "and", other)


@ENGLISH.rule(
    "demand", "neither <first:mention> nor <second:mention> [can | may | should | must] $be <predicates>"
)
def neither(first: Term, second: Term, predicates: Predicate) -> Demand:
    one, other = (demand_that(term, predicates.negated()) for term in (first, second))
    return Demand(one.propositions + other.propositions)
