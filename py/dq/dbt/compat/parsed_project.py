"""The project as dbt has parsed it: its relations, its models' SQL, and checks that are not tests yet."""

import re
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from copy import copy, deepcopy
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from dq.dbt.compat.client import Client, connected
from dq.dbt.compat.internals import NEEDED_FOR_CHECKS, require_internals
from dq.dbt.compat.macros import NEWEST_MACRO, CheckDefinition, Macros, has_current_package
from dq.model.errors import DqError


class _EphemeralRelation:
    """Stands in for the relation of an ephemeral model, as a subquery."""

    def __init__(self, identifier: str, sql: str) -> None:
        self.identifier = identifier
        # The macros take dbt's prefix to mean a CTE that dbt has not added yet.
        self._subquery = f"(\n{sql.replace('__dbt__cte__', '__dq__cte__')}\n) dq_subquery"

    def __str__(self) -> str:
        return self._subquery


class ParsedProject:
    """Serves the commands that read tables, such as `dq profile`. Any thread may use it."""

    def __init__(self, adapter: Any, manifest: Any) -> None:
        require_internals(NEEDED_FOR_CHECKS)
        from dbt.context.providers import generate_runtime_macro_context

        if not has_current_package(manifest):
            command = "dq init --upgrade" if "macro.dq.measure_sql" in manifest.macros else "dq init"
            raise DqError(
                f"This needs dq's current dbt package in the project. Run `{command}`, then `dbt deps`."
            )
        self._adapter = adapter
        self._manifest = manifest
        self.client = Client(adapter)

        # As in a test, var() must see the root project's own variables.
        root_project = adapter.config.project_name
        caller = copy(manifest.macros[NEWEST_MACRO])
        caller.package_name = root_project
        self._context = generate_runtime_macro_context(caller, adapter.config, manifest, root_project)
        self._context["flags"].WHICH = "run-operation"
        self._context["ref"].resolve = self._resolve_ref
        self.macros = Macros(self._context, adapter)
        self.macros.replace("find_baseline", lambda _: {"why_not": "it has no earlier runs yet"})

    def relation(self, asset_id: str) -> object:
        """Return what the macros take as `model` for this asset."""
        with connected(self._adapter):
            return self._relation_of(self._node(asset_id))

    def define_check(self, name: str, relation: object, yaml_arguments: Mapping[str, Any]) -> CheckDefinition:
        """Return what the check would measure if it were a test with these arguments."""
        from dbt.clients.jinja import GENERIC_TEST_KWARGS_NAME, add_rendered_test_kwargs

        if "model" in yaml_arguments:
            raise DqError(f"dq.{name}: it takes no argument `model`. dbt gives it the table itself.")
        context: Any = ChainMap({}, self._context)
        test: Any = SimpleNamespace(test_metadata=SimpleNamespace(kwargs=dict(yaml_arguments)))
        with connected(self._adapter):
            add_rendered_test_kwargs(context, test)
        return self.macros.define_check(name, {"model": relation, **context[GENERIC_TEST_KWARGS_NAME]})

    def documented_columns(self, asset_id: str) -> list[str]:
        return [name.strip('"`') for name in self._node(asset_id).columns]

    def is_read_from_file(self, asset_id: str) -> bool:
        node = self._node(asset_id)
        meta = {**getattr(node, "source_meta", {}), **node.meta, **(node.config.get("meta") or {})}
        return bool(
            getattr(node, "external", None)
            or "external_location" in meta
            or node.config.get("external_location")
        )

    def compiled_sql(self, asset_id: str) -> list[str]:
        """Return a model's or snapshot's SQL and, for an incremental one, that of its later runs too.

        The list is empty if dbt cannot compile the model, or would run a query to do so. Such a query could
        write, and its answer could put values from any table into the SQL.
        """
        from dbt.compilation import Compiler

        node = self._manifest.nodes.get(asset_id)
        if getattr(node, "language", None) != "sql":
            return []
        called_macros = re.findall(r"(?<!adapter\.)\b(\w+)\s*\(", node.raw_code)
        if "adapter.execute" in node.raw_code or not self._querying_macros.isdisjoint(called_macros):
            return []
        if node.extra_ctes_injected:
            return [node.compiled_code]
        compiler = Compiler(self._adapter.config)
        contexts: list[dict[str, Any]] = [{}]
        if node.config.materialized.startswith("incremental"):
            contexts = [{"is_incremental": lambda: False}, {"is_incremental": lambda: True}]
        with suppress(DqError), connected(self._adapter):
            return [
                str(compiler.compile_node(deepcopy(node), self._manifest, context, write=False).compiled_code)
                for context in contexts
            ]
        return []

    @cached_property
    def _querying_macros(self) -> set[str]:
        """The names of the macros that can run a query, themselves or through others."""
        macros = self._manifest.macros
        querying_ids = {"macro.dbt.statement"}
        while caller_ids := {
            macro_id
            for macro_id in macros.keys() - querying_ids
            if not querying_ids.isdisjoint(macros[macro_id].depends_on.macros)
        }:
            querying_ids |= caller_ids
        return {macros[macro_id].name for macro_id in querying_ids}

    def _node(self, asset_id: str) -> Any:
        return self._manifest.nodes.get(asset_id) or self._manifest.sources[asset_id]

    def _resolve_ref(self, name: str, package: str | None = None, version: object = None) -> object:
        """Resolve a ref(), even to a private or ephemeral model, which dbt refuses to a macro."""
        root_project = self._adapter.config.project_name
        node = self._manifest.resolve_ref(None, name, package, version, root_project, root_project)
        if not hasattr(node, "unique_id"):
            raise DqError(f"ref('{name}') names no enabled model, seed or snapshot.")
        return self._relation_of(node)

    def _relation_of(self, node: Any) -> object:
        from dbt.compilation import Compiler

        if node.is_ephemeral_model:
            if not node.extra_ctes_injected:
                Compiler(self._adapter.config).compile_node(node, self._manifest, write=False)
            return _EphemeralRelation(node.name, node.compiled_code)
        if node.resource_type == "source":
            return self._context["source"](node.source_name, node.name)
        return self._adapter.Relation.create_from(self._adapter.config, node)
