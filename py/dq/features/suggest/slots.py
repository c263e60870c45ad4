"""Says which checks ask the same question, so that none is suggested beside an equivalent test.

A slot is a type of check on some columns of a table. It takes at most one test or suggestion.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dq.features.suggest.naming import is_suggested_name
from dq.features.suggest.records import Candidate
from dq.model.catalogue import equivalent_check
from dq.model.checks import CHECK_TYPES
from dq.model.documents import DeclaredTest
from dq.model.records import SOURCE_FRESHNESS, Run
from dq.project.workspace import Workspace

# A guessed check adds nothing to a test of one of these types on the same column.
_STRONGER_CHECKS = {
    "format": ("regex", "data_class", "possible_values", "referential_integrity"),
    "data_class": ("regex", "possible_values"),
    "capitalization": ("possible_values", "referential_integrity", "format", "regex"),
    "regex": ("data_class", "possible_values", "referential_integrity"),
    "suspect_values": ("possible_values", "referential_integrity"),
    "possible_values": ("referential_integrity",),
    "range": ("possible_values", "referential_integrity"),
}


class Slot(NamedTuple):
    # The id of the main one of the assets that are this table.
    table_id: str
    # The names are in lower case.
    columns: frozenset[str]
    check: str


def slot_of(run: Run, asset_id: str, columns: Iterable[str], check: str) -> Slot:
    is_one_per_table = CHECK_TYPES[check].is_one_per_table or check == "freshness"
    slot_columns = frozenset(() if is_one_per_table else map(str.lower, columns))
    return Slot(run.assets_of_table(asset_id)[0], slot_columns, check)


def stronger_checks(candidate: Candidate) -> tuple[str, ...]:
    """Return the types of check beside which the candidate is not worth having."""
    if candidate.check == "missing_representation" and candidate.max_bad_share == 0:
        # It has found nothing yet, and only watches for words that these checks would refuse too.
        return ("possible_values", "referential_integrity", "data_class", "regex")
    return _STRONGER_CHECKS.get(candidate.check, ()) if candidate.origin == "profile" else ()


class ExistingTests:
    """The tests that the project has, disabled ones included."""

    def __init__(self, workspace: Workspace) -> None:
        run = self._run = workspace.run
        self._tests_by_slot: dict[Slot, list[str]] = defaultdict(list)
        self._tests_by_table: dict[str, list[DeclaredTest]] = defaultdict(list)
        for test in workspace.documents.tests:
            if test.asset and not test.arguments.get("group_by"):
                self._tests_by_table[run.assets_of_table(test.asset)[0]].append(test)
                if check := equivalent_check(test.test):
                    self._tests_by_slot[slot_of(run, test.asset, test.columns, check)].append(test.test)
        for rule in run.checks:
            if rule.test == SOURCE_FRESHNESS and rule.asset:
                self._tests_by_slot[slot_of(run, rule.asset, (), "freshness")].append(SOURCE_FRESHNESS)

    def equivalents_on(self, candidate: Candidate, asset_id: str, columns: Iterable[str]) -> list[str]:
        """Return the types of the tests that ask the candidate's question of these columns of an asset."""
        if candidate.check == "expression" and candidate.other_columns:
            # Any test that names all the columns is taken to compare them.
            return [
                test.test
                for test in self._tests_by_table.get(self._run.assets_of_table(asset_id)[0], ())
                if equivalent_check(test.test) in (None, "expression")
                and all(_mentions(test, column) for column in columns)
            ]
        checks = [candidate.check, *stronger_checks(candidate)]
        slots = (slot_of(self._run, asset_id, columns, check) for check in checks)
        return [test for slot in slots for test in self._tests_by_slot.get(slot, ())]

    def declares_key(self, asset_id: str) -> bool:
        """Return whether the user has written a test of uniqueness for the table."""
        return any(
            equivalent_check(test.test) == "uniqueness" and not is_suggested_name(test)
            for test in self._tests_by_table.get(self._run.assets_of_table(asset_id)[0], ())
        )

    def leaves_optional(self, candidate: Candidate) -> bool:
        """Return whether the user has tested a column and required others of its table, but not this one."""
        tests = self._tests_by_table.get(self._run.assets_of_table(candidate.asset)[0], ())
        own_tests = [test for test in tests if not test.test.startswith("dq.")]
        is_tested = any(
            (candidate.column or "").lower() in map(str.lower, test.columns) for test in own_tests
        )
        return is_tested and sum(equivalent_check(test.test) == "completeness" for test in own_tests) > 1

    def equivalents(self, candidate: Candidate) -> list[str]:
        """Return the types of the tests that already do the candidate's job on its own table."""
        return self.equivalents_on(candidate, candidate.asset, candidate.columns + candidate.other_columns)


def _mentions(test: DeclaredTest, column: str) -> bool:
    texts = [*test.columns, *(str(value) for name, value in test.arguments.items() if name != "model")]
    return any(re.search(rf"(?<!\w){re.escape(column)}(?!\w)", text, re.IGNORECASE) for text in texts)
