"""Reads dbt's last run, records it in the history and scores it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dq.config.paths import history_file, locate
from dq.config.settings import Settings, load_settings
from dq.dbt.artifacts import read_run_and_settings
from dq.model.messages import with_error_messages
from dq.project.faults import FaultTracer
from dq.scoring.scorecard import Scorecard, build_scorecard


class ScoreRequest(NamedTuple):
    """What to score. The fields have the meaning of the options of `dq score`."""

    project_dir: Path | None = None
    target_path: Path | None = None
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    this_run: bool = False
    no_history: bool = False
    history_path: Path | None = None
    # Whether an error's reason is the database's own message, which can quote the data.
    shows_database_messages: bool = False
    # Whether to accept the artifacts of a command that ran no tests, and take the results from the history.
    after_any_command: bool = False
    # Whether to take earlier results from the history without recording this run in it.
    read_only: bool = False


class ScoredRun(NamedTuple):
    """A scorecard, with the settings and paths from which it was made."""

    card: Scorecard
    settings: Settings
    project_dir: Path
    target_path: Path
    # None if the results of earlier runs were left out.
    history_file: Path | None


def score_last_run(request: ScoreRequest) -> ScoredRun:
    """Score the run in dbt's artifacts, and record it in the history unless that is turned off."""
    project_dir, target_path = locate(request.project_dir, request.target_path)
    run, settings = read_run_and_settings(
        target_path, load_settings(project_dir), project_dir, after_any_command=request.after_any_command
    )
    history = None
    if not request.no_history:
        from dq.history.latest import complete_from_history, complete_without_recording

        history = history_file(project_dir, request.history_path)
        # Unless the run is scored alone, checks that it left out keep their latest results.
        if not request.read_only:
            run = complete_from_history(run, history, settings.max_age, alone=request.this_run)
        elif not request.this_run:
            run = complete_without_recording(run, history, settings.max_age)
    if request.shows_database_messages:
        run = with_error_messages(run)
    card = build_scorecard(run, settings, FaultTracer(run), request.select, request.exclude)
    return ScoredRun(card, settings, project_dir, target_path, None if request.this_run else history)
