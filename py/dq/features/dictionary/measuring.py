"""Measures the keys and the sets of values that the generated dictionary shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import combinations, islice

from dq.features.dictionary.detectors.audited import AuditedEntry, AuditedTable
from dq.features.dictionary.detectors.keys import claimed_grains, claimed_primary_keys
from dq.features.profile.records import ColumnProfile
from dq.model import names
from dq.project.writer.spelling import dbt_arguments
from dq.warehouse.tables import DATE_AND_TIME_KINDS, NUMBER_KINDS, Question, Warehouse

MAX_VALUE_SET_SIZE = 20
MAX_GUESSED_PAIRS = 10

# The names of a key's columns.
KeyColumns = tuple[str, ...]


def find_keys(warehouse: Warehouse, tables: Sequence[AuditedTable]) -> dict[str, list[KeyColumns]]:
    """Return, by asset id, the sets of columns that are unique and never null.

    Composite keys are tried only for a table in which no single column is a key.
    """
    keys: dict[str, list[KeyColumns]] = defaultdict(list)

    def keep_true_keys(candidates: Sequence[tuple[AuditedTable, KeyColumns]]) -> None:
        questions = [
            Question(table.relation, "uniqueness", dbt_arguments({"columns": list(key)}))
            for table, key in candidates
        ]
        outcomes = warehouse.ask("Looking for keys", questions)
        for (table, key), outcome in zip(candidates, outcomes, strict=True):
            # The check skips rows with a null, so a key is never null only if every row was scanned.
            if outcome.result == "passed" and outcome.rows_scanned == table.profile.rows:
                keys[table.asset.id].append(key)

    # In a table of one row, every column is unique.
    tables = [table for table in tables if (table.profile.rows or 0) > 1]
    keep_true_keys([(table, key) for table in tables for key in _single_column_candidates(table)])
    keyless_tables = [table for table in tables if not keys[table.asset.id]]
    keep_true_keys([(table, key) for table in keyless_tables for key in _composite_candidates(table)])
    return keys


def _possible_key_parts(table: AuditedTable) -> list[ColumnProfile]:
    """Return the profiles of the columns that have values, are never null and are not floats."""
    return [
        column
        for column in table.profile.columns
        if not column.nulls and column.distinct and column.kind not in ("real", "double")
    ]


def _looks_like_key_part(column: ColumnProfile) -> bool:
    return (
        names.is_identifier(column.name)
        or column.kind == "date"
        or names.contains_any_phrase(column.name, "code sku number line no")
    )


def _single_column_candidates(table: AuditedTable) -> list[KeyColumns]:
    """Return the columns without duplicates that look like a key or hold text ("parsed" covers UUIDs)."""
    return [
        (column.name,)
        for column in _possible_key_parts(table)
        # `values` is the number of values that are not null.
        if column.distinct == column.values
        and (_looks_like_key_part(column) or column.kind in ("text", "parsed"))
    ]


def _composite_candidates(table: AuditedTable) -> list[KeyColumns]:
    """Return the composite keys that the YAML states, and then some pairs of likely columns."""

    def existing_columns(column_names: Iterable[str]) -> KeyColumns:
        return tuple(column.name for name in column_names if (column := table.find_column(name)))

    candidates = [key.column_names for key in (*claimed_grains(table), *claimed_primary_keys(table))]
    candidates += (
        existing_columns(constraint.columns)
        for constraint in table.document.constraints
        if constraint.type == "primary_key"
    )
    likely_names = [
        column.name
        for column in _possible_key_parts(table)
        if _looks_like_key_part(column) or column.kind in DATE_AND_TIME_KINDS
    ]
    candidates += islice(combinations(likely_names, 2), MAX_GUESSED_PAIRS)
    return [key for key in dict.fromkeys(candidates) if len(key) > 1]


def find_value_sets(
    warehouse: Warehouse, column_entries: Iterable[AuditedEntry]
) -> dict[tuple[str, str], list[str]]:
    """Return all the values of each column that has only a few, by asset id and column name.

    If the profile saw only a sample of the table, the set is kept only if it covers every row.
    """
    value_sets = {}
    questions = {}
    for audited in column_entries:
        profile = audited.profile
        if not profile or audited.is_personal or not _has_few_values(profile):
            continue
        column_key = (audited.table.asset.id, profile.name)
        values = [frequent.value for frequent in profile.frequent]
        values.sort(key=_number_order if profile.kind in NUMBER_KINDS else None)
        value_sets[column_key] = values
        if audited.table.profile.sample_rows:
            questions[column_key] = audited.question("possible_values", values=values)
    outcomes = warehouse.ask("Checking values", list(questions.values()))
    for column_key, outcome in zip(questions, outcomes, strict=True):
        if outcome.result != "passed":
            del value_sets[column_key]
    return value_sets


def _number_order(text: str) -> Decimal:
    number = Decimal(text)
    return Decimal("Infinity") if number.is_nan() else number


def _has_few_values(column: ColumnProfile) -> bool:
    """Return whether the profile lists all the column's values, and on average each occurs twice or more."""
    return (
        column.lists_all_values
        and 0 < len(column.frequent) <= min(MAX_VALUE_SET_SIZE, column.values // 2)
        and column.kind not in DATE_AND_TIME_KINDS
    )
