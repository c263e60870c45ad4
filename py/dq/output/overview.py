"""The one screen that `dq score` prints: how good the data is, what to fix first, and what was not checked.

An issue is a check to fix, and an incident is the issues and broken builds that share a cause. A gap is a
dimension in which an asset has no check. A check is "undecided" if it neither passed, warned nor failed,
which readers know as "not checked". scoring/scorecard.py defines these records.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace
from rich.table import Column, Table
from rich.text import Text

from dq.model import words
from dq.model.records import UNDECIDED
from dq.output import gap_phrases, incident_phrases, parts, phrases
from dq.output.incident_views import brief_lines
from dq.output.margins import cut_end, with_margin_note
from dq.output.safe_text import BLANK, cut_middle, line
from dq.output.tables import table_lines
from dq.scoring.good_rows import GoodRows
from dq.scoring.problems import full_label
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.tally import Tally

MAX_INCIDENTS = 8
MAX_WAIVED = 2
# When room is short, this many incidents and this many gaps are shown before any more of either.
FAIR_SHARE = 3


def overview(card: Scorecard, width: int, height: int) -> list[Text]:
    """Return the overview, with as many incidents and gaps as `height` has room for."""
    top = [
        *parts.header(card, width),
        *_dimension_lines(card, width),
        *_lowest_assets(card, width),
        *_change_lines(card, width),
    ]
    unchecked_summary = _unchecked_summary(card, width)
    incident_blocks = [
        brief_lines(card, incident, rank, width)
        for rank, incident in enumerate(incident_phrases.unwaived_incidents(card)[:MAX_INCIDENTS], 1)
    ]
    gap_blocks = [[_gap_line(asset_score, width)] for asset_score in card.first_gaps]

    caution = incident_phrases.unselected_incident_words(card)
    caution_lines = [cut_end(line("   ", (caution, parts.CAUTION_STYLE)), width)] if caution else []

    waived_lines = _waived_lines(card, width)

    # The "Fix first" title and two blank lines take three more lines.
    room = height - len(top) - len(caution_lines) - len(waived_lines) - len(unchecked_summary) - 3
    shown_incidents, shown_gaps = _share_room(incident_blocks, gap_blocks, room)
    spare_room = room - sum(map(len, shown_incidents + shown_gaps))
    return [
        *top,
        BLANK,
        _fix_first_title(card, len(shown_incidents), width),
        *caution_lines,
        *chain.from_iterable(shown_incidents),
        *waived_lines,
        BLANK,
        *unchecked_summary,
        *_with_suggest_command(card, list(chain.from_iterable(shown_gaps)), spare_room, width),
    ]


def _share_room(
    incident_blocks: list[list[Text]], gap_blocks: list[list[Text]], room: int
) -> tuple[list[list[Text]], list[list[Text]]]:
    """Return the incidents and the gaps that fit in `room` lines. The first of each is always shown."""
    shown_incidents, shown_gaps = incident_blocks[:1], gap_blocks[:1]
    room -= sum(map(len, shown_incidents + shown_gaps))
    for limit in (FAIR_SHARE, None):
        for blocks, shown in ((incident_blocks, shown_incidents), (gap_blocks, shown_gaps)):
            for block in blocks[len(shown) : limit]:
                if len(block) > room:
                    break
                room -= len(block)
                shown.append(block)
    return shown_incidents, shown_gaps


def _fix_first_title(card: Scorecard, shown_count: int, width: int) -> Text:
    title = line(("Fix first", "bold"), "  ")
    if card.incidents:
        unwaived_count = len(incident_phrases.unwaived_incidents(card))
        if not unwaived_count:
            title += line((incident_phrases.all_waived_words(card), parts.CAUTION_STYLE))
        else:
            title += line(f"{shown_count} of {words.count(unwaived_count, 'incident')}")
            if waived_count := len(card.incidents) - unwaived_count:
                title += line(f"; {waived_count:,} more waived")
        return with_margin_note(title, "--show incidents", width)
    if card.total.checks > card.total.undecided:
        return title + line("no issue in what was checked")
    return title + line("unknown: nothing was checked")


def _waived_lines(card: Scorecard, width: int) -> list[Text]:
    """Give the reason for the first few waived incidents."""
    waived = [incident for incident in card.incidents if incident.is_waived][:MAX_WAIVED]
    lines = []
    for incident in waived:
        waiver = incident_phrases.incident_waiver_words(card, incident)
        lines.append(cut_end(line((f"   {cut_middle(incident.id, width // 4)} is {waiver}", "dim")), width))
    return lines


def _dimension_row(dimension: str, tally: Tally, share: GoodRows, assets_covered: str) -> dict[str, Text]:
    """Return a dimension's cells by their headings."""
    checks_scored = f"{tally.scored}/{tally.checks}" if tally.checks else "none"
    if share.percent is not None and 0 < share.percent < 100:
        # There is room for one decimal only.
        share = replace(share, percent=min(max(round(share.percent, 1), 0.1), 99.9))
    return {
        "dimension": line(dimension),
        "score": line(parts.score_span(tally)),
        "good": line(parts.good_rows_span(share)),
        "scored": line((checks_scored, parts.UNDECIDED_STYLE if tally.undecided else "")),
        "covered": line(assets_covered),
    }


def _dimension_table(
    rows: Sequence[dict[str, Text]], headings: Sequence[str], spacing: int, width: int
) -> list[Text]:
    """Lay out the names, the scores, and then the figures that `headings` names."""
    # A name and its score share a cell, so that the longest names can reach under the word "score".
    name_width = 13 if spacing == 1 else 16
    table = Table(
        "dimension".ljust(name_width - 2) + "score",
        *(Column(heading, justify="right") for heading in headings),
        box=None,
        header_style="dim",
        padding=(0, 0, 0, spacing),
        pad_edge=False,
    )
    for row in rows:
        padding = " " * (name_width + 3 - row["dimension"].cell_len - row["score"].cell_len)
        table.add_row(row["dimension"] + padding + row["score"], *(row[heading] for heading in headings))
    return table_lines(table, width)


def _side_by_side(rows: Sequence[dict[str, Text]], headings: Sequence[str], width: int) -> list[Text]:
    """Return the table in two halves, or no lines if they do not fit."""
    half = len(rows) // 2
    for spacing in (2, 1):
        halves = (_dimension_table(part, headings, spacing, width) for part in (rows[:half], rows[half:]))
        lines = [Text("  " * spacing).join(pair) for pair in zip(*halves, strict=True)]
        if lines[0].cell_len <= width:
            return lines
    return []


def _dimension_lines(card: Scorecard, width: int) -> list[Text]:
    """Tabulate the dimensions' scores, in two halves side by side if they fit.

    If the halves fit only without their shares of good rows, a line says where to find those.
    """
    rows = [
        _dimension_row(
            dimension,
            score.tally,
            score.good_rows,
            f"{score.assets_covered}/{score.assets_applicable}" if score.assets_applicable else "n/a",
        )
        for dimension, score in card.dimensions.items()
    ]
    rows.append(_dimension_row("unclassified", card.unclassified, card.unclassified_good_rows, ""))
    shares = [card.unclassified_good_rows, *(score.good_rows for score in card.dimensions.values())]
    has_shares = any(share.percent is not None for share in shares)
    headings = ["good", "scored", "covered"] if has_shares else ["scored", "covered"]
    if lines := _side_by_side(rows, headings, width):
        return lines
    if has_shares and (lines := _side_by_side(rows, headings[1:], width)):
        project_share = line("good rows: ", phrases.good_rows_figure(card.good_rows) or "known only in part")
        return [*lines, with_margin_note(project_share, "--by dimension", width)]
    return _dimension_table(rows, headings, 2, width)


def _lowest_assets(card: Scorecard, width: int) -> list[Text]:
    """Return a line of the assets with issues, lowest score first, or no line if there are none."""
    with_issues = sorted(
        (asset_score for asset_score in card.assets if asset_score.tally.issues and asset_score.tally.scored),
        key=lambda asset_score: (asset_score.tally.score, asset_score.reach.rank),
    )
    if not with_issues:
        return []
    text, hint = line("lowest: "), "--by asset"
    for index, asset_score in enumerate(with_issues):
        tally = asset_score.tally
        mention = line(
            ", " if index else "",
            cut_middle(asset_score.asset.label, 32),
            " ",
            parts.score_span(tally),
            f" ({tally.undecided} not checked)" if tally.undecided else "",
        )
        if index and text.cell_len + mention.cell_len > width - len(hint) - 2:
            break
        text += mention
    return [with_margin_note(text, hint, width)]


def _change_lines(card: Scorecard, width: int) -> list[Text]:
    """Say what has changed since the last run, and name the check that changed the score most."""
    if card.change is None:
        return []
    states: Counter[str | None] = Counter(check.state for check in card.checks)
    counts = "".join(f", {states[state]:,} {state}" for state in ("new", "resolved") if states[state])
    if card.change.unfixed:
        counts += f", {len(card.change.unfixed):,} ended unfixed"
    summary = line(*parts.change_spans(card.change), counts)
    if not card.change.causes:
        return [cut_end(summary, width)]

    main_cause, *other_causes = card.change.causes
    transition = f": {phrases.cause_words(main_cause)}{words.and_more(len(other_causes))}"
    label = cut_middle(full_label(main_cause.check), max(20, width - 3 - len(transition)))
    return [
        with_margin_note(summary, "--show changes", width),
        cut_end(line("   ", label, transition), width),
    ]


def _unchecked_summary(card: Scorecard, width: int) -> list[Text]:
    """Count the gaps and the assets with no check, and give the main reason that some were not checked."""
    gaps = words.count(sum(len(asset_score.gaps) for asset_score in card.assets_with_gaps), "gap")
    unchecked_count = sum(asset_score.unchecked for asset_score in card.assets)
    summary = f"  {gaps}; {unchecked_count:,} of {gap_phrases.table_count_words(card)} with no check"
    lines = [with_margin_note(line(("Not checked", "bold"), summary), "--show gaps", width)]

    undecided = [check for check in card.checks if check.outcome.result in UNDECIDED]
    if not undecided:
        return lines
    # A check that could not run is the one to look at first.
    if errors := [check for check in undecided if check.outcome.result == "error"]:
        count_words = words.count(len(errors), "error")
        explanation = f": {phrases.target_words(card, errors[0])}: {errors[0].outcome.reason}"
    else:
        reasons = Counter(check.outcome.reason for check in undecided)
        reason, count = reasons.most_common(1)[0]
        count_words = words.count(count, "check")
        explanation = f": {reason}"
    text = line("   ", (count_words, parts.UNDECIDED_STYLE), explanation)
    hint = "--show unchecked"
    return [*lines, with_margin_note(cut_end(text, width - len(hint) - 2), hint, width)]


def _gap_line(asset_score: AssetScore, width: int, advice: str = "") -> Text:
    """Say what an asset lacks most, and what depends on it."""
    shortfall = gap_phrases.shortfall_words(asset_score) + advice
    reach = phrases.reach_words(asset_score.reach)
    room = width - len(f"   : {shortfall}")
    label = cut_middle(asset_score.asset.label, max(16, room - len(f"  {reach}"), min(room, 32)))
    return with_margin_note(line("   ", (label, "bold"), f": {shortfall}"), reach, width)


def _with_suggest_command(card: Scorecard, gap_lines: list[Text], spare_room: int, width: int) -> list[Text]:
    """Add the command that proposes checks for the first gaps. It may take the last gap's line."""
    kept_lines = gap_lines if spare_room > 0 else gap_lines[:-1]
    for count in range(len(kept_lines), 0, -1):
        command = gap_phrases.suggest_command(asset_score.asset for asset_score in card.first_gaps[:count])
        command_line = line("   ", (command, "dim"))
        if command_line.cell_len <= width:
            return [*kept_lines, command_line]
    return [
        _gap_line(asset_score, width, "; try dq suggest") for asset_score in card.first_gaps[:1]
    ] + gap_lines[1:]
