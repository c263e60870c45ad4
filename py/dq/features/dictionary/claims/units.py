"""Units, and which columns need one."""

import re
from typing import Literal

from dq.features.dictionary.claims.text import Said, is_negated, sentences
from dq.features.dictionary.records import Entry
from dq.model import names

Scale = Literal["percent", "fraction", "cents"]

_SCALES: dict[Scale, re.Pattern[str]] = {
    "fraction": re.compile(
        r"(?i)\b(as an? |^|^(the|a) )(fraction|proportion|probability|decimal fraction)\b"
        r"|as a decimal|multiply by 100"
        r"|\b0(\.0+)? ?(to|-|\u2013|and) ?1(\.0+)?(?![\d%]|[.,]\d)|\b0\.\d+ (=|is|means|for) ?\d+(\.\d+)? ?%"
    ),
    "percent": re.compile(r"(?i)\b(per ?cent(age)?|pct)\b(?! points?)|(?<![\d.] )(?<!\d)%"),
    "cents": re.compile(r"(?i)(^|\bin )(\w+ )?(cents|pence|minor units)\b"),
}
_MONEY = (
    "amount amt price cost revenue fee tax balance salary income profit spend paid payment earnings sales"
)
_MEASURES = f"""{_MONEY} total value discount margin weight mass height width length depth distance
    area volume size duration latency elapsed time age speed temperature temp pressure rate"""
_UNITS = """
    usd eur gbp jpy chf cad aud cny inr dollars? euros? pounds? cents? pence yen currency
    percent(age)? pct fraction ratio proportion share probability bps points? score index
    rank count units items
    ms s sec secs (milli|micro)?seconds? mins? minutes? h hrs? hours? days? weeks? months? years?
    mm cm m km (milli|centi|kilo)?met(re|er)s? inch(es)? f(ee|oo)?t miles?
   mg g kg (milli|kilo)?grams? lbs? oz ton(ne)?s?
    ml lit(re|er)s? bytes? [kmgt]i?b degrees? celsius fahrenheit kelvin mph kph kwh? watts? knots?
"""


def is_unit(word: str) -> bool:
    return names.says(word, _UNITS)


def scale(entry: Entry) -> tuple[Said, Scale] | None:
    """The only units that the data can speak against."""
    for group in (
        [Said("unit", entry.get("unit"))],
        [each for each in sentences(entry) if each.field == "description"][:3],
    ):
        for name, pattern in _SCALES.items():
            for said in group:
                found = pattern.search(said.text) or (said.field == "unit" and said.text.lower() == name)
                if found is True or (found and not is_negated(said.text, found.start())):
                    return said, name
    return None


def needs_unit(column: str, has_currency: bool) -> bool:
    """For a number. A column of currencies gives its table's amounts their unit."""
    if names.is_identifier(column) or names.says(
        column, f"{_UNITS} n num number qty quantity lat(itude)? lon(g|gitude)? lng code"
    ):
        return False
    if names.says(column, _MONEY) and has_currency:
        return False
    return names.says(column, _MEASURES)


def states_unit(entry: Entry) -> bool:
    text = f"{entry.get('description')} {entry.get('notes')}"
    is_count = re.search(r"(?i)\b(number of|count of|how many)\b|^number\b|[$€£¥%°]", text)
    # A single letter in prose is no unit, and "sales per day" does not say what sales are in.
    prose = re.sub(
        r"(?i)'s\b|\b[smhg]\b|\b(per|each|every|the|that|this|last|a) (day|week|month|year)\b", "", text
    )
    return bool(entry.get("unit") or is_count or names.says(prose[:2000], _UNITS))
