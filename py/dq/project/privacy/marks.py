"""Recognises personal data by a column's meta, tags, name or description, or by how a value looks.

No list of such signs is complete, so the lack of one never makes a value safe to show.
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from dq.model import names

# A data class is a kind of value that dq recognises (see docs/data-classes.md). These ones are personal.
PERSONAL_CLASSES = frozenset(
    {"email", "phone", "credit_card", "iban", "us_ssn", "ipv4", "uk_postcode", "us_zip"}
)

# These are phrases to look for in meta, tags and names. Spaces separate them, and each is a regex
# that must match whole words of a name in snake_case.
_PERSONAL_PHRASES = "personal pii"
# A mark is a tag or a meta entry with which the user says that data is personal.
_MARK_PHRASES = f"{_PERSONAL_PHRASES} phi pci sensitive restricted confidential secret private gdpr"
_CLASSIFICATION_KEYS = "classification sensitivity privacy confidentiality"
_PERSON_ROLE = (
    "(contact|customer|client|patient|employee|person|member|(card)?holder|recipient|sender|user|owner|manager"
    "|author|assignee|rep|agent|student|guest|driver|doctor|people|staff)"
)
_PEOPLE_TABLE_PHRASES = f"{_PERSON_ROLE}s?"
_PERSONAL_COLUMN_PHRASES = " ".join(
    f"{phrase}(e?s)?"
    for phrase in f"""
        (e_?)?mail (cell|tele)?phone(number)? tel mobile msisdn fax street address(?!_(id|key)) addr
        zip(code)? post(al)?_?code ip home_(lat|lon|lng)[a-z]* {_PERSON_ROLE}(_?name|$) by$
        (first|last|middle|full|given|family|maiden|sur|fore|nick|display|f|l)_?name
        ssn nino passport (tax|national)_id (card|account|tax|licen[cs]e|security|insurance)_(number|num|no)
        (dateof)?birth(day|date)? dob born salary iban credit_card cvv cvc
        password passwd pwd secret token api_key diagnosis
    """.split()
)
# Such a column, like email_status, is about a personal value but does not hold it.
_HARMLESS_COLUMN_PHRASES = (
    "^(is|has|n|num) (opt_?(in|out)|verified|consent|count|type|status|kind|domain|provider|sent)$"
    " (platform|channel)$ (prompt|completion|input|output|total)_tokens"
)
# The kinds of fact about a person that the law protects most.
_SENSITIVE_SUBJECTS = (
    "diagnos[a-z]+ disease illness cancer tumou?r hiv blood medical medication treatment disability"
    " pregnan[a-z]+ relig[a-z]+ ethnic[a-z]* racial political sexual marital criminal offen[cs]e immigration"
)
# The first pattern must start the value. The others match anywhere in it.
_PERSONAL_IN_VALUE = re.compile(
    r'^[\s\[]*[{\[]\s*"'  # A JSON document, which may hold anything.
    r"|(?i:([0-9a-f]{0,4}:){3})"  # An IPv6 address.
    r"|\w@\w"  # An email address.
    r"|\b\d{1,3}(\.\d{1,3}){3}\b"  # An IPv4 address.
    r"|\d([ ()./-]{0,2}\d){8}"  # A number as long as a card's or a telephone's.
)
# The lookarounds rule out denials, "case-sensitive", "time-sensitive" and "restricted to".
_PERSONAL_IN_DESCRIPTION = re.compile(
    r"(?i)(?<!not )(?<!no )(?<!non-)(?<!case.)(?<!time.)\b(pii|personal data|confidential|sensitive"
    r"|restricted(?! to))\b"
)
# These have long runs of digits but are harmless.
_TIMESTAMP_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.+-]+)?|(?<![\d.])\d{1,8}\.\d+(?![\d.])")


def is_described_as_personal(description: str) -> bool:
    """Return whether a description calls its column personal or confidential."""
    return _PERSONAL_IN_DESCRIPTION.search(description) is not None


def may_hold_personal_data(text: str) -> bool:
    """Return whether a single value may contain personal data, whatever its column is."""
    return _PERSONAL_IN_VALUE.search(_TIMESTAMP_OR_DECIMAL.sub("x", text)) is not None


def may_be_card(number: object) -> bool:
    """Return whether a number, however its engine spells it, has the length and Luhn checksum of a card."""
    digits = f"{Decimal(str(number)).normalize():f}"
    if not re.fullmatch(r"[2-6]\d{12,18}", digits):
        return False
    # Luhn doubles every second digit from the right, and adds up the product's digits: 7 gives 14, so 5.
    doubled = digits[-2::-2].translate(str.maketrans("0123456789", "0246813579"))
    return sum(map(int, digits[::-2] + doubled)) % 10 == 0


def _is_mark(text: object, extra_phrases: str = "") -> bool:
    """Return whether a tag, or a key or value of meta, is a word such as pii and is not negated."""
    has_mark = names.contains_any_phrase(str(text), f"{_MARK_PHRASES} {extra_phrases}")
    return has_mark and not names.contains_any_phrase(str(text), "^(no|non|not)")


def is_marked(meta: Mapping[str, Any], tags: Sequence[str] = ()) -> bool | None:
    """Return True if meta or tags say personal, False if they only deny it, and None if they say neither."""
    # Each tag or key that speaks of privacy votes True for personal, or False for not personal.
    votes = [True for tag in tags if _is_mark(tag)]
    for key, value in meta.items():
        value_text = str(value).strip().lower()
        if _is_mark(key) and value_text not in ("false", "no", "n", "0", "none", "", "[]", "{}"):
            votes.append(True)
        elif names.contains_any_phrase(key, _CLASSIFICATION_KEYS) and (
            _is_mark(value, "high") or value_text == "public"
        ):
            votes.append(value_text != "public")
        elif (
            names.contains_any_phrase(key, _PERSONAL_PHRASES)
            and _is_mark(key)
            and value_text in ("false", "no")
        ):
            votes.append(False)
    return any(votes) if votes else None


def is_classified_public(meta: Mapping[str, Any]) -> bool:
    """Return whether meta has `classification: public`, or the same under a similar key."""
    return any(
        names.contains_any_phrase(key, _CLASSIFICATION_KEYS) and str(value).strip().lower() == "public"
        for key, value in meta.items()
    )


def has_personal_name(column: str, table: str) -> bool:
    """Return whether a column's name suggests personal data. A plain `name` does in a table of people."""
    if names.split_words(column) == ("name",) and names.contains_any_phrase(table, _PEOPLE_TABLE_PHRASES):
        return True
    has_personal_phrase = names.contains_any_phrase(column, _PERSONAL_COLUMN_PHRASES)
    return has_personal_phrase and not names.contains_any_phrase(column, _HARMLESS_COLUMN_PHRASES)


def has_sensitive_subject(column: str) -> bool:
    """Return whether a column's name is about health, religion or a similarly protected subject."""
    return names.contains_any_phrase(column, _SENSITIVE_SUBJECTS)
