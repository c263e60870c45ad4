"""Generates dbt's docs site, then adds the test results to it.

`dbt docs generate` would overwrite run_results.json, so it writes to the session's own artifacts folder.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from dq.config.atomic import write_atomically
from dq.config.settings import Settings, load_settings
from dq.dbt.artifacts import read_project, read_run
from dq.dbt.artifacts.docs_site import write_notes
from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.dbt.process import require_dbt
from dq.features.docs.notes import build_notes
from dq.history.latest import complete_from_history, last_recorded_run
from dq.model.errors import DqError, NoResults
from dq.model.records import OTHER_TARGET, Run
from dq.project.faults import FaultTracer
from dq.scoring.scorecard import Scorecard, build_scorecard

_RESULT_FILES = ("run_results.json", "sources.json")
_SITE_FILES = ("index.html", "catalog.json")


def build_site(
    connection: Connection,
    history: Path | None,
    generate: bool,
    static: bool,
    report_step: Callable[[str], None],
) -> Scorecard:
    """Add the results to the site, after generating it if `generate` is set.

    `history` is the local history's file, and `static` is as in `dbt docs generate --static`.
    """
    target_path = connection.target_path.absolute()
    settings = load_settings(connection.project)
    connection = connection._replace(project=connection.project.absolute())
    run = _latest_run(target_path, settings, history, connection)
    if not generate:
        return _annotate_site(run, settings, target_path, target_path, static)

    require_dbt()
    report_step("Running `dbt docs generate`")
    connection = connection._replace(target=connection.target or run.environment.target or None)
    with open_session(connection) as session:
        session.generate_docs()
        # The project may have changed since its tests ran, so they are matched with the new manifest.
        for name in _RESULT_FILES:
            (session.artifacts / name).unlink(missing_ok=True)
            if (target_path / name).exists():
                shutil.copy(target_path / name, session.artifacts)
        docs_environment = read_project(session.artifacts, settings).environment
        if docs_environment.location != run.environment.location:
            raise DqError(
                f"The tests ran on {run.environment.location}, but these docs are of {docs_environment}. "
                "Give the --target and --vars of that run."
            )
        run = _latest_run(session.artifacts, settings, history, connection)
        for path in session.artifacts.iterdir():
            # Every folder except dbt's compiled SQL comes from the project's asset-paths.
            if path.is_dir() and path.name != "compiled":
                shutil.copytree(path, target_path / path.name, dirs_exist_ok=True)
            elif path.name in _SITE_FILES:
                write_atomically(target_path / path.name, path.read_bytes())
        return _annotate_site(run, settings, session.artifacts, target_path, static)


def _latest_run(artifacts: Path, settings: Settings, history: Path | None, connection: Connection) -> Run:
    """Return the run in the artifacts, or the one in the history if a later dbt command overwrote it."""
    try:
        run = read_run(artifacts, settings, connection.project)
    except NoResults:
        if history and (artifacts / "manifest.json").exists():
            project = read_project(artifacts, settings)
            if stored_run := last_recorded_run(project, connection.target, history, settings.max_age):
                return stored_run
        raise
    if run.unfit_reason == OTHER_TARGET:
        raise DqError(f"The results cannot go into this site, as {run.unfit_reason}. Run `dbt test` again.")
    # Checks that this run left out keep their latest results from the history.
    return complete_from_history(run, history, settings.max_age, alone=False) if history else run


def _annotate_site(
    run: Run, settings: Settings, site_folder: Path, target_path: Path, static: bool
) -> Scorecard:
    """Score the run, and write the site in `site_folder` to `target_path` with the notes added."""
    card = build_scorecard(run, settings, FaultTracer(run))
    write_notes(site_folder, target_path, build_notes(card), static)
    return card
