"""A check's dimension and importance, and an asset's exemptions, from their `meta`."""

from collections.abc import Mapping
from typing import Any

from dq.config.vocabulary import known_dimension, read_dimension, read_flag, read_severity
from dq.model.catalogue import known_test_dimension
from dq.model.records import Dimension, Severity


def dimension_of(
    test: str,
    meta: dict[str, Any],
    arguments: dict[str, Any],
    own_tests: Mapping[str, Dimension | None],
) -> Dimension | None:
    """`test` is a generic test's "package.name", or a singular test's name."""
    # A mapping under `dimension` is a BI tool's.
    if "dimension" in meta and not isinstance(given := meta["dimension"], dict):
        return None if given is None else read_dimension(given, "meta.dimension")
    for other in (meta.get("quality_dimension"), arguments.get("kpi_category"), meta.get("kpi_category")):
        if other is not None and (dimension := known_dimension(other)):
            return dimension
    return own_tests[test] if test in own_tests else known_test_dimension(test, arguments)


def severity_of(meta: dict[str, Any]) -> Severity:
    given = meta.get("severity")
    return "medium" if given is None else read_severity(given, "meta.severity")


def is_scored(meta: dict[str, Any]) -> bool:
    given = meta.get("scored")
    return given is None or read_flag(given, "meta.scored")


def not_applicable(meta: dict[str, Any]) -> frozenset[Dimension]:
    given = meta.get("dq_not_applicable") or []
    words = given if isinstance(given, list) else str(given).replace(",", " ").split()
    return frozenset(read_dimension(word, "meta.dq_not_applicable") for word in words)
