"""Works out which dimensions of quality a table's checks cover, which do not apply to it, and which are gaps.

A table can be several assets, such as a seed and a source that points at it. The checks on any cover it.
"""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from dq.model.records import Dimension, Run

# How a table gets its rows. "loaded": it is a source that the project does not build.
RowOrigin = Literal["loaded", "seed", "built"]

# Why a dimension does not apply. models/views/dq_coverage.sql has the same words.
DECLARED = "meta.dq_not_applicable lists it"
IS_SEED = "it is a seed, which changes only with its file"
FROM_SEEDS = "all its rows come from seeds"

# A type of check that covers each dimension. Which check suits a table, only its data can tell.
EXAMPLE_TESTS: dict[Dimension, str] = {
    "uniqueness": "dq.uniqueness",
    "completeness": "dq.row_count",
    "timeliness": "dq.freshness",
    "validity": "dq.possible_values",
    "integrity": "dq.referential_integrity",
    "consistency": "dq.suspect_values",
    "accuracy": "dq.comparison",
}

# How much a gap matters, heaviest first. Data arrives late where it is loaded, so that is where to check its
# age. Not every table has a parent, which integrity needs, and few have a trusted copy, which accuracy needs.
_WEIGHTS_IF_LOADED: dict[Dimension, int] = {
    "uniqueness": 8,
    "completeness": 8,
    "timeliness": 8,
    "validity": 4,
    "integrity": 3,
    "consistency": 1,
    "accuracy": 1,
}
_WEIGHTS_IF_BUILT = dict(sorted((_WEIGHTS_IF_LOADED | {"timeliness": 2}).items(), key=lambda item: -item[1]))
GAP_WEIGHTS: dict[RowOrigin, dict[Dimension, int]] = {
    "loaded": _WEIGHTS_IF_LOADED,
    "seed": _WEIGHTS_IF_LOADED,
    "built": _WEIGHTS_IF_BUILT,
}


class TableCoverage(Struct, frozen=True, gc=False):
    """What is checked of one table in the warehouse."""

    # The assets that are this table. The main one is first.
    asset_ids: tuple[str, ...]
    origin: RowOrigin
    # The dimensions of its checks. None stands for the unclassified ones.
    covered: set[Dimension | None]
    # The reason for each dimension that does not apply.
    not_applicable: dict[Dimension, str]
    # The dimensions that apply and have no check. The one that matters most is first.
    missing: list[Dimension]


class Gap(Struct, frozen=True, gc=False):
    """A dimension in which an asset has no check."""

    asset: str
    dimension: Dimension
    # A type of check that would close the gap.
    test: str


def gap_in(asset_id: str, dimension: Dimension) -> Gap:
    return Gap(asset_id, dimension, EXAMPLE_TESTS[dimension])


def find_coverage(run: Run) -> dict[str, TableCoverage]:
    """Return the coverage of each asset's table, by the asset's id. A check counts whether or not it ran."""
    dimensions_by_asset: dict[str | None, set[Dimension | None]] = defaultdict(set)
    for check in run.checks:
        dimensions_by_asset[check.asset].add(check.dimension)
    coverage_by_asset: dict[str, TableCoverage] = {}
    for asset_id in run.assets:
        if asset_id not in coverage_by_asset:
            table_ids = run.assets_of_table(asset_id)
            covered = set().union(*(dimensions_by_asset[table_id] for table_id in table_ids))
            coverage_by_asset |= dict.fromkeys(table_ids, _table_coverage(run, table_ids, covered))
    return coverage_by_asset


def _table_coverage(run: Run, asset_ids: tuple[str, ...], covered: set[Dimension | None]) -> TableCoverage:
    # The node that builds the table may belong to a package, and be no asset.
    builder_kind = (run.graph.builder_of(asset_ids[0]) or asset_ids[0]).partition(".")[0]
    origin: RowOrigin = (
        "loaded" if builder_kind == "source" else "seed" if builder_kind == "seed" else "built"
    )
    assets = [run.assets[asset_id] for asset_id in asset_ids]
    not_applicable = {
        dimension: DECLARED
        for asset in assets
        for dimension in sorted(asset.not_applicable)
        if not any(dimension in other.applicable for other in assets)
    }
    # Whoever checks the age of a static table has a reason to, so that check counts.
    if asset_ids[0] in run.graph.static_ids and "timeliness" not in covered:
        not_applicable.setdefault("timeliness", IS_SEED if origin == "seed" else FROM_SEEDS)
    missing = [
        dimension
        for dimension in GAP_WEIGHTS[origin]
        if dimension not in covered and dimension not in not_applicable
    ]
    return TableCoverage(asset_ids, origin, covered, not_applicable, missing)


def coverage_percent(covered: int, applicable: int) -> float | None:
    """Return the percentage to one decimal. It is 0 only if nothing is covered, and 100 only if all is."""
    if not applicable:
        return None
    # This is 1000 * covered / applicable, rounded half up, in integers so that it is exact.
    tenths = (2000 * covered + applicable) // (2 * applicable)
    if 0 < covered < applicable:
        tenths = min(max(tenths, 1), 999)
    return tenths / 10
