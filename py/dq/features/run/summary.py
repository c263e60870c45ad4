"""What this run found. The scorecard also holds the results of earlier ones."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dq.dbt import NodeOutcome
from dq.dbt.artifacts import result_of
from dq.model.messages import error_message, safe_reason
from dq.model.words import count, shorten

MOST_NAMED = 10

_UNJUDGED = {"no_data": "with no data", "not_evaluated": "not evaluated"}


def summary(results: Sequence[NodeOutcome], shows_messages: bool) -> Iterator[str]:
    failed = [each for status in ("error", "fail") for each in results if each.status == status]
    # A hook's or a unit test's failure shows nowhere else.
    listed = [each for place, each in enumerate(failed) if each.kind != "test" or place < MOST_NAMED]
    for each in listed:
        line, reason = f"{each.status.upper():<6}{shorten(each.name, 74)}", _reason(each, shows_messages)
        yield f"{line}: {reason}" if reason else line
    if len(failed) > len(listed):
        yield f"and {len(failed) - len(listed):,} more"
    statuses = Counter(_status(each) for each in results if each.kind != "operation")
    ordered = sorted(statuses.items(), key=lambda pair: (-pair[1], pair[0]))
    counts = ", ".join(f"{number:,} {status}" for status, number in ordered)
    yield f"This run: {count(statuses.total(), 'test')}" + (f" ({counts})." if counts else ".")


def _reason(result: NodeOutcome, shows_messages: bool) -> str:
    if result.status != "error":
        # A unit test compares rows that the user wrote.
        return (result.message or "").strip() if result.kind != "test" else ""
    message = error_message(result.message)
    return message if shows_messages else safe_reason(message, result.project_text)


def _status(result: NodeOutcome) -> str:
    """dbt's, except that dbt passes a check that judged nothing."""
    if result.kind == "test" and result.status in ("pass", "warn"):
        return _UNJUDGED.get(result_of(result.status, result.failures, result.sql), result.status)
    return result.status
