"""Completes a run from the history.

Each check and build gets its standing result: the one that counts, which may be from an earlier run. Each
issue is marked as new, ongoing or ended. history/__init__.py defines slot, run index and the other terms.
"""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from dq.history.onsets import FaultStart, find_onsets
from dq.history.store import Store
from dq.history.timeline import StandingResult, Timeline
from dq.model import words
from dq.model.records import (
    ISSUE_STATUSES,
    SIMULATED,
    SOURCE_FRESHNESS,
    VERDICTS,
    Build,
    Check,
    Definition,
    Environment,
    Outcome,
    PreviousRun,
    Run,
    Status,
)
from dq.scoring.strictness import Strictness, describe_loosening, strictness_of

# Why a pass did not end the issue of an emptied table.
_PASSED_WITHOUT_COUNTING_ROWS = "it passed under dbt, which does not count rows; `dq run` does"

# Outcomes by slot and run index.
_StoredOutcomes = dict[tuple[int, int], Outcome]


def complete_run(
    run: Run, definitions: Sequence[Definition], store: Store, timeline: Timeline, max_age: timedelta
) -> Run:
    """Return the run with its standing results, the results of the previous run, and notices about both.

    `definitions` must be what `recordings.definitions_of(run)` returns.
    """
    completer = _RunCompleter(run, timeline, max_age)
    slots = timeline.slots_of(definitions, completer.current_index)
    check_slots, build_slots = slots[: len(run.checks)], slots[len(run.checks) :]
    checks = completer.complete_checks(check_slots)
    builds = completer.complete_builds(build_slots)
    completer.add_onsets(checks, builds)

    notices, alerts = [], []
    has_later_runs = timeline.own_indexes and timeline.own_indexes[-1] > completer.index_with_freshness
    if has_later_runs:
        shown_faults = {check.id for check in checks if check.status in ISSUE_STATUSES}
        shown_faults |= {build.id for build in builds if build.outcome.result == "failed"}
        newest_faults = {fault.id for fault in timeline.faults(timeline.own_indexes[-1], max_age)}
        if later_faults := newest_faults - shown_faults:
            faults = words.count(len(later_faults), "fault")
            alerts.append(f"The history has later runs, which found {faults} that this one does not show.")
        elif timeline.last_test_run(len(timeline.runs)) > completer.current_index:
            notices.append("The history has later runs. This is how things stood after this one.")
    if any(timeline.runs[run_index].command == SIMULATED for run_index in timeline.own_indexes):
        notices.append("The earlier runs are simulated.")
    is_first_run = completer.previous_index < 0
    if is_first_run and any(check.outcome.measured_at is None for check in checks):
        notices += _first_run_notices(run, store, timeline)
    return replace(
        run,
        checks=checks,
        builds=builds,
        paused=completer.complete_paused(),
        previous=completer.previous_run(check_slots),
        notices=(*run.notices, *notices),
        out_of_date_alerts=(*run.out_of_date_alerts, *alerts),
    )


def other_environments(run: Run, store: Store, timeline: Timeline) -> list[Environment]:
    """Return the project's recorded environments besides the run's, the most recently run first."""
    location_and_target = run.environment.location, timeline.target_name
    return [
        environment
        for environment in store.environments()
        if environment.project == run.project
        and (environment.location, environment.target_name) != location_and_target
    ]


def _first_run_notices(run: Run, store: Store, timeline: Timeline) -> list[str]:
    """Explain why runs on another environment do not fill in the checks that this run left out."""
    others = other_environments(run, store, timeline)
    if not others:
        return []
    opening = f"No earlier run is on {run.environment}."
    if len(timeline.runs) > len(timeline.own_indexes):
        return [f"{opening} Only issues of those on {others[0]} count here."]
    return [f"{opening} Those on {others[0]} do not count here."]


class _RunCompleter:
    """Knows where one run lies in a timeline, and completes its checks and builds from there."""

    def __init__(self, run: Run, timeline: Timeline, max_age: timedelta) -> None:
        assert run.at
        self._run = run
        self._timeline = timeline
        self._max_age = max_age
        # The artifacts come from up to two invocations: the tests, and `dbt source freshness`. Each index is
        # None if that invocation is not recorded.
        self._test_index = timeline.index_of(run.invocation_id)
        self._freshness_index = timeline.index_of(run.freshness.id) if run.freshness else None
        # The results to show are those that stand after the run at `current_index`. They are compared with
        # those that stood after the test run at `previous_index`.
        if self._test_index is None:
            self._ran_at = run.at
            self.current_index = timeline.last_run_up_to(run.at)
            self.previous_index = timeline.last_test_run(self.current_index)
        else:
            self._ran_at = timeline.runs[self._test_index].at
            self.current_index = self._test_index
            self.previous_index = timeline.last_test_run(self.current_index - 1)
        # Like `current_index`, but later if `dbt source freshness` ran after the tests.
        freshness_index = -1 if self._freshness_index is None else self._freshness_index
        self.index_with_freshness = max(self.current_index, freshness_index)
        # The slot and the first run of each open issue and broken build, by its id.
        self._fault_starts: dict[str, FaultStart] = {}
        self._previous_statuses: dict[int, tuple[Definition, Status]] = (
            timeline.standing(self.previous_index, max_age) if self.previous_index >= 0 else {}
        )

    def previous_run(self, slots: list[int]) -> PreviousRun | None:
        """Return what stood after the previous test run. `slots` holds the slot of each current check."""
        if self.previous_index < 0:
            return None
        # A check's key may have changed since, and the scorecard compares by key.
        current_keys = {slot: check.key for slot, check in zip(slots, self._run.checks, strict=True)}
        results = []
        for slot, (definition, status) in self._previous_statuses.items():
            if slot in current_keys and current_keys[slot] != definition.key:
                definition = replace(definition, key=current_keys[slot])
            results.append((definition, status))
        return PreviousRun(self._timeline.runs[self.previous_index], results)

    def complete_checks(self, slots: list[int]) -> list[Check]:
        """Return the run's checks with their standing results. `slots` holds the slot of each."""
        checks = list(self._run.checks)
        expiry_cutoff = self._ran_at - self._max_age
        standings: dict[int, StandingResult] = {}
        for position, (slot, check) in enumerate(zip(slots, checks, strict=True)):
            is_freshness = check.test == SOURCE_FRESHNESS
            if check.outcome.result == "passed" and not is_freshness:
                # Most checks pass twice in a row, and then there is nothing to look up.
                previous = self._previous_statuses.get(slot)
                if previous and previous[1] == "passed":
                    continue
            run_index = self.index_with_freshness if is_freshness else self.current_index
            standings[position] = self._timeline.standing_of(slot, check.version, run_index, expiry_cutoff)

        # Read the standing outcome and the latest outcome of each check, unless the artifacts have them.
        needed_outcomes = [
            (slots[position], run_index)
            for position, standing in standings.items()
            if not standing.lapse
            for run_index in {standing.run_index, standing.reading.latest_index}
            if run_index >= 0 and run_index != self._artifact_index(checks[position])
        ]
        outcomes = self._read_outcomes(needed_outcomes)
        for position, standing in standings.items():
            check = self._with_standing_result(checks[position], slots[position], standing, outcomes)
            checks[position] = self._with_issue_state(check, slots[position], standing)
        return checks

    def _artifact_index(self, check: Check) -> int | None:
        """Return the index of the run that the check's outcome in dbt's artifacts is from, or None."""
        if check.outcome.measured_at is None:
            return None
        return self._freshness_index if check.test == SOURCE_FRESHNESS else self._test_index

    def _read_outcomes(self, slots_and_runs: list[tuple[int, int]]) -> _StoredOutcomes:
        # A run's outcomes are one blob, so reading them in the order of the runs unpacks each blob once.
        in_run_order = sorted(slots_and_runs, key=lambda slot_and_run: slot_and_run[1])
        return {
            (slot, run_index): self._timeline.outcome(slot, run_index) for slot, run_index in in_run_order
        }

    def _with_standing_result(
        self, check: Check, slot: int, standing: StandingResult, outcomes: _StoredOutcomes
    ) -> Check:
        """Return the check with its standing outcome, which may replace the one from dbt's artifacts."""
        artifact_index = self._artifact_index(check)
        if (
            artifact_index is not None
            and artifact_index > standing.reading.latest_index
            and check.outcome.result in VERDICTS
        ):
            # The history lacks this result, because it recorded the run with a different manifest.json.
            return check
        if standing.lapse == "too old":
            measured_at = self._timeline.runs[standing.run_index].at
            age = words.age((self._ran_at - measured_at) / timedelta(hours=1))
            reason = f"its last result, {age} before this run, is too old"
            inconclusive = check.outcome.inconclusive and check.outcome.measured_at is None
            outcome = Outcome("not_evaluated", reason, inconclusive=inconclusive)
            return replace(check, outcome=outcome, expired_at=measured_at)
        if standing.run_index < 0 or standing.run_index == artifact_index:
            return replace(check, emptied=True) if standing.status == "emptied" else check
        if standing.lapse:
            return replace(check, outcome=Outcome("not_evaluated", "not run since it was changed"))

        # For an issue from an earlier run, the last attempt says why the check was not judged since.
        attempt = None
        if standing.status in ISSUE_STATUSES and standing.run_index != self._test_index:
            latest_index = standing.reading.latest_index
            if latest_index == standing.run_index:
                # No later run selected the check. If this run left it out, its outcome gives the reason.
                attempt = None if check.outcome.measured_at else check.outcome
            elif latest_index == artifact_index:
                attempt = check.outcome
            else:
                attempt = outcomes[slot, latest_index]
            if attempt and attempt.result == "passed":
                attempt = Outcome(
                    "not_evaluated", _PASSED_WITHOUT_COUNTING_ROWS, measured_at=attempt.measured_at
                )
        return replace(
            check,
            outcome=outcomes[slot, standing.run_index],
            carried=True,
            emptied=standing.status == "emptied",
            attempt=attempt,
            other_target=self._timeline.other_target(standing.run_index),
        )

    def _with_issue_state(self, check: Check, slot: int, standing: StandingResult) -> Check:
        """Mark an issue as new or ongoing, and one that has just ended as resolved or loosened."""
        timeline = self._timeline
        if check.status in ISSUE_STATUSES:
            began_index = standing.reading.began_index
            since = timeline.runs[began_index].at if began_index >= 0 else check.outcome.measured_at
            if began_index >= 0:
                emptied_index = timeline.emptied_index(slot, standing.run_index) if check.emptied else -1
                self._fault_starts[check.id] = slot, max(began_index, emptied_index)
            is_ongoing = 0 <= began_index <= self.previous_index
            return replace(check, state="ongoing" if is_ongoing else "new", since=since)
        if self.previous_index < 0:
            return check
        previous_reading = timeline.reading(slot, self.previous_index)
        if previous_reading.issue_index < 0:
            return check

        old_check = timeline.definition(slot, previous_reading.issue_index)
        old_limits = timeline.outcome(slot, previous_reading.issue_index).limits
        loosening = describe_loosening(
            Strictness(old_check.test, old_check.settings, old_limits, old_check.version),
            strictness_of(check, check.version),
        )
        if check.outcome.result != "passed":
            if (check.outcome.details or {}).get("accepted"):
                loosening = "its new level was accepted"
            elif not loosening:
                loosening = "it is no longer checked"
        since = timeline.runs[previous_reading.began_index].at
        return replace(check, state="loosened" if loosening else "resolved", since=since, loosening=loosening)

    def complete_paused(self) -> list[Check]:
        """Return the paused checks, each with the issue that it had, since a pause does not end a fault."""
        timeline = self._timeline
        definitions = list(map(self._run.definition_of, self._run.paused))
        slots = timeline.slots_of(definitions, self.current_index) if definitions else []
        checks = []
        for slot, check in zip(slots, self._run.paused, strict=True):
            reading = timeline.reading(slot, self.current_index)
            if reading.issue_index >= 0:
                outcome = timeline.outcome(slot, reading.issue_index)
                since = timeline.runs[reading.began_index].at
                is_emptied = outcome.result == "no_data"
                check = replace(check, outcome=outcome, carried=True, emptied=is_emptied, since=since)
            checks.append(check)
        return checks

    def complete_builds(self, slots: list[int]) -> list[Build]:
        """Return the run's builds with any standing failures. `slots` is for those that have `is_lasting`."""
        builds = [build for build in self._run.builds if not build.is_lasting]
        lasting_builds = (build for build in self._run.builds if build.is_lasting)
        for slot, build in zip(slots, lasting_builds, strict=True):
            reading = self._timeline.reading(slot, self.current_index)
            if reading.issue_index >= 0:
                if build.outcome.result != "failed":
                    outcome = self._timeline.outcome(slot, reading.issue_index)
                    build = replace(build, outcome=outcome, carried=True)
                build = replace(build, since=self._timeline.runs[reading.began_index].at)
                self._fault_starts[build.id] = slot, reading.began_index
            builds.append(build)
        return builds

    def add_onsets(self, checks: list[Check], builds: list[Build]) -> None:
        """Fill in the onset of each open fault in these completed lists."""
        starts = self._fault_starts
        onsets = find_onsets(self._timeline, starts.values(), self.index_with_freshness)
        checks[:] = (
            replace(check, onset=onsets[starts[check.id]]) if check.id in starts else check
            for check in checks
        )
        builds[:] = (
            replace(build, onset=onsets[starts[build.id]]) if build.id in starts else build
            for build in builds
        )
