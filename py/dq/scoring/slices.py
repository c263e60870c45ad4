"""Scores by asset, dimension, column, owner, tag or ruleset. What has no check is listed too."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dq.model.records import DIMENSIONS, Asset, Check
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally, tally


class Slice(NamedTuple):
    # The dimension, column, owner, tag or ruleset, or the asset's id. None for the checks that have none.
    key: str | None
    # For a column, the id of its asset.
    asset: str | None
    label: str
    tally: Tally


class _Grouping(NamedTuple):
    of_check: Callable[[Check], Sequence[str | None]]
    of_asset: Callable[[Asset], Sequence[str]]
    without: str


GROUPINGS = {
    "asset": _Grouping(lambda check: [check.asset], lambda asset: [asset.id], "(no single asset)"),
    "dimension": _Grouping(lambda check: [check.dimension], lambda asset: DIMENSIONS, "unclassified"),
    "column": _Grouping(lambda check: check.columns, lambda asset: asset.columns, "(whole table)"),
    "owner": _Grouping(lambda check: check.owners, lambda asset: asset.owners, "(no owner)"),
    "tag": _Grouping(lambda check: check.tags, lambda asset: asset.tags, "(no tag)"),
    "ruleset": _Grouping(lambda check: [check.ruleset], lambda asset: [], "(no ruleset)"),
}


def slices(card: Scorecard, by: str) -> list[Slice]:
    """Lowest score first, then those with none. A check with two tags or owners counts in both."""
    grouping = GROUPINGS[by]
    groups: dict[tuple[str | None, str | None], tuple[str | None, list[Check]]] = {}

    def groups_of(asset: str | None, keys: Iterable[str | None]) -> list[list[Check]]:
        # The warehouse may spell a column ID, and the YAML id.
        places = {(asset, key and key.lower()) if by == "column" else (None, key): key for key in keys}
        return [groups.setdefault(place, (key, []))[1] for place, key in places.items()]

    for each in card.assets:
        groups_of(each.asset.id, grouping.of_asset(each.asset))
    for check in card.checks:
        for group in groups_of(check.asset, grouping.of_check(check) or [None]):
            group.append(check)

    def label(asset: str | None, key: str | None) -> str:
        if by == "asset" and key:
            return card.run.assets[key].label
        if asset:
            return card.run.assets[asset].label + (f".{key}" if key else f" {grouping.without}")
        return key or grouping.without

    found = [
        Slice(key, asset, label(asset, key), tally(checks, card.weights))
        for (asset, _), (key, checks) in groups.items()
    ]
    return sorted(found, key=lambda each: (each.tally.score is None, each.tally.score, each.label))
