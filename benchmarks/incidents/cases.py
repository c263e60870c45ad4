"""A case is the artifacts of one run of a project, with the faults that were planted before it."""

import json
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from benchmarks.incidents.faults import Fault
from benchmarks.timing import BIN_FOLDER, Command

# A build skips what lies behind a failed test. A run that is followed by the tests does not.
Commands = Literal["build", "run and test"]
UNDAMAGED = "undamaged"


class Case(Struct, frozen=True):
    # The name of the folder that holds the artifacts.
    name: str
    commands: Commands
    faults: tuple[Fault, ...]
    # For a pair, the names of the cases that have each fault alone, and what the faults have in common.
    singles: tuple[str, ...] = ()
    likeness: str = ""


class Scores(Struct, frozen=True):
    """The parts of the JSON of `dq score` that the benchmark reads."""

    # The ids of the issues and of the broken builds.
    issue_ids: frozenset[str]
    broken_ids: frozenset[str]
    # The checks that are issues, by id.
    checks: dict[str, dict[str, Any]]
    incidents: list[dict[str, Any]]


class AssetLineage:
    """Which assets depend on which, by dbt's own account in the manifest."""

    def __init__(self, project_folder: Path) -> None:
        manifest = json.loads((project_folder / "target/manifest.json").read_text(encoding="utf-8"))
        self._children: Mapping[str, list[str]] = manifest["child_map"]
        self.nodes_by_name = {
            node["name"]: node for node in manifest["nodes"].values() if node["resource_type"] == "model"
        } | {f"{node['source_name']}.{node['name']}": node for node in manifest["sources"].values()}

    def id_of(self, fault: Fault) -> str:
        return str(self.nodes_by_name[fault.asset]["unique_id"])

    def parents(self, node_id: str) -> list[str]:
        return [parent_id for parent_id, child_ids in self._children.items() if node_id in child_ids]

    def downstream(self, asset_ids: Iterable[str]) -> set[str]:
        """Return the ids of the nodes that depend on any of the assets, directly or not."""
        reached: set[str] = set()
        waiting = list(asset_ids)
        while waiting:
            children = set(self._children.get(waiting.pop(), ())) - reached
            reached |= children
            waiting += children
        return reached


class Scorer:
    """Scores the cases of one project. It records the history anew, with the dq that is being judged."""

    def __init__(self, cases_folder: Path, scratch_folder: Path) -> None:
        self._cases_folder = cases_folder
        self._first_history = scratch_folder / "first.sqlite"
        self._history = scratch_folder / "history.sqlite"
        self._scores_by_name: dict[str, Scores] = {}
        self.undamaged = self._score(UNDAMAGED, "--history-path", self._first_history)

    def with_history(self, name: str) -> Scores:
        """Score the case as the run that follows the undamaged one."""
        if name not in self._scores_by_name:
            shutil.copy(self._first_history, self._history)
            self._scores_by_name[name] = self._score(name, "--history-path", self._history)
        return self._scores_by_name[name]

    def without_history(self, name: str) -> Scores:
        return self._score(name, "--no-history")

    def resulting_issues(self, name: str) -> frozenset[str]:
        """Return the ids of the case's issues and broken builds that the undamaged run lacks."""
        return self.with_history(name).issue_ids - self.undamaged.issue_ids

    def _score(self, name: str, *flags: str | Path) -> Scores:
        command: Command = [
            BIN_FOLDER / "dq",
            "score",
            "--format=json",
            "--project-dir",
            self._cases_folder / name,
        ]
        card = json.loads(subprocess.run([*command, *flags], check=True, stdout=subprocess.PIPE).stdout)
        broken_ids = frozenset(build["id"] for build in card["broken"])
        issue_ids = broken_ids.union(card["issues"])
        checks = {check["id"]: check for check in card["checks"] if check["id"] in issue_ids}
        return Scores(issue_ids, broken_ids, checks, card["incidents"])
