"""The test cases of dq.historical_stability on a first run. test_history.py has later runs."""

from cases import buckets
from harness.case import Case, column, error, example

WORDS = column("text", "a", "a", "b", " ", None)
UNJUDGED = "not_evaluated"

CASES = [
    example("id", "integer", [1, 2, 3], {"metric": "row_count"}, (UNJUDGED, 3, None), column_name=None),
    Case("an empty table is a count", column("integer"), {}, (UNJUDGED, 0, None), column_name=None),
    Case("average", column("integer", 1, 2, None), {"metric": "Average"}, (UNJUDGED, 2, None)),
    Case("distinct", WORDS, {"metric": "distinct_count"}, (UNJUDGED, 4, None)),
    Case("unique", WORDS, {"metric": "unique_count"}, (UNJUDGED, 4, None)),
    Case("only nulls are no values", column("text", None), {"metric": "distinct_count"}, (UNJUDGED, 0, None)),
    Case("no rows", column("text"), {"metric": "unique_count"}, ("no_data", 0, None), ephemeral=False),
    Case("missing", WORDS, {"metric": "missing_count"}, (UNJUDGED, 5, None)),
    Case("no values", column("integer", None), {"metric": "average"}, ("no_data", 0, None), ephemeral=False),
    Case("average of text", WORDS, {"metric": "average"}, error("needs numbers"), ephemeral=False),
    Case("no column", WORDS, {"metric": "average"}, error("one column"), column_name=None),
    Case("no such metric", WORDS, {"metric": "median"}, error("`metric`", "row_count")),
    Case("a share", WORDS, {"failure": "5%"}, error("`failure`", "number of standard deviations")),
    Case("warning above failure", WORDS, {"warning": 5, "failure": 3}, error("`warning`", "`failure`")),
    Case("another name", WORDS, {"metric": "null_percent"}, error("is called missing_percent")),
    Case("hours without times", WORDS, {"bucket": "hour"}, error("`bucket`", "`timestamp_column`")),
    Case("groups without times", WORDS, {"metric": "missing_percent", "group_by": "x"}, (UNJUDGED, 5, None)),
    *buckets.CASES,
]
