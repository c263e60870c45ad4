"""Writes the lists that the hook shares with `dq score` into a macro, so that each has one source."""

import textwrap
from collections import defaultdict

from dq.config.vocabulary import DIMENSION_BY_WORD
from dq.dbt.artifacts import static_tables
from dq.model import messages
from dq.model.catalogue import KNOWN_TESTS
from dq.model.identity import NOT_IDENTIFYING, NOT_IDENTIFYING_BY_TEST
from harness.projects import REPOSITORY

MACRO = REPOSITORY / "macros/history/vocabulary.sql"
TEMPLATE = """{# Written by scripts/reference, from the constants of the same names in py/dq. #}
{% macro load_vocabulary() %}
    {% set tests = {} %}
    {% for package, dimension, names in [
TESTS
    ] %}
        {% for name in names.split() %}
            {% do tests.update({package ~ '.' ~ name: dimension}) %}
        {% endfor %}
    {% endfor %}
    {% do graph.update({'dq vocabulary': {
        'tests': tests,
OTHERS
    }}) %}
    {% do return(graph['dq vocabulary']) %}
{% endmacro %}
"""


def _indented(text):
    return textwrap.fill(text, 120, initial_indent=" " * 8, subsequent_indent=" " * 12)


def vocabulary():
    names_by_group = defaultdict(list)
    for test, known_test in sorted(KNOWN_TESTS.items()):
        if known_test.dimension:
            package, _, name = test.partition(".")
            names_by_group[package, known_test.dimension].append(name)
    tests = [_indented(f"{(*key, ' '.join(names))!r},") for key, names in sorted(names_by_group.items())]
    constants = [
        _indented(f"'dimensions': {DIMENSION_BY_WORD!r},"),
        _indented(f"'not_identifying': {sorted(NOT_IDENTIFYING)!r},"),
        _indented(f"'not_identifying_by_test': {NOT_IDENTIFYING_BY_TEST!r},"),
        *(
            f"        '{name.lower()}': {getattr(messages, name).pattern!r},"
            for name in ("WRAPPING", "OWN_MESSAGE", "NAME", "SUGGESTIONS")
        ),
        *(
            f"        '{name.lower()}': {getattr(static_tables, name).pattern!r},"
            for name in ("NOT_STATIC", "JINJA_WITHOUT_SQL", "JINJA_REF", "OTHER_JINJA", "SQL_TOKEN")
        ),
        f"        'words_after_from_clause': {static_tables.WORDS_AFTER_FROM_CLAUSE!r},",
        "        'kinds': [",
        *(f"            {kind!r}," for kind in messages.KINDS.items()),
        "        ],",
        *(
            f"        '{name.lower()}': {getattr(messages, name)!r},"
            for name in ("NAMING_KINDS", "OWN_NAMES", "UNKNOWN_KIND", "WITHHELD")
        ),
    ]
    return TEMPLATE.replace("TESTS", "\n".join(tests)).replace("OTHERS", "\n".join(constants))


if __name__ == "__main__":
    MACRO.write_text(vocabulary())
