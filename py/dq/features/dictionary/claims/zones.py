"""Time zones as facts: two names are the same zone if their clocks agree in January and in July."""

import re
from datetime import datetime
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from dq.features.dictionary.claims.text import Said, is_negated, sentences
from dq.features.dictionary.records import Entry

# People write EST for New York's time all year.
_COMMON = {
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
_ZONE = re.compile(
    r"(?:^(?=[-+])|\b)(?:(?:^|(?:UTC|GMT) ?)(?P<hours>[-+]\d\d?):?(?P<minutes>[0-5]\d)?"
    r"|(?P<name>[A-Za-z]+(?:/[A-Za-z_]+){1,2})|"
    + "|".join(f"(?P<z{index}>{each})" for index, each in enumerate(_COMMON.values()))
    + (
        r"|(?P<utc>utc)|(?P<city>(?:[A-Z][a-z]+ )?[A-Z][a-z]+) (?:local )?time"
        r"|(?P<local>(?i:local ?time(?: ?zone)?)))\b"
    )
)


class Zone(NamedTuple):
    said: Said
    name: str
    # Seconds ahead of UTC in January and in July. None for "local time".
    offsets: tuple[float, ...] | None


@cache
def _known() -> dict[str, str]:
    zones = sorted(each for each in available_timezones() if "/" in each)
    return {each.rpartition("/")[2].replace("_", " ").lower(): each for each in zones} | {
        each.lower(): each for each in zones
    }


def _named(said: Said, name: str) -> Zone:
    days = (datetime(2025, month, 15, tzinfo=ZoneInfo(name)).utcoffset() for month in (1, 7))
    return Zone(said, name.removeprefix("Etc/"), tuple(each.total_seconds() if each else 0 for each in days))


def zone_in(said: Said) -> Zone | None:
    """That in which the values are: not the one that they were converted from."""
    if said.field == "timezone" and said.text.lower() in _known():
        return _named(said, _known()[said.text.lower()])
    text = said.text
    if said.field == "timezone":
        text = text.upper() if len(text) <= 4 else text.removesuffix(" time") + " time"
    found = []
    for each in _ZONE.finditer(text):
        if is_negated(text, each.start()) or re.search(
            r"(?i)\b(from|than|originally|convert(s|ed)? it to|convert to)( \w+)? $", text[: each.start()]
        ):
            continue
        if each["hours"]:
            offset = 3600 * int(each["hours"]) + int(each["hours"][0] + (each["minutes"] or "0")) * 60
            found.append(Zone(said, each[0], (offset, offset)))
        elif each["local"]:
            found.append(Zone(said, "local time", None))
        elif written := each["name"] or each["city"]:
            name = _known().get(written.lower()) or (
                each["city"] and _known().get(written.lower().rpartition(" ")[2])
            )
            found += [_named(said, name)] if name else []
        else:
            found.append(
                _named(said, next((name for index, name in enumerate(_COMMON) if each[f"z{index}"]), "UTC"))
            )
    return min(found, key=lambda each: each.offsets is None, default=None)


def zones(entry: Entry) -> list[Zone]:
    """Its field's, and the first of its prose."""
    in_prose = next(filter(None, map(zone_in, sentences(entry, "unit"))), None)
    return list(filter(None, [zone_in(Said("timezone", entry.get("timezone"))), in_prose]))
