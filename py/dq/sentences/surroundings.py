"""Judges a clause by the words around it: whether it is said of the column at all, and of all its rows.

Each judgement is a doubt. Doubts add up, so that two likely guesses make a reading only possible.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import takewhile

from dq.sentences import cues, mentions, terms
from dq.sentences.grammar.claims import Proposition
from dq.sentences.grammar.clauses import Clause
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AnyOf, Between, Compare, Present
from dq.sentences.tokens import word_set

_SCALE_STEMS = mentions.stems(
    "score rating percent rank scale number integer value grade level index fraction share probability ratio"
)
# "The source has one row per order" and "each stop has one row per feed" do not give this table's grain.
_WORDS_FOR_OTHER_TABLES = cues.PAST | word_set("source upstream into least each every join")
# "For the first order" limits a claim, where "for the contact" does not.
_WORDS_THAT_PICK_ROWS = word_set("first last rest old new top root current")
_OPERATORS = word_set("+ * / ^")
_PLACE_WORDS = word_set("in with from on")


class Doubt(IntEnum):
    NONE = 0
    # These make a reading "likely", and "possible".
    SLIGHT = 1
    STRONG = 2
    RULED_OUT = 100


def doubt_of(parser: Parser, clause: Clause, lead: Sequence[str], start: int, end: int) -> int:
    """Judge the clause from `start` to `end`. `lead` has the unread words since its own clause began."""
    return (
        _doubt_before(parser, clause.claim, [word for word in lead if word not in ("the", "a", "an")])
        + _doubt_after(parser, clause, end)
        + _doubt_about_unit(parser, clause.claim, start)
        + _doubt_about_formula(parser, clause, start, end)
    )


def _doubt_before(parser: Parser, claim: Proposition, lead: Sequence[str]) -> Doubt:
    if not lead:
        return Doubt.NONE
    if claim.form == "verb" and lead[-1] in ("which", "that") and not claim.is_named:
        # "..., which is never null" is about the column, and "a code that is never null" probably too.
        return Doubt.SLIGHT if len(lead) == 1 else Doubt.STRONG if claim.verb.is_strong else Doubt.RULED_OUT
    if isinstance(claim.predicate, Listed) and lead[0] == "whether" and lead[-1] in ("is", "are", *cues.PAST):
        return Doubt.SLIGHT if claim.subject and claim.subject.kind == "text" else Doubt.RULED_OUT
    if claim.form in ("alone", "answer") or not cues.OTHER_SUBJECTS.isdisjoint(lead):
        return Doubt.RULED_OUT
    if claim.subject is None:
        # A column's description seldom gives the grain of its table.
        doubt = Doubt.STRONG if parser.column else Doubt.NONE
        return doubt if _WORDS_FOR_OTHER_TABLES.isdisjoint(lead) else Doubt.RULED_OUT
    return _doubt_inside_definition(claim, claim.subject, lead)


def _doubt_inside_definition(claim: Proposition, subject: terms.Term, lead: Sequence[str]) -> Doubt:
    """Judge whether the words before the claim stand for the column, as "the buyer's rating" does."""
    is_in_subclause = not (cues.RELATIVE_WORDS | cues.PAST).isdisjoint(lead)
    is_plain_noun = not is_in_subclause and cues.PREPOSITIONS.isdisjoint(lead)
    own_stems = mentions.stems(subject.column.name if subject.column else "")
    names_column = bool(mentions.stems(" ".join(lead)) & (own_stems | _SCALE_STEMS))
    if claim.form == "loose":
        return Doubt.NONE if is_plain_noun and names_column else Doubt.STRONG
    if claim.form != "verb":
        return Doubt.NONE if is_plain_noun else Doubt.SLIGHT if claim.form == "phrase" else Doubt.STRONG
    if is_in_subclause or any("_" in word for word in lead):
        return Doubt.RULED_OUT
    if claim.verb.is_strong:
        return Doubt.SLIGHT if names_column else Doubt.STRONG
    # "The days that the customer is given" makes no claim about nulls.
    is_common = claim.predicate.is_one_value or isinstance(claim.predicate, Present) or claim.verb.is_negated
    return Doubt.RULED_OUT if is_common and not (names_column and is_plain_noun) else Doubt.STRONG


def _doubt_about_unit(parser: Parser, claim: Proposition, start: int) -> Doubt:
    """Judge a bound with a unit of its own, as in "The number of children (up to 2 years)"."""
    predicate = claim.predicate
    bound = (
        predicate.other
        if isinstance(predicate, Compare)
        else predicate.high
        if isinstance(predicate, Between)
        else None
    )
    if not bound or not bound.unit or not claim.subject:
        return Doubt.NONE
    words_before = parser.sentence.span(0, start)
    if terms.units_differ(words_before, bound.unit):
        return Doubt.RULED_OUT
    is_own_unit = bound.unit == "%" or mentions.stems(bound.unit) & mentions.stems(
        f"{words_before} {claim.subject.sql}"
    )
    return Doubt.NONE if is_own_unit or claim.form == "verb" or not words_before else Doubt.STRONG


def _doubt_about_formula(parser: Parser, clause: Clause, start: int, end: int) -> Doubt:
    if clause.claim.subject is None or not any(
        statement.topic == "formula" for statement in clause.statements
    ):
        return Doubt.NONE
    sentence = parser.sentence
    # The formula is only a part of one that dq could not read.
    before, after = sentence.words(max(start - 2, 0), start), sentence.words(end, end + 2)
    if _OPERATORS & {*before[-1:], *after[:1]} or (before[-1:] == ["("] and _OPERATORS & {*before, *after}):
        return Doubt.RULED_OUT
    # "Revenue less refunds" may say only roughly what the column is.
    is_in_words = clause.claim.form == "alone" and not re.search(r"[_`+*/=-]", sentence.span(start, end))
    return Doubt.SLIGHT if is_in_words else Doubt.NONE


def _doubt_after(parser: Parser, clause: Clause, end: int) -> Doubt:
    claim, word = clause.claim, parser.sentence.word_at(end)
    stands_alone = claim.form in ("alone", "answer")
    if word is None or not clause.statements:
        return Doubt.NONE
    if claim.subject is None and word in ("has", "have", "is", "can", "may", "must"):
        # "One row per policy is current" is about some rows.
        return Doubt.RULED_OUT
    if claim.form == "adjective":
        return _doubt_after_adjective(parser, clause, end)
    is_inside_word = parser.sentence.is_joined(end) and word not in cues.BREAKS
    if is_inside_word or (isinstance(claim.predicate, Present) and word in ("to", "as")):
        return Doubt.RULED_OUT
    if word == "and" and stands_alone and clause.statements[0].topic in ("range", "order", "format"):
        # "Above 3 and we are happy" is a condition.
        return Doubt.NONE if parser.match("clause", end + 1) else Doubt.STRONG
    if word in cues.BREAKS | cues.LINKS | cues.EXCEPTIONS or is_followed_by_condition(parser, clause, end):
        return Doubt.NONE
    if parser.match("aside", end) and claim.form != "answer":
        return Doubt.SLIGHT
    if word in cues.REASONS | {"where", "with"}:
        return Doubt.RULED_OUT if stands_alone and word in ("by", "as", "with") else Doubt.NONE
    # In "only paid orders count", the value is the start of something else.
    names_values = isinstance(claim.predicate, Listed) or (
        claim.predicate.is_one_value and not clause.condition
    )
    if stands_alone or names_values:
        return Doubt.RULED_OUT
    return Doubt.SLIGHT if claim.form == "phrase" or claim.verb.is_strong else Doubt.STRONG


def _doubt_after_adjective(parser: Parser, clause: Clause, end: int) -> Doubt:
    # "A positive number means a debt" has a verb of its own, and "capitals and all" has no noun.
    rest = list(
        takewhile(lambda word: word not in cues.BREAKS | cues.RELATIVE_WORDS, parser.sentence.words(end))
    )
    is_about_something_else = rest[:1] == ["and"] or not {"is", "are", "means", "indicates"}.isdisjoint(rest)
    return (
        Doubt.STRONG
        if is_about_something_else and clause.statements[0].topic in ("format", "range")
        else Doubt.NONE
    )


def is_followed_by_condition(parser: Parser, clause: Clause, end: int) -> bool:
    """Return whether words such as "for guests" or "or some other value" follow, and were not read."""
    sentence, claim = parser.sentence, clause.claim
    position = end + (sentence.word_at(end) in (",", "("))
    position += sentence.word_at(position) == "but"
    word = sentence.word_at(position)
    if claim.form == "adjective" or word is None:
        return False
    if clause.condition and position == end and word not in cues.BREAKS | cues.REASONS:
        # The condition goes on, unless the next clause starts here.
        is_about_others = not {"otherwise", "rest", "other", "others"}.isdisjoint(sentence.words(end))
        starts_clause = word in cues.LINKS and (is_about_others or parser.match("clause", end + 1))
        return word not in ("but", "so") and not starts_clause
    # In "positive, or zero if nothing was sold", the condition belongs to the last value alone.
    ends_with_value = isinstance(claim.predicate, AnyOf) and claim.predicate.predicates[-1].is_one_value
    if ends_with_value or (
        isinstance(claim.predicate, Listed) and sentence.words(end - 3, end - 1) == [",", "or"]
    ):
        return word == "or"
    is_description = position > end or claim.form in ("phrase", "loose")
    if (is_description and word in _PLACE_WORDS | {"before", "after", "since"}) or parser.match(
        "aside", position
    ):
        return False
    if word == "for" and position == end and claim.form in ("phrase", "loose"):
        return False
    return word in cues.CONDITIONS or word in ("only", "or")


def is_taken_back(parser: Parser, end: int) -> bool:
    """Return whether an exception follows, or a "but" that starts no further rule, as in "but it isn't"."""
    return any(
        word in cues.EXCEPTIONS
        or bool(parser.match("reservation", position))
        or (word == "but" and not parser.match("clause", position + 1))
        for position, word in enumerate(parser.sentence.words(end), end)
    )


ENGLISH.words("reservation", "other than | in theory | in principle | on paper | (base64 | url) encoded")
# These only look like conditions.
ENGLISH.words(
    "aside",
    "(where | with) $amount",
    "(in | with) $unit | on (file | record)",
    "for $noun (reasons | purposes)",
    "or $amount (if | when | for)",
)


@ENGLISH.scanner("aside")
def scan_aside(parser: Parser, start: int) -> Iterator[Match]:
    """Match words about one thing, such as "for the contact"."""
    words = list(takewhile(lambda word: word not in cues.BREAKS, parser.sentence.words(start, start + 5)))
    if (
        len(words) not in (3, 4)
        or words[0] not in _PLACE_WORDS | {"for"}
        or words[1] not in ("the", "this", "its", "our")
    ):
        return
    names_state = any(parser.match("state", position) for position in range(start, start + len(words)))
    if not (words[-1].endswith("s") or names_state or _WORDS_THAT_PICK_ROWS & set(words)):
        yield Match(start + len(words), True)
