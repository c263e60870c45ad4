"""The only code that calls dbt or knows its internals. dbt itself is imported only when it is needed."""

from dq.dbt_calls.client import Client, Table
from dq.dbt_calls.macros import Macros
from dq.dbt_calls.process import require_adapter, run_isolated
from dq.dbt_calls.selected import Rendered, Selected, Test
from dq.dbt_calls.session import Connection, Session, open_session
from dq.dbt_calls.testing import Result, run_tests

__all__ = [
    "Client",
    "Connection",
    "Macros",
    "Rendered",
    "Result",
    "Selected",
    "Session",
    "Table",
    "Test",
    "open_session",
    "require_adapter",
    "run_isolated",
    "run_tests",
]
