"""dbt's own not_null, unique and accepted_values, as aggregates that can share a scan.

A probe is a FROM clause with named aggregates. Each probe here gives "failures", which is what dbt would
count. It also gives "bad_rows" and "rows_judged", which dbt does not record.
"""

import re
from typing import Any

from dq.dbt.compat.selected import RenderedTest
from dq.warehouse.statements import Probe

_IDENTIFIER = r'(?:[^\W\d]\w*|"[^"]+"|`[^`]+`)'
_COLUMN_NAME = re.compile(rf"{_IDENTIFIER}(\.{_IDENTIFIER})*")


def reason_for_dbt(test_name: str, arguments: dict[str, Any]) -> str | None:
    """Return why the test's result could differ in a shared scan, so that dbt must run it, or else None."""
    if not _COLUMN_NAME.fullmatch(str(arguments.get("column_name", ""))):
        return "its column is an expression"
    # In a shared scan an expression could read the table's columns, which in dbt's own SQL it cannot.
    if test_name == "accepted_values" and not _are_values_literal(arguments):
        return "its values are expressions"
    return None


def _are_values_literal(arguments: dict[str, Any]) -> bool:
    values = arguments.get("values")
    literal_pattern = "[^']*" if arguments.get("quote", True) else r"(?i)-?[\d.]+|true|false|null|'[^']*'"
    return isinstance(values, list) and all(
        re.fullmatch(literal_pattern, str(value).replace("''", "")) for value in values
    )


def probes_of(test_name: str, test: RenderedTest) -> tuple[Probe, Probe | None]:
    """Return the test's probe and, for accepted_values, a second that recounts more than one failure."""
    model, column = str(test.arguments["model"]), test.arguments["column_name"]
    # Probes share a scan only if this text is equal, so it matches what the macro describe_relation writes.
    source = f"(select * from {model}) dq_row" if model.startswith("(") else f"{model} dq_row"

    if test_name == "not_null":
        nulls = f"count(case when {column} is null then 1 end)"
        aggregates = {"failures": nulls, "bad_rows": nulls, "rows_judged": "count(*)"}
        return Probe(source, aggregates, ctes=test.ctes), None

    if test_name == "unique":
        keys = f"select count(*) as dq__copies from {source} where {column} is not null group by {column}"
        aggregates = {
            "failures": "count(case when dq__copies > 1 then 1 end)",
            "bad_rows": "sum(dq__copies - 1)",
            "rows_judged": "count(*)",
        }
        return Probe(f"({keys}) dq_keys", aggregates, ctes=test.ctes), None

    # accepted_values counts distinct bad values. Counting bad rows is cheaper, and agrees with it on 0 and 1.
    is_bad = f"{column} not in {test.accepted_values_sql}"
    bad_rows = f"count(case when {is_bad} then 1 end)"
    aggregates = {"failures": bad_rows, "bad_rows": bad_rows, "rows_judged": f"count({column})"}
    bad_values = f"(select 1 as dq__one from {source} where {is_bad} group by {column}) dq_values"
    recount_probe = Probe(bad_values, {"failures": "count(*)"}, ctes=test.ctes)
    return Probe(source, aggregates, ctes=test.ctes), recount_probe
