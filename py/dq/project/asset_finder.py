"""Finds a project's assets by a name as people write it."""

import re
from collections import defaultdict
from collections.abc import Collection

from dq.model import names
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.workspace import Workspace

# What surrounds "orders" in "2. The orders table", "Table: orders" and "orders.csv".
_NAME_DECORATION = re.compile(
    r"(?i)^(\d+\.\s+)?((the|table|model|view|dataset)\b:?\s+)?|\s+(table|model|view)$"
    r"|\.(csv|tsv|xlsx?|parquet|json)$"
)


class AssetFinder:
    """Finds assets by a name as people write it: "Order items", "`orders` table", "orders.csv" or "order"."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # dim_customers is under "dimcustomer" in the first, and under ("customer",) in the second.
        self._by_words: dict[str, list[Asset]] = defaultdict(list)
        self._by_subject: dict[tuple[str, ...], list[Asset]] = defaultdict(list)
        for asset in workspace.run.assets.values():
            if workspace.documents.assets[asset.id].is_latest:
                self._by_words["".join(names.singular_words(asset.name))].append(asset)
                self._by_subject[names.row_subject(asset.name)].append(asset)

    def find_all(self, written_name: str, *, loosely: bool = False) -> list[Asset]:
        """Return the assets that the name may mean, with the exact matches first.

        With `loosely`, a name that matches nothing else may lack a prefix: "customers" finds dim_customers.
        """
        name = _NAME_DECORATION.sub("", written_name.replace("`", "").strip().removesuffix("."))
        unqualified_name = name.rpartition(".")[2]
        exact = self._workspace.assets_named(written_name) or self._workspace.assets_named(name)
        similar = self._by_words.get("".join(names.singular_words(unqualified_name)), [])
        matches = [*exact, *(asset for asset in similar if asset not in exact)]
        if not matches and loosely:
            return self._by_subject.get(names.row_subject(unqualified_name), [])
        return matches

    def find_one(self, written_name: str, selected_ids: Collection[str] = ()) -> Asset | None:
        """Return the asset that the name means, and raise an error if several fit equally well.

        Prefer a selected asset, then an exact match, and then anything but a source.
        """
        matches = self.find_all(written_name)
        matches = [asset for asset in matches if asset.id in selected_ids] or matches
        exact = self._workspace.assets_named(written_name)
        matches = [asset for asset in matches if asset in exact] or matches
        matches = [asset for asset in matches if asset.kind != "source"] or matches
        if len(matches) > 1:
            labels = " or ".join(asset.label for asset in matches[:5])
            raise DqError(f"The table '{written_name}' could be {labels}. Give --select.")
        return matches[0] if matches else None
