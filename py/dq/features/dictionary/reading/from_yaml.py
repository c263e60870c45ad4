"""The project's own descriptions, types and meta, as entries."""

from collections.abc import Mapping, Sequence
from typing import Any

from dq.dbt.artifacts import owner_names
from dq.features.dictionary.reading.headers import layout_of
from dq.features.dictionary.records import Dictionary, Entry
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.project.yaml_lines import LineFinder

# In meta, these mean something else, or are another tool's.
_NOT_FROM_META = ("table", "column", "description", "type", "key", "foreign")


def read_yaml(workspace: Workspace, assets: Sequence[Asset]) -> Dictionary:
    lines = LineFinder(workspace.folder)
    return Dictionary({asset.id: _entries(workspace, asset, lines) for asset in assets})


def _entries(workspace: Workspace, asset: Asset, lines: LineFinder) -> list[Entry]:
    def place(column: str | None) -> str:
        line = lines.line_of_entry(asset, column)
        return f"{asset.yaml_file}:{line}" if line else asset.yaml_file or asset.file

    document = workspace.documents.assets[asset.id]
    entries = [
        entry_of(
            place(None), None, document.meta, description=document.description, owner=", ".join(asset.owners)
        )
    ]
    for each in document.columns.values():
        entries.append(
            entry_of(
                place(each.name), each.name, each.meta, description=each.description, type=each.data_type
            )
        )
    return entries


def entry_of(place: str, column: str | None, meta: Mapping[str, Any], **given: str | None) -> Entry:
    """Keys of meta are known by the same words as a file's headers."""
    entry, keys = Entry(place, column), list(meta)
    for index, field in (layout_of(["column", "description", *keys], {}) or {}).items():
        value = meta[keys[index - 2]] if index > 1 and field not in _NOT_FROM_META else None
        if field == "owner":
            value = ", ".join(owner_names(value))
        if field == "values" and isinstance(value, list | dict):
            entry.values, entry.is_listed = [str(each) for each in value if each is not None], True
        elif field == "values" and value is not None:
            entry.values = [str(value)]
        elif field == "range" and isinstance(value, dict):
            entry.fields |= {end: str(value[end]) for end in ("min", "max") if value.get(end) is not None}
        elif isinstance(value, list):
            entry.fields[field] = (" to " if field == "range" else ", ").join(map(str, value))
        elif value is not None and not isinstance(value, dict):
            entry.fields[field] = str(value)
    entry.fields = {
        field: text.strip()
        for field, text in (entry.fields | {key: each for key, each in given.items() if each}).items()
        if text.strip()
    }
    return entry
