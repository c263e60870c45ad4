"""Proposes checks for the claims in the project's descriptions. Only one that is true today is kept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from dq import sentences
from dq.features.profile.records import TableProfile
from dq.features.statements import dimension_of, tables_for_reading, where_of, yaml_arguments
from dq.features.suggest.records import Candidate, Priority
from dq.model import words
from dq.model.documents import Document
from dq.project.workspace import Workspace
from dq.warehouse.tables import Warehouse


class DescribedColumn(NamedTuple):
    asset_id: str
    name: str
    description: str
    reading: sentences.Reading


class Descriptions(NamedTuple):
    """What the descriptions of some tables come to."""

    candidates: list[Candidate]
    columns: list[DescribedColumn]


def read_descriptions(
    workspace: Workspace, warehouse: Warehouse, profiles: Sequence[TableProfile]
) -> Descriptions:
    documents = workspace.documents.assets
    described = [profile for profile in profiles if _has_description(documents[profile.asset])]
    descriptions = Descriptions([], [])
    for asset_id, table in tables_for_reading(workspace, warehouse, described).items():
        document = documents[asset_id]
        statements = list(sentences.read(document.description, table).statements)
        for column in table.columns:
            if description := document.column(column.name).description:
                reading = sentences.read(description, table, column)
                descriptions.columns.append(DescribedColumn(asset_id, column.name, description, reading))
                statements += reading.statements
        descriptions.candidates.extend(
            _candidate_for(statement, asset_id, table, warehouse)
            for statement in _certain_statements(statements, table)
        )
    return descriptions


def stated_values(reading: sentences.Reading) -> Iterator[tuple[list[Any], str]]:
    """Yield each whole list of values that a description gives, with the evidence for it."""
    for statement in reading.statements:
        if statement.check == "possible_values" and not (_is_partial(statement) or statement.where):
            yield statement.arguments["values"], _evidence_for(statement)


def _has_description(document: Document) -> bool:
    return bool(document.description) or any(column.description for column in document.columns.values())


def _is_partial(statement: sentences.Statement) -> bool:
    return statement.is_limited or bool(statement.obstacle) or statement.is_open


def _evidence_for(statement: sentences.Statement) -> str:
    excerpt = words.shorten(" ".join(statement.excerpt.split()), 100)
    return f'the description says "{excerpt}"'


def _certain_statements(
    statements: Sequence[sentences.Statement], table: sentences.Table
) -> Iterator[sentences.Statement]:
    """Yield what the descriptions of a table and its columns claim beyond doubt."""
    key_columns = {name for statement in statements if statement.is_primary_key for name in statement.columns}
    boolean_names = {column.name for column in table.columns if column.kind == "boolean"}
    for statement in statements:
        # Several columns that are each called the primary key are unique only together.
        is_part_of_key = (
            statement.check == "uniqueness"
            and statement.is_primary_key
            and set(statement.columns) < key_columns
        )
        cannot_fail = statement.check == "possible_values" and boolean_names.issuperset(statement.columns)
        is_useful = statement.topic != "unit" and not is_part_of_key and not cannot_fail
        if statement.certainty == "certain" and not _is_partial(statement) and is_useful:
            yield statement


def _candidate_for(
    statement: sentences.Statement, asset_id: str, table: sentences.Table, warehouse: Warehouse
) -> Candidate:
    arguments = yaml_arguments(statement, table, warehouse)
    columns, other_columns = statement.columns, tuple[str, ...]()
    if statement.check == "expression":
        names_read = replace(statement, where=None).columns_read(table)
        named = [column.name for column in table.columns if column.name in names_read]
        columns = (*columns, *named)[:1]
        other_columns = tuple(name for name in named if name not in columns)
    elif len(columns) > 1:
        arguments["columns"] = list(columns)
    elif statement.check == "completeness":
        arguments["failure"] = 0
    is_key = statement.check == "uniqueness" and (statement.topic == "grain" or statement.is_primary_key)
    return Candidate(
        asset_id,
        columns,
        statement.check,
        arguments,
        origin="description",
        evidence=_evidence_for(statement),
        priority=Priority.ESSENTIAL if is_key else Priority.HIGH,
        is_key=is_key,
        can_stop_build=is_key,
        max_bad_share=0,
        other_columns=other_columns,
        parent_id=statement.parent.id if statement.parent else None,
        where=where_of(statement, warehouse),
        expression_dimension=dimension_of(statement),
    )
