"""Reads the unit that an entry gives, and decides which columns need one.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from typing import Literal, NamedTuple

from dq.features.dictionary.claims.text import Excerpt, all_prose, is_negated, sentences, whole_field
from dq.features.dictionary.records import Entry
from dq.model import names

# A scale is a unit that can be tested against the data. For example, a fraction should not be above 1.
Scale = Literal["percent", "fraction", "cents"]

# The first that matches wins, so "a percentage as a fraction" is a fraction.
_WORDING_BY_SCALE: dict[Scale, re.Pattern[str]] = {
    # "as a fraction", "0 to 1", "0.25 means 25%"
    "fraction": re.compile(
        r"(?i)\b(as an? |^|^(the|a) )(fraction|proportion|probability|decimal fraction)\b"
        r"|as a decimal|multiply by 100"
        r"|\b0(\.0+)? ?(to|-|\u2013|and) ?1(\.0+)?(?![\d%]|[.,]\d)|\b0\.\d+ (=|is|means|for) ?\d+(\.\d+)? ?%"
    ),
    # "in %", but neither "with 20% VAT" nor "percentage points"
    "percent": re.compile(r"(?i)\b(per ?cent(age)?|pct)\b(?! points?)|(?<![\d.] )(?<!\d)%"),
    "cents": re.compile(r"(?i)(^|\bin )(\w+ )?(cents|pence|minor units)\b"),
}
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
_UNIT_WORDS = """
    usd eur gbp jpy chf cad aud cny inr dollars? euros? pounds? cents? pence yen currency
    percent(age)? pct fraction ratio proportion share probability bps points? score index
    rank count units items
    ms s sec secs (milli|micro)?seconds? mins? minutes? h hrs? hours? days? weeks? months? years?
    mm cm m km (milli|centi|kilo)?met(re|er)s? inch(es)? f(ee|oo)?t miles?
    mg g kg (milli|kilo)?grams? lbs? oz ton(ne)?s?
    ml lit(re|er)s? bytes? [kmgt]i?b degrees? celsius fahrenheit kelvin mph kph kwh? watts? knots?
"""
# A column with one of these words in its name needs no unit.
_SELF_EXPLAINING_WORDS = f"{_UNIT_WORDS} n num number qty quantity lat(itude)? lon(g|gitude)? lng code"


class ScaleClaim(NamedTuple):
    excerpt: Excerpt
    scale: Scale


def is_unit(word: str) -> bool:
    return names.contains_any_phrase(word, _UNIT_WORDS)


def scale_claim(entry: Entry) -> ScaleClaim | None:
    """Return the scale in the entry's unit field, else in the first three sentences of its description."""
    unit = whole_field(entry, "unit")
    opening = [sentence for sentence in sentences(entry) if sentence.field == "description"][:3]
    for excerpts in ([unit], opening):
        for scale, wording in _WORDING_BY_SCALE.items():
            for excerpt in excerpts:
                match = wording.search(excerpt.text)
                if match and not is_negated(excerpt.text, match.start()):
                    return ScaleClaim(excerpt, scale)
    return None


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
    return names.contains_any_phrase(_UNIT_LOOKALIKE.sub("", prose)[:2000], _UNIT_WORDS)
