"""The full lists that `dq score --show` and `dq score --by` print.

A check is a test, and an asset is a table. An issue is a check to fix, and a gap is a dimension in which an
asset has no check. scoring/scorecard.py defines these records.
"""

from collections.abc import Callable, Iterator, Sequence

from rich.text import Text

from dq.model import words
from dq.model.records import DIMENSIONS, UNDECIDED, Check, Result
from dq.output import parts, phrases
from dq.output.gap_phrases import same_table_words
from dq.output.gap_views import list_gaps, list_not_applicable
from dq.output.incident_phrases import asset_cautions, describe_with_waiver, waiver_words
from dq.output.incident_views import list_incidents
from dq.output.margins import paragraph
from dq.output.matrix import CellState, MatrixCell, matrix_row
from dq.output.safe_text import BLANK, Span, cut_middle, line
from dq.output.tables import TableRow, long_table
from dq.scoring.change import describe_unfixed
from dq.scoring.handles import Handles
from dq.scoring.problems import describe_result, full_label
from dq.scoring.scorecard import Scorecard
from dq.scoring.slices import slices

_ROOMY_WIDTH = 100
_WORST_FIRST: tuple[Result, ...] = ("failed", "warning", *UNDECIDED, "passed")
# The text and style of a cell of the coverage table that has no score.
_UNSCORED_CELL_MARKS: dict[CellState, Span] = {
    "no check": ("gap", "dim"),
    "not scored": ("?", parts.UNDECIDED_STYLE),
    "not selected": ("-", "dim"),
    "not applicable": ("n/a", "dim"),
    "none": ("", ""),
    "same table": ("=", "dim"),
}


def list_issues(card: Scorecard, width: int) -> Iterator[Text]:
    if card.broken:
        note = "Each is open until dbt runs it without a fault. dbt's log has the causes."
        yield from parts.heading(f"{len(card.broken):,} not built", note, width)
        for build in card.broken:
            yield from paragraph(describe_with_waiver(card, build), width, indent=2, style="red")
    note = "Worst first: by weight lost, then by what lies downstream."
    yield from parts.heading(words.count(len(card.issues), "issue"), note, width)
    # It finds the name by which `dq rows` can be pointed at each check.
    handles = Handles(card.run)
    indent = len(f"{len(card.issues)}. ")
    for rank, issue in enumerate(card.issues, 1):
        check = issue.check
        facts = [
            *phrases.history_phrases(card, check),
            check.dimension or "unclassified",
            phrases.owner_words(check.owners),
            check.file,
        ]
        yield BLANK
        yield parts.check_title(card, check, width, prefix=f"{rank}. ".rjust(indent))
        yield from paragraph(describe_result(check), width, indent)
        if waiver := waiver_words(card, check):
            yield from paragraph(waiver, width, indent, parts.WAIVER_STYLE)
        yield from paragraph(" | ".join(facts), width, indent, "dim")
        yield from paragraph(phrases.reach_words(issue.reach, name_exposures=True), width, indent, "dim")
        if command := handles.command(check, with_vars=True):
            # The command is never cut or wrapped, so that it can be pasted.
            yield line(" " * indent, (command, "dim"))
    yield from _ended_issues(card, width)


def list_changes(card: Scorecard, width: int) -> Iterator[Text]:
    if card.change is None:
        yield from parts.heading("Changes", "Unknown: no earlier run was compared.", width)
        return
    note = "A figure is the check's share of the change in the score."
    yield from parts.heading(words.count(len(card.change.causes), "changed check"), note, width)
    yield line(*parts.change_spans(card.change))
    for cause in card.change.causes:
        points = "" if cause.points is None else f"{cause.points:+.1f}"
        transition = f": {phrases.cause_words(cause)}"
        label = cut_middle(full_label(cause.check), max(20, width - 8 - len(transition)))
        yield line(f"{points:>6}  ", (label, "bold"), transition)
    yield from _ended_issues(card, width)


def _ended_issues(card: Scorecard, width: int) -> Iterator[Text]:
    """List the issues that this run ended: first those that were not fixed, then those that were."""
    if unfixed := card.unfixed:
        note = "Their checks were removed or loosened, so the data may be as bad as before."
        yield from parts.heading(f"{len(unfixed):,} ended without a fix", note, width)
        for cause in unfixed:
            yield line((cut_middle(full_label(cause.check), width), "bold"))
            yield from paragraph(describe_unfixed(cause), width, indent=2, style="dim")
    if resolved := [check for check in card.checks if check.state == "resolved"]:
        yield from parts.heading(f"{len(resolved):,} resolved", "They were issues until this run.", width)
        for check in resolved:
            yield parts.check_title(card, check, width)
            yield line((f"  an issue since {check.since:%Y-%m-%d}", "dim"))


def _asset_notes(card: Scorecard) -> dict[str, Span]:
    """Return the text and style of the note under an asset's row, by the asset's id."""
    notes: dict[str, Span] = {
        asset_score.asset.id: (same_table_words(card, asset_score), "dim")
        for asset_score in card.assets
        if asset_score.same_table_ids
    }
    return notes | {
        asset_id: (caution, parts.CAUTION_STYLE) for asset_id, caution in asset_cautions(card).items()
    }


def _with_notes(table: list[Text], notes: Sequence[Span | None], width: int) -> Iterator[Text]:
    """Yield a table's lines, and under each row the note about it, if there is one."""
    yield table[0]
    for row, note in zip(table[1:], notes, strict=True):
        yield row
        if note:
            yield from paragraph(note[0], width, indent=2, style=note[1])


def _is_caution(note: Span | None) -> bool:
    return note is not None and note[1] == parts.CAUTION_STYLE


def _cell_span(cell: MatrixCell, is_in_doubt: bool) -> Span:
    if cell.state != "scored":
        return _UNSCORED_CELL_MARKS[cell.state]
    score, style = parts.score_span(cell.tally, is_in_doubt)
    return score + ("?" if cell.tally.undecided else ""), style


def list_coverage(card: Scorecard, width: int) -> Iterator[Text]:
    note = "A number is the score. gap: no check. ?: some were not checked. n/a: does not apply."
    if card.selection:
        note += " -: not selected."
    if any(asset_score.counted_under for asset_score in card.assets):
        note += " =: a gap that is counted in the row of the same table."
    yield from parts.heading("Coverage", note, width)
    headings = ["asset", *(dimension[:5] for dimension in DIMENSIONS), "other"]
    note_by_asset = _asset_notes(card)
    notes = [note_by_asset.get(asset_score.asset.id) for asset_score in card.assets]
    rows: list[TableRow] = [
        [
            asset_score.asset.label,
            *(_cell_span(cell, _is_caution(row_note)) for cell in matrix_row(card, asset_score)),
        ]
        for asset_score, row_note in zip(card.assets, notes, strict=True)
    ]
    yield from _with_notes(long_table(headings, rows, width, gap=1), notes, width)
    yield from paragraph(f"Columns: {', '.join(DIMENSIONS)}; other is unclassified.", width, style="dim")
    yield from list_not_applicable(card, width)


def _check_lines(card: Scorecard, check: Check, width: int) -> Iterator[Text]:
    yield parts.check_title(card, check, width)
    details = [
        describe_with_waiver(card, check),
        *phrases.good_rows_phrases(check),
        *phrases.history_phrases(card, check),
    ]
    if detail := " | ".join(filter(None, details)):
        yield from paragraph(detail, width, indent=2)


def list_checks(card: Scorecard, width: int) -> Iterator[Text]:
    def by_result_and_asset(check: Check) -> tuple[int, str]:
        return _WORST_FIRST.index(check.outcome.result), check.asset or ""

    yield from parts.heading(words.count(len(card.checks), "check"), "By result, then by asset.", width)
    for check in sorted(card.checks, key=by_result_and_asset):
        yield from _check_lines(card, check, width)


def list_unchecked(card: Scorecard, width: int) -> Iterator[Text]:
    """List what was not checked, the assets with no check, and the checks with no dimension."""
    undecided = [check for result in UNDECIDED for check in card.checks if check.outcome.result == result]
    note = "These checks are in no score, unless their table was emptied."
    yield from parts.heading(f"{len(undecided):,} not checked", note, width)
    for check in undecided:
        yield from _check_lines(card, check, width)

    if card.paused:
        note = "Their rules are paused or drafts. They are in no score, and give no coverage."
        yield from parts.heading(words.count(len(card.paused), "paused check"), note, width)
        for check in card.paused:
            yield from _check_lines(card, check, width)

    unchecked_assets = [asset_score for asset_score in card.assets_with_gaps if asset_score.unchecked]
    note = "Those that matter most come first."
    yield from parts.heading(f"{words.count(len(unchecked_assets), 'asset')} with no check", note, width)
    for asset_score in unchecked_assets:
        yield from paragraph(f"{asset_score.asset.label}: {phrases.reach_words(asset_score.reach)}", width)

    unclassified = [check for check in card.checks if check.dimension is None]
    note = "They are scored but cover no dimension. Give each a meta.dimension, or list its test in dq.yml."
    yield from parts.heading(words.count(len(unclassified), "unclassified check"), note, width)
    for check in unclassified:
        yield parts.check_title(card, check, width)
        yield from paragraph(f"{check.test or 'singular test'} | {check.file}", width, indent=2, style="dim")


def list_groups(card: Scorecard, by: str, width: int) -> Iterator[Text]:
    """List the score and counts of each asset, dimension, column, owner, tag or ruleset."""
    groups = slices(card, by)
    has_good_rows = any(group.good_rows.percent is not None for group in groups)
    legend = "Lowest first. A dash means that nothing was scored"
    legend += (
        ", or that the share of good rows is unknown. <=: more rows may be bad." if has_good_rows else "."
    )
    yield from parts.heading(f"By {by}", legend, width)
    note_by_asset = _asset_notes(card) if by == "asset" else {}
    notes = [note_by_asset.get(group.key or "") for group in groups]
    rows: list[TableRow] = []
    for group, note in zip(groups, notes, strict=True):
        check_count = f"{group.tally.checks:,}" if group.tally.checks else ("none", parts.UNDECIDED_STYLE)
        score = parts.score_span(group.tally, is_in_doubt=_is_caution(note))
        share = [parts.good_rows_span(group.good_rows)] if has_good_rows else []
        rows.append([group.label, score, *share, check_count, *parts.count_spans(group.tally)])
    share_heading = ["good rows"] if has_good_rows else []
    headings = [by, "score", *share_heading, "checks", "passed", "warning", "failed", "not checked"]
    # Narrower gaps leave the names about as much room as they have without the share.
    gap = 1 if has_good_rows and width < _ROOMY_WIDTH else 2
    yield from _with_notes(long_table(headings, rows, width, gap), notes, width)


# The listing for each value of --show.
LISTINGS: dict[str, Callable[[Scorecard, int], Iterator[Text]]] = {
    "incidents": list_incidents,
    "issues": list_issues,
    "changes": list_changes,
    "gaps": list_gaps,
    "coverage": list_coverage,
    "unchecked": list_unchecked,
    "checks": list_checks,
}
