"""The only code that calls dbt or knows its internals. dbt itself is imported only when it is needed."""

from dq.dbt.client import Client, QueryResult
from dq.dbt.macros import Macros
from dq.dbt.process import require_adapter, run_isolated
from dq.dbt.selected import Rendered, Selected, Test
from dq.dbt.session import Connection, Session, open_session
from dq.dbt.testing import NodeOutcome, run_tests

__all__ = [
    "Client",
    "Connection",
    "Macros",
    "NodeOutcome",
    "QueryResult",
    "Rendered",
    "Selected",
    "Session",
    "Test",
    "open_session",
    "require_adapter",
    "run_isolated",
    "run_tests",
]
