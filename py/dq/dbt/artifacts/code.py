"""Finding the SQL of a project's models among dbt's artifacts."""

from functools import cached_property
from pathlib import Path

from dq.dbt.artifacts import files
from dq.dbt.artifacts.shapes import CompiledNode, Manifest, RunResults
from dq.model.records import AssetCode


class ArtifactCode:
    """Implements ProjectCode. `dbt test` compiles no model, so the SQL is looked for in several places."""

    def __init__(self, artifacts_dir: Path, manifest: Manifest, results: RunResults) -> None:
        self._artifacts_dir = artifacts_dir
        self._manifest = manifest
        self._results = results

    def code_of(self, asset_id: str) -> AssetCode | None:
        node = self._manifest.nodes.get(asset_id) or (self._manifest.sources or {}).get(asset_id)
        if node is None:
            return None
        call = (node.source_name, node.name) if node.source_name else (node.name,)
        return AssetCode(call, (node.schema or "").lower(), node.table_name().lower(), node.raw_code or "")

    def compiled_sql(self, node_id: str) -> str | None:
        node = self._manifest.nodes.get(node_id)
        if node is None or self._sql_of_results.get(node_id):
            return self._sql_of_results.get(node_id)
        if node.compiled:
            return self._compiled_nodes.get(node_id, CompiledNode()).compiled_code
        # An earlier command leaves this file behind.
        path = self._artifacts_dir / "compiled" / node.package_name / node.file()
        try:
            return path.read_text(encoding="utf-8")
        except (OSError, ValueError):
            return None

    @cached_property
    def _sql_of_results(self) -> dict[str, str | None]:
        return {result.unique_id: result.compiled_code for result in self._results.results}

    @cached_property
    def _compiled_nodes(self) -> dict[str, CompiledNode]:
        return files.load(self._artifacts_dir, files.COMPILED_NODES).nodes
