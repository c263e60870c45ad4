"""Reads the time zone that a data dictionary's entry gives for a column or a table.

Two names count as the same zone if their clocks agree both in January and in July.
"""

import re
from datetime import datetime
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from dq.features.dictionary.claims.text import Excerpt, is_negated, sentences, whole_field
from dq.features.dictionary.records import Entry

# An abbreviation stands for its region, because people write EST for New York's time all year.
_ALIASES_BY_ZONE = {
    "UTC": "UTC|GMT|Zulu|(?i:coordinated universal time|greenwich mean time)",
    "America/New_York": "E[SD]?T|(?i:(US )?eastern(?! europ)( standard| daylight)? time|US eastern)",
    "America/Chicago": "C[SD]T|(?i:(US )?central(?! europ)( standard| daylight)? time|US central)",
    "America/Denver": "M[SD]T|(?i:mountain( standard| daylight)? time)",
    "America/Los_Angeles": "P[SD]?T|(?i:(US )?pacific( standard| daylight)? time|US pacific)",
    "Europe/London": "BST|(?i:(UK|british( summer)?) (local )?time)",
    "Europe/Berlin": "CES?T|(?i:central european( summer)? time)",
    "Europe/Athens": "EES?T|(?i:eastern european time)",
    "Asia/Kolkata": "IST|(?i:india(n standard)? time)",
    "Asia/Tokyo": "JST",
    "Pacific/Auckland": "NZ[SD]T",
    "Asia/Hong_Kong": "HKT",
    "Asia/Singapore": "SGT",
    "Australia/Sydney": "AE[SD]T",
}
# The group alias0 matches the aliases of the first zone above, and so on.
_ALIAS = "|".join(f"(?P<alias{index}>{aliases})" for index, aliases in enumerate(_ALIASES_BY_ZONE.values()))
# "UTC+2", "+02:00"
_OFFSET = r"(?:^|(?:UTC|GMT) ?)(?P<hours>[-+]\d\d?):?(?P<minutes>[0-5]\d)?"
# "Europe/Paris"
_IANA_NAME = r"(?P<name>[A-Za-z]+(?:/[A-Za-z_]+){1,2})"
# "New York time"
_CITY_TIME = r"(?P<city>(?:[A-Z][a-z]+ )?[A-Z][a-z]+) (?:local )?time"
_LOCAL_TIME = r"(?P<local>(?i:local ?time(?: ?zone)?))"
_ZONE_MENTION = re.compile(
    rf"(?:^(?=[-+])|\b)(?:{_OFFSET}|{_IANA_NAME}|{_ALIAS}|(?P<utc>utc)|{_CITY_TIME}|{_LOCAL_TIME})\b"
)
# "converted from ", "convert it to ": the zone that follows is not the one that the values are stored in.
_BEFORE_OTHER_ZONE = re.compile(r"(?i)\b(from|than|originally|convert(s|ed)? it to|convert to)( \w+)? $")


class ZoneClaim(NamedTuple):
    excerpt: Excerpt
    name: str
    # The seconds ahead of UTC in January and in July, or None for "local time".
    offsets: tuple[float, ...] | None

    @property
    def is_from_timezone_field(self) -> bool:
        return self.excerpt.field == "timezone"


def zone_claims(entry: Entry) -> list[ZoneClaim]:
    """Return the zone in the entry's timezone field, and then the first zone in its prose."""
    in_field = read_zone(whole_field(entry, "timezone"))
    in_prose = next(filter(None, map(read_zone, sentences(entry, "unit"))), None)
    return [claim for claim in (in_field, in_prose) if claim]


def read_zone(excerpt: Excerpt) -> ZoneClaim | None:
    """Return the time zone that the excerpt says the values are in. A named zone beats "local time"."""
    text = excerpt.text
    if excerpt.field == "timezone":
        if iana_name := _iana_names().get(text.lower()):
            return _named_zone(excerpt, iana_name)
        # Spell the field as prose would: "est" as "EST", and "Eastern" as "Eastern time".
        text = text.upper() if len(text) <= 4 else text.removesuffix(" time") + " time"
    claims = []
    for mention in _ZONE_MENTION.finditer(text):
        if is_negated(text, mention.start()) or _BEFORE_OTHER_ZONE.search(text[: mention.start()]):
            continue
        if claim := _mentioned_zone(excerpt, mention):
            claims.append(claim)
    return min(claims, key=lambda claim: claim.offsets is None, default=None)


def _mentioned_zone(excerpt: Excerpt, mention: re.Match[str]) -> ZoneClaim | None:
    """Return the zone for a match of _ZONE_MENTION, or None if no zone has that name or city."""
    if hours := mention["hours"]:
        # The minutes take the sign of the hours.
        sign = hours[0]
        offset = 3600 * int(hours) + 60 * int(sign + (mention["minutes"] or "0"))
        return ZoneClaim(excerpt, mention[0], (offset, offset))
    if mention["local"]:
        return ZoneClaim(excerpt, "local time", None)
    if mention["name"]:
        iana_name = _iana_names().get(mention["name"].lower())
    elif mention["city"]:
        # In "In London time", only the last word is the city.
        city = mention["city"].lower()
        iana_name = _iana_names().get(city) or _iana_names().get(city.rpartition(" ")[2])
    elif mention["utc"]:
        iana_name = "UTC"
    else:
        iana_name = next(zone for index, zone in enumerate(_ALIASES_BY_ZONE) if mention[f"alias{index}"])
    return _named_zone(excerpt, iana_name) if iana_name else None


@cache
def _iana_names() -> dict[str, str]:
    """Map both "america/new_york" and "new york" to "America/New_York", for every zone."""
    zones = sorted(zone for zone in available_timezones() if "/" in zone)
    by_city = {zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in zones}
    return by_city | {zone.lower(): zone for zone in zones}


def _named_zone(excerpt: Excerpt, iana_name: str) -> ZoneClaim:
    offsets = (datetime(2025, month, 15, tzinfo=ZoneInfo(iana_name)).utcoffset() for month in (1, 7))
    seconds = tuple(offset.total_seconds() if offset else 0 for offset in offsets)
    return ZoneClaim(excerpt, iana_name.removeprefix("Etc/"), seconds)
