"""Groups faults by their likely cause."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dq.model.records import Run
from dq.model.symptoms import FaultLineage
from dq.scoring.incidents import suspects
from dq.scoring.incidents.budget import LineageBudget
from dq.scoring.incidents.faults import Fault
from dq.scoring.incidents.links import FaultLinks, LinkReason
from dq.scoring.incidents.passes import Passes, PassTest
from dq.scoring.incidents.upstream import UpstreamSearch


class FaultGroup(NamedTuple):
    # The fault that explains the others. dq may only suspect it.
    root: Fault
    # The other faults, the nearest to the root first, each with the reason for its link to its own cause.
    effects: list[tuple[Fault, LinkReason]]

    @property
    def faults(self) -> list[Fault]:
        return [self.root, *(fault for fault, _ in self.effects)]


class Grouping(NamedTuple):
    groups: list[FaultGroup]
    # False if there was too much SQL to follow every fault to its end.
    is_complete: bool


def group_faults(faults: Iterable[Fault], run: Run, lineage: FaultLineage, has_passed: PassTest) -> Grouping:
    """Group the faults. `run` gives the project's graph and checks."""
    # The result must not depend on the order in which dbt lists its nodes.
    links = FaultLinks(sorted(faults, key=lambda fault: fault.member.id if fault.member else ""))
    passes = Passes(run.checks, has_passed)
    cause_budget, origin_budget = LineageBudget(lineage, run.graph), LineageBudget(lineage, run.graph)
    UpstreamSearch(links, run.graph, cause_budget, passes).link_roots()
    if suspects.link_orphans_to_parents(links):
        # A parent that has lost rows may explain more than orphans.
        UpstreamSearch(links, run.graph, cause_budget, passes).link_roots()
    suspects.link_within_tables(links)
    suspects.link_to_shared_origins(links, run.graph, origin_budget, passes)
    return Grouping(_collect_groups(links), not (cause_budget.has_run_out or origin_budget.has_run_out))


def _collect_groups(links: FaultLinks) -> list[FaultGroup]:
    effects_by_cause = defaultdict(list)
    for fault, link in links.links.items():
        effects_by_cause[link.cause].append((fault, link.reason))
    groups = []
    for root in links.roots():
        effects = list(effects_by_cause[root])
        # The list grows while it is read, which visits the effects level by level.
        for fault, _ in effects:
            effects += effects_by_cause[fault]
        groups.append(FaultGroup(root, effects))
    return groups
