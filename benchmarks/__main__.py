import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    checks,
    dictionaries,
    history,
    profile,
    report,
    run,
    score,
    stability,
    suggestions,
    suspects,
)

BENCHMARKS = {
    "run": run.run,
    "run-scale": run.scale,
    "score": score.run,
    "history": history.run,
    "report": report.run,
    "hook": checks.hook,
    "stability": stability.run,
    "checks": checks.against_built_in,
    "all-checks": checks.against_plain,
    "suspects": suspects.run,
    "dictionaries": dictionaries.run,
    "profile": profile.run,
    "suggestions": suggestions.run,
}

names = sys.argv[1:] or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
os.environ["DO_NOT_TRACK"] = "1"
# The warm-up compiles dq, as installing it does.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
held = []
for name in names:
    print(f"\n== {name}")
    with tempfile.TemporaryDirectory(prefix="dq-bench-") as folder:
        held.append(BENCHMARKS[name](Path(folder)))
sys.exit(0 if all(held) else 1)
