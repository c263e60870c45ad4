"""Works out an asset's row of the coverage matrix, for the terminal, CSV and the HTML report.

The matrix has a column for each dimension, such as completeness, and one for the unclassified checks, which
have no dimension. A cell's Tally holds the score and the counts of its checks.
"""

from typing import Literal, NamedTuple

from dq.model.records import DIMENSIONS
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.tally import Tally, tally

# "not scored": the cell has checks, but none counts in the score. "not selected": the selection left out its
# checks. "none": the cell for unclassified checks is empty, which is no fault. "same table": it is a gap,
# which shows in the row of another asset that is the same table.
CellState = Literal[
    "scored", "not scored", "no check", "not applicable", "not selected", "none", "same table"
]


class MatrixCell(NamedTuple):
    state: CellState
    tally: Tally


def matrix_row(card: Scorecard, asset_score: AssetScore) -> list[MatrixCell]:
    """Return a cell for each dimension, then one for the unclassified checks, of the asset's whole table."""
    cells = []
    for dimension in (*DIMENSIONS, None):
        checks = (check for check in asset_score.table_checks if check.dimension == dimension)
        cell_tally = tally(checks, card.weights)
        state: CellState
        if dimension in asset_score.coverage.missing:
            state = "same table" if asset_score.counted_under else "no check"
        elif cell_tally.checks:
            state = "scored" if cell_tally.scored else "not scored"
        elif dimension in asset_score.coverage.not_applicable:
            state = "not applicable"
        elif dimension is None:
            state = "none"
        else:
            state = "not selected"
        cells.append(MatrixCell(state, cell_tally))
    return cells
