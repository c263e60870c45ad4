"""Installing dq changes nothing in the warehouse, and the history touches only dq's own relations."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.projects import QUIET, Project
from harness.warehouses import throwaway_postgres

CATALOG_QUERY = """
select nspname, relname, relkind, pg_class.oid, count(attname)
from pg_namespace
left join pg_class on relnamespace = pg_namespace.oid
left join pg_attribute on attrelid = pg_class.oid
where nspname not like 'pg\\_%' and nspname <> 'information_schema'
group by 1, 2, 3, 4 order by 1, 2
"""
CREATE_USERS_RELATIONS = [
    "create schema shop",
    "create table shop.people as select 1 as id",
    "create table shop.dq_issues as select 'ours' as note",
    "create view shop.open_issues as select * from shop.dq_issues",
    "create table shop.dq_run_log as select 'ours' as invocation_id",
]
TESTS = ["dq.schema_compliance", {"dq.row_count": {"arguments": {"min": 1}}}]
SOURCES = {"sources": [{"name": "shop", "tables": [{"name": "people", "data_tests": TESTS}]}]}
MICROS_PER_DAY = 86_400_000_000


@pytest.fixture(scope="module")
def server(postgres):
    """A separate server, so that no other file changes its catalog. The tests build on each other in it."""
    with throwaway_postgres() as server:
        server.run(*CREATE_USERS_RELATIONS)
        yield server


@pytest.fixture(scope="module")
def project(server, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("install")).create("shop")
    project.connect(server.profile("shop"))
    project.write("models/sources.yml", SOURCES)
    assert project.dq("init").returncode == 0
    project.dbt("deps")
    return project


def run_concurrently(project, *commands):
    def run(index, command):
        project.dbt(command, f"--target-path=target_{index}")

    with ThreadPoolExecutor(len(commands)) as threads:
        list(threads.map(run, range(len(commands)), commands))


@pytest.mark.parametrize("models", [{}, {"+enabled": True}, {"+materialized": "table"}])
def test_a_default_install_leaves_the_catalog_as_it_was(server, project, models):
    before = server.run(CATALOG_QUERY)
    output = project.create("shop", models=models).dbt("build").stdout
    assert server.run(CATALOG_QUERY) == before and ("hook" not in output or "+enabled" in models)
    assert (
        "dq_history: true" in project.results()["dq_source_schema_compliance_shop_people_"]["compiled_code"]
    )


def test_a_new_dbt_process_reports_no_deprecation(project):
    """The harness's forks take the parsed macros from a cache, so they might not repeat a warning."""
    project.create("shop", history=True)
    command = [Path(sys.executable).parent / "dbt", "parse", "--no-partial-parse"]
    output = subprocess.check_output(command, cwd=project.folder, env=os.environ | QUIET, text=True)
    assert "deprecat" not in output.lower()


def test_pruning_says_that_the_history_is_off(project):
    completed = project.create("shop").dq("history", "prune", "--warehouse", "--keep-days", "7")
    assert completed.returncode == 2 and "dq init --history" in completed.stderr


def test_a_relation_of_the_users_is_named_and_left_alone(server, project):
    def users_relations():
        return [
            row
            for row in server.run(CATALOG_QUERY)[0]
            if row[1] in ("dq_issues", "open_issues", "dq_run_log")
        ]

    before = users_relations()
    output = project.create("shop", history=True).dbt("build", exits=[1]).stdout
    assert '"shop"."dq_run_log" is not a table or view that dq created' in output
    assert server.run("select * from shop.dq_run_log") == [[("ours",)]]

    project.create("shop", history=True, models={"+materialized": "table"})
    output = project.dbt("run", "--select", "dq_issues", exits=[1]).stdout
    assert '"shop"."dq_issues" is not a table or view that dq created' in output
    assert users_relations() == before


def test_builds_and_tests_at_once_all_succeed_and_keep_views_on_ours(server, project):
    logs = ("asset", "check", "result", "baseline")
    server.run(*(f"drop table if exists shop.dq_{name}_log" for name in logs), "create schema shop_dq")
    project.create("shop")
    assert "TARGET_SCHEMA_dq" in project.dq("init", "--history").stdout
    run_concurrently(project, "build", "build", "build")
    server.run("create view shop.board as select * from shop_dq.dq_issues")
    run_concurrently(project, "build", "build", "test")
    assert server.run("select count(*) from shop_dq.dq_run_log", "select * from shop.board") == [[(6,)], []]


def test_pruning_keeps_an_open_issue_and_the_accepted_schema(server, project):
    def pass_days(days):
        server.run(f"update shop_dq.dq_run_log set run_micros = run_micros - {days * MICROS_PER_DAY}")

    server.run("delete from shop.people")
    project.dbt("test", exits=[1])
    pass_days(30)
    project.dbt("test", "--select", "test_name:schema_compliance")
    views = (
        "select * from shop_dq.dq_latest_results order by check_id",
        "select * from shop_dq.dq_baseline_log",
    )
    before = server.run(*views)
    for flags, verb in ((["--dry-run"], "Would delete"), ([], "Deleted")):
        completed = project.dq("history", "prune", "--warehouse", "--keep-days", "7", *flags)
        assert completed.stdout.startswith(f"{verb} 6 runs"), completed.stderr
        assert "Kept 1 more" in completed.stdout
    assert server.run(*views) == before
    assert server.run("select count(*) from shop_dq.dq_result_log") == [[(3,)]]


def test_after_a_clone_the_message_names_it_and_a_run_mends_it(server, project):
    shutil.copytree(project.folder / "target", project.folder / "state")
    project.connect(server.profile("copy"))
    project.dbt("clone", "--state", "state")
    assert "as `dbt clone` leaves it" in project.dbt("test", exits=[1]).stdout
    project.dbt("build", exits=[1])
    counts = server.run(*(f"select count(*) from {schema}_dq.dq_run_log" for schema in ("copy", "shop")))
    assert counts == [[(1,)], [(2,)]]


def test_on_duckdb_the_issues_view_of_the_first_release_is_known_as_ours(duckdb, tmp_path):
    project = Project(tmp_path).create("first", history=True)
    project.connect(duckdb.profile("first"))
    project.install_package()
    project.dbt("run")
    duckdb.run(
        "create or replace view first.dq_issues as "
        "select *, 1 as weight_lost, 1 as since, 'new' as state from first.dq_latest_results"
    )
    project.dbt("run", "--select", "dq_issues")
    assert [row[0] for row in duckdb.run("describe first.dq_issues")[0][-2:]] == ["state", "unjudged_reason"]
