"""Runs dbt in this process on the user's project and profile, without touching their target folder."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from dq.dbt.compat.client import Client, QueryResult
from dq.dbt.compat.internals import NEEDED_FOR_SESSIONS, NEEDED_FOR_WRITING_YAML, require_internals
from dq.dbt.compat.invoke import invoke_dbt
from dq.dbt.compat.parsed_project import ParsedProject
from dq.dbt.connection import Connection, chdir_for_profile, dbt_environment_variable, flags_of
from dq.model.errors import DqError
from dq.model.messages import kind_of_error

_COMPILE_ONLY_FLAGS = ("--no-write-json", "--no-populate-cache")


class Session:
    """A parsed project on which dbt commands can run.

    It keeps no log, and writes only to `artifacts`: a temporary folder that takes the place of target/.
    """

    def __init__(self, connection: Connection, artifacts: Path) -> None:
        require_internals(NEEDED_FOR_SESSIONS)
        self.project = connection.project
        self.artifacts = artifacts
        self.target = connection.target or dbt_environment_variable("TARGET")
        self._flags = [
            *flags_of(connection),
            "--log-level=none",
            "--log-level-file=none",
            f"--target-path={artifacts}",
            f"--log-path={artifacts}",
        ]
        self._defer_flags: list[str] = []
        # With a copy of the user's partial parse file, dbt reads only the files that have changed.
        with suppress(OSError):
            shutil.copy(connection.target_path / "partial_parse.msgpack", artifacts)
        self.parse()

    def parse(self) -> None:
        """Parse the project as its files stand now, and write its manifest to `artifacts`."""
        self._parse()
        # The partial parse of dbt 1.10 keeps a disabled test that has been removed from its file.
        is_dbt_1_10 = self._manifest.metadata.dbt_version.startswith("1.10.")
        if is_dbt_1_10 and any(node_id.startswith("test.") for node_id in self._manifest.disabled):
            self._parse("--no-partial-parse")

    def _parse(self, *flags: str) -> None:
        # Given a manifest, dbt would return it and parse nothing.
        self._manifest: Any = None
        self._manifest = self._invoke("parse", "--write-json", *flags)

    def _invoke(self, *arguments: str, listeners: Sequence[Callable[[Any], None]] = ()) -> Any:
        return invoke_dbt([*arguments, *self._flags], listeners, self._manifest).result

    def defer_to(self, state: Path, *, favor_state: bool) -> None:
        """Make `test_sql` and `render` resolve unbuilt models as dbt's --defer does."""
        self._defer_flags = ["--defer", f"--state={state}"]
        if favor_state:
            self._defer_flags.append("--favor-state")

    def test_sql(self, test_id: str, test_name: str, *, via_dbt_show: bool) -> str:
        """Return a test's SQL as either `dbt show` or `dbt compile` renders it."""
        # Tests can share a name, and then their compiled file too. A tag in memory selects only this one.
        tag = f"dq_{uuid4().hex}"
        self._manifest.nodes[test_id].tags.append(tag)
        command = ["show", "--limit=0"] if via_dbt_show else ["compile"]
        selection = f"--select=tag:{tag}", "--indirect-selection=empty"
        results = self._invoke(*command, *selection, *self._defer_flags, *_COMPILE_ONLY_FLAGS)
        node = next((result.node for result in results if result.node.unique_id == test_id), None)
        if node is None:
            raise DqError(
                f"dbt did not select the test {test_name}. Check DBT_* variables that exclude tests."
            )
        # `dbt show` appends its limit to the node's code, but not to the file.
        return Path(node.compiled_path).read_bytes().decode() if via_dbt_show else str(node.compiled_code)

    def generate_docs(self) -> None:
        if errors := self._invoke("docs", "generate", "--write-json").errors:
            kind = kind_of_error(errors[0])
            raise DqError(
                f"dbt could not read the warehouse's catalog: {kind}. `dbt docs generate` says why."
            )
        if not (self.artifacts / "catalog.json").exists():
            raise DqError("dbt could not compile the project. `dbt compile` says why.")

    def render(self, jinja: str) -> str:
        """Return what `dbt compile --inline` makes of the text."""
        results = self._invoke(
            "compile", f"--inline={jinja}", *self._defer_flags, *_COMPILE_ONLY_FLAGS
        ).results
        return str(results[-1].node.compiled_code)

    def run_macro(self, name: str, **arguments: object) -> list[str]:
        """Run a macro with `dbt run-operation`, and return the lines that it logged."""
        logged_lines: list[str] = []
        errors: list[str] = []

        def listen(event: Any) -> None:
            if event.info.name == "JinjaLogInfo":
                logged_lines.append(event.data.msg)
            elif event.info.name in ("RunningOperationCaughtError", "RunningOperationUncaughtError"):
                errors.append(event.data.exc)

        arguments_flag = f"--args={json.dumps(arguments, ensure_ascii=False)}"
        operation = self._invoke("run-operation", name, arguments_flag, "--no-write-json", listeners=[listen])
        if operation.results[0].status != "success":
            # dq's macros begin their errors with "dq.", and dbt surrounds that line with a call stack.
            error_lines = [line.strip() for line in "\n".join(errors).splitlines()]
            raise DqError(
                next((line for line in error_lines if line.startswith("dq.")), " ".join(error_lines))
            )
        return logged_lines

    def query(self, sql: str) -> QueryResult:
        client = Client(self._adapter())
        try:
            return client.query(sql)
        except DqError as error:
            raise DqError(f"The query failed: {error}") from error
        finally:
            client.close()

    def parsed_project(self) -> ParsedProject:
        """Return the project for running checks. It lasts until the next dbt command replaces the adapter."""
        return ParsedProject(self._adapter(), self._manifest)

    def _adapter(self) -> Any:
        from dbt.adapters.factory import FACTORY

        return FACTORY.lookup_adapter(self._manifest.metadata.adapter_type)

    @property
    def database_file(self) -> Path | None:
        """The profile's DuckDB file, which a connection creates if it is missing. Else None."""
        if self._manifest.metadata.adapter_type != "duckdb":
            return None
        path = str(self._adapter().config.credentials.path)
        # This leaves out :memory: and addresses such as md:shop, but not a drive letter.
        return None if path.startswith(":") or ":" in path[2:] or not path else Path(path).expanduser()

    @property
    def renders_versions_twice(self) -> bool:
        """Whether dbt also renders the tests under a model's `versions` as it loads their file."""
        require_internals(NEEDED_FOR_WRITING_YAML)
        from dbt.parser.schema_renderer import SchemaYamlRenderer

        return SchemaYamlRenderer({}, "models").should_render_keypath(("versions", 0, "data_tests", 0))

    @property
    def nests_arguments(self) -> bool:
        """Whether a test's arguments go under `arguments` in this project."""
        return bool(getattr(self._adapter().config.args, "require_generic_test_arguments_property", True))


@contextmanager
def open_session(connection: Connection) -> Iterator[Session]:
    with chdir_for_profile(connection) as connection, tempfile.TemporaryDirectory(prefix="dq-") as folder:
        yield Session(connection, Path(folder))
