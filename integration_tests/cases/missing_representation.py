"""The test cases of dq.missing_representation."""

from harness.case import Case, column, error, example, good_and_bad

TOKENS = ["NULL", "null", "NA", "n/a", " N/A ", "\\N"]
MIXED = column("text", "a", None, "")

CASES = [
    example(
        "phone",
        "text",
        ["555-0100", None, "", "n/a"],
        {"style": "nulls"},
        ("failed", 4, 2),
        bad_values=["", "n/a"],
    ),
    Case("empty table", column("text"), {}, ("no_data", 0, 0)),
    Case("where keeps nothing", MIXED, {}, ("no_data", 0, 0), config={"where": "1 = 0"}),
    good_and_bad("only nulls as they should be", {}, [None, None], []),
    good_and_bad("only nulls for empty", {"style": "empty"}, [], [None, None]),
    good_and_bad("nulls", {"style": "nulls"}, ["a", None, "NAB", "nullable", "0"], ["", " ", *TOKENS]),
    good_and_bad("empty", {"style": "Empty"}, ["a", "", " "], [None, *TOKENS]),
    good_and_bad(
        "own tokens", {"tokens": ["?", "d'oh", None, -999]}, ["NA"], ["?", "D'OH", "Null", "-999", ""]
    ),
    good_and_bad("no tokens", {"tokens": []}, ["NA"], [""]),
    Case("a number", column("decimal(6, 2)", 1, -999), {"tokens": [-999]}, ("failed", 2, 1)),
    Case("warns", MIXED, {"warning": "33%", "failure": "34%"}, ("warning", 3, 1)),
    Case("unknown style", MIXED, {"style": "blank"}, error("`style`", "nulls, empty")),
    Case("an unquoted no", MIXED, {"tokens": [False]}, error("`tokens`", "quotes")),
    Case("no such column", MIXED, {}, error("emial"), column_name="emial"),
]
