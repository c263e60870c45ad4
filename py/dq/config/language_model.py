"""The `language_model` section of dq.yml. See docs/models.md.

A user may paste the key into any of these settings, so no error here repeats a value.
"""

import re

from msgspec import Struct

from dq.config.vocabulary import read_keys
from dq.model.errors import DqError

_MAX_TIMEOUT_SECONDS = 3600
_KEY_ADVICE = "Put the key in an environment variable, and give its name, such as `api_key_env: MODEL_KEY`."
# A user name, a password or a query could hold a secret.
_PLAIN_URL = re.compile(r"https?://[^\s/@?#\\]+(/[^\s?#]*)?")


class ModelSettings(Struct, frozen=True):
    # The address of an OpenAI-compatible API, without /chat/completions.
    endpoint: str
    name: str
    # The name of the environment variable that holds the key. None if the endpoint needs no key.
    api_key_env: str | None = None
    # True if the model may see the categories and bounds of columns that are not personal.
    send_values: bool = False
    timeout_seconds: float = 120


def read_model_settings(section: object) -> ModelSettings:
    keys = ModelSettings.__struct_fields__
    for key in section if isinstance(section, dict) else ():
        if key in ("api_key", "key", "token") or not re.fullmatch(r"[a-z_]{1,16}", str(key)):
            raise DqError(f"language_model takes only {', '.join(keys)}. {_KEY_ADVICE}")
    values = read_keys(section, keys, "language_model")
    endpoint, name, variable = values.get("endpoint"), values.get("name"), values.get("api_key_env")
    if not isinstance(endpoint, str) or not _PLAIN_URL.fullmatch(endpoint.strip()):
        raise DqError(
            "language_model.endpoint must be the API's http or https address, which often ends in /v1, "
            "with no user, password or query."
        )
    if not isinstance(name, str) or not name.strip():
        raise DqError("language_model.name is missing. Give the model's name, as the endpoint spells it.")
    if variable is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", str(variable)):
        raise DqError(f"language_model.api_key_env is not a variable's name in capitals. {_KEY_ADVICE}")
    settings = ModelSettings(
        **values | {"endpoint": endpoint.strip().rstrip("/").removesuffix("/chat/completions")}
    )
    if not isinstance(settings.send_values, bool):
        raise DqError("language_model.send_values must be true or false.")
    seconds = settings.timeout_seconds
    if type(seconds) not in (int, float) or not 0 < seconds <= _MAX_TIMEOUT_SECONDS:
        raise DqError(f"language_model.timeout_seconds must be above 0, and at most {_MAX_TIMEOUT_SECONDS}.")
    return settings
