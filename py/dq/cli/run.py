"""The `dq run` command."""

import sys
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing


@click.command(cls=options.TakesSelectors, context_settings={"ignore_unknown_options": True})
@click.argument("dbt_flags", nargs=-1, type=click.UNPROCESSED)
@click.option("--select", "-s", multiple=True, metavar="SELECTOR...", help="Selectors in dbt's syntax.")
@click.option("--exclude", multiple=True, metavar="SELECTOR...", help="Selectors in dbt's syntax.")
@click.option("--explain", "explain_only", is_flag=True, help="Print the plan and its SQL, and run nothing.")
@options.no_history
@options.history_path
@options.error_messages
@options.format_("text", "json")
@options.output
@options.connection
def run(
    dbt_flags: tuple[str, ...],
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    explain_only: bool,
    no_history: bool,
    history_path: Path | None,
    error_messages: bool,
    format_: str,
    output: Path | None,
    **dbt_options: Unpack[options.ConnectionOptions],
) -> None:
    """Run the tests faster than `dbt test`, and print the scorecard.

    The tests on one table share a scan, and get the results that dbt would give. Any other flag of
    `dbt test`, such as --threads, --selector or --warn-error, goes to dbt. The exit code is dbt's.
    """
    from dq.cli.score import score
    from dq.config.settings import load_settings
    from dq.dbt.compat.run_tests import run_tests
    from dq.features.run.evaluate import evaluate
    from dq.features.run.explain import explain
    from dq.features.run.summary import summary_lines
    from dq.warehouse.progress import progress

    connection = options.connection_of(dbt_options)
    # A fault in dq.yml should show before the tests run, not after.
    load_settings(connection.project)
    if dbt_options["target_path"]:
        # dbt takes a relative path from the project, even if the current folder has one of that name.
        connection = connection._replace(target_path=connection.project / dbt_options["target_path"])
    flags = list(dbt_flags)
    if select:
        flags += ["--select", *select]
    if exclude:
        flags += ["--exclude", *exclude]

    if explain_only:
        printing.emit(explain(connection, flags, format_, _notify), output)
        return

    finished = run_tests(connection, flags, evaluate, _notify, progress)
    shows_database_messages = error_messages or sys.stderr.isatty()
    _notify("\n".join(summary_lines(finished.outcomes, shows_database_messages)))
    if finished.target_path:
        # A blank line sets the scorecard apart from the summary.
        _notify("")
        click.get_current_context().invoke(
            score,
            format_=format_,
            output=output,
            no_history=no_history,
            error_messages=error_messages,
            project_dir=connection.project,
            target_path=finished.target_path,
            history_path=history_path,
        )
    else:
        _notify("There is no scorecard, as dbt was told to write no artifacts.")
    sys.exit(0 if finished.succeeded else 1)


def _notify(text: str) -> None:
    """Print to stderr like `printing.notify`, but keep the line breaks and strip dbt's colours."""
    click.echo(printing.printable_lines(click.unstyle(text)), err=True)
