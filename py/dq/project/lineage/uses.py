"""Finds what a query does with the columns that it reads: joins on them, filters, groups or sums them."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from sqlglot import exp

from dq.project.lineage.copies import CopyFinder

UseKind = Literal["join", "filter", "group", "sum"]

_KINDS_BY_CLAUSE: dict[type, UseKind] = {
    exp.Join: "join",
    exp.Where: "filter",
    exp.Having: "filter",
    exp.Group: "group",
    exp.Sum: "sum",
    exp.Avg: "sum",
}


class Use(NamedTuple):
    """One place in a query that relies on a column."""

    # The table's key and the column's name.
    source: tuple[str, str]
    kind: UseKind
    # The texts that the column is compared with, as in `status in ('paid', 'open')`.
    literals: tuple[str, ...] = ()
    # Whether the query keeps only rows in which the column is before or after something.
    enforces_order: bool = False


def find_uses(tree: exp.Expr, keys_by_table_name: Mapping[str, str]) -> Iterator[Use]:
    """Yield the uses in a query whose names sqlglot has qualified."""
    finder = CopyFinder(tree, keys_by_table_name)
    for scope in finder.scopes:
        for column in scope.columns:
            copy, kind = finder.copy_of(column, scope), _kind_of_use(column)
            if copy and kind:
                comparison = column.find_ancestor(exp.Predicate, exp.Select)
                is_inequality = isinstance(comparison, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between)
                for source in copy.sources:
                    yield Use(source, kind, _literals_in(comparison), is_inequality and kind == "join")


def _kind_of_use(column: exp.Column) -> UseKind | None:
    # A query that asks whether a value is null, or gives it a default, is ready for anything.
    if isinstance(column.parent, exp.Is | exp.Coalesce):
        return None
    clause = column.find_ancestor(exp.Select, *_KINDS_BY_CLAUSE)
    condition = column.find_ancestor(exp.Select, exp.Predicate)
    # `case when id = '0' then null` shows that a value may be missing.
    branch = condition and condition.parent
    if isinstance(branch, exp.If) and isinstance(branch.args.get("true"), exp.Null):
        return None
    kind = _KINDS_BY_CLAUSE.get(type(clause))
    # `case when status = 'paid'` picks rows as a filter does, even inside a sum.
    if _literals_in(condition) or (kind == "sum" and isinstance(condition, exp.Predicate)):
        return "filter"
    return kind


def _literals_in(comparison: exp.Expr | None) -> tuple[str, ...]:
    if not isinstance(comparison, exp.EQ | exp.NEQ | exp.In):
        return ()
    return tuple(operand.name for operand in comparison.iter_expressions() if operand.is_string)
