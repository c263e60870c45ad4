"""Keeps a check where a fault would enter, and drops it from the models that merely pass the column on."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from dq.features.profile.records import TableProfile
from dq.features.suggest.column_paths import ColumnPaths, Columns
from dq.features.suggest.from_key_names import layer_of
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN
from dq.features.suggest.records import Candidate, Priority, Trial
from dq.features.suggest.slots import ExistingTests, stronger_checks
from dq.project.lineage import ColumnLineage
from dq.project.workspace import Workspace
from dq.warehouse.tables import DATE_AND_TIME_KINDS, Relation, Warehouse

# These checks can be true of a model and not of its parent, as when the model removes duplicates.
_DEPENDS_ON_ROWS = ("uniqueness", "completeness")

# Where a check is: its columns and its type.
_Position = tuple[Columns, str]


def _can_stand_in(upstream: Candidate, candidate: Candidate) -> bool:
    """Return whether a check of the same type upstream can stand in. A description may claim more."""
    if candidate.origin == "description" and candidate.check not in _DEPENDS_ON_ROWS:
        is_same_claim = upstream.arguments == candidate.arguments or candidate.check == "expression"
        return upstream.origin != "profile" and is_same_claim and not upstream.where
    return not upstream.where


def _is_date_order(candidate: Candidate) -> bool:
    return candidate.origin == "profile" and bool(candidate.other_columns)


class Placement:
    """Decides which of the tried candidates stay."""

    def __init__(
        self,
        workspace: Workspace,
        warehouse: Warehouse,
        lineage: ColumnLineage,
        tests: ExistingTests,
        tables: Sequence[TableProfile],
    ) -> None:
        self._paths = ColumnPaths(workspace.run, lineage)
        self._workspace = workspace
        self._warehouse = warehouse
        self._lineage = lineage
        self._tests = tests
        self._column_kinds = {
            (self._paths.table_of(table.asset), column.name.lower()): column.kind
            for table in tables
            for column in table.columns
        }
        self._small_table_ids = {
            self._paths.table_of(table.asset)
            for table in tables
            if (table.rows or 0) < MIN_VALUES_FOR_PATTERN
        }

    def place(self, trials: Sequence[Trial], gaps: Collection[str] = ()) -> list[Trial]:
        """Drop each check that is done elsewhere. One that stands in for others gets their priority.

        A check in one of the dimensions `gaps` stays even so, with the lowest priority.
        """
        self._lineage.trace(trial.candidate.asset for trial in trials)
        trials = [trial for trial in trials if not self._cannot_fail(trial.candidate)]
        candidates = {self._position_of(candidate): candidate for candidate, _ in trials}
        priorities = self._priorities(candidates)
        placed = []
        for candidate, outcome in trials:
            if not self._is_done_upstream(candidate, candidates):
                priority = priorities[self._position_of(candidate)]
                placed.append(Trial(replace(candidate, priority=priority), outcome))
            elif candidate.dimension in gaps:
                placed.append(Trial(replace(candidate, priority=Priority.EXTRA), outcome))
        return placed

    def _position_of(self, candidate: Candidate) -> _Position:
        return self._paths.columns_of(candidate), candidate.check

    def _priorities(self, candidates: dict[_Position, Candidate]) -> dict[_Position, Priority]:
        """Return the lowest priority for a weak check, and for another the highest that it stands in for."""
        described = {
            position for position, candidate in candidates.items() if candidate.origin == "description"
        }
        strong = {
            position: candidate
            for position, candidate in candidates.items()
            if not self._is_done_downstream(candidate, described) and not self._is_of_little_use(candidate)
        }
        priorities = dict.fromkeys(candidates, Priority.EXTRA)
        for position, candidate in strong.items():
            paths = () if candidate.is_declared else self._paths.upstream_of(candidate)
            stand_ins = [stand_in for path in paths for stand_in in _stand_ins(candidate, path, strong)]
            for heir in (position, *stand_ins):
                priorities[heir] = max(priorities[heir], candidate.priority)
        return priorities

    def _is_done_upstream(self, candidate: Candidate, candidates: dict[_Position, Candidate]) -> bool:
        if _is_date_order(candidate) and layer_of(self._workspace, candidate.asset) == "mart":
            return all(
                self._is_order_checked_on(path, candidate, candidates)
                for path in self._paths.upstream_of(candidate)
            )
        return not candidate.is_declared and all(
            _stand_ins(candidate, path, candidates) or self._is_settled_upstream(candidate, path)
            for path in self._paths.upstream_of(candidate)
        )

    def _is_order_checked_on(
        self, path: list[Columns], candidate: Candidate, candidates: dict[_Position, Candidate]
    ) -> bool:
        """Return whether a test or a check that stays orders a mart's dates. Nothing less will do there."""
        return any(self._tests.equivalents_on(candidate, *step) for step in path) or any(
            not self._is_done_upstream(candidates[position], candidates)
            for position in _stand_ins(candidate, path, candidates)
        )

    def _cannot_fail(self, candidate: Candidate) -> bool:
        """Return whether the SQL of the model, or of one upstream, already makes the check true."""
        if candidate.is_declared:
            return False
        columns = self._paths.columns_of(candidate)
        copies = self._paths.copies_of(columns)
        if len(copies) > 1 and len({copy.sources for copy in copies}) == 1:
            # The check would compare two copies of one column.
            return True
        if candidate.check == "referential_integrity":
            # The values of a key that is read from the parent cannot be missing from it.
            parent_id = self._paths.table_of(candidate.parent_id or "")
            origins = self._paths.with_origins(columns, candidate.check)[1:]
            return any(origin.table_id == parent_id for origin in origins)
        if candidate.check == "range" and candidate.origin == "profile":
            return any(map(self._is_made_from_dates, self._paths.with_origins(columns, candidate.check)))
        return _is_date_order(candidate) and self._is_ordered_by_join(candidate)

    def _is_made_from_dates(self, column: Columns) -> bool:
        """Return whether a number is a part of a date, or the time between two."""
        traced = self._lineage.traced_assets.get(column.table_id)
        sources = traced and traced.sources_of(*column.names)
        if not sources or any(source.table not in self._workspace.run.assets for source in sources):
            return False
        relations = self._warehouse.relations([source.table for source in sources])
        return all(
            isinstance(relation := relations[table_id], Relation)
            and (source := relation.find(name))
            and source.kind in DATE_AND_TIME_KINDS
            for table_id, name in sources
        )

    def _is_ordered_by_join(self, candidate: Candidate) -> bool:
        """Return whether the model joins on the order of the dates that the check's two are made from."""
        traced = self._lineage.traced_assets[candidate.asset]
        ordered = {use.source for use in traced.uses if use.enforces_order}
        earlier_sources = traced.sources_of(candidate.other_columns[0]) or ()
        return not ordered.isdisjoint(earlier_sources)

    def _is_of_little_use(self, candidate: Candidate) -> bool:
        """Return whether the check is settled by a model's SQL, or is on a column that seems optional."""
        if candidate.origin != "profile" or not candidate.column:
            return False
        traced = self._lineage.traced_assets[candidate.asset]
        # A column that is made from no other is a row number, a count or a constant.
        if traced.parents and traced.sources_of(candidate.column) == frozenset():
            return True
        if candidate.check != "completeness" or candidate.is_key:
            return False
        # A model's outer join or formula may be meant to give nulls, as for a customer without orders.
        is_made_here = traced.parents and not self._paths.origins_of(
            self._paths.columns_of(candidate), candidate.check
        )
        return bool(is_made_here) or self._tests.leaves_optional(candidate)

    def _is_settled_upstream(self, candidate: Candidate, path: list[Columns]) -> bool:
        """Return whether a test upstream does the job, or a rule has already declined these very columns."""
        if any(self._tests.equivalents_on(candidate, *step) for step in path):
            return True
        if candidate.origin != "profile" or candidate.check == "referential_integrity":
            return False
        if candidate.check in _DEPENDS_ON_ROWS:
            # Such a table only has too few rows to get the check, which a join or a union hides.
            return not candidate.is_key and any(step.table_id in self._small_table_ids for step in path)
        # A model that only renames or casts a column can reveal what it is for. A pattern that appears after
        # a filter or a join says nothing new.
        own = self._paths.columns_of(candidate)
        changes_rows = any(
            copy.may_drop_rows for step in (own, *path) for copy in self._paths.copies_of(step)
        )
        return any(
            None not in self._kinds_of(step)
            and (changes_rows or (step.names, self._kinds_of(step)) == (own.names, self._kinds_of(own)))
            for step in path
        )

    def _kinds_of(self, columns: Columns) -> list[str | None]:
        return [self._column_kinds.get((columns.table_id, name)) for name in columns.names]

    def _is_done_downstream(self, candidate: Candidate, described: set[_Position]) -> bool:
        """Return whether a whole copy of the column has such a test, or a description that beats a guess."""
        if candidate.is_declared:
            return False
        yields_to_description = candidate.origin == "profile" and candidate.check not in _DEPENDS_ON_ROWS
        checks = (candidate.check, *stronger_checks(candidate)) if yields_to_description else ()
        return any(
            self._tests.equivalents_on(candidate, *copy)
            or any((copy, check) in described for check in checks)
            for copy in self._paths.whole_copies_of(self._paths.columns_of(candidate))
        )


def _stand_ins(
    candidate: Candidate, path: list[Columns], candidates: dict[_Position, Candidate]
) -> list[_Position]:
    """Return the positions of the candidates on a path upstream that do this candidate's job."""
    positions = ((step, candidate.check) for step in path)
    return [
        position
        for position in positions
        if position in candidates and _can_stand_in(candidates[position], candidate)
    ]
