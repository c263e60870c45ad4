"""Proposes checks on keys: those that the project declares, and those that column names point to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dq.features.suggest.records import Candidate
from dq.model import names
from dq.model.catalogue import equivalent_check
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.tables import Relation, Warehouse

# If a larger share of rows has no parent, the column only happens to be named like another table's key.
MAX_ORPHAN_SHARE = 0.05

_CHECKS_BY_CONSTRAINT = {
    "primary_key": ("uniqueness", "completeness"),
    "unique": ("uniqueness",),
    "not_null": ("completeness",),
}


class ForeignKey(NamedTuple):
    """Columns of a child asset that refer to columns of a parent asset."""

    child_id: str
    child_columns: tuple[str, ...]
    parent_id: str
    parent_columns: tuple[str, ...]


def declared_foreign_keys(workspace: Workspace) -> Iterator[ForeignKey]:
    """Yield the foreign keys that the project's constraints and relationship tests declare."""
    for asset_id, document in workspace.documents.assets.items():
        for constraint in document.constraints:
            if (
                constraint.parent
                and constraint.columns
                and len(constraint.columns) == len(constraint.parent_columns)
            ):
                yield ForeignKey(asset_id, constraint.columns, constraint.parent, constraint.parent_columns)
        for test in document.tests:
            fields = test.arguments.get("fields") or [test.arguments.get("field")]
            if test.parent and test.enabled and equivalent_check(test.test) == "referential_integrity":
                parent_columns = tuple(str(field).strip('"`') for field in fields)
                yield ForeignKey(asset_id, test.columns, test.parent, parent_columns)


def guess_foreign_keys(
    workspace: Workspace, warehouse: Warehouse, children: dict[str, Relation]
) -> Iterator[ForeignKey]:
    """Yield the foreign keys that column names suggest, for the relations in `children` by asset id.

    For example, customer_id may refer to the customer_id or the id of a table of customers.
    """
    assets = workspace.run.assets
    documents = workspace.documents.assets
    dag_parents = workspace.run.graph.parents
    # A subject is what one row of a table is, such as ("customer",) for stg_customers.
    ids_by_subject = defaultdict(list)
    for asset_id, asset in assets.items():
        document = documents[asset_id]
        if document.is_latest and not document.is_private and not document.is_ephemeral:
            ids_by_subject[names.row_subject(asset.name)].append(asset_id)

    guesses = []
    for child_id, relation in children.items():
        upstream = walk({child_id}, dag_parents, depth=None)
        for column in relation.columns:
            subject = names.split_words(column.name)[:-1]
            if not names.is_identifier(column.name) or subject == names.row_subject(assets[child_id].name):
                continue
            # The parent must be upstream of the child, or have the same dbt source (for two models, none).
            # It must not be built from the child.
            parent_ids = [
                parent_id
                for parent_id in ids_by_subject.get(subject, ())
                if (documents[parent_id].source == documents[child_id].source or parent_id in upstream)
                and child_id not in walk({parent_id}, dag_parents, depth=None)
            ]
            # Prefer a parent of the child's resource type, and then one that is upstream.
            parent_ids.sort(
                key=lambda parent_id: (
                    assets[parent_id].kind != assets[child_id].kind,
                    parent_id not in upstream,
                    parent_id,
                )
            )
            if parent_ids:
                guesses.append((child_id, column, parent_ids[0]))

    relations = warehouse.relations([parent_id for _, _, parent_id in guesses])
    for child_id, column, parent_id in guesses:
        parent = relations[parent_id]
        if isinstance(parent, Relation) and (parent_column := parent.find(column.name) or parent.find("id")):
            yield ForeignKey(child_id, (column.name,), parent_id, (parent_column.name,))


def child_candidate(workspace: Workspace, key: ForeignKey, *, is_declared: bool) -> Candidate:
    """Return the check that every row of the child has a row in the parent."""
    parent = workspace.documents.assets[key.parent_id]
    arguments: dict[str, object] = {"to": parent.call}
    if len(key.child_columns) == 1:
        arguments["field"] = key.parent_columns[0]
    else:
        arguments |= {"columns": list(key.child_columns), "fields": list(key.parent_columns)}
    label = workspace.label(key.parent_id)
    return Candidate(
        key.child_id,
        key.child_columns,
        "referential_integrity",
        arguments,
        origin="relationship" if is_declared else "profile",
        evidence=(
            f"a foreign key to {label} is declared"
            if is_declared
            else f"it is named after the key of {label}"
        ),
        max_bad_share=1 if is_declared else MAX_ORPHAN_SHARE,
    )


def parent_candidates(workspace: Workspace, key: ForeignKey) -> Iterator[Candidate]:
    """Yield the checks that the parent's columns are a sound key."""
    evidence = f"{workspace.label(key.child_id)}.{','.join(key.child_columns)} refers to it"
    # A snapshot has a row for each version of a key, so the key is not unique there.
    checks = ["completeness"] if key.parent_id.startswith("snapshot.") else ["uniqueness", "completeness"]
    yield from _key_candidates(key.parent_id, key.parent_columns, evidence, checks)


def constraint_candidates(workspace: Workspace, asset_id: str) -> Iterator[Candidate]:
    """Yield checks for the asset's constraints, because most warehouses do not enforce them."""
    for constraint in workspace.documents.assets[asset_id].constraints:
        if constraint.columns:
            evidence = f"a {constraint.type} constraint is declared"
            checks = _CHECKS_BY_CONSTRAINT.get(constraint.type, ())
            yield from _key_candidates(asset_id, constraint.columns, evidence, checks)


def _key_candidates(
    asset_id: str, columns: tuple[str, ...], evidence: str, checks: Sequence[str]
) -> Iterator[Candidate]:
    if "uniqueness" in checks:
        arguments = {"columns": list(columns)} if len(columns) > 1 else {}
        yield Candidate(asset_id, columns, "uniqueness", arguments, "relationship", evidence)
    if "completeness" in checks:
        for column in columns:
            yield Candidate(asset_id, (column,), "completeness", {"failure": 0}, "relationship", evidence)
