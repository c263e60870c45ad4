"""The test cases of dq.referential_integrity."""

from cases.possible_values import ENGINES_WITH_MORE_TYPES, UUID
from harness.case import Case, Table, column, error, example, without_data

PARENT = {"to": column("integer", 1, 2, 2, None, name="id"), "field": "id"}
CHILD = column("integer", 1, 2, 2, 9, 9, None)
PAIRS = Table({"a": "integer", "b": "text"}, [(1, "x"), (1, "y"), (2, "x"), (3, None)])
PAIR_PARENT = Table({"p": "integer", "q": "text"}, [(1, "x"), (2, "y"), (1, "x")])

CASES = [
    example(
        "customer_id",
        "integer",
        [1, 2, 9],
        {"to": column("integer", 1, 2, name="id"), "field": "id"},
        ("failed", 3, 1),
        bad_values=[9],
    ),
    *without_data("integer", 1, PARENT),
    Case("all have a parent", column("integer", 1, 2), PARENT, ("passed", 2, 0)),
    Case("null and repeated parent keys", CHILD, PARENT, ("failed", 5, 2), bad_values=[9, 9]),
    Case("warns", CHILD, PARENT | {"warning": "10%"}, ("warning", 5, 2), metric=40),
    Case("where", CHILD, PARENT, ("failed", 4, 2), config={"where": "x > 1"}),
    Case("empty parent", CHILD, {"to": column("integer"), "field": "x"}, ("failed", 5, 5)),
    Case("to itself", CHILD, {"to": CHILD, "field": "x"}, ("passed", 5, 0)),
    Case("text against numbers", column("text", "1", "oops"), PARENT, ("failed", 2, 1)),
    Case(
        "real against double",
        column("real", 0.1, 0.2),
        {"to": column("double precision", 0.1), "field": "x"},
        ("failed", 2, 1),
    ),
    Case(
        "uuid against upper case",
        column("uuid", UUID),
        {"to": column("text", UUID.upper()), "field": "x"},
        ("passed", 1, 0),
        engines=ENGINES_WITH_MORE_TYPES,
        ephemeral=False,
    ),
    Case(
        "timestamp against iso text",
        column("text", "2024-01-01T10:00:00"),
        {"to": column("timestamp", "2024-01-01 10:00:00"), "field": "x"},
        ("passed", 1, 0),
        ephemeral=False,
    ),
    Case(
        "decimals against text",
        column("decimal(10, 2)", 1, 2.5, 3),
        {"to": column("text", "1", "2.50", "x"), "field": "x"},
        ("failed", 3, 1),
        ephemeral=False,
    ),
    Case(
        "awkward parent column",
        CHILD,
        {"to": column("integer", 1, name="Parent Id"), "field": "Parent Id"},
        ("failed", 5, 4),
    ),
    Case(
        "composite key",
        PAIRS,
        {"to": PAIR_PARENT, "columns": ["a", "b"], "fields": ["p", "q"]},
        ("failed", 3, 2),
        column_name=None,
        bad_values=[1, 2],
    ),
    Case(
        "keys of two lengths",
        PAIRS,
        {"to": PAIR_PARENT, "columns": ["a", "b"], "fields": ["p"]},
        error("`columns`", "`fields`"),
        column_name=None,
    ),
    Case("a field that only the child has", CHILD, PARENT | {"field": "x"}, error("no column x")),
    Case("no field", CHILD, {"to": PARENT["to"]}, error("`field`")),
    Case("a bare name as parent", CHILD, {"to": "customers", "field": "id"}, error("`to`", "ref(")),
]
