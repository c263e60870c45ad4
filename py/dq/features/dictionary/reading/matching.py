"""Finds the asset (model, seed, snapshot or source) that each section of a legacy file describes.

A legacy file is a data dictionary kept outside dbt. A section is the part of it about one table.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from dq.features.dictionary.reading.legacy import LegacyFile, file_names_in
from dq.features.dictionary.reading.placing import Fit, Placement, Placer, section_doubt
from dq.features.dictionary.records import Dictionary, Entry, Section
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.model.words import count, shorten
from dq.project.asset_finder import AssetFinder
from dq.project.workspace import Workspace

# The name in "Columns of `orders`".
_NAME_IN_TITLE = re.compile(r"`([\w.-]+)`")
# "Demographics", "ADDRESS:"
_HEADING = re.compile(r"[A-Z][a-z]+:?|[A-Z]+:?")


def read_file(
    path: Path,
    mapping: Mapping[str, str],
    workspace: Workspace,
    selected: Sequence[Asset] | None,
    columns_of: Callable[[Asset], Sequence[str]],
) -> Dictionary:
    """Read a legacy file as a dictionary of the selected assets or, with no selection, of those it names.

    `mapping` comes from --map, and gives the field for each lower-case header that the user named.
    `columns_of` returns the names of an asset's columns, or none if its table cannot be read.
    """
    file = LegacyFile(path, mapping)
    finder = AssetFinder(workspace)
    selected_ids = {asset.id for asset in selected or ()}
    sections = [part for section in file.sections for part in _split_by_table_prefix(section, finder)]
    sections = [section for section in sections if _describes_table(section, finder)] or sections
    placements = [_named_placement(section, finder, selected_ids) for section in sections]

    # A section that names no table can describe a selected asset, or the project's only one.
    all_assets = list(workspace.run.assets.values())
    candidates = selected or (all_assets if len(all_assets) == 1 else [])
    Placer(columns_of, candidates).place(placements)
    if not any(placement.fits or placement.section.table for placement in placements):
        raise DqError(
            f"{path} names no table of the project. Give --select with the one asset that it describes."
        )

    dictionary = Dictionary(
        {asset.id: [] for asset in selected or ()}, path.name, unread_rows=file.unread_rows
    )
    unselected_rows = 0
    for placement in placements:
        section = placement.section
        fits = [fit for fit in placement.fits if selected is None or fit.asset.id in selected_ids]
        for fit in fits:
            if placement.names_several_files:
                fit.entries[:] = (
                    entry if entry.column else _without_other_files(entry, fit.asset, finder)
                    for entry in fit.entries
                )
            entries = dictionary.entries.setdefault(fit.asset.id, [])
            entries += _entries_for(placement, fit, len(candidates) == 1, dictionary.unread_rows)
        if fits:
            continue
        if selected is None and not placement.is_aside:
            dictionary.unmatched_sections.append(section)
        elif placement.fits or section.table:
            unselected_rows += len(section.entries)
        else:
            reason = "it is in a list that seems to describe something else"
            dictionary.unread_rows += ((entry.place, reason) for entry in section.entries if entry.column)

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


def _named_placement(section: Section, finder: AssetFinder, selected_ids: Collection[str]) -> Placement:
    def find(written_names: Iterable[str]) -> list[Asset]:
        assets = (finder.find_one(name, selected_ids) for name in written_names)
        return list({asset.id: asset for asset in assets if asset}.values())

    # A title may name several tables, as in "nba.csv and wnba.csv".
    titles = [section.table] if section.table else section.titles
    titled = next(
        filter(
            None,
            (find(file_names_in(title)) or find([title, *_NAME_IN_TITLE.findall(title)]) for title in titles),
        ),
        [],
    )
    # A passing mention is no reason for an error, so the columns decide among all that it can mean.
    mentioned = {asset.id: asset for name in section.mentions for asset in finder.find_all(name)}
    preferred = [asset for asset in mentioned.values() if asset.id in selected_ids]
    preferred_names = {asset.name for asset in preferred}
    others = [asset for asset in mentioned.values() if asset.name not in preferred_names]
    file_names = set(file_names_in(" ".join([*section.titles[:1], *section.mentions])))
    return Placement(section, titled, preferred + others, names_several_files=len(file_names) > 1)


def _without_other_files(entry: Entry, asset: Asset, finder: AssetFinder) -> Entry:
    """Return a table's entry without the lines that are about other data files."""

    def is_about_asset(line: str) -> bool:
        file_names = file_names_in(line)
        return not file_names or any(asset in finder.find_all(name) for name in file_names)

    fields = {
        field: "\n".join(filter(is_about_asset, text.split("\n"))) for field, text in entry.fields.items()
    }
    return replace(entry, fields={field: text for field, text in fields.items() if text})


def _entries_for(
    placement: Placement, fit: Fit, is_only_candidate: bool, unread_rows: list[tuple[str, str]]
) -> Iterator[Entry]:
    """Yield the section's entries that are about the fit's table. Add its headings to `unread_rows`."""
    doubt = section_doubt(placement, fit, is_only_candidate=is_only_candidate)
    # One list may describe several tables that each have only some of its columns.
    matched_anywhere = set[str]().union(*(other.matched for other in placement.fits))
    for entry in fit.entries:
        if not entry.column or entry.column.lower() in fit.matched:
            yield entry
        elif not entry.fields and not entry.values and _HEADING.fullmatch(entry.column):
            unread_rows.append((entry.place, "it looks like a heading"))
        elif entry.column.lower() not in matched_anywhere:
            yield replace(entry, name_doubt=entry.name_doubt or doubt)
