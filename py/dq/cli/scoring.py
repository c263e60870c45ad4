"""The options with which `dq score`, `dq gate` and `dq report` choose what to score."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import click

from dq.cli import options

if TYPE_CHECKING:
    from dq.features.score.last_run import ScoredRun

scorecard_options = options.combine(
    options.project_dir,
    options.target_path,
    options.selectors,
    click.option("--this-run", is_flag=True, help="Score the last run alone, without earlier results."),
    options.no_history,
    options.history_path,
)


class ScorecardOptions(TypedDict, total=False):
    """The values of `scorecard_options`."""

    project_dir: Path | None
    target_path: Path | None
    select: tuple[str, ...]
    exclude: tuple[str, ...]
    this_run: bool
    no_history: bool
    history_path: Path | None


def score_from_options(score_options: ScorecardOptions, *, shows_database_messages: bool) -> "ScoredRun":
    """Score and record the last run. The garbage collector stays off until the command ends."""
    from dq.features.score.last_run import ScoreRequest, score_last_run

    # The command needs its objects until it ends, so looking for garbage would only cost time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    return score_last_run(ScoreRequest(**score_options, shows_database_messages=shows_database_messages))
