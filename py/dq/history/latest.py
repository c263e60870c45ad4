"""Gives commands a project's latest results: it records a run, and completes it from the earlier ones.

To complete a run is to give each check its standing result, which may be from an earlier run (see
history/__init__.py). `path` is always the history file, and `max_age` is how long an earlier pass counts.
"""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace

from dq.config.settings import Settings
from dq.dbt.artifacts import read_run, without_unproven_passes
from dq.history import database
from dq.history.completion import complete_run, other_environments
from dq.history.recordings import Recording, definitions_of, recordings
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.model.errors import DqError
from dq.model.records import ISSUE_STATUSES, OTHER_TARGET, SOURCE_FRESHNESS, Outcome, Run

_NOT_RECORDED = "This run was not recorded in the history"
_NO_RESULTS = "No usable results were found for this target. Run `dbt test`, and build this again."


def complete_from_history(run: Run, path: Path, max_age: timedelta, *, alone: bool) -> Run:
    """Record the run, and return it with the standing results of its checks and builds.

    With `alone` (--this-run), the run is recorded but gets no earlier results. If it cannot be recorded, a
    notice says why.
    """
    if run.unfit_reason or run.at is None:
        run = _with_notice(run, f"{_NOT_RECORDED}, as {run.unfit_reason}.")
        if alone or run.at is None or run.unfit_reason == OTHER_TARGET:
            return run
        return _with_open_issues(run, path, max_age)
    try:
        with database.writing(path) as connection:
            completed_run, _ = _record_and_complete(run, Store(connection), max_age, alone)
            return completed_run
    except database.UnreachableHistory as error:
        notice = f"{_NOT_RECORDED}. {error}"
    # A file that cannot be written may still be readable, so record the run in a copy in memory.
    try:
        with database.reading(path, scratch=True) as connection:
            completed_run, was_new = _record_and_complete(run, Store(connection), max_age, alone)
            return _with_notice(completed_run, notice) if was_new else completed_run
    except database.UnreachableHistory as error:
        alerts = () if alone else (f"The history cannot be read, so earlier failures are unknown. {error}",)
        return replace(_with_notice(run, notice), out_of_date_alerts=(*run.out_of_date_alerts, *alerts))


def complete_without_recording(run: Run, path: Path, max_age: timedelta) -> Run:
    """Return the run as `complete_from_history` would, but neither create nor change the history file."""
    if run.unfit_reason or run.at is None:
        # Such a run is never recorded.
        return complete_from_history(run, path, max_age, alone=False)
    with database.reading(path, scratch=True) as connection:
        completed_run, _ = _record_and_complete(run, Store(connection), max_age, alone=False)
        return completed_run


def last_recorded_run(project: Run, target: str | None, path: Path, max_age: timedelta) -> Run | None:
    """Return the project's checks as they stood after the last run on its schema, or None if it has none.

    `project` is a Run that was read from the manifest alone, and has no results.
    """
    project_and_location = project.project, project.environment.location
    with database.reading(path) as connection:
        store = Store(connection)
        for environment in store.environments():
            is_same_schema = (environment.project, environment.location) == project_and_location
            if is_same_schema and target in (None, environment.target_name):
                timeline = Timeline(store, environment)
                last_run = timeline.runs[timeline.own_indexes[-1]]
                run = replace(project, environment=environment, invocation_id=last_run.id, at=last_run.at)
                return complete_run(run, definitions_of(run), store, timeline, max_age)
    return None


def with_latest_results(
    project: Run, settings: Settings, project_dir: Path, artifacts: Path, path: Path, target: str | None
) -> Run:
    """Return a freshly parsed project with the results in its artifacts, or else those in the history."""
    with suppress(DqError):
        run = read_run(artifacts, settings, project_dir)
        if run.environment.location == project.environment.location and not run.unfit_reason:
            run = complete_from_history(run, path, settings.max_age, alone=False)
            tested_by_id = {check.id: check for check in run.checks}
            checks = []
            for check in project.checks:
                tested = tested_by_id.get(check.id)
                # A check that was changed since the run keeps an issue, but no other result.
                if tested and (tested.version == check.version or tested.status in ISSUE_STATUSES):
                    checks.append(tested)
                else:
                    checks.append(check)
            return replace(project, checks=checks, builds=run.builds, notices=run.notices)
    if recorded_run := last_recorded_run(project, target, path, settings.max_age):
        return replace(recorded_run, notices=())
    return replace(project, notices=(_NO_RESULTS,))


def _with_notice(run: Run, notice: str) -> Run:
    return replace(run, notices=(*run.notices, notice))


def _record_and_complete(run: Run, store: Store, max_age: timedelta, alone: bool) -> tuple[Run, bool]:
    """Return the run to show, and whether any of its invocations was new to the history."""
    timeline = Timeline(store, run.environment)
    run = _without_foreign_freshness(run, store, timeline)
    definitions = definitions_of(run)
    recorded_ids = {timeline.runs[run_index].id for run_index in timeline.own_indexes}
    new_recordings = list(recordings(run, definitions, recorded_ids))
    for recording in new_recordings:
        store.add(recording)
    if new_recordings:
        timeline = Timeline(store, run.environment)
    # Even with `alone`, nothing may be added to a damaged file. An error here rolls the transaction back.
    timeline.verify()
    if not alone:
        run = complete_run(run, definitions, store, timeline, max_age)
    return run, bool(new_recordings)


def _with_open_issues(run: Run, path: Path, max_age: timedelta) -> Run:
    """Add the history's open issues to a run that must not be recorded, such as one on a sample of the data.

    The run is recorded in a throwaway copy of the history. Its passes are left out, so they end no issue.
    """
    with database.reading(path, scratch=True) as connection:
        store = Store(connection)
        definitions = definitions_of(run)
        scratch_run = replace(run, invocation_id="unrecorded", freshness=None)
        recorded_ids = store.invocation_ids(run.project, run.environment.location)
        for recording in recordings(scratch_run, definitions, recorded_ids):
            faults = [(check, _issue_or_error(outcome)) for check, outcome in recording.checks]
            store.add(Recording(recording.environment, recording.invocation, faults))
        checks_without_passes = [
            check
            if check.status in ISSUE_STATUSES
            else replace(check, outcome=Outcome("not_evaluated", run.unfit_reason))
            for check in run.checks
        ]
        scratch_run = replace(scratch_run, checks=checks_without_passes)
        timeline = Timeline(store, run.environment)
        completed_run = complete_run(scratch_run, definitions, store, timeline, max_age)
    checks = [
        completed if completed.status in ISSUE_STATUSES else original
        for completed, original in zip(completed_run.checks, run.checks, strict=True)
    ]
    return replace(run, checks=checks, builds=completed_run.builds)


def _issue_or_error(outcome: Outcome | None) -> Outcome | None:
    """Return the outcome if it is an issue or an error, and otherwise None."""
    return outcome if outcome and (outcome.result in ISSUE_STATUSES or outcome.is_error) else None


def _without_foreign_freshness(run: Run, store: Store, timeline: Timeline) -> Run:
    """Drop the results of source freshness that belong, or may belong, to another environment.

    dbt leaves sources.json in place when the next run has another target. Its results belong to the
    environment in which they were first recorded.
    """
    if run.unproven_source_ids and other_environments(run, store, timeline):
        run = without_unproven_passes(run)
    invocation_id = run.freshness.id if run.freshness else run.foreign_freshness_id
    recorded_in = store.environment_of(invocation_id) if invocation_id else None
    if recorded_in is None or (run.freshness and timeline.index_of(invocation_id) is not None):
        return run
    outcome = Outcome("not_evaluated", f"sources.json is from the runs on {recorded_in}")
    checks = [
        replace(check, outcome=outcome) if check.test == SOURCE_FRESHNESS else check for check in run.checks
    ]
    return replace(run, checks=checks, freshness=None)
