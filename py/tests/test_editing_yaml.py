"""The YAML editor changes what it is asked to change, and no other byte."""

from pathlib import Path

import jinja2
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dq.project.writer.editor import Editor, ItemKey
from dq.project.writer.spelling import InlineMap, flow, literal

FILE = Path("schema.yml")
TEST = {"dq.range": {"name": "new", "arguments": InlineMap(min=0)}}
PATH = ["models", ItemKey("a"), "columns", ItemKey("x"), "data_tests"]

names = st.sampled_from(["a", "b", "x", "y"])
texts = st.text("ab \n#:-'", max_size=8)
columns = st.fixed_dictionaries(
    {"name": names}, optional={"description": texts, "data_tests": st.just(["unique"])}
)
models = st.fixed_dictionaries(
    {"name": names},
    optional={
        "columns": st.lists(columns, min_size=1, max_size=3, unique_by=lambda column: column["name"]),
        "description": texts,
    },
)
files = st.fixed_dictionaries(
    {"models": st.lists(models, min_size=1, max_size=3, unique_by=lambda model: model["name"])}
)


def dump(document, indent, is_flow, is_indented, has_blocks):
    class StyledDumper(yaml.SafeDumper):
        def ignore_aliases(self, data):
            return True

        def increase_indent(self, flow=False, indentless=False):
            return super().increase_indent(flow, indentless and not is_indented)

    StyledDumper.add_representer(
        str,
        lambda self, text: self.represent_scalar(
            "tag:yaml.org,2002:str", text, "|" if has_blocks and "\n" in text else None
        ),
    )
    return yaml.dump(
        document, Dumper=StyledDumper, indent=indent, default_flow_style=is_flow, sort_keys=False
    )


def find_or_add(parent, key, name):
    children = parent.setdefault(key, [])
    if all(child["name"] != name for child in children):
        children.append({"name": name})
    return next(child for child in children if child["name"] == name)


@given(
    files,
    st.lists(st.tuples(names, names), min_size=1, max_size=4),
    st.tuples(st.sampled_from([2, 4]), st.sampled_from([False, None, True]), st.booleans(), st.booleans()),
    st.sampled_from(["\n", "\r\n"]),
)
def test_additions_change_nothing_else(document, targets, style, newline):
    text = ("# kept\n" + dump(document, *style)).replace("\n", newline)
    editor, expected, costs = Editor(text, FILE), yaml.safe_load(text), []
    for model, column in targets:
        path = ["models", ItemKey(model), "columns", ItemKey(column), "data_tests"]
        costs.append(editor.cost(path))
        editor.append(path, TEST)
        expected_model = find_or_add(expected, "models", model)
        find_or_add(expected_model, "columns", column).setdefault("data_tests", []).append(TEST)
    edited = editor.text()
    assert yaml.safe_load(edited) == expected
    lines = iter(edited.split(newline))
    assert all(line in lines for line in text.split(newline)) == (not any(costs))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "\ufeffversion: 2",
        "---\nmodels:\n",
        "models: []\n",
        "models: ~\n",
        "models: [{name: a, columns: }]\n",
        "models: [{columns:, name: a}]\n",
        "models:\n  - name: a\n    columns:  # none\n",
    ],
)
def test_empty_documents_and_values_are_filled(text):
    editor = Editor(text, FILE)
    editor.append(PATH, TEST)
    assert yaml.safe_load(editor.text())["models"] == [
        {"name": "a", "columns": [{"name": "x", "data_tests": [TEST]}]}
    ]


@pytest.mark.parametrize(
    ("body", "cost"),
    [
        ("columns: &c\n    - name: x", 0),
        ("columns: &c\n    - name: x\n  - {name: b, columns: *c}", None),
        ("columns:\n    - *x", None),
        ("columns:\n    - <<: *x", None),
        ("columns:\n    - <<: *x\n      data_tests:\n      - unique", 0),
        ("columns:\n    - {name: x}", 1),
    ],
)
def test_what_an_alias_shares_is_never_changed(body, cost):
    text = f"x: &x {{name: x, data_tests: [unique]}}\nmodels:\n  - name: a\n    {body}\n"
    assert Editor(text, FILE).cost(PATH) == cost


@pytest.mark.parametrize(
    "tests", ["", "        data_tests:\n          - unique  # mine\n", "        data_tests: [unique]\n"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_removing_undoes_adding(tests, newline):
    text = f"models:\n  - name: a\n    columns:\n      - name: x\n{tests}\n      - name: y".replace(
        "\n", newline
    )
    editor = Editor(text, FILE)
    editor.append(PATH, TEST)
    editor = Editor(editor.text(), FILE)
    editor.remove(editor.find(PATH).items[-1])
    assert editor.text() == text


@given(
    st.lists(st.sampled_from([*"{}%#'\"\\\n\r é:,[", "{{", "ref(", "no", "\x85", "\u2028"]), max_size=8).map(
        "".join
    )
)
def test_text_survives_yaml_and_jinja(text):
    assert jinja2.Template(yaml.safe_load(flow([literal(text)]))[0]).render() == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tests: [\n  a, # mine, too\n  {b: 1}]\n", "tests: [\n  a # mine, too\n  ]\n"),
        ("tests: &own  # mine\n  - b\n", "tests: &own []  # mine\n"),
    ],
)
def test_removing_keeps_comments(text, expected):
    editor = Editor(text, FILE)
    editor.remove(editor.find(["tests"]).items[-1])
    assert editor.text() == expected


def remove_new_tests(text):
    editor = Editor(text, FILE)
    for node in editor.root.walk():
        if "dq.range" in node.pairs:
            editor.remove(node)
    editor.remove_emptied("by dq")
    return editor.text()


@given(
    files,
    st.lists(st.tuples(names, names), min_size=1, max_size=4),
    st.tuples(st.sampled_from([2, 4]), st.just(False), st.booleans(), st.just(False)),
    st.sampled_from(["\n", "\r\n"]),
)
def test_marked_entries_go_with_their_tests_and_the_users_own_stay(document, targets, style, newline):
    text = dump(document, *style).replace("\n", newline)
    editor = Editor(text, FILE)
    for model, column in targets:
        editor.append(["models", ItemKey(model), "columns", ItemKey(column), "data_tests"], TEST, "by dq")
    assert remove_new_tests(editor.text()) == text


@pytest.mark.parametrize("addition", ["description: Mine.", "# Mine."])
def test_a_marked_entry_stays_once_the_user_has_added_to_it(addition):
    editor = Editor("", FILE)
    editor.append(PATH, TEST, "by dq")
    assert not remove_new_tests(editor.text()).strip()
    edited = editor.text().replace("        data_tests:", f"        {addition}\n        data_tests:")
    remaining = remove_new_tests(edited)
    assert addition in remaining and yaml.safe_load(remaining)["models"][0]["columns"][0]["name"] == "x"
