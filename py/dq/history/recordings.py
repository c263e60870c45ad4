"""Turns a Run into recordings, which are what the history stores.

dbt's artifacts can come from two invocations, the tests and `dbt source freshness`. Each is one recording.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dq.model.records import BUILD_ONLY, SOURCE_FRESHNESS, Definition, Environment, Invocation, Outcome, Run


class Recording(Struct, frozen=True):
    """One dbt invocation, ready to be stored."""

    environment: Environment
    invocation: Invocation
    # Every check and build of the project, and its outcome if it ran.
    checks: list[tuple[Definition, Outcome | None]]


def definitions_of(run: Run) -> list[Definition]:
    """Return the definitions of the run's checks, and then of its builds that have `is_lasting`."""
    return [
        *map(run.definition_of, run.checks),
        *(build.definition() for build in run.builds if build.is_lasting),
    ]


def recordings(
    run: Run, definitions: Sequence[Definition], recorded_ids: Collection[str]
) -> Iterator[Recording]:
    """Yield the invocation that wrote sources.json, and then the one that wrote run_results.json.

    An invocation is left out if it is in `recorded_ids`. The second is also left out if it gave no result.
    `definitions` must be what `definitions_of(run)` returns.
    """
    builds = [build for build in run.builds if build.is_lasting]
    if run.freshness and run.freshness.id not in recorded_ids:
        outcomes = [
            _outcome_to_store(check.outcome) if check.test == SOURCE_FRESHNESS else None
            for check in run.checks
        ]
        outcomes += [None] * len(builds)
        yield Recording(run.environment, run.freshness, list(zip(definitions, outcomes, strict=True)))
    if run.invocation_id and run.at and run.invocation_id not in recorded_ids:
        outcomes = [
            _outcome_to_store(check.outcome) if check.test != SOURCE_FRESHNESS else None
            for check in run.checks
        ]
        command = (run.command or "test") if any(outcomes) else BUILD_ONLY
        outcomes += (_outcome_to_store(build.outcome) for build in builds)
        # For a node that this run left out, dbt's log may hold an outcome from a run that dq did not see.
        logged_outcomes = run.unseen_outcomes(recorded_ids) if run.unseen_outcomes else {}
        if logged_outcomes:
            outcomes = [
                outcome or logged_outcomes.get(definition.id)
                for outcome, definition in zip(outcomes, definitions, strict=True)
            ]
        if any(outcomes):
            invocation = Invocation(run.invocation_id, run.at, command)
            yield Recording(run.environment, invocation, list(zip(definitions, outcomes, strict=True)))


def _outcome_to_store(outcome: Outcome) -> Outcome | None:
    """Return the outcome as it is stored, or None if the node did not run.

    The time is dropped because the run has it, and the database's message because it can quote data.
    """
    return replace(outcome, measured_at=None, message=None) if outcome.measured_at else None
