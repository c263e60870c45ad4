"""The only code that knows dbt's JSON. Everything else sees the records that it returns."""

from dq.artifacts.documents import read_documents
from dq.artifacts.outcomes import readable_sql
from dq.artifacts.reader import read_own_relations, read_project, read_run

__all__ = ["read_documents", "read_own_relations", "read_project", "read_run", "readable_sql"]
