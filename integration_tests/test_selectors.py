"""The selectors `resource_type:`, `package:` and `config.` choose the same tests as in `dbt ls`."""

from dq.config.settings import Settings
from dq.dbt.artifacts import read_project
from dq.scoring.graph import AssetGraph
from dq.scoring.selection import select
from harness.projects import Project

MODELS = {
    "staged": "{{ config(meta={'team': {'name': 'sales'}, 'pii': true}) }}"
    " select * from {{ source('raw', 'a') }}",
    "mart": "{{ config(materialized='table', schema='marts', tags=['daily']) }}"
    " select * from {{ ref('staged') }}",
    "report": "select * from {{ ref('mart') }}, {{ ref('shared') }}",
}
PROPERTIES = """
sources:
  - {name: raw, tables: [{name: a, columns: [{name: id, data_tests: [not_null]}]}]}
seeds:
  - {name: codes, columns: [{name: id, data_tests: [unique]}]}
models:
  - {name: staged, columns: [{name: id, data_tests: [unique: {config: {severity: WARN}}]}]}
  - {name: mart, columns: [{name: id, data_tests: [unique]}]}
  - name: report
    columns:
      - {name: id, data_tests: [not_null, relationships: {arguments: {to: ref('codes'), field: id}}]}
exposures:
  - {name: board, type: dashboard, owner: {name: sales}, depends_on: [ref('mart')]}
"""
SELECTORS = [
    "resource_type:seed resource_type:source+1",
    "1+resource_type:exposure",
    "@package:lib*",
    "config.schema:marts config.meta.pii:True",
    "2+config.severity:warn",
    "config.meta.team.name:sales,resource_type:test",
    "config.tags:daily+",
    "package:this --exclude config.materialized:view",
]


def test_dq_selects_the_tests_that_dbt_lists(duckdb, tmp_path):
    project = Project(tmp_path).create("shop")
    project.connect(duckdb.profile("selectors"))
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql)
    project.write("models/properties.yml", PROPERTIES)
    project.write("seeds/codes.csv", "id\n1\n")
    project.write("tests/both.sql", "select * from {{ ref('staged') }}, {{ ref('codes') }}")
    project.write("dbt_packages/library/dbt_project.yml", {"name": "library"})
    project.write("dbt_packages/library/models/shared.sql", "select 1 as id")
    project.write("dbt_packages/library/tests/has_rows.sql", "select * from {{ ref('shared') }}")
    project.dbt("parse")
    run = read_project(tmp_path / "target", Settings())

    for selector in SELECTORS:
        options = ["--quiet", "--resource-type", "test", "--output", "name"]
        listed_names = project.dbt("ls", *options, "--select", *selector.split()).stdout.split()
        include, _, exclude = selector.partition(" --exclude ")
        checks = select(run, AssetGraph(run.graph), [include], exclude.split()).checks
        assert sorted(check.name for check in checks) == sorted(listed_names) != [], selector
