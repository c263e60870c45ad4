"""The audit, the gate's verdict and an import, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict
from rich.text import Text

from dq.features.dictionary.audit import Audit
from dq.features.dictionary.drift import DictionaryVerdict, Drift
from dq.features.dictionary.importing import Carried
from dq.features.dictionary.records import LEVELS, Finding
from dq.model import words
from dq.output.as_json import write_json
from dq.output.layout import BLANK, line, paragraph
from dq.project.workspace import Workspace

MOST_LISTED = 20

_STYLES = {"blocking": "bold red", "major": "yellow", "minor": "dim", "undecided": "magenta"}


def _where(workspace: Workspace, asset: str | None, column: str | None) -> str:
    label = workspace.label(asset) if asset in workspace.documents.assets and asset else asset or ""
    return f"{label}.{column}" if column else label


def finding_json(finding: Finding) -> dict[str, Any]:
    return {key: value for key, value in asdict(finding).items() if key != "field"}


def audit_to_json(audit: Audit) -> bytes:
    rows = [{"place": place, "reason": why} for place, why in audit.dictionary.unread_rows]
    return write_json(
        {"format": 1, "summary": audit.summary, "findings": list(map(finding_json, audit.findings))}
        | {"rows_not_read": rows, "unread": audit.unread, "notices": audit.dictionary.notices}
    )


def _finding_lines(workspace: Workspace, finding: Finding, width: int) -> Iterator[Text]:
    word = "undecided" if finding.proof == "undecided" else finding.level
    title = (f"{word.upper():<10}", _STYLES[word]), (_where(workspace, finding.asset, finding.column), "bold")
    yield line(
        *title, f"  {finding.kind}", ("  screen: confirm it" if finding.proof == "screen" else "", "dim")
    )
    if finding.claimed != "nothing":
        yield from paragraph(f"says: {finding.claimed}", width, 4)
    yield from paragraph(
        f"{'why' if word == 'undecided' else 'found'}: {finding.measured} [{finding.place}]", width, 4
    )


def _summary_lines(audit: Audit, width: int) -> Iterator[Text]:
    summary, decided = (
        audit.summary,
        Counter(each.level for each in audit.findings if each.proof != "undecided"),
    )
    share = "" if summary.column_coverage_percent is None else f" ({summary.column_coverage_percent:g}%)"
    yield line(
        f"{summary.documented_columns:,} of {words.count(summary.columns, 'column')} "
        f"documented{share}, in {words.count(summary.tables, 'table')}"
    )
    yield line(
        f"{words.count(summary.claims_tested, 'claim')} tested, {summary.claims_undecided:,} "
        "UNDECIDED; findings: " + ", ".join(f"{decided[each]:,} {each}" for each in LEVELS)
    )
    text = (
        f"You can rely on {words.count(summary.reliable_columns, 'column')}: true claims, an owner, and a "
        "unit where one applies."
    )
    yield from paragraph(text, width, style="bold")


def audit_to_lines(audit: Audit, workspace: Workspace, width: int) -> Iterator[Text]:
    undocumented: dict[str | None, list[str]] = {}
    for finding in audit.findings:
        if finding.kind == "undocumented_column":
            undocumented.setdefault(finding.asset, []).append(finding.column or "")
        else:
            yield from _finding_lines(workspace, finding, width)
    for asset, columns in undocumented.items():
        yield line(
            (f"{'MAJOR':<10}", _STYLES["major"]),
            (_where(workspace, asset, None), "bold"),
            "  undocumented_column",
        )
        yield from paragraph(", ".join(columns), width, 4)
    if audit.findings:
        yield BLANK
    if rows := audit.dictionary.unread_rows:
        yield line((f"{words.count(len(rows), 'row')} NOT READ:", "magenta"))
        yield from _some("    ", [f"{place}: {why}" for place, why in rows], "", 5)
    for notice in audit.dictionary.notices:
        yield from paragraph(notice, width, style="dim")
    yield from _summary_lines(audit, width)


def _some(title: str, texts: Sequence[str], style: str, most: int = MOST_LISTED) -> Iterator[Text]:
    more = [f"and {len(texts) - most:,} more; --format json lists all"] if texts[most:] else []
    return (line((title, style), each) for each in (*texts[:most], *more))


def _verdict_line(verdict: DictionaryVerdict, audit: Audit) -> str:
    counts = (
        (len(verdict.blocking), "blocking finding"),
        (len(verdict.breaking), "breaking change"),
        (len(verdict.unread), "unreadable table"),
        (len(verdict.drift) - len(verdict.breaking), "added column"),
    )
    parts = [
        f"{words.count(audit.summary.claims_tested, 'claim')} tested",
        *(words.count(*each) for each in counts if each[0]),
    ]
    open_ = [
        name
        for name, listed in (("NOT CHECKED", verdict.not_checked), ("NOT COMPARED", verdict.not_compared))
        if listed
    ]
    return f"{'PASS' if verdict.passed else 'FAIL'}: {', '.join(parts)}" + (
        f"; some {' and '.join(open_)}, as listed" if open_ else ""
    )


def verdict_to_json(verdict: DictionaryVerdict, audit: Audit) -> bytes:
    return write_json(
        {
            "format": 1,
            "passed": verdict.passed,
            "verdict": _verdict_line(verdict, audit),
            "summary": audit.summary,
        }
        | verdict._asdict()
        | {"blocking": list(map(finding_json, verdict.blocking))}
    )


def verdict_to_lines(verdict: DictionaryVerdict, audit: Audit, workspace: Workspace) -> Iterator[Text]:
    """Each line starts with a word of ours, so that a CI runner takes none for a command."""

    def changed(drift: Drift) -> str:
        types = " to ".join(filter(None, (drift.was, drift.now)))
        return f"{_where(workspace, drift.asset, drift.column)} was {drift.change}" + (
            f" ({types})" if types else ""
        )

    blocking = [
        f"{_where(workspace, each.asset, each.column)} {each.kind}: says {each.claimed}; found "
        f"{each.measured} [{each.place}]"
        for each in verdict.blocking
    ]
    for title, texts, style in (
        ("blocking", blocking, "bold red"),
        ("breaking", list(map(changed, verdict.breaking)), "bold red"),
        ("unreadable", [f"{label}: {why}" for label, why in verdict.unread.items()], "bold red"),
        ("warning", [changed(each) for each in verdict.drift if each.change == "added"], "yellow"),
        ("not checked", verdict.not_checked, "magenta"),
        ("not compared", verdict.not_compared, "magenta"),
    ):
        yield from _some(f"{title:<14}", texts, style)
    yield line((_verdict_line(verdict, audit), "bold green" if verdict.passed else "bold red"))


def import_to_json(carried: Sequence[Carried], audit: Audit, files: Sequence[str]) -> bytes:
    parts = {
        name: [each._asdict() for each in carried if bool(each.reason) is is_left]
        for name, is_left in (("imported", False), ("left", True))
    }
    return write_json({"format": 1, **parts, "files": files, "rows_not_read": audit.summary.rows_not_read})


def import_to_lines(carried: Sequence[Carried], audit: Audit, workspace: Workspace) -> Iterator[Text]:
    for each in sorted(carried, key=lambda each: bool(each.reason)):
        mark = ("left      ", "yellow") if each.reason else ("imported  ", "green")
        yield line(
            mark,
            f"{_where(workspace, each.asset, each.column)} {each.field}",
            f": {each.reason}" if each.reason else "",
        )
    skipped = [
        each.measured for each in audit.findings if each.kind == "ghost_column" and each.column is None
    ]
    yield from _some(
        "left      ",
        [*skipped, *(f"{place}: {why}" for place, why in audit.dictionary.unread_rows)],
        "yellow",
    )
    left = sum(bool(each.reason) for each in carried)
    yield line((f"{words.count(len(carried) - left, 'field')} to import, {left:,} left behind.", "bold"))
