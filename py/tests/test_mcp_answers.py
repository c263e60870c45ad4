"""What the tools of `dq mcp` answer from artifacts. integration_tests/test_mcp.py runs the server itself."""

import json
import os
import sys
import time

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import Artifacts, days_ago, dq, measurement
from dq.dbt.connection import Connection
from dq.features.mcp.live import require_savable
from dq.features.mcp.options import ServerOptions
from dq.features.mcp.pages import MAX_PAGE_BYTES, encode_answer, page_of
from dq.features.mcp.tools import TOOLS, GapsCall, input_schema, read_call
from dq.features.mcp.worker import reply_to
from dq.features.rules.trial import Trial
from dq.model.checks import CHECK_NAMES
from dq.model.errors import DqError


@pytest.fixture
def shop(tmp_path):
    return Artifacts(tmp_path)


def ask(shop, tool, *, is_error=False, **arguments):
    shop.write()
    options = ServerOptions(Connection(shop.folder, shop.target), shows_values=True)
    reply = reply_to(options, read_call(tool, arguments, allows_writing=False))
    assert reply.is_error == is_error, reply.text
    return reply.text if is_error else json.loads(reply.text)


def test_every_answer_says_how_old_it_is_and_what_was_not_checked(shop):
    shop.new_run(days_ago(3))
    orders = shop.model("orders")
    shop.model("returns")
    shop.test(orders, name="has_id")
    shop.test(orders, None, name="never_ran")
    for tool in ("scorecard", "incidents", "checks", "gaps"):
        results = ask(shop, tool)["results"]
        assert (results["newest"], results["checks_without_verdict"]) == ("3 days old", 1)
        assert results["tables_without_checks"] == 1
        assert "older than 24 hours" in results["notices"][0]
    scores = [(asset["asset"], asset["score"]) for asset in ask(shop, "scorecard")["items"]]
    assert scores == [("returns", None), ("orders", 100)]
    assert [check["check"] for check in ask(shop, "checks", result="no_verdict")["items"]] == ["never_ran"]
    assert not (shop.folder / ".dq").exists()


def test_a_failure_stands_after_a_command_that_ran_no_test_and_the_history_is_unchanged(shop):
    shop.new_run(days_ago(2))
    check_id = shop.test(shop.model("orders"), name="has_id")
    shop.card()
    shop.new_run(days_ago(1))
    shop.result(check_id, "fail")
    shop.card()
    history = (shop.folder / ".dq/history.sqlite").read_bytes()
    shop.new_run(days_ago(0))
    shop.run_results["args"]["which"] = "compile"
    shop.result(check_id, "success")

    check = ask(shop, "check", check="has_id")
    assert check["result"] == "failed"
    assert [(day, words.partition(":")[0]) for day, words in check["history"].items()] == [
        (f"{days_ago(1):%Y-%m-%d}", "failed"),
        (f"{days_ago(2):%Y-%m-%d}", "passed"),
    ]
    assert ask(shop, "checks", incident=check["incident"])["total"] == 1
    assert (shop.folder / ".dq/history.sqlite").read_bytes() == history


def test_without_any_verdict_there_is_no_score(shop):
    shop.test(shop.model("orders"), "success")
    shop.run_results["args"]["which"] = "compile"
    assert ask(shop, "scorecard")["score"] is None
    assert "nothing is known" in ask(shop, "incidents")["results"]["notices"][0]


def test_a_file_that_changed_after_the_run_is_named(shop):
    shop.test(shop.model("orders"))
    model = shop.folder / "models/orders.sql"
    model.parent.mkdir()
    model.touch()
    os.utime(model, (time.time() + 60,) * 2)
    assert "changes to orders.sql" in " ".join(ask(shop, "gaps")["results"]["notices"])


def test_no_flag_shows_an_error_message_or_a_metric_that_the_user_computes(shop):
    shop.new_run(days_ago(0))
    orders = shop.model("orders")
    shop.test(orders, "error", name="quoting", result={"message": "Could not convert string '735' to INT"})
    shop.test(
        orders, "fail", None, "own_count", config={"fail_calc": "max(salary)"}, result={"failures": 735}
    )
    compiled = measurement(unit="value", metric=735, rows_scanned=10, failed_rows=2)
    shop.test(orders, "fail", "dq.custom_query", "own_query", result={"compiled_code": compiled})
    assert [check["metric"] for check in shop.card()["checks"]].count(735) == 2

    answers = [ask(shop, "check", check=name) for name in ("quoting", "own_count", "own_query")]
    assert all(answer["history"] for answer in answers)
    answers += [ask(shop, tool) for tool in ("scorecard", "incidents", "checks")]
    assert "735" not in json.dumps(answers)


def test_answers_stay_small_in_a_large_broken_project(shop):
    parent = shop.model("orders")
    for number in range(200):
        shop.test(shop.model(f"copy_{number}", [parent]), "fail", None, description="Long. " * 2000)
    for tool in ("scorecard", "incidents", "checks", "gaps"):
        assert len(json.dumps(ask(shop, tool, limit=100))) < 1.5 * MAX_PAGE_BYTES
    assert ask(shop, "checks", select="copy_1 copy_2")["total"] == 2


@given(st.lists(st.integers(0, 5000), max_size=60), st.integers(1, 100))
def test_the_pages_hold_every_item_once(lengths, limit):
    items = [{"number": number, "text": "é" * length} for number, length in enumerate(lengths)]
    paged_items, offset = [], 0
    while offset is not None:
        page = page_of(items, GapsCall(offset=offset, limit=limit), dict)
        assert len(encode_answer(page).encode()) < MAX_PAGE_BYTES + 200
        paged_items += page["items"]
        offset = page["next_offset"]
    assert paged_items == items


@pytest.mark.parametrize(
    ("tool", "arguments", "complaint"),
    [
        ("check", {"check": "has_idd"}, "Did you mean 'has_id'?"),
        ("check", {"check": "?"}, "`checks` lists them"),
        ("checks", {"incident": "none"}, "`incidents` lists them"),
        ("incidents", {"select": "ordres"}, "ordres"),
        ("incidents", {"offset": 5}, "the total is 0"),
    ],
)
def test_a_wrong_name_is_an_error_and_never_an_empty_answer(shop, tool, arguments, complaint):
    shop.test(shop.model("orders"), name="has_id")
    assert complaint in ask(shop, tool, is_error=True, **arguments)


@pytest.mark.parametrize(
    ("tool", "arguments", "complaint"),
    [
        ("score", {}, "Did you mean 'scorecard'"),
        ("checks", {"result": "bad"}, "any or issue"),
        ("checks", {"limit": 0}, ">= 1"),
        ("try_rules", {"asset": "orders"}, "missing required field `rules`"),
        ("gaps", {"tool": "save_rules"}, "`gaps` takes"),
    ],
)
def test_bad_arguments_are_explained(tool, arguments, complaint):
    with pytest.raises(DqError, match=complaint):
        read_call(tool, arguments, allows_writing=False)


def test_null_and_a_number_in_quotes_are_understood():
    assert read_call("gaps", {"select": None, "limit": "5"}, allows_writing=False) == GapsCall(limit=5)


@pytest.mark.parametrize("tool", TOOLS)
def test_schemas_are_valid_and_flat(tool):
    jsonschema.Draft202012Validator.check_schema(input_schema(tool))
    assert "$ref" not in json.dumps(input_schema(tool))


def test_the_library_has_templates_and_the_arguments_of_every_check(shop):
    assert ask(shop, "library", words="Email")["items"][0]["template"] == "email@1"
    matches = ask(shop, "library", limit=100)["items"]
    assert [match["check"] for match in matches if "check" in match] == list(CHECK_NAMES)
    range_check = next(match for match in ask(shop, "library", words="dq.range")["items"] if "check" in match)
    assert "- min: " in "".join(range_check["manual"])


@pytest.mark.parametrize(
    ("trial", "even_if_failing", "complaint"),
    [
        (Trial({}, [], holds=False), False, "today's data breaks it"),
        (Trial({}, [], reason="there were no rows"), True, "it was not checked: there were no rows"),
        (Trial({}, ["`sql` has Jinja."]), True, "`sql` has Jinja"),
    ],
)
def test_one_doubtful_rule_keeps_all_from_being_saved(trial, even_if_failing, complaint):
    with pytest.raises(DqError, match=rf"Nothing was saved.\nrules\[1\]: {complaint}"):
        require_savable([Trial({}, [], holds=True), trial], even_if_failing=even_if_failing)


def test_without_the_sdk_the_command_names_the_extra(shop, monkeypatch):
    monkeypatch.delitem(sys.modules, "dq.features.mcp.server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp", None)
    response = dq("mcp", "--project-dir", shop.folder)
    assert (response.exit_code, response.stdout) == (2, "")
    assert "'.[mcp]'" in response.stderr
