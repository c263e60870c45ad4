"""dbt as a program of its own."""

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from dq.model.errors import DqError


def require_adapter(adapter: str) -> None:
    require(f"dbt.adapters.{adapter}", f"dbt and its {adapter} adapter", adapter)


def require(module: str, what: str, extra: str) -> None:
    try:
        installed = find_spec("dbt.cli") and find_spec(module)
    except ModuleNotFoundError:
        installed = None
    if not installed:
        raise DqError(
            f"This needs {what} in the same Python environment as dq. Install dq beside your dbt, or "
            f"with an extra: `pip install '.[{extra}]'` in its clone."
        )


def run_isolated(project: Path, arguments: Sequence[str], *, tests_may_fail: bool = False) -> None:
    """Runs dbt on a project that has its own profiles.yml.

    The user's DBT_* variables are left out, as they could point it at their warehouse.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    done = subprocess.run(
        [
            sys.executable,
            "-P",
            "-c",
            "from dbt.cli.main import cli; cli()",
            *arguments,
            "--profiles-dir",
            ".",
        ],
        cwd=project,
        env=environment | {"DO_NOT_TRACK": "1", "DBT_USE_COLORS": "false"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode not in ((0, 1) if tests_may_fail else (0,)):
        last_lines = "\n".join(done.stdout.strip().splitlines()[-15:])
        raise DqError(f"`dbt {' '.join(arguments)}` failed in {project}:\n{last_lines}")
