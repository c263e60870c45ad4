"""The only code that knows dbt's JSON. Everything else sees the records that it returns."""

from dq.dbt.artifacts.documents import read_documents
from dq.dbt.artifacts.freshness import without_unproven_passes
from dq.dbt.artifacts.metrics import read_metrics
from dq.dbt.artifacts.nodes import owner_names
from dq.dbt.artifacts.outcomes import BAD_ROWS_MARK, HAD_ROWS_MARK, NO_ROWS_MARK, readable_sql, result_of
from dq.dbt.artifacts.reader import read_last_options, read_own_relations, read_project, read_run

__all__ = [
    "BAD_ROWS_MARK",
    "HAD_ROWS_MARK",
    "NO_ROWS_MARK",
    "owner_names",
    "read_documents",
    "read_last_options",
    "read_metrics",
    "read_own_relations",
    "read_project",
    "read_run",
    "readable_sql",
    "result_of",
    "without_unproven_passes",
]
