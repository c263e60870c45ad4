"""Traces column lineage across a project. Assets are traced when they are asked for, parents first.

An asset is a model, seed, snapshot or dbt source. A column's "sources" are the columns that it is made from.
query.py finds them in one query, and says what counts as one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from dq.model.names import EPHEMERAL_PREFIX
from dq.project.lineage.copies import Copy
from dq.project.lineage.query import (
    ParsedQuery,
    Sources,
    TableName,
    merge_sources,
    parse_query,
)
from dq.project.lineage.uses import Use

_SNAPSHOT_TIME_COLUMNS = ("dbt_valid_from", "dbt_valid_to", "dbt_updated_at")


class ColumnRef(NamedTuple):
    # The id of an asset or, for a table that is not the project's, its dotted name.
    table: str
    # The column's name in lower case.
    column: str


class TracedAsset(NamedTuple):
    """The lineage of one asset's columns, one step upstream."""

    # The ids of the assets that it reads, through ref(), source() or the names of their tables.
    parents: frozenset[str]
    # The sources of each column. None if `is_origin`, or if the SQL could not be followed.
    columns: dict[str, Sources] | None
    # Whether it is a seed or a dbt source, whose columns are made from no others.
    is_origin: bool = False
    # The columns that the asset merely passes on. copies.py says what counts as that.
    copies: Mapping[str, Copy] = {}
    # What its SQL does with the columns of its parents.
    uses: frozenset[Use] = frozenset()

    def sources_of(self, column: str) -> frozenset[ColumnRef] | None:
        """Return the columns that a column is directly made from, or None if they are unknown."""
        if self.is_origin:
            return frozenset()
        sources = (self.columns or {}).get(column.lower())
        return None if sources is None else frozenset(ColumnRef(*source) for source in sources)


class ColumnLineage:
    """The column lineage of a project, as far as it has been traced."""

    def __init__(
        self,
        adapter: str,
        parents: Mapping[str, Sequence[str]],
        tables: Mapping[str, TableName],
        sql_of: Callable[[str], Sequence[str]],
        columns_of: Callable[[str], Sequence[str] | None],
    ) -> None:
        """`parents` and `tables` give each asset's dependencies in dbt and its table, by the asset's id.

        `sql_of` gives the queries that can build an asset, or none if they are unknown. `columns_of` gives
        an asset's column names in order, or None. It is called only where the SQL does not tell them.
        """
        self._adapter = adapter
        self._dbt_parents = parents
        self._tables = tables
        self._sql_of = sql_of
        self._columns_of = columns_of
        self._ids_by_table_name: dict[str, list[str]] = defaultdict(list)
        for asset_id, table in tables.items():
            self._ids_by_table_name[table.name.lower()].append(asset_id)
            self._ids_by_table_name[EPHEMERAL_PREFIX + table.name.lower()].append(asset_id)
        # Every asset comes after its parents here.
        self.traced_assets: dict[str, TracedAsset] = {}

    def trace(self, asset_ids: Iterable[str]) -> None:
        """Trace these assets and all upstream of them. It uses no recursion, because chains can be long."""
        # An asset is parsed on its first visit, and traced on its second, once its parents are.
        queries_by_id: dict[str, list[ParsedQuery]] = {}
        stack = list(asset_ids)
        while stack:
            asset_id = stack[-1]
            if asset_id in self.traced_assets:
                stack.pop()
            elif asset_id in queries_by_id:
                stack.pop()
                self.traced_assets[asset_id] = self._trace_asset(asset_id, queries_by_id.pop(asset_id))
            else:
                queries_by_id[asset_id] = self._parse_queries(asset_id)
                stack += (
                    parent
                    for parent in self._parents_of(asset_id, queries_by_id[asset_id])
                    if parent not in queries_by_id
                )

    def upstream(self, columns: Iterable[ColumnRef]) -> set[ColumnRef]:
        """Return these columns and all known columns upstream of them. Call `trace` on their assets first."""
        reached = set(columns)
        stack = list(reached)
        while stack:
            table, name = stack.pop()
            sources = self.traced_assets[table].sources_of(name) if table in self.traced_assets else None
            stack += (sources or frozenset()) - reached
            reached.update(sources or ())
        return reached

    def twins_of(self, asset_id: str) -> list[str]:
        """Return the ids of the other assets that are the same table, as a seed and a source can be."""
        table = TableName(*map(str.lower, self._tables[asset_id]))
        return [other_id for other_id in self._assets_named(table) if other_id != asset_id]

    def _parse_queries(self, asset_id: str) -> list[ParsedQuery]:
        """Return the asset's queries, or none at all if any of them cannot be parsed."""
        queries = [
            parse_query(sql, self._adapter, lambda table: self._table_key(table, asset_id))
            for sql in self._sql_of(asset_id)
        ]
        return [] if None in queries else list(filter(None, queries))

    def _assets_named(self, table: TableName) -> list[str]:
        """Return the ids of the assets that a lower-case name can mean. An empty part matches any."""

        def is_in_same_schema(asset_id: str) -> bool:
            asset_table = self._tables[asset_id]
            parts = (table.schema, asset_table.schema), (table.database, asset_table.database)
            return all(not written or not actual or written == actual.lower() for written, actual in parts)

        return list(filter(is_in_same_schema, self._ids_by_table_name.get(table.name, ())))

    def _table_key(self, table: TableName, reading_asset_id: str) -> str:
        """Return the id of the asset that a query means by a table, else the table's dotted name."""
        matching_ids = self._assets_named(table)
        # Of several assets that are the same table, a query means the one that its asset depends on.
        parent_ids = (
            asset_id for asset_id in matching_ids if asset_id in self._dbt_parents.get(reading_asset_id, ())
        )
        fallback_key = matching_ids[0] if matching_ids else ".".join(filter(None, table))
        return next(parent_ids, fallback_key)

    def _parents_of(self, asset_id: str, queries: Sequence[ParsedQuery]) -> frozenset[str]:
        table_keys = set(self._dbt_parents.get(asset_id, ())).union(*(query.table_keys for query in queries))
        return frozenset(key for key in table_keys if key in self._tables and key != asset_id)

    def _column_names(self, asset_id: str) -> list[str] | None:
        traced = self.traced_assets.get(asset_id)
        # dbt adds columns of its own to a snapshot, so its SQL does not tell them all.
        if traced and traced.columns and not asset_id.startswith("snapshot."):
            return list(traced.columns)
        names = self._columns_of(asset_id)
        return None if names is None else [name.lower() for name in names]

    def _trace_asset(self, asset_id: str, queries: Sequence[ParsedQuery]) -> TracedAsset:
        parents = self._parents_of(asset_id, queries)
        if asset_id.startswith(("source.", "seed.")):
            return TracedAsset(parents, None, is_origin=True)
        columns: dict[str, Sources] = {}
        for query in queries:
            query_columns = self._trace_query(asset_id, query, parents)
            if query_columns is None:
                return TracedAsset(parents, None)
            for name, sources in query_columns.items():
                columns[name] = merge_sources([sources, columns.get(name, frozenset())])
        if columns and asset_id.startswith("snapshot."):
            columns = dict.fromkeys(_SNAPSHOT_TIME_COLUMNS, frozenset()) | columns
        uses = frozenset(use for query in queries for use in query.uses())
        return TracedAsset(parents, columns or None, copies=_copies_of(asset_id, queries), uses=uses)

    def _trace_query(
        self, asset_id: str, query: ParsedQuery, parents: frozenset[str]
    ) -> dict[str, Sources] | None:
        # A parent that the query does not name may be read under another name, as when an adapter turns
        # a source into a file. Nothing is known then.
        reads_outside_project = query.reads_table_function or not query.table_keys <= self._tables.keys()
        if reads_outside_project and not parents <= query.table_keys:
            return None
        columns = query.trace(
            {key: self._column_names(key) for key in query.table_keys & self._tables.keys()}
        )
        if columns and asset_id in query.table_keys:
            return {name: _without_own_table(asset_id, name, sources) for name, sources in columns.items()}
        return columns


def _copies_of(asset_id: str, queries: Sequence[ParsedQuery]) -> dict[str, Copy]:
    """Return the columns that are copies in each of an asset's queries."""
    copies, *later_copies = [query.copies() for query in queries] or [{}]
    for later in later_copies:
        copies = {name: copy.merged_with(later[name]) for name, copy in copies.items() if name in later}
    # A snapshot or an incremental model adds to the rows that it has, and so may store a row twice.
    if later_copies or asset_id.startswith("snapshot."):
        copies = {name: copy._replace(may_add_duplicates=True) for name, copy in copies.items()}
    return {name: copy for name, copy in copies.items() if asset_id not in dict(copy.sources)}


def _without_own_table(asset_id: str, column: str, sources: Sources) -> Sources:
    """Return the sources of a column of a model that reads its own table, as an incremental one may.

    The column's own earlier values bring nothing new. If it reads another of the model's columns, its
    sources are unknown.
    """
    if sources is None:
        return None
    other_sources = sources - {(asset_id, column)}
    return None if any(table == asset_id for table, _ in other_sources) else other_sources
