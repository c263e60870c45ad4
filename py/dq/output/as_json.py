"""The scorecard as JSON. docs/formats.md describes it."""

from datetime import datetime
from typing import Any

import msgspec

from dq.model.records import Build, Check, Limit, result_of_status
from dq.scoring.builds import build_problem
from dq.scoring.change import ScoreChange
from dq.scoring.graph import Reach
from dq.scoring.problems import problem
from dq.scoring.scorecard import AssetScore, Issue, Scorecard
from dq.scoring.slices import slices

FORMAT = 1


class _CheckRow(msgspec.Struct, gc=False):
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
    bad_rows: int | None
    reads: tuple[str, ...]
    settings: dict[str, str]


def _check(check: Check, issue: Issue | None) -> _CheckRow:
    outcome, attempt = check.outcome, check.attempt
    return _CheckRow(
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
        outcome.metric,
        outcome.unit,
        outcome.limits,
        outcome.measured_at,
        check.owners,
        check.tags,
        check.file,
        problem(check) if issue else None,
        issue.reach if issue else None,
        outcome.details,
        check.key,
        check.carried,
        check.state,
        check.since,
        check.loosening,
        {"result": attempt.result, "reason": attempt.reason, "at": attempt.measured_at} if attempt else None,
        check.emptied,
        outcome.proves_rows(check.test),
        outcome.bad_rows,
        check.reads,
        check.settings,
    )


def _build(build: Build) -> dict[str, Any]:
    return {
        "id": build.id,
        "label": build.label,
        "kind": build.kind,
        "problem": build_problem(build),
        "measured_at": build.outcome.measured_at,
        "carried": build.carried,
        "since": build.since,
    }


def _change(change: ScoreChange) -> dict[str, Any]:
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


def _asset(scored: AssetScore) -> dict[str, Any]:
    asset = scored.asset
    return {
        "id": asset.id,
        "name": asset.name,
        "label": asset.label,
        "kind": asset.kind,
        **scored.tally.as_json(),
        "gaps": sorted(gap.dimension for gap in scored.gaps),
        "not_applicable": sorted(asset.not_applicable),
        "owners": asset.owners,
        "group": asset.group,
        "tags": asset.tags,
        "file": asset.file,
        "location": asset.location,
        "reach": scored.reach,
    }


def to_json(card: Scorecard, by: str | None = None) -> bytes:
    run = card.run
    issues = {issue.check.id: issue for issue in card.issues}
    document: dict[str, Any] = {
        "format": FORMAT,
        "project": {
            "name": run.project,
            **card.total.as_json(),
            "score": card.total.score or 0,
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
                **each.tally.as_json(),
                "assets_covered": each.assets_covered,
                "assets_applicable": each.assets_applicable,
            }
            for dimension, each in card.dimensions.items()
        },
        "unclassified": card.unclassified.as_json(),
        "assets": [_asset(each) for each in card.assets],
        "checks": [_check(check, issues.get(check.id)) for check in card.checks],
        "issues": list(issues),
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
        "broken": list(map(_build, card.broken)),
        "change": card.change and _change(card.change),
        "gaps": [gap for each in card.exposed for gap in each.gaps],
        "unchecked_assets": [each.asset.id for each in card.exposed if each.unchecked],
    }
    if by:
        document["by"] = by
        document["groups"] = [
            {"key": each.key, "asset": each.asset, "label": each.label, **each.tally.as_json()}
            for each in slices(card, by)
        ]
    return write_json(document)


def write_json(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
