"""What the scorecard says of an expression, and of an age in business hours."""

import json

import pytest

from builders import Artifacts, measurement


def problem_of(folder, macro, arguments, **measured):
    shop = Artifacts(folder)
    result = {"compiled_code": measurement(**measured)}
    shop.test(shop.model("orders"), "fail", macro, kwargs=arguments, result=result)
    (check,) = json.loads(shop.text("--no-history", "--format", "json"))["checks"]
    return check["problem"]


def test_an_expression_is_named(tmp_path):
    problem = problem_of(tmp_path, "dq.expression", {"expression": "a\n  < b"}, rows_scanned=4, failed_rows=1)
    assert problem.startswith("the expression is false in 1 of 4 rows (25%): a < b")


@pytest.mark.parametrize(
    ("arguments", "hours"),
    [
        ({"business_days": True}, "business hours"),
        ({"exclude_dates": ["12-25"]}, "business hours"),
        ({"business_days": False}, "hours"),
    ],
)
def test_business_hours_are_called_so(tmp_path, arguments, hours):
    limits = [{"result": "failed", "side": "above", "value": "24", "unit": "hours"}]
    measured = {"unit": "hours", "limits": limits, "counts_rows": False, "rows_scanned": 1, "metric": 30}
    problem = problem_of(tmp_path, "dq.freshness", arguments, **measured)
    assert problem == f"the newest row is 30 {hours} old; fails above 24 {hours}"
