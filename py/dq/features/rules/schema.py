"""The formats of rulesets and templates. Both their validation and the JSON Schema come from here.

Each format is a Shape, built from the parts in shapes.py. What depends on a check's type or on a template is
validated in checks.py and ruleset.py, and what depends on the project in validation.py.
"""

import json
import re
from typing import Any, NamedTuple, get_args

from dq.config.vocabulary import read_dimension, read_flag, read_severity
from dq.features.rules.comparisons import Comparison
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
    comparison: Comparison | None = None
    # What a number of the file is multiplied by to be in `unit`: 24 if the file gives days.
    scale: float = 1
    has_problem: bool = False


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
_HOURS_BY_UNIT = {"seconds": 1 / 3600, "minutes": 1 / 60, "days": 24}
_UNIT_SYNONYMS = {"percentage": "percent", "%": "percent", "rows": "count"}
_COMPARATOR_SPELLINGS = {
    "between": "",
    "not_between": "",
    "gt": "> greater_than",
    "gte": ">= ge greater_than_or_equal greater_than_or_equal_to greater_or_equal",
    "lt": "< less_than",
    "lte": "<= le less_than_or_equal less_than_or_equal_to less_or_equal",
    "eq": "= == equal equals equal_to",
    "neq": "!= <> ne not_equal not_equals not_equal_to",
}
_TWO_SIDED_COMPARATORS = ("between", "not_between")


def _compared_value(description: str) -> Shape:
    return scalar(
        lambda value: None if isinstance(value, list | dict | bool) else value,
        "Give a number or a date.",
        type=["number", "string"],
        description=description,
    )


_COMPARISON_KEYS = {
    "comparator": choice(
        list(_COMPARATOR_SPELLINGS),
        synonyms={word: name for name, words in _COMPARATOR_SPELLINGS.items() for word in words.split()},
    ),
    "value": _compared_value("What the comparator compares with; for `between`, the lower bound."),
    "secondary_value": _compared_value("The upper bound of `between`."),
}
_COMPARISON_SCHEMA = {
    "if": {"properties": {"comparator": {"enum": _TWO_SIDED_COMPARATORS}}, "required": ["comparator"]},
    "then": {"required": ["value", "secondary_value"]},
}


def take_comparison(source: SourceFile, field: Field, values: dict[str, Any]) -> Comparison | None:
    """Remove a comparison's keys from the values. Return None if there are none, or they have a problem."""
    written = {key: values.pop(key) for key in _COMPARISON_KEYS if key in values}
    if not written or None in written.values():
        return None
    comparison = Comparison(field, *map(written.get, _COMPARISON_KEYS))
    is_two_sided = comparison.comparator in _TWO_SIDED_COMPARATORS
    if is_two_sided and len(written) < len(_COMPARISON_KEYS):
        missing_key = "secondary_value" if "value" in written else "value"
        problem = missing_key, f"is missing. {comparison.comparator} needs `value` and `secondary_value`."
    elif "secondary_value" in written and not is_two_sided:
        problem = "secondary_value", "is for `comparator: between`. Give that, or remove it."
    elif "value" not in written and values.keys().isdisjoint(LEVELS):
        problem = "value", f"is missing. Give what {comparison.comparator} compares with."
    else:
        return comparison
    source.report((*field, problem[0]), problem[1])
    return None


_THRESHOLD_KEYS = mapping(
    {
        "warning": _LEVEL,
        "failure": _LEVEL,
        "unit": choice([*get_args(Unit), *_HOURS_BY_UNIT], synonyms=_UNIT_SYNONYMS),
        **_COMPARISON_KEYS,
    }
)


def _read_thresholds(source: SourceFile, field: Field, written: object) -> RuleThresholds:
    """Read the levels, any comparison, and their unit, which a percent sign can give too."""
    problem_count = len(source.problems)
    values = _THRESHOLD_KEYS.read(source, field, written)
    unit = values.get("unit")
    for key in ("value", "secondary_value"):
        number, is_percent = _parse_level(values.get(key)) or (None, False)
        if is_percent and unit in (None, "percent"):
            values[key], unit = number, "percent"
    comparison = take_comparison(source, field, values)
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
    return RuleThresholds(
        levels=levels,
        unit="hours" if unit in _HOURS_BY_UNIT else unit or ("percent" if has_percentage else None),
        comparison=comparison,
        scale=_HOURS_BY_UNIT.get(str(unit), 1),
        has_problem=len(source.problems) > problem_count,
    )


_THRESHOLDS = Shape(_read_thresholds, _THRESHOLD_KEYS.schema | _COMPARISON_SCHEMA)
_DIMENSION = vocabulary(read_dimension, [*DIMENSIONS, None])
_DESCRIPTION = text("A note for readers of this file.")
_CHECK_TYPE = choice((*CHECK_NAMES, *DATAZONE_CHECKS), optional_prefix="dq.")
_STATUS = choice(["active", "paused", "draft"])
_PAUSE_HINTS = dict.fromkeys(("enabled", "active", "paused"), "Give `status: paused` or `status: active`.")
_FLAG = vocabulary(read_flag, [True, False])


def _parse_owner(owner: object) -> str | list[str] | None:
    """Return one name, or a list of them. As in dbt's groups, an owner may have a `name` or an `email`."""
    if isinstance(owner, dict):
        return _parse_owner(owner.get("name") or owner.get("email"))
    if isinstance(owner, list):
        names = [name for name in map(_parse_owner, owner) if isinstance(name, str)]
        return names if names and len(names) == len(owner) else None
    return None if owner is None or isinstance(owner, bool) else str(owner).strip() or None


_OWNER = scalar(
    _parse_owner,
    "Give a name, or a list of names.",
    type=["string", "array", "object"],
    description="Who answers for it. A rule's owner replaces the ruleset's, and that the table's.",
)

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
        "data_type": text("The type that each value must fit, such as integer, for the check data_type."),
        **_COMPARISON_KEYS,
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
    required_by_type={"expression": ["expression"]},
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
    # The argument `type` of the check data_type would collide with the check's own, so it has another key.
    if "type" in nested_arguments:
        arguments["type"] = nested_arguments["type"]
    elif check_type == "data_type":
        arguments["type"] = arguments.pop("data_type", None)
        if arguments["type"] is None:
            source.report((*field, "data_type"), "is missing. Give the type to fit, such as integer or date.")
    return check_type, arguments


CHECK = Shape(_read_check, _CHECK_KEYS.schema | _COMPARISON_SCHEMA)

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
        "owner": _OWNER,
        "status": _STATUS,
        "scored": _FLAG,
        "thresholds": _THRESHOLDS,
        "check": CHECK,
        "template": with_shorthand(
            mapping(
                {
                    "id": _TEMPLATE_NAME,
                    "name": _TEMPLATE_NAME,
                    "version": anything(type=["integer", "string"]),
                },
                either=("id", "name"),
            ),
            expand=lambda name: {"name": name},
            short_schema=_TEMPLATE_NAME.schema,
        ),
        # The other keys that a binding may have depend on its template, so ruleset.py reads it.
        "binding": anything(**mapping(COLUMN_AND_WHERE_KEYS, allows_other_keys=True).schema),
    },
    required=["alias"],
    either=("check", "template"),
    hints=_PAUSE_HINTS | {"trigger": "A trigger is for the whole ruleset. Put it beside `rules`."},
)
_TRIGGER = with_shorthand(
    mapping(
        {
            "type": choice(["after_dataset_transaction", "on_schedule", "manual_only"]),
            "expression": text("Five cron fields, such as '0 6 * * *'.", CRON_FIX),
        },
        required=["type"],
        required_by_type={"on_schedule": ["expression"]},
        hints={
            "timezone": "dq schedules nothing, so set the time zone in your scheduler.",
            "cron": "Give the cron fields as `expression`.",
        },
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
        "entity_id": text("In place of entity_alias: dbt's unique_id, such as model.shop.orders."),
        "entity_type": choice(["dataset"], synonyms={"table": "dataset", "view": "dataset"}),
        "name": text("A title for readers of this file."),
        "description": _DESCRIPTION,
        "version": scalar(
            lambda version: version if isinstance(version, str | int | float) else None,
            "Give a number or a word.",
            type=["number", "string"],
        ),
        "owner": _OWNER,
        "status": _STATUS,
        "trigger": _TRIGGER,
        "rules": list_of(_RULE, "Start each rule with `- alias:`. For none, give []."),
    },
    required=["rules"],
    either=("entity_alias", "entity_id"),
    allows_both=True,
    hints=_PAUSE_HINTS,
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
