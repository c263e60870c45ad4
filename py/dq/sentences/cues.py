"""The words which show that a clause is a claim, is hedged or limited, or is about something else."""

import re

from dq.model import names
from dq.sentences import mentions
from dq.sentences.patterns import ENGLISH, Parser
from dq.sentences.records import TIME_KINDS, Column, Table
from dq.sentences.tokens import Token, word_set

# What follows these holds for most rows, or only gives examples.
ENGLISH.words(
    "hedge",
    "typically | usually | (typical | usual) (values | range | ones | suspects) | generally | normally",
    "mostly | almost | nearly | roughly",
    "commonly | rarely | seldom | approximately | approx | tends | tend | ideally | mainly | occasionally",
    "e.g. | for example | (example | examples) (: | are | include | values) | for instance | such as",
    "(about | around) $amount",
    "(^ | is | are | , | '(' | but) (often | frequently)",
    "^ most ($row | $noun (are | have | use)) | most (common | of | are | is | have | use)",
    "(big | main | common | popular | top) (ones | values)",
    "(common | typical | frequent | popular) $noun (are | include) | ex :",
)
# These limit a claim to some rows.
CONDITIONS = word_set(
    "if when whenever where while once until till after before since among provided for on in from with"
)
OPENING_CONDITIONS = CONDITIONS - word_set("in with") | word_set("unless except prior during")
EXCEPTIONS = word_set(
    "except unless excluding exception exceptions apart aside although though optionally barring otherwise"
)
# What follows these in a clause is not said of the column as it is today.
OTHER_SUBJECTS = word_set(
    """whether unlike whereas if filter filters filtered filtering previously formerly originally historically
    not no never nor neither than assume earlier older legacy
    plus followed target goal threshold sla"""
)
PAST = word_set("was were used")
RELATIVE_WORDS = word_set("who whose that which where when whom how what")
PREPOSITIONS = word_set("of for with by to from in on at per")
# A clause may start after these, and end before them.
BREAKS = word_set(", ; : ( ) - . ... -> |")
LINKS = word_set("and but so hence thus therefore also then yet")
REASONS = word_set("because as since depending based which meaning i.e. e.g. by thanks due even regardless")

_CLAIM_WORDS = word_set(
    """must should shall always never cannot only exactly strictly guaranteed ensured enforced required
    mandatory allowed permitted forbidden valid unique uniquely uniqueness duplicate duplicates
    duplicated dupes deduplicated null nulls nullable blank empty populated unpopulated unused
    constant positive negative nonnegative zero equal equals exceed exceeds greater larger smaller
    higher fewer least minimum maximum capped bounded range ranges minus plus times divided multiplied
    difference ratio precedes earlier later same identical matches match differs uppercase lowercase
    uppercased lowercased capitals caps case capitalized capitalised format formatted pattern digit
    digits character characters chars letter letters prefix prefixed suffix padded trimmed rounded
    truncated decimals either otherwise iff true false boolean fk pk foreign references joins exists
    exist every no none sequential consecutive increasing monotonic monotonically contiguous gaps sums
    adds iso whole integer percent percentage fraction scale twice once starts ends begins multiple
    grain missing earliest nulled absolute signed unsigned repeat repeats reused distinct nothing
    limit cap max min lower upper precede predates orphans orphaned hardcoded coded emptied wiped
    cleared suppressed redacted hex subset complete here apart https summed aggregated future even odd
    identifies removing deducting subtracting"""
)
# Either word of these pairs is common in definitions, but together they make a claim.
_CLAIM_PAIR = re.compile(
    r"\b((just|is|has|have) one|one (of|per|to|row|record|line)"
    r"|(natural|surrogate|business|composite|is (a|the)) key"
    r"|(single|same) value|(first|last) day|of the total|all \w+ (\w+ )?(have|has)"
    r"|all (the |of the )?(values|rows|records|of these)"
    r"|(can|may|will|does) not|without (the|a|an|any|it|one))\b"
)
# "When it must be back" says what a date is, and claims nothing.
_MODAL_IN_DEFINITION = re.compile(r"\b((?:when|how|what|who|which|that)(?: \w+){1,4}) (?:must|should)\b")
_CLAIM_SYMBOLS = word_set("= < > <= >= <> + * ^ % || [ { #")
_WORDS_BEFORE_COLUMNS = word_set("before after than between less sum of from over per and within /")


# A description's first sentence says what a column is. In the others, these words are enough to make a claim.
_WEAK_CLAIM_WORDS = word_set("all each any not one single different just key without will holds contains")
_GRAIN_WORDS = word_set("one single per each")


def looks_like_claim(parser: Parser, settled: set[int], *, is_definition: bool) -> bool:
    """Return whether the tokens that are not settled may state something that the data could contradict."""
    table, column = parser.table, parser.column
    positions = [position for position in range(len(parser.tokens)) if position not in settled]
    if not settled and any(_names_comparable_column(parser, position) for position in positions):
        return True
    tokens = [parser.tokens[position] for position in positions]
    words = [token.word for token in tokens]
    if is_definition:
        words = _MODAL_IN_DEFINITION.sub(r"\1", " ".join(words)).split(" ")
    claim_words = _CLAIM_WORDS | _CLAIM_SYMBOLS
    claim_words |= (frozenset() if is_definition else _WEAK_CLAIM_WORDS) | (
        frozenset() if column else _GRAIN_WORDS
    )
    if column and column.kind in TIME_KINDS:
        claim_words |= {"before", "after"}
    if column and (column.values or column.kind == "number"):
        # The words may be a list.
        claim_words |= {"or", "/", "|"} | ({","} if words.count(",") + ("(" in words) > 1 else set())
    # Text in another script may claim anything.
    is_foreign = any(word.isalpha() for word in words) and not re.search("[a-z]", "".join(words))
    if is_foreign or not claim_words.isdisjoint(words) or _CLAIM_PAIR.search(" ".join(words)):
        return True
    return any(
        _names_data(token, before, table, column) for token, before in zip(tokens, ["", *words], strict=False)
    )


def _names_data(token: Token, word_before: str, table: Table, column: Column | None) -> bool:
    """Return whether the token is a value, another column or a table."""
    if token.kind in ("number", "date") or (column and token.text.lower() in map(str.lower, column.values)):
        return True
    is_exact_name = "_" in token.text or token.kind == "quoted"
    if named_column := mentions.columns_by_name(table).get(token.text.lower()):
        return named_column != column and (is_exact_name or word_before in _WORDS_BEFORE_COLUMNS)
    is_quoted_value = token.kind == "quoted" and not re.search(r"[._]", token.text)
    return is_quoted_value or (is_exact_name and table.find_parent(token.text.partition(".")[0]) is not None)


def _names_comparable_column(parser: Parser, position: int) -> bool:
    """Return whether a number or a time is described by another, as in "the part of the total"."""
    column = parser.column
    return (
        column is not None
        and column.kind in ("number", *TIME_KINDS)
        and any(
            match.meaning.kind == column.kind
            and match.meaning.column != column
            and not names.is_identifier(match.meaning.sql)
            and tuple(map(names.singular, parser.sentence.words(position, match.end)))
            == names.singular_words(match.meaning.column.name)
            for match in parser.match("column", position)
        )
    )
