"""A shop applies what `dq suggest` proposes, and then grows. Its build stays quiet, yet sees faults."""

from types import SimpleNamespace

import pytest

from harness.projects import Project
from harness.warehouses import DuckDB

TABLES_SQL = """
create schema raw;
create table raw.regions as
select n as id, current_date - cast(n as int) as loaded_at from range(1, 9) rows(n);
create table raw.products as
select 'JAF-00' || n as sku, ['jaffle', 'beverage'][1 + n % 2] as type, 400 + 100 * n as price
from range(1, 10) rows(n);
create table raw.stores as
select n as id, 'Store ' || n as name, n / 100 as tax_rate from range(1, 7) rows(n);
create table raw.orders as
select
    n as id, 1 + n % 6 as store_id, 'JAF-00' || (1 + n % 9) as sku,
    ['placed', 'shipped'][1 + n % 2] as status,
    date '2020-01-01' + cast(n as int) as ordered_at, date '2020-01-03' + cast(n as int) as shipped_at,
    n % 2 as is_gift, current_date - cast(n % 20 as int) as loaded_at
from range(1, 401) rows(n)
"""
GROWTH_SQL = """
insert into raw.products values ('MERCH-1000', 'T-shirt', 250000);
insert into raw.stores values (7, 'McAllen (TX)', 0.0825);
insert into raw.orders values (401, 7, 'MERCH-1000', 'placed', current_date, null, 0, current_date)
"""
FAULTS_SQL = """
update raw.orders set status = 'SHIPPED', shipped_at = ordered_at - 1, store_id = 99 where id = 1;
insert into raw.stores select * from raw.stores where id = 2
"""
MODELS = {
    "stg_products": "select sku as product_id, type as product_type, price / 100 as product_price "
    "from {{ source('shop', 'products') }}",
    "stg_orders": "select id as order_id, sku as product_id, * exclude (id, sku) "
    "from {{ source('shop', 'orders') }}",
    "stg_regions": "select * from {{ source('shop', 'regions') }}",
    "stores": "select id as store_id, tax_rate from {{ source('shop', 'stores') }} "
    "where exists (from {{ ref('stg_orders') }})",
    "orders": "select * from {{ ref('stg_orders') }} left join {{ ref('stg_products') }} using (product_id)",
}
# The key of the orders is tested in stg_orders.
KEYS = ("products.sku", "stores.id", "regions.id")
TABLE_NAMES = ("products", "stores", "orders", "regions")
YAML = {
    "sources": [{"name": "shop", "schema": "raw", "tables": [{"name": name} for name in TABLE_NAMES]}],
    "models": [
        {
            "name": "stg_orders",
            "columns": [
                {"name": "order_id", "data_tests": ["unique", "not_null"]},
                {"name": "store_id", "description": "Null for an online order."},
            ],
        },
        {
            "name": "stg_products",
            "columns": [{"name": "product_price", "description": "Negative for coupons."}],
        },
    ],
}


def ids_of(answer):
    return [suggestion["id"] for suggestion in answer["suggestions"]]


def alarms_of(project):
    return {
        name: result["status"] for name, result in project.results().items() if result["status"] != "pass"
    }


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("growth")
    warehouse = DuckDB(folder)
    warehouse.run(TABLES_SQL)
    project = Project(folder).create("growth")
    project.connect(warehouse.profile("raw"))
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", "{{ config(alias='built_' ~ this.name) }}" + sql)
    project.write("models/shop.yml", YAML)
    # This seed is the same table as the source shop.regions.
    project.write("seeds/regions.csv", "id,loaded_at\n1,2020-01-01\n")
    project.write("dq.yml", {"suggest": {"rejected": ["shop.stores.tax_rate:range"]}})
    project.install_package()
    project.dbt("run", "--exclude", "package:dq")
    shop = SimpleNamespace(mart_alone=project.json("suggest", "--select", "orders"))
    shop.applied = project.json("suggest", "--apply")
    shop.again = project.json("suggest", "--only", "*", "--only", "shop.orders.is_gift")
    shop.gaps_of_source = project.json("suggest", "--select", "source:shop.orders")
    build = ("build", "--exclude", "package:dq", "resource_type:seed")
    warehouse.run(GROWTH_SQL)
    project.dbt(*build)
    shop.alarms_after_growth = alarms_of(project)
    warehouse.run(FAULTS_SQL)
    project.dbt(*build, exits=(1,))
    shop.alarms_after_faults = alarms_of(project)
    return shop


def test_each_check_stands_once_where_its_fault_would_enter(shop):
    assert set(ids_of(shop.applied)) == {
        *(f"shop.{key}:{check}" for key in KEYS for check in ("uniqueness", "completeness")),
        *("shop.products:row_count", "shop.stores:row_count"),
        *("shop.orders.loaded_at:freshness", "shop.orders:historical_stability"),
        *("shop.orders.status:possible_values", "shop.orders.shipped_at:expression"),
        *("shop.orders.store_id:referential_integrity", "shop.orders.sku:referential_integrity"),
        *(f"shop.orders.{column}:completeness" for column in ("sku", "status", "ordered_at")),
        *("shop.orders.is_gift:possible_values", "shop.orders:row_count"),
        # The join could repeat an order.
        "orders.order_id:uniqueness",
    }


def test_a_model_that_is_selected_alone_gets_the_checks_of_its_columns(shop):
    assert "orders.status:possible_values" in ids_of(shop.mart_alone)
    assert "orders.order_id:uniqueness" in ids_of(shop.mart_alone)


def test_a_second_command_offers_only_what_is_asked_for_by_its_column(shop):
    assert ids_of(shop.again) == ["shop.orders.is_gift:completeness"]
    assert (shop.again["more"], shop.again["rejected"]) == (shop.applied["more"] - 1, 1)


def test_a_description_downstream_overrules_a_guess_on_the_source(shop):
    assert not {"shop.products.price:range", "shop.orders.store_id:completeness"} & set(ids_of(shop.applied))


def test_the_command_of_a_gap_closes_it_or_says_why_not(shop):
    assert ids_of(shop.gaps_of_source) == ["shop.orders.id:uniqueness"]
    (notice,) = shop.gaps_of_source["notices"]
    assert notice.startswith("STILL OPEN shop.orders: there is no suggestion for accuracy")


def test_a_new_product_and_a_new_store_raise_no_alarm(shop):
    assert shop.alarms_after_growth == {}


def test_faults_warn_and_only_a_broken_key_fails(shop):
    assert {name: status for name, status in shop.alarms_after_faults.items() if status != "skipped"} == {
        "expression_shop_orders_shipped_at": "warn",
        "possible_values_shop_orders_status": "warn",
        "referential_integrity_shop_orders_store_id": "warn",
        "uniqueness_shop_stores_id": "fail",
    }
