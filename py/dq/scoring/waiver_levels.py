"""Records how bad an issue is when it is waived, and decides later whether it has got much worse."""

import math
from datetime import UTC, datetime, time, timedelta

from dq.config.waivers import WaivedLevel
from dq.model import words
from dq.model.records import ISSUE_STATUSES, Check, Outcome
from dq.scoring.growth import LARGE_GROWTH_SHARE, MIN_GROWTH_ROWS, describe_growth
from dq.scoring.problems import is_crossed

# The key under which a level holds an outcome's metric, by the metric's unit.
_METRIC_KEY_BY_UNIT = {
    "failures": "failures",
    "hours": "hours_old",
    "rows": "row_count",
    "columns": "changed_columns",
    "z": "z_score",
    "percent": "metric",
    "value": "metric",
}
_EMPTIED = "the table was emptied"


def level_of(check: Check) -> WaivedLevel | None:
    """Return how bad a check's issue is, or None if it is neither an issue nor an error."""
    outcome = check.outcome
    if check.emptied:
        return WaivedLevel("emptied")
    if check.status not in ISSUE_STATUSES:
        return WaivedLevel("error") if outcome.is_error else None
    figures: dict[str, float] = {}
    if outcome.failed_rows is not None:
        figures["bad_rows"] = outcome.failed_rows
    if outcome.bad_groups is not None:
        figures["bad_groups"] = outcome.bad_groups
    if figures and outcome.rows_scanned is not None:
        figures["rows_judged"] = outcome.rows_scanned
    if (key := _metric_key(outcome)) and outcome.metric is not None and math.isfinite(outcome.metric):
        rounded = round(outcome.metric, 1) if abs(outcome.metric) >= 10 else float(f"{outcome.metric:.3g}")
        figures[key] = int(rounded) if rounded == int(rounded) else rounded
    if (row_count := _row_count(outcome)) is not None:
        figures["row_count"] = row_count
    measured_on = outcome.measured_at.date() if outcome.measured_at and "hours_old" in figures else None
    return WaivedLevel(
        "warning" if check.status == "warning" else "failed", measured_on=measured_on, **figures
    )


def describe_worsening(check: Check, level: WaivedLevel) -> str | None:
    """Say how a check has got much worse than the level at which it was waived, or return None."""
    outcome = check.outcome
    # The level shows that the table had rows, so this needs no history.
    if check.emptied or (outcome.unfiltered and level.result != "error"):
        return None if level.result == "emptied" else _EMPTIED
    if check.status not in ISSUE_STATUSES:
        return None
    if outcome.bad_groups is None:
        is_emptied = level.row_count and _row_count(outcome) == 0
    else:
        # The row count is that of the worst group, which says nothing of the others.
        is_emptied = level.rows_judged and outcome.rows_scanned == 0
    if is_emptied:
        return _EMPTIED
    if level.result in ("error", "emptied"):
        waived_fault = "an error" if level.result == "error" else "an empty table"
        return f"it was for {waived_fault}, and the check {'warns' if check.status == 'warning' else 'fails'}"
    if level.result == "warning" and check.status == "failed":
        return "the warning became a failure"

    # `dbt test` gives only `failures` for another package's test, and `dq run` gives its rows too. With both
    # in the outcome, `describe_growth` compares like with like.
    waived_outcome = Outcome(
        outcome.result,
        rows_scanned=None if level.rows_judged is None else int(level.rows_judged),
        failed_rows=None if level.bad_rows is None else int(level.bad_rows),
        metric=level.failures,
        unit=None if level.failures is None else "failures",
        details=None if level.bad_groups is None else {"bad_groups": int(level.bad_groups)},
    )
    return describe_growth(outcome, waived_outcome) or _describe_worse_metric(outcome, level)


def _metric_key(outcome: Outcome) -> str | None:
    """Return the key for an outcome's metric, or None if the metric only repeats the bad rows."""
    if outcome.unit in ("rows", "percent") and outcome.failed_rows is not None:
        return None
    return _METRIC_KEY_BY_UNIT.get(outcome.unit or "")


def _row_count(outcome: Outcome) -> int | None:
    """Return the table's row count, if that is what the check judges against a bound or against its past."""
    details = outcome.details or {}
    row_count = details.get("actual") if details.get("metric") == "row_count" else None
    if _metric_key(outcome) == "row_count":
        row_count = outcome.metric
    return None if row_count is None else int(row_count)


def _describe_worse_metric(outcome: Outcome, level: WaivedLevel) -> str | None:
    key = _metric_key(outcome)
    waived_metric = getattr(level, key) if key and key != "failures" else None
    if key is None or waived_metric is None:
        return None
    if key == "hours_old":
        return _describe_worse_age(outcome, waived_metric, level)
    limit = next((limit for limit in outcome.limits if is_crossed(limit, outcome)), None)
    if outcome.metric is None or limit is None:
        return None

    # A metric is much worse once it has doubled or, if it is on its way to zero, halved.
    direction = 1 if limit.side == "above" else -1
    is_nearing_zero = direction * waived_metric < 0
    large_step = abs(waived_metric) / (2 if is_nearing_zero else 1) or abs(limit.value)
    if key == "row_count":
        large_step = max(large_step, MIN_GROWTH_ROWS)
    elif outcome.unit == "percent":
        large_step = min(large_step, 100 * LARGE_GROWTH_SHARE)
    step = direction * (outcome.metric - waived_metric)
    if step <= 0 or step < large_step:
        return None
    before, after = (words.number(metric, decimals=3) for metric in (waived_metric, outcome.metric))
    if key == "z_score":
        return f"the distance from the mean went from {before} to {after} standard deviations"
    return f"the {key.replace('_', ' ')} went from {before} to {after}"


def _describe_worse_age(outcome: Outcome, waived_hours: float, level: WaivedLevel) -> str | None:
    """Whoever waives a stopped load expects the table to age, so the time since then does not count."""
    if outcome.metric is None:
        return "no row has a usable load time any more"
    if level.measured_on is None or outcome.measured_at is None:
        return None
    time_since = outcome.measured_at - datetime.combine(level.measured_on, time(), UTC)
    expected_hours = waived_hours + max(0, time_since / timedelta(hours=1))
    if outcome.metric <= 2 * expected_hours:
        return None
    return (
        f"the newest row's age went from {words.age(waived_hours)} to {words.age(outcome.metric)}, "
        "far more than the time that has passed"
    )
