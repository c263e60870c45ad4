"""`dq score` with a year of daily runs stored, against a process that only loads the two artifacts."""

import random
import shutil
import subprocess
import sys
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks.score import LOAD
from benchmarks.timing import PROGRAMS, race, verdict

DAYS = 365


def write_year(target: Path, path: Path) -> None:
    """Each day every count differs, 1% of results are others, and ten checks have other thresholds."""
    from msgspec.structs import replace

    from dq.config.settings import Settings
    from dq.dbt.artifacts import read_run
    from dq.history import database
    from dq.history.recordings import definitions_of, recordings
    from dq.history.store import Store
    from dq.model.records import RESULTS, Invocation

    run = read_run(target, Settings())
    (today,) = recordings(run, definitions_of(run), set())
    chance = random.Random(0)
    definitions = [each for each, _ in today.checks]
    with database.writing(path) as connection:
        store = Store(connection)
        for back in range(1, DAYS + 1):
            for place in chance.sample(range(len(definitions)), 10):
                definitions[place] = replace(definitions[place], id=f"{today.checks[place][0].id}{back}")
            outcomes = [
                each
                and replace(
                    each,
                    result=chance.choice(RESULTS) if chance.random() < 0.01 else each.result,
                    rows_scanned=each.rows_scanned and chance.randrange(10**6),
                )
                for _, each in today.checks
            ]
            invocation = Invocation(f"day-{back}", today.invocation.at - timedelta(days=back), "test")
            store.add(
                replace(today, invocation=invocation, checks=list(zip(definitions, outcomes, strict=True)))
            )


def run(folder: Path) -> bool:
    subprocess.run([PROGRAMS / "dq", "demo", "--dir", folder / "demo"], check=True, capture_output=True)
    held = []
    for tests in (5_000, 20_000):
        target, year = folder / str(tests), folder / f"{tests}.sqlite"
        # In processes of their own: a child's peak memory starts from its parent's.
        module = [sys.executable, "-m"]
        subprocess.run(
            [*module, "benchmarks.artifacts", folder / "demo/target", target, str(tests)], check=True
        )
        subprocess.run([*module, "benchmarks.history", target, year], check=True)
        flags: list[str | Path] = ["--target-path", target, "--history-path", target, "--format", "json"]
        costs = race(
            {
                "json.load": [
                    sys.executable,
                    "-c",
                    LOAD,
                    target / "manifest.json",
                    target / "run_results.json",
                ],
                "dq score": [PROGRAMS / "dq", "score", *flags],
                "dq history": [PROGRAMS / "dq", "history", *flags],
            },
            rounds=7,
            # So that each round records its run.
            before=partial(shutil.copy, year, target / "history.sqlite"),
        )
        print(f"{tests:,} checks, {DAYS} runs, {year.stat().st_size / 1e6:.0f} MB")
        for name, cost in costs.items():
            print(f"  {name:11}{cost.seconds:6.2f} s {cost.megabytes:4.0f} MB")
        dq, load = costs["dq score"], costs["json.load"]
        held.append(verdict("  time against json.load", dq.seconds / load.seconds, 1.5))
        held.append(verdict("  memory against json.load", dq.megabytes / load.megabytes, 1))
    return all(held)


if __name__ == "__main__":
    write_year(Path(sys.argv[1]), Path(sys.argv[2]))
