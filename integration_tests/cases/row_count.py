from harness.case import Case, column, error, example

THREE = column("integer", 1, 2, None)


def counted(name, arguments, expect, table=THREE, **more):
    if isinstance(expect, str):
        rows = more.pop("rows", len(table.rows))
        return Case(name, table, arguments, (expect, rows, None), metric=rows, on=None, **more)
    return Case(name, table, arguments, expect, on=None)


CASES = [
    example("id", "integer", [1, 2, 3], {"min": 1, "warn_min": 10}, ("warning", 3, None), on=None),
    counted("bounds are inclusive", {"min": 3, "max": 3}, "passed"),
    counted("too few", {"min": 4}, "failed"),
    counted("too many", {"max": 2}, "failed"),
    counted("warns below", {"min": 1, "warn_min": 4}, "warning"),
    counted("warns above", {"warn_max": 2, "max": 9}, "warning"),
    counted("failure beats warning", {"min": 4, "warn_min": 5}, "failed"),
    counted("empty table", {"min": 1}, "failed", column("integer")),
    counted("empty as it should be", {"max": 0}, "passed", column("integer")),
    counted("only nulls", {"min": 1}, "passed", column("integer", None)),
    counted("where keeps nothing", {"min": 1}, "failed", config={"where": "1 = 0"}, rows=0),
    counted("no bound", {}, "not_evaluated"),
    counted("not evaluated", {"min": 9, "evaluate": False}, "not_evaluated"),
    counted("min above max", {"min": 4, "max": 3}, error("dq.row_count", "`min`", "`max`")),
    counted("a warning that cannot come", {"min": 4, "warn_min": 3}, error("`min`", "`warn_min`")),
    counted("a fraction", {"min": 1.5}, error("`min`", "whole number")),
    Case("under a column", THREE, {"min": 1}, ("passed", 3, None)),
]
