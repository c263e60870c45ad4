"""Whether a changed check may let through what it caught before.

A change counts as loosening unless it is known to be at least as strict.
"""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from dq.model import words
from dq.model.records import Check, Limit
from dq.scoring.problems import describe_limit

_THRESHOLDS = ("warning", "failure")
_UPPER_BOUNDS = ("max", "warn_max", "max_value")
_LOWER_BOUNDS = ("min", "warn_min", "min_value")
_HIGHER_IS_LOOSER = (
    *_THRESHOLDS,
    *_UPPER_BOUNDS,
    *("at_most", "interval", "tolerance", "tolerance_percent", "sigma_threshold", "anomaly_sensitivity"),
)
_LOWER_IS_LOOSER = (*_LOWER_BOUNDS, "at_least")
# Leaving one of these out is its strictest value.
_STRICTEST_WHEN_ABSENT = (
    *("config.where", "config.severity", "config.limit", "config.warn_if", "config.error_if"),
    *("evaluate", "filter", "row_condition", "to_where", "tolerance", "tolerance_percent"),
)
_LISTS_OF_ALLOWED_VALUES = {
    "dbt.accepted_values": "values",
    "dq.possible_values": "values",
    "dbt_expectations.expect_column_values_to_be_in_set": "value_set",
}
_LISTS_OF_FORBIDDEN_VALUES = {
    "dbt_utils.not_accepted_values": "values",
    "dbt_expectations.expect_column_values_to_not_be_in_set": "value_set",
}


class Terms(NamedTuple):
    """A check at one time."""

    test: str | None
    # None if they were not stored.
    settings: dict[str, str] | None
    # The thresholds that it was judged by. None if it did not run on these settings.
    limits: tuple[Limit, ...] | None
    # Where the settings are unknown, this shows whether they differ.
    version: str


def terms_of(check: Check, version: str) -> Terms:
    return Terms(check.test, check.settings, None if check.carried else check.outcome.limits or None, version)


def loosening(before: Terms, after: Terms) -> str | None:
    """Return the first change that may have loosened the check, in words, or None if there is none."""
    if before.test != after.test:
        return f"its test changed from {before.test} to {after.test}"
    # A monitor's own limits move with the data.
    old_limits = [limit for limit in before.limits or () if limit.unit != "z"]
    new_limits = after.limits if old_limits else None
    if new_limits is not None:
        for limit in old_limits:
            if not any(_is_as_strict(new_limit, limit) for new_limit in new_limits):
                now = ", ".join(map(describe_limit, new_limits))
                return f'its threshold changed from "{describe_limit(limit)}" to "{now}"'
    if before.settings is None or after.settings is None:
        was_tightened = new_limits is not None and new_limits != before.limits
        return None if before.version == after.version or was_tightened else "its settings changed"

    for name in sorted(before.settings.keys() | after.settings.keys()):
        old, new = before.settings.get(name), after.settings.get(name)
        is_settled = name in _THRESHOLDS and new_limits is not None
        if not is_settled and not _is_no_looser(name, old, new, after):
            return _describe(name, old, new)
    return None


def _is_as_strict(new: Limit, old: Limit) -> bool:
    if new.side != old.side or (old.result == "failed" and new.result != "failed"):
        return False
    if new.side == "below":
        return new.unit == old.unit and new.value >= old.value
    return (new.unit == old.unit or new.value == 0) and new.value <= old.value


def _is_no_looser(name: str, old: str | None, new: str | None, after: Terms) -> bool:
    if (old or "").split() == (new or "").split() or (name, new) == ("evaluate", "true"):
        return True
    if new is None:
        return name in _STRICTEST_WHEN_ABSENT
    if name == "config.limit":
        # A limit caps the count of failures, which matters only to a condition on that count.
        conditions = {"config.warn_if", "config.error_if"} & (after.settings or {}).keys()
        return new != "0" and not conditions
    if name in ("config.warn_if", "config.error_if"):
        old_count, new_count = _most_failures_allowed(old or ">0"), _most_failures_allowed(new)
        return old_count is not None and new_count is not None and new_count <= old_count
    if old is None:
        return name in (*_UPPER_BOUNDS, *_LOWER_BOUNDS) or (name == "failure" and new in ("0", "0%"))
    if name in _HIGHER_IS_LOOSER:
        return _is_at_most(new, old)
    if name in _LOWER_IS_LOOSER:
        return _is_at_most(old, new)
    if name == _LISTS_OF_ALLOWED_VALUES.get(after.test or ""):
        return _is_subset(new, old)
    return name == _LISTS_OF_FORBIDDEN_VALUES.get(after.test or "") and _is_subset(old, new)


def _most_failures_allowed(condition: str) -> int | None:
    match = re.fullmatch(r"(>=?|(?:!=|<>)(?=0$))(\d{1,18})", condition.replace(" ", ""))
    return int(match[2]) - (match[1] == ">=") if match else None


def _is_at_most(value: str, other: str) -> bool:
    """Compare two numbers, two shares or two dates. Return False if they are of different kinds."""
    with suppress(ValueError):
        number, other_number = float(value.rstrip("% ")), float(other.rstrip("% "))
        return number <= other_number and (("%" in value) == ("%" in other) or number == 0)
    dates = [text.strip("'") for text in (value, other)]
    return all(re.match(r"\d{4}-\d\d-\d\d", text) for text in dates) and dates[0] <= dates[1]


def _is_subset(values: str, others: str) -> bool:
    with suppress(ValueError):
        lists = json.loads(values), json.loads(others)
        if all(isinstance(listed, list) for listed in lists):
            return set(map(repr, lists[0])) <= set(map(repr, lists[1]))
    return False


def _describe(name: str, old: str | None, new: str | None) -> str:
    if name == "checksum":
        return "its SQL changed"
    name = name.removeprefix("config.")
    if old is None or new is None:
        return f"`{name}: {words.shorten(old or new or '', 60)}` was {'added' if old is None else 'removed'}"
    return f"`{name}` changed from {words.shorten(old, 40)} to {words.shorten(new, 40)}"
