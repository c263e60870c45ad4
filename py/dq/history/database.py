"""Opens the history file in such a way that no recorded run can be lost.

Every change is one SQLite transaction. The file uses SQLite's rollback journal and not its write-ahead log,
so that it stays a single file, which a CI cache can hold and which opens in a read-only folder.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from dq.history.migrations import APPLICATION_ID, MIGRATIONS, DamagedHistory
from dq.model.errors import DqError

LOCK_TIMEOUT_SECONDS = 60

# These errors mean that SQLite could not get at the file, and not that the file is damaged.
_UNREACHABLE_ERROR_CODES = (
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_BUSY,
)
_CONTENT_ERRORS = (DamagedHistory, sqlite3.DatabaseError, zlib.error, msgspec.DecodeError, UnicodeDecodeError)


class UnreachableHistory(DqError):
    """The file may be sound, but a missing permission, a full disk or a lasting lock prevents its use."""


@contextmanager
def reading(path: Path, *, scratch: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a connection that sees one consistent state of the history, and never changes the file.

    A file of an older format is migrated in memory, and a missing file reads as an empty history.
    With `scratch`, the connection is always to a copy in memory, which the caller may change.
    """
    with _translate_errors(path), closing(_connect(path if path.exists() else ":memory:")) as connection:
        connection.execute("begin")
        version = _verified_version(connection, path)
        if version == len(MIGRATIONS) and not scratch:
            yield connection
            return
        with closing(_connect(":memory:")) as copy:
            connection.backup(copy)
            _migrate(copy, version)
            yield copy


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """Wait for any other writer, and yield a connection in a transaction. An error rolls it all back."""
    with _translate_errors(path):
        make_folder(path)
        with closing(_connect(path)) as connection:
            connection.execute("begin immediate")
            _migrate(connection, _verified_version(connection, path))
            yield connection
            connection.commit()


def make_folder(path: Path) -> None:
    """Create the folder of a history file, if it is missing. git is told to ignore dq's own folder."""
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.parent.name == ".dq":
            (path.parent / ".gitignore").write_text("*\n")


def shrink(path: Path) -> None:
    """Give the space of deleted runs back to the file system."""
    with _translate_errors(path), closing(_connect(path)) as connection:
        connection.execute("vacuum")


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None)


def _verified_version(connection: sqlite3.Connection, path: Path) -> int:
    """Return the file's format version, or 0 if it is new. Raise if it is not dq's, too new or damaged."""
    application_id, version, table_count = connection.execute(
        "select application_id, user_version, (select count(*) from sqlite_master) "
        "from pragma_application_id, pragma_user_version"
    ).fetchone()
    is_new = (application_id, version, table_count) == (0, 0, 0)
    if not is_new and (application_id != APPLICATION_ID or version < 1):
        raise DamagedHistory("it is some other SQLite database")
    if version > len(MIGRATIONS):
        raise DqError(
            f"{path} has history format {version}, and this dq reads up to {len(MIGRATIONS)}. It was left as "
            "it is. Upgrade dq, or give another --history-path."
        )
    if connection.execute("pragma quick_check(1)").fetchone() != ("ok",):
        raise DamagedHistory("SQLite's integrity check fails")
    return int(version)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for new_version, migration in enumerate(MIGRATIONS[version:], version + 1):
        for step in (*migration, f"pragma user_version = {new_version}"):
            if isinstance(step, str):
                connection.execute(step)
            else:
                step(connection)


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    """Turn an error of the file system, SQLite or a decoder into a message for the user."""
    try:
        yield
    except OSError as error:
        raise UnreachableHistory(f"Cannot use {path}: {error.strerror}.") from error
    except _CONTENT_ERRORS as error:
        # The low byte of an extended error code is the primary code.
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNREACHABLE_ERROR_CODES:
            raise UnreachableHistory(f"Cannot use {path}: {error}.") from error
        raise DqError(
            f"{path} is damaged or is not dq's history ({error}). It was left as it is. Restore it, move it "
            "away to start afresh, or score with --no-history."
        ) from error
