"""Writing notes into the manifest.json that the docs site shows, in place of any earlier ones.

The site shows the meta of assets and columns, but of a test only the description. `state:modified`
compares `config.meta`, which stays as it is, and a description only under `persist_docs`.
"""

import json
import re
from pathlib import Path
from typing import Any

from dq.config.atomic import write_whole
from dq.dbt.artifacts.nodes import NOTES_HEADING, unquoted, without_notes
from dq.model.errors import DqError
from dq.model.messages import error_message, safe_reason
from dq.model.records import Notes

_PREFIX = "dq "
_OURS = re.compile(_PREFIX + r"(score|gaps|not built|checked|open issues|issue \d+|dimensions)")
_STATIC = "static_index.html"


def write_notes(source: Path, target: Path, notes: Notes, static: bool) -> None:
    """A static site that is there already would go stale, so it is written again too."""
    static = static or (target / _STATIC).exists()
    if static and (
        missing := [name for name in ("index.html", "catalog.json") if not (target / name).is_file()]
    ):
        raise DqError(
            f"There is no {missing[0]} in {target}. Run `dq docs` in the project, without --no-generate."
        )

    manifest = json.loads((source / "manifest.json").read_bytes())
    for key, node in (manifest["nodes"] | (manifest.get("sources") or {})).items():
        is_compared = ((node.get("config") or {}).get("persist_docs") or {}).get("relation")
        if key in notes.descriptions and not is_compared:
            own, added = without_notes(node.get("description") or ""), notes.descriptions[key]
            node["description"] = "\n\n".join(filter(None, [own, added and NOTES_HEADING + added]))
        if key in notes.assets:
            _add_meta(node, notes.assets[key])
            columns = node["columns"] = node.get("columns") or {}
            documented = {unquoted(name).lower(): name for name in columns}
            for name, found in notes.columns[key].items():
                blank = {"name": name, "description": "", "tags": []}
                _add_meta(columns.setdefault(documented.get(name, name), blank), found)

    _withhold_messages(target / "run_results.json")
    content = json.dumps(manifest)
    write_whole(target / "manifest.json", content.encode())
    if static:
        page = (target / "index.html").read_text(encoding="utf-8")
        before, _, rest = page.partition('"MANIFEST.JSON INLINE DATA"')
        between, _, after = rest.partition('"CATALOG.JSON INLINE DATA"')
        # Inside a script, users' text must not be able to close the element.
        data = [
            each.replace("<", "\\u003c")
            for each in (content, (target / "catalog.json").read_text(encoding="utf-8"))
        ]
        write_whole(target / _STATIC, "".join([before, data[0], between, data[1], after]).encode())


def _withhold_messages(path: Path) -> None:
    """The results stay in the folder that is served. `dbt docs generate` would have erased their messages."""
    results, changed = json.loads(path.read_bytes()), False
    for result in results["results"]:
        message = error_message(result.get("message"))
        if result.get("status") == "error" and (reason := safe_reason(message)) != message:
            result["message"], changed = reason, True
    if changed:
        write_whole(path, json.dumps(results).encode())


def _add_meta(holder: dict[str, Any], notes: dict[str, str]) -> None:
    own = {key: value for key, value in (holder.get("meta") or {}).items() if not _OURS.fullmatch(key)}
    holder["meta"] = own | {_PREFIX + key: value for key, value in notes.items()}
