"""Outlines a model's SQL from its Jinja, for artifacts that lack the compiled SQL. No Jinja is run."""

from collections.abc import Collection, Iterable, Iterator

from jinja2 import Environment, TemplateSyntaxError, nodes

from dq.model.records import AssetCode

# It stands for what a macro or a variable writes. A column that is made from it has no known source.
_UNKNOWN_SQL = "dq_unknown()"
_PARSER = Environment(extensions=["jinja2.ext.do"])


class _UnknownOutline(Exception):
    """The shape of the query depends on Jinja that only dbt can run."""


def outline_sql(template: str, parents: Collection[AssetCode]) -> str | None:
    """Return the SQL of a full build of the model, or None if its Jinja hides that."""
    try:
        return "".join(_outline(_PARSER.parse(template).body, parents))
    except (TemplateSyntaxError, _UnknownOutline):
        return None


def _outline(statements: Iterable[nodes.Node], parents: Collection[AssetCode]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, nodes.Output):
            yield from (_sql_of(expression, parents) for expression in statement.nodes)
        elif isinstance(statement, nodes.If) and _called_name(statement.test) == "is_incremental":
            yield from _outline(statement.else_, parents)
        elif not isinstance(statement, nodes.Assign | nodes.AssignBlock | nodes.ExprStmt):
            raise _UnknownOutline


def _called_name(expression: nodes.Node) -> str | None:
    if isinstance(expression, nodes.Call) and isinstance(expression.node, nodes.Name):
        return expression.node.name
    return None


def _sql_of(expression: nodes.Expr, parents: Collection[AssetCode]) -> str:
    if isinstance(expression, nodes.TemplateData):
        return expression.data
    function = _called_name(expression)
    if function == "config":
        return ""
    if isinstance(expression, nodes.Call) and function in ("ref", "source"):
        names = tuple(
            argument.value if isinstance(argument, nodes.Const) else None for argument in expression.args
        )
        # A ref() may name a package before the model.
        call = names if function == "source" else names[-1:]
        for parent in parents:
            if parent.call == call and parent.table.isidentifier():
                return f"{parent.schema if parent.schema.isidentifier() else 'unknown'}.{parent.table}"
    return _UNKNOWN_SQL
