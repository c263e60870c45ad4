"""The rules that read claims from a dictionary's entry: what each wording claims, and what it does not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dq.features.dictionary.claims.grain import column_for_phrase, grain_claim
from dq.features.dictionary.claims.nulls import null_claims
from dq.features.dictionary.claims.owners import is_same_owner, owner_claims
from dq.features.dictionary.claims.ranges import range_claims, special_values
from dq.features.dictionary.claims.references import reference_claims
from dq.features.dictionary.claims.types import parse_type, type_claim, type_difference
from dq.features.dictionary.claims.uniqueness import uniqueness_claim
from dq.features.dictionary.claims.units import scale_claim
from dq.features.dictionary.claims.values import value_lists
from dq.features.dictionary.claims.zones import zone_claims
from dq.features.dictionary.detectors.usefulness import weak_definition_reason
from dq.features.dictionary.records import Entry
from dq.warehouse.tables import Column


def make_entry(wording, column="x"):
    """Return an entry whose wording is either a description or a dict of fields."""
    return Entry("", column, wording if isinstance(wording, dict) else {"description": wording})


def cases(wordings_by_expected):
    """Run the test once for each wording, with the key that it is listed under as `expected`."""
    pairs = [
        (wording, expected) for expected, wordings in wordings_by_expected.items() for wording in wordings
    ]
    return pytest.mark.parametrize(("wording", "expected"), pairs)


@cases(
    {
        "always": [
            "Always populated.",
            "The depot; never null.",
            "Required.",
            "Nulls are not allowed.",
            "Present for all trips.",
            "Should always be filled in.",
            "Cannot be empty",
            {"nullable": "No"},
            {"required": "TRUE"},
            {"type": "int not null"},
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
def test_nulls(wording, expected):
    def describe(claim):
        if claim.is_conditional:
            return "some rows"
        return "always" if claim.is_required else "optional"

    assert [describe(claim) for claim in null_claims(make_entry(wording))] == ([expected] if expected else [])


@cases(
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
def test_uniqueness(wording, expected):
    claim = uniqueness_claim(make_entry(wording))
    assert (claim and claim.kind) == expected


@cases(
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
        "unknown columns": ["One row per order line.", "One row per visit."],
        None: ["More than one row per order is possible.", "Not one row per order."],
    }
)
def test_grain(wording, expected):
    columns = [
        Column(name, sql="", type="", kind="date" if name == "sold_on" else "")
        for name in ("order_item_id", "order_id", "customer_id", "store_key", "sold_on")
    ]
    claim = grain_claim(make_entry(wording, column=None))
    if expected is None:
        assert claim is None
    else:
        key = [column_for_phrase(phrase, "fct_order_items", columns) for phrase in claim.phrases]
        assert (" ".join(column.name for column in key) if all(key) else "unknown columns") == expected


@cases(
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
def test_references(wording, expected):
    claims = list(reference_claims(make_entry(wording)))
    if expected:
        assert expected in claims[0].targets
    else:
        assert not claims


@cases(
    {
        "a b c": [
            "One of a, b or c.",
            "Status: a, b, c",
            "The kind (a/b/c).",
            "Either 'a', 'b', or 'c'.",
            "a = one; b = two; c = three",
            "Values:\n- a: one\n- b\n- c",
            "| kind | meaning |\n|---|---|\n| a | 1 |\n| b | 2 |\n| c | 3 |",
            "Can be a (one), b (two) or c (three).",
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
def test_values(wording, expected):
    listings = [
        " ".join(value_list.values) + (" ..." if value_list.is_open else "")
        for value_list in value_lists(make_entry(wording))
    ]
    assert listings == ([expected] if expected else [])


@cases(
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
            'Wind speed. "0.1-5", "5-10"',
            "Employed at least 50 weeks (WKHP >= 35)",
            "A number of 4-6 digits.",
            "Price, at most 2 decimals",
            "Visits between 2019 and 2021",
            "Typically 1 to 5.",
            "Values above 100 mean growth.",
            "Since 2024-01-31.",
        ],
    }
)
def test_ranges(wording, expected):
    claims = range_claims(make_entry(wording))
    assert [str(claim) for claim in claims] == ([expected] if expected else [])
    assert all(claim.is_definite and not claim.is_conditional for claim in claims)


def test_a_range_with_a_condition_or_a_special_value():
    (claim,) = range_claims(make_entry("For refunds, must be < 0."))
    assert claim.is_conditional
    assert special_values(make_entry("Effort, 1-5, or 99 if not answered; 0 means none.")) == ["99", "0"]


@given(
    st.integers(-999, 999),
    st.integers(1, 999),
    st.sampled_from(["{} to {}", "between {} and {}", "Score ({}-{})"]),
)
def test_bounds_are_read_as_written(low, width, template):
    high = low + width
    (claim,) = range_claims(make_entry(template.format(low, high)))
    assert str(claim) == f">= {low} and <= {high}"


@cases(
    {
        "percent": ["Percent, 0 to 100.", "The margin in %.", {"unit": "pct"}],
        "fraction": ["A percentage as a fraction.", "Multiply by 100 to get a percentage.", "Share, 0-1."],
        None: ["The 90th percentile.", "With 20% VAT.", "Strokes, 0 to 1,500."],
    }
)
def test_units(wording, expected):
    claim = scale_claim(make_entry(wording))
    assert (claim and claim.scale) == expected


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


TOKENS = [
    *("1", "-5", "0.5", "2024-01-31", "k"),
    *("to", "between", "and", "or", "one", "of", "row", "per", "unique", "key", "FK", "UTC+", "not", "null"),
    *("-", ",", ";", ":", "(", ")", "'", '"', "=", "/", ">", "%", "\n"),
]


@given(
    st.lists(st.sampled_from(TOKENS), max_size=12),
    st.sampled_from([" ", ""]),
    st.sampled_from(["description", "range", "timezone", "type", "unique"]),
)
def test_no_text_crashes_a_rule(tokens, separator, field):
    text = separator.join(tokens)
    entry = make_entry({field: text})
    entry.values = [text or "a"]
    for rule in (
        null_claims,
        uniqueness_claim,
        grain_claim,
        value_lists,
        special_values,
        scale_claim,
        zone_claims,
        owner_claims,
        type_claim,
    ):
        rule(entry)
    assert all(set(claim.bounds) <= {"min", "max"} for claim in range_claims(entry))
    assert list(reference_claims(entry)) == list(reference_claims(entry))
