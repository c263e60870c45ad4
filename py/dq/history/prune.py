"""`dq history prune`: finds the old runs that can be deleted without forgetting an unfixed failure."""

from datetime import datetime
from typing import NamedTuple

from dq.history.store import Store
from dq.history.timeline import Timeline


class OldRuns(NamedTuple):
    # The runs' ids in SQLite.
    row_ids_to_delete: list[int]
    # How many other runs are old enough to delete, but must stay for an open issue or error.
    needed_count: int


def find_old_runs(store: Store, start: datetime) -> OldRuns:
    """Find the runs from before `start` that can be deleted.

    The run that last showed a check's open issue or error must stay, and so must all later runs.
    """
    environments = store.environments()
    needed_rows: set[int] = set()
    for environment in environments:
        timeline = Timeline(store, environment)
        newest_index = timeline.own_indexes[-1]
        first_needed_index = min(
            (timeline.first_needed_run(slot, newest_index) for slot in timeline.checks(newest_index)),
            default=len(timeline.runs),
        )
        needed_rows.update(map(timeline.row_id, range(first_needed_index, len(timeline.runs))))
    schemas = {(environment.project, environment.location) for environment in environments}
    old_rows = {
        run.row_id
        for project, location in schemas
        for run in store.runs(project, location)
        if run.invocation.at < start
    }
    return OldRuns(sorted(old_rows - needed_rows), len(old_rows & needed_rows))
