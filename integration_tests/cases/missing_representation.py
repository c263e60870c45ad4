from harness.case import Case, column, error, example, sorting

TOKENS = ["NULL", "null", "NA", "n/a", " N/A ", "\\N"]
MIXED = column("text", "a", None, "")

CASES = [
    example(
        "phone", "text", ["555-0100", None, "", "n/a"], {"style": "nulls"}, ("failed", 4, 2), bad=["", "n/a"]
    ),
    Case("empty table", column("text"), {}, ("no_data", 0, 0)),
    Case("where keeps nothing", MIXED, {}, ("no_data", 0, 0), config={"where": "1 = 0"}),
    sorting("only nulls as they should be", {}, [None, None], []),
    sorting("only nulls for empty", {"style": "empty"}, [], [None, None]),
    sorting("nulls", {"style": "nulls"}, ["a", None, "NAB", "nullable", "0"], ["", " ", *TOKENS]),
    sorting("empty", {"style": "Empty"}, ["a", "", " "], [None, *TOKENS]),
    sorting("own tokens", {"tokens": ["?", "d'oh", None, -999]}, ["NA"], ["?", "D'OH", "Null", "-999", ""]),
    sorting("no tokens", {"tokens": []}, ["NA"], [""]),
    Case("a number", column("decimal(6, 2)", 1, -999), {"tokens": [-999]}, ("failed", 2, 1)),
    Case("warns", MIXED, {"warning": "33%", "failure": "34%"}, ("warning", 3, 1)),
    Case("unknown style", MIXED, {"style": "blank"}, error("`style`", "nulls, empty")),
    Case("an unquoted no", MIXED, {"tokens": [False]}, error("`tokens`", "quotes")),
    Case("no such column", MIXED, {}, error("emial"), on="emial"),
]
