"""Scores by run and by calendar day, worked out from the stored results."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache

from msgspec import Struct

from dq.history.timeline import Timeline
from dq.model.records import Definition, Invocation, Outcome, Severity, Status
from dq.scoring.tally import Tally, tally_results

# With no run in the days asked for, this many earlier ones show where the history stops.
EARLIER_RUNS = 30

# Each takes a check's slot and definition.
GROUPINGS: dict[str, Callable[[int, Definition], Hashable]] = {
    "asset": lambda _, check: check.asset,
    "dimension": lambda _, check: check.dimension,
    "check": lambda slot, _: slot,
}


class Line(Struct, frozen=True):
    # Its newest check, to name it by. None for the whole.
    member: Definition | None
    # None for a day without a run.
    days: list[Tally | None]


class Trend(Struct, frozen=True):
    dates: list[date]
    runs: list[tuple[Invocation, Tally]]
    whole: Line
    groups: list[Line]
    # For each day with a run: how many models, seeds, snapshots and unit tests were broken.
    broken: list[int | None]
    # For one check: the outcome behind each day's result.
    outcomes: list[Outcome | None] | None = None


def day_ends(timeline: Timeline, dates: list[date]) -> list[int | None]:
    """Return the last invocation of each day on which tests ran."""
    tested = {timeline.runs[index].at.date() for index in timeline.test_runs}
    return [
        timeline.last_own_run(timeline.last_by(datetime.combine(day, time.max, UTC)))
        if day in tested
        else None
        for day in dates
    ]


def daily_outcomes(
    timeline: Timeline, dates: list[date], is_check: Callable[[Definition], bool], max_age: timedelta
) -> list[Outcome | None]:
    def outcome(end: int) -> Outcome | None:
        for slot, check in timeline.checks(end).items():
            if is_check(check):
                standing = timeline.standing_of(slot, check.version, end, timeline.oldest(end, max_age))
                return None if standing.run < 0 or standing.lapse else timeline.outcome(slot, standing.run)
        return None

    return [None if end is None else outcome(end) for end in day_ends(timeline, dates)]


def build_trend(
    timeline: Timeline,
    dates: list[date],
    holds: Callable[[Definition], bool] | None,
    by: str | None,
    weights: Mapping[Severity, int],
    max_age: timedelta,
) -> Trend:
    """A run scores what `dq score` showed after it, and a day what it showed last that day."""

    @lru_cache(maxsize=1)
    def standing(index: int) -> dict[int, tuple[Definition, Status]]:
        statuses = timeline.standing(index, max_age)
        return (
            statuses if holds is None else {slot: pair for slot, pair in statuses.items() if holds(pair[0])}
        )

    @cache
    def whole(index: int) -> Tally:
        return tally_results(standing(index).values(), weights)

    tests = [(index, timeline.runs[index]) for index in timeline.test_runs]
    ends = day_ends(timeline, dates)
    listed = [pair for pair in tests if dates[0] <= pair[1].at.date() <= dates[-1]] or tests[-EARLIER_RUNS:]

    members: dict[Hashable, Definition] = {}
    tallies: dict[Hashable, dict[int, Tally]] = defaultdict(dict)
    broken: dict[int | None, int] = {}
    for end in (end for end in ends if end is not None):
        whole(end)
        broken[end] = sum(holds is None or holds(build) for build in timeline.broken(end))
        groups = defaultdict(list)
        for slot, (check, status) in standing(end).items() if by else ():
            groups[GROUPINGS[by or ""](slot, check)].append((check, status))
        for key, group in groups.items():
            members[key], tallies[key][end] = group[0][0], tally_results(group, weights)
    nothing = tally_results([], weights)
    return Trend(
        dates,
        [(run, whole(index)) for index, run in listed],
        Line(None, [None if end is None else whole(end) for end in ends]),
        [
            Line(member, [None if end is None else tallies[key].get(end, nothing) for end in ends])
            for key, member in members.items()
        ],
        [broken.get(end) for end in ends],
    )
