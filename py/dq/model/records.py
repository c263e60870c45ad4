"""The records that dq passes between its layers. Start reading here.

`dq.dbt.artifacts` turns dbt's JSON files into one `Run`. A run holds the project's `Asset`s (its tables)
and `Check`s (its tests), and each check holds an `Outcome` (what the test found). The history, which is
dq's store of earlier runs, fills in results for the checks that this run did not judge. Scoring, the
outputs and the gate (`dq gate`, which passes or fails a CI job) see only these records, never dbt's JSON.

The records are frozen: use `msgspec.structs.replace` to get a changed copy. Those that exist in thousands
have `gc=False`, so that the garbage collector skips them. That is safe because they form no cycles.
"""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import Any, Literal, Protocol, get_args

from msgspec import Struct

# The aspect of data quality that a check looks at.
Dimension = Literal[
    "accuracy", "completeness", "consistency", "integrity", "timeliness", "uniqueness", "validity"
]
# How much a check matters, from `meta.severity`. It sets the check's weight, and is not dbt's severity.
Severity = Literal["critical", "high", "medium", "low"]
# "error": the check could not run. "no_data": it had no rows to judge. "not_evaluated": it gave no verdict
# for another reason, such as being skipped or not selected.
Result = Literal["passed", "warning", "failed", "error", "no_data", "not_evaluated"]
# A result as scoring sees it. "emptied" replaces "no_data" for a check that has no `where` and had rows to
# judge in an earlier run.
Status = Result | Literal["emptied"]

DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
# The most severe comes first.
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
RESULTS: tuple[Result, ...] = get_args(Result)
# A verdict is a result that says something about the data. The other results are undecided.
VERDICTS: tuple[Result, ...] = ("passed", "warning", "failed")
UNDECIDED: tuple[Result, ...] = ("error", "no_data", "not_evaluated")
# A check with one of these statuses is an issue: something that users should fix.
ISSUE_STATUSES: tuple[Status, ...] = ("warning", "failed", "emptied")

# Values of `Check.test` and `Definition.test` for two things that are not tests in dbt: a source's freshness
# rule, and the build of a node, which the history stores as if it were a check.
SOURCE_FRESHNESS = "dbt.source_freshness"
BUILD_CHECK_TYPE = "dbt.build"

# Values of `Invocation.command`, besides "test" and "build".
FRESHNESS_COMMAND = "source freshness"
# The invocation built nodes and ran no check.
BUILD_ONLY = "run"
# `dq demo` made the invocation up, and dbt never ran it.
SIMULATED = "simulated"

# The keys of `meta` that mark a test as generated from a ruleset, a file of one table's rules: docs/rules.md.
RULESET_META_KEY = "dq_ruleset"
RULE_META_KEY = "dq_rule"

# Values of `Run.unfit_reason`.
SAMPLED = "it saw a sample"
OTHER_TARGET = "manifest.json is for another target"
# The `Outcome.reason` of a check that dbt skipped.
SKIPPED = "skipped by dbt"

# Two machines' clocks may differ by this much before a result counts as dated in the future.
CLOCK_TOLERANCE = timedelta(minutes=5)


def result_of_status(status: Status | None) -> Result | None:
    return "no_data" if status == "emptied" else status


class Limit(Struct, frozen=True, gc=False):
    """A threshold, such as Limit("failed", "above", 5, "percent"). A metric equal to `value` is within it."""

    result: Literal["warning", "failed"]
    side: Literal["above", "below"]
    value: float
    unit: str


class Outcome(Struct, frozen=True, gc=False, omit_defaults=True):
    """What one run found for one check. A field is None where its value is unknown.

    The history stores these fields, and those of Limit, by name, so renaming one needs a migration.
    """

    result: Result
    # Why there is no verdict, or why a build failed. It never quotes the data.
    reason: str | None = None
    # The rows judged and the bad rows. For another package's test, only a shared scan counts them. Its bad
    # rows can differ from `metric`, as `unique` counts distinct values and a `limit` caps dbt's count.
    rows_scanned: int | None = None
    failed_rows: int | None = None
    # The number that was compared with the limits.
    metric: float | None = None
    # The metric's unit: "rows", "percent", "hours", "columns", "value" (a plain number), "z" (standard
    # deviations from the mean of earlier runs) or "failures" (dbt's own count).
    unit: str | None = None
    limits: tuple[Limit, ...] = ()
    # The warn_if or error_if that decided the result, unless it is dbt's default.
    condition: str | None = None
    # True if dbt stopped counting failures at the test's `limit`.
    capped: bool = False
    # None if the check did not run.
    measured_at: datetime | None = None
    # For historical_stability and schema_compliance: what they compared with earlier runs. For a check with
    # `group_by`: the counts of its groups.
    details: dict[str, Any] | None = None
    # True if another package's test passed, and a shared scan saw that it had rows to judge.
    had_rows: bool = False
    # For no_data: True if no `where` or argument filters the rows, so the table itself has nothing to judge.
    unfiltered: bool = False
    # For not_evaluated: True if something may have gone wrong, so the gate treats it as an error.
    inconclusive: bool = False
    # For an error: the database's message. It can quote the data, so it is never stored.
    message: str | None = None

    @property
    def is_error(self) -> bool:
        return self.result == "error" or self.inconclusive

    @property
    def bad_groups(self) -> int | None:
        """Return how many groups warned or failed, or None if the check counted no groups."""
        return (self.details or {}).get("bad_groups")

    def proves_rows(self, test: str | None) -> bool:
        """Return whether this outcome shows that there were rows to judge. `test` is a `Check.test`."""
        if self.result == "passed":
            # dq's checks never pass on no rows. Other tests do.
            return self.had_rows or (test or "").startswith("dq.")
        return self.result in ISSUE_STATUSES


class Asset(Struct, frozen=True, gc=False):
    """A table that checks can be about: a model, seed, snapshot or source."""

    # dbt's unique_id.
    id: str
    name: str
    # The name to show, which includes the source or the version: "raw.orders", "orders.v2".
    label: str
    # dbt's resource_type.
    kind: str = "model"
    fqn: tuple[str, ...] = ()
    # The file that defines the asset, and the one that documents it, relative to its package.
    file: str = ""
    yaml_file: str | None = None
    owners: tuple[str, ...] = ()
    group: str | None = None
    tags: tuple[str, ...] = ()
    # The columns that the YAML lists. The table may have others.
    columns: tuple[str, ...] = ()
    # The dimensions in `meta.dq_not_applicable`. The asset is not expected to have checks in them.
    not_applicable: frozenset[Dimension] = frozenset()
    # Where the table is, as "database.schema".
    location: str = ""
    # The dimensions in `meta.dq_applicable`. They apply, whatever dq derives or `not_applicable` says.
    applicable: frozenset[Dimension] = frozenset()


class Onset(Struct, frozen=True, gc=False):
    """What the history knows of how an issue or a broken build began."""

    # The last run before it in which the check passed or the node was built. None if there is none.
    passed_at: datetime | None = None
    # The ids of the models, seeds and snapshots whose files changed between that run and the one in which
    # the fault began. None if that is unknown.
    changed_ids: frozenset[str] | None = None
    # For an emptied check: when it lost its rows, which is a fault of its own even if it was an issue before.
    emptied_at: datetime | None = None


class Check(Struct, frozen=True, gc=False):
    """A data test of any package, or a source's freshness rule, with its current outcome."""

    # dbt's unique_id of the test, or of the source.
    id: str
    name: str
    # The generic test whose macro runs, as "package.test". None for a singular test.
    test: str | None
    # The id of the asset that the check is about. None if it reads no asset, or is about no single one.
    asset: str | None
    # None if dq cannot tell the dimension. Such a check is called unclassified.
    dimension: Dimension | None
    severity: Severity
    outcome: Outcome
    # False if `meta.scored` leaves the check out of the scores.
    scored: bool = True
    columns: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    file: str = ""
    # For a check without an asset: the ids of the assets that it reads.
    reads: tuple[str, ...] = ()
    # For a check with an asset: the ids of the other assets that it reads, such as a relationship's parent.
    also_reads: tuple[str, ...] = ()
    # For a relationship: the label of the asset that it points to.
    parent: str | None = None
    # The generic test's arguments, and the test's `where` config.
    arguments: dict[str, Any] = {}
    where: str | None = None
    description: str = ""
    # The dbt package that declares the check.
    package: str = ""
    # The SQL that dbt compiled in this run. Empty if it did not, or if the SQL might hold a row's value.
    sql: str = ""
    # If a ruleset generated the check: the name of the ruleset's dataset, and the rule's alias.
    ruleset: str | None = None
    rule: str | None = None
    # Identifies the check in the history. Unlike `id`, it survives a change of thresholds. See identity.py.
    key: str = ""
    # A hash that changes with anything that could change the verdict on the same data.
    version: str = ""
    # The settings that decide how strictly the check judges, as text. scoring/strictness.py compares them.
    settings: dict[str, str] = {}

    # The history fills in the remaining fields.

    # True if the outcome is from an earlier run.
    carried: bool = False
    # True if the check has no rows to judge, and had some before.
    emptied: bool = False
    # For an issue from an earlier run: the later outcome that says why it has not been judged since.
    attempt: Outcome | None = None
    # For a pass that is too old to count: when it was measured.
    expired_at: datetime | None = None
    # dq cannot always tell whether two runs had the same target. For an issue carried over from such a run:
    # that run's --target, or "" if it was given none.
    other_target: str | None = None
    # For an issue, or one that ended in this run: how it relates to the run before, and when it began.
    # "loosened" means that it ended because the check was made less strict, and not because of a fix.
    state: Literal["new", "ongoing", "resolved", "loosened"] | None = None
    since: datetime | None = None
    onset: Onset = Onset()
    # For the state "loosened": what was changed in the check.
    loosening: str | None = None

    @property
    def status(self) -> Status:
        return "emptied" if self.emptied else self.outcome.result

    @property
    def last_attempt(self) -> Outcome:
        """Return the newest outcome, even if an older issue stands in its place."""
        return self.attempt or self.outcome


class Build(Struct, frozen=True, gc=False):
    """Whether dbt succeeded with a node that is not a check: a model, seed, snapshot, unit test or hook."""

    # dbt's unique_id.
    id: str
    label: str
    # dbt's resource_type.
    kind: str
    # The result is passed or failed, or not_evaluated if the node did not run.
    outcome: Outcome
    # Whether a failure still counts in later runs, until the node is built. It is False for a hook, which
    # runs every time, and for an ephemeral model, which is never built.
    is_lasting: bool = True
    # The id of the asset that is built, or that a unit test tests. None for a hook.
    asset: str | None = None
    # dbt's checksum of the node's file, or "" if it is unknown.
    version: str = ""
    # As in Check: whether the outcome is from an earlier run, and when and how the failure began.
    carried: bool = False
    since: datetime | None = None
    onset: Onset = Onset()

    def definition(self) -> "Definition":
        return define_build(self.id, self.label, self.version)


class Definition(Struct, frozen=True, gc=False, array_like=True):
    """What the history keeps of a check, so that it can be named and scored after it has changed or gone.

    The fields mean what they do in Check. They are stored by position, so their order must not change.
    """

    key: str
    version: str
    id: str
    name: str
    test: str | None
    asset: str | None
    asset_label: str | None
    # The check's columns, joined by ", ".
    column: str | None
    dimension: Dimension | None
    severity: Severity
    scored: bool
    # None in runs stored in the history file's first format, and in those that `dq history pull` copied.
    settings: dict[str, str] | None = None
    # None also in runs that were stored without it, and in those that `dq history pull` copied.
    ruleset: str | None = None

    def as_asset(self) -> Asset | None:
        """Return as much of the check's asset as the history knows."""
        return Asset(self.asset, name="", label=self.asset_label or "") if self.asset else None

    def as_check(self) -> Check:
        """Return as much of the check as the history knows, without a result."""
        return Check(
            id=self.id,
            name=self.name,
            test=self.test,
            asset=self.asset,
            dimension=self.dimension,
            severity=self.severity,
            outcome=Outcome("not_evaluated"),
            columns=tuple(self.column.split(", ")) if self.column else (),
            key=self.key,
        )


def define_build(node_id: str, label: str, version: str = "") -> Definition:
    """Return the definition under which the history stores a node's builds, as an unscored check."""
    return Definition(
        key=node_id,
        version=version,
        id=node_id,
        name=label,
        test=BUILD_CHECK_TYPE,
        asset=node_id,
        asset_label=label,
        column=None,
        dimension=None,
        severity="medium",
        scored=False,
    )


class Environment(Struct, frozen=True, array_like=True):
    """Where a run took place, such as dev or prod. Runs are compared only within one environment."""

    project: str = ""
    # The target's "database.schema".
    location: str = ""
    # dbt's --target, if it was given. Two servers can have the same database and schema names.
    target: str = ""
    # The name of the profile's default target, or "" if it is unknown.
    default_target: str = ""

    @property
    def target_name(self) -> str:
        """Return the name of the target that dbt used, or "" if it is unknown."""
        return self.target or self.default_target

    def __str__(self) -> str:
        return (self.location or self.project) + (f" with --target {self.target}" if self.target else "")


class Invocation(Struct, frozen=True, gc=False):
    """One execution of a dbt command."""

    # dbt's invocation_id.
    id: str
    # When it ended, in UTC.
    at: datetime
    # "test", "build", FRESHNESS_COMMAND, BUILD_ONLY or SIMULATED.
    command: str


class DbtOptions(Struct, frozen=True):
    """The options of a dbt invocation, besides --target, that decide which tables its tests read."""

    profile: str | None = None
    # The value of --vars, as JSON.
    vars: str | None = None
    # The folder given to --state or --defer-state, if dbt ran with --defer.
    defer_to: str | None = None
    favor_state: bool = False


class PreviousRun(Struct, frozen=True):
    """The run before this one, with each check's status as it stood after that run."""

    invocation: Invocation
    results: list[tuple[Definition, Status]]


class Graph(Struct, frozen=True):
    """The dependencies between the project's nodes, without its tests."""

    # The ids that each node depends on directly, by the node's id.
    parents: dict[str, list[str]] = {}
    # The ids of the models and snapshots.
    models: frozenset[str] = frozenset()
    # The name of each exposure, by its id.
    exposures: dict[str, str] = {}
    # For each node that is the same table in the warehouse as another: the ids of all that table's nodes.
    # The seed, model or snapshot that builds the table comes first, and then the sources.
    shared_tables: dict[str, tuple[str, ...]] = {}
    # The ids of the nodes whose rows come from seeds alone, the seeds included.
    static_ids: frozenset[str] = frozenset()

    def builder_of(self, node_id: str) -> str | None:
        """Return the id of the seed, model or snapshot that builds a source's table, if there is one."""
        first_id = self.shared_tables.get(node_id, (node_id,))[0]
        return None if first_id == node_id or first_id.startswith("source.") else first_id


class AssetCode(Struct, frozen=True, gc=False):
    """How the project refers to an asset, and the Jinja that builds it."""

    # The arguments of its source(), or the name in its ref().
    call: tuple[str, ...]
    # Where its table is, in lower case.
    schema: str
    table: str
    # Empty for a source or a seed.
    template: str


class ProjectCode(Protocol):
    """The code of a project's assets. It is read only when it is asked for, as most runs need none."""

    def code_of(self, asset_id: str) -> AssetCode | None: ...

    def compiled_sql(self, node_id: str) -> str | None:
        """Return the SQL that dbt last compiled for a model, snapshot or test, if the artifacts have it."""


class Run(Struct, frozen=True):
    """A dbt project, and what one invocation of dbt found in it."""

    # The project's name.
    project: str
    # The assets by their ids.
    assets: dict[str, Asset]
    # Every enabled check, including those that the invocation did not run.
    checks: list[Check]
    graph: Graph = Graph()
    code: ProjectCode | None = None
    # The dbt command that ran the tests, its invocation_id and when it ended, where the artifacts say.
    command: str | None = None
    invocation_id: str | None = None
    at: datetime | None = None
    dbt_version: str | None = None
    adapter: str | None = None
    # Sentences that users must read before they trust the scores.
    notices: tuple[str, ...] = ()
    # Sentences that say why these results may be out of date or incomplete. Any one of them fails the gate.
    out_of_date_alerts: tuple[str, ...] = ()
    builds: list[Build] = []
    # Finds the outcomes of dbt runs that dq never recorded. Given the recorded invocations' ids, it returns
    # the outcomes, by node id, that dbt's log shows between the last of those invocations and this one.
    unseen_outcomes: Callable[[Collection[str]], dict[str, Outcome]] | None = None
    # Returns dbt's whole config of each node, by its id. The first call reads manifest.json again.
    read_configs: Callable[[], dict[str, dict[str, Any]]] | None = None
    environment: Environment = Environment()
    options: DbtOptions = DbtOptions()
    # Why the results must not be recorded in the environment's history, or None if they may be.
    unfit_reason: str | None = None
    # The `dbt source freshness` that wrote sources.json. If it is known to have run on another target,
    # `freshness` is None and `foreign_freshness_id` holds its invocation_id.
    freshness: Invocation | None = None
    foreign_freshness_id: str | None = None
    # The ids of the sources whose results in sources.json may be about another target's tables.
    unproven_source_ids: frozenset[str] = frozenset()
    # None without a history, or if it has no earlier run.
    previous: PreviousRun | None = None
    # The checks of paused and draft rules, which dbt has disabled. They are in no score and give no coverage.
    # If one was an issue when it was paused, the history gives it that outcome.
    paused: list[Check] = []

    def assets_of_table(self, asset_id: str) -> tuple[str, ...]:
        """Return the ids of all the assets that are this asset's table. The main one is first."""
        node_ids = self.graph.shared_tables.get(asset_id)
        return tuple(filter(self.assets.__contains__, node_ids)) if node_ids else (asset_id,)

    def definition_of(self, check: Check) -> Definition:
        """Return what the history keeps of one of this run's checks."""
        return Definition(
            key=check.key,
            version=check.version,
            id=check.id,
            name=check.name,
            test=check.test,
            asset=check.asset,
            asset_label=check.asset and self.assets[check.asset].label,
            column=", ".join(check.columns) or None,
            dimension=check.dimension,
            severity=check.severity,
            scored=check.scored,
            settings=check.settings,
            ruleset=check.ruleset,
        )
