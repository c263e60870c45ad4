from pathlib import Path
from typing import Unpack

import click

from dq.cli import options


@click.command(cls=options.TakesSelectors)
@options.selectors
@options.sample_rows
@options.values
@options.error_messages
@options.format_("text", "json")
@options.output
@options.connection
def profile(
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    sample_rows: int | None,
    shows_values: bool,
    error_messages: bool,
    format_: str,
    output: Path | None,
    **given: Unpack[options.Dbt],
) -> None:
    """Describe what each column holds, measured in the warehouse.

    It prints counts, shapes and shares. It prints a value only if you declared it, marked its column as
    public, or give --values.
    """
    from dq.dbt import open_session
    from dq.features.profile import render
    from dq.features.profile.profiler import Profiler
    from dq.project.workspace import read_workspace
    from dq.warehouse.tables import open_warehouse

    with open_session(options.connection_of(given)) as session:
        workspace = read_workspace(session.project, session.artifacts)
        assets = workspace.selected(select, exclude)
        shows_messages = options.shows_messages(error_messages, format_, output)
        with open_warehouse(session, shows_messages=shows_messages) as warehouse:
            tables = Profiler(warehouse, workspace).profile(assets, sample_rows, lambda _: shows_values)
    if format_ == "json":
        options.emit(render.to_json(tables), output)
    else:
        options.emit_lines(lambda width: render.to_lines(tables, width), output)
    options.report_unread({each.label: each.error for each in tables if each.error}, len(tables))
