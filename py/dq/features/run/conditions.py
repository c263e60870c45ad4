"""Reads a test's warn_if and error_if, which dbt would have the warehouse evaluate."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal

# A condition takes the number of failures and, for one of dq's checks, its own status, such as "pass".
Condition = Callable[[int, str], bool]

# macros/kernel/dbt_test.sql gives dq's checks this fail_calc, and this warn_if and error_if.
DQ_FAIL_CALC = "coalesce(max(dq__failures), 0)"
_DQ_CONDITIONS: dict[str, Condition] = {
    ">= 0 and coalesce(max(dq__status), 'pass') <> 'pass'": lambda _, status: status != "pass",
    "> 0 and max(dq__status) = 'fail'": lambda failures, status: failures > 0 and status == "fail",
}

_COMPARISON = re.compile(r"\s*(?P<operator>>=|<=|!=|<>|>|<|=)\s*(?P<number>\d+(?:\.\d+)?)\s*")
_OPERATORS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
}


def read_condition(sql: str, *, is_dq_check: bool) -> Condition | None:
    """Return the condition as a function, or None if only the warehouse can evaluate it."""
    if comparison := _COMPARISON.fullmatch(sql):
        compare, number = _OPERATORS[comparison["operator"]], Decimal(comparison["number"])
        return lambda failures, _: bool(compare(failures, number))
    return _DQ_CONDITIONS.get(sql) if is_dq_check else None
