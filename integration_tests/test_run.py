"""`dq run` gives what `dbt test` gives, with fewer scans."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name

import jsonschema
import pytest

from dq.dbt.compat.shortcuts import SHORTCUTS, running_quickly
from harness.case import Table
from harness.parity import create_project, verdicts
from harness.projects import QUIET, Project

SEEDS = [int(seed) for seed in os.environ.get("DQ_SEEDS", "1").split(",")]
COLUMNS = {"id": "integer", "kind": "text", "amount": "decimal(6,2)"}


def random_table(rng):
    cells = ([None, *range(12)], [None, "", "a", "b", "B", "c"], [None, -1, 0, 2.5, 9])
    return Table(COLUMNS, [tuple(map(rng.choice, cells)) for _ in range(rng.choice([0, 5, 30, 30]))])


def random_test(rng, name):
    test, column, arguments = rng.choice(
        [
            ("not_null", rng.choice([*COLUMNS, "nowhere", "id + 1"]), {}),
            ("unique", rng.choice(list(COLUMNS)), {}),
            ("accepted_values", "kind", {"values": rng.sample(["a", "b", "c", "", "B"], 3)}),
            ("accepted_values", "amount", {"values": [0, 2.5], "quote": False}),
            ("accepted_values", "id", {"values": ["id"], "quote": False}),
            ("relationships", "id", {"to": "source('given', 't0')", "field": "id"}),
            ("dq.completeness", rng.choice(list(COLUMNS)), {"warning": "10%", "failure": "30%"}),
            ("dq.uniqueness", "id", {"warning": 2}),
            ("dq.range", "amount", {"min": "{{ var('low') }}", "failure": rng.randint(0, 6)}),
            ("dq.regex", "kind", {"pattern": rng.choice(["^[a-z]$", "^[a-z]$", "(broken"])}),
            ("dq.referential_integrity", "id", {"to": "ref('draft')", "field": "id"}),
            ("dq.row_count", "id", {"min": 3, "warn_min": 10}),
        ]
    )
    options = {
        "severity": ["warn", "error"],
        "warn_if": [">1", "= 0", "between 1 and 2"],
        "error_if": [">=3", "<> 2"],
        "limit": [0, 1, 2],
        "where": ["id > 3", "kind = 'a'", "1 = 0"],
    }
    config = {key: rng.choice(values) for key, values in options.items() if rng.random() < 0.25}
    return {test: {"name": name, "arguments": {"column_name": column, **arguments}, "config": config}}


# On DuckDB, test_checks.py and test_demo.py compare the two commands as well.
@pytest.mark.matrix("duckdb")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("engine", ["duckdb", "postgres", "spark"])
def test_parity_on_a_seeded_random_project(engine, seed, request, tmp_path):
    warehouse = request.getfixturevalue(engine)
    rng = random.Random(f"{engine}{seed}")
    schema = f"random{seed}"
    tests_per_asset = 12 if engine == "spark" else 50
    warehouse.load(schema, {f"t{index}": random_table(rng) for index in range(3)})
    assets = [
        {
            "name": name,
            "data_tests": [random_test(rng, f"{name}_{index}") for index in range(tests_per_asset)],
        }
        for name in ("t0", "t1", "t2", "draft")
    ]
    project = create_project(tmp_path, warehouse, schema, assets[:3], vars={"low": 0})
    project.write(
        "models/inner_draft.sql",
        "{{ config(materialized='ephemeral') }} select * from {{ source('given', 't1') }}",
    )
    project.write(
        "models/draft.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('inner_draft') }}"
    )
    project.write("models/draft.yml", {"models": assets[3:]})
    project.install_package()
    flag_sets = [[]] if engine == "spark" else [[], ["--warn-error", "--select", "source:given.t2", "draft"]]
    for flags in flag_sets:
        exit_code = project.dbt("test", *flags, exits=(0, 1)).returncode
        expected = verdicts(project.results())
        assert project.dq("run", *flags).returncode == exit_code
        results = project.results()
        assert verdicts(results) == expected
        # Only a test that dbt itself ran has a response from the adapter.
        answered_by_dq = [
            name
            for name, result in results.items()
            if result["status"] != "error" and not result["adapter_response"]
        ]
        assert len(answered_by_dq) > len(results) / 2


def test_every_selected_test_runs_and_each_hook_once(duckdb, tmp_path):
    duckdb.load(
        "mixed", {"t": Table(COLUMNS, [(1, "a", 1), (1, None, 2)]), "calls": Table({"hook": "text"}, [])}
    )
    stored = {"not_null": {"name": "stored", "config": {"store_failures": True}}}
    tests = ["not_null", "unique", stored, {"dq.completeness": {"name": "ours"}}]
    hooks = {
        f"on-run-{moment}": f"insert into mixed.calls values ('{moment}')" for moment in ("start", "end")
    }
    project = create_project(
        tmp_path,
        duckdb,
        "mixed",
        [{"name": "t", "columns": [{"name": "kind", "data_tests": tests}]}],
        history=True,
        **hooks,
    )
    project.write(
        "macros/own.sql", "{% macro duckdb__test_unique(model, column_name) %} select 1 {% endmacro %}"
    )
    project.write("tests/singular.sql", "select 1 where false")
    project.write("models/one.sql", "select 1 as x")
    project.write(
        "models/one.yml",
        {"unit_tests": [{"name": "unit", "model": "one", "given": [], "expect": {"rows": [{"x": 2}]}}]},
    )
    project.install_package()
    project.dbt("run")
    duckdb.run("delete from mixed.calls")

    results_before = (tmp_path / "target/run_results.json").read_bytes()
    plan = project.json("run", "--explain")
    tests_by_statement = sorted(len(statement["tests"]) for statement in plan["statements"])
    # not_null and dq's check share a scan. The project's own form of unique and the singular test do not.
    assert tests_by_statement == [1, 1, 2]
    reasons = {"a unit test", "it stores its failures"}
    assert {test["reason"] for test in plan["by_dbt"]} == reasons
    assert (tmp_path / "target/run_results.json").read_bytes() == results_before

    completed = project.dq("run")
    assert completed.returncode == 1 and "FAIL  unit: " in completed.stderr and "score" in completed.stdout
    assert "This run: 6 tests (5 fail, 1 pass)." in completed.stderr
    statuses = Counter(result["status"] for result in project.results().values())
    assert statuses == {"fail": 4, "pass": 1}
    calls, runs, results = duckdb.run(
        "select hook from mixed.calls",
        *(f"select count(*) from mixed.dq_{log}_log" for log in ("run", "result")),
    )
    assert (calls, runs, results) == ([("start",), ("end",)], [(1,)], [(6,)])

    from dbt.artifacts.schemas.run import RunResultsArtifact

    jsonschema.validate(
        json.loads((tmp_path / "target/run_results.json").read_text()), RunResultsArtifact.json_schema()
    )
    duckdb.run("update mixed.t set kind = 'b' where kind is null")
    assert "PASS" in project.dbt("retry", exits=[1]).stdout
    assert Counter(result["status"] for result in project.results().values()) == {"pass": 3, "fail": 1}


def test_a_project_without_the_package_and_an_unknown_dbt(duckdb, tmp_path):
    duckdb.load("plain", {"t": Table(COLUMNS, [(1, "a", 1)])})
    project = create_project(
        tmp_path,
        duckdb,
        "plain",
        [{"name": "t", "columns": [{"name": "id", "data_tests": ["not_null"]}]}],
    )

    def graph_summary():
        return json.loads((tmp_path / "target/graph_summary.json").read_text())["linked"]

    project.dbt("test")
    by_dbt = graph_summary()
    assert project.json("run")["project"]["score"] == 100 and graph_summary() == by_dbt
    assert [result["adapter_response"] for result in project.results().values()] == [{}]

    code = (
        "import dq.cli, dq.dbt.compat.internals as internals;"
        "internals.TESTED_DBT_VERSIONS = ('0.1',); dq.cli.main(['run'])"
    )
    completed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | QUIET, capture_output=True, text=True
    )
    assert completed.returncode == 0
    assert "Every test goes to `dbt test`" in completed.stderr
    assert "score 100" in completed.stdout
    assert all(result["adapter_response"] for result in project.results().values())
    assert project.dq("run", "--no-such-flag").returncode == 2


def test_from_another_folder_it_takes_the_profile_and_the_target_path_that_dbt_would(
    duckdb, tmp_path, monkeypatch
):
    duckdb.load("homely", {"t": Table(COLUMNS, [(None, "a", 1)])})
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["not_null"]}]}
    project = create_project(tmp_path / "project", duckdb, "homely", [table])
    Project(tmp_path / ".dbt").connect(duckdb.profile("homely"))
    project.connect({"type": "duckdb"})
    (tmp_path / "out").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    completed = Project(tmp_path).dq("run", "--project-dir", "project", "--target-path", "out")
    assert "1 test (1 fail)" in completed.stderr and (project.folder / "out/run_results.json").exists()


def test_the_log_file_and_the_recorded_command_are_those_of_dbt_test(duckdb, tmp_path, monkeypatch):
    duckdb.load("logged", {"t": Table(COLUMNS, [(1, "a", 1)])})
    columns = [{"name": name, "data_tests": ["not_null"]} for name in ("id", "absent")]
    project = create_project(tmp_path, duckdb, "logged", [{"name": "t", "columns": columns}])
    log = tmp_path / "logs/dbt.log"

    monkeypatch.setenv("DBT_DEBUG", "false")
    output = project.dq("run", "--threads", "2", "--error-messages").stderr
    assert "Running with dbt" not in output and 'column "absent" not found' in output
    expected = "when (id is null)", 'column "absent" not found', "PASS=1 WARN=0 ERROR=1"
    assert [text for text in expected if text not in log.read_text()] == []
    recorded = json.loads((tmp_path / "target/run_results.json").read_text())["args"]["invocation_command"]
    assert recorded.startswith("dbt test --threads 2 ")

    log.unlink()
    project.create("logged", flags={"log_level_file": "none"})
    assert project.dq("run").returncode == 1 and not log.exists()
    output = project.dq("run", "--log-level", "info", "--select", "nothing").stderr
    assert "Running with dbt" in output and output.count("does not match any") == 1


def test_the_counts_of_a_run_call_no_unjudged_check_a_pass(duckdb, tmp_path):
    duckdb.load("unjudged", {"t": Table(COLUMNS, [(1, "a", 1)])})
    tests = [
        {"dq.completeness": {"name": "judged"}},
        {"dq.completeness": {"name": "empty", "config": {"where": "id < 0"}}},
        {"dq.completeness": {"name": "measured", "arguments": {"evaluate": False}}},
    ]
    project = create_project(
        tmp_path, duckdb, "unjudged", [{"name": "t", "columns": [{"name": "id", "data_tests": tests}]}]
    )
    project.install_package()
    assert "This run: 3 tests (1 pass, 2 not checked: 1 had no rows)." in project.dq("run").stderr


def test_a_hook_finds_the_manifest_and_dbt_knows_where_the_artifacts_are(duckdb, tmp_path):
    duckdb.load("hooked", {"t": Table(COLUMNS, [(1, "a", 1)])})
    hook = {"on-run-start": "select count(*) from read_json('target/manifest.json')"}
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["not_null"]}]}
    create_project(tmp_path, duckdb, "hooked", [table], **hook)
    code = (
        "import atexit, dq.cli, dbt.cli;"
        "from dbt.utils.artifact_upload import PRODUCED_ARTIFACTS_PATHS as paths;"
        "atexit.register(lambda: print(*sorted(paths))); dq.cli.main(['run', '-o', 'card.txt'])"
    )
    completed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | QUIET, capture_output=True, text=True
    )
    assert completed.returncode == 0, completed.stderr
    paths = list(map(Path, completed.stdout.split()))
    assert all(path.exists() for path in paths)
    assert {"manifest.json", "run_results.json"} <= {path.name for path in paths}


def test_a_key_too_large_to_count_in_the_shared_scan_is_grouped(duckdb, tmp_path):
    duckdb.run("create schema large", "create view large.t as select i as id from range(20000000) r(i)")
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["dq.uniqueness", "not_null"]}]}
    project = create_project(tmp_path, duckdb, "large", [table])
    project.connect(duckdb.profile("large") | {"settings": {"memory_limit": "250MB", "threads": 2}})
    project.install_package()
    assert [len(statement["tests"]) for statement in project.json("run", "--explain")["statements"]] == [2]
    assert project.json("run")["project"]["results"]["passed"] == 2
    project.dbt("test")


def test_the_shortcuts_all_apply_and_leave_dbt_as_it_was():
    from dbt_common.behavior_flags import BehaviorFlagRendered

    def source():
        flag = BehaviorFlagRendered({"name": "a", "default": False, "description": "b"}, {})
        return flag._behavior_change_event.flag_source

    originals = {path: resolve_name(path) for path in SHORTCUTS}
    with running_quickly():
        assert {path: resolve_name(path) for path in SHORTCUTS} == SHORTCUTS
        assert source() == __name__
    assert {path: resolve_name(path) for path in SHORTCUTS} == originals
    assert source() == __name__


def test_a_new_process_writes_the_manifest_that_dbt_writes(duckdb, tmp_path):
    """Only a process that has not imported dbt yet takes the shortcuts for importing it."""
    duckdb.load("fresh", {"t": Table(COLUMNS, [(1, "a", 1)])})
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["unique"]}]}
    project = create_project(tmp_path, duckdb, "fresh", [table])
    project.write("models/one.sql", "select * from {{ source('given', 't') }}")

    def manifest():
        content = json.loads((tmp_path / "target/manifest.json").read_text())
        # dbt adds these to a test only if it runs the test itself.
        for node in content["nodes"].values():
            node.update(compiled_code=None, compiled_path=None, build_path=None)
            del node["depends_on"]["macros"]
        return content | {"metadata": None}

    project.dbt("build")
    project.dbt("build")
    by_dbt = manifest()
    command = [sys.executable, "-m", "dq", "build"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | QUIET, capture_output=True, check=True)
    assert manifest() == by_dbt


def test_a_faulty_project_gets_the_message_of_dbt(duckdb, tmp_path):
    project = create_project(tmp_path, duckdb, "faulty", [], **{"model-paths": 3})
    completed = project.dq("run")
    message = "3 is not valid under any of the given schemas"
    assert completed.returncode == 2 and message in completed.stderr
    assert message in project.dbt("test", exits=[2]).stdout


def count_statements(project):
    """Return how many statements dq itself has sent since this was last called."""
    log = project.folder / "logs/dbt.log"
    statement_count = log.read_text().count("On dq: /*")
    log.unlink()
    return statement_count


def test_a_filter_on_a_partition_keeps_its_scan_and_a_missing_table_is_not_halved(duckdb, tmp_path):
    filters = ["day = 1", "kind = 'a'", "kind = 'b'", None]
    tests = [
        {"not_null": {"name": f"test_{index}", "config": {"where": where}}}
        for index, where in enumerate(filters)
    ]
    project = create_project(tmp_path, duckdb, "partitioned", [])
    project.write("models/t.sql", "{{ config(cluster_by=['day']) }} select 1 as day, 'a' as kind")
    project.write(
        "models/t.yml", {"models": [{"name": "t", "columns": [{"name": "kind", "data_tests": tests}]}]}
    )
    statements = project.json("run", "--explain")["statements"]
    names = [[test_id.split(".")[2] for test_id in statement["tests"]] for statement in statements]
    assert names == [["test_0"], ["test_1", "test_2", "test_3"]]

    assert "4 tests (4 not checked: 4 had an error)" in project.dq("run").stderr
    # The two scans, and the query that finds the table missing.
    assert count_statements(project) == 3


# It has the outline of Elementary's materialization: it runs dbt's, and then reads the result and the node.
RECORDING_PACKAGE = """
{% materialization test, default %}
    {% do return(elementary.materialize_test(dbt.materialization_test_default)) %}
{% endmaterialization %}

{% macro materialize_test(run_test) %}
    {% set relations = run_test() %}
    {% set row = load_result('main').table.rows[0] %}
    {% set sampled = run_query('select * from (' ~ sql ~ ') sampled limit 2') | length %}
    {% do graph.setdefault('recorded', []).append([model.name, row[0] | int, row[2] | string, sampled]) %}
    {% do return(relations) %}
{% endmacro %}
"""


def test_elementary_records_the_tests_that_dq_evaluates(duckdb, tmp_path):
    duckdb.load("recorded", {"t": Table(COLUMNS, [(1, None, 1), (1, None, 2), (2, None, 3)])})
    columns = [{"name": name, "data_tests": ["not_null", "unique"]} for name in ("id", "kind")]
    hook = {"on-run-end": "{% do print('recorded ' ~ graph.get('recorded', []) | sort) if execute %}"}
    project = create_project(tmp_path, duckdb, "recorded", [{"name": "t", "columns": columns}], **hook)
    project.write("elementary/dbt_project.yml", {"name": "elementary"})
    project.write("elementary/macros/test.sql", RECORDING_PACKAGE)
    project.write("packages.yml", {"packages": [{"local": "elementary"}]})
    project.dbt("deps")
    forwarding = "{{ return(elementary.materialization_test_default()) }}"
    project.write(
        "macros/test.sql", f"{{% materialization test, default %}}\n{forwarding}\n{{% endmaterialization %}}"
    )

    (recorded,) = re.findall(r"recorded \[.+", project.dbt("test", exits=[1]).stdout)
    expected = verdicts(project.results())
    assert "3, 'True', 2]" in recorded and recorded in project.dq("run").stderr
    assert verdicts(project.results()) == expected
    assert not any(result["adapter_response"] for result in project.results().values())


def test_one_scan_a_table(postgres, tmp_path):
    postgres.load("scanned", {"t": Table(COLUMNS, [(1, "a", 1), (2, "b", None)])})
    tests = [
        {"accepted_values": {"arguments": {"values": ["1", "2", "a"]}}},
        "not_null",
        "dq.completeness",
        {"dq.length": {"arguments": {"max": 4}}},
    ]
    table = {"name": "t", "columns": [{"name": name, "data_tests": tests} for name in ("id", "kind")]}
    table["columns"][0]["data_tests"] = [*tests[1:], "dq.uniqueness"]
    project = create_project(tmp_path, postgres, "scanned", [table])
    project.install_package()

    def count_scans(run):
        postgres.run("select pg_stat_reset()")
        run()
        # A connection reports its counts as it ends.
        while postgres.run("select count(*) from pg_stat_activity where application_name = 'dbt'") != [
            [(0,)]
        ]:
            time.sleep(0.05)
        return postgres.run("select seq_scan from pg_stat_user_tables where schemaname = 'scanned'")[0][0][0]

    # The key needs a grouping of its own.
    assert count_scans(lambda: project.dq("run")) == 2
    assert count_scans(lambda: project.dbt("test", exits=[1])) == 8


# PostgreSQL is the harder test, because it limits the number of columns in a query.
@pytest.mark.matrix("duckdb")
def test_2000_checks_on_one_table_and_a_broken_one_errors_alone(warehouse, tmp_path):
    warehouse.load("many", {"t": Table({"x": "integer"}, [(number,) for number in range(10)])})
    tests = [{"dq.range": {"name": f"up_to_{bound}", "arguments": {"max": bound}}} for bound in range(2000)]
    tests.append({"dq.regex": {"name": "broken", "arguments": {"pattern": "(a"}}})
    project = create_project(
        tmp_path, warehouse, "many", [{"name": "t", "columns": [{"name": "x", "data_tests": tests}]}]
    )
    project.install_package()
    assert project.dq("run").returncode == 1
    outcomes = {name: (result["status"], result["failures"]) for name, result in project.results().items()}
    assert outcomes == {
        f"up_to_{bound}": ("fail", 9 - bound) if bound < 9 else ("pass", 0) for bound in range(2000)
    } | {"broken": ("error", None)}


@pytest.mark.parametrize("test", ["not_null", "slow"])
def test_ctrl_c_cancels_the_queries_and_leaves_the_artifacts(test, postgres, tmp_path):
    schema = f"stopped_{test}"
    postgres.run(f"create schema {schema}", f"create view {schema}.t as select 1 as x from pg_sleep(600)")
    project = create_project(
        tmp_path,
        postgres,
        schema,
        [{"name": "t", "columns": [{"name": "x", "data_tests": [test]}]}],
    )
    project.write(
        "macros/slow.sql", "{% test slow(model, column_name) %} select * from {{ model }} {% endtest %}"
    )
    for name in ("manifest", "run_results"):
        project.write(f"target/{name}.json", "earlier")

    def count_sleeping_queries():
        return postgres.run("select count(*) from pg_stat_activity where wait_event = 'PgSleep'")[0][0][0]

    command = [Path(sys.executable).parent / "dq", "run"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=os.environ | QUIET,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not count_sleeping_queries():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 2 and "Interrupted" in process.stderr.read()
    assert not count_sleeping_queries() and not list((tmp_path / "target").glob(".dq*"))
    assert {(tmp_path / f"target/{name}.json").read_text() for name in ("manifest", "run_results")} == {
        "earlier"
    }
