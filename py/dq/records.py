"""Plain records: what the reader makes of dbt's artifacts, and all that scoring and outputs see."""

from datetime import datetime
from typing import Any, Literal, get_args

from msgspec import Struct

Dimension = Literal[
    "accuracy", "completeness", "consistency", "integrity", "timeliness", "uniqueness", "validity"
]
Severity = Literal["critical", "high", "medium", "low"]
Result = Literal["passed", "warning", "failed", "error", "no_data", "not_evaluated"]

DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
RESULTS: tuple[Result, ...] = get_args(Result)
VERDICTS: tuple[Result, ...] = ("passed", "warning", "failed")
UNDECIDED: tuple[Result, ...] = ("error", "no_data", "not_evaluated")
ISSUES: tuple[Result, ...] = ("warning", "failed")

SOURCE_FRESHNESS = "dbt.source_freshness"
FRESHNESS = "source freshness"
# The keys of `meta` that mark a test as a rule's.
RULESET, RULE = "dq_ruleset", "dq_rule"
SIMULATED = "simulated"
SAMPLED = "it saw a sample"
OTHER_TARGET = "manifest.json is for another target"


class Limit(Struct, frozen=True, gc=False):
    """A check gets `result` when its metric is strictly on that side of `value`."""

    result: Literal["warning", "failed"]
    side: Literal["above", "below"]
    value: float
    unit: str


class Outcome(Struct, frozen=True, gc=False, omit_defaults=True):
    """What one run found for one check. What is unknown is None.

    History stores these fields, and those of Limit, by name: renaming one needs a migration.
    """

    result: Result
    reason: str | None = None
    rows_scanned: int | None = None
    failed_rows: int | None = None
    metric: float | None = None
    # "rows", "percent", "hours", "value", "z" or "columns"; "failures" for dbt's own count.
    unit: str | None = None
    limits: tuple[Limit, ...] = ()
    # The warn_if or error_if that decided, where it is not dbt's default.
    condition: str | None = None
    # dbt stopped counting at the test's `limit`.
    capped: bool = False
    # None if the check did not run.
    measured_at: datetime | None = None
    # What historical_stability and schema_compliance compared.
    details: dict[str, Any] | None = None


class Asset(Struct, frozen=True, gc=False):
    id: str
    name: str
    # The name, with its source or version.
    label: str
    kind: str = "model"
    fqn: tuple[str, ...] = ()
    file: str = ""
    yaml_file: str | None = None
    owners: tuple[str, ...] = ()
    group: str | None = None
    tags: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    not_applicable: frozenset[Dimension] = frozenset()
    # "database.schema"
    location: str = ""


class Check(Struct, frozen=True, gc=False):
    id: str
    name: str
    # "package.test", by the macro that runs; None for a singular test.
    test: str | None
    asset: str | None
    dimension: Dimension | None
    severity: Severity
    outcome: Outcome
    scored: bool = True
    columns: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    file: str = ""
    # What a check without an asset reads.
    reads: tuple[str, ...] = ()
    # The label of the asset that a relationship points to.
    parent: str | None = None
    arguments: dict[str, Any] = {}
    where: str | None = None
    description: str = ""
    package: str = ""
    # As dbt compiled it in this run.
    sql: str = ""
    # The dataset whose ruleset made it.
    ruleset: str | None = None
    # What history knows it by; see identity.py.
    key: str = ""
    # Changes with anything that could change its verdict on the same data.
    version: str = ""
    # The outcome is that of an earlier run.
    carried: bool = False
    # With history, for an issue or one that this run resolved.
    state: Literal["new", "ongoing", "resolved"] | None = None
    since: datetime | None = None


class Definition(Struct, frozen=True, gc=False, array_like=True):
    """What history keeps of a check, so that it can be named and scored after it has changed or gone.

    The fields are stored in this order.
    """

    key: str
    version: str
    id: str
    name: str
    test: str | None
    asset: str | None
    asset_label: str | None
    column: str | None
    dimension: Dimension | None
    severity: Severity
    scored: bool


class Environment(Struct, frozen=True, array_like=True):
    """Runs are compared only within one."""

    project: str = ""
    # "database.schema"
    location: str = ""
    # dbt's --target, if it was given: two servers can have the same names.
    target: str = ""

    def __str__(self) -> str:
        return (self.location or self.project) + (f" with --target {self.target}" if self.target else "")


class Invocation(Struct, frozen=True, gc=False):
    id: str
    at: datetime
    # "test", "build", FRESHNESS or SIMULATED.
    command: str


class Previous(Struct, frozen=True):
    """The scorecard's checks and results as they stood after the run before."""

    invocation: Invocation
    results: list[tuple[Definition, Result]]


class Notes(Struct, frozen=True):
    """For dbt's docs site, by id: facts on assets and their columns, and Markdown for descriptions."""

    assets: dict[str, dict[str, str]]
    columns: dict[str, dict[str, dict[str, str]]]
    descriptions: dict[str, str]


class Graph(Struct, frozen=True):
    """What depends on what. Tests are not in it."""

    parents: dict[str, list[str]] = {}
    models: frozenset[str] = frozenset()
    # Names by id.
    exposures: dict[str, str] = {}


class Run(Struct, frozen=True):
    """A dbt project and what one invocation found in it."""

    project: str
    assets: dict[str, Asset]
    checks: list[Check]
    graph: Graph = Graph()
    command: str | None = None
    invocation_id: str | None = None
    at: datetime | None = None
    dbt_version: str | None = None
    adapter: str | None = None
    # What a reader must know to trust the scores.
    notices: tuple[str, ...] = ()
    # What failed that is no check: models, unit tests and hooks, by id.
    other_failures: tuple[str, ...] = ()
    environment: Environment = Environment()
    # Why its results do not belong in that environment's history.
    unfit: str | None = None
    # The `dbt source freshness` that wrote sources.json.
    freshness: Invocation | None = None
    # The sources whose results in sources.json may be those of another target's tables.
    unproven_sources: frozenset[str] = frozenset()
    previous: Previous | None = None

    def define(self, check: Check) -> Definition:
        place = (
            check.asset,
            check.asset and self.assets[check.asset].label,
            ", ".join(check.columns) or None,
        )
        scoring = (check.dimension, check.severity, check.scored)
        return Definition(check.key, check.version, check.id, check.name, check.test, *place, *scoring)
