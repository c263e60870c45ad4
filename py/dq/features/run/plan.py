"""Which tests are evaluated together, and what each asks of its table."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from dq.dbt import Rendered, Selected, Test
from dq.model.errors import DqError
from dq.warehouse.executor import Executor
from dq.warehouse.statements import Probe, probe_of_check

# What macros/kernel/dbt_test.sql configures.
DQ_FAIL_CALC = "coalesce(max(dq__failures), 0)"
_DQ_CONDITIONS: dict[str, "Condition"] = {
    ">= 0 and coalesce(max(dq__status), 'pass') <> 'pass'": lambda _, status: status != "pass",
    "> 0 and max(dq__status) = 'fail'": lambda failures, status: failures > 0 and status == "fail",
}
_SIGNS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
}
_NAME = r'(?:[^\W\d]\w*|"[^"]+"|`[^`]+`)'
_COLUMN = re.compile(rf"{_NAME}(\.{_NAME})*")
_BROKEN = "it cannot be rendered, and dbt will say why"

# On the count of failures, and the status that one of dq's checks gave itself.
Condition = Callable[[int, str], bool]


class Fused(NamedTuple):
    test: Test
    rendered: Rendered
    probe: Probe
    warn_if: Condition
    error_if: Condition
    # For accepted_values, which counts distinct bad values: asked only if several rows are bad.
    follow_up: Probe | None = None


def _condition(test: Test, sql: str) -> Condition | None:
    found = re.fullmatch(r"\s*(>=|<=|!=|<>|>|<|=)\s*(\d+(?:\.\d+)?)\s*", sql)
    if found:
        return lambda failures, _: bool(_SIGNS[found[1]](failures, Decimal(found[2])))
    return _DQ_CONDITIONS.get(sql) if test.kind == "dq" else None


def _obstacle(test: Test) -> str | None:
    if test.kind is None:
        return test.reason
    if test.fail_calc != (DQ_FAIL_CALC if test.kind == "dq" else "count(*)"):
        return "it has a fail_calc of its own"
    if not (_condition(test, test.warn_if) and _condition(test, test.error_if)):
        return "its warn_if or error_if is no plain comparison"
    return (
        None
        if test.limit is None or (type(test.limit) is int and test.limit >= 0)
        else "its limit is no whole number"
    )


class Plan:
    def __init__(self, selected: Selected, executor: Executor) -> None:
        self._selected = selected
        self.fused: list[Fused] = []
        # Each with the reason that it goes to dbt.
        self.others: list[tuple[Test, str]] = []
        self._by_table: dict[str, list[tuple[Test, dict[str, Any]]]] = defaultdict(list)
        for test in selected.tests:
            self._add(test)
        self.size = sum(map(len, self._by_table.values()))

        # Rendering would look up one table's columns after another's.
        firsts = (next(filter(_names_a_column, each), None) for each in self._by_table.values())
        executor.each("Looking up columns", lambda each: selected.look_up(*each), list(filter(None, firsts)))

    def _add(self, test: Test) -> None:
        reason = _obstacle(test)
        try:
            arguments = {} if reason else self._selected.arguments(test)
        except DqError:
            reason = _BROKEN
        if not reason and test.kind != "dq" and not _COLUMN.fullmatch(str(arguments.get("column_name", ""))):
            reason = "its column is an expression"
        elif not reason and test.kind == "accepted_values" and _has_expressions(arguments):
            reason = "its values are expressions"
        if reason:
            self.others.append((test, reason))
        else:
            self._by_table[str(arguments["model"])].append((test, arguments))

    def groups(self) -> Iterator[list[Probe]]:
        """Renders the tests of one table and filter at a time, and adds them to `fused`."""
        for tests in self._by_table.values():
            first = len(self.fused)
            for test, arguments in tests:
                try:
                    rendered = self._selected.render(test, arguments)
                except DqError:
                    self.others.append((test, _BROKEN))
                    continue
                warn_if, error_if = _condition(test, test.warn_if), _condition(test, test.error_if)
                assert warn_if and error_if
                probe, *more = _probes(self._selected, test, rendered)
                self.fused.append(Fused(test, rendered, probe, warn_if, error_if, *more))
            yield [each.probe for each in self.fused[first:]]


def _has_expressions(arguments: dict[str, Any]) -> bool:
    """In dbt's own test they could not read the table's columns."""
    values = arguments.get("values")
    literal = "[^']*" if arguments.get("quote", True) else r"(?i)-?[\d.]+|true|false|null|'[^']*'"
    return not isinstance(values, list) or not all(
        re.fullmatch(literal, str(each).replace("''", "")) for each in values
    )


def _names_a_column(pair: tuple[Test, dict[str, Any]]) -> bool:
    test, arguments = pair
    return test.kind == "dq" and "column_name" in arguments and not isinstance(arguments["model"], str)


def _probes(selected: Selected, test: Test, rendered: Rendered) -> list[Probe]:
    arguments, body, ctes = rendered
    if test.kind == "dq":
        if body.get("shared"):
            body = body | {"own_scan": None, "aggregates": body["shared"]}
        return [probe_of_check(body, selected.verdict_sql(test, body), ctes)]
    # Spelt as describe_relation does, so that dbt's tests and dq's checks share a scan.
    model, column = str(arguments["model"]), arguments["column_name"]
    source = f"(select * from {model}) dq_row" if model.startswith("(") else f"{model} dq_row"
    if test.kind == "not_null":
        nulls = f"count(case when {column} is null then 1 end)"
        return [Probe(source, {"failures": nulls, "bad_rows": nulls, "rows_judged": "count(*)"}, ctes=ctes)]
    if test.kind == "unique":
        keys = f"select count(*) as dq__copies from {source} where {column} is not null group by {column}"
        figures = {
            "failures": "count(case when dq__copies > 1 then 1 end)",
            "bad_rows": "sum(dq__copies - 1)",
            "rows_judged": "count(*)",
        }
        return [Probe(f"({keys}) dq_keys", figures, ctes=ctes)]
    bad = f"{column} not in {body.partition('where value_field not in')[2].strip()}"
    bad_rows = f"count(case when {bad} then 1 end)"
    values = f"(select 1 as dq__one from {source} where {bad} group by {column}) dq_values"
    return [
        Probe(
            source, {"failures": bad_rows, "bad_rows": bad_rows, "rows_judged": f"count({column})"}, ctes=ctes
        ),
        Probe(values, {"failures": "count(*)"}, ctes=ctes),
    ]
