"""Asks an OpenAI-compatible endpoint for a chat completion. No message of this module holds the key."""

import json
import os
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import msgspec
import requests

from dq.config.language_model import ModelSettings
from dq.model.errors import DqError
from dq.model.words import printable, shorten

Message = dict[str, str]

_ATTEMPTS = 3
_FIRST_WAIT_SECONDS = 1.0
_MAX_WAIT_SECONDS = 60
_MAX_RESPONSE_BYTES = 2_000_000
# Local servers take any word as a key. To hide such a word would damage their answers.
_MIN_SECRET_LENGTH = 8
_TEMPORARY_STATUSES = (408, 409, 429)
_FILTERED = "the endpoint's content filter stopped it"


class EndpointError(DqError):
    """The endpoint cannot be used, so there is no point in sending it another sentence."""


class NoAnswer(DqError):
    """The model gave no answer to this request, but may answer others."""


class _Response(NamedTuple):
    status: int
    text: str
    # How long the server asks the client to wait, if it says.
    wait_seconds: float | None


class _Reply(msgspec.Struct):
    # A few servers give a list of parts, of which those with a `text` are the answer.
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Reply = msgspec.field(default_factory=_Reply)
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def plain_text(text: str, width: int = 200) -> str:
    """Return another's words on one line, without the characters that steer a terminal."""
    return shorten(printable(" ".join(text.split())), width)


class ChatClient:
    """Sends requests for answers that follow one JSON Schema, and only to the endpoint in the settings."""

    def __init__(self, settings: ModelSettings, schema: dict[str, Any]) -> None:
        self._settings = settings
        self.url = f"{settings.endpoint}/chat/completions"
        # Not every server takes these. One that is refused is weakened or dropped, for later requests too.
        self._options: dict[str, Any] = {
            "temperature": 0,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "rules", "strict": True, "schema": schema},
            },
        }

    def body(self, messages: list[Message]) -> dict[str, Any]:
        return {"model": self._settings.name, "messages": messages, **self._options}

    def complete(self, messages: list[Message]) -> str:
        """Return the text of the model's answer. Raises NoAnswer or EndpointError."""
        while True:
            response = self._post_with_retries(self.body(messages))
            if response.status == 200:
                return _answer_in(response.text)
            if re.search(r"content_filter|content_policy", response.text):
                raise NoAnswer(_FILTERED)
            is_too_long = re.search(r"(?i)context.(length|size|window)", response.text)
            if is_too_long or not self._drop_refused_option(response):
                raise EndpointError(self._describe_failure(response))

    def _drop_refused_option(self, response: _Response) -> bool:
        """Ask for less if the server may have refused an option. Return whether there was one to drop."""
        names_format = re.search(r"response_format|json_schema", response.text)
        if response.status not in (400, 422) and not (response.status >= 500 and names_format):
            return False
        if "temperature" in response.text and not names_format and "temperature" in self._options:
            del self._options["temperature"]
        elif "json_schema" in self._options.get("response_format", {}):
            self._options["response_format"] = {"type": "json_object"}
        elif self._options:
            self._options.popitem()
        else:
            return False
        return True

    def _post_with_retries(self, body: dict[str, Any]) -> _Response:
        for attempt in range(_ATTEMPTS - 1):
            wait_seconds = _FIRST_WAIT_SECONDS * 2**attempt
            with suppress(_ConnectionFailure):
                response = self._post(body)
                is_temporary = response.status in _TEMPORARY_STATUSES or response.status >= 500
                # An account without credit gets a 429 too, and waiting does not help it.
                if not is_temporary or "insufficient_quota" in response.text:
                    return response
                if response.wait_seconds is not None:
                    wait_seconds = response.wait_seconds
                if wait_seconds > _MAX_WAIT_SECONDS:
                    return response
            time.sleep(wait_seconds)
        return self._post(body)

    def _post(self, body: dict[str, Any]) -> _Response:
        key, seconds = self._read_key(), self._settings.timeout_seconds
        deadline = time.monotonic() + seconds

        # Without an `auth` of its own, requests would send a password from ~/.netrc.
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if key:
                request.headers["Authorization"] = f"Bearer {key}"
            return request

        content = b""
        try:
            with requests.Session() as session:
                # A proxy from the environment could read a request that is not encrypted.
                session.trust_env = self.url.startswith("https:")
                response = session.post(
                    self.url, json=body, auth=authorize, timeout=seconds, allow_redirects=False, stream=True
                )
                for chunk in response.iter_content(4096):
                    content += chunk
                    if time.monotonic() > deadline:
                        raise requests.Timeout
                    if len(content) > _MAX_RESPONSE_BYTES:
                        raise EndpointError("the endpoint's response is too large to be an answer")
        except requests.exceptions.SSLError:
            raise EndpointError(f"the certificate of {self._settings.endpoint} is not trusted") from None
        except (OSError, ValueError):
            if time.monotonic() >= deadline:
                problem = f"gave no answer in {seconds:g} seconds; language_model.timeout_seconds allows more"
            else:
                problem = "cannot be reached"
            raise _ConnectionFailure(f"{self._settings.endpoint} {problem}") from None
        text = content.decode(errors="replace")
        if len(key) >= _MIN_SECRET_LENGTH:
            text = text.replace(key, "(the key)")
        return _Response(response.status_code, text, _wait_seconds(response.headers.get("Retry-After", "")))

    def _read_key(self) -> str:
        variable = self._settings.api_key_env
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not re.fullmatch(r"[!-~]+", key):
            raise EndpointError("the variable that language_model.api_key_env names holds no key; set it")
        return key

    def _describe_failure(self, response: _Response) -> str:
        failure = f"the endpoint answered {response.status}"
        # The message of such a response can quote a part of the key.
        if response.status in (401, 403):
            return f"{failure}; check the key in the variable that language_model.api_key_env names"
        if 300 <= response.status < 400:
            return f"{failure}, a redirect, which dq does not follow; give the final address in dq.yml"
        if response.wait_seconds:
            failure += f" and asks to wait {response.wait_seconds:,.0f} seconds"
        elif response.status == 404:
            failure += "; check language_model.endpoint and name"
        return failure + _error_message(response.text)


class _ConnectionFailure(EndpointError):
    """No response came, so another attempt may succeed."""


def _wait_seconds(retry_after: str) -> float | None:
    """Read the header Retry-After, which is a number of seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def _error_message(text: str) -> str:
    """Return the message of an error response in brackets, or nothing if it has none."""
    with suppress(ValueError, TypeError, KeyError):
        error = json.loads(text)["error"]
        return f" ({plain_text(error if isinstance(error, str) else error['message'])})"
    return ""


def _answer_in(text: str) -> str:
    try:
        choice = msgspec.json.decode(text, type=_Completion).choices[0]
    except (msgspec.DecodeError, IndexError):
        raise EndpointError(f"the endpoint's response is no chat completion{_error_message(text)}") from None
    if choice.message.refusal:
        raise NoAnswer(f"the model refused: {plain_text(choice.message.refusal)}")
    if choice.finish_reason == "content_filter":
        raise NoAnswer(_FILTERED)
    if choice.finish_reason == "length":
        raise NoAnswer("the model's answer was cut off at its limit of tokens")
    content = choice.message.content or ""
    return content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)
