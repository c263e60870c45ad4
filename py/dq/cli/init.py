from pathlib import Path

import click

from dq.cli import options


@click.command()
@options.project_dir
@click.option("--git", metavar="URL", help="Have dbt fetch the package from this repository, with no copy.")
@click.option("--revision", metavar="REF", help="The tag or commit to fetch with --git.")
@click.option("--upgrade", is_flag=True, help="Replace the copy in vendor/dq with this version's.")
@click.option("--history", is_flag=True, help="Also keep each run's results in the warehouse.")
def init(
    project_dir: Path | None, git: str | None, revision: str | None, upgrade: bool, history: bool
) -> None:
    """Add dq's checks to a dbt project.

    Copies the dbt package to vendor/dq, so that it works wherever the project is checked out, and
    adds it to packages.yml. Without --history, it builds nothing in the warehouse. `dq score` works
    without the package.
    """
    from dq.config.paths import require_project
    from dq.dbt import Connection
    from dq.features.init.history import COULD_NOT_LOOK, KEEP_YOUR_TABLES, HistorySwitch, finds_tables
    from dq.features.init.install import add_package, builds_history_unasked, installed_copies

    if bool(git) != bool(revision):
        raise click.UsageError(
            "Give --git and --revision together, so that every checkout gets the same checks."
        )
    if git and upgrade:
        raise click.UsageError(
            "--upgrade is for the copy in vendor/dq. With git, change the revision in packages.yml."
        )
    source = {"git": git, "revision": revision} if git and revision else None
    project = require_project(project_dir)
    switch, copies = HistorySwitch(project), installed_copies(project)
    has_tables = any(map(builds_history_unasked, copies))
    edited, could_look = None, True
    if history:
        if copies and not has_tables:
            found = finds_tables(Connection(project, project / "target"))
            has_tables, could_look = bool(found), found is not None
        edited = switch.edited(has_tables=has_tables)

    steps = add_package(project, source, upgrade)
    if edited is not None:
        steps += switch.turn_on(edited, has_tables=has_tables)
        steps += [COULD_NOT_LOOK] * (not could_look and not switch.is_set)
        steps.append("Next: run `dbt deps`, then `dbt run --select package:dq`.")
    else:
        steps += [KEEP_YOUR_TABLES] * (upgrade and not switch.is_set)
        steps.append(
            "Next: run `dbt deps`, then add a check such as `dq.completeness` to a column's data_tests."
        )
    click.echo("\n".join(steps))
