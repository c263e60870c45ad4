"""The dialects of engines that the tests cannot start. The SQL of every case must at least parse."""

import json
import re
import sys
import unicodedata

import pytest
import sqlglot
from sqlglot import exp

from cases import ALL_CASES, CHECKS
from harness.case import ExpectedError, Table
from harness.projects import REPOSITORY, Project

CASE_TYPES = [
    "text",
    "integer",
    "bigint",
    "decimal",
    "real",
    "double",
    "boolean",
    "date",
    "timestamp",
    "timestamptz",
    "char",
]
# The same types in the same order, as each engine's adapter reports them.
ENGINE_TYPES = {
    "snowflake": "TEXT FIXED FIXED FIXED REAL REAL BOOLEAN DATE TIMESTAMP_NTZ TIMESTAMP_TZ TEXT",
    "bigquery": "STRING INT64 INTEGER NUMERIC FLOAT FLOAT64 BOOLEAN DATE DATETIME TIMESTAMP STRING",
    "databricks": "string int bigint decimal(10,2) float double boolean date timestamp_ntz timestamp string",
    "redshift": "VARCHAR INTEGER BIGINT NUMERIC REAL FLOAT BOOLEAN DATE TIMESTAMP TIMESTAMPTZ BPCHAR",
}
# The IBAN check nests 26 calls, and sqlglot takes dozens of frames for each.
sys.setrecursionlimit(3000)
# The cases that render without a real relation or a particular engine.
CASES = {
    name: (check, case)
    for name, (check, case) in ALL_CASES.items()
    if not (isinstance(case.expected, ExpectedError) or case.engines or "{{" in str(case.arguments))
    and case.arguments.get("class") != "depot"
}

# The project stands in for the adapter, by dbt's own dispatch.
MACROS = """
{% macro duckdb__dialect() %}{% do return(dq[graph.engine ~ '__dialect']()) %}{% endmacro %}
{% macro duckdb__look_up_columns(scope, relation) %}
    {% do return(graph.types[graph.engine]['other' if 'other' in relation else 'model']) %}
{% endmacro %}
{% macro render_all() %}
    {% for engine in var('engines') %}{% for name, case in var('cases').items() %}
        {% do graph.clear() %}
        {% do graph.update({'engine': engine, 'types': case.types}) %}
        {% set other = {'to': api.Relation.create(identifier='other').quote(identifier=false)} %}
        {% set arguments = dict(case.arguments, **(other if case.arguments.get('to') else {})) %}
        {% set check = dq['check_' ~ case.check](case.relation, **arguments) %}
        {% do check.update({'measurable': false}) %}
        {{ print('SQL ' ~ tojson([engine, name, dq.render_test(check), dq.measure_sql(check)])) }}
    {% endfor %}{% endfor %}
{% endmacro %}
"""


def _column_types(table, engine):
    names = dict(zip(CASE_TYPES, ENGINE_TYPES[engine].split(), strict=True))
    return {column: names[re.match("[a-z]+", type_)[0]] for column, type_ in table.columns.items()}


def _describe_for_jinja(check, case):
    """Return what `render_all` needs to call the check's macro as its generic test would."""
    source = (REPOSITORY / f"tests/generic/{check}.sql").read_text()
    defaults = {
        name: {"none": None, "true": True}.get(value, value.strip("'"))
        for name, value in re.findall(r"(\w+)=([^,)]+)", re.search(r"\{% test .*", source)[0])
    }
    parameters = re.search(rf"check_{check}\(model, (.*?)\)", source)[1].split(", ")
    arguments = defaults | {"column_name": case.column_name} | case.arguments
    other_table = arguments.get("to")
    return {
        "check": check,
        # Outside a test, a monitor cannot look up its history. On an ephemeral model it does not try.
        "relation": "__dbt__cte__orders"
        if check in ("historical_stability", "schema_compliance")
        else "orders",
        "arguments": {
            name: True if isinstance(arguments[name], Table) else arguments[name] for name in parameters
        },
        "types": {
            engine: {
                "model": _column_types(case.table, engine),
                "other": other_table and _column_types(other_table, engine),
            }
            for engine in ENGINE_TYPES
        },
    }


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """The SQL of the test and of the measurement, by engine and case name."""
    custom_classes = {
        name: definition
        for name, definition in CASES["data_class__sku"][1].vars["dq_data_classes"].items()
        if "to" not in definition
    }
    variables = {
        "engines": list(ENGINE_TYPES),
        "cases": {name: _describe_for_jinja(*pair) for name, pair in CASES.items()},
        "dq_data_classes": custom_classes,
    }
    dispatch = [{"macro_namespace": "dq", "search_order": ["dialects", "dq"]}]
    project = Project(tmp_path_factory.mktemp("dialects")).create(
        "dialects", vars=variables, dispatch=dispatch
    )
    project.connect({"type": "duckdb"})
    project.write("macros/render.sql", MACROS)
    project.install_package()
    lines = project.dbt("run-operation", "render_all").stdout.split("\n")
    renderings = (json.loads(line.removeprefix("SQL ")) for line in lines if line.startswith("SQL "))
    return {(engine, name): statements for engine, name, *statements in renderings}


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("engine", ENGINE_TYPES)
def test_every_case_parses(rendered, engine, check):
    names = [name for name, (kind, _) in CASES.items() if kind == check]
    assert names
    for name in names:
        for sql in rendered[engine, name]:
            (statement,) = sqlglot.parse(sql, read=engine)
            assert isinstance(statement, exp.Select), name
            # Any name parses as a function. One that sqlglot does not know is likely a slip.
            unknown_functions = {function.name.lower() for function in statement.find_all(exp.Anonymous)}
            assert unknown_functions <= {"unix_micros"}, name


@pytest.mark.parametrize("engine", ENGINE_TYPES)
def test_awkward_values_stay_whole(rendered, engine):
    name = "possible_values__no_escaping_needed"
    literals = sqlglot.parse_one(rendered[engine, name][1], read=engine).find(exp.In).expressions
    values = [literal.name.replace("\\u007B", "{") for literal in literals]
    assert values == CASES[name][1].arguments["values"]


@pytest.mark.parametrize("category", ["Lu", "Ll"])
def test_the_listed_letters_are_unicodes(category):
    source = (REPOSITORY / "macros/dialects/letters.sql").read_text()
    ranges = "".join(re.findall(r"'(.*)'", re.search(rf"{category}\}}': \((.*?)\)", source, re.DOTALL)[1]))
    listed_letters = set(re.findall(f"[{ranges}]", "".join(map(chr, range(sys.maxunicode)))))
    unicode_letters = {
        chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) == category
    }
    # Later versions of Unicode add a few letters.
    assert listed_letters <= unicode_letters
    assert {letter for letter in unicode_letters - listed_letters if letter < "\u1c00"} == set()
