"""Makes up the month before the demo's one real run: each check's results, and metrics that fit them."""

import random
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from dq.history import database
from dq.history.recordings import Recording, definitions_of, recordings
from dq.history.store import Store
from dq.model.checks import reads_baseline
from dq.model.records import ISSUE_STATUSES, SIMULATED, Check, Invocation, Outcome, Result, Run
from dq.scoring.handles import asset_and_columns_label

# Days are counted back from the real run, so 1 is yesterday.
_SIMULATED_DAYS = range(1, 30)
_DAYS_WITHOUT_RUN = (19, 20)
# On these days, the checks fail on every asset whose name starts with one of the prefixes.
_INCIDENT_DAYS = (11, 12)
_INCIDENT_PREFIXES = ("raw.orders", "order_totals")
# On this day the customers are loaded twice. A run in the morning finds that, and one after lunch passes.
_DAY_OF_DOUBLE_LOAD = 8
_HOUR_OF_DOUBLE_LOAD, _HOUR_OF_REPAIR = 9, 14
_TABLE_LOADED_TWICE = "source.shop.raw.customers"
# How many days ago the checks of each column or asset began to fail or warn. Any other issue is new today.
_ISSUE_AGE_IN_DAYS = {
    "raw.customers.email": 29,
    "raw.orders.status": 6,
    "raw.orders.customer_id": 4,
    "raw.orders": 2,
}
# This column's checks failed yesterday, so that the demo shows a resolved issue.
_COLUMN_FIXED_TODAY = "raw.order_items.unit_price"


def simulate_history(run: Run, history_file: Path) -> None:
    """Record the made-up runs and then the real one. If the history has runs, add only the real one."""
    with database.reading(history_file) as connection:
        recorded_ids = Store(connection).invocation_ids(run.project, run.environment.location)
    with database.writing(history_file) as connection:
        store = Store(connection)
        if run.at and not recorded_ids:
            for days_ago in _SIMULATED_DAYS:
                for run_time in _run_times(run.at, days_ago):
                    store.add(_simulate_run(run, run_time, days_ago))
        for recording in recordings(run, definitions_of(run), recorded_ids):
            store.add(recording)


def _run_times(real_time: datetime, days_ago: int) -> list[datetime]:
    usual_time = real_time - timedelta(days=days_ago)
    if days_ago == _DAY_OF_DOUBLE_LOAD:
        return [usual_time.replace(hour=hour) for hour in (_HOUR_OF_DOUBLE_LOAD, _HOUR_OF_REPAIR)]
    return [] if days_ago in _DAYS_WITHOUT_RUN else [usual_time]


def _simulate_run(real_run: Run, run_time: datetime, days_ago: int) -> Recording:
    invocation = Invocation(f"simulated-{run_time:%Y-%m-%dT%H}", run_time, SIMULATED)
    return Recording(
        real_run.environment,
        invocation,
        [
            (real_run.definition_of(check), _simulate_outcome(real_run, check, days_ago, run_time.hour))
            for check in real_run.checks
        ],
    )


def _simulate_outcome(real_run: Run, check: Check, days_ago: int, hour: int) -> Outcome:
    real_outcome = check.outcome
    if real_outcome.result == "no_data":
        return Outcome(real_outcome.result, real_outcome.reason)
    result = _simulate_result(real_run, check, days_ago, hour)
    # A monitor's chart comes from its last run, which holds the earlier values too.
    if real_outcome.metric is None or real_outcome.unit == "z":
        return Outcome(result)
    if real_outcome.unit == "columns" and result == real_outcome.result:
        return replace(real_outcome, measured_at=None)

    # The same check gets the same figures on the same day, whenever the demo is built.
    chance = random.Random(f"{check.name} {days_ago}").random()
    metric = _simulate_metric(real_outcome, result, days_ago, chance)
    rows, failed_rows = real_outcome.rows_scanned, None
    if real_outcome.unit == "percent" and rows:
        failed_rows = round(metric * rows / 100)
        metric = 100 * failed_rows / rows
    elif real_outcome.unit != "hours":
        metric = round(metric)
        failed_rows = None if real_outcome.failed_rows is None else metric
    return Outcome(result, None, rows, failed_rows, metric, real_outcome.unit, real_outcome.limits)


def _simulate_result(real_run: Run, check: Check, days_ago: int, hour: int) -> Result:
    real_result = check.outcome.result
    asset_or_column = asset_and_columns_label(real_run, check) or ""
    is_in_incident = days_ago in _INCIDENT_DAYS and asset_or_column.startswith(_INCIDENT_PREFIXES)
    is_double_load = (days_ago, hour) == (_DAY_OF_DOUBLE_LOAD, _HOUR_OF_DOUBLE_LOAD)
    if (
        # A monitor's past is in the warehouse, and shows nothing unusual on those days.
        (is_in_incident and not reads_baseline(check.test, check.arguments))
        or (is_double_load and (check.asset, check.dimension) == (_TABLE_LOADED_TWICE, "uniqueness"))
        or (days_ago == 1 and asset_or_column == _COLUMN_FIXED_TODAY)
    ):
        return "failed"
    if real_result in ISSUE_STATUSES and days_ago <= _ISSUE_AGE_IN_DAYS.get(asset_or_column, 0):
        return real_result
    return "passed"


def _simulate_metric(real_outcome: Outcome, result: Result, days_ago: int, chance: float) -> float:
    """Return a metric that the check's limits would give this result for. `chance` is from 0 to 1."""
    real_metric = real_outcome.metric or 0
    limits = [limit for limit in real_outcome.limits if limit.unit == real_outcome.unit]
    if any(limit.side == "below" for limit in limits):
        # This is a count of rows, which grows a little each day.
        return real_metric * (1 - 0.003 * days_ago if result == "passed" else 0.5)
    lowest_limit = min((limit.value for limit in limits), default=0)
    if result == "passed":
        usual_metric = real_metric if real_outcome.result == "passed" else lowest_limit / 2
        return usual_metric * (0.6 + 0.4 * chance)
    if result == real_outcome.result:
        crossed_limit = max((limit.value for limit in limits if limit.value < real_metric), default=0)
        return crossed_limit + (real_metric - crossed_limit) * (0.6 + 0.4 * chance)
    highest_limit = max((limit.value for limit in limits), default=0)
    return (highest_limit or 100) * (1.5 + chance)
