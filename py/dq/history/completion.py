"""Gives each check and build of a run the result that stands, and says what is new and what ended."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from dq.history.store import Store
from dq.history.timeline import Standing, Timeline
from dq.model import words
from dq.model.records import (
    ISSUES,
    SIMULATED,
    SOURCE_FRESHNESS,
    Build,
    Check,
    Definition,
    Environment,
    Outcome,
    Previous,
    Run,
    Status,
)
from dq.scoring.strictness import Terms, loosening, terms_of

BLIND_PASS = "it passed under dbt, which does not count rows; `dq run` does"


def complete(
    run: Run, definitions: Sequence[Definition], store: Store, timeline: Timeline, max_age: timedelta
) -> Run:
    """`definitions` are those of `definitions_of`."""
    completion = _Completion(run, timeline, max_age)
    slots = timeline.slots_of(definitions, completion.upto)
    check_slots, build_slots = slots[: len(run.checks)], slots[len(run.checks) :]
    checks = completion.checks(check_slots)
    builds = completion.builds(build_slots)

    previous = None
    if completion.before >= 0:
        # A check's key may have changed since, and the scorecard compares by key.
        keys = {slot: check.key for slot, check in zip(check_slots, run.checks, strict=True)}
        results = [
            (check if keys.get(slot, check.key) == check.key else replace(check, key=keys[slot]), status)
            for slot, (check, status) in completion.stood_before.items()
        ]
        previous = Previous(timeline.runs[completion.before], results)

    notices, doubts = [], []
    if timeline.own_runs and timeline.own_runs[-1] > completion.upto_with_freshness:
        shown = {check.id for check in checks if check.status in ISSUES}
        shown |= {build.id for build in builds if build.outcome.result == "failed"}
        if later := completion.faults_after_last_run() - shown:
            faults = words.count(len(later), "fault")
            doubts.append(f"The history has later runs, which found {faults} that this one does not show.")
        elif timeline.last_test_run(len(timeline.runs)) > completion.upto:
            notices.append("The history has later runs. This is how things stood after this one.")
    if any(timeline.runs[index].command == SIMULATED for index in timeline.own_runs):
        notices.append("The earlier runs are simulated.")
    if completion.before < 0 and any(check.outcome.measured_at is None for check in checks):
        for other in other_environments(run, store, timeline)[:1]:
            shares_issues = len(timeline.runs) > len(timeline.own_runs)
            counted, verb = ("Only issues of those", "count") if shares_issues else ("Those", "do not count")
            notices.append(f"No earlier run is on {run.environment}. {counted} on {other} {verb} here.")
    return replace(
        run,
        checks=checks,
        builds=builds,
        previous=previous,
        notices=(*run.notices, *notices),
        doubts=(*run.doubts, *doubts),
    )


def other_environments(run: Run, store: Store, timeline: Timeline) -> list[Environment]:
    own = run.environment.location, timeline.target_name
    return [
        other
        for other in store.environments()
        if other.project == run.project and (other.location, other.target_name) != own
    ]


class _Completion:
    def __init__(self, run: Run, timeline: Timeline, max_age: timedelta) -> None:
        assert run.at
        self._run, self._timeline, self._max_age = run, timeline, max_age
        self._test_run = timeline.index_of(run.invocation_id)
        self._freshness_run = timeline.index_of(run.freshness.id) if run.freshness else None
        self.upto = timeline.last_by(run.at) if self._test_run is None else self._test_run
        # `dbt source freshness` may have run after the tests.
        self.upto_with_freshness = max(self.upto, self._freshness_run or -1)
        self._at = run.at if self._test_run is None else timeline.runs[self._test_run].at
        self.before = timeline.last_test_run(self.upto - (self._test_run is not None))
        self.stood_before: dict[int, tuple[Definition, Status]] = (
            timeline.standing(self.before, max_age) if self.before >= 0 else {}
        )

    def checks(self, slots: list[int]) -> list[Check]:
        checks = list(self._run.checks)
        standings: dict[int, Standing] = {}
        for index, (slot, check) in enumerate(zip(slots, checks, strict=True)):
            is_source = check.test == SOURCE_FRESHNESS
            if check.outcome.result == "passed" and not is_source:
                # Most checks pass twice in a row, and then there is nothing to look up.
                stood = self.stood_before.get(slot)
                if stood and stood[1] == "passed":
                    continue
            upto = self.upto_with_freshness if is_source else self.upto
            standings[index] = self._timeline.standing_of(slot, check.version, upto, self._at - self._max_age)

        wanted = [
            (slots[index], run)
            for index, standing in standings.items()
            for run in ({standing.run, standing.reading.latest} if not standing.lapse else ())
            if run >= 0 and run != self._own_run(checks[index])
        ]
        outcomes = self._fetch(wanted)
        for index, standing in standings.items():
            check = self._with_standing(checks[index], slots[index], standing, outcomes)
            checks[index] = self._with_state(check, slots[index], standing)
        return checks

    def _own_run(self, check: Check) -> int | None:
        """Return the run that the check's outcome in the artifacts is from, if they have one."""
        if check.outcome.measured_at is None:
            return None
        return self._freshness_run if check.test == SOURCE_FRESHNESS else self._test_run

    def _fetch(self, wanted: list[tuple[int, int]]) -> dict[tuple[int, int], Outcome]:
        """Return the outcomes by slot and run. They are read a run at a time, as each run is one blob."""
        by_run = sorted(wanted, key=lambda pair: pair[1])
        return {(slot, run): self._timeline.outcome(slot, run) for slot, run in by_run}

    def _with_standing(
        self, check: Check, slot: int, standing: Standing, outcomes: dict[tuple[int, int], Outcome]
    ) -> Check:
        own, own_run = check.outcome, self._own_run(check)
        if (
            own_run is not None
            and own_run > standing.reading.latest
            and own.result in ("passed", "warning", "failed")
        ):
            # The run was recorded with another manifest, which did not have this result.
            return check
        if standing.lapse == "too old":
            ran_at = self._timeline.runs[standing.run].at
            age = words.age((self._at - ran_at) / timedelta(hours=1))
            reason = f"its last result, {age} before this run, is too old"
            inconclusive = own.inconclusive and own.measured_at is None
            outcome = Outcome("not_evaluated", reason, inconclusive=inconclusive)
            return replace(check, outcome=outcome, expired_at=ran_at)
        if standing.run < 0 or standing.run == own_run:
            return replace(check, emptied=True) if standing.status == "emptied" else check
        if standing.lapse:
            return replace(check, outcome=Outcome("not_evaluated", "not run since it was changed"))

        latest = standing.reading.latest
        attempt = None
        if standing.status in ISSUES and standing.run != self._test_run:
            attempt = own if latest in (own_run, standing.run) else outcomes[slot, latest]
            if attempt and attempt.measured_at and latest == standing.run:
                attempt = None
            if attempt and attempt.result == "passed":
                attempt = Outcome("not_evaluated", BLIND_PASS, measured_at=attempt.measured_at)
        return replace(
            check,
            outcome=outcomes[slot, standing.run],
            carried=True,
            emptied=standing.status == "emptied",
            attempt=attempt,
            other_target=self._timeline.other_target(standing.run),
        )

    def _with_state(self, check: Check, slot: int, standing: Standing) -> Check:
        timeline = self._timeline
        if check.status in ISSUES:
            began = standing.reading.began
            since = timeline.runs[began].at if began >= 0 else check.outcome.measured_at
            return replace(check, state="ongoing" if 0 <= began <= self.before else "new", since=since)
        if self.before < 0:
            return check
        earlier = timeline.reading(slot, self.before)
        if earlier.issue < 0:
            return check
        old, old_outcome = timeline.definition(slot, earlier.issue), timeline.outcome(slot, earlier.issue)
        change = loosening(
            Terms(old.test, old.settings, old_outcome.limits, old.version),
            terms_of(check, check.version),
        )
        if check.outcome.result != "passed":
            was_accepted = (check.outcome.details or {}).get("accepted")
            change = (
                "its new level was accepted" if was_accepted else change or "it no longer gives a verdict"
            )
        since = timeline.runs[earlier.began].at
        return replace(check, state="loosened" if change else "resolved", since=since, loosening=change)

    def builds(self, slots: list[int]) -> list[Build]:
        builds = [build for build in self._run.builds if not build.is_lasting]
        lasting = (build for build in self._run.builds if build.is_lasting)
        for slot, build in zip(slots, lasting, strict=True):
            reading = self._timeline.reading(slot, self.upto)
            if reading.issue >= 0:
                if build.outcome.result != "failed":
                    outcome = self._timeline.outcome(slot, reading.issue)
                    build = replace(build, outcome=outcome, carried=True)
                build = replace(build, since=self._timeline.runs[reading.began].at)
            builds.append(build)
        return builds

    def faults_after_last_run(self) -> set[str]:
        last = self._timeline.own_runs[-1]
        standing = self._timeline.standing(last, self._max_age).values()
        issues = (check for check, status in standing if status in ISSUES)
        return {check.id for check in (*issues, *self._timeline.broken(last))}
