"""What is stored of an invocation."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dq.model.records import BUILD_ONLY, SOURCE_FRESHNESS, Definition, Environment, Invocation, Outcome, Run


class Recording(Struct, frozen=True):
    environment: Environment
    invocation: Invocation
    # Every check and build of the project, and its outcome if it ran.
    checks: list[tuple[Definition, Outcome | None]]


def definitions_of(run: Run) -> list[Definition]:
    """Return the definitions of the run's checks, and then those of its lasting builds."""
    return [*map(run.define, run.checks), *(build.define() for build in run.builds if build.is_lasting)]


def recordings(run: Run, definitions: Sequence[Definition], known: Collection[str]) -> Iterator[Recording]:
    """Yield the invocations behind the artifacts, except those that are `known` or gave no result."""
    builds = [build for build in run.builds if build.is_lasting]
    if run.freshness and run.freshness.id not in known:
        outcomes = [
            _stored(check.outcome) if check.test == SOURCE_FRESHNESS else None for check in run.checks
        ]
        outcomes += [None] * len(builds)
        yield Recording(run.environment, run.freshness, list(zip(definitions, outcomes, strict=True)))
    if run.invocation_id and run.at and run.invocation_id not in known:
        outcomes = [
            _stored(check.outcome) if check.test != SOURCE_FRESHNESS else None for check in run.checks
        ]
        command = (run.command or "test") if any(outcomes) else BUILD_ONLY
        outcomes += (_stored(build.outcome) for build in builds)
        if unseen := run.unseen_outcomes and run.unseen_outcomes(known):
            outcomes = [
                outcome or unseen.get(node.id) for outcome, node in zip(outcomes, definitions, strict=True)
            ]
        if any(outcomes):
            invocation = Invocation(run.invocation_id, run.at, command)
            yield Recording(run.environment, invocation, list(zip(definitions, outcomes, strict=True)))


def _stored(outcome: Outcome) -> Outcome | None:
    return replace(outcome, measured_at=None, message=None) if outcome.measured_at else None
