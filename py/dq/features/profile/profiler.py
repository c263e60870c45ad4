"""Profiles tables, and withholds what may not be shown. An unreadable table does not stop the others.

The privacy policy says which columns are personal or public. A column made from a personal one is personal.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

from msgspec.structs import replace

from dq.features.profile.disclosure import withhold_values
from dq.features.profile.filters import FILTER_ADVICE, FILTER_KEY
from dq.features.profile.inference import add_sample_figures
from dq.features.profile.queries import TEXT_KINDS, ProfileQueries
from dq.features.profile.records import Bound, ColumnProfile, TableProfile
from dq.model.errors import DqError
from dq.model.messages import lacks_partition_filter
from dq.model.records import Asset
from dq.project.lineage import ColumnLineage, ColumnRef, TableName
from dq.project.privacy.policy import PrivacyPolicy
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.statements import Figures, batches, fuse
from dq.warehouse.tables import NUMBER_KINDS, Column, Relation, Warehouse, unpack_row

DEFAULT_SAMPLE_ROWS = 100_000
# A limit on rows times columns, which makes the default sample smaller for a table of over 50 columns.
DEFAULT_SAMPLE_CELLS = 5_000_000

# Each profile that is being filled in, with the relation that it describes.
_ReadableTables = list[tuple[TableProfile, Relation]]
_AnyColumn = TypeVar("_AnyColumn", Column, ColumnProfile)


class Profiler:
    """Profiles the assets of one project in its warehouse."""

    def __init__(self, warehouse: Warehouse, workspace: Workspace) -> None:
        self._warehouse = warehouse
        self._workspace = workspace
        self._queries = ProfileQueries(warehouse)
        # The assets that the warehouse would not read without a filter on their partitions.
        self._ids_lacking_filter: set[str] = set()
        table_names = {
            asset_id: TableName(document.database, document.schema, document.identifier)
            for asset_id, document in workspace.documents.assets.items()
        }
        self.lineage = ColumnLineage(
            warehouse.adapter,
            workspace.run.graph.parents,
            table_names,
            sql_of=warehouse.project.compiled_sql,
            columns_of=self._column_names,
        )
        self._policy = PrivacyPolicy(
            workspace, self._queries.project_classes, self.lineage, self._column_names
        )

    def _column_names(self, asset_id: str) -> list[str] | None:
        """Return the names of an asset's columns in the warehouse, or None if it cannot be read."""
        relation = self._warehouse.relations([asset_id])[asset_id]
        return None if isinstance(relation, str) else [column.name for column in relation.columns]

    def profile(
        self,
        assets: Sequence[Asset],
        sample_rows: int | None = None,
        wants_values: Callable[[ColumnProfile], bool] = lambda _: False,
        only_columns: list[Column] | None = None,
    ) -> list[TableProfile]:
        """Return a profile of each asset. One that cannot be read has only its `error`.

        A column keeps its values only if it is public, or if it is not personal and `wants_values` is true
        for it. `sample_rows` is None for the default size of sample, and 0 for all rows. With a single
        asset, `only_columns` limits the profile to some of its columns.
        """
        tables = [TableProfile(asset.id, asset.label) for asset in assets]
        relations = self._warehouse.relations([asset.id for asset in assets])
        readable_tables = []
        for table in tables:
            relation = relations[table.asset]
            if isinstance(relation, str):
                table.error = relation
            else:
                table.where = relation.where
                readable_tables.append((table, replace(relation, columns=only_columns or relation.columns)))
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
        doubts = {table.asset: self._doubt_about(table.asset) for table in tables if self._ids_lacking_filter}
        # The policy is asked again, because the samples upstream may have made more columns personal.
        for asset_id, column in columns:
            is_asked_for = (asset_id, column.name.lower()) in asked_for
            sensitivity = self._policy.sensitivity_of(asset_id, column.name)
            withhold_values(column, sensitivity, is_asked_for=is_asked_for, doubt=doubts.get(asset_id))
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
        if self._warehouse.bills_each_statement:
            self._measure_at_once(tables, sample_rows)
        else:
            self._add_totals(tables)
            self._add_samples(
                [(table, relation) for table, relation in tables if not table.error], sample_rows
            )

    def _add_totals(self, tables: _ReadableTables) -> None:
        """Give each table its row count and its columns' profiles, with the figures of every row."""
        columns = [(table, relation, column) for table, relation in tables for column in relation.columns]
        probes = [self._queries.totals_probe(relation, column) for _, relation, column in columns]
        answers = self._warehouse.executor.measure("Counting", probes)
        for (table, relation, column), totals in zip(columns, answers, strict=True):
            if isinstance(totals, DqError):
                self._record_error(table, relation, totals)
            else:
                table.rows = int(totals["rows"])
                table.columns.append(_profile_from_totals(column, totals))

    def _add_samples(self, tables: _ReadableTables, sample_rows: int | None) -> None:
        """Add the figures of a sample to each column."""
        sampled_tables, queries = [], []
        for table, relation in tables:
            if columns := _with_text_form(relation.columns):
                profiles = _with_text_form(table.columns)
                table.sample_rows = _sample_size(table, _max_sample_rows(relation, sample_rows))
                share = table.sample_rows / table.rows if table.sample_rows and table.rows else 1
                matched_indexes = [
                    index for index, profile in enumerate(profiles) if _may_have_patterns(profile)
                ]
                sampled_tables.append((table, relation, profiles))
                source = self._queries.sample_source(relation, share)
                queries.append(self._queries.values_sql(source, columns, matched_indexes))

        answers = self._warehouse.executor.fetch("Reading values", queries)
        for (table, relation, profiles), answer in zip(sampled_tables, answers, strict=True):
            if isinstance(answer, DqError):
                self._record_error(table, relation, answer)
            else:
                self._add_values(table, profiles, answer.rows)

    def _measure_at_once(self, tables: _ReadableTables, sample_rows: int | None) -> None:
        """Measure the totals and the sample of each column in one statement, so that it is billed once."""
        parts, queries = [], []
        for table, relation in tables:
            probes = [self._queries.totals_probe(relation, column) for column in relation.columns]
            source = self._queries.uncounted_sample_source(relation, _max_sample_rows(relation, sample_rows))
            # A very wide table takes several statements, each with columns of its own.
            for batch in batches(probes):
                columns = [relation.columns[index] for index in batch]
                totals_statement = fuse([probes[index] for index in batch])
                sampled_columns = _with_text_form(columns)
                # The bounds are not known yet, so any integers may be card numbers.
                matched_indexes = [
                    index
                    for index, column in enumerate(sampled_columns)
                    if column.kind in (*TEXT_KINDS, "exact")
                ]
                values_sql = (
                    self._queries.values_sql(source, sampled_columns, matched_indexes)
                    if sampled_columns
                    else None
                )
                parts.append((table, relation, columns, totals_statement))
                queries.append(self._queries.combined_sql(totals_statement.sql, values_sql))

        answers = self._warehouse.executor.fetch("Reading", queries)
        for (table, relation, columns, totals_statement), answer in zip(parts, answers, strict=True):
            if isinstance(answer, DqError):
                self._record_error(table, relation, answer)
                continue
            (packed_totals,) = (row[0] for row in answer.rows if row[0] is not None)
            all_totals = totals_statement.figures(unpack_row(packed_totals))
            profiles = list(map(_profile_from_totals, columns, all_totals))
            table.rows = int(all_totals[0]["rows"])
            table.columns += profiles
            if sampled_profiles := _with_text_form(profiles):
                table.sample_rows = _sample_size(table, _max_sample_rows(relation, sample_rows))
                self._add_values(table, sampled_profiles, [row[1:] for row in answer.rows if row[0] is None])

    def _add_values(
        self, table: TableProfile, profiles: list[ColumnProfile], rows: Iterable[Sequence[Any]]
    ) -> None:
        """Fill in the profiles from their values query's rows, and tell the policy which are personal."""
        groups_by_index = defaultdict(list)
        for group in map(self._queries.read_group, rows):
            groups_by_index[group.column_index].append(group)
        personal_reasons = {}
        for index, profile in enumerate(profiles):
            if reason := add_sample_figures(
                profile, groups_by_index[index], self._queries.classes, self._policy.personal_classes
            ):
                personal_reasons[ColumnRef(table.asset, profile.name.lower())] = reason
        if personal_reasons:
            self._policy.record_personal_values(personal_reasons)

    def _record_error(self, table: TableProfile, relation: Relation, error: DqError) -> None:
        if lacks_partition_filter(error):
            self._ids_lacking_filter.add(table.asset)
            table.error = FILTER_ADVICE
        elif not table.error:
            table.error = self._warehouse.explain(error, relation.source)

    def _doubt_about(self, asset_id: str) -> str | None:
        """Return why the asset's values may be personal unnoticed, if a table upstream lacks its filter."""
        upstream_ids = walk({asset_id}, self._workspace.run.graph.parents, depth=None)
        if refused_ids := self._ids_lacking_filter.intersection(upstream_ids):
            label = self._workspace.label(min(refused_ids))
            return f"dq cannot look for personal data upstream until {label} has `meta.{FILTER_KEY}`"
        return None


def _with_text_form(columns: Iterable[_AnyColumn]) -> list[_AnyColumn]:
    """Leave out the opaque columns, such as arrays and blobs, which have no text form to sample."""
    return [column for column in columns if column.kind != "opaque"]


def _max_sample_rows(relation: Relation, sample_rows: int | None) -> int:
    """Return the most rows to sample, or 0 for all."""
    if sample_rows is not None:
        return sample_rows
    return min(DEFAULT_SAMPLE_ROWS, DEFAULT_SAMPLE_CELLS // max(1, len(_with_text_form(relation.columns))))


def _sample_size(table: TableProfile, max_rows: int) -> int | None:
    """Return the size of the table's sample, or None if every row is read."""
    return max_rows if 0 < max_rows < (table.rows or 0) else None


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


def _parse_bound(column: Column, text: str | None) -> Bound:
    """Return a min or max as a number if its column is numeric and a float can hold it, else as text."""
    if text is not None and column.kind in NUMBER_KINDS:
        for number_type in (int, float):
            with suppress(ValueError, OverflowError):
                if math.isfinite(number := number_type(text)):
                    loses_digits = column.kind == "exact" and Decimal(repr(number)) != Decimal(text)
                    return Decimal(text) if loses_digits else number
    return text
