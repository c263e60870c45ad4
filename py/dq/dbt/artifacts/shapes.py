"""The parts of dbt's artifacts that dq reads, from dbt 1.5 to 2.0, as types for msgspec to decode into.

The fields have dbt's own names, and the decoder skips all other keys. Nearly every field is optional,
because versions differ and dbt 2 leaves out keys that are null.
"""

from typing import Any, Literal

from msgspec import Struct

# `dq docs` puts this tag on a table with no check. It is not one of the user's tags.
NO_CHECK_TAG = "dq: no check"


class IgnoredObject(Struct, gc=False):
    """A JSON object whose content is skipped, because only its key in the enclosing object is needed."""


class Metadata(Struct):
    dbt_schema_version: str = ""
    dbt_version: str | None = None
    generated_at: str | None = None
    invocation_id: str | None = None
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None


class Artifact(Struct):
    """What all artifacts have in common."""

    metadata: Metadata


class FreshnessPeriod(Struct, gc=False):
    """A source's warn_after or error_after, such as 12 hours."""

    count: float | None = None
    period: str | None = None


class FreshnessCriteria(Struct, gc=False):
    warn_after: FreshnessPeriod | None = None
    error_after: FreshnessPeriod | None = None
    filter: str | None = None


class NodeConfig(Struct, frozen=True, gc=False):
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
    """The generic test that a test node calls. A singular test has none."""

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
    identifier: str | None = None
    relation_name: str | None = None
    original_file_path: str = ""
    patch_path: str | None = None
    description: str | None = None
    raw_code: str | None = None
    compiled: bool | None = None
    config: NodeConfig = NodeConfig()
    checksum: Checksum | None = None
    meta: dict[str, Any] | None = None
    tags: list[str] | None = None
    group: str | None = None
    depends_on: DependsOn = DependsOn()
    columns: dict[str, IgnoredObject] | None = None
    version: str | int | float | None = None
    source_name: str | None = None
    unrendered_database: str | None = None
    unrendered_schema: str | None = None
    source_meta: dict[str, Any] | None = None
    freshness: FreshnessCriteria | None = None
    loaded_at_field: str | None = None
    loaded_at_query: str | None = None
    test_metadata: TestMetadata | None = None
    column_name: Any = None
    attached_node: str | None = None

    def test_arguments(self) -> dict[str, Any]:
        """Return a generic test's arguments. Any other node has none."""
        return (self.test_metadata and self.test_metadata.kwargs) or {}

    def all_meta(self) -> dict[str, Any]:
        """Merge the places where dbt keeps meta. The config wins, then the node, then its source."""
        if self.source_meta or (self.meta and self.meta != self.config.meta):
            return (self.source_meta or {}) | (self.meta or {}) | (self.config.meta or {})
        return self.config.meta or {}

    def all_tags(self) -> list[str]:
        config_tags = self.config.tags or []
        own_tags = [tag for tag in self.tags if tag != NO_CHECK_TAG] if self.tags else []
        return own_tags + ([config_tags] if isinstance(config_tags, str) else config_tags)

    def location(self) -> str:
        """Return "database.schema", or only the schema on a warehouse without databases."""
        return f"{self.database}.{self.schema or ''}" if self.database else self.schema or ""

    def table_name(self) -> str:
        return self.identifier or self.alias or self.name

    def file(self) -> str:
        """Return the path of the node's file, with forward slashes even if dbt ran on Windows."""
        return self.original_file_path.replace("\\", "/")


class UnitTestConfig(Struct, frozen=True, gc=False):
    enabled: bool | None = True


class UnitTest(Struct, gc=False):
    name: str = ""
    config: UnitTestConfig = UnitTestConfig()
    depends_on: DependsOn = DependsOn()


class ManifestGroup(Struct):
    name: str = ""
    owner: Any = None


class Manifest(Artifact):
    """manifest.json, as far as scoring needs it."""

    nodes: dict[str, Node]
    sources: dict[str, Node] | None = None
    exposures: dict[str, Node] | None = None
    metrics: dict[str, Node] | None = None
    semantic_models: dict[str, Node] | None = None
    saved_queries: dict[str, Node] | None = None
    functions: dict[str, Node] | None = None
    unit_tests: dict[str, UnitTest] | None = None
    groups: dict[str, ManifestGroup] | None = None
    macros: dict[str, IgnoredObject] | None = None
    # The variants of each disabled node. They are of every kind, so only those that matter become a Node.
    disabled: dict[str, Any] | None = None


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
    config: NodeConfig | None = None
    policy_tags: Any = None


class ModelContract(Struct):
    enforced: bool | None = None


class MaterializationConfig(Struct):
    materialized: str | None = None


class NodeDetails(Struct):
    """The parts of a node that `Node` skips, because scoring has no use for them."""

    columns: dict[str, ManifestColumn] | None = None
    constraints: list[ManifestConstraint] | None = None
    contract: ModelContract | None = None
    config: MaterializationConfig | None = None
    access: str | None = None
    latest_version: str | int | float | None = None


class ManifestDetails(Artifact):
    """manifest.json, with the parts that only `read_documents` needs."""

    nodes: dict[str, NodeDetails]
    sources: dict[str, NodeDetails] | None = None
    disabled: dict[str, list[Node]] | None = None


class CompiledNode(Struct, gc=False):
    compiled_code: str | None = None


class CompiledNodes(Artifact):
    """manifest.json, with only the SQL that its invocation compiled."""

    nodes: dict[str, CompiledNode]


class ConfiguredNode(Struct, gc=False):
    config: dict[str, Any] | None = None


class ConfiguredNodes(Artifact):
    """manifest.json, with only the whole config of each node, which a `config.` selector needs."""

    nodes: dict[str, ConfiguredNode]
    sources: dict[str, ConfiguredNode] | None = None


class SemanticLayer(Artifact):
    """manifest.json, with the parts that only `read_metrics` needs."""

    semantic_models: dict[str, dict[str, Any]] | None = None
    metrics: dict[str, dict[str, Any]] | None = None


class NodeResult(Struct, gc=False):
    unique_id: str = ""
    status: str | None = None
    message: Any = None
    failures: Any = None
    compiled_code: str | None = None


class InvocationArguments(Struct):
    """The command and the options that dbt was invoked with."""

    # The last word of the command, such as "test". Some versions of dbt put it in `command`.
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
    """run_results.json."""

    results: list[NodeResult]
    args: InvocationArguments | None = None


class FreshnessResult(Struct, gc=False):
    unique_id: str = ""
    status: str | None = None
    error: Any = None
    max_loaded_at: str | None = None
    max_loaded_at_time_ago_in_s: float | None = None
    criteria: FreshnessCriteria | None = None


class SourcesArtifact(Artifact):
    """sources.json, which `dbt source freshness` writes."""

    results: list[FreshnessResult]


class MeasuredLimit(Struct, frozen=True, gc=False):
    """A threshold in a Measurement: the check gets `result` if its metric is on `side` of `value`."""

    result: Literal["warning", "failed"]
    side: Literal["above", "below"]
    value: str
    unit: str


class Measurement(Struct, gc=False):
    """What one of dq's generic tests measured. macros/kernel/dbt_test.sql writes it into an SQL comment."""

    format: Literal[1]
    unit: str
    limits: tuple[MeasuredLimit, ...]
    # True if dbt's count of failures is a number of bad rows.
    counts_rows: bool
    rows_scanned: int | None = None
    failed_rows: int | None = None
    metric: int | float | None = None
    # If set, this is the true result of a test that dbt reports as passed.
    on_pass: Literal["warning", "failed", "no_data", "not_evaluated"] | None = None
    reason: str | None = None
    # True if dbt ran with --empty.
    empty_run: bool = False
    details: dict[str, Any] | None = None
