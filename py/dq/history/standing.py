"""The rule that says which of a check's results stands. macros/history/views.sql is the same rule in SQL.

A warning or a failure stands until the check passes or is switched off. A skip, an error, a run that leaves
the check out and the passing of time do not end it.

A check's trail has one code for each run, oldest first. It is bytes, so that a year of runs is searched
without a loop in Python.
"""

import re
from typing import NamedTuple

from dq.model.records import SKIPPED, VERDICTS, Outcome, Result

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
_WARNED_OR_FAILED = re.compile(b"[wf]")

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
    if latest < 0 or trail[latest] == PASSED_ON_ROWS:
        return Reading(latest, latest, -1, -1)
    last_run = len(trail.rstrip(_DID_NOT_RUN)) - 1
    if last_run >= 0 and trail[last_run] in ERROR_CODES:
        latest = last_run
    decided = len(trail.rstrip(_DECIDED_NOTHING)) - 1
    issue = decided if decided >= 0 and trail[decided] in (WARNED, FAILED) else -1
    if issue < 0 and EMPTY_TABLE not in trail:
        return Reading(latest, decided, -1, -1)

    saw_rows, switched_off = last_with_rows(trail), trail.rfind(SWITCHED_OFF)
    starts = []
    # A pass that did not count rows cannot show that the table has some again. With a later no_data that
    # has a `where`, the user has said that there may be none.
    if trail.rfind(EMPTY_TABLE) > max(saw_rows, trail.rfind(NO_DATA)) and saw_rows > switched_off:
        issue = trail.rfind(EMPTY_TABLE)
        starts.append(trail.find(EMPTY_TABLE, saw_rows))
    if issue < 0:
        return Reading(latest, decided, -1, -1)
    ended = max(trail.rfind(PASSED), trail.rfind(PASSED_ON_ROWS), switched_off)
    if first_verdict := _WARNED_OR_FAILED.search(trail, ended + 1):
        starts.append(first_verdict.start())
        if ended >= 0 and trail[ended] == PASSED_ON_ROWS and EMPTY_TABLE in trail[ended : starts[-1]]:
            starts.append(trail.find(EMPTY_TABLE, ended))
    return Reading(latest, decided, issue, min(starts))


def last_with_rows(trail: bytes) -> int:
    return max(map(trail.rfind, (PASSED_ON_ROWS, WARNED, FAILED)))
