"""Says where a passing check rules a symptom out, so that a fault cannot have flowed that way."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from dq.model.checks import group_columns
from dq.model.records import Check
from dq.model.symptoms import Symptom
from dq.scoring.incidents.faults import Fault, FaultKind, columns_of, kind_of

# Says whether a check is known to have passed at a time or since.
PassTest = Callable[[Check, datetime | None], bool]

# These arguments say where a check looks and how much it tolerates, and not what a bad row is.
_PLACE_AND_THRESHOLD_ARGUMENTS = ("model", "column_name", "group_by", "warning", "failure")
# These tests count a blank text as missing too.
_TESTS_OF_BLANKS = ("dq.completeness", "dbt_utils.not_empty_string")


def passes_now(check: Check, moment: datetime | None) -> bool:
    measured_at = check.outcome.measured_at
    return check.status == "passed" and not (moment and measured_at and measured_at < moment)


def saw_rows(check: Check) -> bool:
    """Return whether the check counted rows in this run."""
    return bool(check.outcome.rows_scanned) and not check.carried


class Passes:
    def __init__(self, checks: Iterable[Check], has_passed: PassTest) -> None:
        self._has_passed = has_passed
        self._checks_by_asset: dict[str | None, list[Check]] = defaultdict(list)
        self._relationships_by_parent: dict[str, list[Check]] = defaultdict(list)
        for check in checks:
            self._checks_by_asset[check.asset].append(check)
            if check.parent and check.also_reads:
                self._relationships_by_parent[check.also_reads[0]].append(check)
        self._checks_by_kind: dict[str, dict[FaultKind, list[Check]]] = {}

    def _checks_for(self, symptom: Symptom) -> list[Check]:
        """Return the checks of the symptom's asset that look for its kind of fault."""
        if symptom.asset not in self._checks_by_kind:
            by_kind = self._checks_by_kind[symptom.asset] = defaultdict(list)
            for check in self._checks_by_asset[symptom.asset]:
                kind = kind_of(check, columns_of(check))
                by_kind[
                    "values" if kind == "orphans" else "missing-rows" if kind == "row-count" else kind
                ].append(check)
        return self._checks_by_kind[symptom.asset][symptom.kind]

    def has_rows(self, asset_id: str) -> bool:
        """Return whether a check of this run saw rows in the table."""
        return any(map(saw_rows, self._checks_by_asset[asset_id]))

    def sound_children(self, parent_id: str, fault: Fault) -> set[str | None]:
        """Return the ids of the assets whose relationship to the parent had no orphan when a fault began."""
        return {
            check.asset
            for check in self._relationships_by_parent[parent_id]
            if self._has_passed(check, fault.since) and _had_no_bad_row(check)
        }

    def rule_out(self, symptom: Symptom, fault: Fault) -> bool:
        """Return whether a check proves that the symptom's column had no row like those of the fault."""
        return symptom.kind in ("nulls", "values", "duplicates", "schema") and any(
            columns_of(check) == (symptom.column,)
            and self._has_passed(check, fault.since)
            and _had_no_bad_row(check)
            and _would_find(check, symptom, fault)
            for check in self._checks_for(symptom)
        )

    def speak_against(self, symptom: Symptom, fault: Fault) -> bool:
        """Return whether a check makes the symptom unlikely. A fresh enough table may still be late."""
        if symptom.kind in ("stale", "missing-rows") or symptom.column is None:
            # A table can be fresh and full while one of its groups is not.
            fault_groups = set(group_columns(fault.check.arguments)) if fault.check else set()
            return any(
                self._has_passed(check, fault.since) and fault_groups <= set(group_columns(check.arguments))
                for check in self._checks_for(symptom)
            )
        return self.rule_out(symptom, fault)


def _had_no_bad_row(check: Check) -> bool:
    if check.where or check.arguments.get("row_condition") or group_columns(check.arguments):
        return False
    if check.outcome.failed_rows is not None:
        return check.outcome.failed_rows == 0
    # dbt reports no failures for any test that passes, even within a warn_if.
    has_tolerance = "config.warn_if" in check.settings or any(
        map(check.arguments.get, ("warning", "failure"))
    )
    return not has_tolerance and "proportion" not in (check.test or "")


def _would_find(check: Check, symptom: Symptom, fault: Fault) -> bool:
    failed_check = fault.check
    if symptom.kind == "duplicates":
        return True
    if symptom.kind == "nulls":
        counts_blanks = failed_check is not None and failed_check.test in _TESTS_OF_BLANKS
        return check.test == "dq.completeness" or (check.test in _TESTS_OF_BLANKS) == counts_blanks
    return (
        failed_check is not None
        and check.test == failed_check.test
        and _definition_of_bad_row(check) == _definition_of_bad_row(failed_check)
    )


def _definition_of_bad_row(check: Check) -> dict[str, Any]:
    return {
        name: value for name, value in check.arguments.items() if name not in _PLACE_AND_THRESHOLD_ARGUMENTS
    }
