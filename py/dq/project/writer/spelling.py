"""Values as YAML, and text as dbt must read it."""

import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

# dbt renders these, calls what looks like a function, and changes line ends as it does so.
_RENDERED = re.compile(r"\{[{%#]|[#%}]\}|\r|\n\Z|\A\s*(env_var|ref|var|source|doc)\s*\(")
_UNSAFE_IN_JINJA = re.compile(r"""[{}'\\\x00-\x1f]""")
# These are code: the user means dbt to render them. `column_name` is never rendered.
_AS_GIVEN = ("to", "sql", "to_where", "column_name")


def literal(value: Any) -> Any:
    """What dbt renders as exactly this value."""
    if isinstance(value, dict):
        return type(value)((key, literal(each)) for key, each in value.items())
    if isinstance(value, list):
        return [literal(each) for each in value]
    if isinstance(value, str) and _RENDERED.search(value):
        return "{{ '" + _UNSAFE_IN_JINJA.sub(lambda found: f"\\x{ord(found[0]):02x}", value) + "' }}"
    return value


def dbt_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value if name in _AS_GIVEN else literal(value) for name, value in arguments.items()}


class Inline(dict[str, Any]):
    """A mapping that is written on one line, if it is short."""


class Entries(list[Any]):
    """A list that is written as a block."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        quoted = not text.isprintable() or "'" in text
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if quoted else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(Inline, _Dumper.represent_dict)
_Dumper.add_representer(Entries, _Dumper.represent_list)


def flow(value: Any) -> str:
    """On one line."""
    settings: dict[str, Any] = {"width": sys.maxsize, "allow_unicode": True, "sort_keys": False}
    return str(yaml.dump([value], Dumper=_Dumper, default_flow_style=True, **settings)).strip()[1:-1]


class Layout(NamedTuple):
    """How far a file indents a mapping, and a list, under its key."""

    maps: int = 2
    lists: int = 2

    def lines(self, value: dict[str, Any] | list[Any], column: int) -> Iterator[str]:
        margin = " " * column
        if isinstance(value, list):
            for item in value:
                first, *rest = self.lines(item, column + 2) if isinstance(item, dict) else [flow(item)]
                yield from (f"{margin}- {first.lstrip()}", *rest)
            return
        for key, each in value.items():
            if isinstance(each, Inline):
                is_block = len(flow(each)) > 80
            else:
                is_block = bool(each) and isinstance(each, dict | Entries)
            if is_block:
                yield f"{margin}{flow(key)}:"
                yield from self.lines(each, column + (self.maps if isinstance(each, dict) else self.lists))
            else:
                yield f"{margin}{flow(key)}: {flow(each)}"
