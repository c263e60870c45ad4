"""Adds waivers to dq.yml or updates them there, and leaves the rest of the file as it is."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from dq.config.atomic import write_atomically
from dq.config.waivers import Waiver, read_waivers
from dq.config.yaml_files import MAX_BYTES, parse_mapping
from dq.model.errors import DqError
from dq.model.records import Run
from dq.project.writer.editor import Editor
from dq.project.writer.spelling import InlineMap, flow
from dq.scoring.waivers import WaiverSubjects

_WAIVERS_PATH = ("gate", "waivers")


def write_waivers(path: Path, run: Run, waivers: Sequence[Waiver]) -> tuple[list[Waiver], int]:
    """Write waivers that name their subjects by id. Return them as written, and how many were updates."""
    editor = Editor.open(path)
    old_waivers, other_settings = _split_settings(editor.original, path)
    subjects = WaiverSubjects(run, old_waivers)
    positions_by_id = defaultdict(list)
    for position, old_waiver in enumerate(old_waivers):
        if len(matches := subjects.matching(old_waiver)) == 1:
            positions_by_id[matches[0].id].append(position)

    expected_waivers = list(old_waivers)
    written = []
    for waiver in waivers:
        positions = positions_by_id.get(str(waiver), [])
        for position in positions:
            expected_waivers[position] = _update_entry(editor, position, old_waivers[position], waiver)
        if not positions:
            editor.append(_WAIVERS_PATH, _as_entry(waiver))
            expected_waivers.append(waiver)
        written.append(expected_waivers[positions[-1]] if positions else waiver)

    text = editor.text()
    if len(text.encode()) > MAX_BYTES:
        raise DqError(
            f"{path} would be over 1 MB, the limit for a settings file. Remove its expired waivers."
        )
    try:
        reads_back = _split_settings(text, path) == (tuple(expected_waivers), other_settings)
    except DqError:
        reads_back = False
    if not reads_back:
        entries = "".join(f"\n  - {flow(_as_entry(waiver))}" for waiver in waivers)
        raise DqError(
            f"{path} was left as it is, because the edit would change what else it says. "
            f"A YAML anchor is the usual cause. Put this under gate.waivers by hand:{entries}"
        )
    write_atomically(path, text.encode())
    return written, sum(str(waiver) in positions_by_id for waiver in waivers)


def _update_entry(editor: Editor, position: int, old_waiver: Waiver, waiver: Waiver) -> Waiver:
    """Queue the values that changed, and return the updated waiver. It keeps the name that the user wrote."""
    updated = replace(
        old_waiver, reason=waiver.reason, expires=waiver.expires, level=waiver.level or old_waiver.level
    )
    old_entry = _as_entry(old_waiver)
    for key, value in _as_entry(updated).items():
        if value != old_entry.get(key):
            editor.put([*_WAIVERS_PATH, position], key, value)
    return updated


def _as_entry(waiver: Waiver) -> dict[str, Any]:
    entry = {
        "check": waiver.check,
        "build": waiver.build,
        "reason": waiver.reason,
        "expires": waiver.expires,
        "level": waiver.level and InlineMap(to_builtins(waiver.level, builtin_types=[date])),
    }
    return {key: value for key, value in entry.items() if value is not None}


def _split_settings(text: str, path: Path) -> tuple[tuple[Waiver, ...], dict[str, Any]]:
    """Return the waivers in the text of a dq.yml, and all else that it holds."""
    settings = parse_mapping(text.encode(), path, unique_keys=True)
    gate = dict(settings.get("gate") or {})
    return read_waivers(gate.pop("waivers", None) or []), settings | {"gate": gate}
