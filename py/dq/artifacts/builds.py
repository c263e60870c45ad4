"""Whether the nodes that are no checks were built: models, seeds, snapshots, unit tests and hooks."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from dq.artifacts import nodes
from dq.artifacts.log import BUILDING_COMMANDS, LoggedInvocation
from dq.artifacts.outcomes import NOT_RUN
from dq.artifacts.shapes import Manifest, Node, RunResults
from dq.records import Build, Outcome
from dq.words import shorten

# Any other status is a fault, even one that a later dbt brings in.
_GOOD_STATUSES = ("success", "pass", "warn", "no-op", "reused")
_STATUS_BY_LOG_WORD = {"OK": "success", "ERROR": "error", "PARTIALLY": "partial success", "SKIP": "skipped"}


def read_builds(manifest: Manifest, results: RunResults, at: datetime | None) -> list[Build]:
    statuses = {result.unique_id: (result.status or "").lower() for result in results.results}
    # dbt 2 also says "skipped" of a node that needs no building.
    has_failure = any(status not in (*_GOOD_STATUSES, "skipped") for status in statuses.values())
    builds = []
    for node_id, node in _lasting_nodes(manifest).items():
        kind, status = node_id.partition(".")[0], statuses.pop(node_id, None)
        did_not_run = status is None or (status == "skipped" and (kind == "unit_test" or not has_failure))
        outcome = NOT_RUN if did_not_run else _outcome(kind, status or "", at)
        builds.append(Build(node_id, nodes.label(node) or node_id, kind, outcome))
    for node_id, status in statuses.items():
        kind = node_id.partition(".")[0]
        if kind != "test" and status not in (*_GOOD_STATUSES, "skipped"):
            label = node_id.split(".", 2)[-1]
            builds.append(Build(node_id, label, kind, _outcome(kind, status, at), is_lasting=False))
    return builds


def _lasting_nodes(manifest: Manifest) -> dict[str, Node]:
    relations = {
        node_id: node
        for node_id, node in manifest.nodes.items()
        if node.resource_type in ("model", "seed", "snapshot") and node.config.materialized != "ephemeral"
    }
    every_node = relations | (manifest.unit_tests or {})
    return {node_id: node for node_id, node in every_node.items() if node.config.enabled is not False}


def _outcome(kind: str, status: str, at: datetime | None) -> Outcome:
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


class LoggedBuilds:
    """What earlier invocations built. `dbt test` overwrites the results of the `dbt run` before it."""

    def __init__(self, manifest: Manifest, invocations: list[LoggedInvocation], target: str) -> None:
        self._invocations, self._target = invocations, target
        # The log names a relation by its schema, and by its database too if that is not the target's.
        self._ids_by_name: dict[str, set[str]] = defaultdict(set)
        for node_id, node in _lasting_nodes(manifest).items() if invocations else ():
            for place in (node.schema, node.location()) if node.resource_type != "unit_test" else ():
                for name in (node.alias, node.name):
                    self._ids_by_name[f"{place}.{name}"].add(node_id)

    def __call__(self, recorded_ids: Collection[str]) -> dict[str, Outcome]:
        """Return each node's last outcome on this target, since the last invocation that is recorded."""
        outcomes: dict[str, Outcome] = {}
        for invocation in reversed(self._invocations):
            if invocation.id in recorded_ids:
                break
            is_build = invocation.command in (*BUILDING_COMMANDS, None) and not invocation.is_empty_run
            if is_build and invocation.target == self._target:
                for relation, word in invocation.node_statuses():
                    if len(node_ids := self._ids_by_name.get(relation, ())) == 1:
                        outcomes.setdefault(min(node_ids), _outcome("model", _STATUS_BY_LOG_WORD[word], None))
        return outcomes
