"""Reads the data for the report's charts from the history: the daily scores and results of 30 days."""

from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct

from dq.history import database
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.history.trend import last_run_of_each_day
from dq.model.records import SIMULATED, Check, Definition, Status
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally, tally_results

DAYS = 30
# A metric is the number that a check measured. Only this many of a day's last runs are searched for it.
METRIC_RUNS_PER_DAY = 5
# One letter stands for a day's result. page/check.js reads them.
RESULT_CODES: dict[Status, str] = {
    "passed": "p",
    "warning": "w",
    "failed": "f",
    "error": "e",
    "no_data": "d",
    "emptied": "d",
    "not_evaluated": "n",
}


class DailyHistory(Struct):
    """What the report's charts show. Every list has one element for each day."""

    dates: list[date]
    # The whole project's score and counts of results. A day without a run has None.
    project_tallies: list[Tally | None]
    # The key is an asset's id or a dimension.
    scores: dict[str, list[int | None]]
    # For each Check.key, one of RESULT_CODES a day, or a space for no result.
    result_codes: dict[str, bytearray]
    # For each Check.key, its metrics. One in another unit than today's is left out.
    metrics: dict[str, list[float | None]]
    # The last day whose runs are made up, as they are in the demo.
    simulated_until: date | None = None


def read_daily_history(card: Scorecard, path: Path | None, max_age: timedelta) -> DailyHistory | None:
    """Return the days up to the scorecard's run, or None if there is no history or the run is unfit for it.

    A day shows each check's standing result: the one that still counted after the day's last run, even if an
    earlier run measured it. A pass stops counting once it is older than `max_age`.
    """
    if path is None or card.run.at is None or card.run.unfit_reason:
        return None
    history = DailyHistory(
        dates=[card.run.at.date() - timedelta(days=days_ago) for days_ago in reversed(range(DAYS))],
        project_tallies=[None] * DAYS,
        scores=defaultdict(lambda: [None] * DAYS),
        result_codes={check.key: bytearray(b" " * DAYS) for check in card.checks},
        metrics={check.key: [None] * DAYS for check in card.checks},
    )
    # If the history cannot be reached, the scorecard already has a notice of it.
    with suppress(database.UnreachableHistory), database.reading(path) as connection:
        timeline = Timeline(Store(connection), card.run.environment)
        # A slot is the number by which the history knows a check from run to run.
        slots = timeline.slots_of(
            list(map(card.run.definition_of, card.checks)), timeline.last_run_up_to(card.run.at)
        )
        checks_by_slot = dict(zip(slots, card.checks, strict=True))
        for day, last_run_index in enumerate(last_run_of_each_day(timeline, history.dates[:-1])):
            if last_run_index is None:
                continue
            standing = timeline.standing(last_run_index, max_age)
            selected = [
                (definition, status)
                for definition, status in standing.values()
                if not card.is_selected or card.is_selected(definition)
            ]
            _add_scores(history, card, day, selected)
            for slot in checks_by_slot.keys() & standing.keys():
                _, status = standing[slot]
                history.result_codes[checks_by_slot[slot].key][day] = ord(RESULT_CODES[status])
            _add_metrics(history, checks_by_slot, day, timeline, last_run_index)
            if timeline.runs[last_run_index].command == SIMULATED:
                history.simulated_until = history.dates[day]
    # The last day shows this scorecard, whether or not it was recorded, and whatever ran after it.
    _add_scores(
        history, card, DAYS - 1, [(card.run.definition_of(check), check.status) for check in card.checks]
    )
    for check in card.checks:
        history.result_codes[check.key][-1] = ord(RESULT_CODES[check.status])
        history.metrics[check.key][-1] = None if check.carried else check.outcome.metric
    return history


def _add_scores(
    history: DailyHistory, card: Scorecard, day: int, statuses: list[tuple[Definition, Status]]
) -> None:
    """Record the day's tally of the project, and its score of each asset and dimension."""
    groups: dict[str, list[tuple[Definition, Status]]] = defaultdict(list)
    for check_and_status in statuses:
        check, _ = check_and_status
        groups[check.asset or ""].append(check_and_status)
        groups[check.dimension or "unclassified"].append(check_and_status)
    history.project_tallies[day] = tally_results(statuses, card.weights)
    for asset_or_dimension, group in groups.items():
        history.scores[asset_or_dimension][day] = tally_results(group, card.weights).score


def _add_metrics(
    history: DailyHistory, checks_by_slot: dict[int, Check], day: int, timeline: Timeline, last_run_index: int
) -> None:
    """Record the last metric that the day's runs measured for each of today's checks."""
    for run_index in range(max(0, last_run_index + 1 - METRIC_RUNS_PER_DAY), last_run_index + 1):
        is_same_day = timeline.runs[run_index].at.date() == history.dates[day]
        is_same_target = timeline.other_target(run_index) is None
        if is_same_day and is_same_target:
            for slot, metric, unit in timeline.metrics(run_index):
                check = checks_by_slot.get(slot)
                if check and check.outcome.unit in (None, unit):
                    history.metrics[check.key][day] = metric
