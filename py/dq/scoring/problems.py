"""What a check is called and what it found, in plain words."""

import re
from typing import Any

from dq.model import words
from dq.model.catalogue import KNOWN_TESTS
from dq.model.identity import is_generated
from dq.model.records import ISSUES, Check, Definition, Limit, Outcome
from dq.scoring import monitors

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def label(check: Check | Definition) -> str:
    """The name that the user gave, or the test's type: dbt's own names spell out every argument."""
    if check.test is None:
        return words.shorten(check.name, 60)
    package, _, test = check.test.partition(".")
    if not is_generated(check.name, check.test):
        return words.shorten(check.name, 60)
    return words.shorten(check.test if package == "dq" else test, 60)


def full_label(check: Definition) -> str:
    place = ".".join(filter(None, [check.asset_label, check.column]))
    return f"{place} {label(check)}".lstrip()


def problem(check: Check) -> str:
    """What is wrong with a check that warned or failed, and the threshold that it passed."""
    if check.emptied:
        return "it had rows to judge, and now has none"
    if check.outcome.unit == "columns" and (changes := measurement(check.outcome)):
        return changes
    if check.test == "dq.freshness" and check.outcome.metric is None and check.outcome.rows_scanned:
        return "every value is over a day in the future, so no row shows a recent load"
    return "; ".join(filter(None, [_fault(check), _threshold(check.outcome)]))


def unjudged_since(check: Check) -> str | None:
    """For an issue from an earlier run: when it was last judged, and why it was not since."""
    if check.attempt is None:
        return None
    where = {None: "", "": " on the default target"}.get(
        check.other_target, f" with --target {check.other_target}"
    )
    return f"last judged {check.outcome.measured_at:%Y-%m-%d}{where}; since then: {check.attempt.reason}"


def finding(check: Check) -> str:
    """The problem, or else the reason, the measurement and its limits. It can be empty."""
    outcome = check.outcome
    if check.status in ISSUES:
        return "; ".join(filter(None, [problem(check), unjudged_since(check)]))
    measured = measurement(outcome) if outcome.unit != "failures" else None
    if measured and outcome.failed_rows is not None:
        measured += " bad"
    limits = map(describe_limit, outcome.limits if measured and outcome.unit != "columns" else ())
    return "; ".join(filter(None, [outcome.reason, measured, *limits]))


def measurement(outcome: Outcome) -> str | None:
    """What was measured, whatever the verdict."""
    if outcome.details:
        return monitors.describe(outcome.details)
    if outcome.failed_rows is not None:
        return _rows(outcome) if outcome.rows_scanned != 0 else None
    if outcome.metric is None:
        return None
    if outcome.unit in ("value", "percent"):
        return f"metric {words.number(outcome.metric, decimals=3)}"
    if outcome.unit == "hours":
        hours = words.number(outcome.metric, [limit.value for limit in outcome.limits])
        return f"{hours} {'hour' if hours == '1' else 'hours'} old"
    return words.count(outcome.metric, "row" if outcome.unit == "rows" else "failure")


def _rows(outcome: Outcome) -> str:
    bad, judged = outcome.failed_rows or 0, outcome.rows_scanned
    if not judged:
        return words.count(bad, "row")
    shares = [limit.value for limit in outcome.limits if limit.unit == "percent"]
    return f"{bad:,} of {words.count(judged, 'row')} ({words.percent(100 * bad / judged, shares)})"


def _fault(check: Check) -> str:
    outcome = check.outcome
    known = KNOWN_TESTS.get(check.test or "")
    measured = measurement(outcome)
    if outcome.details and measured:
        return measured
    if check.test == "dq.custom_query" and outcome.metric is not None:
        value = words.number(outcome.metric, [limit.value for limit in outcome.limits], decimals=3)
        return f"the metric is {value}" + (f", with {_rows(outcome)} bad" if outcome.failed_rows else "")
    if outcome.unit == "hours" and measured:
        return f"the newest row is {measured}"
    if outcome.unit == "hours" and outcome.rows_scanned is None and check.asset == check.id:
        return "no row has a load time"
    if outcome.unit == "rows" and outcome.failed_rows is None and measured:
        return f"the table has {measured}"

    def counted(noun: str) -> str:
        if outcome.failed_rows is not None:
            return _rows(outcome)
        if outcome.metric is None:
            return f"some {noun}s"
        return ("at least " if outcome.capped else "") + words.count(outcome.metric, noun)

    if known:
        fills = {
            "n": counted("row"),
            "values": counted("distinct value"),
            "parent": " in " + words.shorten(check.parent, 60) if check.parent else "",
            "bounds": _bounds(check.arguments),
            **{name: words.shorten(str(check.arguments.get(name, name)), 30) for name in ("type", "class")},
            "expression": _expression(check.arguments),
        }
        fault = _PLACEHOLDER.sub(lambda match: fills[match[1]], known.fault)
        if "{n}" in known.fault or "{values}" in known.fault:
            return fault
    elif description := words.shorten(" ".join(check.description.split()).rstrip("."), 120):
        fault = f'"{description}" does not hold'
    else:
        return f"its query found {counted('failure')}"
    return f"{fault} ({counted('failure')})" if measured else fault


def _bounds(arguments: dict[str, Any]) -> str:
    low, high = (arguments.get(end, arguments.get(end + "_value")) for end in ("min", "max"))
    if low is None and high is None:
        return "out of range"
    if arguments.get("inclusive") is False or arguments.get("strictly") is True:
        sides = [f"{side} {end}" for side, end in (("above", low), ("below", high)) if end is not None]
        return words.shorten("not " + " and ".join(sides), 70)
    text = f"below {low}" if high is None else f"above {high}" if low is None else f"outside {low} to {high}"
    return words.shorten(text, 70)


def _expression(arguments: dict[str, Any]) -> str:
    expression = " ".join(str(arguments.get("expression") or "").split())
    return ": " + words.shorten(expression, 80) if expression else ""


def _threshold(outcome: Outcome) -> str:
    if outcome.condition:
        return (
            f"{'fails' if outcome.result == 'failed' else 'warns'} if {words.shorten(outcome.condition, 40)}"
        )
    breached = [limit for limit in outcome.limits if _is_breached(limit, outcome)]
    limits = breached[:1] or [limit for limit in outcome.limits if limit.result == outcome.result]
    limits = limits or list(outcome.limits)
    if not limits or (outcome.failed_rows and limits[0] == Limit("failed", "above", 0, "rows")):
        return "none allowed" if outcome.metric or outcome.failed_rows else ""
    # With dbt's `severity: warn` or --warn-error, the result is not the limit's own.
    return " or ".join(describe_limit(limit, outcome.result) for limit in limits)


def _is_breached(limit: Limit, outcome: Outcome) -> bool:
    value = outcome.metric
    if limit.unit != outcome.unit and outcome.failed_rows is not None and outcome.rows_scanned:
        value = outcome.failed_rows * (100 / outcome.rows_scanned if limit.unit == "percent" else 1)
    return value is not None and (value > limit.value if limit.side == "above" else value < limit.value)


def describe_limit(limit: Limit, result: str | None = None) -> str:
    verb = "fails" if (result or limit.result) == "failed" else "warns"
    if limit.value == 0 and limit.side == "above" and limit.unit in ("rows", "percent", "columns"):
        return f"{verb} on any"
    if limit.unit == "percent":
        amount = words.percent(limit.value, [limit.value])
    elif limit.unit == "value":
        amount = words.number(limit.value, [limit.value])
    elif limit.unit == "z":
        amount = f"z {words.number(limit.value, [limit.value])}"
    elif limit.unit == "hours":
        amount = words.count(round(limit.value, 4), "hour")
    else:
        amount = words.count(limit.value, "row")
    return f"{verb} {limit.side} {amount}"
