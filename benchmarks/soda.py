"""Soda Core as a peer: an environment of its own, and contracts that ask what a workload's checks ask."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from benchmarks.workloads import Workload, pairs
from harness.projects import REPOSITORY

VERSION = "4.28.0"
# All contracts share one connection, which is Soda's quickest way.
DRIVER = """
import sys
from collections import Counter
from pathlib import Path
from soda_core.common.data_source_impl import DataSourceImpl
from soda_core.common.yaml import DataSourceYamlSource
from soda_core.contracts import verify_contract_locally

folder, outcomes = Path(sys.argv[1]), Counter()
source = DataSourceImpl.from_yaml_source(DataSourceYamlSource.from_file_path(str(folder / "source.yml")))
source.open_connection()
for path in sorted(folder.glob("t*.yml")):
    done = verify_contract_locally(data_sources=[source], contract_file_path=str(path))
    outcomes.update(each.outcome.name for each in done.contract_verification_results[0].check_results)
(folder / "outcomes").write_text(f"{outcomes['PASSED']} {outcomes['FAILED']}")
"""


def python() -> Path:
    folder = Path(os.environ.get("DQ_SODA_VENV") or REPOSITORY / f".venv-soda-{VERSION}")
    if not (folder / "bin/soda").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        wanted = [f"soda-duckdb=={VERSION}", f"soda-postgres=={VERSION}"]
        subprocess.run([folder / "bin/pip", "install", "--quiet", *wanted], check=True)
    return folder / "bin/python"


def _check(kind: str, arguments: dict[str, Any], number: int) -> dict[str, Any]:
    low, high = arguments.get("min"), arguments.get("max")
    name, body = {
        "completeness": ("missing", {}),
        "uniqueness": ("duplicate", {}),
        "range": ("invalid", {"valid_min": low, "valid_max": high}),
        "length": ("invalid", {"valid_min_length": low, "valid_max_length": high}),
        "possible_values": ("invalid", {"valid_values": arguments.get("values")}),
        "regex": ("invalid", {"valid_format": {"name": "code", "regex": arguments.get("pattern")}}),
    }[kind]
    return {name: {"qualifier": f"q{number}", **body}}  # type: ignore[dict-item]


def command(folder: Path, warehouse: Any, workload: Workload) -> list[str | Path]:
    os.environ["SODA_CORE_TELEMETRY_ENABLED"] = "false"
    folder.mkdir(parents=True)
    if warehouse.name == "duckdb":
        connection, prefix = {"database": warehouse.path}, workload.name
    else:
        connection = {key: warehouse.login[key] for key in ("host", "port", "password")}
        connection, prefix = (
            connection | {"user": "owner", "database": "postgres"},
            f"postgres/{workload.name}",
        )
    (folder / "source.yml").write_text(
        yaml.safe_dump({"name": "bench", "type": warehouse.name, "connection": connection})
    )
    columns: dict[str, list[Any]] = {}
    for number, pair in enumerate(pairs(workload)):
        if pair.ours != "row_count":
            columns.setdefault(pair.column, []).append(_check(pair.ours, pair.arguments, number))
    listed = [{"name": name, "checks": checks} for name, checks in columns.items()]
    for index in range(workload.tables):
        contract = {"dataset": f"bench/{prefix}/t{index}", "checks": [{"row_count": None}], "columns": listed}
        (folder / f"t{index}.yml").write_text(yaml.safe_dump(contract))
    return [python(), "-c", DRIVER, folder]
