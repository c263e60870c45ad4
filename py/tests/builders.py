"""Small artifacts in dbt's shape, and `dq score` run on them in this process."""

import json
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from dq.cli import main


def metadata(schema, **more):
    return {
        "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json",
        "dbt_version": "1.11.0",
        "generated_at": "2026-01-10T12:00:00.000000Z",
        "invocation_id": "run-1",
        **more,
    }


def days_ago(days, hour=0):
    return datetime.now(UTC).replace(hour=hour, minute=0, second=0, microsecond=0) - timedelta(days=days)


def dq(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def measurement(**fields):
    comment = {"format": 1, "unit": "rows", "limits": [], "counts_rows": True, **fields}
    return f"\n/* dq:{json.dumps(comment)} */\nselect 1"


class Artifacts:
    def __init__(self, folder):
        self.folder = folder
        self.target = folder / "target"
        self.manifest = {
            "metadata": metadata("manifest/v12", project_name="shop"),
            "nodes": {},
            "sources": {},
        }
        self.run_results = {"metadata": metadata("run-results/v6"), "results": [], "args": {"which": "test"}}
        self.sources = None

    def model(self, name, parents=(), kind="model", package="shop", **more):
        key = f"{kind}.{package}.{name}" + (f".v{more['version']}" if "version" in more else "")
        self.manifest["nodes"][key] = {
            "name": name,
            "resource_type": kind,
            "package_name": package,
            "fqn": [package, name],
            "original_file_path": f"models/{name}.sql",
            "depends_on": {"nodes": list(parents)},
            **more,
        }
        return key

    def source(self, name, **more):
        key = f"source.shop.raw.{name}"
        node = {"name": name, "source_name": "raw", "resource_type": "source", "package_name": "shop"}
        self.manifest["sources"][key] = node | {"original_file_path": "models/sources.yml", **more}
        return key

    def exposure(self, name, *parents):
        node = {"name": name, "depends_on": {"nodes": parents}}
        self.manifest.setdefault("exposures", {})[f"exposure.shop.{name}"] = node

    def test(
        self, on, status="pass", macro="dbt.not_null", name=None, meta=None, kwargs=None, result=None, **more
    ):
        """`on` is the attached node, or a list of the nodes that the test depends on."""
        name = name or f"check_{len(self.manifest['nodes'])}"
        key = f"test.shop.{name}.abc123"
        node = {
            "name": name,
            "resource_type": "test",
            "package_name": "shop",
            "original_file_path": "models/schema.yml",
            "config": {"meta": meta or {}, "warn_if": "!= 0", "error_if": "!= 0"} | more.pop("config", {}),
            "depends_on": {"nodes": on if isinstance(on, list) else [on], "macros": []},
        }
        if macro:
            package, test = macro.split(".")
            namespace = None if package in ("dbt", "shop") else package
            node["test_metadata"] = {"name": test, "namespace": namespace, "kwargs": kwargs or {}}
            node["depends_on"]["macros"] = ["macro.dbt.get_where_subquery", f"macro.{package}.test_{test}"]
            node["attached_node"] = on if isinstance(on, str) else None
        self.manifest["nodes"][key] = node | more
        if status:
            self.result(key, status, **(result or {}))
        return key

    def result(self, key, status, **more):
        failures = 3 if status in ("fail", "warn") else 0
        self.run_results["results"].append({"unique_id": key, "status": status, "failures": failures, **more})

    def new_run(self, at, name=None):
        """Starts another invocation, with no results yet."""
        self.run_results["results"] = []
        for artifact in (self.manifest, self.run_results):
            artifact["metadata"] |= {
                "generated_at": at.isoformat(),
                "invocation_id": name or f"run-{at:%Y%m%d-%H%M%S-%f}",
            }

    def log(self, command, *messages, invocation=None, target="dev", finished=True):
        """Adds an invocation to dbt's log. By default it is that of the artifacts."""
        invocation = invocation or self.run_results["metadata"]["invocation_id"]
        lines = ["Running with dbt=1.11.0", "Encountered an error:\nCompilation Error"]
        if finished:
            lines[1:] = [f"Concurrency: 1 threads (target='{target}')", *messages, "Done. PASS=1 WARN=0"]
        lines.append(f"Command `dbt {command}` failed at 12:00:00.000000 after 1.00 seconds")
        (self.folder / "logs").mkdir(exist_ok=True)
        with (self.folder / "logs/dbt.log").open("a") as file:
            file.write(f"\n\n{'=' * 30} 12:00:00.000000 | {invocation} {'=' * 30}\n")
            file.writelines(f"12:00:00.000000 [info ] [MainThread]: {line}\n" for line in lines)

    def gate(self, *arguments):
        """Returns the conditions that the gate fails on, with the history."""
        self.write()
        done = dq("gate", "--project-dir", self.folder, "--format", "json", *arguments)
        assert done.exit_code in (0, 1), done.stderr
        self.verdict = json.loads(done.stdout)
        assert self.verdict["passed"] == (done.exit_code == 0)
        return [breach["condition"] for breach in self.verdict["breaches"]]

    def history(self, *arguments):
        done = dq("history", "--project-dir", self.folder, "--format", "json", *arguments)
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout)

    def write(self):
        self.target.mkdir(exist_ok=True)
        for name in ("manifest", "run_results", "sources"):
            if content := getattr(self, name):
                (self.target / f"{name}.json").write_text(json.dumps(content))

    def run(self, *arguments):
        return dq("score", "--project-dir", self.folder, *arguments)

    def text(self, *arguments):
        self.write()
        done = self.run(*arguments)
        assert done.exit_code == 0, done.stderr
        return done.stdout

    def card(self, *arguments):
        return json.loads(self.text("--format", "json", *arguments))

    def check(self):
        (only,) = self.card()["checks"]
        return only

    def refusal(self, *arguments, write=True):
        if write:
            self.write()
        done = self.run(*arguments)
        assert (done.exit_code, done.stdout) == (2, "")
        assert done.stderr.count("\n") == 1
        return done.stderr
