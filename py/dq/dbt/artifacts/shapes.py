"""The parts of dbt's artifacts that dq reads, from dbt 1.5 to 2.0. The decoder skips the rest.

Nearly every field is optional: versions differ, and dbt 2 leaves out keys that are null.
"""

from typing import Any, Literal

from msgspec import Struct


class Skipped(Struct, gc=False):
    """An object of which only the key is wanted."""


class Metadata(Struct):
    dbt_schema_version: str = ""
    dbt_version: str | None = None
    generated_at: str | None = None
    invocation_id: str | None = None
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None


class Artifact(Struct):
    metadata: Metadata


class Period(Struct, gc=False):
    count: float | None = None
    period: str | None = None


class Freshness(Struct, gc=False):
    warn_after: Period | None = None
    error_after: Period | None = None
    filter: str | None = None


class Config(Struct, frozen=True, gc=False):
    enabled: bool | None = True
    meta: dict[str, Any] | None = None
    tags: list[str] | str | None = None
    group: str | None = None
    warn_if: str | None = None
    error_if: str | None = None
    where: Any = None
    limit: Any = None
    severity: Any = None
    fail_calc: Any = None
    schema: Any = None
    materialized: Any = None


class DependsOn(Struct, frozen=True, gc=False):
    # A macro that dbt did not find is null.
    macros: list[str | None] | None = None
    nodes: list[str] | None = None


class TestMetadata(Struct, gc=False):
    name: str = ""
    namespace: str | None = None
    kwargs: dict[str, Any] | None = None


class Checksum(Struct, frozen=True, gc=False):
    checksum: str | None = None


class Node(Struct, gc=False):
    """A model, seed, snapshot, source, test, exposure or part of the semantic layer."""

    name: str = ""
    resource_type: str = ""
    package_name: str = ""
    fqn: tuple[str, ...] = ()
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    relation_name: str | None = None
    original_file_path: str = ""
    patch_path: str | None = None
    description: str | None = None
    raw_code: str | None = None
    config: Config = Config()
    checksum: Checksum | None = None
    meta: dict[str, Any] | None = None
    tags: list[str] | None = None
    group: str | None = None
    depends_on: DependsOn = DependsOn()
    columns: dict[str, Skipped] | None = None
    version: str | int | float | None = None
    source_name: str | None = None
    unrendered_database: str | None = None
    unrendered_schema: str | None = None
    source_meta: dict[str, Any] | None = None
    freshness: Freshness | None = None
    loaded_at_field: str | None = None
    loaded_at_query: str | None = None
    test_metadata: TestMetadata | None = None
    column_name: Any = None
    attached_node: str | None = None

    def all_meta(self) -> dict[str, Any]:
        if self.source_meta or (self.meta and self.meta != self.config.meta):
            return (self.source_meta or {}) | (self.meta or {}) | (self.config.meta or {})
        return self.config.meta or {}

    def all_tags(self) -> list[str]:
        configured = self.config.tags or []
        return (self.tags or []) + ([configured] if isinstance(configured, str) else configured)

    def location(self) -> str:
        return f"{self.database}.{self.schema or ''}" if self.database else self.schema or ""

    def file(self) -> str:
        return self.original_file_path.replace("\\", "/")


class Switch(Struct, frozen=True, gc=False):
    enabled: bool | None = True


class UnitTest(Struct, gc=False):
    name: str = ""
    config: Switch = Switch()


class Group(Struct):
    name: str = ""
    owner: Any = None


class Manifest(Artifact):
    nodes: dict[str, Node]
    sources: dict[str, Node] | None = None
    exposures: dict[str, Node] | None = None
    metrics: dict[str, Node] | None = None
    semantic_models: dict[str, Node] | None = None
    saved_queries: dict[str, Node] | None = None
    functions: dict[str, Node] | None = None
    unit_tests: dict[str, UnitTest] | None = None
    groups: dict[str, Group] | None = None
    macros: dict[str, Skipped] | None = None


class ManifestConstraint(Struct):
    type: str = ""
    columns: list[str] | None = None
    expression: str | None = None
    to: str | None = None
    to_columns: list[str] | None = None


class ManifestColumn(Struct):
    name: str = ""
    description: str | None = None
    data_type: str | None = None
    constraints: list[ManifestConstraint] | None = None
    meta: dict[str, Any] | None = None
    tags: list[str] | None = None
    config: Config | None = None
    policy_tags: Any = None


class Contract(Struct):
    enforced: bool | None = None


class Materialization(Struct):
    materialized: str | None = None


class Details(Struct):
    """What `Node` skips, as scoring has no use for it."""

    columns: dict[str, ManifestColumn] | None = None
    constraints: list[ManifestConstraint] | None = None
    contract: Contract | None = None
    config: Materialization | None = None
    access: str | None = None
    latest_version: str | int | float | None = None
    alias: str | None = None
    identifier: str | None = None


class ManifestDetails(Artifact):
    nodes: dict[str, Details]
    sources: dict[str, Details] | None = None
    disabled: dict[str, list[Node]] | None = None


class SemanticLayer(Artifact):
    semantic_models: dict[str, dict[str, Any]] | None = None
    metrics: dict[str, dict[str, Any]] | None = None


class NodeResult(Struct, gc=False):
    unique_id: str = ""
    status: str | None = None
    message: Any = None
    failures: Any = None
    compiled_code: str | None = None


class Arguments(Struct):
    which: str | None = None
    command: Any = None
    invocation_command: str | None = None
    empty: bool | None = None
    sample: Any = None
    target: Any = None
    profile: Any = None
    vars: Any = None
    defer: Any = None
    state: Any = None
    defer_state: Any = None
    favor_state: Any = None
    project_dir: Any = None
    profiles_dir: Any = None
    log_path: Any = None
    target_path: Any = None


class RunResults(Artifact):
    results: list[NodeResult]
    args: Arguments | None = None


class FreshnessResult(Struct, gc=False):
    unique_id: str = ""
    status: str | None = None
    error: Any = None
    max_loaded_at: str | None = None
    max_loaded_at_time_ago_in_s: float | None = None
    criteria: Freshness | None = None


class Sources(Artifact):
    results: list[FreshnessResult]


class MeasuredLimit(Struct, frozen=True, gc=False):
    result: Literal["warning", "failed"]
    side: Literal["above", "below"]
    value: str
    unit: str


class Measurement(Struct, gc=False):
    """The comment that opens a dq check's compiled SQL; see macros/kernel/dbt_test.sql."""

    format: Literal[1]
    unit: str
    limits: tuple[MeasuredLimit, ...]
    counts_rows: bool
    rows_scanned: int | None = None
    failed_rows: int | None = None
    metric: int | float | None = None
    on_pass: Literal["warning", "failed", "no_data", "not_evaluated"] | None = None
    reason: str | None = None
    empty_run: bool = False
    details: dict[str, Any] | None = None
