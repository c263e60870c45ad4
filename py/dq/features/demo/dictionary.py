"""Writes the demo's data dictionary beside its report."""

import os
import subprocess
import sys
from pathlib import Path

from dq.model.errors import DqError


def write_dictionary(folder: Path) -> None:
    """Run `dq dictionary build` without the variables that point at the user's warehouse or history."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "DQ_"))}
    process = subprocess.run(
        [sys.executable, "-P", "-m", "dq", "dictionary", "build", "--profiles-dir", "."],
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if process.returncode:
        raise DqError(f"`dq dictionary build` failed in {folder}:\n{process.stderr.strip()}")
