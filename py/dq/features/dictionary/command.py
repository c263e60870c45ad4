"""The steps of the `dq dictionary` commands. Each imports only the modules that it needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dq.config.paths import history_file
from dq.dbt.compat.session import Session, open_session
from dq.dbt.connection import Connection
from dq.features.profile.filters import declared_filters
from dq.model.records import Asset
from dq.project.workspace import Workspace, read_workspace
from dq.warehouse.tables import Warehouse, open_warehouse

if TYPE_CHECKING:
    from dq.features.dictionary.audit import Audit
    from dq.features.dictionary.drift import DictionaryVerdict
    from dq.features.dictionary.importing import FieldImport
    from dq.features.dictionary.records import Dictionary


@dataclass(frozen=True)
class DictionarySession:
    """An open project and warehouse, and the selected assets.

    The working directory may change while the session is open, so give its methods absolute paths.
    """

    session: Session
    workspace: Workspace
    warehouse: Warehouse
    assets: list[Asset]
    # True if the user gave neither --select nor --exclude.
    is_whole_project: bool
    # True if findings may quote values from the tables' rows.
    shows_values: bool
    # Where the latest results of the checks are.
    target_path: Path
    history_file: Path

    def audit(
        self, file: Path | None = None, header_pairs: tuple[str, ...] = (), *, for_import: bool = False
    ) -> "Audit":
        """Test the claims of the dictionary in `file`, or else those of the project's YAML.

        `header_pairs` are the FIELD=HEADER values of --map. `for_import` prepares for import_definitions.
        """
        from dq.features.dictionary.audit import audit
        from dq.history.latest import with_latest_results

        dictionary = self._read(file, header_pairs)
        if for_import:
            from dq.features.dictionary.importing import separate_descriptions

            dictionary = separate_descriptions(dictionary)
        workspace, session = self.workspace, self.session
        run = with_latest_results(
            workspace.run,
            workspace.settings,
            session.project,
            self.target_path,
            self.history_file,
            session.target,
        )
        return audit(
            dictionary, workspace, self.warehouse, session.artifacts, run, shows_values=self.shows_values
        )

    def _read(self, file: Path | None, header_pairs: tuple[str, ...]) -> "Dictionary":
        from dq.features.dictionary.reading.from_yaml import read_yaml
        from dq.features.dictionary.reading.headers import parse_header_pairs
        from dq.features.dictionary.reading.matching import read_file

        if file is None:
            return read_yaml(self.workspace, self.assets)
        selection = None if self.is_whole_project else self.assets
        mapping = parse_header_pairs(header_pairs)
        return read_file(file, mapping, self.workspace, selection, self._column_names)

    def _column_names(self, asset: Asset) -> list[str]:
        relation = self.warehouse.relations([asset.id])[asset.id]
        return [] if isinstance(relation, str) else [column.name for column in relation.columns]

    @property
    def default_baseline_path(self) -> Path:
        from dq.features.dictionary import drift

        return self.workspace.folder / drift.BASELINE_FILE_NAME

    def record_baseline(self, path: Path) -> dict[str, str]:
        """Save the assets' columns and types for the gate. Return {label: reason} for unreadable tables."""
        from dq.features.dictionary import drift

        return drift.record_baseline(
            path, self.workspace, self.warehouse, self.assets, is_whole_project=self.is_whole_project
        )

    def run_gate(
        self, file: Path | None, header_pairs: tuple[str, ...], baseline_path: Path | None
    ) -> tuple["DictionaryVerdict", "Audit"]:
        """Audit the dictionary, and compare the tables' columns with a recorded baseline, if there is one."""
        from dq.features.dictionary import drift

        if baseline_path is None and self.default_baseline_path.exists():
            baseline_path = self.default_baseline_path
        baseline = drift.read_baseline(baseline_path, self.warehouse.adapter) if baseline_path else None
        audit = self.audit(file, header_pairs)
        verdict = drift.decide_verdict(
            audit,
            baseline,
            self.workspace,
            self.warehouse,
            self.assets,
            is_whole_project=self.is_whole_project,
        )
        return verdict, audit

    def import_definitions(self, audit: "Audit", *, dry_run: bool) -> tuple[list["FieldImport"], list[str]]:
        """Write the audited definitions into the YAML. Return what became of each, and the changed files."""
        from dq.features.dictionary.importing import import_fields
        from dq.project.writer.writer import Writer

        writer = Writer(self.session, self.workspace)
        field_imports = import_fields(audit, writer)
        written_files = [] if dry_run else writer.commit()
        return field_imports, written_files


@contextmanager
def open_dictionary_session(
    connection: Connection,
    select: Sequence[str],
    exclude: Sequence[str],
    history_path: Path | None,
    *,
    shows_values: bool,
    shows_database_messages: bool,
) -> Iterator[DictionarySession]:
    target_path = connection.target_path.absolute()
    history = history_file(connection.project, history_path).absolute()
    with open_session(connection) as session:
        workspace = read_workspace(session.project, session.artifacts)
        assets = workspace.selected(select, exclude)
        filters = declared_filters(workspace)
        with open_warehouse(
            session, shows_database_messages=shows_database_messages, filters=filters
        ) as warehouse:
            yield DictionarySession(
                session,
                workspace,
                warehouse,
                assets,
                is_whole_project=not select and not exclude,
                shows_values=shows_values,
                target_path=target_path,
                history_file=history,
            )
