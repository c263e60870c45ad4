"""Everyday ways to ask for one kind of rule: that a value is there, unique, in a list, or within bounds."""

from collections.abc import Iterator

from dq.sentences import terms
from dq.sentences.grammar.claims import Verb
from dq.sentences.grammar.conditions import flag_is_on
from dq.sentences.grammar.formats import only_characters, without_characters
from dq.sentences.grammar.keys import Grain, Repeats, Things, Unique
from dq.sentences.grammar.lists import introduced_list
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Between, Compare, Missing, Present, Satisfies
from dq.sentences.requests.demands import Demand, demand_that
from dq.sentences.requests.rows import happens, has_at_least
from dq.sentences.requests.wordings import are_equal, one_row_per
from dq.sentences.terms import Term

# A value is there

ENGLISH.means(
    "request_complement",
    Missing(counts_blanks=True),
    "left out | skipped | forgotten | unknown | unfilled | unassigned",
    "[an] (empty | blank) [string | strings] (or | nor) (null | nulls)",
    "(null | nulls) (or | nor) [an] (empty | blank) (string | strings)",
)
ENGLISH.means(
    "request_complement",
    Present(),
    "stated | named | noted | logged | included | listed | shown | complete | on (file | record) | essential",
    "declared | selected | chosen | picked | attached | reported | measured | collected | documented",
)
ENGLISH.passes_on(
    "demand",
    "[always] (fill in | fill out | enter | record | provide | give | supply | include | capture | set"
    " | specify | populate | state | add) <holding:had> [$each_row]",
    "(we | i | you) $must [always] (know | see | get | enter | fill in | provide | give | supply | include"
    " | store | keep | collect) <holding:had> [$each_row]",
    "(we | i) [always] (store | keep | collect | expect | get) <holding:had> $each_row",
)
ENGLISH.rule("had", "<holding>")(
    lambda holding: holding if isinstance(holding.propositions[0].predicate, Present) else None
)
ENGLISH.rule(
    "demand",
    "(no | zero | 0) (gaps | holes | nulls | blanks | (missing | empty | null) (values | cells))"
    " [allowed | permitted] (in | for | on) <mention>",
    "(enforce | require | add) [a] not null [check | test | constraint] (on | for | to) <mention>",
    "not null (: | on) <mention>",
    "<mention> [$must] [always] (exist | exists)",
    "(we | you) $cannot (leave | skip | omit) <mention> [empty | blank | out]",
)(lambda mention: demand_that(mention, Present()))

# A value is unique

ENGLISH.words(
    "several_rows", "(two | 2 | multiple | several | more than one | different) [different] $thing_word"
)
ENGLISH.means(
    "request_complement",
    Unique(),
    "[all] different [from (each other | one another)] [$whole_table]",
    "(a | the) (unique | primary) (key | identifier)",
    "(used | assigned | issued | present) [only | just | exactly] once [only]",
    "free of duplicates | duplicate free",
)
ENGLISH.means(
    "request_complement",
    Repeats(),
    "(on | in | used (by | on | for) | given to | assigned to | shared (by | between | across))"
    " $several_rows",
    "(a | the) (duplicate | same for $several_rows) | (there | entered | recorded | present) twice",
)
ENGLISH.rule(
    "demand",
    "(enforce | check | ensure | test | guarantee | require) [the | for] uniqueness (on | of | for)"
    " <mention>",
    "<mention> [$must] [always] ((work | works | serve | serves | act | acts) as a unique (key | identifier)"
    " | (belong | belongs | map | maps | point | points) to (exactly | only | just) one $any_row)",
    "[the] same <mention> $cannot ($be | $appear) (on | in | for) $several_rows",
    "(we | you | i) $cannot (see | have | get | use | issue | assign | give) the same <mention>"
    " ((on | in | for | to) $several_rows | twice | more than once)",
    "(we | you | i) $cannot (reuse | re use | recycle | repeat | duplicate) <mention>",
    "(each | every) $any_row [$must] $has (a different | a distinct) <mention>",
    "(dedupe | deduplicate) (on | by) <mention>",
)(lambda mention: demand_that(mention, Unique()))
ENGLISH.rule("demand", "<within:group> [,] <mention> [$must] [always] $be unique")(
    lambda within, mention: demand_that(mention, Unique(within))
)
ENGLISH.rule(
    "demand",
    "<things> [together] [$must] [uniquely] (identify | identifies) (a | an | each | every | one) $any_row",
    "[the] $combination <things> $cannot (repeat | be (repeated | duplicated) | $appear twice)",
)(lambda things: demand_that(None, Grain(things)) if len(things.columns) > 1 else None)


@ENGLISH.rule(
    "demand",
    "no two $any_row (for | of | from | on | in | with | at) the same <first:things>"
    " [$must | can | may] (with | on | at | in | have | share) the same <second:things>",
)
def no_two_with_both(first: Things, second: Things) -> Demand | None:
    both = Things(first.phrases + second.phrases, first.columns + second.columns, are_rows=False)
    return demand_that(None, Grain(both)) if first.columns and second.columns else None


# A value is in a list

ENGLISH.words(
    "nothing_else",
    "(; | , | - | and) (anything | everything) else is (a $noun | wrong | invalid | an error | bad)",
    "(; | , | - | and) (no | nothing) (others | other $noun | else) [is | are] [allowed | valid]",
    "(, | or) [or] [else] (null | blank | empty)",
    "[,] (if | when | where) (set | present | given | filled in)",
)
ENGLISH.words("closing", "$nothing_else")
ENGLISH.rule(
    "request_complement",
    "(in | from | on | within) (this | the | the following) (list | set) [of values] [: | -] <list>",
    "(chosen | picked | drawn | taken) from [:] <list>",
    "coded [as] <list>",
    "among <list>",
)(introduced_list)
ENGLISH.rule(
    "action",
    "(come | comes) (from | in) [the (set | list) | $count $noun] [:] <list>",
)(introduced_list)
ENGLISH.passes_on(
    "demand",
    "(we [only] $other_verb [only] | there (are | is) [only]) [$count] $noun [: | -] <own_list> [only]",
    "[the] [only] $noun [(we | that we) $noun] (are | is | come in [$count $noun]) [only] [:] <own_list>",
    "only [$noun] <own_list> (exist | $be $noun)",
    "$all_rows (come | comes) in $count $noun [:] <own_list>",
)
ENGLISH.rule(
    "demand",
    "(we [only] $other_verb [only] | there (are | is) [only]) [$count] <mention> (: | - | of)"
    " <predicate:stated_list> [only]",
    "[the] [only] <mention> [that] we $noun (are | is) [only] [:] <predicate:stated_list>",
    "only <mention> <predicate:stated_list> (exist | are (allowed | valid | used | permitted | accepted))",
)(lambda mention, predicate: demand_that(mention, predicate))

# A value is within bounds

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
    Compare(">", Term("current_date", "date"), needs_time=True),
    "tomorrow or later | post dated | postdated | future dated",
    "(a | an) $noun that (has not (come | happened) yet | is yet to come)",
)
ENGLISH.rule("request_complement", "ahead of <moment>")(lambda moment: Compare(">", moment, needs_time=True))

# Formulas that are told as steps

ENGLISH.words(
    "yields", "[$must] [always] (give | gives | yield | yields | make | makes | leave | leaves) [you]"
)
ENGLISH.rule(
    "demand",
    "<term:bare_term> $yields <mention>",
    "[if you] <term:bare_term> [,] [and] you [$must] [always] (get | end up with) <mention>",
)(lambda term, mention: demand_that(mention, Compare("=", term)) if term.is_formula else None)

# The form of a text

ENGLISH.rule(
    "said", "$cannot (contain | include | have | use) [any | a | an] <characters_allowed> [in (it | them)]"
)(without_characters)
ENGLISH.rule("demand", "no <characters_allowed> [allowed] in <mention>")(
    lambda characters_allowed, mention: demand_that(mention, without_characters(characters_allowed))
)

# A value is in another table

ENGLISH.rule(
    "demand",
    "(we | you) [can | may] only $noun [out] <mention> $that_exists <predicate:parent>",
    "(is | are) [every | each | all] <mention> <predicate:predicates>",
    "(does | do) [every | each | all] <mention> <predicate:action>",
)(lambda mention, predicate: demand_that(mention, predicate))
ENGLISH.words("belongs_to", "$be [$noun] (against | under | on | by | to | with | from)")

# What is wrong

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
    Compare(">", Term("current_date", "date"), needs_time=True),
    "(has | have) not (come | happened) yet",
)
ENGLISH.rule("demand", "[the] <mention> (for | of | on) <row_sets> <predicate:said>")(
    lambda mention, row_sets, predicate: demand_that(mention, predicate).within(row_sets)
)
ENGLISH.passes_on("mention", "(payment | contact | current) <column>", "<column> in $time_unit", doubt=2)
ENGLISH.passes_on("unless", "for (everything | everyone | all) (but | except [for] | other than) <row_sets>")
ENGLISH.rule(
    "demand",
    "(we | you) $cannot <first:amount_verb> <operator:comparative> [$noun] than"
    " [was | what was | [what] (we | you)] <second:term>",
)(lambda first, operator, second: demand_that(first, Compare(operator, second).negated()))
ENGLISH.rule("amount_verb", "<column>")(lambda column: column if column.kind == "number" else None)
ENGLISH.rule("deed", "<mention:amount_verb> nothing")(
    lambda mention: demand_that(mention, Compare("=", terms.of_number(0)))
)
ENGLISH.means(
    "action",
    Satisfies("{} = trim({})", "trimmed", ("text",)).negated(),
    "(start | begin) or end with [a] (space | spaces | whitespace)",
)

# Other wordings

ENGLISH.means("said", Present(), "(is | are) (not | never) optional", "$cannot be optional")
ENGLISH.words("closing", "per $any_row", "$if_any")
ENGLISH.passes_on("mention", "<column> per $any_row", "<column> [that] we $noun", doubt=1)
ENGLISH.rule("demand", "(do not | never) (let | allow) <mention> [to] $be <predicate:after_verb>")(
    lambda mention, predicate: demand_that(mention, predicate.negated())
)
ENGLISH.rule("demand", "<mention> (is | are | must be | should be) $each_row")(
    lambda mention: demand_that(mention, Present())
)
ENGLISH.passes_on("demand", "(are | is) there [any] <fault>")
ENGLISH.passes_on("said", "$cannot be (anything | something) (but | except | other than) <predicates>")
ENGLISH.rule("said", "(can | may) be <term:number> [,] but (not | never | no) <operator:comparative>")(
    lambda term, operator: Compare(operator, term).negated()
)
ENGLISH.rule("action", "(belong | belongs) to [only | just | exactly] one $any_row [only]")(lambda: Unique())
ENGLISH.means("request_complement", Repeats(), "$noun (twice | more than once)", doubt=1)
ENGLISH.means("request_complement", Unique(), "$noun (only | just | exactly) once", doubt=1)
ENGLISH.rule(
    "demand",
    "the same <mention> $cannot $appear (twice | more than once)",
)(lambda mention: demand_that(mention, Unique()))
ENGLISH.rule(
    "demand",
    "<things> (form | make up | are) the key",
    "no duplicate $any_row (for | with | on) the same <things>",
)(lambda things: demand_that(None, Grain(things)) if things.columns else None)
ENGLISH.rule(
    "demand",
    "no <first:things> (has | have | uses) the same <second:things> twice",
    "(a | an | each) <first:things> (can | may) [only] $noun [only] once (per | to each | for each | in each)"
    " <second:things>",
)(no_two_with_both)
ENGLISH.rule("demand", "<first:mention> and <second:mention> [$must] [$always] $be different $noun")(
    lambda first, second: demand_that(first, Compare("<>", second))
)
ENGLISH.means(
    "request_complement",
    Compare(">", Term("current_date", "date"), needs_time=True),
    "a future (time | timestamp | day) | (post dated | postdated) beyond today",
)
ENGLISH.rule("request_complement", "[on] the same (day | date | time) as <mention> or (later | after)")(
    lambda mention: Compare(">=", mention, needs_time=True)
)
ENGLISH.rule(
    "deed", "[$be] <event:event_verb> <operator:time_order> (you | they | he | she) $was <other:event_verb>"
)(happens)
ENGLISH.passes_on("deed", "(come | comes) in <sized>", "$be <sized> (long | wide | tall | high | deep)")
ENGLISH.passes_on(
    "deed", "(say | says | show | shows) (which | what) <holding:had> [(it | they) $noun [from | to]]"
)
ENGLISH.passes_on("demand", "we [only] $noun [only] <own_list> as $noun")
ENGLISH.rule("rows", "$all_rows (outside [of] | not in | not from) <states>")(
    lambda states: states.condition and states.condition.negated()
)
ENGLISH.rule("fact", "<mention> $was (on | enabled | ticked | checked)")(flag_is_on)
ENGLISH.words("belongs_to", "(post | posts | charge | charges | book | books) to")
ENGLISH.words("that_exists", "listed in | found in")
ENGLISH.words("closing", ", no more [,] [and] no less")
ENGLISH.rule(
    "demand",
    "(a | an | one) <first:things> $cannot $noun the same <second:things> (twice | more than once)",
)(no_two_with_both)
ENGLISH.rule("demand", "<first:mention> and <second:mention> <verb> the same $noun")(are_equal)
ENGLISH.rule("demand", "(dedupe | duplicate | uniqueness) check (on | by | for) <things>")(one_row_per)
ENGLISH.rule("action", "(is | are) (on | in) [only | just | exactly] one $any_row [only]")(lambda: Unique())
ENGLISH.rule("demand", "<amount> <mention> <operator:or_beyond>")(has_at_least)
ENGLISH.rule("said", "(= | :) <predicate:stated_list>")(lambda predicate: predicate)
ENGLISH.rule("said", "(can | may | must | should) only (contain | have | use) <characters_allowed>")(
    only_characters
)
ENGLISH.rule("said", "$cannot (run | go | get) (past | beyond) <number>")(
    lambda number: Compare("<=", number)
)
ENGLISH.rule("deed", "<event:event_verb> <operator:time_order> (it | they) <other:event_verb>")(happens)
