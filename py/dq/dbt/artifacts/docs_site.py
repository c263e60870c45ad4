"""Writing notes, such as scores and issues, into the manifest.json of dbt's docs site, replacing older ones.

The site shows the meta of assets and columns, but only the description of a test. The notes must not make
`state:modified` select a node. That selector compares `config.meta`, which is left alone, and it compares
a description only under `persist_docs`.
"""

import json
import re
from pathlib import Path
from typing import Any

from dq.config.atomic import write_atomically
from dq.dbt.artifacts.nodes import NOTES_HEADING, unquoted, without_notes
from dq.model.errors import DqError
from dq.model.messages import error_message, safe_reason
from dq.model.records import DocsSiteNotes

_META_PREFIX = "dq "
_DQ_META_KEY = re.compile(
    _META_PREFIX + r"(score|gaps|not applicable|table|not built|checked|open issues|issue \d+|dimensions)"
)
_STATIC_PAGE = "static_index.html"


def write_notes(manifest_dir: Path, site_dir: Path, notes: DocsSiteNotes, static: bool) -> None:
    """Copy manifest.json from `manifest_dir` to `site_dir`, with the notes added.

    With `static`, also write the site as one page. If that page already exists, it is written again even
    without `static`, so that it does not go stale.
    """
    static = static or (site_dir / _STATIC_PAGE).exists()
    if static:
        for name in ("index.html", "catalog.json"):
            if not (site_dir / name).is_file():
                raise DqError(
                    f"There is no {name} in {site_dir}. Run `dq docs` in the project, without --no-generate."
                )

    manifest = json.loads((manifest_dir / "manifest.json").read_bytes())
    for node_id, node in (manifest["nodes"] | (manifest.get("sources") or {})).items():
        _annotate_node(node_id, node, notes)

    _withhold_messages(site_dir / "run_results.json")
    manifest_json = json.dumps(manifest)
    write_atomically(site_dir / "manifest.json", manifest_json.encode())
    if static:
        _write_static_page(site_dir, manifest_json)


def _annotate_node(node_id: str, node: dict[str, Any], notes: DocsSiteNotes) -> None:
    persists_description = ((node.get("config") or {}).get("persist_docs") or {}).get("relation")
    if node_id in notes.descriptions and not persists_description:
        user_text = without_notes(node.get("description") or "")
        note = notes.descriptions[node_id]
        note_section = NOTES_HEADING + note if note else ""
        node["description"] = "\n\n".join(filter(None, [user_text, note_section]))
    if node_id in notes.assets:
        _replace_dq_meta(node, notes.assets[node_id])
        columns = node["columns"] = node.get("columns") or {}
        documented_names = {unquoted(name).lower(): name for name in columns}
        for name, column_notes in notes.columns[node_id].items():
            blank_column = {"name": name, "description": "", "tags": []}
            column = columns.setdefault(documented_names.get(name, name), blank_column)
            _replace_dq_meta(column, column_notes)


def _replace_dq_meta(node_or_column: dict[str, Any], notes: dict[str, str]) -> None:
    meta = node_or_column.get("meta") or {}
    user_meta = {key: value for key, value in meta.items() if not _DQ_META_KEY.fullmatch(key)}
    node_or_column["meta"] = user_meta | {_META_PREFIX + key: note for key, note in notes.items()}


def _write_static_page(site_dir: Path, manifest_json: str) -> None:
    """Inline the manifest and the catalog into index.html, as `dbt docs generate --static` does."""
    page = (site_dir / "index.html").read_text(encoding="utf-8")
    catalog_json = (site_dir / "catalog.json").read_text(encoding="utf-8")
    before, _, after_manifest = page.partition('"MANIFEST.JSON INLINE DATA"')
    between, _, after = after_manifest.partition('"CATALOG.JSON INLINE DATA"')
    # The JSON goes inside a script element, which users' text must not be able to close.
    manifest_json = manifest_json.replace("<", "\\u003c")
    catalog_json = catalog_json.replace("<", "\\u003c")
    static_page = "".join([before, manifest_json, between, catalog_json, after])
    write_atomically(site_dir / _STATIC_PAGE, static_page.encode())


def _withhold_messages(run_results_path: Path) -> None:
    """Replace the database's error messages, which can quote the data, with safe reasons.

    Unlike `dbt docs generate`, `dq docs` leaves the tests' run_results.json in the folder that is served.
    """
    run_results = json.loads(run_results_path.read_bytes())
    has_changed = False
    for result in run_results["results"]:
        message = error_message(result.get("message"))
        if result.get("status") == "error" and (reason := safe_reason(message)) != message:
            result["message"] = reason
            has_changed = True
    if has_changed:
        write_atomically(run_results_path, json.dumps(run_results).encode())
