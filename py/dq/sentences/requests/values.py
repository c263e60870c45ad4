"""Ways to say which values and characters are allowed, as in "we only sell red, green and blue"."""

from dq.sentences.grammar.formats import TRIMMED, only_characters, without_characters
from dq.sentences.grammar.lists import introduced_list
from dq.sentences.patterns import ENGLISH
from dq.sentences.requests.demands import demand_that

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
ENGLISH.rule(
    "said", "$cannot (contain | include | have | use) [any | a | an] <characters_allowed> [in (it | them)]"
)(without_characters)
ENGLISH.rule("demand", "no <characters_allowed> [allowed] in <mention>")(
    lambda characters_allowed, mention: demand_that(mention, without_characters(characters_allowed))
)
ENGLISH.means(
    "action",
    TRIMMED.negated(),
    "(start | begin) or end with [a] (space | spaces | whitespace)",
)
ENGLISH.passes_on("demand", "we [only] $noun [only] <own_list> as $noun")
ENGLISH.passes_on("said", "(= | :) <stated_list>")
ENGLISH.rule("said", "(can | may | must | should) only (contain | have | use) <characters_allowed>")(
    only_characters
)
