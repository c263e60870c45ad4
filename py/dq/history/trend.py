"""Works out the scores of each run and each calendar day from the stored results.

A Tally is a score with counts of results. history/__init__.py defines slot, run index and standing result.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from dq.history.past_incidents import PastIncident
from dq.history.timeline import Timeline
from dq.model.records import Definition, Invocation, Outcome, Severity, Status
from dq.scoring.selection import CheckPredicate
from dq.scoring.tally import Tally, tally_results

# If no run lies in the days that were asked for, this many of the last runs show where the history stops.
FALLBACK_RUN_COUNT = 30

# For each value of --by, a function from a check's slot and definition to the key of its group.
_GROUP_KEYS: dict[str, Callable[[int, Definition], Hashable]] = {
    "asset": lambda _, check: check.asset,
    "dimension": lambda _, check: check.dimension,
    "check": lambda slot, _: slot,
    "ruleset": lambda _, check: check.ruleset,
}


class TrendLine(Struct, frozen=True):
    """The daily tallies of one group of checks, or of all the checks."""

    # A check from the group's newest day, from which the group takes its name. None for all the checks.
    member: Definition | None
    # A day without a run has None.
    days: list[Tally | None]


class Trend(Struct, frozen=True):
    """Scores over time. Every list of days has an element for each of `dates`."""

    dates: list[date]
    runs: list[tuple[Invocation, Tally]]
    # The line of all the checks, and one for each group of --by.
    whole: TrendLine
    groups: list[TrendLine]
    # How many models, seeds, snapshots and unit tests were broken on each day that has a run.
    broken: list[int | None]
    # In the trend of a single check, the outcome behind each day's result.
    outcomes: list[Outcome | None] | None = None
    # The incidents that were open on any of the days, the newest first.
    incidents: list[PastIncident] = []


def last_run_of_each_day(timeline: Timeline, dates: list[date]) -> list[int | None]:
    """Return the index of each day's last run, or None for a day on which no test ran."""
    tested_dates = {timeline.runs[run_index].at.date() for run_index in timeline.test_indexes}

    def last_run_of(day: date) -> int:
        end_of_day = datetime.combine(day, time.max, UTC)
        return timeline.last_own_run(timeline.last_run_up_to(end_of_day))

    return [last_run_of(day) if day in tested_dates else None for day in dates]


def daily_outcomes(
    timeline: Timeline, dates: list[date], is_named_check: CheckPredicate, max_age: timedelta
) -> list[Outcome | None]:
    """Return the outcome that stood for one check at the end of each day, or None if none stood."""

    def outcome_after(run_index: int) -> Outcome | None:
        for slot, check in timeline.checks(run_index).items():
            if is_named_check(check):
                expiry_cutoff = timeline.expiry_cutoff(run_index, max_age)
                standing = timeline.standing_of(slot, check.version, run_index, expiry_cutoff)
                if standing.run_index < 0 or standing.lapse:
                    return None
                return timeline.outcome(slot, standing.run_index)
        return None

    return [
        None if run_index is None else outcome_after(run_index)
        for run_index in last_run_of_each_day(timeline, dates)
    ]


def build_trend(
    timeline: Timeline,
    dates: list[date],
    is_included: CheckPredicate | None,
    by: str | None,
    weights: Mapping[Severity, int],
    max_age: timedelta,
    ruleset_by_key: Mapping[str, str] = {},
) -> Trend:
    """Score each run as `dq score` showed it, and each day as it stood after the day's last run.

    `ruleset_by_key` gives the ruleset of checks that were stored without one.
    """

    @lru_cache(maxsize=1)
    def statuses_after(run_index: int) -> dict[int, tuple[Definition, Status]]:
        statuses = timeline.standing(run_index, max_age)
        if is_included is None:
            return statuses
        return {
            slot: check_and_status
            for slot, check_and_status in statuses.items()
            if is_included(check_and_status[0])
        }

    @cache
    def tally_after(run_index: int) -> Tally:
        return tally_results(statuses_after(run_index).values(), weights)

    last_run_indexes = last_run_of_each_day(timeline, dates)
    day_tallies: dict[int | None, Tally] = {}
    broken_counts: dict[int | None, int] = {}
    group_members: dict[Hashable, Definition] = {}
    group_tallies: dict[Hashable, dict[int, Tally]] = defaultdict(dict)
    # Finish each day before starting the next, because `statuses_after` caches only one run.
    for run_index in last_run_indexes:
        if run_index is None:
            continue
        day_tallies[run_index] = tally_after(run_index)
        broken_counts[run_index] = sum(
            is_included is None or is_included(build) for build in timeline.broken_builds(run_index)
        )
        if by:
            groups = defaultdict(list)
            for slot, (check, status) in statuses_after(run_index).items():
                if not check.ruleset and check.key in ruleset_by_key:
                    check = replace(check, ruleset=ruleset_by_key[check.key])
                groups[_GROUP_KEYS[by](slot, check)].append((check, status))
            for group_key, statuses in groups.items():
                group_members[group_key] = statuses[0][0]
                group_tallies[group_key][run_index] = tally_results(statuses, weights)

    empty_tally = tally_results([], weights)

    def daily_tallies(group_key: Hashable) -> list[Tally | None]:
        tallies = group_tallies[group_key]
        return [
            None if run_index is None else tallies.get(run_index, empty_tally)
            for run_index in last_run_indexes
        ]

    listed_indexes = [
        run_index
        for run_index in timeline.test_indexes
        if dates[0] <= timeline.runs[run_index].at.date() <= dates[-1]
    ]
    listed_indexes = listed_indexes or timeline.test_indexes[-FALLBACK_RUN_COUNT:]
    return Trend(
        dates=dates,
        runs=[(timeline.runs[run_index], tally_after(run_index)) for run_index in listed_indexes],
        whole=TrendLine(None, [day_tallies.get(run_index) for run_index in last_run_indexes]),
        groups=[TrendLine(member, daily_tallies(group_key)) for group_key, member in group_members.items()],
        broken=[broken_counts.get(run_index) for run_index in last_run_indexes],
    )
