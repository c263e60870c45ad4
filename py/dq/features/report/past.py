"""Reads the last 30 days from the history: their scores, their results, and what changed on each.

A day shows each check's standing result: the one that still counted after the day's last run, even if an
earlier run measured it. history/__init__.py defines slot and run index.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from dq.features.report.day_changes import DayChange, DayResults, compare_days
from dq.features.report.measurements import Measurement, measurement_of
from dq.history import database
from dq.history.standing import FAILED, WARNED
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.history.trend import last_run_of_each_day
from dq.model.records import ISSUE_STATUSES, SIMULATED, Definition, Outcome, Result, Status, result_of_status
from dq.scoring.problems import describe_result
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally, tally_results

DAYS = 30
# Only this many of a day's last runs are searched for what the checks measured and found.
MEASURED_RUNS_PER_DAY = 5
# Beyond this many, a past day's checks show their results without saying what they found.
MAX_FINDINGS_PER_DAY = 300
# One letter stands for a day's result. It is in upper case if an earlier day measured that result.
# page/data.js reads them.
RESULT_CODES: dict[Status, str] = {
    "passed": "p",
    "warning": "w",
    "failed": "f",
    "error": "e",
    "no_data": "d",
    "emptied": "x",
    "not_evaluated": "n",
}


class CheckPast(Struct):
    """One check's results. Both sequences have an element for each day."""

    # As it was when the project last had it.
    definition: Definition
    # One of RESULT_CODES, or a space if the check had no result.
    codes: bytearray = field(default_factory=lambda: bytearray(b" " * DAYS))
    measurements: list[Measurement | None] = field(default_factory=lambda: [None] * DAYS)

    def mark_as_earlier(self, day_index: int) -> None:
        self.codes[day_index] = ord(chr(self.codes[day_index]).upper())


class Day(Struct):
    """A day that had a run. The keys of its dictionaries are slots."""

    tally: Tally
    # None for the first such day of the history.
    change: DayChange | None
    # What the checks that did not pass found.
    findings: dict[int, str] = {}
    # The worst result of each check that was an issue during the day, but not at its end.
    ended_issues: dict[int, Result] = {}
    # The labels of the nodes whose failure to build stood. The last day's are in the scorecard.
    broken_labels: list[str] = []


class DailyHistory(Struct):
    """The report's days, oldest first. Every list has one element for each."""

    dates: list[date]
    # A day without a run has None.
    days: list[Day | None]
    # The key is an asset's id or a dimension.
    scores: dict[str, list[int | None]]
    # By slot. The scorecard's checks come first and in their order, and then those that it no longer has.
    checks: dict[int, CheckPast]
    # The last day whose runs are made up, as they are in the demo.
    simulated_until: date | None = None

    def indexes_by_slot(self) -> dict[int, int]:
        """Return each check's position in `checks`, by which the page knows it."""
        return {slot: index for index, slot in enumerate(self.checks)}


def read_daily_history(card: Scorecard, path: Path | None, max_age: timedelta) -> DailyHistory | None:
    """Return the days up to the scorecard's run, or None if there is no history or the run is unfit for it.

    A pass stops counting once it is older than `max_age`.
    """
    if path is None or card.run.at is None or card.run.unfit_reason:
        return None
    # If the history cannot be reached, the scorecard already has a notice of it.
    with suppress(database.UnreachableHistory), database.reading(path) as connection:
        return _DayReader(card, Timeline(Store(connection), card.run.environment), max_age).read()
    return None


class _DayReader:
    """Goes through the days in order, and fills in a DailyHistory."""

    def __init__(self, card: Scorecard, timeline: Timeline, max_age: timedelta) -> None:
        assert card.run.at
        self._card = card
        self._timeline = timeline
        self._max_age = max_age
        self._current_index = timeline.last_run_up_to(card.run.at)
        definitions = list(map(card.run.definition_of, card.checks))
        slots = timeline.slots_of(definitions, self._current_index)
        self._current_checks = dict(zip(slots, card.checks, strict=True))
        self._history = DailyHistory(
            dates=[card.run.at.date() - timedelta(days=days_ago) for days_ago in reversed(range(DAYS))],
            days=[None] * DAYS,
            scores=defaultdict(lambda: [None] * DAYS),
            checks=dict(zip(slots, map(CheckPast, definitions), strict=True)),
        )
        self._run_dates = [run.at.date() for run in timeline.runs]
        self._day_before: DayResults | None = None

    def read(self) -> DailyHistory:
        history, timeline = self._history, self._timeline
        self._start_before_first_day()
        for day_index, last_run in enumerate(last_run_of_each_day(timeline, history.dates[:-1])):
            if last_run is not None:
                standing = self._standing_after(last_run)
                day = self._add_day(day_index, standing)
                self._add_outcomes(day, day_index, standing, last_run)
                self._mark_earlier_results(day_index, standing, last_run)
                day.broken_labels = [
                    build.name for build in timeline.broken_builds(last_run) if self._is_selected(build)
                ]
                if timeline.runs[last_run].command == SIMULATED:
                    history.simulated_until = history.dates[day_index]

        # The last day shows this scorecard, whether or not it was recorded, and whatever ran after it.
        today = {
            slot: (history.checks[slot].definition, check.status)
            for slot, check in self._current_checks.items()
        }
        self._add_day(DAYS - 1, today)
        for slot, check in self._current_checks.items():
            measured_at = check.outcome.measured_at
            if check.carried and measured_at and measured_at.date() < history.dates[-1]:
                history.checks[slot].mark_as_earlier(DAYS - 1)
            else:
                history.checks[slot].measurements[-1] = measurement_of(check.outcome)
        self._add_ended_issues()
        return history

    def _is_selected(self, definition: Definition) -> bool:
        return self._card.is_selected is None or self._card.is_selected(definition)

    def _standing_after(self, run_index: int) -> dict[int, tuple[Definition, Status]]:
        standing = self._timeline.standing(run_index, self._max_age)
        if self._card.is_selected is None:
            return standing
        return {slot: result for slot, result in standing.items() if self._is_selected(result[0])}

    def _start_before_first_day(self) -> None:
        """Find what the first day that has a run is compared with, however long ago that was."""
        run_index = self._timeline.last_test_run(bisect_left(self._run_dates, self._history.dates[0]) - 1)
        if run_index >= 0:
            last_date = self._run_dates[run_index]
            last_run = self._timeline.last_own_run(bisect_right(self._run_dates, last_date) - 1)
            standing = self._standing_after(last_run)
            self._day_before = DayResults(
                last_date, standing, tally_results(standing.values(), self._card.weights)
            )

    def _past_of(self, slot: int, definition: Definition) -> CheckPast:
        if slot in self._current_checks:
            return self._history.checks[slot]
        past = self._history.checks.setdefault(slot, CheckPast(definition))
        past.definition = definition
        return past

    def _add_day(self, day_index: int, standing: dict[int, tuple[Definition, Status]]) -> Day:
        """Record each check's result, and the scores of the project and of each asset and dimension."""
        history, weights = self._history, self._card.weights
        groups = defaultdict(list)
        for slot, check_and_status in standing.items():
            check, status = check_and_status
            self._past_of(slot, check).codes[day_index] = ord(RESULT_CODES[status])
            groups[check.asset or ""].append(check_and_status)
            groups[check.dimension or "unclassified"].append(check_and_status)
        for asset_or_dimension, group in groups.items():
            history.scores[asset_or_dimension][day_index] = tally_results(group, weights).score

        results = DayResults(history.dates[day_index], standing, tally_results(standing.values(), weights))
        change = self._day_before and compare_days(self._card, self._day_before, results)
        for slot, cause in change.causes if change else ():
            self._past_of(slot, cause.check)
        self._day_before = results
        day = history.days[day_index] = Day(results.tally, change)
        return day

    def _add_outcomes(
        self, day: Day, day_index: int, standing: dict[int, tuple[Definition, Status]], last_run: int
    ) -> None:
        """Record what the day's runs last measured and found."""
        timeline = self._timeline
        first_run = bisect_left(self._run_dates, self._history.dates[day_index])
        bad_outcomes = {}
        for run_index in range(max(first_run, last_run + 1 - MEASURED_RUNS_PER_DAY), last_run + 1):
            if timeline.other_target(run_index) is not None:
                continue
            for slot, outcome in timeline.outcomes(run_index):
                if slot not in standing:
                    continue
                if measurement := measurement_of(outcome):
                    self._history.checks[slot].measurements[day_index] = measurement
                if outcome.result != "passed" and outcome.result == result_of_status(standing[slot][1]):
                    bad_outcomes[slot] = outcome
        issues_first = sorted(bad_outcomes, key=lambda slot: standing[slot][1] not in ISSUE_STATUSES)
        day.findings = {
            slot: self._describe(slot, *standing[slot], bad_outcomes[slot])
            for slot in issues_first[:MAX_FINDINGS_PER_DAY]
        }

    def _mark_earlier_results(
        self, day_index: int, standing: dict[int, tuple[Definition, Status]], last_run: int
    ) -> None:
        """Mark the results that stood on a day although no run of that day gave them."""
        timeline = self._timeline
        expiry_cutoff = timeline.expiry_cutoff(last_run, self._max_age)
        for slot in standing.keys() - timeline.judged_slots(last_run):
            check, status = standing[slot]
            if status != "not_evaluated":
                run_index = timeline.standing_of(slot, check.version, last_run, expiry_cutoff).run_index
                if self._run_dates[run_index] < self._history.dates[day_index]:
                    self._history.checks[slot].mark_as_earlier(day_index)

    def _describe(self, slot: int, definition: Definition, status: Status, outcome: Outcome) -> str:
        # The history does not keep a check's arguments. Today's are those of then only if it is unchanged.
        check = self._current_checks.get(slot)
        if check is None or check.version != definition.version:
            check = definition.as_check()
        return describe_result(replace(check, outcome=outcome, emptied=status == "emptied", attempt=None))

    def _add_ended_issues(self) -> None:
        """Find the issues that began and ended on one day, which no day's standing results show."""
        history, own_indexes = self._history, self._timeline.own_indexes
        own_dates = [self._run_dates[index] for index in own_indexes if index <= self._current_index]
        runs_by_day = [
            slice(bisect_left(own_dates, day_date), bisect_right(own_dates, day_date))
            for day_date in history.dates
        ]
        for slot, trail in self._timeline.faulty_trails():
            if (past := history.checks.get(slot)) is None:
                continue
            for day, runs, code in zip(history.days, runs_by_day, past.codes, strict=True):
                if (
                    day
                    and chr(code).lower() not in "fwx"
                    and (FAILED in trail[runs] or WARNED in trail[runs])
                ):
                    day.ended_issues[slot] = "failed" if FAILED in trail[runs] else "warning"
