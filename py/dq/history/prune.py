"""`dq history prune`: which runs can go without ending an open issue."""

from datetime import datetime
from typing import NamedTuple

from dq.history.store import Store
from dq.history.timeline import Timeline


class OldRuns(NamedTuple):
    rows_to_delete: list[int]
    # How many are as old, and are kept for an open issue.
    kept: int


def old_runs(store: Store, start: datetime) -> OldRuns:
    """Find the runs from before `start`. Those from the last verdict of an open issue on must stay."""
    environments = store.environments()
    needed: set[int] = set()
    for environment in environments:
        timeline = Timeline(store, environment)
        last = timeline.own_runs[-1]
        first_needed = min(
            (timeline.first_needed(slot, last) for slot in timeline.checks(last)), default=len(timeline.runs)
        )
        needed.update(map(timeline.row_of, range(first_needed, len(timeline.runs))))
    places = {(environment.project, environment.location) for environment in environments}
    old = {run.row for place in places for run in store.runs(*place) if run.invocation.at < start}
    return OldRuns(sorted(old - needed), len(old & needed))
