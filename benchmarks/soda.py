"""Sets up Soda Core for comparison: a virtual environment, and contracts that match a workload's checks."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from benchmarks.timing import Command
from benchmarks.workloads import CheckPair, Workload, check_pairs
from harness.projects import REPOSITORY

VERSION = "4.28.0"
# All contracts share one connection, which is Soda's quickest way to run them.
VERIFY_SCRIPT = """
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
    session = verify_contract_locally(data_sources=[source], contract_file_path=str(path))
    outcomes.update(check.outcome.name for check in session.contract_verification_results[0].check_results)
(folder / "outcomes").write_text(f"{outcomes['PASSED']} {outcomes['FAILED']}")
"""


def prepare_command(folder: Path, warehouse: Any, workload: Workload) -> Command:
    """Write a contract for each of the workload's tables, and return the command that verifies them all."""
    os.environ["SODA_CORE_TELEMETRY_ENABLED"] = "false"
    folder.mkdir(parents=True)
    if warehouse.name == "duckdb":
        connection = {"database": warehouse.path}
        schema_path = workload.name
    else:
        connection = {key: warehouse.login[key] for key in ("host", "port", "password")}
        connection |= {"user": "owner", "database": "postgres"}
        schema_path = f"postgres/{workload.name}"
    (folder / "source.yml").write_text(
        yaml.safe_dump({"name": "bench", "type": warehouse.name, "connection": connection})
    )
    checks_by_column: dict[str, list[Any]] = {}
    for number, pair in enumerate(check_pairs(workload)):
        if pair.dq_check != "row_count":
            checks_by_column.setdefault(pair.column, []).append(_soda_check(pair, qualifier=f"q{number}"))
    columns = [{"name": name, "checks": checks} for name, checks in checks_by_column.items()]
    for index in range(workload.table_count):
        dataset = f"bench/{schema_path}/t{index}"
        contract = {"dataset": dataset, "checks": [{"row_count": None}], "columns": columns}
        (folder / f"t{index}.yml").write_text(yaml.safe_dump(contract))
    return [_install_soda(), "-c", VERIFY_SCRIPT, folder]


def read_counts(folder: Path) -> list[int]:
    """Return how many checks passed, and how many failed, when the command last ran."""
    return [int(count) for count in (folder / "outcomes").read_text().split()]


def _install_soda() -> Path:
    """Install Soda in a virtual environment unless it is there, and return that environment's Python."""
    venv = Path(os.environ.get("DQ_SODA_VENV") or REPOSITORY / f".venv-soda-{VERSION}")
    if not (venv / "bin/soda").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        requirements = [f"soda-duckdb=={VERSION}", f"soda-postgres=={VERSION}"]
        subprocess.run([venv / "bin/pip", "install", "--quiet", *requirements], check=True)
    return venv / "bin/python"


def _soda_check(pair: CheckPair, qualifier: str) -> dict[str, Any]:
    arguments = pair.arguments
    low, high = arguments.get("min"), arguments.get("max")
    equivalents: dict[str, tuple[str, dict[str, Any]]] = {
        "completeness": ("missing", {}),
        "uniqueness": ("duplicate", {}),
        "range": ("invalid", {"valid_min": low, "valid_max": high}),
        "length": ("invalid", {"valid_min_length": low, "valid_max_length": high}),
        "possible_values": ("invalid", {"valid_values": arguments.get("values")}),
        "regex": ("invalid", {"valid_format": {"name": "code", "regex": arguments.get("pattern")}}),
    }
    check_type, options = equivalents[pair.dq_check]
    return {check_type: {"qualifier": qualifier, **options}}
