"""Column lineage across a project. Assets are traced when they are asked for, parents first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from dq.project.lineage.query import EPHEMERAL_PREFIX, Query, Sources, TableName, merge_sources, parse_query

_SNAPSHOT_TIMES = ("dbt_valid_from", "dbt_valid_to", "dbt_updated_at")


class ColumnRef(NamedTuple):
    # An asset's id or, for a table that is not the project's, its name.
    table: str
    # In lower case.
    column: str


class Traced(NamedTuple):
    # The assets that it reads, by ref(), source() or their tables' names.
    parents: frozenset[str]
    # None if its SQL could not be followed. A seed's or a source's columns have no sources.
    columns: dict[str, Sources] | None
    is_origin: bool = False

    def sources_of(self, column: str) -> frozenset[ColumnRef] | None:
        """Return the columns that one is directly made from, or None if that is unknown."""
        if self.is_origin:
            return frozenset()
        sources = (self.columns or {}).get(column.lower())
        return None if sources is None else frozenset(ColumnRef(*source) for source in sources)


class ColumnLineage:
    def __init__(
        self,
        adapter: str,
        parents: Mapping[str, Sequence[str]],
        tables: Mapping[str, TableName],
        sql_of: Callable[[str], Sequence[str]],
        columns_of: Callable[[str], Sequence[str] | None],
    ) -> None:
        """`tables` has each asset's table by its id, and `parents` what dbt says that it depends on.

        `sql_of` gives each query that can fill an asset, or none if they are unknown. `columns_of` gives its
        columns in order, or None, and is asked only where SQL does not tell.
        """
        self._adapter, self._parents, self._tables = adapter, parents, tables
        self._sql_of, self._columns_of = sql_of, columns_of
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for asset_id, table in tables.items():
            self._by_name[table.name.lower()].append(asset_id)
            self._by_name[EPHEMERAL_PREFIX + table.name.lower()].append(asset_id)
        # Every asset comes after its parents.
        self.traced: dict[str, Traced] = {}

    def trace(self, asset_ids: Iterable[str]) -> None:
        """Trace these assets and all upstream of them. It uses no recursion, as chains can be long."""
        queries: dict[str, list[Query]] = {}
        waiting = list(asset_ids)
        while waiting:
            asset_id = waiting[-1]
            if asset_id in self.traced:
                waiting.pop()
            elif asset_id in queries:
                self.traced[asset_id] = self._trace_one(asset_id, queries.pop(waiting.pop()))
            else:
                queries[asset_id] = self._parse(asset_id)
                waiting += (
                    parent
                    for parent in self._parents_of(asset_id, queries[asset_id])
                    if parent not in queries
                )

    def upstream(self, columns: Iterable[ColumnRef]) -> set[ColumnRef]:
        """Return these traced columns, and all that they are known to be made from at any distance."""
        seen = set(columns)
        waiting = list(seen)
        while waiting:
            table, name = waiting.pop()
            sources = self.traced[table].sources_of(name) if table in self.traced else None
            waiting += (sources or frozenset()) - seen
            seen.update(sources or ())
        return seen

    def twins_of(self, asset_id: str) -> list[str]:
        """Return the other assets that are the same table, as a seed and a source can be."""
        table = TableName(*map(str.lower, self._tables[asset_id]))
        return [other for other in self._assets_named(table) if other != asset_id]

    def _parse(self, asset_id: str) -> list[Query]:
        queries = [
            parse_query(sql, self._adapter, lambda table: self._key_of(table, asset_id))
            for sql in self._sql_of(asset_id)
        ]
        return [] if None in queries else list(filter(None, queries))

    def _assets_named(self, table: TableName) -> list[str]:
        def is_it(asset_id: str) -> bool:
            own = self._tables[asset_id]
            places = (table.schema, own.schema), (table.database, own.database)
            return all(not written or not actual or written == actual.lower() for written, actual in places)

        return list(filter(is_it, self._by_name.get(table.name, ())))

    def _key_of(self, table: TableName, reader: str) -> str:
        # Of twins, the one that the model depends on is meant.
        matching = self._assets_named(table)
        declared = (asset_id for asset_id in matching if asset_id in self._parents.get(reader, ()))
        return next(declared, matching[0] if matching else ".".join(filter(None, table)))

    def _parents_of(self, asset_id: str, queries: Sequence[Query]) -> frozenset[str]:
        read = set(self._parents.get(asset_id, ())).union(*(query.tables for query in queries))
        return frozenset(table for table in read if table in self._tables and table != asset_id)

    def _column_names(self, asset_id: str) -> list[str] | None:
        traced = self.traced.get(asset_id)
        # dbt adds columns of its own to a snapshot.
        if traced and traced.columns and not asset_id.startswith("snapshot."):
            return list(traced.columns)
        names = self._columns_of(asset_id)
        return None if names is None else [name.lower() for name in names]

    def _trace_one(self, asset_id: str, queries: Sequence[Query]) -> Traced:
        parents = self._parents_of(asset_id, queries)
        if asset_id.startswith(("source.", "seed.")):
            return Traced(parents, None, is_origin=True)
        columns: dict[str, Sources] = {}
        for query in queries:
            found = self._trace_query(asset_id, query, parents)
            if found is None:
                return Traced(parents, None)
            for name, sources in found.items():
                columns[name] = merge_sources([sources, columns.get(name, frozenset())])
        if columns and asset_id.startswith("snapshot."):
            columns = dict.fromkeys(_SNAPSHOT_TIMES, frozenset()) | columns
        return Traced(parents, columns or None)

    def _trace_query(self, asset_id: str, query: Query, parents: frozenset[str]) -> dict[str, Sources] | None:
        # A parent may be read under another name, as when an adapter turns a source into a file.
        reads_other_tables = query.reads_function or not query.tables <= self._tables.keys()
        if reads_other_tables and not parents <= query.tables:
            return None
        columns = query.trace(
            {table: self._column_names(table) for table in query.tables & self._tables.keys()}
        )
        if columns and asset_id in query.tables:
            return {name: _without_own_table(asset_id, name, sources) for name, sources in columns.items()}
        return columns


def _without_own_table(asset_id: str, name: str, sources: Sources) -> Sources:
    """An incremental model may read itself. A column's own earlier values bring nothing new."""
    others = sources and sources - {(asset_id, name)}
    return None if others and any(table == asset_id for table, _ in others) else others
