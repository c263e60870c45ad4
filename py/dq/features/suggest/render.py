"""Writes suggested checks as text and as JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich.text import Text

from dq.features.suggest.records import Suggestion, Suggestions
from dq.model import words
from dq.output.as_json import encode_json
from dq.output.margins import paragraph
from dq.output.safe_text import BLANK, Span, line
from dq.project.writer.spelling import flow

# The label for each value of Suggestion.holds.
_RESULT_LABELS: dict[bool | None, Span] = {
    True: ("holds      ", "green"),
    False: ("FAILS TODAY", "bold red"),
    None: ("not checked", "yellow"),
}


def _evidence(suggestion: Suggestion) -> str:
    """Say why the check is suggested, and what it found when it was tried."""
    outcome = suggestion.outcome
    rationale = suggestion.candidate.evidence
    if suggestion.candidate.check == "historical_stability":
        return f"{rationale}; it is judged against its past when dbt runs it"
    if suggestion.holds is None:
        return f"{rationale}; {outcome.reason}"
    if suggestion.candidate.check == "freshness":
        return f"{rationale}; the newest is {words.age(outcome.metric or 0)} old"
    if outcome.failed_rows is None:
        return rationale
    return f"{rationale}; {outcome.failed_rows:,} bad in {words.count(outcome.rows_scanned or 0, 'row')}"


def to_json(suggestions: Suggestions, written: list[str] | None, left_out: dict[str, str]) -> bytes:
    """Return the suggestions, and whether each was applied.

    `written` holds the files that were edited, or is None if nothing was to be applied. `left_out` is keyed
    by the handles of the suggestions that could not be written.
    """
    suggestions_json = [
        {
            "asset": suggestion.candidate.asset,
            "column": suggestion.candidate.column,
            "test": f"dq.{suggestion.candidate.check}",
            "arguments": suggestion.candidate.arguments,
            "where": suggestion.where,
            "origin": suggestion.candidate.origin,
            "evidence": _evidence(suggestion),
            "holds": suggestion.holds,
            "severity": suggestion.severity,
            "id": suggestion.handle,
            "name": suggestion.name,
            "dimension": suggestion.candidate.dimension,
            "closes_gap": suggestion.closes_gap,
            "rows_scanned": suggestion.outcome.rows_scanned,
            "failed_rows": suggestion.outcome.failed_rows,
            "applied": written is not None and suggestion.handle not in left_out,
        }
        for suggestion in suggestions.suggested
    ]
    return encode_json(
        {
            "format": 1,
            "suggestions": suggestions_json,
            "unread": suggestions.unread,
            "sampled": suggestions.sampled,
            "rejected": suggestions.rejected_count,
            "more": suggestions.more_count,
            "notices": suggestions.notices,
            "files": written or [],
        }
    )


def _suggestion_lines(suggestion: Suggestion, width: int) -> Iterator[Text]:
    candidate = suggestion.candidate
    effect = ("  warns" if suggestion.severity == "warn" else "  can stop a build", "dim")
    yield line(_RESULT_LABELS[suggestion.holds], " ", (suggestion.handle, "bold"), effect)
    arguments = flow(candidate.arguments) if candidate.arguments else ""
    arguments += f" where {candidate.where}" if candidate.where else ""
    detail = f"{arguments} {candidate.origin}: {_evidence(suggestion)}"
    yield from paragraph(detail, width, indent=4, style="dim")


def _summary(suggestions: Suggestions) -> str:
    summary = words.count(len(suggestions.suggested), "suggestion")
    count_by_holds = Counter(suggestion.holds for suggestion in suggestions.suggested)
    if suggestions.suggested:
        # A gap is a quality dimension in which an asset has no check.
        gaps = {
            (suggestion.candidate.asset, suggestion.candidate.dimension)
            for suggestion in suggestions.suggested
            if suggestion.closes_gap
        }
        summary += f", closing {words.count(len(gaps), 'gap')}"
        summary += f": {count_by_holds[True]:,} hold, {count_by_holds[False]:,} fail today"
    if count_by_holds[None]:
        summary += f", {count_by_holds[None]:,} not checked"
    if suggestions.more_count:
        summary += f". --all lists {suggestions.more_count:,} more"
    if suggestions.rejected_count:
        summary += f". dq.yml rejects {suggestions.rejected_count:,} more"
    return summary + "."


def to_lines(suggestions: Suggestions, width: int) -> Iterator[Text]:
    # Each table stands where its most valuable suggestion does.
    suggestions_by_asset = defaultdict(list)
    for suggestion in suggestions.suggested:
        suggestions_by_asset[suggestion.candidate.asset].append(suggestion)
    for asset_suggestions in suggestions_by_asset.values():
        for suggestion in asset_suggestions:
            yield from _suggestion_lines(suggestion, width)
        yield BLANK

    for table, reason in suggestions.unread.items():
        yield from paragraph(f"NOT READ {table}: {reason}", width, style="red")
    for notice in suggestions.notices:
        yield from paragraph(notice, width, style="yellow")
    if suggestions.sampled:
        sampled = words.shorten(", ".join(suggestions.sampled), 200)
        yield from paragraph(f"Profiled from a sample, but checked on every row: {sampled}", width)
    yield from paragraph(_summary(suggestions), width, style="bold")
