"""Profiles tables, and withholds what may not be shown. An unreadable table does not stop the others.

The privacy policy says which columns are personal or public. A column made from a personal one is personal.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation

from msgspec.structs import replace

from dq.features.profile.disclosure import withhold_values
from dq.features.profile.inference import add_sample_figures
from dq.features.profile.queries import TEXT_KINDS, ProfileQueries
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.lineage import ColumnLineage, ColumnRef, TableName
from dq.project.privacy.policy import PrivacyPolicy
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.statements import Figures
from dq.warehouse.tables import NUMBER_KINDS, Column, Relation, Warehouse

DEFAULT_SAMPLE_ROWS = 100_000
# A limit on rows times columns, which makes the default sample smaller for a table of over 50 columns.
DEFAULT_SAMPLE_CELLS = 5_000_000

# Each profile that is being filled in, with the relation that it describes.
_ReadableTables = list[tuple[TableProfile, Relation]]


class Profiler:
    """Profiles the assets of one project in its warehouse."""

    def __init__(self, warehouse: Warehouse, workspace: Workspace) -> None:
        self._warehouse = warehouse
        self._queries = ProfileQueries(warehouse)
        table_names = {
            asset_id: TableName(document.database, document.schema, document.identifier)
            for asset_id, document in workspace.documents.assets.items()
        }
        lineage = ColumnLineage(
            warehouse.adapter,
            workspace.run.graph.parents,
            table_names,
            sql_of=warehouse.project.compiled_sql,
            columns_of=self._column_names,
        )
        self._policy = PrivacyPolicy(workspace, self._queries.project_classes, lineage, self._column_names)

    def _column_names(self, asset_id: str) -> list[str] | None:
        """Return the names of an asset's columns in the warehouse, or None if it cannot be read."""
        relation = self._warehouse.relations([asset_id])[asset_id]
        return None if isinstance(relation, str) else [column.name for column in relation.columns]

    def profile(
        self,
        assets: Sequence[Asset],
        sample_rows: int | None = None,
        wants_values: Callable[[ColumnProfile], bool] = lambda _: False,
    ) -> list[TableProfile]:
        """Return a profile of each asset. One that cannot be read has only its `error`.

        A column keeps its values only if it is public, or if it is not personal and `wants_values` is true
        for it. `sample_rows` is None for the default size of sample, and 0 for all rows.
        """
        tables = [TableProfile(asset.id, asset.label) for asset in assets]
        relations = self._warehouse.relations([asset.id for asset in assets])
        readable_tables = []
        for table in tables:
            relation = relations[table.asset]
            if isinstance(relation, str):
                table.error = relation
            else:
                readable_tables.append((table, relation))
        self._measure(readable_tables, sample_rows)
        for table in tables:
            if table.error:
                table.rows, table.sample_rows, table.columns = None, None, []

        columns = [(table.asset, column) for table in tables for column in table.columns]
        asked_for, to_be_shown = set(), set()
        for asset_id, column in columns:
            sensitivity = self._policy.sensitivity_of(asset_id, column.name)
            column_ref = ColumnRef(asset_id, column.name.lower())
            if wants_values(column):
                asked_for.add(column_ref)
            if not sensitivity.personal_reason and (sensitivity.is_public or column_ref in asked_for):
                to_be_shown.add(column_ref)
        self._sample_upstream(to_be_shown, {table.asset for table in tables}, sample_rows)
        # The policy is asked again, because the samples upstream may have made more columns personal.
        for asset_id, column in columns:
            is_asked_for = (asset_id, column.name.lower()) in asked_for
            withhold_values(
                column, self._policy.sensitivity_of(asset_id, column.name), is_asked_for=is_asked_for
            )
        return tables

    def _sample_upstream(
        self, columns: Iterable[ColumnRef], profiled_ids: set[str], sample_rows: int | None
    ) -> None:
        """Sample every column that these are made from, so that the policy learns which are personal.

        A part of an email address is personal too, but only the whole address upstream can be recognised.
        """
        # These are the assets whose columns the lineage has tried to trace to their sources.
        traced_assets = self._policy.lineage.traced_assets
        upstream = {
            column for column in self._policy.lineage.upstream(columns) if column.table in traced_assets
        }
        # Where a column's sources are unknown, any column of any table upstream of it may be one.
        untraced_ids = {table for table, name in upstream if traced_assets[table].sources_of(name) is None}
        parents = {asset_id: list(traced.parents) for asset_id, traced in traced_assets.items()}
        ids_to_read_whole = set(walk(untraced_ids, parents, depth=None))

        asset_ids = sorted((ids_to_read_whole | {column.table for column in upstream}) - profiled_ids)
        readable_tables = []
        for asset_id, relation in self._warehouse.relations(asset_ids).items():
            if isinstance(relation, Relation):
                source_columns = [
                    column
                    for column in relation.columns
                    if asset_id in ids_to_read_whole or (asset_id, column.name.lower()) in upstream
                ]
                readable_tables.append(
                    (TableProfile(asset_id, asset_id), replace(relation, columns=source_columns))
                )
        self._measure(readable_tables, sample_rows)

    def _measure(self, tables: _ReadableTables, sample_rows: int | None) -> None:
        self._add_totals(tables)
        self._add_samples([(table, relation) for table, relation in tables if not table.error], sample_rows)

    def _add_totals(self, tables: _ReadableTables) -> None:
        """Give each table its row count and its columns' profiles, with the figures of the whole table."""
        columns = [(table, relation, column) for table, relation in tables for column in relation.columns]
        probes = [self._queries.totals_probe(relation, column) for _, relation, column in columns]
        answers = self._warehouse.executor.measure("Counting", probes)
        for (table, relation, column), totals in zip(columns, answers, strict=True):
            if isinstance(totals, DqError):
                table.error = table.error or self._warehouse.explain(totals, relation.source)
            else:
                table.rows = int(totals["rows"])
                table.columns.append(_profile_from_totals(column, totals))

    def _add_samples(self, tables: _ReadableTables, sample_rows: int | None) -> None:
        """Add the figures of a sample to each column, and tell the policy which hold personal values."""
        sampled_tables, queries = [], []
        for table, relation in tables:
            # An opaque type, such as an array or a blob, has no text form to sample.
            columns = [column for column in relation.columns if column.kind != "opaque"]
            profiles = [profile for profile in table.columns if profile.kind != "opaque"]
            if not columns:
                continue
            default_rows = min(DEFAULT_SAMPLE_ROWS, DEFAULT_SAMPLE_CELLS // len(columns))
            max_rows = default_rows if sample_rows is None else sample_rows
            sample_share = max_rows / table.rows if table.rows and 0 < max_rows < table.rows else 1
            table.sample_rows = max_rows if sample_share < 1 else None
            matched_indexes = [index for index, profile in enumerate(profiles) if _may_have_patterns(profile)]
            sampled_tables.append((table, profiles))
            queries.append(self._queries.values_sql(relation, columns, matched_indexes, sample_share))

        personal_reasons = {}
        answers = self._warehouse.executor.fetch("Reading values", queries)
        for (table, profiles), answer in zip(sampled_tables, answers, strict=True):
            if isinstance(answer, DqError):
                table.error = self._warehouse.explain(answer)
                continue
            groups_by_index = defaultdict(list)
            for group in map(self._queries.read_group, answer.rows):
                groups_by_index[group.column_index].append(group)
            for index, profile in enumerate(profiles):
                if reason := add_sample_figures(
                    profile, groups_by_index[index], self._queries.classes, self._policy.personal_classes
                ):
                    personal_reasons[ColumnRef(table.asset, profile.name.lower())] = reason
        if personal_reasons:
            self._policy.record_personal_values(personal_reasons)


def _may_have_patterns(column: ColumnProfile) -> bool:
    """Return whether a column is worth matching against patterns: text, or possible card numbers."""
    may_be_cards = column.kind == "exact" and isinstance(column.max, int) and column.max >= 10**11
    return column.kind in TEXT_KINDS or may_be_cards


def _profile_from_totals(column: Column, totals: Figures) -> ColumnProfile:
    profile = ColumnProfile(
        column.name, column.type, column.kind, nulls=int(totals["rows"] - totals["present"])
    )
    for field in ("blanks", "negatives", "min_length", "max_length"):
        if totals.get(field) is not None:
            setattr(profile, field, int(totals[field]))
    min_text, max_text = totals.get("min"), totals.get("max")
    profile.min, profile.max = _parse_bound(column, min_text), _parse_bound(column, max_text)
    if min_text is not None and max_text is not None:
        # A bound such as "infinity" gives no span and no number of digits.
        with suppress(InvalidOperation, ValueError):
            if column.kind in NUMBER_KINDS:
                largest = max(Decimal(str(text)).copy_abs() for text in (min_text, max_text))
                if largest.is_finite():
                    profile.digits = max(1, largest.adjusted() + 1)
            else:
                profile.span_days = (
                    date.fromisoformat(max_text[:10]) - date.fromisoformat(min_text[:10])
                ).days
    return profile


def _parse_bound(column: Column, text: str | None) -> int | float | str | None:
    """Return a min or max as a number if its column is numeric and a float can hold it, else as text."""
    if text is not None and column.kind in NUMBER_KINDS:
        for number_type in (int, float):
            with suppress(ValueError, OverflowError):
                if math.isfinite(number := number_type(text)):
                    return number
    return text
