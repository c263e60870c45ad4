"""Writes the scorecard as Markdown, for a comment on a pull request.

An issue is a check that warned or failed, or whose table has lost its rows. A gap is a dimension, such as
uniqueness, in which an asset has no check. A baseline is a saved scorecard to compare with.
"""

import re
from collections.abc import Sequence

from dq.model import words
from dq.model.records import UNDECIDED, Check
from dq.output.phrases import result_words
from dq.scoring.builds import describe_broken_build
from dq.scoring.change import describe_unfixed
from dq.scoring.gate.comparison import BaselineComparison, Regression
from dq.scoring.gate.verdict import summary_phrases
from dq.scoring.problems import describe_result, full_label
from dq.scoring.scorecard import Scorecard

# A comment on GitHub holds 65,536 characters. Up to eight of the tables can be long, and eight of this size
# leave room for the rest.
MAX_TABLE_BYTES = 7_000
MAX_TABLE_ROWS = 25
MAX_NOTICES = 5

# These characters can start Markdown or HTML. An underscore between two letters or digits cannot.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$!{}]|(?<![^\W_])_|_(?![^\W_])")
# An invisible character (U+2060) after these keeps GitHub from making a mention, reference, link or emoji.
_LINK_TRIGGERS = re.compile(r"[@#]|:(?=\S)|(?i:www|gh)(?=[.-])")


def escape(text: str, length: int = 200) -> str:
    """Return users' text, cut to `length`, as Markdown that renders as that text on one line.

    It uses HTML entities, which work in every dialect of Markdown, whereas backslashes do not.
    """
    text = _LINK_TRIGGERS.sub("\\g<0>\u2060", words.printable(words.shorten(text, length)))
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)


def _table(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[str]], collapsed: bool = False
) -> list[str]:
    """Return a titled table of as many rows as fit, or no lines if there are no rows."""
    if not rows:
        return []
    row_lines = []
    byte_count = 0
    for row in rows[:MAX_TABLE_ROWS]:
        row_line = f"| {' | '.join(map(escape, row))} |"
        byte_count += len(row_line.encode())
        if byte_count > MAX_TABLE_BYTES:
            break
        row_lines.append(row_line)
    lines = [f"| {' | '.join(headings)} |", "|" + "---|" * len(headings), *row_lines]
    if omitted_count := len(rows) - len(row_lines):
        lines += ["", f"And {omitted_count:,} more. `dq report` shows all."]
    title += f" ({len(rows):,})"
    if collapsed:
        return ["", f"<details><summary>{title}</summary>", "", *lines, "", "</details>"]
    return ["", f"### {title}", "", *lines]


def _check_table(card: Scorecard, title: str, checks: Sequence[Check], collapsed: bool = False) -> list[str]:
    def row(check: Check) -> list[str]:
        result = result_words(check.outcome.result).upper()
        if check.carried:
            # The result is from an earlier run.
            result += f" on {check.outcome.measured_at:%Y-%m-%d}"
        return [result, check.severity, full_label(card.run.definition_of(check)), describe_result(check)]

    return _table(title, ["Result", "Severity", "Check", "Finding"], list(map(row, checks)), collapsed)


def _regression_table(card: Scorecard, title: str, regressions: Sequence[Regression]) -> list[str]:
    rows = [(full_label(card.run.definition_of(check)), change) for check, change in regressions]
    return _table(title, ["Check", "Change"], rows)


def _dimension_table(card: Scorecard) -> list[str]:
    rows = [
        (
            dimension,
            "none" if score.tally.score is None else str(score.tally.score),
            f"{score.tally.scored} of {score.tally.checks}",
            f"{score.assets_covered} of {score.assets_applicable}",
        )
        for dimension, score in card.dimensions.items()
    ]
    return _table(
        "Dimensions", ["Dimension", "Score", "Checks scored", "Assets covered"], rows, collapsed=True
    )


def _issue_tables(card: Scorecard, comparison: BaselineComparison | None) -> list[str]:
    """Return the tables of issues. With a baseline, what has become worse comes first."""
    issues = [issue.check for issue in card.issues]
    if comparison is None:
        unfixed = [(full_label(cause.check), describe_unfixed(cause)) for cause in card.unfixed]
        return [
            *_check_table(card, "Fix first", issues),
            *_table("Ended without a fix", ["Check", "Change"], unfixed),
        ]
    new_ids = {check.id for check in comparison.new_issues}
    known_issues = [check for check in issues if check.id not in new_ids]
    new_gaps = [(card.run.assets[gap.asset].label, gap.dimension, gap.test) for gap in comparison.new_gaps]
    return [
        *_check_table(card, "New issues", comparison.new_issues),
        *_regression_table(card, "Known issues that grew", comparison.grown),
        *_regression_table(card, "Removed or loosened checks", [*comparison.removed, *comparison.loosened]),
        *_table("New gaps", ["Asset", "Dimension", "Add"], new_gaps),
        *_check_table(card, "Resolved", comparison.resolved, collapsed=True),
        *_check_table(card, "Known issues", known_issues, collapsed=True),
    ]


def _change_sentence(card: Scorecard, comparison: BaselineComparison | None) -> str:
    if comparison is None:
        sentence = "No baseline was compared."
        if card.change and card.change.points:
            sentence += f" Since the last run: {card.change.points:+}."
        return sentence
    baseline_date = f" of {comparison.at:%Y-%m-%d}" if comparison.at else ""
    score = "no score to compare"
    if comparison.old_score is not None and comparison.new_score is not None:
        points = comparison.new_score - comparison.old_score
        score = f"**{points:+}** ({comparison.old_score} to {comparison.new_score}{comparison.partial_note})"
    counts = [
        words.count(len(comparison.new_issues), "new issue"),
        f"{len(comparison.resolved):,} resolved",
        words.count(len(comparison.new_gaps), "new gap"),
    ]
    for regressions, noun, change in (
        (comparison.grown, "known issue", "grown"),
        (comparison.removed, "check", "removed"),
        (comparison.loosened, "check", "loosened"),
    ):
        if regressions:
            counts.append(f"{words.count(len(regressions), noun)} {change}")
    return f"Against the baseline{baseline_date}: {score}, {', '.join(counts)}."


def to_markdown(card: Scorecard, comparison: BaselineComparison | None) -> str:
    score, *other_counts = summary_phrases(card)
    counts = [f"{card.total.results['passed']:,} passed", *other_counts]
    if card.coverage_percent is not None:
        counts.append(f"coverage {card.coverage_percent:g}%")
    lines = [
        f"## Data quality of {escape(card.run.project, 60)}: {score}",
        "",
        escape(", ".join(counts), 400) + ".",
        "",
        _change_sentence(card, comparison),
    ]
    for alert in card.run.out_of_date_alerts:
        lines += ["", f"**{escape(alert)}**"]
    lines += _table("Not built", ["Problem"], [[describe_broken_build(build)] for build in card.broken])
    lines += _issue_tables(card, comparison)
    undecided = [check for result in UNDECIDED for check in card.checks if check.status == result]
    lines += _check_table(card, "Not checked", undecided, collapsed=not card.total.results["error"])
    lines += _dimension_table(card)
    notices = [*(comparison.notices if comparison else ()), *card.non_alert_notices]
    for notice in notices[:MAX_NOTICES]:
        lines += ["", f"Note: {escape(notice)}"]
    return "\n".join(lines) + "\n"
