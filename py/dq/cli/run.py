"""The `dq run` and `dq build` commands."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from dq.cli import options, printing
from dq.features.file_errors import explain_file_errors
from dq.model.errors import DqError

if TYPE_CHECKING:
    from dq.dbt.connection import Connection
    from dq.dbt.finished_run import DbtCommand, FinishedRun

_run_options = options.combine(
    click.argument("dbt_flags", nargs=-1, type=click.UNPROCESSED),
    click.option("--select", "-s", multiple=True, metavar="SELECTOR...", help="Selectors in dbt's syntax."),
    click.option("--exclude", multiple=True, metavar="SELECTOR...", help="Selectors in dbt's syntax."),
    options.no_history,
    options.history_path,
    options.error_messages,
    options.format_("text", "json"),
    options.output,
    options.connection,
)


class _RunOptions(options.ConnectionOptions):
    dbt_flags: tuple[str, ...]
    select: tuple[str, ...]
    exclude: tuple[str, ...]
    no_history: bool
    history_path: Path | None
    error_messages: bool
    format_: str
    output: Path | None


@click.command(cls=options.TakesSelectors, context_settings={"ignore_unknown_options": True})
@click.option("--explain", "explain_only", is_flag=True, help="Print the plan and its SQL, and run nothing.")
@_run_options
def run(explain_only: bool, **run_options: Unpack[_RunOptions]) -> None:
    """Run the tests faster than `dbt test`, and print the scorecard.

    The tests on one table run together, and get the results that dbt would give. Any other flag of
    `dbt test`, such as --threads, --selector or --warn-error, goes to dbt. The exit code is dbt's.
    """
    if not explain_only:
        _run_and_score("test", run_options)
        return

    from dq.features.run.explain import explain

    plan = explain(_connection_of(run_options), _flags_of(run_options), run_options["format_"], _notify)
    printing.emit(plan, run_options["output"])


@click.command(cls=options.TakesSelectors, context_settings={"ignore_unknown_options": True})
@_run_options
def build(**run_options: Unpack[_RunOptions]) -> None:
    """Build and test faster than `dbt build`, and print the scorecard.

    A model's tests run together as soon as it is built, and a failure skips what dbt would skip. Any other
    flag of `dbt build`, such as --full-refresh, --defer or --fail-fast, goes to dbt. The exit code is dbt's.
    """
    _run_and_score("build", run_options)


def _run_and_score(command: "DbtCommand", run_options: _RunOptions) -> None:
    from dq.features.run.summary import summary_lines

    connection = _connection_of(run_options)
    shows_database_messages = run_options["error_messages"] or sys.stderr.isatty()
    finished = _run(command, connection, _flags_of(run_options), shows_database_messages)
    if finished.outcomes or finished.target_path:
        _notify("\n".join(summary_lines(finished, shows_database_messages)))
    if finished.is_empty:
        _notify("There is no scorecard, as the tests saw no rows with --empty.")
    elif not finished.target_path:
        _notify("There is no scorecard, as dbt wrote no results.")
    else:
        # A blank line sets the scorecard apart from the summary.
        _notify("")
        try:
            _score(connection.project, finished.target_path, run_options)
        except DqError as error:
            if command == "test":
                raise
            # A scheduler would answer any other exit code by building everything again.
            _notify(f"The build has ended, but there is no scorecard. {error}")
    sys.exit(finished.exit_code)


def _run(
    command: "DbtCommand", connection: "Connection", flags: list[str], shows_database_messages: bool
) -> "FinishedRun":
    from dq.dbt.process import has_dbt_core

    if not has_dbt_core():
        from dq.dbt.hand_over import hand_over

        return hand_over(command, connection, flags, _notify, shows_database_messages)

    from dq.dbt.compat.commands import run_dbt
    from dq.features.run.evaluate import evaluate
    from dq.warehouse.progress import progress

    progress_bar = partial(progress, "Building" if command == "build" else "Testing")
    return run_dbt(command, connection, flags, evaluate, _notify, progress_bar)


def _score(project: Path, target_path: Path, run_options: _RunOptions) -> None:
    from dq.cli.score import score

    with explain_file_errors():
        click.get_current_context().invoke(
            score,
            format_=run_options["format_"],
            output=run_options["output"],
            no_history=run_options["no_history"],
            error_messages=run_options["error_messages"],
            project_dir=project,
            target_path=target_path,
            history_path=run_options["history_path"],
        )


def _connection_of(run_options: _RunOptions) -> "Connection":
    from dq.config.settings import load_settings

    connection = options.connection_of(run_options)
    # A fault in dq.yml should show before the tests run, not after.
    load_settings(connection.project)
    if run_options["target_path"]:
        # dbt takes a relative path from the project, even if the current folder has one of that name.
        connection = connection._replace(target_path=connection.project / run_options["target_path"])
    return connection


def _flags_of(run_options: _RunOptions) -> list[str]:
    flags = list(run_options["dbt_flags"])
    if run_options["select"]:
        flags += ["--select", *map(_in_dbts_syntax, run_options["select"])]
    if run_options["exclude"]:
        flags += ["--exclude", *map(_in_dbts_syntax, run_options["exclude"])]
    return flags


def _in_dbts_syntax(selector: str) -> str:
    """Replace `ruleset:`, which dbt does not know, with the key of meta that a ruleset's tests have."""
    from dq.model.records import RULESET_META_KEY

    method = r"(?<![^\s,+@])ruleset:"
    if re.search(method + r"[^\s,]*[*?]", selector):
        raise DqError(f"dbt cannot match the wildcard in '{selector}'. Name each ruleset.")
    return re.sub(method, f"config.meta.{RULESET_META_KEY}:", selector)


def _notify(text: str) -> None:
    """Print to stderr like `printing.notify`, but keep the line breaks and strip dbt's colours.

    A progress bar replaces sys.stderr to print lines above itself, and `err=True` would write past it.
    """
    click.echo(printing.printable_lines(click.unstyle(text)), file=sys.stderr)
