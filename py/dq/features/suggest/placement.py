"""Keeps a check where a fault would enter, and drops it from the models that merely pass the column on."""

from collections.abc import Sequence

from msgspec.structs import replace

from dq.features.profile.records import TableProfile
from dq.features.suggest.column_paths import ColumnPaths, Columns
from dq.features.suggest.from_profile.proposal import MIN_VALUES_FOR_PATTERN
from dq.features.suggest.records import Candidate, Priority, Trial
from dq.features.suggest.slots import ExistingTests, stronger_checks
from dq.model.records import Run
from dq.project.lineage import ColumnLineage

# These checks can be true of a model and not of its parent, as when the model removes duplicates.
_DEPENDS_ON_ROWS = ("uniqueness", "completeness")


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
        self._paths = ColumnPaths(run, lineage)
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

    def place(self, trials: Sequence[Trial]) -> list[Trial]:
        """Drop each check that is done elsewhere. One that stands in for others gets their priority."""
        trials_by_key = {
            (self._paths.columns_of(trial.candidate), trial.candidate.check): trial for trial in trials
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
                for path in self._paths.upstream_of(candidate):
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
        is_made_here = traced.parents and not self._paths.origins_of(
            self._paths.columns_of(candidate), candidate.check
        )
        return bool(is_made_here) or self._tests.leaves_optional(candidate)

    def _compares_with_itself(self, candidate: Candidate) -> bool:
        """Return whether the check compares two copies of one column, and so cannot fail."""
        copies = self._paths.copies_of(self._paths.columns_of(candidate))
        return len(copies) > 1 and len({copy.sources for copy in copies}) == 1

    def _is_settled_upstream(self, candidate: Candidate, path: list[Columns]) -> bool:
        """Return whether a test upstream does the job, or a rule has already declined these very columns."""
        if any(self._tests.like(candidate, *step) for step in path):
            return True
        if candidate.check == "referential_integrity":
            # The values of a key that is read from the parent cannot be missing from it.
            return any(step.table_id == self._paths.table_of(candidate.parent_id or "") for step in path)
        if candidate.origin != "profile":
            return False
        if candidate.check in _DEPENDS_ON_ROWS:
            # Such a table only has too few rows to get the check, which a join or a union hides.
            is_key = candidate.priority == Priority.KEY
            return not is_key and any(step.table_id in self._small_table_ids for step in path)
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

    def _is_done_downstream(self, candidate: Candidate, described_keys: set[tuple[Columns, str]]) -> bool:
        """Return whether a whole copy of the column has such a test, or a description that beats a guess."""
        if candidate.priority == Priority.DECLARED:
            return False
        yields_to_description = candidate.origin == "profile" and candidate.check not in _DEPENDS_ON_ROWS
        checks = (candidate.check, *stronger_checks(candidate)) if yields_to_description else ()
        return any(
            self._tests.like(candidate, *copy) or any((copy, check) in described_keys for check in checks)
            for copy in self._paths.whole_copies_of(self._paths.columns_of(candidate))
        )
