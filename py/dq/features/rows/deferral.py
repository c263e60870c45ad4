"""Decides whether `dq rows` resolves unbuilt models in another manifest, as dbt's --defer does."""

from pathlib import Path
from typing import NamedTuple

from dq.dbt.artifacts import read_last_options
from dq.dbt.connection import Connection
from dq.model.errors import DqError


class Deferral(NamedTuple):
    """The values of dbt's --state and --favor-state."""

    state: Path
    favor_state: bool


def choose_deferral(
    connection: Connection, defer: bool | None, state: Path | None, favor_state: bool
) -> Deferral | None:
    """Return what to defer to. With neither --defer nor --no-defer, follow the last run on this target."""
    if defer is None and state is None:
        return _deferral_of_last_run(connection)
    if defer is False:
        return None
    if not (defer and state):
        raise DqError(
            "Give --defer and --state together. --state is the folder with the other manifest.json."
        )
    # As in dbt, a relative path starts from the project.
    return Deferral((connection.project / state).absolute(), favor_state)


def _deferral_of_last_run(connection: Connection) -> Deferral | None:
    """Return what the last run deferred to, if it was on this target and that manifest still exists."""
    try:
        last_target, last_options = read_last_options(connection.target_path)
    except DqError:
        return None
    if not last_options.defer_to or last_target != connection.target:
        return None
    state = connection.project / last_options.defer_to
    if not (state / "manifest.json").is_file():
        return None
    return Deferral(state.absolute(), last_options.favor_state)
