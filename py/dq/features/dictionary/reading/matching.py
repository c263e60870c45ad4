"""Finds the asset (model, seed, snapshot or source) that each section of a legacy file describes.

A legacy file is a data dictionary kept outside dbt. A section is the part of it about one table.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from dq.features.dictionary.reading.legacy import LegacyFile
from dq.features.dictionary.records import Dictionary, Section
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.model.words import count, shorten
from dq.project.asset_finder import AssetFinder
from dq.project.workspace import Workspace


def read_file(
    path: Path, mapping: Mapping[str, str], workspace: Workspace, selected: Sequence[Asset] | None
) -> Dictionary:
    """Read a legacy file as a dictionary of the selected assets or, with no selection, of those it names.

    `mapping` comes from --map, and gives the field for each lower-case header that the user named.
    """
    file = LegacyFile(path, mapping)
    finder = AssetFinder(workspace)
    selected_ids = {asset.id for asset in selected or ()}
    sections = [part for section in file.sections for part in _split_by_table_prefix(section, finder)]
    sections = [section for section in sections if _describes_table(section, finder)] or sections
    assets = [_find_asset(section, finder, selected_ids) for section in sections]

    # A file that does not clearly name its tables describes the one asset that is in scope.
    if not any(section.table for section in sections) and (len(sections) == 1 or not any(assets)):
        assets_in_scope = list(workspace.run.assets.values() if selected is None else selected)
        if len(assets_in_scope) == 1 and _can_be_one_table(sections):
            assets = [assets_in_scope[0]] * len(sections)
        elif not any(assets):
            raise DqError(
                f"{path} names no table of the project. Give --select with the one asset that it describes."
            )

    dictionary = Dictionary(
        {asset.id: [] for asset in selected or ()}, path.name, unread_rows=file.unread_rows
    )
    unselected_rows = 0
    for section, asset in zip(sections, assets, strict=True):
        if asset and (selected is None or asset.id in selected_ids):
            dictionary.entries.setdefault(asset.id, []).extend(section.entries)
        elif selected is None:
            dictionary.unmatched_sections.append(section)
        else:
            unselected_rows += len(section.entries)

    if not any(dictionary.entries.values()):
        table_names = dict.fromkeys(section.table or next(iter(section.titles), "") for section in sections)
        wanted = "table" if selected is None else "selected table"
        raise DqError(
            f"{path} describes no {wanted} of the project. It names: {shorten(', '.join(table_names), 200)}."
        )
    if unselected_rows:
        rows = count(unselected_rows, "row")
        dictionary.notices.append(f"Left out: {rows} on tables that are not selected.")
    if file.unused_headers:
        headers = shorten(", ".join(file.unused_headers), 200)
        dictionary.notices.append(f"Not read: the headers {headers}. See --map.")
    return dictionary


def _split_by_table_prefix(section: Section, finder: AssetFinder) -> list[Section]:
    """Split a section by table if it has no table field, and writes its columns like orders.status."""
    column_names = [entry.column or "" for entry in section.entries]
    if (
        section.table
        or not all("." in name for name in column_names)
        or not finder.find_all(column_names[0].rpartition(".")[0])
    ):
        return [section]
    sections_by_table: dict[str, Section] = {}
    for entry, qualified_name in zip(section.entries, column_names, strict=True):
        table_name, _, column_name = qualified_name.rpartition(".")
        table_section = sections_by_table.setdefault(table_name, Section(entry.place, table_name))
        table_section.entries.append(replace(entry, column=column_name))
    return list(sections_by_table.values())


def _describes_table(section: Section, finder: AssetFinder) -> bool:
    """Return whether the section names a table or has columns, and so is more than prose on another topic."""
    has_columns = any(entry.column for entry in section.entries)
    return bool(section.table or has_columns or any(map(finder.find_all, section.titles)))


def _find_asset(section: Section, finder: AssetFinder, selected_ids: Collection[str]) -> Asset | None:
    for name in [section.table] if section.table else section.titles:
        if asset := finder.find_one(name, selected_ids):
            return asset
    return None


def _can_be_one_table(sections: Sequence[Section]) -> bool:
    """Return whether the sections can be parts of one table. Several cannot if a column's name repeats."""
    column_names = [entry.column.lower() for section in sections for entry in section.entries if entry.column]
    return len(sections) == 1 or len(set(column_names)) == len(column_names)
