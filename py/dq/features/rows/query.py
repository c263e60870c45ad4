"""The query for a check's bad rows."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dq.dbt import Connection, Session
from dq.dbt.artifacts import read_last_options
from dq.model.errors import DqError
from dq.model.records import SOURCE_FRESHNESS, Check, Run

_CANNOT_JUDGE = re.compile("-- Not evaluated: (.*)")
# dbt's own tests return the bad values without their rows, in a column of this name.
_VALUE_COLUMNS = {
    "dbt.unique": "unique_field",
    "dbt.accepted_values": "value_field",
    "dbt.relationships": "from_field",
}


class Deferral(NamedTuple):
    state: Path
    favor_state: bool


def deferral(
    connection: Connection, defer: bool | None, state: Path | None, favor_state: bool
) -> Deferral | None:
    """Return what to defer to. With neither --defer nor --no-defer, follow the last run on this target."""
    if defer is None and state is None:
        with suppress(DqError):
            target, options = read_last_options(connection.target_path)
            if options.defer_to and target == connection.target:
                folder = connection.project / options.defer_to
                if (folder / "manifest.json").is_file():
                    return Deferral(folder.absolute(), options.favor_state)
        return None
    if defer is False:
        return None
    if not (defer and state):
        raise DqError(
            "Give --defer and --state together. --state is the folder with the other manifest.json."
        )
    # As in dbt, a relative path starts from the project.
    return Deferral((connection.project / state).absolute(), favor_state)


def bad_rows_sql(session: Session, check: Check) -> str:
    if check.test == SOURCE_FRESHNESS:
        raise DqError(
            f"{check.name} is a source's freshness, which has no bad rows. `dq score` shows its age."
        )
    ours = (check.test or "").startswith("dq.")
    sql = session.test_sql(check.id, check.name, as_shown=ours).strip()
    if ours and (blind := _CANNOT_JUDGE.search(sql)):
        raise DqError(f"{check.name} is not evaluated, so it has no bad rows to show: {blind[1]}.")
    column = check.arguments.get("column_name")
    if check.test == "dbt.not_null":
        bad = f"{column} is null"
    elif check.test in _VALUE_COLUMNS:
        bad = f"{column} in (\nselect {_VALUE_COLUMNS[check.test]} from (\n{sql}\n) dq_values\n)"
    else:
        return sql
    # The column and the filter are the user's SQL, as in the test itself.
    rows = session.render(f"select * from {check.arguments['model']}").strip()
    kept = f"({check.where}\n) and " if check.where else ""
    return f"{rows}\nwhere {kept}{bad}"


def limited(sql: str, rows: int) -> str:
    return f"select * from (\n{sql}\n) dq_rows limit {rows}"


def leading_columns(run: Run, check: Check) -> list[str]:
    """What to show first: the asset's keys, as its uniqueness checks tell them, then what was checked."""

    def named(each: Check) -> list[str]:
        listed = (
            each.arguments.get(name) for name in ("key", "columns", "combination_of_columns", "column_list")
        )
        return [
            *each.columns,
            *(
                str(name)
                for names in listed
                for name in (names if isinstance(names, list) else [names])
                if name
            ),
        ]

    keys = [each for each in run.checks if each.asset == check.asset and each.dimension == "uniqueness"]
    names = [name.lower() for each in (*keys, check) for name in named(each)]
    return [*(name + side for name in names for side in ("", "__other")), "dq__reason"]
