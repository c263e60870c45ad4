"""The test cases of dq.expression."""

from harness.case import Case, Table, column, error

ROWS = Table(
    {"id": "integer", "low": "integer", "high": "integer", "note": "text"},
    [(1, 1, 2, "a"), (2, 5, 2, "--;*/{0}%s'("), (3, None, 2, None), (4, 0, 0, "a"), (5, 9, 1, "b")],
)


def on_rows(name, expression, expected, arguments=None, column_name=None, **fields):
    arguments = {"expression": expression} | (arguments or {})
    return Case(name, ROWS, arguments, expected, column_name=column_name, **fields)


CASES = [
    Case(
        "example",
        Table(
            {"id": "integer", "ordered_at": "date", "shipped_at": "date"},
            [(1, "2024-03-01", "2024-03-02"), (2, "2024-03-05", "2024-03-04"), (3, "2024-03-06", None)],
        ),
        {"expression": "shipped_at >= ordered_at"},
        ("failed", 2, 1),
        column_name=None,
        bad_values=[2],
        is_example=True,
    ),
    on_rows(
        "comments, an or and a semicolon",
        "low < high -- it's (usual\n"
        "/* ; */ or note = '--;*/{0}%s' || substring(note, 11) or note like '%b'; -- done",
        ("failed", 4, 1),
    ),
    on_rows(
        "a share of the filtered rows under a column",
        "<= high",
        ("warning", 3, 1),
        {"warning": 0, "failure": "34%"},
        column_name="low",
        config={"where": "id < 5"},
        bad_values=[2],
    ),
    on_rows("a function that is boolean", "coalesce(low < high, false)", ("failed", 5, 4)),
    on_rows("by group", "low <= high", ("passed", 4, 2), {"failure": 1, "group_by": ["note"]}),
    on_rows("always null", "low < nullif(high, high)", ("no_data", 0, 0)),
    on_rows("a number", "high - low", error("dq.expression", "not true or false"), ephemeral=False),
    on_rows("a text", "case when id > 0 then 'true' end", error("not true or false"), ephemeral=False),
    Case(
        "a text on an ephemeral model too",
        column("text", "true"),
        {"expression": "x"},
        error(),
        engines=("duckdb", "postgres", "spark", "trino"),
    ),
    on_rows("an aggregate", "abs(SUM (low)) > 0", error("dq.expression", "aggregate")),
    on_rows("brackets that reach outside", "low > 0) or (true", error("dq.expression", "bracket")),
    on_rows("two statements", "low > 0; select 1", error("dq.expression", "statement")),
    on_rows("only a comment", "-- low > 0", error("`expression` is missing")),
]
