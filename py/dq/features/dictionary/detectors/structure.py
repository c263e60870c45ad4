"""Columns that only one side has, and their types."""

from dq.features.dictionary.claims.types import claimed_type, difference, read_type
from dq.features.dictionary.detectors.subject import AuditedEntry, AuditedTable, Found
from dq.features.dictionary.records import Entry
from dq.model.errors import nearest


def is_documented(subject: AuditedEntry) -> bool:
    """In YAML, a column may be listed only to carry its tests."""
    return bool(subject.table.context.file or subject.entry.fields or subject.entry.values)


def missing_columns(table: AuditedTable) -> Found:
    places = {each.column.name: each.entry.place for each in table.subjects if each.column}
    documented = {each.column.name for each in table.subjects if each.column and is_documented(each)}
    for column in table.relation.columns:
        if column.name not in documented:
            subject = AuditedEntry(
                table, Entry(places.get(column.name, table.whole.entry.place), column.name), column
            )
            claim = subject.claim("undocumented_column", "nothing")
            yield claim.finding("measured", "major", f"the table has it, as {column.type}")

    others = {each.name.lower(): each.name for each in table.relation.columns if each.name not in places}
    for subject in table.subjects:
        name, claim = subject.entry.column, subject.claim("ghost_column", "the column exists")
        if not name or subject.column:
            continue
        if "." in name and table.find(name.partition(".")[0]):
            yield claim.undecided("it is a field inside a column, and dq does not look there")
            continue
        guess = nearest(name.lower(), others, cutoff=0.6)
        hint = f"; it may now be {others[guess]}" if guess else ""
        yield claim.finding(
            "measured",
            "blocking",
            f"none of the table's {len(table.relation.columns):,} columns has this name{hint}",
        )


def type_(subject: AuditedEntry) -> Found:
    if not subject.column or not (found_type := claimed_type(subject.entry)):
        return
    written, longest = found_type[1], subject.table.profiles[subject.column.name].max_length or 0
    claim = subject.claim("type_mismatch", written, found_type[0])
    claimed, actual = read_type(written), read_type(subject.column.type)
    if subject.column.kind in ("timestamp", "timestamptz"):
        actual = actual._replace(is_zoned=subject.column.kind == "timestamptz")
    if written.lower() == subject.column.type.lower():
        yield claim
    elif not claimed.family or not actual.family:
        yield claim.undecided(f"dq cannot compare that with {subject.column.type}")
    elif found := difference(claimed, actual._replace(family="text") if actual.family == "any" else actual):
        yield claim.finding("measured", "blocking" if found == "kind" else "major", subject.column.type)
    elif claimed.family == "text" and claimed.size and longest > claimed.size[0]:
        yield claim.finding(
            "measured", "major", f"{subject.column.type}, with values of up to {longest:,} characters"
        )
    else:
        yield claim
