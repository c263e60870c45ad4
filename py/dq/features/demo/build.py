"""Lays out the demo project and runs dbt on it."""

from collections.abc import Callable
from pathlib import Path

from dq.config.atomic import write_whole
from dq.config.paths import history_file
from dq.config.settings import load_settings
from dq.dbt import require_adapter, run_isolated
from dq.dbt.artifacts import read_run
from dq.features.demo.history import simulate_history
from dq.features.init.install import add_package
from dq.model.errors import DqError

_TEMPLATE = Path(__file__).parent / "project"
_MARK = ".dq-demo"


def build_demo(folder: Path, report: Callable[[str], None]) -> None:
    require_adapter("duckdb")
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise DqError(f"{folder} is not empty and is not a dq demo. Give another folder with --dir.")
    write_whole(folder / _MARK, b"")
    # Files that are there stay, so that one can edit a check and run the demo again.
    for path in _TEMPLATE.rglob("*"):
        copy = folder / path.relative_to(_TEMPLATE)
        if path.is_file() and not copy.exists():
            write_whole(copy, path.read_bytes())
    add_package(folder, None, upgrade=True)

    report(f"[1/5] Generating the shop's data in {folder}")
    run_isolated(folder, ["deps"])
    run_isolated(folder, ["run-operation", "load_shop"])
    report("[2/5] dbt run")
    run_isolated(folder, ["run"])
    run_isolated(folder, ["run-operation", "simulate_baselines"])
    report("[3/5] dbt source freshness")
    run_isolated(folder, ["source", "freshness"], tests_may_fail=True)
    report("[4/5] dbt test")
    run_isolated(folder, ["test"], tests_may_fail=True)
    report("[5/5] Simulating a month of earlier runs")
    run = read_run(folder / "target", load_settings(folder), folder)
    simulate_history(run, history_file(folder, None))
