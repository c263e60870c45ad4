"""Finds sqlglot's dialect for a dbt adapter, and parses SQL in it."""

import logging

import sqlglot
from sqlglot import exp

# sqlglot warns of SQL that it cannot read, and its warnings quote that SQL.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

# Any other adapter has the name of its sqlglot dialect, if it has one.
_DIALECT_BY_ADAPTER = {"sqlserver": "tsql", "synapse": "tsql", "glue": "spark"}


def dialect_name(adapter: str) -> str | None:
    """Return the name of the adapter's dialect, or None for sqlglot's general one."""
    name = _DIALECT_BY_ADAPTER.get(adapter, adapter)
    return name if sqlglot.Dialect.get(name) else None


def parse_statement(sql: str, adapter: str) -> exp.Expr | None:
    """Parse SQL, or return None if sqlglot cannot read it as one statement."""
    try:
        statements = sqlglot.parse(sql, read=dialect_name(adapter))
    except Exception:
        # On rare SQL, sqlglot fails with errors that are not its own.
        return None
    trees = [tree for tree in statements if tree and not isinstance(tree, exp.Semicolon)]
    return trees[0] if len(trees) == 1 else None
