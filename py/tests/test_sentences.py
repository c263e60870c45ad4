"""The reader of sentences: what each wording claims, what it does not, and what is reported as unread."""

import re
from pathlib import Path

import pytest
import sqlglot
from hypothesis import given
from hypothesis import strategies as st

from dq.sentences import Column, Parent, Table, read
from dq.sentences.records import in_dialect

COLUMNS = {
    column.name: column
    for column in (
        Column("order_id", "number", 0),
        Column("customer_id", "number", 0),
        Column("status", "text", values=("placed", "shipped", "on hold")),
        Column("answer", "text", values=("Y", "N")),
        Column("sku", "text"),
        Column("note", "text"),
        Column("quantity", "number", 0),
        Column("unit_price", "number", 2),
        Column("discount", "number", 2),
        Column("total", "number", 2),
        Column("share", "number"),
        Column("wait_days", "number", 0),
        Column("is_gift", "boolean"),
        Column("ordered_at", "timestamp"),
        Column("shipped_at", "timestamp"),
        Column("due_on", "date"),
        Column("end", "timestamp"),
    )
}
CUSTOMERS = Parent("model.shop.customers", "customers", "customers", "ref('customers')", ("id", "name"))
ORDERS = Table("fct_orders", tuple(COLUMNS.values()), lambda name: CUSTOMERS if name == "customers" else None)

# Each line has a column (or "-" for the table), a text, and what dq reads in it. A reading that is not
# certain has its certainty in front, and one with an unread condition "limited".
READINGS = """
note        | Always populated.                              | always has a value
note        | The depot; never null.                         | never null
note        | Who sold it. Must never be null.               | never null
note        | Nulls are not allowed.                         | never null
note        | Present for all orders.                        | always has a value
note        | Deprecated, always null.                       | null
note        | Always set (except for guests).                | limited always has a value
note        | For shipped orders, always populated.          | always has a value where status = 'shipped'
note        | Required for gifts.                            | always has a value where is_gift = true
note        | Only set when quantity > 1.                    | null where not (quantity > 1)
note        | Null unless the status is on hold.             | null where not (status = 'on hold')
note        | Required. Null for guests.                     | limited always has a value; limited null
sku         | Duplicates are not allowed.                    | unique
sku         | No two orders share the same value.            | unique
sku         | A handle, never reused.                        | unique
sku         | Unique within a customer.                      | unique for each customer
sku         | Should be unique but isn't.                    | limited unique
order_id    | Surrogate key (PK)                             | unique; never null, as a primary key
order_id    | Unique identifier for each order.              | unique
customer_id | Unique identifier of the customer.             | possible unique
customer_id | Foreign key to the customers table.            | refers to customers
customer_id | Must exist in customers.id.                    | refers to customers
-           | One row per order.                             | one row per order
-           | 1 record per customer per day                  | one row per customer and day
-           | Unique on (customer_id, sku).                  | one row per customer_id and sku
-           | Gift orders are excluded.                      | likely not (is_gift = true)
-           | An order never ships before it is placed.      | shipped_at >= ordered_at
status      | One of a, b or c.                              | one of a, b, c
status      | The stage (placed/shipped).                    | one of placed, shipped
status      | Placed, shipped or on hold.                    | one of placed, shipped, on hold
status      | How often we charge: `weekly` or `yearly`.     | likely one of weekly, yearly
status      | Values:\\n- placed: new\\n- lost               | one of placed, lost
status      | The stage, e.g. placed or lost.                | likely among others placed, lost
status      | Always 'EUR'.                                  | one of EUR
answer      | We put “Y” if it was paid. If not, we put “N.” | one of Y, N
answer      | A true/false marker for presents.              | likely one of TRUE, FALSE
quantity    | Set to 1 for renewals and to 0 otherwise.      | one of 1, 0
is_gift     | True iff total = 0.                     | true where total = 0; false where not (total = 0)
quantity    | Score, 1 to 10.                                | >= 1 and <= 10
quantity    | On a 1\u201310 scale.                          | >= 1 and <= 10
quantity    | Must be >= -5 and <= 5                         | >= -5; <= 5
quantity    | Effort, 1-5, or 99 if not answered.            | >= 1 and <= 5 where not (quantity = 99)
total       | From 1 to 5. 99 means no answer.               | >= 1 and <= 5 where not (total = 99)
total       | Never negative.                                | >= 0
total       | Can't be zero or less.                         | > 0
total       | Does not exceed 10 thousand.                   | <= 10000
total       | Capped at $10,000.                             | <= 10000
total       | For refunds, must be < 0.                      | limited < 0
share       | The discount as a fraction.                    | likely fraction
total       | Equals quantity * unit_price - discount.       | total = quantity * unit_price - discount
total       | Quantity times unit price.                     | likely total = quantity * unit_price
discount    | Never more than the total.                     | discount <= total
wait_days   | Days from `due_on` to `end`.            | wait_days = date_diff('day', due_on, "end")
shipped_at  | On or after the order date.                    | shipped_at >= ordered_at
shipped_at  | Always before `end`.                           | shipped_at < "end"
due_on      | Always 30 days after ordered_at.               | due_on = ordered_at + interval 30 day
due_on      | Never in the future.                           | due_on <= current_date
sku         | Always in upper case.                          | in upper case
sku         | At most 12 characters.                         | a length of at most 12
sku         | Two capital letters, a dash and four digits.   | matches ^[A-Z]{2}-[0-9]{4}$
sku         | In the format INV-####.                        | matches ^INV-[0-9]{4}$
sku         | Starts with 'a.b'.                             | matches ^a\\.b
sku         | ISO 3166-1 alpha-2 code.                       | a valid country code
share       | A fraction, in [0, 1].                         | likely fraction; >= 0 and <= 1
note        | Neither null nor blank.                        | never null; always has a value
quantity    | Usually 2, max 3.                              | <= 3
quantity    | May be null or between 1 and 3.                | >= 1 and <= 3
sku         | Unique ID.                                     | likely unique
sku         | Unique identifier for this record.             | unique
total       | You should not ever see a negative here.       | guessed >= 0
"""

# These make no claim that the data could contradict, though a careless reader might find one.
NO_CLAIMS = """
note        | The last address that is not null.
note        | Almost always set.
note        | May be null for guests.
note        | Not required, often blank.
note        | Optional. Unlike order_id, which is never null.
note        | A URL for the sponsor.
quantity    | Number of unique visitors.
quantity    | Typically 1 to 5.
quantity    | Visits between 2019 and 2021
quantity    | Values above 100 mean growth.
quantity    | Driving time in minutes (max 8 weeks)
total       | The price before discount.
total       | A positive number means that they are behind.
customer_id | Not the primary key.
customer_id | It references customers nearby and far away.
status      | Shipped or not
total       | Barrels for this quantity/discount.
customer_id | Unique identifier for each geography
customer_id | This is a sub-table from customers
quantity    | Number of children (0-2 years).
sku         | A two-digit bay and a one-digit level.
note        | Required, in theory.
status      | Only `shipped` orders count towards the target.
quantity    | A count. Bulk orders (500 and above) are out of scope.
status      | Mostly placed or shipped.
due_on      | The date on which the payment is due.
sku         | Hashed on `order_id`, `status`, and `note`.
-           | More than one row per order is possible.
-           | The source has one row per customer.
"""


def lines_of(text):
    return [[cell.strip() for cell in line.split(" | ")] for line in text.strip().splitlines()]


def reading_of(column_name, text):
    return read(text.replace("\\n", "\n"), ORDERS, COLUMNS.get(column_name))


def describe(statement):
    certainty = "limited" if statement.is_limited else statement.certainty
    where = f" where {statement.where}" if statement.where else ""
    return f"{certainty} {statement.text}{where}".removeprefix("certain ")


@pytest.mark.parametrize(("column_name", "text", "expected"), lines_of(READINGS))
def test_readings(column_name, text, expected):
    assert "; ".join(map(describe, reading_of(column_name, text).statements)) == expected


@pytest.mark.parametrize(("column_name", "text"), lines_of(NO_CLAIMS))
def test_what_only_looks_like_a_claim_is_never_read_as_a_likely_one(column_name, text):
    statements = reading_of(column_name, text).statements
    assert [
        statement.text
        for statement in statements
        if statement.certainty in ("certain", "likely") and not statement.is_limited
    ] == []


@pytest.mark.parametrize(
    ("column_name", "text", "unread"),
    [
        (
            "status",
            "Whether the team is Home, Away or Neutral",
            ["Whether the team is Home, Away or Neutral"],
        ),
        ("total", "What was paid. Increases with every order.", ["Increases with every order."]),
        ("total", "Never null, and sums to 100 per customer.", ["Never null, and sums to 100 per customer."]),
        ("total", "Не больше трёх.", ["Не больше трёх."]),  # noqa: RUF001
        ("sku", "Always in upper case.", []),
        ("note", "What the clerk wrote about the parcel.", []),
        ("note", "The clerk's remark on size, weight and colour. Used by the depot. See the wiki.", []),
        ("note", "The clerk's remark. We scrub it after a while.", ["We scrub it after a while."]),
        (
            "note",
            "The clerk's remark, kept short for the label.",
            ["The clerk's remark, kept short for the label."],
        ),
        ("is_gift", "True if the total feels big, else false.", ["True if the total feels big, else false."]),
        ("total", "The nine-point grade.", ["The nine-point grade."]),
        ("total", "The grade. _Big spenders get one_ here.", ["Big spenders get one here."]),
        ("note", "a, " * 400, [("a, " * 400).strip()]),
    ],
)
def test_a_claim_that_was_not_read_is_reported(column_name, text, unread):
    assert [sentence.text for sentence in reading_of(column_name, text).unread] == unread


def test_words_that_fit_two_columns_are_reported_with_both_readings():
    columns = (Column("fee", "number"), Column("net_total", "number"), Column("gross_total", "number"))
    reading = read("Never above the total.", Table("sales", columns), columns[0])
    assert reading.statements == []
    assert [unread.reason for unread in reading.unread] == [
        "it could mean fee <= net_total, or fee <= gross_total"
    ]


@pytest.mark.parametrize(
    "call", ["read_csv('x', total)", "sum(total)", "coalesce((select 1), total)", "abs(other.total)"]
)
def test_sql_in_a_sentence_may_read_only_its_own_row(call):
    reading = reading_of("discount", f"Equals {call}.")
    assert reading.unread and not [
        statement for statement in reading.statements if statement.certainty != "guessed"
    ]


@given(
    st.integers(-999, 999),
    st.integers(1, 999),
    st.sampled_from(["{} to {}", "between {} and {}", "Score ({}-{})"]),
)
def test_bounds_are_read_as_written(low, width, template):
    (statement,) = reading_of("quantity", template.format(low, low + width)).statements
    assert statement.arguments == {"min": str(low), "max": str(low + width)}


@given(st.text("ab'\\{}%;-", min_size=1, max_size=8).filter(lambda value: re.search("[ab]", value)))
def test_a_value_stays_text_in_the_sql_of_every_engine(value):
    (statement,) = read(f'Required when sku = "{value}".', ORDERS, COLUMNS["note"]).statements
    for dialect in ("postgres", "spark", "bigquery", "snowflake"):
        condition = sqlglot.parse_one(in_dialect(statement.where, dialect), read=dialect)
        assert (condition.key, condition.left.name, condition.right.name) == ("eq", "sku", value)


TOKENS = [
    *(
        "1",
        "-5",
        "0.5",
        "2024-01-31",
        "k",
        "days",
        "characters",
        "'a'",
        "YYYY",
        "shipped",
        "total",
        "ordered_at",
    ),
    *("to", "between", "and", "or", "one", "of", "row", "per", "unique", "key", "FK", "UTC+", "not", "null"),
    *("always", "when", "after", "otherwise", "rounded", "customers", "true", "times", "for", "only", "is"),
    *("-", ",", ";", ":", "(", ")", "'", '"', "`", "=", "/", ">", "%", "\n", "."),
]


@given(
    st.lists(st.sampled_from(TOKENS), max_size=14),
    st.sampled_from([" ", " ", ""]),
    st.sampled_from([None, *COLUMNS]),
)
def test_any_text_gives_statements_on_real_columns_with_valid_sql(tokens, separator, column_name):
    for statement in read(separator.join(tokens), ORDERS, COLUMNS.get(column_name)).statements:
        assert set(statement.columns) <= set(COLUMNS)
        for sql in filter(None, (statement.where, statement.arguments.get("expression"))):
            referenced = sqlglot.parse_one(in_dialect(sql, "postgres"), read="postgres").find_all(
                sqlglot.exp.Column
            )
            assert {column.name for column in referenced} <= set(COLUMNS)


def examples_in_manual():
    page = (Path(__file__).parents[2] / "docs/sentences.md").read_text(encoding="utf-8")
    return re.findall(r"(?m)^\| [a-z ]+ \| (?:`(\w+)`|the table) \| (.+) \|$", page)


def test_the_manual_has_examples():
    assert len(examples_in_manual()) > 20


@pytest.mark.parametrize(("column_name", "text"), examples_in_manual())
def test_the_examples_of_the_manual_are_read(column_name, text):
    reading = reading_of({"email": "note"}.get(column_name, column_name), text)
    assert reading.statements and not reading.unread
    assert all(
        statement.certainty in ("certain", "likely") and not statement.is_limited
        for statement in reading.statements
    )
