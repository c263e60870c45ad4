"""Proposes checks for the claims in the project's descriptions. Only one that is true today is kept."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from dq import sentences
from dq.features.profile.records import TableProfile
from dq.features.statements import tables_for_reading, where_of
from dq.features.suggest.records import Candidate, Priority
from dq.model import words
from dq.model.documents import Document
from dq.model.records import Dimension
from dq.project.sql_dialects import dialect_name
from dq.project.workspace import Workspace
from dq.warehouse.tables import Warehouse

# The dimension of an expression about one of these topics. For any other it is validity.
_DIMENSIONS_BY_TOPIC: dict[str, Dimension] = {
    "formula": "consistency",
    "order": "consistency",
    "nullability": "completeness",
}


def description_candidates(
    workspace: Workspace, warehouse: Warehouse, profiles: Sequence[TableProfile]
) -> Iterator[Candidate]:
    documents = workspace.documents.assets
    described = [profile for profile in profiles if _has_description(documents[profile.asset])]
    for asset_id, table in tables_for_reading(workspace, warehouse, described).items():
        for statement in _certain_statements(documents[asset_id], table):
            candidate = _candidate_for(statement, asset_id, table, warehouse)
            # A formula in which a column is made from itself cannot fail.
            if statement.topic != "formula" or candidate.other_columns:
                yield candidate


def _has_description(document: Document) -> bool:
    return bool(document.description) or any(column.description for column in document.columns.values())


def _certain_statements(document: Document, table: sentences.Table) -> Iterator[sentences.Statement]:
    """Yield what the descriptions of a table and its columns claim beyond doubt."""
    statements = sentences.read(document.description, table).statements
    for column in table.columns:
        statements += sentences.read(document.column(column.name).description, table, column).statements
    key_columns = {name for statement in statements if statement.is_primary_key for name in statement.columns}
    boolean_names = {column.name for column in table.columns if column.kind == "boolean"}
    for statement in statements:
        is_doubtful = statement.is_limited or statement.obstacle or statement.is_open
        # Several columns that are each called the primary key are unique only together.
        is_part_of_key = (
            statement.check == "uniqueness"
            and statement.is_primary_key
            and set(statement.columns) < key_columns
        )
        cannot_fail = statement.check == "possible_values" and boolean_names.issuperset(statement.columns)
        is_useful = statement.topic != "unit" and not is_part_of_key and not cannot_fail
        if statement.certainty == "certain" and not is_doubtful and is_useful:
            yield statement


def _candidate_for(
    statement: sentences.Statement, asset_id: str, table: sentences.Table, warehouse: Warehouse
) -> Candidate:
    arguments = statement.check_arguments(dialect_name(warehouse.adapter))
    columns, other_columns = statement.columns, tuple[str, ...]()
    if statement.check == "expression":
        named = [
            column.name
            for column in table.columns
            if re.search(rf"(?<!\w){re.escape(column.name)}(?!\w)", statement.arguments["expression"])
        ]
        columns = (*columns, *named)[:1]
        other_columns = tuple(name for name in named if name not in columns)
    elif len(columns) > 1:
        arguments["columns"] = list(columns)
    elif statement.check == "completeness":
        arguments["failure"] = 0
    elif any(column.name in columns and column.kind == "number" for column in table.columns):
        arguments = {name: _as_numbers(value) for name, value in arguments.items()}
    elif statement.check == "possible_values":
        stored_values = next(column.values for column in table.columns if column.name in columns)
        # A value that no row has yet will be written like the others, whatever the case of the sentence.
        if stored_values and all(value.isupper() for value in stored_values):
            arguments["values"] = [value.upper() for value in arguments["values"]]
    excerpt = words.shorten(" ".join(statement.excerpt.split()), 100)
    return Candidate(
        asset_id,
        columns,
        statement.check,
        arguments,
        origin="description",
        evidence=f'the description says "{excerpt}"',
        priority=Priority.HIGH,
        max_bad_share=0,
        other_columns=other_columns,
        parent_id=statement.parent.id if statement.parent else None,
        where=where_of(statement, warehouse),
        expression_dimension=_DIMENSIONS_BY_TOPIC.get(statement.topic, "validity"),
    )


def _as_numbers(value: Any) -> Any:
    """Turn '5' into 5, so that the YAML needs no quotes. A text that would lose a digit stays as it is."""
    if isinstance(value, list):
        return list(map(_as_numbers, value))
    for number_type in (int, float):
        with suppress(TypeError, ValueError):
            if str(number_type(value)) == value:
                return number_type(value)
    return value
