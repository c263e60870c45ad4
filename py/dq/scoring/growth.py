"""Decides whether an issue that is already known has grown enough to need attention again."""

from msgspec.structs import replace

from dq.model.records import Outcome
from dq.scoring.problems import describe_measurement

# A known issue is expected to keep its share of bad rows. It has grown if it has at least MIN_GROWTH_ROWS
# more than expected, and that excess is large: it doubles the bad rows, or it is LARGE_GROWTH_SHARE of all
# the rows judged.
MIN_GROWTH_ROWS = 5
LARGE_GROWTH_SHARE = 0.25
# An issue has also grown if it has spread to this many times as many groups.
GROUP_GROWTH_FACTOR = 1.25


def describe_growth(outcome: Outcome, old_outcome: Outcome) -> str | None:
    """Say how much an issue has grown since an earlier outcome, or return None if not enough to matter."""
    bad_groups, old_bad_groups = outcome.bad_groups, old_outcome.bad_groups
    if bad_groups and old_bad_groups is not None and bad_groups >= GROUP_GROWTH_FACTOR * old_bad_groups:
        return f"its bad groups went from {old_bad_groups:,} to {bad_groups:,}"
    outcome, old_outcome = _comparable_outcomes(outcome, old_outcome)
    bad_rows, old_bad_rows = _failure_count(outcome), _failure_count(old_outcome)
    if bad_rows is None or old_bad_rows is None:
        return None
    rows, old_rows = outcome.rows_scanned, old_outcome.rows_scanned
    # A table that has doubled may have twice the bad rows.
    expected_bad_rows = old_bad_rows * rows / old_rows if rows and old_rows else old_bad_rows
    excess = bad_rows - expected_bad_rows
    is_large = bad_rows >= 2 * expected_bad_rows or (rows and excess >= LARGE_GROWTH_SHARE * rows)
    if is_large and excess >= MIN_GROWTH_ROWS:
        before, after = (describe_measurement(replace(side, details=None)) for side in (old_outcome, outcome))
        return f"it grew from {before} to {after}"
    return None


def _comparable_outcomes(outcome: Outcome, old_outcome: Outcome) -> tuple[Outcome, Outcome]:
    """Return both outcomes, with the row counts of another package's test only if both runs have them."""
    if outcome.unit == old_outcome.unit == "failures" and None in (
        outcome.failed_rows,
        old_outcome.failed_rows,
    ):
        return (
            replace(outcome, rows_scanned=None, failed_rows=None),
            replace(old_outcome, rows_scanned=None, failed_rows=None),
        )
    return outcome, old_outcome


def _failure_count(outcome: Outcome) -> float | None:
    if outcome.failed_rows is None and outcome.unit == "failures":
        return outcome.metric
    return outcome.failed_rows
