from harness.case import Case, Table, column, error

COLUMNS = {"id": "integer", "name": "text", "amount": "integer"}
HERE = Table(COLUMNS, [(1, "a", 10), (2, "b", None), (3, None, 30), (4, "d", 40), (None, "n", 0)])
THERE = Table(COLUMNS, [(1, "a", 10), (2, "b", 20), (3, None, 30), (5, "e", 50), (None, "n", 0)])
EMPTY, NULLS = Table(COLUMNS, []), Table(COLUMNS, [(None, None, None)])
ALL = {"to": THERE, "key": "id", "columns": ["name", "amount"]}


def compared(name, table, arguments, expect, **more):
    return Case(name, table, ALL | arguments, expect, **{"on": None} | more)


CASES = [
    Case(
        "example",
        Table({"id": "integer", "total": "integer"}, [(1, 10), (2, 25), (3, 30)]),
        {
            "to": Table({"id": "integer", "total": "integer"}, [(1, 10), (2, 20)]),
            "key": "id",
            "columns": ["total"],
        },
        ("failed", 3, 2),
        on=None,
        bad=[2, 3],
        example=True,
    ),
    compared("equal with nulls", THERE, {}, ("passed", 5, 0)),
    compared("missing on either side or differing", HERE, {}, ("failed", 6, 3), bad=[2, 4, 5]),
    compared("only the listed columns", HERE, {"columns": "name"}, ("failed", 6, 2), bad=[4, 5]),
    compared("records alone", HERE, {"columns": None}, ("failed", 6, 2)),
    compared("the key from its column", HERE, {"key": None}, ("failed", 6, 3), on="id"),
    compared("composite key", HERE, {"key": ["id", "amount"]}, ("failed", 7, 4), bad=[2, 2, 4, 5]),
    compared("warns", HERE, {"warning": "10%", "failure": "50%"}, ("warning", 6, 3), metric=50),
    compared("both empty", EMPTY, {"to": EMPTY}, ("no_data", 0, 0)),
    compared("empty against full", EMPTY, {}, ("failed", 5, 5)),
    compared("only nulls", NULLS, {"to": NULLS}, ("passed", 1, 0)),
    compared("where filters both", HERE, {}, ("failed", 2, 1), config={"where": "id < 3"}, bad=[2]),
    compared("where keeps nothing", HERE, {}, ("no_data", 0, 0), config={"where": "1 = 0"}),
    compared("to_where", HERE, {"to_where": "id = 1 -- one"}, ("failed", 2, 1), config={"where": "id < 3"}),
    compared(
        "repeated keys",
        Table(COLUMNS, [(1, "a", 1), (1, "a", 1), (1, "b", 1), (2, "x", 1)]),
        {"to": Table(COLUMNS, [(1, "a", 1), (1, "c", 1), (2, "x", 1), (2, "x", 1)])},
        ("failed", 5, 3),
        bad=[1, 1, 2],
    ),
    compared(
        "text against numbers",
        column("text", "1.0", "two", name="id"),
        {"to": column("integer", 1, None, name="id"), "columns": None},
        ("failed", 3, 2),
        ephemeral=False,
    ),
    compared(
        "a column that the other lacks", HERE, {"to": column("integer", name="id")}, error("no column name")
    ),
    compared("no key", HERE, {"key": None}, error("dq.comparison", "`key`")),
    compared("no other table", HERE, {"to": None}, error("`to`")),
]
