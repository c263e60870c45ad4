"""The styled pieces that the terminal's views share: the header, scores, counts and a check's title.

A Span is a text with its style. A Tally is the score and the counts of a set of checks. A check is
"undecided" if it neither passed, warned nor failed. Readers know that as "not checked".
"""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from dq.model import words
from dq.model.records import UNDECIDED, VERDICTS, Check, Result
from dq.output import phrases
from dq.output.margins import cut_end, paragraph, with_margin_note
from dq.output.safe_text import BLANK, Span, cut_middle, line
from dq.scoring import problems
from dq.scoring.change import ScoreChange
from dq.scoring.good_rows import GoodRows
from dq.scoring.paused import rule_labels
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally

UNDECIDED_STYLE = "magenta"
WAIVER_STYLE = "cyan"
# For an asset that may be worse than its score, because of an incident.
CAUTION_STYLE = "yellow"
RESULT_STYLES: dict[Result, str] = {
    "passed": "green",
    "warning": "yellow",
    "failed": "red",
    **dict.fromkeys(UNDECIDED, UNDECIDED_STYLE),
}
RED_BELOW_SCORE = 70


def score_style(tally: Tally) -> str:
    """Return the colour of a score, which is green only when every check ran and passed."""
    if tally.score is None:
        return UNDECIDED_STYLE
    if tally.results["passed"] == tally.checks:
        return "green"
    return "red" if tally.score < RED_BELOW_SCORE else "yellow"


def score_span(tally: Tally, is_in_doubt: bool = False) -> Span:
    """Return a score and its colour. A score that is in doubt is never green."""
    style = score_style(tally)
    if is_in_doubt and style == "green":
        style = CAUTION_STYLE
    return "-" if tally.score is None else str(tally.score), style


def good_rows_span(share: GoodRows) -> Span:
    """Return a share of good rows. It has no colour, because only a check's thresholds say what is enough."""
    return phrases.good_rows_figure(share, at_most="<=") or "-", ""


def count_spans(tally: Tally) -> list[Span]:
    """Return the numbers of checks that passed, warned, failed and were not checked."""
    counts = [(tally.results[result], RESULT_STYLES[result]) for result in VERDICTS]
    counts.append((tally.undecided, UNDECIDED_STYLE))
    return [(f"{count:,}", style if count else "dim") for count, style in counts]


def change_spans(change: ScoreChange) -> list[Span | str]:
    """Say how the score has changed since the last run."""
    opening = f"Since the last run, {phrases.time_ago(change.invocation.at)}: "
    if change.points is None:
        score_before = "nothing" if change.before.score is None else change.before.score
        return [opening, f"it scored {score_before}"]
    if change.points == 0:
        return [opening, "the same score"]
    return [opening, (f"{change.points:+}", "bold red" if change.points < 0 else "bold green")]


def check_title(card: Scorecard, check: Check, width: int, prefix: str = "") -> Text:
    """Return one line with the check's result, severity, asset and label."""
    # A check whose table has lost all its rows counts as a failure.
    style = RESULT_STYLES["failed" if check.emptied else check.outcome.result]
    result_span = (phrases.result_words(check.status).upper(), f"bold {style}")
    opening = line(prefix, result_span, f" {phrases.severity_words(check)}  ")
    room = width - opening.cell_len - 2
    label = problems.label(check)
    asset_and_column = cut_middle(phrases.target_words(card, check), max(room - cell_len(label), room // 2))
    return opening + line(
        (asset_and_column, "bold"), "  ", cut_middle(label, room - cell_len(asset_and_column))
    )


def heading(title: str, note: str, width: int) -> Iterator[Text]:
    yield BLANK
    yield line((title, "bold"))
    yield from paragraph(note, width, style="dim")


def header(card: Scorecard, width: int) -> list[Text]:
    """Return the lines above every view: the score, the counts of results, the alerts and the notices."""
    lines = [_score_line(card, width), *_count_lines(card.total, len(rule_labels(card.paused)), width)]
    for alert in card.alerts:
        lines += paragraph(alert, width, style="bold red")

    for notice in [*phrases.selection_and_non_alert_notices(card), *phrases.carried_notices(card)]:
        lines += paragraph(notice, width, style="dim")
    return lines


def _score_line(card: Scorecard, width: int) -> Text:
    run = card.run
    score: list[Span | str] = [("nothing scored", f"bold {UNDECIDED_STYLE}")]
    if card.total.score is not None:
        is_in_doubt = bool(card.alerts) or any(asset_score.fed_by.count for asset_score in card.assets)
        figure, style = score_span(card.total, is_in_doubt)
        score = ["score ", (figure, f"bold {style}"), "/100"]
    coverage = "" if card.coverage_percent is None else f"  coverage {card.coverage_percent:g}%"
    invocation = f"dbt {run.command}" if run.command else "dbt"
    if run.at:
        invocation += f", {phrases.time_ago(run.at)}"
    title = line((cut_middle(run.project, 24), "bold"), "  ", *score, coverage)
    return with_margin_note(title, invocation, width)


def _count_lines(total: Tally, paused_rule_count: int, width: int) -> list[Text]:
    """Count the checks by their results. Those that were not checked get a second line if they need it."""
    counts = total.results
    decided = line(words.count(total.checks, "check") + ": ")
    decided += line(", ").join(
        line((f"{counts[result]:,} {result}", RESULT_STYLES[result] if counts[result] else ""))
        for result in VERDICTS
    )
    if total.kept_out:
        decided += line(f" ({total.kept_out:,} of them not scored)")

    undecided = line("0 not checked")
    if total.undecided:
        undecided = line((f"{total.undecided:,} NOT CHECKED", f"bold {UNDECIDED_STYLE}"))
    if breakdown := phrases.not_checked_breakdown(counts):
        undecided += line(f" ({breakdown})")
    if paused_rule_count:
        undecided += line(
            ", ", (f"{words.count(paused_rule_count, 'rule')} PAUSED", f"bold {UNDECIDED_STYLE}")
        )

    one_line = decided + line(", ") + undecided
    return [one_line] if one_line.cell_len <= width else [cut_end(decided, width), cut_end(undecided, width)]
