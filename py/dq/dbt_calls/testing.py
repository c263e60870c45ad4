"""`dbt test` in this process, with some of its tests answered beforehand.

dbt still selects, runs the hooks and the other tests, and writes the artifacts.
"""

import os
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from dq.dbt_calls.selected import Selected
from dq.dbt_calls.session import Connection, flags_of, in_folder_of_profile
from dq.dbt_calls.shortcuts import replaced, running_quickly, starting_quickly
from dq.errors import DqError
from dq.project import PROJECT_FILE
from dq.yaml_files import read_mapping

# Those whose internals the tests have run on.
VERSIONS = ("1.10", "1.11", "1.12")

_OF_RESULTS = ("LogTestResult", "RunResultWarning", "RunResultWarningMessage")

# Takes a title and a total, and gives a function to advance by.
Progress = Callable[[str, int], Any]


class Result(NamedTuple):
    name: str
    # dbt's word for it.
    status: str
    # Only of a hook or a unit test, which the scorecard does not show.
    message: str | None
    is_hook: bool


class Finished(NamedTuple):
    succeeded: bool
    # None if dbt wrote none.
    artifacts: Path | None
    results: list[Result]


class _Explained(BaseException):
    """It gets past dbt's handlers as an interruption does."""


def why_unfused() -> str | None:
    """Why this dbt's internals cannot be used."""
    import dbt.version
    from dbt.compilation import Compiler
    from dbt.task.test import TestRunner, TestTask

    installed = dbt.version.__version__
    needed = {
        TestTask: (
            "execute_nodes",
            "result_path",
            "compile_manifest",
            "get_graph_queue",
            "task_end_messages",
            "_handle_result",
        ),
        TestRunner: ("build_test_run_result",),
        Compiler: ("_create_node_context", "_recursively_prepend_ctes"),
    }
    if ".".join(installed.split(".")[:2]) not in VERSIONS:
        return f"dq knows the internals of dbt-core {', '.join(VERSIONS)}, and this is {installed}"
    missing = [name for kind, names in needed.items() for name in names if not hasattr(kind, name)]
    return f"dbt-core {installed} lacks {missing[0]}" if missing else None


def run_tests(
    connection: Connection,
    flags: Sequence[str],
    answer: Callable[[Selected], None],
    say: Callable[[str], None],
    progress: Progress,
    *,
    stop_after_answer: bool = False,
) -> Finished:
    """`answer` records the results of the tests that it can. With `stop_after_answer`, that is all."""
    with in_folder_of_profile(connection) as connection, starting_quickly(), ExitStack() as stack:
        from dbt.cli.main import dbtRunner

        if reason := why_unfused():
            say(f"Every test goes to `dbt test`: {reason}.")
            if stop_after_answer:
                return Finished(True, None, [])
        else:
            stack.enter_context(
                replaced("dbt.task.test.TestTask", _task(answer, say, progress, stop_after_answer))
            )
            stack.enter_context(running_quickly())

        def listen(event: Any) -> None:
            name = event.info.name
            if name in ("JinjaLogInfo", "PrintEvent") or (
                event.info.level == "warn" and name not in _OF_RESULTS
            ):
                say(event.info.msg)

        arguments = ["test", *flags, *flags_of(connection), f"--target-path={connection.target_path}"]
        # dbt records its command from sys.argv, where this one would read "dbt run".
        with redirect_stdout(sys.stderr), replaced("sys.argv", ["dbt", *arguments]):
            done: Any = dbtRunner(callbacks=[listen]).invoke(
                [*arguments, *_log_flags(flags, connection.project)]
            )
    if isinstance(done.exception, _Explained):
        return Finished(True, None, [])
    if isinstance(done.exception, KeyboardInterrupt):
        raise DqError("Interrupted. The queries were cancelled, and no result was written.")
    if done.exception is not None:
        raise DqError(f"dbt: {str(done.exception).strip()}")
    results = [
        Result(
            each.node.name, str(each.status), None if kind == "test" else each.message, kind == "operation"
        )
        for each in getattr(done.result, "results", ())
        for kind in [each.node.resource_type]
    ]
    is_written = getattr(done.result, "args", {}).get("write_json")
    return Finished(done.success, connection.target_path if is_written else None, results)


def _log_flags(flags: Sequence[str], project: Path) -> list[str]:
    """Nothing on the console, and the usual log file, unless the user asks otherwise."""
    named = {each.partition("=")[0] for each in flags}
    of_project = read_mapping(project / PROJECT_FILE).get("flags")

    def is_set(name: str) -> bool:
        return (
            f"--{name.replace('_', '-')}" in named
            or any(os.environ.get(f"{prefix}_{name.upper()}") for prefix in ("DBT", "DBT_ENGINE"))
            or (isinstance(of_project, dict) and name in of_project)
        )

    if "-d" in named or is_set("debug") or is_set("log_level"):
        return []
    # The file's level would follow the console's.
    return ["--log-level=none", *["--log-level-file=debug"] * (not is_set("log_level_file"))]


def _task(
    answer: Callable[[Selected], None], say: Callable[[str], None], progress: Progress, stops: bool
) -> type:
    import dbt.task.runnable
    from dbt.adapters.factory import get_adapter
    from dbt.artifacts.schemas.results import RunStatus
    from dbt.artifacts.schemas.run import RunResult
    from dbt.events.types import EndRunResult
    from dbt.graph.queue import GraphQueue
    from dbt.selected_resources import set_selected_resources
    from dbt.task.test import TestTask

    base: Any = TestTask
    write_manifest = dbt.task.runnable.write_manifest  # type: ignore[attr-defined]

    class Task(base):  # type: ignore[misc]
        def run(self) -> Any:
            """The artifacts go to a folder of their own, and take their places only once all are whole."""
            target = Path(self.config.project_target_path)
            target.mkdir(parents=True, exist_ok=True)
            with (
                # The last event of its debug log would hold every result.
                replaced("dbt.task.runnable.EndRunResult", lambda results, **rest: EndRunResult(**rest)),
                tempfile.TemporaryDirectory(prefix=".dq-", dir=target) as self._draft,
                replaced(
                    "dbt.task.runnable.write_manifest",
                    lambda manifest, _: write_manifest(manifest, self._draft),
                ),
            ):
                result = super().run()
                usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
                try:
                    for name in Path(self._draft).iterdir():
                        name.replace(target / name.name)
                finally:
                    signal.signal(signal.SIGINT, usual)
            return result

        def result_path(self) -> str:
            return str(Path(self._draft, "run_results.json"))

        def compile_manifest(self) -> None:
            self.graph = self.compiler.compile(self.manifest, write=False)

        def get_graph_queue(self) -> Any:
            """Ordering a queue takes time, so the real one is made only for the tests that are left."""
            found = self.get_node_selector().get_selected(self.get_selection_spec())
            set_selected_resources(found)
            return SimpleNamespace(get_selected_nodes=found.copy)

        def _runtime_initialize(self) -> None:
            super()._runtime_initialize()
            if stops:
                adapter = get_adapter(self.config)
                with adapter.connection_named("master"):
                    self.defer_to_manifest()
                answer(Selected(self))
                raise _Explained

        def execute_nodes(self) -> Any:
            try:
                selected = Selected(self)
                answer(selected)
                results = selected.results
            except (AttributeError, ImportError, KeyError, TypeError) as error:
                say(f"Every test goes to `dbt test`, as this dbt differs from those that dq knows: {error!r}")
                results = []
            self.node_results += results
            done = {each.node.unique_id for each in results}
            left = {each.unique_id: each for each in self._flattened_nodes if each.unique_id not in done}
            if self.args.FAIL_FAST and any(each.status == "fail" for each in results):
                message = "Skipping due to fail_fast"
                self.node_results += (
                    RunResult.from_node(each, RunStatus.Skipped, message) for each in left.values()
                )
            elif left:
                self.job_queue = GraphQueue(self.graph.get_subset_graph(left).graph, self.manifest, set(left))
                self.num_nodes = len(left)
                with progress("Other tests, by dbt", len(left)) as self._advance:
                    super().execute_nodes()
            return self.node_results

        def _handle_result(self, result: Any) -> None:
            super()._handle_result(result)
            self._advance(1)

        def task_end_messages(self, results: Any) -> None:
            """The scorecard says it. dbt's log still gets each error, which the scorecard may withhold."""
            super().task_end_messages([each for each in results if each.status == "error"])

    return Task
