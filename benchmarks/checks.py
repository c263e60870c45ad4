"""`dbt test` with dq's checks, against a project without dq that asks the same of the same tables."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.timing import PROGRAMS, race, verdict
from benchmarks.workloads import DEEP, WIDE, Workload, load, pairs
from harness.projects import Project
from harness.warehouses import DuckDB, throwaway_postgres

# For the checks that dbt does not have: the shortest test that finds the same rows.
PLAIN_TESTS = """
{% test plain_range(model, column_name, min, max) %}
select 1 as bad from {{ model }} where {{ column_name }} not between {{ min }} and {{ max }}
{% endtest %}
{% test plain_length(model, column_name, min, max) %}
select 1 as bad from {{ model }} where length({{ column_name }}) not between {{ min }} and {{ max }}
{% endtest %}
{% test plain_regex(model, column_name, pattern) %}
select 1 as bad from {{ model }} where not {{ column_name }} ~ '{{ pattern }}'
{% endtest %}
{% test plain_row_count(model, column_name, min) %}
select 1 as bad from {{ model }} having count(*) < {{ min }}
{% endtest %}
"""


def project_of(
    folder: Path, warehouse: Any, workload: Workload, ours: bool, built_in_only: bool
) -> list[str | Path]:
    project = Project(folder).create("bench")
    project.connect(warehouse.profile(workload.name))
    columns: dict[str, list[Any]] = {}
    for pair in pairs(workload):
        if pair.is_built_in or not built_in_only:
            # Both sides then fail the same tests, which dbt takes time to report.
            arguments = pair.arguments | ({"failure": 0} if ours and pair.ours == "completeness" else {})
            columns.setdefault(pair.column, []).append(
                {f"dq.{pair.ours}" if ours else pair.theirs: {"arguments": arguments}}
            )
    listed = [{"name": name, "data_tests": tests} for name, tests in columns.items()]
    tables = [{"name": f"t{index}", "columns": listed} for index in range(workload.tables)]
    project.write("models/sources.yml", {"sources": [{"name": workload.name, "tables": tables}]})
    if ours:
        project.install_package()
    else:
        project.write("macros/plain.sql", PLAIN_TESTS)
    return [PROGRAMS / "dbt", "test", "--project-dir", folder, "--profiles-dir", folder]


def _run(folder: Path, built_in_only: bool) -> bool:
    held = []
    with throwaway_postgres() as postgres:
        for warehouse in (DuckDB(folder), postgres):
            for workload in (WIDE, DEEP):
                load(warehouse, workload)
                label = f"{workload.name.upper()} on {warehouse.name}"
                folders = {side: folder / label / side for side in ("dbt", "dq")}
                commands = {
                    side: project_of(at, warehouse, workload, side == "dq", built_in_only)
                    for side, at in folders.items()
                }
                dbt, dq = (cost.seconds for cost in race(commands, rounds=3, exits=[1]).values())

                theirs, ours = (
                    sorted(each["status"] for each in Project(at).results().values())
                    for at in folders.values()
                )
                if theirs != ours or "error" in ours:
                    raise SystemExit(f"{label}: the two sides do not give the same statuses")
                held.append(
                    verdict(f"{label}, {len(ours)} tests, {dq:.1f} s against {dbt:.1f} s", dq / dbt, 1.3)
                )
    return all(held)


def against_built_in(folder: Path) -> bool:
    return _run(folder, built_in_only=True)


def against_plain(folder: Path) -> bool:
    return _run(folder, built_in_only=False)


def hook(folder: Path) -> bool:
    """WIDE with the history in the warehouse on, against WIDE with it off."""
    held = []
    with throwaway_postgres() as postgres:
        for warehouse in (DuckDB(folder), postgres):
            load(warehouse, WIDE)
            projects = {side: Project(folder / warehouse.name / side) for side in ("without", "with")}
            commands = {
                side: project_of(each.folder, warehouse, WIDE, True, False) for side, each in projects.items()
            }
            projects["with"].create("bench", history=True).connect(warehouse.profile("history"))
            projects["with"].dbt("run")
            without, with_ = (cost.seconds for cost in race(commands, rounds=5, exits=[1]).values())
            if warehouse.run("select count(*) from history.dq_result_log") != [[(6_000,)]]:
                raise SystemExit(f"{warehouse.name}: the hook did not record every result")

            last = json.loads((projects["with"].folder / "target/run_results.json").read_text())["results"][
                -1
            ]
            start, end = (last["timing"][0][each] for each in ("started_at", "completed_at"))
            own = (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
            label = f"WIDE on {warehouse.name}, {with_:.1f} s against {without:.1f} s (the hook: {own:.2f} s)"
            held.append(verdict(label, with_ / without, 1.05))
    return all(held)
