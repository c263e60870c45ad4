"""No value leaks: marker values are planted in a warehouse, and every command runs with its defaults."""

import base64
import gzip
import re
import sqlite3
import zlib
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from harness.case import Sql, Table
from harness.projects import Project

# One test here has something to assert only on PostgreSQL.
pytestmark = pytest.mark.matrix("duckdb")

MARKER = re.compile(rb"(?i)zqxjkv|7391482|1937-0|\xe7\xa7\x98\xe5\xaf\x86")
# These columns hold markers, and nothing declares them personal.
UNDECLARED_COLUMNS = ("name", "billing_name", "vorname", "streetaddress", "leiden", "pin", "c7")
COLUMNS = dict.fromkeys(("status", "held", "shade", "listed", "login", "kanji", *UNDECLARED_COLUMNS), "text")
COLUMNS |= {"id": "integer", "gehalt": "integer", "geboren": "date"}
PEOPLE = Table(
    COLUMNS,
    [
        (
            ("placed", "shipped")[number % 2],
            f"zqxjkvheld{number % 3}",
            ("teal", "plum")[number % 2],
            ("known", "zqxjkvstray")[number % 2],
            f"zqxjkv{number % 3}@example.com",
            "秘密1",
            *(f"zqxjkv{name}{number % 3}" for name in UNDECLARED_COLUMNS),
            number,
            73914820 + number % 3,
            f"1937-0{1 + number % 3}-01",
        )
        for number in range(60)
    ],
)
PEOPLE_SOURCE = "{{ source('raw', 'people') }}"
# Each of these models passes on a personal column under the name of a category.
MODELS = {
    "joined": f"select held || ', ' || status as order_type from {PEOPLE_SOURCE}",
    "commented": f"select held /* , status as x */ order_type from {PEOPLE_SOURCE}",
    "stacked": f"select status as order_type from {PEOPLE_SOURCE} union all select held from {PEOPLE_SOURCE}",
    "by_macro": f"select {{{{ rename('held') }}}} from {PEOPLE_SOURCE}",
    "cut_up": f"select split_part(login, '@', 1) as order_type from {PEOPLE_SOURCE}",
    "draft": f"{{{{ config(materialized='ephemeral') }}}} select held as a from {PEOPLE_SOURCE}",
    "from_draft": "select a as order_type from {{ ref('draft') }}",
    "usual": f"select mode() within group (order by held) as order_type from {PEOPLE_SOURCE}",
    "backfilled": "{{ config(materialized='incremental') }} "
    f"select {{{{ 'status' if is_incremental() else 'held' }}}} as order_type from {PEOPLE_SOURCE}",
    "looked_up": f"select '{{{{ least(source('raw', 'people')) }}}}' as order_type from {PEOPLE_SOURCE}",
    "whole_row": f"select substr(cast(p as text), 1, 22) as order_type from {PEOPLE_SOURCE} p",
}
MACROS = """
{% macro rename(column) %}{{ column }} as order_type{% endmacro %}
{% macro least(table) %}
    {{- run_query('select min(held) from ' ~ table).rows[0][0] if execute -}}
{% endmacro %}
{% test casts(model, column_name) %}
    select 1 from {{ model }} where cast({{ column_name }} as integer) = 1
{% endtest %}
{% test looks_up(model, column_name) %}
    {% set value = run_query('select min(' ~ column_name ~ ') from ' ~ model).rows[0][0] if execute %}
    select 1 from {{ model }} where {{ column_name }} = '{{ value }}'
{% endtest %}
"""
ACCEPTED_VALUES_TEST = {"accepted_values": {"arguments": {"values": ["known", "unused"]}}}
PEOPLE_COLUMNS = [
    {"name": "held", "config": {"meta": {"pii": True}}},
    {"name": "shade", "config": {"meta": {"classification": "public"}}},
    {"name": "listed", "description": "One of known, unused.", "data_tests": [ACCEPTED_VALUES_TEST]},
    {
        "name": "c7",
        "description": "{{ var('note', '') }}",
        "data_tests": ["casts", "looks_up", "dq.uniqueness", "unique"],
    },
    {
        "name": "gehalt",
        "description": "Between 1 and 10.",
        "data_tests": [{"dq.range": {"arguments": {"max": 1}}}],
    },
]
HEADERLESS = {
    "name": "headerless",
    "data_tests": ["dq.schema_compliance"],
    "columns": [{"name": "email", "data_tests": ["not_null", "dq.completeness"]}],
}
RULESET = """
entity_alias: raw.people
rules:
  - alias: wrong
    check: {type: custom_query, sql: select missing from dq_model}
    thresholds: {failure: 0}
"""
COMMANDS = [
    "run",
    *(f"score --format {name}" for name in ("json", "csv", "junit", "markdown", "github")),
    "score --show checks",
    "score --output score.txt",
    "gate",
    "gate --format json",
    "report",
    "run --explain",
    "history --format json --check raw.people.c7:casts",
    "history pull --history-path pulled",
    "profile",
    "profile --format json",
    "profile --select handles",
    "suggest --select cut_up",
    "suggest --all --format json --apply",
    "rules validate",
    "dictionary audit",
    "dictionary audit legacy.csv --select raw.people --format json",
    "dictionary baseline",
    "dictionary gate",
    "dictionary build",
    "dictionary import legacy.csv --select raw.people",
    "docs --static",
]
# dbt's own files hold the database's messages and what a user's macro queried, with or without dq.
DBT_FILES = re.compile(r"logs/|target/(run_results\.json|compiled/|run/)|dbt_packages/")
# These hold the catalog and the compiled code that `dbt docs generate` makes.
DBT_SITE_FILES = (
    "target/catalog.json",
    "target/manifest.json",
    "target/index.html",
    "target/static_index.html",
)


def unpacked_contents(path):
    """Yield the file's bytes, and then whatever is compressed inside it."""
    content = path.read_bytes()
    yield content
    for packed in re.findall(rb"H4sI[\w+/=]+", content):
        yield gzip.decompress(base64.b64decode(packed))
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            for (table,) in database.execute(
                "select name from sqlite_master where type = 'table'"
            ).fetchall():
                for cell in (cell for row in database.execute(f"select * from {table}") for cell in row):
                    with suppress(TypeError):
                        yield zlib.decompress(cell)


@pytest.fixture(scope="module")
def story(warehouse, tmp_path_factory):
    headerless = Table({"7": "text", "zqxjkv@example.com": "text"}, [("8", "zqxjkv")])
    warehouse.load("planted", {"people": PEOPLE, "headerless": headerless})
    project = Project(tmp_path_factory.mktemp("markers")).create("markers", history=True)
    project.connect(warehouse.profile("markers"))
    tables = [{"name": "people", "columns": PEOPLE_COLUMNS}, HEADERLESS]
    if warehouse.name == "postgres":
        warehouse.load("planted", {"huge": Table({"x": "numeric"}, [(Sql("1e400"),), (1,)])})
        tables.append({"name": "huge"})
    sources = [
        {"name": "raw", "schema": "planted", "tables": tables},
        {"name": "twin", "schema": "planted", "tables": [{"name": "people"}]},
    ]
    project.write("models/sources.yml", {"sources": sources})
    project.write(
        "models/handles.sql",
        "{{ config(meta={'classification': 'public'}) }} "
        "select split_part(a, '@', 1) as b from {{ ref('mails') }}",
    )
    project.write("models/mails.sql", f"select c7 || '@example.com' as a from {PEOPLE_SOURCE}")
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql)
    project.write("macros/own.sql", MACROS)
    project.write("rulesets/people.yml", RULESET)
    project.write(
        "legacy.csv",
        'Column,Description\nc7,What the clerk typed\nleiden,"One of: a, b"\nname,Who bought it\n',
    )
    project.install_package()
    project.dbt("run")
    outputs = {}
    for command in COMMANDS:
        outputs[command] = project.dq(*command.split())
        if "--apply" in command:
            # dq does not save dbt's partial parse, so each later command would parse the new tests again.
            project.dbt("parse", "--no-write-json")
    profile_with_values = project.json("profile", "--values")
    stored = warehouse.run(
        *(f"select * from markers.dq_{name}_log" for name in ("result", "check", "baseline"))
    )
    columns = {
        (table["label"], column["name"]): column
        for table in profile_with_values["tables"]
        for column in table["columns"]
    }
    return SimpleNamespace(project=project, outputs=outputs, stored=stored, profiled_columns=columns)


def test_no_marker_is_printed_or_stored(story):
    exit_codes = {command: completed.returncode for command, completed in story.outputs.items()}
    assert {command: code for command, code in exit_codes.items() if code} == {
        **dict.fromkeys(("run", "gate", "gate --format json", "dictionary gate"), 1),
        "rules validate": 2,
    }, story.outputs["run"].stderr
    texts = {
        command: (completed.stdout + completed.stderr).encode()
        for command, completed in story.outputs.items()
    }
    texts["the warehouse's history"] = str(story.stored).encode()
    for path in story.project.folder.rglob("*"):
        name = path.relative_to(story.project.folder).as_posix()
        if path.is_file() and not DBT_FILES.match(name) and name not in DBT_SITE_FILES:
            texts[name] = b"".join(unpacked_contents(path))
    assert {".dq/history.sqlite", "target/dq_report.html", "target/dq_dictionary.html"} <= texts.keys()
    assert MARKER.search((story.project.folder / "logs/dbt.log").read_bytes())
    leaks = {
        name: text[max(0, hit.start() - 80) : hit.end() + 40]
        for name, text in texts.items()
        if (hit := MARKER.search(text))
    }
    assert leaks == {}


def test_what_is_declared_public_or_a_category_still_shows(story):
    profile = story.outputs["profile"].stdout
    assert "'known' 30x" in profile and "'teal' 30x" in profile and "'placed'" not in profile
    assert b"values: [placed, shipped]" in story.project.files()["models/sources.yml"]


def test_values_shows_all_but_what_is_personal_or_made_from_it(story):
    columns_with_values = {key for key, column in story.profiled_columns.items() if column["frequent"]}
    assert {("raw.people", name) for name in ("status", "c7", "gehalt")} <= columns_with_values
    assert not {key for key in columns_with_values if key[0] in MODELS or key[1] in ("held", "login")}
    reason = story.profiled_columns["joined", "order_type"]["withheld"]
    assert reason == "made from raw.people.held, which is personal"


def test_import_keeps_a_description_that_renders_empty(story):
    written = story.project.files()["models/sources.yml"]
    assert b"Who bought it" in written and b"var(" in written and b"clerk" not in written


def test_a_number_beyond_a_float_is_profiled(story, warehouse):
    huge = story.profiled_columns.get(("raw.huge", "x"))
    assert (huge and huge["digits"]) == (401 if warehouse.name == "postgres" else None)
