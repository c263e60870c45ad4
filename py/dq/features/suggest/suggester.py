"""Makes the suggestions: gathers candidate checks, tries them on the whole table, places and ranks them.

A candidate's handle is the id that users see and match with patterns, such as "orders.email:data_class".

A check that was applied or rejected is still tried, placed and ranked, and is left out only at the end.
So it keeps its place, and the next command offers neither the runner-up nor the same check one model later.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from dq.config.suggest import ORIGINS
from dq.features.profile.profiler import Profiler
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.candidates import declared_candidates, inferred_candidates
from dq.features.suggest.from_descriptions import description_candidates
from dq.features.suggest.from_profile.categories import has_few_values, is_category
from dq.features.suggest.naming import name_test
from dq.features.suggest.placement import Placement
from dq.features.suggest.records import (
    Candidate,
    Priority,
    Suggestion,
    Suggestions,
    Trial,
    matches_any_pattern,
)
from dq.features.suggest.short_list import Ranked, rank
from dq.features.suggest.slots import ExistingTests, Slot, slot_of, stronger_checks
from dq.features.suggest.tables import one_asset_per_table
from dq.model import words
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.scoring.coverage import find_coverage
from dq.warehouse.tables import Question, Relation, Warehouse


class Suggester:
    """Makes the suggestions of one `dq suggest` command."""

    def __init__(
        self, workspace: Workspace, warehouse: Warehouse, run_count: int, *, lists_values: bool
    ) -> None:
        """`run_count` is the number of runs that are recorded so far.

        With `lists_values`, a column need not be a known category to get a list of its values.
        """
        self._workspace = workspace
        self._warehouse = warehouse
        self._run_count = run_count
        self._lists_values = lists_values
        self._preferences = workspace.settings.suggest
        self._profiler = Profiler(warehouse, workspace)
        self._tests = ExistingTests(workspace)
        self._coverage = find_coverage(workspace.run)
        # The relations of the selected assets that can be read, by asset id.
        self._relations: dict[str, Relation] = {}
        self._notices: list[str] = []

    def suggest(
        self, assets: Sequence[Asset], sample_rows: int | None, only: Sequence[str], *, lists_all: bool
    ) -> Suggestions:
        """`only` holds the patterns of --only, and `lists_all` is --all."""
        workspace = self._workspace
        tables, read_errors = self._read_tables(one_asset_per_table(workspace, assets), sample_rows)
        candidates = [
            *declared_candidates(workspace, [asset.id for asset in assets], self._notices),
            *inferred_candidates(workspace, self._warehouse, self._relations, tables, self._run_count),
        ]
        if "description" in self._preferences.origins:
            # Descriptions can be read without a profile, only less well.
            profiles = tables or [TableProfile(asset_id, asset_id) for asset_id in self._relations]
            candidates += description_candidates(workspace, self._warehouse, profiles)
        trials = self._try(self._usable(candidates))
        ranked = rank(Placement(workspace.run, self._profiler.lineage, self._tests, tables).place(trials))
        new_entries = [entry for entry in ranked if not self._tests.of(entry.trial.candidate)]

        suggested, rejected_count, more_count = [], 0, 0
        for entry, suggestion in zip(new_entries, self._to_suggestions(new_entries), strict=True):
            if only and not matches_any_pattern(suggestion.handle, only):
                continue
            # A user who gives a suggestion's whole id has seen it, and need not repeat --all.
            is_named = suggestion.handle.lower() in (pattern.lower().replace(":dq.", ":") for pattern in only)
            is_listed = lists_all or entry.is_on_short_list or is_named
            if matches_any_pattern(suggestion.handle, self._preferences.rejected):
                rejected_count += is_listed
            elif is_listed:
                suggested.append(suggestion)
            else:
                more_count += 1
        self._add_table_notices(tables)
        return Suggestions(
            suggested,
            unread={workspace.label(asset_id): reason for asset_id, reason in read_errors.items()},
            sampled=[table.label for table in tables if table.sample_rows],
            notices=list(dict.fromkeys(self._notices)),
            rejected_count=rejected_count,
            more_count=more_count,
        )

    def _read_tables(
        self, assets: Sequence[Asset], sample_rows: int | None
    ) -> tuple[list[TableProfile], dict[str, str]]:
        """Return the profiles of the readable assets, and why each other asset is unreadable, by its id.

        It also fills self._relations. There are no profiles if dq.yml turns off the origin "profile".
        """
        relations = self._warehouse.relations([asset.id for asset in assets])
        read_errors = {asset_id: reason for asset_id, reason in relations.items() if isinstance(reason, str)}
        tables = []
        if "profile" in self._preferences.origins:
            tables = self._profiler.profile(assets, sample_rows, self._wants_values)
            read_errors |= {table.asset: table.error for table in tables if table.error}
        self._relations = {
            asset_id: relation
            for asset_id, relation in relations.items()
            if isinstance(relation, Relation) and asset_id not in read_errors
        }
        return [table for table in tables if not table.error], read_errors

    def _wants_values(self, column: ColumnProfile) -> bool:
        return has_few_values(column) and (self._lists_values or is_category(column))

    def _add_table_notices(self, tables: Sequence[TableProfile]) -> None:
        label_of = self._workspace.label
        self._notices += (
            f"FILTERED {label_of(asset_id)}: its checks read only the rows where {relation.where}"
            for asset_id, relation in self._relations.items()
            if relation.where
        )
        if empty_labels := [table.label for table in tables if not table.rows]:
            examples = ", ".join(empty_labels[:5]) + words.and_more(len(empty_labels[5:]))
            self._notices.append(f"EMPTY {examples}: there are no rows to learn from.")

    def _handle_of(self, candidate: Candidate) -> str:
        columns = "." + ",".join(candidate.columns) if candidate.columns else ""
        return f"{self._workspace.label(candidate.asset)}{columns}:{candidate.check}"

    def _usable(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Return the candidates to try, in the order of ORIGINS, with their columns' real names."""
        run = self._workspace.run
        usable = []
        # A check on all rows comes before one on some.
        for candidate in sorted(
            candidates, key=lambda candidate: (bool(candidate.where), ORIGINS.index(candidate.origin))
        ):
            # What is declared under one name of a table is checked under the name that was chosen for it.
            asset_id = next(filter(self._relations.__contains__, run.assets_of_table(candidate.asset)), None)
            if (
                asset_id is None
                or candidate.origin not in self._preferences.origins
                or candidate.check not in self._preferences.types
                or candidate.dimension in self._coverage[asset_id].not_applicable
                # Only one of dq's own tests can be an applied suggestion, which keeps its place.
                or any(not test.startswith("dq.") for test in self._tests.of(candidate))
            ):
                continue
            columns = [
                column.name for name in candidate.columns if (column := self._relations[asset_id].find(name))
            ]
            if len(columns) == len(candidate.columns):
                usable.append(replace(candidate, asset=asset_id, columns=tuple(columns)))
            else:
                self._add_notice(candidate, "is left out: the table has no such column.")
        return usable

    def _add_notice(self, candidate: Candidate, problem: str) -> None:
        handle = self._handle_of(candidate)
        if not self._tests.of(candidate) and not matches_any_pattern(handle, self._preferences.rejected):
            self._notices.append(f"{handle} {problem}")

    def _try(self, candidates: list[Candidate]) -> list[Trial]:
        """Run the candidates on their tables, and return the first of each slot that is not refuted."""
        questions = [
            Question(
                _rows_of(self._relations[candidate.asset], candidate.where),
                candidate.check,
                dbt_arguments({"column_name": candidate.column} | candidate.arguments),
            )
            for candidate in candidates
        ]
        trials: dict[Slot, Trial] = {}
        for candidate, outcome in zip(candidates, self._warehouse.ask("Checking", questions), strict=True):
            is_refuted = (outcome.failed_rows or 0) > candidate.max_bad_share * (outcome.rows_scanned or 0)
            is_unconfirmed_guess = candidate.max_bad_share < 1 and outcome.result == "no_data"
            if outcome.result == "error":
                self._add_notice(candidate, f"is left out, as it cannot run: {outcome.reason}")
            elif not is_refuted and not is_unconfirmed_guess:
                slot = slot_of(self._workspace.run, candidate.asset, candidate.columns, candidate.check)
                first = trials.setdefault(slot, Trial(candidate, outcome)).candidate
                # A key stays a key when its description says so too.
                if candidate.priority == Priority.KEY > first.priority:
                    trials[slot] = Trial(candidate, outcome)
        return [
            trial
            for slot, trial in trials.items()
            if not any(slot._replace(check=check) in trials for check in stronger_checks(trial.candidate))
        ]

    def _to_suggestions(self, entries: Sequence[Ranked]) -> list[Suggestion]:
        used_names = self._workspace.test_names()
        assets = self._workspace.run.assets
        table_ids_by_name = defaultdict(set)
        for asset in assets.values():
            table_ids_by_name[asset.name].add(self._workspace.run.assets_of_table(asset.id)[0])
        suggestions = []
        for candidate, outcome in (entry.trial for entry in entries):
            relation = self._relations[candidate.asset]
            document = self._workspace.documents.assets[candidate.asset]
            asset = assets[candidate.asset]
            name = name_test(
                candidate, asset, used_names, has_namesake=len(table_ids_by_name[asset.name]) > 1
            )
            used_names.add(name)
            column_names = [column.name for column in relation.columns]
            suggestions.append(
                Suggestion(
                    candidate,
                    handle=self._handle_of(candidate),
                    name=name,
                    column=candidate.column and relation.spelling(candidate.column, document),
                    column_index=column_names.index(candidate.column) if candidate.column else -1,
                    closes_gap=candidate.dimension in self._coverage[candidate.asset].missing,
                    outcome=outcome,
                    where=_both(relation.where, candidate.where),
                )
            )
        return suggestions


def _rows_of(relation: Relation, where: str | None) -> Relation:
    """Return the relation with only the rows that meet a condition, if there is one."""
    rows = f"(select * from {relation.model} where {where}) dq_claimed"
    return replace(relation, model=rows, source=rows) if where else relation


def _both(condition: str | None, other_condition: str | None) -> str | None:
    if condition and other_condition:
        # The line break ends any comment in the first condition, which the user wrote.
        return f"({condition}\n) and ({other_condition})"
    return condition or other_condition
