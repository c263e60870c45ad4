"""Thresholds, column names and dbt's own configuration."""

from harness.case import Case, Sql, Table, column, error

FOUR_BAD = column("integer", *[-1] * 4, *range(96))
HALF_BAD = column("integer", *[-1] * 50, *range(50))
DIGITS = "(values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
ONE_IN_100_000 = Table(
    {"x": "integer"},
    Sql(f"select a + b + c + d + e - 1 from {', '.join(f'{DIGITS} t{name}({name})' for name in 'abcde')}"),
)


def judged(name, arguments, expect, table=FOUR_BAD, **more):
    return "range", Case(name, table, {"min": 0} | arguments, expect, **more)


THRESHOLDS = [
    judged("any bad row fails", {}, ("failed", 100, 4), metric=4),
    judged("measured when it passes", {"failure": "10%"}, ("passed", 100, 4), metric=4, bad=[-1] * 4),
    judged("at the threshold in rows", {"failure": 4}, ("passed", 100, 4)),
    judged("over the threshold in rows", {"failure": 3}, ("failed", 100, 4)),
    judged("just over a share", {"failure": "3.9999999999%"}, ("failed", 100, 4)),
    judged("only a warning never fails", {"warning": 0}, ("warning", 100, 50), HALF_BAD),
    judged("rows and a share", {"warning": 3, "failure": "5%"}, ("warning", 100, 4), metric=4),
    judged("thresholds as typed", {"warning": " .5 % ", "failure": "10"}, ("warning", 100, 4)),
    judged("one in 100000", {"warning": "0%"}, ("warning", 100_000, 1), ONE_IN_100_000, metric=0.001),
    judged("evaluate false", {"evaluate": False}, ("not_evaluated", 100, 4), metric=4),
    judged("a fraction of a row", {"failure": 0.5}, error("dq.range", "`failure`", "0.5%")),
    judged(
        "warning above failure", {"warning": "2%", "failure": "1%"}, error("`warning`", "`failure`", "Swap")
    ),
    judged("a negative threshold", {"failure": -1}, error("`failure`", "-1")),
    judged("over 100 percent", {"failure": "101%"}, error("`failure`", "101%")),
    judged("a decimal comma", {"failure": "0,5%"}, error("0,5%", "0.5%")),
    judged("a boolean threshold", {"failure": True}, error("`failure`")),
]

CONFIGURATION = [
    judged("limit", {}, ("failed", 100, 50), HALF_BAD, config={"limit": 5}, bad=[-1] * 5),
    judged("limit zero", {}, error("`limit: 0`"), config={"limit": 0}),
    judged("severity warn", {}, ("warning", 100, 4), config={"severity": "warn"}),
    judged(
        "own error_if",
        {},
        ("warning", 100, 4),
        config={"error_if": ">4"},
        thresholds=[("failed", 4, "rows"), ("warning", 0, "rows")],
    ),
    judged(
        "own warn_if and error_if",
        {},
        ("passed", 100, 4),
        config={"warn_if": ">4", "error_if": ">= 10"},
        thresholds=[("failed", 9, "rows"), ("warning", 4, "rows")],
    ),
    judged(
        "own error_if under the threshold",
        {"warning": "10%", "failure": "50%"},
        ("failed", 100, 4),
        config={"error_if": "!= 0"},
        thresholds=[("failed", 0, "rows"), ("warning", 10, "percent")],
    ),
    judged(
        "own warn_if that is no threshold",
        {"warning": 1, "failure": "50%"},
        ("passed", 100, 4),
        config={"warn_if": "<> 4"},
        thresholds=[("failed", 50, "percent")],
    ),
    judged("own warn_if on no rows", {}, ("no_data", 0, 0), config={"warn_if": ">4", "where": "1 = 0"}),
    judged("a misspelt argument", {"warn": 1}, error("dq.range", "`warn`")),
    judged(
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
    judged(
        "stored failures again",
        {},
        error("dq__status"),
        Table({"x": "integer", "dq__status": "text"}, []),
        ephemeral=False,
    ),
    judged("where", {}, ("failed", 14, 4), config={"where": "x < 10"}),
    judged("where with a comment", {}, ("failed", 14, 4), config={"where": "x < 10 /* ten */"}),
    judged("broken where", {}, error("nope"), config={"where": "nope = 1"}),
]


def named(name, on, quote, **more):
    table = column("text", "a", None, name=name)
    label = f"column {name} as {on} {'quoted' if quote else 'bare'} {on.islower()}"
    return "completeness", Case(label, table, {}, ("failed", 2, 1), on=on, quote=quote, **more)


NAMES = [
    *(named(name, name, True) for name in ("user", "order", "Ship Date", "a.b")),
    *(named(name, name, False) for name in ("user", "order", "Ship Date", 'say "hi"', "x) --")),
    named("orderId", "orderId", True),
    named("orderId", "orderId", False, ephemeral=False),
    named("ID", "id", False, ephemeral=False),
    named("id", "ID", False),
    (
        "range",
        Case(
            "a field of a struct",
            Table({"s": "struct(n integer)"}, [(Sql("{'n': 1}"),), (Sql("{'n': -1}"),)]),
            {"min": 0},
            ("failed", 2, 1),
            on="s.n",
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
            on="ab",
            engines=("postgres",),
            ephemeral=False,
        ),
    ),
]

CASES = THRESHOLDS + CONFIGURATION + NAMES
