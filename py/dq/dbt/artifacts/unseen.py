"""What dbt's log says of the invocations that dq did not see, as when `dbt test` overwrites a `dbt run`."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from dq.dbt.artifacts.builds import build_outcome, buildable_nodes
from dq.dbt.artifacts.log import Log, LoggedInvocation
from dq.dbt.artifacts.shapes import Manifest
from dq.model.records import Outcome

_BUILD_OUTCOMES = {
    "OK": build_outcome("model", "success", None),
    "ERROR": build_outcome("model", "error", None),
    "PARTIALLY": build_outcome("model", "partial success", None),
    "SKIP": build_outcome("model", "skipped", None),
    "START": Outcome("failed", "was being built when dbt stopped"),
}
_BUILT_EMPTY = Outcome("failed", "was built with --empty")
_UNSEEN = "it did not pass in a run that dq did not see; run it again"
_TEST_OUTCOMES = {
    **dict.fromkeys(("FAIL", "ERROR"), Outcome("not_evaluated", _UNSEEN, inconclusive=True)),
    "WARN": Outcome("not_evaluated", _UNSEEN),
}


class UnseenRuns:
    def __init__(self, manifest: Manifest, log: Log, invocation_id: str | None, target: str) -> None:
        self._log, self._invocation_id, self._target = log, invocation_id, target
        # The manifest is large, so it is kept only if there may be something to look up.
        self._manifest = manifest if log.find(invocation_id) else None

    def outcomes(self, recorded_ids: Collection[str]) -> dict[str, Outcome]:
        """Return the last outcome of each node on this target, since the last invocation that is recorded.

        Of a test, the log tells too little for a verdict. It can only outdate a recorded one.
        """
        builds: dict[str, Outcome] = {}
        test_words: dict[str, str] = {}
        for invocation in self._log.before(self._invocation_id):
            if invocation.id in recorded_ids:
                faults = {name: word for name, word in test_words.items() if word != "PASS"}
                return builds | {
                    test_id: _TEST_OUTCOMES[word]
                    for name, word in faults.items()
                    for test_id in self._tests.get(name, ())
                }
            if invocation.target == self._target and invocation.command != "freshness":
                builds = self._builds_of(invocation) | builds
                # Tests can share a name, and then a fault of one counts.
                words = sorted(invocation.test_statuses(), key=lambda pair: pair[1] != "PASS")
                test_words = dict(words) | test_words
        return builds

    def _builds_of(self, invocation: LoggedInvocation) -> dict[str, Outcome]:
        outcomes = {}
        for relation, word in invocation.node_statuses():
            # dbt names a skipped node by its name, and any other by its alias.
            node_ids = self._relations.get((relation, word == "SKIP"), [])
            outcome = _BUILT_EMPTY if word == "OK" and invocation.is_empty_run else _BUILD_OUTCOMES[word]
            if len(node_ids) == 1 or word in ("ERROR", "PARTIALLY"):
                outcomes.update(dict.fromkeys(node_ids, outcome))
        return outcomes

    @cached_property
    def _relations(self) -> dict[tuple[str, bool], list[str]]:
        """The log gives a relation's schema, and its database too if that is not the target's."""
        by_name = defaultdict(list)
        for node_id, node in buildable_nodes(self._manifest).items() if self._manifest else ():
            for place in {node.schema, node.location()}:
                by_name[f"{place}.{node.alias or node.name}", False].append(node_id)
                by_name[f"{place}.{node.name}", True].append(node_id)
        return by_name

    @cached_property
    def _tests(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for node_id, node in self._manifest.nodes.items() if self._manifest else ():
            if node.resource_type == "test":
                by_name[node.name].append(node_id)
        return by_name
