"""What this run found. The scorecard also holds the results of earlier ones."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dq.dbt_calls import Result
from dq.words import count, shorten

MOST_NAMED = 10


def summary(results: Sequence[Result]) -> Iterator[str]:
    failed = [each for each in results if each.status in ("error", "fail")]
    # A hook's or a unit test's failure shows nowhere else.
    listed = [each for place, each in enumerate(failed) if each.message or place < MOST_NAMED]
    for each in listed:
        yield f"{each.status.upper():<6}{shorten(each.name, 74)}" + (
            f": {each.message.strip()}" if each.message else ""
        )
    if len(failed) > len(listed):
        yield f"and {len(failed) - len(listed):,} more"
    statuses = Counter(each.status for each in results if not each.is_hook)
    counts = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    yield f"This run: {count(statuses.total(), 'test')}" + (f" ({counts})." if counts else ".")
