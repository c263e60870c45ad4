"""The one YAML reader gives the values that dbt would read, and names the line of each error."""

from pathlib import Path

import pytest
import yaml

from dq.config.yaml_files import YamlError, parse_mapping

FILE = Path("schema.yml")


@pytest.fixture(autouse=True, params=["libyaml", "python"])
def parser(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(yaml, "__with_libyaml__", False)


@pytest.mark.parametrize(
    "text",
    [
        "a: [1, 010, 1.5, no, 'no', ~, 2030-01-31, !!str 1, !!float '2']",
        "a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {<<: [*a, *b], x: 5}",
        "a: |+\n  text\n\nb: >\n  more\n  text\n",
        "a: {b:, c:}",
        "a: 1\na: 2",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_those_of_pyyaml(text, encoding):
    assert parse_mapping(text.encode(encoding), FILE) == yaml.safe_load(text)


@pytest.mark.parametrize(
    ("second_line", "problem"),
    [
        ("\tb: 1", "tab"),
        ("a: 2", "given twice"),
        ("b: *nowhere", "no anchor"),
        ("b: &b [*b]", "refer to themselves"),
        ("b: !custom 1", "!custom"),
        ("--- {b: 1}", "second document"),
        ("b: " + "[" * 100_000, "nested"),
    ],
    ids=range(7),
)
def test_an_error_names_its_line(second_line, problem):
    with pytest.raises(YamlError, match=f"schema.yml, line 2: .*{problem}"):
        parse_mapping(f"a: 1\n{second_line}", FILE, unique_keys=True)
