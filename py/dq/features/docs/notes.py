"""Builds the notes that dbt's docs site shows on its front page, and for each table, column and test."""

from dq.dbt.artifacts.docs_site import DocsSiteNotes
from dq.features.docs.overview import front_page, tables_page
from dq.features.docs.site_text import MAX_NOTE_LENGTH
from dq.features.docs.tables import NO_CHECK, PACKAGE_TABLE_NOTES, TableDescriber
from dq.model.records import Check
from dq.output.as_markdown import escape
from dq.output.incident_phrases import waiver_words
from dq.output.phrases import result_words
from dq.scoring.problems import describe_result
from dq.scoring.scorecard import AssetScore, Scorecard


def build_notes(card: Scorecard) -> DocsSiteNotes:
    describer = TableDescriber(card)
    asset_notes = {asset_score.asset.id: describer.notes(asset_score) for asset_score in card.assets}
    return DocsSiteNotes(
        front_page=front_page(card, describer),
        tables_page=tables_page(card, describer, asset_notes),
        assets=asset_notes,
        package_table=PACKAGE_TABLE_NOTES,
        columns={asset_score.asset.id: _column_meta(asset_score) for asset_score in card.assets},
        # Source freshness has no test node to describe: such a check carries the id of its asset.
        tests={check.id: _test_description(card, check) for check in card.checks if check.id != check.asset},
    )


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
        f"{check.dimension or 'unclassified'}: {result_words(check.status)}" for check in checks
    )
    return "; ".join(dimensions) or NO_CHECK


def _test_description(card: Scorecard, check: Check) -> str:
    """List the check's dimension, severity and last result in Markdown. No list of the site shows it."""
    outcome = check.outcome
    measured_at = f", {outcome.measured_at:%Y-%m-%d %H:%M} UTC" if outcome.measured_at else ""
    facts = [
        f"Dimension: {check.dimension or 'unclassified'}",
        f"Severity: {check.severity}" + ("" if check.scored else ", not scored"),
        f"Last result: **{result_words(check.status)}**{measured_at}",
    ]
    if check_finding := describe_result(check):
        facts.append(f"Finding: {escape(check_finding, MAX_NOTE_LENGTH)}")
    if waiver := waiver_words(card, check):
        facts.append(escape(waiver[0].upper() + waiver[1:], MAX_NOTE_LENGTH))
    if check.state == "ongoing":
        facts.append(f"An issue since {check.since:%Y-%m-%d}")
    return "\n".join(f"- {fact}" for fact in facts)
