"""Times `dq score --format json` against a process that only loads the same two artifacts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.artifacts import artifact_paths, build_demo_target, json_load_command, write_artifacts
from benchmarks.timing import BIN_FOLDER, Command, time_commands
from benchmarks.verdicts import TargetVerdict, at_most


def measure(folder: Path) -> Iterator[TargetVerdict]:
    demo_target = build_demo_target(folder)
    costs = {}
    print(f"{'tests':>7} {'artifacts':>10} {'json.load':>18} {'dq score':>18}")
    for test_count in (1_000, 2_000, 20_000):
        target = folder / str(test_count)
        write_artifacts(demo_target, target, test_count)
        flags: Command = ["--target-path", target, "--history-path", target, "--format", "json"]
        costs[test_count] = time_commands(
            {"json.load": json_load_command(target), "dq score": [BIN_FOLDER / "dq", "score", *flags]},
            rounds=7,
            # Without a history, each round records the run and all of its checks for the first time.
            before_round=partial((target / "history.sqlite").unlink, missing_ok=True),
        )
        megabytes = sum(path.stat().st_size for path in artifact_paths(target)) / 1e6
        cells = (f"{cost.seconds:8.2f} s {cost.megabytes:4.0f} MB" for cost in costs[test_count].values())
        print(f"{test_count:7,} {megabytes:7.0f} MB", *cells)
    score, baseline = costs[20_000]["dq score"], costs[20_000]["json.load"]
    yield at_most("time against json.load, 20,000 tests", score.seconds / baseline.seconds, 1.5)
    yield at_most("memory against json.load, 20,000 tests", score.megabytes / baseline.megabytes, 1)
    yield at_most("time of 20,000 tests against 2,000", score.seconds / costs[2_000]["dq score"].seconds, 10)
