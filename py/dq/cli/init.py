"""The `dq init` command."""

from pathlib import Path

import click

from dq.cli import options


@click.command()
@options.project_dir
@click.option("--git", metavar="URL", help="Have dbt fetch the package from this repository, with no copy.")
@click.option("--revision", metavar="REF", help="The tag or commit to fetch with --git.")
@click.option("--upgrade", is_flag=True, help="Replace the copy in vendor/dq with this version's package.")
@click.option("--history", is_flag=True, help="Also keep each run's results in the warehouse.")
def init(
    project_dir: Path | None, git: str | None, revision: str | None, upgrade: bool, history: bool
) -> None:
    """Add dq's checks to a dbt project.

    The command copies the dbt package to vendor/dq, so that it works wherever the project is checked out,
    and adds it to packages.yml. Without --history, the package builds nothing in the warehouse.
    `dq score` works without the package.
    """
    from dq.features.init.command import initialize_project

    if bool(git) != bool(revision):
        raise click.UsageError(
            "Give --git and --revision together, so that every checkout gets the same checks."
        )
    if git and upgrade:
        raise click.UsageError(
            "--upgrade is for the copy in vendor/dq. With git, change the revision in packages.yml."
        )
    git_entry = {"git": git, "revision": revision} if git and revision else None
    click.echo("\n".join(initialize_project(project_dir, git_entry, upgrade=upgrade, with_history=history)))
