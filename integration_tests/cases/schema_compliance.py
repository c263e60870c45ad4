"""The test cases of dq.schema_compliance on a first run. See test_history.py for later runs."""

from harness.case import Case, column, error, example

UNJUDGED = ("not_evaluated", None, None)

CASES = [
    example("id", "integer", [1, 2, 3], {}, UNJUDGED, column_name=None),
    Case("with a filter", column("integer"), {}, UNJUDGED, column_name=None, config={"where": "1 = 0"}),
    Case("it has no thresholds", column("integer"), {"failure": 1}, error("`failure`"), column_name=None),
]
