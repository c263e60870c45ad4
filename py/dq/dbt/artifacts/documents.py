"""Descriptions, constraints and declared tests, from the manifest."""

import re
from collections import defaultdict
from pathlib import Path

from dq.dbt.artifacts import files, nodes, shapes
from dq.model.documents import ColumnDocument, Constraint, DeclaredTest, Document, Documents

_KEY_LISTS = ("columns", "combination_of_columns", "column_list")
# The older way to write a foreign key: "schema.table (id)".
_REFERENCES = re.compile(r"""(?:references\s+)?(?:\S*\.)?["`]?(\w+)["`]?\s*\((.+)\)\s*""", re.IGNORECASE)


def read_documents(target: Path) -> Documents:
    return _Reader(files.load(target, files.MANIFEST), files.load(target, files.DETAILS)).documents()


class _Reader:
    def __init__(self, manifest: shapes.Manifest, details: shapes.ManifestDetails) -> None:
        self.manifest = manifest
        self.details = details.nodes | (details.sources or {})
        self.disabled = {key: found[0] for key, found in (details.disabled or {}).items() if found}
        self.assets = {
            key: node
            for key, node in (manifest.nodes | (manifest.sources or {})).items()
            if node.resource_type in nodes.ASSET_KINDS and node.config.enabled is not False
        }
        self.by_call: dict[object, str] = {}
        self.by_table: dict[str, list[str]] = defaultdict(list)
        root = nodes.root_project(manifest)
        for key, node in sorted(self.assets.items(), key=lambda each: each[1].package_name == root):
            self.by_call[node.source_name, node.name, str(node.version)] = key
            if self._is_latest(key):
                self.by_call[node.source_name, node.name, None] = key
            self.by_table[self._identifier(key).lower()].append(key)

    def _is_latest(self, key: str) -> bool:
        return str(self.assets[key].version) == str(self.details[key].latest_version)

    def _identifier(self, key: str) -> str:
        return self.details[key].identifier or self.details[key].alias or self.assets[key].name

    def _called(self, expression: object) -> str | None:
        return self.by_call.get(nodes.read_call(str(expression)))

    def documents(self) -> Documents:
        tests = [
            self._test(key, node)
            for key, node in (self.disabled | self.manifest.nodes).items()
            if node.test_metadata
        ]
        by_asset = defaultdict(list)
        for test in tests:
            by_asset[test.asset].append(test)
        return Documents({key: self._document(key, by_asset[key]) for key in self.assets}, tests)

    def _test(self, key: str, node: shapes.Node) -> DeclaredTest:
        arguments = (node.test_metadata and node.test_metadata.kwargs) or {}
        listed = next((each for name in _KEY_LISTS if isinstance(each := arguments.get(name), list)), [])
        attached = node.attached_node if node.attached_node in self.assets else None
        return DeclaredTest(
            id=key,
            name=node.name,
            test=nodes.type_of_test(node, self.manifest) or "",
            asset=attached or self._called(arguments.get("model")),
            columns=tuple(map(nodes.unquoted, listed)) or nodes.columns_of_test(node),
            arguments=arguments,
            parent=self._called(arguments.get("to")),
            package=node.package_name,
            file=node.file(),
            meta=node.all_meta(),
            where=node.config.where,
            enabled=key in self.manifest.nodes and node.config.enabled is not False,
        )

    def _document(self, key: str, tests: list[DeclaredTest]) -> Document:
        node, details = self.assets[key], self.details[key]
        columns = list((details.columns or {}).values())
        constraints = [self._constraint(each, each.columns or []) for each in details.constraints or []]
        constraints += (self._constraint(each, [on.name]) for on in columns for each in on.constraints or [])
        names = ", ".join(repr(each) for each in (node.source_name, node.name) if each)
        version = "" if node.version is None else f", v={node.version!r}"
        return Document(
            call=f"source({names})" if node.source_name else f"ref({names}{version})",
            package=node.package_name,
            description=node.description or "",
            meta=node.all_meta(),
            columns={nodes.unquoted(each.name).lower(): _column(each) for each in columns},
            constraints=constraints,
            tests=tests,
            identifier=self._identifier(key),
            database=node.database or "",
            schema=node.schema or "",
            source=node.source_name,
            version=None if node.version is None else str(node.version),
            is_latest=self._is_latest(key),
            is_ephemeral=bool(details.config and details.config.materialized == "ephemeral"),
            is_private=details.access == "private",
            has_contract=bool(details.contract and details.contract.enforced),
            loaded_at=node.loaded_at_field,
        )

    def _constraint(self, constraint: shapes.ManifestConstraint, columns: list[str]) -> Constraint:
        parent, fields = self._called(constraint.to), constraint.to_columns or []
        if found := constraint.type == "foreign_key" and _REFERENCES.fullmatch(constraint.expression or ""):
            tables = self.by_table.get(found[1].lower(), [])
            tables = [each for each in tables if not self.assets[each].source_name] or tables
            parent = parent or (tables[0] if len(tables) == 1 else None)
            fields = fields or [each.strip() for each in found[2].split(",")]
        return Constraint(
            constraint.type, tuple(map(nodes.unquoted, columns)), parent, tuple(map(nodes.unquoted, fields))
        )


def _column(column: shapes.ManifestColumn) -> ColumnDocument:
    settings = shapes.Node(meta=column.meta, tags=column.tags, config=column.config or shapes.Config())
    return ColumnDocument(
        nodes.unquoted(column.name),
        column.description or "",
        column.data_type,
        settings.all_meta(),
        tuple(settings.all_tags()),
        bool(column.policy_tags),
    )
