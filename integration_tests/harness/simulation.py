"""Seeded daily histories, judged by the package's own macros inside dbt."""

import json
import random
from collections import Counter
from itertools import accumulate

from harness.projects import Project

DAYS = 70
WEEK = (1, 1.05, 1, 0.95, 0.9, 0.4, 0.3)

MACRO = """
{% macro simulate() %}
    {% set out = [] %}
    {% for points, metric, by_day, values in fromjson('QUESTIONS') %}
        {% set forecast = dq.forecast(points, metric, by_day, by_day) %}
        {% set answers = [] %}
        {% for value in values %}{% do answers.append(dq.compare(forecast, value, [])) %}{% endfor %}
        {% do out.append(answers) %}
    {% endfor %}
    {{ print('ANSWERS ' ~ tojson(out)) }}
{% endmacro %}
"""


# Each day's verdict decides how its value counts on the next.
DAY_BY_DAY = """
{% macro simulate() %}
    {% set out = [] %}
    {% for values in fromjson('QUESTIONS') %}
        {% set earlier, verdicts = [], [] %}
        {% for value in values %}
            {% set rows = [] %}
            {% for row in earlier %}
                {% do rows.append(dict(row, days_ago=loop.index, is_nearest=true, hours_off=0)) %}
            {% endfor %}
            {% set past = dq.stability_points(rows, 'row_count') %}
            {% set forecast = rows[2:] and dq.forecast(past.points, 'row_count', past.by_day, true) %}
            {% set verdict = dq.compare(forecast, value, []).verdict if forecast else 'passed' %}
            {% set kind = 'measured' if verdict == 'passed' else 'flagged' %}
            {% do earlier.insert(0, {'kind': kind, 'value': value}) %}
            {% do verdicts.append(verdict) %}
        {% endfor %}
        {% do out.append(verdicts) %}
    {% endfor %}
    {{ print('ANSWERS ' ~ tojson(out)) }}
{% endmacro %}
"""


def ask(folder, questions, macro=MACRO):
    """A question is (points, metric, by_day, values). The answer has a judgement for each value.

    For DAY_BY_DAY, a question is a table's daily row counts, and the answer has their verdicts.
    """
    project = Project(folder).create("simulation")
    project.connect({"type": "duckdb"})
    project.write("macros/simulate.sql", macro.replace("QUESTIONS", json.dumps(questions)))
    project.install_package()
    return json.loads(project.dbt("run-operation", "simulate").stdout.partition("ANSWERS ")[2].split("\n")[0])


def points_of(values):
    """Of a daily history, oldest first."""
    return list(enumerate(values[::-1][:28], 1))


# A day's load before noise, and whether the table keeps its earlier loads.
SHAPES = {
    "flat": (lambda day: 10_000, False),
    "growing": (lambda day: 10_000 * (1 + 0.02 * day), False),
    "weekly": (lambda day: 10_000 * WEEK[day % 7], False),
    "weekly and growing": (lambda day: 10_000 * WEEK[day % 7] * (1 + 0.01 * day), False),
    "appended to": (lambda day: 10_000, True),
    "appended to, weekly": (lambda day: 10_000 * WEEK[day % 7], True),
}


def histories(shape, tables, noise, incidents, seed):
    """For each day: its number, its history, and its count with a usual, a half and a double load."""
    load_of, keeps = SHAPES[shape]
    chance = random.Random(f"{shape} {seed}")
    for _ in range(tables):
        first, start = chance.randrange(7), chance.choice([100_000, 5_000_000]) if keeps else 0
        usual = [load_of(first + day) * chance.gauss(1, noise) for day in range(DAYS)]
        loads = [each * (chance.choice([0.5, 2]) if chance.random() < incidents else 1) for each in usual]
        counts = [round(start + each) for each in (accumulate(loads) if keeps else loads)]
        for day in range(3, DAYS):
            kept = counts[day - 1] if keeps else 0
            yield day, points_of(counts[:day]), [round(kept + usual[day] * times) for times in (1, 0.5, 2)]


def rates(folder, shapes, tables, noise=0.05, incidents=0.0, seed=0):
    """Percentages by shape. False failures count from the first verdict, and catches from the third week."""
    days = [(shape, *each) for shape in shapes for each in histories(shape, tables, noise, incidents, seed)]
    answers = ask(folder, [(points, "row_count", True, values) for _, _, points, values in days])
    seen = {shape: Counter() for shape in shapes}
    for (shape, day, _, _), (usual, *faulty) in zip(days, answers, strict=True):
        seen[shape].update(["usual", "usual " + usual["verdict"]])
        for each in faulty:
            period = "settled" if day >= 15 else "early"
            seen[shape].update([period, f"{period} {each['verdict']}"])
    return {
        shape: {
            "false failures": 100 * found["usual failed"] / found["usual"],
            "false warnings": 100 * found["usual warning"] / found["usual"],
            "caught": 100 * found["settled failed"] / found["settled"],
            "flagged early": 100 - 100 * found["early passed"] / found["early"],
        }
        for shape, found in seen.items()
    }
