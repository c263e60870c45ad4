"""The key that identifies a check in the history. macros/history/identity.sql computes the same key.

dbt's unique_id cannot serve, because it changes with a check's thresholds. The key includes the tested
table's location ("database.schema"), so that a result in dev never stands in for one in prod.

No migration can recompute the keys that users have stored. So any change to how a key is made, including
one to NOT_IDENTIFYING, cuts their checks off from their history.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import md5
from typing import Any

from msgspec.structs import replace

from dq.model.records import Asset, Check

# These arguments say how strictly to judge or how to classify the result, and not what the test looks at.
NOT_IDENTIFYING = frozenset(
    {
        *("model", "warning", "failure", "evaluate", "min", "max", "warn_min", "warn_max"),
        *("min_value", "max_value", "at_least", "at_most", "interval", "tolerance", "tolerance_percent"),
        *("sigma_threshold", "anomaly_sensitivity", "kpi_category", "severity_level"),
    }
)
# The same for the arguments of one test, whose names may mean something else in other tests.
NOT_IDENTIFYING_BY_TEST = {
    "dq.historical_stability": ["delay_hours", "direction", "exclude_dates", "lookback"],
}
_IGNORED_BY_TEST = {test: NOT_IDENTIFYING.union(names) for test, names in NOT_IDENTIFYING_BY_TEST.items()}

_as_json = json.JSONEncoder(sort_keys=True).encode


def digest(*parts: object) -> str:
    """Return a short, stable hash of the parts."""
    return md5("|".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()[:16]


def is_generated_name(name: str, test: str) -> bool:
    """Return whether `name` starts like the names that dbt generates for the generic test "package.test"."""
    package, _, bare_name = test.partition(".")
    return name.startswith(
        (f"{bare_name}_", f"source_{bare_name}_", f"{package}_{bare_name}_", f"{package}_source_{bare_name}_")
    )


def key_of(asset: Asset, name: str, test: str | None = None, arguments: Mapping[str, Any] = {}) -> str:
    """Return the key of a check on an asset.

    If the user named the check, the key is made from that name. A name that dbt generated includes the
    thresholds, so the key is then made from the generic test and its identifying arguments.
    """
    if test and asset.name in name and is_generated_name(name, test):
        ignored = _IGNORED_BY_TEST.get(test, NOT_IDENTIFYING)
        name = test + _as_json({key: value for key, value in arguments.items() if key not in ignored})
    return digest(asset.location, asset.id, name)


def key_without_asset(name: str, locations: Iterable[str]) -> str:
    """Return the key of a check that has no asset, from the locations of the tables that it reads."""
    return digest(*sorted(set(locations)), name)


def are_twin_keys(key: str, other_key: str, check_id: str) -> bool:
    """Return whether these are the keys that one check has with and without a twin: see deduplicate_keys."""
    return key == digest(other_key, check_id) or other_key == digest(key, check_id)


def deduplicate_keys(checks: list[Check]) -> list[Check]:
    """Make the keys of twins unique by mixing in dbt's id.

    Twins are checks that would share a key, usually because they differ only in their thresholds.
    """
    key_counts = Counter(check.key for check in checks)
    return [
        check if key_counts[check.key] == 1 else replace(check, key=digest(check.key, check.id))
        for check in checks
    ]
