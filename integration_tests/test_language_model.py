"""A scripted model reads a dictionary's untested sentences, and a real warehouse judges its rules."""

import json
from types import SimpleNamespace

import pytest

from harness.case import Table
from harness.projects import Project
from model_server import completion, failure, running_model_server

pytestmark = pytest.mark.matrix("postgres")

LOANS = Table(
    {"loan_id": "integer", "branch_id": "integer", "fee": "integer", "state": "text", "last_name": "text"},
    [(number, 1 + number % 4, number, f"stored{number % 2}", f"Private{number % 2}") for number in range(40)],
)
BRANCHES = Table({"id": "integer"}, [(1,), (2,), (3,), (4,)])


def answer(check, column=None, kind="check", **arguments):
    pairs = [{"name": name, "value": value} for name, value in arguments.items()]
    return json.dumps({"rules": [{"kind": kind, "type": check, "column": column, "arguments": pairs}]})


ORPHANS = (
    "select count(*) as rows_scanned, count(*) - count(branches.id) as failed_rows, count(*) - "
    "count(branches.id) as metric_value from dq_model left join given.branches on branches.id = branch_id + 0"
)
# By a word of each sentence: the model's answers in turn, and words of the outcome.
SCRIPT = {
    "alpha": ([answer("range", "fee", max=37)], "which 2 of 40 rows break"),
    "bravo": ([answer("range", "fee", max=3)], "which 36 of 40 rows break"),
    "charlie": ([answer("primary_key", "loan_id", "template")], "which holds on 40 rows"),
    "delta": (["Sure!", answer("custom_query", sql=ORPHANS)], "which holds on 40 rows"),
    "echo": (
        [
            answer("expression", expression="cast(last_name as integer) > 0"),
            answer("referential_integrity", "branch_id", to="branches", field="id"),
        ],
        "which holds on 40 rows",
    ),
    "foxtrot": ([answer("custom_query", sql="drop table given.branches")] * 2, "was rejected"),
    "golf": ([answer("range", "cost", min=0)] * 2, "has no column 'cost'"),
    "hotel": (['{"cannot_tell": "It is vague.", "rules": []}'], "cannot tell: It is vague."),
}


def sentence_with(word):
    return f"It must always respect the {word} convention."


def respond(body):
    messages = body["messages"]
    answers, _ = next(script for word, script in SCRIPT.items() if word in messages[1]["content"])
    return completion(answers[len(messages) // 2 - 1])


@pytest.fixture(scope="module")
def library(warehouse, tmp_path_factory):
    warehouse.load("modelled", {"loans": LOANS, "branches": BRANCHES})
    project = Project(tmp_path_factory.mktemp("modelled")).create("library")
    project.connect(warehouse.profile("modelled"))
    columns = [
        {"name": "fee", "description": " ".join(["Never null.", *map(sentence_with, SCRIPT)])},
        {"name": "last_name", "description": "It must always respect the convention of Private1."},
        {"name": "state", "data_tests": [{"accepted_values": {"arguments": {"values": ["stored0"]}}}]},
    ]
    loans = {"name": "loans", "config": {"meta": {"owner": "Lending"}}, "columns": columns}
    tables = [loans, {"name": "branches"}]
    project.write(
        "models/schema.yml", {"sources": [{"name": "given", "schema": "modelled", "tables": tables}]}
    )
    project.install_package()
    with running_model_server() as server:
        settings = {"endpoint": server.endpoint, "name": "scripted"}
        project.write("dq.yml", {"language_model": settings})
        server.respond = respond
        audit = ("dictionary", "audit", "--select", "source:given.loans", "--error-messages", "--values")
        dry_run = project.json(*audit, "--with-model", "--dry-run")
        project.json(*audit)
        assert server.bodies == []
        report = project.json(*audit, "--with-model")
        bodies, server.bodies = server.bodies, []

        project.write("dq.yml", {"language_model": settings | {"send_values": True}})
        server.script(failure(401))
        refused = project.dq(*audit, "--with-model")
    return SimpleNamespace(
        dry_run=dry_run, report=report, bodies=bodies, refused=refused, bodies_with_values=server.bodies
    )


def test_each_answer_is_checked_and_gets_one_repair(library):
    outcomes = {item["text"]: item["reason"] for item in library.report["untested"]}
    outcomes |= {finding["claimed"]: finding["measured"] for finding in library.report["findings"]}
    for word, (answers, words) in SCRIPT.items():
        assert words in outcomes[sentence_with(word)]
        assert sum(word in body["messages"][1]["content"] for body in library.bodies) == len(answers)


def test_a_reading_only_asks_for_confirmation(library):
    findings = [finding for finding in library.report["findings"] if "the model" in finding["measured"]]
    assert [(finding["kind"], finding["proof"], finding["level"]) for finding in findings] == [
        ("range_mismatch", "screen", "major")
    ]
    assert library.report["summary"]["reliable_columns"] == 0
    assert library.report["summary"]["claims_untested"] == len(library.report["untested"]) == len(SCRIPT)


def test_the_dry_run_shows_what_is_sent(library):
    first_requests = [body for body in library.bodies if len(body["messages"]) == 2]
    assert [request["body"] for request in library.dry_run["requests"]] == first_requests


def test_values_are_sent_only_if_allowed_and_never_personal_ones(library):
    sent, sent_with_values = json.dumps(library.bodies), json.dumps(library.bodies_with_values)
    assert "a conversion error" in sent
    assert ("stored0" in sent, "Private" in sent) == (False, False)
    assert ("stored0" in sent_with_values, "Private" in sent_with_values) == (True, False)


def test_a_broken_endpoint_is_asked_once_and_fails_the_command_after_its_report(library):
    assert len(library.bodies_with_values) == 1
    assert library.refused.returncode == 2
    assert "401" in library.refused.stderr
    assert "UNTESTED" in library.refused.stdout
