from harness.case import Case, column, error, example, sorting, without_data

CODES = column("text", "AB", "ab")

CASES = [
    example(
        "sku",
        "text",
        ["KT-1007", "X42", "kt-1007"],
        {"pattern": ["AA-9999", "A99"]},
        ("failed", 3, 1),
        bad=["kt-1007"],
    ),
    *without_data("text", "a", {"pattern": "a"}),
    sorting("all fit", {"pattern": "Aa9"}, ["Ab1", "Éé0", "Жж9"], []),
    sorting("the whole value", {"pattern": "A9"}, ["B1"], ["B12", " B1", "B1\n", "", "B٣", "日1"]),
    sorting("each mask whole", {"pattern": ["9", "AA"]}, ["1", "AB"], ["1AB", "12"]),
    sorting(
        "signs are literal", {"pattern": r"(9).*[X]\d+$^|?'/"}, [r"(1).*[X]\d+$^|?'/"], [r"(1)x*[X]\d+$^|?'/"]
    ),
    sorting("repeated signs", {"pattern": "9..9"}, ["1..2"], ["1ab2"]),
    sorting("a mask that yaml read as a number", {"pattern": 99999}, ["01234"], ["1234"]),
    sorting("a long mask", {"pattern": "9" * 300}, ["1" * 300], ["1" * 299]),
    Case("warns", CODES, {"pattern": "AA", "warning": "10%"}, ("warning", 2, 1)),
    Case("no mask", CODES, {"pattern": []}, error("dq.format", "`pattern`", "missing")),
    Case("a mask that yaml changed", CODES, {"pattern": 9.9}, error("`pattern`", "quotes")),
]
