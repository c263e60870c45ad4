"""The test cases of dq.uniqueness."""

from harness.case import NAN, Case, Table, column, error, example, without_data

TRIPLE = column("integer", 1, 1, 1, 2, 2, 3, None, None)
PAIRS = Table(
    {"a": "text", "b": "text"},
    [("x", "y"), ("x", "y"), ("xy", ""), ("x", "z"), ("x", None), ("x", None), (None, None)],
)

CASES = [
    example("order_id", "integer", [1, 2, 2, 2, None], {}, ("failed", 4, 2), bad_values=[2, 2]),
    *without_data("integer", 1, {}),
    Case("distinct", column("text", "a", "A", "a "), {}, ("passed", 3, 0)),
    Case("each row beyond the first", TRIPLE, {}, ("failed", 6, 3), bad_values=[1, 1, 2], metric=3),
    Case("warns", TRIPLE, {"warning": 2, "failure": 3}, ("warning", 6, 3)),
    Case("share of the keyed rows", TRIPLE, {"failure": "50%"}, ("passed", 6, 3), metric=50),
    Case("where", TRIPLE, {}, ("failed", 3, 1), config={"where": "x > 1"}),
    Case("nan equals itself", column("double precision", NAN, NAN, 0.0, -0.0), {}, ("failed", 4, 2)),
    Case(
        "composite key", PAIRS, {"columns": ["a", "b"]}, ("failed", 4, 1), column_name=None, bad_values=["x"]
    ),
    Case("composite key under a column", PAIRS, {"columns": ["a", "b"]}, ("failed", 4, 1), column_name="a"),
    Case("a list as column_name", PAIRS, {"column_name": ["a", "b"]}, ("failed", 4, 1), column_name=None),
    Case(
        "key without its column", PAIRS, {"columns": ["b"]}, error("columns", "leaves out a"), column_name="a"
    ),
    Case("no key", PAIRS, {"columns": []}, error("dq.uniqueness", "columns"), column_name=None),
    Case(
        "a column named like ours",
        column("integer", 5, 5, name="copies"),
        {},
        ("failed", 2, 1),
        column_name="copies",
    ),
]
