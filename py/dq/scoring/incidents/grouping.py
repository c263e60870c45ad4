"""Groups faults by their likely cause."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dq.model.records import Run
from dq.model.symptoms import FaultLineage
from dq.scoring.incidents.budget import LineageBudget
from dq.scoring.incidents.faults import Fault
from dq.scoring.incidents.links import FaultLinks, Link
from dq.scoring.incidents.passes import Passes, PassTest
from dq.scoring.incidents.skips import link_skipped_models
from dq.scoring.incidents.suspects import SuspectSearch
from dq.scoring.incidents.upstream import UpstreamSearch


class FaultGroup(NamedTuple):
    # The fault that explains the others. dq may only suspect it.
    root: Fault
    # The other faults, the nearest to the root first, each with the link to its own cause.
    effects: dict[Fault, Link]

    @property
    def faults(self) -> list[Fault]:
        return [self.root, *self.effects]


class Grouping(NamedTuple):
    groups: list[FaultGroup]
    # False if there was too much SQL to follow every fault to its end.
    is_complete: bool


def group_faults(faults: Iterable[Fault], run: Run, lineage: FaultLineage, has_passed: PassTest) -> Grouping:
    """Group the faults. `run` gives the project's graph and checks."""
    # The result must not depend on the order in which dbt lists its nodes.
    links = FaultLinks(sorted(faults, key=lambda fault: fault.member.id if fault.member else ""))
    passes = Passes(run.checks, has_passed)
    budget = LineageBudget(lineage, run.graph)
    link_skipped_models(links, run.graph)
    suspects = SuspectSearch(links, run.graph, budget, passes)
    UpstreamSearch(links, run.graph, budget, passes).link_roots()
    budget.extend_for_suspects()
    observed_count = len(links.faults)
    # The evidence gets weaker from step to step.
    suspects.link_orphans_to_parents()
    suspects.link_duplicates_within_tables()
    suspects.link_broken_models_to_parents()
    suspects.link_to_shared_origins()
    suspects.link_to_shared_joins()
    if len(links.faults) > observed_count:
        # A suspect may explain more than the faults that pointed to it, and may have a cause itself.
        UpstreamSearch(links, run.graph, budget, passes).link_roots()
    return Grouping(_collect_groups(links), not budget.has_run_out)


def _collect_groups(links: FaultLinks) -> list[FaultGroup]:
    effects_by_cause = defaultdict(list)
    for fault, link in links.links.items():
        effects_by_cause[link.cause].append(fault)
    groups = []
    for root in links.roots():
        effects = list(effects_by_cause[root])
        # The list grows while it is read, which visits the effects level by level.
        for fault in effects:
            effects += effects_by_cause[fault]
        groups.append(FaultGroup(root, {fault: links.links[fault] for fault in effects}))
    return groups
