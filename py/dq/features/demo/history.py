"""A made-up month before the demo's one real run. It has results only, and no measurements."""

from datetime import timedelta
from pathlib import Path

from dq.history import database
from dq.history.recordings import Recording, definitions_of, recordings
from dq.history.store import Store
from dq.model.records import ISSUES, SIMULATED, Check, Invocation, Outcome, Result, Run
from dq.scoring.handles import place

# All in days before today.
_NO_RUN = (19, 20)
_INCIDENT = (11, 12)
# When today's issues began; the others are today's own.
_BEGAN = {"raw.customers.email": 29, "raw.orders.status": 6, "raw.orders.customer_id": 4, "raw.orders": 2}
_MENDED_TODAY = "raw.order_items.unit_price"


def simulate_history(run: Run, path: Path) -> None:
    """Records the run too. A history that is there already gets no more made-up runs."""
    with database.reading(path) as connection:
        known = Store(connection).invocation_ids(run.project, run.environment.location)
    with database.writing(path) as connection:
        store = Store(connection)
        for back in range(1, 30):
            if run.at and not known and back not in _NO_RUN:
                at = run.at - timedelta(days=back)
                checks = [(run.define(check), _outcome(run, check, back)) for check in run.checks]
                store.add(
                    Recording(
                        run.environment, Invocation(f"simulated-{at:%Y-%m-%d}", at, SIMULATED), [*checks]
                    )
                )
        for recording in recordings(run, definitions_of(run), known):
            store.add(recording)


def _outcome(run: Run, check: Check, back: int) -> Outcome:
    where, today = place(run, check) or "", check.outcome
    result: Result = "passed"
    if today.result == "no_data":
        return Outcome(today.result, today.reason)
    if (back in _INCIDENT and where.startswith(("raw.orders", "order_totals"))) or (back, where) == (
        1,
        _MENDED_TODAY,
    ):
        result = "failed"
    elif today.result in ISSUES and back <= _BEGAN.get(where, 0):
        result = today.result
    return Outcome(result)
