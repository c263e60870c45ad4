"""Works out the share of good rows, for one check and for any set of checks. docs/scoring.md has the rules.

The checks of one table judge the same rows, and nothing says whether their bad rows overlap. Adding their
counts would let every clean check dilute a bad one. So a table has as many bad rows as the most that one
check found, out of the most rows that one check judged. Only the counts of different tables are added.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from msgspec import Struct

from dq.model.catalogue import KNOWN_TESTS, equivalent_check
from dq.model.checks import CHECK_TYPES
from dq.model.records import VERDICTS, Check, Graph, Outcome

# The keys of a set's share in JSON, which are also its columns in CSV.
GOOD_ROWS_KEYS = ("good_rows_percent", "good_rows_is_maximum")


class GoodRows(Struct, frozen=True, gc=False):
    """The share of good rows among those that a set of checks counted."""

    # Both are None if the share is unknown.
    percent: float | None = None
    # True if more rows may be bad: several checks found some in one table, or a check did not count its own.
    is_maximum: bool | None = None

    def as_json(self) -> dict[str, Any]:
        return dict(zip(GOOD_ROWS_KEYS, (self.percent, self.is_maximum), strict=True))


UNKNOWN = GoodRows()


def good_rows_percent(outcome: Outcome) -> float | None:
    """Return one check's share of good rows, or None unless it counted the rows judged and the bad ones."""
    rows, bad_rows = outcome.rows_scanned, outcome.failed_rows
    # A custom query can give any numbers.
    if rows is None or bad_rows is None or rows <= 0 or bad_rows < 0:
        return None
    return _percent(rows, bad_rows)


def good_rows(checks: Iterable[Check], graph: Graph) -> GoodRows:
    """Return the share of good rows of a set of checks. `graph` says which assets are the same table."""
    rows_by_asset: dict[str, int] = {}
    bad_rows_by_asset: dict[str, int] = {}
    is_maximum = False
    most_uncounted_failures = 0.0
    for check in checks:
        outcome = check.outcome
        rows, bad_rows = outcome.rows_scanned, outcome.failed_rows
        if rows is None or bad_rows is None or rows <= 0 or bad_rows < 0:
            # Most checks are passes without a failure, and skipping them here saves time.
            if (outcome.metric != 0 or outcome.result != "passed") and _may_hide_bad_rows(check):
                is_maximum = True
                most_uncounted_failures = max(most_uncounted_failures, _failure_count(outcome))
            continue
        # A check that is about no single asset has rows of its own.
        asset_id = check.asset or check.id
        if asset_id in graph.shared_tables:
            asset_id = graph.shared_tables[asset_id][0]
        if rows > rows_by_asset.get(asset_id, 0):
            rows_by_asset[asset_id] = rows
        if bad_rows:
            is_maximum = is_maximum or asset_id in bad_rows_by_asset
            bad_rows_by_asset[asset_id] = max(min(bad_rows, rows), bad_rows_by_asset.get(asset_id, 0))

    bad_row_count = sum(bad_rows_by_asset.values())
    # A share that leaves out the larger fault would look cleaner than the data is.
    if not rows_by_asset or most_uncounted_failures > bad_row_count:
        return UNKNOWN
    return GoodRows(_percent(sum(rows_by_asset.values()), bad_row_count), is_maximum)


def _percent(rows: int, bad_rows: int) -> float:
    """Round to two decimals, but give 100 only if no row is bad, and 0 only if all are."""
    if not bad_rows:
        return 100.0
    if bad_rows >= rows:
        return 0.0
    hundredths = (20_000 * (rows - bad_rows) + rows) // (2 * rows)
    return min(max(hundredths, 1), 9_999) / 100


def _may_hide_bad_rows(check: Check) -> bool:
    """Return whether a check that has no share of its own may have bad rows all the same."""
    outcome = check.outcome
    if outcome.result == "no_data":
        return False
    if outcome.result in VERDICTS and outcome.rows_scanned is not None and outcome.failed_rows is None:
        # It judged one total, such as a mean.
        return False
    return not _judges_whole_table(check.test)


def _failure_count(outcome: Outcome) -> float:
    """Return the failures that a check reported. One that reported none is taken to hide one."""
    dbt_count = outcome.metric if outcome.unit == "failures" else None
    return max(outcome.failed_rows or dbt_count or 1, 1)


@cache
def _judges_whole_table(test: str | None) -> bool:
    """Return whether a test is known to judge a table's age, size or shape, which makes no row bad."""
    # A custom query may count bad rows, and so may a singular test.
    if test is None or test == "dq.custom_query":
        return False
    if test in KNOWN_TESTS and KNOWN_TESTS[test].dimension == "timeliness":
        return True
    check_name = equivalent_check(test)
    return check_name is not None and not CHECK_TYPES[check_name].has_bad_rows
