"""Measures historical_stability's defaults on real series, beside a z-score as Elementary computes it.

DQ_SERIES names a folder with the files that docs/forecast.md lists.
"""

import os
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.verdicts import TargetVerdict, at_least, at_most, not_measured
from harness.simulation import judge, series_of

WARM_UP_DAYS = 28
MAX_JUDGED_DAYS = 3700


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    day_sql: str
    value_sql: str
    has_steady_rhythm: bool = True
    # The American holidays say nothing about a series from elsewhere.
    is_american: bool = True


FLIGHT_DAY = "make_date(year, month, day)"
SOURCES = [
    Source(
        "US births",
        "US_births_1994-2003_CDC_NCHS.csv",
        "make_date(year, month, date_of_month)",
        "sum(births)",
    ),
    Source("New York taxi rides", "nyc_taxi.csv", "timestamp", "sum(value)"),
    Source("Chicago station entries", "Chicago.csv", "date", "round(1000 * sum(ridership))"),
    Source("New York flights", "flights.csv", FLIGHT_DAY, "count(*)"),
    Source("flights to Tulsa or Omaha", "flights.csv", FLIGHT_DAY, "count_if(dest in ('TUL', 'OMA'))", False),
    Source(
        "cancelled JetBlue flights",
        "flights.csv",
        FLIGHT_DAY,
        "count_if(carrier = 'B6' and dep_time is null)",
        False,
    ),
    # These were first judged after the method was fixed.
    Source("calls to a bank", "bank_calls.csv", "DateTime", "sum(Calls)"),
    Source(
        "electricity in Victoria",
        "elecdaily.csv",
        "date '2013-12-31' + rownames::int",
        "round(1000 * sum(Demand))",
        is_american=False,
    ),
    Source("births in Colorado", "Birthdays.csv", "date", "sum(births) filter (state = 'CO')"),
]

Past = list[float]
Method = Callable[[Past, date, float], str]


def read_days(path: Path, source: Source) -> dict[date, float]:
    """Return the value of each day from the first to the last. A day without rows is 0."""
    with duckdb.connect() as connection:
        connection.execute("set timezone = 'UTC'")
        rows = "read_csv(?, nullstr = ['', 'NA'])"
        query = f"select ({source.day_sql})::date, {source.value_sql} from {rows} group by 1"
        values = dict(connection.execute(query, [str(path)]).fetchall())
    first_day = min(values)
    days = [first_day + timedelta(offset) for offset in range((max(values) - first_day).days + 1)]
    return {day: float(values.get(day) or 0) for day in days[: WARM_UP_DAYS + MAX_JUDGED_DAYS]}


def is_holiday(day: date) -> bool:
    """Tell whether this is a US federal holiday or its day off, Black Friday or Christmas Eve."""
    days_off = {0: (0, -1), 4: (0, 1)}.get(day.weekday(), (0,))
    dates = {((day + timedelta(shift)).month, (day + timedelta(shift)).day) for shift in days_off}
    if dates & {(1, 1), (7, 4), (11, 11), (12, 25)} or (day.month, day.day) == (12, 24):
        return True
    # Each is a month, a weekday, and the first day of the month on which it can fall.
    moving_holidays = [(1, 0, 15), (2, 0, 15), (5, 0, 25), (9, 0, 1), (10, 0, 8), (11, 3, 22), (11, 4, 23)]
    return any(
        (day.month, day.weekday()) == (month, weekday) and earliest <= day.day < earliest + 7
        for month, weekday, earliest in moving_holidays
    )


def judge_with_dq(past: Past, day: date, value: float) -> str:
    return str(judge(series_of(past, date=day), value)["verdict"])


def judge_with_z_score(past: Past, _day: date, value: float, step: int) -> str:
    """Fail beyond 3 deviations of 14 values `step` days apart and, as in Elementary, the judged value."""
    values = [*past[-step::-step][:14], value]
    deviation = statistics.stdev(values)
    return "failed" if deviation and abs(value - statistics.fmean(values)) > 3 * deviation else "passed"


METHODS: dict[str, Method] = {
    "dq": judge_with_dq,
    "z-score": partial(judge_with_z_score, step=1),
    "by weekday": partial(judge_with_z_score, step=7),
}


def measure_rates(
    source: Source, values_by_day: dict[date, float], method: Method
) -> dict[str, dict[str, float]]:
    """Return percentages for every day, and for days that are no holidays. The past keeps its holidays."""
    days, values = list(values_by_day), list(values_by_day.values())
    outcomes: dict[str, list[dict[str, bool]]] = {"every day": [], "no holidays": []}
    failed_days: set[date] = set()
    for index in range(WARM_UP_DAYS, len(days)):
        day, value, past = days[index], values[index], values[max(index - 98, 0) : index]
        verdict = method(past, day, value)
        recent_failures = failed_days & {day - timedelta(1), day - timedelta(2)}
        outcome = {"fail": verdict == "failed", "alarm": verdict != "passed"}
        outcome["with look-back"] = outcome["alarm"] or bool(recent_failures)
        # A day without rows has none to lose.
        if value:
            outcome["-30% flagged"] = method(past, day, round(0.7 * value)) != "passed"
            outcome["halved fails"] = method(past, day, round(0.5 * value)) == "failed"
        outcomes["every day"].append(outcome)
        if not (source.is_american and is_holiday(day)):
            outcomes["no holidays"].append(outcome)
        if outcome["fail"]:
            failed_days.add(day)
    return {selection: _percentages(selected) for selection, selected in outcomes.items()}


def _percentages(outcomes: list[dict[str, bool]]) -> dict[str, float]:
    totals = Counter(name for outcome in outcomes for name in outcome)
    names = ("fail", "alarm", "with look-back", "-30% flagged", "halved fails")
    return {
        name: 100 * sum(outcome.get(name, False) for outcome in outcomes) / totals[name] for name in names
    }


def measure(_folder: Path) -> Iterator[TargetVerdict]:
    if not os.environ.get("DQ_SERIES"):
        yield not_measured("set DQ_SERIES to the folder of public series.")
        return
    for source in SOURCES:
        path = Path(os.environ["DQ_SERIES"], source.file)
        if not path.is_file():
            yield not_measured(f"DQ_SERIES lacks {source.file}.")
            continue
        values_by_day = read_days(path, source)
        print(f"{source.name}, {len(values_by_day) - WARM_UP_DAYS} days")
        rates = {name: measure_rates(source, values_by_day, method) for name, method in METHODS.items()}
        for method_name, rates_by_selection in rates.items():
            for selection, percents in rates_by_selection.items():
                figures = (f"{name} {percent:5.1f}%" for name, percent in percents.items())
                print(f"  {method_name:10} {selection:11}", *figures, sep="  ")
        if source.has_steady_rhythm:
            percents = rates["dq"]["no holidays"]
            yield at_most("  ordinary days that fail, in percent", percents["fail"], 1)
            yield at_most("  ordinary days with any alarm, in percent", percents["with look-back"], 5)
            yield at_least("  days that lost 30% and are flagged, in percent", percents["-30% flagged"], 90)
