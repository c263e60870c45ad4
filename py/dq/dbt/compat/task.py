"""dbt's task for `dbt test`, changed so that dq evaluates the tests that it can and dbt runs the rest.

This module subclasses one of dbt's classes. Import it only after internals.py has checked the names.
"""

import signal
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dbt.adapters.factory import get_adapter
from dbt.artifacts.schemas.results import RunStatus
from dbt.artifacts.schemas.run import RunResult
from dbt.graph.queue import GraphQueue
from dbt.selected_resources import set_selected_resources
from dbt.task.printer import print_run_result_error, print_run_status_line
from dbt.task.runnable import EndRunResult, write_manifest  # type: ignore[attr-defined]
from dbt.task.test import TestTask
from dbt.utils.artifact_upload import PRODUCED_ARTIFACTS_PATHS

from dq.dbt.artifacts.nodes import DQ_PACKAGE
from dq.dbt.compat.patching import patched_attribute
from dq.dbt.compat.selected import SelectedTests

# Most of dbt's task has no annotations.
_UntypedTestTask: Any = TestTask


class SharedScanTask(_UntypedTestTask):  # type: ignore[misc]
    """Calls `answer_tests`, which records a result for each test that it evaluates, and runs the others.

    `before_hooks` is for looking at the selection without running anything. `answer_tests` is then called as
    soon as the tests are selected, and must stop the task by raising an exception.
    """

    def __init__(
        self,
        *dbt_arguments: Any,
        answer_tests: Callable[[SelectedTests], None],
        progress: Callable[[str, int], AbstractContextManager[Callable[[int], None]]],
        before_hooks: bool,
        **dbt_keywords: Any,
    ) -> None:
        super().__init__(*dbt_arguments, **dbt_keywords)
        self._answer_tests = answer_tests
        self._progress = progress
        self._answers_before_hooks = before_hooks

    def run(self) -> Any:
        """Write the artifacts to a folder of drafts, and move them into place only once all are whole."""
        target = Path(self.config.project_target_path)
        target.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix=".dq-", dir=target) as self._draft_folder,
            patched_attribute(
                "dbt.task.runnable.write_manifest", lambda manifest, _: self._draft_manifest(manifest)
            ),
            # dbt would copy every result into the event that it logs at the end, which is slow.
            patched_attribute(
                "dbt.task.runnable.EndRunResult", lambda results, **totals: EndRunResult(**totals)
            ),
        ):
            result = super().run()
            self._publish_drafts()
        return result

    def _draft_manifest(self, manifest: Any) -> None:
        write_manifest(manifest, self._draft_folder)

    def result_path(self) -> str:
        return str(Path(self._draft_folder, "run_results.json"))

    def _publish_drafts(self) -> None:
        interrupt_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for draft in Path(self._draft_folder).iterdir():
                artifact = draft.replace(Path(self.config.project_target_path, draft.name))
                # These are the files that dbt uploads, if it is asked to.
                if str(draft) in PRODUCED_ARTIFACTS_PATHS:
                    PRODUCED_ARTIFACTS_PATHS.remove(str(draft))
                    PRODUCED_ARTIFACTS_PATHS.add(str(artifact))
        finally:
            signal.signal(signal.SIGINT, interrupt_handler)

    def compile_manifest(self) -> None:
        self.graph = self.compiler.compile(self.manifest, write=False)

    def get_graph_queue(self) -> Any:
        """Select the tests without ordering them. A real queue is made only for those left to dbt."""
        selected_ids = self.get_node_selector().get_selected(self.get_selection_spec())
        set_selected_resources(selected_ids)
        return SimpleNamespace(get_selected_nodes=selected_ids.copy)

    def _runtime_initialize(self) -> None:
        super()._runtime_initialize()
        if self._answers_before_hooks:
            with get_adapter(self.config).connection_named("master"):
                self.defer_to_manifest()
            self._answer_tests(SelectedTests(self))
        # dbt writes the manifest before the run as well as after it. Only a hook can need the first one.
        hooks = (node for node in self.manifest.nodes.values() if node.resource_type == "operation")
        if self.args.write_json and any(hook.package_name != DQ_PACKAGE for hook in hooks):
            self._draft_manifest(self.manifest)
            self._publish_drafts()

    def execute_nodes(self) -> Any:
        selected = SelectedTests(self)
        self._answer_tests(selected)
        self.node_results += selected.results

        answered_ids = {result.node.unique_id for result in selected.results}
        remaining = {
            node.unique_id: node for node in self._flattened_nodes if node.unique_id not in answered_ids
        }
        if self.args.FAIL_FAST and any(result.status == "fail" for result in selected.results):
            message = "Skipping due to fail_fast"
            self.node_results += (
                RunResult.from_node(node, RunStatus.Skipped, message) for node in remaining.values()
            )
        elif remaining:
            remaining_graph = self.graph.get_subset_graph(remaining).graph
            self.job_queue = GraphQueue(remaining_graph, self.manifest, set(remaining))
            self.num_nodes = len(remaining)
            with self._progress("Other tests, by dbt", len(remaining)) as self._advance_progress:
                super().execute_nodes()
        return self.node_results

    def _handle_result(self, result: Any) -> None:
        super()._handle_result(result)
        self._advance_progress(1)

    def task_end_messages(self, results: Any) -> None:
        """Log only the totals and the errors. The errors matter, as the scorecard may withhold their text."""
        for result in results:
            if result.status == "error":
                print_run_result_error(result)
        print_run_status_line(results)
