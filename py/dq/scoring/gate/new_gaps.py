"""Finds the gaps that a baseline did not have. A gap is a dimension in which a table has no check.

Which assets are one table, and which are static, can differ between the baseline's target and this one.
Neither makes a gap new, and neither hides the loss of a check.
"""

from collections import defaultdict

from dq.model.records import Check, Dimension
from dq.scoring.coverage import DECLARED, Gap, gap_in
from dq.scoring.gate.baseline import Baseline
from dq.scoring.scorecard import Scorecard


def find_new_gaps(card: Scorecard, baseline: Baseline, waived_removals: list[Check]) -> list[Gap]:
    checked_dimensions: dict[str | None, set[Dimension | None]] = defaultdict(set)
    for saved_check in baseline.checks:
        checked_dimensions[saved_check.asset].add(saved_check.dimension)
    known_gaps = _known_gaps(card, baseline, checked_dimensions)
    # Whoever waives the removal of a check has accepted the gap that it leaves.
    waived_gaps = {(check.asset, check.dimension) for check in waived_removals}

    new_gaps = []
    tables_without_gaps = [score for score in card.assets if not score.gaps and not score.counted_under]
    for asset_score in [*card.assets_with_gaps, *tables_without_gaps]:
        table = asset_score.coverage
        new_dimensions = [
            dimension
            for dimension in table.missing
            if not any(dimension in known_gaps.get(asset_id, ()) for asset_id in table.asset_ids)
        ]
        # dq derives that a dimension does not apply only while it has no check, so deleting one must show.
        new_dimensions += (
            dimension
            for dimension, reason in table.not_applicable.items()
            if reason != DECLARED
            and any(dimension in checked_dimensions[asset_id] for asset_id in table.asset_ids)
        )
        new_gaps += [
            gap_in(asset_score.asset.id, dimension)
            for dimension in new_dimensions
            if not any((asset_id, dimension) in waived_gaps for asset_id in table.asset_ids)
        ]
    return new_gaps


def _known_gaps(
    card: Scorecard, baseline: Baseline, checked_dimensions: dict[str | None, set[Dimension | None]]
) -> dict[str, set[Dimension | None]]:
    """Return the dimensions in which each of the baseline's assets was known to have no check."""
    saved_assets = {asset.id: asset for asset in baseline.assets}
    known_gaps = {}
    for asset in baseline.assets:
        dimensions: set[Dimension | None] = set(asset.gaps)
        if asset.declared_not_applicable is not None:
            dimensions |= set(asset.not_applicable) - set(asset.declared_not_applicable)
        for other_id in asset.same_table_as:
            if other_id in saved_assets:
                dimensions.update(saved_assets[other_id].gaps)
            # An asset that is another table in this run has taken its checks with it, and none was lost.
            if other_id in card.run.assets and other_id not in card.run.assets_of_table(asset.id):
                dimensions |= checked_dimensions[other_id]
        # What one of the table's assets checked or set aside was no gap, whatever the others list.
        for table_id in card.run.assets_of_table(asset.id):
            if saved_asset := saved_assets.get(table_id):
                settled = checked_dimensions[table_id].union(saved_asset.declared_not_applicable or ())
                dimensions -= settled - set(saved_asset.gaps)
        known_gaps[asset.id] = dimensions
    return known_gaps
