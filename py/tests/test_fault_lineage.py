"""Which symptoms in a model's parents can explain a symptom in the model, by its SQL."""

import pytest

from dq.config.settings import Settings
from dq.dbt.artifacts import read_run
from dq.model.symptoms import Symptom
from dq.project.faults import FaultTracer

JOINED = "select o.id, o.code, c.name from s.o left join s.c on o.customer = c.id"
UNMATCHED = "?missing-rows:c ?nulls:o.customer ?values:o.customer ?nulls:c.id ?values:c.id"

# The SQL reads the sources o and c. A symptom is "kind:column". A lead is "kind:table.column", with a
# question mark if it is not direct.
CASES = [
    ("select id as x from s.o", "nulls:x", "nulls:o.id"),
    ('SELECT "O"."ID" AS "X" FROM "OTHER_DB"."DEV"."O"', "nulls:x", "nulls:o.id"),
    ("select id as x from s.o", "nulls:id", ""),
    (
        "with a as (select * from s.o), b as (select id + n x from a) select * from b",
        "nulls:x",
        "nulls:o.id nulls:o.n",
    ),
    ("with o as (select id as k from s.o) select k from o", "nulls:k", "nulls:o.id"),
    ("with a(p, q) as (select id, n from s.o) select q from a", "nulls:q", "nulls:o.n"),
    ("select x from (select id from s.o) t(x)", "nulls:x", "nulls:o.id"),
    ("select id + 1 as a, a * 2 as b from s.o", "values:b", "values:o.id values:o.a"),
    ("select * exclude (id) from s.o", "nulls:id", ""),
    ("select * replace (n as id) from s.o", "nulls:id", "nulls:o.n"),
    ("select * rename (n as m) from s.o", "nulls:m", "nulls:o.n"),
    ("select id from s.o union all select name from s.c", "nulls:id", "nulls:o.id nulls:c.name"),
    ("select n, id from s.o union all by name select id, n from s.c", "nulls:id", "nulls:o.id nulls:c.id"),
    ("select id from s.o except select id from s.c", "nulls:id", "nulls:o.id"),
    ("select (select max(name) from s.c) as x from s.o", "nulls:x", "nulls:c.name"),
    ("select coalesce(n, 0) as n from s.o", "nulls:n", ""),
    ("select coalesce(n, 0) as n from s.o", "values:n", "values:o.n ?nulls:o.n"),
    ("select count(n) as n from s.o", "nulls:n", ""),
    ("select n from s.o where id > 0 and n is not null", "nulls:n", ""),
    ("select n from s.o where id > 0 or n is not null", "nulls:n", "nulls:o.n"),
    ("select try_cast(n as int) as n from s.o", "nulls:n", "nulls:o.n ?values:o.n"),
    ("select case code when 1 then 'a' end as x from s.o", "nulls:x", "nulls:o.code ?values:o.code"),
    ("select case when code = 1 then n else 0 end as x from s.o", "nulls:x", "nulls:o.n"),
    ("select lag(n) over (partition by id order by code) as x from s.o", "values:x", "values:o.n"),
    (JOINED, "nulls:code", "nulls:o.code"),
    (JOINED, "nulls:name", "nulls:c.name " + UNMATCHED),
    (JOINED, "duplicates:id", "duplicates:o.id duplicates:c.id"),
    (JOINED, "missing-rows", "missing-rows:o"),
    (JOINED, "stale:code", "stale:o.code ?stale:o"),
    (JOINED.replace("left", "inner"), "missing-rows", "missing-rows:o " + UNMATCHED),
    (JOINED.replace("left", "inner"), "nulls:name", "nulls:c.name"),
    ("select id from s.o join s.c using (id)", "nulls:id", "nulls:o.id"),
    # The YAML says that c has `name`. Either source may have `n`.
    ("select name from s.o join s.c using (id)", "nulls:name", "nulls:c.name"),
    ("select n from s.o join s.c using (id)", "nulls:n", "?nulls:o.n ?nulls:c.n"),
    ("select id, sum(n) as n from s.o group by 1", "duplicates:id", ""),
    ("select id, code from s.o group by id, code", "duplicates:id", "duplicates:o.id"),
    ("select distinct id from s.o", "duplicates:id", ""),
    ("select * from s.o qualify row_number() over (partition by id order by n) = 1", "duplicates:id", ""),
    ("select row_number() over (order by id) as id from s.o", "duplicates:id", ""),
    (
        "select o.id from s.o left join (select id, count(*) as n from s.c group by id) c on o.id = c.id",
        "duplicates:id",
        "duplicates:o.id",
    ),
    ("select cast(n as int) as n from s.o", "schema:n", ""),
    (
        "with recursive r as (select id from s.o union all select id from r) select * from r",
        "nulls:id",
        "nulls:o.id",
    ),
    ("select id from elsewhere.p, s.o where o.id = p.id", "nulls:other", ""),
    ("select o.id from s.o pivot (sum(n) for code in (1, 2)) o", "nulls:id", ""),
    ("def model(dbt, session): return dbt.ref('o')", "nulls:id", ""),
    ("def model(dbt, session): return dbt.ref('o')", "stale", "stale:o stale:c"),
    pytest.param("select " + "(" * 3000 + "id" + ")" * 3000 + " as id from s.o", "nulls:id", "", id="nested"),
]
TEMPLATES = [
    ("{{ config(tags=['a']) }} {# a note #} select id as x from {{ source('raw', 'o') }}", "nulls:o.id"),
    ("{% set n = 1 %} select id as x, {{ macro('n') }} as y from {{ source('raw', 'o') }}", "nulls:o.id"),
    ("select {{ macro('id') }} as x from {{ source('raw', 'o') }}", ""),
    (
        "select id as x from {{ source('raw', 'o') }} {% if is_incremental() %} , {{ this }} {% endif %}",
        "nulls:o.id",
    ),
    ("select {% if var('a') %} id {% else %} n {% endif %} as x from {{ source('raw', 'o') }}", ""),
    ("select id as x from {{ source('raw', 'o') } ", ""),
]


def leads(shop, symptom, **model_fields):
    parents = [shop.source("o", schema="s"), shop.source("c", schema="s", columns={"name": {}})]
    model = shop.model("m", parents, **model_fields)
    shop.manifest["metadata"]["adapter_type"] = "duckdb"
    shop.test(model)
    shop.write()
    kind, _, column = symptom.partition(":")
    return {
        f"{'' if is_direct else '?'}{lead.kind}:{lead.asset.rpartition('.')[2]}.{lead.column or ''}".rstrip(
            "."
        )
        for lead, is_direct in FaultTracer(read_run(shop.target, Settings())).leads_for(
            Symptom(kind, model, column or None)
        )
    }


@pytest.mark.parametrize(("sql", "symptom", "expected"), CASES)
def test_a_symptom_is_followed_through_compiled_sql(shop, sql, symptom, expected):
    assert leads(shop, symptom, compiled=True, compiled_code=sql) == set(expected.split())


@pytest.mark.parametrize(("template", "expected"), TEMPLATES)
def test_plain_jinja_serves_where_no_sql_was_compiled(shop, template, expected):
    assert leads(shop, "nulls:x", raw_code=template) == set(expected.split())


def test_the_sql_that_an_earlier_run_compiled_comes_before_the_jinja(shop):
    compiled_file = shop.target / "compiled/shop/models/m.sql"
    compiled_file.parent.mkdir(parents=True)
    compiled_file.write_text("select n as x from s.o")
    assert leads(shop, "nulls:x", raw_code="select {{ macro() }} from {{ source('raw', 'o') }}") == {
        "nulls:o.n"
    }
