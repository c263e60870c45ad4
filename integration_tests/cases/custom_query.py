from harness.case import Case, column, error, example

NUMBERS = column("integer", 1, 2, -3, None)
NEGATIVE = """select count(x) as rows_scanned, count(case when x < 0 then 1 end) as failed_rows,
sum(x) + 0.5 as metric_value from dq_model"""


def queried(name, arguments, expect, table=NUMBERS, **more):
    return Case(name, table, {"sql": NEGATIVE} | arguments, expect, on=None, **more)


def literal(metric):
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
        on=None,
        metric=120,
    ),
    queried("at the threshold", {"failure": 0.5}, ("passed", 3, 1), metric=0.5),
    queried("warns", {"warning": -1, "failure": 1}, ("warning", 3, 1)),
    queried("fails with no bad row", {"sql": literal(7), "failure": "5%"}, ("failed", 5, 0), metric=7),
    queried("no threshold", {}, ("not_evaluated", 3, 1), metric=0.5),
    queried("empty table", {"failure": 0}, ("no_data", 0, 0), column("integer")),
    queried("only nulls", {"failure": 0}, ("no_data", 0, 0), column("integer", None)),
    queried("where", {"failure": 9}, ("passed", 2, 0), config={"where": "x > 0"}, metric=3.5),
    queried("no row", {"sql": NEGATIVE + " having 1 = 0", "failure": 0}, ("no_data", 0, None)),
    queried("as typed", {"sql": "-- note\n" + NEGATIVE + ";\n", "failure": 1}, ("passed", 3, 1)),
    queried("a comment after the end", {"sql": NEGATIVE + "; -- done", "failure": 1}, ("passed", 3, 1)),
    queried(
        "minus infinity",
        {"sql": literal("cast('-Infinity' as real)"), "failure": 0},
        ("not_evaluated", 5, 0),
        ephemeral=False,
    ),
    queried("a last comment", {"sql": NEGATIVE + " -- note", "failure": 1}, ("passed", 3, 1)),
    queried(
        "its own ctes", {"sql": f"with a as ({NEGATIVE}) select * from a", "failure": 1}, ("passed", 3, 1)
    ),
    queried(
        "model in braces",
        {"sql": NEGATIVE.replace("dq_model", "{{ model }}"), "failure": 1},
        ("passed", 3, 1),
    ),
    queried(
        "null metric",
        {"sql": literal("cast(null as integer)"), "failure": 0},
        ("not_evaluated", 5, 0),
        ephemeral=False,
    ),
    queried("nan", {"sql": literal("cast('NaN' as real)"), "failure": 0}, ("failed", 5, 0)),
    queried(
        "several rows",
        {"sql": literal(0) + " from dq_model", "failure": 0},
        error("several rows"),
        ephemeral=False,
    ),
    queried(
        "a missing column",
        {"sql": "select 1 as rows_scanned, 1 as failed_rows", "failure": 0},
        error("metric_value"),
    ),
    queried(
        "an ignored where", {"sql": literal(0), "failure": 0}, error("`where`"), config={"where": "x > 0"}
    ),
    queried("no sql", {"sql": None}, error("dq.custom_query", "`sql`")),
]
