"""Writes what `dq history` found as text, JSON or CSV.

A Trend has a TrendLine for all checks (`whole`) and, with --by, one for each group. A line has a Tally, which
is a score and counts of results, for each day with a run. history/trend.py defines them.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from dq.history.trend import Trend, TrendLine
from dq.model.records import VERDICTS, Environment, Outcome
from dq.output import parts, past_incidents, phrases
from dq.output.as_csv import TALLY_HEADINGS, CsvRows, tally_cells, write_csv
from dq.output.as_json import FORMAT_VERSION, encode_json
from dq.output.margins import cut_end, paragraph
from dq.output.safe_text import BLANK, Span, cut_middle, line
from dq.output.tables import long_table, table_lines
from dq.scoring.problems import describe_measurement, full_label
from dq.scoring.tally import TALLY_KEYS, Tally

BARS = "▁▂▃▄▅▆▇█"
NO_RUN, NO_SCORE = "·", "?"
MAX_LABEL_WIDTH = 28
MAX_INCIDENTS = 15

# With --check, each day in the JSON also has these fields of the check's outcome.
_OUTCOME_FIELDS = (
    "result",
    "reason",
    "rows_scanned",
    "failed_rows",
    "metric",
    "unit",
    "measured_at",
    "details",
)


def _key_and_label(group: TrendLine, by: str | None) -> tuple[str | None, str]:
    """Return the key and the label of the asset, dimension, ruleset or check that the group stands for."""
    # `member` is one of the group's checks. Only `Trend.whole` has none.
    assert group.member
    if by == "asset":
        return group.member.asset, group.member.asset_label or "(no single asset)"
    if by == "dimension":
        return group.member.dimension, group.member.dimension or "unclassified"
    if by == "ruleset":
        return group.member.ruleset, group.member.ruleset or "(no ruleset)"
    return group.member.id, full_label(group.member)


def _days_json(trend: Trend, series: TrendLine) -> list[dict[str, Any]]:
    no_run = dict.fromkeys(TALLY_KEYS)
    return [
        {"date": day, **(tally.as_json() if tally else no_run)}
        for day, tally in zip(trend.dates, series.days, strict=True)
    ]


def to_json(trend: Trend, environment: Environment, by: str | None, notices: Sequence[str]) -> bytes:
    days = _days_json(trend, trend.whole)
    for day, broken_count in zip(days, trend.broken, strict=True):
        day["broken"] = broken_count
    # Only the trend of a single check has outcomes.
    for day, outcome in zip(days, trend.outcomes or (), strict=False):
        day.update({field: outcome and getattr(outcome, field) for field in _OUTCOME_FIELDS})
    document: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "project": environment.project or None,
        "environment": str(environment) or None,
        "notices": notices,
        "runs": [
            {"invocation_id": run.id, "at": run.at, "command": run.command, **tally.as_json()}
            for run, tally in trend.runs
        ],
        "days": days,
    }
    if by:
        document["by"] = by
        document["groups"] = []
        for group in trend.groups:
            key, label = _key_and_label(group, by)
            document["groups"].append({"key": key, "label": label, "days": _days_json(trend, group)})
    else:
        document["incidents"] = trend.incidents
    return encode_json(document)


def to_csv(trend: Trend, by: str | None) -> str:
    def rows() -> CsvRows:
        group_headings = (by, "label") if by else ()
        yield ("date", *group_headings, *TALLY_HEADINGS)
        no_run = [None] * len(TALLY_HEADINGS)
        for series in trend.groups if by else [trend.whole]:
            group_cells = _key_and_label(series, by) if by else ()
            for day, tally in zip(trend.dates, series.days, strict=True):
                yield (day, *group_cells, *(tally_cells(tally) if tally else no_run))

    return write_csv(rows())


def to_lines(
    trend: Trend, title: str, by: str | None, notices: Sequence[str], width: int, *, only_incidents: bool
) -> Iterator[Text]:
    yield cut_end(line((title, "bold"), f"  {trend.dates[0]} to {trend.dates[-1]}, UTC"), width)
    for notice in notices:
        yield from paragraph(notice, width, style="dim")
    if only_incidents:
        yield from past_incidents.to_lines(trend.incidents, width, limit=None)
        return
    yield BLANK
    yield from _sparklines(trend, by, width)
    if by:
        return
    yield BLANK
    if trend.outcomes:
        yield from _daily_results(trend, trend.outcomes, width)
    else:
        yield from _daily_counts(trend, width)
    if trend.incidents:
        yield from past_incidents.to_lines(trend.incidents, width, MAX_INCIDENTS)


def _latest_tally(series: TrendLine) -> Tally | None:
    return next(filter(None, reversed(series.days)), None)


def _sparklines(trend: Trend, by: str | None, width: int) -> Iterator[Text]:
    """Draw the overall score and then each group's, lowest first, on one scale."""

    def lowest_first(group: TrendLine) -> tuple[bool, int | None, str]:
        latest = _latest_tally(group)
        score = latest.score if latest else None
        return score is None, score, _key_and_label(group, by)[1]

    labelled = [("score", trend.whole)]
    labelled += [(_key_and_label(group, by)[1], group) for group in sorted(trend.groups, key=lowest_first)]
    scores = [
        tally.score for _, series in labelled for tally in series.days if tally and tally.score is not None
    ]
    # The score of the lowest bar. It is at most 90, so that a small dip does not look like a collapse.
    floor = min([90, *scores])
    label_width = min(MAX_LABEL_WIDTH, max(cell_len(label) for label, _ in labelled))
    indent = label_width + 2
    for label, series in labelled:
        yield from _sparkline(set_cell_size(cut_middle(label, label_width), indent), series, floor, width)
    legend = f"{BARS[0]} {floor} to {BARS[-1]} 100; {NO_RUN} no run; {NO_SCORE} nothing scored"
    yield line(" " * indent, (legend, "dim"))


def _sparkline(label: str, series: TrendLine, floor: int, width: int) -> list[Text]:
    """Draw a bar for each day, on several lines if need be, followed by the latest score."""

    def bar(tally: Tally | None) -> Span:
        if tally is None:
            return NO_RUN, "dim"
        if tally.score is None:
            return NO_SCORE, parts.UNDECIDED_STYLE
        # The height is rounded down, so that only 100 is a full bar.
        return BARS[(tally.score - floor) * (len(BARS) - 1) // (100 - floor)], parts.score_style(tally)

    indent = cell_len(label)
    days_per_line = max(10, width - indent - 20)
    lines = [
        line(" " * indent if start else label, *map(bar, series.days[start : start + days_per_line]))
        for start in range(0, len(series.days), days_per_line)
    ]
    if latest := _latest_tally(series):
        unchecked = f" ({latest.undecided:,} not checked)" if latest.undecided else ""
        lines[-1] += line(" ", parts.score_span(latest), (unchecked, parts.UNDECIDED_STYLE))
    return lines


def _merge_equal_days(dates: list[date], daily_cells: list[list[Span]]) -> list[list[Span]]:
    """Return a row for each stretch of days with the same cells. Its first cell names the days."""
    rows = []
    for cells, stretch in groupby(zip(dates, daily_cells, strict=True), key=lambda pair: pair[1]):
        first_day, *later_days = (day for day, _ in stretch)
        period = f"{first_day} to {later_days[-1]:%m-%d}" if later_days else str(first_day)
        rows.append([(period, ""), *cells])
    return rows


def _daily_counts(trend: Trend, width: int) -> list[Text]:
    """Tabulate each day's score and numbers of results."""
    has_broken_builds = any(trend.broken)
    headings = ["days", "score", *VERDICTS, "not checked"]
    if has_broken_builds:
        headings.append("not built")

    def day_cells(tally: Tally | None, broken_count: int | None) -> list[Span]:
        if tally is None:
            empty_cells = [("", "")] * (len(headings) - 2)
            return [("no run", parts.UNDECIDED_STYLE), *empty_cells]
        cells = [parts.score_span(tally), *parts.count_spans(tally)]
        if has_broken_builds:
            cells.append((f"{broken_count:,}", "red" if broken_count else "dim"))
        return cells

    daily_cells = list(map(day_cells, trend.whole.days, trend.broken))
    return long_table(headings, _merge_equal_days(trend.dates, daily_cells), width)


def _daily_results(trend: Trend, outcomes: list[Outcome | None], width: int) -> list[Text]:
    """Tabulate one check's result and measurement for each day."""
    # Only this view of the history needs rich's tables, so the others should not pay for importing them.
    from rich.table import Column, Table

    def day_cells(tally: Tally | None, outcome: Outcome | None) -> list[Span]:
        if outcome is not None:
            result = (phrases.result_words(outcome.result), parts.RESULT_STYLES[outcome.result])
            return [result, ("; ".join(filter(None, [describe_measurement(outcome), outcome.reason])), "")]
        if tally is None:
            reason = "no run"
        elif tally.checks:
            reason = phrases.result_words("not_evaluated")
        else:
            reason = "no such check"
        return [(reason, parts.UNDECIDED_STYLE), ("", "")]

    rows = _merge_equal_days(trend.dates, list(map(day_cells, trend.whole.days, outcomes)))
    period_width = 21
    result_width = 2 + max(len(result) for _, (result, _), _ in rows)
    detail_width = width - period_width - result_width
    table = Table.grid(
        Column(width=period_width),
        Column(width=result_width),
        Column(max_width=detail_width, no_wrap=True),
    )
    for period, result, detail in rows:
        table.add_row(line(period), line(result), cut_end(line(detail), detail_width))
    return table_lines(table, width)
