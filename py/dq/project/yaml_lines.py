"""Finds the line on which a check or an asset is declared. dbt's artifacts give only the file.

A check is a data test or a source's freshness rule. An asset is a model, seed, snapshot or source.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dq.config.yaml_files import YamlNode, parse_tree
from dq.model.errors import DqError
from dq.model.records import SOURCE_FRESHNESS, Asset, Check


class LineFinder:
    """Reads each of a project's files at most once. A file that cannot be read has no lines."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._roots: dict[str, YamlNode | None] = {}
        self._name_indexes: dict[tuple[YamlNode, str], dict[str, list[YamlNode]]] = {}

    def line_of(self, check: Check, asset: Asset | None) -> int | None:
        """Return the check's line, else its asset's line, else None."""
        # A singular test is a whole file, and a check without an asset has no entry to look under.
        if check.test is None or asset is None:
            return 1
        asset_nodes = self._asset_nodes(check.file, asset)
        if not asset_nodes:
            return None
        asset_node = asset_nodes[0]
        if check.test == SOURCE_FRESHNESS:
            for parent in (asset_node.get("config"), asset_node):
                if parent and "freshness" in parent.resolved.pairs:
                    return parent.resolved.pairs["freshness"][0].line
            return asset_node.line
        versions = [
            version
            for version in asset_node.items_of("versions")
            if asset.label.endswith(f".v{version.text_of('v')}")
        ]
        matches = [
            match for parent in (*versions, asset_node) for match in self._matching_tests(parent, check)
        ]
        _, best_node = max(matches, key=lambda match: match[0], default=(0, asset_node))
        return best_node.line

    def line_of_asset(self, asset: Asset, column: str | None) -> int | None:
        """Return the column's line, else its asset's line, else None."""
        asset_nodes = self._asset_nodes(asset.yaml_file, asset) if asset.yaml_file else []
        column_nodes = [
            node for parent in asset_nodes for node in self._items_named(parent, "columns", column or "")
        ]
        return next((node.line for node in (*column_nodes, *asset_nodes)), None)

    def _asset_nodes(self, file: str, asset: Asset) -> list[YamlNode]:
        root = self._root(file)
        if root is None:
            return []
        if asset.kind != "source":
            return self._items_named(root, asset.kind + "s", asset.name)
        sources = self._items_named(root, "sources", asset.label.removesuffix("." + asset.name))
        return [table for source in sources for table in self._items_named(source, "tables", asset.name)]

    def _root(self, file: str) -> YamlNode | None:
        if file not in self._roots:
            self._roots[file] = None
            path = self._project / file
            with suppress(OSError, ValueError, DqError):
                self._roots[file] = parse_tree(path.read_bytes(), path)
        return self._roots[file]

    def _items_named(self, parent: YamlNode, key: str, name: str) -> list[YamlNode]:
        """Return the items of the list under `key` that have this name, in any case."""
        if (parent, key) not in self._name_indexes:
            index = self._name_indexes[parent, key] = defaultdict(list)
            for node in parent.items_of(key):
                index[(node.text_of("name") or "").lower()].append(node.resolved)
        return self._name_indexes[parent, key].get(name.lower(), [])

    def _matching_tests(self, table: YamlNode, check: Check) -> Iterator[tuple[int, YamlNode]]:
        """Yield (match score, node) for each test of the check's type on its column or its table."""
        columns = self._items_named(table, "columns", check.columns[0]) if check.columns else []
        for parent in (*columns, table):
            for node in (*parent.items_of("data_tests"), *parent.items_of("tests")):
                test = node.resolved
                test_type = test.text or test.text_of("test_name") or next(iter(test.pairs), "")
                # The YAML may leave out the package that `check.test` starts with.
                if f".{check.test}".endswith(f".{test_type}"):
                    body = test if "test_name" in test.pairs else test.get(test_type)
                    score = _match_score(body, check) if body else 0
                    yield score, test


def _match_score(body: YamlNode, check: Check) -> int:
    """Score how well a test's body fits the check. A name decides, and without one the arguments do."""
    score = 0
    if (name := body.text_of("name")) is not None:
        score = 1000 if name == check.name else -1000
    arguments = body.get("arguments") or body
    for key, value in check.arguments.items():
        if node := arguments.get(key) or body.get(key):
            score += 1 if _is_written_as(value, node) else -10
    return score


def _is_written_as(value: object, node: YamlNode) -> bool:
    if isinstance(value, list):
        is_same_length = node.resolved.kind == "list" and len(value) == len(node.items)
        return is_same_length and all(map(_is_written_as, value, node.items))
    # Mappings are not compared, and always count as equal.
    return isinstance(value, dict) or str(value).lower() == node.resolved.text.lower()
