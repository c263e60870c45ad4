"""Turns the tables of the CSV output into typed DataFrames. Only `to_frame` imports pandas."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from dq.model.records import DIMENSIONS, RESULTS
from dq.output.as_csv import asset_rows, check_rows, coverage_rows, gap_rows, incident_rows
from dq.scoring.scorecard import Scorecard

if TYPE_CHECKING:
    import pandas as pd

_TEXT, _INTEGER, _FLOAT, _BOOLEAN, _TIMESTAMP = "string", "Int64", "Float64", "bool", "datetime64[us, UTC]"
# A day's score, its number of checks, and how many of those count towards the score.
_TALLY_COLUMNS = ("score", "checks", "scored")
# A column that its table's dtypes leave out holds text.
_CHECK_DTYPES = {
    "scored": _BOOLEAN,
    "rows_scanned": _INTEGER,
    "failed_rows": _INTEGER,
    "good_rows_percent": _FLOAT,
    "metric": _FLOAT,
    "downstream_models": _INTEGER,
    "downstream_exposures": _INTEGER,
    "measured_at": _TIMESTAMP,
    "carried": _BOOLEAN,
    "since": _TIMESTAMP,
}
_INCIDENT_DTYPES = {
    "suspected": _BOOLEAN,
    "downstream_models": _INTEGER,
    "downstream_exposures": _INTEGER,
    "since": _TIMESTAMP,
    "new": _BOOLEAN,
    # Unlike "bool", this dtype can hold NA.
    "code_changed": "boolean",
}
_GAP_DTYPES = {"downstream_models": _INTEGER, "downstream_exposures": _INTEGER, "first": _BOOLEAN}
_COVERAGE_DTYPES: dict[str, str] = dict.fromkeys((*DIMENSIONS, "unclassified"), _INTEGER)
_TALLY_DTYPES: dict[str, str] = dict.fromkeys((*_TALLY_COLUMNS, *RESULTS), _INTEGER)
_ASSET_DTYPES = {**_TALLY_DTYPES, "good_rows_percent": _FLOAT, "good_rows_is_maximum": "boolean"}
_DAY_DTYPES = {"date": _TIMESTAMP, **_TALLY_DTYPES}


class FrameSource(NamedTuple):
    """The content of a DataFrame, as plain Python values."""

    # The dtype of each column, in the order of the columns.
    dtypes: dict[str, str]
    rows: list[Sequence[object]]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = {}
        for index, (name, dtype) in enumerate(self.dtypes.items()):
            cells = [row[index] for row in self.rows]
            if dtype == _TEXT:
                # The rows have an empty string for no owners, no column and the like.
                cells = [cell or None for cell in cells]
            columns[name] = pd.Series(cells, dtype=dtype)
        return pd.DataFrame(columns)


def _frame_source(header_and_rows: Iterable[Sequence[object]], dtypes: dict[str, str]) -> FrameSource:
    header, *rows = header_and_rows
    return FrameSource({name: dtypes.get(name, _TEXT) for name in map(str, header)}, rows)


def tabulate_checks(card: Scorecard) -> FrameSource:
    return _frame_source(check_rows(card, card.checks), _CHECK_DTYPES)


def tabulate_issues(card: Scorecard) -> FrameSource:
    return _frame_source(check_rows(card, [issue.check for issue in card.issues]), _CHECK_DTYPES)


def tabulate_incidents(card: Scorecard) -> FrameSource:
    return _frame_source(incident_rows(card), _INCIDENT_DTYPES)


def tabulate_assets(card: Scorecard) -> FrameSource:
    return _frame_source(asset_rows(card), _ASSET_DTYPES)


def tabulate_gaps(card: Scorecard) -> FrameSource:
    return _frame_source(gap_rows(card), _GAP_DTYPES)


def tabulate_coverage(card: Scorecard) -> FrameSource:
    """Return the coverage matrix. Where the CSV has a word in place of a score, the cell is None.

    The CSV's columns of text are left out, so that users can compute with all the scores at once.
    """
    header, *rows = (row[: 1 + len(_COVERAGE_DTYPES)] for row in coverage_rows(card))
    numeric_rows = []
    for asset, *cells in rows:
        scores = [None if isinstance(cell, str) else cell for cell in cells]
        numeric_rows.append((asset, *scores))
    return _frame_source([header, *numeric_rows], _COVERAGE_DTYPES)


def tabulate_not_applicable(card: Scorecard) -> FrameSource:
    rows = [
        (asset_score.asset.id, dimension, reason)
        for asset_score in card.assets
        for dimension, reason in asset_score.coverage.not_applicable.items()
    ]
    return _frame_source([("asset", "dimension", "reason"), *rows], {})


def tabulate_days(history: dict[str, Any]) -> FrameSource:
    """Flatten the JSON of `dq history` to a row for each day or, with `by`, for each group and day."""
    if "by" in history:
        group_columns = [history["by"], "label"]
        rows = [
            _day_row(day, group["key"], group["label"])
            for group in history["groups"]
            for day in group["days"]
        ]
    else:
        group_columns = []
        rows = [_day_row(day) for day in history["days"]]
    return _frame_source([["date", *group_columns, *_TALLY_COLUMNS, *RESULTS], *rows], _DAY_DTYPES)


def _day_row(day: dict[str, Any], *group_cells: str | None) -> list[object]:
    midnight = datetime.fromisoformat(day["date"]).replace(tzinfo=UTC)
    # A day without a run has no counts.
    counts = day["results"] or {}
    return [midnight, *group_cells, *(day[column] for column in _TALLY_COLUMNS), *map(counts.get, RESULTS)]
