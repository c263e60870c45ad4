"""Whether the nodes that are no checks were built: models, seeds, snapshots, unit tests and hooks."""

from datetime import datetime

from dq.dbt.artifacts import nodes
from dq.dbt.artifacts.outcomes import NOT_RUN
from dq.dbt.artifacts.shapes import Manifest, Node, RunResults
from dq.model.records import Build, Outcome
from dq.model.words import shorten

# Any other status is a fault, even one that a later dbt brings in.
_GOOD_STATUSES = ("success", "pass", "warn", "no-op", "reused")


def read_builds(manifest: Manifest, results: RunResults, at: datetime | None) -> list[Build]:
    statuses = {result.unique_id: (result.status or "").lower() for result in results.results}
    # dbt 2 also says "skipped" of a node that needs no building.
    has_failure = any(status not in (*_GOOD_STATUSES, "skipped") for status in statuses.values())
    builds = []
    labels = {node_id: nodes.label(node) for node_id, node in buildable_nodes(manifest).items()}
    labels |= {
        key: test.name
        for key, test in (manifest.unit_tests or {}).items()
        if test.config.enabled is not False
    }
    for node_id, label in labels.items():
        kind, status = node_id.partition(".")[0], statuses.pop(node_id, None)
        did_not_run = status is None or (status == "skipped" and (kind == "unit_test" or not has_failure))
        outcome = NOT_RUN if did_not_run else build_outcome(kind, status or "", at)
        builds.append(Build(node_id, label or node_id, kind, outcome))
    for node_id, status in statuses.items():
        kind = node_id.partition(".")[0]
        if kind != "test" and status not in (*_GOOD_STATUSES, "skipped"):
            label = node_id.split(".", 2)[-1]
            builds.append(Build(node_id, label, kind, build_outcome(kind, status, at), is_lasting=False))
    return builds


def buildable_nodes(manifest: Manifest) -> dict[str, Node]:
    return {
        node_id: node
        for node_id, node in manifest.nodes.items()
        if node.resource_type in ("model", "seed", "snapshot")
        and node.config.materialized != "ephemeral"
        and node.config.enabled is not False
        # dq's own models hold no data of the user's, so their failures count in their own run alone.
        and node.package_name != nodes.OUR_PACKAGE
    }


def build_outcome(kind: str, status: str, at: datetime | None) -> Outcome:
    """The reasons follow the node's name in a sentence. macros/history/builds.sql gives the same ones."""
    if status in _GOOD_STATUSES:
        return Outcome("passed", measured_at=at)
    if status == "skipped":
        reason = "was skipped because of a failure"
    elif status in ("error", "fail"):
        reason = "failed to build" if kind in nodes.ASSET_KINDS else "failed"
    else:
        reason = f"ended with the status '{shorten(status, 40)}'"
    return Outcome("failed", reason, measured_at=at)
