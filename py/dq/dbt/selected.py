"""The tests that dbt has selected, rendered by their own macros but without a context for each.

Setting up that context is most of what a test costs dbt.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from copy import copy
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from dq.dbt.client import Client, connected
from dq.dbt.macros import PACKAGE, has_package, speed_up
from dq.model.checks import CHECK_TYPES
from dq.model.errors import DqError

BUILT_IN = ("not_null", "unique", "accepted_values")

# An argument that means the same in every test.
_RELATION = re.compile(
    r"\{\{ (?P<filter>get_where_subquery)\((?P<model>(?:ref|source)\([\w\s',=.-]*\))\) \}\}"
    r"""|(?P<other>(?:ref|source)\([\w\s'",=.-]*\))"""
)
_RENDERED = re.compile(r"\{[{%#]|[#%}]\}|\r|\n\Z|\A\s*(env_var|ref|var|source|doc)\s*\(")
# These choose where or how the test's statement runs.
_OF_THE_STATEMENT = re.compile("header|warehouse|compute|query_tag|reservation|execution")


class Test(NamedTuple):
    id: str
    name: str
    # "dq", or one of BUILT_IN. Else None, with the reason.
    kind: str | None
    reason: str = ""
    limit: Any = None
    fail_calc: str = ""
    warn_if: str = ""
    error_if: str = ""


class Rendered(NamedTuple):
    arguments: dict[str, Any]
    # For dq's: see macros/kernel/check.sql. For dbt's: its SQL.
    body: Any
    # Each as "name as (...)".
    ctes: tuple[str, ...]


class Selected:
    """One thread at a time may render."""

    def __init__(self, task: Any) -> None:
        from dbt.adapters.factory import get_adapter, get_adapter_package_names

        self._task, self._manifest, self._adapter = task, task.manifest, get_adapter(task.config)
        self.client = Client(self._adapter)
        self._internal = get_adapter_package_names(task.config.credentials.type)
        self._nodes = {
            each.unique_id: each for each in sorted(task._flattened_nodes, key=lambda each: each.unique_id)
        }
        self._contexts: dict[str, dict[str, Any]] = {}
        self._relations: dict[object, tuple[Any, list[str]]] = {}
        self._ctes: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
        self._is_original = cache(self._is_original_macro)
        self._render_test: dict[str, Any] = {}
        self._scope: dict[str, Any] = {}
        self._checks: dict[str, dict[str, Any]] = {}
        self.results: list[Any] = []
        self.tests = list(map(self._classify, self._nodes.values()))

    def _classify(self, node: Any) -> Test:
        generic, config = getattr(node, "test_metadata", None), node.config
        if generic is None:
            return Test(
                node.unique_id,
                node.name,
                None,
                "a unit test" if node.resource_type == "unit_test" else "a singular test",
            )
        self._context(node)
        kind, reason = generic.namespace or generic.name, ""
        if kind != PACKAGE and (generic.namespace or kind not in BUILT_IN):
            reason = "neither one of dq's checks, nor not_null, unique or accepted_values"
        elif kind == PACKAGE and not has_package(self._manifest):
            reason = "the project's dq package is older than this dq; run `dq init --upgrade`"
        elif node.is_relational:
            reason = "it stores its failures"
        elif any(map(_OF_THE_STATEMENT.search, config._extra)) or getattr(config, "sql_header", None):
            reason = "its config chooses how its statement runs"
        else:
            names = [*([] if kind == PACKAGE else [f"test_{kind}"]), f"materialization {config.materialized}"]
            names += "get_test_sql", "get_limit_subquery_sql", "should_store_failures"
            reason = next(
                (f"{each} is overridden" for each in names if not self._is_original(node.package_name, each)),
                "",
            )
        settings = config.limit, config.fail_calc, config.warn_if, config.error_if
        return Test(node.unique_id, node.name, None if reason else kind, reason, *settings)

    def _is_original_macro(self, package: str, name: str) -> bool:
        context, config = self._contexts[package], self._task.config
        if name.startswith("materialization "):
            found = self._manifest.find_materialization_macro_by_name(
                config.project_name, name.split()[1], self._adapter.type()
            )
            return found is not None and found.package_name in self._internal
        macros = [getattr(context.get(name), "macro", None)]
        if f"default__{name}" in context["dbt"]:
            macros.append(context["adapter"].dispatch(name, "dbt").macro)
        # An adapter's own form of a test may count otherwise.
        allowed = ["dbt"] if name.startswith("test_") else self._internal
        return all(each is None or each.package_name in allowed for each in macros)

    def _context(self, node: Any) -> dict[str, Any]:
        """One for each package, whose variables and macros its tests see."""
        from dbt.context.providers import generate_runtime_model_context

        if node.package_name not in self._contexts:
            context = generate_runtime_model_context(node, self._task.config, self._manifest)
            self._contexts[node.package_name] = context
            for generator in context["dbt"].values():
                generator.get_macro = cache(generator.get_macro)
            if has_package(self._manifest):
                speed_up(context, self.client)
                self._render_test[node.package_name] = context[PACKAGE]["render_test"]
                context[PACKAGE]["render_test"] = context["return"]
        return self._contexts[node.package_name]

    def _enter(self, node: Any) -> dict[str, Any]:
        context = self._context(node)
        for name in ("config", "ref", "source"):
            context["builtins"][name].model = node
        return context

    def arguments(self, test: Test) -> dict[str, Any]:
        from dbt.clients.jinja import GENERIC_TEST_KWARGS_NAME

        node = self._nodes[test.id]
        given, context = node.test_metadata.kwargs, self._enter(node)
        relations = {
            key: each
            for key, each in given.items()
            if isinstance(each, str) and key != "column_name" and _RELATION.fullmatch(each)
        }
        is_plain = all(
            _is_plain(each) for key, each in given.items() if key not in relations and key != "column_name"
        )
        if not (
            is_plain
            and all(
                self._is_original(node.package_name, each) for each in ("ref", "source", "get_where_subquery")
            )
        ):
            with connected(self._adapter):
                own: dict[str, Any] = self._task.compiler._create_node_context(node, self._manifest, {})[
                    GENERIC_TEST_KWARGS_NAME
                ]
            return own

        arguments = dict(given)
        for name, text in relations.items():
            key = text, node.config.where, node.package_name
            if key not in self._relations:
                earlier, node.extra_ctes = node.extra_ctes, []
                with connected(self._adapter):
                    value = _relation(text, context)
                self._relations[key], node.extra_ctes = (
                    (value, [each.id for each in node.extra_ctes]),
                    earlier,
                )
            arguments[name], ephemerals = self._relations[key]
            for each in ephemerals:
                node.set_cte(each, None)
        return arguments

    def look_up(self, test: Test, arguments: Mapping[str, Any]) -> None:
        """Fills the macros' own store of columns. Any thread may, for a test with no `where`."""
        macros = self._contexts[self._nodes[test.id].package_name][PACKAGE]
        with connected(self._adapter):
            macros["find_column"](
                macros["new_scope"](test.name, arguments["model"]), arguments["column_name"]
            )

    def render(self, test: Test, arguments: dict[str, Any]) -> Rendered:
        node = self._nodes[test.id]
        context, name = self._enter(node), f"test_{node.test_metadata.name}"
        # Only the monitors read more of `model` than its own keys of config.
        is_monitor = name in ("test_historical_stability", "test_schema_compliance")
        context["model"].clear()
        context["model"].update(
            node.to_dict(omit_none=True) if is_monitor else {"config": node.config._extra}
        )
        with connected(self._adapter):
            body = self._check(node, name, arguments) if test.kind == PACKAGE else context[name](**arguments)
            return Rendered(arguments, body, self._ctes_of(node))

    def _check(self, node: Any, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """A check on one column is the same for any table whose column has that name and type."""
        check_type = CHECK_TYPES.get(node.test_metadata.name)
        macros, model = self._contexts[node.package_name][PACKAGE], arguments["model"]
        if not (check_type and check_type.depends_only_on_column):
            return dict(macros[name](**arguments))
        if self._scope.get("model") is not model:
            self._scope = macros["new_scope"](name, model)
        column = macros["find_column"](self._scope, arguments.get("column_name"))
        key = repr(
            (
                name,
                node.package_name,
                node.config._extra,
                column,
                self._scope["measurable"],
                arguments | {"model": None},
            )
        )
        if key not in self._checks:
            self._checks[key] = macros[name](**arguments)
        return self._checks[key] | dict.fromkeys(("source", "bad_source"), self._scope["source"])

    def _ctes_of(self, node: Any) -> tuple[str, ...]:
        key = tuple(sorted(each.id for each in node.extra_ctes))
        if key not in self._ctes:
            stand_in = copy(node)
            stand_in.compiled_code = "select 1"
            _, found = self._task.compiler._recursively_prepend_ctes(stand_in, self._manifest, {})
            self._ctes[key] = tuple(each.sql.strip() for each in found)
        return self._ctes[key]

    def verdict_sql(self, test: Test, check: Mapping[str, Any]) -> str:
        return str(self._contexts[self._nodes[test.id].package_name][PACKAGE]["result_sql"](check))

    def sql_with(self, test: Test, check: dict[str, Any], figures: Sequence[Any]) -> str:
        """What `dbt test` would have compiled, had its measuring query given these."""
        node = self._nodes[test.id]
        self._enter(node)
        try:
            return str(self._render_test[node.package_name](check | {"figures": figures}))
        except Exception as error:
            raise DqError(str(error)) from error

    def record(
        self, test: Test, sql: str, failures: int, turns: tuple[bool, bool], times: Sequence[datetime]
    ) -> None:
        """`turns` are warn_if and error_if. `times` are the starts of rendering and querying, and the end."""
        from dbt.artifacts.schemas.results import TimingInfo
        from dbt.task.test import TestResultData, TestRunner

        node = self._nodes[test.id]
        node.compiled, node.compiled_code, node.extra_ctes, node.extra_ctes_injected = True, sql, [], True
        # This is where dbt applies `severity` and --warn-error.
        result = TestRunner.build_test_run_result(None, node, TestResultData(failures, *turns, {}))  # type: ignore[arg-type]
        result.timing = [TimingInfo("compile", *times[:2]), TimingInfo("execute", *times[1:])]
        result.execution_time = (times[2] - times[0]).total_seconds() / len(self.tests)
        self.results.append(result)


def _relation(text: str, context: Mapping[str, Any]) -> Any:
    """What Jinja would make of it, without compiling a template."""
    found: Any = _RELATION.fullmatch(text)
    call: Any = ast.parse(found["model"] or found["other"], mode="eval").body
    named = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
    relation = context[call.func.id](*map(ast.literal_eval, call.args), **named)
    return context[found["filter"]](relation) if found["filter"] else relation


def _is_plain(value: object) -> bool:
    """Whether dbt renders it as it stands."""
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return not _RENDERED.search(value) if isinstance(value, str) else isinstance(value, int | float | None)
