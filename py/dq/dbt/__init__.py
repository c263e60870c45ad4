"""Everything that touches dbt: artifacts/ reads its JSON and its log, and compat/ runs it in this process."""

from dq.dbt.compat.client import QueryResult
from dq.dbt.compat.session import Session, open_session
from dq.dbt.connection import Connection
from dq.dbt.process import require_adapter, run_isolated

__all__ = ["Connection", "QueryResult", "Session", "open_session", "require_adapter", "run_isolated"]
