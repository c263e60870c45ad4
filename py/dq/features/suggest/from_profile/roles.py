"""Tells what a column is for, mostly from its name.

Each list of phrases holds regular expressions, separated by spaces, that must match whole words of the name.
"""

import re
from itertools import chain

from dq.features.profile.records import ColumnProfile, TableProfile
from dq.model import names
from dq.project.privacy.marks import has_personal_name
from dq.warehouse.tables import DATE_AND_TIME_KINDS, NUMBER_KINDS

# A name may lack its underscores, as PATIENTID and REASONCODE do.
_CODE_PHRASES = "[a-z]{5,}id$ [a-z]*code$ (sku|number|no|num|nr|ref|reference|isbn|ean|upc|zip|phone|ssn)$"
# These words only happen to end in "id", as invalid and prepaid do.
_NOT_CODE_PHRASES = "[a-z]*(valid|paid)$"
_MEASURE_PHRASES = """amount amt price [a-z]*cost total subtotal revenue sales spend fee fare tax tip paid
    payments? expenses? budget salary quantity qty units count cnt ^(n|num|number) volume duration seconds
    minutes hours days distance weight height width length age"""
_SIGNED_PHRASES = """lat(itude)? lon(g|gitude)? lng delta change diff(erence)? balance profit margin net
    offset temp(erature)? growth variance adjustments? gain pnl delay refunds? return until x y z"""
# A row is complete without such a value, even if every row has one today. That goes for last_login, but not
# for last_name, and for a numbered column such as address_2.
_OPTIONAL_PHRASES = """death[a-z]* deceased died end(s|ed)? stop(ped)? to(date)? until expir[a-z]+ deleted
    cancell?ed closed completed finished resolved shipped delivered returned refunded
    approved discharged? terminat[a-z]+ churned archived last_(?!name)[a-z]+ next previous preceding parent
    manager referr[a-z]+ supervis[a-z]+ secondary[a-z]* alt(ernate|ernative)? optional middle maiden suffix
    prefix notes? comments? reason[a-z]* coupon promo[a-z]* discount error [2-9]$"""
_PERSON_NAME_PHRASES = "^name$ ^(first|last|middle|maiden|author|owner)$"


def is_code(column: ColumnProfile) -> bool:
    """Return whether the column identifies something, so that its size and spelling mean nothing."""
    if names.contains_any_phrase(column.name, _NOT_CODE_PHRASES):
        return False
    return is_reference(column) or names.contains_any_phrase(column.name, _CODE_PHRASES)


def is_reference(column: ColumnProfile) -> bool:
    """Return whether the column is named like an id, or holds UUIDs."""
    is_uuid = column.data_class is not None and column.data_class.name == "uuid"
    return is_uuid or names.is_identifier(column.name)


def is_hash(column: ColumnProfile) -> bool:
    """Return whether the values are UUIDs, hashes or other long tokens that only a machine writes."""
    masks = [mask.name for mask in column.formats]
    are_tokens = bool(masks) and all(re.fullmatch("[Aa9-]{20,}", mask) and "9" in mask for mask in masks)
    return are_tokens or names.contains_any_phrase(column.name, "hash md5 sha checksum token uuid guid")


def is_measure(column: ColumnProfile) -> bool:
    """Return whether the column is an amount, a count or a size."""
    return (
        column.kind in NUMBER_KINDS
        and not is_code(column)
        and names.contains_any_phrase(column.name, _MEASURE_PHRASES)
    )


def is_measurement(column: ColumnProfile) -> bool:
    """Return whether the column holds many different fractional numbers, whatever its name."""
    is_fractional = column.kind in NUMBER_KINDS and column.kind != "exact"
    return is_fractional and (column.distinct or 0) >= 50 and not is_code(column)


def may_be_negative(column: ColumnProfile) -> bool:
    return names.contains_any_phrase(column.name, _SIGNED_PHRASES)


def is_optional(column: ColumnProfile) -> bool:
    return names.contains_any_phrase(column.name, _OPTIONAL_PHRASES)


def may_name_people(column: ColumnProfile) -> bool:
    return names.contains_any_phrase(column.name, _PERSON_NAME_PHRASES) or has_personal_name(column.name, "")


def is_event_time(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether the column is the table's first date that every row should have, or else its year."""
    dates = (other for other in table.columns if other.kind in DATE_AND_TIME_KINDS and not is_optional(other))
    years = (other for other in table.columns if other.name.lower() == "year")
    return column is next(chain(dates, years), None)


def is_main_measure(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether the column is the table's total or amount, or else its first measure or measurement."""
    measures = [other for other in table.columns if is_measure(other) and (other.distinct or 0) > 1]
    for phrases in ("^(total|amount)$", "total[a-z]* amount"):
        if totals := [measure for measure in measures if names.contains_any_phrase(measure.name, phrases)]:
            return column is totals[0]
    measurements = (other for other in table.columns if is_measurement(other) and not may_be_negative(other))
    return column is next(chain(measures, () if is_model(table) else measurements), None)


def is_model(table: TableProfile) -> bool:
    return table.asset.startswith("model.")
