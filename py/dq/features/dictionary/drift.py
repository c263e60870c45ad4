"""Records a baseline of columns and types, and decides whether `dq dictionary gate` passes.

The gate fails on a blocking finding of the audit (see records.py), on a table that cannot be read, and on a
column or table that was removed or retyped since the baseline.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from dq.config.atomic import write_atomically
from dq.features.dictionary.audit import Audit
from dq.features.dictionary.records import Finding
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.model.words import count, shorten
from dq.project.workspace import Workspace
from dq.warehouse.tables import Relation, Warehouse

BASELINE_FILE_NAME = "dictionary_baseline.json"
BASELINE_FORMAT = 1
MAX_BASELINE_BYTES = 100_000_000


class DictionaryBaseline(msgspec.Struct, omit_defaults=True):
    """The content of the baseline file. Users commit it, so a new field needs a default."""

    format: int
    adapter: str
    # For each asset id, the type of each column by its name.
    assets: dict[str, dict[str, str]]
    # On an engine whose types dq 0.1.0 recorded without their sizes: the assets whose types have them.
    with_sizes: list[str] = []


class Drift(msgspec.Struct):
    """One difference between a table and the baseline."""

    asset: str
    # None if the whole table is gone.
    column: str | None
    change: Literal["removed", "retyped", "added"]
    # The column's type in the baseline, and in the warehouse.
    was: str | None
    now: str | None


class DictionaryVerdict(NamedTuple):
    """What the gate found. The names of the fields are keys of its JSON output."""

    blocking: list[Finding]
    drift: list[Drift]
    # For each table that could not be read, its label and the reason.
    unread: dict[str, str]
    # Lines that say what the audit could not test, and which tables the baseline does not cover.
    not_checked: list[str]
    not_compared: list[str]

    @property
    def breaking(self) -> list[Drift]:
        return [drift for drift in self.drift if drift.change != "added"]

    @property
    def passed(self) -> bool:
        return not (self.blocking or self.breaking or self.unread)


def read_baseline(path: Path, adapter: str) -> DictionaryBaseline:
    """Read the baseline, and refuse one from another adapter, whose types would all differ."""
    if path.stat().st_size > MAX_BASELINE_BYTES:
        raise DqError(f"{path} is over 100 MB, the limit. Check that it is the baseline.")
    try:
        baseline = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=DictionaryBaseline)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DqError(
            f"{path} was not written by `dq dictionary baseline` ({error}). Restore it, or delete it."
        ) from error
    if baseline.format != BASELINE_FORMAT:
        raise DqError(
            f"{path} has format {baseline.format}, and this dq reads {BASELINE_FORMAT}. Upgrade dq."
        )
    if baseline.adapter != adapter:
        raise DqError(
            f"{path} has the types of {baseline.adapter}, but this target is {adapter}. "
            "Give another --baseline."
        )
    return baseline


def _column_types(relation: Relation) -> dict[str, str]:
    return {column.name: column.type for column in relation.columns}


def _ids_with_bare_types(baseline: DictionaryBaseline | None, warehouse: Warehouse) -> set[str]:
    if baseline is None or not warehouse.dialect["had_bare_types"]:
        return set()
    return baseline.assets.keys() - baseline.with_sizes


def _with_sizes(bare_types: dict[str, str], relation: Relation, warehouse: Warehouse) -> dict[str, str]:
    """Return the recorded types, with the current size of each that has otherwise not changed."""
    scope = warehouse.macros.call("new_scope", "dictionary", relation.model)
    stored_row = {"columns": msgspec.json.encode(bare_types).decode(), "value": None}
    arguments = scope, stored_row, scope["unfiltered"], _column_types(relation)
    return dict(warehouse.macros.call_connected("accepted_types", *arguments))


def record_baseline(
    path: Path, workspace: Workspace, warehouse: Warehouse, assets: Sequence[Asset], *, is_whole_project: bool
) -> dict[str, str]:
    """Write the assets' columns and types to the baseline. Return the reason for each unreadable table.

    A table that is not selected, or cannot be read, keeps what the baseline had for it. If the whole
    project is selected, the tables that have left the project are dropped.
    """
    previous_baseline = read_baseline(path, warehouse.adapter) if path.exists() else None
    previous = previous_baseline.assets if previous_baseline else {}
    if is_whole_project:
        previous = {
            asset_id: types for asset_id, types in previous.items() if asset_id in workspace.run.assets
        }
    current = {}
    unread = {}
    for asset_id, relation_or_reason in warehouse.relations([asset.id for asset in assets]).items():
        if isinstance(relation_or_reason, Relation):
            current[asset_id] = _column_types(relation_or_reason)
        else:
            unread[workspace.label(asset_id)] = relation_or_reason
    if current:
        types_by_asset = dict(sorted((previous | current).items()))
        baseline = DictionaryBaseline(BASELINE_FORMAT, warehouse.adapter, types_by_asset)
        if warehouse.dialect["had_bare_types"]:
            bare_ids = _ids_with_bare_types(previous_baseline, warehouse) - current.keys()
            baseline.with_sizes = sorted(types_by_asset.keys() - bare_ids)
        write_atomically(path, msgspec.json.format(msgspec.json.encode(baseline)) + b"\n")
    return unread


def decide_verdict(
    audit: Audit,
    baseline: DictionaryBaseline | None,
    workspace: Workspace,
    warehouse: Warehouse,
    assets: Sequence[Asset],
    *,
    is_whole_project: bool,
) -> DictionaryVerdict:
    """Return the gate's verdict on the audit's findings, and on the assets' drift from the baseline.

    A table that has left the project counts as removed only if the whole project is selected.
    """
    baseline_types = baseline.assets if baseline else {}
    bare_ids = _ids_with_bare_types(baseline, warehouse)
    unread = dict(audit.unread)
    drift = [
        Drift(asset_id, column=None, change="removed", was=None, now=None)
        for asset_id in baseline_types
        if is_whole_project and asset_id not in workspace.run.assets
    ]
    compared_ids = [asset.id for asset in assets if asset.id in baseline_types]
    for asset_id, relation_or_reason in warehouse.relations(compared_ids).items():
        if isinstance(relation_or_reason, str):
            unread[workspace.label(asset_id)] = relation_or_reason
            continue
        recorded_types = baseline_types[asset_id]
        if asset_id in bare_ids:
            recorded_types = _with_sizes(recorded_types, relation_or_reason, warehouse)
        # The test dq.schema_compliance calls this macro too, so it and the gate always agree.
        current_types = _column_types(relation_or_reason)
        columns_by_change = warehouse.macros.call("schema_drift", recorded_types, current_types)
        for change, columns in columns_by_change.items():
            drift += (Drift(asset_id, change=change, **column) for column in columns)

    if baseline is None:
        not_compared = ["every table, as there is no baseline; `dq dictionary baseline` records one"]
    else:
        new_assets = [asset for asset in assets if asset.id not in baseline_types]
        not_compared = [_describe_tables(new_assets, "not in the baseline")] if new_assets else []
    if bare_assets := [asset for asset in assets if asset.id in bare_ids]:
        state = "whose types' sizes are not in the baseline; `dq dictionary baseline` records them"
        not_compared.append(_describe_tables(bare_assets, state))
    blocking = [finding for finding in audit.findings if finding.level == "blocking"]
    return DictionaryVerdict(blocking, drift, unread, _describe_unchecked(audit, assets), not_compared)


def _describe_unchecked(audit: Audit, assets: Sequence[Asset]) -> list[str]:
    """Return lines that list the untested claims, the file's unread rows, and what is not documented."""
    lines = [f'{item.place}: "{item.text}": {item.reason}' for item in audit.untested]
    lines += (f"{place}: not read, as {reason}" for place, reason in audit.dictionary.unread_rows)
    lines += audit.filter_notices
    if undocumented_assets := [asset for asset in assets if asset.id not in audit.dictionary.entries]:
        lines.append(_describe_tables(undocumented_assets, "not in the file"))
    if undocumented_count := audit.summary.columns - audit.summary.documented_columns:
        lines.append(f"{count(undocumented_count, 'column')} with no entry")
    return lines


def _describe_tables(assets: Sequence[Asset], state: str) -> str:
    labels = ", ".join(asset.label for asset in assets)
    return f"{count(len(assets), 'table')} {state}: {shorten(labels, 300)}"
