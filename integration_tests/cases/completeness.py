"""The test cases of dq.completeness."""

from harness.case import NAN, Case, column, error, example

BLANKS = column("text", "a", " a ", "", " ", "\t\n", "\u00a0", None, "0")


def with_nulls(null_count, rows):
    return column("integer", *[None] * null_count, *range(rows - null_count))


CASES = [
    example(
        "email",
        "text",
        ["a@example.com", "b@example.com", " ", None],
        {"warning": "10%", "failure": "60%"},
        ("warning", 4, 2),
        bad_values=[" ", None],
    ),
    Case("full", column("text", "a", "b"), {}, ("passed", 2, 0), metric=0),
    Case("three nulls", with_nulls(3, rows=3), {}, ("failed", 3, 3), metric=100),
    Case("empty table", column("text"), {}, ("no_data", 0, 0)),
    Case("where keeps nothing", with_nulls(3, rows=3), {}, ("no_data", 0, 0), config={"where": "1 = 0"}),
    Case("blank text", BLANKS, {}, ("failed", 8, 5), bad_values=["", " ", "\t\n", "\u00a0", None]),
    Case("nulls only", BLANKS, {"empty_is_missing": False}, ("failed", 8, 1), bad_values=[None]),
    Case("flag as text", BLANKS, {"empty_is_missing": "False"}, ("failed", 8, 1)),
    Case("bad flag", BLANKS, {"empty_is_missing": "maybe"}, error("empty_is_missing", "true or false")),
    Case("five percent passes by default", with_nulls(5, rows=100), {}, ("passed", 100, 5), metric=5),
    Case("six percent fails by default", with_nulls(6, rows=100), {}, ("failed", 100, 6), metric=6),
    Case("a warning drops the default", with_nulls(3, rows=3), {"warning": "1%"}, ("warning", 3, 3)),
    Case("a third is over 30 percent", with_nulls(1, rows=3), {"failure": "30%"}, ("failed", 3, 1)),
    Case(
        "7 in 100 is not over 7 percent",
        with_nulls(7, rows=100),
        {"failure": "7%"},
        ("passed", 100, 7),
        metric=7,
    ),
    Case("threshold in rows", with_nulls(1, rows=100), {"failure": 0}, ("failed", 100, 1), metric=1),
    Case("zero false and nan are values", column("double precision", 0, NAN), {}, ("passed", 2, 0)),
    Case("enum", column("mood", "glad", ""), {}, ("failed", 2, 1), engines=("duckdb", "postgres")),
    Case("domain", column("code", "a", " "), {}, ("failed", 2, 1), engines=("duckdb", "postgres")),
    Case("padded", column("char(4)", "a", " "), {}, ("failed", 2, 1)),
    Case("no such column", with_nulls(1, rows=3), {}, error("emial"), column_name="emial"),
    Case(
        "no column given",
        with_nulls(1, rows=3),
        {},
        error("dq.completeness", "column_name"),
        column_name=None,
    ),
]
