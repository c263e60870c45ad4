"""Plain records: what the reader makes of dbt's artifacts, and all that scoring and outputs see."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from msgspec import Struct

Dimension = Literal[
    "accuracy", "completeness", "consistency", "integrity", "timeliness", "uniqueness", "validity"
]
Severity = Literal["critical", "high", "medium", "low"]
Result = Literal["passed", "warning", "failed", "error", "no_data", "not_evaluated"]
# What scoring sees. "emptied" is the no_data of a check that has no `where` and had rows to judge before.
Status = Result | Literal["emptied"]

DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
RESULTS: tuple[Result, ...] = get_args(Result)
VERDICTS: tuple[Result, ...] = ("passed", "warning", "failed")
UNDECIDED: tuple[Result, ...] = ("error", "no_data", "not_evaluated")
ISSUES: tuple[Status, ...] = ("warning", "failed", "emptied")

SOURCE_FRESHNESS = "dbt.source_freshness"
FRESHNESS = "source freshness"
# The history stores the build of a node as a check of this type.
BUILD = "dbt.build"
# The command of a recorded invocation that built nodes and ran no check.
BUILD_ONLY = "run"
# The keys of `meta` that mark a test as a rule's.
RULESET, RULE = "dq_ruleset", "dq_rule"
SIMULATED = "simulated"
SAMPLED = "it saw a sample"
OTHER_TARGET = "manifest.json is for another target"
SKIPPED = "skipped by dbt"
# Two machines' clocks may differ by this much before a result counts as dated in the future.
CLOCK_TOLERANCE = timedelta(minutes=5)


def result_of_status(status: Status | None) -> Result | None:
    return "no_data" if status == "emptied" else status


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
    # `dq run` counted rows behind this pass of one of dbt's own tests.
    had_rows: bool = False
    # The rows that `dq run` counted behind a fault of such a test, whose `metric` may count values.
    bad_rows: int | None = None
    # For no_data: the check has no `where`, so it is the table itself that has nothing to judge.
    unfiltered: bool = False
    # For not_evaluated: something may have gone wrong, so the gate treats it as an error.
    inconclusive: bool = False
    # For an error: the database's own words, which can quote the data. They are never stored.
    message: str | None = None

    @property
    def is_error(self) -> bool:
        return self.result == "error" or self.inconclusive

    def proves_rows(self, test: str | None) -> bool:
        """Return whether this outcome of such a test shows that there were rows to judge."""
        if self.result == "passed":
            # dq's checks never pass on no rows. Other tests do.
            return self.had_rows or (test or "").startswith("dq.")
        return self.result in ISSUES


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
    # What decides how strictly it judges, as text; see strictness.py.
    settings: dict[str, str] = {}
    # The outcome is that of an earlier run.
    carried: bool = False
    # It has no rows to judge, and had some before.
    emptied: bool = False
    # For an issue from an earlier run: the outcome that says why it was not judged since.
    attempt: Outcome | None = None
    # For a pass that has expired: when it was measured.
    expired_at: datetime | None = None
    # For an issue found under another --target that may be this run's: that target, or "" for the default.
    other_target: str | None = None
    # With history, for an issue or one that ended in this run.
    state: Literal["new", "ongoing", "resolved", "loosened"] | None = None
    since: datetime | None = None
    # For the state "loosened": what was changed.
    loosening: str | None = None

    @property
    def status(self) -> Status:
        return "emptied" if self.emptied else self.outcome.result

    @property
    def last_attempt(self) -> Outcome:
        return self.attempt or self.outcome


class Build(Struct, frozen=True, gc=False):
    """A node that dbt runs and that is no check: a model, seed, snapshot, unit test or hook."""

    id: str
    label: str
    kind: str
    # The result is passed or failed, or not_evaluated if it did not run.
    outcome: Outcome
    # Whether a failure outlives its run. A hook runs every time, and an ephemeral model is never built.
    is_lasting: bool = True
    carried: bool = False
    since: datetime | None = None

    def define(self) -> "Definition":
        return define_build(self.id, self.label)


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
    # None in runs of history format 1, and in those pulled from the warehouse.
    settings: dict[str, str] | None = None


def define_build(node_id: str, label: str) -> Definition:
    return Definition(node_id, "", node_id, label, BUILD, node_id, label, None, None, "medium", False)


class Environment(Struct, frozen=True, array_like=True):
    """Runs are compared only within one."""

    project: str = ""
    # "database.schema"
    location: str = ""
    # dbt's --target, if it was given: two servers can have the same names.
    target: str = ""
    # The name of the profile's default target, if it could be learnt.
    default_target: str = ""

    @property
    def target_name(self) -> str:
        """Return the name of the target that dbt used, or "" if it is unknown."""
        return self.target or self.default_target

    def __str__(self) -> str:
        return (self.location or self.project) + (f" with --target {self.target}" if self.target else "")


class Invocation(Struct, frozen=True, gc=False):
    id: str
    at: datetime
    # "test", "build", FRESHNESS, BUILD_ONLY or SIMULATED.
    command: str


class DbtOptions(Struct, frozen=True):
    """The options of a dbt invocation, besides --target, that decide which tables its tests read."""

    profile: str | None = None
    vars: str | None = None
    # The folder of --state, if it ran with --defer.
    defer_to: str | None = None
    favor_state: bool = False


class Previous(Struct, frozen=True):
    """The scorecard's checks and results as they stood after the run before."""

    invocation: Invocation
    results: list[tuple[Definition, Status]]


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
    # Why these results may not show how things stand now. Each fails the gate.
    doubts: tuple[str, ...] = ()
    builds: list[Build] = []
    # Takes the ids of the recorded invocations, and returns what dbt's log says has happened since, by node.
    unseen_outcomes: Callable[[Collection[str]], dict[str, Outcome]] | None = None
    environment: Environment = Environment()
    options: DbtOptions = DbtOptions()
    # Why its results do not belong in that environment's history.
    unfit: str | None = None
    # The `dbt source freshness` that wrote sources.json.
    freshness: Invocation | None = None
    # In its place, the id of that invocation if it is known to have been on another target.
    foreign_freshness_id: str | None = None
    # The sources whose results in sources.json may be those of another target's tables.
    unproven_sources: frozenset[str] = frozenset()
    previous: Previous | None = None

    def define(self, check: Check) -> Definition:
        return Definition(
            check.key,
            check.version,
            check.id,
            check.name,
            check.test,
            check.asset,
            check.asset and self.assets[check.asset].label,
            ", ".join(check.columns) or None,
            check.dimension,
            check.severity,
            check.scored,
            check.settings,
        )
