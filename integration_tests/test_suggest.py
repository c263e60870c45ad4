"""`dq profile`, `dq rules` and `dq suggest`, run in turn on one project, and what each must give."""

import json
from types import SimpleNamespace

import pytest

from harness.case import Table
from harness.projects import Project

ROWS = 200
ODD_VALUES = ["d'Or", "a\\b", "{{ 1 + 1 }}", "ref('x')", "no", "007"]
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
        "price": "integer",
        "start": "date",
        "end": "date",
    },
    [
        (
            number,
            f"person{number % 20}@example.com" if number != 7 else "hidden at example",
            f"AB-{1000 + number}" if number % 4 else f"AB{1000 + number}",
            "Glad" if number == 5 else ("glad", "sad")[number % 2],
            ODD_VALUES[number % len(ODD_VALUES)],
            str(number) if number != 9 else "N/A",
            (None, " ", f"word {number}", f"more words {number}")[number % 4],
            float("nan") if number == 3 else number / 4,
            ("secret_gold", "secret_tin")[number % 2],
            f"2020-01-{1 + number % 28:02}",
            -1 if number == 4 else number,
            "2020-01-01",
            f"2020-02-{1 + number % 28:02}",
        )
        for number in range(1, ROWS + 1)
    ],
)
VISITS = Table(
    {"visit_id": "integer", "who": "integer"},
    [(number, 1 + number % ROWS) for number in range(ROWS)] + [(ROWS, 999)],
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
          - name: seen
            description: Never before start.
          - name: note
            description: Never null when id is 2.
          - name: start
            description: Unique.
          - name: end
            description: Between 2020-02-01 and 2020-02-28.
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


@pytest.fixture(scope="module")
def story(any_warehouse, tmp_path_factory):
    any_warehouse.load("story", {"people": PEOPLE, "visits": VISITS, "hollow": Table({"x": "text"}, [])})
    project = Project(tmp_path_factory.mktemp("story")).create("story")
    project.connect(any_warehouse.profile("story"))
    project.write("models/sources.yml", SOURCES)
    ephemeral = "{{ config(materialized='ephemeral') }} select id, plan from "
    project.write("models/inner_draft.sql", ephemeral + "{{ source('given', 'people') }}")
    project.write("models/draft.sql", ephemeral + "{{ ref('inner_draft') }} -- the end")
    project.write(
        "glossary.yml", {"terms": {"quantity": {"constraints": {"data_type": {"type": "smallint"}}}}}
    )
    project.write("rulesets/visits.yml", RULESET)
    project.install_package()
    story = SimpleNamespace(
        profile=project.dq("profile", "--format=json", "--values", "--exclude", "inner_draft")
    )
    story.samples = [
        project.json("profile", "-s", "people", "--sample-rows=100", "--values") for _ in range(2)
    ]
    story.rules = project.json("rules", "apply")
    story.suggested = project.json("suggest", "--all", "--apply", "--values", "--exclude", "inner_draft")
    story.files = project.files()
    project.dbt("test")
    story.checks = {check["name"]: check for check in project.score()["checks"]}
    story.adapter = any_warehouse.name
    story.tables = {table["label"]: table for table in json.loads(story.profile.stdout)["tables"]}
    # Trino keeps every name in lower case.
    story.suggestions_by_id = {
        suggestion["id"].removeprefix("given.").lower(): suggestion
        for suggestion in story.suggested["suggestions"]
    }
    return story


def test_the_profile(story):
    columns = {column["name"].lower(): column for column in story.tables["given.people"]["columns"]}
    expected = {
        "id": {"nulls": 0, "distinct": ROWS, "min": 1, "max": ROWS, "frequent": [], "data_class": None},
        "contact": {"data_class": {"name": "email", "percent": 99.5}, "distinct": 21, "frequent": []},
        "post code": {"formats": [{"name": "AA-9999", "percent": 75}, {"name": "AA9999", "percent": 25}]},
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
    assert 70 < table["columns"][0]["distinct"] < 130
    # Trino's random numbers take no seed.
    assert story.samples[0] == story.samples[1] or story.adapter == "trino"
    assert not story.tables["given.people"]["sampled"]


def test_no_personal_value_is_printed_or_written(story):
    everything = (
        story.profile.stdout + story.profile.stderr + str([story.suggested, story.files, story.samples])
    )
    assert [word for word in ("example", "hidden", "secret_") if word in everything] == []


@pytest.mark.parametrize(
    ("handle", "origin", "arguments", "holds"),
    [
        ("people.id:uniqueness", "relationship", {}, True),
        ("people.id:completeness", "relationship", {"failure": 0}, True),
        ("people.contact:data_class", "profile", {"class": "email"}, False),
        ("people.post code:format", "profile", {"pattern": ["AA-9999", "AA9999"], "failure": "1%"}, True),
        ("people.mood:possible_values", "profile", {"values": ["glad", "sad"]}, False),
        ("people.odd:possible_values", "profile", {"values": sorted(ODD_VALUES)}, True),
        ("people.count_text:data_type", "term", {"type": "smallint"}, False),
        ("people.note:missing_representation", "profile", {"style": "nulls"}, False),
        ("people.price:range", "profile", {"min": 0, "max": 10_000}, False),
        ("people.seen:expression", "description", None, True),
        ("people.end:range", "description", {"min": "2020-02-01", "max": "2020-02-28"}, True),
        ("people.end:expression", "profile", None, True),
        ("people:row_count", "profile", {"min": 1}, True),
        ("hollow:row_count", "profile", {"min": 1}, False),
        ("draft:row_count", "profile", {"min": 1}, True),
    ],
)
def test_suggestions(story, handle, origin, arguments, holds):
    suggestion = story.suggestions_by_id[handle]
    assert (suggestion["origin"], suggestion["holds"]) == (origin, holds)
    # Each engine quotes the names in an expression in its own way.
    assert suggestion["arguments"] == arguments or suggestion["test"] == "dq.expression"


def test_a_claim_is_suggested_only_if_it_is_true_and_keeps_its_condition(story):
    assert "people.start:uniqueness" not in story.suggestions_by_id
    conditional = story.suggestions_by_id["people.note:completeness"]
    assert (conditional["rows_scanned"], conditional["severity"]) == (1, "warn")


def test_the_users_own_checks_win(story):
    covered_by_the_user = (
        "people.score:completeness",
        "visits.who:referential_integrity",
        "visits.who:range",
        "visits.visit_id:uniqueness",
    )
    assert story.suggestions_by_id.keys().isdisjoint(covered_by_the_user)


def test_what_is_declared_comes_first(story):
    assert story.suggested["suggestions"][0]["origin"] == "term"
    assert {suggestion["closes_gap"] for suggestion in story.suggested["suggestions"]} == {True, False}


def test_dbt_finds_what_was_promised_and_only_warns(story):
    for suggestion in story.suggested["suggestions"]:
        check = story.checks[suggestion["name"]]
        promised_result = "passed" if suggestion["holds"] else "warning"
        assert (check["asset"], check["result"]) == (suggestion["asset"], promised_result)
        assert check["failed_rows"] == suggestion["failed_rows"] or suggestion["id"].startswith("draft")


def test_rules_become_tests(story):
    results = {
        name.removeprefix("given_visits__"): check["result"]
        for name, check in story.checks.items()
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
