"""`dq init --history`: the settings that turn on the history in the warehouse."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from dq.config.atomic import write_atomically
from dq.config.dbt_vars import VARS_FILE, find_var
from dq.config.paths import PROJECT_FILE
from dq.config.yaml_files import parse_mapping, read_small_file
from dq.dbt.artifacts import read_dq_relations
from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.model.errors import DqError
from dq.project.writer.editor import Editor

SCHEMA = "dq"
HOW_TO_KEEP_HISTORY_TABLES = (
    "The history in the warehouse is off unless you turn it on. If you have its tables, keep them where they "
    f"are by adding this line under `vars:` in {PROJECT_FILE}:\n  dq_history: true"
)
WAREHOUSE_UNREACHABLE_NOTICE = (
    "dq could not look in the warehouse for the tables of an earlier dq. If you have them, remove "
    f"`+schema: {SCHEMA}` from {PROJECT_FILE} before the next build, or a new, empty history will begin."
)


def _section(settings: Any, *keys: str) -> dict[Any, Any]:
    """Return the mapping under these nested keys, or an empty one."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def _dq_model_config(settings: dict[Any, Any], name: str) -> object:
    """Return a config that dbt_project.yml sets for dq's models, with or without its `+`."""
    configs = _section(settings, "models", "dq")
    return configs.get(f"+{name}", configs.get(name))


class HistorySettings:
    """Reads and edits what dbt_project.yml says about the history. Only `turn_on` writes the file."""

    def __init__(self, project: Path) -> None:
        self._path = project / PROJECT_FILE
        self._vars_file = project / VARS_FILE
        self._content = read_small_file(self._path)
        self._settings = parse_mapping(self._content, self._path)
        is_var_scoped = "dq_history" in _section(self._settings, "vars", "dq")
        self._vars_path = ["vars", "dq"] if is_var_scoped else ["vars"]
        self._history_var = _section(self._settings, *self._vars_path).get("dq_history")
        self._are_models_disabled = _dq_model_config(self._settings, "enabled") is False

    @property
    def was_set(self) -> bool:
        """Whether the project had turned the history either on or off before this command."""
        is_in_vars_file = self._vars_file.is_file() and find_var(self._vars_file.parent, "dq_history")
        return self._history_var is not None or self._are_models_disabled or bool(is_in_vars_file)

    def edited_project_file(self, *, has_tables: bool) -> bytes:
        """Return dbt_project.yml with the history on. If its tables exist already, their schema stays."""
        if self._are_models_disabled:
            raise DqError(
                f"{self._path} disables dq's models. Remove `+enabled: false` under `models: dq:` first."
            )
        editor = Editor.open(self._path)
        edits: list[tuple[list[str], str, object]] = []
        # If the var holds Jinja, the user decides when the history is on, so it is left alone.
        if self._history_var is not True and "{{" not in str(self._history_var):
            if self._vars_file.is_file() and not self._settings.get("vars"):
                self._require_var_in_vars_file()
            else:
                edits.append((self._vars_path, "dq_history", True))
            if not has_tables and _dq_model_config(self._settings, "schema") is None:
                edits.append((["models", "dq"], "+schema", SCHEMA))
        # A materialization for all models would override the one that dq's models need.
        materializes_all = _section(self._settings, "models").keys() & {"+materialized", "materialized"}
        if materializes_all and not _dq_model_config(self._settings, "materialized"):
            edits.append((["models", "dq"], "+materialized", "dq_history"))
        for path, key, value in edits:
            can_add = editor.cost(path) is not None
            if not can_add:
                raise DqError(
                    f"dq cannot add to `{'.'.join(path)}` in {self._path} without changing other parts. "
                    f"Add `{key}: {str(value).lower()}` there yourself."
                )
            editor.put(path, key, value)
        return editor.text().encode()

    def _require_var_in_vars_file(self) -> None:
        """Raise unless the vars file sets dq_history. dbt 1.12 refuses vars there and in dbt_project.yml."""
        history_var = find_var(self._vars_file.parent, "dq_history")
        if not (history_var and history_var.value):
            raise DqError(
                f"This project keeps its vars in {self._vars_file}. Add `dq_history: true` under `vars:` "
                "there, and run this command again."
            )

    def turn_on(self, edited: bytes, *, has_tables: bool) -> list[str]:
        """Write the content that `edited_project_file` returned, and return what to tell the user."""
        if edited == self._content:
            return [f"{PROJECT_FILE} already turns on the history in the warehouse."]
        write_atomically(self._path, edited)
        schema = _dq_model_config(parse_mapping(edited, self._path), "schema")
        if has_tables:
            where = "where an earlier dq put them, so that their rows stay"
        elif schema:
            where = f"with the custom schema `{schema}`, which dbt names TARGET_SCHEMA_{schema} by default"
        else:
            where = "in the target's schema"
        return [
            f"Turned on the history in {PROJECT_FILE}. `dbt run` and `dbt build` will build these, {where}:",
            "  the tables dq_run_log, dq_asset_log, dq_check_log, dq_result_log and dq_baseline_log",
            "  the views dq_latest_results, dq_issues, dq_asset_scores, dq_dimension_scores, dq_daily_scores",
            "  and dq_coverage",
            "A hook then adds each run's results to the tables: counts, and no value from your rows.",
        ]


def history_tables_exist(connection: Connection) -> bool | None:
    """Return whether the history's tables exist where the settings put them, or None if dq cannot look."""
    with suppress(DqError), open_session(connection._replace(vars="{dq_history: true}")) as session:
        # If even this fails, the warehouse is unreachable. If only the next query does, there are no tables.
        session.query("select 1")
        with suppress(DqError):
            if run_log := read_dq_relations(session.artifacts).get("dq_run_log"):
                session.query(f"select catalog_digest from {run_log} where 1 = 0")
                return True
        return False
    return None
