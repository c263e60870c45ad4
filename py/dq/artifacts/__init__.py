"""The only code that knows dbt's JSON. Everything else sees the records that it returns."""

from dq.artifacts.documents import read_documents
from dq.artifacts.metrics import read_metrics
from dq.artifacts.nodes import owner_names
from dq.artifacts.outcomes import readable_sql, result_of
from dq.artifacts.reader import read_own_relations, read_project, read_run

__all__ = [
    "owner_names",
    "read_documents",
    "read_metrics",
    "read_own_relations",
    "read_project",
    "read_run",
    "readable_sql",
    "result_of",
]
