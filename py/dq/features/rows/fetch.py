"""Fetches a check's bad rows through dbt.

A `handle` is the name by which the user points at the check, such as `orders.email:length`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dq.config.settings import load_settings
from dq.dbt.artifacts import read_project
from dq.dbt.compat.client import QueryResult
from dq.dbt.compat.session import Session, open_session
from dq.dbt.connection import Connection
from dq.features.rows.deferral import Deferral
from dq.features.rows.query import bad_rows_sql, leading_columns, lists_groups, with_limit
from dq.model.checks import check_type_of
from dq.model.records import Check, Run
from dq.model.words import count
from dq.scoring.handles import Handles


class BadRows(NamedTuple):
    table: QueryResult
    # The names of the columns to show first, in lower case.
    leading_columns: list[str]
    # A sentence that says how many rows there are, and whether the limit cut some off.
    summary: str


def compile_bad_rows(connection: Connection, handle: str, deferral: Deferral | None) -> str:
    """Return the query for the check's bad rows, without fetching any."""
    with _open_check(connection, handle, deferral) as (session, _, check):
        return bad_rows_sql(session, check)


def fetch_bad_rows(connection: Connection, handle: str, deferral: Deferral | None, limit: int) -> BadRows:
    with _open_check(connection, handle, deferral) as (session, project, check):
        # One row beyond the limit shows whether there are more.
        table = session.query(with_limit(check, bad_rows_sql(session, check), limit + 1))
    has_more = len(table.rows) > limit
    del table.rows[limit:]

    check_type = check_type_of(check.test)
    judges_table = check_type is not None and not check_type.has_bad_rows
    noun = "bad group" if judges_table else "bad row"
    if check.test == "dq.historical_stability" and check.arguments.get("timestamp_column"):
        summary = "These are the monitor's newest buckets. With groups, the most deviant comes first."
    elif judges_table and not lists_groups(check):
        summary = "This check judges the table as a whole: that is its measurement."
    elif has_more:
        summary = f"{count(limit, noun)}, and there are more: raise --limit, or use --sql."
    else:
        summary = f"{count(len(table.rows), noun)}."
        if check.test == "dq.row_count":
            summary += " A group with no row left in the table cannot be listed."
    return BadRows(table, leading_columns(project, check), summary)


@contextmanager
def _open_check(
    connection: Connection, handle: str, deferral: Deferral | None
) -> Iterator[tuple[Session, Run, Check]]:
    """Parse the project, and yield the session, the project and the check that `handle` names."""
    settings = load_settings(connection.project)
    with open_session(connection) as session:
        if deferral:
            session.defer_to(deferral.state, favor_state=deferral.favor_state)
        project = read_project(session.artifacts, settings)
        yield session, project, Handles(project).find(handle)
