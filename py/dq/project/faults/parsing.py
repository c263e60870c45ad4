"""Parses SQL with sqlglot. What it cannot read is unknown, and no error."""

import sqlglot
from sqlglot import exp

from dq.model.symptoms import QueryReading
from dq.project.sql_dialects import dialect_name


def parse_query(sql: str, adapter: str) -> exp.Query | None:
    tree = _parse(sql, adapter)
    return tree if isinstance(tree, exp.Query) else None


def read_query(sql: str, adapter: str) -> QueryReading:
    """Say what a query or an expression looks at."""
    tree = _parse(sql, adapter)
    if tree is None:
        return QueryReading()
    columns = dict.fromkeys(column.name.lower() for column in tree.find_all(exp.Column) if not column.is_star)
    return QueryReading(tuple(columns), counts_rows=tree.find(exp.Count, exp.Sum) is not None)


def _parse(sql: str, adapter: str) -> exp.Expr | None:
    try:
        statements = sqlglot.parse(sql, read=dialect_name(adapter))
    except Exception:
        # On rare SQL, sqlglot fails with errors that are not its own. That must not cost an alert.
        return None
    trees = [tree for tree in statements if tree and not isinstance(tree, exp.Semicolon)]
    return trees[0] if len(trees) == 1 else None
