"""Which values must never be shown or written."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from dq import names
from dq.aliases import aliases
from dq.glossary import terms_of
from dq.workspace import Workspace

PERSONAL_CLASSES = frozenset(
    {"email", "phone", "credit_card", "iban", "us_ssn", "ipv4", "uk_postcode", "us_zip"}
)

OWN_MARK = "marked as personal"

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
        (dateof)?birth(day|date)? dob salary iban credit_card password passwd secret token api_key
    """.split()
)
# Such a column is about the personal value, and does not hold it.
_FLAGS = "^(is|has|n|num) (opt_?(in|out)|verified|consent|count|type|status|kind|domain|provider|sent)$"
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


class Privacy:
    def __init__(self, workspace: Workspace, own_classes: Mapping[str, Any]) -> None:
        self._workspace = workspace
        self._known: dict[str, tuple[frozenset[str], frozenset[str], bool]] = {}
        self.classes = PERSONAL_CLASSES | {
            name for name, body in own_classes.items() if isinstance(body, dict) and is_marked(body)
        }

    def _own_mark(self, asset: str, name: str) -> bool | None:
        document = self._workspace.documents.assets[asset]
        column = document.column(name)
        terms = [term for each in terms_of(column) if (term := self._workspace.glossary.get(each.lower()))]
        classes = [term.constraints.get("data_class", {}).get("class") for term in terms] + [
            test.arguments.get("class")
            for test in document.tests
            if test.test == "dq.data_class" and name.lower() in map(str.lower, test.columns)
        ]
        if column.has_policy or any(term.personal for term in terms):
            return True
        if any(str(each).strip().lower() in self.classes for each in classes):
            return True
        mark = is_marked(column.meta, column.tags)
        return True if mark is None and says_personal(column.description) else mark

    def _table_mark(self, asset: str) -> bool | None:
        found = self._workspace.run.assets.get(asset)
        return is_marked(self._workspace.documents.assets[asset].meta, found.tags if found else ())

    def _inherited(self, asset: str) -> tuple[frozenset[str], frozenset[str], bool]:
        """With those upstream: the personal names, the cleared ones, and whether the rest are personal."""
        if asset not in self._known:
            documents = self._workspace.documents.assets
            parents = [
                self._inherited(each)
                for each in self._workspace.run.graph.parents.get(asset, ())
                if each in documents
            ]
            personal = {name for each in parents for name in each[0]}
            for alias, made_from in aliases(documents[asset].sql) if personal else ():
                personal |= set() if personal.isdisjoint(made_from) else {alias}
            marks = {name: self._own_mark(asset, name) for name in documents[asset].columns}
            denied = {name for name, mark in marks.items() if mark is False}
            whole = self._table_mark(asset)
            self._known[asset] = (
                frozenset((personal | {name for name, mark in marks.items() if mark}) - denied),
                frozenset(denied.union(*(each[1] for each in parents if whole is None))),
                any(each[2] for each in parents) if whole is None else whole,
            )
        return self._known[asset]

    def reason(self, asset: str, name: str) -> str | None:
        """Why a column's values are withheld, whatever they are."""
        mark = self._own_mark(asset, name)
        if mark is not None:
            return OWN_MARK if mark else None
        if self._table_mark(asset):
            return "its table is marked as personal"
        personal, denied, is_whole = self._inherited(asset)
        if name.lower() in personal or (is_whole and name.lower() not in denied):
            return "marked as personal upstream"
        of_people = names.words(name) == ("name",) and names.says(self._workspace.label(asset), _PEOPLE)
        if of_people or (names.says(name, _NAMES) and not names.says(name, _FLAGS)):
            return "its name suggests personal data"
        return None
