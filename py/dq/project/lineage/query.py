"""Traces the columns of one query to the columns of the tables that it reads.

A source of a column is one whose values can end up in it, whole or in part. What only decides between
values, as a condition, a join or a sort order does, is no source, and nor is what is only counted.
Whatever cannot be followed is unknown, never empty. All names are in lower case.
"""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import MappingSchema

# It warns of SQL that it cannot read, and quotes that SQL.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

EPHEMERAL_PREFIX = "__dbt__cte__"
_DIALECTS = {"sqlserver": "tsql", "synapse": "tsql", "glue": "spark"}

_CARRIES_NO_VALUE = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Predicate)
_ONLY_DECIDES = {
    exp.Case: ("this",),
    exp.If: ("this",),
    exp.Filter: ("expression",),
    exp.Window: ("partition_by", "order", "spec"),
    exp.Order: ("expressions",),
    exp.ArgMax: ("expression",),
    exp.ArgMin: ("expression",),
}
# These read columns without naming them.
_UNTRACEABLE = (exp.Star, exp.Columns, exp.PositionalColumn, exp.TableColumn)

# Pairs of a table's key and a column. None if they are unknown.
Sources = frozenset[tuple[str, str]] | None


class TableName(NamedTuple):
    database: str
    schema: str
    name: str


class _Output(NamedTuple):
    name: str
    sources: Sources


def merge_sources(parts: Iterable[Sources]) -> Sources:
    merged: set[tuple[str, str]] = set()
    for part in parts:
        if part is None:
            return None
        merged |= part
    return frozenset(merged)


class Query:
    def __init__(self, tree: exp.Query, dialect: str | None, key_of: Callable[[TableName], str]) -> None:
        self._tree, self._dialect = tree, dialect
        for identifier in tree.find_all(exp.Identifier):
            identifier.set("this", identifier.name.lower())
            identifier.set("quoted", True)
        # An ephemeral model is a table of its own here, though dbt writes it into the query.
        for cte in list(tree.find_all(exp.CTE)):
            if cte.alias.startswith(EPHEMERAL_PREFIX) and (clause := cte.parent):
                cte.pop()
                if not clause.expressions:
                    clause.pop()

        # Each table gets a plain name, so that one flat schema serves whatever way the tables are spelt.
        self._keys: dict[str, str] = {}
        self.reads_function = False
        for scope in traverse_scope(tree):
            for table in scope.tables:
                if not isinstance(table.this, exp.Identifier):
                    self.reads_function = True
                elif table.db or table.name not in scope.cte_sources:
                    self._rename(table, key_of(TableName(table.catalog, table.db, table.name)))
        aliases = {alias.name for alias in tree.find_all(exp.TableAlias)}
        for column in tree.find_all(exp.Column):
            if column.db and column.table in aliases and column.db not in aliases:
                column.set("db", None)
                column.set("catalog", None)

    def _rename(self, table: exp.Table, key: str) -> None:
        if not table.alias:
            table.set("alias", exp.TableAlias(this=table.this))
        name = f"dq_table_{len(self._keys)}"
        self._keys[name] = key
        table.set("this", exp.to_identifier(name, quoted=True))
        table.set("db", None)
        table.set("catalog", None)

    @property
    def tables(self) -> set[str]:
        """Return the keys of the tables that it reads."""
        return set(self._keys.values())

    def trace(self, columns_by_table: Mapping[str, Sequence[str] | None]) -> dict[str, Sources] | None:
        """Return the sources of each output column, in order, or None if not even their names are known."""
        schema: dict[str, object] = {
            name: dict.fromkeys(columns, "unknown")
            for name, key in self._keys.items()
            if (columns := columns_by_table.get(key))
        }
        try:
            tree = qualify(
                self._tree,
                dialect=self._dialect,
                schema=MappingSchema(schema, dialect=self._dialect, normalize=False),
                validate_qualify_columns=False,
                allow_partial_qualification=True,
                quote_identifiers=False,
            )
            outputs = _Tracer(self._keys, set(schema)).outputs(tree)
        except (SqlglotError, RecursionError):
            return None
        if outputs is None:
            return None
        traced: dict[str, Sources] = {}
        for name, sources in outputs:
            traced[name] = merge_sources([sources, traced[name]]) if name in traced else sources
        return traced


def parse_query(sql: str, adapter: str, key_of: Callable[[TableName], str]) -> Query | None:
    """Return None for SQL that sqlglot cannot read as one query. `key_of` names each table that it reads."""
    dialect = (
        _DIALECTS.get(adapter, adapter) if sqlglot.Dialect.get(_DIALECTS.get(adapter, adapter)) else None
    )
    try:
        statements = [
            tree for tree in sqlglot.parse(sql, read=dialect) if tree and not isinstance(tree, exp.Semicolon)
        ]
        if len(statements) == 1 and isinstance(statements[0], exp.Query):
            return Query(statements[0], dialect, key_of)
    except (SqlglotError, RecursionError):
        pass
    return None


class _Tracer:
    """Works out each scope's columns from those of the scopes before it, without recursion."""

    def __init__(self, keys: Mapping[str, str], described: set[str]) -> None:
        """`described` are the tables whose columns are known."""
        self._keys, self._described = keys, described
        # By the id of a scope's expression. None if the scope's columns are unknown.
        self._outputs: dict[int, list[_Output] | None] = {}

    def outputs(self, tree: exp.Expr) -> list[_Output] | None:
        outputs = None
        for scope in traverse_scope(tree):
            outputs = self._outputs[id(scope.expression)] = self._of_scope(scope)
        return outputs

    def _of(self, query: exp.Expr) -> list[_Output] | None:
        return self._outputs.get(id(query)) or self._outputs.get(id(query.unnest()))

    def _of_scope(self, scope: Scope) -> list[_Output] | None:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            outputs = self._of_set_operation(query)
        elif isinstance(query, exp.Select) and not scope.pivots:
            outputs = [
                _Output(select.alias_or_name.lower(), self._sources(select, scope))
                for select in query.selects
            ]
            if any(select.is_star or select.find(exp.Columns) for select in query.selects):
                outputs = None
        elif isinstance(query, exp.Subquery):
            outputs = self._of(query.this)
        else:
            outputs = None
        return outputs

    def _of_set_operation(self, query: exp.SetOperation) -> list[_Output] | None:
        left, right = self._of(query.left), self._of(query.right)
        if left is None or right is None:
            return None
        if query.args.get("by_name"):
            names = dict.fromkeys(output.name for output in (*left, *right))
            return [
                _Output(
                    name, merge_sources(output.sources for output in (*left, *right) if output.name == name)
                )
                for name in names
            ]
        if len(left) != len(right):
            return None
        cte = query.find_ancestor(exp.CTE)
        if cte and any(table.name.lower() == cte.alias.lower() for table in query.right.find_all(exp.Table)):
            # A recursive query can move any column's values into any other.
            return [
                _Output(one.name, merge_sources(output.sources for output in (*left, *right))) for one in left
            ]
        return [
            _Output(one.name, merge_sources([one.sources, other.sources]))
            for one, other in zip(left, right, strict=True)
        ]

    def _sources(self, expression: exp.Expr, scope: Scope) -> Sources:
        parts: list[Sources] = []
        waiting = [expression]
        while waiting:
            node = waiting.pop()
            # In DuckDB's `email.lower()`, sqlglot does not take `email` for a column.
            is_before_dot = isinstance(node.parent, exp.Dot) and node.arg_key == "this"
            if isinstance(node, _UNTRACEABLE) or (isinstance(node, exp.Identifier) and is_before_dot):
                return None
            if isinstance(node, exp.Column):
                parts.append(None if node.is_star else self._of_column(node, scope))
            elif isinstance(node, exp.Query):
                outputs = self._of(node)
                parts.append(None if outputs is None else merge_sources(output.sources for output in outputs))
            elif not isinstance(node, _CARRIES_NO_VALUE):
                # In `mode() within group (order by x)`, what is sorted is also what is returned.
                sorts_itself = isinstance(node, exp.Order) and not node.this
                deciding = () if sorts_itself else _ONLY_DECIDES.get(type(node), ())
                waiting += (child for child in node.iter_expressions() if child.arg_key not in deciding)
        return merge_sources(parts)

    def _of_column(self, column: exp.Column, scope: Scope) -> Sources:
        name = column.name.lower()
        if not column.table:
            # No source whose columns are known has it.
            others = [
                source for source in scope.selected_sources.values() if not self._is_described(source[1])
            ]
            return (
                merge_sources(self._of_source(source, name, scope) for _, source in others)
                if others
                else None
            )
        owner: Scope | None = scope
        while owner:
            for alias, source in owner.sources.items():
                if alias.lower() == column.table.lower():
                    return self._of_source(source, name, owner)
            owner = owner.parent
        return None

    def _is_described(self, source: exp.Table | Scope) -> bool:
        return (
            source.name in self._described
            if isinstance(source, exp.Table)
            else bool(self._of(source.expression))
        )

    def _of_source(self, source: exp.Table | Scope, name: str, owner: Scope) -> Sources:
        if isinstance(source, exp.Table):
            if source.name in self._keys:
                # Without the table's columns, its alias alone may stand for a whole row.
                may_be_row = source.name not in self._described and name in map(str.lower, owner.sources)
                return (
                    None
                    if may_be_row or source.alias_column_names
                    else frozenset({(self._keys[source.name], name)})
                )
            # A table function's rows come from elsewhere, unless its arguments are columns.
            return (
                frozenset()
                if isinstance(source.this, exp.Func) and not source.this.find(exp.Column)
                else None
            )
        body = source.expression
        if isinstance(body, exp.Lateral) and isinstance(body.this, exp.Query):
            body = body.this
        elif isinstance(body, exp.UDTF):
            # Such as unnest or values: any of its columns may come from any of its arguments.
            return merge_sources(self._sources(child, owner) for child in body.iter_expressions())
        outputs = self._of(body)
        matching = [output.sources for output in outputs or () if output.name == name]
        return merge_sources(matching) if matching else None
