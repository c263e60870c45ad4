"""Withholds the figures that dq's commands show, but that could be a row's value, even a personal one."""

from msgspec.structs import replace

from dq.model.catalogue import KNOWN_TESTS
from dq.model.records import Check, Outcome


def may_hold_value(check: Check) -> bool:
    """Return whether the user's SQL computes the check's metric, which could then be `max(salary)`."""
    has_own_count = "config.fail_calc" in check.settings and check.test not in KNOWN_TESTS
    return check.test == "dq.custom_query" or has_own_count


def shown_outcome(check: Check, outcome: Outcome) -> Outcome:
    """Return one of the check's outcomes, without any figure that may be a value."""
    if not may_hold_value(check):
        return outcome
    failed_rows = outcome.failed_rows if check.test == "dq.custom_query" else None
    return replace(outcome, metric=None, failed_rows=failed_rows)
