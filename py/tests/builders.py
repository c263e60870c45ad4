"""Builders for small artifacts in dbt's shape, and helpers that run dq's commands on them in process."""

import json
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from dq.cli import main


def metadata(schema, **fields):
    """Return the metadata of an artifact with a schema such as manifest/v12."""
    return {
        "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json",
        "dbt_version": "1.11.0",
        "generated_at": "2026-01-10T12:00:00.000000Z",
        "invocation_id": "run-1",
        **fields,
    }


def days_ago(days, hour=0):
    return datetime.now(UTC).replace(hour=hour, minute=0, second=0, microsecond=0) - timedelta(days=days)


def dq(*arguments, **options):
    """Run the dq command in this process, and return click's result."""
    finished = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    # A crash exits 2, as bad input does, so the exit code alone would not show it.
    assert "bug in dq" not in finished.stderr, finished.stderr
    return finished


def measurement(**fields):
    """Return the compiled SQL of one of dq's checks, with these fields in its measurement."""
    content = {"format": 1, "unit": "rows", "limits": [], "counts_rows": True, **fields}
    return f"\n/* dq:{json.dumps(content)} */\nselect 1"


class Artifacts:
    """The artifacts of a dbt project named "shop". The methods that add a node return its id."""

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

    def model(self, name, parents=(), kind="model", package="shop", **fields):
        """Add a model, or another `kind` of node. `fields` go into its entry in the manifest."""
        node_id = f"{kind}.{package}.{name}" + (f".v{fields['version']}" if "version" in fields else "")
        self.manifest["nodes"][node_id] = {
            "name": name,
            "resource_type": kind,
            "package_name": package,
            "fqn": [package, name],
            "original_file_path": f"models/{name}.sql",
            "depends_on": {"nodes": list(parents)},
            **fields,
        }
        return node_id

    def source(self, name, **fields):
        node_id = f"source.shop.raw.{name}"
        node = {"name": name, "source_name": "raw", "resource_type": "source", "package_name": "shop"}
        self.manifest["sources"][node_id] = node | {"original_file_path": "models/sources.yml", **fields}
        return node_id

    def exposure(self, name, *parents):
        node = {"name": name, "depends_on": {"nodes": parents}}
        self.manifest.setdefault("exposures", {})[f"exposure.shop.{name}"] = node

    def test(
        self,
        on,
        status="pass",
        macro="dbt.not_null",
        name=None,
        meta=None,
        kwargs=None,
        result=None,
        **fields,
    ):
        """Add a test, and its result unless `status` is None. With no `macro`, it is a singular test.

        `on` is the id of the attached node, or a list of the ids that the test depends on.
        """
        name = name or f"check_{len(self.manifest['nodes'])}"
        node_id = f"test.shop.{name}.abc123"
        node = {
            "name": name,
            "resource_type": "test",
            "package_name": "shop",
            "original_file_path": "models/schema.yml",
            "config": {"meta": meta or {}, "warn_if": "!= 0", "error_if": "!= 0"} | fields.pop("config", {}),
            "depends_on": {"nodes": on if isinstance(on, list) else [on], "macros": []},
        }
        if macro:
            package, test = macro.split(".")
            namespace = None if package in ("dbt", "shop") else package
            node["test_metadata"] = {"name": test, "namespace": namespace, "kwargs": kwargs or {}}
            node["depends_on"]["macros"] = ["macro.dbt.get_where_subquery", f"macro.{package}.test_{test}"]
            node["attached_node"] = on if isinstance(on, str) else None
        self.manifest["nodes"][node_id] = node | fields
        if status:
            self.result(node_id, status, **(result or {}))
        return node_id

    def result(self, node_id, status, **fields):
        """Add a node's result to run_results.json."""
        failures = 3 if status in ("fail", "warn") else 0
        self.run_results["results"].append(
            {"unique_id": node_id, "status": status, "failures": failures, **fields}
        )

    def new_run(self, at, name=None):
        """Start another invocation, with no results yet."""
        self.run_results["results"] = []
        for artifact in (self.manifest, self.run_results):
            artifact["metadata"] |= {
                "generated_at": at.isoformat(),
                "invocation_id": name or f"run-{at:%Y%m%d-%H%M%S-%f}",
            }

    def log(self, command, *messages, invocation=None, target="dev", finished=True):
        """Add an invocation to dbt's log. Its id defaults to the one in run_results.json."""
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
        """Run `dq gate`, keep its output in `self.verdict`, and return the conditions that it failed on."""
        self.write()
        response = dq("gate", "--project-dir", self.folder, "--format", "json", *arguments)
        assert response.exit_code in (0, 1), response.stderr
        self.verdict = json.loads(response.stdout)
        assert self.verdict["passed"] == (response.exit_code == 0)
        return [breach["condition"] for breach in self.verdict["breaches"]]

    def history(self, *arguments):
        """Return the JSON output of `dq history`."""
        response = dq("history", "--project-dir", self.folder, "--format", "json", *arguments)
        assert response.exit_code == 0, response.stderr
        return json.loads(response.stdout)

    def write(self):
        self.target.mkdir(exist_ok=True)
        for name in ("manifest", "run_results", "sources"):
            if content := getattr(self, name):
                (self.target / f"{name}.json").write_text(json.dumps(content))

    def run(self, *arguments):
        """Run `dq score` on the files as they are, without writing the artifacts."""
        return dq("score", "--project-dir", self.folder, *arguments)

    def text(self, *arguments):
        """Write the artifacts, and return the output of `dq score`, which must succeed."""
        self.write()
        response = self.run(*arguments)
        assert response.exit_code == 0, response.stderr
        return response.stdout

    def card(self, *arguments):
        """Write the artifacts, and return the JSON output of `dq score`."""
        return json.loads(self.text("--format", "json", *arguments))

    def check(self):
        """Return the scorecard's only check."""
        (check,) = self.card()["checks"]
        return check

    def refusal(self, *arguments, write=True):
        """Return the error of `dq score`, which must exit with 2 and print one line."""
        if write:
            self.write()
        response = self.run(*arguments)
        assert (response.exit_code, response.stdout) == (2, "")
        assert response.stderr.count("\n") == 1
        return response.stderr
