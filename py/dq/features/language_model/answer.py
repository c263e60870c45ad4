"""The form of the model's answer, and the rules that an answer stands for.

A server with structured outputs holds the model to ANSWER_SCHEMA. dq checks the answer either way.
"""

import re
from typing import Any, Literal

import msgspec

from dq.features.rules.schema import SQL_ARGUMENTS
from dq.model.checks import Unit
from dq.model.errors import DqError
from dq.model.records import DIMENSIONS, Dimension

_MAX_RULES = 12


class BadAnswer(DqError):
    """The answer does not have the form that was asked for."""


class _Argument(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    value: str | int | float | bool | list[str | int | float | bool] | None


class AnsweredRule(msgspec.Struct, forbid_unknown_fields=True):
    kind: Literal["template", "check"]
    # The name of the template or of the check.
    type: str
    column: str | None = None
    arguments: list[_Argument] = []
    where: str | None = None
    # The most that may be bad, in `unit`. None means the template's threshold, or else that nothing may be.
    allowed: int | float | None = None
    unit: Unit | None = None
    dimension: Dimension | None = None

    def as_rule(self) -> dict[str, Any]:
        """Return the rule as it would stand in a ruleset, without its alias and its name."""
        if self.type == "freshness" and not self.allowed:
            raise BadAnswer("freshness needs a number of hours in `allowed`.")
        keys: dict[str, Any] = {"column": self.column or None, "where": self.where or None}
        for argument in self.arguments:
            if argument.name == "type" and self.kind == "check":
                raise BadAnswer("`type` is not an argument.")
            if keys.get(argument.name) not in (None, argument.value):
                raise BadAnswer(f"It gives two values for `{argument.name}`.")
            keys[argument.name] = argument.value
        given = {key: value for key, value in keys.items() if value is not None}
        rule: dict[str, Any]
        if self.kind == "template":
            rule = {"template": self.type, "binding": given}
        else:
            rule = {"check": {"type": self.type, **given}}
            # The other checks have a dimension of their own.
            if not given.keys().isdisjoint(SQL_ARGUMENTS):
                rule["dimension"] = self.dimension or "validity"
        if self.allowed:
            rule["thresholds"] = {"failure": self.allowed} | ({"unit": self.unit} if self.unit else {})
        elif self.kind == "check":
            rule["thresholds"] = {"failure": 0}
        return rule


class Answer(msgspec.Struct, forbid_unknown_fields=True):
    # Why the model gives no rule.
    cannot_tell: str | None = None
    rules: list[AnsweredRule] = []


def _object(**properties: Any) -> dict[str, Any]:
    """Return an object's schema in the form that strict structured outputs need: every key is required."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}


_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_VALUE = {
    "anyOf": [_TEXT, _NUMBER, {"type": "boolean"}, {"type": "array", "items": {"anyOf": [_TEXT, _NUMBER]}}]
}
_RULE = _object(
    kind=_TEXT | {"enum": ["template", "check"]},
    type=_TEXT,
    column=_or_null(_TEXT),
    arguments={"type": "array", "items": _object(name=_TEXT, value=_VALUE)},
    where=_or_null(_TEXT),
    allowed=_or_null(_NUMBER),
    unit=_or_null(_TEXT | {"enum": ["count", "percent", "hours"]}),
    dimension=_or_null(_TEXT | {"enum": list(DIMENSIONS)}),
)
ANSWER_SCHEMA = _object(cannot_tell=_or_null(_TEXT), rules={"type": "array", "items": _RULE})


def read_answer(text: str) -> Answer:
    """Return an answer that has rules, or a reason for having none. Raises BadAnswer."""
    # Without structured outputs, a model may think aloud first, and put its JSON in a Markdown block.
    text = text.rpartition("</think>")[2]
    blocks = re.findall(r"(?s)```(?:json)?(.*?)```", text)
    try:
        answer = msgspec.json.decode(blocks[0] if len(blocks) == 1 else text, type=Answer)
    except msgspec.ValidationError as error:
        raise BadAnswer(f"It does not follow the schema: {error}.") from None
    except (msgspec.DecodeError, RecursionError):
        raise BadAnswer("It is not one JSON object.") from None
    if not answer.cannot_tell and not 0 < len(answer.rules) <= _MAX_RULES:
        raise BadAnswer(f"It must have from 1 to {_MAX_RULES} rules, or a reason in `cannot_tell`.")
    return answer
