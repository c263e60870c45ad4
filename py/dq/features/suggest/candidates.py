"""Gathers the candidates of every origin for the tables that can be read."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from dq.features.profile.records import TableProfile
from dq.features.suggest import from_keys
from dq.features.suggest.allowances import Allowances
from dq.features.suggest.column_paths import ColumnPaths
from dq.features.suggest.from_descriptions import read_descriptions
from dq.features.suggest.from_key_names import guess_foreign_keys
from dq.features.suggest.from_load_times import find_load_time, load_time_candidates
from dq.features.suggest.from_profile import profile_candidates
from dq.features.suggest.from_terms import term_candidates
from dq.features.suggest.records import Candidate, Priority
from dq.features.suggest.slots import ExistingTests
from dq.features.suggest.table_keys import key_candidates
from dq.features.suggest.tables import ReadTables
from dq.features.suggest.usage import Usage
from dq.project.lineage import ColumnLineage
from dq.project.workspace import Workspace
from dq.scoring.coverage import TableCoverage
from dq.scoring.graph import walk
from dq.warehouse.tables import Relation, Warehouse

MIN_RUNS_FOR_STABILITY = 10
# Under `dbt test`, these checks cannot judge an ephemeral model.
_NEEDS_A_TABLE = ("suspect_values", "historical_stability")


def declared_candidates(workspace: Workspace, asset_ids: Sequence[str]) -> list[Candidate]:
    """Return the checks that terms, constraints and relationship tests call for."""
    candidates = [candidate for asset_id in asset_ids for candidate in term_candidates(workspace, asset_id)]
    foreign_keys = list(from_keys.declared_foreign_keys(workspace))
    term_keys = [
        key for candidate in candidates for key in from_keys.foreign_keys_of_term(workspace, candidate)
    ]
    candidates += (from_keys.child_candidate(workspace, key, is_declared=True) for key in foreign_keys)
    for asset_id in asset_ids:
        candidates += from_keys.constraint_candidates(workspace, asset_id)
    for key in foreign_keys + term_keys:
        candidates += from_keys.parent_candidates(workspace, key)
    return candidates


def inferred_candidates(
    workspace: Workspace,
    warehouse: Warehouse,
    lineage: ColumnLineage,
    tables: ReadTables,
    coverage: Mapping[str, TableCoverage],
    run_count: int,
) -> list[Candidate]:
    """Return the checks that descriptions and profiles point to. `run_count` counts the recorded runs."""
    usage = Usage(workspace.run, lineage, tables.relations)
    descriptions = read_descriptions(workspace, warehouse, _tables_to_read(workspace, tables, usage))
    stated = [candidate for candidate in descriptions.candidates if candidate.asset in tables.relations]
    guesses = [
        *_key_candidates(workspace, lineage, tables.profiles, stated),
        *_guesses(workspace, warehouse, tables.relations, tables.profiles, coverage, run_count),
        *(candidate for table in tables.profiles for candidate in usage.list_candidates(table)),
    ]
    allowances = Allowances(ColumnPaths(workspace.run, lineage), descriptions.columns)
    return stated + [candidate for guess in guesses for candidate in allowances.apply(usage.weigh(guess))]


def _tables_to_read(workspace: Workspace, tables: ReadTables, usage: Usage) -> list[TableProfile]:
    """Return the tables whose descriptions count: those selected, and all upstream or downstream of them."""
    if "description" not in workspace.settings.suggest.origins:
        return []
    run = workspace.run
    related_ids = walk(set(tables.relations), run.graph.parents, depth=None) | usage.downstream_ids
    # Descriptions can be read without a profile, only less well.
    unprofiled_ids = (related_ids & run.assets.keys()) - {table.asset for table in tables.profiles}
    return tables.profiles + [
        TableProfile(asset_id, asset_id) for asset_id in sorted(unprofiled_ids - tables.errors.keys())
    ]


def _key_candidates(
    workspace: Workspace, lineage: ColumnLineage, tables: Sequence[TableProfile], stated: Sequence[Candidate]
) -> Iterator[Candidate]:
    tests = ExistingTests(workspace)
    lineage.trace(table.asset for table in tables)
    joining_ids = {
        asset_id
        for asset_id, traced in lineage.traced_assets.items()
        if any(use.kind == "join" for use in traced.uses)
    }
    for table in tables:
        yield from key_candidates(
            table,
            [candidate for candidate in stated if candidate.is_key and candidate.asset == table.asset],
            has_tested_key=tests.declares_key(table.asset),
            follows_join=bool(joining_ids & walk({table.asset}, workspace.run.graph.parents, depth=None)),
        )


def _guesses(
    workspace: Workspace,
    warehouse: Warehouse,
    relations: dict[str, Relation],
    tables: Sequence[TableProfile],
    coverage: Mapping[str, TableCoverage],
    run_count: int,
) -> Iterator[Candidate]:
    """Yield the checks that the tables' profiles point to, other than those of their keys."""
    documents = workspace.documents.assets
    changing_tables = [table for table in tables if "timeliness" not in coverage[table.asset].not_applicable]
    load_times = [find_load_time(table, documents[table.asset].loaded_at) for table in changing_tables]
    static_ids = workspace.run.graph.static_ids
    foreign_keys = guess_foreign_keys(workspace, warehouse, tables)
    candidates = [
        *(from_keys.child_candidate(workspace, key, is_declared=False) for key in foreign_keys),
        *load_time_candidates(warehouse, relations, list(filter(None, load_times))),
        *(candidate for table in tables for candidate in profile_candidates(table)),
        *(
            candidate
            for table in tables
            if table.asset not in static_ids
            for candidate in _size_candidates(table, run_count)
        ),
    ]
    for candidate in candidates:
        if candidate.check == "expression":
            yield _with_column_names(candidate, warehouse)
        elif not (documents[candidate.asset].is_ephemeral and candidate.check in _NEEDS_A_TABLE):
            yield candidate


def _size_candidates(table: TableProfile, run_count: int) -> Iterator[Candidate]:
    """Yield the checks on a table's number of rows. They matter most for a source, where rows enter."""
    is_source = table.asset.startswith("source.")
    priority = Priority.LOW if is_source else Priority.EXTRA
    if table.rows or is_source:
        evidence = "most tests pass on an empty table, so a failed load would go unseen"
        yield Candidate(table.asset, (), "row_count", {"min": 1}, "profile", evidence, priority)
    if table.rows and run_count >= MIN_RUNS_FOR_STABILITY:
        evidence = f"{run_count:,} runs are recorded"
        yield Candidate(table.asset, (), "historical_stability", {}, "profile", evidence, priority)


def _with_column_names(candidate: Candidate, warehouse: Warehouse) -> Candidate:
    """Put the names of the candidate's columns into its expression, with quotes only if needed."""
    spellings = []
    for name in candidate.columns + candidate.other_columns:
        folded_name = name.upper() if warehouse.adapter == "snowflake" else name.lower()
        # A single word, such as end, may be a keyword.
        is_plain = name == folded_name and re.fullmatch(r"(?i)[a-z][a-z0-9]*(_[a-z0-9]+)+", name)
        spellings.append(name if is_plain else warehouse.macros.call("quote_name", warehouse.scope, name))
    return replace(candidate, arguments={"expression": candidate.arguments["expression"].format(*spellings)})
