"""Checks that dbt-core is installed, and runs it as a program of its own."""

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from dq.model.errors import DqError

# How Python starts each program, and the prefixes of the environment variables that it reads.
_PROGRAMS = {
    "dbt": (["-c", "from dbt.cli.main import cli; cli()"], ("DBT_",)),
    "dq": (["-m", "dq"], ("DBT_", "DQ_")),
}


def has_dbt_core() -> bool:
    """Return whether this Python can import dbt-core 1. dbt 2 may install `dbt.cli` too, but has no tasks."""
    return _is_installed("dbt.task")


def require_dbt() -> None:
    if not has_dbt_core():
        raise _not_installed("dbt-core 1", extra="duckdb")


def require_adapter(adapter: str) -> None:
    if not (has_dbt_core() and _is_installed(f"dbt.adapters.{adapter}")):
        raise _not_installed(f"dbt-core 1 and its {adapter} adapter", extra=adapter)


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def _not_installed(requirement: str, extra: str) -> DqError:
    return DqError(
        f"This needs {requirement} in the same Python environment as dq, and does not work with dbt 2 or dbt "
        "Cloud. Install dq beside your dbt-core 1, or in an environment of its own with an extra: "
        f"`pip install '.[{extra}]'` in its clone. Scoring works without it, and so does `dq run` without "
        "--explain."
    )


def run_isolated(
    project: Path,
    arguments: Sequence[str],
    *,
    program: Literal["dbt", "dq"] = "dbt",
    tests_may_fail: bool = False,
) -> None:
    """Run dbt, or a command of dq that uses it, on a project that has its own profiles.yml.

    The user's variables for that program are left out, as they could point it at the user's warehouse.
    """
    python_arguments, variable_prefixes = _PROGRAMS[program]
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(variable_prefixes)
    }
    process = subprocess.run(
        [sys.executable, "-P", *python_arguments, *arguments, "--profiles-dir", "."],
        cwd=project,
        env=environment | {"DO_NOT_TRACK": "1", "DBT_USE_COLORS": "false"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if process.returncode not in ((0, 1) if tests_may_fail else (0,)):
        last_lines = "\n".join(process.stdout.strip().splitlines()[-15:])
        raise DqError(f"`{program} {' '.join(arguments)}` failed in {project}:\n{last_lines}")
