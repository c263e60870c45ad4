"""Decides which columns need a unit, and whether an entry gives one.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re

from dq.features.dictionary.claims.text import all_prose
from dq.features.dictionary.records import Entry
from dq.model import names

_COUNT_OR_UNIT_SYMBOL = re.compile(r"(?i)\b(number of|count of|how many)\b|^number\b|[$€£¥%°]")
# A single letter in prose is not a unit, and "sales per day" does not say what sales are measured in.
_UNIT_LOOKALIKE = re.compile(
    r"(?i)'s\b|\b[smhg]\b|\b(per|each|every|the|that|this|last|a) (day|week|month|year)\b"
)

# These are word lists for names.contains_any_phrase: regular expressions with spaces between them.
_MONEY_WORDS = (
    "amount amt price cost revenue fee tax balance salary income profit spend paid payment earnings sales"
)
_MEASURE_WORDS = f"""{_MONEY_WORDS} total value discount margin weight mass height width length depth distance
    area volume size duration latency elapsed time age speed temperature temp pressure rate"""
# A column with one of these words in its name needs no unit.
_SELF_EXPLAINING_WORDS = f"{names.UNIT_WORDS} n num number qty quantity lat(itude)? lon(g|gitude)? lng code"


def needs_unit(column_name: str, table_has_currency: bool) -> bool:
    """Return whether a numeric column is named like a measure, and its name does not give the unit.

    A currency column gives the unit of all the amounts of money in its table.
    """
    if names.is_identifier(column_name) or names.contains_any_phrase(column_name, _SELF_EXPLAINING_WORDS):
        return False
    if table_has_currency and names.contains_any_phrase(column_name, _MONEY_WORDS):
        return False
    return names.contains_any_phrase(column_name, _MEASURE_WORDS)


def states_unit(entry: Entry) -> bool:
    """Return whether the entry gives a unit, or says that the column is a count."""
    prose = all_prose(entry)
    if entry.get("unit") or _COUNT_OR_UNIT_SYMBOL.search(prose):
        return True
    return names.contains_any_phrase(_UNIT_LOOKALIKE.sub("", prose)[:2000], names.UNIT_WORDS)
