"""Reads the descriptions, types and meta in the project's own YAML as a data dictionary."""

from collections.abc import Mapping, Sequence
from typing import Any

from dq.dbt.artifacts import owner_names
from dq.features.dictionary.reading.headers import read_header_row
from dq.features.dictionary.records import Dictionary, Entry
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.project.yaml_lines import LineFinder

# As keys of meta, these fields mean something else, or belong to another tool.
_FIELDS_IGNORED_IN_META = ("table", "column", "description", "type", "key", "foreign")


def read_yaml(workspace: Workspace, assets: Sequence[Asset]) -> Dictionary:
    line_finder = LineFinder(workspace.folder)
    return Dictionary({asset.id: _read_asset(workspace, asset, line_finder) for asset in assets})


def _read_asset(workspace: Workspace, asset: Asset, line_finder: LineFinder) -> list[Entry]:
    def locate(column_name: str | None) -> str:
        line = line_finder.line_of_asset(asset, column_name)
        return f"{asset.yaml_file}:{line}" if line else asset.yaml_file or asset.file

    document = workspace.documents.assets[asset.id]
    table_entry = entry_from_meta(
        locate(None), None, document.meta, description=document.description, owner=", ".join(asset.owners)
    )
    column_entries = [
        entry_from_meta(
            locate(column.name),
            column.name,
            column.meta,
            description=column.description,
            type=column.data_type,
        )
        for column in document.columns.values()
    ]
    return [table_entry, *column_entries]


def entry_from_meta(
    place: str, column_name: str | None, meta: Mapping[str, Any], **overriding_fields: str | None
) -> Entry:
    """Return an entry with the fields that `meta` gives. Keyword arguments replace them, unless empty.

    `place` is the file and line to report. `column_name` is None for an entry about the whole table.
    """
    entry = Entry(place, column_name)
    fields: dict[str, str] = {}
    for field, key in _meta_keys_by_field(meta):
        value = ", ".join(owner_names(meta[key])) if field == "owner" else meta[key]
        if value is None:
            continue
        if field == "values" and isinstance(value, list | dict):
            entry.values = [str(allowed) for allowed in value if allowed is not None]
            entry.has_parsed_values = True
        elif field == "values":
            entry.values = [str(value)]
        elif field == "range" and isinstance(value, dict):
            fields |= {end: str(value[end]) for end in ("min", "max") if value.get(end) is not None}
        elif isinstance(value, list):
            fields[field] = (" to " if field == "range" else ", ").join(map(str, value))
        elif not isinstance(value, dict):
            fields[field] = str(value)
    fields |= {field: text for field, text in overriding_fields.items() if text}
    entry.fields = {field: text.strip() for field, text in fields.items() if text.strip()}
    return entry


def _meta_keys_by_field(meta: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return each field that meta holds, with its key. Keys are recognised like the headers of a file."""
    # read_header_row accepts only a row with a `column` header. The `description` header keeps a key such as
    # `comment` from being taken for the description.
    headers = ["column", "description", *meta]
    fields_by_index = read_header_row(headers, {}) or {}
    return [
        (field, headers[index])
        for index, field in fields_by_index.items()
        if field not in _FIELDS_IGNORED_IN_META
    ]
