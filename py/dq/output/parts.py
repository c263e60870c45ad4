"""The pieces that the terminal's views share."""

from datetime import UTC, datetime

from rich.cells import cell_len
from rich.text import Text

from dq import words
from dq.output.layout import Span, clip, fit, line, paragraph, spread
from dq.records import UNDECIDED, VERDICTS, Check, Result
from dq.score import handles, problems
from dq.score.coverage import Gap
from dq.score.lineage import Reach
from dq.score.scorecard import Scorecard
from dq.score.tally import Tally

UNDECIDED_STYLE = "magenta"
RESULT_STYLES: dict[Result, str] = {
    "passed": "green",
    "warning": "yellow",
    "failed": "red",
    **dict.fromkeys(UNDECIDED, UNDECIDED_STYLE),
}


def result_words(result: Result) -> str:
    return result.replace("_", " ")


def score_span(tally: Tally) -> Span:
    """Green only when every check ran and passed."""
    if tally.score is None:
        return "-", UNDECIDED_STYLE
    if tally.results["passed"] == tally.checks:
        return str(tally.score), "green"
    return str(tally.score), "red" if tally.score < 70 else "yellow"


def header(card: Scorecard, width: int) -> list[Text]:
    run, total = card.run, card.total
    score: list[Span | str] = [("nothing scored", f"bold {UNDECIDED_STYLE}")]
    if total.score is not None:
        score = ["score ", (str(total.score), "bold " + score_span(total)[1]), "/100"]
    coverage = "" if card.coverage_percent is None else f"  coverage {card.coverage_percent:g}%"
    title = line((fit(run.project, 24), "bold"), "  ", *score, coverage)
    when = f"dbt {run.command}" if run.command else "dbt"
    if run.at:
        hours = max(0.0, (datetime.now(UTC) - run.at).total_seconds() / 3600)
        when += f", {words.age(hours)} ago" if hours >= 1 / 60 else ", just now"

    decided = line(words.count(total.checks, "check") + ": ")
    decided += line(", ").join(
        line((f"{total.results[result]:,} {result}", RESULT_STYLES[result] if total.results[result] else ""))
        for result in VERDICTS
    )
    if total.kept_out:
        decided += line(f" ({total.kept_out:,} of them not scored)")
    kinds = ", ".join(
        f"{total.results[each]:,} {result_words(each)}" for each in UNDECIDED if total.results[each]
    )
    undecided = line((f"{total.undecided:,} NOT CHECKED", f"bold {UNDECIDED_STYLE}"), f" ({kinds})")
    if not total.undecided:
        undecided = line("0 not checked")
    counts = [decided + line(", ") + undecided]
    if counts[0].cell_len > width:
        counts = [clip(decided, width), clip(undecided, width)]

    notices = [f"Only {card.selection}", *card.notices] if card.selection else card.notices
    notes = [row for notice in notices for row in paragraph(notice, width, style="dim")]
    return [spread(title, when, width), *counts, *notes]


def place(card: Scorecard, check: Check) -> str:
    return handles.place(card.run, check) or "(no single asset)"


def check_title(card: Scorecard, check: Check, width: int, prefix: str = "") -> Text:
    result = check.outcome.result
    importance = check.severity if check.scored else "not scored"
    start = line(prefix, (result_words(result).upper(), f"bold {RESULT_STYLES[result]}"), f" {importance}  ")
    room = width - start.cell_len - 2
    label = problems.label(check)
    where = fit(place(card, check), max(room - cell_len(label), room // 2))
    return start + line((where, "bold"), "  ", fit(label, room - cell_len(where)))


def reach_words(reach: Reach, names: bool = False) -> str:
    parts = [words.count(reach.models, "model")] if reach.models else []
    if reach.exposures:
        listed = ", ".join(reach.exposure_names) + (
            ", ..." if reach.exposures > len(reach.exposure_names) else ""
        )
        parts.append(words.count(reach.exposures, "exposure") + (f" ({listed})" if names else ""))
    return "feeds " + (", ".join(parts) or "nothing")


def owner_words(owners: tuple[str, ...]) -> str:
    return ", ".join(owners) or "no owner"


def remedy_words(gap: Gap) -> str:
    return gap.test + (f" on {gap.column}" if gap.column else "")
