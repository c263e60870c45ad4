"""Looks for a fault, on the same table or upstream of it, that explains another fault."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from dq.model.catalogue import equivalent_check
from dq.model.records import Build, Graph
from dq.model.symptoms import Lead, Symptom, SymptomKind
from dq.scoring.graph import AssetGraph, walk
from dq.scoring.incidents.budget import LineageBudget
from dq.scoring.incidents.faults import Fault, FaultKind
from dq.scoring.incidents.links import FaultLinks, LinkReason
from dq.scoring.incidents.passes import Passes

# The symptoms that each kind of fault gives its table. A table that was not built is stale and lacks rows.
SYMPTOM_KINDS: dict[FaultKind, tuple[SymptomKind, ...]] = {
    "broken": ("broken", "stale", "missing-rows"),
    "skipped": ("broken", "stale", "missing-rows"),
    "stale": ("stale", "missing-rows"),
    "missing-rows": ("missing-rows", "stale"),
    "schema": ("schema",),
    "duplicates": ("duplicates",),
    "row-count": ("missing-rows", "duplicates"),
    "nulls": ("nulls",),
    "values": ("values",),
    "orphans": ("values",),
    "other": (),
}
# SQL can turn these symptoms upstream into the symptom of the key.
_CONVERTIBLE_KINDS: dict[SymptomKind, tuple[SymptomKind, ...]] = {
    "nulls": ("values", "missing-rows"),
    "values": ("nulls", "missing-rows"),
}


def starting_leads(fault: Fault, graph: Graph) -> Iterator[Lead]:
    """Yield the fault's own symptoms, and those that could explain it without flowing through its SQL."""
    asset_id, check = fault.asset, fault.check
    if asset_id is None:
        return
    if fault.kind == "broken":
        # A model fails when a column that it reads has gone.
        yield from (
            Lead(Symptom("schema", parent_id), False) for parent_id in graph.parents.get(asset_id, ())
        )
        return
    own_kinds = SYMPTOM_KINDS[fault.kind][: 2 if fault.kind == "row-count" else 1]
    for kind in own_kinds:
        yield from (Lead(Symptom(kind, asset_id, column)) for column in fault.columns or [None])
    if check and fault.kind == "orphans" and check.other_asset:
        yield Lead(Symptom("missing-rows", check.other_asset), False)
        if field := str(check.arguments.get("field") or "").strip('"`').lower():
            yield Lead(Symptom("nulls", check.other_asset, field), False)
            yield Lead(Symptom("values", check.other_asset, field), False)
    elif check and (fault.kind == "row-count" or check.test in ("dq.comparison", "dbt_utils.equality")):
        # The check compares two tables, and either may have too few rows or too many.
        for compared_id in filter(None, (asset_id, check.other_asset)):
            yield Lead(Symptom("missing-rows", compared_id), False)
            yield Lead(Symptom("duplicates", compared_id), False)


class UpstreamSearch:
    def __init__(self, links: FaultLinks, graph: Graph, lineage: LineageBudget, passes: Passes) -> None:
        self._links = links
        self._graph = graph
        self._lineage = lineage
        self._passes = passes
        self._ranks = {fault: rank for rank, fault in enumerate(sorted(links.faults, key=_precedence))}
        self._faults_showing: dict[tuple[SymptomKind, str], list[Fault]] = defaultdict(list)
        for fault in self._ranks:
            for kind, asset_id in _shown_by(fault):
                self._faults_showing[kind, asset_id].append(fault)

        # Parsing is slow, so SQL is read only downstream of a fault that the search could find.
        children = AssetGraph(graph).children
        for source_id, builder_id in graph.builders.items():
            children[builder_id].append(source_id)
        self._ids_just_below: dict[SymptomKind, set[str]] = defaultdict(set)
        for kind, asset_id in self._faults_showing:
            self._ids_just_below[kind].update(children.get(asset_id, ()))
        self._ids_below = defaultdict(
            set, {kind: walk(ids, children, None) for kind, ids in self._ids_just_below.items()}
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
        for symptom, is_direct in starting_leads(fault, self._graph):
            heappush(queue, (not is_direct, next(order), symptom))
        visited = set()
        while queue:
            is_indirect, _, symptom = heappop(queue)
            if symptom in visited:
                continue
            visited.add(symptom)
            for cause in self._faults_showing.get((symptom.kind, symptom.asset), ()):
                if reason := self._reason(fault, cause, symptom, is_indirect):
                    return cause, reason
            if symptom.asset != fault.asset and self._passes.rule_out(symptom, fault):
                continue
            for lead in self._leads_for(symptom, may_convert=not is_indirect):
                if lead.is_direct or not is_indirect:
                    heappush(queue, (is_indirect or not lead.is_direct, next(order), lead.symptom))
        return None

    def _leads_for(self, symptom: Symptom, *, may_convert: bool) -> Iterator[Lead]:
        kinds = (symptom.kind, *(_CONVERTIBLE_KINDS.get(symptom.kind, ()) if may_convert else ()))
        if not any(symptom.asset in self._ids_below[kind] for kind in kinds):
            return
        if symptom.kind == "broken":
            parent_ids = self._graph.parents.get(symptom.asset, ())
            yield from (Lead(Symptom("broken", parent_id)) for parent_id in parent_ids)
        else:
            is_promising = symptom.asset in self._ids_just_below[symptom.kind]
            yield from self._lineage.leads_for(symptom, is_promising=is_promising)

    def _reason(self, fault: Fault, cause: Fault, symptom: Symptom, is_indirect: bool) -> LinkReason | None:
        """Return why the cause, which has a symptom of this kind and asset, explains the fault, or None."""
        is_column_specific = symptom.column and cause.columns and symptom.kind != "stale"
        if (is_column_specific and symptom.column not in cause.columns) or self._links.root_of(
            cause
        ) is fault:
            return None
        is_same_table = cause.asset == fault.asset
        if fault.kind == "skipped":
            # A model's own checks run after it, so they cannot have made dbt skip it.
            return "skip" if cause.may_precede(fault) and not (is_same_table and cause.check) else None
        if is_same_table and self._ranks[cause] > self._ranks[fault]:
            return None
        is_same_kind = SYMPTOM_KINDS[cause.kind][0] in SYMPTOM_KINDS[fault.kind][:1]
        if is_indirect or fault.code_changed or (is_same_table and _judge_differently(fault, cause)):
            fits_in_time = cause.began_with(fault)
        elif cause.kind == fault.kind == "stale" and not (cause.ended_at or fault.ended_at):
            # The table with the stricter limit goes stale first, wherever the data stopped.
            fits_in_time = True
        else:
            fits_in_time = cause.may_precede(fault)
        if not fits_in_time:
            return None
        return "same table" if is_same_table else "flow" if is_same_kind and not is_indirect else "effect"


def _shown_by(fault: Fault) -> Iterator[tuple[SymptomKind, str]]:
    """Yield the kind and the asset of each symptom that the fault gives."""
    member = fault.member
    if fault.asset:
        is_unit_test = isinstance(member, Build) and member.kind == "unit_test"
        yield from ((kind, fault.asset) for kind in SYMPTOM_KINDS[fault.kind][: 1 if is_unit_test else None])
    if fault.check and fault.check.outcome.result == "failed":
        # `dbt build` skips what lies downstream of a failed test.
        yield from (
            ("broken", asset_id) for asset_id in ([fault.asset] if fault.asset else fault.check.reads)
        )


def _judge_differently(fault: Fault, other: Fault) -> bool:
    """Return whether two checks of one column call different values bad."""
    tests = {faulty.check.test or "" for faulty in (fault, other) if faulty.check}
    return fault.kind in ("values", "orphans") and len({equivalent_check(test) or test for test in tests}) > 1


def _precedence(fault: Fault) -> tuple[object, ...]:
    """Return a sort key. Of two faults on one table, only the first can explain the second."""
    check = fault.check
    kind = "stale" if check and check.emptied else fault.kind
    return (
        list(SYMPTOM_KINDS).index(kind),
        fault.start_time(),
        # A check with a verdict says more than one that had nothing to judge.
        bool(check and check.emptied),
        not fault.columns and kind == "duplicates",
        bool(check and check.status == "warning"),
        fault.member.id if fault.member else "",
    )
