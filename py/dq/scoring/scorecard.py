"""Builds the scorecard: the scores, coverage and issues of the selected part of a run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from dq.config.settings import Settings
from dq.model.records import DIMENSIONS, ISSUE_STATUSES, Asset, Build, Check, Dimension, Run, Severity
from dq.model.symptoms import FaultLineage
from dq.scoring.builds import broken_build_notices, broken_builds
from dq.scoring.change import ChangeCause, ScoreChange, compare_with_previous_run
from dq.scoring.coverage import Gap, TableCoverage, coverage_percent, find_coverage, gap_in
from dq.scoring.gap_order import FIRST_TABLE_COUNT, gap_rank
from dq.scoring.good_rows import GoodRows, good_rows
from dq.scoring.graph import AssetGraph, Reach
from dq.scoring.incidents.records import NO_INCIDENTS, Incident, UpstreamIncidents
from dq.scoring.incidents.summary import find_incidents, incidents_upstream, within_selection
from dq.scoring.paused import paused_notices
from dq.scoring.selection import CheckPredicate, Selection, select
from dq.scoring.tally import Tally, tally, weight_lost
from dq.scoring.waivers import AppliedWaivers, apply_waivers


class AssetScore(Struct, frozen=True, gc=False):
    """One asset's part of the scorecard."""

    asset: Asset
    checks: list[Check]
    tally: Tally
    good_rows: GoodRows
    coverage: TableCoverage
    # A table's coverage counts once, under the first of its selected assets. The others have that one's id
    # here, have no `gaps`, and are never `unchecked`.
    counted_under: str | None
    # The dimensions in which its table has no check.
    gaps: list[Gap]
    # The models and exposures that depend on it.
    reach: Reach
    # Whether its table has no check at all, selected or not.
    unchecked: bool
    fed_by: UpstreamIncidents
    # The selected checks on all the assets of its table.
    table_checks: list[Check]
    # How many issues the other assets of its table have, selected or not.
    same_table_issue_count: int

    @property
    def same_table_ids(self) -> list[str]:
        """Return the ids of the other assets that are its table."""
        return [asset_id for asset_id in self.coverage.asset_ids if asset_id != self.asset.id]


class DimensionScore(Struct, frozen=True):
    """One dimension's score, and its coverage: how many tables have a check in it, of those that should."""

    tally: Tally
    good_rows: GoodRows
    assets_covered: int
    assets_applicable: int


class Issue(Struct, frozen=True, gc=False):
    """A check that warned or failed, or that had rows to judge and has none ("emptied")."""

    check: Check
    # How much less of its weight the check earned than a pass would have.
    weight_lost: float
    reach: Reach


class Scorecard(Struct, frozen=True):
    """All that the outputs and the gate need to know about a run."""

    run: Run
    weights: Mapping[Severity, int]
    # The --select and --exclude options as the user typed them. It is empty for the whole project.
    selection: str
    checks: list[Check]
    # The checks of paused rules, which are not in `checks`.
    paused: list[Check]
    total: Tally
    good_rows: GoodRows
    dimensions: dict[Dimension, DimensionScore]
    # The figures of the checks that have no dimension.
    unclassified: Tally
    unclassified_good_rows: GoodRows
    assets: list[AssetScore]
    coverage_percent: float | None
    # The issue that lost most weight comes first.
    issues: list[Issue]
    # The nodes that failed to build and have not been built since, and then those skipped after a failure.
    broken: list[Build]
    # The same issues and builds, grouped by cause. The one to fix first is first, and waived ones are last.
    incidents: list[Incident]
    waivers: AppliedWaivers
    # The assets that have a gap, in the order in which to close them.
    assets_with_gaps: list[AssetScore]
    # Notices are sentences to show with the scores. Alerts are the notices that say that something is wrong,
    # and they come first in `notices`.
    alerts: tuple[str, ...]
    notices: tuple[str, ...]
    # None if there is no previous run.
    change: ScoreChange | None
    # Says whether a check of an earlier run is in the selection. None for the whole project.
    is_selected: CheckPredicate | None

    @property
    def non_alert_notices(self) -> tuple[str, ...]:
        """Return the notices that are not alerts."""
        return self.notices[len(self.alerts) :]

    @property
    def first_gaps(self) -> list[AssetScore]:
        """Return the few assets whose gaps matter most."""
        return self.assets_with_gaps[:FIRST_TABLE_COUNT]

    @property
    def unfixed(self) -> list[ChangeCause]:
        """Return the issues that ended because their checks were removed or loosened."""
        return self.change.unfixed if self.change else []


def build_scorecard(
    run: Run,
    settings: Settings,
    lineage: FaultLineage,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Scorecard:
    """Score a run. `include` and `exclude` are the selectors of --select and --exclude."""
    weights = settings.weights
    waivers = apply_waivers(run, settings.gate.waivers, datetime.now(UTC).date())
    graph = AssetGraph(run.graph)
    selection = select(run, graph, include, exclude)
    incidents, incident_notices = find_incidents(run, graph, lineage, weights, waivers.holding)

    checks_by_dimension: dict[Dimension | None, list[Check]] = defaultdict(list)
    for check in selection.checks:
        checks_by_dimension[check.dimension].append(check)

    asset_scores = _score_assets(run, selection, graph, weights, incidents_upstream(incidents, graph))
    tables = [score.coverage for score in asset_scores.values() if not score.counted_under]
    dimensions = {}
    for dimension in DIMENSIONS:
        applicable_tables = [table for table in tables if dimension not in table.not_applicable]
        dimensions[dimension] = DimensionScore(
            tally(checks_by_dimension[dimension], weights),
            good_rows(checks_by_dimension[dimension], run.graph),
            assets_covered=sum(dimension in table.covered for table in applicable_tables),
            assets_applicable=len(applicable_tables),
        )
    issues = [
        Issue(
            check,
            weight_lost(check, weights),
            asset_scores[check.asset].reach if check.asset else graph.reach(check.reads),
        )
        for check in selection.checks
        if check.status in ISSUE_STATUSES
    ]
    total = tally(selection.checks, weights)
    broken = broken_builds(run, graph, selection)
    alerts = (*run.out_of_date_alerts, *broken_build_notices(broken))
    selection_words = ["--select", *include] if include else []
    if exclude:
        selection_words += ["--exclude", *exclude]
    return Scorecard(
        run=run,
        weights=weights,
        selection=" ".join(selection_words),
        checks=selection.checks,
        paused=selection.paused,
        total=total,
        good_rows=good_rows(selection.checks, run.graph),
        dimensions=dimensions,
        unclassified=tally(checks_by_dimension[None], weights),
        unclassified_good_rows=good_rows(checks_by_dimension[None], run.graph),
        assets=list(asset_scores.values()),
        coverage_percent=coverage_percent(
            sum(score.assets_covered for score in dimensions.values()),
            sum(score.assets_applicable for score in dimensions.values()),
        ),
        issues=sorted(issues, key=lambda issue: (-issue.weight_lost, issue.reach.rank, issue.check.id)),
        assets_with_gaps=sorted(
            (score for score in asset_scores.values() if score.gaps),
            key=lambda score: (gap_rank(score.coverage, score.reach), score.asset.id),
        ),
        broken=broken,
        incidents=within_selection(incidents, selection.checks, broken)
        if selection.is_selected
        else incidents,
        waivers=waivers,
        alerts=alerts,
        notices=alerts
        + paused_notices(selection.paused)
        + run.notices
        + selection.notices
        + waivers.ambiguities
        + incident_notices,
        change=compare_with_previous_run(run, selection, total, weights),
        is_selected=selection.is_selected,
    )


def _score_assets(
    run: Run,
    selection: Selection,
    graph: AssetGraph,
    weights: Mapping[Severity, int],
    upstream_incidents: Mapping[str, UpstreamIncidents],
) -> dict[str, AssetScore]:
    # A check that the selection leaves out still exists, so it still counts towards coverage.
    coverage_by_asset = find_coverage(run)
    checks_by_asset: dict[str | None, list[Check]] = {asset.id: [] for asset in selection.assets}
    for check in selection.checks:
        if check.asset:
            checks_by_asset[check.asset].append(check)
    issue_counts = Counter(
        check.asset
        for check in run.checks
        if check.asset in graph.shared_tables and check.status in ISSUE_STATUSES
    )
    asset_scores = {}
    for asset in selection.assets:
        coverage = coverage_by_asset[asset.id]
        checks = table_checks = checks_by_asset[asset.id]
        counted_under, same_table_issue_count = None, 0
        if len(coverage.asset_ids) > 1:
            selected_ids = [asset_id for asset_id in coverage.asset_ids if asset_id in checks_by_asset]
            table_checks = [check for asset_id in selected_ids for check in checks_by_asset[asset_id]]
            counted_under = None if selected_ids[0] == asset.id else selected_ids[0]
            same_table_issue_count = sum(
                issue_counts[other_id] for other_id in coverage.asset_ids if other_id != asset.id
            )
        asset_scores[asset.id] = AssetScore(
            asset=asset,
            checks=checks,
            tally=tally(checks, weights),
            good_rows=good_rows(checks, run.graph),
            coverage=coverage,
            counted_under=counted_under,
            gaps=[] if counted_under else [gap_in(asset.id, dimension) for dimension in coverage.missing],
            reach=graph.reach([asset.id]),
            unchecked=not coverage.covered and not counted_under,
            fed_by=upstream_incidents.get(asset.id, NO_INCIDENTS),
            table_checks=table_checks,
            same_table_issue_count=same_table_issue_count,
        )
    return asset_scores
