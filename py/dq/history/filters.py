"""Applies the options of `dq history`: finds the runs and checks to show, and reads their past scores."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dq.config.settings import Settings
from dq.config.vocabulary import read_dimension
from dq.history import database
from dq.history.past_incidents import find_past_incidents
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.history.trend import Trend, build_trend, daily_outcomes
from dq.model.errors import DqError, closest_match
from dq.model.identity import are_twin_keys
from dq.model.records import BUILD_CHECK_TYPE, SIMULATED, Check, Definition, Environment, Run
from dq.model.words import count, shorten
from dq.scoring.handles import Handles
from dq.scoring.selection import CheckPredicate


class HistoryFilter(NamedTuple):
    """The part of the history to show. A check must match every field that is set."""

    # dbt's name for a target, or its schema.
    target: str | None = None
    asset: str | None = None
    dimension: str | None = None
    # The user's name for one check, such as "orders.email". See scoring/handles.py.
    check: str | None = None
    # Says whether --select and --exclude keep a check.
    selected: CheckPredicate | None = None


def read_trend(
    path: Path,
    history_filter: HistoryFilter,
    dates: list[date],
    by: str | None,
    settings: Settings,
    read_project: Callable[[], Run | None] | None = None,
    project_checks: Sequence[Check] = (),
) -> tuple[Environment, Trend, list[str]]:
    """Return the chosen environment (such as dev or prod), its trend over `dates`, and notices to show.

    `by` is the value of --by: "asset", "dimension", "check", "ruleset" or None. The trend lists the incidents
    only if `read_project` is given, which returns today's project for its lineage. `project_checks` are
    today's, and give the rulesets that the stored runs lack.
    """
    with database.reading(path) as connection:
        store = Store(connection)
        environments = store.environments()
        environment = _find_environment(environments, history_filter.target)
        timeline = Timeline(store, environment)
        predicates: list[CheckPredicate] = [history_filter.selected] if history_filter.selected else []
        outcomes = None
        if history_filter.dimension:
            predicates.append(_dimension_predicate(history_filter.dimension))
        if history_filter.asset and environments:
            predicates.append(_asset_predicate(timeline.all_checks(), history_filter.asset))
        if history_filter.check and environments:
            statuses = timeline.standing(timeline.own_indexes[-1], settings.max_age)
            current_checks = [check for check, _ in statuses.values()]
            is_named_check = _check_predicate(_find_check(timeline, current_checks, history_filter.check))
            predicates.append(is_named_check)
            outcomes = daily_outcomes(timeline, dates, is_named_check, settings.max_age)

        def matches_all(check: Definition) -> bool:
            return all(predicate(check) for predicate in predicates)

        is_included = matches_all if predicates else None
        known_checks: list[Check | Definition] = (
            [*timeline.all_checks(), *project_checks] if by == "ruleset" else []
        )
        ruleset_by_key = {check.key: check.ruleset for check in known_checks if check.ruleset}
        trend = build_trend(
            timeline, dates, is_included, by, settings.weights, settings.max_age, ruleset_by_key
        )
        incidents = find_past_incidents(timeline, dates[0], is_included, read_project) if read_project else []

    runs = [run for run, _ in trend.runs]
    notices = []
    if not runs:
        notices.append(f"No run is recorded in {path}. Run `dq score` after dbt, or `dq history pull`.")
    elif not any(trend.whole.days):
        notices.append(f"No run was in these days. The last was on {runs[-1].at:%Y-%m-%d}.")
    if simulated_count := sum(run.command == SIMULATED for run in runs):
        notices.append(f"SIMULATED: {simulated_count} of these {count(len(runs), 'run')}.")
    if others := [str(other) for other in environments if other != environment]:
        notices.append(f"Runs on {environment}. --target shows those on: {shorten('; '.join(others), 200)}.")
    return environment, replace(trend, outcomes=outcomes, incidents=incidents), notices


def _find_environment(environments: Sequence[Environment], target: str | None) -> Environment:
    """Return the environment whose target, or else schema, is `target`. With None, return the first."""
    if not environments:
        return Environment()
    if target is None:
        return environments[0]
    for environment in environments:
        if environment.target_name == target:
            return environment
    on_schema = [
        environment
        for environment in environments
        if target in (environment.location, environment.location.rpartition(".")[2])
    ]
    if not on_schema:
        raise DqError(
            f"No recorded run had --target {target} or that schema. "
            f"There are runs on: {'; '.join(map(str, environments[:10]))}."
        )
    # Of several targets on the schema, prefer the default one.
    return min(on_schema, key=lambda environment: bool(environment.target))


def _dimension_predicate(name: str) -> CheckPredicate:
    dimension = None if name.strip().lower() == "unclassified" else read_dimension(name, "--dimension")
    return lambda check: check.dimension == dimension and check.test != BUILD_CHECK_TYPE


def _asset_predicate(checks: Sequence[Definition], name: str) -> CheckPredicate:
    """Match the checks of one asset. `name` is its id or label, or the label's end: orders for raw.orders."""
    labels = {check.asset: check.asset_label for check in checks if check.asset and check.asset_label}
    wanted = name.lower()
    asset_ids = {
        asset_id for asset_id, label in labels.items() if wanted in (asset_id.lower(), label.lower())
    }
    if not asset_ids:
        asset_ids = {asset_id for asset_id, label in labels.items() if label.lower().endswith("." + wanted)}
    if len(asset_ids) == 1:
        return lambda check: check.asset in asset_ids
    if asset_ids:
        raise DqError(f"'{name}' could be {' or '.join(sorted(asset_ids))}. Give one of them.")
    guess = closest_match(name, labels.values(), cutoff=0.7)
    hint = f"Did you mean '{guess}'?" if guess else "`dq history --by asset` lists the assets that have one."
    raise DqError(f"No asset called '{name}' has a check in the history. {hint}")


def _check_predicate(wanted: Check | Definition) -> CheckPredicate:
    """Match every version of one check, even if `identity.deduplicate_keys` has changed its key."""
    return lambda check: (
        check.key == wanted.key or (check.id == wanted.id and are_twin_keys(check.key, wanted.key, check.id))
    )


def _find_check(timeline: Timeline, current_checks: Sequence[Definition], handle: str) -> Check | Definition:
    """Return the check that a handle names. A removed check is found only if no current one matches."""
    current_handles = _build_handles(current_checks)
    if current_handles.matching(handle):
        return current_handles.find(handle)
    all_checks = timeline.all_checks()
    exact_matches = [check for check in all_checks if handle in (check.id, check.name)]
    return exact_matches[-1] if exact_matches else _build_handles(all_checks).find(handle)


def _build_handles(definitions: Sequence[Definition]) -> Handles:
    """Index stored checks by their handles. Of several versions of a check, the last one counts."""
    assets = {asset.id: asset for definition in definitions if (asset := definition.as_asset())}
    checks_by_key = {definition.key: definition.as_check() for definition in definitions}
    return Handles(Run("", assets, list(checks_by_key.values())))
