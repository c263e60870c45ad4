"""Gathers candidates, keeps one of a type for each column, and measures them on the whole table."""

import math
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from dq.config.suggest import ORIGINS
from dq.features.profile.profiler import Profiler
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest import from_keys
from dq.features.suggest.freshness import clock_of, from_rhythm
from dq.features.suggest.from_profile import from_profile, has_few_values, is_category
from dq.features.suggest.from_terms import from_terms
from dq.features.suggest.records import Candidate, Suggestion, Suggestions, is_named
from dq.model.catalogue import equivalent_check, known_test_dimension
from dq.model.checks import CHECK_TYPES
from dq.model.identity import digest
from dq.model.records import Asset, Outcome
from dq.project.privacy.policy import OWN_MARK
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.project.writer.writer import short_name
from dq.warehouse.tables import Question, Relation, Warehouse

RUNS_FOR_STABILITY = 10
# A habit that so many rows keep is a rule.
ROWS_FOR_A_RULE = 10_000

_Slot = tuple[str, frozenset[str], str]


def _slot(asset: str, columns: Iterable[str], check: str) -> _Slot:
    return asset, frozenset(() if CHECK_TYPES[check].is_one_per_table else map(str.lower, columns)), check


def leeway(rows: int) -> str | None:
    """A fault that no row has may still be in 3 of as many others, at 95% confidence: the rule of three."""
    if not 0 < rows < ROWS_FOR_A_RULE:
        return None
    percent = min(5, 300 / rows)
    step = 10 ** math.floor(math.log10(percent))
    return f"{math.ceil(round(percent / step, 6)) * step:g}%"


class Suggester:
    def __init__(
        self,
        workspace: Workspace,
        warehouse: Warehouse,
        only: Sequence[str],
        runs: int,
        *,
        lists_values: bool,
    ) -> None:
        """`runs` are those recorded so far. With `lists_values`, a column need not be a known category."""
        self._lists_values = lists_values
        self._workspace, self._warehouse, self._only, self._runs = workspace, warehouse, only, runs
        self._preferences = workspace.settings.suggest
        self._relations: dict[str, Relation] = {}
        self._notices: list[str] = []
        self._rejected: set[str] = set()
        self._covered = {(check.asset, check.dimension) for check in workspace.run.checks}
        self._own = {
            _slot(test.asset, test.columns, check)
            for test in workspace.documents.tests
            if test.asset and (check := equivalent_check(test.test))
        }

    def suggest(self, assets: Sequence[Asset], sample_rows: int | None) -> Suggestions:
        workspace = self._workspace
        relations = self._warehouse.relations([asset.id for asset in assets])
        unread = {key: each for key, each in relations.items() if isinstance(each, str)}
        tables = []
        if "profile" in self._preferences.origins:
            tables = Profiler(self._warehouse, workspace).profile(assets, sample_rows, self._wants_values)
            unread |= {table.asset: table.error for table in tables if table.error}
        self._relations = {
            key: each for key, each in relations.items() if isinstance(each, Relation) and key not in unread
        }
        tables = [table for table in tables if not table.error]

        links = list(from_keys.declared_links(workspace))
        declared = [each for key in self._relations for each in from_terms(workspace, key, self._notices)]
        declared += (from_keys.child_check(workspace, link, True) for link in links)
        declared += (each for key in self._relations for each in from_keys.constraint_checks(workspace, key))

        # Once it is applied, a guessed link is a declared one. So its parent's checks come now.
        guessed = {
            (link.child, link.columns): link
            for link in from_keys.named_links(workspace, self._warehouse, self._relations if tables else {})
        }
        guesses = self._choose(
            [*declared, *(from_keys.child_check(workspace, each, False) for each in guessed.values())]
        )
        confirmed = self._measure(
            "Following keys", [each for each in guesses if each.check == "referential_integrity"]
        )
        for each, _ in confirmed:
            links += (
                [guessed[each.asset, each.columns]] if each.origin == "profile" else self._link_of_term(each)
            )
        declared += (each for link in links for each in from_keys.parent_checks(workspace, link))

        chosen = self._choose([*declared, *self._from_profiles(tables, declared)])
        measured = self._measure(
            "Checking", [each for each in chosen if each.check != "referential_integrity"]
        )
        return Suggestions(
            self._listed(confirmed + measured),
            {workspace.label(key): reason for key, reason in unread.items()},
            [table.label for table in tables if table.sample_rows],
            list(dict.fromkeys(self._notices)),
            len(self._rejected),
        )

    def _wants_values(self, column: ColumnProfile) -> bool:
        return has_few_values(column) and (self._lists_values or is_category(column))

    def _link_of_term(self, candidate: Candidate) -> list[from_keys.Link]:
        to, field = (str(candidate.arguments.get(name)).replace('"', "'") for name in ("to", "field"))
        parents = [key for key, each in self._workspace.documents.assets.items() if each.call in to]
        return [
            from_keys.Link(candidate.asset, candidate.columns, key, (field,))
            for key in parents
            if candidate.origin == "term"
        ]

    def _from_profiles(self, tables: list[TableProfile], declared: list[Candidate]) -> Iterator[Candidate]:
        timed = {asset for asset, _, check in self._own if check == "freshness"}
        timed |= {each.asset for each in declared if each.check == "freshness"}
        clocks = []
        for table in tables:
            document, relation = self._workspace.documents.assets[table.asset], self._relations[table.asset]
            # Under `dbt test`, these two cannot judge an ephemeral model.
            yield from (
                each
                for each in from_profile(table)
                if not (document.is_ephemeral and each.check == "suspect_values")
            )
            if self._runs >= RUNS_FOR_STABILITY and not document.is_ephemeral:
                yield Candidate(
                    table.asset,
                    (),
                    "historical_stability",
                    {},
                    "profile",
                    f"{self._runs:,} runs are recorded",
                )
            is_loaded = self._workspace.run.assets[table.asset].kind in ("model", "source")
            if (
                table.rows
                and is_loaded
                and table.asset not in timed
                and (table.asset, "timeliness") not in self._covered
            ):
                filled = {
                    each.name: 0 if each.withheld == OWN_MARK else 1 - each.nulls / table.rows
                    for each in table.columns
                }
                if clock := clock_of(relation, filled, document.loaded_at):
                    clocks.append((table.asset, relation, clock))
        yield from from_rhythm(self._warehouse, clocks)

    def _handle(self, candidate: Candidate) -> str:
        columns = "." + ",".join(candidate.columns) if candidate.columns else ""
        return f"{self._workspace.label(candidate.asset)}{columns}:{candidate.check}"

    def _choose(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        taken, chosen = set(self._own), []
        for each in sorted(candidates, key=lambda each: ORIGINS.index(each.origin)):
            relation = self._relations.get(each.asset)
            if (
                not relation
                or each.origin not in self._preferences.origins
                or each.check not in self._preferences.types
            ):
                continue
            columns = [column.name for name in each.columns if (column := relation.find(name))]
            if len(columns) < len(each.columns):
                self._notices.append(f"{self._handle(each)} is left out: the table has no such column.")
                continue
            each = replace(each, columns=tuple(columns))
            slot = _slot(each.asset, columns, each.check)
            # A pattern of the user's says more than a mask would.
            if slot in taken or (
                each.origin == "profile" and each.check == "format" and (*slot[:2], "regex") in taken
            ):
                continue
            taken.add(slot)
            dimension = known_test_dimension(f"dq.{each.check}", each.arguments)
            if is_named(self._handle(each), self._preferences.rejected):
                self._rejected.add(self._handle(each))
            elif dimension not in self._workspace.run.assets[each.asset].not_applicable and (
                not self._only or is_named(self._handle(each), self._only)
            ):
                chosen.append(each)
        return chosen

    def _measure(self, title: str, candidates: list[Candidate]) -> list[tuple[Candidate, Outcome]]:
        questions = [
            Question(
                self._relations[each.asset],
                each.check,
                dbt_arguments({"column_name": each.column} | each.arguments),
            )
            for each in candidates
        ]
        kept = []
        for each, outcome in zip(candidates, self._warehouse.ask(title, questions), strict=True):
            bad, rows = outcome.failed_rows or 0, outcome.rows_scanned or 0
            if outcome.result == "error":
                self._notices.append(f"{self._handle(each)} is left out, as it cannot run: {outcome.reason}")
            elif bad <= each.most_bad * rows and not (each.most_bad < 1 and outcome.result == "no_data"):
                room = each.is_habit and outcome.result == "passed" and leeway(rows)
                kept.append(
                    (replace(each, arguments=each.arguments | {"failure": room}) if room else each, outcome)
                )
        return kept

    def _listed(self, measured: list[tuple[Candidate, Outcome]]) -> list[Suggestion]:
        places = {
            (key, column.name): place
            for key, relation in self._relations.items()
            for place, column in enumerate(relation.columns)
        }
        measured.sort(key=lambda each: self._handle(each[0]))
        used = self._workspace.test_names()
        found = []
        for each, outcome in measured:
            name = (
                short_name(self._workspace.label(each.asset), *each.columns, each.check)
                .lower()
                .replace("-", "_")
            )
            if name in used:
                name = short_name(name, digest(self._handle(each))[:6])
            used.add(name)
            dimension = known_test_dimension(f"dq.{each.check}", each.arguments)
            closes = dimension is not None and (each.asset, dimension) not in self._covered
            document = self._workspace.documents.assets[each.asset]
            column = each.column and self._relations[each.asset].spelling(each.column, document)
            place = places.get((each.asset, each.column or ""), -1)
            found.append(
                Suggestion(each, self._handle(each), name, column, place, dimension, closes, outcome)
            )
        label = self._workspace.label
        return sorted(found, key=lambda each: (not each.closes_gap, label(each.candidate.asset), each.place))
