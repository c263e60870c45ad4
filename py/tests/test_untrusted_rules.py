"""Which rules of a language model or an assistant may run."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import Artifacts
from dq.features.rules.untrusted import unsafe_reasons, with_references
from dq.project.workspace import read_workspace
from dq.warehouse.tables import Column, Relation

ADAPTERS = ("duckdb", "postgres", "snowflake", "bigquery", "spark", "trino", "redshift", "databricks")
COLUMNS = ("id", "customer_id", "amount", "status", "ordered_at", "shipped_at", "birth_date", "user")
TEMPLATES = """
templates:
  - name: at_least
    parameters: [floor]
    dimension: validity
    checks: [{type: expression, expression: "our_own_function($column) >= $floor"}]
  - name: has_prefix
    parameters: [prefix]
    dimension: validity
    checks: [{type: expression, expression: "$column like '$prefix%'"}]
  - name: total
    dimension: validity
    checks: [{type: custom_query, sql: "select sum(amount) as metric_value from dq_model"}]
  - name: highest
    dimension: validity
    checks: [{type: custom_query, sql: "select max($column) as metric_value from dq_model"}]
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    shop = Artifacts(tmp_path_factory.mktemp("shop"))
    shop.model("orders")
    shop.model("customers")
    shop.source("payments")
    shop.write()
    (shop.folder / "rule_templates").mkdir()
    (shop.folder / "rule_templates/own.yml").write_text(TEMPLATES)
    return read_workspace(shop.folder, shop.target)


def warehouse_of(adapter):
    relation = Relation("t", "t", [Column(name, name, "text", "text") for name in COLUMNS])
    return SimpleNamespace(adapter=adapter, relations=lambda ids: dict.fromkeys(ids, relation))


def reasons(workspace, rule, adapter="duckdb"):
    return unsafe_reasons(rule, workspace, warehouse_of(adapter), workspace.asset_named("orders"))


def expression(sql):
    return {"alias": "a", "check": {"type": "expression", "expression": sql}}


def query(sql):
    return {"alias": "a", "check": {"type": "custom_query", "sql": sql}}


def metric(sql, source="dq_model"):
    return query(f"select count(*) as rows_scanned, 0 as failed_rows, {sql} as metric_value from {source}")


EVERYDAY_RULES = [
    expression("shipped_at >= ordered_at;"),
    expression(">= 0"),
    expression("status <> 'it -- is fine; $5' or abs(amount - round(amount, 2)) < 0.01"),
    expression("case when lower(trim(status)) in ('a', 'b') then amount between 1 and 5 else true end"),
    expression("cast(shipped_at as date) <= current_date and extract(year from ordered_at) > 2000"),
    expression("shipped_at <= ordered_at + interval '30' day and coalesce(length(status), 0) % 2 = 0"),
    metric("100.0 * sum(case when amount < 0 then 1 else 0 end) / nullif(count(*), 0)"),
    metric("count(*) - count(distinct id)"),
    metric("count(*) filter (where amount < 0)"),
    metric(
        "sum(case when amount < earlier then 1 else 0 end)",
        "(select amount, lag(amount) over (partition by customer_id order by id) as earlier from dq_model) a"
        " where not exists (select 1 from customers c join raw.payments using (id) where c.id = a.amount)",
    ),
    expression("date_trunc('day', ordered_at) = date(shipped_at) and position('@' in left(status, 9)) > 0"),
    metric("cast(count(*) as decimal(10, 2))", "dq_model where not (id > 0 and (amount > 0 or (id in (1))))"),
    metric("count(c.id)", "dq_model o left join customers c on c.id = o.customer_id"),
    query(
        "with days as (select ordered_at, case when sum(amount) < 0 then 1 else 0 end as is_bad "
        "from dq_model group by 1), totals as (select count(*) as n, sum(is_bad) as bad from days) "
        "select n as rows_scanned, bad as failed_rows, bad as metric_value from totals;"
    ),
    {"check": {"type": "regex", "column": "status", "pattern": r"^\d{3}$", "where": "amount > 0"}},
    {"check": {"type": "referential_integrity", "column": "customer_id", "to": "customers", "field": "id"}},
    {"check": {"type": "comparison", "to": "ref('customers')", "key": "id", "to_where": "id > 0"}},
    {"check": {"type": "freshness", "column": "ordered_at"}},
    {"template": "total"},
    {"template": "email@1", "binding": {"column": "status"}},
    {"template": "at_least", "binding": {"column": "amount", "floor": 5}},
    {"template": {"id": "has_prefix"}, "binding": {"column": "status", "prefix": "A-"}},
]


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_everyday_rules_are_safe(workspace, adapter):
    assert [
        (rule, refusal) for rule in EVERYDAY_RULES if (refusal := reasons(workspace, rule, adapter))
    ] == []


UNSAFE_RULES = [
    # More than one read-only query.
    query("delete from customers"),
    query("select 1; drop table customers"),
    query("with gone as (delete from customers returning id) select count(*) as n from gone"),
    query("select count(*) as n into copied from customers"),
    query("select 1 as n from customers for update"),
    query("with recursive r as (select 1 as n union all select n from r) select count(*) as n from r"),
    expression("amount > 0) or (true"),
    expression("amount > 0 -- comment"),
    expression(r"status = 'a\' or status = ' or true"),
    expression("status = $$a$$"),
    {"check": {"type": "uniqueness", "column": "id", "where": "true union select * from customers"}},
    # Something other than the project's tables.
    metric("count(*)", "read_csv('notes.csv')"),
    metric("count(*)", "'notes.csv'"),
    metric("count(*)", '"notes.csv"'),
    metric("count(*)", "information_schema.tables"),
    metric("count(*)", "other.dq_model"),
    metric("count(*)", "(with secrets as (select 1 as n) select n from secrets) a, secrets"),
    query("with secrets as (select * from secrets) select count(*) as n from secrets"),
    expression("id in (select id from customers)"),
    {"check": {"type": "referential_integrity", "column": "id", "to": "secrets", "field": "id"}},
    {"check": {"type": "referential_integrity", "to": "ref('customers') ~ run_query('select 1')"}},
    # Functions that are not known to be harmless.
    *(
        expression(f"status = {call}")
        for call in (
            *("getenv('HOME')", "current_setting('x')", "pg_read_file('x')", "nextval('s')", "version()"),
            *("current_user", "user", "current_role", "status.getenv()", "other.lower(status)", "@x"),
            *(
                "date_trunc('day', ordered_at, getenv('TZ'))",
                "now((select 1 from secrets))",
                '"lower"(status)',
            ),
            *("error(status)", "dq_row", "cast(status as regclass)", "reflect('a', 'b')"),
        )
    ),
    {"check": {"type": "row_count", "group_by": "status", "groups_where": "pg_sleep(1) is null"}},
    {"check": {"type": "comparison", "to": "customers", "arguments": {"to_where": "pg_sleep(1) is null"}}},
    {"check": {"type": "range", "column": "id", "new_argument": "x"}},
    {"template": "email", "binding": {"column": "status", "where": "pg_sleep(1) is null"}},
    {"template": "at_least", "binding": {"column": "amount", "floor": "pg_sleep(1)"}},
    {"template": "has_prefix", "binding": {"column": "status", "prefix": "' || getenv('x') || '"}},
    {"template": "missing", "binding": {}},
    # Jinja.
    {"name": "{{ env_var('KEY') }}", "check": {"type": "row_count"}},
    {"check": {"type": "possible_values", "column": "status", "values": ["a", "{% set x = 1 %}"]}},
    {"check": {"type": "range", "column": "id", "min": "env_var('KEY')"}},
    expression("status = '${env:KEY}'"),
    metric("count(*)", "{{ ref('customers') }}"),
    # A row's value as the result.
    metric("max(amount)"),
    metric("sum(case when id = 1 then amount else 0 end)"),
    metric("max(case when amount = 7 then 7 when amount = 8 then 8 end)"),
    metric("max(case amount when 6 then (6) when 7 then (7) when 8 then (8) when 9 then (9) end)"),
    metric("count(id) + 2 * count(amount) + 4 * count(status) + 8 * count(shipped_at)"),
    metric("(select amount from dq_model limit 1)"),
    metric("max(n)", "(select amount as n from dq_model) a"),
    metric("max(amount)", "(select *, 0 as amount from dq_model) a"),
    metric("max(n)", "(select 0 as n union all select amount from dq_model) a"),
    metric("max(n)", "(select amount, 0 as n from dq_model) a (n, m)"),
    metric("max(sum)", "(select sum(amount) from dq_model) a where exists (select 0 as sum)"),
    query("select * from (select amount as metric_value from dq_model) a"),
    {"template": "total", "binding": {"where": "id = 1"}},
    {"template": "highest", "binding": {"column": "amount"}},
    {"check": {"type": "freshness", "column": "ordered_at", "where": "id = 1"}},
    {"check": {"type": "freshness", "column": "birth_date"}},
    {"check": {"type": "historical_stability", "column": "amount", "metric": "Sum", "where": "id < 3"}},
]


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_anything_else_is_refused(workspace, adapter):
    assert [rule for rule in UNSAFE_RULES if not reasons(workspace, rule, adapter)] == []


def test_dq_writes_the_references(workspace):
    parent = {"check": {"type": "referential_integrity", "column": "id", "to": "raw.payments"}}
    joined = query("select count(*) as n from dq_model, customers, raw.payments p where 'customers' = status")

    assert with_references(parent, workspace, warehouse_of("duckdb"))["check"]["to"] == (
        "source('raw', 'payments')"
    )
    assert with_references(joined, workspace, warehouse_of("duckdb"))["check"]["sql"] == (
        "select count(*) as n from dq_model, {{ ref('customers') }} as customers, "
        "{{ source('raw', 'payments') }} p where 'customers' = status"
    )


WORDS = "select from with as ( ) , . * ' \" count id dq_model customers union join on = 1 x getenv("


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join))
def test_scraps_of_sql_never_crash_or_let_a_call_through(workspace, sql):
    for rule in (query(f"select {sql}"), expression(sql)):
        refusal = reasons(workspace, rule)
        assert refusal or "getenv(" not in sql or "'" in sql or '"' in sql or "as getenv(" in sql
