"""Works out an asset's row of the coverage matrix, for the terminal, CSV and the HTML report."""

from typing import Literal, NamedTuple

from dq.model.records import DIMENSIONS
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.tally import Tally, tally

# "none" is the state of the unclassified cell of an asset that has no unclassified check.
CellState = Literal["scored", "not scored", "no check", "not applicable", "not selected", "none"]


class MatrixCell(NamedTuple):
    state: CellState
    tally: Tally


def matrix_row(card: Scorecard, asset_score: AssetScore) -> list[MatrixCell]:
    """Return a cell for each dimension, then one for the unclassified checks."""
    gap_dimensions = {gap.dimension for gap in asset_score.gaps}
    cells = []
    for dimension in (*DIMENSIONS, None):
        checks = (check for check in asset_score.checks if check.dimension == dimension)
        cell_tally = tally(checks, card.weights)
        state: CellState
        if dimension in gap_dimensions:
            state = "no check"
        elif cell_tally.checks:
            state = "scored" if cell_tally.scored else "not scored"
        elif dimension in asset_score.asset.not_applicable:
            state = "not applicable"
        elif dimension is None:
            state = "none"
        else:
            state = "not selected"
        cells.append(MatrixCell(state, cell_tally))
    return cells
