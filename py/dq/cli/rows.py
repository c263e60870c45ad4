"""The `dq rows` command."""

import shutil
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing

_DEFAULT_TEXT_LIMIT = 20
_MAX_LIMIT = 100_000


@click.command()
@click.argument("check_name", metavar="CHECK")
@click.option(
    "--limit",
    type=click.IntRange(1, _MAX_LIMIT),
    help=f"Print at most this many rows. [default: {_DEFAULT_TEXT_LIMIT} as text, else {_MAX_LIMIT}]",
)
@click.option("--sql", "sql_only", is_flag=True, help="Print the query, and fetch no rows.")
@click.option(
    "--defer/--no-defer",
    default=None,
    help="Look up unbuilt models in --state, as dbt does. By default, follow the last run on this target.",
)
@click.option(
    "--state",
    "--defer-state",
    type=click.Path(path_type=Path),
    help="The folder with the manifest.json to defer to.",
)
@click.option("--favor-state", is_flag=True, help="Defer even for models that exist in this target.")
@options.format_("text", "csv", "json")
@options.output
@options.connection
def rows(
    check_name: str,
    limit: int | None,
    sql_only: bool,
    defer: bool | None,
    state: Path | None,
    favor_state: bool,
    format_: str,
    output: Path | None,
    **dbt_options: Unpack[options.ConnectionOptions],
) -> None:
    """Print the rows that a check finds bad now.

    CHECK is a test's name or id, or the column that it is on, such as orders.email or orders.email:regex.
    The query runs through your dbt profile, so the warehouse's grants decide who sees the rows.
    """
    from dq.features.rows import render
    from dq.features.rows.deferral import choose_deferral
    from dq.features.rows.fetch import compile_bad_rows, fetch_bad_rows

    connection = options.connection_of(dbt_options)
    deferral = choose_deferral(connection, defer, state, favor_state)
    if deferral and defer is None:
        printing.notify(f"Deferring to {deferral.state}, as the last run did.")
    if sql_only:
        printing.emit(compile_bad_rows(connection, check_name, deferral) + "\n", output)
        return

    default_limit = _DEFAULT_TEXT_LIMIT if format_ == "text" else _MAX_LIMIT
    bad_rows = fetch_bad_rows(connection, check_name, deferral, limit or default_limit)
    if format_ == "text":
        width = shutil.get_terminal_size().columns if printing.is_terminal(output) else None
        printing.emit(render.to_text(bad_rows.table, bad_rows.leading_columns, width), output)
    elif format_ == "csv":
        printing.emit(render.to_csv(bad_rows.table), output)
    else:
        printing.emit(render.to_json(bad_rows.table), output)
    printing.notify(bad_rows.summary)
