"""The history file: its format, and opening it so that nothing recorded can be lost.

Every change is one SQLite transaction. The rollback journal, unlike WAL, leaves a single file that a
CI cache can hold and that opens in a read-only folder.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from dq.history.migrations import APPLICATION_ID, MIGRATIONS, Damaged
from dq.model.errors import DqError

SECONDS_TO_WAIT = 60


class Unreachable(DqError):
    """The file may be sound, but cannot be used now: no permission, no space, or a lock that stays."""


@contextmanager
def reading(path: Path, *, scratch: bool = False) -> Iterator[sqlite3.Connection]:
    """Give one consistent view. An older format, or no file, is brought up to date in memory.

    With `scratch`, the view is always a copy in memory, which the caller may change.
    """
    with _explained(path), closing(_connect(path if path.exists() else ":memory:")) as connection:
        connection.execute("begin")
        version = _version(connection, path)
        if version == len(MIGRATIONS) and not scratch:
            yield connection
            return
        with closing(_connect(":memory:")) as copy:
            connection.backup(copy)
            _migrate(copy, version)
            yield copy


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """Give one transaction, after any other writer's. An error inside it leaves the file as it was."""
    with _explained(path):
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.parent.name == ".dq":
                (path.parent / ".gitignore").write_text("*\n")
        with closing(_connect(path)) as connection:
            connection.execute("begin immediate")
            _migrate(connection, _version(connection, path))
            yield connection
            connection.commit()


def shrink(path: Path) -> None:
    with _explained(path), closing(_connect(path)) as connection:
        connection.execute("vacuum")


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=SECONDS_TO_WAIT, isolation_level=None)


def _version(connection: sqlite3.Connection, path: Path) -> int:
    application, version, tables = connection.execute(
        "select application_id, user_version, (select count(*) from sqlite_master) "
        "from pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, version, tables) != (0, 0, 0) and (application != APPLICATION_ID or version < 1):
        raise Damaged("it is some other SQLite database")
    if version > len(MIGRATIONS):
        raise DqError(
            f"{path} has history format {version}, and this dq reads up to {len(MIGRATIONS)}. It was left as "
            "it is. Upgrade dq, or give another --history-path."
        )
    if connection.execute("pragma quick_check(1)").fetchone() != ("ok",):
        raise Damaged("SQLite's integrity check fails")
    return int(version)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for reached, step in enumerate(MIGRATIONS[version:], version + 1):
        for statement in (*step, f"pragma user_version = {reached}"):
            if isinstance(statement, str):
                connection.execute(statement)
            else:
                statement(connection)


_PASSING = (
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY),
)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreachable(f"Cannot use {path}: {error.strerror}.") from error
    except (Damaged, sqlite3.DatabaseError, zlib.error, msgspec.DecodeError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING:
            raise Unreachable(f"Cannot use {path}: {error}.") from error
        raise DqError(
            f"{path} is damaged or is not dq's history ({error}). It was left as it is. Restore it, move it "
            "away to start afresh, or score with --no-history."
        ) from error
