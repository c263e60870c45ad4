"""Gathers candidate checks, keeps one of each type for a column, and runs them on the whole table.

A candidate's origin is a glossary "term", a declared "relationship" or constraint, or the table's "profile".
Its handle is the id that users see and match with patterns, such as "orders.email:data_class".
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dq.config.suggest import ORIGINS
from dq.features.profile.profiler import Profiler
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.freshness import choose_time_column, freshness_candidates
from dq.features.suggest.from_keys import (
    ForeignKey,
    child_candidate,
    constraint_candidates,
    declared_foreign_keys,
    guess_foreign_keys,
    parent_candidates,
)
from dq.features.suggest.from_profile import has_few_values, is_category, profile_candidates
from dq.features.suggest.from_terms import term_candidates
from dq.features.suggest.records import Candidate, Suggestion, Suggestions, matches_any_pattern
from dq.model.catalogue import equivalent_check, known_test_dimension
from dq.model.checks import CHECK_TYPES
from dq.model.identity import digest
from dq.model.records import Asset, Outcome
from dq.project.privacy.policy import MARKED_AS_PERSONAL
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.project.writer.writer import short_name
from dq.warehouse.tables import Question, Relation, Warehouse

MIN_RUNS_FOR_STABILITY = 10
# A check that this many rows all pass is trusted, and gets no tolerance for bad rows.
ROWS_WITHOUT_TOLERANCE = 10_000

_MeasuredCandidate = tuple[Candidate, Outcome]


class _CheckSlot(NamedTuple):
    """A type of check on some columns of an asset. Each slot takes at most one test or suggestion."""

    asset_id: str
    columns: frozenset[str]
    check: str


def _slot_of(asset_id: str, columns: Iterable[str], check: str) -> _CheckSlot:
    slot_columns = () if CHECK_TYPES[check].is_one_per_table else map(str.lower, columns)
    return _CheckSlot(asset_id, frozenset(slot_columns), check)


def tolerance_for(row_count: int) -> str | None:
    """Return the failure threshold for a check that all `row_count` rows pass, or None if it needs none.

    By the rule of three, a fault that is in none of n rows may, at 95% confidence, be in 3 of the next n.
    That share is capped at 5%, and rounded up to one significant digit.
    """
    if not 0 < row_count < ROWS_WITHOUT_TOLERANCE:
        return None
    percent = min(5, 300 / row_count)
    step = 10 ** math.floor(math.log10(percent))
    return f"{math.ceil(round(percent / step, 6)) * step:g}%"


class Suggester:
    """Makes the suggestions of one `dq suggest` command."""

    def __init__(
        self,
        workspace: Workspace,
        warehouse: Warehouse,
        only_patterns: Sequence[str],
        run_count: int,
        *,
        lists_values: bool,
    ) -> None:
        """`run_count` is the number of runs that are recorded so far.

        With `lists_values`, a column need not be a known category to get a list of its values.
        """
        self._workspace = workspace
        self._warehouse = warehouse
        self._only_patterns = only_patterns
        self._run_count = run_count
        self._lists_values = lists_values
        self._preferences = workspace.settings.suggest
        # The relations of the selected assets that can be read, by asset id.
        self._relations: dict[str, Relation] = {}
        self._notices: list[str] = []
        self._rejected_handles: set[str] = set()
        self._covered_dimensions = {(check.asset, check.dimension) for check in workspace.run.checks}
        self._slots_with_tests = {
            _slot_of(test.asset, test.columns, check)
            for test in workspace.documents.tests
            if test.asset and not test.arguments.get("group_by") and (check := equivalent_check(test.test))
        }

    def suggest(self, assets: Sequence[Asset], sample_rows: int | None) -> Suggestions:
        workspace = self._workspace
        tables, read_errors = self._read_tables(assets, sample_rows)

        foreign_keys = list(declared_foreign_keys(workspace))
        declared: list[Candidate] = []
        for asset_id in self._relations:
            declared += term_candidates(workspace, asset_id, self._notices)
        declared += (child_candidate(workspace, key, is_declared=True) for key in foreign_keys)
        for asset_id in self._relations:
            declared += constraint_candidates(workspace, asset_id)

        # The foreign keys are tried first, so that the parent of each confirmed key gets its checks now.
        # Otherwise those would be suggested only by the next command, once the key's test is in the YAML.
        children = self._relations if tables else {}
        guessed_keys = {
            (key.child_id, key.child_columns): key
            for key in guess_foreign_keys(workspace, self._warehouse, children)
        }
        guessed = [child_candidate(workspace, key, is_declared=False) for key in guessed_keys.values()]
        chosen = self._choose([*declared, *guessed])
        child_checks = self._measure(
            "Following keys",
            [candidate for candidate in chosen if candidate.check == "referential_integrity"],
        )
        for candidate, _ in child_checks:
            if candidate.origin == "profile":
                foreign_keys.append(guessed_keys[candidate.asset, candidate.columns])
            elif candidate.origin == "term":
                foreign_keys += self._foreign_keys_of_term(candidate)
        for key in foreign_keys:
            declared += parent_candidates(workspace, key)

        chosen = self._choose([*declared, *self._candidates_from_profiles(tables, declared)])
        other_checks = self._measure(
            "Checking", [candidate for candidate in chosen if candidate.check != "referential_integrity"]
        )
        self._notices += (
            f"FILTERED {workspace.label(asset_id)}: its checks read only the rows where {relation.where}"
            for asset_id, relation in self._relations.items()
            if relation.where
        )
        return Suggestions(
            self._to_suggestions(child_checks + other_checks),
            unread={workspace.label(asset_id): reason for asset_id, reason in read_errors.items()},
            sampled=[table.label for table in tables if table.sample_rows],
            notices=list(dict.fromkeys(self._notices)),
            rejected_count=len(self._rejected_handles),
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
            profiler = Profiler(self._warehouse, self._workspace)
            tables = profiler.profile(assets, sample_rows, self._wants_values)
            read_errors |= {table.asset: table.error for table in tables if table.error}
        self._relations = {
            asset_id: relation
            for asset_id, relation in relations.items()
            if isinstance(relation, Relation) and asset_id not in read_errors
        }
        return [table for table in tables if not table.error], read_errors

    def _wants_values(self, column: ColumnProfile) -> bool:
        return has_few_values(column) and (self._lists_values or is_category(column))

    def _foreign_keys_of_term(self, candidate: Candidate) -> list[ForeignKey]:
        """Return the foreign key behind a term's referential_integrity check, if its `to` names an asset."""
        to, field = (str(candidate.arguments.get(name)).replace('"', "'") for name in ("to", "field"))
        return [
            ForeignKey(candidate.asset, candidate.columns, parent_id, (field,))
            for parent_id, document in self._workspace.documents.assets.items()
            if document.call in to
        ]

    def _candidates_from_profiles(
        self, tables: list[TableProfile], declared: list[Candidate]
    ) -> Iterator[Candidate]:
        ids_with_freshness = {slot.asset_id for slot in self._slots_with_tests if slot.check == "freshness"}
        ids_with_freshness |= {candidate.asset for candidate in declared if candidate.check == "freshness"}
        time_columns = []
        for table in tables:
            document = self._workspace.documents.assets[table.asset]
            relation = self._relations[table.asset]
            # Under `dbt test`, suspect_values and historical_stability cannot judge an ephemeral model.
            for candidate in profile_candidates(table):
                if not (document.is_ephemeral and candidate.check == "suspect_values"):
                    yield candidate
            if self._run_count >= MIN_RUNS_FOR_STABILITY and not document.is_ephemeral:
                evidence = f"{self._run_count:,} runs are recorded"
                yield Candidate(
                    table.asset, (), "historical_stability", {}, origin="profile", evidence=evidence
                )
            gets_new_rows = self._workspace.run.assets[table.asset].kind in ("model", "source")
            if (
                table.rows
                and gets_new_rows
                and table.asset not in ids_with_freshness
                and (table.asset, "timeliness") not in self._covered_dimensions
            ):
                # A column that is marked as personal counts as empty, so that it is never chosen.
                filled_shares = {
                    column.name: 0 if column.withheld == MARKED_AS_PERSONAL else 1 - column.nulls / table.rows
                    for column in table.columns
                }
                personal_names = {column.name for column in table.columns if column.personal}
                time_column = choose_time_column(relation, filled_shares, document.loaded_at, personal_names)
                if time_column:
                    time_columns.append((table.asset, relation, time_column))
        yield from freshness_candidates(self._warehouse, time_columns)

    def _handle_of(self, candidate: Candidate) -> str:
        columns = "." + ",".join(candidate.columns) if candidate.columns else ""
        return f"{self._workspace.label(candidate.asset)}{columns}:{candidate.check}"

    def _choose(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Return a candidate for each slot without a test, unless dq.yml or --only rules it out.

        Where several compete for a slot, the one whose origin comes first in ORIGINS wins.
        """
        taken_slots = set(self._slots_with_tests)
        chosen = []
        for candidate in sorted(candidates, key=lambda candidate: ORIGINS.index(candidate.origin)):
            relation = self._relations.get(candidate.asset)
            if (
                not relation
                or candidate.origin not in self._preferences.origins
                or candidate.check not in self._preferences.types
            ):
                continue
            columns = [column.name for name in candidate.columns if (column := relation.find(name))]
            if len(columns) < len(candidate.columns):
                self._notices.append(
                    f"{self._handle_of(candidate)} is left out: the table has no such column."
                )
                continue
            candidate = replace(candidate, columns=tuple(columns))
            slot = _slot_of(candidate.asset, columns, candidate.check)
            is_guessed_format = candidate.origin == "profile" and candidate.check == "format"
            # A regex that the user wrote says more than a guessed mask would.
            if slot in taken_slots or (is_guessed_format and slot._replace(check="regex") in taken_slots):
                continue
            taken_slots.add(slot)
            handle = self._handle_of(candidate)
            dimension = known_test_dimension(f"dq.{candidate.check}", candidate.arguments)
            is_applicable = dimension not in self._workspace.run.assets[candidate.asset].not_applicable
            if matches_any_pattern(handle, self._preferences.rejected):
                self._rejected_handles.add(handle)
            elif is_applicable and (
                not self._only_patterns or matches_any_pattern(handle, self._only_patterns)
            ):
                chosen.append(candidate)
        return chosen

    def _measure(self, progress_title: str, candidates: list[Candidate]) -> list[_MeasuredCandidate]:
        """Run the candidates on their tables. Drop wrong guesses, and add tolerances (see is_habit)."""
        questions = [
            Question(
                self._relations[candidate.asset],
                candidate.check,
                dbt_arguments({"column_name": candidate.column} | candidate.arguments),
            )
            for candidate in candidates
        ]
        measured = []
        outcomes = self._warehouse.ask(progress_title, questions)
        for candidate, outcome in zip(candidates, outcomes, strict=True):
            if outcome.result == "error":
                handle = self._handle_of(candidate)
                self._notices.append(f"{handle} is left out, as it cannot run: {outcome.reason}")
                continue
            row_count = outcome.rows_scanned or 0
            is_refuted = (outcome.failed_rows or 0) > candidate.max_bad_share * row_count
            is_unconfirmed_guess = candidate.max_bad_share < 1 and outcome.result == "no_data"
            if is_refuted or is_unconfirmed_guess:
                continue
            if candidate.is_habit and outcome.result == "passed" and (tolerance := tolerance_for(row_count)):
                candidate = replace(candidate, arguments=candidate.arguments | {"failure": tolerance})
            measured.append((candidate, outcome))
        return measured

    def _to_suggestions(self, measured: list[_MeasuredCandidate]) -> list[Suggestion]:
        """Return the suggestions sorted: those in an unchecked dimension first, then by asset and column."""
        label_of = self._workspace.label
        column_indexes = {
            (asset_id, column.name): index
            for asset_id, relation in self._relations.items()
            for index, column in enumerate(relation.columns)
        }
        # The order decides which of two clashing tests keeps the plain name, so it must be repeatable.
        measured.sort(key=lambda candidate_and_outcome: self._handle_of(candidate_and_outcome[0]))
        used_names = self._workspace.test_names()
        suggestions = []
        for candidate, outcome in measured:
            asset_id, column = candidate.asset, candidate.column
            handle = self._handle_of(candidate)
            name = (
                short_name(label_of(asset_id), *candidate.columns, candidate.check).lower().replace("-", "_")
            )
            if name in used_names:
                name = short_name(name, digest(handle)[:6])
            used_names.add(name)
            dimension = known_test_dimension(f"dq.{candidate.check}", candidate.arguments)
            document = self._workspace.documents.assets[asset_id]
            yaml_column = column and self._relations[asset_id].spelling(column, document)
            column_index = column_indexes.get((asset_id, column or ""), -1)
            closes_gap = dimension is not None and (asset_id, dimension) not in self._covered_dimensions
            where = self._relations[asset_id].where
            suggestions.append(
                Suggestion(
                    candidate, handle, name, yaml_column, column_index, dimension, closes_gap, outcome, where
                )
            )
        return sorted(
            suggestions,
            key=lambda suggestion: (
                not suggestion.closes_gap,
                label_of(suggestion.candidate.asset),
                suggestion.column_index,
            ),
        )
