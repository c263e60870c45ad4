"""Types, as engines, programming languages and people name them."""

import re
from typing import NamedTuple

from dq.features.dictionary.claims.text import Said, is_negated, sentences
from dq.features.dictionary.records import Entry

_FAMILIES = {
    "collection": r"(array|list|map|struct|record|object|dict|row)\b.*|.*\[\d*\]",
    "json": "jsonb?|variant|super",
    "binary": "(var)?binary|bytea|bytes|blob",
    "uuid": "uuid|guid|uniqueidentifier",
    "boolean": "bool(ean)?|bit|logical|true/false",
    "timestamp": r"(timestamp|date[ _/]?time|smalldatetime)(\d*|tz|_\w+| with.*| \w+)",
    "date": "date",
    "time": "time(tz| with.*)?",
    "interval": "interval.*|timedelta.*",
    "integer": (
        r"(unsigned )?u?(tiny|small|medium|big|huge)?(int(eger)?\d*|serial)( unsigned)?|long|short"
        r"|whole number"
    ),
    "decimal": r"(big)?decimal|dec|float\d*|double( precision)?|real|money|currency|floating point",
    "number": "(big)?numeric(al)?|number|num|fixed",
    "text": (
        r"n?(var)?char(acter)?2?( varying)?|bpchar|(tiny|medium|long|free[ -]?|n|ci)?text|str(ing)?|chr"
        r"|clob|alpha(numeric)?"
    ),
    "any": r"enum|categor(y|ical)|factor|code|id(entifier)?|flag|yes/no|y/n|any|nominal|ordinal",
}
_NUMBERS = {"integer", "decimal", "number"}
# These store the same values, or are each other's near relatives.
_ALIKE = [
    {"text", "uuid"},
    {"text", "json"},
    {"json", "collection"},
    {"number", "integer"},
    {"number", "decimal"},
]


class Type(NamedTuple):
    # None if it is not known.
    family: str | None
    size: tuple[int, ...]
    is_zoned: bool | None


def read_type(text: str) -> Type:
    text = re.sub(
        r"\b(not null|null|primary key|unique|default|references)\b.*",
        "",
        text.lower()[:200].replace("`", ""),
    )
    size = re.search(r"\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)", text)
    bare = " ".join(re.sub(r"(?<!^struct)\(.*\)|<.*>|\[ns.*\]", " ", text).split()).strip(" ,")
    family = next((name for name, pattern in _FAMILIES.items() if re.fullmatch(pattern, bare)), None)
    sizes = tuple(int(each) for each in size.groups() if each) if size else ()
    if family in ("decimal", "number") and sizes and not bare.startswith("float"):
        sizes = (*sizes, 0)[:2]
        family = "decimal" if sizes[1] else "number"
    is_zoned = False if re.search("without|ntz", bare) else True if re.search("with |tz", bare) else None
    return Type(family, sizes, is_zoned)


def claimed_type(entry: Entry) -> tuple[Said, str] | None:
    if written := entry.get("type"):
        return Said("type", written), written
    for said in sentences(entry):
        found = re.search(r"(?i)\bstored as (?:an? )?(\w+)(?=\.?$|[,;])", said.text)
        if found and read_type(found[1]).family in (
            "text",
            "integer",
            "decimal",
            "boolean",
            "date",
            "timestamp",
        ):
            return None if is_negated(said.text, found.start()) or "source" in said.text else (said, found[1])
    return None


def difference(claimed: Type, actual: Type) -> str | None:
    """ "kind" if the values are of another kind, "detail" if only the size or the like differs."""
    pair = {claimed.family, actual.family}
    if "any" in pair or (len(pair) == 2 and pair in _ALIKE):
        return None
    if len(pair) == 2:
        return "detail" if pair <= _NUMBERS or pair == {"date", "timestamp"} else "kind"
    has_other_size = (
        claimed.size and actual.size and claimed.size != actual.size and claimed.family != "timestamp"
    )
    return "detail" if has_other_size or {claimed.is_zoned, actual.is_zoned} == {True, False} else None
