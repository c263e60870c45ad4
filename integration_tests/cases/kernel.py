"""The test cases of what all checks share: thresholds, column names and dbt's own configuration."""

from harness.case import Case, Sql, Table, column, error

FOUR_BAD = column("integer", *[-1] * 4, *range(96))
HALF_BAD = column("integer", *[-1] * 50, *range(50))
DIGITS = "(values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
FIVE_DIGITS = ", ".join(f"{DIGITS} t{name}({name})" for name in "abcde")
# Only the row whose digits are all 0 is negative.
ONE_IN_100_000 = Table({"x": "integer"}, Sql(f"select a + b + c + d + e - 1 as x from {FIVE_DIGITS}"))


def range_case(name, arguments, expected, table=FOUR_BAD, **fields):
    return "range", Case(name, table, {"min": 0} | arguments, expected, **fields)


THRESHOLDS = [
    range_case("any bad row fails", {}, ("failed", 100, 4), metric=4),
    range_case(
        "measured when it passes", {"failure": "10%"}, ("passed", 100, 4), metric=4, bad_values=[-1] * 4
    ),
    range_case("at the threshold in rows", {"failure": 4}, ("passed", 100, 4)),
    range_case("over the threshold in rows", {"failure": 3}, ("failed", 100, 4)),
    range_case("just over a share", {"failure": "3.9999999999%"}, ("failed", 100, 4)),
    range_case("only a warning never fails", {"warning": 0}, ("warning", 100, 50), HALF_BAD),
    range_case("rows and a share", {"warning": 3, "failure": "5%"}, ("warning", 100, 4), metric=4),
    range_case("thresholds as typed", {"warning": " .5 % ", "failure": "10"}, ("warning", 100, 4)),
    range_case("one in 100000", {"warning": "0%"}, ("warning", 100_000, 1), ONE_IN_100_000, metric=0.001),
    range_case("evaluate false", {"evaluate": False}, ("not_evaluated", 100, 4), metric=4),
    range_case("a fraction of a row", {"failure": 0.5}, error("dq.range", "`failure`", "0.5%")),
    range_case(
        "warning above failure", {"warning": "2%", "failure": "1%"}, error("`warning`", "`failure`", "Swap")
    ),
    range_case("a negative threshold", {"failure": -1}, error("`failure`", "-1")),
    range_case("over 100 percent", {"failure": "101%"}, error("`failure`", "101%")),
    range_case("a decimal comma", {"failure": "0,5%"}, error("0,5%", "0.5%")),
    range_case("a boolean threshold", {"failure": True}, error("`failure`")),
]

CONFIGURATION = [
    range_case("limit", {}, ("failed", 100, 50), HALF_BAD, config={"limit": 5}, bad_values=[-1] * 5),
    range_case("limit zero", {}, error("`limit: 0`"), config={"limit": 0}),
    range_case("severity warn", {}, ("warning", 100, 4), config={"severity": "warn"}),
    range_case(
        "own error_if",
        {},
        ("warning", 100, 4),
        config={"error_if": ">4"},
        thresholds=[("failed", 4, "rows"), ("warning", 0, "rows")],
    ),
    range_case(
        "own warn_if and error_if",
        {},
        ("passed", 100, 4),
        config={"warn_if": ">4", "error_if": ">= 10"},
        thresholds=[("failed", 9, "rows"), ("warning", 4, "rows")],
    ),
    range_case(
        "own error_if under the threshold",
        {"warning": "10%", "failure": "50%"},
        ("failed", 100, 4),
        config={"error_if": "!= 0"},
        thresholds=[("failed", 0, "rows"), ("warning", 10, "percent")],
    ),
    range_case(
        "own warn_if that is no threshold",
        {"warning": 1, "failure": "50%"},
        ("passed", 100, 4),
        config={"warn_if": "<> 4"},
        thresholds=[("failed", 50, "percent")],
    ),
    range_case("own warn_if on no rows", {}, ("no_data", 0, 0), config={"warn_if": ">4", "where": "1 = 0"}),
    range_case("a misspelt argument", {"warn": 1}, error("dq.range", "`warn`")),
    range_case(
        "a column named status",
        {},
        ("failed", 1, 1),
        Table({"x": "integer", "dq_status": "text"}, [(-1, "pass")]),
    ),
    (
        "row_count",
        Case(
            "error_if with no bad rows", FOUR_BAD, {"min": 1}, error("`error_if`"), config={"error_if": ">9"}
        ),
    ),
    range_case(
        "stored failures again",
        {},
        error("dq__status"),
        Table({"x": "integer", "dq__status": "text"}, []),
        ephemeral=False,
    ),
    range_case("where", {}, ("failed", 14, 4), config={"where": "x < 10"}),
    range_case("where with a comment", {}, ("failed", 14, 4), config={"where": "x < 10 /* ten */"}),
    range_case("broken where", {}, error("nope"), config={"where": "nope = 1"}),
]


def column_name_case(stored_name, declared_name, quote, **fields):
    table = column("text", "a", None, name=stored_name)
    quoting = "quoted" if quote else "bare"
    # Test names are in lower case, so the last word keeps apart the cases that differ only in case.
    label = f"column {stored_name} as {declared_name} {quoting} {declared_name.islower()}"
    return "completeness", Case(
        label, table, {}, ("failed", 2, 1), column_name=declared_name, quote=quote, **fields
    )


COLUMN_NAMES = [
    *(column_name_case(name, name, True) for name in ("user", "order", "Ship Date", "a.b")),
    *(column_name_case(name, name, False) for name in ("user", "order", "Ship Date", 'say "hi"', "x) --")),
    column_name_case("orderId", "orderId", True),
    column_name_case("orderId", "orderId", False, ephemeral=False),
    column_name_case("ID", "id", False, ephemeral=False),
    column_name_case("id", "ID", False),
    (
        "range",
        Case(
            "a field of a struct",
            Table({"s": "struct(n integer)"}, [(Sql("{'n': 1}"),), (Sql("{'n': -1}"),)]),
            {"min": 0},
            ("failed", 2, 1),
            column_name="s.n",
            engines=("duckdb",),
        ),
    ),
    (
        "completeness",
        Case(
            "two columns that differ in case",
            Table({"aB": "text", "Ab": "text"}, [("a", None)]),
            {},
            error("aB or Ab"),
            column_name="ab",
            engines=("postgres",),
            ephemeral=False,
        ),
    ),
]

CASES = THRESHOLDS + CONFIGURATION + COLUMN_NAMES
