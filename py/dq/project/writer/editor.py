"""Edits a YAML text without touching the bytes around each edit, so that comments and layout stay.

As in YAML's own terms, a "flow" map or list is written in brackets, and a "block" one by indentation.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from dq.config.yaml_files import YamlNode, mapping_of, parse_tree, value_of
from dq.model.errors import DqError
from dq.project.writer.spelling import BlockList, Commented, Indentation, flow, literal

# A new key is inserted before the keys that follow it here.
_KEY_ORDER = ("name", "description", "meta", "config", "data_tests", "tests", "columns", "versions", "tables")
# The comma after an item of a flow list, and the space after it unless a comment starts there.
_NEXT_COMMA = re.compile(r"(?:\s|#.*\n)*(,(?: (?!#))?)")
_BYTE_ORDER_MARK = "\ufeff"


class ItemKey(NamedTuple):
    """A step of a path that picks the item of a list whose `key` has this value."""

    value: str
    key: str = "name"


# The way from the root to a node, such as ["models", ItemKey("orders"), "columns"]. A number is
# the index of an item that the list has already.
YamlPath = Sequence[str | int | ItemKey]
# The start and the end of a span of the text, and what replaces it.
_Splice = tuple[int, int, str]


class Editor:
    """Collects edits against the original text's tree. `text` applies them all at once."""

    def __init__(self, text: str, file: Path) -> None:
        self.original = text
        self.file = file
        self.newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        # The nodes' `start` and `end` are indexes into this text.
        self._body = text.removeprefix(_BYTE_ORDER_MARK)
        end = len(self._body)
        self.root = parse_tree(self._body, file) or YamlNode("scalar", end, end, 1, 0, is_plain=True)
        self.values = mapping_of(self.root, file)
        self.keys_in_use = {key for node in self.root.walk() for key in node.pairs}
        self._indentation = _detect_indentation(self.root)
        # The new keys or items of each node.
        self._additions: dict[YamlNode, Any] = {}
        self._removals: set[YamlNode] = set()
        self._replacements: dict[YamlNode, Any] = {}
        # The items of each list in the text, by (list, key) and then by the key's value.
        self._item_indexes: dict[tuple[YamlNode, str], dict[str, YamlNode]] = {}
        # The items that `_additions_at` has created, by the id() of their list and their ItemKey.
        self._new_items: dict[tuple[int, ItemKey], dict[str, Any]] = {}

    @classmethod
    def open(cls, file: Path) -> "Editor":
        """Return an editor of the file's text, which is empty if the file does not exist."""
        try:
            return cls(file.read_bytes().decode() if file.exists() else "", file)
        except OSError as error:
            raise DqError(f"Cannot read {file}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise DqError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error

    def find(self, path: YamlPath) -> YamlNode | None:
        node: YamlNode | None = self.root
        for step in path:
            node = node and self._child(node, step)
        return node

    def value_of(self, node: YamlNode) -> Any:
        return value_of(node, self.file)

    def cost(self, path: YamlPath) -> int | None:
        """Rate how much an addition at the path disturbs the text: 0 if it adds lines, 1 if it changes one.

        Return None if it is not possible, or if an alias would make the addition show elsewhere too.
        """
        node = self.root
        # The extra step makes the loop examine the path's last node too.
        for step in (*path, None):
            if node.is_shared or node.kind == "alias" or (node.kind == "scalar" and not node.is_null):
                return None
            child = None if step is None else self._child(node, step)
            if child is None:
                break
            if isinstance(step, str) and step not in node.pairs:
                # The key comes from a `<<` merge, and writing it in this map would hide the merged value.
                return None
            node = child
        is_spelt_out_null = node.is_null and node.end > node.start
        return int(node.is_flow or is_spelt_out_null)

    def append(self, path: YamlPath, value: Any, mark: str = "") -> None:
        """Add an item to the list at the path. Missing parts of the path are created.

        Each item that is created on the way gets the `mark` as a comment, for `remove_emptied`.
        """
        self._additions_at(path, BlockList(), mark).append(value)

    def put(self, path: YamlPath, key: str, value: Any) -> None:
        """Set a key of the map at the path. Missing parts of the path are created."""
        parent = self.find(path)
        if parent and key in parent.pairs:
            self.replace(parent.pairs[key][1], value)
        else:
            self._additions_at(path, {})[key] = value

    def remove(self, list_item: YamlNode) -> None:
        self._removals.add(list_item)

    def remove_emptied(self, mark: str) -> None:
        """Remove each item with this mark of which the other edits leave nothing but its name."""
        # In reverse, an item comes before the one that holds it.
        for node in reversed(list(self.root.walk())):
            if node.kind != "map" or node.is_flow or node.is_shared or "name" not in node.pairs:
                continue
            name = node.pairs["name"][1]
            if self._body[name.end : self._line_end(name.end)].strip() != f"# {mark}":
                continue
            lists = [value for key, (_, value) in node.pairs.items() if key != "name"]
            is_emptied = lists and all(
                value.items and self._removals.issuperset(value.items) for value in lists
            )
            has_additions = any(part in self._additions for part in (node, *lists))
            has_own_comment = re.search(r"\n\s*#", self._body[node.start : node.end])
            if is_emptied and not has_additions and not has_own_comment:
                self._removals.add(node)

    def replace(self, node: YamlNode, value: Any) -> None:
        self._replacements[node] = value

    def text(self) -> str:
        """Return the text with all edits applied."""
        if not (self._additions or self._removals or self._replacements):
            return self.original
        parts = [_BYTE_ORDER_MARK] if self.original.startswith(_BYTE_ORDER_MARK) else []
        position = 0
        # Where several blocks end on one line, the stable sort keeps the innermost block's splice first.
        for start, end, new_text in sorted(self._splices(self.root, None), key=lambda splice: splice[:2]):
            parts += self._body[position:start], new_text
            position = max(position, end)
        return "".join(parts) + self._body[position:]

    def _child(self, node: YamlNode, step: str | int | ItemKey) -> YamlNode | None:
        if isinstance(step, int):
            return node.items[step]
        if isinstance(step, str):
            return node.get(step)
        if (node, step.key) not in self._item_indexes:
            self._item_indexes[node, step.key] = {
                (child.text_of(step.key) or "").strip('"`'): child for child in reversed(node.items)
            }
        index = self._item_indexes[node, step.key]
        # dq itself may have written the value, escaped for Jinja.
        return index.get(step.value) or index.get(literal(step.value))

    def _additions_at(self, path: YamlPath, empty: Any, mark: str = "") -> Any:
        """Return the dict or list that collects the additions at the path. It starts as `empty`."""
        node, missing_steps = self.root, list(path)
        while missing_steps and (child := self._child(node, missing_steps[0])):
            node, missing_steps = child, missing_steps[1:]

        def container_for(steps: YamlPath) -> Any:
            if not steps:
                return empty
            return BlockList() if isinstance(steps[0], ItemKey) else {}

        container = self._additions.setdefault(node, container_for(missing_steps))
        for depth, step in enumerate(missing_steps, 1):
            if not isinstance(step, ItemKey):
                container = container.setdefault(step, container_for(missing_steps[depth:]))
                continue
            if (id(container), step) not in self._new_items:
                name = literal(step.value)
                container.append({step.key: Commented.of(name, mark) if mark else name})
                self._new_items[id(container), step] = container[-1]
            container = self._new_items[id(container), step]
        return container

    def _splices(self, node: YamlNode, key: YamlNode | None) -> Iterator[_Splice]:
        """Yield the splices for the edits to a node and to all below it. `key` is its key in a map."""
        additions = self._additions.get(node)
        if node in self._replacements:
            yield self._overwrite(node, self._replacements[node])
        elif node.kind == "scalar" and additions:
            yield self._fill_null(node, key, additions)
        elif node.kind in ("map", "list"):
            for index, child in enumerate(node.children):
                if child in self._removals:
                    yield from self._delete_item(node, index)
                elif node.is_flow and child.is_null and child in self._additions:
                    # A block cannot stand inside brackets.
                    yield self._overwrite(child, self._additions[child])
                else:
                    # A map's children are its keys and values in turn.
                    yield from self._splices(child, node.children[index - 1] if node.kind == "map" else None)
            if additions:
                yield from self._extend(node, additions)
            elif key and node.items and not node.is_flow and self._removals.issuperset(node.items):
                yield self._close_emptied_list(key)

    def _overwrite(self, node: YamlNode, value: Any) -> _Splice:
        if node.kind == "map" and not node.is_flow:
            new_text = self.newline.join(self._indentation.lines(value, node.column)).lstrip()
        else:
            new_text = flow(value)
        # An empty value starts right after its colon.
        return node.start, node.end, new_text if node.end > node.start else " " + new_text

    def _fill_null(self, null: YamlNode, key: YamlNode | None, additions: Any) -> _Splice:
        """Put a map or a list in the place of `null`, of an empty value, or of an empty document."""
        if null.end > null.start:
            return null.start, null.end, flow(additions)
        if key:
            return self._insert_below(
                null.end, additions, key.column + self._indentation.under_key(additions)
            )
        line_break = self.newline if self._body and not self._body.endswith("\n") else ""
        lines = "".join(line + self.newline for line in self._indentation.lines(additions, 0))
        return len(self._body), len(self._body), line_break + lines

    def _extend(self, node: YamlNode, additions: Any) -> Iterator[_Splice]:
        if node.is_flow:
            position = node.children[-1].end if node.children else node.end - 1
            comma = "" if self._removals.issuperset(node.children) else ", "
            yield position, position, comma + flow(additions)[1:-1]
        elif node.kind == "list":
            yield self._insert_below(node.end, additions, node.column)
        else:
            pairs_below: dict[str, dict[str, Any]] = defaultdict(dict)
            for new_key in sorted(additions, key=_key_rank):
                pairs_below[_key_above(new_key, list(node.pairs))][new_key] = additions[new_key]
            for old_key, pairs in pairs_below.items():
                yield self._insert_below(node.pairs[old_key][1].end, pairs, node.column)

    def _delete_item(self, parent: YamlNode, index: int) -> Iterator[_Splice]:
        node = parent.children[index]
        if not parent.is_flow:
            yield self._delete_lines(self._body.rfind("-", 0, node.start), node.end)
            return
        yield node.start, node.end, ""
        # The comma before the item goes too. If no item stays before it, the comma after it goes.
        is_first = self._removals.issuperset(parent.children[:index])
        before_comma = node if is_first else parent.children[index - 1]
        if comma := _NEXT_COMMA.match(self._body, before_comma.end):
            yield *comma.span(1), ""

    def _close_emptied_list(self, key: YamlNode) -> _Splice:
        """Delete the key of a list that lost all its items. If its line holds more, write `[]` instead."""
        line_start = key.start - key.column
        line = self._body[line_start : self._line_end(key.end)]
        if line.strip() == f"{key.text}:":
            return self._delete_lines(key.start, key.end)
        before_comment = line_start + len(line.partition("#")[0].rstrip())
        return before_comment, before_comment, " []"

    def _insert_below(self, position: int, value: Any, column: int) -> _Splice:
        line_end = self._line_end(position)
        new_text = "".join(self.newline + line for line in self._indentation.lines(value, column))
        return line_end, line_end, new_text

    def _delete_lines(self, start: int, end: int) -> _Splice:
        """Delete the whole lines from `start` to `end`, with the line break before them."""
        line_break = self._body.rfind("\n", 0, start)
        return self._line_end(line_break) if line_break >= 0 else 0, self._line_end(end), ""

    def _line_end(self, position: int) -> int:
        """Return the index before the line's break, so that a file without a final break gains none."""
        line_feed = self._body.find("\n", position)
        if line_feed < 0:
            return len(self._body)
        return line_feed - 1 if self._body.endswith("\r", 0, line_feed) else line_feed


def _detect_indentation(root: YamlNode) -> Indentation:
    """Return how far the text indents its outermost nested maps and lists."""
    blocks = [node for node in root.walk() if node.kind == "map" and not node.is_flow]
    # In reverse, so that the first block's indent overwrites the others.
    indents = {
        value.kind: value.column - key.column
        for block in reversed(blocks)
        for key, value in block.pairs.values()
        if value.kind in ("map", "list") and not value.is_flow
    }
    return Indentation(maps=indents.get("map") or 2, lists=indents.get("list", 2))


def _key_rank(key: str) -> int:
    return _KEY_ORDER.index(key) if key in _KEY_ORDER else len(_KEY_ORDER)


def _key_above(new_key: str, old_keys: Sequence[str]) -> str:
    """Return the key below which a new one goes. It never goes first, since that line may hold a dash."""
    later_keys = _KEY_ORDER[_key_rank(new_key) + 1 :]
    return next((key for key, next_key in pairwise(old_keys) if next_key in later_keys), old_keys[-1])
