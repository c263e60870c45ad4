"""Gathers what the commands that query tables need to know about the dbt project."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from dq.config.settings import Settings, load_settings
from dq.dbt.artifacts import read_documents, read_project
from dq.model.documents import Documents
from dq.model.errors import DqError, closest_match
from dq.model.records import Asset, Run
from dq.project.glossary import Glossary, load_glossary
from dq.scoring.graph import AssetGraph
from dq.scoring.selection import select_assets


class Workspace(Struct, frozen=True, dict=True):
    """A parsed dbt project, with its dq.yml and its glossary."""

    folder: Path
    settings: Settings
    # The project's assets (models, seeds, snapshots and sources) and checks (tests), without results.
    run: Run
    # What the YAML declares for each asset: descriptions, columns, constraints and tests.
    documents: Documents
    glossary: Glossary

    def selected(self, include: Sequence[str], exclude: Sequence[str]) -> list[Asset]:
        """Return the selected assets, sorted by label. Selecting only a check selects that check's asset."""
        assets = select_assets(self.run, AssetGraph(self.run.graph), include, exclude)
        if not assets:
            raise DqError("No model, seed, snapshot or source is selected. Check --select and --exclude.")
        return sorted(assets, key=lambda asset: asset.label)

    def label(self, asset_id: str) -> str:
        """Return the name to show for an asset. A package's asset that `run` lacks gets its table's name."""
        if asset_id in self.run.assets:
            return self.run.assets[asset_id].label
        return self.documents.assets[asset_id].identifier

    def test_names(self) -> set[str]:
        """Return the names of all tests in lower case, those of disabled tests included."""
        declared_names = {test.name.lower() for test in self.documents.tests}
        return declared_names | {check.name.lower() for check in self.run.checks}

    def is_in_root_project(self, asset_id: str) -> bool:
        """Return whether the asset is in the root project, whose YAML alone dq may change."""
        return self.documents.assets[asset_id].package == self.run.project

    @cached_property
    def _name_indexes(self) -> tuple[dict[str, list[Asset]], ...]:
        """The three indexes that `assets_named` tries in turn. Their keys are in lower case."""
        by_id_or_label: dict[str, list[Asset]] = defaultdict(list)
        by_name: dict[str, list[Asset]] = defaultdict(list)
        by_table: dict[str, list[Asset]] = defaultdict(list)
        for asset in self.run.assets.values():
            document = self.documents.assets[asset.id]
            table = f"{asset.location}.{document.identifier}"
            for name in {asset.id, asset.label}:
                by_id_or_label[name.lower()].append(asset)
            if document.is_latest:
                by_name[asset.name.lower()].append(asset)
            for name in {table, table.partition(".")[2], document.identifier}:
                by_table[name.lower()].append(asset)
        return by_id_or_label, by_name, by_table

    def assets_named(self, name: str) -> list[Asset]:
        """Return the assets with this id or label, else this name, else this table (schema optional)."""
        key = name.strip().lower().replace('"', "").replace("`", "")
        return next((index[key] for index in self._name_indexes if key in index), [])

    def asset_named(self, name: str) -> Asset:
        """Return the one asset that `assets_named` finds. Raise DqError if it finds none or several."""
        assets = self.assets_named(name)
        if len(assets) > 1:
            asset_ids = ", ".join(asset.id for asset in assets[:5])
            raise DqError(f"'{name}' could be any of {asset_ids}. Give one of these.")
        if not assets:
            guess = closest_match(
                name.lower(), (asset.label for asset in self.run.assets.values()), cutoff=0.6
            )
            hint = f" Did you mean '{guess}'?" if guess else ""
            raise DqError(f"no model, seed, snapshot or source is called '{name}'.{hint}")
        return assets[0]


def read_workspace(folder: Path, artifacts: Path) -> Workspace:
    settings = load_settings(folder)
    return Workspace(
        folder=folder,
        settings=settings,
        run=read_project(artifacts, settings),
        documents=read_documents(artifacts),
        glossary=load_glossary(folder, settings.glossary),
    )
