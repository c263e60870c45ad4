"""Looks for a fault, on the same table or upstream of it, that explains another fault."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from dq.model.catalogue import equivalent_check
from dq.model.records import Build, Graph
from dq.model.symptoms import Lead, QueryReading, Symptom, SymptomKind
from dq.scoring.graph import AssetGraph, walk
from dq.scoring.incidents.budget import LineageBudget
from dq.scoring.incidents.faults import SYMPTOM_KINDS, Fault
from dq.scoring.incidents.links import FaultLinks, LinkReason
from dq.scoring.incidents.passes import Passes

_KINDS_OF_ROW_COUNT = SYMPTOM_KINDS["row-count"]
_KINDS_OF_COLUMN: tuple[SymptomKind, ...] = ("nulls", "values", "duplicates")
# SQL can turn these symptoms upstream into the symptom of the key.
_CONVERTIBLE_KINDS: dict[SymptomKind, tuple[SymptomKind, ...]] = {
    "nulls": ("values", "missing-rows"),
    "values": ("nulls", "missing-rows"),
    "missing-rows": ("nulls", "values"),
}


class UpstreamSearch:
    def __init__(self, links: FaultLinks, graph: Graph, lineage: LineageBudget, passes: Passes) -> None:
        self._links = links
        self._graph = graph
        self._lineage = lineage
        self._passes = passes
        self._ranks = {fault: rank for rank, fault in enumerate(sorted(links.faults, key=_precedence))}
        self._faults_showing: dict[tuple[SymptomKind, str], list[Fault]] = defaultdict(list)
        for fault in self._ranks:
            is_unit_test = isinstance(fault.member, Build) and fault.member.kind == "unit_test"
            if fault.asset and not is_unit_test:
                for kind in SYMPTOM_KINDS[fault.kind]:
                    self._faults_showing[kind, fault.asset].append(fault)

        # Parsing is slow, so SQL is read only downstream of a fault that the search could find.
        children = AssetGraph(graph).children
        for source_id in graph.shared_tables:
            if builder_id := graph.builder_of(source_id):
                children[builder_id].append(source_id)
        self._ids_just_below: dict[SymptomKind, set[str]] = defaultdict(set)
        for kind, asset_id in self._faults_showing:
            self._ids_just_below[kind].update(children.get(asset_id, ()))
        self._ids_below = defaultdict(
            set, {kind: walk(ids, children, None) for kind, ids in self._ids_just_below.items()}
        )
        self._ids_near_faults = {asset_id for _, asset_id in self._faults_showing}.union(
            *self._ids_below.values()
        )

    def link_roots(self) -> None:
        """Give each fault that has no cause the nearest one that fits. The newest get the budget first."""
        for fault in sorted(self._ranks, key=Fault.start_time, reverse=True):
            if fault not in self._links.links and (cause_and_reason := self._search(fault)):
                self._links.add(fault, *cause_and_reason)

    def _search(self, fault: Fault) -> tuple[Fault, LinkReason] | None:
        """Follow the direct leads first, and the nearest first. One indirect lead is allowed on the way."""
        order = count()
        queue: list[tuple[bool, int, Symptom]] = []
        for symptom in fault.own_symptoms():
            heappush(queue, (False, next(order), symptom))
        for symptom in self._other_explanations(fault):
            heappush(queue, (True, next(order), symptom))
        visited = set()
        cancelled_ids = self._ids_on_both_sides(fault)
        # A stale table only implies that rows are missing, so a cause that shows the symptom itself wins.
        implied_cause = None
        while queue:
            is_indirect, _, symptom = heappop(queue)
            if symptom in visited or symptom.asset in cancelled_ids:
                continue
            visited.add(symptom)
            for cause in self._faults_showing.get((symptom.kind, symptom.asset), ()):
                if reason := self._reason(fault, cause, symptom, is_indirect):
                    if symptom.kind == SYMPTOM_KINDS[cause.kind][0] or cause.asset == fault.asset:
                        return cause, reason
                    if fault.kind != "other" or cause.kind != "stale":
                        implied_cause = implied_cause or (cause, reason)
            if symptom.asset != fault.asset and self._passes.rule_out(symptom, fault):
                continue
            for lead in self._leads_for(symptom, may_convert=not is_indirect):
                if lead.is_direct or not is_indirect:
                    heappush(queue, (is_indirect or not lead.is_direct, next(order), lead.symptom))
        return implied_cause

    def _ids_on_both_sides(self, fault: Fault) -> set[str]:
        """If a test compares a table with one upstream, return that one, whose faults reach both sides."""
        read_ids = set(fault.assets_read)
        if fault.kind not in ("row-count", "other") or len(read_ids) < 2:
            return set()
        parent_ids = {
            parent_id for asset_id in read_ids for parent_id in self._graph.parents.get(asset_id, ())
        }
        return read_ids & walk(parent_ids, self._graph.parents, None)

    def _other_explanations(self, fault: Fault) -> Iterator[Symptom]:
        """Yield the symptoms that could explain a fault without flowing to it through its model's SQL."""
        check = fault.check
        if fault.kind == "broken":
            # A model fails when a column that it reads has gone.
            yield from (
                Symptom("schema", parent_id) for parent_id in self._graph.parents.get(fault.asset or "", ())
            )
        elif parent_key := fault.parent_key:
            yield Symptom("missing-rows", parent_key.asset)
            yield parent_key._replace(kind="nulls")
            yield parent_key
        elif fault.member is None and fault.kind == "nulls" and fault.asset:
            # dq only suspects the NULLs. The tables that join this one would have them too if it lacked rows.
            yield Symptom("missing-rows", fault.asset)
        elif check and fault.kind in ("row-count", "other"):
            reading = QueryReading(counts_rows=True)
            if fault.kind == "other":
                is_near_fault = any(asset_id in self._ids_near_faults for asset_id in fault.assets_read)
                reading = self._lineage.read_test(check.id) if is_near_fault else QueryReading()
            for asset_id in fault.assets_read:
                if reading.counts_rows:
                    yield from (Symptom(kind, asset_id) for kind in _KINDS_OF_ROW_COUNT)
                for column in reading.columns:
                    yield from (Symptom(kind, asset_id, column) for kind in _KINDS_OF_COLUMN)

    def _leads_for(self, symptom: Symptom, *, may_convert: bool) -> Sequence[Lead]:
        kinds = (symptom.kind, *(_CONVERTIBLE_KINDS.get(symptom.kind, ()) if may_convert else ()))
        if not any(symptom.asset in self._ids_below[kind] for kind in kinds):
            return ()
        return self._lineage.leads_for(
            symptom, is_promising=symptom.asset in self._ids_just_below[symptom.kind]
        )

    def _reason(self, fault: Fault, cause: Fault, symptom: Symptom, is_indirect: bool) -> LinkReason | None:
        """Return why the cause, which has a symptom of this kind and asset, explains the fault, or None."""
        is_of_one_column = symptom.column and cause.columns and symptom.kind != "stale"
        if is_of_one_column and symptom.column not in cause.columns:
            return None
        if self._links.root_of(cause) is fault:
            return None
        if cause.kind == "missing-rows" and not cause.is_empty_table:
            # A table that has lost only some of its rows rarely empties another, and is too weak a reason
            # for NULLs that dq only suspects.
            has_some_rows = is_indirect or self._passes.has_rows(symptom.asset)
            if (fault.is_empty_table and has_some_rows) or (fault.member is None and fault.kind == "nulls"):
                return None
        is_same_table = cause.asset == fault.asset
        if is_same_table and self._ranks[cause] > self._ranks[fault]:
            return None
        is_same_kind = any(own.kind == symptom.kind for own in cause.own_symptoms())
        is_weak = is_indirect or fault.code_changed or cause.member is None
        if is_weak or (is_same_table and _judge_differently(fault, cause)):
            fits_in_time = cause.began_with(fault)
        elif cause.kind == fault.kind == "stale" and not (cause.ended_at or fault.ended_at):
            # The table with the stricter limit goes stale first, wherever the data stopped.
            fits_in_time = True
        else:
            fits_in_time = cause.may_precede(fault)
        if not fits_in_time:
            return None
        if is_same_table and cause.check:
            return "same table"
        return "flow" if is_same_kind and not is_indirect else "effect"


def _judge_differently(fault: Fault, other: Fault) -> bool:
    """Return whether two checks of one column call different values bad."""
    tests = {faulty.check.test or "" for faulty in (fault, other) if faulty.check}
    return fault.kind in ("values", "orphans") and len({equivalent_check(test) or test for test in tests}) > 1


def _precedence(fault: Fault) -> tuple[object, ...]:
    """Return a sort key. Of two faults on one table, only the first can explain the second."""
    check = fault.check
    # An empty table explains its stale data, and not the other way round.
    kind = "stale" if fault.is_empty_table else fault.kind
    return (
        list(SYMPTOM_KINDS).index(kind),
        fault.start_time(),
        fault.member is not None,
        # A check with a verdict says more than one that had nothing to judge.
        bool(check and check.emptied),
        not fault.columns and kind == "duplicates",
        bool(check and check.status == "warning"),
        fault.member.id if fault.member else "",
    )
