import sys
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options


@click.command(cls=options.TakesSelectors, context_settings={"ignore_unknown_options": True})
@click.argument("dbt_flags", nargs=-1, type=click.UNPROCESSED)
@click.option("--select", "-s", multiple=True, metavar="SELECTOR...", help="As for dbt.")
@click.option("--exclude", multiple=True, metavar="SELECTOR...", help="As for dbt.")
@click.option("--explain", "explains", is_flag=True, help="Print the plan and its SQL, and run nothing.")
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
    explains: bool,
    no_history: bool,
    history_path: Path | None,
    error_messages: bool,
    format_: str,
    output: Path | None,
    **given: Unpack[options.Dbt],
) -> None:
    """Run the tests as `dbt test` does, in about one scan a table, and print the scorecard.

    Any other flag of `dbt test`, such as --threads, --selector or --warn-error, goes to dbt.
    It exits as dbt would.
    """
    from dq.cli.score import score
    from dq.config.settings import load_settings
    from dq.dbt import Selected, run_tests
    from dq.features.run.evaluate import evaluate
    from dq.features.run.explain import explain
    from dq.features.run.summary import summary
    from dq.model.words import printable
    from dq.warehouse.progress import progress

    def say(text: str) -> None:
        click.echo("\n".join(map(printable, click.unstyle(text).split("\n"))), err=True)

    plans: list[str | bytes] = []

    def answer(selected: Selected) -> None:
        plans.append(explain(selected, format_)) if explains else evaluate(selected)

    connection = options.connection_of(given)
    # A fault in dq.yml should show before the tests run, not after.
    load_settings(connection.project)
    if given["target_path"]:
        # dbt writes under the project, whatever lies here.
        connection = connection._replace(target_path=connection.project / given["target_path"])
    flags = [*dbt_flags, *["--select"] * bool(select), *select, *["--exclude"] * bool(exclude), *exclude]
    finished = run_tests(connection, flags, answer, say, progress, stop_after_answer=explains)
    for plan in plans:
        options.emit(plan, output)
    if not explains:
        say("\n".join(summary(finished.results, error_messages or sys.stderr.isatty())))
        say("" if finished.artifacts else "There is no scorecard, as dbt was told to write no artifacts.")
    if finished.artifacts:
        scoring = {
            "project_dir": connection.project,
            "target_path": finished.artifacts,
            "history_path": history_path,
        }
        click.get_current_context().invoke(
            score,
            format_=format_,
            output=output,
            no_history=no_history,
            error_messages=error_messages,
            **scoring,
        )
    sys.exit(0 if finished.succeeded else 1)
