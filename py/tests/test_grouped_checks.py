"""How the results of checks with `group_by` are described, and compared with earlier ones."""

import pytest

from dq.model.records import Check, Limit, Outcome
from dq.scoring.growth import describe_growth
from dq.scoring.problems import describe_result
from dq.scoring.strictness import Strictness, describe_loosening
from dq.scoring.waiver_levels import describe_worsening, level_of

FAILS_ABOVE_5_PERCENT = Limit("failed", "above", 5, "percent")


def grouped(test, result, limits, counts, **fields):
    """Return a check by country. `counts` are its details: groups, bad groups, and the worst one's rows."""
    names = ("groups", "bad_groups", "worst_rows_scanned", "worst_failed_rows")
    details = {"group_by": ["country"], **dict(zip(names, counts, strict=False))}
    outcome = Outcome(result, unit=limits[0].unit, limits=tuple(limits), details=details, **fields)
    return Check(
        id="id", name="name", test=test, asset="orders", dimension=None, severity="major", outcome=outcome
    )


def completeness(result, counts, failed_rows, limits=(FAILS_ABOVE_5_PERCENT,)):
    return grouped("dq.completeness", result, limits, counts, rows_scanned=1000, failed_rows=failed_rows)


def freshness(bad_groups, hours):
    limits = [Limit("failed", "above", 24, "hours")]
    return grouped("dq.freshness", "failed", limits, (12, bad_groups, 5), rows_scanned=99, metric=hours)


def row_count(counts, rows, result="failed"):
    limits = [Limit("failed", "below", 10, "rows")]
    return grouped("dq.row_count", result, limits, counts, rows_scanned=rows, metric=counts[2])


@pytest.mark.parametrize(
    ("check", "description"),
    [
        (
            completeness("passed", (4, 0, 200, 4), 10),
            "10 of 1,000 rows (1%) bad; 4 groups by country, the worst at 2%; fails above 5%",
        ),
        (
            completeness("failed", (500, 0), 100),
            "no value in 100 of 1,000 rows (10%); the table as a whole is over the limit, "
            "in 500 groups by country; fails above 5%",
        ),
        (
            completeness(
                "warning", (4, 1, 2, 1), 1, [FAILS_ABOVE_5_PERCENT, Limit("warning", "above", 0, "percent")]
            ),
            "no value in 1 of 1,000 rows; 1 of 4 groups by country is over the limit, the worst at 50%; "
            "warns on any",
        ),
        (
            grouped("dq.completeness", "failed", [FAILS_ABOVE_5_PERCENT], (), failed_rows=9),
            "no value in 9 rows; judged in groups by country; fails above 5%",
        ),
        (
            freshness(2, 50),
            "2 of 12 groups by country are over the limit, the worst 50 hours old; fails above 24 hours",
        ),
        (
            freshness(1, None),
            "1 of 12 groups by country is over the limit, the worst with no usable load time; "
            "fails above 24 hours",
        ),
        (
            row_count((3, 0, 20), 90, "passed"),
            "3 groups by country, the smallest with 20 rows; fails below 10 rows",
        ),
        (row_count((0, 0, 0), 0), "there are no groups by country; fails below 10 rows"),
    ],
)
def test_a_result_is_described_by_its_groups(check, description):
    assert describe_result(check) == description


def test_a_waiver_for_one_stale_group_does_not_cover_a_second():
    level = level_of(freshness(1, 50))
    assert describe_worsening(freshness(1, 60), level) is None
    assert describe_worsening(freshness(2, 60), level) == "its bad groups went from 1 to 2"


def test_one_more_among_many_bad_groups_is_not_growth():
    assert describe_growth(freshness(11, 50).outcome, freshness(10, 50).outcome) is None


def test_an_absent_group_is_not_an_emptied_table():
    level = level_of(row_count((3, 1, 8), 90))
    assert describe_worsening(row_count((3, 1, 0), 82), level) == "the row count went from 8 to 0"
    assert describe_worsening(row_count((0, 0, 0), 0), level) == "the table was emptied"


def loosens(test, old_settings, new_settings):
    before, after = (Strictness(test, settings, None, "") for settings in (old_settings, new_settings))
    return describe_loosening(before, after) is not None


@pytest.mark.parametrize(
    ("test", "settings", "adding_loosens"),
    [
        ("dq.completeness", {}, False),
        ("dq.range", {"max": "9", "failure": "1%"}, False),
        ("dq.freshness", {"failure": "24"}, False),
        ("dq.row_count", {"min": "1"}, False),
        ("dq.uniqueness", {}, True),
        ("dq.range", {"max": "9", "failure": "10"}, True),
        ("dq.row_count", {"max": "1000"}, True),
    ],
)
def test_groups_tighten_a_check_unless_each_gets_its_own_allowance(test, settings, adding_loosens):
    with_groups = settings | {"group_by": '["country"]'}
    assert loosens(test, settings, with_groups) == adding_loosens
    assert loosens(test, with_groups, settings)


def test_only_other_columns_change_the_groups():
    assert not loosens("dq.completeness", {"group_by": "country"}, {"group_by": '["Country"]'})
    assert loosens("dq.completeness", {"group_by": "country"}, {"group_by": '["region"]'})
