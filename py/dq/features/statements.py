"""Describes a project's tables for the reader of sentences, and turns its statements into questions."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from dq import sentences
from dq.features.profile.records import TableProfile
from dq.model.errors import DqError
from dq.model.records import Asset, Dimension
from dq.project.asset_finder import AssetFinder
from dq.project.sql_dialects import dialect_name
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.scoring.graph import walk
from dq.sentences.records import TermKind, in_dialect
from dq.warehouse.tables import NUMBER_KINDS, Column, Question, Relation, Warehouse

# A text column with more values than this is not a category, and its values are not fetched.
MAX_CATEGORY_SIZE = 40

_DIMENSIONS_BY_TOPIC: dict[str, Dimension] = {
    "formula": "consistency",
    "order": "consistency",
    "nullability": "completeness",
}
_KINDS: dict[str, TermKind] = {
    **dict.fromkeys(NUMBER_KINDS, "number"),
    "text": "text",
    "other": "text",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "timestamptz": "timestamp",
}


def tables_for_reading(
    workspace: Workspace, warehouse: Warehouse, profiles: Sequence[TableProfile]
) -> dict[str, sentences.Table]:
    """Return each profiled table as the reader of sentences needs it, by asset id.

    The tables hold the values of their categories, whatever the privacy rules say, so they must not be shown.
    """
    relations = warehouse.relations([profile.asset for profile in profiles])
    readable = [
        (profile, relation)
        for profile in profiles
        if not profile.error and isinstance(relation := relations[profile.asset], Relation)
    ]
    fetched = warehouse.executor.map(
        "Reading categories", lambda pair: _categories(warehouse, *pair), readable
    )
    finder = AssetFinder(workspace)
    tables = {}
    for (profile, relation), categories in zip(readable, fetched, strict=True):
        # Without its categories the reader understands fewer sentences, and reports those.
        values = {} if isinstance(categories, DqError) else categories
        asset = workspace.run.assets[profile.asset]
        columns = tuple(
            column_for_reading(column, values.get(column.name, ())) for column in relation.columns
        )
        find_parent = partial(_find_parent, workspace, warehouse, finder, asset)
        tables[asset.id] = sentences.Table(asset.name, columns, find_parent)
    return tables


def column_for_reading(column: Column, values: Sequence[str] = ()) -> sentences.Column:
    scale = re.search(r", ?(\d+)\)", column.type)
    is_integer = column.kind == "exact" and "int" in column.type.lower()
    decimals = int(scale[1]) if scale else 0 if is_integer else None
    return sentences.Column(column.name, _KINDS.get(column.kind, "other"), decimals, tuple(values))


def _categories(warehouse: Warehouse, profile: TableProfile, relation: Relation) -> dict[str, list[str]]:
    """Return all the values of each text column that has only a few."""
    few_names = {column.name for column in profile.columns if 0 < (column.distinct or 0) <= MAX_CATEGORY_SIZE}
    columns = [
        column
        for column in relation.columns
        if _KINDS.get(column.kind) == "text" and column.name in few_names
    ]
    if not columns:
        return {}
    # The profile may have seen only a sample, so a column can still have too many values.
    queries = (
        f"select {index} as place, item from (select distinct {warehouse.column_as_text(column)} as item "
        f"from {relation.source} where {column.sql} is not null "
        f"limit {MAX_CATEGORY_SIZE + 1}) dq_values_{index}"
        for index, column in enumerate(columns)
    )
    categories: dict[str, list[str]] = {column.name: [] for column in columns}
    for index, value in warehouse.query(" union all ".join(queries)).rows:
        categories[columns[int(index)].name].append(value)
    return {name: sorted(values) for name, values in categories.items() if len(values) <= MAX_CATEGORY_SIZE}


def _find_parent(
    workspace: Workspace, warehouse: Warehouse, finder: AssetFinder, child: Asset, name: str
) -> sentences.Parent | None:
    candidates = finder.find_all(name, loosely=True)
    if not candidates:
        return None
    documents = workspace.documents.assets
    upstream_ids = walk({child.id}, workspace.run.graph.parents, depth=None) if len(candidates) > 1 else {}

    def closeness(asset: Asset) -> tuple[bool, bool]:
        """Of several assets with one name, prefer one of the same source, and then one upstream."""
        return documents[asset.id].source == documents[child.id].source, asset.id in upstream_ids

    # Exact matches come first, and a qualified name is meant exactly.
    parent = candidates[0] if "." in name else max(candidates, key=closeness)
    relation = warehouse.relations([parent.id])[parent.id]
    column_names = (
        tuple(column.name for column in relation.columns) if isinstance(relation, Relation) else None
    )
    return sentences.Parent(parent.id, parent.name, parent.label, documents[parent.id].call, column_names)


def where_of(statement: sentences.Statement, warehouse: Warehouse) -> str | None:
    """Return the statement's condition in the warehouse's SQL."""
    return statement.where and in_dialect(statement.where, dialect_name(warehouse.adapter))


def question_of(statement: sentences.Statement, relation: Relation, warehouse: Warehouse) -> Question:
    """Return a request to run the statement's check on the rows that it is about, with no bad row allowed."""
    relation = relation.narrowed(where_of(statement, warehouse))
    arguments = statement.check_arguments(dialect_name(warehouse.adapter))
    if len(statement.columns) > 1:
        arguments["columns"] = list(statement.columns)
    elif statement.columns:
        arguments["column_name"] = statement.columns[0]
    return Question(relation, statement.check, dbt_arguments(arguments | {"failure": 0}))


def dimension_of(statement: sentences.Statement) -> Dimension:
    """Return the dimension for a statement's expression, which has none of its own."""
    return _DIMENSIONS_BY_TOPIC.get(statement.topic, "validity")


def yaml_arguments(
    statement: sentences.Statement, table: sentences.Table, warehouse: Warehouse
) -> dict[str, Any]:
    """Return the check's arguments, with numbers as numbers, so that they need no quotes."""
    arguments = statement.check_arguments(dialect_name(warehouse.adapter))
    is_on_numbers = any(
        column.name in statement.columns and column.kind == "number" for column in table.columns
    )
    return {name: _as_numbers(value) if is_on_numbers else value for name, value in arguments.items()}


def _as_numbers(value: Any) -> Any:
    """Turn '5' into 5. A text that would lose a digit stays as it is."""
    if isinstance(value, list):
        return list(map(_as_numbers, value))
    for number_type in (int, float):
        with suppress(TypeError, ValueError):
            if str(number_type(value)) == value:
                return number_type(value)
    return value
