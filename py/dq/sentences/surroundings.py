"""Judges a clause by the words around it: whether it is said of the column at all, and of all its rows.

A doubt is 0 if those words leave none, 1 if the reading is likely, and 2 if it is only possible. None means
that the words rule the reading out.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from dq.sentences import cues, mentions, terms
from dq.sentences.grammar.claims import Claim
from dq.sentences.grammar.clauses import Clause
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AnyOf, Compare, Present
from dq.sentences.tokens import word_set

_SCALE_STEMS = mentions.stems(
    "score rating percent rank scale number integer value grade level index fraction share probability ratio"
)
# "The source has one row per order" and "each stop has one row per feed" do not give this table's grain.
_WORDS_FOR_OTHER_TABLES = cues.PAST | word_set("source upstream into least each every join")
# "For the first order" limits a claim, where "for the contact" does not.
_WORDS_THAT_PICK_ROWS = word_set("first last rest old new top root current")
_PLACE_WORDS = word_set("in with from on")


def doubt_before(claim: Claim, lead: Sequence[str]) -> int | None:
    """Judge the `lead`, which is the unread words between the start of the clause and the claim."""
    lead = [word for word in lead if word not in ("the", "a", "an")]
    if not lead:
        return 0
    if claim.form == "verb" and lead[-1] in ("which", "that") and not claim.is_named:
        # "..., which is never null" is about the column, and "a code that is never null" probably too.
        return 1 if len(lead) == 1 else 2 if claim.verb.is_strong else None
    if isinstance(claim.predicate, Listed) and lead[0] == "whether" and lead[-1] in ("is", "are", *cues.PAST):
        return 1 if claim.subject and claim.subject.kind == "text" else None
    if claim.form in ("alone", "answer") or not cues.OTHER_SUBJECTS.isdisjoint(lead):
        return None
    if claim.subject is None:
        return 0 if _WORDS_FOR_OTHER_TABLES.isdisjoint(lead) else None

    is_in_subclause = not (cues.RELATIVE_WORDS | cues.PAST).isdisjoint(lead)
    is_plain_noun = not is_in_subclause and cues.PREPOSITIONS.isdisjoint(lead)
    own_stems = mentions.stems(claim.subject.column.name if claim.subject.column else "")
    names_column = bool(mentions.stems(" ".join(lead)) & (own_stems | _SCALE_STEMS))
    if claim.form == "loose":
        return 0 if is_plain_noun and names_column else 2
    if claim.form != "verb":
        return 0 if is_plain_noun else 1 if claim.form == "phrase" else 2
    if is_in_subclause or any("_" in word for word in lead):
        return None
    if claim.verb.is_strong:
        return 1 if names_column else 2
    # "The days that the customer is given" makes no claim about nulls.
    is_common_wording = (
        claim.predicate.is_one_value or isinstance(claim.predicate, Present) or claim.verb.is_negated
    )
    return None if is_common_wording and not (names_column and is_plain_noun) else 2


def has_other_unit(parser: Parser, claim: Claim, start: int) -> bool:
    """Return whether a bound is not in the sentence's unit, as in "The time in minutes (up to 8 weeks)"."""
    unit = claim.predicate.other.unit if isinstance(claim.predicate, Compare) else None
    return bool(unit) and terms.units_differ(parser.sentence.span(0, start), unit or "")


def doubt_after(parser: Parser, clause: Clause, end: int) -> int | None:
    """Judge the words that follow the clause."""
    claim, word = clause.claim, parser.sentence.word_at(end)
    stands_alone = claim.form in ("alone", "answer")
    if word is None or not clause.statements:
        return 0
    if claim.form == "adjective":
        # "A positive number means a debt" has a verb of its own, and so is about some values only.
        rest = takewhile(
            lambda later: later not in cues.BREAKS | cues.RELATIVE_WORDS, parser.sentence.words(end)
        )
        has_verb = not {"is", "are", "means", "indicates"}.isdisjoint(rest)
        return 2 if has_verb and clause.statements[0].topic in ("format", "range") else 0
    if parser.sentence.is_joined(end) and word not in cues.BREAKS:
        return None
    if word == "and" and stands_alone and clause.statements[0].topic in ("range", "order", "format"):
        # "Above 3 and we are happy" is a condition.
        return 0 if parser.match("clause", end + 1) else 2
    if isinstance(claim.predicate, Present) and word in ("to", "as"):
        return None
    if word in cues.BREAKS | cues.LINKS | cues.EXCEPTIONS or is_followed_by_condition(parser, clause, end):
        return 0
    if parser.match("aside", end) and claim.form != "answer":
        return 1
    if word in cues.REASONS | {"where", "with"}:
        return None if stands_alone and word in ("by", "as", "with") else 0
    if stands_alone or isinstance(claim.predicate, Listed) or (claim.verb.is_only and not clause.condition):
        return None
    return 1 if claim.form == "phrase" or claim.verb.is_strong else 2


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
        word in cues.EXCEPTIONS or (word == "but" and not parser.match("clause", position + 1))
        for position, word in enumerate(parser.sentence.words(end), end)
    )


# These only look like conditions.
ENGLISH.words(
    "aside",
    "(where | with) $amount",
    "(in | with) $unit",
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
