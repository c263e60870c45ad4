"""Formats values as YAML, and escapes text so that dbt's Jinja leaves it unchanged."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from dq.dbt.compat.code_renderer import CHANGED_BY_RENDERING

_UNSAFE_IN_JINJA = re.compile(r"""[{}'\\\x00-\x1f]""")
# The first three are code, which the user means dbt to render. dbt never renders `column_name`.
_UNESCAPED_ARGUMENTS = ("to", "sql", "to_where", "column_name")
_MAX_INLINE_WIDTH = 80


def literal(value: Any) -> Any:
    """Escape the texts in a value, so that dbt renders the result as exactly that value."""
    return _map_texts(value, _escape)


def escape_jinja_again(value: Any) -> Any:
    """Escape the Jinja in a value once more, for the places that dbt renders twice."""
    return _map_texts(value, lambda text: _escape(text) if "{" in text else text)


def dbt_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Escape a check's arguments for dbt, except those that are code."""
    return {
        name: value if name in _UNESCAPED_ARGUMENTS else literal(value) for name, value in arguments.items()
    }


def _escape(text: str) -> str:
    """Wrap a text that rendering would change in a Jinja string literal: {{ '...' }}."""
    if not CHANGED_BY_RENDERING.search(text):
        return text
    return "{{ '" + _UNSAFE_IN_JINJA.sub(lambda match: f"\\x{ord(match[0]):02x}", text) + "' }}"


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return type(value)((key, _map_texts(child, change)) for key, child in value.items())
    if isinstance(value, list):
        return [_map_texts(child, change) for child in value]
    return change(value) if isinstance(value, str) else value


class InlineMap(dict[str, Any]):
    """A mapping that is written on one line, if it is short."""


class BlockList(list[Any]):
    """A list that is written with a dash for each item. Other lists are written on one line."""


class DoubleQuoted(str):
    """A text that is written in double quotes."""


class Commented(str):
    """A text that is followed by a comment where it is a value in a block."""

    comment: str

    @classmethod
    def of(cls, text: str, comment: str) -> "Commented":
        commented = cls(text)
        commented.comment = comment
        return commented


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_quoted = isinstance(text, DoubleQuoted) or not text.isprintable() or "'" in text
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if is_quoted else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(DoubleQuoted, _Dumper.represent_text)
_Dumper.add_representer(Commented, _Dumper.represent_text)
_Dumper.add_representer(InlineMap, _Dumper.represent_dict)
_Dumper.add_representer(BlockList, _Dumper.represent_list)


def flow(value: Any) -> str:
    """Return the value as one line of YAML, in flow style."""
    # Dumping it inside a list keeps PyYAML from ending a bare scalar with `...`.
    as_list = yaml.dump(
        [value],
        Dumper=_Dumper,
        default_flow_style=True,
        width=sys.maxsize,
        allow_unicode=True,
        sort_keys=False,
    )
    return str(as_list).strip()[1:-1]


class Indentation(NamedTuple):
    """How far a file indents a mapping, and a list, under its key."""

    maps: int
    lists: int

    def under_key(self, value: dict[str, Any] | list[Any]) -> int:
        return self.maps if isinstance(value, dict) else self.lists

    def lines(self, value: dict[str, Any] | list[Any], column: int) -> Iterator[str]:
        """Yield the lines of the value as a block that starts at the column."""
        margin = " " * column
        if isinstance(value, list):
            for child in value:
                child_lines = self.lines(child, column + 2) if isinstance(child, dict) else [flow(child)]
                first_line, *other_lines = child_lines
                yield f"{margin}- {first_line.lstrip()}"
                yield from other_lines
            return
        for key, child in value.items():
            if isinstance(child, InlineMap):
                is_block = len(flow(child)) > _MAX_INLINE_WIDTH
            else:
                is_block = bool(child) and isinstance(child, dict | BlockList)
            if is_block:
                yield f"{margin}{flow(key)}:"
                yield from self.lines(child, column + self.under_key(child))
            else:
                comment = f"  # {child.comment}" if isinstance(child, Commented) else ""
                yield f"{margin}{flow(key)}: {flow(child)}{comment}"
