"""Which dbt target a run used, and with which options. The artifacts name a target only if it was given."""

import json
from contextlib import suppress
from pathlib import Path

from dq.artifacts.log import LoggedInvocation
from dq.artifacts.shapes import Arguments
from dq.errors import DqError
from dq.project import PROJECT_FILE
from dq.records import DbtOptions


def default_target(project: Path, arguments: Arguments, logged: LoggedInvocation | None) -> str:
    """Return the name of the default target, from dbt's log or else the profile, or "" if neither says."""
    if not arguments.target and logged and logged.target:
        return logged.target
    folders = [project / str(arguments.profiles_dir or ""), project]
    path = next((folder / "profiles.yml" for folder in folders if _has_profiles(folder)), None)
    if path is None:
        return ""

    from dq.yaml_files import read_mapping

    # A broken profile is dbt's to report. Its text could hold a password.
    with suppress(DqError):
        profile_name = arguments.profile or read_mapping(project / PROJECT_FILE).get("profile")
        profile = read_mapping(path).get(str(profile_name))
        if isinstance(profile, dict) and "{" not in (name := str(profile.get("target", "default"))):
            return name
    return ""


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
