"""dbt's statuses, and the measurements of dq's own checks, as outcomes."""

import re
import textwrap
from datetime import datetime
from functools import cache

import msgspec
from msgspec.structs import replace

from dq.dbt.artifacts.shapes import Config, Freshness, FreshnessResult, MeasuredLimit, Measurement, NodeResult
from dq.model.errors import DqError
from dq.model.messages import error_outcome
from dq.model.records import SKIPPED, Limit, Outcome, Result
from dq.model.words import shorten

EMPTY_RUN = (
    "run_results.json is from `dbt build --empty`, whose tests saw no rows. "
    "Run `dbt build` without --empty, then score."
)
NOT_RUN = Outcome("not_evaluated", "not selected in this run")

_VERDICTS: dict[str, Result] = {"pass": "passed", "warn": "warning", "fail": "failed"}
_FRESHNESS_VERDICTS: dict[str, Result] = {"pass": "passed", "warn": "warning", "error": "failed"}
_HOURS_IN = {"minute": 1 / 60, "hour": 1, "day": 24}
_NO_ROWS = "there were no rows to judge"
_UNREADABLE = "its measurement cannot be read; use the same version of dq's command and dbt package"
_MARK = "/* dq:"
# `dq run` ends the SQL of one of dbt's own tests with one of these.
HAD_ROWS_MARK = "\n/* dq run found rows to judge */"
NO_ROWS_MARK = "\n/* dq run found no rows to judge */"
BAD_ROWS_MARK = "\n/* dq run counted {} bad rows */"
_COUNTED = re.compile(r"/\* dq run counted (\d+) bad rows")
# A load time may be this far ahead, for time zones. One beyond it says nothing of the table's age.
_MOST_SECONDS_AHEAD = 86_400
_BAD_ROWS = "/* To see what is wrong, run:"
_MEASUREMENTS = msgspec.json.Decoder(Measurement)


def of_test(result: NodeResult, config: Config, at: datetime | None, project_text: str = "") -> Outcome:
    """`project_text` holds the names that the reason of an error may repeat."""
    status = (result.status or "").lower()
    verdict = _VERDICTS.get(status)
    if verdict is None:
        return _undecided(status, result.message, at, project_text)

    failures = result.failures if type(result.failures) is int else None
    condition = config.warn_if
    if verdict == "failed" and "configured to fail if " + str(condition) not in str(result.message):
        # Under --warn-error it is warn_if that fails a test, and dbt's message says so.
        condition = config.error_if
    if condition and ("dq__status" in condition or condition.replace(" ", "") in ("!=0", ">0", "<>0")):
        condition = None

    # dbt may put an ephemeral model's CTE before the mark.
    sql = result.compiled_code or ""
    _, mark, rest = sql.partition(_MARK)
    if mark:
        return _measured(rest.partition("*/")[0], verdict, failures, condition, at, not config.where)
    if verdict == "passed":
        if sql.endswith(NO_ROWS_MARK):
            return Outcome("no_data", _NO_ROWS, 0, measured_at=at, unfiltered=not config.where)
        # dbt records 0 for every pass, which is the count only if any other would have warned.
        failures = None if condition else 0
    return Outcome(
        verdict,
        metric=failures,
        unit="failures",
        condition=condition,
        capped=bool(failures) and failures == config.limit,
        measured_at=at,
        had_rows=verdict == "passed" and sql.endswith(HAD_ROWS_MARK),
        bad_rows=int(counted[1])
        if verdict != "passed" and (counted := _COUNTED.search(sql[-120:]))
        else None,
    )


def result_of(status: str, failures: int | None, sql: str | None) -> Result:
    return of_test(NodeResult(status=status, failures=failures, compiled_code=sql), Config(), None).result


def _undecided(status: str, message: object, at: datetime | None, project_text: str = "") -> Outcome:
    if status in ("error", "runtime error"):
        return replace(error_outcome(message, project_text), measured_at=at)
    if status in ("skipped", "no-op", "reused"):
        return Outcome("not_evaluated", SKIPPED, measured_at=at)
    reason = f"dbt gave the unknown status '{shorten(status, 40)}'"
    return Outcome("not_evaluated", reason, measured_at=at, inconclusive=True)


def _measured(
    comment: str,
    verdict: Result,
    failures: int | None,
    condition: str | None,
    at: datetime | None,
    has_no_where: bool,
) -> Outcome:
    try:
        found = _MEASUREMENTS.decode(comment)
        limits = _limits(found.limits)
    except (msgspec.DecodeError, ValueError):
        if verdict != "passed":
            return Outcome(verdict, metric=failures, unit="failures", measured_at=at)
        return Outcome("not_evaluated", _UNREADABLE, measured_at=at)
    if found.empty_run:
        raise DqError(EMPTY_RUN)

    failed_rows, metric = found.failed_rows, found.metric
    if verdict == "passed":
        verdict = found.on_pass or verdict
    elif found.rows_scanned is None:
        # Not measured, as on an ephemeral model: a warning with no failures stands for no rows.
        if failures == 0:
            verdict = "no_data"
        elif found.counts_rows:
            failed_rows = failures
            metric = failures if found.unit == "rows" else None
    reason = _NO_ROWS if verdict == "no_data" else found.reason if verdict == "not_evaluated" else None
    counts = (found.rows_scanned, failed_rows, metric)
    # A check that is set to give no verdict gives none on an empty table either.
    unfiltered = verdict == "no_data" and has_no_where and (bool(limits or condition) or found.unit == "z")
    return Outcome(
        verdict,
        reason,
        *counts,
        found.unit,
        limits,
        condition,
        False,
        at,
        found.details,
        unfiltered=unfiltered,
    )


@cache
def _limits(limits: tuple[MeasuredLimit, ...]) -> tuple[Limit, ...]:
    return tuple(Limit(limit.result, limit.side, float(limit.value), limit.unit) for limit in limits)


def readable_sql(compiled: str) -> str:
    """A test's SQL. Of a dq check, the query for its bad rows, without the measurement and the verdict."""
    before, mark, rest = compiled.partition(_MARK)
    if mark:
        rest = rest.partition("*/")[2].strip()
        rest = rest.removeprefix(_BAD_ROWS).rpartition("*/")[0] if rest.startswith(_BAD_ROWS) else rest
    return textwrap.dedent(re.sub(r"\n\s*\n", "\n", before + rest)).strip()


def freshness_limits(freshness: Freshness | None) -> tuple[Limit, ...]:
    if freshness is None:
        return ()
    return tuple(
        Limit("failed" if fails else "warning", "above", after.count * _HOURS_IN[after.period], "hours")
        for fails, after in ((True, freshness.error_after), (False, freshness.warn_after))
        if after and after.count is not None and after.period in _HOURS_IN
    )


def of_freshness(result: FreshnessResult, at: datetime | None) -> Outcome:
    status = (result.status or "").lower()
    verdict = _FRESHNESS_VERDICTS.get(status)
    if verdict is None:
        return _undecided(status, result.error, at)
    seconds = result.max_loaded_at_time_ago_in_s
    if verdict == "passed" and seconds is not None and seconds < -_MOST_SECONDS_AHEAD:
        reason = "its newest load time is in the future, so its age is unknown"
        return Outcome("not_evaluated", reason, measured_at=at, inconclusive=True)
    # dbt dates an empty table to the year 1.
    known = seconds is not None and not (result.max_loaded_at or "").startswith("0001-")
    return Outcome(
        verdict,
        metric=max(0.0, seconds / 3600) if known and seconds is not None else None,
        unit="hours",
        limits=freshness_limits(result.criteria),
        measured_at=at,
    )
