"""Finding a var in the files of a dbt project, as dbt resolves it for dq's package."""

from pathlib import Path
from typing import NamedTuple

from dq.config.paths import PROJECT_FILE

# From version 1.12, dbt also takes a project's vars from this file.
VARS_FILE = "vars.yml"


class ProjectVar(NamedTuple):
    value: object
    path: Path


def find_var(project_dir: Path, name: str) -> ProjectVar | None:
    """Return the var and its file, or None if the project does not set it.

    Raises DqError if a file mentions the var and the project's vars cannot be read.
    """
    paths = [project_dir / PROJECT_FILE, project_dir / VARS_FILE]
    # Most projects do not set the var, and parsing YAML is slow.
    if not any(_mentions(path, name) for path in paths):
        return None

    from dq.config.yaml_files import read_mapping

    for path in filter(Path.is_file, paths):
        variables = read_mapping(path).get("vars")
        if not variables or not isinstance(variables, dict):
            continue
        # A var that is scoped to the package dq wins over a global one.
        for scope in (variables.get("dq"), variables):
            if isinstance(scope, dict) and name in scope:
                return ProjectVar(scope[name], path)
        # If dbt_project.yml has vars, vars.yml never counts: dbt 1.12 refuses it, and older ones ignore it.
        break
    return None


def _mentions(path: Path, name: str) -> bool:
    try:
        return path.is_file() and name.encode() in path.read_bytes()
    except OSError:
        return False
