"""Parses SQL with sqlglot. What it cannot read is unknown, and no error."""

from sqlglot import exp

from dq.model.symptoms import QueryReading
from dq.project.sql_dialects import parse_statement


def parse_query(sql: str, adapter: str) -> exp.Query | None:
    tree = parse_statement(sql, adapter)
    return tree if isinstance(tree, exp.Query) else None


def read_query(sql: str, adapter: str) -> QueryReading:
    """Say what a query or an expression looks at."""
    tree = parse_statement(sql, adapter)
    if tree is None:
        return QueryReading()
    columns = dict.fromkeys(column.name.lower() for column in tree.find_all(exp.Column) if not column.is_star)
    return QueryReading(tuple(columns), counts_rows=tree.find(exp.Count, exp.Sum) is not None)
