"""Tells whether the words that no rule has read may claim something.

No list of claiming words is ever complete. So words pass without a remark only if they also have a form that
is known to be harmless: a plain definition, or a later sentence on where the column comes from or is used.
"""

import re

from dq.model import names
from dq.sentences import mentions
from dq.sentences.patterns import Parser
from dq.sentences.records import TIME_KINDS, Column, Table
from dq.sentences.tokens import Token, word_set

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
    identifies removing deducting subtracting less floored snapped clamped clipped stripped chopped dropped
    encoded cased obligatory compulsory subsequent preceding already prior beforehand afterwards elapsed
    remaining remainder reserved exclusively solely regardless non bit binary surrogate json sign
    midnight weekday weekdays weekend degrees spaces whitespace nobody everybody everyone others"""
)
# A quantity in words bounds a value as a number does.
_QUANTITY = re.compile(
    r"two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|dozen|fortnight|unity|nought"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)t(y|ies)|hundreds?|thousands?|millions?|half|double|triple"
    r"|(four|fif|six|seven|eigh|nin|ten)th|january|february|march|april|june|july|august|(sept|nov|dec)ember|october"
)
# These open a sentence that says where a column comes from, what it is for, or who looks after it.
_REMARK = re.compile(
    r"((this|it|the) (\w+ )?)?((is|are|can be|may be) )?(also )?"
    r"(use[ds]?|useful|see|refer|read|learn|more|for (more|details)|sourced?|comes?|from|taken|pulled|loaded"
    r"|synced|meant|allows|including|if (any|it was)|provided|supplied|entered|shown|displayed|helps?|feeds"
    r"|owne[dr]|maintained|contact|ask|todo|docs?|https?://\S+)\b"
)
# Either word of these pairs is common in definitions, but together they make a claim.
_CLAIM_PAIR = re.compile(
    r"\b((just|is|has|have) one|one (of|per|to|row|record|line)"
    r"|(natural|surrogate|business|composite|is (a|the)) key"
    r"|(single|same) value|(first|last) day|of the total|all \w+ (\w+ )?(have|has)"
    r"|all (the |of the )?(values|rows|records|of these)"
    r"|(can|may|will|does) not|without (the|a|an|any|it|one|exception)|other than|out of|up to"
    r"|how many (of|from)|at (best|worst|most)|by then|comes? (first|last)|(in|from) the \w+ table"
    r"|\w+ free|\w+_cased?|fill(s|ed)|or (more|above|below|over|under)|y / n)\b"
)
# "When it must be back" says what a date is, and claims nothing.
_MODAL_IN_DEFINITION = re.compile(r"\b((?:when|how|what|who|which|that)(?: \w+){1,4}) (?:must|should)\b")
_CLAIM_SYMBOLS = word_set("= < > <= >= <> + * ^ % || [ { #")
_CONDITION_WORDS = word_set("when whenever if where once unless")
_WORDS_BEFORE_COLUMNS = word_set("before after than between less sum of from over per and within /")


# A description's first sentence says what a column is. In the others, these words are enough to make a claim.
_WEAK_CLAIM_WORDS = word_set("all each any not one single different just key without will holds contains")
_GRAIN_WORDS = word_set("one single per each")


def looks_like_claim(parser: Parser, settled: set[int], *, is_definition: bool) -> bool:
    """Return whether the tokens that are not settled may state something that the data could contradict."""
    table, column = parser.table, parser.column
    positions = [position for position in range(len(parser.tokens)) if position not in settled]
    if not settled and (
        any(_names_comparable_column(parser, position) for position in positions)
        or _relates_two_times(parser)
        or not _has_harmless_form(parser, is_definition=is_definition)
    ):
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


def has_condition_on_other_column(parser: Parser) -> bool:
    """Return whether a value's explanation is a rule, as in "gold when the total is high, else silver"."""
    words = parser.sentence.words()
    start = next((position for position, word in enumerate(words) if word in _CONDITION_WORDS), len(words))
    return any(
        match.meaning.column != parser.column and not names.is_identifier(match.meaning.sql)
        for position in range(start, len(words))
        for match in parser.match("column", position)
    )


def _has_harmless_form(parser: Parser, *, is_definition: bool) -> bool:
    words = parser.sentence.words()
    if not is_definition:
        return len(words) < 2 or _REMARK.match(" ".join(words)) is not None
    # "Sugar at intake, well ripened fruit" goes on after its definition. A list, "a, b and c", does not.
    *parts, aside = map(str.split, re.split("[,;]", " ".join(words)))
    is_end_of_list = not {"and", "or"}.isdisjoint(aside[:3])
    if not parts or len(aside) < 3 or is_end_of_list or words[0] == "if":
        return True
    return _REMARK.match(" ".join(aside)) is not None


def _relates_two_times(parser: Parser) -> bool:
    """Return whether a number is described by two of the table's times, as a duration is."""
    if parser.column is None or parser.column.kind != "number":
        return False
    times = {
        match.meaning.column
        for position in range(len(parser.tokens))
        for match in parser.match("column", position)
        if match.meaning.kind in TIME_KINDS
    }
    return len(times) > 1 and not {"from", "between", "until"}.isdisjoint(parser.sentence.words())


def _names_data(token: Token, word_before: str, table: Table, column: Column | None) -> bool:
    """Return whether the token is a value, another column or a table."""
    if _QUANTITY.fullmatch(token.word):
        return True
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
