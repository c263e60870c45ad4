"""What `dq.score` and `dq.gate` return.

Both hold a copy of what the commands would print, and none of dq's internal records, so an orchestrator can
pickle them between tasks. The database's error messages can quote the data, so they are in the pickle only if
the caller asked for them.
"""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dq.features.api import frames
from dq.output.as_json import to_json as scorecard_to_json
from dq.output.verdict import to_json as verdict_to_json
from dq.scoring.gate.verdict import Verdict
from dq.scoring.scorecard import Scorecard

if TYPE_CHECKING:
    import pandas as pd


class ScoreResult:
    """The scorecard of a dbt run. Its DataFrames have the columns of `dq score --format csv`.

    Attributes:
        score: The score from 0 to 100, or None if nothing was scored.
        good_rows_percent: The share of the counted rows that are not known to be bad, or None if it is
            unknown.
        coverage_percent: The percentage of (table, quality dimension) pairs that have a check, or None if
            no dimension applies to any asset.
        notices: What to know before trusting the score, such as that the artifacts are out of date.
    """

    def __init__(self, card: Scorecard) -> None:
        self.score: int | None = card.total.score
        self.good_rows_percent: float | None = card.good_rows.percent
        self.coverage_percent: float | None = card.coverage_percent
        self.notices: list[str] = list(card.notices)
        self._json = scorecard_to_json(card)
        self._checks = frames.tabulate_checks(card)
        self._issues = frames.tabulate_issues(card)
        self._incidents = frames.tabulate_incidents(card)
        self._assets = frames.tabulate_assets(card)
        self._coverage = frames.tabulate_coverage(card)
        self._gaps = frames.tabulate_gaps(card)
        self._not_applicable = frames.tabulate_not_applicable(card)

    @cached_property
    def checks(self) -> "pd.DataFrame":
        """A row for each check."""
        return self._checks.to_frame()

    @cached_property
    def issues(self) -> "pd.DataFrame":
        """A row for each check that failed, warned or lost all its rows, worst first."""
        return self._issues.to_frame()

    @cached_property
    def incidents(self) -> "pd.DataFrame":
        """A row for each group of issues and broken builds with one likely cause, as in "Fix first"."""
        return self._incidents.to_frame()

    @cached_property
    def assets(self) -> "pd.DataFrame":
        """A row for each asset, with its score and the open incidents that feed it, lowest score first."""
        return self._assets.to_frame()

    @cached_property
    def coverage(self) -> "pd.DataFrame":
        """A row for each asset, with its score in each dimension. A cell with nothing scored is NA."""
        return self._coverage.to_frame()

    @cached_property
    def gaps(self) -> "pd.DataFrame":
        """A row for each dimension in which a table has no check. The gaps that matter most come first."""
        return self._gaps.to_frame()

    @cached_property
    def not_applicable(self) -> "pd.DataFrame":
        """A row for each dimension that does not apply to an asset, with the reason."""
        return self._not_applicable.to_frame()

    def to_dict(self) -> dict[str, Any]:
        """Return what `dq score --format json` writes. Saved as JSON, it serves as a baseline."""
        document: dict[str, Any] = json.loads(self._json)
        return document

    def __repr__(self) -> str:
        return (
            f"<ScoreResult score={self.score} checks={len(self._checks.rows)} "
            f"issues={len(self._issues.rows)} notices={len(self.notices)}>"
        )


class GateResult:
    """The gate's verdict. It is true only if the gate passed.

    Attributes:
        passed: Whether `dq gate` would exit 0.
        summary: The line that ends the command's output, such as "FAIL: 1 blocking failure, score 67".
        reasons: A message for each thing that failed the gate. It is empty if the gate passed.
        notices: Remarks that did not decide the verdict, such as that a waiver in dq.yml has expired.
        card: The scorecard that was judged.
    """

    def __init__(self, verdict: Verdict, card: Scorecard) -> None:
        self.passed: bool = verdict.passed
        self.summary: str = verdict.line
        self.reasons: list[str] = [breach.message for breach in verdict.breaches]
        self.notices: list[str] = list(verdict.notices)
        self.card: ScoreResult = ScoreResult(card)
        self._json = verdict_to_json(verdict)

    def to_dict(self) -> dict[str, Any]:
        """Return what `dq gate --format json` writes, which has each reason's condition and the waivers."""
        document: dict[str, Any] = json.loads(self._json)
        return document

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<GateResult {self.summary}>"
