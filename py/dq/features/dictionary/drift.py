"""The committed baseline of columns and types, and the gate's verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from dq.config.atomic import write_whole
from dq.features.dictionary.audit import Audit
from dq.features.dictionary.records import Finding
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.model.words import count, shorten
from dq.project.workspace import Workspace
from dq.warehouse.tables import Relation, Warehouse

FILE = "dictionary_baseline.json"
MAX_BYTES = 100_000_000


class DictionaryBaseline(msgspec.Struct):
    """Users commit this: a change to it needs a new format."""

    format: int
    adapter: str
    # By asset's id: each column's type, by its name.
    assets: dict[str, dict[str, str]]


class Drift(msgspec.Struct):
    asset: str
    # None if the whole table is gone.
    column: str | None
    change: Literal["removed", "retyped", "added"]
    was: str | None
    now: str | None


class DictionaryVerdict(NamedTuple):
    blocking: list[Finding]
    drift: list[Drift]
    # Why each table could not be read, by its label.
    unread: dict[str, str]
    not_checked: list[str]
    not_compared: list[str]

    @property
    def breaking(self) -> list[Drift]:
        return [each for each in self.drift if each.change != "added"]

    @property
    def passed(self) -> bool:
        return not (self.blocking or self.breaking or self.unread)


def read_baseline(path: Path, adapter: str) -> DictionaryBaseline:
    if path.stat().st_size > MAX_BYTES:
        raise DqError(f"{path} is over 100 MB, the limit. Check that it is the baseline.")
    try:
        baseline = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=DictionaryBaseline)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DqError(
            f"{path} is not a baseline of `dq dictionary baseline` ({error}). Restore it, or delete it."
        ) from error
    if baseline.format != 1:
        raise DqError(f"{path} has format {baseline.format}, and this dq reads 1. Upgrade dq.")
    if baseline.adapter != adapter:
        raise DqError(
            f"{path} has the types of {baseline.adapter}, but this target is {adapter}. Give another "
            "--baseline."
        )
    return baseline


def _columns(relation: Relation) -> dict[str, str]:
    return {each.name: each.type for each in relation.columns}


def record(
    path: Path, workspace: Workspace, warehouse: Warehouse, assets: Sequence[Asset], *, is_all: bool
) -> dict[str, str]:
    """A table that is not selected, or cannot be read, keeps what it had. Returns why each could not."""
    old = read_baseline(path, warehouse.adapter).assets if path.exists() else {}
    kept = {key: columns for key, columns in old.items() if key in workspace.run.assets or not is_all}
    relations = warehouse.relations([each.id for each in assets])
    new = {key: _columns(each) for key, each in relations.items() if isinstance(each, Relation)}
    if new:
        content = msgspec.json.encode(
            DictionaryBaseline(1, warehouse.adapter, dict(sorted((kept | new).items())))
        )
        write_whole(path, msgspec.json.format(content) + b"\n")
    return {workspace.label(key): each for key, each in relations.items() if isinstance(each, str)}


def judge(
    audit: Audit,
    baseline: DictionaryBaseline | None,
    workspace: Workspace,
    warehouse: Warehouse,
    assets: Sequence[Asset],
    *,
    is_all: bool,
) -> DictionaryVerdict:
    accepted, unread = baseline.assets if baseline else {}, dict(audit.unread)
    drift = [
        Drift(key, None, "removed", None, None)
        for key in accepted
        if is_all and key not in workspace.run.assets
    ]
    for key, relation in warehouse.relations([each.id for each in assets if each.id in accepted]).items():
        if isinstance(relation, str):
            unread[workspace.label(key)] = relation
            continue
        # The rules of dq.schema_compliance.
        changes = warehouse.macros.call("schema_drift", accepted[key], _columns(relation))
        drift += (Drift(key, change=change, **each) for change, found in changes.items() for each in found)

    def listed(labels: list[str], why: str) -> list[str]:
        return [f"{count(len(labels), 'table')} {why}: {shorten(', '.join(labels), 300)}"] if labels else []

    not_compared = listed([each.label for each in assets if each.id not in accepted], "not in the baseline")
    if baseline is None:
        not_compared = ["every table, as there is no baseline; `dq dictionary baseline` records one"]
    summary = audit.summary
    undecided = [each for each in audit.findings if each.proof == "undecided"]
    not_checked = [
        *(f"{each.place}: {each.claimed}; {each.measured}" for each in undecided),
        *(f"{place}: not read, as {why}" for place, why in audit.dictionary.unread_rows),
        *listed(
            [each.label for each in assets if each.id not in audit.dictionary.entries], "not in the file"
        ),
        *(
            [f"{count(missing, 'column')} with no entry"]
            if (missing := summary.columns - summary.documented_columns)
            else []
        ),
    ]
    return DictionaryVerdict(
        [each for each in audit.findings if each.level == "blocking"],
        drift,
        unread,
        not_checked,
        not_compared,
    )
