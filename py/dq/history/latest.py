"""A run, completed by the runs before it."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from dq import words
from dq.artifacts import read_run
from dq.errors import DqError
from dq.history import database
from dq.history.recordings import recordings
from dq.history.store import Store
from dq.history.timeline import Lapse, Timeline
from dq.messages import without_messages
from dq.records import ISSUES, SIMULATED, SOURCE_FRESHNESS, Check, Environment, Outcome, Previous, Run
from dq.settings import Settings


def with_history(run: Run, path: Path, max_age: timedelta, *, alone: bool) -> Run:
    """Records the run. Unless it is wanted `alone`, checks that it left out get their latest results."""
    if run.unfit or run.at is None:
        return replace(
            run, notices=(*run.notices, f"This run was not recorded in the history, as {run.unfit}.")
        )
    shown, notice, at = run, None, run.at
    try:
        with database.reading(path) as connection:
            store = Store(connection)
            # Read even for a run alone, so that nothing is added to a damaged file.
            timeline = store.timeline(run.environment)
            shown = run = _without_foreign_freshness(run, store)
            if not alone:
                shown = _complete(run, at, store, timeline, max_age)
        if new := list(recordings(run, {each.id for each in timeline.runs})):
            with database.writing(path) as connection:
                store = Store(connection)
                for recording in new:
                    store.add(recording)
    except database.Unreachable as error:
        notice = f"This run was not recorded in the history. {error}"
    return replace(shown, notices=(*shown.notices, notice)) if notice else shown


def from_history(project: Run, target: str | None, path: Path, max_age: timedelta) -> Run | None:
    """A project's checks as they stood after the last recorded run on its schema, if there is one."""
    with database.reading(path) as connection:
        store = Store(connection)
        for environment in store.environments():
            if environment == replace(project.environment, target=target or environment.target):
                timeline = store.timeline(environment)
                last = timeline.runs[-1]
                run = replace(project, environment=environment, invocation_id=last.id, at=last.at)
                return _complete(run, last.at, store, timeline, max_age)
    return None


def latest_of_project(
    project: Run, settings: Settings, artifacts: Path, path: Path, target: str | None
) -> Run:
    """A freshly parsed project with the results of its last run, or else those of the history."""
    with suppress(DqError):
        run = read_run(artifacts, settings)
        if run.environment.location == project.environment.location and not run.unfit:
            run = with_history(run, path, settings.max_age, alone=False)
            known = {each.id: each for each in run.checks}
            checks = [
                old if (old := known.get(each.id)) and old.version == each.version else each
                for each in project.checks
            ]
            return without_messages(replace(project, checks=checks, notices=run.notices))
    found = from_history(project, target, path, settings.max_age)
    notices = (
        ()
        if found
        else ("No usable results were found for this target. Run `dbt test`, and build this again.",)
    )
    return without_messages(replace(found or project, notices=notices))


def _without_foreign_freshness(run: Run, store: Store) -> Run:
    """sources.json stays when the next run has another target. It belongs where it was first seen."""
    if not run.freshness:
        return run
    homes = store.environments_of(run.freshness.id)
    if homes and run.environment not in homes:
        foreign = frozenset(run.assets)
        outcome = Outcome("not_evaluated", f"sources.json is from the runs on {homes[0]}")
        run = replace(run, freshness=None)
    elif run.unproven_sources and _other_environments(run, store):
        foreign = run.unproven_sources
        reason = "sources.json may be another target's; run `dbt source freshness` after the tests"
        outcome = Outcome("not_evaluated", reason)
    else:
        return run
    return replace(
        run, checks=[replace(each, outcome=outcome) if each.id in foreign else each for each in run.checks]
    )


def _other_environments(run: Run, store: Store) -> list[Environment]:
    return [each for each in store.environments() if each.project == run.project and each != run.environment]


def _complete(run: Run, at: datetime, store: Store, timeline: Timeline, max_age: timedelta) -> Run:
    ids = [each.id for each in timeline.runs]
    upto = earlier = timeline.last_by(at)
    with suppress(ValueError):
        upto = ids.index(run.invocation_id or "")
        earlier = upto - 1
    before = timeline.last_test_run(earlier)

    checks = _carried(run, at, store, timeline, upto, max_age)
    previous = Previous(timeline.runs[before], timeline.standing(before, max_age)) if before >= 0 else None
    # Most checks pass twice in a row, and then there is nothing to look up.
    passed = {each.key for each, result in previous.results if result == "passed"} if previous else set()
    checks = [
        each
        if each.outcome.result == "passed" and each.key in passed
        else _dated(each, timeline, upto, before)
        for each in checks
    ]

    notices = []
    if timeline.last_test_run(len(ids) - 1) > upto:
        notices.append("The history has later runs. This is how things stood after this one.")
    if any(each.command == SIMULATED for each in timeline.runs):
        notices.append("The earlier runs are simulated.")
    if before < 0 and any(check.outcome.measured_at is None for check in checks):
        for other in _other_environments(run, store)[:1]:
            notices.append(f"No earlier run is on {run.environment}. Those on {other} do not count here.")
    return replace(run, checks=checks, previous=previous, notices=(*run.notices, *notices))


def _carried(
    run: Run, at: datetime, store: Store, timeline: Timeline, upto: int, max_age: timedelta
) -> list[Check]:
    checks = list(run.checks)
    wanted: dict[int, list[int]] = defaultdict(list)
    oldest = at - max_age
    for place, check in enumerate(checks):
        own = check.outcome.measured_at
        # sources.json outlives its run, so it can be older than the history, or than the limit.
        if own and check.test != SOURCE_FRESHNESS:
            continue
        index, lapse = timeline.latest(check.key, check.version, upto, oldest)
        last = timeline.runs[index].at if index >= 0 else None
        if own and (last is None or last <= own):
            last, lapse, index = own, "too old" if own < oldest else None, -1
        elif (
            last
            and not lapse
            and check.test == SOURCE_FRESHNESS
            and run.freshness
            and run.freshness.at > last
        ):
            lapse = None if timeline.open_since(check.key, upto) >= 0 else "in doubt"
        if last and lapse:
            checks[place] = replace(check, outcome=Outcome("not_evaluated", _reason(check, lapse, at - last)))
        elif index >= 0:
            wanted[index].append(place)

    for index, places in wanted.items():
        numbers = [timeline.number(checks[place].key, index) for place in places]
        for place, outcome in zip(
            places, store.outcomes(run.environment, timeline.runs[index], numbers), strict=True
        ):
            checks[place] = replace(checks[place], outcome=outcome, carried=True)
    return checks


def _reason(check: Check, lapse: Lapse, age: timedelta) -> str | None:
    if lapse == "too old":
        return f"its last result, {words.age(age / timedelta(hours=1))} before this run, is too old"
    return "not run since it was changed" if lapse == "changed" else check.outcome.reason


def _dated(check: Check, timeline: Timeline, upto: int, before: int) -> Check:
    if check.outcome.result in ISSUES:
        began = timeline.open_since(check.key, upto)
        since = timeline.runs[began].at if began >= 0 else check.outcome.measured_at
        return replace(check, state="ongoing" if 0 <= began <= before else "new", since=since)
    if check.outcome.result == "passed" and (began := timeline.open_since(check.key, before)) >= 0:
        return replace(check, state="resolved", since=timeline.runs[began].at)
    return check
