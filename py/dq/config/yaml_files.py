"""The YAML reader that all of dq uses.

`parse_tree` turns a text into nodes that know their positions, and `mapping_of` turns those into Python
values. Callers that need only the values use `read_mapping`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

import yaml
from msgspec import Struct

from dq.model.errors import DqError

# The limit of `read_small_file`, which is for settings files. dbt's schema files may be larger.
MAX_BYTES = 1_000_000
# The most characters that a file may have with its aliases written out. A small file can expand hugely.
MAX_EXPANDED_SIZE = 10_000_000
MAX_DEPTH = 200

_NULLS = ("", "~", "null", "Null", "NULL")
_PYYAML_NODE_TYPES: dict[str, Any] = {
    "scalar": yaml.ScalarNode,
    "list": yaml.SequenceNode,
    "map": yaml.MappingNode,
}


class YamlError(DqError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")
        self.line, self.problem = line, problem


class YamlNode(Struct, eq=False):
    """A part of a YAML text, with its position. Unlike in PyYAML's own tree, an alias is a node too."""

    kind: Literal["map", "list", "scalar", "alias"]
    # Indexes into the text.
    start: int
    end: int
    # The first line is 1.
    line: int
    # For a map or a list without brackets, the column of its keys or dashes. The first column is 0.
    column: int
    text: str = ""
    # An explicit tag, such as that of `!!str 1`.
    tag: str | None = None
    # True for a scalar without quotes, whose type follows from its text.
    is_plain: bool = False
    # True for a map or a list that is written in brackets.
    is_flow: bool = False
    # True if an alias refers to this node, so that a change to it would show elsewhere too.
    is_shared: bool = False
    # A list's items, a map's keys and values in turn, or the one node that an alias refers to.
    children: Sequence["YamlNode"] = ()
    # A map's key and value nodes by the key's text, without those that it merges in with `<<`.
    pairs: Mapping[str, tuple["YamlNode", "YamlNode"]] = MappingProxyType({})

    @property
    def is_null(self) -> bool:
        return self.is_plain and self.text in _NULLS

    @property
    def resolved(self) -> "YamlNode":
        """The node that an alias refers to. Any other node resolves to itself."""
        return self.children[0] if self.kind == "alias" else self

    @property
    def items(self) -> Sequence["YamlNode"]:
        """The items of a list. Any other node has none."""
        return self.resolved.children if self.resolved.kind == "list" else ()

    def get(self, key: str) -> "YamlNode | None":
        """Return a map's value for the key, following aliases and `<<` merges."""
        maps = [self]
        while maps:
            pairs = maps.pop().resolved.pairs
            if key in pairs:
                return pairs[key][1]
            if "<<" in pairs:
                merged = pairs["<<"][1]
                maps += reversed(merged.items or [merged])
        return None

    def text_of(self, key: str) -> str | None:
        value = self.get(key)
        return value.resolved.text if value else None

    def items_of(self, key: str) -> Sequence["YamlNode"]:
        value = self.get(key)
        return value.items if value else ()

    def walk(self) -> Iterator["YamlNode"]:
        """Yield this node and all below it, without following aliases."""
        yield self
        if self.kind != "alias":
            for child in self.children:
                yield from child.walk()


def read_small_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DqError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise DqError(f"{path} is over 1 MB, the limit for a settings file. Check that it is the right file.")
    return content


def read_mapping(path: Path, *, unique_keys: bool = False) -> dict[Any, Any]:
    return parse_mapping(read_small_file(path), path, unique_keys=unique_keys)


def parse_mapping(content: bytes | str, path: Path, *, unique_keys: bool = False) -> dict[Any, Any]:
    return mapping_of(parse_tree(content, path), path, unique_keys=unique_keys)


def parse_tree(content: bytes | str, path: Path) -> YamlNode | None:
    """Return the root node, or None for an empty document. `path` names the content in errors.

    The nodes' indexes and columns are exact only for a `str` without a byte-order mark.
    """
    # libyaml is several times faster. Python's parser words errors better, and also accepts `{key:}`.
    if yaml.__with_libyaml__:
        with suppress(yaml.YAMLError):
            return _build_tree(yaml.parse(content, yaml.CSafeLoader), content, path)
    try:
        return _build_tree(yaml.parse(content, yaml.SafeLoader), content, path)
    except yaml.MarkedYAMLError as error:
        fix = "Correct that line; a tab or a no-break space is a common cause."
        raise _invalid(path, _line_of(error), error.problem, fix) from error
    except yaml.YAMLError as error:
        raise DqError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def mapping_of(root: YamlNode | None, path: Path, *, unique_keys: bool = False) -> dict[Any, Any]:
    """Return a document's values, which must be a mapping.

    By default they are read as dbt reads them. `unique_keys` is for dq's own formats: it refuses a
    repeated key, and keeps 010 and 1:30 as text, which PyYAML would read as 8 and 90.
    """
    values = value_of(root, path, unique_keys=unique_keys) if root else None
    if values is not None and not isinstance(values, dict):
        raise DqError(f"{path} must hold `key: value` lines at its top level. Correct it, or remove it.")
    return values or {}


def value_of(root: YamlNode, path: Path, *, unique_keys: bool = False) -> Any:
    """Return the Python value of any node. See `mapping_of` for `unique_keys`."""
    # Convert our nodes to PyYAML's, so that PyYAML does the work of applying tags and merges.
    loader = yaml.SafeLoader("")
    converted: dict[YamlNode, yaml.Node] = {}

    def convert(node: YamlNode) -> yaml.Node:
        node = node.resolved
        if node in converted:
            return converted[node]
        node_type = _PYYAML_NODE_TYPES[node.kind]
        tag = node.tag
        if tag in (None, "!"):
            tag = loader.resolve(node_type, node.text, (node.is_plain, False))  # type: ignore[no-untyped-call]
        if unique_keys and tag == "tag:yaml.org,2002:int" and re.match(r"[-+]?0.|.*:", node.text):
            tag = loader.DEFAULT_SCALAR_TAG
        content: Any = node.text if node.kind == "scalar" else [convert(child) for child in node.children]
        if node.kind == "map":
            content = list(zip(content[::2], content[1::2], strict=True))
            if unique_keys:
                _refuse_repeated_keys(node, path)
        position = yaml.Mark("", node.start, node.line - 1, node.column, None, 0)
        converted[node] = node_type(tag, content, position)
        return converted[node]

    try:
        return loader.construct_document(convert(root))
    except yaml.MarkedYAMLError as error:
        raise _invalid(path, _line_of(error), error.problem) from error
    except (ValueError, RecursionError) as error:
        raise DqError(f"{path} is not valid YAML: {error}. Correct it.") from error


def _line_of(error: yaml.MarkedYAMLError) -> int:
    return error.problem_mark.line + 1 if error.problem_mark else 1


def _invalid(path: Path, line: int, problem: str | None, fix: str = "Correct that line.") -> YamlError:
    return YamlError(path, line, f"not valid YAML: {problem}. {fix}")


def _refuse_repeated_keys(mapping: YamlNode, path: Path) -> None:
    seen = set()
    for key in mapping.children[::2]:
        if key.resolved.text in seen:
            raise _invalid(path, key.line, f"the key '{key.resolved.text}' is given twice", "Keep one.")
        seen.add(key.resolved.text)


def _build_tree(events: Iterator[Any], content: bytes | str, path: Path) -> YamlNode | None:
    """Assemble the parser's events into nodes, and enforce the limits on depth and size."""
    documents: list[YamlNode] = []
    # The list that new nodes join: the children of the innermost map or list that is still open.
    siblings = documents
    # A stack of the open maps and lists, each with the values of `siblings` and `size` from when it opened.
    parents: list[tuple[YamlNode, list[YamlNode], int]] = []
    anchors: dict[str, YamlNode] = {}
    # Sizes count characters, with the aliases written out. A map or list has none until it is closed.
    sizes: dict[YamlNode, int] = {}
    size = 0
    for event in events:
        start, end = event.start_mark, event.end_mark
        if isinstance(event, yaml.CollectionEndEvent):
            node, siblings, size_before = parents.pop()
            sizes[node] = size - size_before
            _close(node, end.index)
        elif isinstance(event, yaml.NodeEvent):
            node = YamlNode("scalar", start.index, end.index, start.line + 1, start.column)
            siblings.append(node)
            # Every node counts for a few characters, so that empty ones add up too.
            size += 4
            if isinstance(event, yaml.AliasEvent):
                target = anchors.get(str(event.anchor))
                if target is None:
                    raise _invalid(path, node.line, f"the alias *{event.anchor} has no anchor before it")
                node.kind, node.children = "alias", (target,)
                target.is_shared = True
                is_open = target.kind != "scalar" and target not in sizes
                size += sizes.get(target, len(target.text))
                if is_open or size > MAX_EXPANDED_SIZE:
                    problem = "refer to themselves" if is_open else "make it larger than 10 MB"
                    raise YamlError(path, node.line, f"its aliases {problem}. Write it with fewer of them.")
                continue
            if event.anchor:
                anchors[event.anchor] = node
            if isinstance(event, yaml.ScalarEvent):
                node.text, node.tag, node.is_plain = event.value, event.tag, not event.style
                size += len(node.text)
                if event.style in ("|", ">") and isinstance(content, str):
                    node.end = node.start + len(_trim_block(content[node.start : node.end]))
            elif isinstance(event, yaml.CollectionStartEvent):
                node.kind = "map" if isinstance(event, yaml.MappingStartEvent) else "list"
                node.tag, node.is_flow = event.tag, bool(event.flow_style)
                # The event of a list that is not indented ends after its first dash, not before it.
                ends_before_dash = content[end.index : end.index + 1] == "-"
                node.column = end.column if ends_before_dash else end.column - 1
                parents.append((node, siblings, size))
                node.children = siblings = []
                if len(parents) > MAX_DEPTH:
                    raise _invalid(path, node.line, f"it is nested more than {MAX_DEPTH} levels deep")
    if len(documents) > 1:
        raise _invalid(path, documents[1].line, "a second document starts here", "Remove its `---`.")
    return documents[0] if documents else None


def _close(node: YamlNode, end: int) -> None:
    """Set the fields of a map or a list that depend on its children, once all of those are parsed."""
    # The parser ends a block after the comments and empty lines that follow it.
    node.end = end if node.is_flow else node.children[-1].end
    if node.kind == "map":
        keys, values = node.children[::2], node.children[1::2]
        node.pairs = {key.text: (key, value) for key, value in zip(keys, values, strict=True)}
        if not node.is_flow:
            node.column = keys[0].column


def _trim_block(block: str) -> str:
    """Cut the empty lines from the end of a `|` or `>` scalar, unless a `+` makes them part of its value."""
    keeps_empty_lines = "+" in block.split()[0]
    return block.removesuffix("\n") if keeps_empty_lines else block.rstrip("\r\n")
