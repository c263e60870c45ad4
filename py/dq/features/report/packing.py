"""Compact forms of the report's data, which keep its file small. page/data.js unpacks them."""

from dq.model.records import VERDICTS
from dq.scoring.tally import Tally


def pack_tally(tally: Tally) -> list[int | None]:
    """Return the score and the numbers of checks that passed, warned, failed and were not checked.

    An emptied check is among the failed ones, as it is in the score.
    """
    passed, warned, failed = (tally.results[verdict] for verdict in VERDICTS)
    return [tally.score, passed, warned, failed + tally.emptied, tally.not_checked]


def rounded(number: float | None) -> float | None:
    """Round to ten significant digits, which keeps a large table's count of rows exact."""
    return number and float(f"{number:.10g}")
