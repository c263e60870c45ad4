"""Column lineage finds the columns that a model's columns are made from, or says that it cannot."""

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dq.project.lineage import ColumnLineage, ColumnRef, Copy, TableName

SOURCE_COLUMNS = {"people": ["id", "email", "note"], "shops": ["id", "name", "kind"]}
UNKNOWN = None


def lineage_of(models, adapter="duckdb", parents=None):
    """`models` has each model's SQL by name. `-- or` separates the queries of an incremental model."""
    names_by_id = {f"source.{name}": name for name in SOURCE_COLUMNS} | {
        f"model.{name}": name for name in models
    }
    return ColumnLineage(
        adapter,
        parents or {},
        {asset_id: TableName("db", "main", name) for asset_id, name in names_by_id.items()},
        lambda asset_id: (
            models[names_by_id[asset_id]].split("-- or") if names_by_id[asset_id] in models else []
        ),
        lambda asset_id: SOURCE_COLUMNS.get(names_by_id[asset_id]),
    )


def sources_of(sql, column="x", **options):
    """Return the sources of a column of a model with this SQL, as `table.column`, or UNKNOWN."""
    lineage = lineage_of({"m": sql}, **options)
    lineage.trace(["model.m"])
    sources = lineage.traced_assets["model.m"].sources_of(column)
    return sources and {f"{table.removeprefix('source.')}.{name}" for table, name in sources}


EMAIL = {"people.email"}
SOURCES_OF_X_BY_SQL = {
    "select email || ', ' || note as x from people": {"people.email", "people.note"},
    "select /* a, b as c */ email /* ) */ as x from people": EMAIL,
    'select upper("EMAIL") X from DB.main.People': EMAIL,
    "select db.main.people.email as x from db.main.people": EMAIL,
    "select name as x from shops union all select email from people": {"shops.name", "people.email"},
    "select id as x, name as y from shops union all by name select email as y, id as x from people": {
        "shops.id",
        "people.id",
    },
    "with a(p, x) as (select id, email from people), people as (select * from a) select * from people": EMAIL,
    "select * replace (email as x) from (select id as x, email from people)": EMAIL,
    "select * rename (email as x) from people": EMAIL,
    "select email as y, lower(y) as x from people": EMAIL,
    "select (select max(email) from people p where p.id = s.id) as x from shops s": EMAIL,
    "select (select s.name) as x from shops s": {"shops.name"},
    "select x from people, lateral (select email as x) l": EMAIL,
    "select u.x from people, unnest(string_split(email, '@')) as u(x)": EMAIL,
    "select unnest([email, note]) as x from people": {"people.email", "people.note"},
    "select s.a as x from (select {'a': email} as s from people)": EMAIL,
    "select id as x from people join shops using (id)": {"people.id", "shops.id"},
    "select first_value(name) over (partition by email order by note) as x from people, shops": {
        "shops.name"
    },
    "select case when email like '%a' then kind else 'b' end as x from people, shops": {"shops.kind"},
    "select count(distinct email) as x from people;": set(),
    "select x from (values (1)) v(x)": set(),
    "select email as x from other.people": {"other.people.email"},
    "select mode() within group (order by email) as x from people": EMAIL,
    "select percentile_cont(0.5) within group (order by email) as x from people": EMAIL,
    "select string_agg(note, ',' order by email) as x from people": {"people.note"},
    "select arg_max(note, email) as x from people": {"people.note"},
    "select email as x from people -- or select 'new' as x": EMAIL,
    "select email as x from people -- or select select": UNKNOWN,
    "select email.lower() as x from people": UNKNOWN,
    "select p as x from people p": UNKNOWN,
    "select to_json(p) as x from people p": UNKNOWN,
    "select struct_pack(*columns(*)) as x from people": UNKNOWN,
    "select #2 as x from people": UNKNOWN,
    "select * from people, other.things": UNKNOWN,
    "select x from people unpivot (x for field in (email, note))": UNKNOWN,
    "with recursive r(x, y, z) as (select id, note, email from people union select y, z, x from r) "
    "select x from r": {"people.id", "people.note", "people.email"},
    "select p as x from other.people p": UNKNOWN,
    "select email as x from people select nonsense": UNKNOWN,
    "select id from people": UNKNOWN,
}


@pytest.mark.parametrize("sql", SOURCES_OF_X_BY_SQL)
def test_the_sources_of_a_column(sql):
    assert sources_of(sql) == SOURCES_OF_X_BY_SQL[sql]


def test_columns_renamed_by_a_tables_alias_are_followed_or_unknown():
    assert sources_of("select x from people as p(a, x, c)") in (EMAIL, UNKNOWN)


@pytest.mark.parametrize("adapter", ["postgres", "snowflake", "bigquery", "spark", "redshift", "unheard_of"])
def test_a_column_is_traced_in_every_dialect(adapter):
    sql = "with a as (select * from db.main.PEOPLE) select concat(Email, 'x') as X from a"
    assert sources_of(sql, adapter=adapter) == EMAIL


def test_a_parent_that_is_read_under_another_name_makes_all_unknown():
    assert (
        sources_of("select note as x from read_csv('people.csv')", parents={"model.m": ["source.people"]})
        is UNKNOWN
    )


def test_an_ephemeral_model_and_an_incremental_one():
    lineage = lineage_of(
        {
            "draft": "select email as y from people",
            "m": "with __dbt__cte__draft as (select email as y from people) select y as x, y as z "
            "from __dbt__cte__draft union all select x, x from m",
        }
    )
    lineage.trace(["model.m"])
    assert lineage.traced_assets["model.m"].sources_of("x") == {("model.draft", "y")}
    assert lineage.traced_assets["model.m"].sources_of("z") is UNKNOWN


def test_a_chain_of_thousands_of_models():
    models = {
        f"m{number}": f"select c{number - 1} as c{number} from m{number - 1}" for number in range(1, 3000)
    }
    lineage = lineage_of(models | {"m0": "select email as c0 from people"})
    lineage.trace(["model.m2999"])
    assert ("source.people", "email") in lineage.upstream([ColumnRef("model.m2999", "c2999")])


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "c", "'text'"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "({} || {})",
                "coalesce(nullif({0}, {0}), {1})",
                "case when {} = 'q' then 'r' else {} end",
                "[{}, {}][2]",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=3,
)
# Each template reads the columns a, b and c of the query that replaces SOURCE, and returns the same three.
QUERY_TEMPLATES = st.builds(
    str.format,
    st.sampled_from(
        [
            "select {0} as a, {1} b, {2} as c from (SOURCE) s",
            "with t as (SOURCE) select * from t union all select {0}, {1}, {2} from t",
            "select * from (select {0}, {1}, {2} from (SOURCE) s) t(a, b, c)",
            "select * replace ({0} as b) from (SOURCE) s",
        ]
    ),
    EXPRESSIONS,
    EXPRESSIONS,
    EXPRESSIONS,
)


@settings(max_examples=60)
@given(st.lists(QUERY_TEMPLATES, min_size=1, max_size=3))
def test_a_value_that_arrives_in_a_column_is_among_its_sources(templates):
    sql = "select id as a, email as b, note as c from people"
    for template in templates:
        sql = template.replace("SOURCE", sql)
    with duckdb.connect() as database:
        database.execute(
            "create table people as select 'people.id' id, 'people.email' email, 'people.note' note"
        )
        rows = database.execute(sql).fetchall()
    for index, column in enumerate("abc"):
        arrived = {
            f"people.{name}"
            for name in SOURCE_COLUMNS["people"]
            if any(name in (row[index] or "") for row in rows)
        }
        assert arrived <= sources_of(sql, column)


@pytest.mark.parametrize(
    ("sql", "effects"),
    [
        ("with a as (select * from people) select cast(trim(id) as int) as x from a", ""),
        ("select id / 100 as x from people", ""),
        ("select id as x from people where note is null", "drop_rows"),
        ("select p.id as x from people p left join shops s on p.note = s.name", "add_duplicates drop_rows"),
        (
            "select p.id as x from shops s left join people p on p.note = s.name",
            "add_nulls add_duplicates drop_rows",
        ),
        ("select id as x from people union all select null from shops", "add_nulls add_duplicates"),
        ("select id as x from people -- or select id as x from people", "add_duplicates"),
        ("select -id as x from people", None),
        ("select id * -1 as x from people", None),
        ("select sum(id) as x from people", None),
        ("select id as x from people union all select 7 from shops", None),
    ],
)
def test_a_copy_knows_what_may_happen_to_its_rows(sql, effects):
    lineage = lineage_of({"m": sql})
    lineage.trace(["model.m"])
    flags = {f"may_{effect}": True for effect in (effects or "").split()}
    expected = None if effects is None else Copy(frozenset({("source.people", "id")}), **flags)
    assert lineage.traced_assets["model.m"].copies.get("x") == expected


@pytest.mark.parametrize(
    ("sql", "uses"),
    [
        ("select note, sum(id) as x from people group by 1", {("note", "group", ()), ("id", "sum", ())}),
        (
            "with a as (select lower(note) as n from people) select n from a where n in ('x', 'y')",
            {("note", "filter", ("x", "y"))},
        ),
        (
            "select p.id from people p join shops s on p.note = s.name",
            {("note", "join", ()), ("name", "join", ())},
        ),
        ("select id from people where note is null", set()),
        ("select case when note = '0' then null else note end as x from people", set()),
    ],
)
def test_a_model_tells_how_it_uses_the_columns_of_its_parents(sql, uses):
    lineage = lineage_of({"m": sql})
    lineage.trace(["model.m"])
    assert {(use.source[1], use.kind, use.literals) for use in lineage.traced_assets["model.m"].uses} == uses
