"""Profiles tables. One that cannot be read is reported, and the rest go on."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation

from msgspec.structs import replace

from dq.features.profile.disclosure import withhold
from dq.features.profile.inference import add_values
from dq.features.profile.queries import TEXTS, Queries
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.lineage import ColumnLineage, ColumnRef, TableName
from dq.project.privacy.policy import Privacy
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.statements import Figures
from dq.warehouse.tables import NUMBERS, Column, Relation, Warehouse

SAMPLE_ROWS = 100_000
# By default a table of over 50 columns has a smaller sample.
SAMPLE_CELLS = 5_000_000

_Readable = list[tuple[TableProfile, Relation]]


class Profiler:
    def __init__(self, warehouse: Warehouse, workspace: Workspace) -> None:
        self._warehouse, self._queries = warehouse, Queries(warehouse)
        tables = {
            asset_id: TableName(document.database, document.schema, document.identifier)
            for asset_id, document in workspace.documents.assets.items()
        }
        lineage = ColumnLineage(
            warehouse.adapter,
            workspace.run.graph.parents,
            tables,
            warehouse.project.compiled_sql,
            self._column_names,
        )
        self._privacy = Privacy(workspace, self._queries.own_classes, lineage, self._column_names)

    def _column_names(self, asset_id: str) -> list[str] | None:
        relation = self._warehouse.relations([asset_id])[asset_id]
        return None if isinstance(relation, str) else [column.name for column in relation.columns]

    def profile(
        self,
        assets: Sequence[Asset],
        sample_rows: int | None = None,
        wants_values: Callable[[ColumnProfile], bool] = lambda _: False,
    ) -> list[TableProfile]:
        """A column keeps its values only if it is public, or is not personal and `wants_values` takes it.

        `sample_rows` of 0 means all rows.
        """
        tables = [TableProfile(asset.id, asset.label) for asset in assets]
        relations = self._warehouse.relations([asset.id for asset in assets])
        readable = []
        for table in tables:
            relation = relations[table.asset]
            if isinstance(relation, str):
                table.error = relation
            else:
                readable.append((table, relation))
        self._measure(readable, sample_rows)
        for table in tables:
            if table.error:
                table.rows, table.sample_rows, table.columns = None, None, []

        columns = [(table.asset, column) for table in tables for column in table.columns]
        wanted, to_be_shown = set(), set()
        for asset_id, column in columns:
            standing, key = (
                self._privacy.standing(asset_id, column.name),
                ColumnRef(asset_id, column.name.lower()),
            )
            if wants_values(column):
                wanted.add(key)
            if not standing.personal and (standing.is_public or key in wanted):
                to_be_shown.add(key)
        self._look_upstream(to_be_shown, {table.asset for table in tables}, sample_rows)
        for asset_id, column in columns:
            is_asked_for = (asset_id, column.name.lower()) in wanted
            withhold(column, self._privacy.standing(asset_id, column.name), is_asked_for=is_asked_for)
        return tables

    def _look_upstream(
        self, columns: Iterable[ColumnRef], profiled: set[str], sample_rows: int | None
    ) -> None:
        """Read all that these columns are made from. Cutting up an email address does not make it safe."""
        traced = self._privacy.lineage.traced
        upstream = {column for column in self._privacy.lineage.upstream(columns) if column.table in traced}
        untraced = {table for table, name in upstream if traced[table].sources_of(name) is None}
        parents = {asset_id: list(asset.parents) for asset_id, asset in traced.items()}
        whole = set(walk(untraced, parents, None))

        asset_ids = sorted((whole | {column.table for column in upstream}) - profiled)
        readable = []
        for asset_id, relation in self._warehouse.relations(asset_ids).items():
            if isinstance(relation, Relation):
                kept = [
                    column
                    for column in relation.columns
                    if asset_id in whole or (asset_id, column.name.lower()) in upstream
                ]
                readable.append((TableProfile(asset_id, asset_id), replace(relation, columns=kept)))
        self._measure(readable, sample_rows)

    def _measure(self, tables: _Readable, sample_rows: int | None) -> None:
        self._add_totals(tables)
        self._add_values([pair for pair in tables if not pair[0].error], sample_rows)

    def _add_totals(self, tables: _Readable) -> None:
        columns = [(table, relation, column) for table, relation in tables for column in relation.columns]
        probes = [self._queries.totals(relation, column) for _, relation, column in columns]
        answers = self._warehouse.executor.measure("Counting", probes)
        for (table, relation, column), totals in zip(columns, answers, strict=True):
            if isinstance(totals, DqError):
                table.error = table.error or self._warehouse.explain(totals, relation.source)
            else:
                table.rows = int(totals["rows"])
                table.columns.append(_from_totals(column, totals))

    def _add_values(self, tables: _Readable, sample_rows: int | None) -> None:
        asked, queries = [], []
        for table, relation in tables:
            pairs = [
                pair for pair in zip(relation.columns, table.columns, strict=True) if pair[0].kind != "opaque"
            ]
            if not pairs:
                continue
            most = min(SAMPLE_ROWS, SAMPLE_CELLS // len(pairs)) if sample_rows is None else sample_rows
            share = most / table.rows if table.rows and 0 < most < table.rows else 1
            table.sample_rows = most if share < 1 else None
            matched = [index for index, (_, column) in enumerate(pairs) if _has_patterns(column)]
            asked.append((table, [profile for _, profile in pairs]))
            queries.append(self._queries.values(relation, [column for column, _ in pairs], matched, share))

        observed = {}
        answers = self._warehouse.executor.fetch("Reading values", queries)
        for (table, columns), answer in zip(asked, answers, strict=True):
            if isinstance(answer, DqError):
                table.error = self._warehouse.explain(answer)
                continue
            groups = defaultdict(list)
            for group in map(self._queries.group, answer.rows):
                groups[group.place].append(group)
            for index, column in enumerate(columns):
                if reason := add_values(column, groups[index], self._queries.classes, self._privacy.classes):
                    observed[ColumnRef(table.asset, column.name.lower())] = reason
        if observed:
            self._privacy.observe(observed)


def _has_patterns(column: ColumnProfile) -> bool:
    may_be_cards = column.kind == "exact" and isinstance(column.max, int) and column.max >= 10**11
    return column.kind in TEXTS or may_be_cards


def _from_totals(column: Column, totals: Figures) -> ColumnProfile:
    profile = ColumnProfile(column.name, column.type, column.kind, int(totals["rows"] - totals["present"]))
    for name in ("blanks", "negatives", "min_length", "max_length"):
        if totals.get(name) is not None:
            setattr(profile, name, int(totals[name]))
    texts = totals.get("min"), totals.get("max")
    profile.min, profile.max = (_bound(column, text) for text in texts)
    if texts[0] is not None and texts[1] is not None:
        with suppress(InvalidOperation, ValueError):
            if column.kind not in NUMBERS:
                profile.span_days = (
                    date.fromisoformat(texts[1][:10]) - date.fromisoformat(texts[0][:10])
                ).days
            elif (largest := max(Decimal(str(text)).copy_abs() for text in texts)).is_finite():
                profile.digits = max(1, largest.adjusted() + 1)
    return profile


def _bound(column: Column, text: str | None) -> int | float | str | None:
    """Return a number as one where a float can hold it, and anything else as text."""
    if text is not None and column.kind in NUMBERS:
        for number in (int, float):
            with suppress(ValueError, OverflowError):
                if math.isfinite(value := number(text)):
                    return value
    return text
