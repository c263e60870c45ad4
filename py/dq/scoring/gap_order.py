"""Decides which gaps to close first. A gap is a dimension in which a table has no check."""

from dq.model.records import Dimension
from dq.scoring.coverage import GAP_WEIGHTS, RowOrigin, TableCoverage
from dq.scoring.graph import Reach

# The outputs lead with the gaps of this many tables.
FIRST_TABLE_COUNT = 5

_MODELS_PER_EXPOSURE = 5
# Most faults come in with the data. A seed's file is at least reviewed.
_FACTOR_BY_ORIGIN: dict[RowOrigin, int] = {"loaded": 3, "seed": 2, "built": 1}
_FACTOR_WITHOUT_CHECK = 2
_MAX_MINOR_WEIGHT = 2


def gap_rank(coverage: TableCoverage, reach: Reach) -> tuple[bool, int]:
    """Return a sort key for a table that has gaps. Tables with only minor gaps come after all others."""
    weights = GAP_WEIGHTS[coverage.origin]
    at_stake = 1 + reach.models + _MODELS_PER_EXPOSURE * reach.exposures
    risk = sum(map(weights.__getitem__, coverage.missing)) * _FACTOR_BY_ORIGIN[coverage.origin]
    if not coverage.covered:
        risk *= _FACTOR_WITHOUT_CHECK
    return weights[coverage.missing[0]] <= _MAX_MINOR_WEIGHT, -at_stake * risk


def first_dimensions(coverage: TableCoverage) -> list[Dimension]:
    """Return the table's gaps that weigh most."""
    weights = GAP_WEIGHTS[coverage.origin]
    return [dimension for dimension in coverage.missing if weights[dimension] == weights[coverage.missing[0]]]
