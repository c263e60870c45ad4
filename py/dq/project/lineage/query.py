"""Traces the columns of one query to the columns of the tables that it reads.

A source of a column is a column whose values can end up in it, whole or in part. A column that only decides
between values, as in a condition, a join or a sort order, is no source. Nor is one that is only counted.
Sources that cannot be followed are unknown (None), never empty. All names are in lower case.

A table's key is the string that the caller chooses to identify the table, such as the id of its asset.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import MappingSchema

from dq.model.names import EPHEMERAL_PREFIX
from dq.project.lineage.copies import Copy, CopyFinder
from dq.project.lineage.uses import Use, find_uses
from dq.project.sql_dialects import dialect_name, parse_statement

# The result of these expressions holds no value of their arguments.
_CARRIES_NO_VALUE = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Predicate)
# For each type of expression, the arguments that only decide which value it returns.
_DECIDING_ARGUMENTS = {
    exp.Case: ("this",),
    exp.If: ("this",),
    exp.Filter: ("expression",),
    exp.Window: ("partition_by", "order", "spec"),
    exp.Order: ("expressions",),
    exp.ArgMax: ("expression",),
    exp.ArgMin: ("expression",),
}
# These expressions read columns without naming them.
_UNTRACEABLE = (exp.Star, exp.Columns, exp.PositionalColumn, exp.TableColumn)

# The sources of a column, as pairs of a table's key and a column's name. None means that they are unknown.
Sources = frozenset[tuple[str, str]] | None


class TableName(NamedTuple):
    database: str
    schema: str
    name: str


class _OutputColumn(NamedTuple):
    name: str
    sources: Sources


def merge_sources(parts: Iterable[Sources]) -> Sources:
    """Return the union of several sets of sources, which is unknown if any of them is."""
    merged: set[tuple[str, str]] = set()
    for part in parts:
        if part is None:
            return None
        merged |= part
    return frozenset(merged)


class ParsedQuery:
    """A query whose syntax tree has been made ready for tracing."""

    def __init__(self, tree: exp.Query, dialect: str | None, key_of: Callable[[TableName], str]) -> None:
        self._tree = tree
        self._dialect = dialect
        for identifier in tree.find_all(exp.Identifier):
            identifier.set("this", identifier.name.lower())
            identifier.set("quoted", True)
        # An ephemeral model is traced as a table of its own, so its CTE is taken out of the query.
        for cte in list(tree.find_all(exp.CTE)):
            if cte.alias.startswith(EPHEMERAL_PREFIX) and (with_clause := cte.parent):
                cte.pop()
                if not with_clause.expressions:
                    with_clause.pop()

        # Each table gets a plain placeholder name, so that sqlglot need not resolve schemas and databases.
        self._keys_by_placeholder: dict[str, str] = {}
        self.reads_table_function = False
        for scope in traverse_scope(tree):
            for table in scope.tables:
                if not isinstance(table.this, exp.Identifier):
                    self.reads_table_function = True
                elif table.db or table.name not in scope.cte_sources:
                    self._replace_with_placeholder(
                        table, key_of(TableName(table.catalog, table.db, table.name))
                    )
        # The tables have lost their schemas, so a column such as db.main.people.email must lose its own.
        aliases = {alias.name for alias in tree.find_all(exp.TableAlias)}
        for column in tree.find_all(exp.Column):
            if column.db and column.table in aliases and column.db not in aliases:
                column.set("db", None)
                column.set("catalog", None)

    def _replace_with_placeholder(self, table: exp.Table, key: str) -> None:
        if not table.alias:
            table.set("alias", exp.TableAlias(this=table.this))
        placeholder = f"dq_table_{len(self._keys_by_placeholder)}"
        self._keys_by_placeholder[placeholder] = key
        table.set("this", exp.to_identifier(placeholder, quoted=True))
        table.set("db", None)
        table.set("catalog", None)

    @property
    def table_keys(self) -> set[str]:
        """Return the keys of the tables that the query reads."""
        return set(self._keys_by_placeholder.values())

    def trace(self, columns_by_key: Mapping[str, Sequence[str] | None]) -> dict[str, Sources] | None:
        """Return the sources of each output column, in order, or None if not even their names are known."""
        # sqlglot wants a type for each column, but tracing has no use for it.
        schema: dict[str, object] = {
            placeholder: dict.fromkeys(columns, "unknown")
            for placeholder, key in self._keys_by_placeholder.items()
            if (columns := columns_by_key.get(key))
        }
        try:
            self._tree = tree = qualify(
                self._tree,
                dialect=self._dialect,
                schema=MappingSchema(schema, dialect=self._dialect, normalize=False),
                validate_qualify_columns=False,
                allow_partial_qualification=True,
                quote_identifiers=False,
            )
            outputs = _ScopeTracer(self._keys_by_placeholder, set(schema)).trace(tree)
        except (SqlglotError, RecursionError):
            return None
        if outputs is None:
            return None
        sources_by_name: dict[str, Sources] = {}
        for name, sources in outputs:
            sources_by_name[name] = merge_sources([sources, sources_by_name.get(name, frozenset())])
        return sources_by_name

    def copies(self) -> dict[str, Copy]:
        """Return the output columns that are merely passed on. Call it only once `trace` has succeeded."""
        return CopyFinder(self._tree, self._keys_by_placeholder).output_copies()

    def uses(self) -> set[Use]:
        """Return what the query does with the columns that it reads. `trace` must have succeeded."""
        return set(find_uses(self._tree, self._keys_by_placeholder))


def parse_query(sql: str, adapter: str, key_of: Callable[[TableName], str]) -> ParsedQuery | None:
    """Parse SQL, or return None if sqlglot cannot read it as one query. `key_of` gives each table's key."""
    statement = parse_statement(sql, adapter)
    if not isinstance(statement, exp.Query):
        return None
    try:
        return ParsedQuery(statement, dialect_name(adapter), key_of)
    except (SqlglotError, RecursionError):
        return None


class _ScopeTracer:
    """Works out the output columns of each scope from those of the scopes before it, without recursion.

    A scope is sqlglot's word for one select, union or subquery. A relation is a table or scope that it reads.
    """

    def __init__(self, keys_by_placeholder: Mapping[str, str], tables_with_columns: set[str]) -> None:
        """`tables_with_columns` has the placeholders of the tables whose columns are known."""
        self._keys_by_placeholder = keys_by_placeholder
        self._tables_with_columns = tables_with_columns
        # The keys are the id() of each scope's expression. None means that the scope's columns are unknown.
        self._outputs_by_scope: dict[int, list[_OutputColumn] | None] = {}

    def trace(self, tree: exp.Expr) -> list[_OutputColumn] | None:
        """Return the output columns of the outermost scope, which sqlglot visits last."""
        outputs = None
        for scope in traverse_scope(tree):
            outputs = self._outputs_by_scope[id(scope.expression)] = self._trace_scope(scope)
        return outputs

    def _outputs_of(self, query: exp.Expr) -> list[_OutputColumn] | None:
        """Look up the output columns of a query that is already traced, with or without its parentheses."""
        return self._outputs_by_scope.get(id(query)) or self._outputs_by_scope.get(id(query.unnest()))

    def _trace_scope(self, scope: Scope) -> list[_OutputColumn] | None:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            outputs = self._trace_set_operation(query)
        elif isinstance(query, exp.Select) and not scope.pivots:
            outputs = [
                _OutputColumn(select.alias_or_name.lower(), self._trace_expression(select, scope))
                for select in query.selects
            ]
            # A star that sqlglot could not expand stands for unknown columns.
            if any(select.is_star or select.find(exp.Columns) for select in query.selects):
                outputs = None
        elif isinstance(query, exp.Subquery):
            outputs = self._outputs_of(query.this)
        else:
            outputs = None
        return outputs

    def _trace_set_operation(self, query: exp.SetOperation) -> list[_OutputColumn] | None:
        left, right = self._outputs_of(query.left), self._outputs_of(query.right)
        if left is None or right is None:
            return None
        if query.args.get("by_name"):
            names = dict.fromkeys(output.name for output in (*left, *right))
            return [
                _OutputColumn(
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
                _OutputColumn(left_output.name, merge_sources(output.sources for output in (*left, *right)))
                for left_output in left
            ]
        return [
            _OutputColumn(left_output.name, merge_sources([left_output.sources, right_output.sources]))
            for left_output, right_output in zip(left, right, strict=True)
        ]

    def _trace_expression(self, expression: exp.Expr, scope: Scope) -> Sources:
        parts: list[Sources] = []
        stack = [expression]
        while stack:
            node = stack.pop()
            # In DuckDB's `email.lower()`, sqlglot does not take `email` for a column.
            is_before_dot = isinstance(node.parent, exp.Dot) and node.arg_key == "this"
            if isinstance(node, _UNTRACEABLE) or (isinstance(node, exp.Identifier) and is_before_dot):
                return None
            if isinstance(node, exp.Column):
                parts.append(None if node.is_star else self._trace_column(node, scope))
            elif isinstance(node, exp.Query):
                outputs = self._outputs_of(node)
                parts.append(None if outputs is None else merge_sources(output.sources for output in outputs))
            elif not isinstance(node, _CARRIES_NO_VALUE):
                # In `mode() within group (order by x)`, what is sorted is also what is returned.
                returns_sort_key = isinstance(node, exp.Order) and not node.this
                deciding_keys = () if returns_sort_key else _DECIDING_ARGUMENTS.get(type(node), ())
                stack += (child for child in node.iter_expressions() if child.arg_key not in deciding_keys)
        return merge_sources(parts)

    def _trace_column(self, column: exp.Column, scope: Scope) -> Sources:
        name = column.name.lower()
        if not column.table:
            # sqlglot found it in no relation whose columns are known, so it may be in any of the others.
            relations = [
                relation
                for _, relation in scope.selected_sources.values()
                if not self._has_known_columns(relation)
            ]
            if not relations:
                return None
            return merge_sources(self._trace_in_relation(relation, name, scope) for relation in relations)
        # A correlated subquery reads a relation of an enclosing scope.
        enclosing: Scope | None = scope
        while enclosing:
            for alias, relation in enclosing.sources.items():
                if alias.lower() == column.table.lower():
                    return self._trace_in_relation(relation, name, enclosing)
            enclosing = enclosing.parent
        return None

    def _has_known_columns(self, relation: exp.Table | Scope) -> bool:
        if isinstance(relation, exp.Table):
            return relation.name in self._tables_with_columns
        return bool(self._outputs_of(relation.expression))

    def _trace_in_relation(self, relation: exp.Table | Scope, name: str, scope: Scope) -> Sources:
        """Return the sources of the column with this name, in a relation that the scope reads."""
        if isinstance(relation, exp.Table):
            if relation.name in self._keys_by_placeholder:
                # Without the table's columns, a name that is also an alias may stand for a whole row.
                has_columns = relation.name in self._tables_with_columns
                may_be_row = not has_columns and name in map(str.lower, scope.sources)
                # An alias such as `orders as o(a, b)` hides the columns' real names.
                if may_be_row or relation.alias_column_names:
                    return None
                return frozenset({(self._keys_by_placeholder[relation.name], name)})
            # A table function's rows come from outside the project, unless its arguments are columns.
            if isinstance(relation.this, exp.Func) and not relation.this.find(exp.Column):
                return frozenset()
            return None
        body = relation.expression
        if isinstance(body, exp.Lateral) and isinstance(body.this, exp.Query):
            body = body.this
        elif isinstance(body, exp.UDTF):
            # Any column of an unnest, a values list or the like may come from any of its arguments.
            return merge_sources(self._trace_expression(child, scope) for child in body.iter_expressions())
        outputs = self._outputs_of(body)
        matching_sources = [output.sources for output in outputs or () if output.name == name]
        return merge_sources(matching_sources) if matching_sources else None
