"""Sums up this run alone. The scorecard that follows it also holds the results of earlier runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from dq.dbt.artifacts import result_of
from dq.dbt.finished_run import FinishedRun, NodeOutcome
from dq.model.messages import error_message, safe_reason
from dq.model.records import UNDECIDED
from dq.model.words import count, shorten
from dq.output.phrases import not_checked_breakdown

MAX_LISTED_TESTS = 10

_COUNTED_AS = {kind: kind for kind in ("seed", "snapshot", "function", "model", "test")} | {
    "unit_test": "test"
}
_FAULTS = ("error", "partial success", "fail")


def summary_lines(finished: FinishedRun, shows_database_messages: bool) -> Iterator[str]:
    """Yield the first errors and failures, and then the number of nodes with each status."""
    outcomes = finished.outcomes
    failures = [outcome for status in _FAULTS for outcome in outcomes if outcome.status == status]
    # Models, hooks and unit tests are always listed, as their messages show nowhere else.
    listed_failures = [
        outcome
        for index, outcome in enumerate(failures)
        if outcome.resource_type != "test" or index < MAX_LISTED_TESTS
    ]
    for outcome in listed_failures:
        line = f"{outcome.status.upper():<5} {shorten(outcome.name, 60)}"
        reason = _reason(outcome, shows_database_messages)
        yield f"{line}: {reason}" if reason else line
    if len(failures) > len(listed_failures):
        yield f"and {len(failures) - len(listed_failures):,} more"
    if not shows_database_messages and any(outcome.status == "error" for outcome in failures):
        yield "The database's messages are in logs/dbt.log. Give --error-messages to have them printed here."

    statuses_by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        if outcome.resource_type in _COUNTED_AS:
            statuses_by_kind[_COUNTED_AS[outcome.resource_type]][_status(outcome, finished.is_empty)] += 1
    kinds = [kind for kind in dict.fromkeys(_COUNTED_AS.values()) if statuses_by_kind[kind] or kind == "test"]
    yield f"This run: {', '.join(_describe_counts(kind, statuses_by_kind[kind]) for kind in kinds)}."


def _describe_counts(kind: str, statuses: Counter[str]) -> str:
    """Return words such as "5 tests (3 pass, 2 not checked: 1 had no rows)"."""
    not_checked = {result: statuses[result] for result in UNDECIDED} if kind == "test" else {}
    commonest_first = sorted(statuses.keys() - not_checked, key=lambda status: (-statuses[status], status))
    counts = [f"{statuses[status]:,} {status}" for status in commonest_first]
    if not_checked_count := sum(not_checked.values()):
        breakdown = not_checked_breakdown(not_checked)
        counts.append(f"{not_checked_count:,} not checked" + (f": {breakdown}" if breakdown else ""))
    return count(statuses.total(), kind) + (f" ({', '.join(counts)})" if counts else "")


def _reason(outcome: NodeOutcome, shows_database_messages: bool) -> str:
    if outcome.status == "error":
        message = error_message(outcome.message)
        return message if shows_database_messages else safe_reason(message, outcome.project_text)
    if outcome.resource_type == "test":
        return count(outcome.failures or 0, "failure")
    # A unit test's message is safe to show, as it compares rows that the user wrote.
    return (outcome.message or "").strip()


def _status(outcome: NodeOutcome, is_empty_run: bool) -> str:
    """Return dbt's status, or dq's result for a test that was not checked."""
    if _COUNTED_AS[outcome.resource_type] == "test" and outcome.status == "skipped":
        return "not_evaluated"
    if outcome.resource_type == "test" and outcome.status in ("pass", "warn"):
        result = (
            "no_data" if is_empty_run else result_of(outcome.status, outcome.failures, outcome.compiled_sql)
        )
        return result if result in UNDECIDED else outcome.status
    return outcome.status
