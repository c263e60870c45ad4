"""The rules for prose: what each sentence claims, and what it does not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dq.features.dictionary.claims import keys
from dq.features.dictionary.claims.nulls import presence
from dq.features.dictionary.claims.owners import is_same_owner, owners
from dq.features.dictionary.claims.ranges import ranges, special_values
from dq.features.dictionary.claims.types import claimed_type, difference, read_type
from dq.features.dictionary.claims.units import scale
from dq.features.dictionary.claims.values import listed_values
from dq.features.dictionary.claims.zones import zones
from dq.features.dictionary.detectors.usefulness import weakness
from dq.features.dictionary.records import Entry
from dq.warehouse.tables import Column


def entry(text, column="x"):
    return Entry("", column, text if isinstance(text, dict) else {"description": text})


def each_of(cases):
    return pytest.mark.parametrize(
        ("text", "expected"), [(text, found) for found, texts in cases.items() for text in texts]
    )


@each_of(
    {
        "always": [
            *(
                "Always populated.",
                "The depot; never null.",
                "Required.",
                "Nulls are not allowed.",
                "Present for all trips.",
            ),
            *(
                "Should always be filled in.",
                "Cannot be empty",
                {"nullable": "No"},
                {"required": "TRUE"},
                {"type": "int not null"},
            ),
        ],
        "some rows": [
            "For shipped orders, always populated.",
            "Always set (except for guests).",
            "Required when paid.",
        ],
        "optional": [
            "Not always populated.",
            "May be null.",
            "Optional. Unlike trip_id, which is never null.",
            {"nullable": "Y"},
            {"required": "no"},
        ],
        None: [
            "Time required to ship.",
            "Filter on x is not null to find them.",
            "The last address that is not null.",
            "Almost always set.",
        ],
    }
)
def test_nulls(text, expected):
    found = [
        "some rows" if each.is_conditional else "always" if each.is_required else "optional"
        for each in presence(entry(text))
    ]
    assert found == [expected] * bool(expected)


@each_of(
    {
        "primary": ["Primary key.", "Surrogate key (PK)", {"key": "PK, FK"}, {"primary": "2"}],
        "unique": [
            "Must be unique.",
            "Not null, unique.",
            "No two trips share the same value.",
            "A handle, never reused.",
        ],
        "within": [
            "Unique within an order.",
            "Must be unique among active rows.",
            "Should be unique but isn't.",
            {"unique": "Yes (per shop)"},
        ],
        "identifies": [
            "Unique identifier for each geography",
            "The primary key of the customers table.",
            "ID of the team that is unique across years",
        ],
        "repeats": ["Not unique.", {"unique": "no"}],
        None: [
            "Number of unique visitors.",
            "Whether the visitor is unique.",
            "Not the primary key.",
            "Foreign key, the other table's primary key",
        ],
    }
)
def test_uniqueness(text, expected):
    found = keys.uniqueness(entry(text))
    assert (found and found.sort) == expected


@each_of(
    {
        "order_id": [
            "One row per order.",
            "Each row represents a completed order placed online.",
            "Grain: order",
            {"grain": "order_id"},
        ],
        "customer_id sold_on": [
            "1 record per customer per day",
            "A row for each customer and date.",
            "One row per customer (per day).",
        ],
        "customer_id store_key": [
            "One row per customer at each store",
            "Unique on (customer_id, store_key).",
        ],
        "order_item_id": ["One row per line item.", "One row per order item, with its price."],
        "?": ["One row per order line.", "One row per visit."],
        None: ["More than one row per order is possible.", "Not one row per order."],
    }
)
def test_grain(text, expected):
    columns = [
        Column(each, "", "", "date" if each == "sold_on" else "")
        for each in ("order_item_id", "order_id", "customer_id", "store_key", "sold_on")
    ]
    found = keys.grain(entry(text, None))
    parts = found and [keys.columns_for(each, "fct_order_items", columns) for each in found[1]]
    assert (parts and (" ".join(each[0].name for each in parts) if all(parts) else "?")) == expected


@each_of(
    {
        ("shops", None): ["Foreign key to the shops table.", "FK -> shops", {"references": "shops"}],
        ("shops", "id"): [
            "References shops(id).",
            "Joins to shops.id",
            "Joins to shops on id.",
            "FK to id in shops",
            {"references": "shops", "referenced": "id"},
        ],
        None: [
            "Not a foreign key to shops.",
            "Refers to the price at checkout.",
            "It references shops nearby.",
        ],
    }
)
def test_references(text, expected):
    found = list(keys.references(entry(text)))
    assert expected in found[0].readings if expected else not found


@each_of(
    {
        "a b c": [
            *(
                "One of a, b or c.",
                "Status: a, b, c",
                "The kind (a/b/c).",
                "Either 'a', 'b', or 'c'.",
                "a = one; b = two; c = three",
            ),
            *(
                "Values:\n- a: one\n- b\n- c",
                "| kind | meaning |\n|---|---|\n| a | 1 |\n| b | 2 |\n| c | 3 |",
                "Can be a (one), b (two) or c (three).",
            ),
        ],
        "a b ...": [
            "Possible values include a, b",
            "The kind, e.g. a, b",
            "Kind (a, b, etc.)",
            "From 'a' to 'b'.",
        ],
        "0.1-5 5-10": ['Wind speed. "0.1-5", "5-10"'],
        "Yes No": ["Yes if it died, No if not, blank if unknown"],
        "EUR": ["The currency. Always 'EUR'."],
        None: ["The price.", "Values are in USD, net of tax."],
    }
)
def test_values(text, expected):
    found = [" ".join([*each.values, *["..."] * each.is_open]) for each in listed_values(entry(text))]
    assert found == [expected] * bool(expected)


@each_of(
    {
        ">= 1 and <= 10": [
            "1-10",
            "Score, 1 to 10.",
            "On a 1\u201310 scale given by the buyer",
            {"range": "[1, 10]"},
            {"min": "1", "max": "10"},
        ],
        ">= -5 and <= 5": ["between -5 and 5", "Ranges from -5 to 5.", "Must be >= -5 and <= 5"],
        ">= 0": ["must be >= 0", "Never negative.", "Stops made, 0 or more.", "Cannot be less than zero."],
        "> 0": ["Must be > 0", "Always positive."],
        "<= 0": ["Credit; zero or negative."],
        "<= 10000": ["Capped at $10,000.", "Does not exceed 10 thousand.", "At most 10k EUR."],
        None: [
            *(
                'Wind speed. "0.1-5", "5-10"',
                "Employed at least 50 weeks (WKHP >= 35)",
                "A number of 4-6 digits.",
                "Price, at most 2 decimals",
            ),
            *(
                "Visits between 2019 and 2021",
                "Typically 1 to 5.",
                "Values above 100 mean growth.",
                "Since 2024-01-31.",
            ),
        ],
    }
)
def test_ranges(text, expected):
    assert [(str(each), each.is_firm, each.is_conditional) for each in ranges(entry(text))] == [
        (expected, True, False)
    ] * bool(expected)


def test_a_range_with_a_condition_or_a_special_value():
    assert [each.is_conditional for each in ranges(entry("For refunds, must be < 0."))] == [True]
    assert special_values(entry("Effort, 1-5, or 99 if not answered; 0 means none.")) == ["99", "0"]


@given(
    st.integers(-999, 999),
    st.integers(1, 999),
    st.sampled_from(["{} to {}", "between {} and {}", "Score ({}-{})"]),
)
def test_bounds_are_read_as_written(low, span, form):
    assert [str(each) for each in ranges(entry(form.format(low, low + span)))] == [
        f">= {low} and <= {low + span}"
    ]


@each_of(
    {
        "percent": ["Percent, 0 to 100.", "The margin in %.", {"unit": "pct"}],
        "fraction": ["A percentage as a fraction.", "Multiply by 100 to get a percentage.", "Share, 0-1."],
        None: ["The 90th percentile.", "With 20% VAT.", "Strokes, 0 to 1,500."],
    }
)
def test_units(text, expected):
    assert (scale(entry(text)) or [None, None])[1] == expected


@each_of(
    {
        (0, 0): ["In UTC.", "Converted from PST to UTC.", "GMT, not local time.", {"timezone": "utc"}],
        (-5, -4): ["US Eastern time", "Stored in EST", "New York time.", {"timezone": "America/Toronto"}],
        (2, 2): ["In UTC+2.", {"timezone": "+02:00"}],
        None: ["Delivery time, est. by the courier.", "Date/time of the order."],
    }
)
def test_zones(text, expected):
    assert [tuple(each / 3600 for each in zone.offsets) for zone in zones(entry(text))] == [expected] * bool(
        expected
    )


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
    assert difference(read_type(claimed), read_type(actual)) == expected


def test_owners():
    assert is_same_owner("The Finance team", "finance@example.com") and not is_same_owner(
        "Data Science", "Data Platform"
    )
    assert [name for _, name in owners(entry("Fees. Owned by the ops team."))] == ["ops team"]
    assert not owners(entry("Whether it is owned by the city.")) and not owners(entry({"owner": "TBD"}))


@each_of(
    {
        True: ["", "TODO: ask", "n/a", "The order's ID.", "Order identifier"],
        False: ["Printed on the receipt.", "Unknown until it ships."],
    }
)
def test_weak_definitions(text, expected):
    assert bool(weakness(text, "order_id", "orders")) is expected


WORDS = [
    *[
        "1",
        "-5",
        "0.5",
        "2024-01-31",
        "to",
        "-",
        "between",
        "and",
        "or",
        ",",
        ";",
        ":",
        "(",
        ")",
        "'",
        '"',
        "=",
        "one",
        "of",
        "row",
        "per",
        "unique",
        "key",
        "FK",
        "UTC+",
        "/",
        "not",
        "null",
        ">",
        "%",
        "k",
    ],
    "\n",
]


@given(
    st.lists(st.sampled_from(WORDS), max_size=12),
    st.sampled_from([" ", ""]),
    st.sampled_from(["description", "range", "timezone", "type", "unique"]),
)
def test_no_text_crashes_a_rule(words, space, field):
    found = entry({field: space.join(words)})
    found.values = [space.join(words) or "a"]
    for rule in (
        presence,
        keys.uniqueness,
        keys.grain,
        listed_values,
        special_values,
        scale,
        zones,
        owners,
        claimed_type,
    ):
        rule(found)
    assert all(set(each.bounds) <= {"min", "max"} for each in ranges(found)) and list(
        keys.references(found)
    ) == list(keys.references(found))
