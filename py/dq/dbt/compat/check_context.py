"""The one Jinja context in which the macros of dq's own checks run, for all of a package's tests."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dq.dbt.compat.macros import CheckDefinition, CheckVerdict, Macros
from dq.model.checks import CHECK_TYPES, reads_baseline


class CheckContext:
    """Defines and judges dq's checks. Any thread may call it, and the threads take turns."""

    def __init__(self, task: Any, adapter: Any, first_node: Any) -> None:
        from dbt.context.providers import generate_runtime_model_context

        self._context = generate_runtime_model_context(first_node, task.config, task.manifest)
        self._macros = Macros(self._context, adapter)
        self._turn = threading.Lock()
        self._shared_definitions: dict[str, CheckDefinition] = {}
        # What the macro new_scope last returned about a table. Consecutive tests often share their table.
        self._last_scope: dict[str, Any] = {}

    @contextmanager
    def _switched_to(self, node: Any) -> Iterator[None]:
        """Make `config`, ref() and source() belong to this test."""
        with self._turn:
            for name in ("config", "ref", "source"):
                self._context["builtins"][name].model = node
            yield

    def look_up_columns(self, table: Any, column_name: object) -> None:
        """Put the table's columns into the macros' cache, without making the other threads wait."""
        scope = self._macros.call_connected("new_scope", "", table)
        if scope["measurable"]:
            self._macros.call_connected("find_column", scope, column_name)

    def define(self, node: Any, arguments: dict[str, Any]) -> tuple[CheckDefinition, str]:
        """Return what the check measures, and the SQL that turns its aggregates into its result."""
        check_type = CHECK_TYPES.get(node.test_metadata.name)
        with self._switched_to(node):
            # The macros see the test's node as `model`. Converting all of it is slow, and only the checks
            # that compare with earlier runs read more than the config keys that dbt does not know.
            is_monitor = reads_baseline(f"dq.{node.test_metadata.name}", arguments)
            self._context["model"].clear()
            self._context["model"].update(
                node.to_dict(omit_none=True) if is_monitor else {"config": node.config._extra}
            )
            # A grouped check has a scan of its own, which names its table.
            if check_type and check_type.depends_only_on_column and not arguments.get("group_by"):
                definition = self._shared_definition(node, arguments)
            else:
                definition = self._macros.define_check(node.test_metadata.name, arguments)
            return definition, self._macros.result_sql(definition)

    def _shared_definition(self, node: Any, arguments: dict[str, Any]) -> CheckDefinition:
        """Return the check's definition, reusing that of another table with a column of this name and type.

        Only the FROM clauses differ between such tables. Not running the macro again saves 0.2 s of a run.
        """
        check_name, relation = node.test_metadata.name, arguments["model"]
        if self._last_scope.get("model") is not relation:
            self._last_scope = self._macros.call_connected("new_scope", check_name, relation)
        scope = self._last_scope
        column = self._macros.call_connected("find_column", scope, arguments.get("column_name"))
        key = repr((check_name, node.config._extra, column, scope["measurable"], arguments | {"model": None}))
        if key not in self._shared_definitions:
            self._shared_definitions[key] = self._macros.define_check(check_name, arguments)
        return self._shared_definitions[key] | {"source": scope["source"], "bad_source": scope["source"]}

    def conclude(self, node: Any, check: CheckDefinition, figures: Sequence[Any]) -> CheckVerdict:
        """Let the macros judge `figures`: the row that the check's measuring query would have returned."""
        with self._switched_to(node):
            return self._macros.conclude(check, figures)
