"""Detectors for entries that are not wrong, but lack a real definition, an owner or a unit.

Their findings have the proof "screen", which means that a person must confirm them. See audited.py.
"""

import re

from dq.features.dictionary.claims.owners import owner_claims
from dq.features.dictionary.claims.units import needs_unit, states_unit
from dq.features.dictionary.detectors.audited import NOTHING_CLAIMED, AuditedEntry, AuditedTable, Detections
from dq.model import names
from dq.model.words import shorten
from dq.warehouse.tables import NUMBER_KINDS

# If more columns than this lack an owner, and they are most of the table, they make one finding.
MAX_SEPARATE_OWNER_FINDINGS = 20

# "TBD", "n/a", "description goes here", "see above", or no words at all.
_PLACEHOLDER = re.compile(
    r"(?i)\W*((tb[adc]|to ?do|fixme|wip|xxx+|lorem ipsum|placeholder|to be (defined|determined|done"
    r"|added|confirmed|documented))\b.*"
    r"|n/?a|none|null|unknown|pending|test|(no |add |insert |column |field )?(description|definition)"
    r"( (goes )?here| available)?"
    r"|self[- ]?(explanatory|evident)|(see|same as|as) (above|below|name)|ditto|ask \w+|coming soon|)\W*",
    re.S,
)
_FILLER_WORDS = {
    *("the", "a", "an", "of", "for", "this", "that", "is", "s", "it"),
    *("column", "field", "value", "table", "contain", "hold", "store"),
}
_ABBREVIATIONS = {
    "id": "identifier",
    "num": "number",
    "no": "number",
    "nr": "number",
    "amt": "amount",
    "qty": "quantity",
    "dt": "date",
    "ts": "timestamp",
    "desc": "description",
    "cd": "code",
    "cnt": "count",
    "cust": "customer",
}


def weak_definition_reason(description: str, column_name: str, table_name: str) -> str | None:
    """Return why the description tells a reader nothing, or None if it is a real definition."""
    if _PLACEHOLDER.fullmatch(description[:500]):
        return "a placeholder" if description else "no definition"
    if _meaningful_words(description) <= _meaningful_words(column_name) | _meaningful_words(table_name):
        return "it only repeats the name"
    return None


def _meaningful_words(text: str) -> set[str]:
    words = {_ABBREVIATIONS.get(word, names.singular(word)) for word in names.split_words(text[:500])}
    return words - _FILLER_WORDS - {""}


def defines_column(audited: AuditedEntry) -> bool:
    """Return whether the entry gives a real definition of a column that exists."""
    description, column = audited.entry.get("description"), audited.column
    return column is not None and not weak_definition_reason(
        description, column.name, audited.table.asset.name
    )


def detect_weak_definition(audited: AuditedEntry) -> Detections:
    if not audited.column or not audited.documents_column:
        return
    description = audited.entry.get("description")
    reason = weak_definition_reason(description, audited.column.name, audited.table.asset.name)
    if not reason:
        return
    if not description:
        claim_text = NOTHING_CLAIMED
    elif audited.is_personal:
        # The description of a personal column is never quoted.
        claim_text = "next to nothing"
    else:
        claim_text = shorten(description, 160)
    yield audited.claim("weak_definition", claim_text).finding("screen", "minor", reason)


def has_owner(audited: AuditedEntry) -> bool:
    """Return whether the entry, or any entry for its whole table, names an owner."""
    return any(owner_claims(candidate.entry) for candidate in (audited, *audited.table.table_entries))


def detect_missing_owner(table: AuditedTable) -> Detections:
    documented = [audited for audited in table.entries if audited.documents_column]
    ownerless = [audited for audited in documented if not has_owner(audited)]
    table_claim = table.main_entry.claim("missing_owner", NOTHING_CLAIMED)
    if len(ownerless) == len(documented) and not has_owner(table.main_entry):
        yield table_claim.finding("screen", "minor", "it names no owner for the table, nor for any column")
    elif len(ownerless) > max(MAX_SEPARATE_OWNER_FINDINGS, len(documented) / 2):
        measured = f"it names no owner for the table, nor for {len(ownerless):,} columns"
        yield table_claim.finding("screen", "minor", measured)
    else:
        for audited in ownerless:
            claim = audited.claim("missing_owner", NOTHING_CLAIMED)
            yield claim.finding("screen", "minor", "it names no owner for the column, nor for its table")


def detect_missing_unit(audited: AuditedEntry) -> Detections:
    column = audited.column
    if not column or column.kind not in NUMBER_KINDS or not audited.documents_column:
        return
    if not states_unit(audited.entry) and needs_unit(column.name, audited.table.has_currency_column):
        claim = audited.claim("missing_unit", NOTHING_CLAIMED)
        yield claim.finding("screen", "minor", "its name is that of a measure, and no unit is given")
