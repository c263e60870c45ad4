"""Says which symptoms in the columns of an SQL expression could give its result a symptom."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from dq.model.symptoms import SymptomKind

# Whatever their arguments, these are never NULL, or have a type of their own.
_ENDS_OF_SYMPTOM: dict[SymptomKind, tuple[type[exp.Expr], ...]] = {
    "nulls": (exp.Count, exp.CountIf, exp.Is, exp.Exists),
    "values": (exp.Count, exp.CountIf),
    "duplicates": (exp.AggFunc, exp.Window),
    "schema": (exp.Cast, exp.Count, exp.Predicate),
}


class ColumnLead(NamedTuple):
    kind: SymptomKind
    # A column, or a subquery that returns one value.
    source: exp.Column | exp.Query
    is_direct: bool


def column_leads(expression: exp.Expr, kind: SymptomKind) -> Iterator[ColumnLead]:
    pending = [(expression, kind, True)]
    while pending:
        node, node_kind, is_direct = pending.pop()
        if isinstance(node, exp.Column | exp.Query):
            yield ColumnLead(node_kind, node, is_direct)
        elif not isinstance(node, _ENDS_OF_SYMPTOM.get(node_kind, ())):
            pending += (
                (argument, argument_kind, is_direct and argument_kind == node_kind)
                for argument, argument_kind in _argument_symptoms(node, node_kind)
            )


def _argument_symptoms(node: exp.Expr, kind: SymptomKind) -> Iterator[tuple[exp.Expr, SymptomKind]]:
    """Yield each argument of an expression with a symptom that would give the expression this one."""
    if isinstance(node, exp.Window | exp.Filter | exp.Order):
        # The other arguments only choose or sort rows.
        arguments = [node.this] if node.this else []
    elif isinstance(node, exp.Case | exp.If):
        conditions, arguments = _conditions_and_results(node)
        if kind == "values" or (
            kind == "nulls" and any(isinstance(result, exp.Null) for result in arguments)
        ):
            yield from ((condition, "values") for condition in conditions)
            # A condition on a NULL is not met, which gives the last result.
            if kind == "values" or isinstance(arguments[-1], exp.Null):
                yield from ((condition, "nulls") for condition in conditions)
    elif isinstance(node, exp.Coalesce):
        arguments = [node.this, *node.expressions]
        if kind == "values":
            yield from ((argument, "nulls") for argument in arguments[:-1])
        if kind == "nulls" and isinstance(arguments[-1], exp.Literal | exp.Boolean):
            return
    else:
        arguments = list(node.iter_expressions())
        if kind == "nulls" and isinstance(node, exp.TryCast | exp.Nullif):
            yield node.this, "values"
    yield from ((argument, kind) for argument in arguments)


def _conditions_and_results(node: exp.Case | exp.If) -> tuple[list[exp.Expr], list[exp.Expr]]:
    if isinstance(node, exp.If):
        return [node.this], [node.args["true"], node.args.get("false") or exp.Null()]
    branches = node.args["ifs"]
    conditions = [branch.this for branch in branches] + ([node.this] if node.this else [])
    return conditions, [*(branch.args["true"] for branch in branches), node.args.get("default") or exp.Null()]
