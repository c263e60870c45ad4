"""`dq init`: a copy of the dbt package in the project, and an entry that points to it."""

import re
import shutil
from pathlib import Path
from typing import Any

from dq.config.atomic import write_whole
from dq.config.paths import PROJECT_FILE
from dq.config.yaml_files import parse_mapping, read_mapping, read_small_file
from dq.features.init.packages_file import with_entry
from dq.model.errors import DqError

COPY = "vendor/dq"
_FOLDERS = ("macros", "models", "tests/generic")


def _package_root() -> Path:
    """Inside the wheel, or the root of a checkout."""
    module = Path(__file__).resolve().parent
    # A wheel carries the dbt package here. In a clone, the repository itself is the package.
    return module / "dbt_package" if (module / "dbt_package").is_dir() else module.parents[3]


def _package_files(root: Path) -> dict[str, bytes]:
    paths = [root / PROJECT_FILE, *(path for name in _FOLDERS for path in (root / name).rglob("*.*"))]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def add_package(project: Path, source: dict[str, str] | None, upgrade: bool) -> list[str]:
    """Returns what it did, a line a step. All is checked before anything is written."""
    if _is_dq(project):
        raise DqError(
            f"The project in {project} is itself named dq, so dbt cannot install dq in it. Rename it."
        )
    path = _packages_path(project)
    try:
        text = read_small_file(path).decode() if path.exists() else ""
    except UnicodeDecodeError as error:
        raise DqError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    entries = parse_mapping(text, path).get("packages")
    listed = (
        next((each for each in entries if _names_dq(project, each)), None)
        if isinstance(entries, list)
        else None
    )
    entry = listed or source or {"local": COPY}
    if listed and source and listed != source:
        raise DqError(f"{path} already lists dq from another place. Edit or remove that entry.")
    edited = None if listed else with_entry(text, entry, path)

    steps = []
    if Path(str(entry.get("local"))) == Path(COPY):
        steps += _copy(project / COPY, upgrade)
    if edited is not None:
        write_whole(path, edited.encode())
        steps.append(f"Added dq to {path.name}.")
    else:
        steps.append(f"{path.name} already lists dq.")
    return steps


def installed_copies(project: Path) -> list[Path]:
    return [folder for folder in (project / COPY, project / "dbt_packages/dq") if _is_dq(folder)]


def builds_history_unasked(package: Path) -> bool:
    """Return whether this is the package of dq 0.1.0, whose history was on by default."""
    return not (package / "macros/history/relations.sql").exists()


def _packages_path(project: Path) -> Path:
    """dbt takes packages from either file, but not from both."""
    dependencies = project / "dependencies.yml"
    if dependencies.exists() and "packages" in read_mapping(dependencies):
        return dependencies
    return project / "packages.yml"


def _is_dq(folder: Path) -> bool:
    return (folder / PROJECT_FILE).is_file() and read_mapping(folder / PROJECT_FILE).get("name") == "dq"


def _names_dq(project: Path, entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    if "local" in entry:
        return Path(str(entry["local"])) == Path(COPY) or _is_dq(project / str(entry["local"]))
    if "git" not in entry:
        return False
    lock = project / "package-lock.yml"
    locked = (read_mapping(lock).get("packages") or []) if lock.exists() else []
    names = [
        each.get("name") for each in locked if isinstance(each, dict) and each.get("git") == entry["git"]
    ]
    return "dq" in names or bool(re.search(r"[/:](dbt[-_])?dq(\.git)?/?$", str(entry["git"])))


def _copy(folder: Path, upgrade: bool) -> list[str]:
    files = _package_files(_package_root())
    if folder.exists() and any(folder.iterdir()):
        if not _is_dq(folder):
            raise DqError(f"{folder} holds something other than dq. Move it, or use --git.")
        if _package_files(folder) == files:
            return []
        if not upgrade:
            return [f"{COPY} differs from this version. `dq init --upgrade` replaces it, edits included."]
        for name in _FOLDERS:
            shutil.rmtree(folder / name, ignore_errors=True)
    for name, content in files.items():
        write_whole(folder / name, content)
    return [f"Copied the dq package to {COPY}; commit it with your project."]
