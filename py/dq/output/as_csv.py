"""Writes the scorecard as CSV. The file holds one table, which --show or --by chooses.

`Scorecard` in scoring/scorecard.py explains its parts. docs/formats.md describes the columns.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from dq.config.waivers import Waiver
from dq.model.records import DIMENSIONS, RESULTS, UNDECIDED, Check, result_of_status
from dq.output import gap_phrases, incident_phrases
from dq.output.matrix import matrix_row
from dq.scoring.gap_order import FIRST_TABLE_COUNT, first_dimensions
from dq.scoring.good_rows import GOOD_ROWS_KEYS, good_rows_percent
from dq.scoring.problems import describe_limit, describe_problem
from dq.scoring.scorecard import Scorecard
from dq.scoring.slices import Slice, slices
from dq.scoring.tally import Tally

# A Tally is the score of a set of checks, and their number for each result.
TALLY_HEADINGS = ("score", "checks", "scored", *RESULTS)
_GROUP_HEADINGS = ("label", *TALLY_HEADINGS, *GOOD_ROWS_KEYS)
_WAIVER_HEADINGS = ("waiver_reason", "waiver_expires", "waiver_lapsed")

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")

CsvRows = Iterator[Sequence[object]]


def write_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_safe_cell(cell) for cell in row] for row in rows)
    return buffer.getvalue()


def tally_cells(tally: Tally) -> tuple[int | None, ...]:
    """Return the cells that go under TALLY_HEADINGS."""
    return (tally.score, tally.checks, tally.scored, *tally.results.values())


def _safe_cell(cell: object) -> object:
    """Format a cell. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(cell, str) and (cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in ("\t", "\r")):
        return cell if _NEGATIVE_NUMBER.fullmatch(cell) else "'" + cell
    if isinstance(cell, datetime):
        return cell.isoformat()
    return str(cell).lower() if isinstance(cell, bool) else cell


def to_csv(card: Scorecard, show: str | None, by: str | None) -> str:
    if by:
        return write_csv(asset_rows(card) if by == "asset" else _group_rows(card, by))
    if show == "incidents":
        return write_csv(incident_rows(card))
    if show == "gaps":
        return write_csv(gap_rows(card))
    if show == "changes":
        return write_csv(_change_rows(card))
    if show == "coverage":
        return write_csv(coverage_rows(card))
    checks = card.checks
    if show == "issues":
        checks = [issue.check for issue in card.issues]
    elif show == "unchecked":
        checks = [check for check in checks if check.outcome.result in UNDECIDED or not check.dimension]
    return write_csv(check_rows(card, checks))


def check_rows(card: Scorecard, checks: list[Check]) -> CsvRows:
    """Yield the headings, then a row for each check. The starred tuples only group the cells into lines."""
    yield (
        *("id", "name", "test", "asset", "column", "dimension", "severity", "scored", "result", "reason"),
        *("rows_scanned", "failed_rows", "metric", "unit", "thresholds", "owners", "tags", "file"),
        *("problem", "downstream_models", "downstream_exposures"),
        *("measured_at", "carried", "state", "since", "good_rows_percent", "incident", *_WAIVER_HEADINGS),
    )
    incident_ids = {check.id: incident.id for incident in card.incidents for check in incident.checks}
    reach_by_issue = {issue.check.id: issue.reach for issue in card.issues}
    for check in checks:
        outcome = check.outcome
        # Only a check that is an issue has a problem, and a reach: what lies downstream of it.
        reach = reach_by_issue.get(check.id)
        issue_cells = (describe_problem(check), reach.models, reach.exposures) if reach else (None,) * 3
        yield (
            *(check.id, check.name, check.test, check.asset, ", ".join(check.columns), check.dimension),
            *(check.severity, check.scored, outcome.result, check.last_attempt.reason),
            *(outcome.rows_scanned, outcome.failed_rows, outcome.metric, outcome.unit),
            "; ".join(map(describe_limit, outcome.limits)),
            *(", ".join(check.owners), ", ".join(check.tags), check.file),
            *issue_cells,
            *(outcome.measured_at, check.carried, check.state, check.since, good_rows_percent(outcome)),
            incident_ids.get(check.id),
            *_waiver_cells(card.waivers.holding.get(check.id), card.waivers.lapsed.get(check.id)),
        )


def _waiver_cells(waiver: Waiver | None, lapse: str | None) -> tuple[str | None, ...]:
    return (waiver.reason, waiver.expires.isoformat(), None) if waiver else (None, None, lapse)


def incident_rows(card: Scorecard) -> CsvRows:
    """Yield the headings, then a row for each incident in the order of rank."""
    yield (
        *("id", "title", "cause", "suspected", "severity", "problem", "explanation"),
        *("checks", "broken", "assets", "owners", "downstream_models", "downstream_exposures"),
        *("since", "new", "code_changed", "changed_upstream", *_WAIVER_HEADINGS),
    )
    for incident in card.incidents:
        yield (
            *(incident.id, incident.title, incident.cause, incident.is_suspected, incident.severity),
            *(incident_phrases.finding_words(card, incident), incident.explanation),
            ", ".join(check.id for check in incident.checks),
            ", ".join(build.id for build in incident.builds),
            *(", ".join(incident.asset_ids), ", ".join(incident.owners)),
            *(incident.reach.models, incident.reach.exposures, incident.since, incident.is_new),
            *(incident.code_changed, ", ".join(incident.changed_upstream)),
            *_waiver_cells(
                incident_phrases.incident_waiver(card, incident),
                incident_phrases.incident_lapse(card, incident),
            ),
        )


def _group_cells(group: Slice) -> tuple[object, ...]:
    """Return the cells that go under _GROUP_HEADINGS."""
    return (group.label, *tally_cells(group.tally), group.good_rows.percent, group.good_rows.is_maximum)


def asset_rows(card: Scorecard) -> CsvRows:
    yield ("asset", *_GROUP_HEADINGS, "same_table_as", "fed_by")
    last_cells: dict[str | None, tuple[str, str]] = {
        score.asset.id: (", ".join(score.same_table_ids), incident_phrases.upstream_id_words(score.fed_by))
        for score in card.assets
    }
    for group in slices(card, "asset"):
        yield (group.key, *_group_cells(group), *last_cells.get(group.key, (None, None)))


def _group_rows(card: Scorecard, by: str) -> CsvRows:
    # A column's name means nothing without its asset.
    with_asset = by == "column"
    headings = (by, *_GROUP_HEADINGS)
    yield ("asset", *headings) if with_asset else headings
    for group in slices(card, by):
        cells = (group.key, *_group_cells(group))
        yield (group.asset, *cells) if with_asset else cells


def _change_rows(card: Scorecard) -> CsvRows:
    yield ("id", "name", "asset", "before", "now", "points")
    for cause in card.change.causes if card.change else ():
        yield (
            cause.check.id,
            cause.check.name,
            cause.check.asset,
            result_of_status(cause.result_before),
            result_of_status(cause.result),
            cause.points,
        )


def gap_rows(card: Scorecard) -> CsvRows:
    """Yield the headings, then a row for each gap: a dimension in which an asset has no check."""
    yield (
        *("asset", "dimension", "test", "column", "downstream_models", "downstream_exposures", "owners"),
        *("first", "command"),
    )
    for rank, asset_score in enumerate(card.assets_with_gaps):
        reach = asset_score.reach
        owners = ", ".join(asset_score.asset.owners)
        dimensions_to_close_first = first_dimensions(asset_score.coverage) if rank < FIRST_TABLE_COUNT else []
        command = gap_phrases.suggest_command([asset_score.asset])
        for gap in asset_score.gaps:
            yield (
                *(gap.asset, gap.dimension, gap.test, None, reach.models, reach.exposures, owners),
                *(gap.dimension in dimensions_to_close_first, command),
            )


def coverage_rows(card: Scorecard) -> CsvRows:
    yield ("asset", *DIMENSIONS, "unclassified", "not_applicable_reasons", "same_table_as", "fed_by")
    for asset_score in card.assets:
        cells = matrix_row(card, asset_score)
        yield (
            asset_score.asset.id,
            *(cell.tally.score if cell.state == "scored" else cell.state for cell in cells),
            gap_phrases.not_applicable_words(asset_score),
            ", ".join(asset_score.same_table_ids),
            incident_phrases.upstream_id_words(asset_score.fed_by),
        )
