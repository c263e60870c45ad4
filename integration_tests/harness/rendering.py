"""Renders the SQL of the checks and the profile for an engine that the tests cannot start.

The project is on DuckDB, but its macros get that engine's dialect and type names. No query is run.
"""

import os
import re
from collections import defaultdict
from contextlib import contextmanager, suppress
from typing import NamedTuple

from cases import ALL_CASES
from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.features.profile.queries import ProfileQueries
from dq.model.errors import DqError
from dq.warehouse.statements import fuse, probe_of_check
from dq.warehouse.tables import open_warehouse
from harness.case import ExpectedError, Table
from harness.processes import new_process
from harness.projects import QUIET, REPOSITORY, Project

ADAPTERS = sorted(
    adapter
    for path in (REPOSITORY / "macros/dialects").glob("*.sql")
    for adapter in re.findall(r"macro (\w+)__dialect\(", path.read_text())
    if adapter != "default"
)
# Each type of the cases' tables, as the look-up of columns reports it on each of ENGINES.
ENGINES = ("athena", "databricks", "redshift")
TYPE_NAMES = {
    "text": ("varchar", "string", "TEXT"),
    "char": ("char(3)", "string", "BPCHAR"),
    "integer": ("integer", "int", "INTEGER"),
    "bigint": ("bigint", "bigint", "BIGINT"),
    "decimal": ("decimal(10,2)", "decimal(10,2)", "NUMERIC"),
    "real": ("real", "float", "REAL"),
    "double": ("double", "double", "FLOAT"),
    "boolean": ("boolean", "boolean", "BOOLEAN"),
    "date": ("date", "date", "DATE"),
    "timestamp": ("timestamp(3)", "timestamp_ntz", "TIMESTAMP"),
    "timestamptz": ("timestamp(3) with time zone", "timestamp", "TIMESTAMPTZ"),
    "bytea": ("varbinary", "binary", "VARBYTE"),
    "document": ("map(varchar, integer)", "map<string,int>", "SUPER"),
    "shape": ("array(double)", "geometry(4326)", "GEOMETRY"),
}
OPAQUE_TYPES = ("bytea", "document", "shape")
# The cases that render without a real relation or a particular engine.
CASES = {
    name: (check, case)
    for name, (check, case) in ALL_CASES.items()
    if not (isinstance(case.expected, ExpectedError) or case.engines or "{{" in str(case.arguments))
    and case.arguments.get("class") != "depot"
}


class Rendering(NamedTuple):
    """The statements that one case or one profile gives."""

    name: str
    statements: list[str]
    boolean_columns: list[str]


def create_project(folder):
    custom_classes = {
        name: definition
        for name, definition in CASES["data_class__sku"][1].vars["dq_data_classes"].items()
        if "to" not in definition
    }
    project = Project(folder).create("dialects", vars={"dq_data_classes": custom_classes})
    project.connect({"type": "duckdb"})
    project.write("models/sources.yml", {"sources": [{"name": "shop", "tables": [{"name": "orders"}]}]})
    project.install_package()
    return project


def in_new_process(function, project, *arguments):
    """Call one of the functions below, which leave dbt's global state changed."""
    with new_process() as process:
        return process.submit(function, project.folder, *arguments).result()


@contextmanager
def _open_warehouse(folder):
    os.environ.update(QUIET)
    with open_session(Connection(folder, folder / "target")) as session, open_warehouse(session) as warehouse:
        yield warehouse


def load_dialects(folder):
    """Return each adapter's dialect."""
    with _open_warehouse(folder) as warehouse:
        return {adapter: warehouse.macros.call(f"{adapter}__dialect") for adapter in ADAPTERS}


def render_all(folder, engine):
    """Return the renderings by the name of their check, or by "profile"."""
    with _open_warehouse(folder) as warehouse:
        renderer = _Renderer(warehouse, engine)
        renderings = defaultdict(list)
        for name, (check, case) in CASES.items():
            renderings[check].append(renderer.render_case(name, check, case, case.table.columns))
            for type_ in TYPE_NAMES if case.is_example and case.column_name else ():
                # A check refuses the types that it cannot judge.
                with suppress(DqError):
                    columns = case.table.columns | {case.column_name: type_}
                    renderings[check].append(renderer.render_case(f"{name} on {type_}", check, case, columns))
        renderings["profile"].append(renderer.render_profile())
        return dict(renderings)


class _Renderer:
    def __init__(self, warehouse, engine):
        self._warehouse = warehouse
        self._macros = warehouse.macros
        self._engine = engine
        self._source = warehouse.project.relation("source.dialects.shop.orders")
        self._types_by_table = {}
        # The dialect that dq has loaded is one dictionary, which every macro and command shares.
        warehouse.dialect.clear()
        warehouse.dialect.update(self._macros.call(f"{engine}__dialect"))
        self._macros.replace("types_from", self._look_up_types)

    def _look_up_types(self, query):
        # dq.expression asks for the type of its condition.
        if "dq_holds" in query:
            return self._engine_types({"dq_holds": "boolean"})
        table_name = re.search(r"table_\d+", query)
        # Any other relation is the subquery that the profile compiles its checks for.
        return self._types_by_table[table_name[0]] if table_name else self._engine_types({"item": "text"})

    def _engine_types(self, columns):
        index = ENGINES.index(self._engine)
        return {name: TYPE_NAMES[re.match("[a-z]+", type_)[0]][index] for name, type_ in columns.items()}

    def _new_table(self, columns):
        """Return a relation with a name of its own, because dq looks up the columns of each name once."""
        name = f"table_{len(self._types_by_table)}"
        self._types_by_table[name] = self._engine_types(columns)
        return self._source.replace_path(identifier=name).include(False, False).quote(identifier=False)

    def render_case(self, name, check_name, case, columns):
        """Render the check as `dq run` and `dbt test` run it."""
        arguments = {
            argument: self._new_table(value.columns) if isinstance(value, Table) else value
            for argument, value in case.arguments.items()
        }
        if case.column_name:
            arguments["column_name"] = case.column_name
        check = self._macros.define_check(check_name, {"model": self._new_table(columns), **arguments})
        shared_scan = fuse([probe_of_check(check, self._macros.result_sql(check))])
        # The test of a check that cannot be measured beforehand holds both its measurement and its bad rows.
        test = self._macros.conclude(check | {"measurable": False}, figures=[1, 1, 1, "failed"])
        boolean_columns = [column for column, type_ in columns.items() if type_ == "boolean"]
        return Rendering(name, [shared_scan.sql, str(test.compiled_sql)], boolean_columns)

    def render_profile(self):
        """Render both scans of a table with a column of each type, with a sample and without."""
        queries = ProfileQueries(self._warehouse)
        relation = self._warehouse.describe(
            self._new_table({f"{type_}_column": type_ for type_ in TYPE_NAMES})
        )
        columns = [column for column in relation.columns if column.kind != "opaque"]
        statements = [
            fuse([queries.totals_probe(relation, column) for column in relation.columns]).sql,
            *(queries.values_sql(queries.sample_source(relation, share), columns, [0]) for share in (0.1, 1)),
        ]
        return Rendering("profile", statements, ["boolean_column"])
