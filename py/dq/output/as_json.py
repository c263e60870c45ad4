"""Writes the scorecard as JSON, in the format that docs/formats.md describes."""

from datetime import datetime
from typing import Any

import msgspec

from dq.config.waivers import Waiver
from dq.model.records import Build, Check, Limit, result_of_status
from dq.output import gap_phrases
from dq.output.incident_phrases import incident_lapse, incident_waiver
from dq.scoring.builds import describe_broken_build
from dq.scoring.change import ScoreChange
from dq.scoring.gap_order import first_dimensions
from dq.scoring.good_rows import good_rows_percent
from dq.scoring.graph import Reach
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_problem
from dq.scoring.scorecard import AssetScore, Issue, Scorecard
from dq.scoring.slices import slices
from dq.scoring.waivers import AppliedWaivers

FORMAT_VERSION = 1


class _CheckJson(msgspec.Struct, gc=False):
    """An element of "checks". With thousands of checks, a Struct is faster and smaller than a dict."""

    id: str
    name: str
    test: str | None
    asset: str | None
    column: str | None
    dimension: str | None
    severity: str
    scored: bool
    result: str
    reason: str | None
    rows_scanned: int | None
    failed_rows: int | None
    good_rows_percent: float | None
    metric: float | None
    unit: str | None
    thresholds: tuple[Limit, ...]
    measured_at: datetime | None
    owners: tuple[str, ...]
    tags: tuple[str, ...]
    file: str
    problem: str | None
    reach: Reach | None
    details: dict[str, Any] | None
    key: str
    carried: bool
    state: str | None
    since: datetime | None
    loosening: str | None
    last_attempt: dict[str, Any] | None
    emptied: bool
    had_rows: bool
    reads: tuple[str, ...]
    settings: dict[str, str]
    waiver: dict[str, Any] | None
    waiver_lapsed: str | None


def _waiver_json(waiver: Waiver | None) -> dict[str, Any] | None:
    return {"reason": waiver.reason, "expires": waiver.expires} if waiver else None


def _check_json(check: Check, issue: Issue | None, waivers: AppliedWaivers) -> _CheckJson:
    # A check has an `attempt` if its outcome is from an earlier run, and a later run could not judge it.
    outcome, attempt = check.outcome, check.attempt
    last_attempt = None
    if attempt:
        last_attempt = {"result": attempt.result, "reason": attempt.reason, "at": attempt.measured_at}
    # The arguments follow the order of the fields. Keywords would cost 30 ms for 20,000 checks.
    return _CheckJson(
        check.id,
        check.name,
        check.test,
        check.asset,
        ", ".join(check.columns) or None,
        check.dimension,
        check.severity,
        check.scored,
        outcome.result,
        outcome.reason,
        outcome.rows_scanned,
        outcome.failed_rows,
        good_rows_percent(outcome),
        outcome.metric,
        outcome.unit,
        outcome.limits,
        outcome.measured_at,
        check.owners,
        check.tags,
        check.file,
        describe_problem(check) if issue else None,
        issue.reach if issue else None,
        outcome.details,
        check.key,
        check.carried,
        check.state,
        check.since,
        check.loosening,
        last_attempt,
        check.emptied,
        outcome.proves_rows(check.test),
        check.reads,
        check.settings,
        _waiver_json(waivers.holding.get(check.id)),
        waivers.lapsed.get(check.id),
    )


def _paused_json(check: Check) -> dict[str, Any]:
    fields = ("id", "name", "ruleset", "rule", "asset", "dimension", "severity", "owners", "since")
    return {field: getattr(check, field) for field in fields} | {
        "column": ", ".join(check.columns) or None,
        "issue": check.outcome.result if check.carried else None,
    }


def _build_json(build: Build, waivers: AppliedWaivers) -> dict[str, Any]:
    return {
        "id": build.id,
        "label": build.label,
        "kind": build.kind,
        "problem": describe_broken_build(build),
        "measured_at": build.outcome.measured_at,
        "carried": build.carried,
        "since": build.since,
        "waiver": _waiver_json(waivers.holding.get(build.id)),
        "waiver_lapsed": waivers.lapsed.get(build.id),
    }


def _incident_json(card: Scorecard, incident: Incident) -> dict[str, Any]:
    return {
        "id": incident.id,
        "title": incident.title,
        "cause": incident.cause,
        "suspected": incident.is_suspected,
        "explanation": incident.explanation or None,
        "checks": [check.id for check in incident.checks],
        "broken": [build.id for build in incident.builds],
        "lead": incident.lead.id,
        "assets": incident.asset_ids,
        "owners": incident.owners,
        "severity": incident.severity,
        "weight_lost": incident.weight_lost,
        "reach": incident.reach,
        "since": incident.since,
        "new": incident.is_new,
        "code_changed": incident.code_changed,
        "changed_upstream": incident.changed_upstream,
        "waiver": _waiver_json(incident_waiver(card, incident)),
        "waiver_lapsed": incident_lapse(card, incident),
    }


def _change_json(change: ScoreChange) -> dict[str, Any]:
    return {
        "invocation_id": change.invocation.id,
        "at": change.invocation.at,
        "score": change.before.score,
        "points": change.points,
        "checks": [
            {
                "id": cause.check.id,
                "name": cause.check.name,
                "asset": cause.check.asset,
                "before": result_of_status(cause.result_before),
                "now": result_of_status(cause.result),
                "points": cause.points,
            }
            for cause in change.causes
        ],
    }


def _asset_json(asset_score: AssetScore) -> dict[str, Any]:
    asset = asset_score.asset
    return {
        "id": asset.id,
        "name": asset.name,
        "label": asset.label,
        "kind": asset.kind,
        **asset_score.tally.as_json(),
        **asset_score.good_rows.as_json(),
        "gaps": sorted(gap.dimension for gap in asset_score.gaps),
        "not_applicable": sorted(asset_score.coverage.not_applicable),
        "not_applicable_reasons": asset_score.coverage.not_applicable,
        "declared_not_applicable": sorted(asset.not_applicable),
        "same_table_as": asset_score.same_table_ids,
        "counted_under": asset_score.counted_under,
        "owners": asset.owners,
        "group": asset.group,
        "tags": asset.tags,
        "file": asset.file,
        "location": asset.location,
        "reach": asset_score.reach,
        "fed_by": asset_score.fed_by,
    }


def to_json(card: Scorecard, by: str | None = None) -> bytes:
    """Return the scorecard as JSON. `by` is the value of --by, which adds a score for each such group."""
    run = card.run
    issues_by_id = {issue.check.id: issue for issue in card.issues}
    document: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "project": {
            "name": run.project,
            **card.total.as_json(),
            # If nothing was scored, the project's score is documented as 0, while other scores are null.
            "score": card.total.score or 0,
            **card.good_rows.as_json(),
            "coverage_percent": card.coverage_percent,
        },
        "run": {
            "invocation_id": run.invocation_id,
            "at": run.at,
            "command": run.command,
            "dbt_version": run.dbt_version,
            "adapter": run.adapter,
            "environment": str(run.environment),
        },
        "selection": card.selection or None,
        "notices": card.notices,
        "weights": card.weights,
        "dimensions": {
            dimension: {
                **score.tally.as_json(),
                **score.good_rows.as_json(),
                "assets_covered": score.assets_covered,
                "assets_applicable": score.assets_applicable,
            }
            for dimension, score in card.dimensions.items()
        },
        "unclassified": card.unclassified.as_json() | card.unclassified_good_rows.as_json(),
        "assets": [_asset_json(asset_score) for asset_score in card.assets],
        "checks": [_check_json(check, issues_by_id.get(check.id), card.waivers) for check in card.checks],
        "paused": list(map(_paused_json, card.paused)),
        "issues": list(issues_by_id),
        "incidents": [_incident_json(card, incident) for incident in card.incidents],
        "resolved": [check.id for check in card.checks if check.state == "resolved"],
        "ended_unfixed": [
            {
                "id": cause.check.id,
                "name": cause.check.name,
                "asset": cause.check.asset,
                "how": "loosened" if cause.loosening else "removed",
                "change": cause.loosening,
            }
            for cause in card.unfixed
        ],
        "broken": [_build_json(build, card.waivers) for build in card.broken],
        "change": card.change and _change_json(card.change),
        "first_gaps": [
            {
                "asset": asset_score.asset.id,
                "dimensions": first_dimensions(asset_score.coverage),
                "why": f"{gap_phrases.shortfall_words(asset_score)}; {gap_phrases.stake_words(asset_score)}",
                "command": gap_phrases.suggest_command([asset_score.asset]),
            }
            for asset_score in card.first_gaps
        ],
        # No column is named, because only the data can tell which one suits.
        "gaps": [
            msgspec.structs.asdict(gap) | {"column": None}
            for asset_score in card.assets_with_gaps
            for gap in asset_score.gaps
        ],
        "unchecked_assets": [
            asset_score.asset.id for asset_score in card.assets_with_gaps if asset_score.unchecked
        ],
    }
    if by:
        document["by"] = by
        document["groups"] = [
            {
                "key": group.key,
                "asset": group.asset,
                "label": group.label,
                **group.tally.as_json(),
                **group.good_rows.as_json(),
            }
            for group in slices(card, by)
        ]
    return encode_json(document)


def encode_json(document: object) -> bytes:
    return (
        msgspec.json.format(msgspec.json.Encoder(decimal_format="number").encode(document), indent=1) + b"\n"
    )
