"""The rule that says which of a check's results stands, that is, still counts after later runs.

A warning or a failure stands until the check passes or is switched off. A skip, an error, a run that leaves
the check out and the passing of time do not end it. macros/history/trail.sql is the same rule in SQL.

A check's *trail* has one of the codes below for each run, oldest first: b"PPf-" is two passes, a failure and
a run that left the check out. It is bytes, so that a year of runs is searched without a loop in Python:
`len(trail.rstrip(codes)) - 1` is the index of the last run whose code is not in `codes`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.model.records import SKIPPED, VERDICTS, Outcome, Result

# The codes are stored, and docs/history.md lists them.
ABSENT = 0  # The project did not have the check.
LEFT_OUT = ord("-")  # The project had the check, and the run did not select it.
PASSED = ord("p")  # The table may have been empty, as dbt's own tests pass on no rows.
PASSED_ON_ROWS = ord("P")  # It is known that there were rows to judge.
WARNED = ord("w")
FAILED = ord("f")
SWITCHED_OFF = ord("x")  # The user told the check not to judge, or accepted the change that it reported.
ERRORED = ord("e")
INCONCLUSIVE = ord("?")  # Something may have gone wrong, so this counts as an error.
WAS_SKIPPED = ord("s")
NO_DATA = ord("d")  # The check has a `where`, and found no row to judge.
EMPTY_TABLE = ord("D")  # The check has no `where`, and found no row to judge.
NOT_EVALUATED = ord("n")

RESULT_BY_CODE: dict[int, Result] = {
    PASSED: "passed",
    PASSED_ON_ROWS: "passed",
    WARNED: "warning",
    FAILED: "failed",
    ERRORED: "error",
    NO_DATA: "no_data",
    EMPTY_TABLE: "no_data",
    SWITCHED_OFF: "not_evaluated",
    INCONCLUSIVE: "not_evaluated",
    WAS_SKIPPED: "not_evaluated",
    NOT_EVALUATED: "not_evaluated",
}
VERDICT_BY_CODE = {code: result for code, result in RESULT_BY_CODE.items() if result in VERDICTS}
ERROR_CODES = bytes([ERRORED, INCONCLUSIVE])

_NOT_SELECTED = bytes([ABSENT, LEFT_OUT])
_DID_NOT_RUN = _NOT_SELECTED + bytes([WAS_SKIPPED])
_DECIDED_NOTHING = _DID_NOT_RUN + ERROR_CODES + bytes([NO_DATA, EMPTY_TABLE, NOT_EVALUATED])
_WARNED_OR_FAILED = re.compile(b"[wf]")
# The zeros at the end of a trail are the runs since the check was removed.
_ENDS_OF_ISSUE = re.compile(rb"[pPx]|(?<!\0)\0+\Z")
_ENDS_OF_EMPTIED = re.compile(rb"[Pxdwf]|(?<!\0)\0+\Z")

# The reasons that macros/kernel/check.sql gives for a check that the user has told not to judge.
_SWITCHED_OFF_REASONS = ("no threshold is set", "evaluate is false")


def code_of(outcome: Outcome, test: str | None) -> int:
    """Return the code to store for an outcome of a check whose type is `test`."""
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


class TrailReading(NamedTuple):
    """The runs that matter in a trail. Each field is a run index, or -1 if there is no such run."""

    # The last run that selected the check. Skips after an error do not count, so that the error stands.
    latest_index: int
    # The last run in which the check passed, warned, failed or was switched off.
    decided_index: int
    # The run whose result is the open issue.
    issue_index: int
    # The run in which the open issue began.
    began_index: int


def read_trail(trail: bytes) -> TrailReading:
    """Find a check's latest result and its open issue, which is a warning, a failure or an emptied table."""
    latest_index = len(trail.rstrip(_NOT_SELECTED)) - 1
    if latest_index < 0 or trail[latest_index] == PASSED_ON_ROWS:
        return TrailReading(latest_index, latest_index, -1, -1)
    last_executed = len(trail.rstrip(_DID_NOT_RUN)) - 1
    if last_executed >= 0 and trail[last_executed] in ERROR_CODES:
        latest_index = last_executed
    decided_index = len(trail.rstrip(_DECIDED_NOTHING)) - 1
    issue_index = decided_index if decided_index >= 0 and trail[decided_index] in (WARNED, FAILED) else -1
    if issue_index < 0 and EMPTY_TABLE not in trail:
        return TrailReading(latest_index, decided_index, -1, -1)

    # The table is emptied if it has been found empty since it last had rows. A later PASSED does not end
    # that issue, because it does not show that there are rows again. A later SWITCHED_OFF does, and so does
    # a later NO_DATA: by adding a `where`, the user has said that there may be no rows.
    last_with_rows = last_run_with_rows(trail)
    last_switched_off = trail.rfind(SWITCHED_OFF)
    last_empty = trail.rfind(EMPTY_TABLE)
    possible_starts = []
    if last_empty > max(last_with_rows, trail.rfind(NO_DATA)) and last_with_rows > last_switched_off:
        issue_index = last_empty
        possible_starts.append(trail.find(EMPTY_TABLE, last_with_rows))
    if issue_index < 0:
        return TrailReading(latest_index, decided_index, -1, -1)

    # The issue began with the first warning or failure since the check last passed or was switched off, or
    # earlier if the table was emptied in between.
    last_cleared = max(trail.rfind(PASSED), trail.rfind(PASSED_ON_ROWS), last_switched_off)
    if fault_match := _WARNED_OR_FAILED.search(trail, last_cleared + 1):
        first_fault = fault_match.start()
        possible_starts.append(first_fault)
        had_rows = last_cleared >= 0 and trail[last_cleared] == PASSED_ON_ROWS
        if had_rows and EMPTY_TABLE in trail[last_cleared:first_fault]:
            possible_starts.append(trail.find(EMPTY_TABLE, last_cleared))
    return TrailReading(latest_index, decided_index, issue_index, min(possible_starts))


def last_run_with_rows(trail: bytes) -> int:
    """Return the index of the last run in which the check is known to have had rows to judge, or -1."""
    return max(map(trail.rfind, (PASSED_ON_ROWS, WARNED, FAILED)))


class Episode(NamedTuple):
    """One stretch of runs in which a check was an issue. Each field is a run index."""

    began_index: int
    # The last run that showed the issue.
    issue_index: int
    # The run in which the check passed, was switched off or had been removed. None if the issue is open.
    ended_index: int | None


def read_episodes(trail: bytes) -> Iterator[Episode]:
    """Yield the episodes of a trail, the newest first."""
    end = len(trail)
    while (last_fault := max(trail.rfind(code, 0, end) for code in (WARNED, FAILED, EMPTY_TABLE))) >= 0:
        reading = read_trail(trail[: last_fault + 1])
        if reading.issue_index < 0:
            # The table was empty from the start.
            end = len(trail[:last_fault].rstrip(bytes([EMPTY_TABLE])))
            continue
        ending_codes = _ENDS_OF_EMPTIED if trail[reading.issue_index] == EMPTY_TABLE else _ENDS_OF_ISSUE
        ending = ending_codes.search(trail, reading.issue_index)
        yield Episode(reading.began_index, reading.issue_index, ending.start() if ending else None)
        end = reading.began_index
