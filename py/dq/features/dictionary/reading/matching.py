"""Which asset each section of a legacy file describes."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from dq.features.dictionary.reading.legacy import LegacyFile
from dq.features.dictionary.records import Dictionary, Section
from dq.model import names
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.model.words import count, shorten
from dq.project.workspace import Workspace


class Tables:
    """Finds an asset by a name as people write it: "Order items", `orders` table, orders.csv or order."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_words: dict[tuple[str, ...], list[Asset]] = defaultdict(list)
        self._by_subject: dict[tuple[str, ...], list[Asset]] = defaultdict(list)
        for asset in workspace.run.assets.values():
            if workspace.documents.assets[asset.id].is_latest:
                self._by_words[tuple(map(names.singular, names.words(asset.name)))].append(asset)
                self._by_subject[names.subject(asset.name)].append(asset)

    def fitting(self, written: str, *, loosely: bool = False) -> list[Asset]:
        """`loosely`, customers may mean dim_customers."""
        name = re.sub(
            r"(?i)^(\d+\.\s+)?((the|table|model|view|dataset)\b:?\s+)?|\s+(table|model|view)$|\.(csv|parquet)$",
            "",
            written.replace("`", "").strip(),
        )
        exact = self._workspace.assets_named(written) or self._workspace.assets_named(name)
        bare = name.rpartition(".")[2]
        found = self._by_words.get(tuple(map(names.singular, names.words(bare))), [])
        return [*exact, *(each for each in found if each not in exact)] or (
            self._by_subject.get(names.subject(bare), []) if loosely else []
        )

    def one(self, written: str, preferred: Collection[str] = ()) -> Asset | None:
        found = self.fitting(written)
        found = [each for each in found if each.id in preferred] or found
        best = [each for each in found if each in self._workspace.assets_named(written)] or found
        best = [each for each in best if each.kind != "source"] or best
        if len(best) > 1:
            raise DqError(
                f"The table '{written}' could be {' or '.join(each.label for each in best[:5])}. Give "
                "--select."
            )
        return best[0] if best else None


def read_file(
    path: Path, mapping: Mapping[str, str], workspace: Workspace, selected: Sequence[Asset] | None
) -> Dictionary:
    """With a selection, its assets are audited. Without, those that the file names."""
    file, tables = LegacyFile(path, mapping), Tables(workspace)
    chosen = {each.id for each in selected or ()}
    dictionary = Dictionary({each.id: [] for each in selected or ()}, path.name, unread_rows=file.unread_rows)
    only = [*(workspace.run.assets.values() if selected is None else selected)]
    sections = [part for each in file.sections for part in _split_by_prefix(each, tables)]

    # Prose beside a table of something else describes no table of its own.
    sections = [
        each
        for each in sections
        if each.table or any(entry.column for entry in each.entries) or any(map(tables.fitting, each.titles))
    ] or sections

    def asset_of(section: Section) -> Asset | None:
        written = [section.table] if section.table else section.titles
        return next(filter(None, (tables.one(each, chosen) for each in written)), None)

    assets = list(map(asset_of, sections))
    if not any(each.table for each in sections) and (len(sections) == 1 or not any(assets)):
        if len(only) == 1 and (len(sections) == 1 or not _repeats_columns(sections)):
            assets = [only[0]] * len(sections)
        elif not any(assets):
            raise DqError(
                f"{path} names no table of the project. Give --select with the one asset that it describes."
            )

    left_out = 0
    for section, asset in zip(sections, assets, strict=True):
        if asset and (selected is None or asset.id in chosen):
            dictionary.entries.setdefault(asset.id, []).extend(section.entries)
        elif asset or selected is not None:
            left_out += len(section.entries)
        else:
            dictionary.strays.append(section)
    if not any(dictionary.entries.values()):
        named = shorten(
            ", ".join(dict.fromkeys(each.table or "/".join(each.titles[:1]) for each in sections)), 200
        )
        raise DqError(
            f"{path} describes no {'selected ' * (selected is not None)}table of the project. It "
            f"names: {named}."
        )
    if left_out:
        dictionary.notices.append(f"Left out: {count(left_out, 'row')} on tables that are not selected.")
    if file.unused_headers:
        dictionary.notices.append(
            f"Not read: the headers {shorten(', '.join(file.unused_headers), 200)}. See --map."
        )
    return dictionary


def _repeats_columns(sections: Sequence[Section]) -> bool:
    """Then they are several tables, and not parts of one."""
    columns = [entry.column.lower() for each in sections for entry in each.entries if entry.column]
    return len(set(columns)) < len(columns)


def _split_by_prefix(section: Section, tables: Tables) -> list[Section]:
    """For a file that writes orders.status, and has no field for the table."""
    written = [entry.column or "" for entry in section.entries]
    if (
        section.table
        or not all("." in each for each in written)
        or not tables.fitting(written[0].rpartition(".")[0])
    ):
        return [section]
    parts: dict[str, Section] = {}
    for entry, name in zip(section.entries, written, strict=True):
        table, _, column = name.rpartition(".")
        parts.setdefault(table, Section(entry.place, table)).entries.append(replace(entry, column=column))
    return list(parts.values())
