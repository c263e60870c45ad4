"""Reading the dimensions, severities and flags that users write in `meta` and dq.yml."""

from collections.abc import Sequence
from typing import Any

from dq.model.errors import DqError, nearest
from dq.model.records import DIMENSIONS, SEVERITIES, Dimension, Severity
from dq.model.words import shorten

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


def _word(value: object) -> str:
    return str(value).strip().lower()


def _quoted(value: object) -> str:
    return shorten(repr(value), 80)


def read_keys(section: object, keys: Sequence[str], name: str | None = None) -> dict[str, Any]:
    """A mapping with only those keys, less the ones that were left empty."""
    if section is not None and not isinstance(section, dict):
        raise DqError(f"{name} must hold `key: value` lines. The keys are {', '.join(keys)}.")
    for key in section or {}:
        if key not in keys:
            guess = nearest(str(key).lower(), keys, cutoff=0.5)
            hint = f" Did you mean '{guess}'?" if guess else ""
            where = f" in {name}" if name else ""
            raise DqError(f"unknown key '{key}'{where}.{hint} The keys are {', '.join(keys)}.")
    return {key: value for key, value in (section or {}).items() if value is not None}


def known_dimension(value: object) -> Dimension | None:
    return DIMENSION_BY_WORD.get(_word(value))


def read_dimension(value: object, key: str) -> Dimension:
    if dimension := known_dimension(value):
        return dimension
    guess = DIMENSION_BY_WORD[nearest(_word(value)[:80], DIMENSION_BY_WORD) or "validity"]
    raise DqError(
        f"{key} is {_quoted(value)}, which is not a dimension. Did you mean '{guess}'? "
        f"Use one of {', '.join(DIMENSIONS)}."
    )


def read_severity(value: object, key: str) -> Severity:
    word = _word(value)
    if severity := _SEVERITY_BY_WORD.get(word):
        return severity
    if word in ("warn", "error"):
        hint = "dbt's own severity goes in config, outside meta."
    else:
        hint = f"Did you mean '{nearest(word[:80], SEVERITIES)}'?"
    raise DqError(
        f"{key} is {_quoted(value)}, which is not a severity. {hint} Use one of {', '.join(SEVERITIES)}."
    )


def read_flag(value: object, key: str) -> bool:
    flag = _FLAG_BY_WORD.get(_word(value))
    if flag is None:
        raise DqError(f"{key} is {_quoted(value)}. Use true or false.")
    return flag
