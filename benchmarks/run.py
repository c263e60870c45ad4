"""`dq run` against `dbt test` on the same project, and against Soda Core on the same tables."""

from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks import soda
from benchmarks.checks import project_of
from benchmarks.timing import PROGRAMS, race, verdict
from benchmarks.workloads import DEEP, WIDE, Workload, load
from harness.projects import Project
from harness.warehouses import DuckDB, throwaway_postgres


def _commands(folder: Path, warehouse: Any, workload: Workload) -> dict[str, list[str | Path]]:
    """Each has a copy of the project, so that each keeps its own results."""
    _, _, *flags = project_of(folder / "dq", warehouse, workload, True, False)
    return {
        "dq": [PROGRAMS / "dq", "run", *flags],
        "start": [PROGRAMS / "dbt", "parse", *flags, "--target-path=parsed"],
    }


def _statuses(folder: Path) -> dict[str, tuple[str, int]]:
    return {name: (each["status"], each["failures"]) for name, each in Project(folder).results().items()}


def _compare(folder: Path, warehouse: Any, workload: Workload) -> bool:
    commands = _commands(folder, warehouse, workload)
    commands["dbt"] = project_of(folder / "dbt", warehouse, workload, True, False)
    commands["soda"] = soda.command(folder / "soda", warehouse, workload)
    dq, start, dbt, peer = (each.seconds for each in race(commands, rounds=3, exits=[0, 1]).values())

    statuses = _statuses(folder / "dq")
    counts = Counter(status for status, _ in statuses.values())
    if (
        statuses != _statuses(folder / "dbt")
        or (folder / "soda/outcomes").read_text() != f"{counts['pass']} {counts['fail']}"
    ):
        raise SystemExit(f"{folder.name}: the three do not give the same results")
    print(
        f"\n{folder.name}: dq run {dq:.2f} s, dbt test {dbt:.2f} s, Soda {peer:.2f} s, dbt parse "
        f"{start:.2f} s"
    )
    if workload is WIDE:
        return all([verdict("against dbt test", dq / dbt, 0.166), verdict("against Soda", dq / peer, 1)])
    if warehouse.name == "postgres":
        return all([verdict("against dbt test", dq / dbt, 0.333), verdict("against Soda", dq / peer, 0.75)])
    print(f"against Soda, with dbt's start-up: {dq / peer:.2f}")
    return all(
        [
            verdict("against dbt test", dq / dbt, 1),
            verdict("against Soda, less dbt parse", (dq - start) / peer, 1),
        ]
    )


def run(folder: Path) -> bool:
    held = []
    with throwaway_postgres() as postgres:
        for warehouse in (DuckDB(folder), postgres):
            for workload in (WIDE, DEEP):
                load(warehouse, workload)
                held.append(
                    _compare(folder / f"{workload.name.upper()} on {warehouse.name}", warehouse, workload)
                )
    return all(held)


def scale(folder: Path) -> bool:
    warehouse, commands = DuckDB(folder), {}
    for workload in (WIDE, WIDE._replace(name="wider", tables=10 * WIDE.tables)):
        load(warehouse, workload)
        commands[workload.name] = _commands(folder / workload.name, warehouse, workload)["dq"]
    small, large = race(commands, rounds=3, exits=[1]).values()
    if Counter(each for each, _ in _statuses(folder / "wider/dq").values()).keys() != {"pass", "fail"}:
        raise SystemExit("some checks did not run")
    label = f"10,000 checks in {large.seconds:.1f} s, against 1,000 in {small.seconds:.1f} s"
    return all(
        [
            verdict(label, large.seconds / small.seconds, 10),
            verdict("memory in GB", large.megabytes / 1000, 1),
        ]
    )
