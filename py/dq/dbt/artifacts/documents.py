"""Reading descriptions, constraints and declared tests from the manifest.

A Document holds these for one asset, which is a model, seed, snapshot or source. See model/documents.py.
"""

import re
from collections import defaultdict
from pathlib import Path

from dq.dbt.artifacts import files, nodes, shapes
from dq.model.documents import ColumnDocument, Constraint, DeclaredTest, Document, Documents

# The arguments in which tests list the columns of a composite key.
_COLUMN_LIST_ARGUMENTS = ("columns", "combination_of_columns", "column_list")
# The older way to write a foreign key is an expression such as "schema.table (id)".
_FOREIGN_KEY_EXPRESSION = re.compile(
    r"""(?:references\s+)?(?:\S*\.)?["`]?(\w+)["`]?\s*\((.+)\)\s*""", re.IGNORECASE
)


def read_documents(artifacts_dir: Path) -> Documents:
    manifest = files.load(artifacts_dir, files.MANIFEST)
    details = files.load(artifacts_dir, files.MANIFEST_DETAILS)
    return _DocumentReader(manifest, details).documents()


class _DocumentReader:
    def __init__(self, manifest: shapes.Manifest, details: shapes.ManifestDetails) -> None:
        self._manifest = manifest
        self._details = details.nodes | (details.sources or {})
        self._disabled_nodes = {
            node_id: variants[0] for node_id, variants in (details.disabled or {}).items() if variants
        }
        self._asset_nodes = {
            node_id: node
            for node_id, node in (manifest.nodes | (manifest.sources or {})).items()
            if node.resource_type in nodes.ASSET_KINDS and node.config.enabled is not False
        }
        # The asset that each ref() or source() call means, by the call's (source name, name, version).
        self._ids_by_call: dict[object, str] = {}
        self._ids_by_table_name: dict[str, list[str]] = defaultdict(list)
        # The root project's assets come last, so that they win over a package's assets of the same name.
        project_name = nodes.root_project_name(manifest)
        for asset_id, node in sorted(
            self._asset_nodes.items(), key=lambda id_and_node: id_and_node[1].package_name == project_name
        ):
            self._ids_by_call[node.source_name, node.name, str(node.version)] = asset_id
            if self._is_latest_version(asset_id):
                self._ids_by_call[node.source_name, node.name, None] = asset_id
            self._ids_by_table_name[node.table_name().lower()].append(asset_id)

    def documents(self) -> Documents:
        tests = [
            self._declared_test(node_id, node)
            for node_id, node in (self._disabled_nodes | self._manifest.nodes).items()
            if node.test_metadata
        ]
        tests_by_asset = defaultdict(list)
        for test in tests:
            tests_by_asset[test.asset].append(test)
        assets = {
            asset_id: self._document(asset_id, tests_by_asset[asset_id]) for asset_id in self._asset_nodes
        }
        return Documents(assets, tests)

    def _is_latest_version(self, asset_id: str) -> bool:
        return str(self._asset_nodes[asset_id].version) == str(self._details[asset_id].latest_version)

    def _resolve_call(self, expression: object) -> str | None:
        """Return the id of the asset that a ref() or source() in the expression refers to."""
        return self._ids_by_call.get(nodes.parse_call(str(expression)))

    def _declared_test(self, test_id: str, node: shapes.Node) -> DeclaredTest:
        arguments = node.test_arguments()
        column_lists = (arguments.get(name) for name in _COLUMN_LIST_ARGUMENTS)
        key_columns = next((columns for columns in column_lists if isinstance(columns, list)), [])
        attached_id = node.attached_node if node.attached_node in self._asset_nodes else None
        return DeclaredTest(
            id=test_id,
            name=node.name,
            test=nodes.type_of_test(node, self._manifest) or "",
            asset=attached_id or self._resolve_call(arguments.get("model")),
            columns=tuple(map(nodes.unquoted, key_columns)) or nodes.columns_of_test(node),
            arguments=arguments,
            parent=self._resolve_call(arguments.get("to")),
            package=node.package_name,
            file=node.file(),
            meta=node.all_meta(),
            where=node.config.where,
            enabled=test_id in self._manifest.nodes and node.config.enabled is not False,
        )

    def _document(self, asset_id: str, tests: list[DeclaredTest]) -> Document:
        node = self._asset_nodes[asset_id]
        details = self._details[asset_id]
        columns = list((details.columns or {}).values())
        table_constraints = [
            self._constraint(constraint, constraint.columns or []) for constraint in details.constraints or []
        ]
        column_constraints = [
            self._constraint(constraint, [column.name])
            for column in columns
            for constraint in column.constraints or []
        ]
        quoted_names = ", ".join(repr(name) for name in (node.source_name, node.name) if name)
        version_argument = "" if node.version is None else f", v={node.version!r}"
        return Document(
            call=f"source({quoted_names})" if node.source_name else f"ref({quoted_names}{version_argument})",
            package=node.package_name,
            description=node.description or "",
            meta=node.all_meta(),
            columns={nodes.unquoted(column.name).lower(): _column_document(column) for column in columns},
            constraints=table_constraints + column_constraints,
            tests=tests,
            identifier=node.table_name(),
            database=node.database or "",
            schema=node.schema or "",
            source=node.source_name,
            version=None if node.version is None else str(node.version),
            is_latest=self._is_latest_version(asset_id),
            is_ephemeral=bool(details.config and details.config.materialized == "ephemeral"),
            is_private=details.access == "private",
            has_contract=bool(details.contract and details.contract.enforced),
            loaded_at=node.loaded_at_field,
        )

    def _constraint(self, constraint: shapes.ManifestConstraint, columns: list[str]) -> Constraint:
        parent_id = self._resolve_call(constraint.to)
        parent_columns = constraint.to_columns or []
        match = _FOREIGN_KEY_EXPRESSION.fullmatch(constraint.expression or "")
        if match and constraint.type == "foreign_key":
            table_name, column_list = match.groups()
            parent_id = parent_id or self._find_table(table_name)
            parent_columns = parent_columns or [name.strip() for name in column_list.split(",")]
        return Constraint(
            type=constraint.type,
            columns=tuple(map(nodes.unquoted, columns)),
            parent=parent_id,
            parent_columns=tuple(map(nodes.unquoted, parent_columns)),
        )

    def _find_table(self, table_name: str) -> str | None:
        """Return the id of the only asset with this table name, or None. Sources count if no other has it."""
        asset_ids = self._ids_by_table_name.get(table_name.lower(), [])
        built_ids = [asset_id for asset_id in asset_ids if not self._asset_nodes[asset_id].source_name]
        candidates = built_ids or asset_ids
        return candidates[0] if len(candidates) == 1 else None


def _column_document(column: shapes.ManifestColumn) -> ColumnDocument:
    # Like a node, a column can have meta and tags both directly and under config.
    as_node = shapes.Node(meta=column.meta, tags=column.tags, config=column.config or shapes.NodeConfig())
    return ColumnDocument(
        name=nodes.unquoted(column.name),
        description=column.description or "",
        data_type=column.data_type,
        meta=as_node.all_meta(),
        tags=tuple(as_node.all_tags()),
        has_policy_tags=bool(column.policy_tags),
    )
