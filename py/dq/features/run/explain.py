"""`dq run --explain`."""

from collections import defaultdict

from dq.dbt import Selected
from dq.features.run.plan import Plan
from dq.model.words import count, printable
from dq.output.as_json import write_json
from dq.warehouse.executor import open_executor
from dq.warehouse.statements import batches, fuse


def explain(selected: Selected, format_: str) -> str | bytes:
    with open_executor(selected.client) as executor:
        plan = Plan(selected, executor)
        probes = [probe for group in plan.groups() for probe in group]
    statements = [
        ([plan.fused[index].test for index in batch], fuse([probes[index] for index in batch]).sql)
        for batch in batches(probes)
    ]
    if format_ == "json":
        listed = [{"tests": [each.id for each in tests], "sql": sql} for tests, sql in statements]
        others = [{"test": test.id, "reason": reason} for test, reason in plan.others]
        return write_json({"format": 1, "statements": listed, "by_dbt": others})

    lines = [
        f"-- {count(len(plan.fused), 'test')} in {count(len(statements), 'statement')}; "
        f"{len(plan.others):,} by dbt."
    ]
    by_reason = defaultdict(list)
    for test, reason in plan.others:
        by_reason[reason].append(test)
    for reason, tests in by_reason.items():
        lines += "", f"-- By dbt: {reason}.", *(f"--   {printable(each.name)}" for each in tests)
    for number, (tests, sql) in enumerate(statements, 1):
        lines += (
            "",
            f"-- Statement {number}: {count(len(tests), 'test')}.",
            *(f"--   {printable(each.name)}" for each in tests),
            f"{sql};",
        )
    return "\n".join(lines) + "\n"
