"""The steps of `dq init`: install the dbt package and, if asked, turn on the history in the warehouse."""

from pathlib import Path

from dq.config.paths import require_project
from dq.dbt.connection import Connection
from dq.features.init.history import (
    HOW_TO_KEEP_HISTORY_TABLES,
    WAREHOUSE_UNREACHABLE_NOTICE,
    HistorySettings,
    history_tables_exist,
)
from dq.features.init.install import add_package, builds_history_by_default, installed_copies


def initialize_project(
    project_dir: Path | None, git_entry: dict[str, str] | None, *, upgrade: bool, with_history: bool
) -> list[str]:
    """Add dq to the project, and return the lines that say what was done and what to do next.

    `git_entry` is the entry for packages.yml if dbt is to fetch the package. Without it, dq makes a copy.
    """
    project = require_project(project_dir)
    history_settings = HistorySettings(project)
    if with_history:
        return _install_with_history(project, history_settings, git_entry, upgrade=upgrade)

    lines = add_package(project, git_entry, upgrade)
    if upgrade and not history_settings.was_set:
        lines.append(HOW_TO_KEEP_HISTORY_TABLES)
    lines.append("Next: run `dbt deps`, then add a check such as `dq.completeness` to a column's data_tests.")
    return lines


def _install_with_history(
    project: Path, history_settings: HistorySettings, git_entry: dict[str, str] | None, *, upgrade: bool
) -> list[str]:
    has_tables = _has_history_tables(project)
    # The edit is prepared first, so that nothing is written if dbt_project.yml cannot take it.
    edited_project_file = history_settings.edited_project_file(has_tables=bool(has_tables))
    lines = add_package(project, git_entry, upgrade)
    lines += history_settings.turn_on(edited_project_file, has_tables=bool(has_tables))
    if has_tables is None and not history_settings.was_set:
        lines.append(WAREHOUSE_UNREACHABLE_NOTICE)
    lines.append("Next: run `dbt deps`, then `dbt run --select package:dq`.")
    return lines


def _has_history_tables(project: Path) -> bool | None:
    """Return whether an earlier dq built the history's tables, or None if the warehouse cannot be asked."""
    copies = installed_copies(project)
    if not copies:
        return False
    if any(map(builds_history_by_default, copies)):
        return True
    return history_tables_exist(Connection(project, project / "target"))
