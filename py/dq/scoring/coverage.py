"""Finds a table's gaps, and proposes a check to close each.

A gap is a dimension of quality, such as uniqueness, in which the table has no check.
"""

import re
from typing import NamedTuple

from msgspec import Struct

from dq.model.records import Asset, Dimension


class Remedy(NamedTuple):
    """A check that would close a gap."""

    test: str
    # YAML for the user to paste: under a column if `columns` is set, and otherwise under the asset.
    example: str
    # Matches the names of the columns that the check is likely to suit.
    columns: re.Pattern[str] | None = None


def _column_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# The dimensions are in the order in which an asset's gaps are worth closing.
REMEDIES: dict[Dimension, Remedy] = {
    "uniqueness": Remedy("dq.uniqueness", "- dq.uniqueness", _column_pattern(r"(^|_)(id|key|pk|sk|uuid)$")),
    "completeness": Remedy("dq.row_count", "- dq.row_count: {arguments: {min: 1}}"),
    "timeliness": Remedy(
        "dq.freshness",
        "- dq.freshness: {arguments: {warning: 24, failure: 48}}",
        _column_pattern(r"_(at|on|ts)$|(^|_)(date|time|timestamp|day)$"),
    ),
    "validity": Remedy(
        "dq.possible_values",
        "- dq.possible_values: {arguments: {values: [a, b]}}",
        _column_pattern(r"(^|_)(status|state|type|kind|category|method|country|currency|channel)$"),
    ),
    "integrity": Remedy(
        "dq.referential_integrity",
        """- dq.referential_integrity: {arguments: {to: "ref('parent')", field: id}}""",
        _column_pattern(r"._(id|key|fk)$"),
    ),
    "consistency": Remedy(
        "dq.suspect_values",
        "- dq.suspect_values: {arguments: {warning: 0}}",
        _column_pattern(r"(^|_)(amount|price|total|quantity|code|sku|city|country|category|status)$"),
    ),
    "accuracy": Remedy(
        "dq.comparison",
        "- dq.comparison:\n"
        """    arguments: {to: "ref('trusted')", key: id, columns: [amount]}\n"""
        "    config: {meta: {dimension: accuracy}}",
    ),
}


class Gap(Struct, frozen=True, gc=False):
    """A dimension in which an asset has no check."""

    asset: str
    dimension: Dimension
    # The type of check that would close the gap.
    test: str
    # The column to put that check on, guessed from the names of the documented columns.
    column: str | None


def find_gaps(asset: Asset, covered_dimensions: set[Dimension | None]) -> list[Gap]:
    return [
        Gap(asset.id, dimension, remedy.test, _likely_column(asset, dimension))
        for dimension, remedy in REMEDIES.items()
        if dimension not in covered_dimensions and dimension not in asset.not_applicable
    ]


def _likely_column(asset: Asset, dimension: Dimension) -> str | None:
    pattern = REMEDIES[dimension].columns
    if pattern is None:
        return None
    columns = asset.columns
    if dimension == "uniqueness":
        # A table's own key is usually its first column. A later *_id is the key of some other table.
        columns = columns[:1]
    elif dimension == "integrity":
        columns = columns[1:]
    return next(filter(pattern.search, columns), None)


def coverage_percent(covered: int, applicable: int) -> float | None:
    """Return the percentage to one decimal. It is 0 only if nothing is covered, and 100 only if all is."""
    if not applicable:
        return None
    # This is 1000 * covered / applicable, rounded half up, in integers so that it is exact.
    tenths = (2000 * covered + applicable) // (2 * applicable)
    if 0 < covered < applicable:
        tenths = min(max(tenths, 1), 999)
    return tenths / 10
