"""Guesses foreign keys from the names of columns: customer_id may refer to a table of customers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dq.features.profile.records import TableProfile
from dq.features.suggest.from_keys import ForeignKey
from dq.features.suggest.from_profile import roles
from dq.features.suggest.from_profile.keys import is_named_as_key
from dq.model import names
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.tables import Relation, Warehouse

# What one row of a table is, such as ("customer",) for stg_customers.
Subject = tuple[str, ...]


def guess_foreign_keys(
    workspace: Workspace, warehouse: Warehouse, tables: Sequence[TableProfile]
) -> Iterator[ForeignKey]:
    """Yield the foreign keys that the names of these tables' columns suggest, the likeliest first."""
    ids_by_subject = defaultdict(list)
    for asset_id, asset in workspace.run.assets.items():
        document = workspace.documents.assets[asset_id]
        if document.is_latest and not document.is_private and not document.is_ephemeral:
            ids_by_subject[names.row_subject(asset.name)].append(asset_id)

    guesses = []
    for table in tables:
        for column in table.columns:
            if not roles.is_code(column) or is_named_as_key(table.label, column.name):
                continue
            # A model may well write one constant into every row.
            if (column.distinct or 0) < 2:
                continue
            for subject in _subjects_of(column.name):
                if parent_id := _likeliest_parent(workspace, table.asset, ids_by_subject.get(subject, [])):
                    guesses.append((table.asset, column.name, parent_id))
                    break

    relations = warehouse.relations([parent_id for _, _, parent_id in guesses])
    for child_id, column_name, parent_id in guesses:
        parent = relations[parent_id]
        if isinstance(parent, Relation) and (key := _key_of(workspace.label(parent_id), parent, column_name)):
            yield ForeignKey(child_id, (column_name,), parent_id, (key,))


def _subjects_of(column_name: str) -> list[Subject]:
    """Return what a column may refer to: billing_address_id to a billing address, or else to an address."""
    name_words = names.split_words(column_name)
    if name_words[-1:] == ("sku",):
        return [("product",)]
    # Without its id, patient_id, PATIENTID and PATIENT all name a patient.
    subject = names.split_words(re.sub("(id|key|fk|sk|uuid|guid|code)$", "", "_".join(name_words)))
    return [subject[start:] for start in range(len(subject))]


def _key_of(parent_label: str, parent: Relation, child_column: str) -> str | None:
    """Return the parent's column that is named like the child's, or else the one named as its key."""
    same_name = parent.find(child_column)
    if same_name or names.contains_any_phrase(child_column, "sku$ code$"):
        return same_name.name if same_name else None
    return next(
        (column.name for column in parent.columns if is_named_as_key(parent_label, column.name)), None
    )


def layer_of(workspace: Workspace, asset_id: str) -> str:
    """Return a name that is equal for the assets that stand side by side in the project's flow of data."""
    asset = workspace.run.assets[asset_id]
    if asset.kind != "model":
        return f"{asset.kind} {workspace.documents.assets[asset_id].source}"
    layer_words = {"_".join(names.split_words(part)[:1]) for part in asset.fqn[1:]}
    if layer_words & {"int", "intermediate", "silver"}:
        return "intermediate"
    reads_models = any(
        parent.startswith("model.") for parent in workspace.run.graph.parents.get(asset_id, ())
    )
    is_named_as_mart = layer_words & {"dim", "fct", "fact", "mart", "marts", "gold"}
    is_named_as_staging = layer_words & {"stg", "staging", "base", "bronze"}
    return "staging" if is_named_as_staging or not (reads_models or is_named_as_mart) else "mart"


def _likeliest_parent(workspace: Workspace, child_id: str, asset_ids: Sequence[str]) -> str | None:
    """Return an asset in the child's own layer, or else an earlier one. A source may refer to a seed."""
    run = workspace.run
    upstream = walk({child_id}, run.graph.parents, depth=None) if asset_ids else set()
    child_words = set(names.split_words(" ".join(run.assets[child_id].fqn)))

    def is_beside(asset_id: str) -> bool:
        return layer_of(workspace, asset_id) == layer_of(workspace, child_id)

    def is_lookup(asset_id: str) -> bool:
        return run.assets[asset_id].kind == "seed" and run.assets[child_id].kind == "source"

    def likeness(asset_id: str) -> tuple[bool, int, str]:
        shared_words = child_words.intersection(names.split_words(" ".join(run.assets[asset_id].fqn)))
        return is_beside(asset_id), len(shared_words), asset_id

    parent_ids = [
        asset_id
        for asset_id in asset_ids
        if (is_beside(asset_id) or asset_id in upstream or is_lookup(asset_id))
        and child_id not in walk({asset_id}, run.graph.parents, depth=None)
    ]
    return max(parent_ids, key=likeness, default=None)
