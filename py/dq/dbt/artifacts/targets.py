"""Which dbt target a run used, and with which options. The artifacts name a target only if it was given."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dq.config.paths import PROJECT_FILE
from dq.dbt.artifacts.log import LoggedInvocation
from dq.dbt.artifacts.shapes import Arguments
from dq.model.errors import DqError
from dq.model.records import DbtOptions


class Targets(NamedTuple):
    # Empty if it is unknown.
    default: str = ""
    are_several: bool = False


def read_targets(project: Path, arguments: Arguments, logged: LoggedInvocation | None) -> Targets:
    """Learn the default target's name from dbt's log, or else from the profile."""
    of_profile = _profile_targets(project, arguments)
    if not arguments.target and logged and logged.target:
        return of_profile._replace(default=logged.target)
    return of_profile


def _profile_targets(project: Path, arguments: Arguments) -> Targets:
    folders = [project / str(arguments.profiles_dir or ""), project]
    path = next((folder / "profiles.yml" for folder in folders if _has_profiles(folder)), None)
    if path is None:
        return Targets()

    from dq.config.yaml_files import read_mapping

    # A broken profile is dbt's to report. Its text could hold a password.
    with suppress(DqError):
        profile_name = arguments.profile or read_mapping(project / PROJECT_FILE).get("profile")
        profile = read_mapping(path).get(str(profile_name))
        if isinstance(profile, dict):
            name, outputs = str(profile.get("target", "default")), profile.get("outputs")
            return Targets("" if "{" in name else name, isinstance(outputs, dict) and len(outputs) > 1)
    return Targets()


def _has_profiles(folder: Path) -> bool:
    try:
        return (folder / "profiles.yml").is_file()
    except OSError:
        return False


def dbt_options(arguments: Arguments) -> DbtOptions:
    state = arguments.defer and (arguments.defer_state or arguments.state)
    return DbtOptions(
        profile=str(arguments.profile) if arguments.profile else None,
        vars=json.dumps(arguments.vars) if isinstance(arguments.vars, dict) and arguments.vars else None,
        defer_to=str(state) if state else None,
        favor_state=bool(state and arguments.favor_state),
    )
