"""Detectors that compare the dictionary's columns and types with those of the table.

A detector yields a Claim that it found true, or a Finding. See audited.py.
"""

import re

from dq.features.dictionary.claims.types import ParsedType, parse_type, type_claim, type_difference
from dq.features.dictionary.detectors.audited import NOTHING_CLAIMED, AuditedEntry, AuditedTable, Detections
from dq.features.dictionary.records import Entry, TypeStyle
from dq.features.profile.records import ColumnProfile
from dq.model import names
from dq.model.errors import closest_match

# pandas calls text "object", and statisticians call a flag "binary".
_FAMILIES_OUTSIDE_WAREHOUSES = {"object": "text", "binary": "any"}
_DATE_AND_TIME_FAMILIES = ("date", "timestamp", "time")
_NUMBER_FAMILIES = ("integer", "decimal", "number")
_DIGIT_CODE_PHRASES = "code zip(code)? postal fips geoid phone"
# R stores a date as a double, and SAS as a Num.
_NUMBERS_THAT_HOLD_DATES = ("double", "numeric", "num")
# A mask is the shape of a value. These are of values such as "$1,200" and "3 May 2024".
_NUMBER_MASK = re.compile(r"[^Aa9]*9[^Aa]*")
_DATE_MASK = re.compile(r".*99.*")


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
        if doubt := audited.entry.name_doubt:
            yield claim.finding("screen", "major", f"{measured}; {doubt}")
        else:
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
    profile = audited.table.column_profiles[column.name]
    max_length = profile.max_length or 0
    style = audited.entry.type_style
    if style != "warehouse" and (family := _FAMILIES_OUTSIDE_WAREHOUSES.get(stated.type_name.lower())):
        claimed = claimed if claimed.family == actual.family else claimed._replace(family=family)

    if stated.type_name.lower() == column.type.lower():
        yield claim
    elif not claimed.family or not actual.family:
        yield claim.undecided(f"dq cannot compare that with {column.type}")
    elif difference := type_difference(claimed, actual):
        if style != "warehouse" and not profile.values:
            # A program that loads a file can only guess the type of an empty column.
            yield claim.undecided(f"the column is {column.type}, but has no values to tell its type by")
        elif style == "warehouse" or not _may_be_same_values(audited.entry, claimed, actual, profile):
            yield claim.finding("measured", "blocking" if difference == "kind" else "major", column.type)
        elif _is_harmless(claimed, actual, style):
            yield claim
        else:
            yield claim.finding("measured", "major", column.type)
    elif claimed.family == "text" and claimed.size and max_length > claimed.size[0]:
        measured = f"{column.type}, with values of up to {max_length:,} characters"
        yield claim.finding("measured", "major", measured)
    else:
        yield claim


def _may_be_same_values(
    entry: Entry, claimed: ParsedType, actual: ParsedType, profile: ColumnProfile
) -> bool:
    """Return whether two programs could have read the same data file as these two types."""
    is_data_file = entry.type_style == "data file"
    type_name = entry.get("type").lower()
    if claimed.family == "text":
        if actual.family in _NUMBER_FAMILIES:
            return is_data_file or names.contains_any_phrase(profile.name, _DIGIT_CODE_PHRASES)
        return actual.family in (*_DATE_AND_TIME_FAMILIES, "boolean")
    if claimed.family == "boolean":
        return (profile.distinct or 0) <= 2
    if actual.family == "text":
        mask = _DATE_MASK if claimed.family in _DATE_AND_TIME_FAMILIES else _NUMBER_MASK
        has_fitting_values = profile.inferred_type or (
            profile.formats and mask.fullmatch(profile.formats[0].name)
        )
        # R stores a factor, which is text with repeated values, as an integer.
        may_be_factor = (
            is_data_file and type_name == "integer" and 2 * (profile.distinct or 0) <= profile.values
        )
        return bool(has_fitting_values or may_be_factor)
    if claimed.family in _DATE_AND_TIME_FAMILIES:
        # A year, or a day written as 20240131, is loaded as a whole number.
        return is_data_file and actual.family == "integer"
    if actual.family in _DATE_AND_TIME_FAMILIES:
        return is_data_file and type_name in _NUMBERS_THAT_HOLD_DATES
    return claimed.family in _NUMBER_FAMILIES and actual.family in ("integer", "boolean")


def _is_harmless(claimed: ParsedType, actual: ParsedType, style: TypeStyle) -> bool:
    """Return whether a difference between two readings of the same values misleads nobody.

    A number that is stored as text does mislead, and so does a code that lost its leading zeros.
    """
    if claimed.family == "decimal" and actual.family == "integer":
        return True
    is_parsed_text = claimed.family == "text" and actual.family not in _NUMBER_FAMILIES
    return style == "data file" and (is_parsed_text or claimed.family == "boolean")
