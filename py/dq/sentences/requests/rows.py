"""Wordings whose subject is the rows, as in "cancelled orders need a reason"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from dq.model import names
from dq.sentences import mentions, nouns, terms
from dq.sentences.grammar.claims import Verb
from dq.sentences.grammar.comparisons import IN_FUTURE
from dq.sentences.grammar.conditions import Condition, State, combined
from dq.sentences.grammar.formats import in_class
from dq.sentences.grammar.keys import Grain, Repeats, Things, Unique
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AnyOf, Between, Compare, Missing, Predicate, Present, Truth
from dq.sentences.records import Statement
from dq.sentences.requests.demands import Demand, Holds, demand_that
from dq.sentences.terms import Term

# Who

# People call the rows of many tables by these words.
_WORDS_FOR_ROWS = mentions.stems(
    """booking ride trip line item staff people person member transaction user event sale purchase case visit
    stay reading read load job thing data one"""
)


class Who(NamedTuple):
    condition: Condition | None = None
    # True for "no order", and for "only paid orders".
    is_none: bool = False
    is_only: bool = False


@ENGLISH.scanner("any_row")
def scan_word_for_rows(parser: Parser, start: int) -> Iterator[Match]:
    """Match a word for all rows. An unknown one might be a word for only some, as "contractors" is."""
    if _is_group(parser, start):
        return
    yield from parser.match("row", start)
    for end, noun, _ in parser.match("plain_noun", start):
        is_in_key = parser.table.columns and mentions.stem(noun) in mentions.stems(
            parser.table.columns[0].name
        )
        is_in_name = mentions.stem(noun) in mentions.stems(parser.table.name)
        if mentions.stem(noun) in _WORDS_FOR_ROWS or is_in_key or is_in_name:
            yield Match(end, True)
        elif parser.sentence.word_at(start - 1) == "two":
            yield Match(end, True, doubt=1)


def _is_group(parser: Parser, start: int) -> bool:
    """In a table of journal lines, "for each journal" is about groups of rows."""
    noun = (names.singular(parser.sentence.word_at(start) or ""),)
    if parser.sentence.word_at(start - 2) not in ("for", "within") or start >= len(parser.tokens):
        return False
    is_whole_name = parser.match("row", start + 1) or noun == names.row_subject(parser.table.name)[-1:]
    has_key = any(
        nouns.noun_of_key(column.name) == noun != names.singular_words(column.name)
        for column in parser.table.columns[1:]
    )
    return has_key and not is_whole_name


ENGLISH.words(
    "in_table",
    "in here | here",
    "(in | on | of) (the | this | our) [$noun]"
    " (table | catalogue | catalog | list | data | file | system | dataset)",
)
ENGLISH.words(
    "all_rows",
    "[every | each | all [the | our] | a | an | the | any | our] [single] $any_row [$in_table]",
    "someone | everyone | everybody | everything | anything | anyone | it | they | you",
)
ENGLISH.means("who", Who(), "$all_rows")
ENGLISH.means("who", Who(is_none=True), "(no $any_row | nobody | no one | nothing) [$in_table | we $noun]")
ENGLISH.rule("who", "<row_sets>")(lambda row_sets: Who(row_sets))
ENGLISH.means("who", Who(), "(a | an | the) $plain_noun", "$plain_noun", doubt=3)
ENGLISH.rule("who", "no <row_sets>")(lambda row_sets: Who(row_sets, is_none=True))
ENGLISH.rule("who", "only <row_sets>")(lambda row_sets: Who(row_sets, is_only=True))
ENGLISH.rule("who", "$all_rows [,] (except [for] | but | other than | apart from) <row_sets> [,]")(
    lambda row_sets: Who(row_sets.negated())
)


@ENGLISH.rule("rows", "$all_rows $with_what <holding>")
def rows_holding(holding: Demand) -> Condition | None:
    return holding.as_condition()


@ENGLISH.rule("rows", "<states> [$row | $noun] ($with_what | of) (<demand:holding> | <demand:sized>)")
def rows_in_state_holding(states: State, demand: Demand) -> Condition | None:
    first, second = states.condition, demand.as_condition()
    return combined(first, "and", second) if first and second else None


ENGLISH.rule("rows", "$all_rows [(that | which | who) (is | are)] <sized>")(
    lambda sized: sized.as_condition()
)
ENGLISH.rule("rows", "[a | an | any] <mention> [of] <predicate:predicates>", doubt=1)(
    lambda mention, predicate: (
        demand_that(mention, predicate).as_condition() if isinstance(predicate, Compare | Between) else None
    )
)
ENGLISH.words("with_what", "with | having | [that | which | who] (has | have)")

# What a row has

ENGLISH.words("in_place", "set | $filled | on (file | record) | assigned | attached | of some kind")


@dataclass(frozen=True)
class Has(Present):
    def negated(self) -> Predicate:
        return HasNone(self.counts_blanks)


@dataclass(frozen=True)
class HasNone(Missing):
    """A row with "no fine" has 0 in some tables, and null in others."""

    def sql(self, subject: Term) -> str:
        is_amount = (
            subject.kind == "number" and subject.column and not names.is_identifier(subject.column.name)
        )
        return f"coalesce({subject.sql}, 0) = 0" if is_amount else super().sql(subject)


@ENGLISH.rule("holding", "[both] <addends> [$in_place]")
def has_values(addends: tuple[Term, ...]) -> Demand:
    parts = (demand_that(term, Truth(is_on=True) if term.kind == "boolean" else Has()) for term in addends)
    return Demand(tuple(proposition for part in parts for proposition in part.propositions))


@ENGLISH.rule("holding", "no <mention> [$in_place]")
def has_no(mention: Term) -> Demand:
    return demand_that(
        mention, Truth(is_on=False) if mention.kind == "boolean" else HasNone(counts_blanks=True)
    )


@ENGLISH.rule("holding", "[a | an] (missing | blank | empty | null) <mention>")
def has_none(mention: Term) -> Demand:
    return demand_that(
        mention, Truth(is_on=False) if mention.kind == "boolean" else Missing(counts_blanks=True)
    )


ENGLISH.means("quality", IN_FUTURE, "future")
ENGLISH.means("quality", Repeats(), "duplicate | duplicated | repeated")
ENGLISH.means("quality", Unique(), "unique | distinct | (its | their) own")
ENGLISH.rule("quality", "<amount>")(lambda amount: Compare("=", terms.of_number(amount)))
ENGLISH.passes_on("quality", "<sign>", "<adjective>", "<length>", "<truth_or_word>")
ENGLISH.rule("quality", "<first:quality_word> or <second:quality_word>")(
    lambda first, second: AnyOf((first, second))
)
ENGLISH.passes_on("quality_word", "<sign>")
ENGLISH.means("quality_word", Compare("=", terms.of_number(0)), "zero")
ENGLISH.rule("quality", "<operator:comparison> <amount>")(
    lambda operator, amount: Compare(operator, terms.of_number(amount))
)
ENGLISH.rule("quality", "[between | from] <low:amount> (to | and | -) <high:amount>")(
    lambda low, high: Between(terms.of_number(low), terms.of_number(high))
)
ENGLISH.words("per_period", "(a | per | each) $time_unit")


@ENGLISH.rule(
    "holding",
    "[a | an | any] <predicate:quality> <mention> [$per_period]",
    "<mention> [of | that is | which is | set to] <predicate:after_verb>",
    "<mention> <predicate:action>",
)
def has_quality(mention: Term, predicate: Predicate) -> Demand:
    return demand_that(mention, predicate)


@ENGLISH.rule("holding", "<amount> <mention> <operator:or_beyond> [$per_period]")
def has_at_least(amount: Decimal, mention: Term, operator: str) -> Demand:
    return demand_that(mention, Compare(operator, terms.of_number(amount)))


@ENGLISH.rule(
    "holding",
    "(either | at least one of) <first:mention> (or | and) <second:mention>",
    "<first:mention> or <second:mention>",
)
def has_either(first: Term, second: Term) -> Demand:
    sql = " or ".join(Present().sql(term) for term in (first, second))
    return demand_that(Term(f"({sql})", "boolean"), Holds())


ENGLISH.rule("holding", "<operator:comparative> <mention> than [$it [$noun] | $was] <other:term>")(
    lambda operator, mention, other: demand_that(mention, Compare(operator, other))
)


@ENGLISH.rule("holding", "[a | an] $valid <mention>")
def has_valid(mention: Term) -> Demand:
    return demand_that(mention, Valid())


@dataclass(frozen=True)
class Valid(Predicate):
    """The column holds what its name says, such as email addresses."""

    def statements(self, subject: Term) -> list[Statement]:
        name = subject.column.name if subject.column else ""
        class_name = next(
            (kind for kind, words in _WORDS_BY_CLASS.items() if names.contains_any_phrase(name, words)), None
        )
        return in_class(class_name).statements(subject) if class_name else []


_WORDS_BY_CLASS = {
    "email": "e?_?mail",
    "url": "url website link",
    "phone": "phone mobile tel",
    "iban": "iban",
    "ipv4": "ip",
    "uuid": "uuid",
    "country_code": "country",
    "currency_code": "currency",
}
ENGLISH.means(
    "request_complement",
    Valid(),
    "[a | an] $valid [address | addresses | one | number | numbers | code | codes]",
    "in a valid format",
)
ENGLISH.means("request_complement", Valid().negated(), "invalid | malformed")
ENGLISH.rule("holding", "[a | an | any] (invalid | malformed | bad) <mention>")(
    lambda mention: demand_that(mention, Valid().negated())
)
ENGLISH.rule("holding", "<mention> (switched | turned) on")(
    lambda mention: demand_that(mention, Truth(is_on=True))
)
ENGLISH.rule("holding", "<mention> (switched | turned) off")(
    lambda mention: demand_that(mention, Truth(is_on=False))
)

# What a row does

ENGLISH.words(
    "has",
    "$have",
    "(need | needs | require | requires | get | gets | show | shows | list | lists | record | records"
    " | state | specify | report | reports | store | stores | keep | keeps)",
    "(come | comes) with",
    "(is | are | be) (assigned [to] | given | linked to)",
)
ENGLISH.passes_on(
    "deed",
    "(name | names | give | gives | provide | provides | (belong | belongs) to | $be tied to) <holding>",
    doubt=1,
)
ENGLISH.passes_on("deed", "$other_verb [at | for] <bounded_holding>", doubt=2)
ENGLISH.rule("bounded_holding", "<holding>")(
    lambda holding: (
        holding if isinstance(holding.propositions[0].predicate, Compare | Between | Listed) else None
    )
)


@ENGLISH.scanner("other_verb")
def scan_verb(parser: Parser, start: int) -> Iterator[Match]:
    """Match a word that may be a verb much like "have", as in "we only teach grades 9 to 12"."""
    changes_meaning = mentions.stem(parser.sentence.word_at(start) or "") in _VERBS_UNLIKE_HAVE
    if not changes_meaning and not parser.match("flag", start) and not parser.match("state", start):
        yield from (match for match in parser.match("noun", start) if match.end == start + 1)


_VERBS_UNLIKE_HAVE = mentions.stems(
    """lack miss omit exclude skip lose exceed change avoid ignore drop remove differ vary increase decrease
    grow"""
)
ENGLISH.passes_on("deed", "$has <holding>", "<measured>", "<listed_deed>", "<referring_deed>")


@ENGLISH.scanner("own_time")
def scan_own_time(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, for the time that is named after the table's rows, as visit_date is in visits."""
    for column in mentions.event_columns(parser.table, names.row_subject(parser.table.name)):
        yield Match(start, terms.of_column(column), doubt=1)


ENGLISH.rule(
    "deed", "$be [dated | logged | recorded | timestamped] [for] <event:own_time> <predicate:time_predicate>"
)(
    lambda event, predicate: (
        demand_that(event, predicate) if isinstance(predicate, Compare) and predicate.needs_time else None
    )
)
ENGLISH.rule("deed", "($be (missing | without) | lack | lacks) <mention>")(has_none)


@ENGLISH.rule(
    "deed",
    "[$be] <event:event_verb> (<predicate:time_predicate> | <operator:time_order> <other:event_verb>)",
    "($have | get | gets) <event:mention> <predicate:time_predicate>",
)
def happens(
    event: Term, predicate: Predicate | None = None, operator: str = "", other: Term | None = None
) -> Demand | None:
    return demand_that(event, Compare(operator, other, needs_time=True) if other else predicate or Present())


@ENGLISH.scanner("time_predicate")
def scan_predicate_on_times(parser: Parser, start: int) -> Iterator[Match]:
    return (match for match in parser.match("predicates", start) if not match.meaning.is_one_value)


@ENGLISH.scanner("own_list")
def scan_list_of_one_column(parser: Parser, start: int) -> Iterator[Match]:
    """Match a list whose values show which column it is about."""
    for end, listed, _ in parser.match("list", start):
        stored_counts = {
            column: sum(
                bool(terms.stored_spelling(terms.of_column(column), item.text)) for item in listed.items
            )
            for column in parser.table.columns
            if column.values
        }
        for column, stored_count in stored_counts.items():
            if stored_count == max(stored_counts.values()) > max(1, len(listed.items) / 2):
                yield Match(end, demand_that(terms.of_column(column), replace(listed, is_introduced=True)))


ENGLISH.words("via", "by | via | through | in | from | with | to | on | as")
ENGLISH.passes_on(
    "listed_deed",
    "($be | $noun | $be $noun) [in] [$via] [$noun $via] [either | only | one of] [: ] <own_list>",
)


@ENGLISH.scanner("referring_deed")
def scan_reference_of_row(parser: Parser, start: int) -> Iterator[Match]:
    """Match "belongs to a customer in dim_customers". The column is the one named after the parent."""
    for end, (noun, refers), doubt in parser.match("reference_with_noun", start):
        subject_words = noun or " ".join(names.row_subject(refers.parent.name))
        if column := nouns.column_for_phrase(subject_words, parser.table):
            yield Match(end, demand_that(terms.of_column(column), refers), doubt)


ENGLISH.words(
    "belongs_to",
    "(belong | belongs | point | points | link | links | refer | refers | map | maps | relate | relates)"
    " (to | at)",
    "reference | references | match | matches | $have",
    "$be (for | linked to | tied to | assigned to | attached to)",
)
ENGLISH.words("belongs_to", "$be [$noun] (against | under | on | by | to | with | from)")
ENGLISH.words("belongs_to", "(post | posts | charge | charges | book | books) to")
ENGLISH.words("that_exists", "listed in | found in")
ENGLISH.words("known", "valid | existing | known | real | actual | matching")
ENGLISH.words(
    "that_exists",
    "[that | which | who] [exists | exist | is | are | appears | is listed | we have] (in | from | on)",
)
ENGLISH.rule(
    "reference_with_noun", "$belongs_to [a | an | one of the] [$known] <noun> $that_exists <refers:parent>"
)(lambda noun, refers: (noun, refers))
ENGLISH.rule("reference_with_noun", "$belongs_to ((a | an) $known | one of (our | the)) <refers:parent>")(
    lambda refers: (None, refers)
)


@ENGLISH.rule(
    "deed", "[only] $appear [only | exactly | just | at most] once <key:own_key>", "$be unique <key:own_key>"
)
def appears_once(key: Term) -> Demand:
    return demand_that(key, Unique())


@ENGLISH.scanner("own_key")
def scan_own_key(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, for the column that is named after the table's rows."""
    if column := nouns.column_for_phrase(" ".join(names.row_subject(parser.table.name)), parser.table):
        yield Match(start, terms.of_column(column))


@ENGLISH.rule("deed", "[$be] (its | their) own <mention> <key:own_key>")
def is_its_own(mention: Term, key: Term) -> Demand:
    """Read "nobody can be their own manager"."""
    return demand_that(mention, Compare("=", key))


# The whole sentence

ENGLISH.passes_on("modal", "<adverb>", "(is | are) <adverb>")


@ENGLISH.rule(
    "demand",
    "<who> [<verb:modal>] [ever] <deed> [yet | too | as well]",
    "do <who> <deed>",
    "does <who> <deed>",
)
def rows_do(who: Who, deed: Demand, verb: Verb | None = None) -> Demand | None:
    verb = verb or Verb()
    if who.is_only or (verb.is_only and who.condition and deed.as_condition() is None):
        opposite = deed.opposite()
        return opposite and who.condition and opposite.within(who.condition.negated())
    is_state = isinstance(deed.propositions[0].predicate, Present | Truth)
    if (who.is_none and verb.is_negated) or (verb.is_only and is_state):
        return None
    if verb.is_permission and not who.is_none and not is_limit(deed.propositions[0].predicate):
        return None
    demand = deed.opposite() if who.is_none or verb.is_negated else deed
    return demand and demand.within(who.condition)


def is_limit(predicate: Predicate) -> bool:
    """Return whether "can" before it sets a limit, as in "can have up to 5 seats"."""
    return predicate.is_exhaustive or (isinstance(predicate, Compare) and predicate.operator == "<=")


ENGLISH.words("cannot", "(can | may | must | should | will) (not | never) [ever] | never | do not")


@ENGLISH.rule(
    "demand",
    "(no two $any_row [<group>] [can | may | should | must | will] [ever]"
    " | two $any_row [<group>] $cannot) $share_verb <things>",
    "(a | an | one | the same) <owner:things> $cannot ($have | $noun) (two | 2 | more than one) $any_row"
    " (with | on | at | for) the same <things>",
    "(a | an | one) <owner:things> $cannot $be $noun (twice | more than once) (on | at | in | for) the"
    " same <things>",
    "[the] same <owner:things> $cannot ($be $noun | $appear | $noun) (twice | more than once)"
    " (on | at | in | for) the same <things>",
    "(a | an | one) <owner:things> $cannot ($be [$noun] | $noun) (in | on | for | to) the same <group:things>"
    " (twice | more than once) (on | at | in | for) the same <things>",
    "(a | an | each | every) <owner:things> [$must] ($has | $be $noun) [only | at most | just] one $any_row"
    " (per | a | for each) <things>",
    "[there $must be] no two $any_row with the same <things>",
    "(flag | no) duplicates (on | by | across | of) <things>",
)
def no_two_alike(
    things: Things | None = None, group: Things | None = None, owner: Things | None = None
) -> Demand:
    parts = [part for part in (group, owner, things) if part]
    columns = (
        tuple(column for part in parts for column in part.columns)
        if all(part.columns for part in parts)
        else ()
    )
    return demand_that(
        None,
        Grain(Things(tuple(phrase for part in parts for phrase in part.phrases), columns, are_rows=False)),
    )


ENGLISH.words("share_verb", "(share | $have | use | get) the same | share [a | an]")
