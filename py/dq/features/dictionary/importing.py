"""Copies the definitions of a legacy file into the project's YAML, unless the audit contradicts them.

A legacy file is a data dictionary kept outside dbt, as CSV, XLSX or Markdown.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from dq.features.dictionary.audit import Audit
from dq.features.dictionary.claims.owners import owner_claims
from dq.features.dictionary.detectors.audited import AuditedEntry
from dq.features.dictionary.detectors.usefulness import weak_definition_reason
from dq.features.dictionary.reading.from_yaml import entry_from_meta
from dq.features.dictionary.records import JUDGEMENT_FIELDS, Dictionary, Entry
from dq.project.writer.writer import UnsafeEditError, Writer


class FieldImport(NamedTuple):
    """What became of one field of one entry. The names of the fields are keys of the JSON output."""

    asset: str
    column: str | None
    field: str
    # Why it was not imported, or None if it was.
    reason: str | None


def separate_descriptions(dictionary: Dictionary) -> Dictionary:
    """Return the dictionary with each description moved to an entry of its own.

    If a description and another field make the same claim, the audit blames only that field. An import
    must know whether the description is false too, so the description is audited separately.
    """

    def split(entry: Entry) -> list[Entry]:
        if "description" not in entry.fields:
            return [entry]
        description_entry = replace(
            entry, fields={"description": entry.get("description")}, values=[], ambiguities={}
        )
        other_fields = {field: text for field, text in entry.fields.items() if field != "description"}
        return [description_entry, replace(entry, fields=other_fields)]

    split_entries = {
        asset_id: [part for entry in entries for part in split(entry)]
        for asset_id, entries in dictionary.entries.items()
    }
    return replace(dictionary, entries=split_entries)


def import_fields(audit: Audit, writer: Writer) -> list[FieldImport]:
    """Queue an edit in the writer for each field that can be imported, and say what became of every field.

    A field is not imported if the YAML already has it, or if a finding contradicts it.
    """
    finding_kinds = defaultdict(list)
    for finding in audit.findings:
        # A weak definition is refused by _reason_to_skip, with a more exact reason.
        if finding.proof != "undecided" and finding.kind != "weak_definition":
            finding_kinds[finding.asset, finding.place, finding.field].append(finding.kind)

    field_imports = []
    # The asset id, column name and field of each edit that the writer has been given.
    attempted = set()
    for audited in chain.from_iterable(table.entries for table in audit.tables):
        table, asset_id = audited.table, audited.table.asset.id
        column_name = table.relation.spelling(audited.column.name, table.document) if audited.column else None
        for field, text in _importable_fields(audited):
            reason = _reason_to_skip(audited, field, text)
            if not reason and (kinds := finding_kinds[asset_id, audited.entry.place, field]):
                reason = f"it has the finding {kinds[0]}"
            if not reason and (asset_id, column_name, field) in attempted:
                reason = "an earlier row gives it"
            if not reason:
                attempted.add((asset_id, column_name, field))
                try:
                    writer.describe(asset_id, column_name, field, text)
                except UnsafeEditError as error:
                    reason = str(error)
            field_imports.append(FieldImport(asset_id, column_name or audited.entry.column, field, reason))
    return field_imports


def _importable_fields(audited: AuditedEntry) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of the entry's description, and of each field that belongs in `meta`."""
    entry, table = audited.entry, audited.table
    # Reading the owner as a claim drops placeholders such as "TBD".
    owner = next((claim.name for claim in owner_claims(entry) if claim.is_from_owner_field), "")
    table_owners = [
        *table.asset.owners,
        *(table_entry.entry.get("owner") for table_entry in table.table_entries),
    ]
    if entry.column and owner.lower() in map(str.lower, table_owners):
        # A column need not repeat its table's owner.
        owner = ""
    fields = entry.fields | {"owner": owner}
    if audited.is_marked_personal and not fields.get("classification"):
        fields["classification"] = "personal"
    for field in ("description", *JUDGEMENT_FIELDS):
        if text := fields.get(field):
            yield field, text


def _reason_to_skip(audited: AuditedEntry, field: str, text: str) -> str | None:
    """Return a reason to skip the field that does not depend on the audit's findings, or None."""
    if audited.entry.column and not audited.column:
        return "the table has no such column"
    table = audited.table
    document = table.document.column(audited.column.name) if audited.column else table.document
    yaml_entry = entry_from_meta("", None, document.meta, description=document.description)
    if yaml_entry.get(field) or field in document.meta:
        return "the YAML has its own"
    if field == "description":
        return weak_definition_reason(text, audited.entry.column or "", table.asset.name)
    return None
