"""The key by which history knows a check. macros/history/identity.sql gives the same one.

dbt's unique_id changes with a check's thresholds, so it cannot serve. The key holds the asset's
schema, so that a result on one copy of a table never stands in for another's.

Keys are stored, and cannot be worked out again: a change here, to the list too, orphans users' history.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import md5
from typing import Any

from msgspec.structs import replace

from dq.model.records import Asset, Check

# Arguments that say how strictly to judge, or how to file the result, and not what is looked at.
NOT_IDENTIFYING = frozenset(
    {
        *("model", "warning", "failure", "evaluate", "min", "max", "warn_min", "warn_max"),
        *("min_value", "max_value", "at_least", "at_most", "interval", "tolerance", "tolerance_percent"),
        *("sigma_threshold", "anomaly_sensitivity", "kpi_category", "severity_level"),
    }
)

_as_json = json.JSONEncoder(sort_keys=True).encode


def digest(*parts: object) -> str:
    return md5("|".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()[:16]


def is_generated(name: str, test: str) -> bool:
    """Whether a name starts as those do that dbt makes up for a generic test."""
    package, _, bare = test.partition(".")
    return name.startswith((f"{bare}_", f"source_{bare}_", f"{package}_{bare}_", f"{package}_source_{bare}_"))


def key_of(asset: Asset, name: str, test: str | None = None, arguments: Mapping[str, Any] = {}) -> str:
    """A check is known by its name or, where dbt made that up from the arguments, by what it asks."""
    if test and asset.name in name and is_generated(name, test):
        name = test + _as_json({key: value for key, value in arguments.items() if key not in NOT_IDENTIFYING})
    return digest(asset.location, asset.id, name)


def key_without_asset(name: str, locations: Iterable[str]) -> str:
    return digest(*sorted(set(locations)), name)


def are_twin_keys(key: str, other_key: str, check_id: str) -> bool:
    """Return whether these are one check's keys from before and after `told_apart` changed it."""
    return key == digest(other_key, check_id) or other_key == digest(key, check_id)


def told_apart(checks: list[Check]) -> list[Check]:
    """Checks that differ in their thresholds alone have only dbt's id to tell them apart."""
    uses = Counter(check.key for check in checks)
    return [each if uses[each.key] == 1 else replace(each, key=digest(each.key, each.id)) for each in checks]
