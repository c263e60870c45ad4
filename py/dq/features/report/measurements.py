"""What a check's charts draw: each day's metric against that day's thresholds, and a monitor's range."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from dq.features.report.packing import rounded
from dq.model.records import Limit, Outcome
from dq.scoring.problems import describe_limit


class Measurement(NamedTuple):
    """The number that a check measured, and the limits that it was judged by."""

    metric: float
    unit: str | None
    limits: tuple[Limit, ...]
    # The rows by which a limit in rows converts to percent, and back. It is 0 if none does.
    row_count: int


def measurement_of(outcome: Outcome) -> Measurement | None:
    if outcome.metric is None:
        return None
    # A group's metric does not convert by the rows of the whole table.
    row_count = (outcome.rows_scanned or 0) if outcome.bad_groups is None else 0
    return Measurement(outcome.metric, outcome.unit, _shared(outcome.limits), row_count)


@lru_cache(maxsize=1024)
def _shared(limits: tuple[Limit, ...]) -> tuple[Limit, ...]:
    """Return one object for equal limits, as most checks have the same ones on every day."""
    return limits


def thresholds(measurement: Measurement | None) -> list[dict[str, object]]:
    """Return the limits that can be given in the metric's unit."""
    if measurement is None:
        return []
    _, unit, limits, row_count = measurement
    factors = {unit: 1.0}
    if row_count and unit == "rows":
        factors["percent"] = row_count / 100
    if row_count and unit == "percent":
        factors["rows"] = 100 / row_count
    return [
        {
            "result": limit.result,
            "value": rounded(limit.value * factors[limit.unit]),
            "words": describe_limit(limit),
        }
        for limit in limits
        if limit.unit in factors
    ]


def daily_chart(measurements: Sequence[Measurement | None]) -> dict[str, object] | None:
    """Return the metric of each day, and the thresholds from each day on which they changed.

    A metric in another unit than the newest one is left out. Return None if fewer than two are left.
    """
    unit = next((measurement.unit for measurement in reversed(measurements) if measurement), None)
    metrics: list[float | None] = [None] * len(measurements)
    threshold_changes = []
    previous: Measurement | None = None
    for day, measurement in enumerate(measurements):
        if measurement and measurement.unit == unit:
            metrics[day] = rounded(measurement.metric)
            if previous is None or not _has_same_thresholds(measurement, previous):
                threshold_changes.append([day, thresholds(measurement)])
            previous = measurement
    if len(metrics) - metrics.count(None) < 2:
        return None
    return {"unit": unit, "metrics": metrics, "thresholdChanges": threshold_changes}


def _has_same_thresholds(first: Measurement, second: Measurement) -> bool:
    if first.limits != second.limits:
        return False
    return first.row_count == second.row_count or all(
        limit.unit == first.unit or limit.value == 0 for limit in first.limits
    )


def monitor_chart(outcome: Outcome) -> dict[str, Any] | None:
    """Return a monitor's values, each with the range that it was expected in, or None if it has none."""
    details = outcome.details or {}
    points = [
        [bucket["start"], *(rounded(bucket.get(name)) for name in ("value", "expected_min", "expected_max"))]
        for bucket in details.get("buckets") or ()
    ]
    if all(value is None for _, value, _, _ in points):
        return None
    return {
        "metric": details["metric"].replace("_", " "),
        "bucket": details["bucket"],
        "isWorstGroup": "unjudged_groups" in details,
        "points": points,
    }
