"""What the user chose when starting the server. An assistant can change none of it."""

from pathlib import Path

from msgspec import Struct

from dq.dbt.connection import Connection


class ServerOptions(Struct, frozen=True):
    connection: Connection
    history_path: Path | None = None
    shows_values: bool = False
    allows_writing: bool = False
