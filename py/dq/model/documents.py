"""Records of what a project's YAML says about its tables: descriptions, constraints, tests and metrics.

An asset is a model, seed, snapshot or source table, and its id is dbt's unique_id.
"""

from typing import Any

from msgspec import Struct


class Constraint(Struct, frozen=True):
    """A dbt constraint, whether it is declared on the table or on a column."""

    # dbt's name for it, such as "not_null", "unique", "primary_key" or "foreign_key".
    type: str
    columns: tuple[str, ...]
    # The id of the asset that a foreign key points to, if that is one of the project's assets.
    parent: str | None = None
    parent_columns: tuple[str, ...] = ()


class ColumnDocument(Struct, frozen=True):
    """What the YAML says about one column."""

    name: str
    description: str = ""
    data_type: str | None = None
    meta: dict[str, Any] = {}
    tags: tuple[str, ...] = ()
    # True if the column has `policy_tags`, with which BigQuery restricts access to it.
    has_policy_tags: bool = False


class DeclaredTest(Struct, frozen=True):
    """A generic test as the YAML declares it, enabled or not."""

    id: str
    name: str
    # The generic test whose macro runs, as "package.test".
    test: str
    # The id of the asset that the test is declared on, or None if that asset is not enabled.
    asset: str | None
    # The tested column, or all the columns of a composite key.
    columns: tuple[str, ...]
    arguments: dict[str, Any]
    # The id of the asset in the test's `to` argument.
    parent: str | None
    package: str
    file: str
    meta: dict[str, Any]
    where: str | None
    enabled: bool


class Document(Struct, frozen=True):
    """What the YAML says about one model, seed, snapshot or source."""

    # The ref() or source() call that refers to the asset.
    call: str
    package: str
    description: str
    meta: dict[str, Any]
    # The keys are the columns' names in lower case.
    columns: dict[str, ColumnDocument]
    constraints: list[Constraint]
    tests: list[DeclaredTest]
    # The table's name in the warehouse.
    identifier: str = ""
    database: str = ""
    schema: str = ""
    # The name of the source that the table belongs to, or None if it is not a source's table.
    source: str | None = None
    version: str | None = None
    # False only for a version of a model that is not its latest_version.
    is_latest: bool = True
    is_ephemeral: bool = False
    is_private: bool = False
    has_contract: bool = False
    # A source's loaded_at_field.
    loaded_at: str | None = None

    def column(self, name: str) -> ColumnDocument:
        """Return the column's document, which is empty if the YAML does not list the column."""
        return self.columns.get(name.lower()) or ColumnDocument(name)


class Documents(Struct, frozen=True):
    """What the YAML of a project and of its packages says."""

    # The document of each enabled asset, by the asset's id.
    assets: dict[str, Document]
    # Every generic test, including those that are on no enabled asset.
    tests: list[DeclaredTest]


class Metric(Struct, frozen=True):
    """A metric of dbt's semantic layer."""

    name: str
    label: str
    file: str
    # How it is computed, such as "sum(amount) / count(id)".
    formula: str
    # The keys are (asset id, column name in lower case) for each column that the formula may read.
    # A value is True if the metric uses the column without scaling or filtering it.
    columns: dict[tuple[str, str], bool]
