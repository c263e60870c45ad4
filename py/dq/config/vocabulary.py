"""Reads the keys, dimensions, severities and flags that users write in `meta` and in dq's files.

The `key` or `name` argument of a `read_` function says which setting is read, for use in error messages.
"""

from collections.abc import Sequence
from typing import Any

from dq.model.errors import DqError, closest_match
from dq.model.records import DIMENSIONS, SEVERITIES, Dimension, Severity
from dq.model.words import shorten

# Besides the dimensions' own names, these are the words that other tools use for them.
DIMENSION_BY_WORD: dict[str, Dimension] = {
    **{dimension: dimension for dimension in DIMENSIONS},
    "freshness": "timeliness",
    "volume": "completeness",
    "schema": "consistency",
    "homogeneity": "consistency",
    "conformity": "validity",
}
_SEVERITY_BY_WORD: dict[str, Severity] = {severity: severity for severity in SEVERITIES}
_FLAG_BY_WORD = {"true": True, "yes": True, "false": False, "no": False}


def _normalize(value: object) -> str:
    return str(value).strip().lower()


def _quoted(value: object) -> str:
    return shorten(repr(value), 80)


def read_keys(section: object, keys: Sequence[str], name: str | None = None) -> dict[str, Any]:
    """Return a YAML mapping without its null values, and refuse any key that is not in `keys`."""
    if section is not None and not isinstance(section, dict):
        raise DqError(f"{name} must hold `key: value` lines. The keys are {', '.join(keys)}.")
    for key in section or {}:
        if key not in keys:
            guess = closest_match(str(key).lower(), keys, cutoff=0.5)
            hint = f" Did you mean '{guess}'?" if guess else ""
            where = f" in {name}" if name else ""
            raise DqError(f"unknown key '{key}'{where}.{hint} The keys are {', '.join(keys)}.")
    return {key: value for key, value in (section or {}).items() if value is not None}


def known_dimension(value: object) -> Dimension | None:
    """Return the dimension that the value names, or None if it names none."""
    return DIMENSION_BY_WORD.get(_normalize(value))


def read_dimension(value: object, key: str) -> Dimension:
    if dimension := known_dimension(value):
        return dimension
    closest_word = closest_match(_normalize(value)[:80], DIMENSION_BY_WORD)
    guess = DIMENSION_BY_WORD[closest_word or "validity"]
    raise DqError(
        f"{key} is {_quoted(value)}, which is not a dimension. Did you mean '{guess}'? "
        f"Use one of {', '.join(DIMENSIONS)}."
    )


def read_severity(value: object, key: str) -> Severity:
    word = _normalize(value)
    if severity := _SEVERITY_BY_WORD.get(word):
        return severity
    if word in ("warn", "error"):
        hint = "dbt's own severity goes in config, outside meta."
    else:
        hint = f"Did you mean '{closest_match(word[:80], SEVERITIES)}'?"
    raise DqError(
        f"{key} is {_quoted(value)}, which is not a severity. {hint} Use one of {', '.join(SEVERITIES)}."
    )


def read_flag(value: object, key: str) -> bool:
    flag = _FLAG_BY_WORD.get(_normalize(value))
    if flag is None:
        raise DqError(f"{key} is {_quoted(value)}. Use true or false.")
    return flag
