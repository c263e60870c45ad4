"""Compact forms of the report's data, which keep its file small. page/data.js unpacks them."""

from dq.model.records import VERDICTS
from dq.scoring.tally import Tally


def pack_tally(tally: Tally) -> list[int | None]:
    """Return the score and the numbers of checks that passed, warned, failed and were not checked."""
    return [tally.score, *(tally.results[verdict] for verdict in VERDICTS), tally.undecided]


def without_empty(**fields: object) -> dict[str, object]:
    """Drop the fields that are None, False or empty. A zero stays."""
    return {name: value for name, value in fields.items() if value or (value == 0 and value is not False)}


def rounded(number: float | None) -> float | None:
    """Round to ten significant digits, which keeps a large table's count of rows exact."""
    return number and float(f"{number:.10g}")
