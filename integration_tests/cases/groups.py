"""Cases for `group_by`, which spans the checks."""

from datetime import date

from harness.case import Case, Table, error


def groups(type_, *runs):
    """Return a table with the columns x and g. Each run is (group, value, number of such rows)."""
    rows = [(value, group) for group, value, copies in runs for _ in range(copies)]
    return Table({"x": type_, "g": "text"}, rows)


BY_G = {"group_by": ["g"]}
ONE_BAD_GROUP = groups("integer", ("a", 1, 375), ("b", 1, 21), ("b", None, 4), (None, 1, 26), (None, None, 5))
KEYS = groups("integer", ("a", 1, 1), ("b", 1, 1), (None, 1, 3), ("a", None, 2), ("b", 2, 2))
RECORD = {"x": "integer", "v": "text", "g": "text"}
PARENTS = Table({"id": "integer"}, [(2,)])

CASES = [
    (
        "completeness",
        Case("grouped null is a group", ONE_BAD_GROUP, BY_G, ("failed", 431, 9), metric=100 * 5 / 31),
    ),
    (
        "uniqueness",
        Case("grouped", KEYS, {"group_by": "g", "warning": 1, "failure": 2}, ("warning", 7, 3), metric=2),
    ),
    (
        "referential_integrity",
        Case(
            "grouped", KEYS, BY_G | {"to": PARENTS, "field": "id", "failure": 3}, ("passed", 7, 5), metric=3
        ),
    ),
    (
        "row_count",
        Case("grouped", KEYS, BY_G | {"min": 4}, ("failed", 9, None), metric=3, bad_values=["a", "b", None]),
    ),
    (
        "freshness",
        Case(
            "grouped with only nulls in one",
            groups("date", ("a", date(2020, 1, 1), 1), ("b", None, 1)),
            BY_G | {"failure": 1_000_000},
            ("failed", 1, None),
            bad_values=["b"],
        ),
    ),
    (
        "comparison",
        Case(
            "grouped by the row here, else the other",
            # Group a has an equal record and one that differs, and group b has two that only one table has.
            Table(RECORD, [(1, "same", "a"), (2, "this", "a"), (3, "only here", "b"), (1, "same", "c")]),
            BY_G
            | {
                "to": Table(
                    RECORD, [(1, "same", "b"), (2, "that", "b"), (4, "there", "b"), (1, "same", "b")]
                ),
                "key": "x",
                "columns": ["v"],
                "warning": 1,
                "failure": 2,
            },
            ("warning", 5, 3),
            metric=2,
            bad_values=[2, 3, 4],
            column_name=None,
        ),
    ),
    ("completeness", Case("grouped by no name", KEYS, {"group_by": [["g"]]}, error("`group_by` is"))),
]
