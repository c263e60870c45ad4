"""How many runs are recorded, here or in the warehouse."""

from pathlib import Path

from dq.dbt import Session
from dq.dbt.artifacts import read_own_relations
from dq.history import database
from dq.history.store import Store
from dq.model.errors import DqError
from dq.model.records import Run
from dq.warehouse.tables import Warehouse


def recorded_runs(session: Session, warehouse: Warehouse, run: Run, history: Path) -> int:
    with database.reading(history) as connection:
        store = Store(connection)
        stored = store.runs(run.project, run.environment.location)
    local = sum(recorded.invocation.command in ("test", "build") for recorded in stored)
    log = read_own_relations(session.artifacts).get("dq_run_log")
    if log is None:
        return local
    name = warehouse.macros.call("quote_text", warehouse.scope, warehouse.macros.call("environment_name"))
    query = f"select count(*) from {log} where environment = {name} and command in ('test', 'build')"
    (answer,) = warehouse.executor.fetch("Counting runs", [query])
    # The tables need not be built.
    return local if isinstance(answer, DqError) else max(local, int(answer.rows[0][0]))
