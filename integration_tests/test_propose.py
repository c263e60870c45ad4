"""`dq rules propose` on a real warehouse: from sentences to tests that dbt runs."""

import json
from types import SimpleNamespace

import pytest
import yaml

from harness.case import Table
from harness.projects import Project
from model_server import completion, running_model_server

pytestmark = pytest.mark.matrix("postgres")

TRIPS = Table(
    {"trip_id": "integer", "zone_id": "integer", "fare": "integer", "tip": "integer", "status": "text"},
    [
        (number, 1 + number % 3, number, None if number < 2 else 1, ("paid", "void")[number % 2])
        for number in range(40)
    ],
)
HOSTILE = "Status must be 'paid', 'void' or '{{ 1 + 1 }}'."
REPEAT = "The fare is greater than 0."
UNKNOWN = "Fares respect the tariff."
# For each sentence: its template or check, whether it holds, and its bad rows.
EXPECTED = {
    "Trip ids are unique and never null.": ("primary_key@1", True, 0),
    "Fares must be positive.": ("value_range@1", False, 1),
    "At most 10% of tips may be missing.": ("not_null@1", True, 2),
    "Each trip belongs to a zone in zones.": ("referential_integrity", True, 0),
    "The tip is never more than the fare.": ("expression", True, 0),
    "Paid trips need a tip.": ("not_null@1", False, 1),
    "There should be at least 50 rows.": ("minimum_rows@1", False, None),
    HOSTILE: ("possible_values", True, 0),
}


@pytest.fixture(scope="module")
def taxi(warehouse, tmp_path_factory):
    warehouse.load("proposed", {"trips": TRIPS, "zones": Table({"id": "integer"}, [(1,), (2,), (3,)])})
    project = Project(tmp_path_factory.mktemp("proposed")).create("taxi")
    project.connect(warehouse.profile("proposed"))
    source = {"name": "given", "schema": "proposed", "tables": [{"name": "trips"}, {"name": "zones"}]}
    project.write("models/schema.yml", {"sources": [source]})
    project.write("requests.txt", "\n".join([*EXPECTED, REPEAT, UNKNOWN]))
    project.install_package()
    propose = ("rules", "propose", "given.trips")

    files_before = project.files()
    lacking = project.json(*propose)
    files_after = project.files()
    applied = project.json(*propose, "requests.txt", "--apply")
    project.dbt("test", exits=[1])
    card = project.score()

    rule = {"kind": "check", "type": "range", "column": "fare", "arguments": [{"name": "max", "value": 37}]}
    with running_model_server() as server:
        project.write("dq.yml", {"language_model": {"endpoint": server.endpoint, "name": "scripted"}})
        server.respond = lambda body: completion(json.dumps({"rules": [rule]}))
        dry_run = json.loads(project.dq(*propose, "requests.txt", "--dry-run").stdout)
        assert server.bodies == []
        again = project.json(*propose, "requests.txt")
    return SimpleNamespace(**locals())


def test_each_sentence_gives_its_rule_and_says_whether_it_holds(taxi):
    assert {
        proposal["sentence"]: (
            proposal["rule"].get("template") or proposal["rule"]["check"]["type"],
            proposal["holds"],
            proposal["failed_rows"],
        )
        for proposal in taxi.applied["proposals"]
    } == EXPECTED
    assert [unread["sentence"] for unread in taxi.applied["unread"]] == [UNKNOWN]


def test_dbt_gives_the_applied_rules_the_same_verdicts(taxi):
    ruleset = yaml.safe_load((taxi.project.folder / "rulesets/given.trips.yml").read_text())
    assert [rule["name"] for rule in ruleset["rules"]] == list(EXPECTED)
    results = sorted(check["result"] for check in taxi.card["checks"])
    assert results == ["failed"] * 3 + ["passed"] * 6


def test_with_no_text_it_proposes_what_is_lacking_and_writes_nothing(taxi):
    assert "trip_id" in taxi.lacking["proposals"][0]["sentence"]
    assert all(proposal["holds"] for proposal in taxi.lacking["proposals"])
    assert taxi.files_after == taxi.files_before


def test_the_model_gets_only_what_dq_cannot_read_and_no_rule_comes_twice(taxi):
    assert [request["body"] for request in taxi.dry_run["requests"]] == taxi.server.bodies
    (body,) = taxi.server.bodies
    assert UNKNOWN in json.dumps(body) and "void" not in json.dumps(body)
    (proposal,) = taxi.again["proposals"]
    assert (proposal["sentence"], proposal["read_by"], proposal["failed_rows"]) == (UNKNOWN, "model", 2)
    assert [rule["sentence"] for rule in taxi.again["existing"]] == [*EXPECTED, REPEAT]
    assert taxi.again["unread"] == []
