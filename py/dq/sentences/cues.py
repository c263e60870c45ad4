"""The words which show that a clause is a claim, is hedged or limited, or is about something else."""

import re
from collections.abc import Sequence

from dq.sentences import mentions
from dq.sentences.patterns import ENGLISH
from dq.sentences.records import TIME_KINDS, Column, Table
from dq.sentences.tokens import Token


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What follows these holds for most rows, or only gives examples.
ENGLISH.words(
    "hedge",
    "typically | typical | usually | usual | generally | normally | mostly | often | almost | nearly",
    "roughly",
    "commonly | rarely | seldom | approximately | approx | tends | tend | ideally | mainly | occasionally",
    "frequently",
    "e.g. | [for] example | examples | for instance | such as | (about | around) $amount",
    "^ most | most (common | of) | (big | main | common | popular | top) (ones | values)",
)
# These limit a claim to some rows.
CONDITIONS = _words(
    "if when whenever where while once until till after before since among provided for on in from with"
)
OPENING_CONDITIONS = CONDITIONS - _words("in with") | _words("unless except prior during")
EXCEPTIONS = _words(
    "except unless excluding exception exceptions apart aside although though however barring otherwise"
)
# What follows these in a clause is not said of the column as it is today.
OTHER_SUBJECTS = _words(
    """whether unlike whereas if filter filters filtered filtering previously formerly originally historically
    not no never nor neither than assume"""
)
PAST = _words("was were used")
RELATIVE_WORDS = _words("who whose that which where when whom how what")
PREPOSITIONS = _words("of for with by to from in on at per")
# A clause may start after these, and end before them.
BREAKS = _words(", ; : ( ) - . ... -> |")
LINKS = _words("and but so hence thus therefore also then yet")
REASONS = _words(
    "because as since depending based according which meaning i.e. e.g. by thanks due even regardless"
)

_CLAIM_WORDS = _words(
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
    limit cap max min lower upper precede predates orphans orphaned hardcoded coded"""
)
# Either word of these pairs is common in definitions, but together they make a claim.
_CLAIM_PAIR = re.compile(
    r"\b((just|is|has|have) one|one (of|per|to|row|record|line)"
    r"|(natural|surrogate|business|composite|is (a|the)) key"
    r"|all (the |of the )?(values|rows|records|of these)"
    r"|(can|may|will|does) not|without (the|a|an|any|it|one))\b"
)
_CLAIM_SYMBOLS = _words("= < > <= >= <> + * ^ % || [ {")
_WORDS_BEFORE_COLUMNS = _words("before after than between less sum of from over per and within /")


def looks_like_claim(tokens: Sequence[Token], table: Table, column: Column | None) -> bool:
    """Return whether these tokens, which no rule read, may state something that the data could contradict."""
    words = [token.word for token in tokens]
    stored_values = {value.lower() for value in column.values} if column else set()
    if _CLAIM_PAIR.search(" ".join(words)):
        return True
    if _has_list(tokens) and column and (column.values or column.kind == "number"):
        return True
    for index, token in enumerate(tokens):
        neighbours = words[max(index - 1, 0) : index + 2]
        other_column = mentions.columns_by_name(table).get(token.text.lower())
        is_named_exactly = "_" in token.text or token.kind == "quoted"
        if (
            token.word in _CLAIM_WORDS
            or token.word in _CLAIM_SYMBOLS
            or (token.kind == "quoted" and not other_column and not re.search(r"[._]", token.text))
            or token.text.lower() in stored_values
            or token.kind in ("number", "date")
            or (
                other_column not in (None, column)
                and (is_named_exactly or neighbours[0] in _WORDS_BEFORE_COLUMNS)
            )
            or (token.word in ("before", "after") and column is not None and column.kind in TIME_KINDS)
            or (is_named_exactly and not other_column and table.find_parent(token.text) is not None)
        ):
            return True
    return False


def _has_list(tokens: Sequence[Token]) -> bool:
    words = [token.word for token in tokens]
    return "or" in words or "/" in words or words.count(",") > 1 or "|" in words
