"""Builds the data that the report's scripts draw. All scoring is done here, so the scripts only display it.

The data has two parts. The summary holds what the lists need. The details are compressed, and the browser
unpacks them only when the page of an asset or a check is opened.
"""

from collections import defaultdict
from typing import Any

from dq.dbt.artifacts import readable_sql
from dq.features.report.past import DailyHistory
from dq.model import words
from dq.model.records import VERDICTS, Check
from dq.output import gap_phrases, incident_phrases
from dq.output.matrix import matrix_row
from dq.output.phrases import cause_words, good_rows_figure, reach_words, selection_and_non_alert_notices
from dq.scoring.change import ScoreChange
from dq.scoring.good_rows import GoodRows, good_rows_percent
from dq.scoring.handles import Handles
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_limit, describe_result, full_label, label
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.slices import slices
from dq.scoring.tally import Tally

MAX_CAUSES = 50
MAX_INCIDENTS = 6
MAX_SQL_LENGTH = 20_000


def _pack_tally(tally: Tally) -> list[int | None]:
    """Return the score and the numbers of checks that passed, warned, failed and gave no verdict.

    A list keeps the file small. page/data.js unpacks it.
    """
    return [tally.score, *(tally.results[verdict] for verdict in VERDICTS), tally.undecided]


def _without_empty(**fields: object) -> dict[str, object]:
    """Drop the fields that are None, False or empty, to keep the file small. A zero stays."""
    return {name: value for name, value in fields.items() if value or (value == 0 and value is not False)}


def build_summary(card: Scorecard, history: DailyHistory | None) -> dict[str, Any]:
    run = card.run
    asset_indexes = {asset_score.asset.id: index for index, asset_score in enumerate(card.assets)}
    issue_ranks = {issue.check.id: rank for rank, issue in enumerate(card.issues, 1)}
    invocation = ["dbt", run.command, run.environment.location and f"on {run.environment}"]
    unwaived_incidents = incident_phrases.unwaived_incidents(card)
    cautions = incident_phrases.asset_cautions(card)
    return {
        "project": run.project,
        "ranAt": run.at,
        "invocation": " ".join(filter(None, invocation)),
        "notices": selection_and_non_alert_notices(card),
        "doubts": run.out_of_date_alerts,
        "brokenBuilds": [
            {"id": build.id, "problem": incident_phrases.describe_with_waiver(card, build)}
            for build in card.broken
        ],
        "fixFirst": [_incident_summary(card, incident) for incident in unwaived_incidents[:MAX_INCIDENTS]],
        "incidentCount": len(unwaived_incidents),
        "waivedIncidentCount": len(card.incidents) - len(unwaived_incidents),
        "total": _pack_tally(card.total),
        "goodRows": good_rows_figure(card.good_rows),
        "coveragePercent": card.coverage_percent,
        "dimensions": _dimension_summaries(card, history),
        "history": history and _history_summary(history),
        "change": card.change and _change_summary(card.change),
        "assets": [
            _asset_summary(card, asset_score, cautions.get(asset_score.asset.id))
            for asset_score in card.assets
        ],
        "tableCountWords": gap_phrases.table_count_words(card),
        "firstGaps": [
            {
                "asset": asset_indexes[asset_score.asset.id],
                "shortfall": gap_phrases.shortfall_words(asset_score),
                "stake": gap_phrases.stake_words(asset_score),
            }
            for asset_score in card.first_gaps
        ],
        "checks": [
            _check_summary(card, check, asset_indexes.get(check.asset or ""), issue_ranks.get(check.id))
            for check in card.checks
        ],
    }


def _dimension_summaries(card: Scorecard, history: DailyHistory | None) -> list[dict[str, object]]:
    def summarize(
        name: str, tally: Tally, share: GoodRows, covered: int, applicable: int
    ) -> dict[str, object]:
        return {
            "name": name,
            "tally": _pack_tally(tally),
            "goodRows": good_rows_figure(share),
            "assetsCovered": covered,
            "assetsApplicable": applicable,
            "dailyScores": history and history.scores[name],
        }

    summaries = [
        summarize(dimension, score.tally, score.good_rows, score.assets_covered, score.assets_applicable)
        for dimension, score in card.dimensions.items()
    ]
    unclassified = summarize(
        "unclassified", card.unclassified, card.unclassified_good_rows, covered=0, applicable=0
    )
    return [*summaries, unclassified]


def _history_summary(history: DailyHistory) -> dict[str, object]:
    return {
        "dates": history.dates,
        "tallies": [tally and _pack_tally(tally) for tally in history.project_tallies],
        "simulatedUntil": history.simulated_until,
    }


def _change_summary(change: ScoreChange) -> dict[str, object]:
    """Return how far the score moved since the run before, and the checks that moved it."""
    return {
        "lastRunAt": change.invocation.at,
        "points": change.points,
        "causeCount": len(change.causes),
        "causes": [
            {
                "key": cause.check.key,
                "label": full_label(cause.check),
                "transition": cause_words(cause),
                "points": cause.points,
            }
            for cause in change.causes[:MAX_CAUSES]
        ],
    }


def _incident_summary(card: Scorecard, incident: Incident) -> dict[str, object]:
    lead = incident_phrases.leading_member(card, incident)
    return _without_empty(
        title=incident.title,
        isLoneCheck=incident_phrases.lone_check(incident) is not None,
        leadKey=lead.key if isinstance(lead, Check) else None,
        cause=incident.cause,
        status=incident_phrases.status_word(card, incident),
        severity=incident.severity,
        finding=words.shorten(incident_phrases.finding_words(card, incident), 300),
        explanation=incident.explanation,
        extent=incident_phrases.extent_words(card, incident),
        causeWords=incident_phrases.likely_cause_words(card, incident),
        isNew=incident.is_new,
        since=card.change and incident.since and incident.since.date(),
        owners=incident.owners,
        downstreamWords=reach_words(incident.reach),
        codeChange=incident_phrases.code_change_words(card, incident),
        waiver=incident_phrases.incident_waiver_words(card, incident),
    )


def _asset_summary(card: Scorecard, asset_score: AssetScore, caution: str | None) -> dict[str, object]:
    asset, reach = asset_score.asset, asset_score.reach
    # The asset's row of the coverage matrix has a cell for each quality dimension.
    cells = matrix_row(card, asset_score)
    return _without_empty(
        id=asset.id,
        label=asset.label,
        kind=asset.kind,
        owners=asset.owners,
        tags=asset.tags,
        tally=_pack_tally(asset_score.tally),
        goodRows=good_rows_figure(asset_score.good_rows),
        cells=[_pack_tally(cell.tally) if cell.tally.checks else cell.state for cell in cells],
        gapCount=len(asset_score.gaps),
        hasNoCheck=asset_score.unchecked,
        notApplicable=asset_score.coverage.not_applicable,
        sameTableIds=asset_score.same_table_ids,
        sameTableWords=gap_phrases.same_table_words(card, asset_score),
        downstreamCount=reach.models + reach.exposures,
        downstreamWords=reach_words(reach),
        caution=caution,
    )


def _check_summary(
    card: Scorecard, check: Check, asset_index: int | None, issue_rank: int | None
) -> dict[str, object]:
    return _without_empty(
        key=check.key,
        name=words.shorten(check.name, 80),
        label=label(check),
        asset=asset_index,
        column=", ".join(check.columns),
        dimension=check.dimension or "unclassified",
        severity=check.severity,
        unscored=not check.scored,
        result=check.outcome.result,
        finding=words.shorten(describe_result(check), 300),
        owners=check.owners,
        tags=check.tags,
        rank=issue_rank,
        waiver=incident_phrases.waiver_words(card, check),
        # Without an earlier run to compare with, nothing says that an issue is new.
        state=card.change and check.state,
        loosening=check.loosening,
        since=card.change and check.since and check.since.date(),
        # A carried result is one from an earlier run, because this run left the check out.
        carriedFrom=check.carried and check.outcome.measured_at,
    )


def build_details(card: Scorecard, history: DailyHistory | None) -> dict[str, Any]:
    """Return the details of the assets and checks, in the same order as in the summary."""
    columns_by_asset = defaultdict(list)
    for column in slices(card, "column"):
        if column.key:
            columns_by_asset[column.asset].append(
                [column.key, column.tally.score, good_rows_figure(column.good_rows)]
            )
    handles = Handles(card.run)
    return {
        "assets": [
            _without_empty(
                file=asset_score.asset.yaml_file or asset_score.asset.file,
                columnScores=columns_by_asset[asset_score.asset.id],
                gaps=asset_score.coverage.missing,
                suggestCommand=gap_phrases.suggest_command([asset_score.asset]),
                dailyScores=history and history.scores[asset_score.asset.id],
            )
            for asset_score in card.assets
        ],
        "checks": [_check_details(check, handles, history) for check in card.checks],
        "parents": card.run.graph.parents,
        "exposures": card.run.graph.exposures,
    }


def _rounded_metrics(metrics: list[float | None]) -> list[float | None]:
    """Round the metrics to six significant digits, or return an empty list if no day has one."""
    if all(metric is None for metric in metrics):
        return []
    return [metric and float(f"{metric:.6g}") for metric in metrics]


def _check_details(check: Check, handles: Handles, history: DailyHistory | None) -> dict[str, object]:
    outcome = check.outcome
    return _without_empty(
        id=check.id,
        test=check.test,
        file=check.file,
        description=check.description,
        finding=describe_result(check),
        arguments={
            name: value for name, value in check.arguments.items() if name not in ("model", "column_name")
        },
        where=check.where,
        condition=outcome.condition,
        measuredAt=outcome.measured_at,
        rowsScanned=outcome.rows_scanned,
        failedRows=outcome.failed_rows,
        goodRowsPercent=good_rows_percent(outcome),
        isGrouped=outcome.bad_groups is not None or None,
        metric=outcome.metric,
        unit=outcome.unit,
        limits=[
            {"result": limit.result, "value": limit.value, "unit": limit.unit, "words": describe_limit(limit)}
            for limit in outcome.limits
        ],
        dailyResults=history and history.result_codes[check.key].decode(),
        dailyMetrics=history and _rounded_metrics(history.metrics[check.key]),
        sql=words.shorten(readable_sql(check.sql), MAX_SQL_LENGTH),
        command=handles.command(check),
    )
