"""Says in plain words what a check is called and what it found.

An issue is a check that warned, failed or is emptied (it had rows to judge and has none). Its *problem* is
its *fault*, such as "no value in 3 rows", followed by the *limit* that it crossed, such as "fails above 1%".
"""

import re
from collections.abc import Callable
from typing import Any

from dq.model import words
from dq.model.catalogue import KNOWN_TESTS
from dq.model.identity import is_generated_name
from dq.model.records import ISSUE_STATUSES, Check, Definition, Limit, Outcome
from dq.scoring import groups, monitors

MAX_LABEL_LENGTH = 60

# The faults in model/catalogue.py and model/checks.py have placeholders such as {n}.
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_NO_BAD_ROW_ALLOWED = Limit("failed", "above", 0, "rows")


def label(check: Check | Definition) -> str:
    """Return the name that the user gave the check, or else its type.

    The names that dbt generates spell out every argument, so they are too long to show.
    """
    if check.test is None or not is_generated_name(check.name, check.test):
        return words.shorten(check.name, MAX_LABEL_LENGTH)
    package, _, test_name = check.test.partition(".")
    return words.shorten(check.test if package == "dq" else test_name, MAX_LABEL_LENGTH)


def full_label(check: Definition) -> str:
    """Return the check's label after its asset and column, such as "orders.id unique"."""
    asset_and_column = ".".join(filter(None, [check.asset_label, check.column]))
    return f"{asset_and_column} {label(check)}".lstrip()


def describe_problem(check: Check) -> str:
    """Say what is wrong with a check that is an issue, and which threshold it crossed."""
    return _name_business_hours(check, _describe_problem(check))


def _name_business_hours(check: Check, description: str) -> str:
    """Write "3 business hours" for "3 hours" if the check leaves some days out of an age."""
    if check.test != "dq.freshness":
        return description
    has_days_off = str(check.arguments.get("business_days")).lower() not in ("none", "false", "no")
    if has_days_off or check.arguments.get("exclude_dates"):
        return re.sub(r"(?<=\d) hour", " business hour", description)
    return description


def _describe_problem(check: Check) -> str:
    if check.emptied:
        return "it had rows to judge, and now has none"
    if check.outcome.unit == "columns" and (schema_changes := describe_measurement(check.outcome)):
        return schema_changes
    if groups.is_grouped(check.outcome):
        return "; ".join(
            filter(None, [_describe_fault_in_groups(check), _describe_crossed_threshold(check.outcome)])
        )
    if check.test == "dq.freshness" and check.outcome.metric is None and check.outcome.rows_scanned:
        return "every value is over a day in the future, so no row shows a recent load"
    return "; ".join(filter(None, [_describe_fault(check), _describe_crossed_threshold(check.outcome)]))


def _describe_last_attempt(check: Check) -> str | None:
    """Say when an issue from an earlier run was last judged, and why it has not been judged since."""
    if check.attempt is None:
        return None
    if check.other_target is None:
        target = ""
    elif check.other_target:
        target = f" with --target {check.other_target}"
    else:
        target = " on the default target"
    return f"last checked {check.outcome.measured_at:%Y-%m-%d}{target}; since then: {check.attempt.reason}"


def describe_result(check: Check) -> str:
    """Describe any check's result, or return "" if there is nothing to say.

    For an issue, that is its problem. For any other check, it is the reason, the measurement and the limits.
    """
    outcome = check.outcome
    if check.status in ISSUE_STATUSES:
        return "; ".join(filter(None, [describe_problem(check), _describe_last_attempt(check)]))
    has_only_dbts_count = outcome.unit == "failures" and outcome.failed_rows is None
    measured = None if has_only_dbts_count else describe_measurement(outcome)
    if measured and outcome.failed_rows is not None:
        measured += " bad"
        if groups.is_grouped(outcome):
            measured += f"; {groups.describe_groups(outcome)}"
    limits = outcome.limits if measured and outcome.unit != "columns" else ()
    description = "; ".join(filter(None, [outcome.reason, measured, *map(describe_limit, limits)]))
    return _name_business_hours(check, description)


def describe_measurement(outcome: Outcome) -> str | None:
    """Say what was measured, whatever the verdict, such as "3 of 100 rows (3%)". Return None for nothing."""
    if groups.is_grouped(outcome):
        if outcome.failed_rows is None:
            return groups.describe_groups(outcome) if outcome.bad_groups is not None else None
    elif outcome.details:
        return monitors.describe_details(outcome.details, [limit.value for limit in outcome.limits])
    if outcome.failed_rows is not None:
        return _describe_failed_rows(outcome) if outcome.rows_scanned != 0 else None
    if outcome.metric is None:
        return None
    if outcome.unit in ("value", "percent"):
        return f"metric {words.number(outcome.metric, decimals=3)}"
    if outcome.unit == "hours":
        hours = words.number(outcome.metric, [limit.value for limit in outcome.limits])
        return f"{hours} {'hour' if hours == '1' else 'hours'} old"
    return words.count(outcome.metric, "row" if outcome.unit == "rows" else "failure")


def _describe_failed_rows(outcome: Outcome) -> str:
    failed_rows = outcome.failed_rows or 0
    if not outcome.rows_scanned:
        return words.count(failed_rows, "row")
    percent_limits = [limit.value for limit in outcome.limits if limit.unit == "percent"]
    share = words.percent(100 * failed_rows / outcome.rows_scanned, percent_limits)
    rows = f"{failed_rows:,} of {words.count(outcome.rows_scanned, 'row')}"
    # Beside a bad group's share, that of the whole table would only distract.
    return rows if outcome.bad_groups else f"{rows} ({share})"


def _describe_fault_in_groups(check: Check) -> str:
    """Say what a check with `group_by` found in the table, and then in its groups."""
    outcome = check.outcome
    if outcome.failed_rows is None and outcome.bad_groups is not None:
        return groups.describe_groups(outcome)
    return f"{_describe_fault(check)}; {groups.describe_groups(outcome)}"


def _describe_fault(check: Check) -> str:
    """Say what a check that warned or failed found in the data."""
    outcome = check.outcome
    known_test = KNOWN_TESTS.get(check.test or "")
    if known_test and "{n}" in known_test.fault and outcome.failed_rows is not None and not outcome.details:
        # This is the commonest case, and it needs none of the work below.
        return _fill_placeholders(known_test.fault, check)
    measured = describe_measurement(outcome)
    if outcome.details and measured and not groups.is_grouped(outcome):
        return measured
    if check.test == "dq.custom_query" and outcome.metric is not None:
        metric = words.number(outcome.metric, [limit.value for limit in outcome.limits], decimals=3)
        bad_rows = f", with {_describe_failed_rows(outcome)} bad" if outcome.failed_rows else ""
        return f"the metric is {metric}{bad_rows}"
    if outcome.unit == "hours" and measured:
        return f"the newest row is {measured}"
    # A source's freshness rule has the id of the source itself.
    is_source_freshness = check.id == check.asset
    if is_source_freshness and outcome.unit == "hours" and outcome.rows_scanned is None:
        return "no row has a load time"
    if outcome.unit == "rows" and outcome.failed_rows is None and measured:
        return f"the table has {measured}"

    if known_test:
        fault = _fill_placeholders(known_test.fault, check)
        if "{n}" in known_test.fault:
            # The text includes the count already.
            return fault
    elif description := words.shorten(" ".join(check.description.split()).rstrip("."), 120):
        fault = f'"{description}" does not hold'
    else:
        return f"its query found {_count_bad_rows(outcome, 'failure')}"
    if outcome.unit == "failures" and outcome.failed_rows:
        return f"{fault}, in {_describe_failed_rows(outcome)}"
    if not measured or (known_test and "{values}" in known_test.fault):
        return fault
    return f"{fault} ({_count_bad_rows(outcome, 'failure')})"


def _count_bad_rows(outcome: Outcome, noun: str) -> str:
    """Say how many rows failed if that is known, and otherwise give dbt's count with this noun."""
    return _count_failures(outcome, noun) if outcome.failed_rows is None else _describe_failed_rows(outcome)


def _count_failures(outcome: Outcome, noun: str) -> str:
    """Give dbt's count with this noun."""
    if outcome.metric is None:
        return f"some {noun}s"
    return ("at least " if outcome.capped else "") + words.count(outcome.metric, noun)


# How to fill in each placeholder. They are functions, because a fault has few of them and each takes time.
_PLACEHOLDER_WORDS: dict[str, Callable[[Check], str]] = {
    "n": lambda check: _count_bad_rows(check.outcome, "row"),
    "values": lambda check: _count_failures(check.outcome, "distinct value"),
    "parent": lambda check: " in " + words.shorten(check.parent, 60) if check.parent else "",
    "bounds": lambda check: _describe_bounds(check.arguments),
    "type": lambda check: words.shorten(str(check.arguments.get("type", "type")), 30),
    "class": lambda check: words.shorten(str(check.arguments.get("class", "class")), 30),
    "expression": lambda check: _describe_expression(check.arguments),
}


def _fill_placeholders(template: str, check: Check) -> str:
    return _PLACEHOLDER.sub(lambda match: _PLACEHOLDER_WORDS[match[1]](check), template)


def _describe_bounds(arguments: dict[str, Any]) -> str:
    """Say where the bad values of a range check lie, such as "outside 1 to 5"."""
    low = arguments.get("min", arguments.get("min_value"))
    high = arguments.get("max", arguments.get("max_value"))
    if low is None and high is None:
        return "out of range"
    if arguments.get("inclusive") is False or arguments.get("strictly") is True:
        sides = [f"{side} {bound}" for side, bound in (("above", low), ("below", high)) if bound is not None]
        description = "not " + " and ".join(sides)
    elif high is None:
        description = f"below {low}"
    elif low is None:
        description = f"above {high}"
    else:
        description = f"outside {low} to {high}"
    return words.shorten(description, 70)


def _describe_expression(arguments: dict[str, Any]) -> str:
    expression = " ".join(str(arguments.get("expression") or "").split())
    return ": " + words.shorten(expression, 80) if expression else ""


def _describe_crossed_threshold(outcome: Outcome) -> str:
    if outcome.condition:
        verb = "fails" if outcome.result == "failed" else "warns"
        return f"{verb} if {words.shorten(outcome.condition, 40)}"
    # Name the first limit that was crossed, else those that give this result, else all of them.
    crossed_limits = [limit for limit in outcome.limits if is_crossed(limit, outcome)]
    # A monitor also fails for a lost group or a feed that has stopped, whatever its z-score.
    # An earlier bucket only warns, whichever limit it crossed, and its description says so.
    if outcome.unit == "z" and (not crossed_limits or (outcome.details or {}).get("is_earlier_bucket")):
        return ""
    limits = (
        crossed_limits[:1]
        or [limit for limit in outcome.limits if limit.result == outcome.result]
        or list(outcome.limits)
    )
    if not limits or (outcome.failed_rows and limits[0] == _NO_BAD_ROW_ALLOWED):
        return "none allowed" if outcome.metric or outcome.failed_rows else ""
    # With dbt's `severity: warn` or --warn-error, the check's result differs from the limit's.
    return " or ".join(describe_limit(limit, outcome.result) for limit in limits)


def is_crossed(limit: Limit, outcome: Outcome) -> bool:
    if groups.is_grouped(outcome) and outcome.failed_rows is not None:
        return groups.is_worst_group_over(limit, outcome) or groups.is_table_over(limit, outcome)
    metric = outcome.metric
    if limit.unit != outcome.unit and outcome.failed_rows is not None and outcome.rows_scanned:
        # One check can have a limit in rows and another in percent.
        metric = outcome.failed_rows
        if limit.unit == "percent":
            metric *= 100 / outcome.rows_scanned
    return metric is not None and (metric > limit.value if limit.side == "above" else metric < limit.value)


def describe_limit(limit: Limit, result: str | None = None) -> str:
    """Return words such as "fails above 5%". If given, `result` picks the verb instead of the limit."""
    verb = "fails" if (result or limit.result) == "failed" else "warns"
    if limit.value == 0 and limit.side == "above" and limit.unit in ("rows", "percent", "columns"):
        return f"{verb} on any"
    if limit.unit == "z":
        return f"{verb} beyond {monitors.describe_deviations(limit.value, [limit.value])}"
    if limit.unit == "percent":
        amount = words.percent(limit.value, [limit.value])
    elif limit.unit == "value":
        amount = words.number(limit.value, [limit.value])
    elif limit.unit == "hours":
        amount = words.count(round(limit.value, 4), "hour")
    else:
        amount = words.count(limit.value, "row")
    return f"{verb} {limit.side} {amount}"
