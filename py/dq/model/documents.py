"""Plain records of what a project's YAML says about its tables."""

from typing import Any

from msgspec import Struct


class Constraint(Struct, frozen=True):
    # dbt's word: "not_null", "unique", "primary_key", "foreign_key" and others.
    type: str
    columns: tuple[str, ...]
    # The id of the asset that a foreign key points to, if it is one of the project's.
    parent: str | None = None
    parent_columns: tuple[str, ...] = ()


class ColumnDocument(Struct, frozen=True):
    name: str
    description: str = ""
    data_type: str | None = None
    meta: dict[str, Any] = {}
    tags: tuple[str, ...] = ()
    has_policy: bool = False


class DeclaredTest(Struct, frozen=True):
    """A generic test, enabled or not."""

    id: str
    name: str
    # "package.test"
    test: str
    asset: str | None
    # Of a composite key too.
    columns: tuple[str, ...]
    arguments: dict[str, Any]
    # The asset in its `to`.
    parent: str | None
    package: str
    file: str
    meta: dict[str, Any]
    where: str | None
    enabled: bool


class Document(Struct, frozen=True):
    # Its ref() or source().
    call: str
    package: str
    description: str
    meta: dict[str, Any]
    # By their names in lower case.
    columns: dict[str, ColumnDocument]
    constraints: list[Constraint]
    tests: list[DeclaredTest]
    # The table's name in the warehouse.
    identifier: str = ""
    database: str = ""
    schema: str = ""
    source: str | None = None
    version: str | None = None
    is_latest: bool = True
    is_ephemeral: bool = False
    is_private: bool = False
    has_contract: bool = False
    loaded_at: str | None = None

    def column(self, name: str) -> ColumnDocument:
        return self.columns.get(name.lower()) or ColumnDocument(name)


class Documents(Struct, frozen=True):
    # By id, of every package.
    assets: dict[str, Document]
    # Those on no enabled asset too.
    tests: list[DeclaredTest]


class Metric(Struct, frozen=True):
    name: str
    label: str
    file: str
    formula: str
    # By asset and column in lower case: whether it takes the column as it is, neither scaled nor filtered.
    columns: dict[tuple[str, str], bool]
