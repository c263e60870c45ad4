"""Turning dbt's statuses, and the measurements of dq's own checks, into outcomes.

An Outcome is what one run found for one test. A verdict is a result that judges the data: passed, warning or
failed. "dq's checks" are the generic tests of dq's own dbt package.

macros/history/outcomes.sql follows the same rules for the history in the warehouse.
"""

import re
import textwrap
from datetime import datetime
from functools import cache

import msgspec
from msgspec.structs import replace

from dq.dbt.artifacts.row_counts import judged_nothing, read_row_counts, without_row_counts
from dq.dbt.artifacts.shapes import (
    FreshnessCriteria,
    FreshnessResult,
    MeasuredLimit,
    Measurement,
    NodeConfig,
    NodeResult,
)
from dq.model.errors import DqError
from dq.model.messages import error_outcome
from dq.model.records import SKIPPED, Limit, Outcome, Result
from dq.model.words import shorten

EMPTY_RUN_MESSAGE = (
    "run_results.json is from `dbt build --empty`, whose tests saw no rows. "
    "Run `dbt build` without --empty, then score."
)
NOT_RUN = Outcome("not_evaluated", "not selected in this run")

# dbt records no count for a pass, so dq's checks put their measurement into a comment in the compiled SQL.
_MEASUREMENT_START = "/* dq:"
_MEASUREMENT_DECODER = msgspec.json.Decoder(Measurement)
# A second comment may follow, with the query that selects the bad rows.
_BAD_ROWS_QUERY_START = "/* To see what is wrong, run:"

_TEST_VERDICTS: dict[str, Result] = {"pass": "passed", "warn": "warning", "fail": "failed"}
_FRESHNESS_VERDICTS: dict[str, Result] = {"pass": "passed", "warn": "warning", "error": "failed"}
_HOURS_PER_PERIOD = {"minute": 1 / 60, "hour": 1, "day": 24}
_NO_ROWS_REASON = "there were no rows to judge"
_UNREADABLE_REASON = "its measurement cannot be read; use the same version of dq's command and dbt package"
_LOST_REASON = "its measurement is in neither artifact; score before another dbt command runs"
# Time zones can put a load time this far into the future. A later one says nothing about the table's age.
_MAX_SECONDS_AHEAD = 86_400


def outcome_of_test(
    result: NodeResult, config: NodeConfig, ended_at: datetime | None, project_text: str = ""
) -> Outcome:
    """Return the outcome of a data test.

    A database error can quote the data, so its reason keeps only names that also occur in `project_text`.
    """
    status = (result.status or "").lower()
    verdict = _TEST_VERDICTS.get(status)
    if verdict is None:
        return _outcome_without_verdict(status, result.message, ended_at, project_text)

    failures = result.failures if type(result.failures) is int else None
    condition = config.warn_if
    # error_if decides a failure, except under --warn-error, where dbt's message quotes warn_if.
    if verdict == "failed" and "configured to fail if " + str(condition) not in str(result.message):
        condition = config.error_if
    # Only a user's own condition is worth showing. "dq__status" marks the one that dq's checks set.
    if condition and ("dq__status" in condition or condition.replace(" ", "") in ("!=0", ">0", "<>0")):
        condition = None

    # dbt may put an ephemeral model's CTE before the measurement.
    sql = result.compiled_code or ""
    _, has_measurement, after_start = sql.partition(_MEASUREMENT_START)
    if has_measurement:
        measurement_json = after_start.partition("*/")[0]
        return _measured_outcome(measurement_json, verdict, failures, condition, ended_at, bool(config.where))

    # For one of dq's checks, dbt's pass might only mean that there were no rows.
    if verdict == "passed" and not sql and "dq__status" in (config.warn_if or ""):
        return Outcome("not_evaluated", _LOST_REASON, measured_at=ended_at)

    counts = read_row_counts(sql)
    if verdict == "passed":
        if judged_nothing(counts, sql):
            is_unfiltered = not (config.where or counts.has_own_filter)
            return Outcome(
                "no_data", _NO_ROWS_REASON, rows_scanned=0, measured_at=ended_at, unfiltered=is_unfiltered
            )
        # dbt records 0 failures for every pass. That is the true count only if any failure would have warned.
        failures = None if condition else 0
    return Outcome(
        verdict,
        rows_scanned=counts.rows_judged,
        failed_rows=counts.bad_rows,
        metric=failures,
        unit="failures",
        condition=condition,
        capped=bool(failures) and failures == config.limit,
        measured_at=ended_at,
        had_rows=verdict == "passed" and bool(counts.rows_judged),
    )


def result_of(status: str, failures: int | None, sql: str | None) -> Result:
    """Return the result that dq would read for a test with this status, count and compiled SQL."""
    node_result = NodeResult(status=status, failures=failures, compiled_code=sql)
    return outcome_of_test(node_result, NodeConfig(), None).result


def _outcome_without_verdict(
    status: str, message: object, ended_at: datetime | None, project_text: str = ""
) -> Outcome:
    if status in ("error", "runtime error"):
        return replace(error_outcome(message, project_text), measured_at=ended_at)
    if status in ("skipped", "no-op", "reused"):
        return Outcome("not_evaluated", SKIPPED, measured_at=ended_at)
    reason = f"dbt gave the unknown status '{shorten(status, 40)}'"
    return Outcome("not_evaluated", reason, measured_at=ended_at, inconclusive=True)


def _measured_outcome(
    measurement_json: str,
    verdict: Result,
    failures: int | None,
    condition: str | None,
    ended_at: datetime | None,
    has_where: bool,
) -> Outcome:
    """Return the outcome of one of dq's checks, from dbt's verdict and the check's own measurement."""
    try:
        measurement = _MEASUREMENT_DECODER.decode(measurement_json)
        limits = _parse_limits(measurement.limits)
    except (msgspec.DecodeError, ValueError):
        # A warning or a failure still counts, but dbt's pass might only mean that there were no rows.
        if verdict != "passed":
            return Outcome(verdict, metric=failures, unit="failures", measured_at=ended_at)
        return Outcome("not_evaluated", _UNREADABLE_REASON, measured_at=ended_at)
    if measurement.empty_run:
        raise DqError(EMPTY_RUN_MESSAGE)

    failed_rows = measurement.failed_rows
    metric = measurement.metric
    if verdict == "passed":
        verdict = measurement.on_pass or verdict
    elif measurement.rows_scanned is None:
        # The check could not measure while it compiled, as on an ephemeral model. It then reports that there
        # were no rows by a warning with no failures.
        if failures == 0:
            verdict = "no_data"
        elif measurement.counts_rows:
            failed_rows = failures
            # A grouped check has details. Its metric is the worst group's, which dbt's count does not give.
            metric = failures if measurement.unit == "rows" and measurement.details is None else None

    reason = None
    is_unfiltered = False
    if verdict == "no_data":
        reason = _NO_ROWS_REASON
        # `unfiltered` lets an emptied table count as an issue, which is wrong for a check that never judges.
        # historical_stability, whose unit is "z", can judge although it has no limits yet.
        can_give_verdict = bool(limits or condition) or measurement.unit == "z"
        is_unfiltered = can_give_verdict and not has_where
    elif verdict == "not_evaluated":
        reason = measurement.reason
    return Outcome(
        result=verdict,
        reason=reason,
        rows_scanned=measurement.rows_scanned,
        failed_rows=failed_rows,
        metric=metric,
        unit=measurement.unit,
        limits=limits,
        condition=condition,
        measured_at=ended_at,
        details=measurement.details,
        unfiltered=is_unfiltered,
    )


@cache
def _parse_limits(limits: tuple[MeasuredLimit, ...]) -> tuple[Limit, ...]:
    return tuple(Limit(limit.result, limit.side, float(limit.value), limit.unit) for limit in limits)


def readable_sql(compiled_sql: str) -> str:
    """Return a test's SQL for people to read. For one of dq's checks, that is the query for its bad rows."""
    before, has_measurement, query = without_row_counts(compiled_sql).partition(_MEASUREMENT_START)
    if has_measurement:
        query = query.partition("*/")[2].strip()
        if query.startswith(_BAD_ROWS_QUERY_START):
            query = query.removeprefix(_BAD_ROWS_QUERY_START).rpartition("*/")[0]
    return textwrap.dedent(re.sub(r"\n\s*\n", "\n", before + query)).strip()


def freshness_limits(criteria: FreshnessCriteria | None) -> tuple[Limit, ...]:
    """Return a source's error_after and warn_after, as limits in hours."""
    if criteria is None:
        return ()
    return tuple(
        Limit("failed" if fails else "warning", "above", age.count * _HOURS_PER_PERIOD[age.period], "hours")
        for fails, age in ((True, criteria.error_after), (False, criteria.warn_after))
        if age and age.count is not None and age.period in _HOURS_PER_PERIOD
    )


def outcome_of_freshness(result: FreshnessResult, ended_at: datetime | None) -> Outcome:
    status = (result.status or "").lower()
    verdict = _FRESHNESS_VERDICTS.get(status)
    if verdict is None:
        return _outcome_without_verdict(status, result.error, ended_at)
    age_seconds = result.max_loaded_at_time_ago_in_s
    if verdict == "passed" and age_seconds is not None and age_seconds < -_MAX_SECONDS_AHEAD:
        reason = "its newest load time is in the future, so its age is unknown"
        return Outcome("not_evaluated", reason, measured_at=ended_at, inconclusive=True)
    # dbt 1 dates an empty table to the year 1, and dbt 2 to the start of 1970.
    is_empty = (result.max_loaded_at or "").startswith(("0001-", "1970-01-01T00:00:00Z"))
    return Outcome(
        verdict,
        metric=None if age_seconds is None or is_empty else max(0.0, age_seconds / 3600),
        unit="hours",
        limits=freshness_limits(result.criteria),
        measured_at=ended_at,
    )
