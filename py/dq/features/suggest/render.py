"""Suggestions as text and as JSON."""

from collections.abc import Iterator

from rich.text import Text

from dq.features.suggest.records import Suggestion, Suggestions
from dq.model import words
from dq.output.as_json import write_json
from dq.output.layout import BLANK, Span, line, paragraph
from dq.project.writer.spelling import flow

_MARKS: dict[bool | None, Span] = {
    True: ("holds      ", "green"),
    False: ("FAILS TODAY", "bold red"),
    None: ("not judged ", "yellow"),
}


def evidence(each: Suggestion) -> str:
    outcome, why = each.outcome, each.candidate.evidence
    if each.holds is None:
        return f"{why}; {outcome.reason}"
    if each.candidate.check == "freshness":
        return f"{why}; the newest is {words.age(outcome.metric or 0)} old"
    if outcome.failed_rows is None:
        return why
    return f"{why}; {outcome.failed_rows:,} bad in {words.count(outcome.rows_scanned or 0, 'row')}"


def to_json(suggestions: Suggestions, written: list[str] | None, left_out: dict[str, str]) -> bytes:
    listed = [
        {
            "asset": each.candidate.asset,
            "column": each.candidate.column,
            "test": f"dq.{each.candidate.check}",
            "arguments": each.candidate.arguments,
            "origin": each.candidate.origin,
            "evidence": evidence(each),
            "holds": each.holds,
            "id": each.handle,
            "name": each.name,
            "dimension": each.dimension,
            "closes_gap": each.closes_gap,
            "rows_scanned": each.outcome.rows_scanned,
            "failed_rows": each.outcome.failed_rows,
            "applied": written is not None and each.handle not in left_out,
        }
        for each in suggestions.found
    ]
    return write_json(
        {
            "format": 1,
            "suggestions": listed,
            "unread": suggestions.unread,
            "sampled": suggestions.sampled,
            "rejected": suggestions.rejected,
            "notices": suggestions.notices,
            "files": written or [],
        }
    )


def to_lines(suggestions: Suggestions, width: int) -> Iterator[Text]:
    found = suggestions.found
    for title, closes in (("Closing gaps", True), ("In dimensions that have a check", False)):
        if part := [each for each in found if each.closes_gap is closes]:
            yield line((title, "bold"), f"  {len(part):,}")
            for each in part:
                arguments = flow(each.candidate.arguments) if each.candidate.arguments else ""
                yield line(
                    _MARKS[each.holds], " ", (each.handle, "bold"), (f"  {each.dimension or ''}", "dim")
                )
                yield from paragraph(
                    f"{arguments} {each.candidate.origin}: {evidence(each)}", width, 4, "dim"
                )
            yield BLANK

    for label, reason in suggestions.unread.items():
        yield from paragraph(f"NOT READ {label}: {reason}", width, style="red")
    for notice in suggestions.notices:
        yield from paragraph(notice, width, style="yellow")
    if suggestions.sampled:
        sampled = words.shorten(", ".join(suggestions.sampled), 200)
        yield from paragraph(f"Profiled from a sample, but checked on every row: {sampled}", width)
    gaps = {(each.candidate.asset, each.dimension) for each in found if each.closes_gap}
    holding, failing, open_ = (sum(each.holds is holds for each in found) for holds in _MARKS)
    summary = f"{words.count(len(found), 'suggestion')}"
    if found:
        summary += f", closing {words.count(len(gaps), 'gap')}: {holding:,} hold, {failing:,} fail today"
    summary += f", {open_:,} not judged" if open_ else ""
    summary += f". dq.yml rejects {suggestions.rejected:,} more" if suggestions.rejected else ""
    yield from paragraph(summary + ".", width, style="bold")
