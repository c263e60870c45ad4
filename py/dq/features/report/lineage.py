"""Builds the data for the lineage graphs. Their nodes are the report's assets, and then all other nodes."""

from dq.scoring.scorecard import Scorecard


def build_lineage(card: Scorecard) -> dict[str, object]:
    """Return the other nodes, and for every node the indexes of its parents."""
    run, graph = card.run, card.run.graph
    indexes = {asset_score.asset.id: index for index, asset_score in enumerate(card.assets)}
    other_ids = [node_id for node_id in graph.parents if node_id not in indexes]
    indexes.update((node_id, index) for index, node_id in enumerate(other_ids, len(indexes)))

    def describe(node_id: str) -> dict[str, object]:
        asset = run.assets.get(node_id)
        kind, _, name = node_id.split(".", 2)
        label = asset.label if asset else graph.exposures.get(node_id, name)
        return {"id": node_id, "label": label, "kind": kind.replace("_", " "), "isLeftOut": asset is not None}

    def parent_indexes(node_id: str) -> list[int]:
        # A source may be the table that a seed or a model builds.
        parent_ids = dict.fromkeys([*graph.parents.get(node_id, ()), graph.builder_of(node_id) or ""])
        return [indexes[parent_id] for parent_id in parent_ids if parent_id in indexes]

    return {"otherNodes": list(map(describe, other_ids)), "parents": list(map(parent_indexes, indexes))}
