"""What this run found. The scorecard also holds the results of earlier ones."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dq.artifacts import result_of
from dq.dbt_calls import Result
from dq.messages import error_reason
from dq.words import count, shorten

MOST_NAMED = 10

_UNJUDGED = {"no_data": "with no data", "not_evaluated": "not evaluated"}


def summary(results: Sequence[Result]) -> Iterator[str]:
    failed = [each for status in ("error", "fail") for each in results if each.status == status]
    # A hook's or a unit test's failure shows nowhere else.
    listed = [each for place, each in enumerate(failed) if each.kind != "test" or place < MOST_NAMED]
    for each in listed:
        line, reason = f"{each.status.upper():<6}{shorten(each.name, 74)}", _reason(each)
        yield f"{line}: {reason}" if reason else line
    if len(failed) > len(listed):
        yield f"and {len(failed) - len(listed):,} more"
    statuses = Counter(_status(each) for each in results if each.kind != "operation")
    ordered = sorted(statuses.items(), key=lambda pair: (-pair[1], pair[0]))
    counts = ", ".join(f"{number:,} {status}" for status, number in ordered)
    yield f"This run: {count(statuses.total(), 'test')}" + (f" ({counts})." if counts else ".")


def _reason(result: Result) -> str:
    if result.kind != "test":
        return (result.message or "").strip()
    return error_reason(result.message) if result.status == "error" else ""


def _status(result: Result) -> str:
    """dbt's, except that dbt passes a check that judged nothing."""
    if result.kind == "test" and result.status in ("pass", "warn"):
        return _UNJUDGED.get(result_of(result.status, result.failures, result.sql), result.status)
    return result.status
