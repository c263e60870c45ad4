"""The test cases of dq.possible_values."""

from datetime import date

from harness.case import Case, column, error, example, without_data

AWKWARD = [
    "d'Or",
    "a\\b",
    "*/",
    "/* x",
    "--",
    "100%",
    "%s",
    "{a}",
    '"q"',
    "'); select 1; --",
    "\\",
    "naïve 日本",
    "${java.version}",
]
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
ENGINES_WITH_MORE_TYPES = ("duckdb", "postgres")
LETTERS = column("text", "a", "b", "A", None)

CASES = [
    example(
        "status",
        "text",
        ["placed", "shipped", "Shipped"],
        {"values": ["placed", "shipped"]},
        ("failed", 3, 1),
        bad_values=["Shipped"],
    ),
    *without_data("text", "a", {"values": ["a"]}),
    Case("all allowed", LETTERS, {"values": ["a", "b", "A"]}, ("passed", 3, 0)),
    Case("case counts", LETTERS, {"values": ["a", "b"]}, ("failed", 3, 1), bad_values=["A"]),
    Case("warns", LETTERS, {"values": ["a", "b"], "warning": 0}, ("warning", 3, 1)),
    Case(
        "null in the list", column("integer", 1, 7), {"values": [1, None]}, ("failed", 2, 1), bad_values=[7]
    ),
    Case("no escaping needed", column("text", *AWKWARD), {"values": AWKWARD}, ("passed", 13, 0)),
    Case("rows not values", column("text", *"a" * 60, *"z" * 40), {"values": ["a"]}, ("failed", 100, 40)),
    Case("numbers for text", column("text", "1", "01", "x"), {"values": [1]}, ("failed", 3, 2)),
    Case("text for numbers", column("integer", 1, 2), {"values": ["1"]}, ("failed", 2, 1)),
    Case("decimals", column("decimal(5, 2)", 1.5, 2, 3), {"values": [1.5, 2]}, ("failed", 3, 1)),
    Case("reals", column("real", 0.1, 0.2), {"values": [0.1]}, ("failed", 2, 1)),
    Case(
        "booleans", column("boolean", True, False), {"values": [True]}, ("failed", 2, 1), bad_values=[False]
    ),
    Case(
        "dates", column("date", "2024-01-01", "2024-01-02"), {"values": [date(2024, 1, 1)]}, ("failed", 2, 1)
    ),
    Case(
        "enum",
        column("mood", "glad", "sad"),
        {"values": ["glad", "mad"]},
        ("failed", 2, 1),
        engines=ENGINES_WITH_MORE_TYPES,
    ),
    Case(
        "uuid",
        column("uuid", UUID),
        {"values": [UUID.upper()]},
        ("passed", 1, 0),
        engines=ENGINES_WITH_MORE_TYPES,
        ephemeral=False,
    ),
    Case(
        "time",
        column("time", "10:00:00"),
        {"values": ["10:00"]},
        ("passed", 1, 0),
        engines=ENGINES_WITH_MORE_TYPES,
        ephemeral=False,
    ),
    Case("unquoted version", LETTERS, {"values": [1.10]}, error("1.1", "quotes"), ephemeral=False),
    Case("empty list", LETTERS, {"values": []}, error("dq.possible_values", "`values`", "such as")),
    Case("only null listed", LETTERS, {"values": [None]}, error("`values`")),
    Case("not a list", LETTERS, {"values": "a, b"}, error("`values`", "as a list")),
    Case("unquoted no", LETTERS, {"values": ["GB", False]}, error("`values`", "quotes"), ephemeral=False),
    Case("word for a number", column("integer", 1), {"values": ["x"]}, error("cannot hold"), ephemeral=False),
]
