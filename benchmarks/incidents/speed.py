"""Times `dq score --format json` on 2,000 models and 20,000 checks, with 500 issues and with none.

If DQ_KEEP names a folder, the artifacts are kept there, and a later run reuses them.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.artifacts import build_demo_target
from benchmarks.incidents import large_artifacts
from benchmarks.incidents.keeping import kept_folder
from benchmarks.timing import BIN_FOLDER, Command, time_commands, time_once
from benchmarks.verdicts import TargetVerdict, at_most, not_measured

ISSUE_COUNTS_BY_RUN = {
    "clean": 0,
    "scattered": large_artifacts.ISSUE_COUNT,
    "spread": large_artifacts.ISSUE_COUNT,
}
ROUNDS = 5


def measure(folder: Path) -> Iterator[TargetVerdict]:
    runs_folder = kept_folder(folder) / "speed"
    if not runs_folder.exists():
        # A child's peak memory starts from its parent's, so the work is done in a process of its own.
        command: Command = [
            sys.executable,
            "-m",
            large_artifacts.__name__,
            build_demo_target(folder),
            folder / "runs",
        ]
        subprocess.run(command, check=True)
        shutil.move(folder / "runs", runs_folder)

    def score_command(run: str) -> Command:
        paths: Command = ["--project-dir", runs_folder / run, "--history-path", folder / f"{run}.sqlite"]
        return [BIN_FOLDER / "dq", "score", *paths, "--format=json", "--output", folder / f"{run}.json"]

    def reset_histories() -> None:
        """Make each run the one that follows a clean run, so that all of its issues are new."""
        for run in ISSUE_COUNTS_BY_RUN:
            shutil.copy(folder / "earlier.sqlite", folder / f"{run}.sqlite")

    time_once(score_command("earlier"), exit_codes=[0])
    commands = {run: score_command(run) for run in ISSUE_COUNTS_BY_RUN}
    costs = time_commands(commands, ROUNDS, before_round=reset_histories)
    for run, issue_count in ISSUE_COUNTS_BY_RUN.items():
        card = json.loads((folder / f"{run}.json").read_bytes())
        print(
            f"{run:10} {costs[run].seconds:6.2f} s {costs[run].megabytes:4.0f} MB ",
            f"{len(card['checks']):,} checks, {len(card['issues'])} issues,",
            f"{len(card['incidents'])} incidents",
        )
        if len(card["issues"]) != issue_count:
            yield not_measured(f"the {run} run should have {issue_count} issues.")
        elif issue_count:
            yield at_most("  time against the clean run", costs[run].seconds / costs["clean"].seconds, 2)
