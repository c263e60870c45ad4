"""The rules that decide which columns and values are personal."""

import pytest

from dq.project.lineage import ColumnLineage, TableName
from dq.project.privacy.marks import may_be_card, may_hold_personal_data
from dq.project.privacy.policy import PrivacyPolicy
from dq.project.workspace import read_workspace


def policy_of(shop, sql_by_id):
    """Return the shop's policy, given each model's SQL. Every source has the columns x, id and inherited."""
    workspace = read_workspace(shop.folder, shop.target)
    tables = {
        asset_id: TableName("", "", document.identifier)
        for asset_id, document in workspace.documents.assets.items()
    }

    def columns_of(asset_id):
        return ["x", "id", "inherited"] if asset_id.startswith("source.") else None

    def sql_of(asset_id):
        return [sql_by_id[asset_id]] if sql_by_id.get(asset_id) else []

    lineage = ColumnLineage("duckdb", workspace.run.graph.parents, tables, sql_of, columns_of)
    return PrivacyPolicy(workspace, {}, lineage, columns_of)


@pytest.mark.parametrize(
    ("name", "column_properties", "table_properties", "is_personal"),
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
def test_which_columns_are_personal(shop, name, column_properties, table_properties, is_personal):
    parent = shop.source("people", columns={"inherited": {"name": "inherited", "meta": {"personal": True}}})
    asset = shop.model(
        "orders", [parent], columns={name: {"name": name, **column_properties}}, **table_properties
    )
    shop.write()
    sql = table_properties.get(
        "raw_code", f"select inherited, id as {name.replace('inherited', 'id')} from people"
    )
    assert bool(policy_of(shop, {asset: sql}).sensitivity_of(asset, name).personal_reason) is is_personal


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
    assert may_hold_personal_data(value) is expected


def test_a_personal_table_marks_what_is_built_from_it(shop):
    parent = shop.source("people", meta={"pii": True}, columns={"id": {"name": "id", "meta": {"pii": False}}})
    built, cleared = shop.model("built", [parent]), shop.model("cleared", [parent], meta={"pii": False})
    shop.write()
    policy = policy_of(shop, dict.fromkeys((built, cleared), "select * from people"))
    columns = ((built, "x"), (built, "id"), (cleared, "x"))
    assert [bool(policy.sensitivity_of(*column).personal_reason) for column in columns] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(("last_sql", "is_personal"), [("select 1 as y", False), (None, True)])
def test_a_mark_passes_down_a_long_chain_and_what_is_untraced_is_withheld(shop, last_sql, is_personal):
    parent = shop.source("m0", columns={"x": {"name": "x", "tags": ["pii"]}})
    sql_by_id = {}
    for number in range(1, 1500):
        parent = shop.model(f"m{number}", [parent])
        sql_by_id[parent] = f"select id as x, x as id from m{number - 1}"
    last = shop.model("last", [parent])
    shop.write()
    policy = policy_of(shop, sql_by_id | {last: last_sql})
    assert bool(policy.sensitivity_of(last, "y").personal_reason) == is_personal
    assert [bool(policy.sensitivity_of(parent, name).personal_reason) for name in ("id", "x")] == [
        True,
        False,
    ]


def test_a_card_number_is_told_from_other_numbers():
    numbers = (
        4111111111111111,
        "4.111111111111111E15",
        "4111111111111111.00",
        4111111111111112,
        1700000000000,
        "NaN",
        "-inf",
    )
    assert [may_be_card(number) for number in numbers] == [True] * 3 + [False] * 4
