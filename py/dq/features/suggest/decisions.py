"""Accepting suggestions, and rejecting them for good."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dq.config.atomic import write_whole
from dq.config.settings import settings_file
from dq.dbt import Session
from dq.features.suggest.records import Suggestion, is_named
from dq.model.checks import CHECK_NAMES
from dq.model.errors import DqError, nearest
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.project.writer.editor import Editor
from dq.project.writer.writer import NewTest, NoPlace, Writer


def apply(
    session: Session, workspace: Workspace, suggestions: Sequence[Suggestion]
) -> tuple[list[str], dict[str, str]]:
    """Returns the files that changed, and why a suggestion was left out, by its handle."""
    writer, left_out = Writer(session, workspace), {}
    for each in sorted(suggestions, key=lambda each: each.place):
        candidate, config = each.candidate, {} if each.holds else {"severity": "warn"}
        try:
            writer.add(
                NewTest(candidate.asset, each.column, candidate.check, each.name, candidate.arguments, config)
            )
        except NoPlace as error:
            left_out[each.handle] = str(error)
    return writer.commit(), left_out


def named_assets(assets: Sequence[Asset], patterns: Sequence[str]) -> list[Asset]:
    """The assets that suggestions with such ids can be on. A misspelt asset or check is an error."""
    found = set()
    for pattern in patterns:
        place, colon, check = pattern.rpartition(":") if ":" in pattern else (pattern, "", "")
        if colon and not any(is_named(each, [check.removeprefix("dq.")]) for each in CHECK_NAMES):
            raise DqError(f"'{pattern}' names no check. Did you mean '{nearest(check, CHECK_NAMES)}'?")
        starts = [".".join(place.split(".")[:parts]) for parts in (1, 2)]
        named = {
            each.id
            for each in assets
            if is_named(each.label, [place]) or any(_is_whole(each.label, start) for start in starts)
        }
        if not named:
            guess = nearest(place, (each.label for each in assets))
            raise DqError(f"'{pattern}' names no selected asset. Give an id such as {guess}.COLUMN:CHECK.")
        found |= named
    return [each for each in assets if each.id in found]


def _is_whole(label: str, pattern: str) -> bool:
    return fnmatchcase(label.lower(), pattern.lower())


def reject(workspace: Workspace, patterns: Sequence[str]) -> Path:
    named_assets(list(workspace.run.assets.values()), patterns)
    path, known = settings_file(workspace.folder), workspace.settings.suggest.rejected
    try:
        editor = Editor(path.read_bytes().decode() if path.exists() else "")
    except UnicodeDecodeError:
        raise DqError(f"dq adds only to UTF-8 text. Save {path} as UTF-8.") from None
    if editor.cost(["suggest", "rejected"]) is None:
        raise DqError(f"suggest.rejected in {path} is not a plain list. Make it one, or add to it by hand.")
    for pattern in dict.fromkeys(patterns):
        if pattern not in known:
            editor.append(["suggest", "rejected"], pattern)
    write_whole(path, editor.text().encode())
    return path
