"""Finding the SQL of a project's models among dbt's artifacts."""

from functools import cached_property
from pathlib import Path

from dq.dbt.artifacts import files
from dq.dbt.artifacts.shapes import CompiledNode, Node, RunResults
from dq.model.records import AssetCode


class ArtifactCode:
    """Implements ProjectCode. `dbt test` compiles no model, so the SQL is looked for in several places."""

    def __init__(self, artifacts_dir: Path, asset_nodes: dict[str, Node], results: RunResults) -> None:
        self._artifacts_dir = artifacts_dir
        self._asset_nodes = asset_nodes
        self._sql_of_results = {
            result.unique_id: result.compiled_code
            for result in results.results
            if result.unique_id in asset_nodes
        }

    def code_of(self, asset_id: str) -> AssetCode | None:
        node = self._asset_nodes.get(asset_id)
        if node is None:
            return None
        call = (node.source_name, node.name) if node.source_name else (node.name,)
        return AssetCode(call, (node.schema or "").lower(), node.table_name().lower(), node.raw_code or "")

    def compiled_sql(self, asset_id: str) -> str | None:
        if sql := self._sql_of_results.get(asset_id):
            return sql
        node = self._asset_nodes[asset_id]
        if not node.compiled:
            # An earlier `dbt run` leaves this file behind.
            path = self._artifacts_dir / "compiled" / node.package_name / node.file()
            try:
                return path.read_text(encoding="utf-8")
            except (OSError, ValueError):
                return None
        return self._compiled_nodes.get(asset_id, CompiledNode()).compiled_code

    @cached_property
    def _compiled_nodes(self) -> dict[str, CompiledNode]:
        return files.load(self._artifacts_dir, files.COMPILED_NODES).nodes
