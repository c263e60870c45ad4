"""Lists what an audit could not test, and the columns that can be relied on in spite of that."""

import re
from collections.abc import Collection, Iterator, Sequence

from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable, Claim
from dq.features.dictionary.detectors.contracts import tests_of_every_row
from dq.features.dictionary.detectors.usefulness import has_owner
from dq.features.dictionary.records import Finding, Untested
from dq.model.records import ISSUE_STATUSES, Run
from dq.model.words import count, shorten
from dq.project.privacy.examples import without_examples

# An asset's id and the name of one of its columns.
ColumnKey = tuple[str, str]

_MAX_TEXT_LENGTH = 500


def find_untested(
    tables: Sequence[AuditedTable], findings: Sequence[Finding], guessed: Collection[Finding]
) -> list[Untested]:
    """Return the sentences that dq could not read, and the claims that it read but could not decide.

    `guessed` are the findings that came from a guess at a sentence, which is then reported as a finding.
    """
    reported = {(finding.asset, finding.place, finding.sentence) for finding in guessed}
    untested: dict[tuple[str | None, str | None, str], Untested] = {}
    for item in (*_undecided(tables, findings), *_unread(tables, reported)):
        untested.setdefault((item.asset, item.column, item.text), item)
    return list(untested.values())


def _undecided(tables: Sequence[AuditedTable], findings: Sequence[Finding]) -> Iterator[Untested]:
    personal = {(table.asset.id, name) for table in tables for name in table.personal_columns}
    for finding in findings:
        if finding.proof == "undecided":
            is_personal = (finding.asset, finding.column) in personal
            is_prose = finding.field in ("description", "notes")
            text = _shown(finding.sentence, is_personal) if finding.sentence and is_prose else finding.claimed
            yield Untested(finding.asset, finding.column, text, finding.measured, finding.place)


def _unread(
    tables: Sequence[AuditedTable], reported: Collection[tuple[str | None, str, str | None]]
) -> Iterator[Untested]:
    entries: Iterator[AuditedEntry] = (audited for table in tables for audited in table.entries)
    for audited in entries:
        asset_id, place = audited.table.asset.id, audited.entry.place
        for excerpt, reason in audited.claims.unread:
            if (asset_id, place, excerpt.text) not in reported:
                text, shown_reason = (_shown(words, audited.is_personal) for words in (excerpt.text, reason))
                yield Untested(asset_id, audited.column_name, text, shown_reason, place)


def _shown(text: str, is_personal: bool) -> str:
    return shorten(without_examples(text) if is_personal else text, _MAX_TEXT_LENGTH)


def find_contradicted_passes(tables: Sequence[AuditedTable], run: Run) -> dict[str, str]:
    """Return what the profile measured, by the id of each passed check that allows no such nulls or repeats.

    A check's result is from its last run, and the table may have changed since.
    """
    contradictions = {}
    for table in tables:
        for column in table.relation.columns:
            profile = table.column_profiles[column.name]
            if profile.nulls:
                for test in tests_of_every_row(table, column, "completeness"):
                    contradictions[test.id] = f"it now has {count(profile.nulls, 'null')}"
            if profile.distinct is not None and profile.distinct < profile.values:
                for test in tests_of_every_row(table, column, "uniqueness"):
                    contradictions[test.id] = "it now has duplicates"
    return {
        check.id: contradictions[check.id]
        for check in run.checks
        if check.outcome.result == "passed"
        and check.id in contradictions
        # With a `warn_if` of its own, a test may pass in spite of bad rows.
        and "config.warn_if" not in check.settings
    }


def find_reliable_columns(
    tables: Sequence[AuditedTable],
    true_claims: Sequence[Claim],
    findings: Sequence[Finding],
    untested: Sequence[Untested],
    run: Run,
    contradicted_ids: Collection[str],
) -> set[ColumnKey]:
    """Return the columns with an owner and a claim that the data bore out, if nothing speaks against them.

    A finding, an untested sentence, a failing check and a contradicted pass each speak against a column.
    So does a failure to build its table, which leaves the rows of an earlier build.
    """
    tested = {(claim.audited.table.asset.id, name) for claim in true_claims for name in claim.tested_columns}
    doubted = {
        (finding.asset, name) for finding in findings for name in (finding.column, *finding.tested_columns)
    }
    doubted |= {(item.asset, item.column) for item in untested}
    # A table's sentence speaks of the columns that it names.
    named = {
        (item.asset, word)
        for item in untested
        if not item.column
        for word in re.findall(r"\w+", item.text.lower())
    }
    failing = {
        (check.asset, column_name.lower())
        for check in run.checks
        if check.status in ISSUE_STATUSES or check.outcome.is_error or check.id in contradicted_ids
        for column_name in check.columns
    }
    owned = {
        (table.asset.id, audited.column.name)
        for table in tables
        for audited in table.entries
        if audited.column and audited.documents_column and has_owner(audited)
    }
    broken_ids = {build.id for build in run.builds if build.outcome.result == "failed"}
    return {
        key
        for key in owned
        if key in tested
        and key[0] not in broken_ids
        and key not in doubted
        and (key[0], key[1].lower()) not in failing | named
    }
