"""The only code that knows dbt's JSON. Everything else sees the records that `read_run` returns."""

from dq.artifacts.reader import read_run

__all__ = ["read_run"]
