"""The signs that a column, or one value, is personal: marks, names and shapes.

No such list is complete, so the lack of a sign never makes a value safe to show.
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from dq.model import names

PERSONAL_CLASSES = frozenset(
    {"email", "phone", "credit_card", "iban", "us_ssn", "ipv4", "uk_postcode", "us_zip"}
)

_PERSONAL = "personal pii"
_MARKS = f"{_PERSONAL} phi pci sensitive restricted confidential secret private gdpr"
_LEVELS = "classification sensitivity privacy confidentiality"
_ROLES = (
    "(contact|customer|client|patient|employee|person|member|(card)?holder|recipient|sender|user|owner|manager"
    "|author|assignee|rep|agent|student|guest|driver|doctor|people|staff)"
)
_PEOPLE = f"{_ROLES}s?"
_NAMES = " ".join(
    f"{each}(e?s)?"
    for each in f"""
        (e_?)?mail (cell|tele)?phone(number)? tel mobile msisdn fax street address(?!_(id|key)) addr
        zip(code)? post(al)?_?code ip home_(lat|lon|lng)[a-z]* {_ROLES}(_?name|$) by$
        (first|last|middle|full|given|family|maiden|sur|fore|nick|display|f|l)_?name
        ssn nino passport (tax|national)_id (card|account|tax|licen[cs]e|security|insurance)_(number|num|no)
        (dateof)?birth(day|date)? dob born salary iban credit_card cvv cvc
        password passwd pwd secret token api_key diagnosis
    """.split()
)
# Such a column is about the personal value, and does not hold it.
_FLAGS = (
    "^(is|has|n|num) (opt_?(in|out)|verified|consent|count|type|status|kind|domain|provider|sent)$"
    " (platform|channel)$ (prompt|completion|input|output|total)_tokens"
)
# The kinds of fact about a person that the law protects most.
_SENSITIVE_SUBJECTS = (
    "diagnos[a-z]+ disease illness cancer tumou?r hiv blood medical medication treatment disability"
    " pregnan[a-z]+ relig[a-z]+ ethnic[a-z]* racial political sexual marital criminal offen[cs]e immigration"
)
# Inside a longer value too: an email or IP address, or a number as long as a card's or a telephone's.
# A JSON document may hold anything.
_INSIDE = re.compile(
    r'^[\s\[]*[{\[]\s*"|(?i:([0-9a-f]{0,4}:){3})|' r"\w@\w|\b\d{1,3}(\.\d{1,3}){3}\b|\d([ ()./-]{0,2}\d){8}"
)
_IN_PROSE = re.compile(
    r"(?i)(?<!not )(?<!no )(?<!non-)(?<!case.)(?<!time.)\b(pii|personal data|confidential|sensitive"
    r"|restricted(?! to))\b"
)
_MOMENT_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.+-]+)?|(?<![\d.])\d{1,8}\.\d+(?![\d.])")


def says_personal(description: str) -> bool:
    return _IN_PROSE.search(description) is not None


def holds_personal(text: str) -> bool:
    return _INSIDE.search(_MOMENT_OR_DECIMAL.sub("x", text)) is not None


def may_be_card(number: object) -> bool:
    """For a value of a column of numbers, however its engine spells it."""
    digits = f"{Decimal(str(number)).normalize():f}"
    if not re.fullmatch(r"[2-6]\d{12,18}", digits):
        return False
    doubled = digits[-2::-2].translate(str.maketrans("0123456789", "0246813579"))
    return sum(map(int, digits[::-2] + doubled)) % 10 == 0


def _is_mark(text: object, more: str = "") -> bool:
    return names.says(str(text), f"{_MARKS} {more}") and not names.says(str(text), "^(no|non|not)")


def is_marked(meta: Mapping[str, Any], tags: Sequence[str] = ()) -> bool | None:
    """None if it says nothing either way."""
    said = [True for tag in tags if _is_mark(tag)]
    for key, value in meta.items():
        word = str(value).strip().lower()
        if _is_mark(key) and word not in ("false", "no", "n", "0", "none", "", "[]", "{}"):
            said.append(True)
        elif names.says(key, _LEVELS) and (_is_mark(value, "high") or word == "public"):
            said.append(word != "public")
        elif names.says(key, _PERSONAL) and _is_mark(key) and word in ("false", "no"):
            said.append(False)
    return any(said) if said else None


def is_called_public(meta: Mapping[str, Any]) -> bool:
    return any(
        names.says(key, _LEVELS) and str(value).strip().lower() == "public" for key, value in meta.items()
    )


def has_personal_name(column: str, table: str) -> bool:
    is_name_of_people = names.words(column) == ("name",) and names.says(table, _PEOPLE)
    return is_name_of_people or (names.says(column, _NAMES) and not names.says(column, _FLAGS))


def has_sensitive_subject(column: str) -> bool:
    return names.says(column, _SENSITIVE_SUBJECTS)
