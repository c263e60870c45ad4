"""Every dialect's fragments, and the SQL of the checks and the profile on engines that cannot run."""

import re
import sys
import unicodedata

import pytest
import sqlglot
from sqlglot import exp

from cases import CHECKS
from dq.dbt.artifacts.dialects import has_freshness_metadata, name_case
from harness.projects import REPOSITORY
from harness.rendering import (
    ADAPTERS,
    CASES,
    ENGINES,
    OPAQUE_TYPES,
    create_project,
    in_new_process,
    load_dialects,
    render_all,
)
from harness.sql_rules import broken_rules, unsafe_places

# What to put in a template's placeholders where a column would not parse.
OPERANDS = {"number": "1", "zoned": "'2024-01-01 00:00:00+00:00'", "naive": "'2024-01-01 00:00:00'"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return create_project(tmp_path_factory.mktemp("dialects"))


@pytest.fixture(scope="module")
def dialects(project):
    return in_new_process(load_dialects, project)


@pytest.fixture(scope="module", params=[engine for engine in ENGINES if engine in ADAPTERS])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def renderings(project, engine):
    return in_new_process(render_all, project, engine)


@pytest.mark.parametrize("subject", [*CHECKS, "profile"])
def test_the_sql_parses_and_keeps_the_engines_rules(renderings, engine, subject):
    # Many cases differ only in their rows, and so give the same SQL but for the table's name.
    names_by_query = {
        (re.sub(r"table_\d+", "orders", sql), tuple(boolean_columns)): name
        for name, statements, boolean_columns in renderings[subject]
        for sql in statements
    }
    for (sql, boolean_columns), name in names_by_query.items():
        assert broken_rules(sql, engine, boolean_columns) == [], name


def test_awkward_values_stay_whole(renderings, dialects, engine):
    name = "possible_values__no_escaping_needed"
    (rendering,) = (rendering for rendering in renderings["possible_values"] if rendering.name == name)
    literals = sqlglot.parse_one(rendering.statements[0], read=engine).find(exp.In).expressions
    # sqlglot leaves the codes of characters as they are written.
    values = [literal.name.replace("\\u007B", "{").replace("\\005C", "\\") for literal in literals]
    ending = "." if dialects[engine]["ignores_trailing_blanks"] else ""
    assert values == [value + ending for value in CASES[name][1].arguments["values"]]


def test_the_profile_reads_no_opaque_value_as_text(renderings, engine):
    ((_, statements, _),) = renderings["profile"]
    casts = [cast for sql in statements for cast in sqlglot.parse_one(sql, read=engine).find_all(exp.Cast)]
    cast_columns = {column.name for cast in casts for column in cast.find_all(exp.Column)}
    assert "text_column" in cast_columns
    assert cast_columns.isdisjoint(f"{type_}_column" for type_ in OPAQUE_TYPES)


def expression_templates(dialect):
    """Return the dialect's templates for expressions, by key. The others are whole queries or mere names."""
    templates = {key: template for key, template in dialect.items() if isinstance(template, str)}
    for key in ("seconds_of", "text_of"):
        templates |= {f"{key}.{kind}": template for kind, template in dialect[key].items()}
    return {
        key: template
        for key, template in templates.items()
        if key == "seconds_now"
        or (re.search("{(value|text|condition|number|date)}", template) and not template.startswith("select"))
    }


# A parameter that is an engine's bare name would make the test wait for that engine's group.
@pytest.mark.parametrize("dialect_macro", [f"{adapter}__dialect" for adapter in ADAPTERS])
def test_every_fragment_is_safe_inside_a_larger_expression(dialects, dialect_macro):
    adapter = dialect_macro.removesuffix("__dialect")
    templates = expression_templates(dialects[adapter])
    assert {"matches", "is_nan", "count_where", "seconds_now", "seconds_of.date"} <= templates.keys()
    for key, template in templates.items():
        fragment = re.sub(r"{(\w+)}", lambda placeholder: OPERANDS.get(placeholder[1], "x"), template)
        assert unsafe_places(fragment, adapter) == [], key


def test_scoring_reads_each_dialect_as_the_hook_does(dialects):
    by_the_hook = {adapter: dialects[adapter]["has_freshness_metadata"] for adapter in ADAPTERS}
    assert {adapter: has_freshness_metadata(adapter) for adapter in ADAPTERS} == by_the_hook
    assert list(map(name_case, ADAPTERS)) == [dialects[adapter]["name_case"] for adapter in ADAPTERS]
    assert set(by_the_hook.values()) == {True, False}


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
