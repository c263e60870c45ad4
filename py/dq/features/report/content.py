"""What the page is drawn from. Every score and sentence is made here, so the script judges nothing.

`summary` is what the lists need. `details` is unpacked only when an asset's or a check's page is opened.
"""

from collections import defaultdict
from typing import Any

from dq.dbt.artifacts import readable_sql
from dq.features.report.past import Past
from dq.features.report.remedies import gap_yaml
from dq.model import words
from dq.model.records import VERDICTS, Check
from dq.output.matrix import matrix_row
from dq.output.phrases import cause_words, reach_words
from dq.scoring.builds import build_problem
from dq.scoring.handles import Handles
from dq.scoring.problems import describe_limit, finding, full_label, label
from dq.scoring.scorecard import Scorecard
from dq.scoring.slices import slices
from dq.scoring.tally import Tally

MOST_CAUSES = 50
LONGEST_SQL = 20_000


def _tally(tally: Tally) -> list[int | None]:
    """The score, then the checks that passed, warned, failed and gave no verdict."""
    return [tally.score, *(tally.results[each] for each in VERDICTS), tally.undecided]


def _filled(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value or (value == 0 and value is not False)}


def summary(card: Scorecard, past: Past | None) -> dict[str, Any]:
    run = card.run
    places = {each.asset.id: place for place, each in enumerate(card.assets)}
    ranks = {issue.check.id: rank for rank, issue in enumerate(card.issues, 1)}
    dimensions = [
        (name, each.tally, each.assets_covered, each.assets_applicable)
        for name, each in card.dimensions.items()
    ]
    return {
        "project": run.project,
        "at": run.at,
        "run": " ".join(
            filter(None, ["dbt", run.command, run.environment.location and f"on {run.environment}"])
        ),
        "notices": [*[f"Only {card.selection}"] * bool(card.selection), *card.mild_notices],
        "doubts": run.doubts,
        "broken": [[build.id, build_problem(build)] for build in card.broken],
        "total": _tally(card.total),
        "coverage": card.coverage_percent,
        "dimensions": [
            {
                "name": name,
                "tally": _tally(tally),
                "covered": covered,
                "applicable": applicable,
                "trend": past and past.scores[name],
            }
            for name, tally, covered, applicable in [*dimensions, ("unclassified", card.unclassified, 0, 0)]
        ],
        "past": past
        and {
            "dates": past.dates,
            "days": [each and _tally(each) for each in past.whole],
            "simulated": past.simulated,
        },
        "change": card.change
        and {
            "at": card.change.invocation.at,
            "points": card.change.points,
            "count": len(card.change.causes),
            "causes": [
                [cause.check.key, full_label(cause.check), cause_words(cause), cause.points]
                for cause in card.change.causes[:MOST_CAUSES]
            ],
        },
        "assets": [
            _filled(
                id=each.asset.id,
                label=each.asset.label,
                kind=each.asset.kind,
                owners=each.asset.owners,
                tags=each.asset.tags,
                tally=_tally(each.tally),
                cells=[
                    _tally(cell.tally) if cell.tally.checks else cell.state for cell in matrix_row(card, each)
                ],
                gaps=len(each.gaps),
                bare=each.unchecked,
                reach=each.reach.models + each.reach.exposures,
                feeds=reach_words(each.reach),
            )
            for each in card.assets
        ],
        "exposed": [places[each.asset.id] for each in card.exposed],
        "checks": [
            _filled(
                key=check.key,
                name=words.shorten(check.name, 80),
                label=label(check),
                asset=places.get(check.asset or ""),
                column=", ".join(check.columns),
                dimension=check.dimension or "unclassified",
                severity=check.severity,
                unscored=not check.scored,
                result=check.outcome.result,
                finding=words.shorten(finding(check), 300),
                owners=check.owners,
                tags=check.tags,
                rank=ranks.get(check.id),
                # With no run before it, nothing says that an issue is new.
                state=card.change and check.state,
                loosening=check.loosening,
                since=card.change and check.since and check.since.date(),
                carried=check.carried and check.outcome.measured_at,
            )
            for check in card.checks
        ],
    }


def details(card: Scorecard, past: Past | None) -> dict[str, Any]:
    """In the order of the summary's assets and checks."""
    columns = defaultdict(list)
    for each in slices(card, "column"):
        if each.key:
            columns[each.asset].append([each.key, _tally(each.tally)])
    handles = Handles(card.run)
    return {
        "assets": [
            _filled(
                file=each.asset.yaml_file or each.asset.file,
                columns=columns[each.asset.id],
                gaps=[[gap.dimension, gap_yaml(each.asset, gap)] for gap in each.gaps],
                trend=past and past.scores[each.asset.id],
            )
            for each in card.assets
        ],
        "checks": [_check(check, handles, past) for check in card.checks],
        "parents": card.run.graph.parents,
        "exposures": card.run.graph.exposures,
    }


def _check(check: Check, handles: Handles, past: Past | None) -> dict[str, object]:
    outcome = check.outcome
    metrics = past.metrics[check.key] if past else []
    return _filled(
        id=check.id,
        test=check.test,
        file=check.file,
        description=check.description,
        finding=finding(check),
        arguments={
            name: value for name, value in check.arguments.items() if name not in ("model", "column_name")
        },
        where=check.where,
        condition=outcome.condition,
        at=outcome.measured_at,
        rows=outcome.rows_scanned,
        bad=outcome.failed_rows,
        metric=outcome.metric,
        unit=outcome.unit,
        limits=[
            [each.result, each.side, each.value, each.unit, describe_limit(each)] for each in outcome.limits
        ],
        results=past and past.results[check.key].decode(),
        metrics=any(each is not None for each in metrics)
        and [each and float(f"{each:.6g}") for each in metrics],
        sql=words.shorten(readable_sql(check.sql), LONGEST_SQL),
        command=handles.command(check),
    )
