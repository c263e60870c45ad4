"""`dq history accept`."""

from collections.abc import Sequence

from dq.config.settings import Settings
from dq.dbt import Session
from dq.dbt.artifacts import read_project
from dq.model.errors import DqError
from dq.model.records import Check, Run
from dq.scoring.handles import MOST_CHOICES, Handles

_SCHEMA, _STABILITY = "dq.schema_compliance", "dq.historical_stability"


def accept_changes(session: Session, settings: Settings, handles: Sequence[str]) -> list[str]:
    """Returns what was accepted, a line a check."""
    run = read_project(session.artifacts, settings)
    monitors = [check for check in run.checks if check.test in (_SCHEMA, _STABILITY)]
    if not monitors:
        raise DqError(f"The project has no {_SCHEMA} or {_STABILITY} check, so there is nothing to accept.")
    named = Run(run.project, run.assets, monitors)
    return session.run_macro("dq.accept_changes", checks=[_find(named, handle).id for handle in handles])


def _find(run: Run, handle: str) -> Check:
    for check in run.checks:
        if check.test == _SCHEMA and check.asset and run.assets[check.asset].label.lower() == handle.lower():
            return check
    handles = Handles(run)
    if not handles.matching(handle):
        choices = ", ".join(map(handles.shortest, run.checks[:MOST_CHOICES]))
        raise DqError(
            f"No monitor is called '{handle}', and nothing was accepted. Give one such as: {choices}."
        )
    return handles.find(handle)
