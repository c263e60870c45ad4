"""The `dq suggest` command."""

from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing
from dq.model.words import count


@click.command(cls=options.TakesSelectors)
@options.selectors
@click.option(
    "--all", "lists_all", is_flag=True, help="List every suggestion, and not only the best few of each table."
)
@click.option(
    "--only",
    multiple=True,
    metavar="ID",
    help="Keep only these suggestions, such as orders.email or '*:format'.",
)
@click.option("--apply", "applies", is_flag=True, help="Add the suggestions to the project's YAML.")
@click.option(
    "--reject", "rejected_ids", multiple=True, metavar="ID", help="Note in dq.yml never to suggest these."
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
    lists_all: bool,
    only: tuple[str, ...],
    applies: bool,
    rejected_ids: tuple[str, ...],
    sample_rows: int | None,
    lists_values: bool,
    error_messages: bool,
    format_: str,
    output: Path | None,
    history_path: Path | None,
    **dbt_options: Unpack[options.ConnectionOptions],
) -> None:
    """Propose checks, and say whether each holds on today's data.

    The suggestions come from each table's profile, keys, descriptions and business terms. A table gets
    a few, those that protect the most first. A check that is only inferred warns, and never stops a build.
    """
    from dq.features.suggest import render
    from dq.features.suggest.command import reject_suggestions, suggest_checks

    if rejected_ids and (applies or only):
        raise click.UsageError("Give --reject on its own, and then run `dq suggest` again.")
    connection = options.connection_of(dbt_options)
    if rejected_ids:
        settings_file = reject_suggestions(connection, rejected_ids)
        printing.notify(f"Noted as rejected in {settings_file.name}.")
        return

    suggestions, asset_count, written_files, not_added = suggest_checks(
        connection,
        select,
        exclude,
        only=only,
        lists_all=lists_all,
        applies=applies,
        sample_rows=sample_rows,
        lists_values=lists_values,
        shows_database_messages=printing.shows_database_messages(error_messages, format_, output),
        history_path=history_path,
    )
    if format_ == "json":
        printing.emit(render.to_json(suggestions, written_files, not_added), output)
    else:
        printing.emit_lines(lambda width: render.to_lines(suggestions, width), output)
    printing.report_unread(suggestions.unread, asset_count)
    for suggestion_id, reason in not_added.items():
        printing.notify(f"NOT ADDED {suggestion_id}: {reason}.")
    if written_files:
        added = count(len(suggestions.suggested) - len(not_added), "check")
        files = ", ".join(written_files) if len(written_files) <= 5 else count(len(written_files), "file")
        printing.notify(f"Added {added} to {files}. Next: `dbt test`, then `dq score`.")
    elif suggestions.suggested and not applies:
        printing.notify("Nothing was written. --apply adds them, --only picks some, --reject drops one.")
