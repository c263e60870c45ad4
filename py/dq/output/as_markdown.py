"""Writes the scorecard as Markdown, for a comment on a pull request.

An issue is a check that warned or failed, or whose table has lost its rows. A gap is a dimension, such as
uniqueness, in which an asset has no check. A baseline is a saved scorecard to compare with.
"""

import re
from collections.abc import Sequence

from dq.model import words
from dq.model.records import UNDECIDED, Check
from dq.output import incident_phrases
from dq.output.incident_phrases import waiver_words
from dq.output.phrases import good_rows_figure, result_words
from dq.scoring.builds import describe_broken_build
from dq.scoring.change import describe_unfixed
from dq.scoring.gate.comparison import BaselineComparison, Regression
from dq.scoring.gate.verdict import summary_phrases
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_result, full_label
from dq.scoring.scorecard import Scorecard

# A comment on GitHub holds 65,536 characters. Up to eight of the tables can be long, and eight of this size
# leave room for the rest.
MAX_TABLE_BYTES = 7_000
MAX_TABLE_ROWS = 25
MAX_NOTICES = 5
# The heading of a last column that a table has only if a row fills it.
_WAIVER = "Waiver"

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
    if headings[-1] == _WAIVER and not any(row[-1] for row in rows):
        headings, rows = headings[:-1], [row[:-1] for row in rows]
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


def _check_row(card: Scorecard, check: Check) -> list[str]:
    result = result_words(check.status).upper()
    if check.carried:
        # The result is from an earlier run.
        result += f" on {check.outcome.measured_at:%Y-%m-%d}"
    label = full_label(card.run.definition_of(check))
    return [result, check.severity, label, describe_result(check), waiver_words(card, check)]


def _check_table(card: Scorecard, title: str, checks: Sequence[Check], collapsed: bool = False) -> list[str]:
    rows = [_check_row(card, check) for check in checks]
    return _table(title, ["Result", "Severity", "Check", "Finding", _WAIVER], rows, collapsed)


def _incident_row(card: Scorecard, incident: Incident) -> list[str]:
    if check := incident_phrases.lone_check(incident):
        *cells, _ = _check_row(card, check)
    else:
        extent = incident_phrases.extent_words(card, incident)
        cells = [
            incident_phrases.status_word(card, incident).upper(),
            incident.severity,
            incident.title + (f" ({extent})" if extent else ""),
            incident_phrases.finding_words(card, incident),
        ]
    facts = "; ".join(incident_phrases.fact_phrases(card, incident))
    return [*cells, facts, incident_phrases.incident_waiver_words(card, incident)]


def _incident_tables(card: Scorecard) -> list[str]:
    """Return the incidents to fix, the issues that they group, and the waived issues."""
    incidents = incident_phrases.unwaived_incidents(card)
    headings = ["Result", "Severity", "Incident", "Finding", "Context", _WAIVER]
    fix_first = _table("Fix first", headings, [_incident_row(card, incident) for incident in incidents])
    if card.incidents and not incidents:
        fix_first = ["", "### Fix first", "", incident_phrases.all_waived_words(card) + "."]
    grouped_issues = [
        check
        for incident in incidents
        if not incident_phrases.lone_check(incident)
        for check in incident.checks
        if check.id not in card.waivers.holding
    ]
    waived_issues = [issue.check for issue in card.issues if issue.check.id in card.waivers.holding]
    return [
        *fix_first,
        *_check_table(card, "Issues that were grouped", grouped_issues, collapsed=True),
        *_check_table(card, "Waived", waived_issues),
    ]


def _regression_table(card: Scorecard, title: str, regressions: Sequence[Regression]) -> list[str]:
    rows = [
        (full_label(card.run.definition_of(check)), change, waiver_words(card, check))
        for check, change in regressions
    ]
    return _table(title, ["Check", "Change", _WAIVER], rows)


def _dimension_table(card: Scorecard) -> list[str]:
    rows = [
        (
            dimension,
            "none" if score.tally.score is None else str(score.tally.score),
            good_rows_figure(score.good_rows) or "unknown",
            f"{score.tally.scored} of {score.tally.checks}",
            f"{score.assets_covered} of {score.assets_applicable}",
        )
        for dimension, score in card.dimensions.items()
    ]
    headings = ["Dimension", "Score", "Good rows", "Checks scored", "Assets covered"]
    return _table("Dimensions", headings, rows, collapsed=True)


def _issue_tables(card: Scorecard, comparison: BaselineComparison | None) -> list[str]:
    """Return the tables of issues. With a baseline, what has become worse comes first."""
    if comparison is None:
        unfixed = [(full_label(cause.check), describe_unfixed(cause)) for cause in card.unfixed]
        return [
            *_incident_tables(card),
            *_table("Ended without a fix", ["Check", "Change"], unfixed),
        ]
    new_ids = {check.id for check in comparison.new_issues}
    known_issues = [issue.check for issue in card.issues if issue.check.id not in new_ids]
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
    if share := good_rows_figure(card.good_rows):
        counts.append(f"good rows {share}")
    lines = [
        f"## Data quality of {escape(card.run.project, 60)}: {score}",
        "",
        escape(", ".join(counts), 400) + ".",
        "",
        _change_sentence(card, comparison),
    ]
    for alert in card.run.out_of_date_alerts:
        lines += ["", f"**{escape(alert)}**"]
    if caution := incident_phrases.unselected_incident_words(card):
        lines += ["", escape(caution) + "."]
    broken = [(describe_broken_build(build), waiver_words(card, build)) for build in card.broken]
    lines += _table("Not built", ["Problem", _WAIVER], broken)
    lines += _issue_tables(card, comparison)
    undecided = [check for result in UNDECIDED for check in card.checks if check.status == result]
    lines += _check_table(card, "Not checked", undecided, collapsed=not card.total.results["error"])
    lines += _dimension_table(card)
    notices = [*(comparison.notices if comparison else ()), *card.non_alert_notices]
    for notice in notices[:MAX_NOTICES]:
        lines += ["", f"Note: {escape(notice)}"]
    return "\n".join(lines) + "\n"
