"""Adds rules to an asset's ruleset, and applies it. If either step fails, every file stays as it was."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dq.config.atomic import write_atomically
from dq.dbt.compat.session import Session
from dq.features.rules.library import Library
from dq.features.rules.plan import plan
from dq.features.rules.ruleset import Ruleset, read_ruleset
from dq.features.rules.source import SourceFile, find_yaml_files
from dq.features.rules.validation import RulesetValidator
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.project.writer.editor import Editor
from dq.project.writer.spelling import InlineMap
from dq.project.writer.writer import Writer
from dq.warehouse.tables import Warehouse


def find_ruleset(workspace: Workspace, asset: Asset) -> Ruleset | None:
    library = Library(workspace.folder)
    for path in find_yaml_files(workspace.folder / workspace.settings.rulesets):
        ruleset = read_ruleset(SourceFile(path, workspace.folder), library)
        if ruleset.asset_name and workspace.assets_named(ruleset.asset_name) == [asset]:
            return ruleset
    return None


def with_free_aliases(rules: Sequence[Mapping[str, Any]], ruleset: Ruleset | None) -> list[dict[str, Any]]:
    """Return the rules, with a number after each alias that the ruleset or an earlier rule has."""
    taken = {rule.alias.lower() for rule in ruleset.rules} if ruleset else set()
    renamed = []
    for rule in rules:
        alias, number = str(rule["alias"]), 1
        while alias.lower() in taken:
            number += 1
            alias = f"{rule['alias']}_{number}"
        taken.add(alias.lower())
        renamed.append({**rule, "alias": alias})
    return renamed


def add_rules(
    session: Session,
    workspace: Workspace,
    warehouse: Warehouse,
    asset: Asset,
    rules: Sequence[Mapping[str, Any]],
) -> list[str]:
    """Append the rules to the asset's ruleset, which is created if need be. Return the files written."""
    ruleset = find_ruleset(workspace, asset)
    path = workspace.folder / ruleset.source.name if ruleset else _new_path(workspace, asset)
    editor = Editor.open(path)
    if editor.cost(["rules"]) is None:
        raise DqError(f"`rules` in {path} is not a plain list. Make it one, or add the rules by hand.")
    if not ruleset:
        editor.put(
            [], "entity_alias", asset.label if workspace.assets_named(asset.label) == [asset] else asset.id
        )
    for rule in with_free_aliases(rules, ruleset):
        editor.append(
            ["rules"],
            {key: InlineMap(value) if isinstance(value, dict) else value for key, value in rule.items()},
        )

    source = SourceFile(path, workspace.folder, editor.text())
    resolved = RulesetValidator(workspace, warehouse).resolve(
        [read_ruleset(source, Library(workspace.folder))]
    )
    writer = Writer(session, workspace)
    plan(workspace, writer, resolved, has_every_ruleset=False)
    if source.problems:
        raise DqError(
            "\n".join(
                ["Nothing was written, as the ruleset has problems:", *map(str, sorted(source.problems))]
            )
        )

    existed = path.exists()
    write_atomically(path, editor.text().encode())
    try:
        return [source.name, *writer.commit()]
    except BaseException:
        if existed:
            write_atomically(path, editor.original.encode())
        else:
            path.unlink()
        raise


def _new_path(workspace: Workspace, asset: Asset) -> Path:
    path = workspace.folder / workspace.settings.rulesets / (re.sub(r"[^\w.-]", "_", asset.label) + ".yml")
    if path.exists():
        raise DqError(
            f"{path} has a mistake, or is not for {asset.label}. `dq rules validate` names any mistake."
        )
    return path
