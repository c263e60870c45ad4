"""Reading each source's freshness from sources.json, and whether it was measured on the tests' target."""

from datetime import datetime

from msgspec.structs import replace

from dq.dbt.artifacts import invocation, outcomes
from dq.dbt.artifacts.log import DbtLog
from dq.dbt.artifacts.shapes import Manifest, Node, SourcesArtifact
from dq.model.records import FRESHNESS_COMMAND, Invocation, Limit, Outcome, Run
from dq.model.words import age

_QUERY_FAILED_REASON = "it could not run: its freshness query failed; see dbt's log"
_LEFT_OUT_OR_FAILED_REASON = "`dbt source freshness` left it out or could not measure it"


class FreshnessResults:
    """The results in sources.json, which may be missing, old or from another target."""

    def __init__(
        self, sources: SourcesArtifact | None, manifest: Manifest, log: DbtLog, target_name: str
    ) -> None:
        """`target_name` is the target that the tests used, or "" if that is unknown."""
        self._sources = sources
        self._results_by_id = {result.unique_id: result for result in sources.results} if sources else {}
        self._measured_at = invocation.generated_at(sources) if sources else None
        self._invocation_id = sources.metadata.invocation_id if sources else None
        logged_run = log.find(self._invocation_id)
        # By "source.table", for each source that dbt began to measure. None if the log lacks the invocation.
        self._logged_statuses = dict(logged_run.node_statuses()) if logged_run else None
        logged_target = logged_run.target if logged_run and target_name else None
        # These two are None unless the log shows that the file is from another target than the tests'.
        self._other_target = logged_target if logged_target != target_name else None
        self.foreign_invocation_id = self._invocation_id if self._other_target else None
        # sources.json names no target and no schema. Only the log, or a manifest from the same invocation,
        # can prove that it is about the tested target.
        self._is_same_target_proven = (
            logged_target == target_name or self._invocation_id == manifest.metadata.invocation_id
        )

    @property
    def invocation(self) -> Invocation | None:
        """Return the invocation that wrote the file, unless it was on another target."""
        if self._invocation_id and self._measured_at and not self._other_target:
            return Invocation(self._invocation_id, self._measured_at, FRESHNESS_COMMAND)
        return None

    def measured_limits(self, source_id: str) -> tuple[Limit, ...]:
        """Return the limits that dbt applied to the source, if it measured it."""
        result = self._results_by_id.get(source_id)
        return outcomes.freshness_limits(result.criteria) if result else ()

    def unproven_source_ids(self, manifest: Manifest) -> frozenset[str]:
        """Return the ids of the sources whose results may be about another target's tables.

        Only a source with Jinja in its database or schema can differ between targets.
        """
        sources = {} if self._is_same_target_proven else manifest.sources or {}
        return frozenset(
            source_id
            for source_id, source in sources.items()
            if "{" in f"{source.unrendered_database}{source.unrendered_schema}"
        )

    def outcome(self, source_id: str, source: Node, limits: tuple[Limit, ...]) -> Outcome:
        def not_evaluated(
            reason: str, measured_at: datetime | None = None, inconclusive: bool = False
        ) -> Outcome:
            return Outcome(
                "not_evaluated",
                reason,
                unit="hours",
                limits=limits,
                measured_at=measured_at,
                inconclusive=inconclusive,
            )

        if self._sources is None:
            return not_evaluated("there is no sources.json; run `dbt source freshness`")
        if self._other_target:
            reason = f"sources.json is from the target {self._other_target}"
            return not_evaluated(
                f"{reason}; run `dbt source freshness` on the tests' target", inconclusive=True
            )
        if result := self._results_by_id.get(source_id):
            return outcomes.outcome_of_freshness(result, self._measured_at)
        # dbt omits both a source whose query failed and one that was not selected. Only the log tells which.
        if self._logged_statuses is None:
            return not_evaluated(_LEFT_OUT_OR_FAILED_REASON, self._measured_at, inconclusive=True)
        if f"{source.source_name}.{source.name}" in self._logged_statuses:
            return Outcome("error", _QUERY_FAILED_REASON, measured_at=self._measured_at)
        return not_evaluated("`dbt source freshness` left it out")

    def notices(self, tested_at: datetime | None) -> list[str]:
        """Return a notice on the file's target or age. Tests leave the file as it is, so it can be old."""
        if self._sources is None:
            return []
        if self._other_target:
            return [f"Source freshness was measured on another target, {self._other_target}."]
        if self._measured_at is None or tested_at is None:
            return ["Source freshness is from sources.json, of unknown age."]
        hours_before = (tested_at - self._measured_at).total_seconds() / 3600
        if abs(hours_before) < 1 / 60:
            when = "with"
        else:
            when = f"{age(abs(hours_before))} {'before' if hours_before > 0 else 'after'}"
        return [f"Source freshness was measured {when} the tests ({self._measured_at:%Y-%m-%d %H:%M} UTC)."]


def without_unproven_passes(run: Run) -> Run:
    """Return the run with each freshness pass that may be another target's changed to not_evaluated.

    Warnings and failures still count. Call it only for a project that is known to have several targets.
    """
    reason = "sources.json may be another target's; run `dbt source freshness` after the tests"
    checks = [
        replace(check, outcome=Outcome("not_evaluated", reason))
        if check.id in run.unproven_source_ids and check.status == "passed"
        else check
        for check in run.checks
    ]
    return replace(run, checks=checks)
