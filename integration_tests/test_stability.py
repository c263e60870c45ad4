"""How historical_stability judges, on histories too long to run through dbt one day at a time."""

import random
from itertools import accumulate

import pytest

from harness.simulation import JUDGE_DAY_BY_DAY, SHAPES, WEEK, ask, points_of, rates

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
# Each scenario is a history, the verdicts that are expected, and the metric.
SCENARIOS = {name: (*case, "row_count") for name, case in HISTORIES.items()} | {
    name: (*case, "average") for name, case in AVERAGES.items()
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    questions = [
        (points_of(history), metric, True, list(today)) for history, today, metric in SCENARIOS.values()
    ]
    return dict(zip(SCENARIOS, ask(tmp_path_factory.mktemp("stability"), questions), strict=True))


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


def test_reruns_on_one_days_data_do_not_make_the_next_day_an_alarm(tmp_path):
    (answers,) = ask(tmp_path, [(points_of([1000] * 24), "row_count", False, [1100, 900, 500, 2000])])
    assert [judgement["verdict"] for judgement in answers] == ["passed", "passed", "failed", "failed"]


def test_the_defaults_are_quiet_and_catch_halved_and_doubled_loads(tmp_path):
    for shape, shape_rates in rates(tmp_path, SHAPES, tables=3).items():
        assert shape_rates["false failures"] <= 2 and shape_rates["caught"] >= 95, (shape, shape_rates)


def test_a_fault_takes_two_weeks_to_become_normal_however_short_the_history(tmp_path):
    lengths = (3, 5, 8, 14, 28)
    tables = [NOISY[:days] + [100] * 13 + [1000] for days in lengths] + [NOISY[:5] + [100] * 20, WEEKLY * 2]
    *dropped, lasting, weekly, emptied = ask(tmp_path, [*tables, NOISY + [0] * 40], JUDGE_DAY_BY_DAY)
    for days, verdicts in zip(lengths, dropped, strict=True):
        assert "passed" not in verdicts[days:-1] and verdicts[-1] == "passed", days
    assert set(emptied[28:]) == {"failed"}
    assert lasting[-3:] == ["passed"] * 3
    assert "failed" not in weekly and set(weekly[21:]) == {"passed"}
