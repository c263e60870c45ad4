from pathlib import Path
from typing import Unpack

import click

from dq.cli import options


@click.command()
@click.option("--no-generate", is_flag=True, help="Add to the site that is there, without running dbt.")
@click.option("--static", is_flag=True, help="Also write the site as one file, static_index.html.")
@options.no_history
@options.history_path
@options.connection
def docs(
    no_generate: bool,
    static: bool,
    no_history: bool,
    history_path: Path | None,
    **given: Unpack[options.Dbt],
) -> None:
    """Generate dbt's docs site with scores, gaps and issues in it.

    Use it in place of `dbt docs generate`, which overwrites the test results. It changes only
    generated files.
    """
    from dq.config.paths import PROJECT_FILE, history_file
    from dq.features.docs.site import build_site
    from dq.model.words import count, printable

    connection = options.connection_of(given, needs_project=False)
    project, artifacts = connection.project, connection.target_path
    generate = not no_generate and (project / PROJECT_FILE).is_file()
    history = None if no_history else history_file(project, history_path).absolute()
    card = build_site(
        connection, history, generate, static, lambda step: click.echo(printable(step), err=True)
    )
    if not (artifacts / "index.html").is_file():
        click.echo(f"There is no site in {artifacts} yet. `dq docs` in the dbt project generates it.")
        return
    click.echo(f"The site in {artifacts} has the results of {count(len(card.checks), 'check')}.")
    click.echo(
        "Next: `dbt docs serve`. Other dbt commands write manifest.json again, without these.", err=True
    )
