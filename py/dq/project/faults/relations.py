"""Resolves the names in a model's SQL: which relations a select reads, and which of them has a column.

A relation is a subquery or CTE, or the id of an asset. Names are compared in lower case. sqlglot's own
`qualify` would do this too, but it needs every table's columns, and takes several times as long as parsing.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from dq.model.names import EPHEMERAL_PREFIX

Relation = exp.Query | str


class Input(NamedTuple):
    """One item of a select's FROM clause, or one of its joins."""

    alias: str
    # None for what dq cannot follow, such as a table function or a table outside the project.
    relation: Relation | None
    # The names in an alias such as `orders(id, total)`.
    renamed_columns: list[str]
    # None for the item after FROM.
    join: exp.Join | None
    # True if an outer join can leave its columns NULL.
    is_optional: bool


class ModelQuery:
    def __init__(
        self,
        root: exp.Query,
        asset_named: Callable[[str, str], str | None],
        asset_has_column: Callable[[str, str], bool | None],
    ) -> None:
        """`asset_named` gives the id of the asset with a schema and a table's name, if it is a parent."""
        self.root = root
        self._asset_named = asset_named
        self._asset_has_column = asset_has_column
        # The keys of both have the id() of a query.
        self._inputs: dict[int, list[Input]] = {}
        self._known_columns: dict[tuple[int, str], bool | None] = {}

    def asset_ids(self) -> set[str]:
        """Return the ids of the parents that the SQL names."""
        relations = map(self._relation_of, self.root.find_all(exp.Table))
        return {relation for relation in relations if isinstance(relation, str)}

    def inputs_of(self, select: exp.Select) -> list[Input]:
        if id(select) not in self._inputs:
            self._inputs[id(select)] = list(self._read_inputs(select))
        return self._inputs[id(select)]

    def _read_inputs(self, select: exp.Select) -> Iterator[Input]:
        from_clause = select.args.get("from_")
        joins = [None, *(select.args.get("joins") or ())] if from_clause else []
        for position, join in enumerate(joins):
            source = (join or select.args["from_"]).this
            is_optional = bool(join and join.side in ("LEFT", "FULL")) or any(
                later_join and later_join.side in ("RIGHT", "FULL") for later_join in joins[position + 1 :]
            )
            relation = self._relation_of(source)
            renamed_columns = source.alias_column_names
            if (
                not renamed_columns
                and isinstance(relation, exp.Query)
                and isinstance(relation.parent, exp.CTE)
            ):
                renamed_columns = relation.parent.alias_column_names
            yield Input(
                source.alias_or_name.lower(),
                relation,
                [name.lower() for name in renamed_columns],
                join,
                is_optional,
            )

    def _relation_of(self, source: exp.Expr) -> Relation | None:
        if source.args.get("pivots"):
            return None
        if isinstance(source, exp.Subquery | exp.Lateral):
            return source.this if isinstance(source.this, exp.Query) else self._relation_of(source.this)
        if not isinstance(source, exp.Table):
            return None
        name = source.name.lower()
        # An ephemeral model is followed as an asset of its own, since it can have checks.
        if not source.db and not name.startswith(EPHEMERAL_PREFIX) and (cte := _cte_named(name, source)):
            return cte.this if isinstance(cte.this, exp.Query) else None
        return self._asset_named(source.db.lower(), name)

    def inputs_with(self, select: exp.Select, column: str, qualifier: str = "") -> list[Input]:
        """Return the input from which a select takes a column, or all that it may come from."""
        inputs = self.inputs_of(select)
        if qualifier:
            return [candidate for candidate in inputs if candidate.alias == qualifier]
        if len(inputs) == 1:
            return inputs
        possible_inputs = []
        for candidate in inputs:
            has_column = self._input_has_column(candidate, column)
            # A column that is in several inputs, as after `join ... using`, is that of the first.
            if has_column and not (candidate.join and column in using_columns(candidate.join)):
                return [candidate]
            if has_column is None and not (candidate.join and column in using_columns(candidate.join)):
                possible_inputs.append(candidate)
        return possible_inputs

    def _input_has_column(self, candidate: Input, column: str) -> bool | None:
        if candidate.renamed_columns:
            return column in candidate.renamed_columns
        return None if candidate.relation is None else self.has_column(candidate.relation, column)

    def has_column(self, relation: Relation, column: str) -> bool | None:
        """Return whether a relation has a column, or None if that is unknown."""
        if isinstance(relation, str):
            return self._asset_has_column(relation, column)
        key = id(relation), column
        if key not in self._known_columns:
            # A recursive CTE finds this placeholder.
            self._known_columns[key] = None
            self._known_columns[key] = self._selects_column(first_select(relation), column)
        return self._known_columns[key]

    def _selects_column(self, select: exp.Select | None, column: str) -> bool | None:
        if select is None:
            return None
        if position_of(select, column) is not None:
            return True
        stars = [projection for projection in select.expressions if projection.is_star]
        qualifiers = {star.text("table").lower() for star in stars}
        answers = {
            self._input_has_column(candidate, column)
            for candidate in self.inputs_of(select)
            if "" in qualifiers or candidate.alias in qualifiers
        }
        return True if True in answers else None if None in answers else False


def _cte_named(name: str, table: exp.Table) -> exp.CTE | None:
    """Return the CTE of this name that is visible where the table is named."""
    enclosing_ids = set()
    node = table.parent
    while node:
        enclosing_ids.add(id(node))
        with_clause = node.args.get("with_")
        for cte in with_clause.expressions if with_clause else ():
            if id(cte) in enclosing_ids and not (with_clause and with_clause.args.get("recursive")):
                break
            if isinstance(cte, exp.CTE) and cte.alias.lower() == name:
                return cte
        node = node.parent
    return None


def first_select(query: exp.Expr) -> exp.Select | None:
    """Return the select that names a query's columns."""
    while isinstance(query, exp.SetOperation | exp.Subquery):
        query = query.this
    return query if isinstance(query, exp.Select) else None


def position_of(select: exp.Select, column: str) -> int | None:
    """Return the position of a column that the select names, or None if it does not name it."""
    for position, projection in enumerate(select.expressions):
        if projection.output_name.lower() == column:
            return position
    return None


def using_columns(join: exp.Join) -> list[str]:
    return [identifier.name.lower() for identifier in join.args.get("using") or ()]
