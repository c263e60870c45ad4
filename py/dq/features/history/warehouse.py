"""Maintains the history in the warehouse. Each function returns the lines to show to the user."""

from collections.abc import Sequence
from pathlib import Path

from dq.config.paths import history_file
from dq.config.settings import load_settings
from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.features.history.days import start_of_last_days
from dq.history.accept import accept_changes
from dq.history.pull import pull_runs
from dq.model.words import count


def prune_warehouse_history(connection: Connection, keep_days: int, *, dry_run: bool) -> list[str]:
    with open_session(connection) as session:
        return session.run_macro("dq.prune_history", keep_days=keep_days, dry_run=dry_run)


def pull_history(connection: Connection, history_path: Path | None, days: int | None) -> list[str]:
    """Copy the warehouse's runs of the last `days`, or else all of them, to the local history."""
    # The path is resolved first, because a session may change the working directory.
    history = history_file(connection.project, history_path).resolve()
    with open_session(connection) as session:
        copied, in_warehouse = pull_runs(session, history, start_of_last_days(days) if days else None)
    return [f"Copied {count(copied, 'run')}; {in_warehouse - copied:,} were here already."]


def accept_monitor_changes(connection: Connection, handles: Sequence[str]) -> list[str]:
    """Make today's columns or metric the new baseline of some monitors.

    A monitor is a check that compares a table with its past. `handles` are the names that the user typed.
    """
    settings = load_settings(connection.project)
    with open_session(connection) as session:
        return accept_changes(session, settings, handles)
