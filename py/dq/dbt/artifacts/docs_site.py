"""Writing notes, such as scores and issues, into the manifest.json of dbt's docs site, replacing older ones.

They cannot go into index.html, which `dbt docs serve` replaces with its own. The site shows the meta of
tables and columns, but only the description of a test, and its lists show only a table's description.

The notes must not make `state:modified` select a node. That selector compares `config.meta`, which is left
alone. Under `persist_docs` it also compares a table's description, or its columns' names and descriptions.
"""

import json
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from dq.config.atomic import write_atomically
from dq.dbt.artifacts.nodes import ASSET_KINDS, DQ_PACKAGE, NOTES_HEADING, unquoted, without_notes
from dq.dbt.artifacts.shapes import NO_CHECK_TAG
from dq.model.errors import DqError
from dq.model.messages import error_message, safe_reason

# The site shows the docs block named __NAME__ at the address overview/NAME.
TABLES_PAGE = "dq_tables"
_FRONT_PAGE = "overview"

_META_PREFIX = "dq "
_DQ_META_KEY = re.compile(_META_PREFIX + "(score|warning|checked|open issues|dimensions)")
_STATIC_PAGE = "static_index.html"
# Readers see none of these marks, by which a later run tells the notes from the user's text. The first is a
# rule and then a link's definition. The others are invisible characters, as lists show a description raw.
_END_OF_FRONT_PAGE_NOTES = "\n\n---\n\n[end of dq's notes]: #\n\n"
_END_OF_SUMMARY = "\u2063\n\n"
_START_OF_DETAILS = "\n\n\u2064"


class TableNotes(Struct, frozen=True):
    """What dbt's docs site says of one table's quality. None of it has markup."""

    # The few entries that lead the table's meta, such as its score.
    headline: dict[str, str]
    # The sentence that goes before its description, where the site's lists show it.
    summary: str
    # The paragraphs that go after its description.
    details: list[str]
    # A short list of its issues, for the headline of a table whose description must stay as it is.
    issue_names: str = ""
    has_check: bool = True


class DocsSiteNotes(Struct, frozen=True):
    """What `dq docs` adds to dbt's docs site."""

    # The Markdown that goes above the project's overview, and that of the page of all tables.
    front_page: str
    tables_page: str
    # The notes of each asset, by its id, and those of any table of a package that is not an asset.
    assets: dict[str, TableNotes]
    package_table: TableNotes
    # The entries to add to a column's meta, by the asset's id and then the column's name in lower case.
    columns: dict[str, dict[str, dict[str, str]]]
    # The Markdown to add to a test's description, by the test's id.
    tests: dict[str, str]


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
        if node_id in notes.tests:
            _annotate_test(node, notes.tests[node_id])
        elif node_id in notes.assets:
            _annotate_table(node, notes.assets[node_id])
            _annotate_columns(node, notes.columns[node_id])
        elif node["resource_type"] in ASSET_KINDS and node["package_name"] != DQ_PACKAGE:
            _annotate_table(node, notes.package_table)
    manifest["docs"] = _annotated_docs_blocks(manifest.get("docs") or {}, notes)

    _withhold_messages(site_dir / "run_results.json")
    manifest_json = json.dumps(manifest)
    write_atomically(site_dir / "manifest.json", manifest_json.encode())
    if static:
        _write_static_page(site_dir, manifest_json)


def _annotated_docs_blocks(blocks: dict[str, Any], notes: DocsSiteNotes) -> dict[str, Any]:
    """Return the manifest's docs blocks with the page of all tables, and the notes above each overview."""
    blocks = (
        _page_block("dbt", _FRONT_PAGE, "") | blocks | _page_block(DQ_PACKAGE, TABLES_PAGE, notes.tables_page)
    )
    # dbt, the project and any package may each have an overview, of which the site picks one.
    for block in blocks.values():
        if block["name"] == f"__{_FRONT_PAGE}__":
            overview = block["block_contents"].split(_END_OF_FRONT_PAGE_NOTES, 1)[-1]
            block["block_contents"] = notes.front_page + _END_OF_FRONT_PAGE_NOTES + overview
    return blocks


def _page_block(package: str, page: str, markdown: str) -> dict[str, dict[str, str]]:
    """Return the docs block of a page, under its id."""
    block_id = f"doc.{package}.__{page}__"
    block = {
        "name": f"__{page}__",
        "resource_type": "doc",
        "package_name": package,
        "path": f"{page}.md",
        "original_file_path": f"docs/{page}.md",
        "unique_id": block_id,
        "block_contents": markdown,
    }
    return {block_id: block}


def _annotate_test(node: dict[str, Any], note: str) -> None:
    user_text = without_notes(node.get("description") or "")
    node["description"] = "\n\n".join(filter(None, [user_text, NOTES_HEADING + note]))


def _annotate_table(node: dict[str, Any], notes: TableNotes) -> None:
    headline = dict(notes.headline)
    if not _persists_docs(node, "relation"):
        description = node.get("description") or ""
        user_text = description.split(_END_OF_SUMMARY, 1)[-1].partition(_START_OF_DETAILS)[0]
        # The site says this itself only of an empty description.
        user_text = user_text or f"This {node['resource_type']} is not currently documented."
        details = "\n\n".join(notes.details)
        node["description"] = notes.summary + _END_OF_SUMMARY + user_text + _START_OF_DETAILS + details
    elif notes.issue_names:
        headline["open issues"] += f": {notes.issue_names}"
    _replace_dq_meta(node, headline)
    # A search result shows only a part of the description, but every tag. `state:modified` ignores tags.
    user_tags = [tag for tag in node.get("tags") or [] if tag != NO_CHECK_TAG]
    node["tags"] = user_tags if notes.has_check else [*user_tags, NO_CHECK_TAG]


def _annotate_columns(node: dict[str, Any], notes_by_column: dict[str, dict[str, str]]) -> None:
    columns = node["columns"] = node.get("columns") or {}
    documented_names = {unquoted(name).lower(): name for name in columns}
    for name, column_notes in notes_by_column.items():
        if name in documented_names:
            _replace_dq_meta(columns[documented_names[name]], column_notes)
        elif not _persists_docs(node, "columns"):
            columns[name] = {"name": name, "description": "", "tags": []}
            _replace_dq_meta(columns[name], column_notes)


def _persists_docs(node: dict[str, Any], part: str) -> bool:
    return bool(((node.get("config") or {}).get("persist_docs") or {}).get(part))


def _replace_dq_meta(node_or_column: dict[str, Any], notes: dict[str, str]) -> None:
    meta = node_or_column.get("meta") or {}
    user_meta = {key: value for key, value in meta.items() if not _DQ_META_KEY.fullmatch(key)}
    # The notes come first, because the site shows meta on one line, and cuts off its end.
    node_or_column["meta"] = {_META_PREFIX + key: note for key, note in notes.items()} | user_meta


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
