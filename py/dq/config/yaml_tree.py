"""A YAML text as a tree that knows where each part stands, and which parts an alias shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import yaml


@dataclass(eq=False)
class YamlNode:
    kind: Literal["map", "list", "scalar", "alias"]
    start: int
    end: int
    # From 1.
    line: int
    # Of a block's keys or dashes.
    column: int
    text: str = ""
    is_null: bool = False
    is_flow: bool = False
    # It has an anchor that is used, so a change to it would show elsewhere too.
    is_shared: bool = False
    # A map's are its keys and values in turn. An alias has one: what it stands for.
    children: list["YamlNode"] = field(default_factory=list)

    @property
    def resolved(self) -> "YamlNode":
        return self.children[0] if self.kind == "alias" else self

    @property
    def items(self) -> list["YamlNode"]:
        return self.resolved.children if self.resolved.kind == "list" else []

    @cached_property
    def pairs(self) -> dict[str, tuple["YamlNode", "YamlNode"]]:
        """A map's own keys and values."""
        parts = self.children if self.kind == "map" else []
        return {key.text: (key, value) for key, value in zip(parts[::2], parts[1::2], strict=True)}

    def get(self, key: str) -> "YamlNode | None":
        """Through aliases and merges."""
        pairs = self.resolved.pairs
        if key in pairs:
            return pairs[key][1]
        merged = pairs["<<"][1] if "<<" in pairs else None
        return (
            next(filter(None, (each.get(key) for each in merged.items or [merged])), None) if merged else None
        )

    def text_of(self, key: str) -> str | None:
        value = self.get(key)
        return value.resolved.text if value else None

    def walk(self) -> Iterator["YamlNode"]:
        yield self
        for child in self.children if self.kind != "alias" else ():
            yield from child.walk()

    def nearest(self, path: Sequence[str | int]) -> tuple["YamlNode", int]:
        """The deepest part of the path that is there, and the line of its key."""
        node, line = self, self.line
        for step in path:
            if isinstance(step, int) and step < len(node.items):
                node = node.items[step]
                line = node.line
            elif step in node.resolved.pairs:
                key, node = node.resolved.pairs[str(step)]
                line = key.line
        return node.resolved, line


def parse_tree(text: str | bytes) -> YamlNode | None:
    """`text` must be valid YAML. None if it holds nothing. Of bytes, only the lines and values hold."""
    anchors: dict[str, YamlNode] = {}
    open_ = [YamlNode("list", 0, 0, 0, 0)]
    event: Any
    for event in yaml.parse(text, yaml.SafeLoader):
        start, end = event.start_mark, event.end_mark
        if isinstance(event, yaml.CollectionEndEvent):
            done = open_.pop()
            done.end = end.index if done.is_flow else done.children[-1].end
            if done.kind == "map" and not done.is_flow:
                done.column = done.children[0].column
        elif isinstance(event, yaml.NodeEvent):
            node = YamlNode("scalar", start.index, end.index, start.line + 1, start.column)
            open_[-1].children.append(node)
            if isinstance(event, yaml.AliasEvent):
                node.kind, node.children = "alias", [anchors[str(event.anchor)]]
                node.resolved.is_shared = True
                continue
            if event.anchor:
                anchors[event.anchor] = node
            if isinstance(event, yaml.ScalarEvent):
                node.text = event.value
                node.is_null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
                if event.style in ("|", ">") and isinstance(text, str):
                    # A block ends after the empty lines below it, which are its own only with `+`.
                    body = text[node.start : node.end]
                    keeps = "+" in body.split()[0]
                    node.end = node.start + len(body.removesuffix("\n") if keeps else body.rstrip("\r\n"))
            elif isinstance(event, yaml.CollectionStartEvent):
                node.kind = "map" if isinstance(event, yaml.MappingStartEvent) else "list"
                node.is_flow = bool(event.flow_style)
                # The event of a list that is not indented ends after its first dash, not before.
                node.column = end.column - (text[end.index : end.index + 1] != "-")
                open_.append(node)
    return next(iter(open_[0].children), None)
