"""Times `dbt test` with dq's checks, against a project without dq that asks the same of the same tables."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.timing import BIN_FOLDER, Command, time_commands
from benchmarks.verdicts import TargetVerdict, at_most
from benchmarks.workloads import DEEP, WIDE, Workload, check_pairs, count_checks, create_tables
from harness.projects import Project
from harness.warehouses import DuckDB, throwaway_postgres

# For each check that dbt does not have, the shortest test that finds the same rows.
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


def create_project(
    folder: Path, warehouse: Any, workload: Workload, *, uses_dq: bool = True, built_in_only: bool = False
) -> Any:
    """Create a dbt project with the workload's checks, either as dq's or as plain dbt tests."""
    project = Project(folder).create("bench")
    project.connect(warehouse.profile(workload.name))
    tests_by_column: dict[str, list[Any]] = {}
    for pair in check_pairs(workload, built_in_only):
        arguments = pair.arguments
        if uses_dq and pair.dq_check == "completeness":
            # Both projects must fail the same tests, because dbt takes time to report a failure.
            arguments = arguments | {"failure": 0}
        test_name = f"dq.{pair.dq_check}" if uses_dq else pair.dbt_test
        tests_by_column.setdefault(pair.column, []).append({test_name: {"arguments": arguments}})
    columns = [{"name": name, "data_tests": tests} for name, tests in tests_by_column.items()]
    tables = [{"name": f"t{index}", "columns": columns} for index in range(workload.table_count)]
    project.write("models/sources.yml", {"sources": [{"name": workload.name, "tables": tables}]})
    if uses_dq:
        project.install_package()
    else:
        project.write("macros/plain.sql", PLAIN_TESTS)
    return project


def project_flags(project: Any) -> Command:
    return ["--project-dir", project.folder, "--profiles-dir", project.folder]


def dbt_test_command(project: Any) -> Command:
    return [BIN_FOLDER / "dbt", "test", *project_flags(project)]


def measure_built_in_checks(folder: Path) -> Iterator[TargetVerdict]:
    return _measure_checks(folder, built_in_only=True)


def measure_all_checks(folder: Path) -> Iterator[TargetVerdict]:
    return _measure_checks(folder, built_in_only=False)


def _measure_checks(folder: Path, built_in_only: bool) -> Iterator[TargetVerdict]:
    with throwaway_postgres() as postgres:
        for warehouse in (DuckDB(folder), postgres):
            for workload in (WIDE, DEEP):
                create_tables(warehouse, workload)
                yield _compare_with_plain_dbt(folder, warehouse, workload, built_in_only)


def _compare_with_plain_dbt(
    folder: Path, warehouse: Any, workload: Workload, built_in_only: bool
) -> TargetVerdict:
    label = f"{workload.name.upper()} on {warehouse.name}"
    projects = {
        side: create_project(
            folder / label / side, warehouse, workload, uses_dq=side == "dq", built_in_only=built_in_only
        )
        for side in ("dbt", "dq")
    }
    dbt_seconds, dq_seconds = _time_dbt_test(projects, rounds=3)

    dbt_statuses, dq_statuses = (
        sorted(result["status"] for result in project.results().values()) for project in projects.values()
    )
    if dbt_statuses != dq_statuses:
        raise SystemExit(f"{label}: the projects with and without dq do not give the same statuses.")
    require_all_judged(label, dq_statuses, count_checks(workload, built_in_only))
    label += f", {len(dq_statuses)} tests, {dq_seconds:.1f} s against {dbt_seconds:.1f} s"
    return at_most(label, dq_seconds / dbt_seconds, 1.3)


def require_all_judged(label: str, statuses: list[str], check_count: int) -> None:
    """Stop unless every check judged its table, because a check that does not run takes no time."""
    judged_count = sum(status in ("pass", "warn", "fail") for status in statuses)
    if judged_count != check_count:
        raise SystemExit(f"NOT MEASURED: {label}: {judged_count} of {check_count} checks judged their table.")


def _time_dbt_test(projects: dict[str, Any], rounds: int) -> list[float]:
    """Return the seconds that `dbt test` takes in each project."""
    commands = {side: dbt_test_command(project) for side, project in projects.items()}
    return [cost.seconds for cost in time_commands(commands, rounds, exit_codes=[1]).values()]


def measure_hook(folder: Path) -> Iterator[TargetVerdict]:
    """Time `dbt test` on WIDE with the history in the warehouse switched on, against it switched off."""
    with throwaway_postgres() as postgres:
        for warehouse in (DuckDB(folder), postgres):
            create_tables(warehouse, WIDE)
            projects = {
                side: create_project(folder / warehouse.name / side, warehouse, WIDE)
                for side in ("without", "with")
            }
            projects["with"].create("bench", history=True).connect(warehouse.profile("history"))
            projects["with"].dbt("run")
            rounds = 5
            seconds_without, seconds_with = _time_dbt_test(projects, rounds)
            # The warm-up round is recorded too.
            result_count = (rounds + 1) * count_checks(WIDE)
            if warehouse.run("select count(*) from history.dq_result_log") != [[(result_count,)]]:
                raise SystemExit(f"NOT MEASURED: the hook did not record every result on {warehouse.name}.")

            label = (
                f"WIDE on {warehouse.name}, {seconds_with:.1f} s against {seconds_without:.1f} s "
                f"(the hook: {_hook_seconds(projects['with']):.2f} s)"
            )
            yield at_most(label, seconds_with / seconds_without, 1.05)


def _hook_seconds(project: Any) -> float:
    """Return dbt's own timing of the on-run-end hook, which is the last result of a run."""
    run_results = json.loads((project.folder / "target/run_results.json").read_text())
    timing = run_results["results"][-1]["timing"][0]
    duration = datetime.fromisoformat(timing["completed_at"]) - datetime.fromisoformat(timing["started_at"])
    return duration.total_seconds()
