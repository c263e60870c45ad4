"""Runs every detector on every entry, and measures their claims together."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dq.dbt.artifacts import read_metrics
from dq.features.dictionary.detectors import documents, keys, structure, usefulness, values
from dq.features.dictionary.detectors.subject import AuditedEntry, AuditedTable, Claim, Context, Found, Trial
from dq.features.dictionary.reading.matching import Tables
from dq.features.dictionary.records import KINDS, LEVELS, Dictionary, Finding, Summary
from dq.features.profile.profiler import Profiler
from dq.model.errors import DqError
from dq.model.records import VERDICTS, Outcome
from dq.model.words import count
from dq.project.workspace import Workspace
from dq.scoring.coverage import coverage_percent
from dq.warehouse.tables import Relation, Warehouse

ON_TABLES: list[Callable[[AuditedTable], Found]] = [
    structure.missing_columns,
    keys.primary_key,
    documents.contract_key,
    documents.owner,
    usefulness.missing_owner,
]
ON_ENTRIES: list[Callable[[AuditedEntry], Found]] = [
    structure.type_,
    keys.nullability,
    keys.uniqueness,
    keys.grain,
    keys.reference,
    values.value_set,
    values.range_,
    values.unit,
    documents.contract,
    documents.tested_values,
    documents.tested_range,
    documents.timezone,
    documents.registry_label,
    usefulness.weak_definition,
    usefulness.missing_unit,
]
_NO_CLAIMS = ("undocumented_column", "weak_definition", "missing_owner", "missing_unit")


class Audit(NamedTuple):
    dictionary: Dictionary
    tables: list[AuditedTable]
    # Worst first.
    findings: list[Finding]
    summary: Summary
    # By asset and column.
    reliable: set[tuple[str, str]]
    # Why each table could not be read, by its label.
    unread: dict[str, str]


def audit(
    dictionary: Dictionary, workspace: Workspace, warehouse: Warehouse, artifacts: Path, *, shows_values: bool
) -> Audit:
    metrics = defaultdict(list)
    for metric in read_metrics(artifacts):
        for key in metric.columns:
            metrics[key].append(metric)
    context = Context(workspace, warehouse, Tables(workspace), metrics, dictionary.file)
    assets = [workspace.run.assets[key] for key in dictionary.entries]
    profiles = Profiler(warehouse, workspace).profile(assets, wants_values=lambda _: shows_values)
    relations = warehouse.relations(list(dictionary.entries))

    tables, findings = [], list(_strays(dictionary))
    for asset, profile in zip(assets, profiles, strict=True):
        entries, relation = dictionary.entries[asset.id], relations[asset.id]
        if profile.error or not isinstance(relation, Relation):
            place = entries[0].place if entries else dictionary.file or ""
            why = f"the table cannot be read, so none of its claims was tested: {profile.error}"
            findings.append(
                Finding("ghost_column", asset.id, None, "undecided", "major", "the table exists", why, place)
            )
            continue
        table = AuditedTable(context, asset, relation, profile)
        table.subjects = [
            AuditedEntry(table, each, table.find(each.column) if each.column else None) for each in entries
        ]
        tables.append(table)

    found = [each for table in tables for detector in ON_TABLES for each in detector(table)]
    found += (
        each
        for table in tables
        for subject in table.subjects
        for detector in ON_ENTRIES
        for each in detector(subject)
    )
    results = [*found, *_settle(warehouse, [each for each in found if isinstance(each, Trial)])]
    findings += dict.fromkeys(each for each in results if isinstance(each, Finding))
    findings.sort(
        key=lambda each: (
            each.proof == "undecided",
            LEVELS.index(each.level),
            each.asset or "",
            KINDS.index(each.kind),
        )
    )

    doubted = {(each.asset, each.column) for each in findings}
    documented = [
        each for table in tables for each in table.subjects if each.column and structure.is_documented(each)
    ]
    names = [
        (each.table.asset.id, each.column.name, usefulness.has_owner(each))
        for each in documented
        if each.column
    ]
    reliable = {
        (asset, column) for asset, column, is_owned in names if is_owned and (asset, column) not in doubted
    }
    columns, covered = sum(len(each.relation.columns) for each in tables), len({each[:2] for each in names})
    undecided = sum(each.proof == "undecided" for each in findings)
    false = sum(each.proof != "undecided" and each.kind not in _NO_CLAIMS for each in findings)
    tested = false + sum(isinstance(each, Claim) for each in results)
    summary = Summary(
        len(tables),
        columns,
        covered,
        coverage_percent(covered, columns),
        tested,
        undecided,
        len(reliable),
        len(dictionary.unread_rows),
    )
    return Audit(
        dictionary,
        tables,
        findings,
        summary,
        reliable,
        {each.label: each.error for each in profiles if each.error},
    )


def _strays(dictionary: Dictionary) -> Iterator[Finding]:
    for each in dictionary.strays:
        name = each.table or next(iter(each.titles), "with no name")
        why = f"the project has no such table, so {count(len(each.entries), 'row')} of the file went untested"
        yield Finding(
            "ghost_column", None, None, "undecided", "major", f"the table {name} exists", why, each.place
        )


def _settle(warehouse: Warehouse, trials: Sequence[Trial]) -> list[Finding | Claim | None]:
    outcomes = iter(
        warehouse.ask("Testing claims", [question for each in trials for question in each.questions])
    )
    asked = [(each, list(islice(outcomes, len(each.questions)))) for each in trials]

    def judge(pair: tuple[Trial, list[Outcome]]) -> Finding | Claim | None:
        trial, own = pair
        blind = next((each for each in own if each.result not in VERDICTS), None)
        if blind is None:
            return trial.judge(own)
        # A check's message about a listed value repeats that value.
        is_hidden = blind.result == "error" and trial.claim.subject.is_withheld
        return trial.claim.undecided("its check could not run" if is_hidden else blind.reason or blind.result)

    verdicts = warehouse.executor.each("Looking at what differs", judge, asked)
    return [
        trial.claim.undecided(warehouse.explain(each)) if isinstance(each, DqError) else each
        for trial, each in zip(trials, verdicts, strict=True)
    ]
