"""What the docs site says of each asset, column and test."""

from collections import defaultdict

from dq.model import words
from dq.model.records import Check, Notes
from dq.output.as_markdown import escape
from dq.scoring.builds import build_problem
from dq.scoring.problems import finding, label
from dq.scoring.scorecard import AssetScore, Scorecard

MOST_ISSUES = 10


def notes_on(card: Scorecard) -> Notes:
    issues: dict[str | None, list[Check]] = defaultdict(list)
    for issue in card.issues:
        issues[issue.check.asset].append(issue.check)
    broken = {build.id: {"not built": build_problem(build)} for build in card.broken}
    return Notes(
        assets={
            each.asset.id: _asset(each, issues[each.asset.id]) | broken.get(each.asset.id, {})
            for each in card.assets
        },
        columns={each.asset.id: _columns(each) for each in card.assets},
        descriptions={check.id: _test(check) for check in card.checks if check.id != check.asset}
        | {each.asset.id: _issues(issues[each.asset.id]) for each in card.assets},
    )


def _result(check: Check) -> str:
    return check.outcome.result.replace("_", " ")


def _asset(scored: AssetScore, issues: list[Check]) -> dict[str, str]:
    tally = scored.tally
    score = "NOT CHECKED: it has no check" if scored.unchecked else "NOT CHECKED: nothing was scored"
    if tally.score is not None:
        score = f"{tally.score} of 100, from {words.count(tally.scored, 'check')}"
        score += f"; {tally.undecided:,} NOT CHECKED" if tally.undecided else ""
    notes = {"score": score, "gaps": ", ".join(sorted(gap.dimension for gap in scored.gaps)) or "none"}
    if times := [at for check in scored.checks if (at := check.outcome.measured_at)]:
        days = dict.fromkeys(f"{each:%Y-%m-%d}" for each in (min(times), max(times)))
        notes["checked"] = " to ".join(days)
    notes["open issues"] = str(len(issues)) if issues or tally.checks > tally.undecided else "unknown"
    for number, check in enumerate(issues[:MOST_ISSUES], 1):
        notes[f"issue {number}"] = _issue(check)
    return notes


def _issue(check: Check) -> str:
    what = " ".join([*check.columns, label(check)])
    return f"{_result(check).upper()} {check.severity}, {what}: {finding(check)}"


def _issues(issues: list[Check]) -> str:
    """Markdown. The site sets meta on one line, which scrolls, so this is where they are easy to read."""
    return "\n".join(f"- {escape(_issue(check), 500)}" for check in issues)


def _columns(scored: AssetScore) -> dict[str, dict[str, str]]:
    """By the column's name in lower case."""
    found: dict[str, list[Check]] = {name.lower(): [] for name in scored.asset.columns}
    for check in scored.checks:
        for name in check.columns:
            found.setdefault(name.lower(), []).append(check)
    return {
        name: {
            "dimensions": ", ".join(
                dict.fromkeys(f"{each.dimension or 'unclassified'} ({_result(each)})" for each in checks)
            )
            or "none: it has no check"
        }
        for name, checks in found.items()
    }


def _test(check: Check) -> str:
    """Markdown."""
    at = check.outcome.measured_at
    when = f", {at:%Y-%m-%d %H:%M} UTC" if at else ""
    lines = [
        f"Dimension: {check.dimension or 'unclassified'}",
        f"Severity: {check.severity}" + ("" if check.scored else ", not scored"),
        f"Last result: **{_result(check)}**{when}",
        *([f"Finding: {escape(found, 500)}"] if (found := finding(check)) else []),
        *([f"An issue since {check.since:%Y-%m-%d}"] if check.state == "ongoing" else []),
    ]
    return "\n".join(f"- {line}" for line in lines)
