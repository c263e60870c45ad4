"""Reading whether dbt succeeded with its models, seeds, snapshots, unit tests and hooks."""

from datetime import datetime

from dq.dbt.artifacts import nodes
from dq.dbt.artifacts.outcomes import NOT_RUN
from dq.dbt.artifacts.shapes import Manifest, Node, RunResults
from dq.model.records import Build, Outcome
from dq.model.words import shorten

# Any other status is a failure, including one that a later version of dbt introduces.
_GOOD_STATUSES = ("success", "pass", "warn", "no-op", "reused")
_GOOD_OR_SKIPPED = (*_GOOD_STATUSES, "skipped")
# This much of a checksum tells two versions of a file apart.
_VERSION_LENGTH = 16


def read_builds(manifest: Manifest, results: RunResults, ended_at: datetime | None) -> list[Build]:
    """Return a Build for each of `buildable_nodes` and each unit test, and for other nodes that failed.

    Data tests get none: checks.py reads them.
    """
    statuses = {result.unique_id: (result.status or "").lower() for result in results.results}
    # dbt 2 also reports "skipped" for a node that needs no building, so a skip counts only if a node failed.
    has_failure = any(status not in _GOOD_OR_SKIPPED for status in statuses.values())

    def outcome_of(node_id: str, kind: str) -> Outcome:
        status = statuses.pop(node_id, None)
        if status is None or (status == "skipped" and (kind == "unit_test" or not has_failure)):
            return NOT_RUN
        return build_outcome(kind, status, ended_at)

    builds = [
        Build(
            node_id,
            nodes.label(node) or node_id,
            node.resource_type,
            outcome_of(node_id, node.resource_type),
            asset=node_id,
            version=((node.checksum and node.checksum.checksum) or "")[:_VERSION_LENGTH],
        )
        for node_id, node in buildable_nodes(manifest).items()
    ]
    builds += (
        Build(
            test_id,
            unit_test.name or test_id,
            "unit_test",
            outcome_of(test_id, "unit_test"),
            asset=next(iter(unit_test.depends_on.nodes or ()), None),
        )
        for test_id, unit_test in (manifest.unit_tests or {}).items()
        if unit_test.config.enabled is not False
    )
    # The remaining statuses are those of data tests, hooks, ephemeral models and dq's own models.
    for node_id, status in statuses.items():
        kind = node_id.partition(".")[0]
        if kind != "test" and status not in _GOOD_OR_SKIPPED:
            label = node_id.split(".", 2)[-1]
            outcome = build_outcome(kind, status, ended_at)
            asset_id = node_id if kind in nodes.ASSET_KINDS else None
            builds.append(Build(node_id, label, kind, outcome, is_lasting=False, asset=asset_id))
    return builds


def buildable_nodes(manifest: Manifest) -> dict[str, Node]:
    """Return, by id, the nodes that dbt builds into a relation with the user's data."""
    return {
        node_id: node
        for node_id, node in manifest.nodes.items()
        if node.resource_type in ("model", "seed", "snapshot")
        and node.config.materialized != "ephemeral"
        and node.config.enabled is not False
        # dq's own models hold none of the user's data, so their failures count only in the run that had them.
        and node.package_name != nodes.DQ_PACKAGE
    }


def build_outcome(kind: str, status: str, ended_at: datetime | None) -> Outcome:
    """Return the outcome for dbt's status of a node.

    A reason is worded to follow the node's name in a sentence. macros/history/builds.sql gives the same ones.
    """
    if status in _GOOD_STATUSES:
        return Outcome("passed", measured_at=ended_at)
    if status == "skipped":
        reason = "was skipped because of a failure"
    elif status in ("error", "fail"):
        reason = "failed to build" if kind in nodes.ASSET_KINDS else "failed"
    else:
        reason = f"ended with the status '{shorten(status, 40)}'"
    return Outcome("failed", reason, measured_at=ended_at)
