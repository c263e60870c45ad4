"""The `dq history` command, which shows the daily scores."""

from pathlib import Path

import click
from click.core import ParameterSource

from dq.cli import options, printing
from dq.cli.history_upkeep import DAY_COUNT, accept, prune, pull
from dq.features.history.days import DEFAULT_DAYS


@click.group(
    cls=options.GroupTakesSelectors,
    commands=[accept, prune, pull],
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
)
@click.option(
    "--days",
    type=DAY_COUNT,
    default=DEFAULT_DAYS,
    show_default=True,
    help="Show this many days, up to today.",
)
@click.option("--asset", metavar="NAME", help="Score only this asset.")
@click.option("--dimension", metavar="NAME", help="Score only this dimension, which may be `unclassified`.")
@click.option("--check", metavar="CHECK", help="Show the results of one check, named as for `dq rows`.")
@options.selectors
@click.option(
    "--by",
    type=options.choice("asset", "dimension", "check", "ruleset"),
    help="Show a line for each of these.",
)
@click.option(
    "--show", type=options.choice("incidents"), help="List all the incidents, in place of the days."
)
@click.option(
    "--target", "-t", help="Show the runs on this dbt target or schema; by default that of the last run."
)
@options.project_dir
@options.target_path
@options.history_path
@options.format_("text", "json", "csv")
@options.output
@click.pass_context
def history(
    ctx: click.Context,
    days: int = DEFAULT_DAYS,
    asset: str | None = None,
    dimension: str | None = None,
    check: str | None = None,
    select: tuple[str, ...] = (),
    exclude: tuple[str, ...] = (),
    by: str | None = None,
    show: str | None = None,
    target: str | None = None,
    project_dir: Path | None = None,
    target_path: Path | None = None,
    history_path: Path | None = None,
    format_: str = "text",
    output: Path | None = None,
) -> None:
    """Show the score of each day, and the incidents with their start, end and length.

    The scores come from the runs that `dq score` recorded in the local history.
    """
    # click also runs this function before a subcommand, which would not see the options given here.
    if ctx.invoked_subcommand:
        if any(ctx.get_parameter_source(name) == ParameterSource.COMMANDLINE for name in ctx.params):
            raise click.UsageError(f"Give the options after `dq history {ctx.invoked_subcommand}`.")
        return

    if show and by:
        raise click.UsageError("Give --show or --by, not both.")

    from dq.features.history.daily import TrendRequest, read_daily_scores
    from dq.output import past_incidents
    from dq.output.trend import to_csv, to_json, to_lines

    request = TrendRequest(
        project_dir=project_dir,
        target_path=target_path,
        history_path=history_path,
        days=days,
        by=by,
        asset=asset,
        dimension=dimension,
        check=check,
        select=select,
        exclude=exclude,
        target=target,
        with_incidents=bool(show) or (format_ != "csv" and not by),
    )
    environment, trend, notices = read_daily_scores(request)
    if format_ == "json":
        printing.emit(to_json(trend, environment, by, notices), output)
    elif format_ == "csv":
        for notice in notices:
            printing.notify(notice)
        printing.emit(past_incidents.to_csv(trend.incidents) if show else to_csv(trend, by), output)
    else:
        title = request.title(environment.project)
        printing.emit_lines(
            lambda width: to_lines(trend, title, by, notices, width, only_incidents=bool(show)), output
        )
