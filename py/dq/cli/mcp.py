"""The `dq mcp` command."""

from pathlib import Path
from typing import Unpack

import click

from dq.cli import options
from dq.model.errors import DqError


@click.command()
@options.values
@click.option("--write", "allows_writing", is_flag=True, help="Let the assistant save rules in the project.")
@options.history_path
@options.connection
def mcp(
    shows_values: bool,
    allows_writing: bool,
    history_path: Path | None,
    **dbt_options: Unpack[options.ConnectionOptions],
) -> None:
    """Serve dq to an AI assistant, over stdio with the Model Context Protocol.

    The assistant starts this command. By default it writes nothing and returns no row's value.
    """
    from dq.dbt.connection import with_absolute_paths
    from dq.features.mcp.options import ServerOptions

    try:
        from dq.features.mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "anyio"):
            raise
        raise DqError(
            "This needs version 2 of the MCP SDK. Install it with `pip install '.[mcp]'` in dq's clone."
        ) from error

    # The calls are answered in the project's folder, where a relative path would mean something else.
    connection = with_absolute_paths(options.connection_of(dbt_options, needs_project=False))
    connection = connection._replace(
        profiles_dir=connection.profiles_dir and connection.profiles_dir.resolve()
    )
    serve(ServerOptions(connection, history_path and history_path.resolve(), shows_values, allows_writing))
