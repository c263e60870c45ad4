"""The test cases of dq.custom_query."""

from harness.case import Case, column, error, example

NUMBERS = column("integer", 1, 2, -3, None)
COUNT_NEGATIVES = """select count(x) as rows_scanned, count(case when x < 0 then 1 end) as failed_rows,
sum(x) + 0.5 as metric_value from dq_model"""


def query_case(name, arguments, expected, table=NUMBERS, **fields):
    return Case(name, table, {"sql": COUNT_NEGATIVES} | arguments, expected, column_name=None, **fields)


def constant_query(metric):
    return f"select 5 as rows_scanned, 0 as failed_rows, {metric} as metric_value"


CASES = [
    example(
        "refund",
        "integer",
        [0, 30, 90],
        {
            "sql": "select\n  count(*) as rows_scanned,\n"
            "  count(case when refund > 0 then 1 end) as failed_rows,\n"
            "  sum(refund) as metric_value\nfrom dq_model",
            "failure": 100,
        },
        ("failed", 3, 2),
        column_name=None,
        metric=120,
    ),
    query_case("at the threshold", {"failure": 0.5}, ("passed", 3, 1), metric=0.5),
    query_case("warns", {"warning": -1, "failure": 1}, ("warning", 3, 1)),
    query_case(
        "fails with no bad row", {"sql": constant_query(7), "failure": "5%"}, ("failed", 5, 0), metric=7
    ),
    query_case("no threshold", {}, ("not_evaluated", 3, 1), metric=0.5),
    query_case("empty table", {"failure": 0}, ("no_data", 0, 0), column("integer")),
    query_case("only nulls", {"failure": 0}, ("no_data", 0, 0), column("integer", None)),
    query_case("where", {"failure": 9}, ("passed", 2, 0), config={"where": "x > 0"}, metric=3.5),
    query_case("no row", {"sql": COUNT_NEGATIVES + " having 1 = 0", "failure": 0}, ("no_data", 0, None)),
    query_case("as typed", {"sql": "-- note\n" + COUNT_NEGATIVES + ";\n", "failure": 1}, ("passed", 3, 1)),
    query_case(
        "a comment after the end", {"sql": COUNT_NEGATIVES + "; -- done", "failure": 1}, ("passed", 3, 1)
    ),
    query_case(
        "minus infinity",
        {"sql": constant_query("cast('-Infinity' as real)"), "failure": 0},
        ("not_evaluated", 5, 0),
        ephemeral=False,
    ),
    query_case("a last comment", {"sql": COUNT_NEGATIVES + " -- note", "failure": 1}, ("passed", 3, 1)),
    query_case(
        "its own ctes",
        {"sql": f"with a as ({COUNT_NEGATIVES}) select * from a", "failure": 1},
        ("passed", 3, 1),
    ),
    query_case(
        "model in braces",
        {"sql": COUNT_NEGATIVES.replace("dq_model", "{{ model }}"), "failure": 1},
        ("passed", 3, 1),
    ),
    query_case(
        "null metric",
        {"sql": constant_query("cast(null as integer)"), "failure": 0},
        ("not_evaluated", 5, 0),
        ephemeral=False,
    ),
    query_case("nan", {"sql": constant_query("cast('NaN' as real)"), "failure": 0}, ("failed", 5, 0)),
    query_case(
        "several rows",
        {"sql": constant_query(0) + " from dq_model", "failure": 0},
        error("several rows"),
        ephemeral=False,
    ),
    query_case(
        "a missing column",
        {"sql": "select 1 as rows_scanned, 1 as failed_rows", "failure": 0},
        error("metric_value"),
    ),
    query_case(
        "an ignored where",
        {"sql": constant_query(0), "failure": 0},
        error("`where`"),
        config={"where": "x > 0"},
    ),
    query_case("no sql", {"sql": None}, error("dq.custom_query", "`sql`")),
]
