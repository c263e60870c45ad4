"""Checks that follow from keys: those that the project declares, and those that columns' names point to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dq.features.suggest.records import Candidate
from dq.model import names
from dq.model.catalogue import equivalent_check
from dq.project.workspace import Workspace
from dq.scoring.graph import walk
from dq.warehouse.tables import Relation, Warehouse

# With more orphans than this, a column only happens to have the name of another table's key.
MOST_ORPHANS = 0.05


class Link(NamedTuple):
    child: str
    columns: tuple[str, ...]
    parent: str
    fields: tuple[str, ...]


def declared_links(workspace: Workspace) -> Iterator[Link]:
    for asset, document in workspace.documents.assets.items():
        for each in document.constraints:
            if each.parent and each.columns and len(each.columns) == len(each.parent_columns):
                yield Link(asset, each.columns, each.parent, each.parent_columns)
        for test in document.tests:
            fields = test.arguments.get("fields") or [test.arguments.get("field")]
            if test.parent and test.enabled and equivalent_check(test.test) == "referential_integrity":
                yield Link(asset, test.columns, test.parent, tuple(str(each).strip('"`') for each in fields))


def child_check(workspace: Workspace, link: Link, is_declared: bool) -> Candidate:
    parent = workspace.documents.assets[link.parent]
    arguments: dict[str, object] = {"to": parent.call}
    if len(link.columns) == 1:
        arguments["field"] = link.fields[0]
    else:
        arguments |= {"columns": list(link.columns), "fields": list(link.fields)}
    label = workspace.label(link.parent)
    return Candidate(
        link.child,
        link.columns,
        "referential_integrity",
        arguments,
        "relationship" if is_declared else "profile",
        f"a foreign key to {label} is declared" if is_declared else f"it is named after the key of {label}",
        most_bad=1 if is_declared else MOST_ORPHANS,
    )


def parent_checks(workspace: Workspace, link: Link) -> Iterator[Candidate]:
    evidence = f"{workspace.label(link.child)}.{','.join(link.columns)} refers to it"
    # A snapshot has a row for each version of a key.
    checks = ["completeness"] if link.parent.startswith("snapshot.") else ["uniqueness", "completeness"]
    yield from _key_checks(link.parent, link.fields, evidence, checks)


def constraint_checks(workspace: Workspace, asset: str) -> Iterator[Candidate]:
    asks = {
        "primary_key": ("uniqueness", "completeness"),
        "unique": ("uniqueness",),
        "not_null": ("completeness",),
    }
    for each in workspace.documents.assets[asset].constraints:
        if each.columns:
            evidence = f"a {each.type} constraint is declared"
            yield from _key_checks(asset, each.columns, evidence, asks.get(each.type, ()))


def _key_checks(
    asset: str, key: tuple[str, ...], evidence: str, checks: Sequence[str]
) -> Iterator[Candidate]:
    if "uniqueness" in checks:
        arguments = {"columns": list(key)} if len(key) > 1 else {}
        yield Candidate(asset, key, "uniqueness", arguments, "relationship", evidence)
    for column in key if "completeness" in checks else ():
        yield Candidate(asset, (column,), "completeness", {"failure": 0}, "relationship", evidence)


def named_links(workspace: Workspace, warehouse: Warehouse, children: dict[str, Relation]) -> Iterator[Link]:
    """customer_id may point to the customer_id or the id of a table of customers."""
    assets, documents, parents = workspace.run.assets, workspace.documents.assets, workspace.run.graph.parents
    by_subject = defaultdict(list)
    for key, asset in assets.items():
        if documents[key].is_latest and not documents[key].is_private and not documents[key].is_ephemeral:
            by_subject[names.subject(asset.name)].append(key)

    guesses = []
    for child, relation in children.items():
        upstream = walk({child}, parents, None)
        for column in relation.columns:
            subject = names.words(column.name)[:-1]
            if not names.is_identifier(column.name) or subject == names.subject(assets[child].name):
                continue
            # A source may point only to its own kind, and no table to one that is built from it.
            fitting = [
                key
                for key in by_subject.get(subject, ())
                if (documents[key].source == documents[child].source or key in upstream)
                and child not in walk({key}, parents, None)
            ]
            fitting.sort(key=lambda key: (assets[key].kind != assets[child].kind, key not in upstream, key))
            guesses += [(child, column, key) for key in fitting[:1]]

    relations = warehouse.relations([key for _, _, key in guesses])
    for child, column, key in guesses:
        parent = relations[key]
        if isinstance(parent, Relation) and (field := parent.find(column.name) or parent.find("id")):
            yield Link(child, (column.name,), key, (field.name,))
