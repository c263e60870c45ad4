"""Follows a symptom from an asset to its parents. A model's SQL is parsed when it is first needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from dq.model.names import EPHEMERAL_PREFIX
from dq.model.records import AssetCode, Run
from dq.model.symptoms import Lead, QueryReading, Symptom

if TYPE_CHECKING:
    from dq.project.faults.relations import ModelQuery

# Longer SQL would take over a second to parse, and counts as unreadable.
MAX_SQL_LENGTH = 300_000


class FaultTracer:
    """Implements FaultLineage. It imports sqlglot, which is slow to load, only once there is SQL to read."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._queries: dict[str, ModelQuery | None] = {}
        self._leads: dict[Symptom, list[Lead]] = {}

    def leads_for(self, symptom: Symptom) -> Sequence[Lead]:
        if symptom not in self._leads:
            self._leads[symptom] = []
            # Very deeply nested SQL counts as unreadable.
            with suppress(RecursionError):
                self._leads[symptom] = list(self._trace(symptom))
        return self._leads[symptom]

    def read_expression(self, sql: str) -> QueryReading:
        if not 0 < len(sql) <= MAX_SQL_LENGTH:
            return QueryReading()
        from dq.project.faults.parsing import read_query

        return read_query(sql, self._run.adapter or "")

    def read_test(self, check_id: str) -> QueryReading:
        return self.read_expression((self._run.code and self._run.code.compiled_sql(check_id)) or "")

    def _trace(self, symptom: Symptom) -> Iterator[Lead]:
        kind, asset_id, _ = symptom
        if builder_id := self._run.graph.builder_of(asset_id):
            yield Lead(symptom._replace(asset=builder_id))
            return
        query = self._query_of(asset_id)
        if query:
            from dq.project.faults.rules import trace_symptom

            yield from trace_symptom(query, symptom)
        if kind in ("stale", "missing-rows"):
            # These are faults of a whole table, so dbt's graph serves for a parent that the SQL hides.
            shown_ids = query.asset_ids() if query else set()
            for parent_id in self._run.graph.parents.get(asset_id, ()):
                if parent_id not in shown_ids:
                    yield Lead(Symptom(kind, parent_id))

    def _query_of(self, asset_id: str) -> "ModelQuery | None":
        if asset_id not in self._queries:
            self._queries[asset_id] = self._parse(asset_id)
        return self._queries[asset_id]

    def _parse(self, asset_id: str) -> "ModelQuery | None":
        project_code = self._run.code
        parent_ids = self._run.graph.parents.get(asset_id)
        if not (project_code and parent_ids and (code := project_code.code_of(asset_id))):
            return None
        parents = {
            parent_id: parent_code
            for parent_id in parent_ids
            if (parent_code := project_code.code_of(parent_id))
        }
        compiled_sql = project_code.compiled_sql(asset_id)
        text = (compiled_sql or code.template).lower()
        names = (name for parent in parents.values() for name in (parent.table, parent.call[-1].lower()))
        if len(text) > MAX_SQL_LENGTH or not any(name in text for name in names):
            return None
        sql = compiled_sql
        if not sql:
            from dq.project.faults.template import outline_sql

            sql = outline_sql(code.template, parents.values()) or ""

        from dq.project.faults.parsing import parse_query
        from dq.project.faults.relations import ModelQuery

        root = parse_query(sql, self._run.adapter or "")
        return ModelQuery(root, partial(_parent_named, parents), self._has_column) if root else None

    def _has_column(self, asset_id: str, column: str) -> bool | None:
        """Return whether an asset has a column, by its YAML or else its SQL. None means unknown."""
        asset = self._run.assets.get(asset_id)
        if asset and column in map(str.lower, asset.columns):
            return True
        query = self._query_of(asset_id)
        return query.has_column(query.root, column) if query else None


def _parent_named(parents: dict[str, AssetCode], schema: str, table: str) -> str | None:
    """Return the id of the parent that a table's name means.

    The schema only settles a tie, because the SQL may have been compiled for another target.
    """
    parent_ids = [
        parent_id
        for parent_id, code in parents.items()
        if table in (code.table, EPHEMERAL_PREFIX + code.table, EPHEMERAL_PREFIX + code.call[-1].lower())
    ]
    if len(parent_ids) > 1:
        parent_ids = [parent_id for parent_id in parent_ids if parents[parent_id].schema == schema]
    return parent_ids[0] if parent_ids else None
