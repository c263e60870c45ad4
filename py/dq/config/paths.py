"""Finding the dbt project and its artifacts, as dbt would."""

from pathlib import Path

from dq.model.errors import DqError

PROJECT_FILE = "dbt_project.yml"


def _project_above(folder: Path) -> Path | None:
    return next((at for at in (folder, *folder.parents) if (at / PROJECT_FILE).is_file()), None)


def require_project(project_dir: Path | None) -> Path:
    found = project_dir or _project_above(Path.cwd())
    if found is None or not (found / PROJECT_FILE).is_file():
        where = project_dir or f"{Path.cwd()} or above it"
        raise DqError(
            f"There is no {PROJECT_FILE} in {where}. Go to your dbt project, or give --project-dir."
        )
    return found


def project_folder(project_dir: Path | None) -> Path:
    """The folder that may hold dq.yml and .dq."""
    if project_dir is not None and not project_dir.is_dir():
        raise DqError(f"The project folder {project_dir} does not exist. Check --project-dir.")
    return project_dir or _project_above(Path.cwd()) or Path.cwd()


def locate(project_dir: Path | None, target_path: Path | None) -> tuple[Path, Path]:
    """The project's folder, and the folder of artifacts. Either alone is enough."""
    project = project_folder(project_dir)
    if target_path is None:
        return project, project / configured_target(project)

    # dbt reads a relative path from the project; a shell completes it from here.
    target = project / target_path
    if not target.exists() and target_path.exists():
        target = target_path
    if target.is_file():
        raise DqError(f"{target} is a file. Give --target-path the folder that holds dbt's artifacts.")
    beside = target.resolve().parent
    if project_dir is None and ((beside / PROJECT_FILE).is_file() or (beside / "dq.yml").is_file()):
        project = beside
    return project, target


def history_file(project: Path, given: Path | None) -> Path:
    """A path that does not exist yet is a file if it has a database's ending, and else a folder."""
    path = given or project / ".dq"
    is_file = path.is_file() or (not path.is_dir() and path.suffix.lower() in (".sqlite", ".sqlite3", ".db"))
    return path if given and is_file else path / "history.sqlite"


def configured_target(project: Path) -> str:
    path = project / PROJECT_FILE
    if not path.is_file():
        if (project / "target").is_dir():
            return "target"
        raise DqError(
            f"There is no {PROJECT_FILE} in {project}. Go to your dbt project, "
            "or give --project-dir or --target-path."
        )

    from dq.config.yaml_files import read_mapping

    target = str(read_mapping(path).get("target-path") or "target")
    if "{{" in target:
        raise DqError(f"{path} sets target-path with Jinja, which only dbt can render. Give --target-path.")
    return target
