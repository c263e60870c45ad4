"""Reading from `meta` a check's dimension and severity, and the dimensions that do not apply to an asset.

A dimension is an aspect of data quality, such as completeness. A severity is the check's weight in the
score, from low to critical. It is not dbt's severity.
"""

from collections.abc import Mapping
from typing import Any

from dq.config.vocabulary import known_dimension, read_dimension, read_flag, read_severity
from dq.model.catalogue import known_test_dimension
from dq.model.records import Dimension, Severity


def dimension_of(
    test: str,
    meta: dict[str, Any],
    arguments: dict[str, Any],
    configured_dimensions: Mapping[str, Dimension | None],
) -> Dimension | None:
    """Return the dimension from `meta`, else from the setting `test_dimensions`, else the test's default.

    `test` is a generic test's "package.test", or a singular test's name.
    """
    # BI tools put a mapping under `meta.dimension`, which is not meant for dq.
    if "dimension" in meta and not isinstance(meta["dimension"], dict):
        return None if meta["dimension"] is None else read_dimension(meta["dimension"], "meta.dimension")
    # Other tools classify tests under these keys. Their words may be unknown to dq, which is no error.
    for word in (meta.get("quality_dimension"), arguments.get("kpi_category"), meta.get("kpi_category")):
        if word is not None and (dimension := known_dimension(word)):
            return dimension
    if test in configured_dimensions:
        return configured_dimensions[test]
    return known_test_dimension(test, arguments)


def severity_of(meta: dict[str, Any]) -> Severity:
    word = meta.get("severity")
    return "medium" if word is None else read_severity(word, "meta.severity")


def is_scored(meta: dict[str, Any]) -> bool:
    flag = meta.get("scored")
    return flag is None or read_flag(flag, "meta.scored")


def listed_dimensions(meta: dict[str, Any], key: str) -> frozenset[Dimension]:
    """Return the dimensions under a key of `meta`, which holds a list or a string of words."""
    declared = meta.get(key) or []
    words = declared if isinstance(declared, list) else str(declared).replace(",", " ").split()
    return frozenset(read_dimension(word, f"meta.{key}") for word in words)
