"""The scorecard as a pull-request comment."""

import re
from collections.abc import Sequence

from dq.model import words
from dq.model.records import UNDECIDED, Check
from dq.scoring.builds import build_problem
from dq.scoring.change import unfixed_words
from dq.scoring.gate.comparison import Comparison, Regression
from dq.scoring.gate.verdict import tally_words
from dq.scoring.problems import finding, full_label
from dq.scoring.scorecard import Scorecard

# GitHub takes 65,536 characters. Eight tables of this many bytes leave room for the rest.
TABLE_BYTES = 7_000
MOST_ROWS = 25

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$!{}]|(?<![^\W_])_|_(?![^\W_])")
# A word joiner after these keeps GitHub from making a mention, a reference, a link or an emoji.
_LINKING = re.compile(r"[@#]|:(?=\S)|(?i:www|gh)(?=[.-])")


def escape(text: str, length: int = 200) -> str:
    """Users' text, as plain text on one line. Entities work in every Markdown; backslashes do not."""
    text = _LINKING.sub("\\g<0>\u2060", words.printable(words.shorten(text, length)))
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)


def _table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[str]], folded: bool = False
) -> list[str]:
    if not rows:
        return []
    lines, size = [f"| {' | '.join(header)} |", "|" + "---|" * len(header)], 0
    for row in rows[:MOST_ROWS]:
        text = f"| {' | '.join(map(escape, row))} |"
        if (size := size + len(text.encode())) > TABLE_BYTES:
            break
        lines.append(text)
    if more := len(rows) - (len(lines) - 2):
        lines += ["", f"And {more:,} more. `dq report` shows all."]
    title += f" ({len(rows):,})"
    return (
        ["", f"<details><summary>{title}</summary>", "", *lines, "", "</details>"]
        if folded
        else ["", f"### {title}", "", *lines]
    )


def _checks(card: Scorecard, title: str, checks: Sequence[Check], folded: bool = False) -> list[str]:
    def row(check: Check) -> list[str]:
        result = check.outcome.result.replace("_", " ").upper()
        age = f" on {check.outcome.measured_at:%Y-%m-%d}" if check.carried else ""
        return [result + age, check.severity, full_label(card.run.define(check)), finding(check)]

    return _table(title, ["Result", "Severity", "Check", "Finding"], list(map(row, checks)), folded)


def _findings(card: Scorecard, title: str, findings: Sequence[Regression]) -> list[str]:
    rows = [(full_label(card.run.define(check)), text) for check, text in findings]
    return _table(title, ["Check", "Change"], rows)


def _change(card: Scorecard, baseline: Comparison | None) -> str:
    if baseline is None:
        since = f" Since the last run: {card.change.points:+}." if card.change and card.change.points else ""
        return f"No baseline was compared.{since}"
    when = f" of {baseline.at:%Y-%m-%d}" if baseline.at else ""
    score = "no score to compare"
    if baseline.before is not None and baseline.now is not None:
        score = (
            f"**{baseline.now - baseline.before:+}** ({baseline.before} to {baseline.now}{baseline.extent})"
        )
    counts = [words.count(len(baseline.new_issues), "new issue"), f"{len(baseline.resolved):,} resolved"]
    counts.append(words.count(len(baseline.new_gaps), "new gap"))
    for findings, noun, change in (
        (baseline.grown, "known issue", "grown"),
        (baseline.removed, "check", "removed"),
        (baseline.loosened, "check", "loosened"),
    ):
        counts += [f"{words.count(len(findings), noun)} {change}"] * bool(findings)
    return f"Against the baseline{when}: {score}, {', '.join(counts)}."


def to_markdown(card: Scorecard, baseline: Comparison | None) -> str:
    score, *rest = tally_words(card)
    coverage = [] if card.coverage_percent is None else [f"coverage {card.coverage_percent:g}%"]
    lines = [
        f"## Data quality of {escape(card.run.project, 60)}: {score}",
        "",
        escape(", ".join([f"{card.total.results['passed']:,} passed", *rest, *coverage]), 400) + ".",
        "",
        _change(card, baseline),
    ]
    lines += [line for doubt in card.run.doubts for line in ("", f"**{escape(doubt)}**")]
    lines += _table("Not built", ["Problem"], [[build_problem(build)] for build in card.broken])
    issues = [issue.check for issue in card.issues]
    if baseline:
        new = {check.id for check in baseline.new_issues}
        gaps = [(card.run.assets[gap.asset].label, gap.dimension, gap.test) for gap in baseline.new_gaps]
        lines += _checks(card, "New issues", baseline.new_issues)
        lines += _findings(card, "Known issues that grew", baseline.grown)
        lines += _findings(card, "Removed or loosened checks", [*baseline.removed, *baseline.loosened])
        lines += _table("New gaps", ["Asset", "Dimension", "Add"], gaps)
        lines += _checks(card, "Resolved", baseline.resolved, folded=True)
        lines += _checks(
            card, "Known issues", [check for check in issues if check.id not in new], folded=True
        )
    else:
        lines += _checks(card, "Fix first", issues)
        rows = [(full_label(cause.check), unfixed_words(cause)) for cause in card.unfixed]
        lines += _table("Ended without a fix", ["Check", "Change"], rows)
    undecided = [check for result in UNDECIDED for check in card.checks if check.status == result]
    lines += _checks(card, "Not checked", undecided, folded=not card.total.results["error"])

    dimensions = [
        (
            name,
            "none" if each.tally.score is None else str(each.tally.score),
            f"{each.tally.scored} of {each.tally.checks}",
            f"{each.assets_covered} of {each.assets_applicable}",
        )
        for name, each in card.dimensions.items()
    ]
    lines += _table(
        "Dimensions", ["Dimension", "Score", "Checks scored", "Assets covered"], dimensions, folded=True
    )
    notices = [*(baseline.notices if baseline else ()), *card.mild_notices]
    lines += [line for notice in notices[:5] for line in ("", f"Note: {escape(notice)}")]
    return "\n".join(lines) + "\n"
