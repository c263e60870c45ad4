"""dbt's task for `dbt test`, with some of its tests answered beforehand."""

import signal
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dq.dbt.macros import PACKAGE
from dq.dbt.selected import Selected
from dq.dbt.shortcuts import replaced

# Those whose internals the tests have run on.
VERSIONS = ("1.10", "1.11", "1.12")

# Takes a title and a total, and gives a function to advance by.
Progress = Callable[[str, int], Any]


class Explained(BaseException):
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


def task_class(
    answer: Callable[[Selected], None], say: Callable[[str], None], progress: Progress, stops: bool
) -> type:
    import dbt.task.runnable
    from dbt.adapters.factory import get_adapter
    from dbt.artifacts.schemas.results import RunStatus
    from dbt.artifacts.schemas.run import RunResult
    from dbt.events.types import EndRunResult
    from dbt.graph.queue import GraphQueue
    from dbt.selected_resources import set_selected_resources
    from dbt.task.printer import print_run_result_error, print_run_status_line
    from dbt.task.test import TestTask
    from dbt.utils.artifact_upload import PRODUCED_ARTIFACTS_PATHS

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
                self._publish()
            return result

        def _publish(self) -> None:
            usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                for draft in Path(self._draft).iterdir():
                    placed = draft.replace(Path(self.config.project_target_path, draft.name))
                    # These are the files that dbt uploads, if it is asked to.
                    if str(draft) in PRODUCED_ARTIFACTS_PATHS:
                        PRODUCED_ARTIFACTS_PATHS.remove(str(draft))
                        PRODUCED_ARTIFACTS_PATHS.add(str(placed))
            finally:
                signal.signal(signal.SIGINT, usual)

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
                raise Explained
            # dbt also writes the manifest before the run. Only a hook could miss that one.
            hooks = (each for each in self.manifest.nodes.values() if each.resource_type == "operation")
            if self.args.write_json and any(each.package_name != PACKAGE for each in hooks):
                write_manifest(self.manifest, self._draft)
                self._publish()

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
            """dbt's log gets only the totals, and each error, which the scorecard may withhold."""
            for each in results:
                if each.status == "error":
                    print_run_result_error(each)
            print_run_status_line(results)

    return Task
