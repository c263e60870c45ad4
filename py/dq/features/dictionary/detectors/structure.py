"""Detectors that compare the dictionary's columns and types with those of the table.

A detector yields a Claim that it found true, or a Finding. See audited.py.
"""

from dq.features.dictionary.claims.types import parse_type, type_claim, type_difference
from dq.features.dictionary.detectors.audited import NOTHING_CLAIMED, AuditedEntry, AuditedTable, Detections
from dq.features.dictionary.records import Entry
from dq.model.errors import closest_match


def detect_undocumented_columns(table: AuditedTable) -> Detections:
    places = {audited.column_name: audited.entry.place for audited in table.entries if audited.column}
    documented = {audited.column_name for audited in table.entries if audited.documents_column}
    for column in table.relation.columns:
        if column.name not in documented:
            # A finding needs an entry, so make one that points to where the column should be described.
            empty_entry = Entry(places.get(column.name, table.main_entry.entry.place), column.name)
            claim = AuditedEntry(table, empty_entry, column).claim("undocumented_column", NOTHING_CLAIMED)
            yield claim.finding("measured", "major", f"the table has it, as {column.type}")


def detect_ghost_columns(table: AuditedTable) -> Detections:
    """Report the entries whose column is not in the table, and suggest what it was renamed to."""
    columns = table.relation.columns
    names_with_entry = {audited.column.name for audited in table.entries if audited.column}
    names_without_entry = {
        column.name.lower(): column.name for column in columns if column.name not in names_with_entry
    }
    for audited in table.entries:
        name = audited.entry.column
        if not name or audited.column:
            continue
        claim = audited.claim("ghost_column", "the column exists")
        if "." in name and table.find_column(name.partition(".")[0]):
            yield claim.undecided("it is a field inside a column, and dq does not look there")
            continue
        similar_name = closest_match(name.lower(), names_without_entry, cutoff=0.6)
        hint = f"; it may now be {names_without_entry[similar_name]}" if similar_name else ""
        measured = f"none of the table's {len(columns):,} columns has this name{hint}"
        yield claim.finding("measured", "blocking", measured)


def detect_type_mismatch(audited: AuditedEntry) -> Detections:
    column = audited.column
    if not column or not (stated := type_claim(audited.entry)):
        return
    claim = audited.claim("type_mismatch", stated.type_name, stated.excerpt)
    claimed, actual = parse_type(stated.type_name), parse_type(column.type)
    if column.kind in ("timestamp", "timestamptz"):
        actual = actual._replace(has_time_zone=column.kind == "timestamptz")
    if actual.family == "any":
        # parse_type gives an enum the family "any", but in a warehouse it holds text.
        actual = actual._replace(family="text")
    max_length = audited.table.column_profiles[column.name].max_length or 0

    if stated.type_name.lower() == column.type.lower():
        yield claim
    elif not claimed.family or not actual.family:
        yield claim.undecided(f"dq cannot compare that with {column.type}")
    elif difference := type_difference(claimed, actual):
        yield claim.finding("measured", "blocking" if difference == "kind" else "major", column.type)
    elif claimed.family == "text" and claimed.size and max_length > claimed.size[0]:
        measured = f"{column.type}, with values of up to {max_length:,} characters"
        yield claim.finding("measured", "major", measured)
    else:
        yield claim
