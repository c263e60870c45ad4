from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from click.core import ParameterSource

from dq.cli import options
from dq.cli.history_upkeep import DAYS, accept, prune, pull


@click.group(
    cls=options.GroupTakesSelectors,
    commands=[accept, prune, pull],
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
)
@click.option("--days", type=DAYS, default=30, show_default=True, help="How many, up to today.")
@click.option("--asset", metavar="NAME", help="One asset.")
@click.option("--dimension", metavar="NAME", help="One dimension, or unclassified.")
@click.option("--check", "handle", metavar="CHECK", help="One check, named as for `dq rows`.")
@options.selectors
@click.option("--by", type=options.choice("asset", "dimension", "check"), help="A line for each.")
@click.option("--target", "-t", help="The runs with this dbt target or schema; by default the last run's.")
@options.project_dir
@options.target_path
@options.history_path
@options.format_("text", "json", "csv")
@options.output
@click.pass_context
def history(
    ctx: click.Context,
    days: int = 30,
    asset: str | None = None,
    dimension: str | None = None,
    handle: str | None = None,
    select: tuple[str, ...] = (),
    exclude: tuple[str, ...] = (),
    by: str | None = None,
    target: str | None = None,
    project_dir: Path | None = None,
    target_path: Path | None = None,
    history_path: Path | None = None,
    format_: str = "text",
    output: Path | None = None,
) -> None:
    """The score of each day, from the runs that `dq score` recorded."""
    if ctx.invoked_subcommand:
        if any(ctx.get_parameter_source(name) == ParameterSource.COMMANDLINE for name in ctx.params):
            raise click.UsageError(f"Give the options after `dq history {ctx.invoked_subcommand}`.")
        return

    from dq.config.paths import history_file, locate, project_folder
    from dq.config.settings import load_settings
    from dq.history.subject import HistoryFilter, read_trend
    from dq.output import terminal, trend

    project = locate(project_dir, target_path)[0] if target_path else project_folder(project_dir)
    settings = load_settings(project)
    selected = None
    if select or exclude:
        from dq.dbt.artifacts import read_project
        from dq.scoring.graph import AssetGraph
        from dq.scoring.selection import select as select_from

        run = read_project(locate(project_dir, target_path)[1], settings)
        selected = select_from(run, AssetGraph(run.graph), select, exclude).holds

    today = datetime.now(UTC).date()
    dates = [today - timedelta(days=back) for back in range(days - 1, -1, -1)]
    subject = HistoryFilter(target, asset, dimension, handle, selected)
    environment, found, notices = read_trend(
        history_file(project, history_path), subject, dates, by, settings
    )
    if format_ == "json":
        options.emit(trend.to_json(found, environment, by, notices), output)
    elif format_ == "csv":
        for notice in notices:
            click.echo(notice, err=True)
        options.emit(trend.to_csv(found, by), output)
    else:
        on_terminal = options.is_terminal(output)
        selection = [*select, *(["--exclude", *exclude] if exclude else [])]
        title = " ".join(
            filter(None, [environment.project or "History", asset, dimension, handle, *selection])
        )
        lines = trend.to_lines(found, title, by, notices, terminal.screen(on_terminal)[0])
        options.emit(terminal.render(lines, on_terminal), output)
