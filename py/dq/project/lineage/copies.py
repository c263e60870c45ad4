"""Finds the columns that a query merely passes on.

A copy holds the values of the columns that it is read from. It may be renamed, cast, trimmed, rounded, given
a default or put into another unit or letter case, but a wrong value in it was wrong before.
"""

from collections.abc import Mapping
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

_KEEPS_VALUES = (exp.Alias, exp.Paren, exp.Cast, exp.Trim, exp.AtTimeZone)
# These give one value for several.
_MERGES_VALUES = (
    exp.Coalesce,
    exp.Min,
    exp.Max,
    exp.AnyValue,
    exp.DateTrunc,
    exp.TimestampTrunc,
    exp.Date,
    exp.Round,
    exp.Lower,
    exp.Upper,
)
_ROW_DROPPING_CLAUSES = ("where", "group", "having", "qualify", "distinct", "limit")


class Copy(NamedTuple):
    """Where a column is copied from, and what the query may do to its rows on the way."""

    # Pairs of a table's key and a column's name. After a union there are several.
    sources: frozenset[tuple[str, str]]
    may_add_nulls: bool = False
    may_add_duplicates: bool = False
    may_drop_rows: bool = False

    def merged_with(self, other: "Copy") -> "Copy":
        return Copy(
            self.sources | other.sources,
            self.may_add_nulls or other.may_add_nulls,
            self.may_add_duplicates or other.may_add_duplicates,
            self.may_drop_rows or other.may_drop_rows,
        )


_NO_SOURCE = Copy(frozenset())
# The name of each of a query's columns in order, with None for one that is not a copy.
_Outputs = list[tuple[str, Copy | None]]


class CopyFinder:
    """Finds the copies in a query whose names sqlglot has qualified."""

    def __init__(self, tree: exp.Expr, keys_by_table_name: Mapping[str, str]) -> None:
        self._keys_by_table_name = keys_by_table_name
        self._outputs_by_query: dict[int, _Outputs] = {}
        # A scope comes after those that it reads, so the whole query is last.
        self.scopes = traverse_scope(tree)
        for scope in self.scopes:
            self._outputs_by_query[id(scope.expression)] = self._outputs_of(scope)

    def output_copies(self) -> dict[str, Copy]:
        """Return the copies among the columns of the whole query."""
        outputs = self._outputs_by_query[id(self.scopes[-1].expression)] if self.scopes else []
        return {name: copy for name, copy in outputs if copy and copy.sources}

    def copy_of(self, expression: exp.Expr, scope: Scope) -> Copy | None:
        return _copy_of(expression, scope, self._keys_by_table_name, self._outputs_by_query)

    def _outputs_of(self, scope: Scope) -> _Outputs:
        query = scope.expression
        if isinstance(query, exp.Union) and not query.args.get("by_name"):
            sides = (query.left, query.right)
            return _union_outputs(*(self._outputs_by_query.get(id(side.unnest()), []) for side in sides))
        if isinstance(query, exp.Select) and not scope.pivots:
            return [(select.alias_or_name.lower(), self.copy_of(select, scope)) for select in query.selects]
        return []


def _union_outputs(left: _Outputs, right: _Outputs) -> _Outputs:
    if len(left) != len(right):
        return []
    return [
        (name, first.merged_with(second)._replace(may_add_duplicates=True) if first and second else None)
        for (name, first), (_, second) in zip(left, right, strict=True)
    ]


def _copy_of(
    expression: exp.Expr,
    scope: Scope,
    keys_by_table_name: Mapping[str, str],
    outputs_by_query: Mapping[int, _Outputs],
) -> Copy | None:
    effects = _NO_SOURCE
    while isinstance(expression, _KEEPS_VALUES + _MERGES_VALUES) or _changes_unit(expression):
        if isinstance(expression, _MERGES_VALUES):
            effects = effects._replace(may_add_duplicates=True)
        elif isinstance(expression, exp.TryCast):
            effects = effects._replace(may_add_nulls=True)
        expression = expression.this
    if isinstance(expression, exp.Null):
        return effects._replace(may_add_nulls=True)
    if not isinstance(expression, exp.Column):
        return None

    relation, name = scope.sources.get(expression.table), expression.name.lower()
    copy = None
    if isinstance(relation, Scope):
        copy = dict(outputs_by_query.get(id(relation.expression), [])).get(name)
    elif relation and relation.name in keys_by_table_name and not relation.alias_column_names:
        copy = Copy(frozenset({(keys_by_table_name[relation.name], name)}))
    return copy and copy.merged_with(effects).merged_with(
        _effects_on_rows(scope.expression, expression.table)
    )


def _changes_unit(expression: exp.Expr) -> bool:
    """Return whether the expression multiplies or divides by a positive number, as `cents / 100` does."""
    return isinstance(expression, exp.Mul | exp.Div) and isinstance(expression.expression, exp.Literal)


def _effects_on_rows(select: exp.Expr, alias: str) -> Copy:
    """Return what a select's joins and filters may do to the rows of the relation with this alias."""
    joins = select.args.get("joins") or []
    is_optional = any(
        join.side == "FULL" or join.side == ("LEFT" if join.alias_or_name == alias else "RIGHT")
        for join in joins
    )
    return Copy(
        frozenset(),
        may_add_nulls=is_optional,
        may_add_duplicates=bool(joins or select.args.get("laterals") or select.args.get("group")),
        may_drop_rows=bool(joins) or any(map(select.args.get, _ROW_DROPPING_CLAUSES)),
    )
