from harness.case import NAN, Case, Table, column, error, example, without_data

TRIPLE = column("integer", 1, 1, 1, 2, 2, 3, None, None)
PAIRS = Table(
    {"a": "text", "b": "text"},
    [("x", "y"), ("x", "y"), ("xy", ""), ("x", "z"), ("x", None), ("x", None), (None, None)],
)

CASES = [
    example("order_id", "integer", [1, 2, 2, 2, None], {}, ("failed", 4, 2), bad=[2, 2]),
    *without_data("integer", 1, {}),
    Case("distinct", column("text", "a", "A", "a "), {}, ("passed", 3, 0)),
    Case("each row beyond the first", TRIPLE, {}, ("failed", 6, 3), bad=[1, 1, 2], metric=3),
    Case("warns", TRIPLE, {"warning": 2, "failure": 3}, ("warning", 6, 3)),
    Case("share of the keyed rows", TRIPLE, {"failure": "50%"}, ("passed", 6, 3), metric=50),
    Case("where", TRIPLE, {}, ("failed", 3, 1), config={"where": "x > 1"}),
    Case("nan equals itself", column("double precision", NAN, NAN, 0.0, -0.0), {}, ("failed", 4, 2)),
    Case("composite key", PAIRS, {"columns": ["a", "b"]}, ("failed", 4, 1), on=None, bad=["x"]),
    Case("composite key under a column", PAIRS, {"columns": ["a", "b"]}, ("failed", 4, 1), on="a"),
    Case("a list as column_name", PAIRS, {"column_name": ["a", "b"]}, ("failed", 4, 1), on=None),
    Case("key without its column", PAIRS, {"columns": ["b"]}, error("columns", "leaves out a"), on="a"),
    Case("no key", PAIRS, {"columns": []}, error("dq.uniqueness", "columns"), on=None),
    Case(
        "a column named like ours", column("integer", 5, 5, name="copies"), {}, ("failed", 2, 1), on="copies"
    ),
]
