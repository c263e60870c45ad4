"""Which header holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from dq.model import names
from dq.model.errors import DqError

_THING = "(column|col|field|attribute|variable|var|(data)?element|property|feature)"
# Each is matched against a header's letters, in lower case. Earlier fields and patterns choose first.
_PATTERNS = {
    "table": [
        "(cdm|db|dbt|target|physical)?(table|model|dataset|entity|relation|view|object)(name)?",
        "file(name)?",
    ],
    "column": [
        f"(cdm|db|target|physical|technical|database)?{_THING}s?(name|header)?",
        "headers?(name)?|(physical|technical)name",
        "name|item",
    ],
    "label": [f"(business|display|friendly|logical|readable)(name|term)|{_THING}?label|title|term", "name"],
    "description": [
        f"({_THING}|table|business|short|long)?(description|definition|desc|descr|meaning|explanation)s?",
        "userguidance|details?|doc(s|umentation)|purpose|content|about|whatitmeans",
        "comments?|notes?|remarks?",
    ],
    "type": [
        "(cdm|sql|db|column|field|physical|storage)?datatype",
        f"({_THING}|sql|db|storage|value|d)?type",
    ],
    "nullable": [
        "(is|allows?|accepts?|canbe|maybe)?(null(s|able|ability)?|optional|blank|empty)(allowed|ok)?"
    ],
    "required": ["(is)?(required|mandatory|notnull|nonnull(able)?)|mode"],
    "primary": ["(is)?(primary(key)?|pk)"],
    "unique": ["(is)?unique(key|ness)?"],
    "key": ["(is)?keys?(type)?|pkfk"],
    "references": [
        "(fk|foreign(key)?|referenced?|parent)table(name)?|references?|refersto|joinsto|relatedtable"
    ],
    "foreign": ["(is)?(foreignkey|fk)"],
    "referenced": ["(fk|foreign(key)?|referenced?|parent)(field|column)(name)?"],
    "values": [
        "(allowed|allowable|possible|valid|accepted|acceptable|permitted|permissible|expected|enum)values?(range)?",
        "values?(list|set|domain|range)?|enum(eration)?|codes|codelist|coding|categories|options|choices|levels",
    ],
    "range": ["(valid|allowed|value|expected)?range|bounds|limits"],
    "min": ["min(imum)?(value)?"],
    "max": ["max(imum)?(value)?"],
    "unit": ["(measurement)?units?(ofmeasure(ment)?)?|uom|currency"],
    "owner": ["(data|business|table)?(owners?|steward)|ownedby", "team|maintainer"],
    "grain": ["(table)?(grain|granularity)"],
    "timezone": ["timezone|tz"],
    "classification": ["(data|security)?(classification|sensitivity)(level)?|privacy|confidentiality"],
    "personal": ["(is|contains)?(pii|personal(data)?|sensitive)"],
    "gotcha": ["gotchas?|caveats?|warnings?|pitfalls?|knownissues"],
    # Several headers can hold notes. They are read as prose.
    "notes": ["comments?|notes?|remarks?|constraints?|(business|validation)?rules?|validation|userguidance"],
}
FIELDS = tuple(_PATTERNS)
_ANY = re.compile("|".join(each for patterns in _PATTERNS.values() for each in patterns))

# The field of each cell that has one, by its place in the row.
Layout = dict[int, str]


@lru_cache(maxsize=10_000)
def _letters(header: str) -> str:
    # "Nullable (Y/N)" is "Nullable".
    return "".join(names.words(re.sub(r"\(.*\)", "", header[:100]) or header[:100]))


def read_mapping(pairs: Sequence[str]) -> dict[str, str]:
    """From --map, the field of each header."""
    mapping = {}
    for pair in pairs:
        field, _, header = (each.strip() for each in pair.partition("="))
        if field.lower() not in (*FIELDS, "ignore") or not header:
            raise DqError(f"--map is '{pair}'. Give FIELD=HEADER, with one of: {', '.join(FIELDS)}, ignore.")
        mapping[header.lower()] = field.lower()
    return mapping


def layout_of(cells: Sequence[str], mapping: Mapping[str, str]) -> Layout | None:
    """None if the row is no header."""
    layout = {place: mapping[cell.lower()] for place, cell in enumerate(cells) if cell.lower() in mapping}
    known = [(place, word) for place, word in enumerate(map(_letters, cells)) if _ANY.fullmatch(word)]
    for field, patterns in _PATTERNS.items():
        for pattern in patterns if known else ():
            for place, word in known:
                is_free = place not in layout and (field == "notes" or field not in layout.values())
                if is_free and re.fullmatch(pattern, word):
                    layout[place] = field
    layout = {place: field for place, field in layout.items() if field != "ignore"}
    fields = set(layout.values())
    return layout if len(fields) > 1 and ("column" in fields or {"table", "description"} <= fields) else None


def field_of(label: str) -> str | None:
    """For a line such as "Owner: finance" above a table."""
    word = _letters(label)
    if word in ("primarykey", "primarykeys", "pk", "key", "uniquekey"):
        return "primary"
    known = (
        "table",
        "description",
        "owner",
        "grain",
        "timezone",
        "classification",
        "personal",
        "gotcha",
        "notes",
    )
    return next((field for field in known if re.fullmatch(_PATTERNS[field][0], word)), None)
