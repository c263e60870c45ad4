"""Decides which tables the sections of a legacy file describe, by their names and by their columns.

A name counts for more than columns do. Columns decide where a section has no name, or several.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dq.features.dictionary.reading.column_names import ColumnFinder
from dq.features.dictionary.records import Entry, Section
from dq.model.records import Asset

# A section fits a table that has at least this share of its names.
_MIN_SHARE = 0.5
# Fewer missing names than this say nothing about whether a section describes another table.
_MANY_MISSING_NAMES = 3


class Fit(NamedTuple):
    """A section read as the description of one asset."""

    asset: Asset
    # The section's entries, with the columns' names as the table spells them.
    entries: list[Entry]
    # The table's columns that the section describes, and the section's names that the table lacks.
    matched: set[str]
    missing: set[str]
    column_count: int

    @property
    def share(self) -> float:
        return len(self.matched) / (len(self.matched) + len(self.missing) or 1)

    @property
    def is_complete(self) -> bool:
        return len(self.matched) == self.column_count

    @property
    def likeness(self) -> float:
        """1 if the section and the table have the same columns, and 0 if they share none."""
        return len(self.matched) / (self.column_count + len(self.missing) or 1)


@dataclass
class Placement:
    """A section, the assets that the file names for it, and those that it is taken to describe."""

    section: Section
    # The assets that its `table` field or a title names, and those that its introduction mentions.
    titled: list[Asset]
    mentioned: list[Asset]
    names_several_files: bool
    fits: list[Fit] = field(default_factory=list)
    # True if the section is something else under a table's name, such as a legend.
    is_aside: bool = False

    @property
    def has_columns(self) -> bool:
        return any(entry.column for entry in self.section.entries)

    def is_named_for(self, asset: Asset) -> bool:
        return asset in self.titled or asset in self.mentioned


class Placer:
    """Fills in the `fits` of placements.

    `columns_of` returns the names of an asset's columns, or none if its table cannot be read. A section that
    names no table may describe one of `candidates`.
    """

    def __init__(self, columns_of: Callable[[Asset], Sequence[str]], candidates: Sequence[Asset]) -> None:
        self._columns_of = columns_of
        self._candidates = candidates

    def place(self, placements: Sequence[Placement]) -> None:
        for placement in placements:
            placement.fits = self._named_fits(placement)
        self._set_asides_apart(placements)
        described_ids = {
            fit.asset.id for placement in placements if placement.has_columns for fit in placement.fits
        }
        free_assets = [asset for asset in self._candidates if asset.id not in described_ids]
        unnamed = [
            placement
            for placement in placements
            if not (placement.fits or placement.section.table or placement.is_aside)
        ]
        if len(self._candidates) == len(free_assets) == 1:
            self._place_on_only_asset(unnamed, free_assets[0], is_only_hope=not described_ids)
        else:
            for placement in unnamed:
                placement.fits = _best([fit for fit in self._fits(placement, free_assets) if _is_good(fit)])

    def _fits(self, placement: Placement, assets: Sequence[Asset]) -> list[Fit]:
        fits = []
        for asset in assets:
            column_names = self._columns_of(asset)
            finder = ColumnFinder(column_names, placement.section.entries)
            entries = [resolved for entry in placement.section.entries for resolved in finder.resolve(entry)]
            names = {entry.column.lower() for entry in entries if entry.column}
            matched = set(filter(finder.has, names))
            fits.append(Fit(asset, entries, matched, names - matched, len(column_names)))
        return fits

    def _named_fits(self, placement: Placement) -> list[Fit]:
        """Return the fits of the assets that the file names for the section.

        An introduction may mention a table only in passing, so it counts if the columns bear it out.
        """
        titled = self._fits(placement, placement.titled)
        mentioned = self._fits(placement, placement.mentioned)
        if not mentioned or placement.section.table:
            return titled
        best = _best(mentioned)
        if titled:
            is_title_wrong = _is_good(best[0]) and best[0].likeness > _best(titled)[0].likeness
            if not is_title_wrong:
                return titled
        elif len(self._candidates) == 1 and self._candidates[0] not in placement.mentioned:
            # The user's choice may be a table that is built from the mentioned one.
            (chosen,) = self._fits(placement, self._candidates)
            if _is_good(chosen) or chosen.share > best[0].share:
                return []
        best_share = max(fit.share for fit in mentioned)
        # One list may serve several files, of which some have only a part of its columns.
        return [fit for fit in mentioned if fit.share == best_share or (fit.is_complete and fit.share)]

    def _set_asides_apart(self, placements: Sequence[Placement]) -> None:
        """Unplace each section that has none of a table's columns, if another describes that table."""
        described_ids = {fit.asset.id for placement in placements for fit in placement.fits if _is_good(fit)}
        for placement in placements:
            if placement.fits and placement.has_columns and not placement.section.table:
                placement.fits = [
                    fit for fit in placement.fits if fit.matched or fit.asset.id not in described_ids
                ]
                placement.is_aside = not placement.fits

    def _place_on_only_asset(self, unnamed: Sequence[Placement], asset: Asset, *, is_only_hope: bool) -> None:
        """Give the asset the section that is most like it, and the others that fit and repeat no column.

        With `is_only_hope`, the file describes no other table, so the best section need not fit well.
        """
        ranked = [(self._fits(placement, [asset])[0], placement) for placement in unnamed]
        ranked.sort(key=lambda pair: -pair[0].likeness)
        taken: set[str] = set()
        for rank, (fit, placement) in enumerate(ranked):
            has_twin = any(
                other is not fit and fit.matched and other.matched == fit.matched and other.share == fit.share
                for other, _ in ranked
            )
            if has_twin and not rank:
                return
            if (_is_good(fit) or (is_only_hope and not rank)) and taken.isdisjoint(fit.matched):
                placement.fits = [fit]
                taken |= fit.matched


def _is_good(fit: Fit) -> bool:
    return fit.share >= _MIN_SHARE


def _best(fits: Sequence[Fit]) -> list[Fit]:
    best_likeness = max((fit.likeness for fit in fits), default=0)
    return [fit for fit in fits if fit.likeness == best_likeness]


def section_doubt(placement: Placement, fit: Fit, *, is_only_candidate: bool) -> str | None:
    """Return why the names that the table lacks may not be meant as its columns, if there is a reason."""
    if placement.section.table:
        return None
    if placement.names_several_files and fit.is_complete:
        return "the list seems to serve several files, so the row may be another's"
    is_named = placement.is_named_for(fit.asset)
    if not is_named and (placement.mentioned or not is_only_candidate):
        return "the file does not name this table, so the row may be another table's"
    fits_badly = not fit.matched if is_named else not _is_good(fit)
    if fits_badly and len(fit.missing) >= _MANY_MISSING_NAMES:
        return "the table lacks most of the names around it too, so they may be another table's"
    return None
