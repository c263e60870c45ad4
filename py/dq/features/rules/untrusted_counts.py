"""Decides whether a custom query gives only counts of rows, so that its result cannot be a row's value."""

import re
from collections import defaultdict
from collections.abc import Collection

from sqlglot import exp

from dq.features.rules.untrusted_sql import UnsafeSql, function_name

# This allows `(a - b) / a`. With many counts, each could stand for one digit of a value.
_MAX_COUNTS = 3
_MAX_DEPTH = 30
_COUNTING_FUNCTIONS = ("count", "count_if", "countif")
# The results of these are made of nothing but their arguments.
_ARITHMETIC_FUNCTIONS = re.compile("abs|avg|coalesce|ifnull|max|min|nullif|nvl|round|safe_divide|sum")


def require_only_counts(query: exp.Expr, table_columns: Collection[str]) -> None:
    """Refuse a query unless each of its columns is a count or a share of rows."""
    reader = _CountReader(query, table_columns)
    for projection in query.expressions:
        if reader.counts_in(projection) > _MAX_COUNTS:
            raise UnsafeSql(
                f"gives {projection.alias_or_name or 'a column'} that could be a row's value. Give only "
                "counts and shares of rows, such as count(*) or sum(case when ... then 1 else 0 end)."
            )


class _CountReader:
    def __init__(self, query: exp.Expr, table_columns: Collection[str]) -> None:
        # A name stands for a count only if nothing else in the query has that name.
        self._other_names = {
            *table_columns,
            *(node.name.lower() for node in query.find_all(exp.Table, exp.TableAlias)),
        }
        self._aliases: dict[str, list[exp.Alias]] = defaultdict(list)
        self._counts_by_name: dict[str, float] = {}
        for alias in query.find_all(exp.Alias):
            # To pass a column on under its own name defines nothing.
            if not (isinstance(alias.this, exp.Column) and alias.this.name.lower() == alias.alias.lower()):
                self._aliases[alias.alias.lower()].append(alias)
        # A union matches columns by position, and an engine makes up a name for a column without one.
        self._can_follow_names = not query.find(exp.SetOperation) and all(
            isinstance(projection, exp.Alias | exp.Column | exp.Star | exp.Literal)
            for select in query.find_all(exp.Select)
            if isinstance(select.parent, exp.CTE) or _is_in_from_clause(select)
            for projection in select.expressions
        )

    def counts_in(self, node: exp.Expr, depth: int = 0) -> float:
        """Return how many counts the expression is made of, or infinity if a value can reach it."""
        if depth > _MAX_DEPTH:
            return float("inf")
        if isinstance(node, exp.Literal | exp.Null):
            return 0
        name = function_name(node) or ""
        if name in _COUNTING_FUNCTIONS or isinstance(node, exp.Predicate | exp.Connector | exp.Not):
            return 1
        if isinstance(node, exp.Column):
            return self._counts_in_name(node.name.lower(), depth)
        if name == "iff":
            return self._counts_in_choice(node.expressions[1:], depth)
        if isinstance(node, exp.Case | exp.If):
            branches = node.args["ifs"] if isinstance(node, exp.Case) else [node]
            results = [branch.args["true"] for branch in branches]
            results += filter(None, [node.args.get("default"), node.args.get("false")])
            return self._counts_in_choice(results, depth)
        if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Select):
            parts = node.this.expressions
        elif isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.Filter):
            parts = [node.this]
        elif isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div) or _ARITHMETIC_FUNCTIONS.fullmatch(name):
            parts = list(node.iter_expressions())
        else:
            return float("inf")
        return sum(self.counts_in(part, depth + 1) for part in parts)

    def _counts_in_choice(self, results: list[exp.Expr], depth: int) -> float:
        """A choice among other constants than these could give each value a number of its own."""
        constants = {result.sql() for result in results if isinstance(result, exp.Literal)}
        if not constants <= {"0", "1", "0.0", "1.0", "100", "100.0"}:
            return float("inf")
        # A result such as (7) or 3 + 4 is a constant too, so it counts for one.
        others = [result for result in results if not isinstance(result, exp.Literal | exp.Null)]
        return max(1, sum(max(1, self.counts_in(result, depth + 1)) for result in others))

    def _counts_in_name(self, name: str, depth: int) -> float:
        if name not in self._counts_by_name:
            # A definition that leads back to its own name finds this, and stops.
            self._counts_by_name[name] = float("inf")
            if self._can_follow_names and name not in self._other_names and self._aliases[name]:
                self._counts_by_name[name] = max(
                    self.counts_in(alias, depth + 1) for alias in self._aliases[name]
                )
        return self._counts_by_name[name]


def _is_in_from_clause(select: exp.Select) -> bool:
    node: exp.Expr = select
    while isinstance(node.parent, exp.Subquery):
        node = node.parent
    return isinstance(node.parent, exp.From | exp.Join | exp.CTE)
