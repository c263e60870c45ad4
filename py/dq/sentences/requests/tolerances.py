"""Requests that allow some bad rows, as in "at most 5% of the emails may be missing"."""

from decimal import Decimal
from typing import NamedTuple

from dq.sentences.grammar.conditions import Condition
from dq.sentences.patterns import ENGLISH
from dq.sentences.predicates import Compare, Predicate, Present
from dq.sentences.requests.demands import Demand, Holds, demand_that
from dq.sentences.requests.rows import Who
from dq.sentences.terms import Term

# A check allows exactly its threshold, so "fewer than 5%" needs a slightly lower one.
_STEP = Decimal("0.001")


class Portion(NamedTuple):
    is_least: bool
    percent: Decimal

    def opposite(self) -> "Portion":
        """The opposite of "more than 5%" is "at most 5%"."""
        return Portion(not self.is_least, self.percent + (-_STEP if self.is_least else _STEP))


@ENGLISH.rule(
    "portion",
    "<operator:comparison> <amount> (% | percent)",
    "<amount> (% | percent) <operator:or_beyond>",
    "(only | just) <amount> (% | percent)",
)
def portion(amount: Decimal, operator: str = "<=") -> Portion | None:
    percent = amount + {"<": -_STEP, ">": _STEP}.get(operator, 0)
    return Portion(operator[0] == ">", percent) if operator[0] in "<>" and 0 < amount < 100 else None


ENGLISH.words("of_rows", "of ([all | the] $any_row | the time | [the] (values | cases))")
ENGLISH.passes_on("portion_of_rows", "<portion> [$of_rows]")
ENGLISH.rule("portion_of_rows", "<amount> (% | percent) $of_rows <operator:or_beyond>")(portion)


def _tolerating(demand: Demand | None, portion: Portion) -> Demand | None:
    """Turn "at most 5% are null" into "none is null", with a tolerance."""
    if demand and not portion.is_least:
        demand = demand.opposite()
    tolerance = 100 - portion.percent if portion.is_least else portion.percent
    return demand and demand._replace(tolerance=f"{tolerance.normalize():f}%")


# "At most 10% above the cost" is no share of rows.
ENGLISH.rule("no_comparison", "<predicates>")(
    lambda predicates: None if isinstance(predicates, Compare) else predicates
)
ENGLISH.words("may", "$must | can | may | (is | are) allowed to")
ENGLISH.passes_on(
    "said_of_some", "[$may] [$always] $be (<after_verb> | <request_complement>)", "[$may] <action>"
)


@ENGLISH.rule("share_demand", "<portion> of <who> [$may] <demand:deed>")
def share_of_rows_do(portion: Portion, who: Who, demand: Demand) -> tuple[Demand, Portion]:
    return demand.within(who.condition), portion


@ENGLISH.rule(
    "share_demand",
    "<portion> of <mention> <predicate:said_of_some>",
    "<mention> <predicate:said_of_some> (on | in | for) <portion:portion_of_rows>",
    "<mention> <predicate:said_of_some> <portion:portion_of_rows>",
    "<mention> [$may] $be <portion> <predicate:no_comparison>",
)
def share_of_values_are(portion: Portion, mention: Term, predicate: Predicate) -> tuple[Demand, Portion]:
    return demand_that(mention, predicate), portion


@ENGLISH.rule(
    "share_demand",
    "<condition:row_sets> [$may] ($be | (make | makes) up | account for) <portion:portion_of_rows>",
    "<portion> $of_rows [$may] $be <condition:rows>",
)
def share_of_rows_are(condition: Condition, portion: Portion) -> tuple[Demand, Portion]:
    return demand_that(Term(f"({condition.sql})", "boolean"), Holds()), portion


ENGLISH.rule(
    "share_demand",
    "[allow | tolerate | accept] <portion> [of] <demand:described_values>"
    " [(is | are) (ok | okay | fine | acceptable | allowed | tolerable)]",
)(lambda portion, demand: (demand, portion))
ENGLISH.rule("whole_demand", "<share_demand>")(lambda share_demand: _tolerating(*share_demand))


@ENGLISH.rule("whole_demand", "$alert_if <share_demand>")
def alert_on_share(share_demand: tuple[Demand, Portion]) -> Demand | None:
    demand, portion = share_demand
    return _tolerating(demand, portion.opposite())


@ENGLISH.rule("portion", "<operator:comparison> <part:count> (out of | in | of) <whole:count>")
def portion_of_count(operator: str, part: int, whole: int) -> Portion | None:
    return portion(round(Decimal(100 * part) / whole, 3), operator) if whole else None


ENGLISH.words("tolerate", "[we can | we | i can] (allow | tolerate | accept | live with)")
ENGLISH.rule("portion_allowed", "<amount> (% | percent)")(portion)
ENGLISH.passes_on("portion_allowed", "<portion>")
ENGLISH.rule(
    "share_demand",
    "$tolerate <portion:portion_allowed> [of] <demand:described_values>",
    "(we | i) [$must] ($have | need | want) <demand:holding> (for | on | in) <portion:portion_of_rows>",
)(lambda portion, demand: (demand, portion))
ENGLISH.rule(
    "share_demand",
    "(it is (fine | ok | okay | acceptable) (for | if) | $tolerate) <portion:portion_allowed> of <mention>"
    " [to] <predicate:said_of_some>",
    "$tolerate <portion:portion_allowed> of <mention> [being] <predicate:predicates>",
    "<mention> (can | may | is allowed to) be <predicate:predicates> (on | in | for)"
    " <portion:portion_allowed> $of_rows",
)(share_of_values_are)
ENGLISH.rule(
    "share_demand", "<mention> [$may] $be <portion> complete", "<mention> completeness [$may] $be <portion>"
)(lambda mention, portion: (demand_that(mention, Present()), portion))


@ENGLISH.rule(
    "whole_demand", "<mention> $cannot [be] <predicate:predicates> (on | in | for) <portion:portion_of_rows>"
)
def not_beyond_share(mention: Term, predicate: Predicate, portion: Portion) -> Demand | None:
    return alert_on_share((demand_that(mention, predicate), portion))


ENGLISH.words("gaps", "nulls | blanks | gaps | (null | missing | empty | blank) [values]")
ENGLISH.words("rate", "rate | share | percentage | proportion | ratio")
ENGLISH.rule("bounded_share", "[$must] [$be | to | at] <portion>")(lambda portion: portion)
ENGLISH.rule("bounded_share", "$cannot ([$be] <portion> | <portion:exceeded_portion>)")(
    lambda portion: portion.opposite()
)
ENGLISH.rule("exceeded_portion", "exceed <amount> (% | percent)")(lambda amount: portion(amount, ">"))
ENGLISH.rule(
    "share_demand",
    "[keep] [the] <mention> ($gaps [$rate] | $gaps $rate) <portion:bounded_share> [$of_rows]",
    "[keep] [the] ($gaps [$rate] | $rate of $gaps) (in | of | for | on) <mention> <portion:bounded_share>",
    "[$tolerate] <portion:portion_allowed> $gaps [are (ok | fine | allowed | acceptable)] (in | for | on)"
    " <mention>",
    "<mention> [$may] $have <portion> $gaps",
)(lambda mention, portion: (demand_that(mention, Present().negated()), portion))
ENGLISH.rule("share_demand", "[keep] [the] $rate of <demand:fault> <portion:bounded_share>")(
    lambda demand, portion: (opposite := demand.opposite()) and (opposite, portion)
)
ENGLISH.rule("share_demand", "keep [the $rate of] <condition:row_sets> <portion:bounded_share> [$of_rows]")(
    share_of_rows_are
)
ENGLISH.rule("portion", "<operator:comparison> (a | one) <amount:fraction_in_words>")(portion)
ENGLISH.means("fraction_in_words", Decimal(25), "quarter")
ENGLISH.means("fraction_in_words", Decimal(20), "fifth")
ENGLISH.means("fraction_in_words", Decimal(10), "tenth")
ENGLISH.rule("portion", "<operator:comparison> half")(lambda operator: portion(Decimal(50), operator))
ENGLISH.words("of_rows", "of the total")
ENGLISH.rule(
    "whole_demand", "<condition:row_sets> $cannot (be | make up | account for) <portion:portion_of_rows>"
)(lambda condition, portion: alert_on_share(share_of_rows_are(condition, portion)))
