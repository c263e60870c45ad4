"""Describes the groups of a check with `group_by`. A monitor's groups are described in monitors.py.

The outcome's `details` hold the columns and the counts that macros/kernel/groups.sql gives, and never a
group's name. On an ephemeral model they hold only the columns.
"""

from dq.model import words
from dq.model.records import Limit, Outcome

# A percentage above 0 applies only to a group with this many bad rows, or this many rows.
MIN_BAD_ROWS = 5
MIN_ROWS = 100


def is_grouped(outcome: Outcome) -> bool:
    return outcome.unit != "z" and "group_by" in (outcome.details or {})


def describe_groups(outcome: Outcome) -> str:
    """Return words such as "1 of 12 groups by country is over the limit, the worst at 16%"."""
    details = outcome.details or {}
    by_columns = "by " + words.shorten(", ".join(details["group_by"]), 60)
    if outcome.bad_groups is None:
        return f"judged in groups {by_columns}"
    if not details["groups"]:
        return f"there are no groups {by_columns}"
    groups = f"{words.count(details['groups'], 'group')} {by_columns}"
    worst = _describe_worst_group(outcome)
    if empty_count := details.get("empty_groups"):
        worst += f"; {empty_count:,} more had nothing to judge"
    if outcome.bad_groups:
        verb = "is" if outcome.bad_groups == 1 else "are"
        fault = "out of bounds" if _is_row_count(outcome) else "over the limit"
        lost_count = details.get("lost_groups")
        lost = f"; the table has {lost_count:,} fewer than in earlier runs" if lost_count else ""
        return f"{outcome.bad_groups:,} of {groups} {verb} {fault}{worst}{lost}"
    if any(is_table_over(limit, outcome) for limit in outcome.limits):
        return f"the table as a whole is over the limit, in {groups}"
    return groups + worst


def _is_row_count(outcome: Outcome) -> bool:
    return outcome.unit == "rows" and outcome.failed_rows is None


def _describe_worst_group(outcome: Outcome) -> str:
    details = outcome.details or {}
    bounds = [limit.value for limit in outcome.limits if limit.unit == outcome.unit]
    if outcome.unit == "hours":
        if outcome.metric is None:
            return ", the worst with no usable load time"
        hours = words.number(outcome.metric, bounds)
        return f", the worst {hours} {'hour' if hours == '1' else 'hours'} old"
    if _is_row_count(outcome):
        has_lower_bound = any(limit.side == "below" for limit in outcome.limits)
        which = "worst" if outcome.bad_groups else "smallest" if has_lower_bound else "largest"
        return f", the {which} with {words.count(outcome.metric or 0, 'row')}"
    if not (bad_rows := details.get("worst_failed_rows")):
        return ""
    if outcome.unit == "percent":
        return f", the worst at {words.percent(100 * bad_rows / details['worst_rows_scanned'], bounds)}"
    return f", the worst with {words.count(bad_rows, 'bad row')}"


def is_table_over(limit: Limit, outcome: Outcome) -> bool:
    """Return whether the table's totals are over a limit. Only a percentage applies to them."""
    if limit.unit != "percent" or not outcome.rows_scanned:
        return False
    return 100 * (outcome.failed_rows or 0) > limit.value * outcome.rows_scanned


def is_worst_group_over(limit: Limit, outcome: Outcome) -> bool:
    """Return whether the worst group of a check that counts bad rows is over a limit."""
    details = outcome.details or {}
    bad_rows: int = details.get("worst_failed_rows", 0)
    rows: int = details.get("worst_rows_scanned", 0)
    if limit.unit != "percent" or limit.value == 0:
        return bad_rows > limit.value
    return (bad_rows >= MIN_BAD_ROWS or rows >= MIN_ROWS) and 100 * bad_rows > limit.value * rows
