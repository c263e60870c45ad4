"""Gathers the lists of values that a column may hold, and measures what is stored outside them."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct

from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable
from dq.features.dictionary.detectors.contracts import tests_of_every_row
from dq.features.dictionary.detectors.values import MAX_LISTED_VALUES, is_plain_list
from dq.features.dictionary.records import Finding
from dq.features.dictionary.reliability import ColumnKey
from dq.model.records import VERDICTS
from dq.project.glossary import terms_of
from dq.sentences import terms
from dq.warehouse.tables import NUMBER_KINDS, Warehouse


class AllowedValues(Struct):
    """One list of allowed values. The names of the fields are keys of the JSON output."""

    # Where the list is written, such as "the description" or "the test accepted_values".
    sources: list[str]
    # None for a personal column.
    values: list[str] | None
    # How many rows hold any other value, or None if that could not be measured.
    rows_outside: int | None = None
    # Those of the other values that may be shown.
    values_outside: list[str] = []


class _WrittenList(NamedTuple):
    source: str
    values: list[str]


def find_allowed_values(
    warehouse: Warehouse, column_entries: Sequence[AuditedEntry], findings: Sequence[Finding]
) -> dict[ColumnKey, list[AllowedValues]]:
    """Return each column's lists. Sources that allow the same values share one."""
    # The data may have shown that a sentence does not list its column's values after all.
    doubted_sentences = {
        (finding.place, finding.sentence)
        for finding in findings
        if (finding.kind, finding.proof) == ("value_set_mismatch", "undecided")
    }
    own_classes = warehouse.macros.call("own_classes")
    tables = {audited.table.asset.id: audited.table for audited in column_entries}
    stated_lists = {asset_id: _stated_lists(table, doubted_sentences) for asset_id, table in tables.items()}

    lists_by_column: dict[ColumnKey, list[AllowedValues]] = {}
    to_measure, questions = [], []
    for audited in column_entries:
        assert audited.column
        asset_id, column_name = audited.table.asset.id, audited.column.name
        lists_by_values: dict[frozenset[object], AllowedValues] = {}
        for source, values in (
            *stated_lists[asset_id].get(column_name, ()),
            *_declared_lists(audited, own_classes),
        ):
            value_set = frozenset(_comparable(audited, value) for value in values)
            if value_set not in lists_by_values:
                allowed = AllowedValues([], None if audited.is_personal else values)
                lists_by_values[value_set] = allowed
                if len(values) <= MAX_LISTED_VALUES:
                    to_measure.append((audited, value_set, allowed))
                    questions.append(audited.question("possible_values", values=values))
            if source not in lists_by_values[value_set].sources:
                lists_by_values[value_set].sources.append(source)
        lists_by_column[asset_id, column_name] = list(lists_by_values.values())

    outcomes = warehouse.ask("Comparing with the allowed values", questions)
    for (audited, value_set, allowed), outcome in zip(to_measure, outcomes, strict=True):
        if outcome.result in VERDICTS:
            allowed.rows_outside = outcome.failed_rows
        if allowed.rows_outside:
            allowed.values_outside = _shown_values_outside(audited, value_set)
    return lists_by_column


def _stated_lists(
    table: AuditedTable, doubted_sentences: set[tuple[str, str | None]]
) -> dict[str, list[_WrittenList]]:
    """Return the complete lists in the table's descriptions and meta, by the column whose values they are."""
    lists: dict[str, list[_WrittenList]] = {}
    for audited in table.entries:
        for field, statement in audited.claims.stated:
            is_doubted = (audited.entry.place, statement.excerpt) in doubted_sentences
            if is_plain_list(statement) and not statement.is_open and not is_doubted:
                source = "the description" if field == "description" else "meta"
                written = _WrittenList(source, list(statement.arguments["values"]))
                lists.setdefault(statement.columns[0], []).append(written)
    return lists


def _declared_lists(audited: AuditedEntry, own_classes: Mapping[str, Any]) -> Iterator[_WrittenList]:
    """Yield the lists in the column's tests and terms, and in the project's classes that they name."""
    table, column = audited.table, audited.column
    assert column
    checks = [
        (f"the test {test.test.removeprefix('dbt.')}", check, test.arguments)
        for check in ("possible_values", "data_class")
        for test in tests_of_every_row(table, column, check)
    ]
    for term_name in terms_of(table.document.column(column.name)):
        if term := table.context.workspace.glossary.get(term_name.lower()):
            checks += ((f"the term {term.name}", *constraint) for constraint in term.constraints.items())

    for source, check, arguments in checks:
        if check == "data_class":
            class_name = str(arguments.get("class")).strip().lower()
            source, arguments = f"the class {class_name}", own_classes.get(class_name, {})
        if check not in ("possible_values", "data_class") or not isinstance(arguments, dict):
            continue
        listed = arguments.get("values") or arguments.get("value_set")
        if not isinstance(listed, list) or "{{" in str(listed):
            continue
        values = [str(value) for value in listed if value is not None]
        # Without quotes, the list holds SQL, of which only numbers and booleans are plainly values.
        is_sql = arguments.get("quote", arguments.get("quote_values")) is False and any(
            not terms.NUMBER.fullmatch(value) and value.lower() not in ("true", "false") for value in values
        )
        if values and not is_sql:
            yield _WrittenList(source, list(dict.fromkeys(values)))


def _comparable(audited: AuditedEntry, value: str) -> object:
    """Return the value in a form in which 1 equals 1.0 in a column of numbers, and True equals true."""
    assert audited.column
    if audited.column.kind in NUMBER_KINDS and terms.NUMBER.fullmatch(value):
        return Decimal(value)
    return terms.parse_flag(value) if audited.column.kind == "boolean" else value


def _shown_values_outside(audited: AuditedEntry, value_set: frozenset[object]) -> list[str]:
    """Return the unlisted values among those of the profile, which holds only what may be shown."""
    profile = audited.profile
    assert profile
    # A date has too many spellings to be compared as text.
    if audited.is_personal or profile.kind not in ("text", "other", "boolean", *NUMBER_KINDS):
        return []
    stored_values = (frequent.value for frequent in profile.frequent)
    return [value for value in stored_values if _comparable(audited, value) not in value_set]
