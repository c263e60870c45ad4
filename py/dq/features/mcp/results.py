"""Answers the tools that read dbt's artifacts and the history. They need no dbt, and record nothing."""

from typing import Any

from msgspec.structs import replace

from dq.config.paths import history_file
from dq.features.history.days import last_days
from dq.features.mcp.caveats import describe_results
from dq.features.mcp.disclosure import may_hold_value, shown_outcome
from dq.features.mcp.options import ServerOptions
from dq.features.mcp.pages import first_few, page_of, without_blanks
from dq.features.mcp.tools import CheckCall, ChecksCall, GapsCall, IncidentsCall, ScorecardCall
from dq.features.score.last_run import ScoredRun, ScoreRequest, score_last_run
from dq.history import database
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.history.trend import daily_outcomes
from dq.model.errors import DqError
from dq.model.records import ISSUE_STATUSES, RESULTS, UNDECIDED, Check, Outcome, Status
from dq.model.words import shorten
from dq.output import gap_phrases, incident_phrases
from dq.scoring.builds import describe_broken_build
from dq.scoring.good_rows import GoodRows
from dq.scoring.handles import Handles
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import describe_measurement, describe_result
from dq.scoring.scorecard import AssetScore, Scorecard
from dq.scoring.tally import Tally

_STATUSES_BY_FILTER: dict[str, tuple[Status, ...]] = {
    "any": (*RESULTS, "emptied"),
    "issue": ISSUE_STATUSES,
    "no_verdict": UNDECIDED,
    "passed": ("passed",),
}
_WORST_FIRST = ("failed", "emptied", "warning", "error", "not_evaluated", "no_data", "passed")
_MAX_SETTING_LENGTH = 300


def answer_from_results(
    options: ServerOptions, call: ScorecardCall | IncidentsCall | ChecksCall | CheckCall | GapsCall
) -> dict[str, Any]:
    scored = score_last_run(
        ScoreRequest(
            options.connection.project,
            options.connection.target_path,
            select=[] if isinstance(call, CheckCall) else call.select.split(),
            history_path=options.history_path,
            # Between two questions, the user may run any dbt command.
            after_any_command=True,
            read_only=True,
        )
    )
    card, handles = scored.card, Handles(scored.card.run)
    match call:
        case ScorecardCall():
            answer = _scorecard(card, call)
        case IncidentsCall():
            answer = page_of(
                card.incidents, call, lambda incident: _describe_incident(card, handles, incident)
            )
        case ChecksCall():
            answer = page_of(_find_checks(card, call), call, lambda check: _describe_check(handles, check))
        case CheckCall():
            answer = _check_with_history(options, scored, handles, call)
        case GapsCall():
            gaps = page_of(card.assets_with_gaps, call, _describe_gaps)
            answer = {"coverage_percent": card.coverage_percent, **gaps}
    return {"results": describe_results(scored), **answer}


def _describe_tally(tally: Tally, good_rows: GoodRows) -> dict[str, Any]:
    counts = {str(result): count for result, count in tally.results.items() if count}
    return {"score": tally.score, "checks": tally.checks, **counts, **without_blanks(**good_rows.as_json())}


def _scorecard(card: Scorecard, call: ScorecardCall) -> dict[str, Any]:
    def describe_asset(asset_score: AssetScore) -> dict[str, Any]:
        return {
            "asset": asset_score.asset.label,
            **_describe_tally(asset_score.tally, asset_score.good_rows),
            **without_blanks(incidents_upstream=asset_score.fed_by.count or None),
        }

    def rank(asset_score: AssetScore) -> tuple[float, str]:
        # An asset without a score needs more attention than a perfect one.
        score = asset_score.tally.score
        return 99.5 if score is None else score, asset_score.asset.id

    dimensions = {
        name: _describe_tally(dimension.tally, dimension.good_rows)
        | {"tables_covered": f"{dimension.assets_covered} of {dimension.assets_applicable}"}
        for name, dimension in card.dimensions.items()
    }
    return {
        **_describe_tally(card.total, card.good_rows),
        **without_blanks(points_since_previous_run=card.change and card.change.points),
        "incidents": len(card.incidents),
        "coverage_percent": card.coverage_percent,
        "dimensions": dimensions
        | {"unclassified": _describe_tally(card.unclassified, card.unclassified_good_rows)},
        **page_of(sorted(card.assets, key=rank), call, describe_asset),
    }


def _describe_incident(card: Scorecard, handles: Handles, incident: Incident) -> dict[str, Any]:
    waiver = incident_phrases.incident_waiver(card, incident)
    return without_blanks(
        incident=incident.id,
        title=incident.title,
        severity=incident.severity,
        cause=incident.cause,
        cause_is_only_suspected=incident.is_suspected,
        explanation=incident.explanation,
        extent=incident_phrases.extent_words(card, incident),
        facts=incident_phrases.fact_phrases(card, incident),
        waived=waiver and f"until {waiver.expires}: {waiver.reason}",
        broken_builds=first_few(list(map(describe_broken_build, incident.builds)), 3),
        checks=first_few([_describe_check(handles, check) for check in incident.checks], 3),
    )


def _find_checks(card: Scorecard, call: ChecksCall) -> list[Check]:
    checks = card.checks
    if call.incident:
        incident = next((incident for incident in card.incidents if incident.id == call.incident), None)
        if incident is None:
            raise DqError(f"No open incident is called '{call.incident}'. `incidents` lists them.")
        checks = incident.checks
    return sorted(
        (check for check in checks if check.status in _STATUSES_BY_FILTER[call.result]),
        key=lambda check: (_WORST_FIRST.index(check.status), -card.weights[check.severity], check.id),
    )


def _describe_check(handles: Handles, check: Check) -> dict[str, Any]:
    shown = replace(check, outcome=shown_outcome(check, check.outcome))
    return without_blanks(
        check=handles.shortest(check),
        result=check.outcome.result,
        finding=describe_result(shown),
        metric_withheld=may_hold_value(check),
        severity=check.severity,
        dimension=check.dimension,
        measured_at=check.outcome.measured_at and check.outcome.measured_at.replace(microsecond=0),
    )


def _check_with_history(
    options: ServerOptions, scored: ScoredRun, handles: Handles, call: CheckCall
) -> dict[str, Any]:
    check, waivers = handles.find(call.check), scored.card.waivers
    outcome, waiver = shown_outcome(check, check.outcome), waivers.holding.get(check.id)
    incident_ids = (
        incident.id
        for incident in scored.card.incidents
        if any(member.id == check.id for member in incident.checks)
    )
    facts = without_blanks(
        id=check.id,
        test=check.test,
        asset=check.asset,
        columns=first_few(check.columns, 20),
        description=check.description,
        settings={name: shorten(text, _MAX_SETTING_LENGTH) for name, text in check.settings.items()},
        file=check.file,
        owners=first_few(check.owners),
        rows_scanned=outcome.rows_scanned,
        failed_rows=outcome.failed_rows,
        state=check.state,
        since=check.since,
        incident=next(incident_ids, None),
        waived=waiver and f"until {waiver.expires}: {waiver.reason}",
        waiver_has_lapsed=check.id in waivers.lapsed,
        command_for_the_user=handles.command(check) if check.status in ISSUE_STATUSES else None,
    )
    return _describe_check(handles, check) | facts | _history(options, scored, check, call.days)


def _history(options: ServerOptions, scored: ScoredRun, check: Check, days: int) -> dict[str, Any]:
    dates = last_days(days)
    with database.reading(history_file(scored.project_dir, options.history_path)) as connection:
        timeline = Timeline(Store(connection), scored.card.run.environment)
        outcomes = daily_outcomes(
            timeline,
            dates,
            lambda past: past.key == check.key or past.id == check.id,
            scored.settings.max_age,
        )

    def describe_day(outcome: Outcome) -> str:
        measurement = describe_measurement(shown_outcome(check, outcome))
        return shorten(": ".join(filter(None, [outcome.result, outcome.reason or measurement])), 120)

    history = {
        str(day): describe_day(outcome) for day, outcome in zip(dates, outcomes, strict=True) if outcome
    }
    note = (
        f"{len(history)} of the last {days} days have a recorded result, and the others are unknown. "
        "`dq score` records a run, and this server does not."
    )
    return {"history": dict(reversed(history.items())), "history_note": note}


def _describe_gaps(asset_score: AssetScore) -> dict[str, Any]:
    return {
        "asset": asset_score.asset.label,
        "why": f"{gap_phrases.shortfall_words(asset_score)}; {gap_phrases.stake_words(asset_score)}",
        "unchecked_dimensions": [gap.dimension for gap in asset_score.gaps],
    }
