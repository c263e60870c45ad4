"""What sources.json says of each source, and whether that holds for the target that was tested."""

from datetime import datetime

from msgspec.structs import replace

from dq.dbt.artifacts import invocation, outcomes
from dq.dbt.artifacts.log import Log
from dq.dbt.artifacts.shapes import Manifest, Node, Sources
from dq.model.records import FRESHNESS, Invocation, Limit, Outcome, Run
from dq.model.words import age

QUERY_FAILED = "it could not run: its freshness query failed; see dbt's log"
LEFT_OUT_OR_FAILED = "`dbt source freshness` left it out or could not measure it"


class FreshnessResults:
    def __init__(self, sources: Sources | None, manifest: Manifest, log: Log, target: str) -> None:
        """`target` is the name of the target that the tests used, or "" if that is unknown."""
        self._sources = sources
        self._by_id = {result.unique_id: result for result in sources.results} if sources else {}
        self._at = invocation.generated_at(sources) if sources else None
        self._id = sources.metadata.invocation_id if sources else None
        logged = log.find(self._id)
        self._statuses = dict(logged.node_statuses()) if logged else None
        measured_on = logged.target if logged and target else None
        self._other_target = measured_on if measured_on != target else None
        self.foreign_id = self._id if self._other_target else None
        # sources.json names no target and no schema. The log does, or a manifest of the same invocation.
        self._is_proven = measured_on == target or self._id == manifest.metadata.invocation_id

    @property
    def invocation(self) -> Invocation | None:
        """Return the invocation that wrote the file, unless it was on another target."""
        if self._id and self._at and not self._other_target:
            return Invocation(self._id, self._at, FRESHNESS)
        return None

    def measured_limits(self, source_id: str) -> tuple[Limit, ...]:
        result = self._by_id.get(source_id)
        return outcomes.freshness_limits(result.criteria) if result else ()

    def unproven(self, manifest: Manifest) -> frozenset[str]:
        """Return the sources whose tables may differ by target, unless the file's target is known."""
        sources = {} if self._is_proven else manifest.sources or {}
        return frozenset(
            source_id
            for source_id, source in sources.items()
            if "{" in f"{source.unrendered_database}{source.unrendered_schema}"
        )

    def outcome(self, source_id: str, source: Node, limits: tuple[Limit, ...]) -> Outcome:
        def unjudged(reason: str, at: datetime | None = None, inconclusive: bool = False) -> Outcome:
            return Outcome(
                "not_evaluated",
                reason,
                unit="hours",
                limits=limits,
                measured_at=at,
                inconclusive=inconclusive,
            )

        if self._sources is None:
            return unjudged("there is no sources.json; run `dbt source freshness`")
        if self._other_target:
            reason = f"sources.json is from the target {self._other_target}"
            return unjudged(f"{reason}; run `dbt source freshness` on the tests' target", inconclusive=True)
        if result := self._by_id.get(source_id):
            return outcomes.of_freshness(result, self._at)
        # dbt leaves out a source whose query failed, as it does one that was not selected.
        if self._statuses is None:
            return unjudged(LEFT_OUT_OR_FAILED, self._at, inconclusive=True)
        if f"{source.source_name}.{source.name}" in self._statuses:
            return Outcome("error", QUERY_FAILED, measured_at=self._at)
        return unjudged("`dbt source freshness` left it out")

    def notices(self, tested_at: datetime | None) -> list[str]:
        """sources.json outlives the run that wrote it, so its age is always shown."""
        if self._sources is None:
            return []
        if self._other_target:
            return [f"Source freshness was measured on another target, {self._other_target}."]
        if self._at is None or tested_at is None:
            return ["Source freshness is from sources.json, of unknown age."]
        hours = (tested_at - self._at).total_seconds() / 3600
        apart = f"{age(abs(hours))} {'before' if hours > 0 else 'after'}" if abs(hours) >= 1 / 60 else "with"
        return [f"Source freshness was measured {apart} the tests ({self._at:%Y-%m-%d %H:%M} UTC)."]


def without_unproven_passes(run: Run) -> Run:
    """For a project that is known to have several targets. Where dq cannot tell, only a fault counts."""
    reason = "sources.json may be another target's; run `dbt source freshness` after the tests"
    checks = [
        replace(check, outcome=Outcome("not_evaluated", reason))
        if check.id in run.unproven_sources and check.status == "passed"
        else check
        for check in run.checks
    ]
    return replace(run, checks=checks)
