"""Times `dq run` against `dbt test` on the same project, and against Soda Core on the same tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import soda
from benchmarks.checks import create_project, dbt_test_command, project_flags, require_all_judged
from benchmarks.timing import BIN_FOLDER, Command, time_commands
from benchmarks.verdicts import TargetVerdict, at_most
from benchmarks.workloads import DEEP, WIDE, Workload, count_checks, create_tables
from harness.warehouses import DuckDB, throwaway_postgres


def measure(folder: Path) -> Iterator[TargetVerdict]:
    with throwaway_postgres() as postgres:
        for warehouse in (DuckDB(folder), postgres):
            for workload in (WIDE, DEEP):
                create_tables(warehouse, workload)
                label = f"{workload.name.upper()} on {warehouse.name}"
                yield from _compare_tools(folder / label, warehouse, workload)


def _compare_tools(folder: Path, warehouse: Any, workload: Workload) -> Iterator[TargetVerdict]:
    # dq and dbt each have a copy of the project, so that neither overwrites the other's results.
    dq_project = create_project(folder / "dq", warehouse, workload)
    dbt_project = create_project(folder / "dbt", warehouse, workload)
    commands: dict[str, Command] = {
        "dq run": _dq_run_command(dq_project),
        "dbt parse": [BIN_FOLDER / "dbt", "parse", *project_flags(dq_project), "--target-path=parsed"],
        "dbt test": dbt_test_command(dbt_project),
        "Soda": soda.prepare_command(folder / "soda", warehouse, workload),
    }
    costs = time_commands(commands, rounds=3, exit_codes=[0, 1])
    dq_seconds, parse_seconds, dbt_seconds, soda_seconds = (cost.seconds for cost in costs.values())

    statuses = _statuses(dq_project)
    require_all_judged(folder.name, statuses, count_checks(workload))
    agrees_with_dbt = _status_and_failures_by_test(dq_project) == _status_and_failures_by_test(dbt_project)
    agrees_with_soda = soda.read_counts(folder / "soda") == [statuses.count("pass"), statuses.count("fail")]
    if not (agrees_with_dbt and agrees_with_soda):
        raise SystemExit(f"{folder.name}: dq, dbt and Soda do not give the same results.")
    print(f"\n{folder.name}:", ", ".join(f"{name} {cost.seconds:.2f} s" for name, cost in costs.items()))
    if workload is WIDE:
        yield at_most("against dbt test", dq_seconds / dbt_seconds, 0.166)
        yield at_most("against Soda", dq_seconds / soda_seconds, 1)
    elif warehouse.name == "postgres":
        yield at_most("against dbt test", dq_seconds / dbt_seconds, 0.333)
        yield at_most("against Soda", dq_seconds / soda_seconds, 0.75)
    else:
        print(f"against Soda, with dbt's start-up: {dq_seconds / soda_seconds:.2f}")
        yield at_most("against dbt test", dq_seconds / dbt_seconds, 1)
        yield at_most("against Soda, less dbt parse", (dq_seconds - parse_seconds) / soda_seconds, 1)


def measure_scaling(folder: Path) -> Iterator[TargetVerdict]:
    """Time `dq run` on ten times the tables of WIDE, against WIDE itself."""
    warehouse = DuckDB(folder)
    wider = WIDE._replace(name="wider", table_count=10 * WIDE.table_count)
    projects = {}
    for workload in (WIDE, wider):
        create_tables(warehouse, workload)
        projects[workload] = create_project(folder / workload.name / "dq", warehouse, workload)
    commands = {workload.name: _dq_run_command(project) for workload, project in projects.items()}
    small, large = time_commands(commands, rounds=3, exit_codes=[1]).values()
    for workload, project in projects.items():
        require_all_judged(workload.name, _statuses(project), count_checks(workload))
    if set(_statuses(projects[wider])) != {"pass", "fail"}:
        raise SystemExit("wider: some checks should pass and the others fail, but they do not.")
    label = f"10,000 checks in {large.seconds:.1f} s, against 1,000 in {small.seconds:.1f} s"
    yield at_most(label, large.seconds / small.seconds, 10)
    yield at_most("memory in GB", large.megabytes / 1000, 1)


def _dq_run_command(project: Any) -> Command:
    return [BIN_FOLDER / "dq", "run", *project_flags(project)]


def _statuses(project: Any) -> list[str]:
    return [result["status"] for result in project.results().values()]


def _status_and_failures_by_test(project: Any) -> dict[str, tuple[str, int]]:
    return {name: (result["status"], result["failures"]) for name, result in project.results().items()}
