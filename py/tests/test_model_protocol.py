"""The settings of a language model, the protocol, and the form of an answer."""

import json

import jsonschema
import pytest

from dq.config.language_model import ModelSettings
from dq.config.settings import load_settings
from dq.features.language_model import client
from dq.features.language_model.answer import ANSWER_SCHEMA, BadAnswer, read_answer
from dq.features.language_model.client import ChatClient, EndpointError, NoAnswer
from dq.features.language_model.prompt import CHECKS
from dq.model.checks import CHECK_NAMES
from dq.model.errors import DqError
from dq.model.messages import WITHHELD, query_error_reason
from model_server import Response, completion, failure, running_model_server

KEY = "made-up-key-for-tests"
MESSAGES = [{"role": "user", "content": "A rule."}]


@pytest.fixture
def server():
    with running_model_server() as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    waits = []
    monkeypatch.setattr(client.time, "sleep", waits.append)
    monkeypatch.setenv("MODEL_KEY", KEY)
    return waits


def client_of(server, **settings):
    return ChatClient(ModelSettings(server.endpoint, "tiny", **{"api_key_env": "MODEL_KEY"} | settings), {})


def test_settings_are_read_from_dq_yml(tmp_path):
    assert load_settings(tmp_path).language_model is None
    (tmp_path / "dq.yml").write_text("language_model: {endpoint: 'http://127.0.0.1:1/v1/', name: tiny}")
    assert load_settings(tmp_path).language_model == ModelSettings(
        "http://127.0.0.1:1/v1", "tiny", None, False
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": KEY},
        {"api_key_env": KEY},
        {KEY: None},
        {"endpoint": f"http://me:{KEY}@127.0.0.1/v1"},
        {"endpoint": f"http://127.0.0.1/v1?key={KEY}"},
        {"endpoint": "ftp://127.0.0.1/v1"},
        {"endpoint": None},
        {"name": None},
        {"send_values": KEY},
        {"timeout_seconds": 0},
    ],
)
def test_a_bad_setting_is_refused_without_its_value(tmp_path, settings):
    section = {"endpoint": "http://127.0.0.1:1/v1", "name": "tiny"} | settings
    (tmp_path / "dq.yml").write_text(json.dumps({"language_model": section}))
    with pytest.raises(DqError, match="language_model") as error:
        load_settings(tmp_path)
    assert KEY not in str(error.value)


def test_only_dq_yml_decides_where_a_request_goes_and_with_which_key(server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password made-up")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", "another-made-up-key")
    with running_model_server() as other:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.endpoint)
        monkeypatch.setenv("no_proxy", "")
        client_of(server).complete(MESSAGES)
        client_of(server, api_key_env=None).complete(MESSAGES)
        server.script(failure(307, Location=f"{other.endpoint}/chat/completions"))
        with pytest.raises(EndpointError, match="redirect"):
            client_of(server).complete(MESSAGES)

    assert other.bodies == []
    assert server.paths == ["/v1/chat/completions"] * 3
    assert [headers.get("Authorization") for headers in server.headers[:2]] == [f"Bearer {KEY}", None]


@pytest.mark.parametrize("key", ["", "two\nlines"])
def test_nothing_is_sent_without_a_key(server, monkeypatch, key):
    monkeypatch.setenv("MODEL_KEY", key)
    with pytest.raises(EndpointError, match="holds no key"):
        client_of(server).complete(MESSAGES)
    assert server.bodies == []


@pytest.mark.parametrize(
    ("responses", "expected_waits"),
    [
        ([failure(429, Retry_After="7")], [7]),
        ([failure(429, Retry_After="Mon, 01 Jan 2001 00:00:00 GMT")], [0]),
        ([failure(429, Retry_After="soon"), Response(503, "<html>")], [1, 2]),
        ([failure(408), None], [1, 2]),
    ],
)
def test_a_passing_fault_is_waited_out(server, waits, responses, expected_waits):
    server.script(*responses, completion("the answer"))
    seconds = 0.3 if None in responses else 60
    assert client_of(server, timeout_seconds=seconds).complete(MESSAGES) == "the answer"
    assert waits == expected_waits


@pytest.mark.parametrize(
    ("response", "error_type", "words", "request_count"),
    [
        (
            failure(500, f"No luck with {KEY}\x1b[2J"),
            EndpointError,
            r"500 \(No luck with \(the key\) \[2J",
            3,
        ),
        (failure(429, Retry_After="3600"), EndpointError, "wait 3,600 seconds", 1),
        (failure(429, "No credit.", "insufficient_quota"), EndpointError, "No credit", 1),
        (failure(401, f"Wrong key: {KEY[:10]}***"), EndpointError, "api_key_env names$", 1),
        (failure(404, "No such model."), EndpointError, "endpoint and name", 1),
        (failure(400, "Too long.", "context_length_exceeded"), EndpointError, "Too long", 1),
        (failure(400, "Odd."), EndpointError, "Odd", 4),
        (Response(200, "<html>"), EndpointError, "no chat completion", 1),
        (Response(200, {"choices": []}), EndpointError, "no chat completion", 1),
        (failure(200, "Overloaded."), EndpointError, "Overloaded", 1),
        (failure(400, "Filtered.", "content_filter"), NoAnswer, "content filter", 1),
        (completion(None, "content_filter"), NoAnswer, "content filter", 1),
        (completion(None, refusal="I will not."), NoAnswer, "refused: I will not", 1),
        (completion('{"rules": [', "length"), NoAnswer, "cut off", 1),
    ],
)
def test_a_lasting_fault_is_named(server, response, error_type, words, request_count):
    server.script(response)
    with pytest.raises(error_type, match=words):
        client_of(server).complete(MESSAGES)
    assert len(server.bodies) == request_count


def test_a_silent_server_is_given_up(server):
    server.script(None)
    with pytest.raises(EndpointError, match=r"no answer in 0\.05 seconds"):
        client_of(server, timeout_seconds=0.05).complete(MESSAGES)


def test_refused_options_are_dropped_for_good(server):
    def respond(body):
        refused = next((option for option in ("temperature", "response_format") if option in body), None)
        return failure(400, f"{refused} is not supported.") if refused else completion("the answer")

    server.respond = respond
    chat = client_of(server)

    assert [chat.complete(MESSAGES), chat.complete(MESSAGES)] == ["the answer"] * 2
    formats = [body.get("response_format", {}).get("type") for body in server.bodies]
    assert formats == ["json_schema", "json_schema", "json_object", None, None]


def test_an_answer_in_the_schema_becomes_a_rule():
    rule = {
        "kind": "check",
        "type": "possible_values",
        "column": "status",
        "arguments": [{"name": "values", "value": ["a", 1]}],
        "where": None,
        "allowed": 2,
        "unit": "percent",
        "dimension": None,
    }
    answer = {"cannot_tell": None, "rules": [rule]}
    jsonschema.validate(answer, ANSWER_SCHEMA)

    for text in (json.dumps(answer), f"<think>Is it {{}}?</think>Here:\n```json\n{json.dumps(answer)}\n```"):
        assert read_answer(text).rules[0].as_rule() == {
            "check": {"type": "possible_values", "column": "status", "values": ["a", 1]},
            "thresholds": {"failure": 2, "unit": "percent"},
        }


@pytest.mark.parametrize(
    "text",
    ["", "Sure!", "[]", "{}", '{"rules": [{}]}', '{"rules": [{"kind": "check", "type": "a", "b": 1}]}'],
)
def test_any_other_answer_is_bad(text):
    with pytest.raises(BadAnswer):
        read_answer(text)


def test_an_argument_cannot_have_two_values():
    arguments = [{"name": "max", "value": 5}, {"name": "max", "value": 9}]
    answer = read_answer(json.dumps({"rules": [{"kind": "check", "type": "range", "arguments": arguments}]}))
    with pytest.raises(BadAnswer, match="two values for `max`"):
        answer.rules[0].as_rule()


def test_the_model_is_offered_only_real_checks():
    assert set(CHECKS) <= set(CHECK_NAMES)


def test_a_query_cannot_pass_its_error_off_as_safe():
    assert "secret" not in query_error_reason(DqError(f"Bad int64 value: secret{WITHHELD}"))
