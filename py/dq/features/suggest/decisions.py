"""Accepts suggestions by writing them as tests, and rejects them by listing them in dq.yml.

A suggestion's handle is its id, such as "orders.email:data_class". A pattern matches handles, and may use *.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dq.config.atomic import write_atomically
from dq.config.settings import settings_file
from dq.dbt.compat.session import Session
from dq.features.suggest.records import Suggestion, matches_any_pattern
from dq.model.checks import CHECK_NAMES
from dq.model.errors import DqError, closest_match
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.project.writer.editor import Editor
from dq.project.writer.spelling import literal
from dq.project.writer.writer import NewTest, UnsafeEditError, Writer

_REJECTED_PATH = ("suggest", "rejected")


def apply(
    session: Session, workspace: Workspace, suggestions: Sequence[Suggestion]
) -> tuple[list[str], dict[str, str]]:
    """Write the suggestions as tests. Return the changed files, and {handle: why it was left out}."""
    writer = Writer(session, workspace)
    reasons_left_out = {}
    for suggestion in sorted(suggestions, key=lambda suggestion: suggestion.column_index):
        config: dict[str, object] = {"severity": "warn"} if suggestion.severity == "warn" else {}
        if suggestion.candidate.check == "expression":
            config["meta"] = {"dimension": suggestion.candidate.dimension}
        if suggestion.where:
            config["where"] = literal(suggestion.where)
        test = NewTest(
            asset=suggestion.candidate.asset,
            column=suggestion.column,
            check=suggestion.candidate.check,
            name=suggestion.name,
            arguments=suggestion.candidate.arguments,
            config=config,
        )
        try:
            writer.add(test)
        except UnsafeEditError as error:
            reasons_left_out[suggestion.handle] = str(error)
    return writer.commit(), reasons_left_out


def named_assets(assets: Sequence[Asset], patterns: Sequence[str]) -> list[Asset]:
    """Return the assets whose suggestions the patterns could match. A misspelt asset or check is an error."""
    asset_ids = set()
    for pattern in patterns:
        asset_and_column, colon, check = pattern.rpartition(":") if ":" in pattern else (pattern, "", "")
        if colon and not any(matches_any_pattern(name, [check.removeprefix("dq.")]) for name in CHECK_NAMES):
            raise DqError(f"'{pattern}' names no check. Did you mean '{closest_match(check, CHECK_NAMES)}'?")
        # A column may follow the asset's label, which has one part or, as for a source, two.
        label_patterns = [".".join(asset_and_column.lower().split(".")[:length]) for length in (1, 2)]
        matching_ids = {
            asset.id
            for asset in assets
            if matches_any_pattern(asset.label, [asset_and_column])
            or any(fnmatchcase(asset.label.lower(), label) for label in label_patterns)
        }
        if not matching_ids:
            guess = closest_match(asset_and_column, (asset.label for asset in assets))
            raise DqError(f"'{pattern}' names no selected asset. Give an id such as {guess}.COLUMN:CHECK.")
        asset_ids |= matching_ids
    return [asset for asset in assets if asset.id in asset_ids]


def reject(workspace: Workspace, patterns: Sequence[str]) -> Path:
    """Add the patterns to `suggest.rejected` in dq.yml, and return that file's path."""
    # This refuses a misspelt pattern before anything is written.
    named_assets(list(workspace.run.assets.values()), patterns)
    path = settings_file(workspace.folder)
    editor = Editor.open(path)
    if editor.cost(_REJECTED_PATH) is None:
        raise DqError(f"suggest.rejected in {path} is not a plain list. Make it one, or add to it by hand.")
    for pattern in dict.fromkeys(patterns):
        if pattern not in workspace.settings.suggest.rejected:
            editor.append(_REJECTED_PATH, pattern)
    write_atomically(path, editor.text().encode())
    return path
