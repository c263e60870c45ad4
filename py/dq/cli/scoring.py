"""From the options that the commands share to a scorecard."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import click

from dq.cli import options

if TYPE_CHECKING:
    from dq.config.settings import Settings
    from dq.scoring.scorecard import Scorecard


class Given(TypedDict, total=False):
    project_dir: Path | None
    target_path: Path | None
    select: tuple[str, ...]
    exclude: tuple[str, ...]
    this_run: bool
    no_history: bool
    history_path: Path | None


class Scored(NamedTuple):
    card: "Scorecard"
    settings: "Settings"
    project: Path
    target: Path
    # None if earlier runs are not wanted.
    history: Path | None


def scorecard_options(command: options.F) -> options.F:
    for option in (
        options.history_path,
        options.no_history,
        click.option(
            "--this-run", is_flag=True, help="The last run alone, with no result of an earlier one."
        ),
        options.selectors,
        options.target_path,
        options.project_dir,
    ):
        command = option(command)
    return command


def score_last_run(given: Given, *, shows_messages: bool) -> Scored:
    """Records the run too. Errors keep the database's own words only if it `shows_messages`."""
    from dq.config.paths import history_file, locate
    from dq.config.settings import load_settings
    from dq.dbt.artifacts import read_run
    from dq.model.messages import with_messages
    from dq.scoring.scorecard import build_scorecard

    # Everything made here is kept until the end, so collecting would only cost time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)

    project, target = locate(given.get("project_dir"), given.get("target_path"))
    settings = load_settings(project)
    run = read_run(target, settings, project)
    history = None
    if not given.get("no_history"):
        from dq.history.latest import with_history

        path, alone = history_file(project, given.get("history_path")), given.get("this_run", False)
        run, history = with_history(run, path, settings.max_age, alone=alone), None if alone else path
    run = with_messages(run) if shows_messages else run
    card = build_scorecard(run, settings.weights, given.get("select", ()), given.get("exclude", ()))
    return Scored(card, settings, project, target, history)
