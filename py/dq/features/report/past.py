"""The 30 days up to a run, for the project and for each of its assets, dimensions and checks."""

from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct

from dq.history import database
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.history.trend import day_ends
from dq.model.records import SIMULATED, Check, Definition, Status
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally, tally_results

DAYS = 30
# A day's metrics are looked for in this many of its last runs.
RUNS_A_DAY = 5
# page/check.js reads these.
LETTERS: dict[Status, str] = {
    "passed": "p",
    "warning": "w",
    "failed": "f",
    "error": "e",
    "no_data": "d",
    "emptied": "d",
    "not_evaluated": "n",
}


class Past(Struct):
    """Every list has an item a day. A tally is None on a day without a run."""

    dates: list[date]
    whole: list[Tally | None]
    # Scores, by an asset's id or a dimension.
    scores: dict[str, list[int | None]]
    # By a check's key: one of LETTERS, or a space; and its metric, if it is in today's unit.
    results: dict[str, bytearray]
    metrics: dict[str, list[float | None]]
    # The last day that is made up, as in the demo.
    simulated: date | None = None


def read_past(card: Scorecard, path: Path | None, max_age: timedelta) -> Past | None:
    if path is None or card.run.at is None or card.run.unfit:
        return None
    dates = [card.run.at.date() - timedelta(days=back) for back in range(DAYS - 1, -1, -1)]
    past = Past(
        dates,
        [None] * DAYS,
        defaultdict(lambda: [None] * DAYS),
        {check.key: bytearray(b" " * DAYS) for check in card.checks},
        {check.key: [None] * DAYS for check in card.checks},
    )
    # The scorecard says so if the history cannot be reached.
    with suppress(database.Unreachable), database.reading(path) as connection:
        timeline = Timeline(Store(connection), card.run.environment)
        slots = timeline.slots_of(list(map(card.run.define, card.checks)), timeline.last_by(card.run.at))
        checks = dict(zip(slots, card.checks, strict=True))
        for day, end in enumerate(day_ends(timeline, dates[:-1])):
            if end is not None:
                standing = timeline.standing(end, max_age)
                _add_day(
                    past,
                    card,
                    day,
                    [pair for pair in standing.values() if not card.holds or card.holds(pair[0])],
                )
                for slot in checks.keys() & standing.keys():
                    past.results[checks[slot].key][day] = ord(LETTERS[standing[slot][1]])
                _add_metrics(past, checks, day, timeline, end)
                if timeline.runs[end].command == SIMULATED:
                    past.simulated = dates[day]
    # The last day is this scorecard, recorded or not, whatever ran after it.
    _add_day(past, card, DAYS - 1, [(card.run.define(check), check.status) for check in card.checks])
    for check in card.checks:
        past.results[check.key][-1] = ord(LETTERS[check.status])
        past.metrics[check.key][-1] = None if check.carried else check.outcome.metric
    return past


def _add_day(past: Past, card: Scorecard, day: int, standing: list[tuple[Definition, Status]]) -> None:
    groups: dict[str, list[tuple[Definition, Status]]] = defaultdict(list)
    for pair in standing:
        groups[pair[0].asset or ""].append(pair)
        groups[pair[0].dimension or "unclassified"].append(pair)
    past.whole[day] = tally_results(standing, card.weights)
    for name, group in groups.items():
        past.scores[name][day] = tally_results(group, card.weights).score


def _add_metrics(past: Past, checks: dict[int, Check], day: int, timeline: Timeline, end: int) -> None:
    """`checks` are today's, by slot."""
    for index in range(max(0, end + 1 - RUNS_A_DAY), end + 1):
        if timeline.runs[index].at.date() == past.dates[day] and timeline.other_target(index) is None:
            for slot, metric, unit in timeline.metrics(index):
                if slot in checks and checks[slot].outcome.unit in (None, unit):
                    past.metrics[checks[slot].key][day] = metric
