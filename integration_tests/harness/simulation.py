"""Runs the forecast of historical_stability on made-up series, under plain Jinja or inside dbt."""

import datetime
import json
import random
from collections import Counter
from functools import cache, partial
from itertools import accumulate
from types import SimpleNamespace

import jinja2
import pytest
from jinja2.runtime import Macro

from harness.projects import REPOSITORY, Project

DAYS = 70
MID_MONTH = datetime.date(2024, 4, 15)
# How large the load is on each day of the week.
WEEK = (1, 1.05, 1, 0.95, 0.9, 0.4, 0.3)

# A question is (series, value), and its answer is the value's judgement.
JUDGE_VALUES = """
{% macro simulate() %}
    {% set answers = [] %}
    {% for series, value in fromjson('QUESTIONS') %}
        {% set year, month, day = series.date %}
        {% set dated = dict(series, date=modules.datetime.date(year, month, day)) %}
        {% do answers.append(dq.judge_value(dated, value, 'both', [])) %}
    {% endfor %}
    {{ print('ANSWERS ' ~ tojson(answers)) }}
{% endmacro %}
"""


def assert_dbt_agrees(folder, scenarios, profile=None):
    """Assert that dbt judges the last value of each scenario as plain Jinja does."""
    questions = [(series | {"range_count": 2}, list(values)[-1]) for series, values in scenarios.values()]
    as_json = json.dumps(questions, default=lambda day: day.timetuple()[:3])
    project = Project(folder).create("simulation")
    project.connect({"type": "duckdb"})
    project.write("macros/simulate.sql", JUDGE_VALUES.replace("QUESTIONS", as_json))
    project.install_package()
    if profile:
        project.connect(profile)
    output = project.dbt("run-operation", "simulate").stdout
    answers = json.loads(output.partition("ANSWERS ")[2].split("\n")[0])
    for name, question, answer in zip(scenarios, questions, answers, strict=True):
        expected = judge(*question)
        assert (answer["verdict"], answer["limits"]) == (expected["verdict"], expected["limits"]), name
        assert answer["details"] == pytest.approx(expected["details"], abs=1e-6), name
        for answered_range, expected_range in zip(answer["ranges"], expected["ranges"], strict=True):
            assert answered_range == pytest.approx(expected_range, abs=1e-6), name


class _Return(Exception):
    """Carries a macro's result, as dbt's `return` does."""


@cache
def load_macros():
    """Return the forecast's macros under plain Jinja, which is many times faster than starting dbt."""
    macros = SimpleNamespace()

    def give_back(value):
        raise _Return(value)

    def call(macro, *arguments, **keywords):
        try:
            return macro(*arguments, **keywords)
        except _Return as returned:
            return returned.args[0]

    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    environment.globals |= {"dq": macros, "return": give_back, "modules": {"datetime": datetime}}
    environment.globals["run_started_at"] = MID_MONTH
    for part in ("forecast", "months", "points"):
        source = (REPOSITORY / f"macros/checks/historical_stability_{part}.sql").read_text()
        for name, macro in vars(environment.from_string(source).module).items():
            if isinstance(macro, Macro):
                setattr(macros, name, partial(call, macro))
    return macros


def judge(series, value):
    return load_macros().judge_value(series, value, series.get("direction", "both"), [])


def series_of(values, metric="row_count", step="day", date=MID_MONTH, **other_keys):
    """Return the series for judge_value whose past is these values, which come oldest first."""
    points = list(enumerate(values[::-1][: {"hour": 672, "week": 26}.get(step, 91)], 1))
    return {"points": points, "metric": metric, "step": step, "date": date, **other_keys}


def judge_daily_runs(row_counts, last_day=MID_MONTH):
    """Return the verdicts of daily runs with a stored history. Each decides how its value counts later."""
    earlier_runs, verdicts = [], []
    for row_count in row_counts:
        rows = [
            run | {"days_ago": days_ago, "is_nearest": True, "hours_off": 0}
            for days_ago, run in enumerate(earlier_runs, 1)
        ]
        series = load_macros().stability_points(rows, "row_count")
        series["date"] = last_day - datetime.timedelta(len(row_counts) - 1 - len(rows))
        verdict = judge(series, row_count)["verdict"] if len(rows) >= 3 else "passed"
        earlier_runs.insert(0, {"kind": "measured" if verdict == "passed" else "flagged", "value": row_count})
        verdicts.append(verdict)
    return verdicts


# For each shape of table: a day's load before noise, and whether the table keeps its earlier loads.
SHAPES = {
    "flat": (lambda day: 10_000, False),
    "growing": (lambda day: 10_000 * (1 + 0.02 * day), False),
    "weekly": (lambda day: 10_000 * WEEK[day % 7], False),
    "weekly and growing": (lambda day: 10_000 * WEEK[day % 7] * (1 + 0.01 * day), False),
    "appended to": (lambda day: 10_000, True),
    "appended to, weekly": (lambda day: 10_000 * WEEK[day % 7], True),
}


def _simulate_days(shape, tables, noise, incidents, seed):
    """Yield each day's number, its history, and its row count after a normal, a half and a double load."""
    load_on, keeps_loads = SHAPES[shape]
    rng = random.Random(f"{shape} {seed}")
    for _ in range(tables):
        first_weekday = rng.randrange(7)
        initial_rows = rng.choice([100_000, 5_000_000]) if keeps_loads else 0
        normal_loads = [load_on(first_weekday + day) * rng.gauss(1, noise) for day in range(DAYS)]
        loads = [load * (rng.choice([0.5, 2]) if rng.random() < incidents else 1) for load in normal_loads]
        counts = [round(initial_rows + rows) for rows in (accumulate(loads) if keeps_loads else loads)]
        for day in range(3, DAYS):
            earlier_rows = counts[day - 1] if keeps_loads else 0
            todays_counts = [round(earlier_rows + normal_loads[day] * factor) for factor in (1, 0.5, 2)]
            yield day, series_of(counts[:day], on_time=True), todays_counts


def rates(shapes, tables, noise=0.05, incidents=0.0, seed=0):
    """Return, for each shape, the percentages of false alarms and of faulty loads that were caught.

    False alarms count from the first verdict. Faults count as "caught" from the third week on, and as
    "flagged early" before it. `incidents` is the share of the history's own loads that were faulty.
    """
    days = [
        (shape, *day) for shape in shapes for day in _simulate_days(shape, tables, noise, incidents, seed)
    ]
    answers = [[judge(series, value) for value in values] for _, _, series, values in days]
    counts_by_shape = {shape: Counter() for shape in shapes}
    for (shape, day, _, _), (normal, *faults) in zip(days, answers, strict=True):
        counts_by_shape[shape].update(["normal", f"normal {normal['verdict']}"])
        period = "settled" if day >= 15 else "early"
        for fault in faults:
            counts_by_shape[shape].update([period, f"{period} {fault['verdict']}"])
    return {
        shape: {
            "false failures": 100 * counts["normal failed"] / counts["normal"],
            "false warnings": 100 * counts["normal warning"] / counts["normal"],
            "caught": 100 * counts["settled failed"] / counts["settled"],
            "flagged early": 100 - 100 * counts["early passed"] / counts["early"],
        }
        for shape, counts in counts_by_shape.items()
    }
