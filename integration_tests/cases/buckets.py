"""The test cases of dq.historical_stability with a `timestamp_column`.

A case fixes the time of its run through `delay_hours`, which holds back every bucket after that time.
"""

import random
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from unittest.mock import ANY
from zoneinfo import ZoneInfo

from pytest import approx

from harness.case import Case, Table, error

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
BERLIN = ZoneInfo("Europe/Berlin")
# The last complete day of most cases. It is a Wednesday.
LAST_DAY = date(2024, 6, 19)


def monitor(name, table, arguments, expected, now=datetime(2024, 6, 20, 12, tzinfo=UTC), **details):
    """Return a case that runs at `now`, or later by as long as the tests take to get to it."""
    delay_hours = (datetime.now(UTC) - now.astimezone(UTC)) / HOUR
    arguments = {"timestamp_column": "t", "delay_hours": round(delay_hours - 0.01, 3), **arguments}
    expected = (*expected, None) if isinstance(expected, tuple) else expected
    return Case(name, table, arguments, expected, details=details or None, ephemeral=False)


def daily(counts, last_day=LAST_DAY, value=1):
    """Return a table with so many rows on each day, ending with the last day."""
    days = (last_day - DAY * age for age in reversed(range(len(counts))))
    rows = [(day, value) for day, count in zip(days, counts, strict=True) for _ in range(count)]
    return Table({"t": "date", "x": "integer"}, rows)


def stream(start, end, step, copies, type_):
    """Return a table with rows at even steps of real time. A timestamp without a zone is Berlin's."""
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    times = [start + step * index for index in range((end - start) // step)]
    if type_ == "timestamp":
        times = [time.astimezone(BERLIN).replace(tzinfo=None) for time in times]
    return Table({"t": type_, "x": "integer"}, [(time, 1) for time in times for _ in range(copies)])


def grouped(counts_by_group):
    rows = [(*row, group) for group, counts in counts_by_group.items() for row in daily(counts).rows]
    return Table({"t": "date", "x": "integer", "g": "text"}, rows)


def drawn(values_by_start):
    return [
        {"start": start, "value": value, "expected_min": ANY, "expected_max": ANY}
        for start, value in values_by_start.items()
    ]


def berlin(*parts):
    return datetime(*parts, tzinfo=BERLIN)


# Only the user's limits can fail a past of under three weeks. With them, the tables can stay small.
LIMITS = {"warning": 3, "failure": 4}
IN_BERLIN = {"timezone": "Europe/Berlin", **LIMITS}
LAST_DAY_EMPTY = daily([25] * 9 + [0])
LOST_MONDAY = daily([25] * 7 + [0, 25, 25])
WEEKDAYS_UNTIL_MAY = daily(([3] * 5 + [0] * 2) * 4 + [0] * 21, last_day=date(2024, 6, 16))
FEWER_MISSING = Table(
    {"t": "date", "x": "integer"}, daily([25] * 7 + [0], value=None).rows + daily([25]).rows
)
# More sporadic groups than the screen holds, beside a steady one and one that is absent.
SPORADIC = {f"shop {number}": [1] + [0] * (number % 7) for number in range(30)}
GROUPS = grouped({"steady": [8] * 8, None: [25] * 7 + [0], **SPORADIC})

CASES = [
    monitor(
        "rows outside the buckets",
        Table(
            LAST_DAY_EMPTY.columns,
            [*daily([1, 5, 5, 5, 5]).rows, (None, 1), ("2024-06-20", 1), ("2020-01-01", 1)],
        ),
        {},
        ("passed", 21),
        bucket="day",
        buckets=drawn({f"2024-06-{day}": 5 for day in range(16, 20)}),
    ),
    monitor(
        "an empty day is a zero", LAST_DAY_EMPTY, {}, ("failed", 225), actual=0, bucket_start="2024-06-19"
    ),
    monitor("only spikes", LAST_DAY_EMPTY, {"direction": "spike"}, ("passed", 225), actual=0),
    monitor("an empty day has no average", LAST_DAY_EMPTY, {"metric": "average"}, ("not_evaluated", 225)),
    monitor(
        "an excluded last day",
        LAST_DAY_EMPTY,
        {"exclude_dates": ["06-19", date(2024, 6, 18)]},
        ("passed", 225),
        bucket_start="2024-06-17",
    ),
    monitor("an earlier day", LOST_MONDAY, LIMITS, ("warning", 225), bucket_start="2024-06-17", actual=0),
    monitor("before the lookback", LOST_MONDAY, {"lookback": 2, **LIMITS}, ("passed", 225)),
    monitor("too little past", daily([5] * 4), {}, ("not_evaluated", 20)),
    monitor("no rows in any bucket", daily([5], last_day=date(2020, 1, 1)), {}, ("no_data", 0)),
    monitor(
        "a stopped weekday feed on a Sunday",
        WEEKDAYS_UNTIL_MAY,
        LIMITS,
        ("failed", 60),
        now=datetime(2024, 6, 17, 12, tzinfo=UTC),
        empty_buckets=23,
    ),
    monitor("a stray row a day", daily([60] * 9 + [1] * 12), {}, ("failed", 552), empty_buckets=12),
    monitor(
        "the last day comes before an earlier one",
        daily([25] * 7 + [0, 5]),
        {"warning": 3, "failure": 30},
        ("warning", 180),
        bucket_start="2024-06-19",
    ),
    monitor(
        "a large group that comes twice a week stops",
        grouped({"steady": [5] * 32, "rare": [20, 0, 0, 20, 0, 0, 0] * 3 + [0] * 11}),
        {"group_by": "g", **LIMITS},
        ("failed", 280),
        bad_groups=1,
    ),
    monitor(
        "a group that has lost its values",
        Table(GROUPS.columns, grouped({"a": [5] * 6, "b": [5] * 5 + [0]}).rows + [(LAST_DAY, None, "b")] * 5),
        {"group_by": "g", "metric": "average"},
        ("not_evaluated", 60),
    ),
    monitor("fewer missing values", FEWER_MISSING, {"metric": "missing_percent"}, ("passed", 200), actual=0),
    monitor(
        "the sum of one row is withheld",
        Table(LAST_DAY_EMPTY.columns, daily([1] * 8 + [0], value=7000).rows + daily([1], value=70).rows),
        {"metric": "sum", **LIMITS},
        ("failed", 9),
        withheld=True,
        actual=None,
        mean=None,
        buckets=[],
    ),
    monitor(
        "a day of 23 hours",
        stream(berlin(2024, 3, 26), berlin(2024, 4, 2), HOUR, 1, "timestamptz"),
        {"timezone": "Europe/Berlin", "warning": 0.1},
        ("passed", 143),
        now=berlin(2024, 4, 1, 12),
        buckets=drawn({f"2024-03-{day}": 23 if day == 31 else 24 for day in range(27, 32)}),
    ),
    monitor(
        "the doubled hour",
        stream(berlin(2024, 10, 26, 22), berlin(2024, 10, 27, 4), HOUR, 25, "timestamptz"),
        {"bucket": "hour", **IN_BERLIN},
        ("passed", 150),
        now=berlin(2024, 10, 27, 3),
        bucket_start="2024-10-27 02:00",
        actual=50,
    ),
    monitor(
        "the missing hour",
        stream(berlin(2024, 3, 30, 22), berlin(2024, 3, 31, 5), HOUR, 25, "timestamp"),
        {"bucket": "hour", **IN_BERLIN},
        ("passed", 125),
        now=berlin(2024, 3, 31, 4),
        buckets=drawn(dict.fromkeys(["2024-03-30 23:00", *(f"2024-03-31 0{hour}:00" for hour in "013")], 25)),
    ),
    monitor(
        "an absent group",
        GROUPS,
        {"group_by": ["g"], **LIMITS},
        ("failed", len(GROUPS.rows)),
        groups=32,
        bad_groups=1,
        unjudged_groups=30,
        bad_groups_is_minimum=False,
        actual=0,
    ),
    monitor(
        "more groups than the screen holds",
        grouped({"small": [5] * 5 + [40], **{f"shop {number}": [6] * 6 for number in range(21)}}),
        {"group_by": "g", **LIMITS},
        ("failed", 65 + 21 * 36),
        groups=22,
        bad_groups=1,
        bad_groups_is_minimum=True,
        actual=40,
    ),
    monitor(
        "missing values in one group",
        Table(
            GROUPS.columns, grouped({"a": [25] * 6, "b": [25] * 5 + [0]}).rows + [(LAST_DAY, None, "b")] * 25
        ),
        {"group_by": ["g"], "metric": "missing_percent", **LIMITS},
        ("failed", 300),
        bad_groups=1,
        actual=100,
    ),
    monitor(
        "only tiny groups", grouped(SPORADIC), {"group_by": ["g"], "metric": "sum"}, ("not_evaluated", 30)
    ),
    monitor("hours of a date", LOST_MONDAY, {"bucket": "hour"}, error("`bucket`", "dates")),
    monitor("times of a number", LOST_MONDAY, {"timestamp_column": "x"}, error("a date or a timestamp")),
    monitor("no such date", LOST_MONDAY, {"exclude_dates": ["02-30"]}, error("`exclude_dates`", "02-30")),
]

# Each metric of a bucket's values, in plain Python. None stands for a missing value.
ORACLES = {
    "row_count": len,
    "sum": lambda values: sum(filter(None, values)),
    "average": lambda values: average([value for value in values if value is not None]),
    "distinct_count": lambda values: len(set(values) - {None}),
    "unique_count": lambda values: list(Counter(filter(None, values)).values()).count(1),
    "missing_count": lambda values: values.count(None),
    "missing_percent": lambda values: average([100 * (value is None) for value in values]),
}


def average(values):
    return approx(sum(values) / len(values), rel=1e-14) if values else None


def random_case(metric, bucket, type_, zone_name, now):
    """Return a case whose buckets must have the values that Python finds, around a change of the clock."""
    generator, zone = random.Random(metric), ZoneInfo(zone_name)
    length = {"hour": HOUR, "day": DAY, "week": WEEK}[bucket]

    def start_of(instant):
        clock = instant.astimezone(zone).replace(tzinfo=None)
        return clock - (clock - datetime(2001, 1, 1)) % length

    rows, values_by_start = [], defaultdict(list)
    for _ in range(30):
        # Many times are the first or the last second of a quarter of an hour.
        quarters = generator.randrange(-8 * length // (HOUR / 4), length // (HOUR / 4))
        instant = now + HOUR / 4 * quarters - timedelta(seconds=generator.randrange(2))
        clock = instant.astimezone(zone).replace(tzinfo=None)
        # A bucket with a single value would have its sum withheld.
        for value in [generator.randrange(1, 40) / 8, generator.randrange(1, 9) * 1024.5, None][
            : generator.randrange(2, 4)
        ]:
            rows.append(({"timestamptz": instant, "timestamp": clock, "date": clock.date()}[type_], value))
            if start_of(instant) < start_of(now):
                values_by_start[start_of(instant)].append(value)

    first_start = min(values_by_start)
    starts = [first_start + length * age for age in range(1, (start_of(now) - first_start) // length)]
    pattern = "%Y-%m-%d %H:%M" if bucket == "hour" else "%Y-%m-%d"
    return monitor(
        f"{metric} of random {bucket}s",
        Table({"t": type_, "x": "double precision"}, rows),
        {"metric": metric, "bucket": bucket, "timezone": zone_name, "evaluate": False},
        ("not_evaluated", sum(map(len, values_by_start.values()))),
        now=now,
        buckets=drawn({start.strftime(pattern): ORACLES[metric](values_by_start[start]) for start in starts}),
    )


CASES += [
    random_case(metric, bucket, type_, zone_name, datetime.fromisoformat(now).replace(tzinfo=UTC))
    for metric, bucket, type_, zone_name, now in [
        ("row_count", "hour", "timestamptz", "Asia/Kathmandu", "2024-06-20 12:15"),
        ("sum", "day", "timestamptz", "America/New_York", "2024-11-06 17:00"),
        ("average", "week", "timestamptz", "Australia/Lord_Howe", "2024-04-24 00:00"),
        ("distinct_count", "week", "date", "Pacific/Auckland", "2024-04-21 13:00"),
        ("unique_count", "day", "timestamp", "America/Santiago", "2024-09-11 15:00"),
        ("missing_count", "hour", "timestamptz", "Europe/London", "2024-10-27 05:00"),
        ("missing_percent", "day", "timestamp", "UTC", "2024-03-03 12:00"),
    ]
]
