"""The scorecard: scores, coverage and issues for the selected part of a run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from dq.model.records import DIMENSIONS, ISSUES, Asset, Build, Check, Definition, Dimension, Run, Severity
from dq.scoring.builds import broken_builds, build_notices
from dq.scoring.change import Cause, ScoreChange, change_since
from dq.scoring.coverage import Gap, coverage_percent, gaps_of
from dq.scoring.graph import AssetGraph, Reach
from dq.scoring.selection import select
from dq.scoring.tally import Tally, tally, weight_lost


class AssetScore(Struct, frozen=True, gc=False):
    asset: Asset
    checks: list[Check]
    tally: Tally
    gaps: list[Gap]
    reach: Reach
    # No check at all, selected or not.
    unchecked: bool


class DimensionScore(Struct, frozen=True):
    tally: Tally
    assets_covered: int
    assets_applicable: int


class Issue(Struct, frozen=True, gc=False):
    check: Check
    weight_lost: float
    reach: Reach


class Scorecard(Struct, frozen=True):
    run: Run
    weights: Mapping[Severity, int]
    # As typed; empty for the whole project.
    selection: str
    checks: list[Check]
    total: Tally
    dimensions: dict[Dimension, DimensionScore]
    unclassified: Tally
    assets: list[AssetScore]
    coverage_percent: float | None
    # Worst first.
    issues: list[Issue]
    # What failed to build or was skipped for a failure, and has not been built since. Causes come first.
    broken: list[Build]
    # The assets with a gap, those on which most depends first.
    exposed: list[AssetScore]
    # The notices that say that something is wrong. They are the first of `notices` too.
    alerts: tuple[str, ...]
    notices: tuple[str, ...]
    # None without an earlier run.
    change: ScoreChange | None
    # With a selection: whether a check of an earlier run is in it.
    holds: Callable[[Definition], bool] | None

    @property
    def mild_notices(self) -> tuple[str, ...]:
        """Return the notices that are no alerts."""
        return self.notices[len(self.alerts) :]

    @property
    def unfixed(self) -> list[Cause]:
        return self.change.unfixed if self.change else []


def build_scorecard(
    run: Run, weights: Mapping[Severity, int], include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Scorecard:
    lineage = AssetGraph(run.graph)
    selection = select(run, lineage, include, exclude)

    # A check that the selection leaves out still exists, so it still covers.
    covered: dict[str | None, set[Dimension | None]] = defaultdict(set)
    for check in run.checks:
        covered[check.asset].add(check.dimension)
    by_asset: dict[str | None, list[Check]] = defaultdict(list)
    by_dimension: dict[Dimension | None, list[Check]] = defaultdict(list)
    for check in selection.checks:
        by_asset[check.asset].append(check)
        by_dimension[check.dimension].append(check)

    assets = {
        asset.id: AssetScore(
            asset=asset,
            checks=by_asset[asset.id],
            tally=tally(by_asset[asset.id], weights),
            gaps=gaps_of(asset, covered[asset.id]),
            reach=lineage.reach([asset.id]),
            unchecked=not covered[asset.id],
        )
        for asset in selection.assets
    }
    dimensions = {}
    for dimension in DIMENSIONS:
        applicable = [asset.id for asset in selection.assets if dimension not in asset.not_applicable]
        dimensions[dimension] = DimensionScore(
            tally(by_dimension[dimension], weights),
            assets_covered=sum(dimension in covered[key] for key in applicable),
            assets_applicable=len(applicable),
        )
    issues = [
        Issue(
            check,
            weight_lost(check, weights),
            assets[check.asset].reach if check.asset else lineage.reach(check.reads),
        )
        for check in selection.checks
        if check.status in ISSUES
    ]
    total = tally(selection.checks, weights)
    broken = broken_builds(run, lineage, selection)
    alerts = (*run.doubts, *build_notices(broken))
    return Scorecard(
        run=run,
        weights=weights,
        selection=" ".join(
            [*(["--select", *include] if include else []), *(["--exclude", *exclude] if exclude else [])]
        ),
        checks=selection.checks,
        total=total,
        dimensions=dimensions,
        unclassified=tally(by_dimension[None], weights),
        assets=list(assets.values()),
        coverage_percent=coverage_percent(
            sum(each.assets_covered for each in dimensions.values()),
            sum(each.assets_applicable for each in dimensions.values()),
        ),
        issues=sorted(issues, key=lambda issue: (-issue.weight_lost, issue.reach.rank, issue.check.id)),
        exposed=sorted(
            (each for each in assets.values() if each.gaps),
            key=lambda each: (each.reach.rank, not each.unchecked, -len(each.gaps), each.asset.id),
        ),
        broken=broken,
        alerts=alerts,
        notices=alerts + run.notices + selection.notices,
        change=change_since(run, selection, total, weights),
        holds=selection.holds,
    )
