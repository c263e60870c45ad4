"""Times `dq profile` on DEEP against DuckDB's own SUMMARIZE, and on a table of 500 columns."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.checks import project_flags
from benchmarks.timing import BIN_FOLDER, Command, time_commands
from benchmarks.verdicts import TargetVerdict, at_most, not_measured
from benchmarks.workloads import COLUMN_COUNT, DEEP, create_tables, table_sql
from harness.projects import Project
from harness.warehouses import DuckDB

BROAD_ROWS = 100_000
BROAD_COLUMNS = 500


def measure(folder: Path) -> Iterator[TargetVerdict]:
    warehouse = DuckDB(folder)
    create_tables(warehouse, DEEP)
    (deep_columns,) = warehouse.run("describe deep.t0")
    copies = (f"{deep_columns[index % COLUMN_COUNT][0]} as c{index}" for index in range(BROAD_COLUMNS))
    warehouse.run(f"create table deep.broad as select {', '.join(copies)} from ({table_sql(BROAD_ROWS)})")
    column_counts = {"t0": COLUMN_COUNT, "broad": BROAD_COLUMNS}
    project = Project(folder).create("bench")
    tables = [{"name": table} for table in column_counts]
    project.write("models/sources.yml", {"sources": [{"name": "deep", "tables": tables}]})
    project.connect(warehouse.profile("main"))
    project.install_package()

    flags = project_flags(project)
    script = f"import duckdb; duckdb.connect({warehouse.path!r}).execute('summarize deep.t0').fetchall()"
    commands: dict[str, Command] = {
        "parse": [BIN_FOLDER / "dbt", "parse", *flags],
        "summarize": [sys.executable, "-c", script],
    }
    for table in column_counts:
        output = folder / f"{table}.json"
        commands[table] = [BIN_FOLDER / "dq", "profile", "-s", table, "--format=json", "-o", output, *flags]
    parse, summarize, deep, broad = time_commands(commands, rounds=3).values()
    for table, column_count in column_counts.items():
        profile = json.loads((folder / f"{table}.json").read_text())["tables"][0]
        if len(profile["columns"]) != column_count:
            yield not_measured(f"only {len(profile['columns'])} columns of {table} were profiled.")
            return
    print(f"{BROAD_COLUMNS} columns of {BROAD_ROWS:,} rows: {broad.seconds:.1f} s, {broad.megabytes:.0f} MB")
    label = (
        f"DEEP, {deep.seconds:.1f} s less {parse.seconds:.1f} s for dbt, against {summarize.seconds:.1f} s"
    )
    yield at_most(label, (deep.seconds - parse.seconds) / summarize.seconds, 3)
