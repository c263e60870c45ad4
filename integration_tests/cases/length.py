"""The test cases of dq.length."""

from harness.case import Case, column, error, example, good_and_bad, without_data

WORDS = column("text", "", "ab", "abcd")

CASES = [
    example(
        "state", "text", ["CA", "NY", "Texas"], {"min": 2, "max": 2}, ("failed", 3, 1), bad_values=["Texas"]
    ),
    *without_data("text", "a", {"min": 1}),
    good_and_bad("inside", {"min": 0, "max": 4}, ["", "abcd"], []),
    good_and_bad(
        "characters not bytes", {"min": 2, "max": 2}, ["éé", "日本", "😀😀", "a "], ["😀", "abc", ""]
    ),
    good_and_bad("min alone", {"min": 2}, ["ab"], ["a"]),
    good_and_bad("numbers as text", {"max": 2}, [99], [100], "integer"),
    Case("warns", WORDS, {"max": 3, "warning": 0}, ("warning", 3, 1)),
    Case(
        "binary",
        column("bytea", "ab"),
        {"max": 1},
        error("dq.length", "as text"),
        engines=("duckdb", "postgres"),
        ephemeral=False,
    ),
    Case("no bound", WORDS, {}, error("dq.length", "`min`", "`max`")),
    Case("min above max", WORDS, {"min": 3, "max": 2}, error("`min`", "Swap")),
    Case("a fraction", WORDS, {"max": 2.5}, error("`max`", "whole number")),
]
