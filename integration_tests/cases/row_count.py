"""The test cases of dq.row_count."""

from harness.case import Case, column, error, example

THREE_ROWS = column("integer", 1, 2, None)


def count_case(name, arguments, result, table=THREE_ROWS, rows=None, **fields):
    """`rows` is the count that the check must find, where that is not the length of the table."""
    rows = len(table.rows) if rows is None else rows
    return Case(name, table, arguments, (result, rows, None), metric=rows, column_name=None, **fields)


def error_case(name, arguments, *words):
    return Case(name, THREE_ROWS, arguments, error(*words), column_name=None)


CASES = [
    example("id", "integer", [1, 2, 3], {"min": 1, "warn_min": 10}, ("warning", 3, None), column_name=None),
    count_case("bounds are inclusive", {"min": 3, "max": 3}, "passed"),
    count_case("too few", {"min": 4}, "failed"),
    count_case("too many", {"max": 2}, "failed"),
    count_case("warns below", {"min": 1, "warn_min": 4}, "warning"),
    count_case("warns above", {"warn_max": 2, "max": 9}, "warning"),
    count_case("failure beats warning", {"min": 4, "warn_min": 5}, "failed"),
    count_case("empty table", {"min": 1}, "failed", column("integer")),
    count_case("empty as it should be", {"max": 0}, "passed", column("integer")),
    count_case("only nulls", {"min": 1}, "passed", column("integer", None)),
    count_case("where keeps nothing", {"min": 1}, "failed", config={"where": "1 = 0"}, rows=0),
    count_case("no bound", {}, "not_evaluated"),
    count_case("not evaluated", {"min": 9, "evaluate": False}, "not_evaluated"),
    error_case("min above max", {"min": 4, "max": 3}, "dq.row_count", "`min`", "`max`"),
    error_case("a warning that cannot come", {"min": 4, "warn_min": 3}, "`min`", "`warn_min`"),
    error_case("a fraction", {"min": 1.5}, "`min`", "whole number"),
    Case("under a column", THREE_ROWS, {"min": 1}, ("passed", 3, None)),
]
