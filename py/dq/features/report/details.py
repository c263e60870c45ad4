"""Builds the data for the page of an asset, a check, an incident or a day."""

import shlex
from collections import defaultdict
from typing import Any

from dq.dbt.artifacts import readable_sql
from dq.features.report import measurements
from dq.features.report.past import CheckPast, DailyHistory, Day
from dq.features.report.summary import day_change_summary
from dq.model import words
from dq.model.checks import check_type_of, group_columns
from dq.model.records import ISSUE_STATUSES, Build, Check
from dq.output import gap_phrases, incident_phrases
from dq.output.page.frame import without_empty
from dq.output.phrases import good_rows_figure
from dq.scoring.good_rows import good_rows_percent
from dq.scoring.handles import Handles
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_limit, describe_result, label
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.slices import slices

MAX_SQL_LENGTH = 20_000


def build_details(card: Scorecard, history: DailyHistory | None) -> dict[str, Any]:
    """Return the details of the assets, checks and incidents, in the same order as in the summary."""
    columns_by_asset = defaultdict(list)
    for column in slices(card, "column"):
        if column.key:
            columns_by_asset[column.asset].append(
                [column.key, column.tally.score, good_rows_figure(column.good_rows)]
            )
    handles = Handles(card.run)
    pasts = list(history.checks.values()) if history else []
    indexes_by_slot = history.indexes_by_slot() if history else {}
    return {
        "assets": [
            without_empty(
                file=asset_score.asset.yaml_file or asset_score.asset.file,
                columnScores=columns_by_asset[asset_score.asset.id],
                gaps=asset_score.coverage.missing,
                gapCommand=_gap_command(asset_score),
                dailyScores=history and history.scores[asset_score.asset.id],
            )
            for asset_score in card.assets
        ],
        "checks": [
            _check_details(check, handles, pasts[index] if pasts else None)
            for index, check in enumerate(card.checks)
        ],
        # In `days`, the indexes of these go on from those of `checks`.
        "formerChecks": list(map(_former_check, pasts[len(card.checks) :])),
        "incidents": [_incident_commands(card, incident) for incident in card.incidents],
        "days": history and [day and _day_details(day, indexes_by_slot) for day in history.days],
    }


def _incident_commands(card: Scorecard, incident: Incident) -> dict[str, object]:
    """The report leaves out a build's error, which can quote the data, so it offers to build again."""
    lead = incident_phrases.leading_member(card, incident)
    asset = card.run.assets.get(lead.asset or "") if isinstance(lead, Build) else None
    return without_empty(
        buildCommand=asset and shlex.join(["dbt", "build", "--select", gap_phrases.selector_of(asset)]),
        waiveCommand=not incident.is_waived and incident_phrases.waive_command(incident),
    )


def _gap_command(asset_score: AssetScore) -> str | None:
    """Return the command that adds checks for the asset's gaps. dq never suggests one for accuracy."""
    if set(asset_score.coverage.missing) <= {"accuracy"}:
        return None
    return f"{gap_phrases.suggest_command([asset_score.asset])} --apply"


def _check_details(check: Check, handles: Handles, past: CheckPast | None) -> dict[str, object]:
    outcome = check.outcome
    command_title = _command_title(check)
    return without_empty(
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
        isGrouped=outcome.bad_groups is not None,
        metric=outcome.metric,
        unit=outcome.unit,
        limitWords=list(map(describe_limit, outcome.limits)),
        thresholds=measurements.thresholds(measurements.measurement_of(outcome)),
        monitor=measurements.monitor_chart(outcome),
        dailyResults=past and past.codes.decode(),
        dailyChart=past and measurements.daily_chart(past.measurements),
        sql=words.shorten(readable_sql(check.sql), MAX_SQL_LENGTH),
        commandTitle=command_title,
        command=command_title and handles.command(check),
    )


def _command_title(check: Check) -> str | None:
    """Say what the check's follow-up command is for, or return None if it would have nothing to show."""
    is_bad = check.outcome.result in ISSUE_STATUSES
    if check.test == "dq.schema_compliance":
        return "To accept the change" if is_bad else None
    if not (is_bad or check.outcome.failed_rows):
        return None
    check_type = check_type_of(check.test)
    if check_type is None:
        # Another package's test may return a summary of the table, and not rows of it.
        return "To see the rows" if (check.test or "").startswith("dbt.") else "To see what the test found"
    if check_type.has_bad_rows:
        return "To see the rows"
    return "To see the groups" if group_columns(check.arguments) else None


def _former_check(past: CheckPast) -> dict[str, object]:
    check = past.definition
    return without_empty(
        name=words.shorten(check.name, 80),
        label=label(check),
        assetId=check.asset,
        assetLabel=check.asset_label,
        column=check.column,
        dimension=check.dimension or "unclassified",
        severity=check.severity,
        dailyResults=past.codes.decode(),
    )


def _day_details(day: Day, indexes_by_slot: dict[int, int]) -> dict[str, object]:
    return {
        "change": day.change and day_change_summary(day.change, indexes_by_slot),
        "findings": {indexes_by_slot[slot]: finding for slot, finding in day.findings.items()},
        "endedIssues": [[indexes_by_slot[slot], result] for slot, result in day.ended_issues.items()],
        "brokenLabels": day.broken_labels,
    }
