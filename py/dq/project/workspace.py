"""What the commands that read tables know of the project."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from dq.config.settings import Settings, load_settings
from dq.dbt.artifacts import read_documents, read_project
from dq.model.documents import Documents
from dq.model.errors import DqError, nearest
from dq.model.records import Asset, Run
from dq.project.glossary import Glossary, load_glossary
from dq.scoring.graph import AssetGraph
from dq.scoring.selection import select


class Workspace(Struct, frozen=True, dict=True):
    folder: Path
    settings: Settings
    run: Run
    documents: Documents
    glossary: Glossary

    def selected(self, include: Sequence[str], exclude: Sequence[str]) -> list[Asset]:
        """A selector that names a check alone means that check's asset."""
        found = select(self.run, AssetGraph(self.run.graph), include, exclude).assets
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

    @cached_property
    def _by_name(self) -> dict[tuple[int, str], list[Asset]]:
        found = defaultdict(list)
        for asset in self.run.assets.values():
            document = self.documents.assets[asset.id]
            table = f"{asset.location}.{document.identifier}"
            spellings = [
                {asset.id, asset.label},
                {asset.name} if document.is_latest else set(),
                {table, table.partition(".")[2], document.identifier},
            ]
            for rank, names in enumerate(spellings):
                for name in names:
                    found[rank, name.lower()].append(asset)
        return found

    def assets_named(self, name: str) -> list[Asset]:
        """By id or label; else by name; else by the name of the table, with or without its schema."""
        wanted = name.strip().lower().replace('"', "").replace("`", "")
        return next(filter(None, (self._by_name.get((rank, wanted)) for rank in range(3))), [])

    def asset_named(self, name: str) -> Asset:
        found = self.assets_named(name)
        if len(found) > 1:
            raise DqError(
                f"'{name}' could be any of {', '.join(each.id for each in found[:5])}. Give one of these."
            )
        if not found:
            guess = nearest(name.lower(), (asset.label for asset in self.run.assets.values()), cutoff=0.6)
            hint = f" Did you mean '{guess}'?" if guess else ""
            raise DqError(f"no model, seed, snapshot or source is called '{name}'.{hint}")
        return found[0]


def read_workspace(folder: Path, artifacts: Path) -> Workspace:
    settings = load_settings(folder)
    run = read_project(artifacts, settings)
    return Workspace(
        folder, settings, run, read_documents(artifacts), load_glossary(folder, settings.glossary)
    )
