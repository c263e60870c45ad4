"""Reads whether an entry says that its column always has a value, or that it may be null.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.features.dictionary.claims.text import (
    CONDITION,
    HEDGE,
    Excerpt,
    clauses,
    is_about_something_else,
    is_limited,
    is_negated,
    parse_flag,
)
from dq.features.dictionary.records import Entry

_MISSING = r"(null(able|s)?|empty|blanks?|missing|absent|omitted)"
_FILLED = (
    r"(populated|present|filled( in)?|provided|set(?! to)|given|supplied|recorded|available|specified"
    r"|defined)"
)
# "always populated", "cannot be empty", "not null", "required", "nulls are not allowed"
_REQUIRED_PHRASE = re.compile(
    rf"""(?ix)
    \b(always|(must|should|will)(\ always)?\ be|guaranteed\ to\ be|fully(?=\ populated)|100%)
        \ {_FILLED.replace(" ", "[ ]")}\b(?!\ (in|as|by|with|to|at)\b)
    | \b(always\ has|must(\ always)?\ have)\ a\ value
    | \b(never|(can\ ?not|can't|must\ not|may\ not|should\ not|will\ not|won't|shouldn't|should\ never)\ be)
        \ (left\ )?{_MISSING}\b
    | \b(not|non)[-_\ ]?null(able)?\b
    | \b(no|never\ contains?|without)\ (null|missing|empty|blank)(s|\ values)\b
    | ^(required|mandatory)(\ (field|column|value))?(?=$|:|\ (if|when|for|unless|except|only|once)\b)
    | \b(field|column|value|it|this)\ is\ (required|mandatory)\b(?!\ to)
    | \b(populated|present|filled)\ (for|on|in)\ (every|all|each)\ \w+$
    | ^(null|missing|empty|blank)(s|\ values)\ (are\ )?(not\ (allowed|permitted|possible)|forbidden)
    | \b(every|each)\ \w+\ (has|must\ have)\ (one|a\ value)$
    """
)
# "may be null", "optional", "blank if unknown", "not always set"
_OPTIONAL_PHRASE = re.compile(
    rf"(?i)\b(may|can|might|could|will) be (left )?{_MISSING}\b|^(optional|nullable)\b"
    r"|\bis (optional|nullable)\b"
    rf"|^{_MISSING} (if|when|for|until|unless|where)\b|\bnot always {_FILLED}"
)
# A `nullable` or `required` field may hold one of these words instead of yes or no.
_REQUIRED_WORD = re.compile(r"(?i)not[ _]?null(able)?|required|mandatory|never")
_OPTIONAL_WORD = re.compile(r"(?i)null(able)?|optional|allowed|repeated")
# The start of "the last value that is not null", which says how a value is chosen and makes no claim.
_SELECTION = re.compile(r"(?i)\b(if|when|where|whose|with|of|first|last|latest)\s(\S+ ){0,4}$")
# A phrase that starts with one of these is a claim even after such words.
_EMPHATIC_WORD = re.compile(r"(?i)always|never|must|should")
_NULL_WORD = re.compile(r"(?i)null")
_BLANK_WORD = re.compile(r"(?i)empty|blank")


class NullClaim(NamedTuple):
    excerpt: Excerpt
    # None if the field holds a word that dq does not know.
    is_required: bool | None
    # True if blank text counts as missing too.
    bans_blanks: bool = False
    # True if the claim covers only some rows, as in "required when paid".
    is_conditional: bool = False


def null_claims(entry: Entry) -> list[NullClaim]:
    """Return the entry's claims about nulls. Of two that say the same, keep the one that bans blanks too."""
    claims = [*_claims_in_fields(entry), *_claims_in_prose(entry)]
    # The dict keeps the last claim for each key, so sort those that ban blanks last.
    claims.sort(key=lambda claim: claim.bans_blanks)
    return list({(claim.is_required, claim.is_conditional): claim for claim in claims}.values())


def _claims_in_fields(entry: Entry) -> Iterator[NullClaim]:
    for field in ("nullable", "required"):
        if text := entry.get(field):
            yield NullClaim(Excerpt(field, text), _means_required(field, text))


def _means_required(field: str, text: str) -> bool | None:
    """Return whether a `nullable` or `required` field forbids nulls, or None if its text is not known."""
    flag = parse_flag(text)
    if flag is not None:
        return flag if field == "required" else not flag
    if _REQUIRED_WORD.fullmatch(text):
        return True
    return False if _OPTIONAL_WORD.fullmatch(text) else None


def _claims_in_prose(entry: Entry) -> Iterator[NullClaim]:
    for clause, before_clause, after_clause in clauses(entry, "type", "key"):
        text = clause.text
        required = _REQUIRED_PHRASE.search(text)
        if required and not is_negated(text, required.start()) and not HEDGE.search(text):
            before_phrase, after_phrase = text[: required.start()], text[required.end() :]
            if _SELECTION.search(before_phrase) and not _EMPHATIC_WORD.match(required[0]):
                continue
            if is_about_something_else(f"{before_clause} {before_phrase}".replace("  ", " "), entry.column):
                continue
            is_conditional = bool(CONDITION.search(text, required.end())) or is_limited(
                before_clause + before_phrase, after_phrase + after_clause
            )
            bans_only_nulls = _NULL_WORD.search(required[0]) and not _BLANK_WORD.search(text)
            yield NullClaim(
                clause, is_required=True, bans_blanks=not bans_only_nulls, is_conditional=is_conditional
            )
        else:
            optional = _OPTIONAL_PHRASE.search(text)
            if optional and not is_about_something_else(text[: optional.start()], entry.column):
                yield NullClaim(clause, is_required=False)
