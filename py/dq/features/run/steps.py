"""What dq asks the warehouse for one test, and how it turns the answer into the test's verdict."""

from collections.abc import Callable
from typing import NamedTuple

from dq.dbt.compat.renderer import DataTestRenderer, RenderedTest, Verdict
from dq.features.run.thresholds import Thresholds
from dq.model.errors import DqError
from dq.warehouse.statements import Figures, Probe, probe_of_check, with_ctes

# The columns of a check's measuring query, in their order. Its `extras` follow them.
_MEASURED_COLUMNS = ("rows_scanned", "failed_rows", "metric_value", "verdict")
NO_NUMBER = "cast(null as integer)"


class Step(NamedTuple):
    """A test's part in a statement."""

    rendered: RenderedTest
    probe: Probe
    # This gives the verdict, or a further step if the figures do not settle it. A DqError from it means that
    # dbt must run the test.
    conclude: "Callable[[Figures], Verdict | Step]"
    # Whether the probe reads a query of its own, and has the aggregates of `stacked_probe`.
    is_stacked: bool = False
    reads_no_table: bool = False


def scan_of(relation: str) -> str:
    """Return the FROM clause for a relation as a macro gets it, as the macro describe_relation does."""
    return f"(select * from {relation}) dq_row" if relation.startswith("(") else f"{relation} dq_row"


def compiled_sql(rendered: RenderedTest, sql: str) -> str:
    """Return the test's SQL with the CTEs of its ephemeral models."""
    return f"{with_ctes(rendered.ctes)}select * from (\n{sql}\n) dq_test" if rendered.ctes else sql


def stacked_probe(
    rendered: RenderedTest, scan: str, failures: str, rows_judged: str = NO_NUMBER, bad_rows: str = NO_NUMBER
) -> Probe:
    """Return a probe in which the warehouse evaluates warn_if and error_if, as it does for dbt."""
    aggregates = {
        # The stack's other tests would turn a boolean or a text into a number, where dbt refuses it.
        "failures": failures if failures == "count(*)" else f"({failures}) + 0",
        "should_warn": f"{failures} {rendered.test.warn_if}",
        "should_error": f"{failures} {rendered.test.error_if}",
        "rows_judged": rows_judged,
        "bad_rows": bad_rows,
    }
    return Probe(scan, aggregates)


def stacked_verdict(sql: str, figures: Figures) -> Verdict:
    failures, should_warn, should_error = (figures[name] for name in Verdict._fields[1:])
    try:
        is_whole_number = failures == int(failures)
    except (TypeError, ValueError, OverflowError):
        is_whole_number = False
    if not is_whole_number or isinstance(should_warn, str) or isinstance(should_error, str):
        raise DqError("The test's fail_calc, warn_if or error_if gave a value that only dbt can judge.")
    return Verdict(sql, int(failures), bool(should_warn), bool(should_error))


def query_step(rendered: RenderedTest, sql: str) -> Step:
    """Return the step that runs a test's SQL as it is. It needs to know nothing about that SQL."""
    sql = compiled_sql(rendered, sql)
    limit = "" if rendered.test.limit is None else f"limit {rendered.test.limit}\n"
    probe = stacked_probe(rendered, f"(\n{sql}\n{limit}) dbt_internal_test", rendered.test.fail_calc)
    return Step(
        rendered,
        probe,
        lambda figures: stacked_verdict(sql, figures),
        is_stacked=True,
        reads_no_table=rendered.reads_no_table,
    )


def check_step(rendered: RenderedTest, thresholds: Thresholds | None, renderer: DataTestRenderer) -> Step:
    """Return the step for one of dq's checks. Without `thresholds`, a second step judges its verdict."""
    check = rendered.definition or {}
    if check.get("shared"):
        # The check has a second form that needs no join or grouping, and so can share the scan. If that
        # takes too much memory, the test goes to dbt, which runs the usual form.
        check = check | {"own_scan": None, "aggregates": check["shared"]}

    def conclude(figures: Figures) -> Verdict | Step:
        row = [figures[name] for name in (*_MEASURED_COLUMNS, *check.get("extras", ()))]
        sql, failures, status = renderer.conclude(rendered, row)
        if thresholds is None:
            return query_step(rendered, sql)._replace(reads_no_table=not rendered.ctes)
        return thresholds.verdict(compiled_sql(rendered, sql), failures, status)

    return Step(rendered, probe_of_check(check, rendered.sql, rendered.ctes), conclude)
