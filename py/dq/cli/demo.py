"""The `dq demo` command."""

from pathlib import Path

import click

from dq.cli.history import history
from dq.cli.report import report
from dq.cli.score import score


@click.command()
@click.option(
    "--dir",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    default="dq-demo",
    show_default=True,
    help="The folder in which to put the demo project.",
)
@click.pass_context
def demo(ctx: click.Context, folder: Path) -> None:
    """Try dq on a small generated shop.

    The command builds a warehouse with planted faults on DuckDB, tests it and scores it.
    It then writes the report and the data dictionary.
    """
    import shlex

    from dq.features.demo.build import build_demo, write_dictionary

    build_demo(folder, lambda step: click.echo(step, err=True))
    click.echo("Writing the data dictionary", err=True)
    write_dictionary(folder)
    click.echo(err=True)
    ctx.invoke(history, project_dir=folder)
    click.echo()
    ctx.invoke(score, project_dir=folder)
    click.echo(f"\nNext: dq score --project-dir {shlex.quote(str(folder))} --show issues", err=True)
    click.echo(f"The planted faults are listed in {folder / 'README.md'}", err=True)
    click.echo("Open the report in a browser. It links to the dictionary:", err=True)
    ctx.invoke(report, project_dir=folder)
