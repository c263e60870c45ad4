"""Builds the notes that dbt's docs site shows for each asset (model, source and so on), column and test.

An issue is a check that failed, warned or lost all its rows. A gap is a quality dimension without a check.
"""

from collections import defaultdict

from dq.model import words
from dq.model.records import Check, DocsSiteNotes
from dq.output.as_markdown import escape
from dq.output.gap_phrases import not_applicable_words, same_table_words
from dq.output.incident_phrases import asset_cautions, describe_with_waiver, waiver_words
from dq.output.phrases import good_rows_figure, result_words
from dq.scoring.problems import describe_result, label
from dq.scoring.scorecard import AssetScore, Scorecard

MAX_ISSUES_IN_META = 10
MAX_FINDING_LENGTH = 500


def build_notes(card: Scorecard) -> DocsSiteNotes:
    issues_by_asset: dict[str | None, list[str]] = defaultdict(list)
    for issue in card.issues:
        issues_by_asset[issue.check.asset].append(_describe_issue(card, issue.check))
    broken_build_meta = {build.id: {"not built": describe_with_waiver(card, build)} for build in card.broken}
    cautions = asset_cautions(card)

    asset_meta, column_meta = {}, {}
    # Source freshness has no test node to describe: such a check carries the id of its asset.
    descriptions = {
        check.id: _test_description(card, check) for check in card.checks if check.id != check.asset
    }
    for asset_score in card.assets:
        asset_id = asset_score.asset.id
        issues = issues_by_asset[asset_id]
        caution = cautions.get(asset_id)
        asset_meta[asset_id] = _asset_meta(card, asset_score, issues, caution) | broken_build_meta.get(
            asset_id, {}
        )
        column_meta[asset_id] = _column_meta(asset_score)
        descriptions[asset_id] = _asset_description([caution, *issues] if caution else issues)
    return DocsSiteNotes(assets=asset_meta, columns=column_meta, descriptions=descriptions)


def _describe_score(asset_score: AssetScore) -> str:
    tally = asset_score.tally
    if tally.score is None:
        if not asset_score.coverage.covered:
            return "NOT CHECKED: it has no check"
        if asset_score.table_checks and not asset_score.checks:
            return "no check of its own"
        return "NOT CHECKED: nothing was scored"
    undecided = f"; {tally.undecided:,} NOT CHECKED" if tally.undecided else ""
    return f"{tally.score} of 100, from {words.count(tally.scored, 'check')}{undecided}"


def _asset_meta(
    card: Scorecard, asset_score: AssetScore, issues: list[str], caution: str | None
) -> dict[str, str]:
    meta = {
        "score": _describe_score(asset_score) + (f"; {caution}" if caution else ""),
        "gaps": ", ".join(sorted(asset_score.coverage.missing)) or "none",
    }
    if share := good_rows_figure(asset_score.good_rows):
        meta["good rows"] = share
    if not_applicable := not_applicable_words(asset_score):
        meta["not applicable"] = not_applicable
    if same_table := same_table_words(card, asset_score):
        meta["table"] = same_table
    if times := [check.outcome.measured_at for check in asset_score.checks if check.outcome.measured_at]:
        first_day, last_day = f"{min(times):%Y-%m-%d}", f"{max(times):%Y-%m-%d}"
        meta["checked"] = first_day if first_day == last_day else f"{first_day} to {last_day}"
    # A count of 0 would be misleading if no check passed, warned or failed.
    has_verdict = asset_score.tally.checks > asset_score.tally.undecided
    issue_count = len(issues) + asset_score.same_table_issue_count
    meta["open issues"] = str(issue_count) if issue_count or has_verdict else "unknown"
    for number, issue in enumerate(issues[:MAX_ISSUES_IN_META], 1):
        meta[f"issue {number}"] = issue
    return meta


def _describe_issue(card: Scorecard, check: Check) -> str:
    name = " ".join([*check.columns, label(check)])
    result = result_words(check.outcome.result).upper()
    return f"{result} {check.severity}, {name}: {describe_with_waiver(card, check)}"


def _asset_description(notes: list[str]) -> str:
    """List the notes in Markdown. They are in meta too, but the site shows that on one scrolling line."""
    return "\n".join(f"- {escape(note, MAX_FINDING_LENGTH)}" for note in notes)


def _column_meta(asset_score: AssetScore) -> dict[str, dict[str, str]]:
    """Return the meta of each column, by the column's name in lower case."""
    checks_by_column: dict[str, list[Check]] = {column.lower(): [] for column in asset_score.asset.columns}
    for check in asset_score.table_checks:
        for column in check.columns:
            checks_by_column.setdefault(column.lower(), []).append(check)
    return {
        column: {"dimensions": _describe_dimensions(checks)} for column, checks in checks_by_column.items()
    }


def _describe_dimensions(checks: list[Check]) -> str:
    """List the dimensions that a column's checks cover, each with its result."""
    dimensions = dict.fromkeys(
        f"{check.dimension or 'unclassified'} ({result_words(check.outcome.result)})" for check in checks
    )
    return ", ".join(dimensions) or "none: it has no check"


def _test_description(card: Scorecard, check: Check) -> str:
    """List the check's dimension, severity and last result in Markdown."""
    outcome = check.outcome
    measured_at = f", {outcome.measured_at:%Y-%m-%d %H:%M} UTC" if outcome.measured_at else ""
    facts = [
        f"Dimension: {check.dimension or 'unclassified'}",
        f"Severity: {check.severity}" + ("" if check.scored else ", not scored"),
        f"Last result: **{result_words(outcome.result)}**{measured_at}",
    ]
    if check_finding := describe_result(check):
        facts.append(f"Finding: {escape(check_finding, MAX_FINDING_LENGTH)}")
    if waiver := waiver_words(card, check):
        facts.append(escape(waiver[0].upper() + waiver[1:], MAX_FINDING_LENGTH))
    if check.state == "ongoing":
        facts.append(f"An issue since {check.since:%Y-%m-%d}")
    return "\n".join(f"- {fact}" for fact in facts)
