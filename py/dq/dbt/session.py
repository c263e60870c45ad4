"""dbt in this process, on the user's project and profile."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from dq.config.paths import PROJECT_FILE
from dq.config.yaml_files import read_mapping
from dq.dbt.client import Client, QueryResult
from dq.dbt.macros import Macros
from dq.dbt.process import require
from dq.model.errors import DqError
from dq.model.messages import kind_of_error

_LIGHT = ("--no-write-json", "--no-populate-cache")


class Connection(NamedTuple):
    """dbt's own flags for finding the user's profile."""

    project: Path
    target_path: Path
    profiles_dir: Path | None = None
    profile: str | None = None
    target: str | None = None
    vars: str | None = None


def flags_of(connection: Connection) -> list[str]:
    flags = {
        "project-dir": connection.project,
        "profiles-dir": connection.profiles_dir,
        "profile": connection.profile,
        "target": connection.target,
        "vars": connection.vars,
    }
    return [f"--{name}={value}" for name, value in flags.items() if value is not None]


def dbt_error(error: BaseException) -> DqError:
    """Return what stopped dbt. A query that a model or a hook ran can quote the data in its error."""
    text = str(error).strip()
    if (
        re.search(r"(Database|Runtime) Error in (model|test|snapshot|operation|hook|analysis)", text)
        and not sys.stderr.isatty()
    ):
        text = f"{kind_of_error(text)}. Run dbt itself to see the message."
    return DqError(f"dbt: {text}")


class Session:
    """It keeps no log, and writes only to `artifacts`."""

    def __init__(self, connection: Connection, artifacts: Path) -> None:
        self.project, self.artifacts = connection.project, artifacts
        self._flags = [*flags_of(connection), "--log-level=none", "--log-level-file=none"]
        self._flags += f"--target-path={artifacts}", f"--log-path={artifacts}"
        with suppress(OSError):
            shutil.copy(connection.target_path / "partial_parse.msgpack", artifacts)
        self.target = connection.target or os.environ.get("DBT_ENGINE_TARGET") or os.environ.get("DBT_TARGET")
        self._defer_flags: list[str] = []
        self.parse()

    def parse(self) -> None:
        self._parse()
        # The partial parse of dbt 1.10 keeps a disabled test that is no longer in its file.
        is_old = self._manifest.metadata.dbt_version.startswith("1.10.")
        if is_old and any(key.startswith("test.") for key in self._manifest.disabled):
            self._parse("--no-partial-parse")

    def _parse(self, *flags: str) -> None:
        self._manifest: Any = None
        self._manifest = self._invoke("parse", "--write-json", *flags)

    def _invoke(self, *arguments: str, listeners: Sequence[Callable[[Any], None]] = ()) -> Any:
        from dbt.cli.main import dbtRunner

        # Results go to stdout, and nothing of dbt's or an adapter's may mix with them.
        with redirect_stdout(sys.stderr):
            done = dbtRunner(self._manifest, list(listeners)).invoke([*arguments, *self._flags])
        if done.exception is not None:
            raise dbt_error(done.exception)
        return done.result

    def defer_to(self, state: Path, *, favor_state: bool) -> None:
        """Make `test_sql` and `render` resolve unbuilt models as dbt's --defer does."""
        self._defer_flags = ["--defer", f"--state={state}", *["--favor-state"] * favor_state]

    def test_sql(self, test_id: str, test_name: str, *, as_shown: bool) -> str:
        """A test's SQL as `dbt compile` renders it or, `as_shown`, as `dbt show` does."""
        # Tests can share a name, and then their compiled file too. A tag in memory selects only this one.
        tag = f"dq_{uuid4().hex}"
        self._manifest.nodes[test_id].tags.append(tag)
        command = ["show", "--limit=0"] if as_shown else ["compile"]
        results = self._invoke(
            *command, f"--select=tag:{tag}", "--indirect-selection=empty", *self._defer_flags, *_LIGHT
        )
        node = next((each.node for each in results if each.node.unique_id == test_id), None)
        if node is None:
            raise DqError(
                f"dbt did not select the test {test_name}. Check DBT_* variables that exclude tests."
            )
        # `dbt show` appends its limit to the node's code, but not to the file.
        return Path(node.compiled_path).read_bytes().decode() if as_shown else str(node.compiled_code)

    def generate_docs(self) -> None:
        if errors := self._invoke("docs", "generate", "--write-json").errors:
            kind = kind_of_error(errors[0])
            raise DqError(
                f"dbt could not read the warehouse's catalog: {kind}. `dbt docs generate` says why."
            )
        if not (self.artifacts / "catalog.json").exists():
            raise DqError("dbt could not compile the project. `dbt compile` says why.")

    def render(self, jinja: str) -> str:
        results = self._invoke("compile", f"--inline={jinja}", *self._defer_flags, *_LIGHT).results
        return str(results[-1].node.compiled_code)

    def run_macro(self, name: str, **arguments: object) -> list[str]:
        """Returns what the macro logged."""
        said: list[str] = []
        errors: list[str] = []

        def listen(event: Any) -> None:
            if event.info.name == "JinjaLogInfo":
                said.append(event.data.msg)
            elif event.info.name in ("RunningOperationCaughtError", "RunningOperationUncaughtError"):
                errors.append(event.data.exc)

        given = f"--args={json.dumps(arguments, ensure_ascii=False)}"
        result = self._invoke("run-operation", name, given, "--no-write-json", listeners=[listen]).results[0]
        if result.status != "success":
            lines = [each.strip() for each in "\n".join(errors).splitlines()]
            raise DqError(next((each for each in lines if each.startswith("dq.")), " ".join(lines)))
        return said

    def query(self, sql: str) -> QueryResult:
        try:
            return Client(self._adapter()).query(sql)
        except DqError as error:
            raise DqError(f"The query failed: {error}") from error
        finally:
            self._adapter().cleanup_connections()

    def _adapter(self) -> Any:
        from dbt.adapters.factory import FACTORY

        return FACTORY.lookup_adapter(self._manifest.metadata.adapter_type)

    def connect(self) -> tuple[Client, Macros]:
        """They last until another method is called: each dbt command replaces the adapter."""
        adapter = self._adapter()
        return Client(adapter), Macros(adapter, self._manifest)

    @property
    def renders_versions_twice(self) -> bool:
        """Whether the tests under a model's `versions` are rendered as the file loads, too."""
        from dbt.parser.schema_renderer import SchemaYamlRenderer

        return SchemaYamlRenderer({}, "models").should_render_keypath(("versions", 0, "data_tests", 0))

    @property
    def nests_arguments(self) -> bool:
        """Whether a test's arguments go under `arguments` in this project."""
        return bool(getattr(self._adapter().config.args, "require_generic_test_arguments_property", True))


def _is_at_home(connection: Connection) -> bool:
    """Whether dbt would take the profile from ~/.dbt."""
    home = Path.home() / ".dbt/profiles.yml"
    if not home.exists():
        return False
    name = connection.profile or os.environ.get("DBT_ENGINE_PROFILE") or os.environ.get("DBT_PROFILE")
    name = str(name or read_mapping(connection.project / PROJECT_FILE).get("profile"))
    return "{{" in name or name in read_mapping(home)


@contextmanager
def in_folder_of_profile(connection: Connection) -> Iterator[Connection]:
    """Gives the connection with paths that hold there."""
    require("dbt.cli", "dbt", "duckdb")
    project, start = connection.project.resolve(), Path.cwd()
    connection = connection._replace(project=project, target_path=connection.target_path.resolve())
    is_found = connection.profiles_dir or (start / "profiles.yml").exists() or _is_at_home(connection)
    if not is_found and (project / "profiles.yml").exists():
        # dbt finds that profile only from the project's folder, so its relative paths start there.
        start = project
    with chdir(start):
        yield connection


@contextmanager
def open_session(connection: Connection) -> Iterator[Session]:
    with in_folder_of_profile(connection) as resolved, tempfile.TemporaryDirectory(prefix="dq-") as folder:
        yield Session(resolved, Path(folder))
