"""`dq run` beside `dbt test`."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name

import jsonschema
import pytest
from dq.dbt.shortcuts import SHORTCUTS, running_quickly

from harness.case import Table
from harness.parity import verdicts
from harness.projects import QUIET, Project
from harness.warehouses import ENGINES

SEEDS = [int(each) for each in os.environ.get("DQ_SEEDS", "1").split(",")]
COLUMNS = {"id": "integer", "kind": "text", "amount": "decimal(6,2)"}


def random_table(chance):
    cells = ([None, *range(12)], [None, "", "a", "b", "B", "c"], [None, -1, 0, 2.5, 9])
    return Table(COLUMNS, [tuple(map(chance.choice, cells)) for _ in range(chance.choice([0, 5, 30, 30]))])


def random_test(chance, name):
    test, column, arguments = chance.choice(
        [
            ("not_null", chance.choice([*COLUMNS, "nowhere", "id + 1"]), {}),
            ("unique", chance.choice(list(COLUMNS)), {}),
            ("accepted_values", "kind", {"values": chance.sample(["a", "b", "c", "", "B"], 3)}),
            ("accepted_values", "amount", {"values": [0, 2.5], "quote": False}),
            ("accepted_values", "id", {"values": ["id"], "quote": False}),
            ("relationships", "id", {"to": "source('given', 't0')", "field": "id"}),
            ("dq.completeness", chance.choice(list(COLUMNS)), {"warning": "10%", "failure": "30%"}),
            ("dq.uniqueness", "id", {"warning": 2}),
            ("dq.range", "amount", {"min": "{{ var('low') }}", "failure": chance.randint(0, 6)}),
            ("dq.regex", "kind", {"pattern": chance.choice(["^[a-z]$", "^[a-z]$", "(broken"])}),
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
    config = {key: chance.choice(values) for key, values in options.items() if chance.random() < 0.25}
    return {test: {"name": name, "arguments": {"column_name": column, **arguments}, "config": config}}


def create(folder, warehouse, schema, tables, **settings):
    project = Project(folder).create(schema, **settings)
    project.connect(warehouse.profile(schema))
    project.write("models/sources.yml", {"sources": [{"name": "given", "schema": schema, "tables": tables}]})
    return project


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("engine", ENGINES)
def test_parity_on_a_seeded_random_project(engine, seed, request, tmp_path):
    warehouse, chance, schema = (
        request.getfixturevalue(engine),
        random.Random(f"{engine}{seed}"),
        f"random{seed}",
    )
    size = 12 if engine == "spark" else 50
    warehouse.load(schema, {f"t{index}": random_table(chance) for index in range(3)})
    assets = [
        {"name": name, "data_tests": [random_test(chance, f"{name}_{index}") for index in range(size)]}
        for name in ("t0", "t1", "t2", "draft")
    ]
    project = create(tmp_path, warehouse, schema, assets[:3], vars={"low": 0})
    project.write(
        "models/inner_draft.sql",
        "{{ config(materialized='ephemeral') }} select * from {{ source('given', 't1') }}",
    )
    project.write(
        "models/draft.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('inner_draft') }}"
    )
    project.write("models/draft.yml", {"models": assets[3:]})
    with project.one_process():
        project.install_package()
        for flags in [[], ["--warn-error", "--select", "source:given.t2", "draft"]][
            : 1 if engine == "spark" else 2
        ]:
            code = project.dbt("test", *flags, exits=(0, 1)).returncode
            expected = verdicts(project.results())
            assert project.dq("run", *flags).returncode == code
            results = project.results()
            assert verdicts(results) == expected
            assert (
                sum(each["status"] != "error" and not each["adapter_response"] for each in results.values())
                > len(results) / 2
            )


def test_every_selected_test_runs_and_each_hook_once(duckdb, tmp_path):
    duckdb.load(
        "mixed", {"t": Table(COLUMNS, [(1, "a", 1), (1, None, 2)]), "calls": Table({"hook": "text"}, [])}
    )
    stored = {"not_null": {"name": "stored", "config": {"store_failures": True}}}
    tests = ["not_null", "unique", stored, {"dq.completeness": {"name": "ours"}}]
    hooks = {f"on-run-{each}": f"insert into mixed.calls values ('{each}')" for each in ("start", "end")}
    project = create(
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

    written = (tmp_path / "target/run_results.json").read_bytes()
    plan = project.json("run", "--explain")
    assert [len(each["tests"]) for each in plan["statements"]] == [2] and "count(" in plan["statements"][0][
        "sql"
    ]
    reasons = {"a singular test", "a unit test", "it stores its failures", "test_unique is overridden"}
    assert {each["reason"] for each in plan["by_dbt"]} == reasons
    assert (tmp_path / "target/run_results.json").read_bytes() == written

    done = project.dq("run")
    assert done.returncode == 1 and "FAIL  unit: " in done.stderr and "score" in done.stdout
    assert "This run: 6 tests (5 fail, 1 pass)." in done.stderr
    statuses = Counter(each["status"] for each in project.results().values())
    assert statuses == {"fail": 4, "pass": 1}
    calls, runs, results = duckdb.run(
        "select hook from mixed.calls",
        *(f"select count(*) from mixed.dq_{each}_log" for each in ("run", "result")),
    )
    assert (calls, runs, results) == ([("start",), ("end",)], [(1,)], [(6,)])

    from dbt.artifacts.schemas.run import RunResultsArtifact

    jsonschema.validate(
        json.loads((tmp_path / "target/run_results.json").read_text()), RunResultsArtifact.json_schema()
    )
    duckdb.run("update mixed.t set kind = 'b' where kind is null")
    assert "PASS" in project.dbt("retry", exits=[1]).stdout
    assert Counter(each["status"] for each in project.results().values()) == {"pass": 3, "fail": 1}


def test_a_project_without_the_package_and_an_unknown_dbt(duckdb, tmp_path):
    duckdb.load("plain", {"t": Table(COLUMNS, [(1, "a", 1)])})
    project = create(
        tmp_path,
        duckdb,
        "plain",
        [{"name": "t", "columns": [{"name": "id", "data_tests": ["not_null"]}]}],
    )
    assert project.json("run")["project"]["score"] == 100
    assert [each["adapter_response"] for each in project.results().values()] == [{}]

    code = "import dq.cli, dq.dbt_calls.task as task; task.VERSIONS = ('0.1',); dq.cli.main(['run'])"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | QUIET, capture_output=True, text=True
    )
    assert (
        done.returncode == 0 and "Every test goes to `dbt test`" in done.stderr and "score 100" in done.stdout
    )
    assert all(each["adapter_response"] for each in project.results().values())
    assert project.dq("run", "--no-such-flag").returncode == 2


def test_from_another_folder_it_takes_the_profile_and_the_target_path_that_dbt_would(
    duckdb, tmp_path, monkeypatch
):
    duckdb.load("homely", {"t": Table(COLUMNS, [(None, "a", 1)])})
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["not_null"]}]}
    project = create(tmp_path / "project", duckdb, "homely", [table])
    Project(tmp_path / ".dbt").connect(duckdb.profile("homely"))
    project.connect({"type": "duckdb"})
    (tmp_path / "out").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    done = Project(tmp_path).dq("run", "--project-dir", "project", "--target-path", "out")
    assert "1 test (1 fail)" in done.stderr and (project.folder / "out/run_results.json").exists()


def test_the_log_file_and_the_recorded_command_are_those_of_dbt_test(duckdb, tmp_path, monkeypatch):
    duckdb.load("logged", {"t": Table(COLUMNS, [(1, "a", 1)])})
    columns = [{"name": name, "data_tests": ["not_null"]} for name in ("id", "absent")]
    project = create(tmp_path, duckdb, "logged", [{"name": "t", "columns": columns}])
    log = tmp_path / "logs/dbt.log"

    monkeypatch.setenv("DBT_DEBUG", "false")
    said = project.dq("run", "--threads", "2", "--error-messages").stderr
    assert "Running with dbt" not in said and 'column "absent" not found' in said
    expected = "when id is null", 'column "absent" not found', "PASS=1 WARN=0 ERROR=1"
    assert [each for each in expected if each not in log.read_text()] == []
    recorded = json.loads((tmp_path / "target/run_results.json").read_text())["args"]["invocation_command"]
    assert recorded.startswith("dbt test --threads 2 ")

    log.unlink()
    project.create("logged", flags={"log_level_file": "none"})
    assert project.dq("run").returncode == 1 and not log.exists()
    said = project.dq("run", "--log-level", "info", "--select", "nothing").stderr
    assert "Running with dbt" in said and said.count("does not match any") == 1


def test_the_counts_of_a_run_call_no_unjudged_check_a_pass(duckdb, tmp_path):
    duckdb.load("unjudged", {"t": Table(COLUMNS, [(1, "a", 1)])})
    tests = [
        {"dq.completeness": {"name": "judged"}},
        {"dq.completeness": {"name": "empty", "config": {"where": "id < 0"}}},
        {"dq.completeness": {"name": "measured", "arguments": {"evaluate": False}}},
    ]
    project = create(
        tmp_path, duckdb, "unjudged", [{"name": "t", "columns": [{"name": "id", "data_tests": tests}]}]
    )
    project.install_package()
    assert "This run: 3 tests (1 not evaluated, 1 pass, 1 with no data)." in project.dq("run").stderr


def test_a_hook_finds_the_manifest_and_dbt_knows_where_the_artifacts_are(duckdb, tmp_path):
    duckdb.load("hooked", {"t": Table(COLUMNS, [(1, "a", 1)])})
    hook = {"on-run-start": "select count(*) from read_json('target/manifest.json')"}
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["not_null"]}]}
    create(tmp_path, duckdb, "hooked", [table], **hook)
    code = (
        "import atexit, dq.cli, dbt.cli;"
        "from dbt.utils.artifact_upload import PRODUCED_ARTIFACTS_PATHS as paths;"
        "atexit.register(lambda: print(*sorted(paths))); dq.cli.main(['run', '-o', 'card.txt'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | QUIET, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    paths = list(map(Path, done.stdout.split()))
    assert all(each.exists() for each in paths)
    assert {"manifest.json", "run_results.json"} <= {each.name for each in paths}


def test_a_key_too_large_to_count_in_the_shared_scan_is_grouped(duckdb, tmp_path):
    duckdb.run("create schema large", "create view large.t as select i as id from range(20000000) r(i)")
    table = {"name": "t", "columns": [{"name": "id", "data_tests": ["dq.uniqueness", "not_null"]}]}
    project = create(tmp_path, duckdb, "large", [table])
    project.connect(duckdb.profile("large") | {"settings": {"memory_limit": "250MB", "threads": 2}})
    project.install_package()
    assert [len(each["tests"]) for each in project.json("run", "--explain")["statements"]] == [2]
    assert project.json("run")["project"]["results"]["passed"] == 2
    project.dbt("test")


def test_the_shortcuts_all_apply_and_leave_dbt_as_it_was():
    from dbt_common.behavior_flags import BehaviorFlagRendered

    def source():
        flag = BehaviorFlagRendered({"name": "a", "default": False, "description": "b"}, {})
        return flag._behavior_change_event.flag_source

    usual = {path: resolve_name(path) for path in SHORTCUTS}
    with running_quickly():
        assert {path: resolve_name(path) for path in SHORTCUTS} == SHORTCUTS
        assert source() == __name__
    assert {path: resolve_name(path) for path in SHORTCUTS} == usual
    assert source() == __name__


def test_a_faulty_project_gets_the_message_of_dbt(duckdb, tmp_path):
    project = create(tmp_path, duckdb, "faulty", [], **{"model-paths": 3})
    done = project.dq("run")
    message = "3 is not valid under any of the given schemas"
    assert done.returncode == 2 and message in done.stderr
    assert message in project.dbt("test", exits=[2]).stdout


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
    project = create(tmp_path, postgres, "scanned", [table])
    project.install_package()

    def scans(run):
        postgres.run("select pg_stat_reset()")
        run()
        # A connection reports its counts as it ends.
        while postgres.run("select count(*) from pg_stat_activity where application_name = 'dbt'") != [
            [(0,)]
        ]:
            time.sleep(0.05)
        return postgres.run("select seq_scan from pg_stat_user_tables where schemaname = 'scanned'")[0][0][0]

    # The key needs a grouping of its own.
    assert (scans(lambda: project.dq("run")), scans(lambda: project.dbt("test", exits=[1]))) == (2, 8)


def test_2000_checks_on_one_table_and_a_broken_one_errors_alone(warehouse, tmp_path):
    warehouse.load("many", {"t": Table({"x": "integer"}, [(each,) for each in range(10)])})
    tests = [{"dq.range": {"name": f"up_to_{each}", "arguments": {"max": each}}} for each in range(2000)]
    tests.append({"dq.regex": {"name": "broken", "arguments": {"pattern": "(a"}}})
    project = create(
        tmp_path, warehouse, "many", [{"name": "t", "columns": [{"name": "x", "data_tests": tests}]}]
    )
    project.install_package()
    assert project.dq("run").returncode == 1
    found = {name: (each["status"], each["failures"]) for name, each in project.results().items()}
    assert found == {
        f"up_to_{each}": ("fail", 9 - each) if each < 9 else ("pass", 0) for each in range(2000)
    } | {"broken": ("error", None)}


@pytest.mark.parametrize("test", ["not_null", "slow"])
def test_ctrl_c_cancels_the_queries_and_leaves_the_artifacts(test, postgres, tmp_path):
    schema = f"stopped_{test}"
    postgres.run(f"create schema {schema}", f"create view {schema}.t as select 1 as x from pg_sleep(600)")
    project = create(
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

    def sleeping():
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
        while not sleeping():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 2 and "Interrupted" in process.stderr.read()
    assert not sleeping() and not list((tmp_path / "target").glob(".dq*"))
    assert {(tmp_path / f"target/{name}.json").read_text() for name in ("manifest", "run_results")} == {
        "earlier"
    }
