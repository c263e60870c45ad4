"""Whether a column may lack a value."""

import re
from typing import NamedTuple

from dq.features.dictionary.claims.text import (
    CONDITION,
    HEDGE,
    Said,
    clauses,
    flag,
    is_limited,
    is_negated,
    is_of_another,
)
from dq.features.dictionary.records import Entry

_MISSING = r"(null(able|s)?|empty|blanks?|missing|absent|omitted)"
_FILLED = (
    r"(populated|present|filled( in)?|provided|set(?! to)|given|supplied|recorded|available|specified"
    r"|defined)"
)
_REQUIRED = re.compile(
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
_OPTIONAL = re.compile(
    rf"(?i)\b(may|can|might|could|will) be (left )?{_MISSING}\b|^(optional|nullable)\b|\bis (optional"
    r"|nullable)\b"
    rf"|^{_MISSING} (if|when|for|until|unless|where)\b|\bnot always {_FILLED}"
)


class Presence(NamedTuple):
    said: Said
    # None if the field's word is not known.
    is_required: bool | None
    # Blank text counts as missing too.
    bans_blanks: bool = False
    is_conditional: bool = False


def presence(entry: Entry) -> list[Presence]:
    """One claim of each sort."""
    found = []
    for field in ("nullable", "required"):
        if text := entry.get(field):
            answer = flag(text)
            if answer is not None:
                required: bool | None = answer == (field == "required")
            elif re.fullmatch(r"(?i)not[ _]?null(able)?|required|mandatory|never", text):
                required = True
            else:
                required = False if re.fullmatch(r"(?i)null(able)?|optional|allowed|repeated", text) else None
            found.append(Presence(Said(field, text), required))
    for said, before, after in clauses(entry, "type", "key"):
        text = said.text
        claim = _REQUIRED.search(text)
        if claim and not is_negated(text, claim.start()) and not HEDGE.search(text):
            lead = text[: claim.start()]
            # "The last value that is not null" makes no claim.
            picks = re.search(r"(?i)\b(if|when|where|whose|with|of|first|last|latest)\s(\S+ ){0,4}$", lead)
            is_emphatic = re.match(r"(?i)always|never|must|should", claim[0])
            if (is_emphatic or not picks) and not is_of_another(
                f"{before} {lead}".replace("  ", " "), entry.column
            ):
                limited = CONDITION.search(text, claim.end()) or is_limited(
                    before + lead, text[claim.end() :] + after
                )
                only_nulls = re.search(r"(?i)null", claim[0]) and not re.search(r"(?i)empty|blank", text)
                found.append(Presence(said, True, not only_nulls, bool(limited)))
        elif (claim := _OPTIONAL.search(text)) and not is_of_another(text[: claim.start()], entry.column):
            found.append(Presence(said, False))
    return list(
        {
            (each.is_required, each.is_conditional): each
            for each in sorted(found, key=lambda each: each.bans_blanks)
        }.values()
    )
