"""Groups the faults that nothing upstream explains, where they point to a cause that no check shows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from dq.model.records import Graph
from dq.model.symptoms import Symptom
from dq.scoring.incidents.budget import LineageBudget
from dq.scoring.incidents.faults import Fault
from dq.scoring.incidents.links import FaultLinks, LinkReason
from dq.scoring.incidents.passes import Passes
from dq.scoring.incidents.upstream import SYMPTOM_KINDS, starting_leads


def link_orphans_to_parents(links: FaultLinks) -> bool:
    """Suspect each parent whose children got orphans at the same time. Return whether there is one."""
    orphans = [fault for fault in links.roots() if fault.kind == "orphans"]
    has_suspect = False
    for faults in _simultaneous_groups(orphans, lambda fault: fault.check and fault.check.other_asset):
        parent_id = faults[0].check and faults[0].check.other_asset
        if parent_id and len({fault.asset for fault in faults}) > 1:
            _suspect(links, Symptom("missing-rows", parent_id), faults, "parent")
            has_suspect = True
    return has_suspect


def link_within_tables(links: FaultLinks) -> None:
    """Link what repeated rows do to several keys of a table, and the models that one run skipped."""
    duplicates = [fault for fault in links.roots() if fault.kind == "duplicates" and fault.check]
    for first, *others in _simultaneous_groups(duplicates, lambda fault: fault.asset):
        for fault in others:
            if not _have_different_counts(first, fault):
                links.add(fault, first, "same table")
    skipped = [fault for fault in links.roots() if fault.kind == "skipped"]
    for first, *others in _simultaneous_groups(skipped, lambda fault: fault.since):
        for fault in others:
            links.add(fault, first, "skip")


def link_to_shared_origins(links: FaultLinks, graph: Graph, lineage: LineageBudget, passes: Passes) -> None:
    """Suspect a column or table from which several of the faulty ones are made, unless a check clears it."""
    # A model whose code has just changed is a likelier cause than anything upstream.
    faults = [
        fault
        for fault in links.roots()
        if fault.kind not in ("broken", "skipped", "other") and not fault.code_changed
    ]
    groups = _simultaneous_groups(faults, lambda fault: SYMPTOM_KINDS[fault.kind][0])
    candidates = [fault for group in groups if len(group) > 1 for fault in group]
    candidates.sort(key=Fault.start_time, reverse=True)
    distances = _reachable_symptoms(candidates, graph, lineage, passes)
    shared = {symptom: reached for symptom, reached in distances.items() if len(reached) > 1}
    # The origin that explains most comes first, and then the one that is nearest to the faults.
    for symptom in sorted(shared, key=lambda symptom: (-len(shared[symptom]), sum(shared[symptom].values()))):
        unexplained = [fault for fault in shared[symptom] if fault not in links.links]
        for group in _simultaneous_groups(unexplained, lambda _: None):
            if len({(fault.asset, fault.columns) for fault in group}) > 1:
                _suspect(links, symptom, group, "origin")


def _reachable_symptoms(
    faults: list[Fault], graph: Graph, lineage: LineageBudget, passes: Passes
) -> dict[Symptom, dict[Fault, int]]:
    """Return the upstream symptoms that would flow directly to a fault, with the steps to each such fault."""
    distances: dict[Symptom, dict[Fault, int]] = defaultdict(dict)
    frontier = [
        (fault, lead.symptom) for fault in faults for lead in starting_leads(fault, graph) if lead.is_direct
    ]
    distance = 0
    while frontier:
        distance += 1
        previous_frontier, frontier = frontier, []
        for fault, symptom in previous_frontier:
            for origin, is_direct in lineage.leads_for(symptom):
                if is_direct and fault not in distances[origin] and not passes.speak_against(origin, fault):
                    distances[origin][fault] = distance
                    frontier.append((fault, origin))
    return distances


def _suspect(links: FaultLinks, symptom: Symptom, faults: list[Fault], reason: LinkReason) -> None:
    first = faults[0]
    columns = (symptom.column,) if symptom.column and symptom.kind != "stale" else ()
    ended_at = None
    if all(fault.ended_at for fault in faults):
        ended_at = max(fault.ended_at for fault in faults if fault.ended_at)
    # A check that has passed before knows best when the fault began.
    onset = next((fault.onset for fault in faults if fault.onset.passed_at), first.onset)
    suspect = Fault(symptom.kind, symptom.asset, columns, None, first.since, onset, ended_at)
    links.faults.append(suspect)
    for fault in faults:
        links.add(fault, suspect, reason)


def _simultaneous_groups(faults: Iterable[Fault], key: Callable[[Fault], Hashable]) -> Iterator[list[Fault]]:
    """Yield the faults that share a key and began together, the oldest first."""
    groups_by_key: dict[Hashable, list[list[Fault]]] = defaultdict(list)
    for fault in sorted(faults, key=Fault.start_time):
        groups = groups_by_key[key(fault)]
        if groups and groups[-1][0].began_with(fault):
            groups[-1].append(fault)
        else:
            groups.append([fault])
    for groups in groups_by_key.values():
        yield from groups


def _have_different_counts(fault: Fault, other: Fault) -> bool:
    """Return whether the same test found far more in one column than in another."""
    check, other_check = fault.check, other.check
    if not (check and other_check and check.test == other_check.test):
        return False
    low, high = sorted(
        outcome.failed_rows or outcome.metric or 0 for outcome in (check.outcome, other_check.outcome)
    )
    return high >= 2 * low > 0
