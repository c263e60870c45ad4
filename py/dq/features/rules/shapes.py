"""Building blocks for schema.py. Each makes a Shape, which validates a value and has its JSON Schema."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from dq.features.rules.source import Field, SourceFile
from dq.model.errors import DqError, closest_match
from dq.model.words import shorten


class Shape(NamedTuple):
    """What a YAML value may be. `schema` allows only the standard spelling, while `read` accepts variants."""

    # Returns the value in its normal form. It reports a bad or missing value, and then returns None.
    read: Callable[[SourceFile, Field, Any], Any]
    schema: dict[str, Any]
    # True if an explicit null means something. Otherwise a key that is left empty counts as absent.
    is_nullable: bool = False


def normalize_word(value: object) -> str:
    return str(value).strip().lower().replace("-", "_").replace(" ", "_")


def _describe_value(value: object) -> str:
    """Return the start of a problem's message, such as "is missing." or "is 5."."""
    return f"is {'missing' if value is None else shorten(repr(value), 40)}."


def scalar(convert: Callable[[Any], Any], fix: str, **schema: Any) -> Shape:
    """A value that `convert` puts into its normal form. If that returns None, the user is told the `fix`."""

    def read(source: SourceFile, field: Field, value: object) -> Any:
        converted = None if value is None else convert(value)
        if converted is None:
            source.report(field, f"{_describe_value(value)} {fix}")
        return converted

    return Shape(read, schema)


def anything(fix: str = "", **schema: Any) -> Shape:
    """A value that dq takes as it is. The `fix` is shown if it is required and missing."""
    return scalar(lambda value: value, fix, **schema)


def text(description: str, fix: str = "") -> Shape:
    return scalar(str, fix, type="string", description=description)


def choice(choices: Sequence[str], optional_prefix: str = "", synonyms: Mapping[str, str] = {}) -> Shape:
    """One of the `choices`, or a synonym. Letter case is ignored, and `-` or a space may stand for `_`."""

    def read(source: SourceFile, field: Field, value: object) -> str | None:
        word = normalize_word(value).removeprefix(optional_prefix)
        word = synonyms.get(word, word)
        if word in choices:
            return word
        guess = None if value is None else closest_match(word[:80], choices, cutoff=0.6)
        hint = f"Did you mean '{guess}'?" if guess else f"Give one of: {', '.join(choices)}."
        source.report(field, f"{_describe_value(value)} {hint}")
        return None

    return Shape(read, {"enum": [*choices, *synonyms]})


def vocabulary(reader: Callable[[object, str], object], choices: Sequence[object]) -> Shape:
    """A dimension, severity or flag. The `reader`, from dq/config/vocabulary.py, also reads `meta`."""

    def read(source: SourceFile, field: Field, value: object) -> object:
        try:
            return None if value is None else reader(value, "")
        except DqError as error:
            source.report(field, str(error).strip())
            return None

    return Shape(read, {"enum": choices}, is_nullable=None in choices)


def list_of(item_shape: Shape, fix: str | None = None) -> Shape:
    """A list. Any other value is a problem if a `fix` is given, and otherwise counts as a one-item list."""

    def read(source: SourceFile, field: Field, values: Any) -> list[Any]:
        if not isinstance(values, list):
            if fix:
                source.report(field, f"must be a list. {fix}")
            values = [] if fix else [values]
        return [item_shape.read(source, (*field, index), value) for index, value in enumerate(values)]

    return Shape(read, {"type": "array", "items": item_shape.schema})


def mapping(
    shapes: Mapping[str, Shape],
    *,
    required: Sequence[str] = (),
    required_by_type: Mapping[str, Sequence[str]] = {},
    either: tuple[str, str] | None = None,
    allows_both: bool = False,
    allows_other_keys: bool = False,
    hints: Mapping[str, str] = {},
) -> Shape:
    """A mapping with the keys of `shapes`. A value that has a problem reads as None.

    `required_by_type` gives the further keys that are required with a value of the key `type`.
    Of the two keys in `either`, exactly one must be there, or with `allows_both` at least one.
    `hints` says what to do instead of a key that users may expect, but that dq cannot honour.
    """

    def read(source: SourceFile, field: Field, written: object) -> dict[str, Any]:
        if not isinstance(written, dict):
            if written is not None:
                source.report(field, f"{_describe_value(written)} Give `key: value` lines.")
            written = {}
        values = {}
        for key, value in written.items():
            shape = shapes.get(key, anything() if allows_other_keys else None)
            if shape is None:
                guess = closest_match(str(key).lower(), shapes, cutoff=0.5)
                hint = f"Did you mean '{guess}'?" if guess else f"The keys are {', '.join(shapes)}."
                source.report((*field, str(key)), f"is not a key here. {hints.get(key, hint)}")
            elif value is not None or shape.is_nullable:
                values[str(key)] = shape.read(source, (*field, str(key)), value)
        for key in (*required, *required_by_type.get(str(values.get("type")), ())):
            if key not in values:
                values[key] = shapes[key].read(source, (*field, key), None)
        if either and not allows_both and all(key in values for key in either):
            source.report((*field, either[1]), f"cannot stand beside `{either[0]}`. Give one of them.")
        elif either and not any(key in values for key in either):
            source.report(field, f"has no `{either[0]}` and no `{either[1]}`. Give one of them.")
        return values

    schema = {
        "type": "object",
        "properties": {key: shape.schema for key, shape in shapes.items()},
        "required": required,
        "additionalProperties": allows_other_keys,
    }
    if required_by_type:
        schema["allOf"] = [
            {"if": {"properties": {"type": {"const": type_name}}}, "then": {"required": keys}}
            for type_name, keys in required_by_type.items()
        ]
    if either:
        schema["anyOf" if allows_both else "oneOf"] = [{"required": [key]} for key in either]
    return Shape(read, schema)


def with_shorthand(shape: Shape, expand: Callable[[object], object], short_schema: dict[str, Any]) -> Shape:
    """A mapping that may also be written as one scalar, which `expand` turns into the mapping."""

    def read(source: SourceFile, field: Field, value: object) -> Any:
        return shape.read(source, field, value if isinstance(value, dict | list) else expand(value))

    return Shape(read, {"oneOf": [short_schema, shape.schema]})
