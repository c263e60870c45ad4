"""The test cases of dq.format."""

from harness.case import Case, column, error, example, good_and_bad, without_data

CODES = column("text", "AB", "ab")

CASES = [
    example(
        "sku",
        "text",
        ["KT-1007", "X42", "kt-1007"],
        {"pattern": ["AA-9999", "A99"]},
        ("failed", 3, 1),
        bad_values=["kt-1007"],
    ),
    *without_data("text", "a", {"pattern": "a"}),
    good_and_bad("all fit", {"pattern": "Aa9"}, ["Ab1", "Éé0", "Жж9"], []),
    good_and_bad("the whole value", {"pattern": "A9"}, ["B1"], ["B12", " B1", "B1\n", "", "B٣", "日1"]),
    good_and_bad("each mask whole", {"pattern": ["9", "AA"]}, ["1", "AB"], ["1AB", "12"]),
    good_and_bad(
        "signs are literal", {"pattern": r"(9).*[X]\d+$^|?'/"}, [r"(1).*[X]\d+$^|?'/"], [r"(1)x*[X]\d+$^|?'/"]
    ),
    good_and_bad("repeated signs", {"pattern": "9..9"}, ["1..2"], ["1ab2"]),
    good_and_bad("a mask that yaml read as a number", {"pattern": 99999}, ["01234"], ["1234"]),
    good_and_bad("a long mask", {"pattern": "9" * 300}, ["1" * 300], ["1" * 299]),
    Case("warns", CODES, {"pattern": "AA", "warning": "10%"}, ("warning", 2, 1)),
    Case("no mask", CODES, {"pattern": []}, error("dq.format", "`pattern`", "missing")),
    Case("a mask that yaml changed", CODES, {"pattern": 9.9}, error("`pattern`", "quotes")),
]
