"""Random daily row counts, judged by the macros of historical_stability inside dbt."""

import json
import random
from collections import Counter
from itertools import accumulate

from harness.projects import Project

DAYS = 70
# How large the load is on each day of the week.
WEEK = (1, 1.05, 1, 0.95, 0.9, 0.4, 0.3)

# A question is (points, metric, by_day, values), and its answer has a judgement for each value.
JUDGE_VALUES = """
{% macro simulate() %}
    {% set answers = [] %}
    {% for points, metric, by_day, values in fromjson('QUESTIONS') %}
        {% set forecast = dq.forecast(points, metric, by_day, by_day) %}
        {% set judgements = [] %}
        {% for value in values %}{% do judgements.append(dq.compare(forecast, value, [])) %}{% endfor %}
        {% do answers.append(judgements) %}
    {% endfor %}
    {{ print('ANSWERS ' ~ tojson(answers)) }}
{% endmacro %}
"""

# A question is a table's daily row counts, and its answer has their verdicts. Each day's verdict
# decides how its value counts on the next day.
JUDGE_DAY_BY_DAY = """
{% macro simulate() %}
    {% set answers = [] %}
    {% for values in fromjson('QUESTIONS') %}
        {% set earlier, verdicts = [], [] %}
        {% for value in values %}
            {% set rows = [] %}
            {% for row in earlier %}
                {% do rows.append(dict(row, days_ago=loop.index, is_nearest=true, hours_off=0)) %}
            {% endfor %}
            {% set past = dq.stability_points(rows, 'row_count') %}
            {% set forecast = rows[2:] and dq.forecast(past.points, 'row_count', past.step == 'day', true) %}
            {% set verdict = dq.compare(forecast, value, []).verdict if forecast else 'passed' %}
            {% set kind = 'measured' if verdict == 'passed' else 'flagged' %}
            {% do earlier.insert(0, {'kind': kind, 'value': value}) %}
            {% do verdicts.append(verdict) %}
        {% endfor %}
        {% do answers.append(verdicts) %}
    {% endfor %}
    {{ print('ANSWERS ' ~ tojson(answers)) }}
{% endmacro %}
"""


def ask(folder, questions, macro=JUDGE_VALUES):
    """Run one of the macros above in a new project, and return its answer to each question."""
    project = Project(folder).create("simulation")
    project.connect({"type": "duckdb"})
    project.write("macros/simulate.sql", macro.replace("QUESTIONS", json.dumps(questions)))
    project.install_package()
    output = project.dbt("run-operation", "simulate").stdout
    return json.loads(output.partition("ANSWERS ")[2].split("\n")[0])


def points_of(daily_values):
    """Return (days ago, value) for the last four weeks of the values, which come oldest first."""
    return list(enumerate(daily_values[::-1][:28], 1))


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
            yield day, points_of(counts[:day]), todays_counts


def rates(folder, shapes, tables, noise=0.05, incidents=0.0, seed=0):
    """Return, for each shape, the percentages of false alarms and of faulty loads that were caught.

    False alarms count from the first verdict. Faults count as "caught" from the third week on, and as
    "flagged early" before it. `incidents` is the share of the history's own loads that were faulty.
    """
    days = [
        (shape, *day) for shape in shapes for day in _simulate_days(shape, tables, noise, incidents, seed)
    ]
    answers = ask(folder, [(points, "row_count", True, values) for _, _, points, values in days])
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
