"""Scores a scorecard's checks by asset, dimension, column, owner, tag or ruleset, for --by."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dq.model.records import DIMENSIONS, Asset, Check, Run
from dq.scoring.good_rows import GoodRows, good_rows
from dq.scoring.scorecard import Scorecard
from dq.scoring.tally import Tally, tally


class Slice(NamedTuple):
    """One group of checks, and its score."""

    # The dimension, column, owner, tag or ruleset, or the asset's id. None for the checks that have none.
    key: str | None
    # For a column, the id of its asset.
    asset: str | None
    label: str
    tally: Tally
    good_rows: GoodRows


class _Grouping(NamedTuple):
    """How one value of --by forms its groups. A key names a group: it is a tag, an owner, and so on."""

    keys_of_check: Callable[[Check], Sequence[str | None]]
    # The groups to list for an asset even if they have no check.
    keys_of_asset: Callable[[Asset], Sequence[str]]
    # The label of the group of checks that have no key.
    label_without_key: str


# (asset id, key). The asset id is None except under --by column, where two tables can have the same key.
_GroupId = tuple[str | None, str | None]

_GROUPINGS = {
    "asset": _Grouping(lambda check: [check.asset], lambda asset: [asset.id], "(no single asset)"),
    "dimension": _Grouping(lambda check: [check.dimension], lambda asset: DIMENSIONS, "unclassified"),
    "column": _Grouping(lambda check: check.columns, lambda asset: asset.columns, "(whole table)"),
    "owner": _Grouping(lambda check: check.owners, lambda asset: asset.owners, "(no owner)"),
    "tag": _Grouping(lambda check: check.tags, lambda asset: asset.tags, "(no tag)"),
    "ruleset": _Grouping(lambda check: [check.ruleset], lambda asset: [], "(no ruleset)"),
}


def _owner_spellings(run: Run) -> dict[str | None, str]:
    """Map each spelling of an owner, such as "Finance" and "finance", to the one that names its group.

    That is the first in sorted order, so that it depends neither on the results nor on the selection.
    """
    nodes: list[Asset | Check] = [*run.assets.values(), *run.checks, *run.paused]
    owners = sorted({owner for node in nodes for owner in node.owners})
    first_spellings = {owner.lower(): owner for owner in reversed(owners)}
    return {owner: first_spellings[owner.lower()] for owner in owners}


def slices(card: Scorecard, by: str) -> list[Slice]:
    """Return the groups, with the lowest score first and those that have no score last.

    A group that has no check is listed too. A check with two tags or owners counts in both.
    """
    grouping = _GROUPINGS[by]
    spellings = _owner_spellings(card.run) if by == "owner" else {}
    # A value is the group's key in the letter case in which it was first seen, and the group's checks.
    groups: dict[_GroupId, tuple[str | None, list[Check]]] = {}

    def ensure_groups(asset_id: str | None, keys: Iterable[str | None]) -> list[list[Check]]:
        """Create any of these groups that is missing, and return the list of checks of each."""
        key_by_group_id: dict[_GroupId, str | None]
        if by == "column":
            # The warehouse may spell a column ID where the YAML has id.
            key_by_group_id = {(asset_id, key and key.lower()): key for key in keys}
        else:
            key_by_group_id = {(None, key): key for key in (spellings.get(key, key) for key in keys)}
        return [groups.setdefault(group_id, (key, []))[1] for group_id, key in key_by_group_id.items()]

    for asset_score in card.assets:
        ensure_groups(asset_score.asset.id, grouping.keys_of_asset(asset_score.asset))
    for check in card.paused:
        ensure_groups(check.asset, grouping.keys_of_check(check))
    for check in card.checks:
        for group_checks in ensure_groups(check.asset, grouping.keys_of_check(check) or [None]):
            group_checks.append(check)

    def label(asset_id: str | None, key: str | None) -> str:
        if by == "asset" and key:
            return card.run.assets[key].label
        if asset_id:
            return card.run.assets[asset_id].label + (f".{key}" if key else f" {grouping.label_without_key}")
        return key or grouping.label_without_key

    scored_groups = [
        Slice(
            key,
            asset_id,
            label(asset_id, key),
            tally(checks, card.weights),
            good_rows(checks, card.run.graph),
        )
        for (asset_id, _), (key, checks) in groups.items()
    ]
    return sorted(
        scored_groups, key=lambda group: (group.tally.score is None, group.tally.score, group.label)
    )
