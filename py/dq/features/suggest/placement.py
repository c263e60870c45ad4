"""Keeps a check where a fault would enter, and drops it from the models that merely pass the column on.

project/lineage/copies.py says which columns are passed on. A model can still add a fault to such a column:
a join can repeat its values, and an outer join can leave it empty.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dq.features.profile.filters import FILTER_KEY
from dq.features.profile.records import TableProfile
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN
from dq.features.suggest.records import Candidate, Priority, Trial
from dq.features.suggest.slots import ExistingTests, stronger_checks
from dq.model.records import Asset, Run
from dq.project.lineage import ColumnLineage, Copy
from dq.project.workspace import Workspace
from dq.scoring.graph import walk

# These checks can be true of a model and not of its parent, as when the model removes duplicates.
_DEPENDS_ON_ROWS = ("uniqueness", "completeness")


class _Columns(NamedTuple):
    """The columns that a check reads, in lower case, and the main one of the assets that are their table."""

    table_id: str
    names: tuple[str, ...]


def one_asset_per_table(workspace: Workspace, assets: Sequence[Asset]) -> list[Asset]:
    """Keep one of the assets that are the same table, such as a seed and the source that reads it."""
    run = workspace.run
    read_ids = {
        parent for node, parents in run.graph.parents.items() if node in run.assets for parent in parents
    }

    def suitability(asset: Asset) -> tuple[bool, ...]:
        has_filter = FILTER_KEY in workspace.documents.assets[asset.id].meta
        # dbt runs a table's tests before the models that read it, but only under the name that they use.
        return has_filter, asset.kind in ("model", "snapshot"), asset.id in read_ids, asset.kind == "seed"

    assets_by_table = defaultdict(list)
    for asset in assets:
        assets_by_table[run.assets_of_table(asset.id)[0]].append(asset)
    return [max(same_table, key=suitability) for same_table in assets_by_table.values()]


def related_assets(run: Run, asset_ids: set[str]) -> set[str]:
    """Return the ids of these assets, and of all that are upstream or downstream of their tables."""
    parents, children = defaultdict(list), defaultdict(list)
    for asset_id in run.assets:
        for parent_id in (*run.graph.parents.get(asset_id, ()), *run.assets_of_table(asset_id)):
            parents[asset_id].append(parent_id)
            children[parent_id].append(asset_id)
    return walk(asset_ids, parents, depth=None) | walk(asset_ids, children, depth=None)


def _says_as_much(upstream: Candidate, candidate: Candidate) -> bool:
    """Return whether a check of the same type upstream can stand in. A description may claim more."""
    if candidate.origin == "description" and candidate.check not in _DEPENDS_ON_ROWS:
        is_same_claim = upstream.arguments == candidate.arguments or candidate.check == "expression"
        return upstream.origin != "profile" and is_same_claim and not upstream.where
    return not upstream.where


class Placement:
    """Decides which of the tried candidates stay."""

    def __init__(
        self, run: Run, lineage: ColumnLineage, tests: ExistingTests, tables: Sequence[TableProfile]
    ) -> None:
        self._run = run
        self._lineage = lineage
        self._tests = tests
        self._column_kinds = {
            (self._table_of(table.asset), column.name.lower()): column.kind
            for table in tables
            for column in table.columns
        }
        self._small_table_ids = {
            self._table_of(table.asset) for table in tables if (table.rows or 0) < MIN_VALUES_FOR_PATTERN
        }
        # For each table, the models that read it and nothing else.
        self._sole_readers = defaultdict(list)
        for asset_id in run.assets:
            if len(parent_ids := run.graph.parents.get(asset_id, ())) == 1:
                self._sole_readers[self._table_of(*parent_ids)].append(asset_id)

    def place(self, trials: Sequence[Trial]) -> list[Trial]:
        """Drop each check that is done elsewhere. One that stands in for others gets their priority."""
        trials_by_key = {
            (self._columns_of(trial.candidate), trial.candidate.check): trial for trial in trials
        }
        described_keys = {
            key for key, trial in trials_by_key.items() if trial.candidate.origin == "description"
        }
        weak_keys = {
            key
            for key, (candidate, _) in trials_by_key.items()
            if self._is_done_downstream(candidate, described_keys) or self._is_of_little_use(candidate)
        }
        priorities = {
            key: Priority.EXTRA if key in weak_keys else trial.candidate.priority
            for key, trial in trials_by_key.items()
        }
        kept_keys = []
        for key, (candidate, _) in trials_by_key.items():
            if candidate.priority == Priority.DECLARED:
                kept_keys.append(key)
            elif not self._compares_with_itself(candidate):
                are_paths_covered = []
                for path in self._paths_upstream(candidate):
                    stand_ins = {
                        (step, candidate.check)
                        for step in path
                        if (upstream := trials_by_key.get((step, candidate.check)))
                        and _says_as_much(upstream.candidate, candidate)
                    }
                    for stand_in in stand_ins - weak_keys if key not in weak_keys else ():
                        priorities[stand_in] = max(priorities[stand_in], candidate.priority)
                    are_paths_covered.append(bool(stand_ins) or self._is_settled_upstream(candidate, path))
                if not all(are_paths_covered):
                    kept_keys.append(key)
        return [
            Trial(replace(trials_by_key[key].candidate, priority=priorities[key]), trials_by_key[key].outcome)
            for key in kept_keys
        ]

    def _is_of_little_use(self, candidate: Candidate) -> bool:
        """Return whether the check is settled by a model's SQL, or is on a column that seems optional."""
        if candidate.origin != "profile" or not candidate.column:
            return False
        self._lineage.trace([candidate.asset])
        traced = self._lineage.traced_assets[candidate.asset]
        # A column that is made from no other is a row number, a count or a constant.
        if traced.parents and traced.sources_of(candidate.column) == frozenset():
            return True
        if candidate.check != "completeness" or candidate.priority == Priority.KEY:
            return False
        # A model's outer join or formula may be meant to give nulls, as for a customer without orders.
        is_made_here = traced.parents and not self._origins_of(self._columns_of(candidate), candidate.check)
        return bool(is_made_here) or self._tests.leaves_optional(candidate)

    def _compares_with_itself(self, candidate: Candidate) -> bool:
        """Return whether the check compares two copies of one column, and so cannot fail."""
        copies = self._copies_of(self._columns_of(candidate))
        return len(copies) > 1 and len({copy.sources for copy in copies}) == 1

    def _table_of(self, asset_id: str) -> str:
        return self._run.assets_of_table(asset_id)[0]

    def _columns_of(self, candidate: Candidate) -> _Columns:
        names = tuple(name.lower() for name in candidate.columns + candidate.other_columns)
        return _Columns(self._table_of(candidate.asset), names)

    def _copies_of(self, columns: _Columns) -> list[Copy]:
        """Return how each of the columns is passed on, or nothing unless all of them are."""
        if columns.table_id not in self._run.assets:
            return []
        self._lineage.trace([columns.table_id])
        copies = self._lineage.traced_assets[columns.table_id].copies
        return [copies[name] for name in columns.names] if copies.keys() >= set(columns.names) else []

    def _origins_of(self, columns: _Columns, check: str) -> list[_Columns]:
        """Return the columns one step upstream, or nothing if the fault could enter in this model."""
        copies = self._copies_of(columns)
        if any(
            (check == "completeness" and copy.may_add_nulls)
            or (check == "uniqueness" and copy.may_add_duplicates)
            for copy in copies
        ):
            return []
        if len(copies) == 1:
            return [_Columns(self._table_of(table), (name,)) for table, name in sorted(copies[0].sources)]
        names_by_table = [dict(sorted(copy.sources)) for copy in copies]
        if not copies or any(names.keys() != names_by_table[0].keys() for names in names_by_table):
            return []
        return [
            _Columns(self._table_of(table), tuple(names[table] for names in names_by_table))
            for table in names_by_table[0]
        ]

    def _paths_upstream(self, candidate: Candidate) -> Iterator[list[_Columns]]:
        """Yield the columns that the candidate's are passed on from. A union makes a path for each branch."""
        start = self._columns_of(candidate)
        paths, visited = [[start]], {start}
        while paths:
            path = paths.pop()
            if not (origins := self._origins_of(path[-1], candidate.check)):
                yield path[1:]
            paths += ([*path, origin] for origin in origins if origin not in visited)
            visited.update(origins)

    def _is_settled_upstream(self, candidate: Candidate, path: list[_Columns]) -> bool:
        """Return whether a test upstream does the job, or a rule has already declined these very columns."""
        if any(self._tests.like(candidate, *step) for step in path):
            return True
        if candidate.check == "referential_integrity":
            # The values of a key that is read from the parent cannot be missing from it.
            return any(step.table_id == self._table_of(candidate.parent_id or "") for step in path)
        if candidate.origin != "profile":
            return False
        if candidate.check in _DEPENDS_ON_ROWS:
            # Such a table only has too few rows to get the check, which a join or a union hides.
            is_key = candidate.priority == Priority.KEY
            return not is_key and any(step.table_id in self._small_table_ids for step in path)
        # A model that only renames or casts a column can reveal what it is for. A pattern that appears after
        # a filter or a join says nothing new.
        own = self._columns_of(candidate)
        changes_rows = any(copy.may_drop_rows for step in (own, *path) for copy in self._copies_of(step))
        return any(
            None not in self._kinds_of(step)
            and (changes_rows or (step.names, self._kinds_of(step)) == (own.names, self._kinds_of(own)))
            for step in path
        )

    def _kinds_of(self, columns: _Columns) -> list[str | None]:
        return [self._column_kinds.get((columns.table_id, name)) for name in columns.names]

    def _is_done_downstream(self, candidate: Candidate, described_keys: set[tuple[_Columns, str]]) -> bool:
        """Return whether a whole copy of the column has such a test, or a description that beats a guess."""
        if candidate.priority == Priority.DECLARED:
            return False
        yields_to_description = candidate.origin == "profile" and candidate.check not in _DEPENDS_ON_ROWS
        checks = (candidate.check, *stronger_checks(candidate)) if yields_to_description else ()
        return any(
            self._tests.like(candidate, *copy) or any((copy, check) in described_keys for check in checks)
            for copy in self._whole_copies_of(self._columns_of(candidate))
        )

    def _whole_copies_of(self, columns: _Columns) -> Iterator[_Columns]:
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
                    pending.append(_Columns(model_id, tuple(new_names[name] for name in names)))
                    yield pending[-1]
