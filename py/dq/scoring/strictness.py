"""Decides whether a changed check may let through what it caught before.

A change counts as loosening unless it is known to be at least as strict.
"""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from dq.model import words
from dq.model.identity import NOT_IDENTIFYING_BY_TEST
from dq.model.records import Check, Limit
from dq.scoring.problems import describe_limit

# The constants below hold keys of `Check.settings`. A key is the name of one of the test's arguments, or
# "config." and the name of a dbt config.
_THRESHOLDS = ("warning", "failure")
_UPPER_BOUNDS = ("max", "warn_max", "max_value")
_LOWER_BOUNDS = ("min", "warn_min", "min_value")
_HIGHER_IS_LOOSER = (
    *_THRESHOLDS,
    *_UPPER_BOUNDS,
    *("at_most", "interval", "tolerance", "tolerance_percent", "sigma_threshold", "anomaly_sensitivity"),
)
_LOWER_IS_LOOSER = (*_LOWER_BOUNDS, "at_least")
# A check is at its strictest when it does not have these settings.
_STRICTEST_WHEN_ABSENT = (
    *("config.where", "config.severity", "config.limit", "config.warn_if", "config.error_if"),
    *("evaluate", "filter", "row_condition", "to_where", "groups_where", "tolerance", "tolerance_percent"),
    *("business_days", "exclude_dates"),
)
_MONITOR_SETTINGS = NOT_IDENTIFYING_BY_TEST["dq.historical_stability"]
_LIST_ITEM = re.compile(r'[^\s\[\]",]+')
# macros/checks/historical_stability_calendar.sql has the same defaults.
_DEFAULT_LOOKBACKS = {"hour": "24", "day": "3", "week": "2"}
# For each type of test, the argument that lists the values.
_ALLOWED_VALUES_ARGUMENT = {
    "dbt.accepted_values": "values",
    "dq.possible_values": "values",
    "dbt_expectations.expect_column_values_to_be_in_set": "value_set",
}
_FORBIDDEN_VALUES_ARGUMENT = {
    "dbt_utils.not_accepted_values": "values",
    "dbt_expectations.expect_column_values_to_not_be_in_set": "value_set",
}


class Strictness(NamedTuple):
    """All that decides how strictly one version of a check judges."""

    test: str | None
    # None if the settings were not stored.
    settings: dict[str, str] | None
    # The thresholds that the check was judged by. None if it did not run with these settings.
    limits: tuple[Limit, ...] | None
    # Any text that changes when the settings do. It is compared only if `settings` is None.
    version: str


def strictness_of(check: Check, version: str) -> Strictness:
    # An outcome that was carried over from an earlier run has the limits of that time.
    limits = None if check.carried else check.outcome.limits
    return Strictness(check.test, check.settings, limits or None, version)


def describe_loosening(before: Strictness, after: Strictness) -> str | None:
    """Return the first change that may have loosened the check, in words, or None if there is none."""
    if before.test != after.test:
        return f"its test changed from {before.test} to {after.test}"
    # Limits in standard deviations ("z") are left out, because they move with the data.
    old_limits = [limit for limit in before.limits or () if limit.unit != "z"]
    new_limits = after.limits if old_limits else None
    if new_limits is not None:
        for old_limit in old_limits:
            if not any(_is_limit_as_strict(new_limit, old_limit) for new_limit in new_limits):
                new_description = ", ".join(map(describe_limit, new_limits))
                return f'its threshold changed from "{describe_limit(old_limit)}" to "{new_description}"'
    if before.settings is None or after.settings is None:
        was_tightened = new_limits is not None and new_limits != before.limits
        return None if before.version == after.version or was_tightened else "its settings changed"

    for name in sorted(before.settings.keys() | after.settings.keys()):
        if name in _THRESHOLDS and new_limits is not None:
            # The limits that these settings give were compared above.
            continue
        old, new = before.settings.get(name), after.settings.get(name)
        if not _is_setting_as_strict(name, old, new, after):
            return _describe_setting_change(name, old, new)
    return None


def _is_limit_as_strict(new: Limit, old: Limit) -> bool:
    if new.side != old.side or (old.result == "failed" and new.result != "failed"):
        return False
    if new.side == "below":
        return new.unit == old.unit and new.value >= old.value
    # An upper limit of 0 is the strictest in any unit.
    return (new.unit == old.unit or new.value == 0) and new.value <= old.value


def _is_setting_as_strict(name: str, old: str | None, new: str | None, after: Strictness) -> bool:
    """Return whether a setting's new value is known to be at least as strict. None means that it is unset."""
    if (old or "").split() == (new or "").split() or (name, new) == ("evaluate", "true"):
        return True
    if after.test == "dq.historical_stability" and name in _MONITOR_SETTINGS:
        return _is_monitor_as_strict(name, old, new, after.settings or {})
    if new is None:
        return name in _STRICTEST_WHEN_ABSENT
    if name == "group_by":
        return _is_grouping_as_strict(old, new, after)
    if name == "config.limit":
        # dbt's `limit` caps the count of failures. Unless it is 0, that matters only to warn_if and error_if.
        conditions = {"config.warn_if", "config.error_if"} & (after.settings or {}).keys()
        return new != "0" and not conditions
    if name in ("config.warn_if", "config.error_if"):
        old_count, new_count = _max_failures_allowed(old or ">0"), _max_failures_allowed(new)
        return old_count is not None and new_count is not None and new_count <= old_count
    if old is None:
        # A new setting is harmless only if it adds a bound, or makes any bad row a failure.
        return name in (*_UPPER_BOUNDS, *_LOWER_BOUNDS) or (name == "failure" and new in ("0", "0%"))
    if name in _HIGHER_IS_LOOSER:
        return _is_at_most(new, old)
    if name in _LOWER_IS_LOOSER:
        return _is_at_most(old, new)
    if name == _ALLOWED_VALUES_ARGUMENT.get(after.test or ""):
        return _is_subset(new, old)
    return name == _FORBIDDEN_VALUES_ARGUMENT.get(after.test or "") and _is_subset(old, new)


def _is_grouping_as_strict(old: str | None, new: str, after: Strictness) -> bool:
    """Return whether a new `group_by` is known to let nothing through that the check caught before."""
    old_columns, new_columns = (set(_LIST_ITEM.findall((text or "").lower())) for text in (old, new))
    if old_columns or not new_columns:
        return old_columns == new_columns
    # Each group may repeat another's keys, and gets the whole of an allowance in rows to itself.
    if after.test == "dq.uniqueness":
        return False
    # A monitor with groups judges neither their total nor the small ones.
    if after.test == "dq.historical_stability":
        return False
    if after.test == "dq.freshness":
        return True
    settings = after.settings or {}
    if after.test == "dq.row_count":
        return not settings.keys() & _UPPER_BOUNDS
    return all(settings.get(name, "0") == "0" or "%" in settings[name] for name in _THRESHOLDS)


def _is_monitor_as_strict(name: str, old: str | None, new: str | None, settings: dict[str, str]) -> bool:
    """Compare two values of one of _MONITOR_SETTINGS, whose defaults depend on the other settings."""
    if name == "exclude_dates":
        old_dates, new_dates = (set(_LIST_ITEM.findall(text or "")) for text in (old, new))
        return all(date in old_dates or date[5:] in old_dates for date in new_dates)
    if name == "delay_hours":
        return _is_at_most(new or "0", old or "0")
    if name == "lookback":
        default = _DEFAULT_LOOKBACKS.get(settings.get("bucket", "day").strip().lower(), "")
        return _is_at_most(old or default, new or default)
    default = "spike" if settings.get("metric", "").strip().lower().startswith("missing") else "both"
    return (new or default).strip().lower() in ("both", (old or default).strip().lower())


def _max_failures_allowed(condition: str) -> int | None:
    """Return how many failures a warn_if or error_if lets pass, or None unless it is >n, >=n, !=0 or <>0."""
    match = re.fullmatch(r"(>=?|(?:!=|<>)(?=0$))(\d{1,18})", condition.replace(" ", ""))
    if not match:
        return None
    operator, count = match[1], int(match[2])
    return count - 1 if operator == ">=" else count


def _is_at_most(first: str, second: str) -> bool:
    """Compare two numbers, two percentages or two dates. Return False if they are of different kinds."""
    with suppress(ValueError):
        first_number, second_number = float(first.rstrip("% ")), float(second.rstrip("% "))
        have_same_unit = ("%" in first) == ("%" in second)
        return first_number <= second_number and (have_same_unit or first_number == 0)
    dates = [first.strip("'"), second.strip("'")]
    return all(re.match(r"\d{4}-\d\d-\d\d", date) for date in dates) and dates[0] <= dates[1]


def _is_subset(first_json: str, second_json: str) -> bool:
    """Return whether both texts are JSON lists, and the second has every element of the first."""
    with suppress(ValueError):
        first, second = json.loads(first_json), json.loads(second_json)
        if isinstance(first, list) and isinstance(second, list):
            return set(map(repr, first)) <= set(map(repr, second))
    return False


def _describe_setting_change(name: str, old: str | None, new: str | None) -> str:
    # Only a singular test has this setting, which is the checksum of its file.
    if name == "checksum":
        return "its SQL changed"
    name = name.removeprefix("config.")
    if old is None:
        return f"`{name}: {words.shorten(new or '', 60)}` was added"
    if new is None:
        return f"`{name}: {words.shorten(old, 60)}` was removed"
    return f"`{name}` changed from {words.shorten(old, 40)} to {words.shorten(new, 40)}"
