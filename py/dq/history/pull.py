"""`dq history pull`: copies runs from the warehouse to the local history file.

The on-run-end hook of dq's dbt package writes them to the tables dq_run_log and dq_result_log. It writes a
run's *catalog*, which is the project's checks and assets at the time, to dq_check_log and dq_asset_log.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dq.dbt.artifacts import read_dq_relations
from dq.dbt.compat.session import Session
from dq.history import database
from dq.history.recordings import Recording
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.model.errors import DqError
from dq.model.messages import safe_reason
from dq.model.records import Definition, Environment, Invocation, Outcome, define_build

# The newest `history_format` of the warehouse's tables that this dq reads.
WAREHOUSE_FORMAT = 1
# Fetching this many runs at a time keeps memory from growing with the history.
RUNS_PER_QUERY = 20

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_HISTORY_IS_OFF = (
    "The history in the warehouse is off. `dq init --history` turns it on. To go on with the tables that "
    "you have, add `dq_history: true` under `vars` in dbt_project.yml."
)


class _RunRow(NamedTuple):
    """A row of dq_run_log. The fields have the names of its columns."""

    invocation_id: str
    history_format: int
    environment: str
    project_name: str
    tested_schema: str
    command: str
    # The time of the run, in microseconds since 1970.
    run_micros: int
    catalog_id: str


def pull_runs(session: Session, path: Path, start: datetime | None) -> tuple[int, int]:
    """Copy the runs since `start` that the file lacks. Return how many were copied, and how many exist."""
    relations = read_dq_relations(session.artifacts)
    if "dq_run_log" not in relations:
        raise DqError(_HISTORY_IS_OFF)
    start_micros = (start - _EPOCH) // _MICROSECOND if start else 0
    try:
        run_log = session.query(
            f"select {', '.join(_RunRow._fields)} from {relations['dq_run_log']} "
            f"where run_micros >= {start_micros} order by run_micros"
        )
    except DqError as error:
        raise DqError(
            f"{error}\nIf dq's tables are not there, `dbt run --select package:dq` builds them."
        ) from error
    # Several targets can share the tables, so keep only the runs that have this target's environment name.
    names = session.render("{{ dq.environment_name() }}\n{{ target.name }}")
    environment_name, _, target_name = names.strip().rpartition("\n")
    runs = [run for run in map(_RunRow._make, run_log.rows) if run.environment == environment_name]
    if newer_formats := [run.history_format for run in runs if run.history_format > WAREHOUSE_FORMAT]:
        raise DqError(
            f"The warehouse has history format {newer_formats[0]}, and this dq reads up to "
            f"{WAREHOUSE_FORMAT}. Upgrade dq."
        )

    # Store the runs under the current target, whichever target made them: it reaches the same warehouse.
    default_target = "" if session.target else target_name
    environments = {
        run: Environment(run.project_name, run.tested_schema, session.target or "", default_target)
        for run in runs
    }
    with database.reading(path) as connection:
        timelines = {
            environment: Timeline(Store(connection), environment)
            for environment in set(environments.values())
        }
    new_runs = [
        run
        for run, environment in environments.items()
        if timelines[environment].index_of(run.invocation_id) is None
    ]
    for offset in range(0, len(new_runs), RUNS_PER_QUERY):
        batch = {run: environments[run] for run in new_runs[offset : offset + RUNS_PER_QUERY]}
        try:
            recordings = list(_fetch_recordings(session, relations, batch))
        except msgspec.DecodeError as error:
            raise DqError(f"A row in dq's tables is not as the hook writes it ({error}).") from error
        with database.writing(path) as connection:
            store = Store(connection)
            for recording in recordings:
                store.add(recording)
    return len(new_runs), len(runs)


def _sql_list(uuids: Iterable[str]) -> str:
    """Return the UUIDs quoted for SQL's `in (...)`. Text that is not safe to quote is left out.

    The list always starts with '', because SQL does not allow an empty one.
    """
    safe_uuids = {uuid for uuid in uuids if uuid.replace("-", "").isalnum()}
    return ", ".join(f"'{uuid}'" for uuid in ("", *safe_uuids))


def _fetch_recordings(
    session: Session, relations: dict[str, str], environment_by_run: dict[_RunRow, Environment]
) -> Iterator[Recording]:
    catalogs = _fetch_catalogs(session, relations, (run.catalog_id for run in environment_by_run))
    outcomes_by_run = _fetch_outcomes(session, relations, (run.invocation_id for run in environment_by_run))
    for run, environment in environment_by_run.items():
        outcomes = outcomes_by_run[run.invocation_id]
        # A check's key is a hash, and a build's is dbt's unique_id, which has dots. Unit tests and other
        # packages' models are in no catalog, so they are labelled with the name at the end of that id.
        builds = {key: define_build(key, key.split(".", 2)[-1]) for key in outcomes if "." in key}
        definitions = builds | catalogs[run.catalog_id]
        yield Recording(
            environment,
            Invocation(run.invocation_id, _EPOCH + int(run.run_micros) * _MICROSECOND, run.command),
            [(definition, outcomes.get(key)) for key, definition in definitions.items()],
        )


def _fetch_catalogs(
    session: Session, relations: dict[str, str], catalog_ids: Iterable[str]
) -> dict[str, dict[str, Definition]]:
    """Return the definitions of the checks and builds, by catalog id and then by key."""
    id_list = _sql_list(catalog_ids)
    catalogs: dict[str, dict[str, Definition]] = defaultdict(dict)
    # After the catalog id, the columns are in the order of Definition's fields.
    for catalog_id, *fields in session.query(
        "select checks.catalog_id, check_key, check_version, check_id, check_name, test_type, "
        "checks.asset_id, asset_label, "
        f"column_name, dimension, severity, is_scored from {relations['dq_check_log']} checks "
        f"left join {relations['dq_asset_log']} assets "
        "on assets.catalog_id = checks.catalog_id and assets.asset_id = checks.asset_id "
        f"where checks.catalog_id in ({id_list}) order by check_id"
    ).rows:
        definition = msgspec.convert(fields, Definition)
        catalogs[catalog_id][definition.key] = definition
    for catalog_id, asset_id, label in session.query(
        f"select catalog_id, asset_id, asset_label from {relations['dq_asset_log']} "
        f"where asset_kind <> 'source' and catalog_id in ({id_list}) order by asset_id"
    ).rows:
        catalogs[catalog_id][asset_id] = define_build(asset_id, label)
    return catalogs


def _fetch_outcomes(
    session: Session, relations: dict[str, str], invocation_ids: Iterable[str]
) -> dict[str, dict[str, Outcome]]:
    """Return the outcomes of the checks and builds, by invocation id and then by key."""
    outcomes: dict[str, dict[str, Outcome]] = defaultdict(dict)
    for invocation_id, key, *columns in session.query(
        "select invocation_id, check_key, result, reason, rows_scanned, failed_rows, metric, unit, extra "
        f"from {relations['dq_result_log']} where invocation_id in ({_sql_list(invocation_ids)})"
    ).rows:
        outcomes[invocation_id][key] = _parse_outcome(*columns)
    return outcomes


def _parse_outcome(
    result: str, reason: str, rows_scanned: Any, failed_rows: Any, metric: Any, unit: str, extra: str
) -> Outcome:
    """Convert a row of dq_result_log. `extra` is JSON with the fields that have no column."""
    fields = {
        "result": result,
        # The hook of dq 0.1.0 stored some of the database's error messages, which can quote data.
        "reason": safe_reason(reason or "") if result == "error" else reason,
        "unit": unit,
        "metric": None if metric is None else float(metric),
    }
    counts = {"rows_scanned": rows_scanned, "failed_rows": failed_rows}
    integer_counts = {name: int(count) for name, count in counts.items() if count is not None}
    extra_fields = msgspec.json.decode(extra or "{}", type=dict)
    return msgspec.convert(extra_fields | fields | integer_counts, Outcome, strict=False)
