"""`dq history pull`: the runs that the package's hook recorded, into the local history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dq.dbt import Session
from dq.dbt.artifacts import read_own_relations
from dq.history import database
from dq.history.recordings import Recording
from dq.history.store import Store
from dq.history.timeline import Timeline
from dq.model.errors import DqError
from dq.model.messages import safe_reason
from dq.model.records import Definition, Environment, Invocation, Outcome, define_build

FORMAT = 1
# A query fetches this many runs, so that memory does not grow with the history.
RUNS_AT_ONCE = 20

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
HISTORY_IS_OFF = (
    "The history in the warehouse is off. `dq init --history` turns it on. To go on with the tables that "
    "you have, add `dq_history: true` under `vars` in dbt_project.yml."
)
_BUILD = "`dbt run --select package:dq` builds them."


class _RunRow(NamedTuple):
    invocation_id: str
    history_format: int
    environment: str
    project_name: str
    tested_schema: str
    command: str
    run_micros: int
    catalog_id: str


def pull_runs(session: Session, path: Path, start: datetime | None) -> tuple[int, int]:
    """How many runs were copied, and how many there are."""
    logs = read_own_relations(session.artifacts)
    if "dq_run_log" not in logs:
        raise DqError(HISTORY_IS_OFF)
    since = (start - _EPOCH) // _MICROSECOND if start else 0
    try:
        table = session.query(
            f"select {', '.join(_RunRow._fields)} from {logs['dq_run_log']} "
            f"where run_micros >= {since} order by run_micros"
        )
    except DqError as error:
        raise DqError(f"{error}\nIf dq's tables are not there, {_BUILD}") from error
    # Several targets can share the tables.
    ours, _, target_name = (
        session.render("{{ dq.environment_name() }}\n{{ target.name }}").strip().rpartition("\n")
    )
    runs = [run for run in map(_RunRow._make, table.rows) if run.environment == ours]
    if newer := [run.history_format for run in runs if run.history_format > FORMAT]:
        raise DqError(
            f"The warehouse has history format {newer[0]}, and this dq reads up to {FORMAT}. Upgrade dq."
        )

    # This target reaches the warehouse that holds the runs, whichever target made them.
    targets = (session.target, "") if session.target else ("", target_name)
    homes = {run: Environment(run.project_name, run.tested_schema, *targets) for run in runs}
    with database.reading(path) as connection:
        timelines = {home: Timeline(Store(connection), home) for home in set(homes.values())}
    new = [run for run, home in homes.items() if timelines[home].index_of(run.invocation_id) is None]
    for first in range(0, len(new), RUNS_AT_ONCE):
        try:
            found = list(
                _recordings(session, logs, {run: homes[run] for run in new[first : first + RUNS_AT_ONCE]})
            )
        except msgspec.DecodeError as error:
            raise DqError(f"A row in dq's tables is not as the hook writes it ({error}).") from error
        with database.writing(path) as connection:
            store = Store(connection)
            for recording in found:
                store.add(recording)
    return len(new), len(runs)


def _listed(ids: Iterable[str]) -> str:
    """The ids are dbt's UUIDs. Anything else is left out of the SQL."""
    return ", ".join(f"'{each}'" for each in {"", *ids} if each.replace("-", "").isalnum() or not each)


def _recordings(
    session: Session, logs: dict[str, str], runs: dict[_RunRow, Environment]
) -> Iterator[Recording]:
    catalogs: dict[str, dict[str, Definition]] = defaultdict(dict)
    for catalog, *fields in session.query(
        "select checks.catalog_id, check_key, check_version, check_id, check_name, test_type, "
        "checks.asset_id, asset_label, "
        f"column_name, dimension, severity, is_scored from {logs['dq_check_log']} checks "
        f"left join {logs['dq_asset_log']} assets "
        "on assets.catalog_id = checks.catalog_id and assets.asset_id = checks.asset_id "
        f"where checks.catalog_id in ({_listed(run.catalog_id for run in runs)}) order by check_id"
    ).rows:
        catalogs[catalog][fields[0]] = msgspec.convert(fields, Definition)
    for catalog, asset_id, label in session.query(
        f"select catalog_id, asset_id, asset_label from {logs['dq_asset_log']} where asset_kind <> 'source' "
        f"and catalog_id in ({_listed(run.catalog_id for run in runs)}) order by asset_id"
    ).rows:
        catalogs[catalog][asset_id] = define_build(asset_id, label)

    outcomes: dict[str, dict[str, Outcome]] = defaultdict(dict)
    for invocation_id, key, *fields in session.query(
        "select invocation_id, check_key, result, reason, rows_scanned, failed_rows, metric, unit, extra "
        f"from {logs['dq_result_log']} where invocation_id in ({_listed(run.invocation_id for run in runs)})"
    ).rows:
        outcomes[invocation_id][key] = _outcome(*fields)

    for run, environment in runs.items():
        by_key = outcomes[run.invocation_id]
        # The key of a build is dbt's id. Unit tests and other packages' models are in no catalog.
        builds = {key: define_build(key, key.split(".", 2)[-1]) for key in by_key if "." in key}
        yield Recording(
            environment,
            Invocation(run.invocation_id, _EPOCH + int(run.run_micros) * _MICROSECOND, run.command),
            [(check, by_key.get(key)) for key, check in (builds | catalogs[run.catalog_id]).items()],
        )


def _outcome(
    result: str, reason: str, rows_scanned: Any, failed_rows: Any, metric: Any, unit: str, extra: str
) -> Outcome:
    fields = {
        "result": result,
        # The hook of dq 0.1.0 stored some messages of the database.
        "reason": safe_reason(reason or "") if result == "error" else reason,
        "unit": unit,
        "metric": None if metric is None else float(metric),
    }
    counts = {"rows_scanned": rows_scanned, "failed_rows": failed_rows}
    whole = {name: int(count) for name, count in counts.items() if count is not None}
    return msgspec.convert(
        msgspec.json.decode(extra or "{}", type=dict) | fields | whole, Outcome, strict=False
    )
