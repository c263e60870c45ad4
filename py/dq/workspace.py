"""What the commands that read tables know of the project."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from dq.artifacts import read_documents, read_project
from dq.documents import Documents
from dq.errors import DqError, nearest
from dq.glossary import Glossary, load_glossary
from dq.records import Asset, Run
from dq.score.lineage import Lineage
from dq.score.selection import select
from dq.settings import Settings, load_settings


class Workspace(Struct, frozen=True):
    folder: Path
    settings: Settings
    run: Run
    documents: Documents
    glossary: Glossary

    def selected(self, include: Sequence[str], exclude: Sequence[str]) -> list[Asset]:
        """A selector that names a check alone means that check's asset."""
        found = select(self.run, Lineage(self.run.graph), include, exclude).assets
        if not found:
            raise DqError("No model, seed, snapshot or source is selected. Check --select and --exclude.")
        return sorted(found, key=lambda asset: asset.label)

    def label(self, asset: str) -> str:
        """Of another package's asset too."""
        return (
            self.run.assets[asset].label
            if asset in self.run.assets
            else self.documents.assets[asset].identifier
        )

    def test_names(self) -> set[str]:
        """In lower case, of disabled tests too."""
        return {each.name.lower() for each in self.documents.tests} | {
            each.name.lower() for each in self.run.checks
        }

    def is_own(self, asset: str) -> bool:
        """Another package's YAML is not the user's to change."""
        return self.documents.assets[asset].package == self.run.project

    def asset_named(self, name: str, among: Sequence[Asset] | None = None) -> Asset:
        """By id or label; else by the name of a model, or that of a table, with or without its schema."""
        assets = list(self.run.assets.values()) if among is None else among
        wanted = name.strip().lower().replace('"', "").replace("`", "")

        def spellings(asset: Asset) -> list[tuple[str, ...]]:
            document = self.documents.assets[asset.id]
            table = f"{asset.location}.{document.identifier}"
            return [
                (asset.id, asset.label),
                (asset.name,) if document.is_latest else (),
                (table, table.partition(".")[2], document.identifier),
            ]

        ranked = [(asset, spellings(asset)) for asset in assets]
        for rank in range(3):
            found = [asset for asset, names in ranked if wanted in map(str.lower, names[rank])]
            if len(found) > 1:
                choices = ", ".join(each.id if rank == 0 else each.label for each in found[:5])
                raise DqError(f"'{name}' could be any of {choices}. Give one of these.")
            if found:
                return found[0]
        guess = nearest(wanted, (asset.label for asset in assets), cutoff=0.6)
        hint = f" Did you mean '{guess}'?" if guess else ""
        raise DqError(f"no model, seed, snapshot or source is called '{name}'.{hint}")


def read_workspace(folder: Path, artifacts: Path) -> Workspace:
    settings = load_settings(folder)
    run = read_project(artifacts, settings)
    return Workspace(
        folder, settings, run, read_documents(artifacts), load_glossary(folder, settings.glossary)
    )
