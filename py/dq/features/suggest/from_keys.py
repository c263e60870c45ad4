"""Proposes checks on the keys that the project declares, with constraints or with relationship tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dq.features.suggest.from_profile.keys import MAX_BAD_KEY_SHARE, is_named_as_key
from dq.features.suggest.naming import is_suggested_name
from dq.features.suggest.records import Candidate, Priority
from dq.model.catalogue import equivalent_check
from dq.project.workspace import Workspace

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
            is_foreign_key = test.enabled and equivalent_check(test.test) == "referential_integrity"
            # A guess that was applied is still a guess.
            if test.parent and is_foreign_key and not is_suggested_name(test):
                parent_columns = tuple(str(field).strip('"`') for field in fields)
                yield ForeignKey(asset_id, test.columns, test.parent, parent_columns)


def foreign_keys_of_term(workspace: Workspace, candidate: Candidate) -> Iterator[ForeignKey]:
    """Yield the foreign key behind a term's referential_integrity check, if its `to` names an asset."""
    to, field = (str(candidate.arguments.get(name)).replace('"', "'") for name in ("to", "field"))
    for parent_id, document in workspace.documents.assets.items():
        if candidate.check == "referential_integrity" and document.call in to:
            yield ForeignKey(candidate.asset, candidate.columns, parent_id, (field,))


def parent_candidates(workspace: Workspace, key: ForeignKey) -> Iterator[Candidate]:
    """Yield the checks that the parent's columns are a sound key."""
    evidence = f"{workspace.label(key.child_id)}.{','.join(key.child_columns)} refers to it"
    # A snapshot has a row for each version of a key, so the key is not unique there.
    checks = ["completeness"] if key.parent_id.startswith("snapshot.") else ["uniqueness", "completeness"]
    # A relationships test may point to any column, so only its name shows that this one is the key.
    can_stop_build = is_named_as_key(workspace.label(key.parent_id), "_".join(key.parent_columns))
    for candidate in _key_candidates(key.parent_id, key.parent_columns, evidence, checks):
        yield replace(
            candidate,
            is_declared=False,
            is_key=True,
            max_bad_share=MAX_BAD_KEY_SHARE,
            can_stop_build=can_stop_build,
        )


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
        priority=Priority.ESSENTIAL,
        is_declared=is_declared,
        max_bad_share=1 if is_declared else MAX_BAD_KEY_SHARE,
        can_stop_build=is_declared,
        parent_id=key.parent_id,
    )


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
    uniqueness = Candidate(
        asset_id,
        columns,
        "uniqueness",
        {"columns": list(columns)} if len(columns) > 1 else {},
        origin="relationship",
        evidence=evidence,
        priority=Priority.ESSENTIAL,
        is_declared=True,
        can_stop_build=True,
    )
    if "uniqueness" in checks:
        yield uniqueness
    if "completeness" in checks:
        for column in columns:
            yield replace(uniqueness, columns=(column,), check="completeness", arguments={"failure": 0})
