"""How historical_stability judges, on histories too long to run through dbt one day at a time."""

import random
from datetime import date, timedelta
from itertools import accumulate

import pytest

from harness.simulation import (
    MID_MONTH,
    SHAPES,
    WEEK,
    assert_dbt_agrees,
    judge,
    judge_daily_runs,
    rates,
    series_of,
)

_rng = random.Random(0)
NOISY = [round(_rng.gauss(1000, 30)) for _ in range(28)]
WEEKLY = [round(value * WEEK[day % 7]) for day, value in enumerate(NOISY)]
APPENDED = [1_000_000 + sum(NOISY[:day]) for day in range(28)]
UNEVEN = list(accumulate((_rng.randrange(500, 1500) for _ in range(27)), initial=10**6))
LAST_COUNT = APPENDED[-1]

# A daily history, oldest first, and the verdict on each of today's values.
HISTORIES = {
    "constant": ([500] * 28, {500: "passed", 502: "passed", 250: "failed", 1000: "failed", 0: "failed"}),
    "constant and small": ([6] * 28, {6: "passed", 7: "passed", 3: "failed", 12: "failed"}),
    "always none": ([0] * 28, {0: "passed", 1: "passed", 10: "failed"}),
    "an incident yesterday": ([*NOISY[:-1], 0], {1000: "passed", 0: "failed", 500: "failed"}),
    "a huge incident last week": ([*NOISY[:21], 10**6, *NOISY[22:]], {1000: "passed", 500: "failed"}),
    "an incident in a constant history": ([500] * 20 + [0] + [500] * 7, {500: "passed", 390: "failed"}),
    "five bad days are not the new normal": (NOISY[5:] + [500] * 5, {1000: "passed", 500: "failed"}),
    "three weeks at a new level are": (NOISY[:7] + [rows // 2 for rows in NOISY[7:]], {500: "passed"}),
    "a Monday like a Sunday": (WEEKLY, {1000: "passed", 300: "failed"}),
    "a Saturday like a Monday": (WEEKLY[:-2], {400: "passed", 1000: "failed"}),
    "nothing at weekends": (
        [rows * (day % 7 < 5) for day, rows in enumerate(NOISY[:26])],
        {0: "passed", 900: "failed"},
    ),
    "a first Saturday may be a rhythm": (NOISY[:5], {1000: "passed", 400: "warning", 0: "failed"}),
    "a small step only warns": ([200] * 28, {212: "warning", 160: "warning", 150: "failed"}),
    "an empty table stays a failure": (NOISY[:10] + [0] * 18, {0: "failed", 1000: "passed"}),
    "uneven loads": (UNEVEN, {UNEVEN[-1] + 500: "passed", UNEVEN[-1] + 1600: "passed", UNEVEN[-1]: "failed"}),
    "a missed load in a large table": (
        APPENDED,
        {LAST_COUNT + 1000: "passed", LAST_COUNT: "failed", LAST_COUNT + 2000: "failed"},
    ),
    "the load after it": (
        [*APPENDED, LAST_COUNT],
        {LAST_COUNT + 1000: "passed", LAST_COUNT + 2000: "passed", LAST_COUNT: "failed"},
    ),
    "lost rows stay lost": (
        [*APPENDED, LAST_COUNT // 2],
        {LAST_COUNT // 2 + 1000: "failed", LAST_COUNT + 2000: "passed"},
    ),
}
AVERAGES = {
    "negative": ([-rows / 100 for rows in NOISY], {-10: "passed", -5: "failed"}),
    "around zero": ([(rows - 1000) / 1000 for rows in NOISY], {0.04: "passed", -0.04: "passed", 1: "failed"}),
    "exactly zero": ([0] * 28, {0: "passed", 0.001: "failed"}),
}
LONG = [round(_rng.gauss(1000, 30)) for _ in range(91)]
LONG_WEEKLY = [round(value * WEEK[day % 7]) for day, value in enumerate(LONG)]
# The first hour is 00:00 on a Monday. Nights are empty, and weekends are quiet.
HOURLY = [
    round(_rng.gauss(200, 8) * WEEK[hour // 24 % 7]) if 8 <= hour % 24 < 18 else 0 for hour in range(840)
]


def with_peaks(today, is_peak, days=91):
    """Return a series of about 1000 a day until `today`, with three times as much on the days of a peak."""
    past = [
        rows * (3 if is_peak(today - timedelta(days - index)) else 1)
        for index, rows in enumerate(LONG[:days])
    ]
    return series_of(past, date=today)


def is_month_end(day):
    return (day + timedelta(1)).day == 1


def is_last_working_day(day):
    return day.weekday() < 5 and (day + timedelta(3 if day.weekday() == 4 else 1)).month != day.month


# Each scenario is a series, and the verdict on each of today's values.
SCENARIOS = {
    **{name: (series_of(past, on_time=True), today) for name, (past, today) in HISTORIES.items()},
    **{name: (series_of(past, "average"), today) for name, (past, today) in AVERAGES.items()},
    "reruns on one day's data": (
        series_of([1000] * 24, step="run", on_time=False),
        {1100: "passed", 900: "passed", 500: "failed", 2000: "failed"},
    ),
    "a few percent": (series_of(LONG_WEEKLY), {930: "passed", 1080: "passed", 700: "warning", 500: "failed"}),
    "noisy": (series_of([1000 + 4 * (rows - 1000) for rows in LONG]), {850: "passed", 500: "failed"}),
    "very noisy, but never empty": (series_of([300, 2000, 900, 150, 1400] * 8), {200: "passed", 0: "failed"}),
    "mostly none": (series_of([0, 0, 4, 0, 0, 0, 0, 6, 0, 1] * 4), {0: "passed", 5: "passed", 50: "failed"}),
    "a sum that is mostly none": (series_of([0, 0, 80.5, 0, 0] * 8, "sum"), {120: "passed", 900: "failed"}),
    "missing values that go on": (series_of([0] * 30 + [500] * 4, "missing_count"), {500: "failed"}),
    "a small count": (series_of([3, 5, 2, 4, 6, 3, 1, 4] * 4), {0: "passed", 9: "passed", 30: "failed"}),
    "a month's end": (
        with_peaks(date(2024, 4, 30), is_month_end),
        {3000: "passed", 1000: "failed", 9000: "failed"},
    ),
    "the second month's end": (
        with_peaks(date(2024, 2, 29), is_month_end, 40),
        {3000: "passed", 1000: "passed"},
    ),
    "the day before it": (with_peaks(date(2024, 5, 30), is_month_end), {1000: "passed", 3000: "failed"}),
    "a month's start": (with_peaks(date(2025, 1, 1), lambda day: day.day == 1), {3000: "passed"}),
    "pay day": (with_peaks(date(2024, 3, 15), lambda day: day.day == 15), {3000: "passed"}),
    "a last working day": (with_peaks(date(2024, 6, 28), is_last_working_day), {3000: "passed"}),
    "the Sunday after it": (with_peaks(date(2024, 6, 30), is_last_working_day), {1000: "passed"}),
    "after the holidays": (
        series_of(LONG_WEEKLY[:77] + [rows // 3 for rows in LONG_WEEKLY[77:86]] + LONG_WEEKLY[86:]),
        {1000: "passed", 500: "failed"},
    ),
    "ten days at a new level": (
        series_of(LONG_WEEKLY[:81] + [rows * 2 for rows in LONG_WEEKLY[81:]]),
        {2000: "passed", 4000: "failed"},
    ),
    "two empty months": (series_of(LONG[:30] + [0] * 60), {0: "failed", 1000: "passed"}),
    "one week, on a Monday": (series_of(WEEKLY[:7]), {1000: "passed", 300: "failed"}),
    "twelve days, on a Saturday": (series_of(WEEKLY[:12]), {400: "passed", 0: "failed"}),
    "a Monday noon": (series_of(HOURLY[:684], step="hour"), {200: "passed", 70: "failed"}),
    "a Sunday noon": (series_of(HOURLY[:828], step="hour"), {60: "passed", 200: "failed", 0: "failed"}),
    "a night": (series_of(HOURLY[:675], step="hour"), {0: "passed", 200: "failed"}),
    "growing weeks": (
        series_of([7000 + 300 * week for week in range(26)], step="week"),
        {14800: "passed", 7000: "failed"},
    ),
    "never missing": (series_of([0] * 28, "missing_percent"), {0.1: "passed", 5: "failed"}),
    "one missing of ten": (
        series_of([0] * 28, "missing_percent", row_count=10),
        {10: "passed", 80: "failed"},
    ),
    "a sum of either sign": (
        series_of([rows - 1000 for rows in LONG], "sum"),
        {-60: "passed", -600: "failed"},
    ),
    "the day after a backfill": (
        series_of([*APPENDED, LAST_COUNT + 900_000], on_time=True),
        {LAST_COUNT + 901_000: "passed", LAST_COUNT + 900_000: "failed"},
    ),
}


@pytest.fixture(scope="module")
def answers():
    return {name: [judge(series, value) for value in today] for name, (series, today) in SCENARIOS.items()}


@pytest.mark.parametrize("name", SCENARIOS)
def test_verdicts(answers, name):
    expected = SCENARIOS[name][1]
    assert dict(zip(expected, (judgement["verdict"] for judgement in answers[name]), strict=True)) == expected


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_figures_agree_with_the_verdict(answers, name):
    for value, answer in zip(SCENARIOS[name][1], answers[name], strict=True):
        details = answer["details"]
        is_in_range = details["expected_min"] <= value <= details["expected_max"]
        assert is_in_range == (answer["verdict"] == "passed")
        assert details["z_score"] == pytest.approx((value - details["mean"]) / details["standard_deviation"])


def test_only_the_named_direction_is_a_fault():
    for direction, verdicts in {"drop": ["failed", "passed"], "spike": ["passed", "failed"]}.items():
        series = series_of(NOISY, direction=direction)
        assert [judge(series, value)["verdict"] for value in (0, 2000)] == verdicts


@pytest.mark.parametrize("name", ["a few percent", "a Monday noon", "a missed load in a large table"])
def test_the_ranges_follow_the_recent_values(name):
    series = SCENARIOS[name][0]
    ranges = judge(series | {"range_count": 24}, 0 if series["step"] == "hour" else series["points"][0][1])[
        "ranges"
    ]
    for (age, value), (range_age, low, high) in zip(series["points"][:24], ranges, strict=True):
        assert age == range_age and low <= value <= high and high - low < 600


@pytest.mark.parametrize("totals", [APPENDED, UNEVEN], ids=["steady", "uneven"])
def test_a_backfill_fails_once(totals):
    verdicts = judge_daily_runs(totals[:18] + [total + 900_000 for total in totals[18:]])
    assert verdicts[18:25] == ["failed"] + ["passed"] * 6 and "failed" not in verdicts[25:]


def test_a_monthly_peak_is_reported_only_the_first_time():
    past = with_peaks(MID_MONTH, is_month_end)["points"][::-1]
    verdicts = judge_daily_runs([rows for _, rows in past], last_day=MID_MONTH - timedelta(1))
    assert [verdict for verdict, (_, rows) in zip(verdicts, past, strict=True) if rows > 2000] == [
        "failed",
        "passed",
        "passed",
    ]


def test_plain_jinja_judges_as_dbt_does(tmp_path):
    assert_dbt_agrees(tmp_path, SCENARIOS)


def test_the_defaults_are_quiet_and_catch_halved_and_doubled_loads():
    for shape, shape_rates in rates(SHAPES, tables=2).items():
        assert shape_rates["false failures"] <= 2 and shape_rates["caught"] >= 95, (shape, shape_rates)


def test_a_fault_takes_two_weeks_to_become_normal_however_short_the_history():
    lengths = (3, 5, 8, 14, 28)
    tables = [NOISY[:days] + [100] * 13 + [1000] for days in lengths] + [NOISY[:5] + [100] * 20, WEEKLY * 2]
    *dropped, lasting, weekly, emptied = map(judge_daily_runs, [*tables, NOISY + [0] * 100])
    for days, verdicts in zip(lengths, dropped, strict=True):
        assert "passed" not in verdicts[days:-1] and verdicts[-1] == "passed", days
    assert set(emptied[28:]) == {"failed"}
    assert lasting[-3:] == ["passed"] * 3
    assert "failed" not in weekly and set(weekly[21:]) == {"passed"}
