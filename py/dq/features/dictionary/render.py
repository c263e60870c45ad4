"""Writes the results of the `dq dictionary` commands as text and as JSON: audit, gate verdict and import.

records.py explains a finding's `proof` ("measured", "screen" or "undecided") and its `level`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict
from rich.text import Text

from dq.features.dictionary.audit import Audit
from dq.features.dictionary.detectors.audited import NOTHING_CLAIMED
from dq.features.dictionary.drift import DictionaryVerdict, Drift
from dq.features.dictionary.importing import FieldImport
from dq.features.dictionary.records import LEVELS, Finding
from dq.model import words
from dq.output.as_json import encode_json
from dq.output.margins import paragraph
from dq.output.safe_text import BLANK, Span, line
from dq.project.workspace import Workspace

MAX_LISTED = 20

_LEVEL_STYLES = {"blocking": "bold red", "major": "yellow", "minor": "dim", "untested": "magenta"}


def _subject_label(workspace: Workspace, asset: str | None, column: str | None) -> str:
    """Name an asset or one of its columns. An asset that the project lacks is named as it was written."""
    label = asset or ""
    if asset and asset in workspace.documents.assets:
        label = workspace.label(asset)
    return f"{label}.{column}" if column else label


def _labelled_lines(label: Span | str, messages: Sequence[str], limit: int = MAX_LISTED) -> Iterator[Text]:
    """Put the label before each of the first `limit` messages, and count the rest."""
    for message in messages[:limit]:
        yield line(label, message)
    if unlisted := messages[limit:]:
        yield line(label, f"and {len(unlisted):,} more; --format json lists all")


def _unread_row_messages(audit: Audit) -> list[str]:
    return [f"{place}: {reason}" for place, reason in audit.dictionary.unread_rows]


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        key: value
        for key, value in asdict(finding).items()
        if key not in ("field", "sentence", "tested_columns")
    }


def audit_to_json(audit: Audit) -> bytes:
    return encode_json(
        {
            "format": 1,
            "summary": audit.summary,
            "findings": list(map(finding_json, audit.findings)),
            "untested": audit.untested,
            "rows_not_read": [
                {"place": place, "reason": reason} for place, reason in audit.dictionary.unread_rows
            ],
            "unread": audit.unread,
            "notices": [*audit.dictionary.notices, *audit.filter_notices],
        }
    )


def _finding_title(level: str, subject: str, kind: str) -> Text:
    return line((f"{level.upper():<10}", _LEVEL_STYLES[level]), (subject, "bold"), f"  {kind}".rstrip())


def _finding_lines(workspace: Workspace, finding: Finding, width: int) -> Iterator[Text]:
    title = _finding_title(
        finding.level, _subject_label(workspace, finding.asset, finding.column), finding.kind
    )
    if finding.proof == "screen":
        title += line(("  screen: confirm it", "dim"))
    yield title
    if finding.claimed != NOTHING_CLAIMED:
        yield from paragraph(f"says: {finding.claimed}", width, indent=4)
    yield from paragraph(f"found: {finding.measured} [{finding.place}]", width, indent=4)


def _untested_lines(audit: Audit, workspace: Workspace, width: int) -> Iterator[Text]:
    for item in audit.untested[:MAX_LISTED]:
        yield _finding_title("untested", _subject_label(workspace, item.asset, item.column), "")
        yield from paragraph(f"says: {words.shorten(item.text, 200)}", width, indent=4)
        yield from paragraph(f"why: {item.reason} [{item.place}]", width, indent=4)
    if unlisted := audit.untested[MAX_LISTED:]:
        yield _finding_title("untested", f"and {len(unlisted):,} more", "--format json lists all")


def _summary_lines(audit: Audit, workspace: Workspace, width: int) -> Iterator[Text]:
    summary = audit.summary
    level_counts = Counter(finding.level for finding in audit.findings if finding.proof != "undecided")
    share = "" if summary.column_coverage_percent is None else f" ({summary.column_coverage_percent:g}%)"
    yield line(
        f"{summary.documented_columns:,} of {words.count(summary.columns, 'column')} "
        f"documented{share}, in {words.count(summary.tables, 'table')}; "
        f"{summary.defined_columns:,} with a definition"
    )
    yield line(
        f"{words.count(summary.claims_tested, 'claim')} tested, {summary.claims_untested:,} "
        "UNTESTED; findings: " + ", ".join(f"{level_counts[level]:,} {level}" for level in LEVELS)
    )
    reliable = words.count(summary.reliable_columns, "column")
    conclusion = f"You can rely on {reliable}" if summary.reliable_columns else "No column is reliable"
    conclusion += ". That takes an owner, a tested claim, and no finding, untested sentence or failing check."
    yield from paragraph(conclusion, width, style="bold")
    labels = sorted(_subject_label(workspace, *column_key) for column_key in audit.reliable_columns)
    if labels:
        yield from paragraph(
            ", ".join(labels[:MAX_LISTED]) + words.and_more(len(labels[MAX_LISTED:])), width, indent=4
        )


def audit_to_lines(audit: Audit, workspace: Workspace, width: int) -> Iterator[Text]:
    """List the findings, with an asset's undocumented columns as one, and end with the summary."""
    undocumented_by_asset: dict[str | None, list[str]] = {}
    for finding in audit.findings:
        if finding.kind == "undocumented_column":
            undocumented_by_asset.setdefault(finding.asset, []).append(finding.column or "")
        elif finding.proof != "undecided":
            yield from _finding_lines(workspace, finding, width)
    for asset, columns in undocumented_by_asset.items():
        yield _finding_title("major", _subject_label(workspace, asset, None), "undocumented_column")
        yield from paragraph(", ".join(columns), width, indent=4)
    yield from _untested_lines(audit, workspace, width)
    if audit.findings or audit.untested:
        yield BLANK
    if unread_rows := _unread_row_messages(audit):
        yield line((f"{words.count(len(unread_rows), 'row')} NOT READ:", "magenta"))
        yield from _labelled_lines("    ", unread_rows, limit=5)
    for notice in audit.dictionary.notices:
        yield from paragraph(notice, width, style="dim")
    for notice in audit.filter_notices:
        yield from paragraph(notice, width, style="yellow")
    yield from _summary_lines(audit, workspace, width)


def _verdict_sentence(verdict: DictionaryVerdict, audit: Audit) -> str:
    counts_by_noun = {
        "blocking finding": len(verdict.blocking),
        "breaking change": len(verdict.breaking),
        "unreadable table": len(verdict.unread),
        "added column": len(verdict.drift) - len(verdict.breaking),
    }
    counts = [f"{words.count(audit.summary.claims_tested, 'claim')} tested"]
    counts += [f"{len(audit.untested):,} UNTESTED"] if audit.untested else []
    counts += [words.count(count, noun) for noun, count in counts_by_noun.items() if count]
    sentence = f"{'PASS' if verdict.passed else 'FAIL'}: {', '.join(counts)}"

    caveats = []
    if verdict.not_checked:
        caveats.append("NOT CHECKED")
    if verdict.not_compared:
        caveats.append("NOT COMPARED")
    return f"{sentence}; some {' and '.join(caveats)}, as listed" if caveats else sentence


def verdict_to_json(verdict: DictionaryVerdict, audit: Audit) -> bytes:
    return encode_json(
        {
            "format": 1,
            "passed": verdict.passed,
            "verdict": _verdict_sentence(verdict, audit),
            "summary": audit.summary,
            "untested": audit.untested,
            **verdict._asdict(),
            # This replaces the verdict's own "blocking".
            "blocking": list(map(finding_json, verdict.blocking)),
        }
    )


def verdict_to_lines(verdict: DictionaryVerdict, audit: Audit, workspace: Workspace) -> Iterator[Text]:
    """List what fails the gate and what it could not judge, and end with the verdict.

    CI runners obey commands at the start of a line of the log. So every line starts with a fixed label, and
    none is wrapped, which keeps users' text away from there.
    """

    def describe_drift(drift: Drift) -> str:
        message = f"{_subject_label(workspace, drift.asset, drift.column)} was {drift.change}"
        types = " to ".join(filter(None, (drift.was, drift.now)))
        return f"{message} ({types})" if types else message

    blocking = [
        f"{_subject_label(workspace, finding.asset, finding.column)} {finding.kind}: "
        f"says {finding.claimed}; found {finding.measured} [{finding.place}]"
        for finding in verdict.blocking
    ]
    for label, messages, style in (
        ("blocking", blocking, "bold red"),
        ("breaking", list(map(describe_drift, verdict.breaking)), "bold red"),
        ("unreadable", [f"{table}: {reason}" for table, reason in verdict.unread.items()], "bold red"),
        ("warning", [describe_drift(drift) for drift in verdict.drift if drift.change == "added"], "yellow"),
        ("not checked", verdict.not_checked, "magenta"),
        ("not compared", verdict.not_compared, "magenta"),
    ):
        yield from _labelled_lines((f"{label:<14}", style), messages)
    yield line((_verdict_sentence(verdict, audit), "bold green" if verdict.passed else "bold red"))


def import_to_json(fields: Sequence[FieldImport], audit: Audit, files: Sequence[str]) -> bytes:
    return encode_json(
        {
            "format": 1,
            "imported": [field._asdict() for field in fields if not field.reason],
            "left": [field._asdict() for field in fields if field.reason],
            "files": files,
            "rows_not_read": audit.summary.rows_not_read,
        }
    )


def import_to_lines(fields: Sequence[FieldImport], audit: Audit, workspace: Workspace) -> Iterator[Text]:
    """List the fields that are imported, then the fields, tables and rows that are left behind."""

    def describe(field: FieldImport) -> str:
        return f"{_subject_label(workspace, field.asset, field.column)} {field.field}"

    imported = [field for field in fields if not field.reason]
    left_behind = [field for field in fields if field.reason]
    imported_label, left_label = ("imported  ", "green"), ("left      ", "yellow")
    for field in imported:
        yield line(imported_label, describe(field))
    for field in left_behind:
        yield line(left_label, f"{describe(field)}: {field.reason}")
    untested_table_reasons = [
        finding.measured
        for finding in audit.findings
        if finding.kind == "ghost_column" and finding.column is None
    ]
    yield from _labelled_lines(left_label, [*untested_table_reasons, *_unread_row_messages(audit)])
    yield from _labelled_lines(("note      ", "yellow"), audit.filter_notices)
    summary = f"{words.count(len(imported), 'field')} to import, {len(left_behind):,} left behind."
    yield line((summary, "bold"))
