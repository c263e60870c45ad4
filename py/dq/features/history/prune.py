"""Deletes old runs from the local history."""

from pathlib import Path

from dq.config.paths import history_file, project_folder
from dq.features.history.days import start_of_last_days
from dq.history import database
from dq.history.prune import find_old_runs
from dq.history.store import Store
from dq.model.words import count


def prune_local_history(
    project_dir: Path | None, history_path: Path | None, keep_days: int, *, dry_run: bool
) -> list[str]:
    """Delete the old runs, and return the lines to show to the user.

    While a check has an open issue or error, the runs since it was last judged stay, however old.
    """
    history = history_file(project_folder(project_dir), history_path)
    cutoff = start_of_last_days(keep_days)
    with database.reading(history) as connection:
        runs_to_delete, kept_count = find_old_runs(Store(connection), cutoff)
    if runs_to_delete and not dry_run:
        with database.writing(history) as connection:
            store = Store(connection)
            # Another process may have recorded a run meanwhile.
            runs_to_delete, kept_count = find_old_runs(store, cutoff)
            store.delete(runs_to_delete)
        database.shrink(history)

    verb = "Would delete" if dry_run else "Deleted"
    lines = [f"{verb} {count(len(runs_to_delete), 'run')} from before {cutoff:%Y-%m-%d}."]
    if kept_count:
        lines.append(
            f"Kept {count(kept_count, 'older run')}, for an issue or error that has not been checked since."
        )
    return lines
