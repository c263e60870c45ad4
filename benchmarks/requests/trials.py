"""Runs the proposed rules on the good rows and on each request's planted fault, in one dbt session."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.requests.judging import Answer, Judgement
from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.features.rules.trial import try_rules
from dq.project.workspace import Workspace, read_workspace
from dq.warehouse.tables import Warehouse, open_warehouse


def try_answers(folder: Path, answers: Sequence[Answer]) -> list[Judgement]:
    """Return a judgement of each answer. `folder` holds the dbt project and its profile."""
    with open_session(Connection(folder, folder / "target", profiles_dir=folder)) as session:
        workspace = read_workspace(session.project, session.artifacts)
        with open_warehouse(session) as warehouse:
            return [_try_answer(workspace, warehouse, answer) for answer in answers]


def _try_answer(workspace: Workspace, warehouse: Warehouse, answer: Answer) -> Judgement:
    request = answer.request
    if not answer.rules or not request.plant:
        return Judgement(answer)
    asset = workspace.asset_named(request.table)
    on_good_rows = try_rules(workspace, warehouse, asset, answer.rules)
    with _planted(warehouse, request.table, request.plant):
        after_fault = try_rules(workspace, warehouse, asset, answer.rules)
    return Judgement(answer, [trial.holds for trial in on_good_rows], [trial.holds for trial in after_fault])


@contextmanager
def _planted(warehouse: Warehouse, table: str, plant: str) -> Iterator[None]:
    """Put a copy with the fault in the table's place, so that the rules need no change to read it."""
    warehouse.query(f'alter table "{table}" rename to dq_good_rows')
    warehouse.query(f'create table "{table}" as select * from dq_good_rows')
    warehouse.query(plant)
    yield
    warehouse.query(f'drop table "{table}"')
    warehouse.query(f'alter table dq_good_rows rename to "{table}"')
