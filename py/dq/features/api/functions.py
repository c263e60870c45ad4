"""The functions of the API. Each mirrors a command, and its arguments are that command's options."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from dq.features.api.arguments import (
    PathArgument,
    read_choice,
    read_days,
    read_min_scores,
    read_path,
    read_string,
    read_strings,
    read_switch,
)
from dq.features.api.frames import tabulate_days
from dq.features.api.results import GateResult, ScoreResult
from dq.features.environment import HISTORY_PATH_VARIABLES, PROJECT_DIR_VARIABLES, TARGET_PATH_VARIABLES
from dq.features.file_errors import explain_file_errors
from dq.features.gate.request import GateRequest, run_gate
from dq.features.history.daily import TrendRequest, read_daily_scores
from dq.features.history.days import DEFAULT_DAYS
from dq.features.score.last_run import ScoreRequest, score_last_run
from dq.output.trend import to_json as trend_to_json

if TYPE_CHECKING:
    import pandas as pd


def score(
    target_path: PathArgument | None = None,
    *,
    project_dir: PathArgument | None = None,
    select: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    this_run: bool = False,
    no_history: bool = False,
    history_path: PathArgument | None = None,
    error_messages: bool = False,
) -> ScoreResult:
    """Score the last `dbt test` or `dbt build` and record it in the history, as `dq score` does.

    Args:
        target_path: The folder with dbt's artifacts; by default the project's target folder.
        project_dir: The dbt project; by default the one that holds `target_path`, or the one you are in.
        select: Score only these assets (models, sources and so on) or checks, such as "tag:finance".
            The syntax is dbt's.
        exclude: Leave out these assets or checks.
        this_run: Score the last run alone. Otherwise, checks that it left out keep their latest results.
        no_history: Neither read nor write the local history.
        history_path: The file of the local history, or a folder for it; by default .dq in the project.
        error_messages: Include the database's own messages, which can quote the data.

    Raises:
        DqError: An argument, an artifact, dq.yml or the history cannot be used.
    """
    request = _score_request(
        target_path, project_dir, select, exclude, this_run, no_history, history_path, error_messages
    )
    with explain_file_errors():
        return ScoreResult(score_last_run(request).card)


def gate(
    target_path: PathArgument | None = None,
    *,
    min_score: float | Mapping[str, float] | None = None,
    fail_on: str | None = None,
    min_checked: float | None = None,
    require: str | Iterable[str] | None = None,
    baseline: PathArgument | None = None,
    stale_after_hours: float | None = None,
    allow: str | Iterable[str] | None = None,
    project_dir: PathArgument | None = None,
    select: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    this_run: bool = False,
    no_history: bool = False,
    history_path: PathArgument | None = None,
    error_messages: bool = False,
) -> GateResult:
    """Score the last run and judge it, as `dq gate` does. A gate that fails raises nothing: test the result.

    The arguments below add to the `gate` section of dq.yml. The others are those of `score`.

    Args:
        min_score: The project's minimum score, or minimums by "project", dimension or selector.
        fail_on: The lowest severity whose failures count: "critical", "high", "medium" or "low". With
            "none", no failure counts. By default, every failure does.
        min_checked: The lowest percentage of the checks that must have passed, warned or failed.
        require: The quality dimensions, such as "completeness", in which every asset must have a check.
        baseline: A saved JSON scorecard. The failures in it are tolerated, and whatever got worse fails.
        stale_after_hours: Results older than this fail; by default 24.
        allow: The conditions not to fail on: "errors", "nothing-scored" or "stale".

    Raises:
        DqError: An argument, an artifact, dq.yml, the baseline or the history cannot be used.
    """
    score_request = _score_request(
        target_path, project_dir, select, exclude, this_run, no_history, history_path, error_messages
    )
    gate_request = GateRequest(
        min_scores=read_min_scores(min_score),
        fail_on=read_string(fail_on, "fail_on"),
        min_checked=min_checked,
        require=read_strings(require, "require"),
        baseline=read_path(baseline, "baseline"),
        stale_after_hours=stale_after_hours,
        allow=read_strings(allow, "allow"),
    )
    with explain_file_errors():
        scored = score_last_run(score_request)
        return GateResult(run_gate(scored, gate_request), scored.card)


def daily_scores(
    target_path: PathArgument | None = None,
    *,
    days: int = DEFAULT_DAYS,
    by: Literal["asset", "dimension", "check", "ruleset"] | None = None,
    asset: str | None = None,
    dimension: str | None = None,
    check: str | None = None,
    target: str | None = None,
    project_dir: PathArgument | None = None,
    select: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    history_path: PathArgument | None = None,
) -> "pd.DataFrame":
    """Return the score of each day from the recorded runs, as `dq history --format csv` does.

    A day without a run has NA for its score and counts. The frame's `attrs["notices"]` lists caveats,
    such as that no run is recorded. The arguments that are not listed below are those of `score`.

    Args:
        days: How many days to return, up to today in UTC.
        by: Return a row for each asset, dimension or check on each day.
        asset: Score only this asset.
        dimension: Score only this dimension, which may be "unclassified".
        check: Score only this check, named as for `dq rows`, such as "orders.email:length".
        target: Read the runs on this dbt target or schema; by default that of the last run.

    Raises:
        DqError: An argument, dq.yml or the history cannot be used.
    """
    request = TrendRequest(
        project_dir=read_path(project_dir, "project_dir", PROJECT_DIR_VARIABLES),
        target_path=read_path(target_path, "target_path", TARGET_PATH_VARIABLES),
        history_path=read_path(history_path, "history_path", HISTORY_PATH_VARIABLES),
        days=read_days(days),
        by=read_choice(by, "by", ("asset", "dimension", "check", "ruleset")),
        asset=read_string(asset, "asset"),
        dimension=read_string(dimension, "dimension"),
        check=read_string(check, "check"),
        select=read_strings(select, "select"),
        exclude=read_strings(exclude, "exclude"),
        target=read_string(target, "target"),
    )
    with explain_file_errors():
        environment, trend, notices = read_daily_scores(request)
    frame = tabulate_days(json.loads(trend_to_json(trend, environment, by, notices))).to_frame()
    frame.attrs["notices"] = notices
    return frame


def _score_request(
    target_path: PathArgument | None,
    project_dir: PathArgument | None,
    select: str | Iterable[str] | None,
    exclude: str | Iterable[str] | None,
    this_run: bool,
    no_history: bool,
    history_path: PathArgument | None,
    error_messages: bool,
) -> ScoreRequest:
    return ScoreRequest(
        project_dir=read_path(project_dir, "project_dir", PROJECT_DIR_VARIABLES),
        target_path=read_path(target_path, "target_path", TARGET_PATH_VARIABLES),
        select=read_strings(select, "select"),
        exclude=read_strings(exclude, "exclude"),
        this_run=read_switch(this_run, "this_run"),
        no_history=read_switch(no_history, "no_history"),
        history_path=read_path(history_path, "history_path", HISTORY_PATH_VARIABLES),
        shows_database_messages=read_switch(error_messages, "error_messages"),
    )
