"""`dq history accept`: tells a monitor that the change that it reported is the new normal.

A monitor is a test that compares a table with its earlier runs. Users name one by a handle, such as
`orders:historical_stability` (see scoring/handles.py).
"""

from collections.abc import Sequence

from dq.config.settings import Settings
from dq.dbt.artifacts import read_project
from dq.dbt.compat.session import Session
from dq.model.checks import reads_baseline
from dq.model.errors import DqError
from dq.model.records import Check, Run
from dq.scoring.handles import MAX_CHOICES_LISTED, Handles

_SCHEMA_TEST = "dq.schema_compliance"
_STABILITY_TEST = "dq.historical_stability"


def accept_changes(session: Session, settings: Settings, handles: Sequence[str]) -> list[str]:
    """Accept the changes that the named monitors reported, and return a line about each monitor."""
    project = read_project(session.artifacts, settings)
    monitors = [check for check in project.checks if reads_baseline(check.test, check.arguments)]
    if not monitors:
        raise DqError(
            f"The project has no {_SCHEMA_TEST} or {_STABILITY_TEST} check, and no dq.row_count that counts "
            "its groups, so there is nothing to accept."
        )
    monitors_only = Run(project.project, project.assets, monitors)
    check_ids = [_find_monitor(monitors_only, handle).id for handle in handles]
    return session.run_macro("dq.accept_changes", checks=check_ids)


def _find_monitor(run: Run, handle: str) -> Check:
    """Return the monitor that a handle names. An asset's name alone means its schema monitor."""
    for check in run.checks:
        if (
            check.test == _SCHEMA_TEST
            and check.asset
            and run.assets[check.asset].label.lower() == handle.lower()
        ):
            return check
    handles = Handles(run)
    if not handles.matching(handle):
        choices = ", ".join(map(handles.shortest, run.checks[:MAX_CHOICES_LISTED]))
        raise DqError(
            f"No monitor is called '{handle}', and nothing was accepted. Give one such as: {choices}."
        )
    return handles.find(handle)
