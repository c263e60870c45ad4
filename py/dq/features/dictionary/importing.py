"""Carrying what survives of a legacy file into the project's YAML."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from dq.features.dictionary.audit import Audit
from dq.features.dictionary.claims.owners import owners
from dq.features.dictionary.detectors.subject import AuditedEntry
from dq.features.dictionary.detectors.usefulness import weakness
from dq.features.dictionary.reading.from_yaml import entry_of
from dq.features.dictionary.records import JUDGEMENTS, Dictionary, Entry
from dq.project.writer.writer import NoPlace, Writer


class Carried(NamedTuple):
    asset: str
    column: str | None
    field: str
    # Why it was left behind; None if it was not.
    reason: str | None


def descriptions_apart(dictionary: Dictionary) -> Dictionary:
    """A claim that a field repeats is tested as the field's. Here the description must answer for it."""

    def parts(entry: Entry) -> list[Entry]:
        rest = {field: text for field, text in entry.fields.items() if field != "description"}
        alone = Entry(entry.place, entry.column, {"description": entry.get("description")})
        return [alone, replace(entry, fields=rest)] if "description" in entry.fields else [entry]

    entries = {
        key: [part for each in listed for part in parts(each)] for key, listed in dictionary.entries.items()
    }
    return replace(dictionary, entries=entries)


def carry(audit: Audit, writer: Writer) -> list[Carried]:
    """What the YAML says already stays. So does, in the file, whatever a finding speaks against."""
    against = defaultdict(list)
    for each in audit.findings:
        if each.proof != "undecided" and each.kind != "weak_definition":
            against[each.asset, each.place, each.field].append(each.kind)
    found, done = [], set()
    for table in audit.tables:
        for subject in table.subjects:
            asset, column = (
                table.asset.id,
                table.relation.spelling(subject.column.name, table.document) if subject.column else None,
            )
            for field, text in _judgements(subject):
                faults = against[asset, subject.entry.place, field]
                reason = _why_not(subject, field, text) or (
                    f"it has the finding {faults[0]}" if faults else None
                )
                reason = reason or ("an earlier row gives it" if (asset, column, field) in done else None)
                if not reason:
                    done.add((asset, column, field))
                    try:
                        writer.describe(asset, column, field, text)
                    except NoPlace as error:
                        reason = str(error)
                found.append(Carried(asset, column or subject.entry.column, field, reason))
    return found


def _judgements(subject: AuditedEntry) -> Iterator[tuple[str, str]]:
    entry = subject.entry
    fields = entry.fields | {
        "owner": next((name for said, name in owners(entry) if said.field == "owner"), "")
    }
    if subject.is_marked and not fields.get("classification"):
        fields["classification"] = "personal"
    # A column need not repeat its table's owner.
    if entry.column and fields["owner"].lower() in (
        *map(str.lower, subject.table.asset.owners),
        *(each.entry.get("owner").lower() for each in subject.table.about),
    ):
        del fields["owner"]
    return ((field, fields[field]) for field in ("description", *JUDGEMENTS) if fields.get(field))


def _why_not(subject: AuditedEntry, field: str, text: str) -> str | None:
    if subject.entry.column and not subject.column:
        return "the table has no such column"
    table = subject.table
    own = table.document.column(subject.column.name) if subject.column else table.document
    if entry_of("", None, own.meta, description=own.description).get(field) or field in own.meta:
        return "the YAML has its own"
    return weakness(text, subject.entry.column or "", table.asset.name) if field == "description" else None
