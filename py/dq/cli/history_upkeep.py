"""The subcommands of `dq history`, which change what is stored."""

from pathlib import Path
from typing import Unpack

import click

from dq.cli import options
from dq.features.history.days import MAX_DAYS
from dq.model.words import printable

DAY_COUNT = click.IntRange(1, MAX_DAYS)


@click.command()
@click.option(
    "--keep-days",
    type=DAY_COUNT,
    default=400,
    show_default=True,
    help="Keep the runs of this many calendar days, up to today.",
)
@click.option("--dry-run", is_flag=True, help="Count the old runs, and delete none.")
@click.option("--warehouse", is_flag=True, help="Prune the tables in the warehouse, not the local history.")
@options.history_path
@options.connection
def prune(
    keep_days: int,
    dry_run: bool,
    warehouse: bool,
    history_path: Path | None,
    **dbt_options: Unpack[options.ConnectionOptions],
) -> None:
    """Delete the old runs of every target.

    Runs that an open issue needs are kept.
    """
    if warehouse:
        from dq.features.history.warehouse import prune_warehouse_history

        lines = prune_warehouse_history(options.connection_of(dbt_options), keep_days, dry_run=dry_run)
    else:
        from dq.features.history.prune import prune_local_history

        lines = prune_local_history(dbt_options["project_dir"], history_path, keep_days, dry_run=dry_run)
    click.echo("\n".join(lines))


@click.command()
@click.option(
    "--days", type=DAY_COUNT, help="Copy only the runs of this many days, up to today. [default: all]"
)
@options.history_path
@options.connection
def pull(
    days: int | None, history_path: Path | None, **dbt_options: Unpack[options.ConnectionOptions]
) -> None:
    """Copy the runs in the warehouse to the local history.

    Give the same --target as you give dbt.
    """
    from dq.features.history.warehouse import pull_history

    click.echo("\n".join(pull_history(options.connection_of(dbt_options), history_path, days)))


@click.command()
@click.argument("check_names", metavar="CHECK...", nargs=-1, required=True)
@options.connection
def accept(check_names: tuple[str, ...], **dbt_options: Unpack[options.ConnectionOptions]) -> None:
    """Accept a table's new columns, or a metric's new level.

    CHECK is a schema_compliance or historical_stability check, named as for `dq rows`. An asset's name
    means its schema_compliance check.
    """
    from dq.features.history.warehouse import accept_monitor_changes

    for line in accept_monitor_changes(options.connection_of(dbt_options), check_names):
        click.echo(printable(line))
