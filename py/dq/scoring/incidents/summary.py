"""Turns a run's issues and broken builds into ranked incidents."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from dq.model.records import ISSUE_STATUSES, SEVERITIES, Build, Check, Run, Severity
from dq.model.symptoms import FaultLineage
from dq.scoring.graph import AssetGraph, lowest_bits, walk
from dq.scoring.incidents import wording
from dq.scoring.incidents.faults import fault_of
from dq.scoring.incidents.grouping import FaultGroup, group_faults
from dq.scoring.incidents.passes import passes_now, saw_rows
from dq.scoring.incidents.records import (
    SEVERITY_OF_BUILDS,
    Incident,
    UpstreamIncidents,
    leading_or_failed,
)
from dq.scoring.tally import weight_lost

MAX_UPSTREAM_IDS = 3
_INCOMPLETE_NOTICE = "Not every issue was followed upstream to its end, so some incidents may share a cause."


def find_incidents(
    run: Run,
    graph: AssetGraph,
    lineage: FaultLineage,
    weights: Mapping[Severity, int],
    waived_ids: Collection[str],
) -> tuple[list[Incident], tuple[str, ...]]:
    """Return the whole project's incidents, the one to fix first at the front, and any notice on them."""
    members: list[Check | Build] = [check for check in run.checks if check.status in ISSUE_STATUSES]
    members += (build for build in run.builds if build.outcome.result == "failed")
    if not members:
        return [], ()
    ids_with_rows = {check.asset for check in run.checks if saw_rows(check)}
    faults = (fault_of(member, lineage, table_has_rows=member.asset in ids_with_rows) for member in members)
    groups, is_complete = group_faults(faults, run, lineage, passes_now)
    incidents = [
        _summarize(group, incident_id, run, graph, weights, waived_ids)
        for group, incident_id in zip(groups, ids_of(run, groups), strict=True)
    ]
    return sorted(incidents, key=_rank), () if is_complete else (_INCOMPLETE_NOTICE,)


def ids_of(run: Run, groups: Sequence[FaultGroup]) -> list[str]:
    """Return an id for each group. Of groups that would share one, the oldest keeps it."""
    ids = [""] * len(groups)
    taken_ids: set[str] = set()
    for position in sorted(range(len(groups)), key=lambda position: groups[position].root.start_time()):
        root = groups[position].root
        incident_id = wording.name_of(run, root)
        if incident_id.lower() in taken_ids:
            incident_id = longer_id = wording.name_of(run, root, with_check=True)
            number = 1
            while incident_id.lower() in taken_ids:
                number += 1
                incident_id = f"{longer_id}-{number}"
        ids[position] = incident_id
        taken_ids.add(incident_id.lower())
    return ids


def _summarize(
    group: FaultGroup,
    incident_id: str,
    run: Run,
    graph: AssetGraph,
    weights: Mapping[Severity, int],
    waived_ids: Collection[str],
) -> Incident:
    root, faults = group.root, group.faults
    members = [fault.member for fault in faults if fault.member]
    checks = [member for member in members if isinstance(member, Check)]
    builds = [member for member in members if isinstance(member, Build)]
    asset_ids = [fault.asset for fault in faults if fault.asset]
    cause = root.asset
    if cause is None and root.check:
        # The test reads several assets, and the one furthest upstream is the best guess.
        read_ids = sorted(root.check.reads, key=lambda asset_id: (graph.reach([asset_id]).rank, asset_id))
        cause, asset_ids = next(iter(read_ids), None), read_ids + asset_ids
    cause_asset = run.assets.get(cause or "")
    # A skipped model may have been skipped before, for another reason.
    own_faults = [fault for fault in faults if fault is root or fault.kind != "skipped"]
    since = min((fault.since for fault in own_faults if fault.since), default=None)
    changed_ids = root.onset.changed_ids
    changed_upstream = (
        changed_ids & walk({cause}, graph.parents, None) - {cause} if cause and changed_ids else ()
    )
    failed_builds = leading_or_failed(builds, members[0])
    severities = [check.severity for check in checks] + [SEVERITY_OF_BUILDS] * bool(failed_builds)
    members_to_waive: list[Check | Build] = [*checks, *failed_builds]
    # A check can have another owner than its asset.
    owners = (root.check and root.check.owners) or (cause_asset and cause_asset.owners)
    return Incident(
        id=incident_id,
        cause=cause,
        title=wording.title_of(run, root),
        explanation=wording.explain(run, group),
        is_suspected=root.member is None,
        checks=checks,
        builds=builds,
        lead=members[0],
        asset_ids=tuple(dict.fromkeys(asset_ids)),
        owners=owners or (),
        severity=min(severities, key=SEVERITIES.index),
        weight_lost=sum(weight_lost(check, weights) for check in checks),
        reach=graph.reach(asset_ids),
        since=since,
        is_new=bool(run.previous and since and since > run.previous.invocation.at),
        code_changed=replace(root, asset=cause).code_changed,
        changed_upstream=tuple(sorted(changed_upstream)),
        is_waived=all(member.id in waived_ids for member in members_to_waive),
    )


def _rank(incident: Incident) -> tuple[object, ...]:
    only_warns = not incident.builds and all(check.status == "warning" for check in incident.checks)
    return (
        incident.is_waived,
        not incident.is_new,
        only_warns,
        incident.reach.rank[0],
        -incident.weight_lost,
        incident.reach.rank,
        incident.id,
    )


def within_selection(incidents: list[Incident], checks: list[Check], builds: list[Build]) -> list[Incident]:
    """Return the incidents that have one of these checks or builds, without their other members."""
    selected_ids = {check.id for check in checks} | {build.id for build in builds}
    narrowed = []
    for incident in incidents:
        own_checks = [check for check in incident.checks if check.id in selected_ids]
        own_builds = [build for build in incident.builds if build.id in selected_ids]
        if own_checks or own_builds:
            lead = incident.lead if incident.lead.id in selected_ids else (own_checks or own_builds)[0]
            narrowed.append(replace(incident, checks=own_checks, builds=own_builds, lead=lead))
    return narrowed


def incidents_upstream(incidents: list[Incident], graph: AssetGraph) -> dict[str, UpstreamIncidents]:
    """Return the incidents that feed each asset, by its id. An asset that none feeds is left out."""
    # A set of incidents is an integer, with a bit for each in the order of their rank.
    own_bits: dict[str, int] = defaultdict(int)
    for rank, incident in enumerate(incidents):
        for asset_id in incident.asset_ids:
            own_bits[asset_id] |= 1 << rank
    feeding_bits = graph.inherited_bits(own_bits)
    for rank, incident in enumerate(incidents):
        if incident.is_suspected and incident.cause:
            for asset_id in graph.shared_tables.get(incident.cause, (incident.cause,)):
                feeding_bits[asset_id] |= 1 << rank
    return {
        asset_id: UpstreamIncidents(
            bits.bit_count(), tuple(incidents[rank].id for rank in lowest_bits(bits, MAX_UPSTREAM_IDS))
        )
        for asset_id, bits in feeding_bits.items()
        if bits
    }
