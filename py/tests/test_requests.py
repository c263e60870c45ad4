"""The reader of requests: what each wording asks for, what is refused, and how a file is split."""

import re
from pathlib import Path

import pytest
import sqlglot
from hypothesis import given
from hypothesis import strategies as st

from dq.features.propose.requests import MAX_REQUESTS, read_file, split_requests
from dq.model.errors import DqError
from dq.sentences import Column, Table, read_request, with_qualifiers
from dq.sentences.records import Unread, in_dialect
from test_sentences import COLUMNS, ORDERS, TOKENS

FLIGHTS = Table(
    "flights",
    (
        Column("flight_id", "number", 0),
        Column("crew_id", "number", 0),
        Column("dep_airport", "text"),
        Column("arr_airport", "text"),
        Column("network", "text", values=("3G", "4G")),
        Column("cargo_kg", "number", 1),
        Column("list_price", "number", 2),
        Column("seats_sold", "number", 0),
        Column("seats_free", "number", 0),
    ),
    lambda name: None,
)


def meaning(text, table=ORDERS):
    (sentence,) = split_requests(text)
    statements = read_request(sentence, table)
    if isinstance(statements, Unread):
        return f"no rule: {statements.reason}"
    return "; ".join(
        f"{statement}{'' if statement.tolerance == '0' else f' but {statement.tolerance}'}"
        for statement in statements
    )


def cases(text):
    return [tuple(map(str.strip, line.split("|"))) for line in text.strip().splitlines()]


READINGS = """
orders  | Every order needs a customer id.               | customer_id: always has a value
orders  | Flag orders without a note.                    | note: always has a value
orders  | The SKU is not optional.                       | sku: always has a value
orders  | Don't let the SKU be null.                     | sku: never null
orders  | No two orders can share a SKU.                 | one row per SKU
orders  | The same SKU can't be on two orders.           | sku: unique
orders  | One row per customer per SKU.                  | one row per customer and SKU
orders  | Status must be placed, shipped or lost.        | status: one of placed, shipped, lost
orders  | We only allow placed or shipped.               | status: one of placed, shipped
orders  | Totals can't be negative.                      | total: >= 0
orders  | Raise an error for any negative total.         | total: >= 0
orders  | Keep the discount between 0 and 50.            | discount: >= 0 and <= 50
orders  | The total really should always be at least 1.  | total: >= 1
orders  | SKUs should start with 44.                     | sku: matches ^44
orders  | SKUs shouldn't contain digits.                 | sku: matches ^[^0-9]*$
orders  | An order never ships before it is placed.      | shipped_at >= ordered_at
orders  | Subtract discount from total and you get share. | share = total - discount
orders  | Each order belongs to a customer in customers. | customer_id: refers to customers
orders  | Shipped orders need a ship date. | shipped_at: always has a value where status = 'shipped'
orders  | Gifts never get a discount.                    | discount: null where is_gift = true
orders  | A note should only be set when quantity > 1.   | note: null where not (quantity > 1)
orders  | A note is required unless the order is a gift. | note: always has a value where not (is_gift = true)
orders  | At most 2% of notes may be missing.            | note: always has a value but 2%
orders  | Alert me if more than 5% of notes are null.    | note: never null but 5%
orders  | Alert me if there are fewer than 100 rows.     | at least 100 rows
orders  | The newest order date is at most 6 hours old.  | ordered_at: at most 6 hours old but 6
flights | The departure airport is required.             | dep_airport: always has a value
flights | Cargo weight is limited to 900 kg.             | cargo_kg: <= 900
flights | List price starts at 50.                       | list_price: >= 50
flights | Network is one of 3G, 4G, 5G.                  | network: one of 3G, 4G, 5G
flights | Seats sold is at most 180 per flight.          | seats_sold: <= 180
"""


@pytest.mark.parametrize(("table_name", "text", "expected"), cases(READINGS))
def test_a_request_has_one_meaning(table_name, text, expected):
    assert meaning(text, {"orders": ORDERS, "flights": FLIGHTS}[table_name]) == expected


REFUSALS = """
flights | Seats must be positive.                      | it could mean
orders  | The ship_mode is required.                   | has no column ship_mode
orders  | The data should look sensible.               | names no column
orders  | International orders need a note.            | does not know this wording
orders  | The note is optional.                        | does not know this wording
orders  | The total is usually positive.               | does not know this wording
orders  | The note and the SKU must be unique.         | does not know this wording
orders  | The total is not always positive.            | does not know this wording
orders  | The SKU is not always unique.                | what may happen
orders  | Every refund must have a note.               | which rows
orders  | Not every order has a note.                  | does not know this wording
orders  | The total is at most 10% above the discount. | does not know this wording
orders  | Each customer has at least one order.        | count rows
orders  | The share must be at most 20%.               | as 20 or as 0.2
orders  | The total must be at most 500 cents.         | its unit may not be
orders  | The total must be under 10,5.                | one number or two
orders  | The total quantity must be below 1000.       | a sum over rows
orders  | An order cannot be placed unless it is shipped. | no rule
orders  | The average total must be above 20.          | does not know this wording
"""


@pytest.mark.parametrize(("table_name", "text", "reason"), cases(REFUSALS))
def test_a_request_that_is_unclear_gives_a_reason_and_no_rule(table_name, text, reason):
    answer = meaning(text, {"orders": ORDERS, "flights": FLIGHTS}[table_name])
    assert answer.startswith("no rule") and reason in answer


@pytest.mark.parametrize(
    "text",
    [
        "Flag orders where the total is 0 and the discount is 0.",
        "Alert me if the total is 0 and the discount is 0.",
        "The total and the discount can't both be 0.",
    ],
)
def test_a_fault_of_two_parts_is_one_rule(text):
    assert meaning(text) == "not coalesce((total = 0 and discount = 0), false)"


def test_a_condition_outside_a_request_stays_with_it():
    text = """Rules:
        A note is required. Except for gifts.
        Shipped orders:
        - The total must be positive.
        The SKU is required. Only for gifts.
        Unless the order is a gift, the total is required."""
    assert [meaning(sentence.text)[:50] for sentence in with_qualifiers(split_requests(text), ORDERS)] == [
        "note: always has a value where not (is_gift = true",
        "total: > 0 where status = 'shipped'",
        "no rule: dq does not know this wording; say it mor",
        "total: always has a value where not (is_gift = tru",
    ]


def test_the_examples_of_the_manual_are_read():
    page = (Path(__file__).parents[2] / "docs/propose.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?m)^\| [a-z ]+ \| ([A-Z].+\.) \|$", page)
    assert len(examples) > 15
    assert [text for text in examples if meaning(text).startswith("no rule")] == []


@given(
    st.lists(st.sampled_from([*TOKENS, "flag", "orders", "need", "each", "no", "can't", "we"]), max_size=12)
)
def test_any_text_gives_a_reason_or_valid_sql_on_real_columns(tokens):
    for sentence in split_requests(" ".join(tokens)):
        statements = read_request(sentence, ORDERS)
        assert statements
        for statement in [] if isinstance(statements, Unread) else statements:
            assert set(statement.columns) <= set(COLUMNS)
            for sql in filter(None, (statement.where, statement.arguments.get("expression"))):
                tree = sqlglot.parse_one(in_dialect(sql, "postgres"), read="postgres")
                assert {column.name for column in tree.find_all(sqlglot.exp.Column)} <= set(COLUMNS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Fees are under \u20ac5, always\nCodes are 'a'\n",
        "# Rules\r\n\r\n- [ ] Fees are under \u20ac5, always\r\n2) Codes are \u2018a\u2019",
        "\"Fees are under \u20ac5, always\",,\n,,\nCodes are 'a',,\n",
    ],
)
def test_a_file_gives_the_same_requests_however_it_was_saved(tmp_path, text, encoding):
    path = tmp_path / "requests.txt"
    path.write_bytes(text.encode(encoding))
    texts = [sentence.text for sentence in split_requests(read_file(path))]
    assert texts == ["Fees are under \u20ac5, always", "Codes are 'a'"]


def test_too_many_requests_are_refused():
    with pytest.raises(DqError, match="the limit is"):
        split_requests("The note is required.\n" * (MAX_REQUESTS + 1))
