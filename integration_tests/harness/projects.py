"""A dbt project in a temporary folder, and the real commands run on it."""

import atexit
import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import yaml
from click.testing import CliRunner

REPOSITORY = Path(__file__).resolve().parents[2]
QUIET = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_USE_COLORS": "false"}


# Importing dbt takes over a second, so each command is forked from a process that has done that.
_FORKED = get_context("forkserver")
_FORKED.set_forkserver_preload([__name__, "dbt.cli.main", "dbt.task.build", "dbt.task.deps"])


def _run_here(name, arguments, cwd):
    os.chdir(cwd)
    # dbt records it in run_results.json.
    sys.argv = [name, *arguments]
    os.environ.update(QUIET)
    main = import_module("dq.cli").main if name == "dq" else import_module("dbt.cli.main").cli
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)


def _run_and_end(name, arguments, cwd, environment):
    os.environ.clear()
    os.environ.update(environment)
    try:
        return _run_here(name, arguments, cwd)
    finally:
        # A forked process skips these, and dbt-duckdb closes its file in one.
        atexit._run_exitfuncs()


class Project:
    def __init__(self, folder):
        self.folder = folder
        self._worker = None

    @contextmanager
    def one_process(self):
        """Saves starting dbt and Spark for each command. Meanwhile only these can reach the warehouse."""
        with ProcessPoolExecutor(1, get_context("spawn")) as self._worker:
            try:
                yield self
            finally:
                self._worker = None

    def _run(self, name, arguments):
        arguments = list(map(str, arguments))
        if self._worker:
            return self._worker.submit(_run_here, name, arguments, self.folder).result()
        with ProcessPoolExecutor(1, _FORKED) as fork:
            return fork.submit(_run_and_end, name, arguments, self.folder, dict(os.environ)).result()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))

    def create(self, name, history=False, **more):
        if history:
            more["vars"] = {"dq_history": True, **more.get("vars", {})}
        self.write("dbt_project.yml", {"name": name, "profile": "tests", **more})
        return self

    def install_package(self):
        self.write("packages.yml", {"packages": [{"local": str(REPOSITORY)}]})
        self.dbt("deps")

    def connect(self, output):
        outputs = {"tests": {"threads": 4, **output}}
        self.write("profiles.yml", {"tests": {"target": "tests", "outputs": outputs}})

    def dbt(self, *arguments, exits=(0,)):
        done = self._run("dbt", arguments)
        assert done.returncode in exits, (done.stdout + done.stderr)[-6000:]
        return done

    def dq(self, *arguments):
        return self._run("dq", arguments)

    def json(self, *arguments, exits=(0,)):
        done = self.dq(*arguments, "--format", "json")
        assert done.returncode in exits, done.stderr + done.stdout[:3000]
        return json.loads(done.stdout, parse_constant=_not_strict)

    def score(self, *arguments):
        return self.json("score", *arguments)

    def files(self):
        """The user's YAML, by path."""
        found = (
            each for part in ("*.yml", "models/**/*.yml", "seeds/*.yml") for each in self.folder.glob(part)
        )
        return {
            each.relative_to(self.folder).as_posix(): each.read_bytes()
            for each in found
            if each.name[0] != "."
        }

    def results(self):
        """dbt's own results for tests, by name."""
        content = json.loads((self.folder / "target/run_results.json").read_text())
        return {
            each["unique_id"].split(".")[2]: each
            for each in content["results"]
            if each["unique_id"].startswith("test.")
        }


def _not_strict(word):
    raise AssertionError(f"{word} is not JSON")
