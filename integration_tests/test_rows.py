"""Bad rows: `dq rows`, the query in the compiled test, and where values must never go."""

import csv
import io
import json
import re
import time

import pytest

from cases import CHECKS
from harness.case import NAN, Table
from harness.projects import Project
from harness.warehouses import throwaway_postgres

SECRET = "s3cret"
PEOPLE = Table(
    {
        "note": "text",
        "id": "integer",
        "email": "text",
        "boss": "integer",
        "score": "double precision",
        "at": "timestamp",
    },
    [
        (f"{SECRET} one", 1, f"{SECRET}@example.com", None, 1.5, "2020-01-01"),
        (f"={SECRET}()", 2, f"{SECRET}\x1b[31m ", 1, NAN, "2020-01-01"),
        (f"{SECRET} three", 3, None, 9, 2.5, "2020-01-01"),
        (f"{SECRET} four", 4, "", 9, 2.5, "2020-01-01"),
    ],
)
PEOPLE_SOURCE = "source('given', 'people')"
EMAIL_CHECKS = {
    "capitalization": {"style": "upper"},
    "comparison": {"to": "source('given', 'others')", "key": "id", "columns": ["email"]},
    "completeness": {},
    "custom_query": {
        "sql": "select count(*) as rows_scanned, 0 as failed_rows, 1 as metric_value from dq_model"
    },
    "data_class": {"class": "iban"},
    "data_type": {"type": "integer"},
    "expression": {"expression": "length(email) < 3"},
    "format": {"pattern": "A"},
    "historical_stability": {"metric": "distinct_count"},
    "length": {"max": 1},
    "missing_representation": {},
    "possible_values": {"values": ["a"]},
    "referential_integrity": {"to": "source('given', 'others')", "field": "id"},
    "regex": {"pattern": "@"},
    "row_count": {"min": 9},
    "schema_compliance": {},
    "suspect_values": {},
    "uniqueness": {},
}
TESTS_BY_COLUMN = {
    "id": ["unique"],
    "email": [{f"dq.{check}": {"arguments": arguments}} for check, arguments in EMAIL_CHECKS.items()],
    "boss": [
        "not_null",
        {"unique": {"config": {"where": "id > 1", "meta": {"dimension": None}}}},
        {"relationships": {"arguments": {"to": PEOPLE_SOURCE, "field": "id"}}},
    ],
    "score": [{"dq.range": {"arguments": {"min": 0}, "config": {"where": "id > 1"}}}],
    "at": [{"dq.freshness": {"arguments": {"failure": 1}}}],
}


def create_project(folder, warehouse):
    warehouse.load(
        "given", {"people": PEOPLE, "others": Table(PEOPLE.columns, [(None, 1, SECRET, *[None] * 3)])}
    )
    project = Project(folder).create("rows")
    people = {
        "name": "people",
        "columns": [{"name": name, "data_tests": tests} for name, tests in TESTS_BY_COLUMN.items()],
    }
    copied = {
        "name": "email",
        "data_tests": [
            "dq.completeness",
            "dq.suspect_values",
            {"dq.referential_integrity": {"arguments": {"to": PEOPLE_SOURCE, "field": "id"}}},
            {"accepted_values": {"arguments": {"values": [""]}}},
        ],
    }
    sources = [{"name": "given", "tables": [people, {"name": "others"}]}]
    project.write(
        "models/schema.yml", {"sources": sources, "models": [{"name": "copied", "columns": [copied]}]}
    )
    project.write(
        "models/copied.sql",
        f"{{{{ config(materialized='ephemeral') }}}} select * from {{{{ {PEOPLE_SOURCE} }}}}",
    )
    project.write(
        "tests/first_two.sql", f"select id from {{{{ {PEOPLE_SOURCE} }}}} order by id limit 2 -- two"
    )
    project.write(
        "tests/odd_values.sql",
        "select cast('ab' as bytea) as raw, array['é', null] as items, "
        "cast(0 as decimal(20, 10)) as zero, '-5' as minus",
    )
    project.connect(warehouse.profile("given", read_only=True))
    project.install_package()
    return project


@pytest.fixture(scope="module")
def project(warehouse, tmp_path_factory):
    project = create_project(tmp_path_factory.mktemp("rows"), warehouse)
    project.dbt("--debug", "test", "--threads", "1", "--exclude", "first_two", exits=[1])
    project.log = (project.folder / "logs/dbt.log").read_text()
    return project


def bad_rows(project, handle, *arguments):
    completed = project.dq("rows", handle, "--format", "csv", *arguments)
    assert completed.returncode == 0, completed.stderr
    return list(csv.DictReader(io.StringIO(completed.stdout)))


def dbt_files(project):
    return {
        path: path.read_bytes()
        for name in ("target", "logs")
        for path in (project.folder / name).rglob("*.*")
        if path.is_file()
    }


@pytest.mark.parametrize(
    ("handle", "ids"),
    [
        ("given.people.boss:not_null", "1"),
        ("given.people.boss:unique", "34"),
        ("given.people.boss:relationships", "34"),
        ("copied.email:completeness", "34"),
        ("copied.email:accepted_values", "12"),
        ("first_two", "12"),
    ],
)
def test_any_test_gives_its_rows_with_their_keys(project, handle, ids):
    assert sorted(row["id"] for row in bad_rows(project, handle)) == list(ids)


def test_text_leads_with_the_key_and_leaves_no_trace(project):
    before = dbt_files(project)
    completed = project.dq("rows", "given.people.email:dq.regex")
    header, _, *lines = completed.stdout.splitlines()
    assert header.split()[:3] == ["id", "email", "note"]
    assert sorted(line.split("  ")[:2] for line in lines) == [["2", f' "{SECRET}\\u001b[31m "'], ["4", ' ""']]
    assert completed.stderr == "2 bad rows.\n"
    assert dbt_files(project) == before


def test_a_limit_says_that_there_are_more(project):
    completed = project.dq("rows", "given.people.email:completeness", "--limit", "1", "--format", "csv")
    assert len(completed.stdout.splitlines()) == 2 and "there are more" in completed.stderr


def test_json_is_strict_and_honours_where(project):
    (row,) = json.loads(project.dq("rows", "given.people.score", "--format", "json").stdout)
    assert (row["id"], row["score"], row["note"]) == (2, "NaN", f"={SECRET}()")


def test_a_comparison_shows_both_sides(project):
    differences = {
        row["id"]: (row["email__other"], row["dq__reason"])
        for row in bad_rows(project, "given.people.email:comparison")
    }
    assert differences == {"1": (SECRET, "differs"), **dict.fromkeys("234", ("", "only here"))}


def test_the_query_can_be_pasted(project, warehouse):
    printed_sql = project.dq("rows", "given.people.email:completeness", "--sql").stdout
    compiled = project.results()["dq_source_completeness_given_people_email"]["compiled_code"]
    commented_sql = re.search(r"To see what is wrong, run:\n(.*?)\*/", compiled, re.DOTALL)[1]
    for rows in warehouse.run(printed_sql, commented_sql):
        assert sorted(row[1] for row in rows) == [3, 4]


def test_a_check_that_cannot_judge_does_not_report_no_rows(project):
    completed = project.dq("rows", "copied.email:suspect_values")
    assert completed.returncode == 2 and "unknown" in completed.stderr


def test_dbt_can_still_show_a_model_with_such_a_check(project):
    elsewhere = ("--target-path", "shown", "--log-path", "shown")
    assert SECRET in project.dbt("show", "--select", "copied", *elsewhere).stdout


def test_values_keep_their_form(project):
    (row,) = bad_rows(project, "odd_values")
    assert row == {"raw": "0x6162", "items": '["é",null]', "zero": "0.0000000000", "minus": "-5"}


def test_an_unclear_check_lists_the_choices(project):
    completed = project.dq("rows", "given.people.boss")
    assert completed.returncode == 2 and "given.people.boss:unique" in completed.stderr


def test_no_value_reaches_the_artifacts_or_the_log(project):
    assert sorted([*EMAIL_CHECKS, "freshness", "range"]) == CHECKS
    assert "error" not in {result["status"] for result in project.results().values()}
    assert [path for path, content in dbt_files(project).items() if SECRET.encode() in content] == []


def test_a_tables_columns_are_looked_up_once(project):
    look_ups = re.findall(r'describe select \* from \S+"(\w+)"|"(\w+)". as regclass', project.log)
    assert sorted("".join(table_names) for table_names in look_ups) == ["others", "people"]


def test_on_postgres_a_check_scans_once_and_grants_decide(postgres, tmp_path):
    # A separate server, so that no other test changes its statistics.
    with throwaway_postgres() as server:
        project = create_project(tmp_path, server)
        project.dbt("test", "--select", "source:given.people,dq_*", "--exclude", "copied", exits=[1])
        assert len(project.results()) == len(CHECKS)
        # A session reports its counts as it ends, a moment after its client has gone.
        while server.run("select count(*) from pg_stat_activity where usename = 'reader'") != [[(0,)]]:
            time.sleep(0.05)
        # schema_compliance reads no row.
        assert server.run("select seq_scan from pg_stat_user_tables where relname = 'people'") == [
            [(len(CHECKS) - 1,)]
        ]

        server.run("revoke pg_read_all_data from reader")
        completed = project.dq("rows", "given.people.score")
        assert (completed.returncode, completed.stdout) == (2, "")
        assert "a permission error" in completed.stderr and "Traceback" not in completed.stderr


def test_rows_are_shown_on_spark(spark, tmp_path):
    project = create_project(tmp_path, spark)
    assert sorted(row["id"] for row in bad_rows(project, "given.people.email:completeness")) == ["3", "4"]


def test_a_date_that_python_cannot_hold_is_shown(postgres, tmp_path):
    postgres.load(
        "ancient", {"t": Table({"x": "date"}, [("0044-03-15 BC",), ("12024-01-01",), ("2024-01-01",)])}
    )
    test = {"dq.range": {"name": "recent", "arguments": {"min": "2000-01-01", "max": "2100-01-01"}}}
    project = Project(tmp_path).create("ancient")
    project.connect(postgres.profile("ancient"))
    table = {"name": "t", "columns": [{"name": "x", "data_tests": [test]}]}
    project.write("models/sources.yml", {"sources": [{"name": "ancient", "tables": [table]}]})
    project.install_package()
    assert sorted(row["x"] for row in bad_rows(project, "recent")) == ["0044-03-15 BC", "12024-01-01"]
