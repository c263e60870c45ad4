"""Describes in plain words what a monitor found. A monitor compares a table with its past.

There are two: dq.historical_stability watches a metric, and dq.schema_compliance watches the columns.
"""

from collections.abc import Sequence
from typing import Any

from dq.model import words

MAX_COLUMNS_NAMED = 8
_MAX_DECIMALS = 6
_COUNTED_NOUNS = {
    "row_count": "row",
    "distinct_count": "distinct value",
    "unique_count": "unique value",
    "missing_count": "missing value",
}
_OTHER_METRICS = {"sum": "a sum of {}", "average": "an average of {}", "missing_percent": "{} missing"}


def describe_deviations(z_score: float, thresholds: Sequence[float] = ()) -> str:
    """Give a z-score's size, as in "20 standard deviations". It is never rounded onto a threshold."""
    amount = words.number(abs(z_score), thresholds)
    return f"{amount} standard deviation{'' if amount == '1' else 's'}"


def _describe_distance(z_score: float, thresholds: Sequence[float], centre: str) -> str:
    """Return words such as "20 standard deviations below the mean"."""
    if z_score == 0:
        return f"equal to {centre}"
    return f"{describe_deviations(z_score, thresholds)} {'below' if z_score < 0 else 'above'} {centre}"


def describe_details(details: dict[str, Any], thresholds: Sequence[float] = ()) -> str | None:
    """Describe the `details` of either monitor's outcome. Return None if nothing was measured.

    `thresholds` are the check's limits, in standard deviations.
    """
    if "bucket_start" in details or "unjudged_groups" in details:
        descriptions = [_describe_bucket(details, thresholds), _describe_groups(details)]
        return "; ".join(filter(None, descriptions)) or None
    if "lost_groups" in details:
        groups = words.count(details["groups"], "group")
        if lost_count := details["lost_groups"]:
            return f"{lost_count:,} of the {groups} of earlier runs {'is' if lost_count == 1 else 'are'} gone"
        return f"{_describe_stability(details, thresholds)}, for the {groups} together"
    return (
        _describe_stability(details, thresholds) if "actual" in details else _describe_schema_changes(details)
    )


def _describe_bucket(details: dict[str, Any], thresholds: Sequence[float]) -> str | None:
    """Describe the bucket that decided, as in "2030-01-05 had 120 rows, expected 950 to 1,050"."""
    actual, bucket, metric = details.get("actual"), details["bucket"], details["metric"]
    if actual is not None:
        decimals = _decimals_to_show(details.get("standard_deviation") or abs(actual) / 100 or 1)
        if metric.endswith("_count"):
            decimals = 0
        unit = "%" if metric == "missing_percent" else ""

        def figure(name: str) -> str:
            return words.number(details[name], [actual] if name != "actual" else [], decimals) + unit

        noun = _COUNTED_NOUNS.get(metric)
        finding = words.count(actual, noun) if noun else _OTHER_METRICS[metric].format(figure("actual"))
        if "expected_min" in details:
            finding += f", expected {figure('expected_min')} to {figure('expected_max')}"
    elif "z_score" in details:
        distance = _describe_distance(details["z_score"], thresholds, "the expected one")
        finding = f"its {metric} {distance} (the figures are withheld, as some {bucket}s have only one value)"
    else:
        return None
    name = {"hour": "the hour from ", "week": "the week of "}.get(bucket, "") + details["bucket_start"]
    description = f"{name} had {finding}"
    if "groups" in details:
        description = f"in the worst group, {description}"
    if details.get("is_earlier_bucket"):
        description += f" (an earlier {bucket}, so it only warns)"
    if empty_buckets := details.get("empty_buckets"):
        description += f"; the last {words.count(empty_buckets, bucket)} have few or no rows"
    return description


def _describe_groups(details: dict[str, Any]) -> str | None:
    if "groups" not in details or "z_score" not in details:
        return None
    bad_groups = details["bad_groups"]
    verb = "is" if bad_groups == 1 else "are"
    at_least = "at least " if bad_groups and details["bad_groups_is_minimum"] else ""
    description = f"{at_least}{bad_groups:,} of {words.count(details['groups'], 'group')} {verb} unusual"
    if unjudged_groups := details["unjudged_groups"]:
        description += f" ({unjudged_groups:,} not checked)"
    return description


def _describe_stability(details: dict[str, Any], thresholds: Sequence[float]) -> str | None:
    if details["actual"] is None:
        return None
    standard_deviation = details.get("standard_deviation")
    # Show enough decimals to see one standard deviation, or else 1% of the value.
    decimals = _decimals_to_show(standard_deviation or abs(details["actual"]) / 100)

    def figure(name: str) -> str:
        return words.number(details[name], decimals=decimals)

    actual = f"the {str(details.get('metric')).replace('_', ' ')} is {figure('actual')}"
    if standard_deviation is None:
        return actual
    expected = f"{figure('expected_min')} to {figure('expected_max')}"
    return f"{actual}, expected {expected} ({_describe_distance(details['z_score'], thresholds, 'the mean')})"


def _decimals_to_show(difference: float) -> int:
    """Return how many decimals it takes to tell apart two figures that differ by this much."""
    for decimals in range(_MAX_DECIMALS):
        if difference * 10**decimals >= 1:
            return decimals
    return _MAX_DECIMALS


def _describe_schema_changes(details: dict[str, Any]) -> str:
    descriptions = []
    for kind in ("removed", "retyped", "added"):
        columns = [
            change["column"] + (f" ({change['was']} to {change['now']})" if kind == "retyped" else "")
            for change in details.get(kind, ())
        ]
        if columns:
            unnamed_count = len(columns) - MAX_COLUMNS_NAMED
            ending = f" and {unnamed_count:,} more" if unnamed_count > 0 else ""
            descriptions.append(f"{kind}: {', '.join(columns[:MAX_COLUMNS_NAMED])}{ending}")
    return "; ".join(descriptions) or "the columns are the accepted ones"
