"""Times `dq score` with a year of daily runs stored, against a process that only loads the artifacts."""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks.artifacts import build_demo_target, json_load_command, write_artifacts
from benchmarks.timing import BIN_FOLDER, Command, time_commands
from benchmarks.verdicts import TargetVerdict, at_most

DAYS = 365


def write_year(target: Path, history_path: Path) -> None:
    """Write a history of daily runs of the checks in the target folder.

    Each day has other row counts, a random result for 1% of the checks, and new thresholds for ten of them.
    """
    # A child's peak memory starts from its parent's, so the work is done in a process of its own.
    subprocess.run([sys.executable, "-m", __name__, target, history_path], check=True)


def _write_year(target: Path, history_path: Path) -> None:
    from msgspec.structs import replace

    from dq.config.settings import Settings
    from dq.dbt.artifacts import read_run
    from dq.history import database
    from dq.history.recordings import definitions_of, recordings
    from dq.history.store import Store
    from dq.model.records import RESULTS, Invocation

    run = read_run(target, Settings())
    (today,) = recordings(run, definitions_of(run), set())
    rng = random.Random(0)
    definitions = [definition for definition, _ in today.checks]
    original_ids = [definition.id for definition in definitions]
    with database.writing(history_path) as connection:
        store = Store(connection)
        for days_ago in range(1, DAYS + 1):
            for index in rng.sample(range(len(definitions)), 10):
                definitions[index] = replace(definitions[index], id=f"{original_ids[index]}{days_ago}")
            outcomes = [
                outcome
                and replace(
                    outcome,
                    result=rng.choice(RESULTS) if rng.random() < 0.01 else outcome.result,
                    rows_scanned=outcome.rows_scanned and rng.randrange(10**6),
                )
                for _, outcome in today.checks
            ]
            invocation = Invocation(f"day-{days_ago}", today.invocation.at - timedelta(days=days_ago), "test")
            checks = list(zip(definitions, outcomes, strict=True))
            store.add(replace(today, invocation=invocation, checks=checks))


def measure(folder: Path) -> Iterator[TargetVerdict]:
    demo_target = build_demo_target(folder)
    for test_count in (5_000, 20_000):
        target = folder / str(test_count)
        year_path = folder / f"{test_count}.sqlite"
        write_artifacts(demo_target, target, test_count)
        write_year(target, year_path)
        flags: Command = ["--target-path", target, "--history-path", target, "--format", "json"]
        costs = time_commands(
            {
                "json.load": json_load_command(target),
                "dq score": [BIN_FOLDER / "dq", "score", *flags],
                "dq history": [BIN_FOLDER / "dq", "history", *flags],
            },
            rounds=7,
            # A fresh copy of the history makes each round record its run.
            before_round=partial(shutil.copy, year_path, target / "history.sqlite"),
        )
        print(f"{test_count:,} checks, {DAYS} runs, {year_path.stat().st_size / 1e6:.0f} MB")
        for name, cost in costs.items():
            print(f"  {name:11}{cost.seconds:6.2f} s {cost.megabytes:4.0f} MB")
        score, baseline = costs["dq score"], costs["json.load"]
        yield at_most("  time against json.load", score.seconds / baseline.seconds, 1.5)
        yield at_most("  memory against json.load", score.megabytes / baseline.megabytes, 1)


if __name__ == "__main__":
    _write_year(Path(sys.argv[1]), Path(sys.argv[2]))
