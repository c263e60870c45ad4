"""Ways to ask that values do not repeat, as in "the same code can't be on two rows"."""

from dq.sentences.grammar.keys import Grain, Repeats, Things, Unique
from dq.sentences.patterns import ENGLISH
from dq.sentences.requests.demands import Demand, demand_that
from dq.sentences.requests.wordings import one_row_per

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
    "(a | an | one) <first:things> $cannot $noun the same <second:things> (twice | more than once)",
)(no_two_with_both)
ENGLISH.rule("demand", "(dedupe | duplicate | uniqueness) check (on | by | for) <things>")(one_row_per)
ENGLISH.rule("action", "(is | are) (on | in) [only | just | exactly] one $any_row [only]")(lambda: Unique())
