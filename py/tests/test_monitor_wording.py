"""How a monitor says what it found."""

import pytest

from builders import measurement
from dq.scoring.monitors import describe_details

DAY = {"metric": "row_count", "bucket": "day", "bucket_start": "2030-01-05"}
JUDGED = {"actual": 120, "expected_min": 950.2, "expected_max": 1049.9, "z_score": -50.0}
GROUPS = {"groups": 30, "bad_groups": 2, "unjudged_groups": 4, "bad_groups_is_minimum": True}
SHARE = {"metric": "missing_percent", "actual": 16.0, "expected_min": 0, "expected_max": 2.5}


@pytest.mark.parametrize(
    ("details", "description"),
    [
        (JUDGED, "2030-01-05 had 120 rows, expected 950 to 1,050"),
        ({"actual": 1, "bucket": "week"}, "the week of 2030-01-05 had 1 row"),
        ({"actual": None, "metric": "average"}, None),
        (
            JUDGED | SHARE | {"standard_deviation": 0.5, "is_earlier_bucket": True},
            "2030-01-05 had 16% missing, expected 0% to 2.5% (an earlier day, so it only warns)",
        ),
        (
            JUDGED | GROUPS | {"actual": 0, "empty_buckets": 5},
            "in the worst group, 2030-01-05 had 0 rows, expected 950 to 1,050; "
            "the last 5 days have few or no rows; "
            "at least 2 of 30 groups are unusual (4 not checked)",
        ),
        (
            {"metric": "sum", "actual": None, "z_score": -12.0},
            "2030-01-05 had its sum 12 standard deviations below the expected one "
            "(the figures are withheld, as some days have only one value)",
        ),
    ],
)
def test_the_deciding_bucket_is_described(details, description):
    assert describe_details(DAY | details) == description


@pytest.mark.parametrize(
    ("status", "z_score", "threshold", "ending"),
    [
        ("fail", -20, 3, "(20 standard deviations below the mean); fails beyond 3 standard deviations"),
        ("fail", 3.04, 3, "(3.04 standard deviations above the mean); fails beyond 3 standard deviations"),
        ("pass", 1, 2.25, "(1 standard deviation above the mean); fails beyond 2.25 standard deviations"),
        ("pass", 0, 1, "(equal to the mean); fails beyond 1 standard deviation"),
    ],
)
def test_a_z_score_is_told_in_plain_words(shop, status, z_score, threshold, ending):
    details = JUDGED | {"metric": "row_count", "standard_deviation": 16.6, "z_score": z_score}
    limits = [{"result": "failed", "side": "above", "value": str(threshold), "unit": "z"}]
    sql = measurement(unit="z", counts_rows=False, metric=abs(z_score), limits=limits, details=details)
    shop.test(shop.model("orders"), status, "dq.historical_stability", result={"compiled_code": sql})
    text = " ".join(shop.text("--show", "checks").split())
    assert f"the row count is 120, expected 950 to 1,050 {ending}" in text
    assert (shop.check()["unit"], shop.check()["details"]["z_score"]) == ("z", z_score)
