"""`dq mcp`, called by the SDK's own client. py/tests/test_mcp_answers.py has the answers that need no dbt."""

import json
import os
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from harness.case import Table
from harness.parity import create_project

ORDERS = Table(
    {"id": "integer", "status": "text", "email": "text", "amount": "integer"},
    [(1, "placed", "ann@example.com", 73519), (2, "placed", "ann@example.com", 5), (2, "mislaid", None, 5)],
)
VALUES = ("mislaid", "ann@example.com", "73519")


def rule(alias, **check):
    return {"alias": alias, "dimension": "validity", "check": check, "thresholds": {"failure": 0}}


POSITIVE = rule("positive", type="expression", expression="amount > 0")
KNOWN_STATUS = rule("known_status", type="possible_values", column="status", values=["placed"])


@pytest.fixture(scope="module", params=["duckdb", pytest.param("postgres", marks=pytest.mark.matrix)])
def project(request, tmp_path_factory):
    warehouse = request.getfixturevalue(request.param)
    warehouse.load("assisted", {"orders": ORDERS})
    columns = [
        {"name": "id", "data_tests": ["unique"]},
        {"name": "status", "config": {"meta": {"classification": "public"}}},
    ]
    orders = {"name": "orders", "columns": columns}
    project = create_project(tmp_path_factory.mktemp("assisted"), warehouse, "assisted", [orders])
    project.write("models/noisy.sql", "{{ print('Not a message of the protocol') }} select 1 as id")
    project.install_package()
    project.dbt("test", exits=(1,))
    return project


def client_of(project, *flags):
    """Start the server as an assistant does: in some other folder."""
    arguments = ["-m", "dq", "mcp", "--project-dir", str(project.folder), *flags]
    return Client(
        StdioServerParameters(
            command=sys.executable, args=arguments, env=dict(os.environ), cwd=project.folder.parent
        )
    )


async def ask(client, tool, *, is_error=False, **arguments):
    reply = await client.call_tool(tool, arguments)
    (content,) = reply.content
    assert reply.is_error == is_error, content.text
    return content.text if is_error else json.loads(content.text)


def files_of(project):
    return {path: path.stat().st_mtime_ns for path in project.folder.rglob("*")}


def test_by_default_it_writes_nothing_and_returns_no_value(project):
    rules = [
        POSITIVE,
        KNOWN_STATUS,
        rule("misspelt", type="completeness", column="emial"),
        rule("quoting_error", type="expression", expression="cast(email as integer) > 0"),
        rule("jinja", type="expression", expression="{{ 1 }} = 1"),
        rule(
            "value",
            type="custom_query",
            sql="select 1 rows_scanned, max(amount) failed_rows, 0 metric_value from dq_model",
        ),
    ]
    calls = {
        "profile": {"asset": "given.orders"},
        "try_rules": {"asset": "given.orders", "rules": rules},
        "incidents": {},
    }
    answers = {}

    async def converse():
        async def keep_answer(tool):
            answers[tool] = await ask(client, tool, **calls[tool])

        async with client_of(project) as client:
            tools = (await client.list_tools()).tools
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert "--write" in await ask(
                client, "save_rules", is_error=True, asset="orders", rules=[POSITIVE]
            )
            assert "takes: select" in await ask(client, "gaps", is_error=True, selct="orders")
            # A call that the client cancels must not keep the others from the warehouse.
            with anyio.move_on_after(0.2):
                await ask(client, "profile", asset="given.orders")
            async with anyio.create_task_group() as calls_at_once:
                for tool in calls:
                    calls_at_once.start_soon(keep_answer, tool)

    files_before = files_of(project)
    anyio.run(converse)
    assert files_of(project) == files_before
    assert not [value for value in VALUES if value in json.dumps(answers)]
    assert [incident["title"] for incident in answers["incidents"]["items"]] == [
        "duplicates in given.orders.id"
    ]
    assert [(column["name"], column["nulls"]) for column in answers["profile"]["items"]] == [
        ("id", 0),
        ("status", 0),
        ("email", 1),
        ("amount", 0),
    ]
    trials = answers["try_rules"]["rules"]
    assert [(trial["valid"], trial["holds"]) for trial in trials] == [
        (True, True),
        (True, False),
        *[(False, None)] * 4,
    ]
    assert (trials[1]["failed_rows"], trials[1]["rows_scanned"]) == (1, 3)
    assert "Did you mean 'email'?" in trials[2]["problems"][0]


def test_with_both_flags_it_shows_values_and_saves_a_rule_that_dbt_then_runs(project):
    async def converse():
        async with client_of(project, "--values", "--write") as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["save_rules"]
            profile = await ask(client, "profile", asset="orders", columns=["e*", "AMOUNT", "id"], offset=1)
            email, amount = profile["items"]
            assert (amount["max"], email["personal"]) == (73519, True)
            assert "ann@" not in json.dumps(profile)

            rules = [POSITIVE, KNOWN_STATUS]
            saved = await ask(client, "save_rules", asset="orders", rules=rules, even_if_failing=True)
            assert saved["files_written"] == ["rulesets/given.orders.yml", "models/sources.yml"]

            # The server is still running, so dbt would fail here if it held DuckDB's file.
            project.dbt("test", exits=(1,))
            return await ask(client, "checks")

    checks = anyio.run(converse)["items"]
    assert sorted(check["result"] for check in checks) == ["failed", "failed", "passed"]
