"""The rules by which a symptom passes through the selects, joins and unions of one model's SQL."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from dq.model.symptoms import Lead, Symptom, SymptomKind
from dq.project.faults.expressions import column_leads
from dq.project.faults.relations import (
    Input,
    ModelQuery,
    Relation,
    first_select,
    position_of,
    using_columns,
)


class _InnerLead(NamedTuple):
    """A Lead whose symptom may be in a subquery or a CTE."""

    kind: SymptomKind
    relation: Relation | None
    column: str | None = None
    is_direct: bool = True
    # The column's position, where that counts instead of its name, as in the second half of a union.
    position: int | None = None


def trace_symptom(query: ModelQuery, symptom: Symptom) -> list[Lead]:
    """Return the symptoms in the model's parents that could explain this one, the direct ones first."""
    leads: dict[Lead, None] = {}
    visited = set()
    pending = [_InnerLead(symptom.kind, query.root, symptom.column)]
    while pending:
        lead = pending.pop()
        relation = lead.relation
        if isinstance(relation, str):
            leads[Lead(Symptom(lead.kind, relation, lead.column), lead.is_direct)] = None
        # sqlglot compares and hashes a tree by its content, which is slow, so its identity stands for it.
        elif relation and (key := (id(relation), lead._replace(relation=None))) not in visited:
            visited.add(key)
            for earlier in _leads_in(query, relation, lead):
                pending.append(earlier if lead.is_direct else earlier._replace(is_direct=False))
    return sorted(leads, key=lambda lead: not lead.is_direct)


def _leads_in(query: ModelQuery, relation: exp.Query, lead: _InnerLead) -> Iterator[_InnerLead]:
    if isinstance(relation, exp.Select):
        yield from _SelectRules(query, relation).leads_for(lead)
    elif isinstance(relation, exp.Subquery) and isinstance(relation.this, exp.Query):
        yield lead._replace(relation=relation.this)
    elif isinstance(relation, exp.SetOperation):
        yield lead._replace(relation=relation.left)
        if isinstance(relation, exp.Union):
            position, names = lead.position, first_select(relation)
            if position is None and lead.column and names and not relation.args.get("by_name"):
                position = None if names.is_star else position_of(names, lead.column)
            yield lead._replace(relation=relation.right, position=position)


class _SelectRules:
    def __init__(self, query: ModelQuery, select: exp.Select) -> None:
        self._query = query
        self._select = select
        self._inputs = query.inputs_of(select)

    def leads_for(self, lead: _InnerLead) -> Iterator[_InnerLead]:
        if lead.kind in ("stale", "missing-rows"):
            # An inner join loses the rows that its table lacks. An outer join keeps them.
            for source in self._inputs:
                if not source.is_optional or (source.join and source.join.side == "FULL"):
                    is_main_table = source.join is None or source.join.side != ""
                    yield _InnerLead(lead.kind, source.relation, is_direct=is_main_table and not lead.column)
                    if lead.kind == "missing-rows" and not is_main_table:
                        yield from self._bad_key_leads(source)
        if lead.column is None:
            yield from self._table_leads(lead.kind)
            return
        for expression in self._expressions_of(lead.column, lead.position):
            if lead.kind == "duplicates" and self._is_unique(expression, lead.column):
                continue
            used_inputs = []
            for kind, column, is_direct in column_leads(expression, lead.kind):
                if isinstance(column, exp.Query):
                    yield _InnerLead(kind, column, "", is_direct, position=0)
                elif not (kind == "nulls" and self._rejects_nulls(column)):
                    used_inputs += self._inputs_with(column)
                    yield from self._column_leads(kind, column, is_direct, lead.column)
            if lead.kind == "duplicates" and used_inputs:
                yield from self._fan_out_leads(used_inputs)

    def _table_leads(self, kind: SymptomKind) -> Iterator[_InnerLead]:
        """Yield the leads for too many rows, or for a change in the set of columns."""
        is_grouped = self._select.args.get("group") or self._select.args.get("distinct")
        if (kind == "duplicates" and not is_grouped) or (kind == "schema" and self._select.is_star):
            yield from (_InnerLead(kind, source.relation) for source in self._inputs)

    def _expressions_of(self, column: str, position: int | None) -> Iterator[exp.Expr]:
        """Yield the expression that makes one of the select's columns, or several if stars leave a doubt."""
        projections = self._select.expressions
        if position is None or self._select.is_star:
            position = position_of(self._select, column)
        if position is not None:
            yield from (projection.unalias() for projection in projections[position : position + 1])
            return
        for projection in projections:
            star = projection.this if isinstance(projection, exp.Column) else projection
            if not isinstance(star, exp.Star):
                continue
            changes = [*(star.args.get("replace") or ()), *(star.args.get("rename") or ())]
            if changed := [change.this for change in changes if change.alias.lower() == column]:
                yield changed[0]
            elif all(excluded.name.lower() != column for excluded in star.args.get("except_") or ()):
                yield exp.column(column, table=projection.text("table") or None)

    def _inputs_with(self, column: exp.Column) -> list[Input]:
        return self._query.inputs_with(self._select, column.name.lower(), column.table.lower())

    def _column_leads(
        self, kind: SymptomKind, column: exp.Column, is_direct: bool, output_name: str
    ) -> Iterator[_InnerLead]:
        name = column.name.lower()
        sources = self._inputs_with(column)
        for source in sources:
            yield _lead_in(source, kind, name, is_direct and len(sources) == 1)
            if kind == "nulls" and source.is_optional:
                yield from self._unmatched_row_leads(source)
        # Most warehouses let a column use the alias of an earlier one.
        position = None if column.table or name == output_name else position_of(self._select, name)
        if position is not None and isinstance(self._select.expressions[position], exp.Alias):
            relations = (source.relation for source in sources if source.relation)
            if not any(self._query.has_column(relation, name) for relation in relations):
                yield _InnerLead(kind, self._select, name, is_direct)

    def _unmatched_row_leads(self, source: Input) -> Iterator[_InnerLead]:
        """Yield the reasons why an outer join may have found no row in this input."""
        yield _InnerLead("missing-rows", source.relation, is_direct=False)
        yield from self._bad_key_leads(source)

    def _bad_key_leads(self, source: Input) -> Iterator[_InnerLead]:
        for key_input, key in self._join_keys(source):
            yield _lead_in(key_input, "nulls", key, is_direct=False)
            yield _lead_in(key_input, "values", key, is_direct=False)

    def _fan_out_leads(self, used_inputs: list[Input]) -> Iterator[_InnerLead]:
        """Yield the keys whose duplicates would make a join repeat the rows of `used_inputs`."""
        used_aliases = {source.alias for source in used_inputs}
        for source in self._inputs:
            if source.join and source.join.kind not in ("SEMI", "ANTI"):
                for key_input, key in self._join_keys(source):
                    if (key_input is source) != (source.alias in used_aliases):
                        yield _lead_in(key_input, "duplicates", key, is_direct=True)

    def _join_keys(self, source: Input) -> Iterator[tuple[Input, str]]:
        """Yield the columns on both sides of the equalities by which an input is joined."""
        if source.join is None:
            return
        for key in using_columns(source.join):
            yield source, key
            yield from ((other, key) for other in self._query.inputs_with(self._select, key))
        for condition in _conjuncts(source.join.args.get("on")):
            columns = list(condition.find_all(exp.Column)) if isinstance(condition, exp.EQ) else []
            for column in columns if len(columns) > 1 else ():
                yield from ((key_input, column.name.lower()) for key_input in self._inputs_with(column))

    def _rejects_nulls(self, column: exp.Column) -> bool:
        where = self._select.args.get("where")
        for condition in _conjuncts(where.this if where else None):
            is_negated = isinstance(condition, exp.Not)
            test = condition.this if is_negated else condition
            if (
                isinstance(test, exp.Is)
                and isinstance(test.expression, exp.Null)
                and is_negated != bool(test.args.get("negate"))
                and _is_same_column(test.this, column)
            ):
                return True
        return False

    def _is_unique(self, expression: exp.Expr, column: str) -> bool:
        """Return whether the select keeps only one row for each value of the expression."""
        arguments = self._select.args
        keys: list[exp.Expr] = []
        if group := arguments.get("group"):
            keys = group.expressions
        elif distinct := arguments.get("distinct"):
            on_clause = distinct.args.get("on")
            keys = on_clause.expressions if on_clause else self._select.expressions
        elif (qualify := arguments.get("qualify")) and (row_number := qualify.find(exp.RowNumber)):
            keys = (row_number.parent and row_number.parent.args.get("partition_by")) or []
        if len(keys) != 1:
            return False
        key = keys[0].unalias()
        if key.is_int:
            return position_of(self._select, column) == int(key.name) - 1
        return key.output_name.lower() == column or _is_same_column(key, expression)


def _lead_in(source: Input, kind: SymptomKind, column: str, is_direct: bool) -> _InnerLead:
    if column not in source.renamed_columns:
        return _InnerLead(kind, source.relation, column, is_direct)
    # The order of an asset's columns is unknown.
    relation = None if isinstance(source.relation, str) else source.relation
    return _InnerLead(kind, relation, column, is_direct, source.renamed_columns.index(column))


def _conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """Return the parts of a condition that AND joins."""
    if condition is None:
        return []
    condition = condition.unnest()
    return list(condition.flatten()) if isinstance(condition, exp.And) else [condition]


def _is_same_column(first: exp.Expr, second: exp.Expr) -> bool:
    if not (isinstance(first, exp.Column) and isinstance(second, exp.Column)):
        return False
    tables = {first.table.lower(), second.table.lower()} - {""}
    return first.name.lower() == second.name.lower() and len(tables) < 2
