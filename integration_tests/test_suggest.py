"""`dq profile`, `dq rules` and `dq suggest` on every engine: one story, and what each step must give."""

import json
from types import SimpleNamespace

import pytest

from harness.case import Table
from harness.projects import Project
from harness.warehouses import ENGINES

ROWS = 200
ODD = ["d'Or", "a\\b", "{{ 1 + 1 }}", "ref('x')", "no", "007"]
PEOPLE = Table(
    {
        "id": "integer",
        "contact": "text",
        "Post Code": "text",
        "mood": "text",
        "odd": "text",
        "count_text": "text",
        "note": "text",
        "score": "double precision",
        "plan": "text",
        "seen": "date",
    },
    [
        (
            n,
            f"person{n % 20}@example.com" if n != 7 else "hidden at example",
            f"AB-{1000 + n}" if n % 4 else f"AB{1000 + n}",
            "Glad" if n == 5 else ("glad", "sad")[n % 2],
            ODD[n % len(ODD)],
            str(n) if n != 9 else "N/A",
            (None, " ", f"word {n}", f"more words {n}")[n % 4],
            float("nan") if n == 3 else n / 4,
            ("secret_gold", "secret_tin")[n % 2],
            f"2020-01-{1 + n % 28:02}",
        )
        for n in range(1, ROWS + 1)
    ],
)
VISITS = Table(
    {"visit_id": "integer", "who": "integer"}, [(n, 1 + n % ROWS) for n in range(ROWS)] + [(ROWS, 999)]
)
SOURCES = """\
sources:
  - name: given
    schema: story
    tables:
      - name: people  # the parent
        columns:
          - name: SCORE
            tests: [not_null]
          - name: plan
            config:
              meta: {pii: true}
          - name: count_text
            config:
              meta: {term: Quantity}

      - name: visits
        columns:
          - name: who
            tests:
              - relationships:
                  arguments: {to: "source('given', 'people')", field: id}
                  config: {severity: warn}
      - name: gone
      - name: hollow
"""
RULESET = """\
entity_alias: given.visits
rules:
  - {alias: key, template: primary_key, binding: {column: VISIT_ID}, severity: critical}
  - alias: few
    check: {type: range_check, column: who, comparator: between, value: 1, secondary_value: 200}
    thresholds: {warning: 0, failure: 1, unit: percent}
  - {alias: watched, check: {type: format_check, column: who, pattern: '^\\d+$'}}
"""


@pytest.fixture(scope="module", params=ENGINES)
def story(request, tmp_path_factory):
    warehouse = request.getfixturevalue(request.param)
    warehouse.load("story", {"people": PEOPLE, "visits": VISITS, "hollow": Table({"x": "text"}, [])})
    project = Project(tmp_path_factory.mktemp("story")).create("story")
    project.connect(warehouse.profile("story"))
    project.write("models/sources.yml", SOURCES)
    ephemeral = "{{ config(materialized='ephemeral') }} select id, plan from "
    project.write("models/inner_draft.sql", ephemeral + "{{ source('given', 'people') }}")
    project.write("models/draft.sql", ephemeral + "{{ ref('inner_draft') }} -- the end")
    project.write(
        "glossary.yml", {"terms": {"quantity": {"constraints": {"data_type": {"type": "smallint"}}}}}
    )
    project.write("rulesets/visits.yml", RULESET)
    with project.one_process():
        project.install_package()
        found = SimpleNamespace(
            profile=project.dq("profile", "--format=json", "--values", "--exclude", "inner_draft")
        )
        found.samples = [
            project.json("profile", "-s", "people", "--sample-rows=100", "--values") for _ in range(2)
        ]
        found.rules = project.json("rules", "apply")
        found.suggested = project.json("suggest", "--apply", "--values", "--exclude", "inner_draft")
        found.files = project.files()
        project.dbt("test")
        found.checks = {each["name"]: each for each in project.score()["checks"]}
    found.tables = {each["label"]: each for each in json.loads(found.profile.stdout)["tables"]}
    found.by_id = {each["id"].removeprefix("given."): each for each in found.suggested["suggestions"]}
    return found


def test_the_profile(story):
    columns = {each["name"]: each for each in story.tables["given.people"]["columns"]}
    expected = {
        "id": {"nulls": 0, "distinct": ROWS, "min": 1, "max": ROWS, "frequent": [], "data_class": None},
        "contact": {"data_class": {"name": "email", "percent": 99.5}, "distinct": 21, "frequent": []},
        "Post Code": {"formats": [{"name": "AA-9999", "percent": 75}, {"name": "AA9999", "percent": 25}]},
        "mood": {
            "capitalization": {"name": "lower", "percent": 99.5},
            "frequent": [
                {"value": "glad", "rows": 100},
                {"value": "sad", "rows": 99},
                {"value": "Glad", "rows": 1},
            ],
        },
        "count_text": {
            "inferred_type": {"name": "integer", "percent": 99.5},
            "min_length": 1,
            "max_length": 3,
        },
        "note": {"nulls": 50, "blanks": 50, "distinct": 101},
        "score": {"min": 0.25, "negatives": 0},
        "seen": {"min": "2020-01-01", "max": "2020-01-28", "distinct": 28},
    }
    assert {name: {key: columns[name][key] for key in keys} for name, keys in expected.items()} == expected
    assert (story.tables["draft"]["rows"], story.tables["given.hollow"]["rows"]) == (ROWS, 0)


def test_a_table_that_cannot_be_read_is_reported(story):
    assert story.profile.returncode == 0 and "1 of 5 tables could not be read" in story.profile.stderr
    assert story.tables["given.gone"]["rows"] is None and "gone" in story.tables["given.gone"]["error"]
    assert list(story.suggested["unread"]) == ["given.gone"]


def test_a_sample_says_so_and_is_the_same_each_time(story):
    (table,) = story.samples[0]["tables"]
    assert (table["sampled"], table["rows"], table["columns"][0]["max"]) == (True, ROWS, ROWS)
    assert 70 < table["columns"][0]["distinct"] < 130 and story.samples[0] == story.samples[1]
    assert not story.tables["given.people"]["sampled"]


def test_no_personal_value_is_printed_or_written(story):
    everything = (
        story.profile.stdout + story.profile.stderr + str([story.suggested, story.files, story.samples])
    )
    assert [each for each in ("example", "hidden", "secret_") if each in everything] == []


@pytest.mark.parametrize(
    ("handle", "origin", "arguments", "holds"),
    [
        ("people.id:uniqueness", "relationship", {}, True),
        ("people.id:completeness", "relationship", {"failure": 0}, True),
        ("people.contact:data_class", "profile", {"class": "email"}, False),
        ("people.Post Code:format", "profile", {"pattern": ["AA-9999", "AA9999"], "failure": "2%"}, True),
        ("people.mood:capitalization", "profile", {"style": "lower"}, False),
        ("people.mood:possible_values", "profile", {"values": ["glad", "sad"]}, False),
        ("people.odd:possible_values", "profile", {"values": sorted(ODD), "failure": "2%"}, True),
        ("people.count_text:data_type", "term", {"type": "smallint"}, False),
        ("people.note:missing_representation", "profile", {"style": "nulls"}, False),
        ("people.note:completeness", "profile", {"failure": "5%"}, False),
        ("people.score:range", "profile", {"min": 0}, False),
        ("people.seen:freshness", "profile", {"warning": 27, "failure": 54}, False),
        ("people:row_count", "profile", {"min": 1, "warn_min": 100}, True),
        ("hollow:row_count", "profile", {"min": 1}, False),
        ("draft.id:uniqueness", "profile", {}, True),
    ],
)
def test_suggestions(story, handle, origin, arguments, holds):
    found = story.by_id[handle]
    assert (found["origin"], found["arguments"], found["holds"]) == (origin, arguments, holds)


def test_the_users_own_checks_win(story):
    own = (
        "people.score:completeness",
        "visits.who:referential_integrity",
        "visits.who:range",
        "visits.visit_id:uniqueness",
    )
    assert story.by_id.keys().isdisjoint(own)


def test_gaps_come_first(story):
    closing = [each["closes_gap"] for each in story.suggested["suggestions"]]
    assert closing == sorted(closing, reverse=True) and len(set(closing)) == 2


def test_dbt_finds_what_was_promised_and_only_warns(story):
    for each in story.suggested["suggestions"]:
        check = story.checks[each["name"]]
        assert (check["asset"], check["result"]) == (each["asset"], "passed" if each["holds"] else "warning")
        assert check["failed_rows"] == each["failed_rows"] or each["id"].startswith("draft")


def test_rules_become_tests(story):
    results = {
        name.removeprefix("given_visits__"): each["result"]
        for name, each in story.checks.items()
        if "__" in name and name.startswith("given_v")
    }
    assert results == {
        "key": "passed",
        "key_completeness": "passed",
        "few": "warning",
        "watched": "not_evaluated",
    }
    assert story.checks["given_visits__key"]["severity"] == "critical"


def test_only_lines_were_added(story):
    lines = iter(story.files["models/sources.yml"].decode().splitlines())
    assert all(line in lines for line in SOURCES.splitlines())
    assert b"data_tests" not in story.files["models/sources.yml"] and "models/draft.yml" in story.files
