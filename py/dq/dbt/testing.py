"""`dbt test` in this process, with some of its tests answered beforehand.

dbt still selects, runs the hooks and the other tests, and writes the artifacts.
"""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from dq.config.paths import PROJECT_FILE
from dq.config.yaml_files import read_mapping
from dq.dbt.selected import Selected
from dq.dbt.session import Connection, dbt_error, flags_of, in_folder_of_profile
from dq.dbt.shortcuts import replaced, running_quickly, starting_quickly
from dq.dbt.task import Explained, Progress, task_class, why_unfused
from dq.model.errors import DqError

_YES = ("1", "true", "t", "yes", "y", "on")
_OF_RESULTS = ("LogTestResult", "RunResultWarning", "RunResultWarningMessage")


class NodeOutcome(NamedTuple):
    name: str
    # dbt's word for it.
    status: str
    message: str | None
    # "test", "unit_test", or "operation" for a hook.
    kind: str
    failures: int | None
    sql: str | None
    # Its arguments and its code, as the project has them.
    project_text: str


class Finished(NamedTuple):
    succeeded: bool
    # None if dbt wrote none.
    artifacts: Path | None
    results: list[NodeOutcome]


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
                replaced("dbt.task.test.TestTask", task_class(answer, say, progress, stop_after_answer))
            )
            stack.enter_context(running_quickly())

        def listen(event: Any) -> None:
            name = event.info.name
            if name in ("JinjaLogInfo", "PrintEvent") or (
                event.info.level == "warn" and name not in _OF_RESULTS
            ):
                say(event.info.msg)

        log_flags, target = _log_flags(flags, connection.project), connection.target_path
        if stop_after_answer:
            # In the log, a run that ends early would look like a crash.
            log_flags.append("--log-level-file=none")
        # dbt puts this path in the manifest as it is given.
        target = (
            target.relative_to(connection.project) if target.is_relative_to(connection.project) else target
        )
        arguments = ["test", *flags, *flags_of(connection), f"--target-path={target}"]
        # dbt records its command from sys.argv, where this one would read "dbt run".
        with redirect_stdout(sys.stderr), replaced("sys.argv", ["dbt", *arguments]):
            done: Any = dbtRunner(callbacks=[listen] if "--log-level=none" in log_flags else []).invoke(
                [*arguments, *log_flags]
            )
    if isinstance(done.exception, Explained):
        return Finished(True, None, [])
    if isinstance(done.exception, KeyboardInterrupt):
        raise DqError("Interrupted. The queries were cancelled, and no result was written.")
    if done.exception is not None:
        raise dbt_error(done.exception)
    results = [
        NodeOutcome(
            each.node.name,
            str(each.status),
            each.message,
            str(each.node.resource_type),
            each.failures,
            getattr(each.node, "compiled_code", None),
            f"{getattr(each.node, 'test_metadata', '')} {each.node.raw_code}"
            if each.status == "error"
            else "",
        )
        for each in getattr(done.result, "results", ())
    ]
    is_written = getattr(done.result, "args", {}).get("write_json")
    return Finished(done.success, connection.target_path if is_written else None, results)


def _log_flags(flags: Sequence[str], project: Path) -> list[str]:
    """Nothing on the console, and the usual log file, unless the user asks otherwise."""
    named = {each.partition("=")[0] for each in flags}
    of_project = read_mapping(project / PROJECT_FILE).get("flags")

    def setting(name: str) -> object:
        places = [
            f"--{name.replace('_', '-')}" in named,
            *(os.environ.get(f"{prefix}_{name.upper()}") for prefix in ("DBT_ENGINE", "DBT")),
            isinstance(of_project, dict) and of_project.get(name),
        ]
        return next(filter(None, places), None)

    if "-d" in named or str(setting("debug")).lower() in _YES or setting("log_level"):
        return []
    # The file's level would follow the console's.
    return ["--log-level=none", *["--log-level-file=debug"] * (not setting("log_level_file"))]
