"""The hook and the views tell tables with two names, and static tables, as `dq score` does."""

import pytest

from harness.engines.dbt2 import Dbt2
from harness.projects import Project
from seed_readers import STATIC, UNPROVEN

NOT_NULL = [{"name": "code", "data_tests": ["not_null"]}]
RECENT = [{"name": "code", "data_tests": [{"not_null": {"config": {"meta": {"dimension": "timeliness"}}}}]}]


def write_project(folder):
    project = Project(folder).create("covered", history=True)
    for seed in ("states", "rates", "events", "sample"):
        project.write(f"seeds/{seed}.csv", "code,name\n,a\n")
    for name, sql in (STATIC | UNPROVEN).items():
        project.write(f"models/{name}.sql", sql)
    project.write("models/through_source.sql", "select * from {{ source('raw', 'us') }}, {{ ref('plain') }}")
    project.write("models/kept.sql", "{{ config(materialized='incremental') }} " + STATIC["plain"])
    project.write("models/of_sample.sql", "select * from {{ ref('sample') }}")
    tables = [
        {
            "name": "us",
            "identifier": "states",
            "columns": NOT_NULL,
            "config": {"meta": {"dq_not_applicable": "integrity"}},
        },
        {"name": "rates", "columns": RECENT},
        {"name": "events", "config": {"loaded_at_field": "code"}},
        {"name": "sample", "config": {"meta": {"dq_applicable": ["timeliness"]}}},
        {"name": "plain"},
        {"name": "live"},
        {"name": "live_again", "identifier": "live"},
    ]
    project.write("models/sources.yml", {"sources": [{"name": "raw", "schema": "covered", "tables": tables}]})
    return project


def assert_the_views_equal_the_scorecard(project, warehouse):
    project.connect(warehouse.profile("covered"))
    project.install_package()
    project.dbt("build", "--select", "package:dq", "states", "rates")
    project.dbt("test", exits=[1])
    card = project.score()
    cells, issue_counts = warehouse.run(
        "select asset_id, dimension, state, not_applicable_reason, counted_under from covered.dq_coverage",
        "select asset_id, same_table_issues from covered.dq_asset_scores where same_table_issues > 0",
    )
    assert len(cells) == 7 * len(card["assets"])
    assert {cell[:2] for cell in cells if cell[2] == "gap"} == {
        (gap["asset"], gap["dimension"]) for gap in card["gaps"]
    }
    assert {(cell[0], cell[4]) for cell in cells} == {
        (asset["id"], asset["counted_under"]) for asset in card["assets"]
    }
    reasons = {cell[:2]: cell[3] for cell in cells if cell[3] and not cell[4]}
    assert reasons == {
        (asset["id"], dimension): reason
        for asset in card["assets"]
        for dimension, reason in asset["not_applicable_reasons"].items()
        if not asset["counted_under"]
    }
    static_names = {asset_id.split(".")[2] for asset_id, dimension in reasons if dimension == "timeliness"}
    assert static_names == {*STATIC, "states", "through_source"}
    states = [cell[2] for cell in cells if cell[2] != "not applicable"]
    assert round(100 * states.count("covered") / len(states), 1) == card["project"]["coverage_percent"]
    assert set(issue_counts) == {("seed.covered.states", 1), ("seed.covered.rates", 1)}


def test_the_views_equal_the_scorecard(duckdb, tmp_path):
    assert_the_views_equal_the_scorecard(write_project(tmp_path), duckdb)


@pytest.mark.matrix
def test_the_views_equal_the_scorecard_under_dbt_2(dbt2, tmp_path, tmp_path_factory):
    assert_the_views_equal_the_scorecard(write_project(tmp_path), Dbt2(tmp_path_factory.mktemp("warehouse")))
