"""The records of a baseline, which is a scorecard that was saved as JSON.

The field names here are the keys of files that users keep. Never rename one, and give a new one a default.
"""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from dq.model.records import Check, Dimension, Limit, Outcome, Result, Severity

HOW_TO_SAVE = "Save one with `dq score --format json --output FILE`."


class _SavedThreshold(Struct, gc=False):
    result: Literal["warning", "failed"]
    side: Literal["above", "below"]
    # None stands for infinity, which JSON cannot hold.
    value: float | None
    unit: str


class SavedCheck(Struct, gc=False):
    """A check and its result in the baseline. For a field without a comment, see Check or Outcome."""

    id: str
    asset: str | None
    severity: Severity
    result: Result
    name: str = ""
    test: str | None = None
    # The check's columns, joined by ", ".
    column: str | None = None
    dimension: Dimension | None = None
    scored: bool = True
    key: str | None = None
    rows_scanned: int | None = None
    failed_rows: int | None = None
    metric: float | None = None
    unit: str | None = None
    thresholds: list[_SavedThreshold] = []
    details: dict[str, Any] | None = None
    # Whether the check had no rows to judge, but had some in an earlier run.
    emptied: bool = False
    # Whether the result shows that there were rows to judge.
    had_rows: bool = False
    # For a check without an asset: the ids of the assets that it reads.
    reads: tuple[str, ...] = ()
    # None in a baseline that dq 0.1.0 saved.
    settings: dict[str, str] | None = None

    def as_check(self) -> Check:
        limits = tuple(
            Limit(limit.result, limit.side, limit.value, limit.unit)
            for limit in self.thresholds
            if limit.value is not None
        )
        outcome = Outcome(
            result=self.result,
            rows_scanned=self.rows_scanned,
            failed_rows=self.failed_rows,
            metric=self.metric,
            unit=self.unit,
            limits=limits,
            details=self.details,
            had_rows=self.had_rows,
        )
        return Check(
            id=self.id,
            name=self.name or self.id,
            test=self.test,
            asset=self.asset,
            dimension=self.dimension,
            severity=self.severity,
            outcome=outcome,
            scored=self.scored,
            columns=tuple(self.column.split(", ")) if self.column else (),
            reads=self.reads,
            key=self.key or "",
            settings=self.settings or {},
            emptied=self.emptied,
        )


class _SavedAsset(Struct, gc=False):
    id: str
    # The dimensions in which the asset had no check.
    gaps: list[Dimension]
    # The table's "database.schema".
    location: str = ""
    # The dimensions that did not apply to its table, and those of them that its own `meta` listed. Where the
    # second is None, they were the same.
    not_applicable: list[Dimension] = []
    declared_not_applicable: list[Dimension] | None = None
    # The ids of the other assets that were its table.
    same_table_as: list[str] = []


class _SavedProject(Struct):
    score: int
    # How many checks count in the score.
    scored: int
    name: str | None = None


class _SavedRun(Struct):
    at: datetime | None = None


class Baseline(Struct):
    """The parts of a saved scorecard that a comparison needs."""

    project: _SavedProject
    assets: list[_SavedAsset]
    checks: list[SavedCheck]
    run: _SavedRun | None = None
    selection: str | None = None
    weights: dict[Severity, int] | None = None

    @property
    def has_settings(self) -> bool:
        """Return whether the settings of every check were saved."""
        return all(check.settings is not None for check in self.checks)
