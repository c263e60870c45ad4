from pathlib import Path
from typing import Unpack

import click

from dq.cli import options


@click.command(cls=options.TakesSelectors)
@options.selectors
@click.option("--only", multiple=True, metavar="ID", help="Only these, such as orders.email or '*:format'.")
@click.option("--apply", "applies", is_flag=True, help="Add the suggestions to the project's YAML.")
@click.option(
    "--reject", "rejects", multiple=True, metavar="ID", help="Note in dq.yml never to suggest these."
)
@options.sample_rows
@click.option(
    "--values",
    "lists_values",
    is_flag=True,
    help="Propose lists of values for any column that is not personal.",
)
@options.error_messages
@options.format_("text", "json")
@options.output
@options.history_path
@options.connection
def suggest(
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    only: tuple[str, ...],
    applies: bool,
    rejects: tuple[str, ...],
    sample_rows: int | None,
    lists_values: bool,
    error_messages: bool,
    format_: str,
    output: Path | None,
    history_path: Path | None,
    **given: Unpack[options.Dbt],
) -> None:
    """Propose checks, gaps first, and say whether each holds on today's data.

    They come from each table's profile, from its keys and from business terms.
    """
    from dq.config.paths import history_file
    from dq.dbt import open_session
    from dq.features.suggest import decisions, render
    from dq.features.suggest.runs import recorded_runs
    from dq.features.suggest.suggester import Suggester
    from dq.model.words import count, printable
    from dq.project.workspace import read_workspace
    from dq.warehouse.tables import open_warehouse

    if rejects and (applies or only):
        raise click.UsageError("Give --reject on its own, and then run `dq suggest` again.")
    connection = options.connection_of(given)
    history = history_file(connection.project, history_path).absolute()
    with open_session(connection) as session:
        workspace = read_workspace(session.project, session.artifacts)
        if rejects:
            click.echo(f"Noted as rejected in {decisions.reject(workspace, rejects).name}.", err=True)
            return
        assets = [each for each in workspace.selected(select, exclude) if workspace.is_own(each.id)]
        assets = decisions.named_assets(assets, only) if only else assets
        shows_messages = options.shows_messages(error_messages, format_, output)
        with open_warehouse(session, shows_messages=shows_messages) as warehouse:
            runs = recorded_runs(session, warehouse, workspace.run, history)
            suggestions = Suggester(workspace, warehouse, only, runs, lists_values=lists_values).suggest(
                assets, sample_rows
            )
        files, left_out = decisions.apply(session, workspace, suggestions.found) if applies else (None, {})

    if format_ == "json":
        options.emit(render.to_json(suggestions, files, left_out), output)
    else:
        options.emit_lines(lambda width: render.to_lines(suggestions, width), output)
    options.report_unread(suggestions.unread, len(assets))
    for handle, reason in left_out.items():
        click.echo(printable(f"NOT ADDED {handle}: {reason}."), err=True)
    if files:
        added = count(len(suggestions.found) - len(left_out), "check")
        click.echo(
            printable(f"Added {added} to {', '.join(files)}. Next: `dbt test`, then `dq score`."), err=True
        )
    elif suggestions.found and not applies:
        click.echo("Nothing was written. --apply adds them, --only picks some, --reject drops one.", err=True)
