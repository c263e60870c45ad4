"""The formats of rulesets and templates. Both their validation and the JSON Schema come from here.

Each format is a Shape, built from the parts in shapes.py. What depends on a check's type or on a template is
validated in checks.py and ruleset.py, and what depends on the project in validation.py.
"""

import json
import re
from typing import Any, NamedTuple, get_args

from dq.config.vocabulary import read_dimension, read_severity
from dq.features.rules.shapes import (
    Shape,
    anything,
    choice,
    list_of,
    mapping,
    normalize_word,
    scalar,
    text,
    vocabulary,
    with_shorthand,
)
from dq.features.rules.source import Field, SourceFile
from dq.model.checks import CHECK_NAMES, Unit
from dq.model.records import DIMENSIONS, SEVERITIES

# Rulesets may use the check names of Datazone, another data quality tool. Each maps to a check of dq's.
DATAZONE_CHECKS = {
    "missing_percent": "completeness",
    "missing_value": "completeness",
    "duplicate_count": "uniqueness",
    "duplicate_value": "uniqueness",
    "format_check": "regex",
    "format_regex": "regex",
    "range_check": "range",
    "row_count_minimum": "row_count",
}
LEVELS = ("warning", "failure")
# The arguments that hold the SQL of a check, in which a template may have placeholders.
SQL_ARGUMENTS = ("sql", "expression")
COLUMN_TYPES = ("text", "number", "date", "boolean", "any", "table")
CRON_FIX = "Give five fields in quotes, such as '0 6 * * *'."
_ALIAS_PATTERN = "^[a-zA-Z0-9_-]+$"


class RuleThresholds(NamedTuple):
    # The keys are "warning" and "failure".
    levels: dict[str, int | float]
    unit: str | None


def _parse_level(value: object) -> tuple[int | float, bool] | None:
    """Return a threshold's number, and whether it has a percent sign."""
    match = re.fullmatch(r"(-?[0-9]*\.?[0-9]+(?:e-[0-9]+)?) *(%?)", str(value).strip())
    if not match:
        return None
    number = float(match[1])
    return int(number) if number.is_integer() else number, bool(match[2])


_LEVEL = scalar(
    _parse_level, "Give a number, such as 5 or 0.5.", type=["number", "string"], pattern="^[0-9.]+ *%?$"
)
_THRESHOLD_KEYS = mapping({"warning": _LEVEL, "failure": _LEVEL, "unit": choice(get_args(Unit))})


def _read_thresholds(source: SourceFile, field: Field, written: object) -> RuleThresholds:
    """Read the levels and their unit, which a percent sign can give too."""
    values = _THRESHOLD_KEYS.read(source, field, written)
    unit = values.get("unit")
    levels = {}
    has_percentage = has_plain_number = False
    for level in LEVELS:
        if not values.get(level):
            continue
        number, is_percent = values[level]
        if is_percent and unit not in (None, "percent"):
            source.report((*field, level), f"is a percentage, but the unit is {unit}. Change one of them.")
            continue
        levels[level] = number
        # Zero is the same in every unit.
        if number:
            has_percentage |= is_percent
            has_plain_number |= not is_percent
    if unit is None and has_percentage and has_plain_number:
        source.report(field, "mixes a percentage with a plain number. Give one `unit` for both.")
    return RuleThresholds(levels, unit or ("percent" if has_percentage else None))


_THRESHOLDS = Shape(_read_thresholds, _THRESHOLD_KEYS.schema)
_DIMENSION = vocabulary(read_dimension, [*DIMENSIONS, None])
_DESCRIPTION = text("A note for readers of this file.")
_CHECK_TYPE = choice((*CHECK_NAMES, *DATAZONE_CHECKS), optional_prefix="dq.")
_RANGE_FIX = "range_check needs `value` and `secondary_value`."

# Both a rule's `check` and its `binding`, which fills in a template, take these keys.
COLUMN_AND_WHERE_KEYS = {
    "column": scalar(
        lambda column: None if isinstance(column, list | dict | bool) else str(column),
        "Give one name, in quotes; a composite key is `columns`.",
        type="string",
        description="The column to check.",
    ),
    "where": text("SQL that keeps the rows to judge."),
}
_CHECK_KEYS = mapping(
    {
        "type": _CHECK_TYPE,
        **COLUMN_AND_WHERE_KEYS,
        "pattern": anything(description="A regular expression; for `format`, a mask or a list of masks."),
        "comparator": choice(["between"]),
        "value": anything(_RANGE_FIX, description="The lower bound of range_check."),
        "secondary_value": anything(_RANGE_FIX, description="The upper bound of range_check."),
        "expression": anything(
            "Give a condition in SQL, such as shipped_at >= ordered_at.",
            type="string",
            description="A condition in SQL that each row must meet.",
        ),
        "sql": anything(
            type="string",
            description="A query on dq_model that gives rows_scanned, failed_rows and metric_value.",
        ),
    },
    required=["type"],
    required_by_type={
        "range_check": ["comparator", "value", "secondary_value"],
        "expression": ["expression"],
    },
    allows_other_keys=True,
)


def _read_check(source: SourceFile, field: Field, written: object) -> tuple[str | None, dict[str, Any]]:
    """Return a check's type and its other keys. dbt's spellings `arguments` and `column_name` work too."""
    read_any_keys = mapping({}, allows_other_keys=True).read
    arguments = read_any_keys(source, field, {"type": written} if isinstance(written, str) else written)
    nested_arguments = read_any_keys(source, (*field, "arguments"), arguments.pop("arguments", None))
    arguments |= nested_arguments | {"type": arguments.get("type")}
    if not arguments.get("column"):
        arguments["column"] = arguments.pop("column_name", None)
    arguments = _CHECK_KEYS.read(source, field, arguments)
    check_type = arguments.pop("type")
    # The check data_type has an argument that is called `type` too, and can take it only under `arguments`.
    if "type" in nested_arguments:
        arguments["type"] = nested_arguments["type"]
    return check_type, arguments


CHECK = Shape(_read_check, _CHECK_KEYS.schema)

_ALIAS_TEXT = scalar(
    lambda alias: alias if re.fullmatch(_ALIAS_PATTERN, alias) else None,
    "Give a name of letters, digits, _ and -.",
    type="string",
    description="The rule's identity, unique in the file.",
    pattern=_ALIAS_PATTERN,
)


def _read_alias(source: SourceFile, field: Field, value: object) -> Any:
    """Read the alias as it was typed, so that one such as `no` or `010` stays text."""
    return _ALIAS_TEXT.read(source, field, None if value is None else source.text_at(field))


_TEMPLATE_NAME = text(
    "A name from `dq rules library`, or NAME@VERSION.", "`dq rules library` lists the names."
)
_RULE = mapping(
    {
        "alias": Shape(_read_alias, _ALIAS_TEXT.schema),
        "name": text("It becomes the test's description."),
        "description": _DESCRIPTION,
        "severity": vocabulary(read_severity, SEVERITIES),
        "dimension": _DIMENSION,
        "thresholds": _THRESHOLDS,
        "check": CHECK,
        "template": with_shorthand(
            mapping({"name": _TEMPLATE_NAME, "version": anything(type="integer")}, required=["name"]),
            expand=lambda name: {"name": name},
            short_schema=_TEMPLATE_NAME.schema,
        ),
        # The other keys that a binding may have depend on its template, so ruleset.py reads it.
        "binding": anything(**mapping(COLUMN_AND_WHERE_KEYS, allows_other_keys=True).schema),
    },
    required=["alias"],
    either=("check", "template"),
)
_TRIGGER = with_shorthand(
    mapping(
        {
            "type": choice(["after_dataset_transaction", "on_schedule", "manual_only"]),
            "expression": text("Five cron fields, such as '0 6 * * *'.", CRON_FIX),
        },
        required=["type"],
        required_by_type={"on_schedule": ["expression"]},
    ),
    expand=lambda trigger: {"type": trigger},
    short_schema={"enum": ["after_dataset_transaction", "manual_only"]},
)
RULESET_FILE = mapping(
    {
        "entity_alias": scalar(
            lambda name: str(name) if isinstance(name, str | int) else None,
            "Name the model, seed or snapshot, or give SOURCE.TABLE.",
            type="string",
            description="A model, seed or snapshot, or SOURCE.TABLE.",
        ),
        "name": text("A title for readers of this file."),
        "description": _DESCRIPTION,
        "version": scalar(
            lambda version: version if isinstance(version, str | int | float) else None,
            "Give a number or a word.",
            type=["number", "string"],
        ),
        "status": choice(["active", "paused", "draft"]),
        "trigger": _TRIGGER,
        "rules": list_of(_RULE, "Start each rule with `- alias:`. For none, give []."),
    },
    required=["entity_alias", "rules"],
)

_TEMPLATE = mapping(
    {
        "name": scalar(
            lambda name: normalize_word(name) if re.fullmatch(r"\w+", normalize_word(name)) else None,
            "Give a name of letters, digits and _.",
        ),
        "version": scalar(
            lambda version: int(version) if re.fullmatch("[1-9][0-9]{0,5}", str(version)) else None,
            "Give a whole number from 1.",
        ),
        "description": _DESCRIPTION,
        "dimension": _DIMENSION,
        "column_types": list_of(choice(COLUMN_TYPES)),
        "parameters": list_of(text("An argument that a binding may set.", "Give an argument's name.")),
        # The rest of a check is read once a binding has completed it.
        "checks": list_of(mapping({"type": _CHECK_TYPE}, required=["type"], allows_other_keys=True)),
        "thresholds": _THRESHOLDS,
    },
    required=["name", "checks"],
)
TEMPLATE_FILE = mapping({"templates": list_of(_TEMPLATE, "Start each template with `- name:`.")})


def json_schema() -> str:
    """Return the JSON Schema of a ruleset, for editors."""
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A dq ruleset"}
    return json.dumps(header | RULESET_FILE.schema, indent=2) + "\n"
