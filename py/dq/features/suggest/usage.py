"""Tells which columns the project relies on, and ranks the guessed checks by that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from dq.features.profile.records import TableProfile
from dq.features.suggest.column_paths import ColumnPaths, Columns
from dq.features.suggest.from_profile.categories import MAX_POSSIBLE_VALUES, may_grow
from dq.features.suggest.records import Candidate, Priority
from dq.model import names
from dq.model.records import Run
from dq.project.lineage import ColumnLineage, Use, UseKind
from dq.scoring.graph import walk

# What a missing value does, for each use. The most harmful is first.
_HARM_OF_NULL: dict[UseKind, str] = {
    "sum": "a model sums it, and would leave out a row without it",
    "join": "a model joins on it, and a row without it would find no match",
    "filter": "a model picks rows by it, and would miss a row without it",
    "group": "a model groups by it, and rows without it would make a group of their own",
}


class Usage:
    """How the models downstream of some tables use their columns."""

    def __init__(self, run: Run, lineage: ColumnLineage, asset_ids: Iterable[str]) -> None:
        self._paths = ColumnPaths(run, lineage)
        readers_by_table = defaultdict(list)
        for node_id, parent_ids in run.graph.parents.items():
            for parent_id in parent_ids:
                readers_by_table[self._paths.table_of(parent_id)].append(node_id)
        self.downstream_ids = walk(set(map(self._paths.table_of, asset_ids)), readers_by_table, depth=None)
        lineage.trace(sorted(self.downstream_ids & run.assets.keys()))

        self._kinds: dict[Columns, set[UseKind]] = defaultdict(set)
        self._literals: dict[Columns, set[str]] = defaultdict(set)
        # The columns that reach an exposure, or a semantic model and so its metrics.
        self._reported: set[Columns] = set()
        # The tables that a model reads with SQL that dq could follow.
        self._read_table_ids: set[str] = set()
        for node_id in sorted(self.downstream_ids):
            if node_id.startswith(("exposure.", "semantic_model.")):
                for parent_id in run.graph.parents[node_id]:
                    traced = lineage.traced_assets.get(parent_id)
                    if traced and traced.columns:
                        self._reported.update(
                            self._paths.inputs_of(Columns(parent_id, tuple(traced.columns)))
                        )
            elif (traced := lineage.traced_assets.get(node_id)) and traced.columns:
                self._read_table_ids.update(map(self._paths.table_of, traced.parents))
                for use in traced.uses:
                    self._record(use)

    def _record(self, use: Use) -> None:
        table_id, name = use.source
        used = Columns(self._paths.table_of(table_id), (name,))
        for column in self._paths.inputs_of(used):
            self._kinds[column].add(use.kind)
        # Beyond a union, a value may belong to another branch.
        origins = [used] if use.literals else []
        while len(origins) == 1:
            self._literals[origins[0]].update(use.literals)
            origins = self._paths.origins_of(origins[0], "possible_values")

    def list_candidates(self, table: TableProfile) -> Iterator[Candidate]:
        """Yield a list for each column of which the models' SQL may name every value."""
        for column in table.columns:
            columns = Columns(self._paths.table_of(table.asset), (column.name.lower(),))
            values = sorted(self._literals.get(columns, ()))
            is_category = column.kind == "text" and (column.distinct or 0) > 1 and not may_grow(table, column)
            if is_category and 2 <= len(values) <= MAX_POSSIBLE_VALUES:
                yield Candidate(
                    table.asset,
                    (column.name,),
                    "possible_values",
                    {"values": values},
                    origin="profile",
                    evidence="models pick rows by these values, and name no other",
                    priority=Priority.ESSENTIAL,
                    max_bad_share=0,
                )

    def weigh(self, candidate: Candidate) -> Candidate:
        """Raise a guess on a column that the project relies on, and lower one on a column that it ignores."""
        if candidate.origin != "profile" or candidate.is_key or candidate.is_table_wide:
            return candidate
        column = Columns(self._paths.table_of(candidate.asset), (candidate.columns[0].lower(),))
        kinds = self._kinds.get(column, set())
        priority = candidate.priority
        # A model may well join on an address or group by a result that some rows rightly lack.
        is_required = "sum" in kinds or (kinds and priority > Priority.EXTRA)
        if is_required and candidate.check == "completeness":
            harm = next(harm for kind, harm in _HARM_OF_NULL.items() if kind in kinds)
            return replace(candidate, priority=max(priority, Priority.MEDIUM), evidence=harm)
        if "sum" in kinds and candidate.check == "range":
            return replace(candidate, priority=max(priority.raised(), Priority.MEDIUM))
        if priority < Priority.LOW:
            return candidate
        if kinds or column in self._reported:
            return replace(candidate, priority=priority.raised())
        # People read a final model in ways that the project does not show. A staging model is not one.
        is_staging = names.contains_any_phrase(candidate.asset.rpartition(".")[2], "^(stg|staging)")
        if column.table_id not in self._read_table_ids and not is_staging:
            return candidate
        is_minor = candidate.check == "completeness" and not candidate.is_on_event_time
        return replace(candidate, priority=Priority.MINOR if is_minor else priority.lowered())
