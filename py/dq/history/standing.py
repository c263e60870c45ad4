"""The rule that says which of a check's results stands. macros/history/views.sql is the same rule in SQL.

A warning or a failure stands until the check passes or is switched off. A skip, an error, a run that leaves
the check out and the passing of time do not end it.

A check's trail has one code for each run, oldest first. It is bytes, so that a year of runs is searched
without a loop in Python.
"""

import re
from typing import NamedTuple

from dq.records import SKIPPED, VERDICTS, Outcome, Result

# The codes are stored. docs/history.md lists them.
ABSENT, LEFT_OUT = b"\0-"
PASSED, PASSED_ON_ROWS, WARNED, FAILED, SWITCHED_OFF = b"pPwfx"
ERRORED, INCONCLUSIVE, WAS_SKIPPED, NO_DATA, EMPTY_TABLE, NOT_EVALUATED = b"e?sdDn"

RESULT_BY_CODE: dict[int, Result] = {
    **dict.fromkeys((PASSED, PASSED_ON_ROWS), "passed"),
    WARNED: "warning",
    FAILED: "failed",
    ERRORED: "error",
    **dict.fromkeys((NO_DATA, EMPTY_TABLE), "no_data"),
    **dict.fromkeys((SWITCHED_OFF, INCONCLUSIVE, WAS_SKIPPED, NOT_EVALUATED), "not_evaluated"),
}
VERDICT_BY_CODE = {code: result for code, result in RESULT_BY_CODE.items() if result in VERDICTS}
ERROR_CODES = bytes([ERRORED, INCONCLUSIVE])

_NOT_SELECTED = bytes([ABSENT, LEFT_OUT])
_DID_NOT_RUN = _NOT_SELECTED + bytes([WAS_SKIPPED])
_DECIDED_NOTHING = _DID_NOT_RUN + ERROR_CODES + bytes([NO_DATA, EMPTY_TABLE, NOT_EVALUATED])
_SAW_ROWS = re.compile(b"[Pwf]")
_ISSUE = re.compile(b"[wfD]")

# The reasons that macros/kernel/check.sql gives for a check that the user has told not to judge.
_SWITCHED_OFF_REASONS = ("no threshold is set", "evaluate is false")


def code_of(outcome: Outcome, test: str | None) -> int:
    if outcome.result == "passed":
        return PASSED_ON_ROWS if outcome.proves_rows(test) else PASSED
    if outcome.result == "no_data":
        return EMPTY_TABLE if outcome.unfiltered else NO_DATA
    if outcome.result != "not_evaluated":
        return {"warning": WARNED, "failed": FAILED, "error": ERRORED}[outcome.result]
    if outcome.inconclusive:
        return INCONCLUSIVE
    if outcome.reason in _SWITCHED_OFF_REASONS or (outcome.details or {}).get("accepted"):
        return SWITCHED_OFF
    return WAS_SKIPPED if outcome.reason == SKIPPED else NOT_EVALUATED


class Reading(NamedTuple):
    """What a trail says. Each field is the index of a run, or -1 if there is no such run."""

    # The last run that selected the check. After an error, skips do not count.
    latest: int
    # The last run that gave a verdict or found the check switched off.
    decided: int
    # The run whose result is the open issue.
    issue: int
    # The run in which the open issue began.
    began: int


def read_trail(trail: bytes) -> Reading:
    latest = len(trail.rstrip(_NOT_SELECTED)) - 1
    if latest < 0 or trail[latest] in (PASSED, PASSED_ON_ROWS):
        return Reading(latest, latest, -1, -1)
    last_run = len(trail.rstrip(_DID_NOT_RUN)) - 1
    if last_run >= 0 and trail[last_run] in ERROR_CODES:
        latest = last_run
    decided = len(trail.rstrip(_DECIDED_NOTHING)) - 1
    issue = decided if decided >= 0 and trail[decided] in (WARNED, FAILED) else -1

    found_empty = trail.rfind(EMPTY_TABLE, decided + 1)
    if issue < 0 and found_empty < 0:
        return Reading(latest, decided, -1, -1)
    switched_off = trail.rfind(SWITCHED_OFF)
    first_rows = _SAW_ROWS.search(trail, switched_off + 1)
    # A later no_data with a `where` means that the user has said that there may be no rows.
    if first_rows and found_empty > trail.rfind(NO_DATA, decided + 1):
        issue = found_empty
    if issue < 0 or not first_rows:
        return Reading(latest, decided, -1, -1)
    after_last_pass = max(trail.rfind(PASSED), trail.rfind(PASSED_ON_ROWS)) + 1
    first_issue = _ISSUE.search(trail, max(after_last_pass, first_rows.start()))
    return Reading(latest, decided, issue, first_issue.start() if first_issue else issue)


def last_with_rows(trail: bytes) -> int:
    return max(map(trail.rfind, (PASSED_ON_ROWS, WARNED, FAILED)))
