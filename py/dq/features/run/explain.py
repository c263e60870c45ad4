"""`dq run --explain`: the statements that would run, and why the other tests would go to dbt."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from dq.dbt.compat.run_tests import inspect_tests
from dq.dbt.compat.selected import SelectedTest, SelectedTests
from dq.dbt.connection import Connection
from dq.features.run.plan import Plan
from dq.model.words import count, printable
from dq.output.as_json import encode_json
from dq.warehouse.executor import open_executor
from dq.warehouse.progress import progress
from dq.warehouse.statements import batches, fuse


def explain(
    connection: Connection, flags: Sequence[str], format_: str, notify: Callable[[str], None]
) -> str | bytes:
    """Return the plan for the tests that these flags of `dbt test` select, as text or JSON."""
    # The tests can be inspected only while dbt runs, so the plan is made in a callback.
    plans: list[str | bytes] = []
    inspect_tests(
        connection, flags, lambda tests: plans.append(_describe_plan(tests, format_)), notify, progress
    )
    if plans:
        return plans[0]
    # This dbt's internals are unknown, so dq cannot even list the tests. `notify` has said why.
    if format_ == "json":
        return encode_json({"format": 1, "statements": [], "by_dbt": None})
    return "-- Every test would go to dbt.\n"


def _describe_plan(selected: SelectedTests, format_: str) -> str | bytes:
    with open_executor(selected.client) as executor:
        plan = Plan(selected, executor)
        probes = [probe for group in plan.probe_groups() for probe in group]
    # Each statement is a pair: the tests that share it, and its SQL.
    statements = [
        ([plan.fused_tests[index].test for index in batch], fuse([probes[index] for index in batch]).sql)
        for batch in batches(probes)
    ]
    if format_ == "json":
        return encode_json(
            {
                "format": 1,
                "statements": [
                    {"tests": [test.id for test in tests], "sql": sql} for tests, sql in statements
                ],
                "by_dbt": [{"test": test.id, "reason": reason} for test, reason in plan.left_to_dbt],
            }
        )

    lines = [
        f"-- {count(len(plan.fused_tests), 'test')} in {count(len(statements), 'statement')}; "
        f"{len(plan.left_to_dbt):,} by dbt."
    ]
    tests_by_reason = defaultdict(list)
    for test, reason in plan.left_to_dbt:
        tests_by_reason[reason].append(test)
    for reason, tests in tests_by_reason.items():
        lines += ["", f"-- By dbt: {reason}.", *_name_lines(tests)]
    for number, (tests, sql) in enumerate(statements, 1):
        lines += ["", f"-- Statement {number}: {count(len(tests), 'test')}.", *_name_lines(tests), f"{sql};"]
    return "\n".join(lines) + "\n"


def _name_lines(tests: list[SelectedTest]) -> list[str]:
    return [f"--   {printable(test.name)}" for test in tests]
