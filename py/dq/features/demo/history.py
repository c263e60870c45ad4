"""Makes up the month before the demo's one real run. The made-up runs have results, but no row counts."""

from datetime import datetime, timedelta
from pathlib import Path

from dq.history import database
from dq.history.recordings import Recording, definitions_of, recordings
from dq.history.store import Store
from dq.model.records import ISSUE_STATUSES, SIMULATED, Check, Invocation, Outcome, Run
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
    asset_or_column = asset_and_columns_label(real_run, check) or ""
    if days_ago in _INCIDENT_DAYS and asset_or_column.startswith(_INCIDENT_PREFIXES):
        return Outcome("failed")
    is_double_load = (days_ago, hour) == (_DAY_OF_DOUBLE_LOAD, _HOUR_OF_DOUBLE_LOAD)
    if is_double_load and (check.asset, check.dimension) == (_TABLE_LOADED_TWICE, "uniqueness"):
        return Outcome("failed")
    if days_ago == 1 and asset_or_column == _COLUMN_FIXED_TODAY:
        return Outcome("failed")
    if real_outcome.result in ISSUE_STATUSES and days_ago <= _ISSUE_AGE_IN_DAYS.get(asset_or_column, 0):
        return Outcome(real_outcome.result)
    return Outcome("passed")
