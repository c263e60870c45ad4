"""Writes what `dbt build` would leave of the large project, from the nodes that dbt wrote for the demo."""

import hashlib
import json
import sys
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks.artifacts import TESTS_PER_MODEL, artifact_paths, link_nodes
from benchmarks.incidents.large_project import Column, Model, invent_models, relation, source_table

ISSUE_COUNT = 500
# The tests of a model's first columns, by the column's position. The rest are not_null on other columns.
FIRST_TESTS = ((0, "unique"), (0, "not_null"), (1, "relationships"), (1, "not_null"), (2, "accepted_values"))
TEST_SQL = {
    "not_null": "select {column}\nfrom {table}\nwhere {column} is null",
    "unique": "select {column} as unique_field, count(*) as n_records\nfrom {table}\n"
    "where {column} is not null\ngroup by {column}\nhaving count(*) > 1",
    "accepted_values": "select {column} as value_field, count(*) as n_records\nfrom {table}\n"
    "group by {column}\nhaving {column} not in ('open', 'closed')",
    "relationships": "select child.{column}\nfrom {table} as child\nleft join {parent_table} as parent\n"
    "on child.{column} = parent.{field}\nwhere child.{column} is not null and parent.{field} is null",
}

Node = dict[str, Any]


class GenericTest(NamedTuple):
    model: Model
    column: Column
    kind: str
    # The model that a relationships test refers to.
    parent: Model

    @property
    def name(self) -> str:
        return f"{self.kind}_{self.model.name}_{self.column.name}"

    @property
    def id(self) -> str:
        return f"test.shop.{self.name}.0123456789"


def write_runs(demo_target: Path, folder: Path) -> None:
    """Write a project folder for each run: "earlier" and "clean" pass, "scattered" and "spread" do not."""
    manifest, run_results = (json.loads(path.read_text()) for path in artifact_paths(demo_target))
    random = Random(0)
    models = invent_models(random)
    tests = list(_invent_tests(models, random))
    demo_tests = {
        node["test_metadata"]["name"]: node for node in manifest["nodes"].values() if "test_metadata" in node
    }
    demo_source = manifest["sources"]["source.shop.raw.products"]
    nodes = [_model_node(model, manifest["nodes"]["model.shop.customer_value"]) for model in models]
    nodes += [_test_node(test, demo_tests[test.kind]) for test in tests]
    sources = [_source_node(model, demo_source) for model in models if not model.parents]
    manifest |= {
        "nodes": {node["unique_id"]: node for node in nodes},
        "sources": {source["unique_id"]: source for source in sources},
        **{section: {} for section in ("exposures", "metrics", "semantic_models")},
    }
    link_nodes(manifest)
    run_results["args"] |= {"which": "build", "invocation_command": "dbt build"}
    now = datetime.now(UTC)
    _write_run(folder / "earlier", manifest, run_results, now - timedelta(hours=1), [])
    _write_run(folder / "clean", manifest, run_results, now, [])
    _write_run(folder / "scattered", manifest, run_results, now, random.sample(tests, ISSUE_COUNT))
    _write_run(folder / "spread", manifest, run_results, now, _tests_of_widest_faults(tests))


def _invent_tests(models: Sequence[Model], random: Random) -> Iterator[GenericTest]:
    staging_models = [model for model in models if not model.parents]
    # A key refers to the same model wherever it is passed on to.
    parents_by_origin = {model.columns[1].origin: random.choice(staging_models) for model in staging_models}
    for model in models:
        parent = parents_by_origin[model.columns[1].origin]
        for position, kind in FIRST_TESTS:
            yield GenericTest(model, model.columns[position], kind, parent)
        for column in random.sample(model.columns[2:], TESTS_PER_MODEL - len(FIRST_TESTS)):
            yield GenericTest(model, column, "not_null", parent)


def _tests_of_widest_faults(tests: Sequence[GenericTest]) -> list[GenericTest]:
    """Return the tests that fail after a few faults of different kinds in the columns of staging models."""
    tests_by_fault = defaultdict(list)
    for test in tests:
        if test.column.origin:
            tests_by_fault[test.column.origin, test.kind].append(test)
    widest_first = sorted(tests_by_fault.values(), key=len, reverse=True)
    failed_tests: list[GenericTest] = []
    for kind in TEST_SQL:
        # The limit leaves the most upstream tests, as the models are in order.
        failed_tests += next(group for group in widest_first if group[0].kind == kind)[
            : ISSUE_COUNT // len(TEST_SQL)
        ]
    assert len(failed_tests) == ISSUE_COUNT
    return failed_tests


def _source_node(model: Model, demo_node: Node) -> Node:
    name = source_table(model)
    return demo_node | {
        "unique_id": f"source.shop.raw.{name}",
        "name": name,
        "identifier": name,
        "schema": "main",
        "fqn": ["shop", "raw", name],
        "relation_name": relation(name),
        "columns": {},
    }


def _model_node(model: Model, demo_node: Node) -> Node:
    parent_ids = [f"model.shop.{parent}" for parent in model.parents]
    demo_column = next(iter(demo_node["columns"].values()))
    return demo_node | {
        **_names(model.name, model.sql),
        "unique_id": f"model.shop.{model.name}",
        "original_file_path": f"models/{model.name}.sql",
        "compiled_path": f"target/compiled/shop/models/{model.name}.sql",
        "relation_name": relation(model.name),
        "raw_code": model.sql,
        "checksum": {"name": "sha256", "checksum": hashlib.sha256(model.sql.encode()).hexdigest()},
        # Projects seldom describe every column.
        "columns": {column.name: demo_column | {"name": column.name} for column in model.columns[:8]},
        "refs": list(map(_ref, model.parents)),
        "sources": [] if model.parents else [["raw", source_table(model)]],
        "depends_on": {"macros": [], "nodes": parent_ids or [f"source.shop.raw.{source_table(model)}"]},
    }


def _test_node(test: GenericTest, demo_node: Node) -> Node:
    model_name, field = test.model.name, test.parent.columns[0].name
    arguments: dict[str, Any] = {
        "column_name": test.column.name,
        "model": f"{{{{ get_where_subquery(ref('{model_name}')) }}}}",
    }
    read_names = [model_name]
    if test.kind == "relationships":
        arguments |= {"to": f"ref('{test.parent.name}')", "field": field}
        read_names = list(dict.fromkeys([test.parent.name, model_name]))
    elif test.kind == "accepted_values":
        arguments["values"] = ["open", "closed"]
    sql = TEST_SQL[test.kind].format(
        table=relation(model_name),
        column=test.column.name,
        parent_table=relation(test.parent.name),
        field=field,
    )
    return demo_node | {
        **_names(test.name, sql),
        "unique_id": test.id,
        "column_name": test.column.name,
        "attached_node": f"model.shop.{model_name}",
        "file_key_name": f"models.{model_name}",
        # A failure at this severity skips nothing, so every model is built and every test runs.
        "config": demo_node["config"] | {"severity": "warn"},
        "test_metadata": demo_node["test_metadata"] | {"kwargs": arguments},
        "refs": list(map(_ref, read_names)),
        "sources": [],
        "depends_on": demo_node["depends_on"] | {"nodes": [f"model.shop.{name}" for name in read_names]},
    }


def _names(name: str, sql: str) -> Node:
    """Return the fields that a compiled model and a compiled test have in common."""
    return {
        "name": name,
        "alias": name,
        "path": f"{name}.sql",
        "fqn": ["shop", name],
        "compiled": True,
        "compiled_code": sql,
    }


def _ref(name: str) -> Node:
    return {"name": name, "package": None, "version": None}


def _write_run(
    folder: Path,
    manifest: Node,
    run_results: Mapping[str, Any],
    at: datetime,
    failed_tests: Sequence[GenericTest],
) -> None:
    moment = f"{at:%Y-%m-%dT%H:%M:%S.%fZ}"
    invocation = {"invocation_id": str(uuid.uuid4()), "generated_at": moment, "invocation_started_at": moment}
    timing = [{"name": step, "started_at": moment, "completed_at": moment} for step in ("compile", "execute")]
    demo_result = next(result for result in run_results["results"] if result["status"] == "pass")
    failed_ids = {test.id for test in failed_tests}
    (folder / "target/compiled/shop/models").mkdir(parents=True)
    results = []
    for node_id, node in manifest["nodes"].items():
        result = demo_result | {key: node[key] for key in ("unique_id", "compiled_code", "relation_name")}
        if node["resource_type"] == "model":
            result |= {"status": "success", "failures": None, "message": "OK"}
            (folder / node["compiled_path"]).write_text(node["compiled_code"])
        elif node_id in failed_ids:
            result |= {
                "status": "warn",
                "failures": 12,
                "message": "Got 12 results, configured to warn if != 0",
            }
        results.append(result | {"timing": timing})
    (folder / "dbt_project.yml").write_text("name: shop\n")
    documents = (manifest, {**run_results, "results": results})
    for path, document in zip(artifact_paths(folder / "target"), documents, strict=True):
        path.write_text(json.dumps(document | {"metadata": document["metadata"] | invocation}))


if __name__ == "__main__":
    write_runs(Path(sys.argv[1]), Path(sys.argv[2]))
