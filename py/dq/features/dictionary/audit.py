"""Audits a data dictionary: tests what it claims against the warehouse and the project, and sums up.

Each detector looks for one kind of fault. It yields a Claim that it found true, a Finding, or a PendingClaim
that a query must settle. detectors/audited.py and records.py define these.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dq.dbt.artifacts import read_metrics
from dq.features.dictionary.detectors import (
    contracts,
    keys,
    metadata,
    statements,
    structure,
    usefulness,
    values,
)
from dq.features.dictionary.detectors.audited import (
    AuditContext,
    AuditedEntry,
    AuditedTable,
    Claim,
    Detections,
    PendingClaim,
)
from dq.features.dictionary.records import KINDS, LEVELS, Dictionary, Finding, Summary, Untested
from dq.features.dictionary.reliability import (
    ColumnKey,
    find_contradicted_passes,
    find_reliable_columns,
    find_untested,
)
from dq.features.profile.profiler import Profiler
from dq.features.statements import tables_for_reading
from dq.model.errors import DqError
from dq.model.records import VERDICTS, Outcome, Run
from dq.model.words import count
from dq.project.workspace import Workspace
from dq.scoring.coverage import coverage_percent
from dq.warehouse.tables import Relation, Warehouse

TABLE_DETECTORS: list[Callable[[AuditedTable], Detections]] = [
    structure.detect_undocumented_columns,
    structure.detect_ghost_columns,
    keys.detect_primary_key_mismatch,
    contracts.detect_primary_key_conflict,
    metadata.detect_owner_conflict,
    usefulness.detect_missing_owner,
]
ENTRY_DETECTORS: list[Callable[[AuditedEntry], Detections]] = [
    structure.detect_type_mismatch,
    statements.detect_false_statements,
    values.detect_value_set_mismatch,
    contracts.detect_type_conflict,
    contracts.detect_guarantee_conflict,
    contracts.detect_parent_conflict,
    contracts.detect_value_set_conflict,
    contracts.detect_range_conflict,
    metadata.detect_timezone_conflict,
    metadata.detect_registry_label_conflict,
    usefulness.detect_weak_definition,
    usefulness.detect_missing_unit,
]
# These findings are about what the dictionary leaves out, so they do not count as tested claims.
_OMISSION_KINDS = ("undocumented_column", "weak_definition", "missing_owner", "missing_unit")


class Audit(NamedTuple):
    """The result of testing a dictionary against the warehouse."""

    dictionary: Dictionary
    # The tables that could be read.
    tables: list[AuditedTable]
    # The most serious comes first. The undecided ones, which dq could not test, come last.
    findings: list[Finding]
    untested: list[Untested]
    summary: Summary
    reliable_columns: set[ColumnKey]
    # The project's checks, with their latest results.
    run: Run
    # For each table that could not be read, its label and the reason.
    unread: dict[str, str]
    # What the profile measured, by the id of each passed check that it contradicts.
    contradictions: dict[str, str]

    @property
    def filter_notices(self) -> list[str]:
        """Return a line for each table of which only some rows were read."""
        return [
            f"FILTERED {table.asset.label}: dq read only the rows where {table.profile.where}"
            for table in self.tables
            if table.profile.where
        ]


def audit(
    dictionary: Dictionary,
    workspace: Workspace,
    warehouse: Warehouse,
    artifacts: Path,
    run: Run,
    *,
    shows_values: bool,
) -> Audit:
    """Test every claim of the dictionary. With `shows_values`, findings may quote stored values.

    `artifacts` is the folder with dbt's manifest, which defines the semantic layer's metrics. `run` has the
    latest result of each check.
    """
    metrics_by_column = defaultdict(list)
    for metric in read_metrics(artifacts):
        for column_key in metric.columns:
            metrics_by_column[column_key].append(metric)
    context = AuditContext(workspace, warehouse, metrics_by_column, dictionary.file)
    assets = [workspace.run.assets[asset_id] for asset_id in dictionary.entries]
    profiles = Profiler(warehouse, workspace).profile(assets, wants_values=lambda _: shows_values)
    relations = warehouse.relations(list(dictionary.entries))
    for_reading = tables_for_reading(workspace, warehouse, profiles)

    tables = []
    findings = list(_unknown_table_findings(dictionary))
    for asset, profile in zip(assets, profiles, strict=True):
        relation = relations[asset.id]
        if profile.error or not isinstance(relation, Relation):
            findings.append(_unreadable_table_finding(dictionary, asset.id, profile.error))
            continue
        table = AuditedTable(context, asset, relation, profile, for_reading[asset.id])
        table.entries = [
            AuditedEntry(table, entry, table.find_column(entry.column) if entry.column else None)
            for entry in dictionary.entries[asset.id]
        ]
        tables.append(table)

    detections = list(_run_detectors(tables))
    pending_claims = [detection for detection in detections if isinstance(detection, PendingClaim)]
    guessed = []
    for pending, verdict in zip(pending_claims, _settle(warehouse, pending_claims), strict=True):
        is_contradicted = isinstance(verdict, Finding) and verdict.proof != "undecided"
        if verdict and (is_contradicted or not pending.is_guess):
            detections.append(verdict)
        if pending.is_guess and isinstance(verdict, Finding) and is_contradicted:
            guessed.append(verdict)
    # dict.fromkeys drops a finding that was made twice, and keeps the order.
    findings += dict.fromkeys(detection for detection in detections if isinstance(detection, Finding))
    findings.sort(key=report_order)
    true_claims = [detection for detection in detections if isinstance(detection, Claim)]

    untested = find_untested(tables, findings, guessed)
    contradictions = find_contradicted_passes(tables, run)
    reliable_columns = find_reliable_columns(tables, true_claims, findings, untested, run, contradictions)
    summary = _summarize(dictionary, tables, findings, len(true_claims), len(untested), len(reliable_columns))
    unread = {profile.label: profile.error for profile in profiles if profile.error}
    return Audit(
        dictionary, tables, findings, untested, summary, reliable_columns, run, unread, contradictions
    )


def _unknown_table_findings(dictionary: Dictionary) -> Iterator[Finding]:
    for section in dictionary.unmatched_sections:
        table_name = section.table or next(iter(section.titles), "with no name")
        rows = count(len(section.entries), "row")
        reason = f"the project has no such table, so {rows} of the file went untested"
        yield _untested_table_finding(None, f"the table {table_name} exists", reason, section.place)


def _unreadable_table_finding(dictionary: Dictionary, asset_id: str, error: str | None) -> Finding:
    entries = dictionary.entries[asset_id]
    place = entries[0].place if entries else dictionary.file or ""
    reason = f"the table cannot be read, so none of its claims was tested: {error}"
    return _untested_table_finding(asset_id, "the table exists", reason, place)


def _untested_table_finding(asset_id: str | None, claimed: str, reason: str, place: str) -> Finding:
    return Finding(
        kind="ghost_column",
        asset=asset_id,
        column=None,
        proof="undecided",
        level="major",
        claimed=claimed,
        measured=reason,
        place=place,
    )


def _run_detectors(tables: Sequence[AuditedTable]) -> Detections:
    for table in tables:
        for table_detector in TABLE_DETECTORS:
            yield from table_detector(table)
    for table in tables:
        for audited in table.entries:
            for entry_detector in ENTRY_DETECTORS:
                yield from entry_detector(audited)


def _settle(warehouse: Warehouse, pending_claims: Sequence[PendingClaim]) -> list[Finding | Claim | None]:
    """Run the checks of all the claims at once, so that they share scans, and then judge each claim."""
    questions = [question for pending in pending_claims for question in pending.questions]
    outcomes = iter(warehouse.ask("Testing claims", questions))
    answered = [(pending, list(islice(outcomes, len(pending.questions)))) for pending in pending_claims]
    # Judging a claim may take another query. The executor returns its error instead of raising it.
    verdicts = warehouse.executor.map("Looking at what differs", lambda pair: _judge(*pair), answered)
    return [
        pending.claim.undecided(warehouse.explain(verdict)) if isinstance(verdict, DqError) else verdict
        for pending, verdict in zip(pending_claims, verdicts, strict=True)
    ]


def _judge(pending: PendingClaim, outcomes: list[Outcome]) -> Finding | Claim | None:
    """Let the claim's own judge decide, unless one of its checks neither passed, warned nor failed."""
    inconclusive = next((outcome for outcome in outcomes if outcome.result not in VERDICTS), None)
    if inconclusive is None:
        return pending.judge(outcomes)
    if inconclusive.result == "error" and pending.claim.audited.is_personal:
        # The error message may repeat a listed value, which must stay hidden.
        return pending.claim.undecided("its check could not run")
    return pending.claim.undecided(inconclusive.reason or inconclusive.result)


def report_order(finding: Finding) -> tuple[bool, int, str, int]:
    is_undecided = finding.proof == "undecided"
    return is_undecided, LEVELS.index(finding.level), finding.asset or "", KINDS.index(finding.kind)


def _summarize(
    dictionary: Dictionary,
    tables: Sequence[AuditedTable],
    findings: Sequence[Finding],
    true_claim_count: int,
    untested_count: int,
    reliable_column_count: int,
) -> Summary:
    column_count = sum(len(table.relation.columns) for table in tables)
    documented_count = sum(
        len({audited.column_name for audited in table.entries if audited.documents_column})
        for table in tables
    )
    defined_count = sum(
        len({audited.column_name for audited in table.entries if usefulness.defines_column(audited)})
        for table in tables
    )
    decided = [finding for finding in findings if finding.proof != "undecided"]
    false_claim_count = sum(finding.kind not in _OMISSION_KINDS for finding in decided)
    return Summary(
        tables=len(tables),
        columns=column_count,
        documented_columns=documented_count,
        defined_columns=defined_count,
        column_coverage_percent=coverage_percent(documented_count, column_count),
        claims_tested=true_claim_count + false_claim_count,
        claims_untested=untested_count,
        claims_undecided=len(findings) - len(decided),
        reliable_columns=reliable_column_count,
        rows_not_read=len(dictionary.unread_rows),
    )
