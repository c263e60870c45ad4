"""Reads the score of each day from the local history."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dq.config.paths import history_file, locate, project_folder
from dq.config.settings import load_settings
from dq.dbt.artifacts import read_project
from dq.features.history.days import DEFAULT_DAYS, last_days
from dq.history.filters import HistoryFilter, read_trend
from dq.history.trend import Trend
from dq.model.errors import DqError
from dq.model.records import Environment, Run
from dq.scoring.graph import AssetGraph
from dq.scoring.selection import select

_NO_LINEAGE = "Without manifest.json, past issues are grouped only within each table."


class TrendRequest(NamedTuple):
    """Which scores to read. The fields have the meaning of the options of `dq history`."""

    project_dir: Path | None = None
    target_path: Path | None = None
    history_path: Path | None = None
    days: int = DEFAULT_DAYS
    by: str | None = None
    asset: str | None = None
    dimension: str | None = None
    check: str | None = None
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    target: str | None = None
    with_incidents: bool = False

    def title(self, project_name: str) -> str:
        """Return a heading that names the project and the filters."""
        exclusions = ["--exclude", *self.exclude] if self.exclude else []
        filters = [self.asset, self.dimension, self.check, *self.select, *exclusions]
        return " ".join([project_name or "History", *filter(None, filters)])


def read_daily_scores(request: TrendRequest) -> tuple[Environment, Trend, list[str]]:
    """Return the environment (project and dbt target) that was read, its scores, and notices for the user."""
    # The history needs no artifacts, so a missing target folder is no error here.
    if request.target_path:
        project_dir, _ = locate(request.project_dir, request.target_path)
    else:
        project_dir = project_folder(request.project_dir)
    settings = load_settings(project_dir)

    @cache
    def read_todays_project() -> Run:
        return read_project(locate(request.project_dir, request.target_path)[1], settings)

    def read_project_if_parsed() -> Run | None:
        try:
            return read_todays_project()
        except DqError:
            lineage_notices.append(_NO_LINEAGE)
            return None

    lineage_notices: list[str] = []
    is_selected = None
    if request.select or request.exclude:
        project = read_todays_project()
        is_selected = select(project, AssetGraph(project.graph), request.select, request.exclude).is_selected
    project_checks = []
    if request.by == "ruleset":
        # Runs that were pulled from the warehouse do not name their rulesets, but the manifest does.
        with suppress(DqError):
            project_checks = read_todays_project().checks + read_todays_project().paused
    environment, trend, notices = read_trend(
        history_file(project_dir, request.history_path),
        HistoryFilter(request.target, request.asset, request.dimension, request.check, is_selected),
        last_days(request.days),
        request.by,
        settings,
        read_project_if_parsed if request.with_incidents else None,
        project_checks,
    )
    return environment, trend, notices + lineage_notices
