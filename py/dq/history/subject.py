"""Which part of the history `dq history` shows."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dq.config.settings import Settings
from dq.config.vocabulary import read_dimension
from dq.history import database
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.history.trend import Trend, build_trend, daily_outcomes
from dq.model.errors import DqError, nearest
from dq.model.identity import are_twin_keys
from dq.model.records import BUILD, SIMULATED, Asset, Check, Definition, Environment, Outcome, Run
from dq.model.words import count, shorten
from dq.scoring.handles import Handles

Holds = Callable[[Definition], bool]


class HistoryFilter(NamedTuple):
    # dbt's name for a target, or its schema.
    target: str | None = None
    asset: str | None = None
    dimension: str | None = None
    check: str | None = None
    selected: Holds | None = None


def read_trend(
    path: Path, subject: HistoryFilter, dates: list[date], by: str | None, settings: Settings
) -> tuple[Environment, Trend, list[str]]:
    """The trend, and what to know about it."""
    with database.reading(path) as connection:
        store = Store(connection)
        known = store.environments()
        environment = _environment(known, subject.target) if known else Environment()
        timeline = Timeline(store, environment)
        tests: list[Holds] = [subject.selected] if subject.selected else []
        outcomes = None
        if subject.dimension:
            word = subject.dimension.strip().lower()
            dimension = None if word == "unclassified" else read_dimension(subject.dimension, "--dimension")
            tests.append(lambda check: check.dimension == dimension and check.test != BUILD)
        if subject.asset and known:
            tests.append(_of_asset(timeline.all_checks(), subject.asset))
        if subject.check and known:
            current = [
                check for check, _ in timeline.standing(timeline.own_runs[-1], settings.max_age).values()
            ]
            wanted = _find_check(timeline, current, subject.check)
            tests.append(
                lambda check: (
                    check.key == wanted.key
                    or (check.id == wanted.id and are_twin_keys(check.key, wanted.key, check.id))
                )
            )
            outcomes = daily_outcomes(timeline, dates, tests[-1], settings.max_age)
        holds = (lambda check: all(test(check) for test in tests)) if tests else None
        trend = build_trend(timeline, dates, holds, by, settings.weights, settings.max_age)

    runs = [run for run, _ in trend.runs]
    notices = []
    if not runs:
        notices.append(f"No run is recorded in {path}. Run `dq score` after dbt, or `dq history pull`.")
    elif not any(trend.whole.days):
        notices.append(f"No run was in these days. The last was on {runs[-1].at:%Y-%m-%d}.")
    if simulated := sum(run.command == SIMULATED for run in runs):
        notices.append(f"SIMULATED: {simulated} of these {count(len(runs), 'run')}.")
    if others := [str(each) for each in known if each != environment]:
        notices.append(f"Runs on {environment}. --target shows those on: {shorten('; '.join(others), 200)}.")
    return environment, replace(trend, outcomes=outcomes), notices


def _environment(known: Sequence[Environment], target: str | None) -> Environment:
    """`known` has the most recently run first."""
    if target is None:
        return known[0]
    named = [each for each in known if each.target_name == target]
    placed = [each for each in known if target in (each.location, each.location.rpartition(".")[2])]
    found = named or sorted(placed, key=lambda each: bool(each.target))
    if not found:
        raise DqError(
            f"No recorded run had --target {target} or that schema. "
            f"There are runs on: {'; '.join(map(str, known[:10]))}."
        )
    return found[0]


def _of_asset(definitions: Sequence[Definition], name: str) -> Holds:
    labels = {each.asset: each.asset_label for each in definitions if each.asset and each.asset_label}
    found = {key for key, label in labels.items() if name.lower() in (key.lower(), label.lower())}
    found = found or {key for key, label in labels.items() if label.lower().endswith("." + name.lower())}
    if len(found) == 1:
        return lambda each: each.asset in found
    if found:
        raise DqError(f"'{name}' could be {' or '.join(sorted(found))}. Give one of them.")
    guess = nearest(name, labels.values(), cutoff=0.7)
    hint = f"Did you mean '{guess}'?" if guess else "`dq history --by asset` lists those that have."
    raise DqError(f"No asset called '{name}' has a check in the history. {hint}")


def _find_check(timeline: Timeline, current: Sequence[Definition], handle: str) -> Check | Definition:
    """Find a check. One that has gone is found only if none of the `current` ones has that name."""
    if (handles := _handles(current)).matching(handle):
        return handles.find(handle)
    definitions = timeline.all_checks()
    earlier = [check for check in definitions if handle in (check.id, check.name)]
    return earlier[-1] if earlier else _handles(definitions).find(handle)


def _handles(definitions: Sequence[Definition]) -> Handles:
    assets = {each.asset: Asset(each.asset, "", each.asset_label or "") for each in definitions if each.asset}
    checks = {
        each.key: Check(
            *(
                each.id,
                each.name,
                each.test,
                each.asset,
                each.dimension,
                each.severity,
                Outcome("not_evaluated"),
            ),
            columns=tuple(each.column.split(", ")) if each.column else (),
            key=each.key,
        )
        for each in definitions
    }
    return Handles(Run("", assets, list(checks.values())))
