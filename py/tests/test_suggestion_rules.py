from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dq.features.profile.records import ColumnProfile, Frequent, Share, TableProfile
from dq.features.suggest.freshness import allowed_age
from dq.features.suggest.from_profile import from_profile, is_category
from dq.features.suggest.suggester import leeway
from dq.model.catalogue import EQUIVALENTS, KNOWN_TESTS
from dq.project.lineage import ColumnLineage, TableName
from dq.project.privacy.marks import holds_personal, may_be_card
from dq.project.privacy.policy import Privacy
from dq.project.workspace import read_workspace
from dq.warehouse.statements import MOST_COLUMNS, Probe, batches, fuse


def privacy_of(shop, sql):
    """`sql` has each model's by its id. A source has the columns x, id and inherited."""
    workspace = read_workspace(shop.folder, shop.target)
    tables = {
        key: TableName("", "", document.identifier) for key, document in workspace.documents.assets.items()
    }

    def columns_of(asset_id):
        return ["x", "id", "inherited"] if asset_id.startswith("source.") else None

    def sql_of(asset_id):
        return [sql[asset_id]] if sql.get(asset_id) else []

    lineage = ColumnLineage("duckdb", workspace.run.graph.parents, tables, sql_of, columns_of)
    return Privacy(workspace, {}, lineage, columns_of)


def suggested(check, name="x", kind="text", counts=None, **facts):
    frequent = [Frequent(*each) for each in (counts or {}).items()]
    facts = {"nulls": 0, "values": 1000, "distinct": len(frequent) or 500, "frequent": frequent} | facts
    columns = [ColumnProfile("first", "", "boolean", 1), ColumnProfile(name, "", kind, **facts)]
    found = [
        each.arguments
        for each in from_profile(TableProfile("a", "a", 1000, None, columns))
        if each.check == check
    ]
    return found[0] if found else None


@pytest.mark.parametrize(
    ("check", "field", "name", "share"),
    [
        ("capitalization", "capitalization", "upper", 0.9),
        ("data_type", "inferred_type", "date", 0.5),
        ("data_class", "data_class", "url", 0.5),
    ],
)
def test_a_share_must_be_over_its_bar(check, field, name, share):
    assert suggested(check, **{field: Share(name, share)}) is None
    assert list(suggested(check, **{field: Share(name, share + 0.001)}).values()) == [name]


def test_a_format_lists_the_other_common_masks():
    assert suggested("format", formats=[Share("A9", 0.5), Share("9A", 0.5)]) is None
    assert suggested("format", formats=[Share("A9", 0.6), Share("9A", 0.39), Share("a", 0.01)]) == {
        "pattern": ["A9", "9A"]
    }


@pytest.mark.parametrize(
    ("label", "name", "is_own"),
    [
        ("raw.orders", "order_id", True),
        ("stg_shop__orders.v2", "OrderId", True),
        ("orders", "id", True),
        ("orders", "customer_id", False),
    ],
)
def test_a_tables_own_key_gets_no_leeway_wherever_it_stands(label, name, is_own):
    key = ColumnProfile(name, "", "exact", nulls=0, values=100, distinct=100)
    table = TableProfile("a", label, 100, None, [ColumnProfile("region", "", "text", 100), key])
    assert [each.is_habit for each in from_profile(table) if each.check == "uniqueness"] == [not is_own]


@pytest.mark.parametrize(
    ("nulls", "expected"), [(0, {"failure": 0}), (1, None), (50, None), (51, {"failure": "5%"})]
)
def test_completeness(nulls, expected):
    assert suggested("completeness", nulls=nulls) == expected


@pytest.mark.parametrize(
    ("name", "counts", "values"),
    [
        (
            "x",
            {"shipped": 900, "placed": 70, "shiped": 20, "Placed ": 5, "N/A": 4, "zzz": 1},
            ["placed", "shipped"],
        ),
        ("x", {"plan a": 950, "plan b": 50}, ["plan a", "plan b"]),
        ("x", {"a": 990, "b": 5, "c": 2, "d": 2, "e": 1}, None),
        ("x", {"only": 1000}, None),
        ("fiscal_year", {"FY24": 500, "FY25": 500}, None),
    ],
)
def test_possible_values_need_a_settled_set(name, counts, values):
    assert suggested("possible_values", name, counts=counts) == (values and {"values": values})


@pytest.mark.parametrize(
    ("name", "negatives", "is_suggested"),
    [("price", 10, True), ("price", 11, False), ("balance", 0, False), ("shopId", 0, False)],
)
def test_a_minimum_of_zero(name, negatives, is_suggested):
    assert bool(suggested("range", name, "double", negatives=negatives)) is is_suggested


@pytest.mark.parametrize(("rows", "room"), [(20, "5%"), (300, "1%"), (9_999, "0.04%"), (10_000, None)])
def test_leeway(rows, room):
    assert leeway(rows) == room


def test_freshness_allows_for_weekends_but_not_for_one_old_row():
    days = [date(2024, 1, 1) + timedelta(days=each) for each in range(28)]
    assert allowed_age(dict.fromkeys([date(1970, 1, 1), *days], 50), "timestamp")[0] == 27
    assert allowed_age({each: 50 for each in days if each.weekday() < 5}, "timestamp")[0] == 75


def test_every_equivalent_is_a_known_test():
    assert EQUIVALENTS.keys() <= KNOWN_TESTS.keys()


@pytest.mark.parametrize(
    ("name", "column", "table", "is_withheld"),
    [
        ("x", {"meta": {"contains_pii": True}}, {}, True),
        ("x", {"config": {"meta": {"classification": "Restricted"}}}, {}, True),
        ("x", {"tags": ["PII"]}, {}, True),
        ("x", {"policy_tags": ["projects/1"]}, {}, True),
        ("x", {}, {"meta": {"pii": True}}, True),
        ("x", {"meta": {"pii": False}}, {"meta": {"pii": True}}, False),
        ("x", {"meta": {"classification": "internal"}, "tags": ["non_pii"]}, {}, False),
        ("x", {"meta": {"pii": {"category": "name", "masked": False}}}, {}, True),
        ("x", {"tags": ["pii:phone_no"]}, {}, True),
        ("emails", {"meta": {"restricted": False}}, {}, True),
        ("provider_first_name", {}, {}, True),
        ("account_holder", {}, {}, True),
        ("customer_id", {}, {}, False),
        (
            "new",
            {},
            {
                "raw_code": "with a as (select trim(t.inherited, 'x') as old from people t)"
                " select old as New from a"
            },
            True,
        ),
        ("n", {}, {"raw_code": "select inherited, count(inherited) as n from people"}, False),
        ("LastName", {}, {}, True),
        ("last_name", {"meta": {"personal": False}}, {}, False),
        ("email_status", {}, {}, False),
        ("inherited", {}, {}, True),
    ],
)
def test_personal_columns(shop, name, column, table, is_withheld):
    parent = shop.source("people", columns={"inherited": {"name": "inherited", "meta": {"personal": True}}})
    asset = shop.model("orders", [parent], columns={name: {"name": name, **column}}, **table)
    shop.write()
    sql = table.get("raw_code", f"select inherited, id as {name.replace('inherited', 'id')} from people")
    assert bool(privacy_of(shop, {asset: sql}).standing(asset, name).personal) is is_withheld


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("ask a@b.example", True),
        ("call 020 7946 0000", True),
        ("Ann, 555.123.4567", True),
        ("from 10.0.0.1", True),
        ("2001:db8::1", True),
        ('{"a": 1}', True),
        ("0.123456789012", False),
        ("2024-01-31 10:00:00.123456", False),
        ("AB-123456", False),
    ],
)
def test_personal_text_inside_a_value(value, expected):
    assert holds_personal(value) is expected


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3), st.integers(1, 900)), max_size=6))
def test_each_probe_is_in_one_statement_of_its_own_scan(asked):
    probes = [
        Probe(scan, {f"n{each}": f"f({group}, {each})" for each in range(size)})
        for scan, group, size in asked
    ]
    found = batches(probes)
    assert sorted(index for batch in found for index in batch) == list(range(len(probes)))
    for batch in found:
        statement = fuse([probes[index] for index in batch])
        selected = [line.strip().partition(" as ")[0] for line in statement.sql.splitlines()[1:-1]]
        assert (
            len(set(selected)) == len(selected) <= MOST_COLUMNS
            and len({probes[index].scan for index in batch}) == 1
        )
        assert statement.figures(selected) == [probes[index].aggregates for index in batch]


def test_a_personal_table_marks_what_is_built_from_it(shop):
    parent = shop.source("people", meta={"pii": True}, columns={"id": {"name": "id", "meta": {"pii": False}}})
    built, cleared = shop.model("built", [parent]), shop.model("cleared", [parent], meta={"pii": False})
    shop.write()
    privacy = privacy_of(shop, dict.fromkeys((built, cleared), "select * from people"))
    columns = ((built, "x"), (built, "id"), (cleared, "x"))
    assert [bool(privacy.standing(*column).personal) for column in columns] == [True, False, False]


@pytest.mark.parametrize(("last_sql", "is_personal"), [("select 1 as y", False), (None, True)])
def test_a_mark_passes_down_a_long_chain_and_what_is_untraced_is_withheld(shop, last_sql, is_personal):
    parent, sql = shop.source("m0", columns={"x": {"name": "x", "tags": ["pii"]}}), {}
    for number in range(1, 1500):
        parent = shop.model(f"m{number}", [parent])
        sql[parent] = f"select id as x, x as id from m{number - 1}"
    last = shop.model("last", [parent])
    shop.write()
    privacy = privacy_of(shop, sql | {last: last_sql})
    assert bool(privacy.standing(last, "y").personal) == is_personal
    assert [bool(privacy.standing(parent, name).personal) for name in ("id", "x")] == [True, False]


def test_only_a_known_category_gets_a_list():
    names = (
        "status",
        "paymentMethod",
        "country_code",
        "is_gift",
        "name",
        "leiden",
        "diagnosis_code",
        "status_note",
        "cancer_type",
    )
    assert [is_category(ColumnProfile(name, "", "text", 0)) for name in names] == [True] * 4 + [False] * 5


def test_a_card_among_numbers():
    numbers = (
        4111111111111111,
        "4.111111111111111E15",
        "4111111111111111.00",
        4111111111111112,
        1700000000000,
        "NaN",
        "-inf",
    )
    assert [may_be_card(each) for each in numbers] == [True] * 3 + [False] * 4


def test_in_a_snapshot_only_the_key_of_a_version_is_unique():
    columns = [ColumnProfile(name, "", "text", 0, values=99, distinct=99) for name in ("id", "dbt_scd_id")]
    table = TableProfile("a", "a", 99, None, [*columns, ColumnProfile("dbt_valid_to", "", "timestamp", 99)])
    found = [
        (each.column, each.check)
        for each in from_profile(table)
        if each.check == "uniqueness" or "dbt" in str(each.column)
    ]
    assert found == [("dbt_scd_id", "uniqueness")]
