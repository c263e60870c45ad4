"""The YAML and the `dq score` commands in the README and the manual really run."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from cases import CHECKS
from harness.projects import REPOSITORY, Project
from reference import PAGE, reference
from vocabulary import MACRO, vocabulary

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
ORDERS = "{{ config(tags=['finance']) }} select 'a@example.com' as email, 'placed' as status, 'LON' as depot"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("name", ["README.md", "docs/scoring.md", "docs/data-classes.md", "docs/privacy.md"])
def test_examples(name, duckdb, tmp_path):
    page = REPOSITORY / name
    project = Project(tmp_path).create("docs")
    project.write("models/depots.sql", "select 'LON' as code")
    project.connect(duckdb.profile("docs"))
    project.write("models/orders.sql", ORDERS)
    for block in blocks(page, "yaml"):
        content = yaml.safe_load(block)
        if "vars" in content:
            project.create("docs", **content)
        else:
            project.write("models/orders.yml" if "models" in content else "dq.yml", block)
    assert project.dq("init").returncode == 0
    project.dbt("deps")
    assert "deprecat" not in project.dbt("build").stdout.lower()
    assert {check["result"] for check in project.score()["checks"]} <= {"passed"}
    assert bool(project.results()) == (name != "docs/privacy.md")
    for command in re.findall(
        r"^dq ((?:score|history|report|gate|docs|profile|suggest|dictionary|run).*)",
        "".join(blocks(page, "sh")),
        re.MULTILINE,
    ):
        assert project.dq(*shlex.split(command, comments=True)).returncode == 0, command


def test_the_pages_on_closing_gaps(duckdb, tmp_path):
    project = Project(tmp_path).create("docs")
    project.connect(duckdb.profile("gaps"))
    project.write("models/orders.sql", ORDERS + " from range(30)")
    project.install_package()
    pages = [REPOSITORY / f"docs/{name}.md" for name in ("profile", "suggestions", "rules")]
    files = {"suggest": "dq.yml", "terms": "glossary.yml", "models": "models/orders.yml"}
    files |= {"entity_alias": "rulesets/orders.yml", "templates": "rule_templates/own.yml"}
    for block in (block for page in pages for block in blocks(page, "yaml")):
        project.write(files[block.partition(":")[0]], block)
    with project.one_process():
        project.dbt("run")
        for line in (line for page in pages for block in blocks(page, "sh") for line in block.splitlines()):
            program, *arguments = shlex.split(line, comments=True)
            assert getattr(project, program)(*arguments).returncode == 0, line
        (orders, _) = sorted(project.score("--by", "ruleset")["groups"], key=lambda each: each["key"] is None)
        assert (orders["key"], orders["score"], orders["scored"]) == ("orders", 100, 3)
        for selection, count in (
            ("tag:dq_cron_0_6_x_x_x", 3),
            ("tag:dq_on_schedule", 3),
            ("tag:dq_manual_only", 0),
        ):
            project.dbt("test", "--select", selection)
            assert len(project.results()) == count
        schema = json.loads(project.dq("rules", "schema").stdout)
    jsonschema.validate(yaml.safe_load((tmp_path / "rulesets/orders.yml").read_text()), schema)


def test_the_dictionary_page(duckdb, tmp_path):
    page, project = REPOSITORY / "docs/dictionary.md", Project(tmp_path).create("docs")
    project.connect(duckdb.profile("described"))
    project.write("models/orders.sql", ORDERS)
    project.write("models/orders.yml", blocks(page, "yaml")[0])
    project.write("legacy.csv", "Column,Description\nstatus,How far it has come\n")
    with project.one_process():
        project.install_package()
        project.dbt("run")
        for line in blocks(page, "sh")[0].splitlines():
            assert project.dq(*shlex.split(line, comments=True)[1:]).returncode == 0, line
    assert "How far it has come" in (tmp_path / "target/dq_dictionary.html").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / path).is_file()
        if heading:
            headings = re.findall(r"^#+ (.*)", (page.parent / path).read_text(), re.MULTILINE)
            assert heading in [each.lower().replace(" ", "-").replace(".", "") for each in headings]


def test_the_reference_is_fresh_and_whole():
    page = PAGE.read_text()
    assert page == reference(), "run scripts/reference"
    assert re.findall(r"^## (.*)", page, re.MULTILINE) == CHECKS


def test_the_hooks_vocabulary_is_fresh():
    assert MACRO.read_text() == vocabulary(), "run scripts/reference"


def test_the_history_pages(duckdb, tmp_path):
    settings, monitors, history = (
        REPOSITORY / f"docs/{name}.md" for name in ("warehouse", "monitors", "history")
    )
    content = yaml.safe_load(blocks(settings, "yaml")[0])
    project = Project(tmp_path).create("docs", **content)
    project.write("dq.yml", content["vars"]["dq_settings"])
    project.connect(duckdb.profile("monitored"))
    project.write("models/orders.sql", ORDERS)
    project.write("models/orders.yml", blocks(monitors, "yaml")[0])
    project.install_package()
    assert "warn" not in project.dbt("build").stdout.lower().replace("warn=0", "")
    assert project.score()["notices"] == []
    with project.one_process():
        for line in "".join(
            block for page in (monitors, history, settings) for block in blocks(page, "sh")
        ).splitlines():
            program, *arguments = shlex.split(line, comments=True)
            done = getattr(project, program)(*arguments)
            assert done.returncode == 0, (line, done.stderr)

    (built,) = duckdb.run(
        "select table_name, column_name from information_schema.columns where table_schema = 'monitored_dq'"
    )
    pages = [yaml.safe_load(path.read_text()) for path in REPOSITORY.glob("models/*/*.yml")]
    described = [
        (model["name"], each["name"])
        for page in pages
        for model in page["models"]
        for each in model["columns"]
    ]
    assert sorted(described) == sorted(built)


def test_the_ci_recipes(duckdb, tmp_path, monkeypatch):
    """Their dbt and dq lines, in a shell. The target `ci` is a schema of its own, as a pull request's is."""
    settings, *recipes = map(yaml.safe_load, blocks(REPOSITORY / "docs/ci.md", "yaml"))
    project = Project(tmp_path).create("docs", history=True)
    outputs = {name: duckdb.profile(f"recipe_{name}") for name in ("ci", "prod")}
    project.write("profiles.yml", {"tests": {"target": "prod", "outputs": outputs}})
    project.write("dq.yml", settings)
    project.install_package()
    project.write("models/marts/orders.sql", ORDERS)
    tests = ["unique", "not_null", {"accepted_values": {"arguments": {"values": ["placed"]}}}]
    columns = [{"name": "status", "data_tests": tests}]
    project.write("models/marts/orders.yml", {"models": [{"name": "orders", "columns": columns}]})

    github, gitlab, nightly = recipes
    steps = [
        step.get("run", "")
        for each in (github, nightly)
        for job in each["jobs"].values()
        for step in job["steps"]
    ]
    script = [line for each in (*steps, *gitlab["quality"]["script"]) for line in each.splitlines()]
    ours = [line for line in script if line.startswith(("dq ", "dbt "))]
    save = blocks(REPOSITORY / "docs/ci.md", "sh")[0].splitlines()
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    for line in ["dbt build", *save, *dict.fromkeys(line for line in ours if line != "dbt deps")]:
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        assert not line.startswith("dq gate") or "PASS: score 100" in done.stdout
    assert all((tmp_path / name).stat().st_size for name in ("comment.md", "junit.xml", "report.html"))
