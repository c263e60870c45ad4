"""The names inside dbt that dq relies on, each with why it is needed or what it gains.

A name is written as "module:Class.attribute". Parentheses after it hold the arguments that dq passes.
Times are saved of a `dq run` of 1,000 checks, which takes about 3 seconds.
shortcuts.py has the optional patches.
"""

import inspect
from collections.abc import Mapping
from pkgutil import resolve_name

from dq.model.errors import DqError

TESTED_DBT_VERSIONS = ("1.10", "1.11", "1.12")

_ADAPTER = "dbt.adapters.base.impl:BaseAdapter"
_COMPILER = "dbt.compilation:Compiler"
_MANIFEST = "dbt.contracts.graph.manifest:Manifest"
_NODE = "dbt.contracts.graph.nodes:CompiledNode"
_TASK = "dbt.task.test:TestTask"
_TEST = "dbt.contracts.graph.nodes:GenericTestNode"
_CONFIG = "dbt.config.runtime:RuntimeConfig"
_CONTEXT = "dbt.context.providers:ModelContext"
_RESULT = "dbt.artifacts.schemas.run:RunResult"


def _several(owner: str, names: str, reason: str) -> dict[str, str]:
    """List several attributes of one class, or names of one module, that are used for the same reason."""
    separator = "." if ":" in owner else ":"
    return {f"{owner}{separator}{name}": reason for name in names.split()}


# dbt documents these as its Python interface.
NEEDED_FOR_INVOKING = {
    "dbt.cli.main:dbtRunner.invoke(self, args)": "Runs dbt in this process.",
    **_several("dbt.cli.main:dbtRunnerResult", "success exception result", "Say how a command ended."),
    **_several(_RESULT, "node status message failures", "Say how one test or hook ended."),
}

NEEDED_FOR_QUERIES = NEEDED_FOR_INVOKING | {
    "dbt.adapters.factory:FACTORY.lookup_adapter(type)": "Lets dq query with the user's own profile.",
    f"{_ADAPTER}.acquire_connection(self, name)": "Opens one connection for each thread, not for each query.",
    f"{_ADAPTER}.release_connection(self)": "Drops a connection whose query failed.",
    f"{_ADAPTER}.cleanup_connections(self)": "Closes the connections at the end.",
    f"{_ADAPTER}.cancel_open_connections(self)": "Stops the running queries on Ctrl-C.",
    f"{_ADAPTER}.is_cancelable()": "Says whether the adapter can stop a query.",
    **_several(_ADAPTER, "type config connections execute", "Name the adapter, and run a query through it."),
    **_several(
        "dbt.adapters.contracts.connection:Connection",
        "state handle transaction_open",
        "Let dq end a transaction.",
    ),
    "dbt.adapters.base.connections:BaseConnectionManager.rollback_if_open(self)": "Ends one of a macro's.",
    "dbt.adapters.base.connections:BaseConnectionManager.get_thread_connection(self)": (
        "Gives the driver's connection, so that dq can set how it reads dates."
    ),
    "dbt.adapters.base.connections:BaseConnectionManager.query_header": "Adds the project's query-comment.",
    "dbt.adapters.base.query_headers:MacroQueryStringSetter.set(self, name, node)": "Sets it for a thread.",
    "dbt.adapters.base.query_headers:MacroQueryStringSetter.comment": "Holds what the thread has set.",
    "dbt.adapters.base.query_headers:_QueryComment.query_comment": "Is None until the thread has set it.",
    f"{_CONFIG}.threads": "Limits how many queries run at once.",
    "dbt.adapters.sql.impl:SQLAdapter": "Tells the adapters that offer a cursor from those that do not.",
    "dbt.adapters.sql.connections:SQLConnectionManager.add_select_query(self, sql)": (
        "Gives the driver's own values. dbt's result tables turn binary and JSON values into text."
    ),
}

NEEDED_FOR_SESSIONS = NEEDED_FOR_QUERIES | {
    f"{_MANIFEST}.nodes": "Lets `dq rows` tag one test, as tests can share a name.",
    f"{_MANIFEST}.disabled": "Shows when the partial parse of dbt 1.10 may have kept a removed test.",
    f"{_NODE}.compiled_code": "Holds the SQL that dbt compiled.",
    f"{_MANIFEST}.metadata": "Names the adapter and dbt's version.",
    **_several("dbt.contracts.graph.manifest:ManifestMetadata", "adapter_type dbt_version", "Hold those."),
    **_several(_NODE, "unique_id tags", "Let `dq rows` select one test."),
    f"{_CONFIG}.credentials": "Has the path of a DuckDB file.",
    f"{_CONFIG}.args": "Says whether a test's arguments go under `arguments`.",
    "dbt.artifacts.schemas.run:RunExecutionResult.results": "Holds the results of a command.",
    "dbt.artifacts.schemas.catalog:CatalogArtifact.errors": "Says why `dbt docs generate` failed.",
    **_several(
        "dbt.events.types",
        "JinjaLogInfo RunningOperationCaughtError RunningOperationUncaughtError",
        "Are the events that say what a macro logged, and why it failed.",
    ),
    f"{_NODE}.compiled_path": "Points to a test's SQL without the limit that `dbt show` appends.",
}

NEEDED_FOR_WRITING_YAML = {
    "dbt.parser.schema_renderer:SchemaYamlRenderer.should_render_keypath(self, keypath)": (
        "Says whether dbt renders a version's tests twice, which decides how text must be escaped."
    ),
}

_NEEDED_FOR_MACROS = NEEDED_FOR_QUERIES | {
    f"{_MANIFEST}.macros": "Shows whether dq's package is installed, and which macros can run a query.",
    f"{_CONFIG}.project_name": "Names the root project, whose vars and macros come first.",
    **_several(_NODE, "name package_name resource_type config", "Describe a model or test."),
    f"{_NODE}.extra_ctes_injected": "Says whether a node is compiled already.",
    "dbt.clients.jinja:GENERIC_TEST_KWARGS_NAME": "Is the key of a test's rendered arguments in a context.",
    "dbt.clients.jinja:MacroGenerator.get_template(self)": "Lets dq load a macro once, not for every call.",
    "dbt_common.clients.jinja:MacroFuzzTemplate.make_module": "Loads it so that it sees later changes.",
    "dbt_common.utils.jinja:get_dbt_macro_name(name)": "Finds the macro in what was loaded.",
    "dbt_common.exceptions.macros:MacroReturn.value": "Carries what a macro returns.",
}

NEEDED_FOR_CHECKS = _NEEDED_FOR_MACROS | {
    "dbt.context.providers:generate_runtime_macro_context(macro, config, manifest, package)": (
        "Lets Python call the checks' own macros, so that no check is defined twice."
    ),
    "dbt.context.providers:RuntimeRefResolver.resolve": "Is replaced, so that ref() reaches every model.",
    "dbt.clients.jinja:add_rendered_test_kwargs(context, node)": "Renders arguments exactly as for a test.",
    f"{_MANIFEST}.resolve_ref(self, source, name, package, version, project, node_package)": (
        "Finds the model that a ref() names."
    ),
    f"{_COMPILER}.compile_node(self, node, manifest, context, write=)": (
        "Gives the SQL of ephemeral models, and the SQL from which column lineage is traced."
    ),
    **_several(_NODE, "raw_code language compiled_code", "Hold a model's code, for column lineage."),
    "dbt.contracts.graph.nodes:Macro.depends_on": "Shows which macros can run a query through others.",
    f"{_NODE}.is_ephemeral_model": "Says that a model has no table, and must be read as a subquery.",
    f"{_MANIFEST}.sources": "Holds the sources.",
    **_several(
        "dbt.contracts.graph.nodes:SourceDefinition",
        "source_name columns meta source_meta external",
        "Name a source, and show whether it is a file that may have lost its header.",
    ),
    f"{_ADAPTER}.Relation": "Is the adapter's class for a table's name.",
    "dbt.adapters.base.relation:BaseRelation.create_from(config, node)": "Quotes a table's name as dbt does.",
}

NEEDED_FOR_SHARED_SCANS = _NEEDED_FOR_MACROS | {
    # dq's subclasses of the tasks keep dbt's selection, order, hooks and artifacts, and group the tests.
    "dbt.task.build:BuildTask.handle_job_queue(self, pool, callback)": "Takes the next node of a build.",
    f"{_TASK}.handle_job_queue(self, pool, callback)": "Is wrapped, to start the tests that were held back.",
    f"{_TASK}._submit(self, pool, args, callback)": "Holds a test back, or gives it to dbt after all.",
    **_several("dbt.task.base:BaseRunner", "node skip", "Name the node to run, and say if it is skipped."),
    "dbt.task.test:TestRunner.print_result_line(self, result)": "Logs a test that stops a build.",
    f"{_TASK}.job_queue": "Holds the nodes that are yet to run.",
    **_several("dbt.graph.queue:GraphQueue", "inner in_progress", "Show what is ready, and what is running."),
    "dbt.graph.queue:GraphQueue.wait_until_something_was_done(self)": "Is replaced, as it can hang.",
    "dbt.graph.queue:GraphQueue.some_task_done": "Is what that method waits for.",
    "dbt.graph.thread_pool:DbtThreadPool.apply_async(self, function, args)": "Runs dq's work on a thread.",
    "dbt.graph.thread_pool:DbtThreadPool.is_closed(self)": "Shows that the run has been stopped.",
    "dbt.exceptions:FailFastError(message, result=, node=)": "Ends a run with --fail-fast.",
    f"{_TASK}._raise_next_tick": "Takes that error.",
    f"{_TASK}.run(self)": "Is wrapped, so that Ctrl-C leaves no artifact half written.",
    f"{_TASK}.result_path(self)": "Is replaced, for the same reason.",
    f"{_TASK}.execute_with_hooks(self, ids)": "Is wrapped, to keep the results of an interrupted build.",
    f"{_TASK}.execute_nodes(self)": "Is wrapped in the progress bar.",
    f"{_TASK}.num_nodes": "Is the length of that bar.",
    f"{_TASK}._handle_result(self, result)": "Advances that bar.",
    f"{_NODE}.is_ephemeral_model": "Says that a node does not count in it.",
    f"{_TASK}._runtime_initialize(self)": "Is where --explain stops, before any hook runs.",
    f"{_TASK}.defer_to_manifest(self)": "Lets --explain follow --defer.",
    f"{_TASK}._flattened_nodes": "Holds the selected tests, for --explain.",
    f"{_TASK}.compiler": "Is the compiler for ephemeral models.",
    f"{_TASK}.task_end_messages(self, results)": "Is replaced, as dq prints the failures itself.",
    f"{_TASK}.compile_manifest(self)": "Is replaced, to skip graph.gpickle, which saves 0.03 s.",
    f"{_TASK}.graph": "Takes the graph that it makes.",
    f"{_MANIFEST}.expect(self, id)": "Gives a node of any kind, for the graph's summary.",
    f"{_COMPILER}.compile(self, manifest, write=)": "Links that graph.",
    **_several(_TASK, "args config manifest", "Hold the flags, the settings and the parsed project."),
    **_several(
        "dbt.cli.params", "fail_fast write_json single_threaded", "Are the flags that dq honours itself."
    ),
    f"{_CONFIG}.project_target_path": "Is the folder of the artifacts.",
    f"{_ADAPTER}.connection_named(self, name)": "Gives --explain a connection for --defer.",
    "dbt_common.utils.encoding:JSONEncoder": "Lets dq write the artifacts' values as dbt spells them.",
    "dbt.task.runnable:write_manifest(manifest, folder)": "Is redirected to the folder of draft artifacts.",
    "dbt.task.runnable:EndRunResult": "Is replaced, to log no copy of the results, which saves 0.1 s.",
    "dbt.utils.artifact_upload:PRODUCED_ARTIFACTS_PATHS": "Must name the artifacts' final paths for uploads.",
    "dbt.task.printer:print_run_result_error(result)": "Puts each error in dbt's log.",
    "dbt.task.printer:print_run_status_line(results)": "Puts the totals in dbt's log.",
    f"{_NODE}.node_info": "Is how an event names its node.",
    # A result that dq makes is the one that dbt would have made.
    "dbt.task.test:TestRunner.build_test_run_result(self, test, data)": "Applies severity and --warn-error.",
    "dbt.task.test:TestResultData(failures, should_warn, should_error, response)": "Is that method's input.",
    "dbt.artifacts.schemas.results:TimingInfo(name, start, end)": "Records when a test ran.",
    "dbt.artifacts.schemas.run:RunResult.from_node(node, status, message)": "Makes the result of a timeout.",
    "dbt.artifacts.schemas.results:RunStatus.Error": "Is that result's status.",
    **_several(_RESULT, "timing execution_time", "Take a test's share of the time."),
    "dbt_common.clients.agate_helper:table_from_data_flat(rows, names)": "Gives Elementary a test's result.",
    # One Jinja context serves many tests. A context for each is most of dbt's time.
    "dbt.context.providers:generate_runtime_model_context(node, config, manifest)": "Makes that of checks.",
    f"{_CONTEXT}(node, config, manifest, provider, context_config)": "Makes that of the other tests.",
    "dbt.context.providers:RuntimeProvider()": "Makes it a context for running, and not for parsing.",
    f"{_CONTEXT}.generate_builtins(self)": "Renews the variables that describe the test's node.",
    **_several(_CONTEXT, "adapter sql_results", "Hold the real adapter, and what statements have stored."),
    "dbt.context.providers:BaseResolver.model": "Points ref() and source() at the test being rendered.",
    "dbt.context.providers:RuntimeConfigObject.model": "Points `config` at the test being rendered.",
    "dbt.context.providers:BaseDatabaseWrapper._adapter": "Is replaced, to stop a macro's statements.",
    f"{_ADAPTER}.get_columns_in_relation(self, relation)": "Is called once for a table, not for each test.",
    "dbt.context.base:Var.get_rendered_var(self, name)": "Is replaced, as a var's Jinja can read the node.",
    "dbt.context.base:Var._merged": "Holds the vars.",
    "dbt.clients.jinja:MacroGenerator.__call__": "Is wrapped, to call a shared context's macros directly.",
    "dbt.clients.jinja:MacroGenerator.context": "Shows whether a macro belongs to a shared context.",
    "dbt.clients.jinja:get_rendered(code, context)": "Renders a singular test or a var.",
    "dbt_common.clients.jinja:get_template(code, context, native=)": "Compiles code that many tests share.",
    f"{_COMPILER}._recursively_prepend_ctes(self, node, manifest, extra)": "Gives ephemeral models' CTEs.",
    f"{_NODE}.extra_ctes": "Lists the ephemeral models that a test reads.",
    **_several("dbt.artifacts.resources:InjectedCTE", "id sql", "Hold one of those models."),
    f"{_NODE}.set_cte(self, id, sql)": "Adds to that list when a remembered ref() is used again.",
    **_several(_TEST, "unique_id raw_code test_metadata to_dict", "Describe a test to its macro."),
    **_several(_TEST, "attached_node depends_on", "Name the table that a test belongs to."),
    **_several(
        "dbt.artifacts.resources:TestMetadata", "name namespace kwargs", "Name its macro and arguments."
    ),
    **_several(
        "dbt.artifacts.resources:TestConfig",
        "where limit fail_calc warn_if error_if materialized",
        "Decide which rows a test judges, and when it fails.",
    ),
    f"{_NODE}.compiled": "Makes dbt write a test's SQL to the artifacts.",
    f"{_NODE}.compiled_code": "Holds that SQL, which carries the measurement.",
    # A test is left to dbt if dbt would do more with its SQL than to query it.
    "dbt.adapters.factory:get_adapter(config)": "Gives the running task's adapter.",
    "dbt.adapters.factory:get_adapter_package_names(type)": "Names the packages that hold dbt's own macros.",
    f"{_CONFIG}.credentials": "Names the adapter whose packages those are.",
    "dbt.context.providers:RuntimeDatabaseWrapper.dispatch": "Shows which adapter's form of a macro runs.",
    "dbt.clients.jinja:MacroGenerator.macro": "Shows which package a macro comes from.",
    f"{_MANIFEST}.find_materialization_macro_by_name(self, project, name, adapter)": (
        "Shows whether the project overrides the test materialization."
    ),
    "dbt.contracts.graph.nodes:Macro.macro_sql": "Shows whether that override only calls Elementary's.",
    f"{_TEST}.is_relational": "Says whether a test stores its failures.",
    "dbt.artifacts.resources:TestConfig._extra": "Holds the config keys that dbt itself does not know.",
}


def require_internals(internals: Mapping[str, str]) -> None:
    """Raise an error that says what to do if the installed dbt lacks one of the names."""
    if reason := missing_internal_reason(internals):
        raise DqError(
            f"This command cannot use this dbt: {reason}. Upgrade dq, or install dbt-core "
            f"{TESTED_DBT_VERSIONS[0]} to {TESTED_DBT_VERSIONS[-1]}. `dq score`, `dq gate` and `dq report` "
            "work with any dbt."
        )


def unsupported_dbt_reason() -> str | None:
    """Return why `dq run` and `dq build` must leave every test to the installed dbt, or None if it need not.

    An untested version is refused even if it has every name, because it could judge a test differently.
    """
    installed_version = _installed_version()
    if ".".join(installed_version.split(".")[:2]) not in TESTED_DBT_VERSIONS:
        tested = ", ".join(TESTED_DBT_VERSIONS)
        return f"dq knows the internals of dbt-core {tested}, and this is {installed_version}"
    # dq replaces the task in the module that defines it. A command that holds the class would not notice.
    if _is_present("dbt.cli.main:TestTask") or _is_present("dbt.cli.main:BuildTask"):
        return f"dbt-core {installed_version} imports its tasks in a way that dq cannot replace"
    return missing_internal_reason(NEEDED_FOR_SHARED_SCANS)


def missing_internal_reason(internals: Mapping[str, str]) -> str | None:
    for internal in internals:
        if not _is_present(internal):
            name = internal.partition("(")[0].replace(":", ".")
            return f"dbt-core {_installed_version()} has changed or removed {name}, which dq relies on"
    return None


def _installed_version() -> str:
    path = "dbt.version:__version__"
    return str(resolve_name(path)) if _is_present(path) else "of an unknown version"


def _is_present(internal: str) -> bool:
    path, parenthesis, arguments = internal.removesuffix(")").partition("(")
    try:
        target = resolve_name(path)
    except ImportError:
        return False
    except AttributeError:
        return not parenthesis and _is_instance_attribute(path)
    return not parenthesis or _accepts(target, arguments.split(", ") if arguments else [])


def _is_instance_attribute(path: str) -> bool:
    """Return whether a constructor sets the attribute. That shows without making an instance."""
    class_path, _, attribute = path.rpartition(".")
    try:
        owner = resolve_name(class_path)
    except (AttributeError, ImportError, ValueError):
        return False
    constructors = (vars(base).get("__init__") for base in getattr(owner, "__mro__", ()))
    return any(
        attribute in constructor.__code__.co_names
        for constructor in constructors
        if inspect.isfunction(constructor)
    )


def _accepts(function: object, arguments: list[str]) -> bool:
    """Return whether the function can be called with these arguments. One that ends in "=" is a keyword."""
    if not callable(function):
        return False
    keywords = {argument.removesuffix("="): None for argument in arguments if argument.endswith("=")}
    try:
        inspect.signature(function).bind(*arguments[: len(arguments) - len(keywords)], **keywords)
    except TypeError:
        return False
    return True
