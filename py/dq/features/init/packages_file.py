"""Adding an entry to packages.yml as new lines, so that every other byte stays as it was."""

import json
import re
from pathlib import Path

import yaml

from dq.config.yaml_files import parse_mapping
from dq.model.errors import DqError


def with_entry(text: str, entry: dict[str, str], path: Path) -> str:
    before = parse_mapping(text, path)
    packages = before.get("packages") or []
    if not isinstance(packages, list):
        raise DqError(f"`packages` in {path} is not a list. Correct it, and run `dq init` again.")
    edited = _insert(text, entry)
    try:
        intact = yaml.safe_load(edited) == {**before, "packages": [*packages, entry]}
    except yaml.YAMLError:
        intact = False
    if not intact:
        raise DqError(
            f"dq cannot add to {path} without rewriting it. Write its packages as a plain list, "
            f"or add this entry yourself: {json.dumps(entry)}"
        )
    return edited


def _scalar(value: str) -> str:
    plain = re.fullmatch(r"[\w./-]+", value) and yaml.safe_load(value) == value
    return value if plain else json.dumps(value)


def _insert(text: str, entry: dict[str, str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    pairs = [f"{key}: {_scalar(value)}" for key, value in entry.items()]

    def add_lines(at: int, indent: int, heading: str = "") -> str:
        """Adds the entry after the line that holds `at`."""
        end = text.find("\n", at) + 1 or len(text)
        lead = newline if text[:end].strip("\ufeff") and not text[:end].endswith("\n") else ""
        rows = [" " * indent + ("  " if index else "- ") + pair for index, pair in enumerate(pairs)]
        return text[:end] + lead + "".join(row + newline for row in [heading, *rows] if row) + text[end:]

    root = yaml.compose(text, yaml.SafeLoader)
    items = root.value if isinstance(root, yaml.MappingNode) else []
    node = next((value for key, value in items if key.value == "packages"), None)
    if node is None:
        return add_lines(len(text), 2, "packages:")
    start, end = node.start_mark.index, node.end_mark.index
    if not node.value or isinstance(node, yaml.ScalarNode):
        # `packages:`, `packages: null` or `packages: []`.
        head = text[:start].rstrip(" ")
        text = head + text[end:]
        return add_lines(len(head), 2)
    if node.flow_style:
        at = node.value[-1].end_mark.index
        return text[:at] + ", {" + ", ".join(pairs) + "}" + text[at:]
    last = node
    while isinstance(last, yaml.CollectionNode) and last.value and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    return add_lines(last.end_mark.index - 1, node.start_mark.column)
