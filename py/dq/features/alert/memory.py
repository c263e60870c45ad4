"""Keeps what each destination was told in the history's table `alerts`.

A row belongs to an environment and a destination. A destination is known by its *address*, a digest of its
`to`, and its *scope*, a digest of its filters. So its place in the list and a variable's value do not matter.
"""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from msgspec.structs import replace

from dq.config.alerts import Destination
from dq.features.alert.records import Told
from dq.history import database
from dq.history.packing import pack, unpack
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.model.identity import digest
from dq.model.records import Run

TURN_TIMEOUT_SECONDS = 300

_IN_ENVIRONMENT = "(project, location, target) = (?, ?, ?)"
# The environment of the rows that are written before dbt has ever left results.
_UNKNOWN_ENVIRONMENT = ("", "", "")


@contextmanager
def taking_turns(history_file: Path) -> Iterator[None]:
    """Wait for any other `dq alert`, so that the two do not send the same news.

    The lock is on an empty file of its own, so the history stays open to other commands, and a kill frees it.
    Without the lock, the alert still goes ahead, because a repeated message is better than a lost one.
    """
    with ExitStack() as stack:
        with suppress(sqlite3.Error, OSError):
            database.make_folder(history_file)
            lock = sqlite3.connect(
                f"{history_file}.alert-lock", timeout=TURN_TIMEOUT_SECONDS, isolation_level=None
            )
            stack.enter_context(closing(lock))
            lock.execute("pragma journal_mode = off")
            lock.execute("begin exclusive")
        yield


class Memory:
    """What the destinations were told of one environment. Raises DqError if the history cannot be written."""

    def __init__(
        self, path: Path, run: Run | None, destinations: Sequence[Destination], *, is_dry_run: bool
    ) -> None:
        self._path = path
        with database.reading(path, scratch=True) if is_dry_run else database.writing(path) as connection:
            self._environment = _environment_of(connection, run)
            self._keys = {destination: _key_of(destination) for destination in destinations}
            query = f"select address, scope, told from alerts where {_IN_ENVIRONMENT}"
            stored = {
                (address, scope): _unpack_or_forget(packed)
                for address, scope, packed in connection.execute(query, self._environment).fetchall()
            }
            unlisted = {key: told for key, told in stored.items() if key not in self._keys.values()}
            self._told = {
                key: stored.get(key) or _inherit(key, unlisted) or _start(run, is_first=not stored)
                for key in self._keys.values()
            }
            # Writing the rows back drops the unlisted ones, and proves that the file can be written.
            connection.execute(f"delete from alerts where {_IN_ENVIRONMENT}", self._environment)
            for key, told in self._told.items():
                self._write(connection, key, told)

    def told(self, destination: Destination) -> Told:
        return self._told[self._keys[destination]]

    def remember(self, destination: Destination, told: Told) -> None:
        key = self._keys[destination]
        self._told[key] = told
        with database.writing(self._path) as connection:
            self._write(connection, key, told)

    def _write(self, connection: sqlite3.Connection, key: tuple[str, str], told: Told) -> None:
        used_at = datetime.now(UTC).isoformat(timespec="microseconds")
        connection.execute(
            "insert or replace into alerts values (?, ?, ?, ?, ?, ?, ?)",
            (*self._environment, *key, used_at, pack(told)),
        )


def _environment_of(connection: sqlite3.Connection, run: Run | None) -> tuple[str, str, str]:
    """Return the run's project, location and target. Without a run, assume those of the last alert."""
    if run is None:
        query = "select project, location, target from alerts order by used_at desc limit 1"
        return connection.execute(query).fetchone() or _UNKNOWN_ENVIRONMENT
    environment = (
        run.project,
        run.environment.location,
        Timeline(Store(connection), run.environment).target_name,
    )
    connection.execute(
        f"update or ignore alerts set (project, location, target) = (?, ?, ?) where {_IN_ENVIRONMENT}",
        (*environment, *_UNKNOWN_ENVIRONMENT),
    )
    return environment


def _key_of(destination: Destination) -> tuple[str, str]:
    # `to` may be written with a password in it. A digest this short matches a great many passwords, and one
    # this slow makes it costly to try them.
    address = hashlib.scrypt(
        destination.to.encode(errors="replace"), salt=b"dq alert", n=2**13, r=8, p=1, dklen=3
    )
    return address.hex(), digest(destination.min_severity, *sorted(destination.select))


def _unpack_or_forget(packed: bytes) -> Told:
    try:
        return unpack(packed, Told)
    except (zlib.error, msgspec.DecodeError, TypeError):
        return Told()


def _inherit(key: tuple[str, str], unlisted: dict[tuple[str, str], Told]) -> Told | None:
    """Take over from destinations that have left dq.yml and had the same address, or else the same scope.

    This may be one of them with a new secret or selector, so it is owed their endings. It may also be a new
    one, so it is told again of all that is open.
    """
    address, scope = key
    predecessors = [told for (old_address, _), told in unlisted.items() if old_address == address]
    predecessors = predecessors or [told for (_, old_scope), told in unlisted.items() if old_scope == scope]
    if not predecessors:
        return None
    topics = {topic.title: topic for told in predecessors for topic in told.topics if not topic.ended_at}
    up_to = min((told.up_to for told in predecessors if told.up_to), default=None)
    return Told([replace(topic, told_at=None) for topic in topics.values()], up_to)


def _start(run: Run | None, *, is_first: bool) -> Told:
    """Return what a new destination knows: nothing of this run, and it needs no news of earlier ones.

    A history that has never had an alert may be one that `dq history pull` rebuilds for every run. Its
    destinations are also owed the end of the previous run's faults.
    """
    if run is None or run.at is None:
        return Told()
    first_run_at = run.previous.invocation.at if is_first and run.previous else min(run.at, datetime.now(UTC))
    return Told(up_to=first_run_at - timedelta(microseconds=1))
