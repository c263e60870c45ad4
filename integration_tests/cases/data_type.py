"""The test cases of dq.data_type."""

from harness.case import INF, NAN, Case, column, error, example, good_and_bad, without_data

JUNK = ["", " ", "x", "-", ".", "1 2", "1,000", "1e3", "NaN", "٣", "1\n", "9" * 400]
NUMBERS = column("text", "1", "x")


def text_case(type_, good_values, bad_values):
    return good_and_bad(type_, {"type": type_}, good_values, bad_values)


def typed_column_case(column_type, type_, good_values, bad_values):
    """The stored rows are not compared, because a float may not come back as it was written."""
    table = column(column_type, *good_values, *bad_values)
    expected = ("failed", len(table.rows), len(bad_values))
    return Case(f"{column_type} as {type_}", table, {"type": type_}, expected, ephemeral=False)


CASES = [
    example(
        "born",
        "text",
        ["2024-02-29", "2023-02-29", "29/02/2024"],
        {"type": "date"},
        ("failed", 3, 2),
        bad_values=["2023-02-29", "29/02/2024"],
    ),
    *without_data("text", "1", {"type": "integer"}),
    good_and_bad("all fit", {"type": " INT "}, ["1"], []),
    text_case(
        "tinyint",
        ["-128", "127", "0", "-0", "+7", "007", " 12 ", "119"],
        ["128", "-129", "130", "1.0", "1.5", *JUNK],
    ),
    text_case("smallint", ["-32768", "32767", "9999"], ["32768", "-32769", "40000"]),
    text_case("integer", ["-2147483648", "2147483647", "2099999999"], ["2147483648", "-2147483649"]),
    text_case("bigint", [str(-(2**63)), str(2**63 - 1), "0" * 30], [str(2**63), str(-(2**63) - 1)]),
    text_case(
        "decimal(5,2)",
        ["999.99", "-999.99", ".5", "1.", "1.500", "0001", "0"],
        ["1000", "1.005", "1.2.3", *JUNK],
    ),
    text_case("decimal(2, 2)", ["0.99", "-.01", "0"], ["1", "0.001"]),
    text_case("decimal(3)", ["999", "1.0"], ["1000", "0.1"]),
    text_case("string(3)", ["", "abc", "日本語"], ["abcd", "ab  "]),
    text_case(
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
    text_case("time", ["00:00", "23:59:59", "12:00:00.123456"], ["24:00", "12:60", "12:00:60", "12", "1:00"]),
    text_case(
        "timestamp",
        ["2024-02-29", "2024-02-29 23:59", "2024-02-29T23:59:59.5Z", "2024-01-01 00:00:00+05:30"],
        ["2023-02-29 00:00", "2024-01-01 25:00", "2024-01-01 00:00+99:00", "infinity", "12:00"],
    ),
    typed_column_case("bigint", "tinyint", [127, -128], [128]),
    Case(
        "decimals as tinyint",
        column("decimal(10, 2)", 127, 0, 1.5, 128),
        {"type": "tinyint"},
        ("failed", 4, 2),
    ),
    typed_column_case(
        "double precision", "integer", [1, -(2**31), 1e7], [0.5, 2**31, 1e300, NAN, -INF, 1e-300]
    ),
    typed_column_case("double precision", "decimal(4,2)", [0.1, 99.99, -1e-2], [0.1 + 0.2, 99.999, 100]),
    typed_column_case("real", "decimal(4,2)", [0.1, 99.99], [0.125]),
    good_and_bad("a date as a date", {"type": "date"}, ["2024-01-31"], [], "date"),
    Case("warns", NUMBERS, {"type": "integer", "warning": 0}, ("warning", 2, 1)),
    Case("unknown type", NUMBERS, {"type": "float"}, error("dq.data_type", "float", "decimal(p,s)")),
    Case("scale above precision", NUMBERS, {"type": "decimal(2,3)"}, error("`type`")),
    text_case("decimal", ["-1.5", " +007 ", ".5", "1.", "9" * 400, "0." + "1" * 50], JUNK[:-1]),
    typed_column_case("double precision", "numeric", [0.1, -1e300, 1e-300], [NAN, INF, -INF]),
    Case("a string of any length", NUMBERS, {"type": "string"}, ("passed", 2, 0), ephemeral=False),
    typed_column_case("integer", "text", [], [1, 2]),
]
