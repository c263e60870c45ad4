"""The line of a project's YAML on which a check is declared. dbt's artifacts give only the file."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from dq.config.yaml_files import refuse_expansion
from dq.model.errors import DqError
from dq.model.records import SOURCE_FRESHNESS, Asset, Check

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _pairs(node: Node | None) -> dict[str, Node]:
    if not isinstance(node, MappingNode):
        return {}
    return {key.value: value for key, value in node.value if isinstance(key, ScalarNode)}


def _items(node: Node | None, key: str) -> list[Node]:
    found = _pairs(node).get(key)
    return list(found.value) if isinstance(found, SequenceNode) else []


def _text(node: Node | None) -> str | None:
    return str(node.value) if isinstance(node, ScalarNode) else None


@lru_cache(maxsize=1000)
def _by_name(node: Node | None, key: str) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for each in _items(node, key):
        found.setdefault((_text(_pairs(each).get("name")) or "").lower(), []).append(each)
    return found


def _named(node: Node | None, key: str, name: str) -> list[Node]:
    return _by_name(node, key).get(name.lower(), [])


class LineFinder:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._files: dict[str, Node | None] = {}

    def line_of(self, check: Check, asset: Asset | None) -> int | None:
        """That of its asset if the check cannot be found, and None if that cannot."""
        if check.test is None or asset is None:
            return 1
        entries = self._entries(check.file, asset)
        if not entries:
            return None
        entry = entries[0]
        if check.test == SOURCE_FRESHNESS:
            holders = [
                holder for holder in (_pairs(entry).get("config"), entry) if isinstance(holder, MappingNode)
            ]
            keys = (key for holder in holders for key, _ in holder.value if _text(key) == "freshness")
            return int(next(keys, entry).start_mark.line) + 1
        versions = [
            each
            for each in _items(entry, "versions")
            if asset.label.endswith(f".v{_text(_pairs(each).get('v'))}")
        ]
        found = [each for holder in (*versions, entry) for each in _candidates(holder, check)]
        return int(max(found, key=lambda each: each[0], default=(0, entry))[1].start_mark.line) + 1

    def line_of_entry(self, asset: Asset, column: str | None) -> int | None:
        """That of the asset if its column cannot be found."""
        entries = self._entries(asset.yaml_file, asset) if asset.yaml_file else []
        columns = [each for entry in entries for each in _named(entry, "columns", column or "")]
        return next((int(each.start_mark.line) + 1 for each in (*columns, *entries)), None)

    def _entries(self, file: str, asset: Asset) -> list[Node]:
        if asset.kind != "source":
            return _named(self._root(file), asset.kind + "s", asset.name)
        sources = _named(self._root(file), "sources", asset.label.removesuffix("." + asset.name))
        return [table for source in sources for table in _named(source, "tables", asset.name)]

    def _root(self, file: str) -> Node | None:
        if file not in self._files:
            try:
                root = self._files[file] = yaml.compose((self._project / file).read_bytes(), _LOADER)
                if root:
                    refuse_expansion(root, Path(file))
            except (OSError, ValueError, RecursionError, yaml.YAMLError, DqError):
                self._files[file] = None
        return self._files[file]


def _candidates(asset: Node, check: Check) -> Iterator[tuple[int, Node]]:
    """The tests of the check's type on its column or its table, each with how well it fits."""
    columns = [each for name in check.columns[:1] for each in _named(asset, "columns", name)]
    for holder in (*columns, asset):
        for entry in (*_items(holder, "data_tests"), *_items(holder, "tests")):
            pairs = _pairs(entry)
            test = _text(entry) or _text(pairs.get("test_name")) or next(iter(pairs), "")
            if not f".{check.test}".endswith(f".{test}"):
                continue
            body = pairs if "test_name" in pairs else _pairs(pairs.get(test))
            given = body | _pairs(body.get("arguments"))
            name = _text(body.get("name"))
            fit = 0 if name is None else 1000 if name == check.name else -1000
            for key in given.keys() & check.arguments.keys():
                fit += 1 if _is_written_as(check.arguments[key], given[key]) else -10
            yield fit, entry


def _is_written_as(value: object, node: Node) -> bool:
    if isinstance(value, list):
        return (
            isinstance(node, SequenceNode)
            and len(value) == len(node.value)
            and all(map(_is_written_as, value, node.value))
        )
    return isinstance(value, dict) or str(value).lower() == str(_text(node)).lower()
