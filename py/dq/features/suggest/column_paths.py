"""Follows a check's columns through the models that merely pass them on.

project/lineage/copies.py says which columns are passed on. A model can still add a fault to such a column:
a join can repeat its values, and an outer join can leave it empty.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dq.features.suggest.records import Candidate
from dq.model.records import Run
from dq.project.lineage import ColumnLineage, ColumnRef, Copy


class Columns(NamedTuple):
    """The columns that a check reads, in lower case, and the main one of the assets that are their table."""

    table_id: str
    names: tuple[str, ...]


class ColumnPaths:
    def __init__(self, run: Run, lineage: ColumnLineage) -> None:
        self._run = run
        self._lineage = lineage
        # For each table, the models that read it and nothing else.
        self._sole_readers = defaultdict(list)
        for asset_id in run.assets:
            if len(parent_ids := run.graph.parents.get(asset_id, ())) == 1:
                self._sole_readers[self.table_of(*parent_ids)].append(asset_id)

    def table_of(self, asset_id: str) -> str:
        return self._run.assets_of_table(asset_id)[0]

    def columns_of(self, candidate: Candidate) -> Columns:
        names = tuple(name.lower() for name in candidate.columns + candidate.other_columns)
        return Columns(self.table_of(candidate.asset), names)

    def copies_of(self, columns: Columns) -> list[Copy]:
        """Return how each of the columns is passed on, or nothing unless all of them are."""
        if columns.table_id not in self._run.assets:
            return []
        self._lineage.trace([columns.table_id])
        copies = self._lineage.traced_assets[columns.table_id].copies
        return [copies[name] for name in columns.names] if copies.keys() >= set(columns.names) else []

    def origins_of(self, columns: Columns, check: str) -> list[Columns]:
        """Return the columns one step upstream, or nothing if the fault could enter in this model."""
        copies = self.copies_of(columns)
        if any(
            (check == "completeness" and copy.may_add_nulls)
            or (check == "uniqueness" and copy.may_add_duplicates)
            for copy in copies
        ):
            return []
        if len(copies) == 1:
            return [Columns(self.table_of(table), (name,)) for table, name in sorted(copies[0].sources)]
        names_by_table = [dict(sorted(copy.sources)) for copy in copies]
        if not copies or any(names.keys() != names_by_table[0].keys() for names in names_by_table):
            return []
        return [
            Columns(self.table_of(table), tuple(names[table] for names in names_by_table))
            for table in names_by_table[0]
        ]

    def with_origins(self, columns: Columns, check: str) -> list[Columns]:
        """Return the columns, and then all those upstream that they are passed on from."""
        reached = [columns]
        for step in reached:
            reached += [origin for origin in self.origins_of(step, check) if origin not in reached]
        return reached

    def inputs_of(self, columns: Columns) -> list[Columns]:
        """Return each of the columns, and every column upstream that goes into them, by a formula too."""
        if columns.table_id in self._run.assets:
            self._lineage.trace([columns.table_id])
        inputs = self._lineage.upstream(ColumnRef(columns.table_id, name) for name in columns.names)
        return [Columns(self.table_of(table), (name,)) for table, name in sorted(inputs)]

    def upstream_of(self, candidate: Candidate) -> Iterator[list[Columns]]:
        """Yield the columns that the candidate's are passed on from. A union makes a path for each branch."""
        start = self.columns_of(candidate)
        paths, visited = [[start]], {start}
        while paths:
            path = paths.pop()
            if not (origins := self.origins_of(path[-1], candidate.check)):
                yield path[1:]
            paths += ([*path, origin] for origin in origins if origin not in visited)
            visited.update(origins)

    def whole_copies_of(self, columns: Columns) -> Iterator[Columns]:
        """Yield the copies of the columns in the models that keep every row, as staging models do."""
        pending = [columns] if columns.names else []
        while pending:
            table_id, names = pending.pop()
            for model_id in self._sole_readers.get(table_id, ()):
                self._lineage.trace([model_id])
                new_names = {
                    source_name: name
                    for name, copy in self._lineage.traced_assets[model_id].copies.items()
                    if len(copy.sources) == 1 and not copy.may_drop_rows and not copy.may_add_duplicates
                    for _, source_name in copy.sources
                }
                if new_names.keys() >= set(names):
                    pending.append(Columns(model_id, tuple(new_names[name] for name in names)))
                    yield pending[-1]
