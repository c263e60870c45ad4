"""Records a run, and gives it back with all that earlier runs add to it."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace

from dq.config.settings import Settings
from dq.dbt.artifacts import read_run, without_unproven_passes
from dq.history import database
from dq.history.completion import complete, other_environments
from dq.history.recordings import Recording, definitions_of, recordings
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.model.errors import DqError
from dq.model.records import ISSUES, OTHER_TARGET, SOURCE_FRESHNESS, Outcome, Run

_NOT_RECORDED = "This run was not recorded in the history"


def with_history(run: Run, path: Path, max_age: timedelta, *, alone: bool) -> Run:
    """Record the run. Unless it is wanted `alone`, its checks and builds get their standing results."""
    if run.unfit or run.at is None:
        run = _with_notice(run, f"{_NOT_RECORDED}, as {run.unfit}.")
        return (
            run if alone or run.at is None or run.unfit == OTHER_TARGET else _with_issues(run, path, max_age)
        )
    try:
        with database.writing(path) as connection:
            return _record(run, Store(connection), max_age, alone)[0]
    except database.Unreachable as error:
        notice = f"{_NOT_RECORDED}. {error}"
    try:
        with database.reading(path, scratch=True) as connection:
            shown, was_new = _record(run, Store(connection), max_age, alone)
            return _with_notice(shown, notice) if was_new else shown
    except database.Unreachable as error:
        doubts = () if alone else (f"The history cannot be read, so earlier failures are unknown. {error}",)
        return replace(_with_notice(run, notice), doubts=(*run.doubts, *doubts))


def _with_notice(run: Run, notice: str) -> Run:
    return replace(run, notices=(*run.notices, notice))


def _record(run: Run, store: Store, max_age: timedelta, alone: bool) -> tuple[Run, bool]:
    """Return the run to show, and whether the history lacked any of it."""
    timeline = Timeline(store, run.environment)
    run = _without_foreign_freshness(run, store, timeline)
    definitions = definitions_of(run)
    new = list(recordings(run, definitions, {timeline.runs[index].id for index in timeline.own_runs}))
    for recording in new:
        store.add(recording)
    if new:
        timeline = Timeline(store, run.environment)
    # Even for a run alone, nothing may be added to a damaged file.
    timeline.verify()
    return run if alone else complete(run, definitions, store, timeline, max_age), bool(new)


def _with_issues(run: Run, path: Path, max_age: timedelta) -> Run:
    """Add the open issues to a run that cannot be recorded, such as one on a sample. Its passes end none."""
    with database.reading(path, scratch=True) as connection:
        store, definitions = Store(connection), definitions_of(run)
        nameless = replace(run, invocation_id="unrecorded", freshness=None)
        for recording in recordings(
            nameless, definitions, store.invocation_ids(run.project, run.environment.location)
        ):
            faults = [
                (check, outcome if outcome and (outcome.result in ISSUES or outcome.is_error) else None)
                for check, outcome in recording.checks
            ]
            store.add(Recording(recording.environment, recording.invocation, faults))
        unjudged = [
            check if check.status in ISSUES else replace(check, outcome=Outcome("not_evaluated", run.unfit))
            for check in run.checks
        ]
        shown = complete(
            replace(nameless, checks=unjudged), definitions, store, Timeline(store, run.environment), max_age
        )
    checks = [
        check if check.status in ISSUES else own for check, own in zip(shown.checks, run.checks, strict=True)
    ]
    return replace(run, checks=checks, builds=shown.builds)


def from_history(project: Run, target: str | None, path: Path, max_age: timedelta) -> Run | None:
    """A project's checks as they stood after the last recorded run on its schema, if there is one."""
    with database.reading(path) as connection:
        store = Store(connection)
        for environment in store.environments():
            is_here = (environment.project, environment.location) == (
                project.project,
                project.environment.location,
            )
            if is_here and target in (None, environment.target_name):
                timeline = Timeline(store, environment)
                last = timeline.runs[timeline.own_runs[-1]]
                run = replace(project, environment=environment, invocation_id=last.id, at=last.at)
                return complete(run, definitions_of(run), store, timeline, max_age)
    return None


def latest_of_project(
    project: Run, settings: Settings, project_dir: Path, artifacts: Path, path: Path, target: str | None
) -> Run:
    """A freshly parsed project with the results of its last run, or else those of the history."""
    with suppress(DqError):
        run = read_run(artifacts, settings, project_dir)
        if run.environment.location == project.environment.location and not run.unfit:
            run = with_history(run, path, settings.max_age, alone=False)
            by_id = {check.id: check for check in run.checks}
            checks = [
                old
                if (old := by_id.get(check.id)) and (old.version == check.version or old.status in ISSUES)
                else check
                for check in project.checks
            ]
            return replace(project, checks=checks, builds=run.builds, notices=run.notices)
    found = from_history(project, target, path, settings.max_age)
    notices = (
        ()
        if found
        else ("No usable results were found for this target. Run `dbt test`, and build this again.",)
    )
    return replace(found or project, notices=notices)


def _without_foreign_freshness(run: Run, store: Store, timeline: Timeline) -> Run:
    """sources.json stays when the next run has another target. It belongs where it was first seen."""
    if run.unproven_sources and other_environments(run, store, timeline):
        run = without_unproven_passes(run)
    invocation_id = run.freshness.id if run.freshness else run.foreign_freshness_id
    home = store.environment_of(invocation_id) if invocation_id else None
    if home is None or (run.freshness and timeline.index_of(invocation_id) is not None):
        return run
    outcome = Outcome("not_evaluated", f"sources.json is from the runs on {home}")
    checks = [
        replace(check, outcome=outcome) if check.test == SOURCE_FRESHNESS else check for check in run.checks
    ]
    return replace(run, checks=checks, freshness=None)
