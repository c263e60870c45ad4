"""One asset's row of the coverage matrix."""

from typing import Literal, NamedTuple

from dq.model.records import DIMENSIONS
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.tally import Tally, tally

State = Literal["scored", "not scored", "no check", "not applicable", "not selected", "none"]


class Cell(NamedTuple):
    state: State
    tally: Tally


def matrix_row(card: Scorecard, asset: AssetScore) -> list[Cell]:
    """A cell for each dimension, then one for the unclassified checks."""
    gaps = {gap.dimension for gap in asset.gaps}
    cells = []
    for dimension in (*DIMENSIONS, None):
        found = tally((check for check in asset.checks if check.dimension == dimension), card.weights)
        state: State = "scored" if found.scored else "not scored"
        if dimension in gaps:
            state = "no check"
        elif not found.checks and dimension in asset.asset.not_applicable:
            state = "not applicable"
        elif not found.checks and dimension is None:
            state = "none"
        elif not found.checks:
            state = "not selected"
        cells.append(Cell(state, found))
    return cells
