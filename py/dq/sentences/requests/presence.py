"""Ways to ask that a value is there, as in "always fill in the reason"."""

from dq.sentences.patterns import ENGLISH
from dq.sentences.predicates import Missing, Present
from dq.sentences.requests.demands import demand_that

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
ENGLISH.means("said", Present(), "(is | are) (not | never) optional", "$cannot be optional")
ENGLISH.rule("demand", "<mention> (is | are | must be | should be) $each_row")(
    lambda mention: demand_that(mention, Present())
)
ENGLISH.passes_on(
    "deed", "(say | says | show | shows) (which | what) <holding:had> [(it | they) $noun [from | to]]"
)
