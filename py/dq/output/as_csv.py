"""The scorecard as CSV: one table, chosen by --show or --by."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from dq.model.records import DIMENSIONS, RESULTS, UNDECIDED, Check, result_of_status
from dq.output.matrix import matrix_row
from dq.scoring.problems import describe_limit, problem
from dq.scoring.scorecard import Scorecard
from dq.scoring.slices import slices

_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")

Rows = Iterator[Sequence[object]]


def write_csv(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([_inert(cell) for cell in row] for row in rows)
    return out.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(cell, str) and (cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in ("\t", "\r")):
        return cell if _NUMBER.fullmatch(cell) else "'" + cell
    if isinstance(cell, datetime):
        return cell.isoformat()
    return str(cell).lower() if isinstance(cell, bool) else cell


def to_csv(card: Scorecard, show: str | None, by: str | None) -> str:
    if by:
        return write_csv(_groups(card, by))
    if show == "gaps":
        return write_csv(_gaps(card))
    if show == "changes":
        return write_csv(_changes(card))
    if show == "coverage":
        return write_csv(_coverage(card))
    checks = card.checks
    if show == "issues":
        checks = [issue.check for issue in card.issues]
    elif show == "unchecked":
        checks = [check for check in checks if check.outcome.result in UNDECIDED or not check.dimension]
    return write_csv(_checks(card, checks))


def _checks(card: Scorecard, checks: list[Check]) -> Rows:
    yield (
        *("id", "name", "test", "asset", "column", "dimension", "severity", "scored", "result", "reason"),
        *("rows_scanned", "failed_rows", "metric", "unit", "thresholds", "owners", "tags", "file"),
        *("problem", "downstream_models", "downstream_exposures"),
        *("measured_at", "carried", "state", "since"),
    )
    reaches = {issue.check.id: issue.reach for issue in card.issues}
    for check in checks:
        outcome, reach = check.outcome, reaches.get(check.id)
        yield (
            *(check.id, check.name, check.test, check.asset, ", ".join(check.columns), check.dimension),
            *(check.severity, check.scored, outcome.result, check.last_attempt.reason),
            *(outcome.rows_scanned, outcome.failed_rows, outcome.metric, outcome.unit),
            "; ".join(map(describe_limit, outcome.limits)),
            *(", ".join(check.owners), ", ".join(check.tags), check.file),
            *((problem(check), reach.models, reach.exposures) if reach else (None, None, None)),
            *(outcome.measured_at, check.carried, check.state, check.since),
        )


def _groups(card: Scorecard, by: str) -> Rows:
    with_asset = by == "column"
    yield (*(["asset"] * with_asset), by, "label", "score", "checks", "scored", *RESULTS)
    for key, asset, label, tally in slices(card, by):
        counts = (tally.score, tally.checks, tally.scored, *tally.results.values())
        yield (*([asset] * with_asset), key, label, *counts)


def _changes(card: Scorecard) -> Rows:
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


def _gaps(card: Scorecard) -> Rows:
    yield ("asset", "dimension", "test", "column", "downstream_models", "downstream_exposures", "owners")
    for each in card.exposed:
        for gap in each.gaps:
            reach = (each.reach.models, each.reach.exposures)
            yield (gap.asset, gap.dimension, gap.test, gap.column, *reach, ", ".join(each.asset.owners))


def _coverage(card: Scorecard) -> Rows:
    yield ("asset", *DIMENSIONS, "unclassified")
    for each in card.assets:
        cells = matrix_row(card, each)
        yield (each.asset.id, *(cell.tally.score if cell.state == "scored" else cell.state for cell in cells))
