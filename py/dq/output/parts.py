"""The pieces that the terminal's views share."""

from datetime import UTC, datetime

from rich.cells import cell_len
from rich.text import Text

from dq.model import words
from dq.model.records import UNDECIDED, VERDICTS, Check, Definition, Result, Status
from dq.output.layout import Span, clip, fit, line, paragraph, spread
from dq.scoring import handles, problems
from dq.scoring.change import Cause, ScoreChange
from dq.scoring.coverage import Gap
from dq.scoring.graph import Reach
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally

UNDECIDED_STYLE = "magenta"
RESULT_STYLES: dict[Result, str] = {
    "passed": "green",
    "warning": "yellow",
    "failed": "red",
    **dict.fromkeys(UNDECIDED, UNDECIDED_STYLE),
}


def result_words(result: Status) -> str:
    return result.replace("_", " ")


def score_span(tally: Tally) -> Span:
    """Green only when every check ran and passed."""
    if tally.score is None:
        return "-", UNDECIDED_STYLE
    if tally.results["passed"] == tally.checks:
        return str(tally.score), "green"
    return str(tally.score), "red" if tally.score < 70 else "yellow"


def count_spans(tally: Tally) -> list[Span]:
    """Passed, warning, failed and not checked."""
    counts = [(tally.results[result], RESULT_STYLES[result]) for result in VERDICTS]
    return [
        (f"{amount:,}", style if amount else "dim")
        for amount, style in [*counts, (tally.undecided, UNDECIDED_STYLE)]
    ]


def ago(at: datetime) -> str:
    hours = (datetime.now(UTC) - at).total_seconds() / 3600
    return f"{words.age(hours)} ago" if hours >= 1 / 60 else "just now"


def header(card: Scorecard, width: int) -> list[Text]:
    run, total = card.run, card.total
    score: list[Span | str] = [("nothing scored", f"bold {UNDECIDED_STYLE}")]
    if total.score is not None:
        style = score_span(total)[1]
        style = "yellow" if card.alerts and style == "green" else style
        score = ["score ", (str(total.score), f"bold {style}"), "/100"]
    coverage = "" if card.coverage_percent is None else f"  coverage {card.coverage_percent:g}%"
    title = line((fit(run.project, 24), "bold"), "  ", *score, coverage)
    when = f"dbt {run.command}" if run.command else "dbt"
    if run.at:
        when += f", {ago(run.at)}"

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

    alerts = [row for alert in card.alerts for row in paragraph(alert, width, style="bold red")]
    notices = [*[f"Only {card.selection}"] * bool(card.selection), *card.mild_notices]
    if carried := [at for check in card.checks if check.carried and (at := check.outcome.measured_at)]:
        notices.append(
            f"From earlier runs: {words.count(len(carried), 'result')}, the oldest {ago(min(carried))}."
        )
    notes = [row for notice in notices for row in paragraph(notice, width, style="dim")]
    return [spread(title, when, width), *counts, *alerts, *notes]


def place(card: Scorecard, check: Check) -> str:
    return handles.place(card.run, check) or "(no single asset)"


def check_title(card: Scorecard, check: Check, width: int, prefix: str = "") -> Text:
    result = check.outcome.result
    style = RESULT_STYLES["failed" if check.emptied else result]
    start = line(prefix, (result_words(result).upper(), f"bold {style}"), f" {_importance(check)}  ")
    room = width - start.cell_len - 2
    label = problems.label(check)
    where = fit(place(card, check), max(room - cell_len(label), room // 2))
    return start + line((where, "bold"), "  ", fit(label, room - cell_len(where)))


def dated(card: Scorecard, check: Check) -> list[str]:
    """Since when it is an issue, and the age of a result from an earlier run."""
    state = f"since {check.since:%Y-%m-%d}" if check.state == "ongoing" else check.state
    at = check.outcome.measured_at if check.carried else None
    # With no run before it, nothing says that an issue is new.
    return list(filter(None, [state if card.change else None, f"ran {ago(at)}" if at else None]))


def cause_words(cause: Cause) -> str:
    was, now = (result and result_words(result) for result in (cause.result_before, cause.result))
    if cause.check_before is None or now is None:
        return f"added, {now}" if now else f"removed, was {was}"
    if cause.loosening:
        return f"{was} to {now}, as it was loosened"
    steps = [(was, now), (_importance(cause.check_before), _importance(cause.check))]
    return "; ".join(f"{one} to {other}" for one, other in steps if one != other)


def _importance(check: Check | Definition) -> str:
    return check.severity if check.scored else "not scored"


def change_words(change: ScoreChange) -> list[Span | str]:
    start = f"Since the last run, {ago(change.invocation.at)}: "
    if change.points is None:
        return [
            start,
            "it scored nothing" if change.before.score is None else f"it scored {change.before.score}",
        ]
    if change.points == 0:
        return [start, "the same score"]
    return [start, (f"{change.points:+}", "bold red" if change.points < 0 else "bold green")]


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
