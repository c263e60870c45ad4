"""Makes the suggestions: gathers candidate checks, tries them on the whole table, places and ranks them.

A candidate's handle is the id that users see and match with patterns, such as "orders.email:data_class".

A check that was applied or rejected is still tried, placed and ranked, and is left out only at the end.
So it keeps its place, and the next command offers neither the runner-up nor the same check one model later.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from dq.features.profile.profiler import Profiler
from dq.features.suggest import notices
from dq.features.suggest.candidates import declared_candidates, inferred_candidates
from dq.features.suggest.from_terms import unknown_term_notices
from dq.features.suggest.naming import name_test
from dq.features.suggest.placement import Placement
from dq.features.suggest.records import Candidate, Suggestion, Suggestions, matches_any_pattern
from dq.features.suggest.short_list import Ranked, close_gaps, rank
from dq.features.suggest.slots import ExistingTests
from dq.features.suggest.tables import ReadTables, read_tables
from dq.features.suggest.trials import LeftOut, try_candidates, usable_candidates
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.scoring.coverage import find_coverage
from dq.warehouse.tables import Relation, Warehouse


class Suggester:
    """Takes one `dq suggest` command through its steps."""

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
        self._profiler = Profiler(warehouse, workspace)
        self._tests = ExistingTests(workspace)
        self._coverage = find_coverage(workspace.run)

    def suggest(
        self,
        assets: Sequence[Asset],
        sample_rows: int | None,
        only: Sequence[str],
        *,
        lists_all: bool,
        closes_gaps: bool,
    ) -> Suggestions:
        """`only` holds the patterns of --only, and `lists_all` is --all.

        With `closes_gaps`, the assets are one table, which gets a check or a notice for each of its gaps.
        """
        workspace = self._workspace
        tables = read_tables(
            workspace, self._warehouse, self._profiler, assets, sample_rows, lists_values=self._lists_values
        )
        gap_table_id = next(iter(tables.relations), None) if closes_gaps else None
        entries, left_out = self._rank_new_checks(assets, tables, gap_table_id)

        suggested, rejected_count, more_count = [], 0, 0
        for entry, suggestion in zip(entries, self._to_suggestions(entries, tables.relations), strict=True):
            if only and not matches_any_pattern(suggestion.handle, only):
                continue
            is_listed = lists_all or entry.is_on_short_list or _is_asked_for(suggestion, only)
            if self._is_rejected(suggestion.candidate):
                rejected_count += is_listed
            elif is_listed:
                suggested.append(suggestion)
            else:
                more_count += 1

        all_notices = [
            *(notice for asset in assets for notice in unknown_term_notices(workspace, asset.id)),
            *(
                f"{self._handle_of(candidate)} {problem}"
                for candidate, problem in left_out
                if not self._tests.equivalents(candidate) and not self._is_rejected(candidate)
            ),
            *notices.about_tables(workspace, tables),
        ]
        if gap_table_id and not only:
            offered = {entry.trial.candidate.dimension for entry in entries}
            open_gaps = [gap for gap in self._coverage[gap_table_id].missing if gap not in offered]
            all_notices += notices.about_gaps(workspace.label(gap_table_id), open_gaps)
        return Suggestions(
            suggested,
            unread={workspace.label(asset_id): reason for asset_id, reason in tables.errors.items()},
            sampled=[table.label for table in tables.profiles if table.sample_rows],
            notices=list(dict.fromkeys(all_notices)),
            rejected_count=rejected_count,
            more_count=more_count,
        )

    def _rank_new_checks(
        self, assets: Sequence[Asset], tables: ReadTables, gap_table_id: str | None
    ) -> tuple[list[Ranked], list[LeftOut]]:
        """Return the checks that the project lacks, the best first, and those that could not be tried."""
        workspace, warehouse, lineage = self._workspace, self._warehouse, self._profiler.lineage
        candidates = [
            *declared_candidates(workspace, [asset.id for asset in assets]),
            *inferred_candidates(workspace, warehouse, lineage, tables, self._coverage, self._run_count),
        ]
        usable, unusable = usable_candidates(
            workspace, candidates, tables.relations, self._coverage, self._tests
        )
        trials, broken = try_candidates(workspace.run, warehouse, tables.relations, usable)
        gaps = self._coverage[gap_table_id].missing if gap_table_id else []
        placed = Placement(workspace, warehouse, lineage, self._tests, tables.profiles).place(trials, gaps)
        entries = [entry for entry in rank(placed) if not self._tests.equivalents(entry.trial.candidate)]
        return close_gaps(entries, gaps) if gaps else entries, unusable + broken

    def _handle_of(self, candidate: Candidate) -> str:
        columns = "." + ",".join(candidate.columns) if candidate.columns else ""
        return f"{self._workspace.label(candidate.asset)}{columns}:{candidate.check}"

    def _is_rejected(self, candidate: Candidate) -> bool:
        return matches_any_pattern(self._handle_of(candidate), self._workspace.settings.suggest.rejected)

    def _to_suggestions(
        self, entries: Sequence[Ranked], relations: Mapping[str, Relation]
    ) -> Iterator[Suggestion]:
        used_names = self._workspace.test_names()
        assets = self._workspace.run.assets
        table_ids_by_name = defaultdict(set)
        for asset in assets.values():
            table_ids_by_name[asset.name].add(self._workspace.run.assets_of_table(asset.id)[0])
        for candidate, outcome in (entry.trial for entry in entries):
            relation = relations[candidate.asset]
            document = self._workspace.documents.assets[candidate.asset]
            asset = assets[candidate.asset]
            name = name_test(
                candidate, asset, used_names, has_namesake=len(table_ids_by_name[asset.name]) > 1
            )
            used_names.add(name)
            column_names = [column.name for column in relation.columns]
            yield Suggestion(
                candidate,
                handle=self._handle_of(candidate),
                name=name,
                column=candidate.column and relation.spelling(candidate.column, document),
                column_index=column_names.index(candidate.column) if candidate.column else -1,
                closes_gap=candidate.dimension in self._coverage[candidate.asset].missing,
                outcome=outcome,
                where=_join_conditions(relation.where, candidate.where),
            )


def _is_asked_for(suggestion: Suggestion, patterns: Sequence[str]) -> bool:
    """Return whether a pattern of --only names the suggestion or its column, so that --all is not needed."""
    handle = suggestion.handle.lower()
    names = {handle, handle.rpartition(":")[0]} if suggestion.candidate.columns else {handle}
    return any(pattern.lower().replace(":dq.", ":") in names for pattern in patterns)


def _join_conditions(condition: str | None, other_condition: str | None) -> str | None:
    if condition and other_condition:
        # The line break ends any comment in the first condition, which the user wrote.
        return f"({condition}\n) and ({other_condition})"
    return condition or other_condition
