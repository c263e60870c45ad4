"""Copies the demo project to a folder, and runs dbt on it."""

from collections.abc import Callable
from pathlib import Path

from dq.config.atomic import write_atomically
from dq.config.paths import history_file
from dq.config.settings import load_settings
from dq.dbt.artifacts import read_run
from dq.dbt.process import require_adapter, run_isolated
from dq.features.demo.history import simulate_history
from dq.features.init.install import add_package
from dq.model.errors import DqError

_PROJECT_TEMPLATE = Path(__file__).parent / "project"
# An empty file that marks a folder as a demo, so that dq writes into no other project.
_MARKER_FILE = ".dq-demo"


def build_demo(folder: Path, report_step: Callable[[str], None]) -> None:
    """Build and test the demo's warehouse in `folder`, and give it a month of history."""
    require_adapter("duckdb")
    _copy_project(folder)

    report_step(f"[1/5] Generating the shop's data in {folder}")
    run_isolated(folder, ["deps"])
    run_isolated(folder, ["run-operation", "load_shop"])
    report_step("[2/5] dbt run")
    run_isolated(folder, ["run"])
    run_isolated(folder, ["run-operation", "simulate_baselines"])
    report_step("[3/5] dbt source freshness")
    run_isolated(folder, ["source", "freshness"], tests_may_fail=True)
    report_step("[4/5] dbt test")
    run_isolated(folder, ["test"], tests_may_fail=True)
    report_step("[5/5] Simulating a month of earlier runs")
    run = read_run(folder / "target", load_settings(folder), folder)
    simulate_history(run, history_file(folder, None))


def write_dictionary(folder: Path) -> None:
    run_isolated(folder, ["dictionary", "build"], program="dq")


def _copy_project(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER_FILE).exists():
        raise DqError(f"{folder} is not empty and is not a dq demo. Give another folder with --dir.")
    write_atomically(folder / _MARKER_FILE, b"")
    # Existing files stay, so that the user can edit a check and run the demo again.
    for template_file in _PROJECT_TEMPLATE.rglob("*"):
        copy = folder / template_file.relative_to(_PROJECT_TEMPLATE)
        if template_file.is_file() and not copy.exists():
            write_atomically(copy, template_file.read_bytes())
    add_package(folder, None, upgrade=True)
