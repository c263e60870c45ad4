"""The `dq docs` command."""

from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing
from dq.model.words import count


@click.command()
@click.option("--no-generate", is_flag=True, help="Add the results to the existing site, and do not run dbt.")
@click.option("--static", is_flag=True, help="Also write the site as one file, static_index.html.")
@options.no_history
@options.history_path
@options.connection
def docs(
    no_generate: bool,
    static: bool,
    no_history: bool,
    history_path: Path | None,
    **dbt_options: Unpack[options.ConnectionOptions],
) -> None:
    """Generate dbt's docs site with scores, gaps and issues in it.

    Use this in place of `dbt docs generate`, which overwrites the test results. It changes only
    generated files.
    """
    from dq.config.paths import PROJECT_FILE, history_file
    from dq.features.docs.site import build_site

    connection = options.connection_of(dbt_options, needs_project=False)
    # With artifacts alone, there is no project on which dbt could run.
    runs_dbt = not no_generate and (connection.project / PROJECT_FILE).is_file()
    history = None if no_history else history_file(connection.project, history_path).absolute()
    card = build_site(connection, history, runs_dbt, static, printing.notify)

    site_folder = connection.target_path
    if not (site_folder / "index.html").is_file():
        click.echo(f"There is no site in {site_folder} yet. `dq docs` in the dbt project generates it.")
        return
    click.echo(f"The site in {site_folder} has the results of {count(len(card.checks), 'check')}.")
    printing.notify("Next: `dbt docs serve`. Other dbt commands rewrite manifest.json without these results.")
