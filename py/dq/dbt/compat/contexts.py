"""One Jinja context for all the tests of a package. Making one for each test is most of what dbt spends."""

import ast
import re
from functools import cache
from typing import Any

from dq.dbt.compat.client import connected
from dq.dbt.compat.macros import Macros, has_current_package

# A plain ref() or source(), which means the same in every test. dbt wraps the test's own in a filter.
_RELATION_ARGUMENT = re.compile(
    r"\{\{ (?P<filter>get_where_subquery)\((?P<model>(?:ref|source)\([\w\s',=.-]*\))\) \}\}"
    r"""|(?P<other>(?:ref|source)\([\w\s'",=.-]*\))"""
)
# dbt renders an argument's Jinja, calls text that looks like a function, and changes line ends.
CHANGED_BY_RENDERING = re.compile(r"\{[{%#]|[#%}]\}|\r|\n\Z|\A\s*(env_var|ref|var|source|doc)\s*\(")


class PackageContext:
    """The variables and macros that one package's tests see. One thread at a time may use it."""

    def __init__(self, task: Any, adapter: Any, first_test: Any) -> None:
        from dbt.adapters.factory import get_adapter_package_names
        from dbt.context.providers import generate_runtime_model_context

        self._task = task
        self._adapter = adapter
        self._dbt_packages = get_adapter_package_names(task.config.credentials.type)
        self._context = generate_runtime_model_context(first_test, task.config, task.manifest)
        if has_current_package(task.manifest):
            self.macros = Macros(self._context, adapter)
        # By an argument's text and the test's `where`: the relation, and the ephemeral models that it reads.
        self._relations: dict[tuple[str, str | None], tuple[Any, list[str]]] = {}
        self.is_overridden = cache(self._is_overridden)

    def _is_overridden(self, macro_name: str) -> bool:
        """Return whether the tests get another macro than dbt's own. It may be "materialization NAME"."""
        if macro_name.startswith("materialization "):
            materialization = self._task.manifest.find_materialization_macro_by_name(
                self._task.config.project_name, macro_name.split()[1], self._adapter.type()
            )
            return materialization is None or materialization.package_name not in self._dbt_packages
        macros = [getattr(self._context.get(macro_name), "macro", None)]
        if f"default__{macro_name}" in self._context["dbt"]:
            macros.append(self._context["adapter"].dispatch(macro_name, "dbt").macro)
        # Even an adapter's own form of a test may count failures differently.
        trusted_packages = ["dbt"] if macro_name.startswith("test_") else self._dbt_packages
        return any(macro is not None and macro.package_name not in trusted_packages for macro in macros)

    def switch_to(self, node: Any) -> None:
        """Make `config`, ref() and source() belong to this test."""
        for name in ("config", "ref", "source"):
            self._context["builtins"][name].model = node

    def set_model(self, model: dict[str, Any]) -> None:
        """Set what macros read as the variable `model`, which is the test's own node."""
        self._context["model"].clear()
        self._context["model"].update(model)

    def built_in_test_sql(self, test_name: str, arguments: dict[str, Any]) -> str:
        with connected(self._adapter):
            return str(self._context[f"test_{test_name}"](**arguments))

    def render_arguments(self, node: Any) -> dict[str, Any]:
        """Return the test's arguments as its macro gets them. Only those with Jinja need a new context."""
        self.switch_to(node)
        arguments = dict(node.test_metadata.kwargs)
        # dbt does not render the column's name.
        renderable = {name: value for name, value in arguments.items() if name != "column_name"}
        relation_names = [
            name
            for name, value in renderable.items()
            if isinstance(value, str) and _RELATION_ARGUMENT.fullmatch(value)
        ]
        has_jinja = not all(
            _is_plain(value) for name, value in renderable.items() if name not in relation_names
        )
        if has_jinja or any(map(self.is_overridden, ("ref", "source", "get_where_subquery"))):
            return self._arguments_from_dbt(node)
        return arguments | {name: self._relation(node, arguments[name]) for name in relation_names}

    def _arguments_from_dbt(self, node: Any) -> dict[str, Any]:
        from dbt.clients.jinja import GENERIC_TEST_KWARGS_NAME

        with connected(self._adapter):
            own_context = self._task.compiler._create_node_context(node, self._task.manifest, {})
        return dict(own_context[GENERIC_TEST_KWARGS_NAME])

    def _relation(self, node: Any, argument: str) -> Any:
        """Resolve a ref() or source() once, and add the ephemeral models that it reads to the test."""
        key = argument, node.config.where
        if key not in self._relations:
            # ref() notes the ephemeral models on the node, so an empty list shows those of this call.
            earlier_ctes, node.extra_ctes = node.extra_ctes, []
            with connected(self._adapter):
                relation = self._evaluate_relation(argument)
            self._relations[key] = relation, [cte.id for cte in node.extra_ctes]
            node.extra_ctes = earlier_ctes
        relation, ephemeral_ids = self._relations[key]
        for ephemeral_id in ephemeral_ids:
            node.set_cte(ephemeral_id, None)
        return relation

    def _evaluate_relation(self, argument: str) -> Any:
        """Return what Jinja would make of the argument, without the millisecond of compiling a template."""
        match: Any = _RELATION_ARGUMENT.fullmatch(argument)
        call: Any = ast.parse(match["model"] or match["other"], mode="eval").body
        keywords = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
        relation = self._context[call.func.id](*map(ast.literal_eval, call.args), **keywords)
        return self._context[match["filter"]](relation) if match["filter"] else relation


def _is_plain(argument: object) -> bool:
    """Return whether dbt passes the argument to the test's macro unchanged."""
    if isinstance(argument, dict):
        return all(map(_is_plain, argument.values()))
    if isinstance(argument, list):
        return all(map(_is_plain, argument))
    if isinstance(argument, str):
        return not CHANGED_BY_RENDERING.search(argument)
    return isinstance(argument, int | float | None)
