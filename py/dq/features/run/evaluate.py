"""Runs a plan, and tells dbt each result. A broken test is left to dbt, and so gets dbt's own error."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from dq.dbt import Selected
from dq.dbt.artifacts import BAD_ROWS_MARK, HAD_ROWS_MARK, NO_ROWS_MARK
from dq.features.run.plan import Fused, Plan
from dq.model.errors import DqError
from dq.warehouse.executor import open_executor
from dq.warehouse.statements import Figures, Probe

_VERDICT = re.compile(r"select (\d+) as dq__failures, '(\w+)' as dq__status\s*$")


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def evaluate(selected: Selected) -> None:
    began = _now()
    outcomes: dict[int, tuple[str, int, str]] = {}
    # dbt's own tests pass on no rows, so their SQL gets a mark that tells the scorecard.
    marks: dict[int, str] = {}
    unsettled: dict[int, Probe] = {}

    def conclude(index: int, figures: Figures) -> None:
        with suppress(DqError):
            outcomes[index] = _outcome(selected, fused[index], figures)

    def take(index: int, figures: Figures) -> None:
        if "rows_judged" in figures:
            counted = BAD_ROWS_MARK.format(int(figures["bad_rows"])) if figures["bad_rows"] else ""
            marks[index] = counted + (HAD_ROWS_MARK if figures["rows_judged"] else NO_ROWS_MARK)
        if (follow_up := fused[index].follow_up) and figures["failures"] > 1:
            unsettled[index] = follow_up
        else:
            conclude(index, figures)

    with open_executor(selected.client) as executor:
        plan = Plan(selected, executor)
        fused, planned = plan.fused, _now()
        executor.measure_groups("Checking", plan.size, plan.groups(), take)
        answers = executor.measure("Counting bad values", list(unsettled.values()))
    for index, answer in zip(unsettled, answers, strict=True):
        if not isinstance(answer, DqError):
            conclude(index, answer)

    times = began, planned, _now()
    for index, (sql, failures, status) in sorted(outcomes.items()):
        each = fused[index]
        if each.rendered.ctes:
            sql = f"with {', '.join(each.rendered.ctes)}\nselect * from (\n{sql}\n) dq_test"
        turns = each.warn_if(failures, status), each.error_if(failures, status)
        selected.record(each.test, sql + marks.get(index, ""), failures, turns, times)


def _outcome(selected: Selected, fused: Fused, figures: Figures) -> tuple[str, int, str]:
    """The test's SQL, what its fail_calc gives, and the status that one of dq's checks gives itself."""
    test, body = fused.test, fused.rendered.body
    if test.kind != "dq":
        failures = int(figures["failures"])
        return body, failures if test.limit is None else min(failures, test.limit), ""
    row = [figures[name] for name in ("rows_scanned", "failed_rows", "metric_value", "verdict")]
    sql = selected.sql_with(test, body, row)
    if not body["measurable"]:
        return sql, *_unmeasured(body, figures)
    found = _VERDICT.search(sql[-200:])
    if not found:
        raise DqError("Its verdict is not where dq expects it.")
    return sql, int(found[1]), found[2]


def _unmeasured(check: dict[str, Any], figures: Figures) -> tuple[int, str]:
    """On an ephemeral model: what the second branch of the macro verdict_sql selects."""
    verdict = figures["verdict"]
    failures = (
        int(verdict in ("failed", "warning", "error"))
        if check["bad"] is None
        else int(figures["failed_rows"])
    )
    warns = verdict == "warning" or (bool(check["limits"]) and verdict in ("no_data", "not_evaluated"))
    return failures, "fail" if verdict in ("failed", "error") else "warn" if warns else "pass"
