"""Ways to ask for a bound, an order or a formula, as in "the longest stay we allow is 28 nights"."""

from collections.abc import Iterator

from dq.sentences import terms
from dq.sentences.grammar.claims import Verb
from dq.sentences.grammar.comparisons import IN_FUTURE
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Between, Compare
from dq.sentences.requests.demands import Demand, demand_that
from dq.sentences.requests.rows import happens, has_at_least
from dq.sentences.requests.wordings import are_equal
from dq.sentences.terms import Term

ENGLISH.means("limit_word", ">=", "shortest | youngest | cheapest | lightest")
ENGLISH.means("limit_word", "<=", "longest | heaviest | most")
ENGLISH.words("we_allow", "[that] (we | you | i) [can | will | ever] $noun | allowed | possible | permitted")
ENGLISH.rule(
    "demand",
    "[the] <operator:limit_word> <mention> $we_allow (is | should be) <term:literal>",
    "<mention> [$must] $have a <operator:limit_word> of <term:literal>",
)(lambda operator, mention, term: demand_that(mention, Compare(operator, term)))
ENGLISH.rule("demand", "[the] <operator:limit_word> $noun [$we_allow] is <amount> <mention>")(
    lambda operator, amount, mention: demand_that(mention, Compare(operator, terms.of_number(amount)))
)
ENGLISH.passes_on("demand", "<counted_holding> (per $any_row | $each_row)")
ENGLISH.rule("request_complement", "(limited | capped | restricted) (to | at) <number>")(
    lambda number: Compare("<=", number)
)
ENGLISH.rule("request_complement", "(someone | something | anyone | anything) other than <mention>")(
    lambda mention: Compare("<>", mention)
)
ENGLISH.rule("request_complement", "between the <low:day> and the <high:day> [of the month]")(
    lambda low, high: Between(terms.of_number(low), terms.of_number(high))
)


@ENGLISH.rule(
    "demand",
    "there [<verb:modal>] ($be | be) <operator:comparison> <duration:number> between <start:mention> and"
    " <end:mention>",
)
def gap_between(
    operator: str, duration: Term, start: Term, end: Term, verb: Verb | None = None
) -> Demand | None:
    moment = terms.combine(start, "+", duration) if terms.time_unit_of(duration) else None
    if not moment:
        return None
    predicate = Compare(operator, moment, needs_time=True)
    return demand_that(end, predicate.negated() if verb and verb.is_negated else predicate)


@ENGLISH.scanner("request_complement")
def scan_year(parser: Parser, start: int) -> Iterator[Match]:
    """Match "in 2025"."""
    year = parser.sentence.word_at(start + 1) or ""
    if parser.sentence.word_at(start) in ("in", "within") and year.isdecimal() and 1900 < int(year) < 2200:
        next_year = terms.of_date(f"{int(year) + 1}-01-01")
        yield Match(start + 2, Between(terms.of_date(f"{year}-01-01"), next_year, True, False))


ENGLISH.means(
    "request_complement",
    IN_FUTURE,
    "tomorrow or later | post dated | postdated | future dated",
    "(a | an) $noun that (has not (come | happened) yet | is yet to come)",
    "a future (time | timestamp | day) | (post dated | postdated) beyond today",
)
ENGLISH.rule("request_complement", "ahead of <moment>")(lambda moment: Compare(">", moment, needs_time=True))
ENGLISH.words(
    "yields", "[$must] [always] (give | gives | yield | yields | make | makes | leave | leaves) [you]"
)
ENGLISH.rule(
    "demand",
    "<term:bare_term> $yields <mention>",
    "[if you] <term:bare_term> [,] [and] you [$must] [always] (get | end up with) <mention>",
)(lambda term, mention: demand_that(mention, Compare("=", term)) if term.is_formula else None)
ENGLISH.rule(
    "demand",
    "(we | you) $cannot <first:amount_verb> <operator:comparative> [$noun] than"
    " [was | what was | [what] (we | you)] <second:term>",
)(lambda first, operator, second: demand_that(first, Compare(operator, second).negated()))
ENGLISH.rule("amount_verb", "<column>")(lambda column: column if column.kind == "number" else None)
ENGLISH.rule("deed", "<mention:amount_verb> nothing")(
    lambda mention: demand_that(mention, Compare("=", terms.of_number(0)))
)
ENGLISH.rule("said", "(can | may) be <term:number> [,] but (not | never | no) <operator:comparative>")(
    lambda term, operator: Compare(operator, term).negated()
)
ENGLISH.rule("demand", "<first:mention> and <second:mention> [$must] [$always] $be different $noun")(
    lambda first, second: demand_that(first, Compare("<>", second))
)
ENGLISH.rule("request_complement", "[on] the same (day | date | time) as <mention> or (later | after)")(
    lambda mention: Compare(">=", mention, needs_time=True)
)
ENGLISH.rule(
    "deed", "[$be] <event:event_verb> <operator:time_order> (you | they | he | she) $was <other:event_verb>"
)(happens)
ENGLISH.passes_on("deed", "(come | comes) in <sized>", "$be <sized> (long | wide | tall | high | deep)")
ENGLISH.rule("demand", "<first:mention> and <second:mention> <verb> the same $noun")(are_equal)
ENGLISH.rule("demand", "<amount> <mention> <operator:or_beyond>")(has_at_least)
ENGLISH.rule("said", "$cannot (run | go | get) (past | beyond) <number>")(
    lambda number: Compare("<=", number)
)
ENGLISH.rule("deed", "<event:event_verb> <operator:time_order> (it | they) <other:event_verb>")(happens)
