"""The installed package's macros, called from Python."""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from copy import copy, deepcopy
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any

from dq.dbt.client import Client, connected
from dq.model.errors import DqError

PACKAGE = "dq"
# The newest macro that Python calls.
_NEWEST = "macro.dq.result_sql"


def has_package(manifest: Any) -> bool:
    """In a version that this dq can call."""
    return _NEWEST in manifest.macros


def speed_up(context: MutableMapping[str, Any], client: Client) -> None:
    """Makes dq's macros cheaper to call in this context. They give the same results."""
    from dbt_common.exceptions.macros import MacroReturn

    def loaded_once(generator: Any) -> Callable[..., Any]:
        """dbt loads a macro's file again for every call, which takes longer than most of these macros."""

        @cache
        def load() -> Any:
            _read_keys_first(generator.get_template().environment)
            return generator.get_macro()

        def call(*arguments: Any, **named: Any) -> Any:
            try:
                return load()(*arguments, **named)
            except MacroReturn as returned:
                return returned.value

        return call

    # A mapping of this context's own: from dbt 1.12, all contexts share the package's.
    package = context[PACKAGE] = {name: loaded_once(each) for name, each in context[PACKAGE].items()}
    # dbt's own tables guess a type for every column.
    package["types_from"] = lambda query: {name: type_ for name, type_, *_ in client.query(query).rows}


def _read_keys_first(environment: Any) -> None:
    """For `scope.name`, Jinja would first try an attribute, and catch the error."""
    usual, methods = environment.getattr, frozenset(dir(dict))

    def read(value: Any, name: str) -> Any:
        is_key = type(value) is dict and name in value and name not in methods
        return value[name] if is_key else usual(value, name)

    environment.getattr = read


class _Subquery:
    """Stands in for the relation of an ephemeral model."""

    def __init__(self, identifier: str, sql: str) -> None:
        self.identifier = identifier
        # The macros take dbt's prefix to mean a CTE that is not there yet.
        self._text = f"(\n{sql.replace('__dbt__cte__', '__dq__cte__')}\n) dq_subquery"

    def __str__(self) -> str:
        return self._text


class Macros:
    """For checks that are no test of the project. Any thread may call them."""

    def __init__(self, adapter: Any, manifest: Any) -> None:
        from dbt.context.providers import generate_runtime_macro_context

        if not has_package(manifest):
            init = "dq init --upgrade" if "macro.dq.measure_sql" in manifest.macros else "dq init"
            raise DqError(
                f"This needs dq's current dbt package in the project. Run `{init}`, then `dbt deps`."
            )
        self._adapter, self._manifest = adapter, manifest
        root = adapter.config.project_name
        # As in a test, var() must see the root project's own variables.
        caller = copy(manifest.macros[_NEWEST])
        caller.package_name = root
        self._context = context = generate_runtime_macro_context(caller, adapter.config, manifest, root)
        context["flags"].WHICH = "run-operation"
        context["ref"].resolve = self._ref
        speed_up(context, Client(adapter))
        context[PACKAGE]["render_test"] = context["return"]
        context[PACKAGE]["find_baseline"] = lambda _: {"why_not": "it has no earlier runs yet"}

    def call(self, name: str, *arguments: object, **named: object) -> Any:
        """For a macro that runs no query."""
        return self._context[PACKAGE][name](*arguments, **named)

    def call_connected(self, name: str, *arguments: object, **named: object) -> Any:
        with connected(self._adapter):
            return self.call(name, *arguments, **named)

    def relation(self, asset_id: str) -> object:
        with connected(self._adapter):
            return self._relation_of(self._manifest.nodes.get(asset_id) or self._manifest.sources[asset_id])

    def declared_shape(self, asset_id: str) -> tuple[list[str], bool]:
        """Return the columns that the YAML names, and whether the asset is read from a file."""
        node = self._manifest.nodes.get(asset_id) or self._manifest.sources[asset_id]
        settings = {**getattr(node, "source_meta", {}), **node.meta, **(node.config.get("meta") or {})}
        is_file = bool(
            getattr(node, "external", None)
            or "external_location" in settings
            or node.config.get("external_location")
        )
        return [name.strip('"`') for name in node.columns], is_file

    def compiled_sql(self, asset_id: str) -> list[str]:
        """Return a model's or snapshot's SQL and, for an incremental one, that of its later runs too.

        There is none if dbt cannot compile it, or would run a query to do so. Such a query could write,
        and its answer could put values from any table into the SQL.
        """
        from dbt.compilation import Compiler

        node = self._manifest.nodes.get(asset_id)
        if getattr(node, "language", None) != "sql":
            return []
        called = re.findall(r"(?<!adapter\.)\b(\w+)\s*\(", node.raw_code)
        if "adapter.execute" in node.raw_code or not self._querying_macros.isdisjoint(called):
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
        """Return the names of the macros that can run a query, themselves or through others."""
        macros = self._manifest.macros
        found = {"macro.dbt.statement"}
        while callers := {
            key for key in macros.keys() - found if not found.isdisjoint(macros[key].depends_on.macros)
        }:
            found |= callers
        return {macros[key].name for key in found}

    def _ref(self, name: str, package: str | None = None, version: object = None) -> object:
        """Unlike a macro's own, it reaches private and ephemeral models."""
        root = self._adapter.config.project_name
        node = self._manifest.resolve_ref(None, name, package, version, root, root)
        if not hasattr(node, "unique_id"):
            raise DqError(f"ref('{name}') names no enabled model, seed or snapshot.")
        return self._relation_of(node)

    def _relation_of(self, node: Any) -> object:
        from dbt.compilation import Compiler

        if node.is_ephemeral_model:
            if not node.extra_ctes_injected:
                Compiler(self._adapter.config).compile_node(node, self._manifest, write=False)
            return _Subquery(node.name, node.compiled_code)
        if node.resource_type == "source":
            return self._context["source"](node.source_name, node.name)
        return self._adapter.Relation.create_from(self._adapter.config, node)

    def check(self, name: str, relation: object, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """What the generic test makes of `arguments` as they stand in YAML; see macros/kernel/check.sql."""
        from dbt.clients.jinja import GENERIC_TEST_KWARGS_NAME, add_rendered_test_kwargs

        context: Any = ChainMap({}, self._context)
        test: Any = SimpleNamespace(test_metadata=SimpleNamespace(kwargs=dict(arguments)))
        with connected(self._adapter):
            add_rendered_test_kwargs(context, test)
            found: dict[str, Any] = self.call(f"test_{name}", relation, **context[GENERIC_TEST_KWARGS_NAME])
            return found
