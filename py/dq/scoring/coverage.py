"""The dimensions that no check looks at, and the check that would close each gap."""

import re
from typing import NamedTuple

from msgspec import Struct

from dq.model.records import Asset, Dimension


class Remedy(NamedTuple):
    test: str
    # What the user pastes: under the column if `columns` is set, else under the asset.
    example: str
    # The names of columns that the check is likely to suit.
    columns: re.Pattern[str] | None = None


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# In the order in which an asset's gaps are worth closing.
REMEDIES: dict[Dimension, Remedy] = {
    "uniqueness": Remedy("dq.uniqueness", "- dq.uniqueness", _names(r"(^|_)(id|key|pk|sk|uuid)$")),
    "completeness": Remedy("dq.row_count", "- dq.row_count: {arguments: {min: 1}}"),
    "timeliness": Remedy(
        "dq.freshness",
        "- dq.freshness: {arguments: {warning: 24, failure: 48}}",
        _names(r"_(at|on|ts)$|(^|_)(date|time|timestamp|day)$"),
    ),
    "validity": Remedy(
        "dq.possible_values",
        "- dq.possible_values: {arguments: {values: [a, b]}}",
        _names(r"(^|_)(status|state|type|kind|category|method|country|currency|channel)$"),
    ),
    "integrity": Remedy(
        "dq.referential_integrity",
        """- dq.referential_integrity: {arguments: {to: "ref('parent')", field: id}}""",
        _names(r"._(id|key|fk)$"),
    ),
    "consistency": Remedy(
        "dq.suspect_values",
        "- dq.suspect_values: {arguments: {warning: 0}}",
        _names(r"(^|_)(amount|price|total|quantity|code|sku|city|country|category|status)$"),
    ),
    "accuracy": Remedy(
        "dq.comparison",
        "- dq.comparison:\n"
        """    arguments: {to: "ref('trusted')", key: id, columns: [amount]}\n"""
        "    config: {meta: {dimension: accuracy}}",
    ),
}


class Gap(Struct, frozen=True, gc=False):
    asset: str
    dimension: Dimension
    test: str
    # A guess from the names of the documented columns.
    column: str | None


def gaps_of(asset: Asset, covered: set[Dimension | None]) -> list[Gap]:
    return [
        Gap(asset.id, dimension, remedy.test, _likely_column(asset, dimension))
        for dimension, remedy in REMEDIES.items()
        if dimension not in covered and dimension not in asset.not_applicable
    ]


def _likely_column(asset: Asset, dimension: Dimension) -> str | None:
    pattern = REMEDIES[dimension].columns
    if pattern is None:
        return None
    columns = asset.columns
    if dimension == "uniqueness":
        # A key comes first. A later *_id is some other table's.
        columns = columns[:1]
    elif dimension == "integrity":
        columns = columns[1:]
    return next(filter(pattern.search, columns), None)


def coverage_percent(covered: int, applicable: int) -> float | None:
    """To one decimal, but 0 only for none and 100 only for all."""
    if not applicable:
        return None
    tenths = (2000 * covered + applicable) // (2 * applicable)
    return (min(max(tenths, 1), 999) if 0 < covered < applicable else tenths) / 10
