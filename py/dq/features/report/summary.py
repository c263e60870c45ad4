"""Builds the data for the report's overview and its lists."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from dq.features.report.day_changes import DayChange
from dq.features.report.lineage import build_lineage
from dq.features.report.packing import pack_tally
from dq.features.report.past import DailyHistory
from dq.model import words
from dq.model.records import Check
from dq.output import gap_phrases, incident_phrases
from dq.output.matrix import matrix_row
from dq.output.page.frame import without_empty
from dq.output.phrases import (
    carried_notices,
    cause_words,
    good_rows_figure,
    not_checked_breakdown,
    reach_words,
    selection_and_non_alert_notices,
)
from dq.scoring.change import ChangeCause
from dq.scoring.good_rows import GoodRows
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_result, full_label, label
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.tally import Tally

MAX_CAUSES = 500
MAX_FINDING_LENGTH = 300


def build_summary(card: Scorecard, history: DailyHistory | None) -> dict[str, Any]:
    run = card.run
    asset_indexes = {asset_score.asset.id: index for index, asset_score in enumerate(card.assets)}
    issue_ranks = {issue.check.id: rank for rank, issue in enumerate(card.issues, 1)}
    invocation = ["dbt", run.command, run.environment.location and f"on {run.environment}"]
    check_indexes = {check.id: index for index, check in enumerate(card.checks)}
    cautions = incident_phrases.asset_cautions(card)
    return {
        "project": run.project,
        "ranAt": run.at,
        "invocation": " ".join(filter(None, invocation)),
        "selection": card.selection,
        "notices": [*selection_and_non_alert_notices(card), *carried_notices(card, is_read_later=True)],
        "doubts": run.out_of_date_alerts,
        "brokenBuilds": [
            {"id": build.id, "problem": incident_phrases.describe_with_waiver(card, build)}
            for build in card.broken
        ],
        "incidents": [_incident_summary(card, incident, check_indexes) for incident in card.incidents],
        "total": pack_tally(card.total),
        "notCheckedKinds": not_checked_breakdown(
            Counter(check.outcome.result for check in card.checks if not check.emptied)
        ),
        "goodRows": good_rows_figure(card.good_rows),
        "coveragePercent": card.coverage_percent,
        "dimensions": _dimension_summaries(card, history),
        "history": history and _history_summary(history),
        "change": _latest_change(card, history),
        "assets": [
            _asset_summary(card, asset_score, cautions.get(asset_score.asset.id))
            for asset_score in card.assets
        ],
        "lineage": build_lineage(card),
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
            "tally": pack_tally(tally),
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
        "tallies": [day and pack_tally(day.tally) for day in history.days],
        "simulatedUntil": history.simulated_until,
    }


def _latest_change(card: Scorecard, history: DailyHistory | None) -> dict[str, object] | None:
    """Compare with the last day before this one. Only if there is none, compare with the run before."""
    today = history and history.days[-1]
    if history and today and today.change:
        return day_change_summary(today.change, history.indexes_by_slot())
    if card.change is None:
        return None
    indexes = {check.key: index for index, check in enumerate(card.checks)}
    causes = [(indexes.get(cause.check.key), cause) for cause in card.change.causes]
    return {"sinceRunAt": card.change.invocation.at} | _change_summary(card.change.points, causes)


def day_change_summary(change: DayChange, indexes_by_slot: Mapping[int, int]) -> dict[str, object]:
    causes = [(indexes_by_slot[slot], cause) for slot, cause in change.causes]
    return {"since": change.since} | _change_summary(change.points, causes)


def _change_summary(
    points: int | None, causes: Sequence[tuple[int | None, ChangeCause]]
) -> dict[str, object]:
    """Return how far the score moved, and the causes. Each comes with its check's index, if it has one."""
    return {
        "points": points,
        "causeCount": len(causes),
        "causes": [
            without_empty(
                check=check_index,
                # The summary has only today's checks, so a removed one must bring its name.
                label=cause.result is None and full_label(cause.check),
                transition=cause_words(cause),
                isFix=cause.result == "passed" and not cause.loosening,
                points=cause.points and round(cause.points, 2),
            )
            for check_index, cause in causes[:MAX_CAUSES]
        ],
    }


def _incident_summary(
    card: Scorecard, incident: Incident, check_indexes: Mapping[str, int]
) -> dict[str, object]:
    lead = incident_phrases.leading_member(card, incident)
    is_lone_check = incident_phrases.lone_check(incident) is not None
    return without_empty(
        id=incident.id,
        title=incident.title,
        checks=[check_indexes[check.id] for check in incident.checks],
        buildIds=[build.id for build in incident.builds],
        lead=check_indexes.get(lead.id) if isinstance(lead, Check) else None,
        cause=incident.cause,
        isSuspected=incident.is_suspected,
        # It is the status of an issue, or "broken" if a build leads the incident.
        result=incident_phrases.status_word(card, incident),
        severity=incident.severity,
        # A lone check's finding is in the file already.
        finding=not is_lone_check
        and words.shorten(incident_phrases.finding_words(card, incident), MAX_FINDING_LENGTH),
        explanation=incident.explanation,
        extent=incident_phrases.extent_words(card, incident),
        isNew=incident.is_new,
        since=card.change and incident.since and incident.since.date(),
        owners=incident.owners,
        downstreamWords=reach_words(incident.reach),
        codeChange=incident_phrases.code_change_words(card, incident),
        isWaived=incident.is_waived,
        waiver=incident_phrases.incident_waiver_words(card, incident),
    )


def _asset_summary(card: Scorecard, asset_score: AssetScore, caution: str | None) -> dict[str, object]:
    asset, reach = asset_score.asset, asset_score.reach
    # The asset's row of the coverage matrix has a cell for each quality dimension.
    cells = matrix_row(card, asset_score)
    return without_empty(
        id=asset.id,
        label=asset.label,
        kind=asset.kind,
        owners=asset.owners,
        tags=asset.tags,
        tally=pack_tally(asset_score.tally),
        goodRows=good_rows_figure(asset_score.good_rows),
        cells=[pack_tally(cell.tally) if cell.tally.checks else cell.state for cell in cells],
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
    return without_empty(
        key=check.key,
        name=words.shorten(check.name, 80),
        label=label(check),
        asset=asset_index,
        column=", ".join(check.columns),
        dimension=check.dimension or "unclassified",
        severity=check.severity,
        unscored=not check.scored,
        result=check.status,
        finding=words.shorten(describe_result(check), MAX_FINDING_LENGTH),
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
