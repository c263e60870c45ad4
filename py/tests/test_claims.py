"""What the fields of a dictionary's entry claim, and the claims in prose that no check tests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dq.features.dictionary.claims.entry_claims import read_claims
from dq.features.dictionary.claims.owners import is_same_owner, owner_claims
from dq.features.dictionary.claims.types import parse_type, type_claim, type_difference
from dq.features.dictionary.claims.zones import zone_claims
from dq.features.dictionary.detectors.usefulness import weak_definition_reason
from dq.features.dictionary.records import Entry
from test_sentences import COLUMNS, ORDERS, TOKENS


def make_entry(wording, column="x"):
    """Return an entry whose wording is either a description or a dict of fields."""
    return Entry("", column, wording if isinstance(wording, dict) else {"description": wording})


def cases(wordings_by_expected):
    """Run the test once for each wording, with the key that it is listed under as `expected`."""
    pairs = [
        (wording, expected) for expected, wordings in wordings_by_expected.items() for wording in wordings
    ]
    return pytest.mark.parametrize(("wording", "expected"), pairs)


def claims_of(column, fields=None, **attributes):
    claims = read_claims(Entry("", column, fields or {}, **attributes), ORDERS, COLUMNS.get(column))
    texts = [statement.obstacle or statement.text for _, statement in claims.stated]
    return texts + [f"allows {allowed}" for allowed in claims.allowed]


@pytest.mark.parametrize(
    ("column", "fields", "expected"),
    [
        ("note", {"nullable": "No"}, ["never null"]),
        ("note", {"required": "TRUE", "description": "Never null."}, ["never null"]),
        ("note", {"type": "varchar not null"}, ["never null"]),
        ("note", {"nullable": "Y"}, ["allows nulls"]),
        ("note", {"required": "no"}, ["allows nulls"]),
        ("note", {"nullable": "sometimes"}, ["dq does not know the word; write yes or no"]),
        ("sku", {"unique": "x"}, ["unique"]),
        ("sku", {"unique": "no"}, ["allows duplicates"]),
        ("sku", {"unique": "Yes (per customer)"}, ["unique for each customer"]),
        ("order_id", {"primary": "2"}, ["unique", "never null, as a primary key"]),
        ("order_id", {"key": "PRI"}, ["unique", "never null, as a primary key"]),
        ("customer_id", {"key": "FK", "references": "customers"}, ["refers to customers"]),
        (
            "customer_id",
            {"references": "FK to customers", "referenced": "code"},
            ["customers has no column code"],
        ),
        ("customer_id", {"foreign": "yes"}, ["it names no table of this project"]),
        ("total", {"min": "0", "max": "1,250"}, [">= 0", "<= 1250"]),
        ("total", {"range": "[1, 10]"}, [">= 1 and <= 10"]),
        ("total", {"range": "small"}, ["dq cannot read this as a range of the column's type"]),
        ("total", {"unit": "pct"}, ["percent"]),
        ("total", {"unit": "EUR"}, []),
        (None, {"grain": "one row per customer per day"}, ["one row per customer and day"]),
        (None, {"primary": "customer_id, sku"}, ["the primary key is customer_id, sku"]),
    ],
)
def test_fields(column, fields, expected):
    assert claims_of(column, fields) == expected


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("status", ["A = active; B = barred"], ["one of A, B"]),
        ("status", ["['a b' nan 'c' nan]"], ["one of a b, c"]),
        ("status", ["e.g. a, b"], ["among others a, b"]),
        ("status", ["free text"], []),
        ("quantity", ["0", "1-3"], ["one of 0, 1, 2, 3"]),
        ("quantity", ["1-5"], [">= 1 and <= 5"]),
        ("quantity", ["few, many"], ["not every listed value fits the column's type"]),
    ],
)
def test_the_field_of_values(column, cells, expected):
    assert claims_of(column, values=cells) == expected


def test_numbers_in_a_file_with_decimal_commas():
    description = {"description": "Between 0,5 and 1.250."}
    assert claims_of("total", description, has_decimal_comma=True) == [">= 0.5 and <= 1250"]
    assert claims_of("due_on", {"min": "01/02/2024"}, ambiguities={"min": "two readings"}) == ["two readings"]


@cases(
    {
        (0, 0): ["In UTC.", "Converted from PST to UTC.", "GMT, not local time.", {"timezone": "utc"}],
        (-5, -4): ["US Eastern time", "Stored in EST", "New York time.", {"timezone": "America/Toronto"}],
        (2, 2): ["In UTC+2.", {"timezone": "+02:00"}],
        None: ["Delivery time, est. by the courier.", "Date/time of the order."],
    }
)
def test_zones(wording, expected):
    """The expected value is the hours ahead of UTC in January and in July."""
    hours = [tuple(seconds / 3600 for seconds in zone.offsets) for zone in zone_claims(make_entry(wording))]
    assert hours == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("claimed", "actual", "expected"),
    [
        ("int", "BIGINT", None),
        ("Number", "double precision", None),
        ("datetime64[ns]", "timestamp without time zone", None),
        ("str", "uuid", None),
        ("integer", "DECIMAL(10,2)", "detail"),
        ("varchar(5)", "character varying(9)", "detail"),
        ("date", "TIMESTAMP", "detail"),
        ("string", "integer", "kind"),
    ],
)
def test_types(claimed, actual, expected):
    assert type_difference(parse_type(claimed), parse_type(actual)) == expected


def test_owners():
    assert is_same_owner("The Finance team", "finance@example.com")
    assert not is_same_owner("Data Science", "Data Platform")
    assert [claim.name for claim in owner_claims(make_entry("Fees. Owned by the ops team."))] == ["ops team"]
    assert not owner_claims(make_entry("Whether it is owned by the city."))
    assert not owner_claims(make_entry({"owner": "TBD"}))


@cases(
    {
        True: ["", "TODO: ask", "n/a", "The order's ID.", "Order identifier"],
        False: ["Printed on the receipt.", "Unknown until it ships."],
    }
)
def test_weak_definitions(wording, expected):
    assert bool(weak_definition_reason(wording, "order_id", "orders")) is expected


@given(
    st.lists(st.sampled_from(TOKENS), max_size=8).map(" ".join),
    st.sampled_from(["range", "min", "timezone", "type", "unique", "key", "references", "grain", "primary"]),
    st.sampled_from([None, *COLUMNS]),
)
def test_a_field_is_tested_or_has_a_reason_why_not(text, field, column):
    entry = Entry("", column, {field: text}, values=[text or "a"])
    for rule in (zone_claims, owner_claims, type_claim):
        rule(entry)
    for _, statement in read_claims(entry, ORDERS, COLUMNS.get(column)).stated:
        assert bool(statement.check) != bool(statement.obstacle)
