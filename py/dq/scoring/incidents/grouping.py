"""Makes an incident of each issue and broken build."""

from collections.abc import Collection, Mapping

from dq.model.records import ISSUE_STATUSES, Run, Severity
from dq.scoring.graph import AssetGraph
from dq.scoring.incidents.records import Incident
from dq.scoring.problems import full_label
from dq.scoring.tally import weight_lost


def find_incidents(
    run: Run, graph: AssetGraph, weights: Mapping[Severity, int], waived_ids: Collection[str]
) -> list[Incident]:
    incidents = []
    for check in run.checks:
        if check.status in ISSUE_STATUSES:
            asset_ids = (check.asset,) if check.asset else check.reads
            title = full_label(run.definition_of(check))
            incidents.append(
                Incident(
                    title.replace(" ", "/"),
                    check.asset,
                    title,
                    "",
                    False,
                    [check],
                    [],
                    check,
                    asset_ids,
                    check.owners,
                    check.severity,
                    weight_lost(check, weights),
                    graph.reach(asset_ids),
                    check.since,
                    bool(run.previous) and check.state == "new",
                    None,
                    (),
                    check.id in waived_ids,
                )
            )
    for build in run.builds:
        if build.outcome.result == "failed":
            incidents.append(
                Incident(
                    f"{build.label}/broken",
                    build.id,
                    f"{build.label} is broken",
                    "",
                    False,
                    [],
                    [build],
                    build,
                    (build.id,),
                    (),
                    "high",
                    0,
                    graph.reach([build.id]),
                    build.since,
                    False,
                    None,
                    (),
                    build.id in waived_ids,
                )
            )
    return incidents
