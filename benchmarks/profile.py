"""`dq profile` on DEEP against DuckDB's own SUMMARIZE, and on a table of 500 columns."""

import json
import sys
from pathlib import Path

from benchmarks.timing import PROGRAMS, race, verdict
from benchmarks.workloads import DEEP, load, table_sql
from harness.projects import Project
from harness.warehouses import DuckDB

BROAD_ROWS, BROAD_COLUMNS = 100_000, 500


def run(folder: Path) -> bool:
    warehouse, project = DuckDB(folder), Project(folder).create("bench")
    load(warehouse, DEEP)
    (described,) = warehouse.run("describe deep.t0")
    copies = (f"{described[place % 20][0]} as c{place}" for place in range(BROAD_COLUMNS))
    warehouse.run(f"create table deep.broad as select {', '.join(copies)} from ({table_sql(BROAD_ROWS)})")
    project.write(
        "models/sources.yml", {"sources": [{"name": "deep", "tables": [{"name": "t0"}, {"name": "broad"}]}]}
    )
    project.connect(warehouse.profile("main"))
    project.install_package()

    flags: list[str | Path] = ["--project-dir", folder, "--profiles-dir", folder]
    summarize = f"import duckdb; duckdb.connect({warehouse.path!r}).execute('summarize deep.t0').fetchall()"
    commands: dict[str, list[str | Path]] = {
        "start": [PROGRAMS / "dbt", "parse", *flags],
        "summarize": [sys.executable, "-c", summarize],
    }
    for name in ("t0", "broad"):
        output = folder / f"{name}.json"
        commands[name] = [PROGRAMS / "dq", "profile", "-s", name, "--format=json", "-o", output, *flags]
    start, summary, deep, broad = race(commands, rounds=3).values()
    for name, columns in (("t0", 20), ("broad", BROAD_COLUMNS)):
        if len(json.loads((folder / f"{name}.json").read_text())["tables"][0]["columns"]) != columns:
            raise SystemExit(f"{name} was not profiled whole")
    print(f"{BROAD_COLUMNS} columns of {BROAD_ROWS:,} rows: {broad.seconds:.1f} s, {broad.megabytes:.0f} MB")
    label = f"DEEP, {deep.seconds:.1f} s less {start.seconds:.1f} s for dbt, against {summary.seconds:.1f} s"
    return verdict(label, (deep.seconds - start.seconds) / summary.seconds, 3)
