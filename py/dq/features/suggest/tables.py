"""Chooses the assets to read, and reads them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dq.features.profile.filters import FILTER_KEY
from dq.features.profile.profiler import Profiler
from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile.categories import has_few_values, is_category
from dq.model.records import Asset, Run
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.tables import Relation, Warehouse


class ReadTables(NamedTuple):
    """The selected tables, each under one of its names."""

    # The relations of the assets that can be read, by asset id.
    relations: dict[str, Relation]
    # Their profiles. There are none if dq.yml turns off the origin "profile".
    profiles: list[TableProfile]
    # The reason why each other asset cannot be read, by its id.
    errors: dict[str, str]


def read_tables(
    workspace: Workspace,
    warehouse: Warehouse,
    profiler: Profiler,
    assets: Sequence[Asset],
    sample_rows: int | None,
    *,
    lists_values: bool,
) -> ReadTables:
    def wants_values(column: ColumnProfile) -> bool:
        return has_few_values(column) and (lists_values or is_category(column))

    assets = one_asset_per_table(workspace, assets)
    relations = warehouse.relations([asset.id for asset in assets])
    errors = {asset_id: reason for asset_id, reason in relations.items() if isinstance(reason, str)}
    profiles = []
    if "profile" in workspace.settings.suggest.origins:
        profiles = profiler.profile(assets, sample_rows, wants_values)
        errors |= {table.asset: table.error for table in profiles if table.error}
    readable = {
        asset_id: relation
        for asset_id, relation in relations.items()
        if isinstance(relation, Relation) and asset_id not in errors
    }
    return ReadTables(readable, [table for table in profiles if not table.error], errors)


def one_asset_per_table(workspace: Workspace, assets: Sequence[Asset]) -> list[Asset]:
    """Keep one of the assets that are the same table, such as a seed and the source that reads it."""
    run = workspace.run
    read_ids = {
        parent for node, parents in run.graph.parents.items() if node in run.assets for parent in parents
    }

    def suitability(asset: Asset) -> tuple[bool, ...]:
        has_filter = FILTER_KEY in workspace.documents.assets[asset.id].meta
        # dbt runs a table's tests before the models that read it, but only under the name that they use.
        return has_filter, asset.kind in ("model", "snapshot"), asset.id in read_ids, asset.kind == "seed"

    assets_by_table = defaultdict(list)
    for asset in assets:
        assets_by_table[run.assets_of_table(asset.id)[0]].append(asset)
    return [max(same_table, key=suitability) for same_table in assets_by_table.values()]


def related_assets(run: Run, asset_ids: set[str]) -> set[str]:
    """Return the ids of these assets, and of all that are upstream or downstream of their tables."""
    parents, children = defaultdict(list), defaultdict(list)
    for asset_id in run.assets:
        for parent_id in (*run.graph.parents.get(asset_id, ()), *run.assets_of_table(asset_id)):
            parents[asset_id].append(parent_id)
            children[parent_id].append(asset_id)
    return walk(asset_ids, parents, depth=None) | walk(asset_ids, children, depth=None)
