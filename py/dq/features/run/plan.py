"""Decides which tests are fused, that is evaluated in shared statements, and which are left to dbt.

A fused test becomes a probe: the aggregates that it needs from its table. Probes of one table share a scan.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from dq.dbt.compat.selected import RenderedTest, SelectedTest, SelectedTests
from dq.features.run import built_in
from dq.features.run.conditions import DQ_FAIL_CALC, Condition, read_condition
from dq.model.errors import DqError
from dq.warehouse.executor import Executor
from dq.warehouse.statements import Probe, probe_of_check

_CANNOT_RENDER = "it cannot be rendered, and dbt will say why"


class _PendingTest(NamedTuple):
    """A test that dq can evaluate, before its macro is rendered."""

    test: SelectedTest
    arguments: dict[str, Any]
    warn_if: Condition
    error_if: Condition


class FusedTest(NamedTuple):
    """A test that dq evaluates in a statement that other tests may share."""

    test: SelectedTest
    rendered: RenderedTest
    warn_if: Condition
    error_if: Condition
    probe: Probe
    # If `probe` finds more than one failure, this one gives their exact number.
    recount_probe: Probe | None


class Plan:
    """Sorts the tests into `fused_tests` and `left_to_dbt`. Reading probe_groups() completes both."""

    def __init__(self, selected: SelectedTests, executor: Executor) -> None:
        self._selected = selected
        # In the order of the probes that probe_groups() yields.
        self.fused_tests: list[FusedTest] = []
        # Each test comes with the reason why dbt runs it.
        self.left_to_dbt: list[tuple[SelectedTest, str]] = []
        self._pending_by_table: dict[str, list[_PendingTest]] = defaultdict(list)
        for test in selected.tests:
            if reason := self._queue(test):
                self.left_to_dbt.append((test, reason))
        self.pending_count = sum(map(len, self._pending_by_table.values()))

        # Rendering would look up the tables' columns one table at a time, so that is done on threads first.
        first_tests = (next(filter(_needs_columns, tests), None) for tests in self._pending_by_table.values())
        executor.map(
            "Looking up columns",
            lambda pending: selected.look_up_columns(pending.test, pending.arguments),
            list(filter(None, first_tests)),
        )

    def _queue(self, test: SelectedTest) -> str | None:
        """Add the test to those of its table, or return why dbt must run it."""
        if test.kind is None:
            return test.reason_for_dbt
        is_dq_check = test.kind == "dq"
        if test.fail_calc != (DQ_FAIL_CALC if is_dq_check else "count(*)"):
            return "it has a fail_calc of its own"
        warn_if = read_condition(test.warn_if, is_dq_check=is_dq_check)
        error_if = read_condition(test.error_if, is_dq_check=is_dq_check)
        if not (warn_if and error_if):
            return "its warn_if or error_if is no plain comparison"
        if test.limit is not None and (type(test.limit) is not int or test.limit < 0):
            return "its limit is no whole number"
        try:
            arguments = self._selected.render_arguments(test)
        except DqError:
            return _CANNOT_RENDER
        if not is_dq_check and (reason := built_in.reason_for_dbt(test.kind, arguments)):
            return reason
        self._pending_by_table[str(arguments["model"])].append(
            _PendingTest(test, arguments, warn_if, error_if)
        )
        return None

    def probe_groups(self) -> Iterator[list[Probe]]:
        """Render the tests, and yield a list of probes for each combination of table and `where`."""
        for pending_tests in self._pending_by_table.values():
            probes = []
            for test, arguments, warn_if, error_if in pending_tests:
                try:
                    rendered = self._selected.render(test, arguments)
                except DqError:
                    self.left_to_dbt.append((test, _CANNOT_RENDER))
                    continue
                probe, recount_probe = self._probes_of(test, rendered)
                self.fused_tests.append(FusedTest(test, rendered, warn_if, error_if, probe, recount_probe))
                probes.append(probe)
            yield probes

    def _probes_of(self, test: SelectedTest, rendered: RenderedTest) -> tuple[Probe, Probe | None]:
        check = rendered.definition
        if check is None:
            return built_in.probes_of(str(test.kind), rendered)
        if check.get("shared"):
            # The check has a second form that needs no join or grouping, and so can share the scan. If that
            # takes too much memory, the test goes to dbt, which runs the usual form.
            check = check | {"own_scan": None, "aggregates": check["shared"]}
        return probe_of_check(check, self._selected.macros_of(test).result_sql(check), rendered.ctes), None


def _needs_columns(pending: _PendingTest) -> bool:
    """Return whether rendering the test looks up its table's columns."""
    # With a `where`, dbt passes the text of a subquery as `model`, in place of a relation.
    has_where = isinstance(pending.arguments["model"], str)
    return pending.test.kind == "dq" and "column_name" in pending.arguments and not has_where
