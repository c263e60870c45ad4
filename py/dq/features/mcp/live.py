"""Answers the tools that parse the project with dbt and query the warehouse."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from dq.config.paths import require_project
from dq.dbt.compat.session import Session, open_session
from dq.features.mcp.options import ServerOptions
from dq.features.mcp.pages import first_few, fit_page, requested_items, without_blanks
from dq.features.mcp.tools import ProfileCall, SaveRulesCall, TryRulesCall
from dq.features.profile.disclosure import NOT_PUBLIC_REASON, withhold_values
from dq.features.profile.filters import declared_filters
from dq.features.profile.profiler import Profiler
from dq.features.profile.records import ColumnProfile
from dq.features.profile.render import column_json
from dq.features.rules.adding import add_rules, find_ruleset
from dq.features.rules.trial import Trial, try_rules
from dq.features.rules.untrusted import unsafe_reasons, with_references
from dq.model.errors import DqError
from dq.model.messages import kind_of_error
from dq.model.records import Asset
from dq.model.words import shorten
from dq.project.privacy.policy import Sensitivity
from dq.project.workspace import Workspace, read_workspace
from dq.warehouse.tables import Column, Relation, Warehouse, open_warehouse

_PARTIAL_PARSE = "partial_parse.msgpack"
_NO_THRESHOLDS = 'it has no `thresholds`; {"failure": 0} allows no bad row'
_MAX_FREQUENT = 10
_MAX_VALUE_LENGTH = 100
_NO_VALUES_REASON = "the server was started without --values"


def answer_from_warehouse(
    options: ServerOptions, call: ProfileCall | TryRulesCall | SaveRulesCall
) -> dict[str, Any]:
    with ExitStack() as stack:
        session = stack.enter_context(_parse_project(options))
        workspace = read_workspace(session.project, session.artifacts)
        asset = workspace.asset_named(call.asset)
        if isinstance(call, SaveRulesCall):
            _require_new_aliases(workspace, asset, call.rules)
        # A rule is judged on every row, as its test will be.
        filters = declared_filters(workspace) if isinstance(call, ProfileCall) else None
        warehouse = stack.enter_context(_connect(session, filters))
        relation = warehouse.relations([asset.id])[asset.id]
        if isinstance(relation, str):
            raise DqError(
                f"{asset.label} cannot be read. If it is not built, run `dbt run`. The reason: {relation}"
            )
        if isinstance(call, ProfileCall):
            answer = _profile(workspace, warehouse, asset, relation, call, options.shows_values)
        else:
            trials = _try_untrusted_rules(workspace, warehouse, asset, call.rules)
            answer = {"rules": list(map(_describe_trial, trials))}
            if isinstance(call, SaveRulesCall):
                require_savable(trials, even_if_failing=call.even_if_failing)
                rules = [trial.rule for trial in trials]
                answer["files_written"] = add_rules(session, workspace, warehouse, asset, rules)
                answer["next"] = "The other tools show these rules after the user has run `dbt test`."
    return {
        "asset": asset.label,
        "environment": str(workspace.run.environment),
        "measured_at": datetime.now(UTC).replace(microsecond=0),
        **answer,
    }


@contextmanager
def _parse_project(options: ServerOptions) -> Iterator[Session]:
    """Open a session. Only the server's first one may have to parse every file."""
    connection, cache = options.connection, options.parse_cache
    require_project(connection.project)
    if cache and (cache / _PARTIAL_PARSE).exists():
        # A session takes only this file from the target folder.
        connection = connection._replace(target_path=cache)
    with open_session(connection) as session:
        if cache:
            with suppress(OSError):
                shutil.copy(session.artifacts / _PARTIAL_PARSE, cache)
        yield session


@contextmanager
def _connect(session: Session, filters: dict[str, str] | None) -> Iterator[Warehouse]:
    """Open the warehouse, without creating a DuckDB file or passing on the database's message."""
    if session.database_file and not session.database_file.exists():
        raise DqError(f"There is no DuckDB file {session.database_file.resolve()}. Run `dbt build` first.")
    with ExitStack() as stack:
        try:
            warehouse = stack.enter_context(open_warehouse(session, filters=filters))
        except DqError as error:
            if not isinstance(error.__cause__, DqError):
                raise
            hint = " Another program may have its file open." if session.database_file else ""
            kind = kind_of_error(error.__cause__)
            raise DqError(f"dbt cannot reach the warehouse: {kind}.{hint} `dbt debug` says why.") from error
        yield warehouse


def _profile(
    workspace: Workspace,
    warehouse: Warehouse,
    asset: Asset,
    relation: Relation,
    call: ProfileCall,
    shows_values: bool,
) -> dict[str, Any]:
    """Profile only the columns of one page, so that a wide table is not read whole for each."""
    columns = _find_columns(relation, call.columns)
    (table,) = Profiler(warehouse, workspace).profile(
        [asset], wants_values=lambda _: shows_values, only_columns=list(requested_items(columns, call))
    )
    if table.error:
        raise DqError(f"{asset.label} cannot be read: {table.error}")
    document = workspace.documents.assets[asset.id]
    descriptions = [
        _describe_column(column, document.column(column.name).description, shows_values)
        for column in table.columns
    ]
    return {
        **without_blanks(rows=table.rows, only_rows_where=table.where),
        **without_blanks(
            sampled=table.sample_rows
            and f"Distinct counts, formats and frequent values are of about {table.sample_rows:,} rows."
        ),
        **fit_page(descriptions, len(columns), call),
    }


def _find_columns(relation: Relation, patterns: list[str]) -> list[Column]:
    matching: set[Column] = set()
    for pattern in patterns or ["*"]:
        named_column = relation.find(pattern)
        matches = [column for column in relation.columns if fnmatchcase(column.name.lower(), pattern.lower())]
        if not named_column and not matches:
            raise DqError(f"The table has no column '{pattern}'.{relation.hint(pattern)}")
        matching.update([named_column] if named_column else matches)
    return [column for column in relation.columns if column in matching]


def _describe_column(column: ColumnProfile, description: str, shows_values: bool) -> dict[str, Any]:
    if not shows_values and not column.withheld:
        # Unlike `dq profile`, the server does not show even a public column's values unasked.
        withhold_values(column, Sensitivity(), is_asked_for=False)
    fields = column_json(column)
    del fields["kind"], fields["values"]
    frequent_values = [
        {"value": shorten(frequent.value, _MAX_VALUE_LENGTH), "rows": frequent.rows}
        for frequent in fields["frequent"][:_MAX_FREQUENT]
    ]
    fields |= {
        "description": shorten(description, 300),
        "formats": fields["formats"][:3],
        "frequent": frequent_values,
        "withheld": _NO_VALUES_REASON if column.withheld == NOT_PUBLIC_REASON else column.withheld,
    }
    return without_blanks(**fields)


def _try_untrusted_rules(
    workspace: Workspace, warehouse: Warehouse, asset: Asset, rules: list[dict[str, Any]]
) -> list[Trial]:
    """Return a trial for each rule. An unsafe rule never reaches the warehouse."""
    refusals = [unsafe_reasons(rule, workspace, warehouse, asset) for rule in rules]
    safe_rules = [
        with_references(rule, workspace, warehouse)
        for rule, reasons in zip(rules, refusals, strict=True)
        if not reasons
    ]
    trials = iter(try_rules(workspace, warehouse, asset, safe_rules) if safe_rules else ())
    return [
        Trial(rule, reasons) if reasons else next(trials)
        for rule, reasons in zip(rules, refusals, strict=True)
    ]


def _describe_trial(trial: Trial) -> dict[str, Any]:
    return {
        "alias": shorten(str(trial.rule.get("alias", "")), 100),
        "valid": not trial.problems,
        "holds": trial.holds,
        **without_blanks(
            problems=first_few(trial.problems),
            rows_scanned=trial.rows_scanned,
            failed_rows=trial.failed_rows,
            why_not_judged=_NO_THRESHOLDS if trial.reason == "evaluate is false" else trial.reason,
        ),
    }


def _require_new_aliases(workspace: Workspace, asset: Asset, rules: list[dict[str, Any]]) -> None:
    """Keep an assistant that repeats a call, as after a time-out, from saving its rules twice."""
    aliases = {str(rule.get("alias")).lower() for rule in rules}
    ruleset = find_ruleset(workspace, asset)
    if ruleset and (taken := [rule.alias for rule in ruleset.rules if rule.alias.lower() in aliases]):
        raise DqError(
            f"Nothing was saved, as {ruleset.source.name} already has these aliases: {', '.join(taken)}. "
            "If yours is a different rule, give it another."
        )


def require_savable(trials: list[Trial], *, even_if_failing: bool) -> None:
    obstacles = []
    for position, trial in enumerate(trials):
        if trial.holds is None:
            reasons = " ".join(first_few(trial.problems)) or f"it was not checked: {trial.reason}"
            obstacles.append(f"rules[{position}]: {reasons}")
        elif not trial.holds and not even_if_failing:
            obstacles.append(
                f"rules[{position}]: today's data breaks it. If the user says that the rule is right, "
                "give `even_if_failing`."
            )
    if obstacles:
        raise DqError("\n".join(["Nothing was saved.", *obstacles]))
