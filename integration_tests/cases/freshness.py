"""The test cases of dq.freshness."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from pytest import approx

from harness.case import Case, Table, column, error, example

NOW = datetime.now(UTC)
HOUR_AGO = NOW - timedelta(hours=1)
NAIVE = column("timestamp", HOUR_AGO.replace(tzinfo=None), "2020-01-01", None)
# A zone in which it is now between 21:00 and 22:00. Etc/GMT names have the opposite sign.
EVENING_ZONE = ZoneInfo(f"Etc/GMT{-((21 - NOW.hour + 12) % 24 - 12):+d}")
TONIGHT = NOW.astimezone(EVENING_ZONE)
# The names of the days in EVENING_ZONE, by how many days ago they were.
DAY_NAMES = [f"{TONIGHT - timedelta(days=days):%A}" for days in range(7)]
# Today and yesterday are days off, so the rows of four days ago are exactly 48 business hours old.
LONG_WEEKEND = {"timezone": EVENING_ZONE.key, "business_days": f"{DAY_NAMES[6]} to {DAY_NAMES[2][:3]}"}


def days_ago(days):
    return TONIGHT.date() - timedelta(days=days)


def about_hours(age):
    """Allow for the time that passes while the tests run. A wrong time zone is off by more than that."""
    return approx(age + 0.4, abs=0.41)


CASES = [
    example(
        "loaded_at", "timestamp", ["2020-01-01 06:00:00"], {"warning": 12, "failure": 24}, ("failed", 1, None)
    ),
    Case("empty table", column("timestamp"), {"failure": 1}, ("no_data", 0, None)),
    Case("only nulls", column("timestamp", None), {"failure": 1}, ("no_data", 0, None)),
    Case("naive utc", NAIVE, {"failure": 2}, ("passed", 2, None), metric=about_hours(1)),
    Case(
        "with a zone",
        column("timestamptz", HOUR_AGO),
        {"failure": 2},
        ("passed", 1, None),
        metric=about_hours(1),
    ),
    Case(
        "timezone leaves zoned values alone",
        column("timestamptz", HOUR_AGO),
        {"failure": 2, "timezone": "Asia/Tokyo"},
        ("passed", 1, None),
        metric=about_hours(1),
    ),
    Case(
        "naive local time",
        column("timestamp", HOUR_AGO.astimezone(ZoneInfo("Asia/Kolkata")).replace(tzinfo=None)),
        {"warning": 0.5, "failure": 2, "timezone": "asia/kolkata"},
        ("warning", 1, None),
        metric=about_hours(1),
    ),
    Case(
        "a far future value", column("date", "2020-01-01", "9999-12-31"), {"failure": 24}, ("failed", 2, None)
    ),
    Case("only the far future", column("date", "9999-12-31", None), {"failure": 24}, ("failed", 1, None)),
    Case(
        "only the future, with a warning", column("date", "2999-01-01"), {"warning": 24}, ("warning", 1, None)
    ),
    Case(
        "only infinity",
        column("timestamp", "infinity"),
        {"failure": 24},
        ("failed", 1, None),
        engines=("duckdb", "postgres"),
    ),
    Case("too old", NAIVE, {"failure": 0.5}, ("failed", 2, None)),
    Case("where", NAIVE, {"failure": 24}, ("failed", 1, None), config={"where": "x < date '2021-01-01'"}),
    Case(
        "yesterday at nine in the evening",
        column("date", TONIGHT.date() - timedelta(days=1)),
        {"failure": 24, "timezone": EVENING_ZONE.key},
        ("passed", 1, None),
        metric=about_hours(21 + TONIGHT.minute / 60),
    ),
    Case(
        "today",
        column("date", TONIGHT.date()),
        {"failure": 0, "timezone": EVENING_ZONE.key},
        ("passed", 1, None),
        metric=0,
    ),
    Case(
        "minus infinity",
        column("timestamp", "-infinity"),
        {"failure": 24},
        ("failed", 1, None),
        engines=("duckdb", "postgres"),
    ),
    Case(
        "business days, exactly at the threshold",
        column("date", days_ago(4)),
        LONG_WEEKEND | {"warning": 47.99, "failure": 48},
        ("warning", 1, None),
        metric=48,
        thresholds=[("failed", 48, "hours"), ("warning", 47.99, "hours")],
    ),
    Case(
        "only holidays",
        column("date", days_ago(2)),
        {
            "failure": 0,
            "timezone": EVENING_ZONE.key,
            "exclude_dates": [f"{days_ago(0):%m-%d}", str(days_ago(1))],
        },
        ("passed", 1, None),
        metric=0,
    ),
    Case(
        "business days by group",
        Table({"x": "date", "shop": "text"}, [(days_ago(2), "a"), (days_ago(4), "b")]),
        LONG_WEEKEND | {"warning": 24, "failure": 50, "group_by": "shop"},
        ("warning", 2, None),
        metric=48,
    ),
    Case(
        "business days since long ago",
        column("timestamp", "1970-01-01"),
        {"failure": 24, "business_days": True},
        ("failed", 1, None),
    ),
    Case("a day by number", NAIVE, {"business_days": [1, 2]}, error("dq.freshness", "`business_days`")),
    Case("no threshold", NAIVE, {}, ("not_evaluated", 2, None), metric=about_hours(1)),
    Case("a share", NAIVE, {"failure": "5%"}, error("dq.freshness", "`failure`", "hours")),
    Case("warning above failure", NAIVE, {"warning": 3, "failure": 2}, error("`warning`", "`failure`")),
    Case("an offset as zone", NAIVE, {"failure": 2, "timezone": "+02:00"}, error("`timezone`", "Europe/")),
    Case(
        "text column", column("text", "2024"), {"failure": 2}, error("a date or a timestamp"), ephemeral=False
    ),
    Case("no such column", NAIVE, {"failure": 2}, error("emial"), column_name="emial"),
]
