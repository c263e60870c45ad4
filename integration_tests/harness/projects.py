"""A dbt project in a temporary folder, and the real commands run on it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).resolve().parents[2]


def run_program(name, *arguments, cwd):
    environment = os.environ | {
        "DO_NOT_TRACK": "1",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "DBT_USE_COLORS": "false",
    }
    command = [Path(sys.executable).parent / name, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))

    def create(self, name, **more):
        self.write("dbt_project.yml", {"name": name, "profile": "tests", **more})
        return self

    def install_package(self):
        self.write("packages.yml", {"packages": [{"local": str(REPOSITORY)}]})
        self.dbt("deps")

    def connect(self, output):
        outputs = {"tests": {"threads": 4, **output}}
        self.write("profiles.yml", {"tests": {"target": "tests", "outputs": outputs}})

    def dbt(self, *arguments, exits=(0,)):
        done = run_program("dbt", *arguments, cwd=self.folder)
        assert done.returncode in exits, (done.stdout + done.stderr)[-6000:]
        return done

    def dq(self, *arguments):
        return run_program("dq", *arguments, cwd=self.folder)

    def score(self, *arguments):
        done = self.dq("score", "--format", "json", *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout, parse_constant=_not_strict)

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
