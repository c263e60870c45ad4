"""Recognises the headers of a data dictionary's table, such as "Data type" for the field `type`.

A field is one thing that the dictionary can say about a column or a table. See Entry in ../records.py.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from dq.model import names
from dq.model.errors import DqError

_COLUMN_WORD = "(column|col|field|attribute|variable|var|(data)?element|property|feature)"
# These can head the columns' names, but are common names of columns too.
VAGUE_COLUMN_HEADERS = ("name", "item", "parameter", "indicator")
# The patterns for each field's header, in lower case and without spaces or punctuation.
# Earlier fields, and a field's earlier patterns, get the first choice of headers.
_HEADER_PATTERNS = {
    "table": [
        "(cdm|db|dbt|target|physical)?(table|model|dataset|entity|relation|view|object)(name)?",
        "file(name)?",
    ],
    "column": [
        f"(cdm|db|target|physical|technical|database)?{_COLUMN_WORD}s?(name|header)?",
        "head(er|ing)s?(name)?|(physical|technical|api|clean)name|variablefieldname|data(field|item|column)",
        f"{_COLUMN_WORD}(heading|title|code|id)|nameof(the)?{_COLUMN_WORD}",
        "|".join(VAGUE_COLUMN_HEADERS),
    ],
    "label": [
        f"(business|display|friendly|logical|readable)(name|term)|{_COLUMN_WORD}?label|title|term",
        "name",
    ],
    "description": [
        f"({_COLUMN_WORD}|table|business|short|long)?(description|definition|desc|descr|meaning|explanation)s?",
        "userguidance|details?|doc(s|umentation)|purpose|content|about|whatitmeans|question(text)?",
        "comments?|notes?|remarks?",
    ],
    "type": [
        "(cdm|sql|db|column|field|physical|storage)?datatype",
        f"({_COLUMN_WORD}|sql|db|storage|value|d)?type",
    ],
    "nullable": [
        "(is|allows?|accepts?|canbe|maybe)?(null(s|able|ability)?|optional|blank|empty)(allowed|ok)?"
    ],
    "required": ["(is)?(required|mandatory|notnull|nonnull(able)?)|mode"],
    "primary": ["(is)?(primary(key)?|pk)"],
    "unique": ["(is)?unique(key|ness)?"],
    "key": ["(is)?keys?(type)?|pkfk"],
    # A foreign key's table is in `references` and its column in `referenced`. `foreign` may just say yes.
    "references": [
        "(fk|foreign(key)?|referenced?|parent)table(name)?|references?|refersto|joinsto|relatedtable"
    ],
    "foreign": ["(is)?(foreignkey|fk)"],
    "referenced": ["(fk|foreign(key)?|referenced?|parent)(field|column)(name)?"],
    "values": [
        "(allowed|allowable|possible|valid|accepted|acceptable|permitted|permissible|expected|enum)values?(range)?",
        "values?(list|set|domain|range)?|enum(eration)?|codes|codelist|coding|categories|options|choices|levels",
        "valuelabels?",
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
FIELDS = tuple(_HEADER_PATTERNS)
_KNOWN_HEADER = re.compile(
    "|".join(pattern for patterns in _HEADER_PATTERNS.values() for pattern in patterns)
)
_VAGUE_TYPE_HEADER = re.compile(
    f"({_COLUMN_WORD}|data|r)?(class|format|kind|storage)|(r|pandas)d?type|typeof\\w+"
)
_BRACKETED_TEXT = re.compile(r"\(.*\)")

# The fields that a line such as "Owner: finance" can give for a whole table.
_TABLE_FIELDS = (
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
_PRIMARY_KEY_LABELS = ("primarykey", "primarykeys", "pk", "key", "uniquekey")

# The field of each recognised header, by the header's index in its row.
FieldsByIndex = dict[int, str]


@lru_cache(maxsize=10_000)
def _normalize(header: str) -> str:
    """Return the header as the patterns expect it: "Is Nullable (Y/N)" gives "isnullable"."""
    header = header[:100]
    return "".join(names.split_words(_BRACKETED_TEXT.sub("", header) or header))


def parse_header_pairs(pairs: Sequence[str]) -> dict[str, str]:
    """Parse the FIELD=HEADER pairs of --map, and return the field for each lower-case header."""
    mapping = {}
    for pair in pairs:
        field, _, header = map(str.strip, pair.partition("="))
        if field.lower() not in (*FIELDS, "ignore") or not header:
            raise DqError(f"--map is '{pair}'. Give FIELD=HEADER, with one of: {', '.join(FIELDS)}, ignore.")
        mapping[header.lower()] = field.lower()
    return mapping


def read_header_row(
    cells: Sequence[str], mapping: Mapping[str, str], *, is_surely_header: bool = False
) -> FieldsByIndex | None:
    """Return the field that each cell names, or None if the row is not a header.

    A header has `column` and another field, or `table` and `description`. `mapping` comes from --map, and
    overrides the patterns. With `is_surely_header`, a first cell such as "Variable" is enough.
    """
    fields = {index: mapping[cell.lower()] for index, cell in enumerate(cells) if cell.lower() in mapping}
    known_headers = [
        (index, header)
        for index, header in enumerate(map(_normalize, cells))
        if _KNOWN_HEADER.fullmatch(header)
    ]
    if known_headers:
        for field, patterns in _HEADER_PATTERNS.items():
            for pattern in patterns:
                for index, header in known_headers:
                    # A header gets one field, and only `notes` gets several headers.
                    is_free = index not in fields and (field == "notes" or field not in fields.values())
                    if is_free and re.fullmatch(pattern, header):
                        fields[index] = field
    fields = {index: field for index, field in fields.items() if field != "ignore"}
    field_names = set(fields.values())
    if is_surely_header and fields.get(0) == "column" and _normalize(cells[0]) not in VAGUE_COLUMN_HEADERS:
        return fields
    has_two_headers = len(field_names) > 1 and len({cells[index].lower() for index in fields}) > 1
    is_header = has_two_headers and ("column" in field_names or {"table", "description"} <= field_names)
    return fields if is_header else None


def may_head_types(header: str) -> bool:
    """Return whether the header is one that stands for `type` only if there are types under it."""
    return bool(_VAGUE_TYPE_HEADER.fullmatch(_normalize(header)))


def field_for_label(label: str) -> str | None:
    """Return the field that the label of a line such as "Owner: finance" names, if any."""
    normalized = _normalize(label)
    if normalized in _PRIMARY_KEY_LABELS:
        return "primary"
    return next(
        (field for field in _TABLE_FIELDS if re.fullmatch(_HEADER_PATTERNS[field][0], normalized)), None
    )
