"""Timing whole processes side by side."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _once(command: Sequence[str | Path], exits: Sequence[int]) -> Cost:
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in exits:
            errors.seek(0)
            raise SystemExit(f"{errors.read()}{command} exited with {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def race(
    commands: Mapping[str, Sequence[str | Path]],
    rounds: int,
    exits: Sequence[int] = (0,),
    before: Callable[[], object] = lambda: None,
) -> dict[str, Cost]:
    """Medians after a warm-up. The commands take turns, so that a busy spell hits them all."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        before()
        for name, command in commands.items():
            costs[name].append(_once(command, exits))
    return {
        name: Cost(*map(statistics.median, zip(*found[1:], strict=True))) for name, found in costs.items()
    }


def verdict(name: str, ratio: float, target: float) -> bool:
    print(f"{name}: {ratio:.2f} (target: at most {target:g}) {'holds' if ratio <= target else 'MISSED'}")
    return ratio <= target
