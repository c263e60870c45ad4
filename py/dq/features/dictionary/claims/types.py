"""Reads and compares data types, as warehouses, programming languages and people name them."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from dq.features.dictionary.claims.text import Excerpt, is_negated, sentences
from dq.features.dictionary.records import Entry, TypeStyle

# A family is a group of types that hold the same kind of value.
# Each pattern must match the whole of a type's name, in lower case and without its size.
_NAMES_BY_FAMILY = {
    "collection": r"(array|list|map|struct|record|object|dict|row)\b.*|.*\[\d*\]",
    "json": "jsonb?|variant|super",
    "binary": "(var)?binary|bytea|bytes|blob",
    "uuid": "uuid|guid|uniqueidentifier",
    "boolean": "bool(ean)?|bit|logical|lgl|true/false",
    "timestamp": (
        r"(timestamp|date[ _/]?time|smalldatetime)(\d*|tz|_\w+| with.*| \w+)|posix[cl]t.*|dttm"
        r"|date (and|&) time"
    ),
    "date": r"(short |long |calendar |iso |i)?date(32)?|(date|yymmdd|mmddyy|ddmmyy)\d*\.",
    "time": "time(tz| with.*)?|hms",
    "interval": "interval.*|timedelta.*|difftime",
    "integer": (
        r"(unsigned )?u?(tiny|small|medium|big|huge)?(int(eger)?\d*|serial)( unsigned)?|long|short"
        r"|whole number|byte"
    ),
    "decimal": r"(big)?decimal|dec|float\d*|double( precision)?|dbl|real( number)?|money|floating[ -]point",
    # These may hold whole numbers or decimals.
    "number": (
        r"(big)?numeric(al)?|number|num|fixed|currency|percent(age)?|%|rate|ratio|proportion|count"
        r"|continuous|best\d*\."
    ),
    "text": (
        r"n?(var)?char(acter)?2?( varying)?|bpchar|(tiny|medium|long|free[ -]?|n|ci)?text|str(ing)?|chr"
        r"|clob|alpha(numeric)?|str(\d+|l)|(short|long|plain) text|utf8|\$(char)?\d+\."
    ),
    # These say what a column is for, and fit any way of storing it.
    "any": (
        r"enum|categor(y|ical)|(ordered )?factor|fct|code|id(entifier)?|flag|yes/no|y/n|any|nominal|ordinal"
        r"|general|discrete|dichotomous|dummy|indicator|year"
    ),
}
_NUMERIC_FAMILIES = {"integer", "decimal", "number"}
# The two families of a pair store the same values, or nearly so.
_COMPATIBLE_FAMILIES = [
    {"text", "uuid"},
    {"text", "json"},
    {"json", "collection"},
    {"number", "integer"},
    {"number", "decimal"},
]
_FAMILIES_READ_FROM_PROSE = ("text", "integer", "decimal", "boolean", "date", "timestamp")

_TRAILING_CONSTRAINTS = re.compile(r"\b(not null|null|primary key|unique|default|references)\b.*")
# "(20)", "(10, 2)"
_SIZE = re.compile(r"\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)")
# The brackets in varchar(20), array<int> and datetime64[ns].
_PARAMETERS = re.compile(r"(?<!^struct)\(.*\)|<.*>|\[[a-z].*\]")
# The first word of "categorical int" and the like, and the last of "numeric code".
_QUALIFIER = re.compile(
    r"^(categorical|nominal|ordinal|discrete|continuous|positive|nullable|optional),? (?=\w)"
    r"|,? (code|value|nullable|optional|or)$"
)
_WAREHOUSE_TYPE = re.compile(
    r"(?i:\b(n?varchar2?|varying|(tiny|small|big|huge)int|timestamp\w*|precision|jsonb|uuid|serial)\b"
    r"|\b(decimal|numeric|number|char) ?\(\d)|\b(INT|FLOAT)64\b"
)
# The words of R, pandas, SAS, Stata and Excel that warehouses use seldom or never.
_DATA_FILE_TYPE = re.compile(
    r"(?i)character|chr|char|str\d*|object|factor|fct|categor\w+.*|logical|lgl|dbl|num|number|general"
    r"|(int|float)(32|64)|datetime64.*|posix.*|continuous|nominal|ordinal"
)
_WITHOUT_TIME_ZONE = re.compile("without|ntz")
_WITH_TIME_ZONE = re.compile("with |tz")
_STORED_AS = re.compile(r"(?i)\bstored as (?:an? )?(\w+)(?=\.?$|[,;])")


class ParsedType(NamedTuple):
    # None if dq does not know the type.
    family: str | None
    # The length, or the precision and the scale. Empty if the type gives neither.
    size: tuple[int, ...]
    # None if the type's name does not say.
    has_time_zone: bool | None


class TypeClaim(NamedTuple):
    excerpt: Excerpt
    type_name: str


def parse_type(type_name: str) -> ParsedType:
    text = _TRAILING_CONSTRAINTS.sub("", type_name.lower()[:200].replace("`", ""))
    base_name = " ".join(_PARAMETERS.sub(" ", text).split()).strip(" ,")
    base_name = _QUALIFIER.sub("", base_name)
    family = next(
        (family for family, pattern in _NAMES_BY_FAMILY.items() if re.fullmatch(pattern, base_name)), None
    )
    size_match = _SIZE.search(text)
    size = tuple(int(digits) for digits in size_match.groups() if digits) if size_match else ()
    if family in ("decimal", "number") and size and not base_name.startswith("float"):
        # decimal(9) means decimal(9, 0), which holds whole numbers.
        scale = size[1] if len(size) > 1 else 0
        size = (size[0], scale)
        family = "decimal" if scale else "number"
    return ParsedType(family, size, _has_time_zone(base_name))


def _has_time_zone(base_name: str) -> bool | None:
    if _WITHOUT_TIME_ZONE.search(base_name):
        return False
    return True if _WITH_TIME_ZONE.search(base_name) else None


def type_style(type_names: Collection[str]) -> TypeStyle:
    """Return whose words a file's types are. One word that only warehouses use settles it."""
    if any(map(_WAREHOUSE_TYPE.search, type_names)):
        return "warehouse"
    return "data file" if any(map(_DATA_FILE_TYPE.fullmatch, type_names)) else "plain"


def type_claim(entry: Entry) -> TypeClaim | None:
    """Return the type in the entry's field, else the one in a sentence such as "Stored as text"."""
    if type_name := entry.get("type"):
        return TypeClaim(Excerpt("type", type_name), type_name)
    for sentence in sentences(entry):
        match = _STORED_AS.search(sentence.text)
        if match and parse_type(match[1]).family in _FAMILIES_READ_FROM_PROSE:
            # How the source system stores a value says nothing about this column.
            if is_negated(sentence.text, match.start()) or "source" in sentence.text:
                return None
            return TypeClaim(sentence, match[1])
    return None


def type_difference(claimed: ParsedType, actual: ParsedType) -> Literal["kind", "detail"] | None:
    """Return "kind" if the types hold different kinds of values, and None if they agree.

    Return "detail" for a smaller difference: in size or time zone, between two types of number, or
    between a date and a timestamp.
    """
    families = {claimed.family, actual.family}
    if "any" in families or families in _COMPATIBLE_FAMILIES:
        return None
    if claimed.family != actual.family:
        return "detail" if families <= _NUMERIC_FAMILIES or families == {"date", "timestamp"} else "kind"
    sizes_differ = (
        claimed.size and actual.size and claimed.size != actual.size and claimed.family != "timestamp"
    )
    zones_differ = {claimed.has_time_zone, actual.has_time_zone} == {True, False}
    return "detail" if sizes_differ or zones_differ else None
