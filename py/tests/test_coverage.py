"""Coverage: tables that have two names, dimensions that do not apply, and which gaps come first."""

import pytest

from dq.config.settings import Settings
from dq.dbt.artifacts.reader import read_project


@pytest.mark.parametrize(
    ("adapter", "seed_name", "source_name", "is_one_table"),
    [
        ("duckdb", '"db"."raw"."states"', '"db"."RAW"."States"', True),
        ("duckdb", '"db"."raw"."states"', '"db"."other"."states"', False),
        ("duckdb", '"db"."raw.states"', '"db"."raw"."states"', False),
        ("duckdb", "'data/states.csv'", "'data/States.csv'", False),
        ("duckdb", None, None, False),
        ("postgres", '"db"."raw"."states"', "db.RAW.States", True),
        ("postgres", '"db"."raw"."states"', '"db"."raw"."States"', False),
        ("snowflake", "db.raw.states", 'DB.Raw."STATES"', True),
        ("snowflake", "db.raw.states", 'db.raw."states"', False),
        ("bigquery", "`my-db`.`raw`.`states`", "`my-db`.raw.states", True),
        ("bigquery", "`my-db`.`raw`.`states`", "`my-db`.`raw`.`States`", False),
        ("another", "raw.states", "raw.States", False),
    ],
)
def test_two_names_are_one_table_only_if_the_warehouse_reads_them_alike(
    shop, adapter, seed_name, source_name, is_one_table
):
    shop.manifest["metadata"]["adapter_type"] = adapter
    source = shop.source("states", relation_name=source_name)
    seed = shop.model("states", kind="seed", relation_name=seed_name)
    shop.write()
    run = read_project(shop.target, Settings())
    assert run.assets_of_table(source) == ((seed, source) if is_one_table else (source,))
