"""Plants faults in a real project, runs dbt on it, and keeps the artifacts of each case."""

import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import duckdb

from benchmarks.artifacts import build_demo_target
from benchmarks.incidents.cases import UNDAMAGED, AssetLineage, Case
from benchmarks.outside_projects import WITHOUT_SEEDS, prepare_project, read_settings
from harness.projects import Project
from harness.warehouses import DuckDB

# The hook damages a model's table as soon as it is built, so that no file of the project changes.
DAMAGE_HOOK = "{% if execute %}{{ fromjson(env_var('DAMAGE_SQL', '{}')).get(this.name, '') }}{% endif %}"
KEPT_FILES = ("*.yml", "models", "logs", "target/*.json", "target/compiled")


class DamagedProject(ABC):
    """A project that runs undamaged once, and is put back in that state before each case."""

    def __init__(self, project: Any, database: Path, cases_folder: Path) -> None:
        self.project = project
        self._database = database
        self._cases_folder = cases_folder
        settings = read_settings(project)
        settings["models"][settings["name"]]["+post-hook"] = DAMAGE_HOOK
        project.write("dbt_project.yml", settings)
        self._run(Case(UNDAMAGED, "build", ()))
        _copy(project.folder, cases_folder / UNDAMAGED, KEPT_FILES)
        self._undamaged_files = project.folder.with_name("undamaged_files")
        _copy(project.folder, self._undamaged_files, ("models", "target"))
        shutil.copy(database, self._undamaged_files)
        self._lineage = AssetLineage(project.folder)

    def run_case(self, case: Case) -> None:
        self._restore()
        sql_by_model: dict[str, str] = {}
        for fault in case.faults:
            node = self._lineage.nodes_by_name[fault.asset]
            sql = fault.sql(node["relation_name"])
            if fault.edit:
                _edit(self.project.folder / node["original_file_path"], *fault.edit)
            elif node["resource_type"] == "source":
                with duckdb.connect(self._database) as connection:
                    connection.execute(sql)
            else:
                sql_by_model[fault.asset] = f"{sql_by_model.get(fault.asset, '')}{sql};"
        with mock.patch.dict(os.environ, DAMAGE_SQL=json.dumps(sql_by_model)):
            self._run(case)
        _copy(self.project.folder, self._cases_folder / case.name, KEPT_FILES)

    @abstractmethod
    def _run(self, case: Case) -> None: ...

    def _dq(self, *arguments: str) -> None:
        completed = self.project.dq(*arguments, "--no-history", "--threads=1")
        if completed.returncode not in (0, 1):
            raise SystemExit(f"NOT MEASURED: dq {' '.join(arguments)} failed.\n{completed.stderr[-3000:]}")

    def _restore(self) -> None:
        for name in ("models", "target", "logs"):
            shutil.rmtree(self.project.folder / name)
        _copy(self._undamaged_files, self.project.folder, ("models", "target"))
        shutil.copy(self._undamaged_files / self._database.name, self._database)


class DamagedSynthea(DamagedProject):
    """To save time, a case runs only what lies downstream of its faults, and the tests that read it."""

    def __init__(self, folder: Path, cases_folder: Path) -> None:
        warehouse = DuckDB(folder)
        super().__init__(
            prepare_project(folder, "dbt-synthea", warehouse), Path(warehouse.path), cases_folder
        )

    def _run(self, case: Case) -> None:
        selectors = [
            f"source:{fault.asset}+" if "." in fault.asset else f"{fault.asset}+" for fault in case.faults
        ]
        selection = ["--select", *selectors] if selectors else []
        if case.commands == "build":
            self._dq("build", *selection, *WITHOUT_SEEDS)
        else:
            self.project.dbt("run", *selection, "--threads=1", exits=(0, 1))
            self._dq("run", *selection)


class DamagedDemo(DamagedProject):
    """The demo's own faults are in its sources, so a build would skip every model. It is run and tested."""

    def __init__(self, folder: Path, cases_folder: Path) -> None:
        demo_folder = build_demo_target(folder).parent
        super().__init__(Project(demo_folder), demo_folder / "shop.duckdb", cases_folder)

    def _run(self, case: Case) -> None:
        self.project.dbt("run", "--select=shop", "--threads=1", exits=(0, 1))
        self.project.dbt("source", "freshness", exits=(0, 1))
        self._dq("run")


def _edit(model_file: Path, pattern: str, replacement: str) -> None:
    sql, edit_count = re.subn(pattern, replacement, model_file.read_text(encoding="utf-8"), count=1)
    if not edit_count:
        raise SystemExit(f"NOT MEASURED: a fault cannot be planted, as {model_file.name} lacks {pattern}.")
    model_file.write_text(sql, encoding="utf-8")


def _copy(origin: Path, destination: Path, patterns: Sequence[str]) -> None:
    for pattern in patterns:
        for path in origin.glob(pattern):
            copy = destination / path.relative_to(origin)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                # dq reads nothing in target/run, which has thousands of files.
                shutil.copytree(path, copy, ignore=shutil.ignore_patterns("run"))
            else:
                shutil.copy2(path, copy)
