"""`dq history` as text, JSON or CSV."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rich.text import Text

from dq.history.trend import Line, Trend
from dq.model import words
from dq.model.records import RESULTS, VERDICTS, Environment, Outcome
from dq.output import parts
from dq.output.as_csv import Rows, write_csv
from dq.output.as_json import FORMAT, write_json
from dq.output.layout import BLANK, Span, clip, fit, line, paragraph, table
from dq.scoring.problems import full_label, measurement
from dq.scoring.tally import TALLY_KEYS, Tally

BARS = "▁▂▃▄▅▆▇█"
NO_RUN, NO_SCORE = "·", "?"
LABEL_WIDTH = 28


def _named(group: Line, by: str | None) -> tuple[str | None, str]:
    """A group's key and label."""
    assert group.member
    if by == "asset":
        return group.member.asset, group.member.asset_label or "(no single asset)"
    if by == "dimension":
        return group.member.dimension, group.member.dimension or "unclassified"
    return group.member.id, full_label(group.member)


def _days(trend: Trend, found: Line) -> list[dict[str, Any]]:
    empty = dict.fromkeys(TALLY_KEYS)
    return [
        {"date": day, **(each.as_json() if each else empty)}
        for day, each in zip(trend.dates, found.days, strict=True)
    ]


def to_json(trend: Trend, environment: Environment, by: str | None, notices: Sequence[str]) -> bytes:
    document: dict[str, Any] = {
        "format": FORMAT,
        "project": environment.project or None,
        "environment": str(environment) or None,
        "notices": notices,
        "runs": [
            {"invocation_id": run.id, "at": run.at, "command": run.command, **tally.as_json()}
            for run, tally in trend.runs
        ],
        "days": [
            day | {"broken": broken}
            for day, broken in zip(_days(trend, trend.whole), trend.broken, strict=True)
        ],
    }
    for day, outcome in zip(document["days"], trend.outcomes or (), strict=False):
        fields = (
            "result",
            "reason",
            "rows_scanned",
            "failed_rows",
            "metric",
            "unit",
            "measured_at",
            "details",
        )
        day.update({name: outcome and getattr(outcome, name) for name in fields})
    if by:
        document["by"] = by
        document["groups"] = [
            dict(zip(("key", "label"), _named(group, by), strict=True), days=_days(trend, group))
            for group in trend.groups
        ]
    return write_json(document)


def to_csv(trend: Trend, by: str | None) -> str:
    def rows() -> Rows:
        yield ("date", *([by, "label"] if by else []), "score", "checks", "scored", *RESULTS)
        for group in trend.groups if by else [trend.whole]:
            for day, each in zip(trend.dates, group.days, strict=True):
                counts = (
                    (each.score, each.checks, each.scored, *each.results.values()) if each else [None] * 9
                )
                yield (day, *(_named(group, by) if by else ()), *counts)

    return write_csv(rows())


def to_lines(trend: Trend, title: str, by: str | None, notices: Sequence[str], width: int) -> Iterator[Text]:
    yield clip(line((title, "bold"), f"  {trend.dates[0]} to {trend.dates[-1]}, UTC"), width)
    for notice in notices:
        yield from paragraph(notice, width, style="dim")
    yield BLANK
    groups = sorted(
        trend.groups, key=lambda group: (_last(group) is None, _last(group), _named(group, by)[1])
    )
    rows = [("score", trend.whole), *((_named(group, by)[1], group) for group in groups)]
    scores = [each.score for _, found in rows for each in found.days if each and each.score is not None]
    low = min([90, *scores])
    indent = min(LABEL_WIDTH, max(len(label) for label, _ in rows)) + 2
    for label, found in rows:
        yield from _sparkline(fit(label, indent - 2).ljust(indent), found.days, low, width)
    legend = f"{BARS[0]} {low} to {BARS[-1]} 100; {NO_RUN} no run; {NO_SCORE} nothing scored"
    yield line(" " * indent, (legend, "dim"))
    if not by:
        yield BLANK
        yield from _results(trend, trend.outcomes, width) if trend.outcomes else _counts(trend, width)


def _last(found: Line) -> int | None:
    return next((each.score for each in reversed(found.days) if each), None)


def _sparkline(label: str, days: list[Tally | None], low: int, width: int) -> Iterator[Text]:
    def bar(day: Tally | None) -> Span:
        if day is None or day.score is None:
            return (NO_RUN, "dim") if day is None else (NO_SCORE, parts.UNDECIDED_STYLE)
        # Rounded down, so that only 100 is a full bar.
        return BARS[(day.score - low) * (len(BARS) - 1) // (100 - low)], parts.score_span(day)[1]

    room = max(10, width - len(label) - 20)
    rows = [
        line(" " * len(label) if start else label, *map(bar, days[start : start + room]))
        for start in range(0, len(days), room)
    ]
    if last := next(filter(None, reversed(days)), None):
        unchecked = f" ({last.undecided:,} not checked)" if last.undecided else ""
        rows[-1] += line(" ", parts.score_span(last), (unchecked, parts.UNDECIDED_STYLE))
    yield from rows


def _spells(trend: Trend, cells: list[list[Span]]) -> list[list[Span | str]]:
    """Days in a row that are alike take one line."""
    rows: list[list[Span | str]] = []
    for alike, spell in groupby(zip(trend.dates, cells, strict=True), key=lambda each: each[1]):
        days = [day for day, _ in spell]
        rows.append([f"{days[0]} to {days[-1]:%m-%d}" if days[1:] else str(days[0]), *alike])
    return rows


def _counts(trend: Trend, width: int) -> Iterator[Text]:
    def cells(day: Tally | None, broken: int | None) -> list[Span]:
        if day is None:
            return [("no run", parts.UNDECIDED_STYLE), *[("", "")] * (len(titles) - 2)]
        builds = [(f"{broken:,}", "red" if broken else "dim")] * any(trend.broken)
        return [parts.score_span(day), *parts.count_spans(day), *builds]

    titles = ["days", "score", *VERDICTS, "not checked", *["not built"] * any(trend.broken)]
    yield from table(titles, _spells(trend, list(map(cells, trend.whole.days, trend.broken))), width)


def _results(trend: Trend, outcomes: list[Outcome | None], width: int) -> Iterator[Text]:
    def cells(day: Tally | None, outcome: Outcome | None) -> list[Span]:
        if outcome is None:
            why = "no run" if day is None else "not evaluated" if day.checks else "no such check"
            return [(why, parts.UNDECIDED_STYLE), ("", "")]
        detail = "; ".join(filter(None, [measurement(outcome), outcome.reason]))
        return [(parts.result_words(outcome.result), parts.RESULT_STYLES[outcome.result]), (detail, "")]

    for days, result, detail in _spells(trend, list(map(cells, trend.whole.days, outcomes))):
        start = line(str(days).ljust(21), result)
        start.pad_right(36 - start.cell_len)
        yield start + line(words.shorten(detail[0], width - 36))
