"""The steps of `dq suggest`: make suggestions for the selected assets, and apply or reject them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dq.config.paths import history_file
from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.features.profile.filters import declared_filters
from dq.features.suggest import decisions
from dq.features.suggest.records import Suggestions
from dq.features.suggest.runs import count_recorded_runs
from dq.features.suggest.suggester import Suggester
from dq.features.suggest.tables import one_asset_per_table, related_assets
from dq.project.workspace import read_workspace
from dq.warehouse.tables import open_warehouse


class SuggestOutcome(NamedTuple):
    """The suggestions that were made, and what became of them."""

    suggestions: Suggestions
    asset_count: int
    # None unless the suggestions were applied.
    written_files: list[str] | None
    # The reason why a suggestion could not be written, by its handle, such as "orders.email:data_class".
    not_added: dict[str, str]


def suggest_checks(
    connection: Connection,
    select: Sequence[str],
    exclude: Sequence[str],
    *,
    only: Sequence[str],
    lists_all: bool,
    applies: bool,
    sample_rows: int | None,
    lists_values: bool,
    shows_database_messages: bool,
    history_path: Path | None,
) -> SuggestOutcome:
    """Suggest checks for the project's own assets and, with `applies`, add them to its YAML.

    `only` holds the patterns of --only, `lists_all` is --all, and `lists_values` is --values.
    """
    # The path is made absolute first, because a session may change the working directory.
    history_database = history_file(connection.project, history_path).absolute()
    with open_session(connection) as session:
        workspace = read_workspace(session.project, session.artifacts)
        assets = [
            asset for asset in workspace.selected(select, exclude) if workspace.is_in_root_project(asset.id)
        ]
        # This is the command that `dq score` prints beside a gap.
        closes_gaps = bool(select) and len(one_asset_per_table(workspace, assets)) == 1
        if only:
            # Where a check belongs depends on the tables that its column comes from and goes to.
            named_ids = {asset.id for asset in decisions.named_assets(assets, only)}
            related_ids = related_assets(workspace.run, named_ids)
            assets = [asset for asset in assets if asset.id in related_ids]
        filters = declared_filters(workspace)
        with open_warehouse(
            session, shows_database_messages=shows_database_messages, filters=filters
        ) as warehouse:
            run_count = count_recorded_runs(session, warehouse, workspace.run, history_database)
            suggester = Suggester(workspace, warehouse, run_count, lists_values=lists_values)
            suggestions = suggester.suggest(
                assets, sample_rows, only, lists_all=lists_all, closes_gaps=closes_gaps
            )
        if not applies:
            return SuggestOutcome(suggestions, len(assets), written_files=None, not_added={})
        written_files, not_added = decisions.apply(session, workspace, suggestions.suggested)
        return SuggestOutcome(suggestions, len(assets), written_files, not_added)


def reject_suggestions(connection: Connection, patterns: Sequence[str]) -> Path:
    """Note in dq.yml never to make these suggestions again, and return that file's path."""
    with open_session(connection) as session:
        return decisions.reject(read_workspace(session.project, session.artifacts), patterns)
