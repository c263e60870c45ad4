"""`dq run --explain`."""

from collections import defaultdict

from dq.dbt_calls import Selected
from dq.measure.executor import Executor
from dq.measure.statements import batches, fuse
from dq.output.as_json import write_json
from dq.run.plan import make_plan
from dq.words import count, printable


def explain(selected: Selected, format_: str) -> str | bytes:
    plan = make_plan(selected, Executor(selected.client))
    statements = [
        ([plan.fused[index].test for index in batch], fuse([plan.fused[index].probe for index in batch]).sql)
        for batch in batches([each.probe for each in plan.fused])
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
