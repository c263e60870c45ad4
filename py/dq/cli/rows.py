import shutil
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options

ON_SCREEN = 20
MOST_ROWS = 100_000


@click.command()
@click.argument("handle", metavar="CHECK")
@click.option(
    "--limit",
    type=click.IntRange(1, MOST_ROWS),
    help=f"At most this many rows. [default: {ON_SCREEN} as text, else {MOST_ROWS}]",
)
@click.option("--sql", "sql_only", is_flag=True, help="Print the query, and fetch no row.")
@click.option(
    "--defer/--no-defer", default=None, help="As for dbt. By default, as in the last run on this target."
)
@click.option("--state", "--defer-state", type=click.Path(path_type=Path), help="As for dbt.")
@click.option("--favor-state", is_flag=True, help="As for dbt.")
@options.format_("text", "csv", "json")
@options.output
@options.connection
def rows(
    handle: str,
    limit: int | None,
    sql_only: bool,
    defer: bool | None,
    state: Path | None,
    favor_state: bool,
    format_: str,
    output: Path | None,
    **given: Unpack[options.Dbt],
) -> None:
    """Print the rows that a check finds bad now.

    CHECK is a test's name or id, or its place, such as orders.email or orders.email:regex. The query
    runs through your dbt profile, so the warehouse's grants decide who sees the rows.
    """
    from dq.config.settings import load_settings
    from dq.dbt import open_session
    from dq.dbt.artifacts import read_project
    from dq.features.rows import query, render
    from dq.model.checks import check_type_of
    from dq.model.words import count, printable
    from dq.scoring.handles import Handles

    connection = options.connection_of(given)
    limit = limit or (ON_SCREEN if format_ == "text" else MOST_ROWS)
    settings = load_settings(connection.project)
    deferral = query.deferral(connection, defer, state, favor_state)
    if deferral and defer is None:
        click.echo(printable(f"Deferring to {deferral.state}, as the last run did."), err=True)
    with open_session(connection) as session:
        if deferral:
            session.defer_to(deferral.state, favor_state=deferral.favor_state)
        run = read_project(session.artifacts, settings)
        check = Handles(run).find(handle)
        sql = query.bad_rows_sql(session, check)
        table = None if sql_only else session.query(query.limited(sql, limit + 1))
    if table is None:
        options.emit(sql + "\n", output)
        return

    more = len(table.rows) > limit
    del table.rows[limit:]
    if format_ == "text":
        on_terminal = options.is_terminal(output)
        width = shutil.get_terminal_size().columns if on_terminal else None
        options.emit(render.to_text(table, query.leading_columns(run, check), width), output)
    else:
        options.emit(render.to_csv(table) if format_ == "csv" else render.to_json(table), output)

    check_type = check_type_of(check.test)
    if check_type and not check_type.has_bad_rows:
        click.echo("This check judges the table as a whole: that is its measurement.", err=True)
    elif more:
        click.echo(
            f"{count(limit, 'bad row')}, and there are more: raise --limit, or use --sql.",
            err=True,
        )
    else:
        click.echo(f"{count(len(table.rows), 'bad row')}.", err=True)
