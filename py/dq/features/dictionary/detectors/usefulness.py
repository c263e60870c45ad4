"""Entries that are not wrong, but are of no use."""

import re

from dq.features.dictionary.claims.owners import owners
from dq.features.dictionary.claims.units import needs_unit, states_unit
from dq.features.dictionary.detectors.structure import is_documented
from dq.features.dictionary.detectors.subject import AuditedEntry, AuditedTable, Found
from dq.model import names
from dq.model.words import shorten
from dq.warehouse.tables import NUMBERS

MOST_ONE_BY_ONE = 20

_PLACEHOLDER = re.compile(
    r"(?i)\W*((tb[adc]|to ?do|fixme|wip|xxx+|lorem ipsum|placeholder|to be (defined|determined|done"
    r"|added|confirmed|documented))\b.*"
    r"|n/?a|none|null|unknown|pending|test|(no |add |insert |column |field )?(description|definition)"
    r"( (goes )?here| available)?"
    r"|self[- ]?(explanatory|evident)|(see|same as|as) (above|below|name)|ditto|ask \w+|coming soon|)\W*",
    re.S,
)
_FILLER = {
    "the",
    "a",
    "an",
    "of",
    "for",
    "this",
    "that",
    "is",
    "s",
    "column",
    "field",
    "value",
    "table",
    "contain",
    "hold",
    "store",
    "it",
}
_SHORT = {
    "id": "identifier",
    "num": "number",
    "no": "number",
    "nr": "number",
    "amt": "amount",
    "qty": "quantity",
    "dt": "date",
    "ts": "timestamp",
    "desc": "description",
    "cd": "code",
    "cnt": "count",
    "cust": "customer",
}


def weakness(description: str, column: str, table: str) -> str | None:
    def meaning(text: str) -> set[str]:
        return {_SHORT.get(word, names.singular(word)) for word in names.words(text[:500])} - _FILLER - {""}

    if _PLACEHOLDER.fullmatch(description[:500]):
        return "a placeholder" if description else "no definition"
    return "it only repeats the name" if meaning(description) <= meaning(column) | meaning(table) else None


def weak_definition(subject: AuditedEntry) -> Found:
    description = subject.entry.get("description")
    if (
        subject.column
        and is_documented(subject)
        and (why := weakness(description, subject.column.name, subject.table.asset.name))
    ):
        text = (
            "nothing"
            if not description
            else "next to nothing"
            if subject.is_withheld
            else shorten(description, 160)
        )
        yield subject.claim("weak_definition", text).finding("screen", "minor", why)


def has_owner(subject: AuditedEntry) -> bool:
    return any(owners(each.entry) for each in (subject, *subject.table.about))


def missing_owner(table: AuditedTable) -> Found:
    documented = [each for each in table.subjects if each.column and is_documented(each)]
    lacking = [each for each in documented if not has_owner(each)]
    claim = table.whole.claim("missing_owner", "nothing")
    if len(lacking) == len(documented) and not has_owner(table.whole):
        yield claim.finding("screen", "minor", "it names no owner for the table, nor for any column")
    elif len(lacking) > max(MOST_ONE_BY_ONE, len(documented) / 2):
        yield claim.finding(
            "screen", "minor", f"it names no owner for the table, nor for {len(lacking):,} columns"
        )
    else:
        why = "it names no owner for the column, nor for its table"
        yield from (claim._replace(subject=each).finding("screen", "minor", why) for each in lacking)


def missing_unit(subject: AuditedEntry) -> Found:
    column = subject.column
    if (
        column
        and column.kind in NUMBERS
        and is_documented(subject)
        and not states_unit(subject.entry)
        and needs_unit(column.name, subject.table.has_currency)
    ):
        yield subject.claim("missing_unit", "nothing").finding(
            "screen", "minor", "its name is that of a measure, and no unit is given"
        )
