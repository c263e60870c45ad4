"""The subcommands of `dq history`, which change what is stored."""

from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options

DAYS = click.IntRange(1, 3660)


def _start_of(days: int) -> datetime:
    """Of the last so many calendar days, today among them."""
    return datetime.combine(datetime.now(UTC).date() - timedelta(days=days - 1), time.min, UTC)


@click.command()
@click.option("--keep-days", type=DAYS, default=400, show_default=True, help="Calendar days, up to today.")
@click.option("--dry-run", is_flag=True, help="Count the runs, and delete none.")
@click.option("--warehouse", is_flag=True, help="Prune the tables in the warehouse, not the local history.")
@options.history_path
@options.connection
def prune(
    keep_days: int, dry_run: bool, warehouse: bool, history_path: Path | None, **given: Unpack[options.Dbt]
) -> None:
    """Delete old runs of every target. It keeps those that an open issue needs."""
    if warehouse:
        from dq.dbt import open_session

        with open_session(options.connection_of(given)) as session:
            click.echo("\n".join(session.run_macro("dq.prune_history", keep_days=keep_days, dry_run=dry_run)))
        return

    from dq.config.paths import history_file, project_folder
    from dq.history import database
    from dq.history.prune import old_runs
    from dq.history.store import Store
    from dq.model.words import count

    path, start = history_file(project_folder(given["project_dir"]), history_path), _start_of(keep_days)
    with database.reading(path) as connection:
        rows, kept = old_runs(Store(connection), start)
    if rows and not dry_run:
        with database.writing(path) as connection:
            store = Store(connection)
            # Another process may have recorded a run meanwhile.
            rows, kept = old_runs(store, start)
            store.delete(rows)
        database.shrink(path)
    click.echo(
        f"{'Would delete' if dry_run else 'Deleted'} {count(len(rows), 'run')} from before {start:%Y-%m-%d}."
    )
    if kept:
        click.echo(f"Kept {count(kept, 'older run')}, for an issue or error that has not been judged since.")


@click.command()
@click.option("--days", type=DAYS, help="Only the runs of so many days, up to today. [default: all]")
@options.history_path
@options.connection
def pull(
    days: int | None,
    history_path: Path | None,
    **given: Unpack[options.Dbt],
) -> None:
    """Copy the runs in the warehouse to the local history.

    Give it the --target that dbt gets.
    """
    from dq.config.paths import history_file
    from dq.dbt import open_session
    from dq.history.pull import pull_runs
    from dq.model.words import count

    connection = options.connection_of(given)
    path = history_file(connection.project, history_path).resolve()
    with open_session(connection) as session:
        copied, found = pull_runs(session, path, _start_of(days) if days else None)
    click.echo(f"Copied {count(copied, 'run')}; {found - copied:,} were here already.")


@click.command()
@click.argument("handles", metavar="CHECK...", nargs=-1, required=True)
@options.connection
def accept(
    handles: tuple[str, ...],
    **given: Unpack[options.Dbt],
) -> None:
    """Accept a table's columns, or a metric's new level, as they are now.

    CHECK is a schema_compliance or historical_stability check, named as for `dq rows`. An asset's name
    means its schema_compliance check.
    """
    from dq.config.settings import load_settings
    from dq.dbt import open_session
    from dq.history.accept import accept_changes
    from dq.model.words import printable

    connection = options.connection_of(given)
    settings = load_settings(connection.project)
    with open_session(connection) as session:
        for done in accept_changes(session, settings, handles):
            click.echo(printable(done))
