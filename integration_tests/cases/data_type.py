from harness.case import INF, NAN, Case, column, error, example, sorting, without_data

JUNK = ["", " ", "x", "-", ".", "1 2", "1,000", "1e3", "NaN", "٣", "1\n", "9" * 400]
NUMBERS = column("text", "1", "x")


def fitting(type_, good, bad):
    return sorting(type_, {"type": type_}, good, bad)


def stored_as(column_type, type_, good, bad):
    found = sorting(f"{column_type} as {type_}", {"type": type_}, good + bad, [], column_type)
    return Case(
        found.name, found.table, found.arguments, ("failed", len(good + bad), len(bad)), ephemeral=False
    )


CASES = [
    example(
        "born",
        "text",
        ["2024-02-29", "2023-02-29", "29/02/2024"],
        {"type": "date"},
        ("failed", 3, 2),
        bad=["2023-02-29", "29/02/2024"],
    ),
    *without_data("text", "1", {"type": "integer"}),
    sorting("all fit", {"type": " INT "}, ["1"], []),
    fitting(
        "tinyint",
        ["-128", "127", "0", "-0", "+7", "007", " 12 ", "119"],
        ["128", "-129", "130", "1.0", "1.5", *JUNK],
    ),
    fitting("smallint", ["-32768", "32767", "9999"], ["32768", "-32769", "40000"]),
    fitting("integer", ["-2147483648", "2147483647", "2099999999"], ["2147483648", "-2147483649"]),
    fitting("bigint", [str(-(2**63)), str(2**63 - 1), "0" * 30], [str(2**63), str(-(2**63) - 1)]),
    fitting(
        "decimal(5,2)",
        ["999.99", "-999.99", ".5", "1.", "1.500", "0001", "0"],
        ["1000", "1.005", "1.2.3", *JUNK],
    ),
    fitting("decimal(2, 2)", ["0.99", "-.01", "0"], ["1", "0.001"]),
    fitting("decimal(3)", ["999", "1.0"], ["1000", "0.1"]),
    fitting("string(3)", ["", "abc", "日本語"], ["abcd", "ab  "]),
    fitting(
        "date",
        ["2024-02-29", "2000-02-29", "0001-01-01", "9999-12-31", "2023-04-30"],
        [
            "1900-02-29",
            "2023-04-31",
            "2023-13-01",
            "0000-01-01",
            "0000-02-29",
            "2023-1-1",
            "2023-01-01 00:00",
            "today",
        ],
    ),
    fitting("time", ["00:00", "23:59:59", "12:00:00.123456"], ["24:00", "12:60", "12:00:60", "12", "1:00"]),
    fitting(
        "timestamp",
        ["2024-02-29", "2024-02-29 23:59", "2024-02-29T23:59:59.5Z", "2024-01-01 00:00:00+05:30"],
        ["2023-02-29 00:00", "2024-01-01 25:00", "2024-01-01 00:00+99:00", "infinity", "12:00"],
    ),
    stored_as("bigint", "tinyint", [127, -128], [128]),
    Case(
        "decimals as tinyint",
        column("decimal(10, 2)", 127, 0, 1.5, 128),
        {"type": "tinyint"},
        ("failed", 4, 2),
    ),
    stored_as("double precision", "integer", [1, -(2**31), 1e7], [0.5, 2**31, 1e300, NAN, -INF, 1e-300]),
    stored_as("double precision", "decimal(4,2)", [0.1, 99.99, -1e-2], [0.1 + 0.2, 99.999, 100]),
    stored_as("real", "decimal(4,2)", [0.1, 99.99], [0.125]),
    sorting("a date as a date", {"type": "date"}, ["2024-01-31"], [], "date"),
    Case("warns", NUMBERS, {"type": "integer", "warning": 0}, ("warning", 2, 1)),
    Case("unknown type", NUMBERS, {"type": "float"}, error("dq.data_type", "float", "decimal(p,s)")),
    Case("scale above precision", NUMBERS, {"type": "decimal(2,3)"}, error("`type`")),
    Case("a string of any length", NUMBERS, {"type": "string"}, error("string(n)")),
]
