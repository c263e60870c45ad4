"""Runs the benchmarks that are named, or all. Exits 1 unless every target was measured and holds."""

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from benchmarks import (
    checks,
    deep_packages,
    dictionaries,
    history,
    monitors,
    parity,
    profile,
    report,
    run,
    score,
    stability,
    suggestions,
    suspects,
    synthea,
)
from benchmarks.incidents import accuracy, speed
from benchmarks.requests import accuracy as request_accuracy
from benchmarks.sentences import accuracy as sentence_accuracy
from benchmarks.verdicts import TargetVerdict, not_measured
from harness.warehouses import Unavailable

Benchmark = Callable[[Path], Iterable[TargetVerdict]]

BENCHMARKS: dict[str, Benchmark] = {
    "run": run.measure,
    "run-scale": run.measure_scaling,
    "synthea": synthea.measure,
    "latency": synthea.measure_with_latency,
    "deep-packages": deep_packages.measure,
    "parity": parity.measure,
    "score": score.measure,
    "incidents": accuracy.measure,
    "incidents-speed": speed.measure,
    "history": history.measure,
    "report": report.measure,
    "hook": checks.measure_hook,
    "monitors": monitors.measure,
    "stability": stability.measure,
    "checks": checks.measure_built_in_checks,
    "all-checks": checks.measure_all_checks,
    "suspects": suspects.measure,
    "dictionaries": dictionaries.measure,
    "sentences": sentence_accuracy.measure,
    "requests": request_accuracy.measure,
    "profile": profile.measure,
    "suggestions": suggestions.measure,
    "suggestions-synthea": suggestions.measure_on_synthea,
}


def run_benchmark(benchmark: Benchmark) -> set[TargetVerdict]:
    """Run a benchmark in a temporary folder, and return its verdicts, of which there is at least one."""
    verdicts = set()
    with tempfile.TemporaryDirectory(prefix="dq-bench-") as folder:
        try:
            for verdict in benchmark(Path(folder)):
                verdicts.add(verdict)
        except Unavailable as error:
            verdicts.add(not_measured(f"a program is missing. {error}"))
    return verdicts or {not_measured("the benchmark compared no figure with a target.")}


def main(names: Sequence[str]) -> int:
    """Run the benchmarks with these names, or all if there are none, and return the exit code."""
    if unknown_names := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark is called {', '.join(unknown_names)}. Choose from {', '.join(BENCHMARKS)}.")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failures = []
    for name in names or BENCHMARKS:
        print(f"\n== {name}")
        verdicts = run_benchmark(BENCHMARKS[name])
        failures += sorted(f"{name}: {verdict.value}" for verdict in verdicts - {TargetVerdict.HOLDS})
    print("", *(failures or ["Every target holds."]), sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    os.environ["DO_NOT_TRACK"] = "1"
    # Let the warm-up round compile dq to bytecode, as installing it does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.exit(main(sys.argv[1:]))
