"""The tests that dbt has selected: which of them dq can evaluate, their SQL, and their results for dbt."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from datetime import datetime
from typing import Any, NamedTuple

from dq.dbt.artifacts.nodes import DQ_PACKAGE
from dq.dbt.compat.client import Client, connected
from dq.dbt.compat.contexts import PackageContext
from dq.dbt.compat.macros import CheckDefinition, CheckVerdict, Macros, has_current_package
from dq.model.checks import CHECK_TYPES

BUILT_IN_TESTS = ("not_null", "unique", "accepted_values")

# Config keys that choose where or how a test's statement runs, which a shared statement cannot honour.
_EXECUTION_CONFIG_KEYS = re.compile("header|warehouse|compute|query_tag|reservation|execution")


class SelectedTest(NamedTuple):
    """A test that dbt has selected, and whether dq can evaluate it in dbt's place."""

    id: str
    name: str
    # "dq" for one of dq's checks, or one of BUILT_IN_TESTS. None if dbt must run the test.
    kind: str | None
    # Why dbt must run it.
    reason_for_dbt: str = ""
    # The rest is the test's config.
    limit: Any = None
    fail_calc: str = ""
    warn_if: str = ""
    error_if: str = ""


class RenderedTest(NamedTuple):
    arguments: dict[str, Any]
    # The CTEs of the ephemeral models that it reads, each as "name as (...)".
    ctes: tuple[str, ...]
    # One of dq's checks has a definition, and one of dbt's own tests has SQL.
    definition: CheckDefinition | None = None
    sql: str = ""

    @property
    def accepted_values_sql(self) -> str:
        """The list in parentheses with which dbt's accepted_values ends, quoted as dbt quoted it."""
        return self.sql.partition("where value_field not in")[2].strip()


class RunTimes(NamedTuple):
    started: datetime
    # When dq had decided which tests to evaluate. dbt's results give it as the end of compiling.
    planned: datetime
    finished: datetime


class SelectedTests:
    """The tests of a running `dbt test`. One thread at a time may render them."""

    def __init__(self, task: Any) -> None:
        from dbt.adapters.factory import get_adapter

        self._task = task
        self._adapter = get_adapter(task.config)
        self.client = Client(self._adapter)
        self._nodes = {node.unique_id: node for node in task._flattened_nodes}
        self._contexts_by_package: dict[str, PackageContext] = {}
        self._ctes_by_model_ids: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
        self._shared_definitions: dict[str, CheckDefinition] = {}
        # What the macro new_scope last returned about a table. Consecutive tests often share their table.
        self._last_scope: dict[str, Any] = {}
        self.tests = [self._classify(self._nodes[test_id]) for test_id in sorted(self._nodes)]
        # dbt's result objects for the tests that dq has evaluated.
        self.results: list[Any] = []

    def _classify(self, node: Any) -> SelectedTest:
        generic_test = getattr(node, "test_metadata", None)
        if generic_test is None:
            reason = "a unit test" if node.resource_type == "unit_test" else "a singular test"
            return SelectedTest(node.unique_id, node.name, None, reason)
        # The namespace is the package in a name such as dq.range. dbt's own tests have none.
        kind = generic_test.namespace or generic_test.name
        reason = self._reason_for_dbt(node, kind)
        return SelectedTest(
            node.unique_id,
            node.name,
            None if reason else kind,
            reason,
            limit=node.config.limit,
            fail_calc=node.config.fail_calc,
            warn_if=node.config.warn_if,
            error_if=node.config.error_if,
        )

    def _reason_for_dbt(self, node: Any, kind: str) -> str:
        """Return why dbt must run this generic test, or an empty string if dq can evaluate it."""
        config = node.config
        if kind != DQ_PACKAGE and (node.test_metadata.namespace or kind not in BUILT_IN_TESTS):
            return "neither one of dq's checks, nor not_null, unique or accepted_values"
        if kind == DQ_PACKAGE and not has_current_package(self._task.manifest):
            return "the project's dq package is older than this dq; run `dq init --upgrade`"
        # dbt calls a test relational if it has store_failures.
        if node.is_relational:
            return "it stores its failures"
        if any(map(_EXECUTION_CONFIG_KEYS.search, config._extra)) or getattr(config, "sql_header", None):
            return "its config chooses how its statement runs"

        macro_names = [] if kind == DQ_PACKAGE else [f"test_{kind}"]
        macro_names.append(f"materialization {config.materialized}")
        macro_names += "get_test_sql", "get_limit_subquery_sql", "should_store_failures"
        overridden_macro = next(filter(self._context(node).is_overridden, macro_names), None)
        return f"{overridden_macro} is overridden" if overridden_macro else ""

    def _context(self, node: Any) -> PackageContext:
        if node.package_name not in self._contexts_by_package:
            self._contexts_by_package[node.package_name] = PackageContext(self._task, self._adapter, node)
        return self._contexts_by_package[node.package_name]

    def macros_of(self, test: SelectedTest) -> Macros:
        """Return dq's macros as this test sees them. It must be one of dq's checks."""
        return self._context(self._nodes[test.id]).macros

    def render_arguments(self, test: SelectedTest) -> dict[str, Any]:
        node = self._nodes[test.id]
        return self._context(node).render_arguments(node)

    def look_up_columns(self, test: SelectedTest, arguments: Mapping[str, Any]) -> None:
        """Query the columns of the test's table ahead of time, so that `render` finds them in the cache.

        Any thread may call this, as long as the test has no `where`.
        """
        macros = self.macros_of(test)
        scope = macros.call_connected("new_scope", test.name, arguments["model"])
        macros.call_connected("find_column", scope, arguments["column_name"])

    def render(self, test: SelectedTest, arguments: dict[str, Any]) -> RenderedTest:
        node = self._nodes[test.id]
        test_name = node.test_metadata.name
        check_type = CHECK_TYPES.get(test_name)
        context = self._context(node)
        context.switch_to(node)
        # The macros see the test's node as `model`. Converting all of it is slow, and only the monitors (the
        # checks that compare with earlier runs) read more of it than the config keys that dbt does not know.
        is_monitor = check_type and check_type.is_monitor
        context.set_model(node.to_dict(omit_none=True) if is_monitor else {"config": node.config._extra})

        if test.kind != DQ_PACKAGE:
            sql = context.built_in_test_sql(test_name, arguments)
            return RenderedTest(arguments, self._ctes_of(node), sql=sql)
        if check_type and check_type.depends_only_on_column:
            definition = self._shared_definition(node, context.macros, arguments)
        else:
            definition = context.macros.define_check(test_name, arguments)
        return RenderedTest(arguments, self._ctes_of(node), definition)

    def _shared_definition(self, node: Any, macros: Macros, arguments: dict[str, Any]) -> CheckDefinition:
        """Return the check's definition, reusing that of another table with a column of this name and type.

        Only the FROM clauses differ between such tables. Not running the macro again saves 0.2 s of a run.
        """
        check_name, relation = node.test_metadata.name, arguments["model"]
        if self._last_scope.get("model") is not relation:
            self._last_scope = macros.call_connected("new_scope", check_name, relation)
        scope = self._last_scope
        column = macros.call_connected("find_column", scope, arguments.get("column_name"))
        other_arguments = arguments | {"model": None}
        key = repr(
            (check_name, node.package_name, node.config._extra, column, scope["measurable"], other_arguments)
        )
        if key not in self._shared_definitions:
            self._shared_definitions[key] = macros.define_check(check_name, arguments)
        return self._shared_definitions[key] | {"source": scope["source"], "bad_source": scope["source"]}

    def _ctes_of(self, node: Any) -> tuple[str, ...]:
        """Return the CTEs of the ephemeral models that the test reads."""
        model_ids = tuple(sorted(cte.id for cte in node.extra_ctes))
        if model_ids not in self._ctes_by_model_ids:
            # dbt prepends the CTEs to a node's compiled code, so it gets a copy with a dummy query.
            stand_in = copy(node)
            stand_in.compiled_code = "select 1"
            with connected(self._adapter):
                _, ctes = self._task.compiler._recursively_prepend_ctes(stand_in, self._task.manifest, {})
            self._ctes_by_model_ids[model_ids] = tuple(cte.sql.strip() for cte in ctes)
        return self._ctes_by_model_ids[model_ids]

    def conclude(self, test: SelectedTest, check: CheckDefinition, figures: Sequence[Any]) -> CheckVerdict:
        """Let the macros judge `figures`: the row that the check's measuring query would have returned."""
        node = self._nodes[test.id]
        context = self._context(node)
        context.switch_to(node)
        return context.macros.conclude(check, figures)

    def record(
        self,
        test: SelectedTest,
        compiled_sql: str,
        failures: int,
        times: RunTimes,
        *,
        should_warn: bool,
        should_error: bool,
    ) -> None:
        """Add the test's result to those that dbt will get. The two flags are its warn_if and error_if."""
        from dbt.artifacts.schemas.results import TimingInfo
        from dbt.task.test import TestResultData, TestRunner

        node = self._nodes[test.id]
        node.compiled = node.extra_ctes_injected = True
        node.compiled_code = compiled_sql
        node.extra_ctes = []
        # This is where dbt applies `severity` and --warn-error. The method does not use its runner.
        no_runner: Any = None
        result_data = TestResultData(failures, should_warn, should_error, {})
        result = TestRunner.build_test_run_result(no_runner, node, result_data)
        result.timing = [
            TimingInfo("compile", times.started, times.planned),
            TimingInfo("execute", times.planned, times.finished),
        ]
        result.execution_time = (times.finished - times.started).total_seconds() / len(self.tests)
        self.results.append(result)
