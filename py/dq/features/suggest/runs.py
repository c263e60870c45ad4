"""Counts the recorded runs. historical_stability is suggested only once there are enough of them."""

from pathlib import Path

from dq.dbt.artifacts import read_dq_relations
from dq.dbt.compat.session import Session
from dq.history import database
from dq.history.store import Store
from dq.model.errors import DqError
from dq.model.records import Run
from dq.warehouse.tables import Warehouse


def count_recorded_runs(session: Session, warehouse: Warehouse, run: Run, history_path: Path) -> int:
    """Count the test and build runs in the local history or in the warehouse's, whichever has more."""
    with database.reading(history_path) as connection:
        store = Store(connection)
        stored_runs = store.runs(run.project, run.environment.location)
    local_count = sum(stored_run.invocation.command in ("test", "build") for stored_run in stored_runs)
    run_log = read_dq_relations(session.artifacts).get("dq_run_log")
    if run_log is None:
        return local_count
    target = warehouse.macros.call("quote_text", warehouse.scope, warehouse.macros.call("environment_name"))
    query = f"select count(*) from {run_log} where environment = {target} and command in ('test', 'build')"
    (answer,) = warehouse.executor.fetch("Counting runs", [query])
    # The query fails if dq's history tables have not been built yet.
    return local_count if isinstance(answer, DqError) else max(local_count, int(answer.rows[0][0]))
