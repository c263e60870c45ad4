"""Importing this module fills dbt's caches by building a small project. Only the fork server imports it.

It replaces nothing in dbt or dq. The caches hold generated code and parsed Jinja, and those of Jinja
are keyed by its text, so a fork gives the results that a new process gives.
"""

import gc
import os
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from harness.processes import run_in_this_process
from harness.projects import LOCAL_PACKAGE, QUIET, Project

COLUMN = {"name": "id", "data_tests": ["not_null", "unique", "dq.completeness"]}
PROPERTIES = {
    "sources": [{"name": "raw", "tables": [{"name": "orders"}]}],
    "models": [{"name": "orders", "columns": [COLUMN], "data_tests": ["dq.historical_stability"]}],
}


def _import_what_commands_need():
    from dq import features

    for module in walk_packages(features.__path__, "dq.features."):
        import_module(module.name)
    for name in ("dq.cli", "dbt.adapters.postgres", "sqlglot.dialects.duckdb", "sqlglot.dialects.postgres"):
        import_module(name)


def _build_a_project(folder):
    """A command that fails is ignored here, because the tests report the fault better."""
    from dbt.cli.main import dbtRunner
    from dbt_common.clients.jinja import template_cache

    project = Project(folder).create("warm_up", history=True)
    project.connect({"type": "duckdb"})
    project.write("packages.yml", LOCAL_PACKAGE)
    project.write("models/orders.sql", "select 1 as id")
    project.write("models/properties.yml", PROPERTIES)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    # The static parser and NumPy start threads, which a fork would lack and might wait for.
    environment |= QUIET | {"DBT_STATIC_PARSER": "false", "OPENBLAS_NUM_THREADS": "1"}
    for command in ("deps", "build"):
        run_in_this_process("dbt", [command], folder, environment)
    if manifest := dbtRunner().invoke(["parse", "--log-level=none", "--log-level-file=none"]).result:
        for macro in manifest.macros.values():
            template_cache.get_node_template(macro)


def _forget_the_project():
    import duckdb
    from dbt.adapters.duckdb import DuckDBConnectionManager
    from dbt.deprecations import reset_deprecations
    from dbt.utils.artifact_upload import PRODUCED_ARTIFACTS_PATHS

    # DuckDB's threads would not survive a fork.
    DuckDBConnectionManager.close_all_connections()
    duckdb.default_connection().close()
    reset_deprecations()
    PRODUCED_ARTIFACTS_PATHS.clear()


def _warm_up():
    from dbt_common.tests import enable_test_caching

    # dbt makes many objects and little garbage, so collecting as often as Python does is wasted time.
    gc.set_threshold(1_000_000, 10, 10)
    enable_test_caching()
    with tempfile.TemporaryDirectory(prefix="dq-warm-up-") as folder, chdir(folder):
        _build_a_project(Path(folder))
    _forget_the_project()
    _import_what_commands_need()
    # Only Linux lists a process's threads there. An error is easier to understand than a test that hangs.
    assert len(list(Path("/proc/self/task").glob("*"))) <= 1, "A thread has outlived the warm-up."
    # A collection in a fork would write to every object, and so copy all of the server's memory.
    gc.collect()
    gc.freeze()


_warm_up()
