"""The settings of a running server. An assistant can change none of them."""

from pathlib import Path

from msgspec import Struct

from dq.dbt.connection import Connection


class ServerOptions(Struct, frozen=True):
    connection: Connection
    history_path: Path | None = None
    shows_values: bool = False
    allows_writing: bool = False
    # A temporary folder that lasts as long as the server, in which one call leaves dbt's parse for the next.
    parse_cache: Path | None = None
