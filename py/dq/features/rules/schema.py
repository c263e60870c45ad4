"""The JSON Schema of a ruleset, for editors."""

import json
from typing import Any

from dq.features.rules.checks import TYPES, UNITS
from dq.features.rules.ruleset import ALIAS, STATUSES, TRIGGERS
from dq.model.records import DIMENSIONS, SEVERITIES


def _text(description: str, **more: Any) -> dict[str, Any]:
    return {"type": "string", "description": description, **more}


def _object(properties: dict[str, Any], *required: str, is_open: bool = False, **more: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": is_open,
        **more,
    }


def _needs(key: str, value: str, *required: str) -> dict[str, Any]:
    return {"if": {"properties": {key: {"const": value}}}, "then": {"required": list(required)}}


def json_schema() -> str:
    place = {"column": _text("The column to check."), "where": _text("SQL that keeps the rows to judge.")}
    level = {"type": ["number", "string"], "pattern": "^[0-9.]+ *%?$"}
    check = {
        "type": {"enum": TYPES},
        **place,
        "pattern": {"description": "A regular expression; for `format`, a mask or a list of masks."},
        "comparator": {"enum": ["between"]},
        "value": {"description": "The lower bound of range_check."},
        "secondary_value": {"description": "The upper bound of range_check."},
        "sql": _text("A query on dq_model that gives rows_scanned, failed_rows and metric_value."),
    }
    template = _text("A name from `dq rules library`, or NAME@VERSION.")
    rule = {
        "alias": _text("The rule's identity, unique in the file.", pattern=ALIAS),
        "name": _text("It becomes the test's description."),
        "description": _text("A note for readers of this file."),
        "severity": {"enum": SEVERITIES},
        "dimension": {"enum": [*DIMENSIONS, None]},
        "thresholds": _object({"warning": level, "failure": level, "unit": {"enum": UNITS}}),
        "check": _object(
            check,
            "type",
            is_open=True,
            **_needs("type", "range_check", "comparator", "value", "secondary_value"),
        ),
        "template": {
            "oneOf": [template, _object({"name": template, "version": {"type": "integer"}}, "name")]
        },
        "binding": _object(place, is_open=True),
    }
    trigger = {"type": {"enum": TRIGGERS}, "expression": _text("Five cron fields, such as '0 6 * * *'.")}
    ruleset = {
        "entity_alias": _text("A model, seed or snapshot, or SOURCE.TABLE."),
        "name": _text("A title for readers of this file."),
        "description": rule["description"],
        "version": {"type": ["number", "string"]},
        "status": {"enum": STATUSES},
        "trigger": {
            "oneOf": [
                {"enum": [each for each in TRIGGERS if each != "on_schedule"]},
                _object(trigger, "type", **_needs("type", "on_schedule", "expression")),
            ]
        },
        "rules": {
            "type": "array",
            "items": _object(rule, "alias", oneOf=[{"required": ["check"]}, {"required": ["template"]}]),
        },
    }
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A dq ruleset"}
    return json.dumps(head | _object(ruleset, "entity_alias", "rules"), indent=2) + "\n"
