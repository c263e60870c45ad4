"""Groups the faults that nothing upstream explains, where they point to a cause that no check shows."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from dq.model.records import Graph
from dq.model.symptoms import Symptom
from dq.scoring.incidents.budget import LineageBudget
from dq.scoring.incidents.faults import Fault
from dq.scoring.incidents.links import FaultLinks, LinkReason
from dq.scoring.incidents.passes import Passes

# For each upstream symptom, the faults that it could have caused, with the number of steps to each.
_Origins = dict[Symptom, dict[Fault, int]]


class SuspectSearch:
    def __init__(self, links: FaultLinks, graph: Graph, lineage: LineageBudget, passes: Passes) -> None:
        self._links = links
        self._graph = graph
        self._lineage = lineage
        self._passes = passes

    def _roots(self, *kinds: str) -> list[Fault]:
        return [fault for fault in self._links.roots() if fault.kind in kinds]

    def link_orphans_to_parents(self) -> None:
        """Suspect each parent whose children got orphans at the same time."""
        orphans = self._roots("orphans")
        for faults in _simultaneous_groups(
            orphans, lambda fault: fault.parent_key and fault.parent_key.asset
        ):
            parent_key = faults[0].parent_key
            has_several_children = len({fault.asset for fault in faults}) > 1
            if parent_key and has_several_children and not self._share_bad_keys(faults, parent_key):
                _suspect(self._links, Symptom("missing-rows", parent_key.asset), faults, "parent")

    def _share_bad_keys(self, orphans: list[Fault], parent_key: Symptom) -> bool:
        """Return whether most children of the parent are sound, and the others copy one other column."""
        first = orphans[0]
        orphaned_ids = {fault.asset for fault in orphans}
        if len(self._passes.sound_children(parent_key.asset, first) - orphaned_ids) <= len(orphaned_ids):
            return False
        parent = Fault("values", parent_key.asset, (parent_key.column or "",), None, first.since, first.onset)
        return any(
            origin != parent_key and parent not in faults and len(faults) == len(orphans)
            for origin, faults in self._origins_of([*orphans, parent], may_convert=False).items()
        )

    def link_duplicates_within_tables(self) -> None:
        """Link what repeated rows do to several keys of one table."""
        for first, *others in _simultaneous_groups(self._roots("duplicates"), lambda fault: fault.asset):
            for fault in others:
                low, high = sorted(map(_bad_row_count, (first, fault)))
                is_same_test = first.check and fault.check and first.check.test == fault.check.test
                if not (is_same_test and high >= 2 * low > 0):
                    self._links.add(fault, first, "same table")

    def link_broken_models_to_parents(self) -> None:
        """Suspect a source, or a model that was just edited, if its unchanged children broke together."""
        unchanged = [fault for fault in self._roots("broken") if fault.code_changed is False]
        origins: _Origins = defaultdict(dict)
        for fault in unchanged:
            for parent_id in self._graph.parents.get(fault.asset or "", ()):
                if parent_id in (fault.onset.changed_ids or ()):
                    origins[Symptom("schema", parent_id)][fault] = 0
                elif parent_id.startswith("source."):
                    origins[Symptom("schema", parent_id)][fault] = 1
        self._suspect_origins(origins, lambda _: None)

    def link_to_shared_origins(self) -> None:
        """Suspect a column or table from which several faulty ones are made, unless a check clears it."""
        self._suspect_origins(
            self._origins_of(self._candidates(_symptom_kind), may_convert=False), lambda _: None
        )

    def link_to_shared_joins(self) -> None:
        """Suspect an outer join where several of its columns have lost the same number of values."""
        faults = [fault for fault in self._candidates(_null_count) if _null_count(fault)]
        self._suspect_origins(self._origins_of(faults, may_convert=True), _null_count)

    def _candidates(self, key: Callable[[Fault], Hashable]) -> list[Fault]:
        """Return the unexplained faults that began together with another of the same key, newest first."""
        # A model whose code has just changed is a likelier cause than anything upstream.
        faults = [fault for fault in self._links.roots() if fault.own_symptoms() and not fault.code_changed]
        candidates = (
            fault for group in _simultaneous_groups(faults, key) if len(group) > 1 for fault in group
        )
        return sorted(candidates, key=Fault.start_time, reverse=True)

    def _origins_of(self, faults: list[Fault], *, may_convert: bool) -> _Origins:
        """Follow the faults upstream. With `may_convert`, one lead on the way need not be direct."""
        origins: _Origins = defaultdict(dict)
        frontier = [(fault, symptom, may_convert) for fault in faults for symptom in fault.own_symptoms()]
        distance = 0
        # Once the budget is spent, a further step could be taken for only some of the faults.
        while frontier and not (distance and self._lineage.is_spent):
            distance += 1
            previous_frontier, frontier = frontier, []
            for fault, symptom, may_be_indirect in previous_frontier:
                for origin, is_direct in self._lineage.leads_for(symptom):
                    is_new = (is_direct or may_be_indirect) and fault not in origins[origin]
                    if is_new and not self._passes.speak_against(origin, fault):
                        origins[origin][fault] = distance
                        frontier.append((fault, origin, may_be_indirect and is_direct))
                        # A table whose rows are repeated has duplicates in every one of its columns.
                        whole_table = origin._replace(column=None)
                        if origin.kind == "duplicates" and not self._passes.speak_against(whole_table, fault):
                            origins[whole_table].setdefault(fault, distance + 1)
        return origins

    def _suspect_origins(self, origins: _Origins, key: Callable[[Fault], Hashable]) -> None:
        """Suspect first the origin that explains most, and of those the one that is nearest to its faults."""
        shared = [(symptom, faults) for symptom, faults in origins.items() if len(faults) > 1]
        # Of the reasons why a join finds no row, missing rows are likelier than bad keys.
        shared.sort(key=lambda origin: (-len(origin[1]), sum(origin[1].values()), bool(origin[0].column)))
        for symptom, faults in shared:
            unexplained = [fault for fault in faults if fault not in self._links.links]
            for group in _simultaneous_groups(unexplained, key):
                if len({(fault.asset, fault.columns) for fault in group}) > 1:
                    _suspect(self._links, symptom, group, "origin")


def _symptom_kind(fault: Fault) -> str:
    return fault.own_symptoms()[0].kind


def _bad_row_count(fault: Fault) -> float:
    """Return how many bad rows a fault's check found, or 0 if that is unknown."""
    return (fault.check.outcome.failed_rows or fault.check.outcome.metric or 0) if fault.check else 0


def _null_count(fault: Fault) -> float:
    """Return how many values a column has lost, which is infinite if it lost all, or 0 for another fault."""
    if fault.kind != "nulls":
        return 0
    return math.inf if fault.check and fault.check.emptied else _bad_row_count(fault)


def _suspect(links: FaultLinks, symptom: Symptom, faults: list[Fault], reason: LinkReason) -> None:
    first = faults[0]
    columns = (symptom.column,) if symptom.column and symptom.kind != "stale" else ()
    ended_at = None
    if all(fault.ended_at for fault in faults):
        ended_at = max(fault.ended_at for fault in faults if fault.ended_at)
    # A check that has passed before knows best when the fault began.
    onset = next((fault.onset for fault in faults if fault.onset.passed_at), first.onset)
    suspect = Fault(symptom.kind, symptom.asset, columns, None, first.since, onset, ended_at)
    suspect.is_empty_table = all(fault.is_empty_table for fault in faults)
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
