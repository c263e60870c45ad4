"""The test cases of dq.comparison."""

from harness.case import INF, NAN, Case, Table, column, error

COLUMNS = {"id": "integer", "name": "text", "amount": "integer"}
MODEL = Table(COLUMNS, [(1, "a", 10), (2, "b", None), (3, None, 30), (4, "d", 40), (None, "n", 0)])
OTHER = Table(COLUMNS, [(1, "a", 10), (2, "b", 20), (3, None, 30), (5, "e", 50), (None, "n", 0)])
EMPTY, NULLS = Table(COLUMNS, []), Table(COLUMNS, [(None, None, None)])
DEFAULT_ARGUMENTS = {"to": OTHER, "key": "id", "columns": ["name", "amount"]}


def comparison_case(name, table, arguments, expected, column_name=None, **fields):
    return Case(name, table, DEFAULT_ARGUMENTS | arguments, expected, column_name=column_name, **fields)


def tolerance_case(name, types, pairs, tolerance, bad_ids, arguments=None, **fields):
    """Each of the `pairs` is a record, as (this table's amount, the other's). Their ids count from 1."""
    tested, other = (
        Table({"id": "integer", "amount": type_}, [(id_, pair[side]) for id_, pair in enumerate(pairs, 1)])
        for side, type_ in enumerate(types)
    )
    arguments = {"to": other, "columns": ["amount"], "tolerance": tolerance} | (arguments or {})
    expected = ("failed", len(pairs), len(bad_ids))
    return comparison_case(name, tested, arguments, expected, bad_values=bad_ids, **fields)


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
        column_name=None,
        bad_values=[2, 3],
        is_example=True,
    ),
    comparison_case("equal with nulls", OTHER, {}, ("passed", 5, 0)),
    comparison_case("missing on either side or differing", MODEL, {}, ("failed", 6, 3), bad_values=[2, 4, 5]),
    comparison_case(
        "only the listed columns", MODEL, {"columns": "name"}, ("failed", 6, 2), bad_values=[4, 5]
    ),
    comparison_case("records alone", MODEL, {"columns": None}, ("failed", 6, 2)),
    comparison_case("the key from its column", MODEL, {"key": None}, ("failed", 6, 3), column_name="id"),
    comparison_case(
        "composite key", MODEL, {"key": ["id", "amount"]}, ("failed", 7, 4), bad_values=[2, 2, 4, 5]
    ),
    comparison_case("warns", MODEL, {"warning": "10%", "failure": "50%"}, ("warning", 6, 3), metric=50),
    comparison_case("both empty", EMPTY, {"to": EMPTY}, ("no_data", 0, 0)),
    comparison_case("empty against full", EMPTY, {}, ("failed", 5, 5)),
    comparison_case("only nulls", NULLS, {"to": NULLS}, ("passed", 1, 0)),
    comparison_case(
        "where filters both", MODEL, {}, ("failed", 2, 1), config={"where": "id < 3"}, bad_values=[2]
    ),
    comparison_case("where keeps nothing", MODEL, {}, ("no_data", 0, 0), config={"where": "1 = 0"}),
    comparison_case(
        "to_where", MODEL, {"to_where": "id = 1 -- one"}, ("failed", 2, 1), config={"where": "id < 3"}
    ),
    comparison_case(
        "repeated keys",
        Table(COLUMNS, [(1, "a", 1), (1, "a", 1), (1, "b", 1), (2, "x", 1)]),
        {"to": Table(COLUMNS, [(1, "a", 1), (1, "c", 1), (2, "x", 1), (2, "x", 1)])},
        ("failed", 5, 3),
        bad_values=[1, 1, 2],
    ),
    comparison_case(
        "text against numbers",
        column("text", "1.0", "two", name="id"),
        {"to": column("integer", 1, None, name="id"), "columns": None},
        ("failed", 3, 2),
        ephemeral=False,
    ),
    comparison_case(
        "a column that the other lacks", MODEL, {"to": column("integer", name="id")}, error("no column name")
    ),
    tolerance_case(
        "a tolerance is exact for decimals",
        ["decimal(10, 2)", "decimal(12, 5)"],
        [(1.1, 1.10003), (-0.3, -0.30003), (0, -0.00001), (None, None), (1.1, 1.10004), (None, 0), (0, None)],
        3e-05,
        [5, 6, 7],
    ),
    tolerance_case(
        "a tolerance on the largest integers",
        ["bigint", "bigint"],
        [(2**63 - 1, 2**63 - 2), (2**63 - 1, 2**63 - 3), (2**63 - 1, 1 - 2**63)],
        1,
        [2, 3],
    ),
    tolerance_case(
        "a tolerance on floats",
        ["double precision", "double precision"],
        [
            (0.1 + 0.2, 0.3),
            (NAN, NAN),
            (INF, INF),
            (INF, -INF),
            (NAN, 1),
            (INF, 1e308),
            (None, NAN),
            (1e308, -1e308),
        ],
        0.5,
        [4, 5, 6, 7, 8],
        ephemeral=False,
    ),
    tolerance_case(
        "a tolerance in percent, by group",
        ["integer", "decimal(10, 2)"],
        [(1000, 999), (-1000, -999), (0, 0), (1000, 998.99), (0, 0.01)],
        "0.1%",
        [4, 5],
        {"group_by": "id"},
    ),
    comparison_case("a tolerance on nothing", MODEL, {"tolerance": 1, "columns": []}, error("no number")),
    comparison_case("a negative tolerance", MODEL, {"tolerance": -1}, error("dq.comparison", "`tolerance`")),
    comparison_case("no key", MODEL, {"key": None}, error("dq.comparison", "`key`")),
    comparison_case("no other table", MODEL, {"to": None}, error("`to`")),
]
