"""Finds the failure because of which dbt skipped a model."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from msgspec.structs import replace

from dq.model.records import Graph
from dq.scoring.graph import walk
from dq.scoring.incidents.faults import Fault
from dq.scoring.incidents.links import FaultLinks


def link_skipped_models(links: FaultLinks, graph: Graph) -> None:
    """Link each skipped model to the nearest failed build upstream, else to the nearest failed test."""
    builds_by_asset: dict[str, list[Fault]] = defaultdict(list)
    tests_by_asset: dict[str, list[Fault]] = defaultdict(list)
    for fault in sorted(links.faults, key=lambda fault: fault.kind == "skipped"):
        if fault.check is None and fault.asset:
            builds_by_asset[fault.asset].append(fault)
        elif fault.check and fault.check.outcome.result == "failed":
            for asset_id in [fault.asset] if fault.asset else fault.check.reads:
                tests_by_asset[asset_id].append(fault)

    # The failure may have been mended since, or have been a test's error, which is no issue.
    first_unexplained: dict[datetime | None, Fault] = {}
    for fault in links.faults:
        if fault.kind != "skipped" or fault.asset is None:
            continue
        # A model's unit tests run before it, and its data tests after it.
        cause = _nearest(fault, [fault.asset], builds_by_asset, graph) or _nearest(
            fault, graph.parents.get(fault.asset, []), tests_by_asset, graph
        )
        cause = cause or first_unexplained.setdefault(fault.since, fault)
        if links.root_of(cause) is not fault:
            links.add(fault, cause, "skip")


def _nearest(
    skipped: Fault, start_ids: list[str], faults_by_asset: Mapping[str, list[Fault]], graph: Graph
) -> Fault | None:
    # A model that has long been broken may have been skipped for a newer reason in its last run.
    last_skip = replace(skipped, since=skipped.member and skipped.member.outcome.measured_at)
    asset_ids = list(start_ids)
    visited_ids = set(asset_ids)
    # The list grows while it is read, which visits the nearest assets first.
    for asset_id in asset_ids:
        for fault in faults_by_asset.get(asset_id, ()):
            if fault is not skipped and fault.may_precede(last_skip) and _blocks(fault, skipped, graph):
                return fault
        parent_ids = [
            parent_id for parent_id in graph.parents.get(asset_id, ()) if parent_id not in visited_ids
        ]
        visited_ids.update(parent_ids)
        asset_ids += parent_ids
    return None


def _blocks(fault: Fault, skipped: Fault, graph: Graph) -> bool:
    """A test that reads several assets makes dbt skip only what lies downstream of them all."""
    read_ids = set(fault.assets_read)
    return len(read_ids) < 2 or read_ids <= walk({skipped.asset or ""}, graph.parents, None)
