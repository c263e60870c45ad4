"""Edits to one YAML text. They are collected against its tree, and made all at once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from dq.config.yaml_tree import YamlNode, parse_tree
from dq.project.writer.spelling import Entries, Layout, flow, literal

# A new key goes before those that follow it here.
_ORDER = ("name", "description", "meta", "config", "data_tests", "tests", "columns", "versions", "tables")
_COMMA = re.compile(r"(?:\s|#.*\n)*(,(?: (?!#))?)")


class ItemKey(NamedTuple):
    """The item of a list that has this value under this key."""

    value: str
    key: str = "name"


Path = Sequence[str | ItemKey]
_Edit = tuple[int, int, str]


class Editor:
    def __init__(self, text: str) -> None:
        self.original = text
        self._newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self.root = parse_tree(text) or YamlNode("scalar", len(text), len(text), 1, 0, is_null=True)
        blocks = [each for each in self.root.walk() if each.kind == "map" and not each.is_flow]
        indents = {
            value.kind: value.column - key.column
            for block in reversed(blocks)
            for key, value in block.pairs.values()
            if value.kind in ("map", "list") and not value.is_flow
        }
        self._layout = Layout(indents.get("map") or 2, indents.get("list", 2))
        self.keys = {key for each in self.root.walk() for key in each.pairs}
        self._added: dict[YamlNode, Any] = {}
        self._new_entries: dict[tuple[int, ItemKey], dict[str, Any]] = {}
        self._removed: set[YamlNode] = set()
        self._replaced: dict[YamlNode, Any] = {}
        self._entries: dict[tuple[YamlNode, str], dict[str, YamlNode]] = {}

    def _step(self, node: YamlNode, step: str | ItemKey) -> YamlNode | None:
        if isinstance(step, str):
            return node.get(step)
        if (node, step.key) not in self._entries:
            self._entries[node, step.key] = {
                (each.text_of(step.key) or "").strip('"`'): each for each in reversed(node.items)
            }
        entries = self._entries[node, step.key]
        return entries.get(step.value) or entries.get(literal(step.value))

    def find(self, path: Path) -> YamlNode | None:
        node: YamlNode | None = self.root
        for step in path:
            node = node and self._step(node, step)
        return node

    def cost(self, path: Path) -> int | None:
        """Of adding there: 0 for new lines only, 1 if a line changes, None if it would show elsewhere."""
        node = self.root
        for step in (*path, None):
            if node.is_shared or node.kind == "alias" or (node.kind == "scalar" and not node.is_null):
                return None
            child = None if step is None else self._step(node, step)
            if child is None:
                break
            if isinstance(step, str) and step not in node.pairs:
                # A key of its own would hide the one that it merges in.
                return None
            node = child
        return int(node.is_flow or (node.is_null and node.end > node.start))

    def _container(self, path: Path, empty: Any) -> Any:
        """What is to be added at the path, which is made as far as it is missing."""
        node, rest = self.root, list(path)
        while rest and (child := self._step(node, rest[0])):
            node, rest = child, rest[1:]

        def new(steps: Sequence[str | ItemKey]) -> Any:
            return empty if not steps else Entries() if isinstance(steps[0], ItemKey) else {}

        found = self._added.setdefault(node, new(rest))
        for index, step in enumerate(rest, 1):
            if isinstance(step, str):
                found = found.setdefault(step, new(rest[index:]))
                continue
            if (id(found), step) not in self._new_entries:
                found.append({step.key: literal(step.value)})
                self._new_entries[id(found), step] = found[-1]
            found = self._new_entries[id(found), step]
        return found

    def append(self, path: Path, item: Any) -> None:
        self._container(path, Entries()).append(item)

    def put(self, path: Path, key: str, value: Any) -> None:
        holder = self.find(path)
        if holder and key in holder.pairs:
            self._replaced[holder.pairs[key][1]] = value
        else:
            self._container(path, {})[key] = value

    def remove(self, item: YamlNode) -> None:
        self._removed.add(item)

    def replace(self, item: YamlNode, value: Any) -> None:
        self._replaced[item] = value

    def value_of(self, item: YamlNode) -> Any:
        """None if it uses an anchor from outside."""
        try:
            return yaml.safe_load(" " * item.column + self.original[item.start : item.end])
        except yaml.YAMLError:
            return None

    def text(self) -> str:
        if not (self._added or self._removed or self._replaced):
            return self.original
        parts: list[str] = []
        at = 0
        # Where several blocks end on one line, the innermost was listed first.
        for start, end, text in sorted(self._edits(self.root, None), key=lambda edit: edit[:2]):
            parts += self.original[at:start], text
            at = max(at, end)
        return "".join(parts) + self.original[at:]

    def _line_end(self, index: int) -> int:
        """Before the line break, so that a file with none at its end keeps it so."""
        end = self.original.find("\n", index)
        if end < 0:
            return len(self.original)
        return end - self.original.endswith("\r", 0, end)

    def _below(self, index: int, value: Any, column: int) -> _Edit:
        at = self._line_end(index)
        return at, at, "".join(self._newline + line for line in self._layout.lines(value, column))

    def _lines_of(self, start: int, end: int) -> _Edit:
        """Deletes whole lines, with the line break before them."""
        return self._line_end(self.original.rfind("\n", 0, start)), self._line_end(end), ""

    def _edits(self, node: YamlNode, key: YamlNode | None) -> Iterator[_Edit]:
        added = self._added.get(node)
        if node in self._replaced:
            value = self._replaced[node]
            is_block = node.kind == "map" and not node.is_flow
            text = (
                self._newline.join(self._layout.lines(value, node.column)).lstrip()
                if is_block
                else flow(value)
            )
            yield node.start, node.end, text if node.end > node.start else " " + text
        elif node.kind == "scalar" and added:
            yield from self._fill(node, key, added)
        elif node.kind in ("map", "list"):
            for place, child in enumerate(node.children):
                if child in self._removed:
                    yield from self._cut(node, place)
                else:
                    yield from self._edits(child, node.children[place - 1] if node.kind == "map" else None)
            if added:
                yield from self._extend(node, added)
            elif key and node.items and not node.is_flow and self._removed.issuperset(node.items):
                line = self.original[key.start - key.column : self._line_end(key.end)]
                at = key.start - key.column + len(line.partition("#")[0].rstrip())
                yield (
                    self._lines_of(key.start, key.end) if line.strip() == f"{key.text}:" else (at, at, " []")
                )

    def _cut(self, items: YamlNode, place: int) -> Iterator[_Edit]:
        item = items.children[place]
        if not items.is_flow:
            yield self._lines_of(self.original.rfind("-", 0, item.start), item.end)
            return
        yield item.start, item.end, ""
        is_first = self._removed.issuperset(items.children[:place])
        if comma := _COMMA.match(self.original, items.children[place - (not is_first)].end):
            yield *comma.span(1), ""

    def _fill(self, null: YamlNode, key: YamlNode | None, added: Any) -> Iterator[_Edit]:
        if null.end > null.start:
            yield null.start, null.end, flow(added)
        elif key:
            indent = self._layout.maps if isinstance(added, dict) else self._layout.lists
            yield self._below(null.end, added, key.column + indent)
        else:
            end = len(self.original)
            lead = self._newline if self.original.strip("\ufeff")[-1:] not in ("", "\n") else ""
            yield end, end, lead + "".join(line + self._newline for line in self._layout.lines(added, 0))

    def _extend(self, node: YamlNode, added: Any) -> Iterator[_Edit]:
        if node.is_flow:
            at = node.children[-1].end if node.children else node.end - 1
            yield at, at, ("" if self._removed.issuperset(node.children) else ", ") + flow(added)[1:-1]
        elif node.kind == "list":
            yield self._below(node.end, added, node.column)
        else:
            keys = list(node.pairs)
            after: dict[str, dict[str, Any]] = defaultdict(dict)
            for key in sorted(added, key=lambda each: _ORDER.index(each) if each in _ORDER else len(_ORDER)):
                later = _ORDER[_ORDER.index(key) + 1 :] if key in _ORDER else ()
                place = next((place for place in range(1, len(keys)) if keys[place] in later), len(keys))
                after[keys[place - 1]][key] = added[key]
            for key, pairs in after.items():
                yield self._below(node.pairs[key][1].end, pairs, node.column)
