"""Which values must never be shown or written."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dq import names
from dq.glossary import terms_of
from dq.score.lineage import walk
from dq.workspace import Workspace

PERSONAL_CLASSES = frozenset(
    {"email", "phone", "credit_card", "iban", "us_ssn", "ipv4", "uk_postcode", "us_zip"}
)

_MARKS = "personal pii phi pci sensitive restricted confidential secret private gdpr"
_DENIALS = "no non not none false public internal"
_LEVELS = "classification sensitivity privacy confidentiality"
_NAMES = """
    (e_?)?mail phone(number)? telephone mobile fax street address(?!_(id|key)) addr
    zip(code)? post(al)?_?code ip
    (first|last|middle|full|given|family|maiden|sur|fore|nick|user|display|f|l)_?name
    (contact|customer|client|patient|employee|person|member|holder|recipient)_?name
    ssn nino passport (tax|national)_id (card|account|tax|licen[cs]e|security|insurance)_(number|num|no)
    birth(day|date)? dob salary iban credit_card password passwd secret token api_key
"""
_FLAGS = "is has opt optin verified confirmed consent count type status kind domain provider"
# Inside a longer value too: an address with @, or a number as long as a card's or a telephone's.
_INSIDE = re.compile(r"\w@\w|(?<![\d.])(?!\d{4}-\d\d-\d\d)\d(?:[ ()-]{0,2}\d){8}")


def holds_personal(value: str) -> bool:
    return _INSIDE.search(value) is not None


def _marked(meta: Mapping[str, Any], tags: Sequence[str]) -> bool | None:
    """None if it says nothing either way."""
    said = [True for tag in tags if names.says(tag, _MARKS) and not names.says(tag, _DENIALS)]
    for key, value in meta.items():
        denied = not value or names.says(str(value), _DENIALS)
        if names.says(key, _MARKS) and value is not None:
            said.append(not denied)
        elif names.says(key, _LEVELS) and value:
            if names.says(str(value), f"{_MARKS} high") and not names.says(str(value), "no non not"):
                said.append(True)
            elif names.says(str(value), "public"):
                said.append(False)
    return any(said) if said else None


class Privacy:
    def __init__(self, workspace: Workspace, own_classes: Mapping[str, Any]) -> None:
        self._workspace = workspace
        self._upstream: dict[str, list[str]] = {}
        self.classes = PERSONAL_CLASSES | {
            name for name, body in own_classes.items() if isinstance(body, dict) and _marked(body, ())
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
        return _marked(column.meta, column.tags)

    def reason(self, asset: str, name: str) -> str | None:
        """Why a column's values are withheld, whatever they are."""
        mark = self._own_mark(asset, name)
        if mark is not None:
            return "marked as personal" if mark else None
        run, documents = self._workspace.run, self._workspace.documents.assets
        if _marked(documents[asset].meta, run.assets[asset].tags if asset in run.assets else ()):
            return "its table is marked as personal"
        if asset not in self._upstream:
            self._upstream[asset] = sorted(walk({asset}, run.graph.parents, None) & documents.keys())
        if any(self._own_mark(each, name) for each in self._upstream[asset]):
            return "marked as personal upstream"
        if names.says(name, _NAMES) and not names.says(name, _FLAGS):
            return "its name suggests personal data"
        return None
