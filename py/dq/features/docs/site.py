"""Generates the site away from the test results, and moves it in beside them."""

import shutil
from collections.abc import Callable
from pathlib import Path

from dq.config.atomic import write_whole
from dq.config.settings import Settings, load_settings
from dq.dbt import Connection, open_session
from dq.dbt.artifacts import read_project, read_run
from dq.dbt.artifacts.docs_site import write_notes
from dq.features.docs.notes import notes_on
from dq.history.latest import from_history, with_history
from dq.model.errors import DqError, NoResults
from dq.model.records import OTHER_TARGET, Run
from dq.scoring.scorecard import Scorecard, build_scorecard

_RESULTS = ("run_results.json", "sources.json")
_SITE = ("index.html", "catalog.json")


def build_site(
    connection: Connection, history: Path | None, generate: bool, static: bool, report: Callable[[str], None]
) -> Scorecard:
    target, settings = connection.target_path.absolute(), load_settings(connection.project)
    connection = connection._replace(project=connection.project.absolute())
    run = _latest(target, settings, history, connection)
    if not generate:
        return _annotate(run, settings, target, target, static)

    report("Running `dbt docs generate`")
    connection = connection._replace(target=connection.target or run.environment.target or None)
    with open_session(connection) as session:
        session.generate_docs()
        # The project may have changed since its tests ran, so they are matched with the new manifest.
        for name in _RESULTS:
            (session.artifacts / name).unlink(missing_ok=True)
            if (target / name).exists():
                shutil.copy(target / name, session.artifacts)
        documented = read_project(session.artifacts, settings).environment
        if documented.location != run.environment.location:
            raise DqError(
                f"The tests ran on {run.environment.location}, but these docs are of {documented}. "
                "Give the --target and --vars of that run."
            )
        run = _latest(session.artifacts, settings, history, connection)
        for path in session.artifacts.iterdir():
            # A folder is one of the project's asset-paths, but for dbt's compiled SQL.
            if path.is_dir() and path.name != "compiled":
                shutil.copytree(path, target / path.name, dirs_exist_ok=True)
            elif path.name in _SITE:
                write_whole(target / path.name, path.read_bytes())
        return _annotate(run, settings, session.artifacts, target, static)


def _latest(artifacts: Path, settings: Settings, history: Path | None, connection: Connection) -> Run:
    """If another dbt command has overwritten the results, the history may still have them."""
    try:
        run = read_run(artifacts, settings, connection.project)
    except NoResults:
        if history and (artifacts / "manifest.json").exists():
            project = read_project(artifacts, settings)
            if found := from_history(project, connection.target, history, settings.max_age):
                return found
        raise
    if run.unfit == OTHER_TARGET:
        raise DqError(f"The results cannot go into this site, as {run.unfit}. Run `dbt test` again.")
    return with_history(run, history, settings.max_age, alone=False) if history else run


def _annotate(run: Run, settings: Settings, source: Path, target: Path, static: bool) -> Scorecard:
    card = build_scorecard(run, settings.weights)
    write_notes(source, target, notes_on(card), static)
    return card
