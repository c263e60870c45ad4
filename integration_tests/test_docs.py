"""The examples in the README and the manual run, their links resolve, and the generated files are current."""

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

LINKED_PAGES = [
    REPOSITORY / "README.md",
    *REPOSITORY.glob("CONTRIBUTING.md"),
    *sorted(REPOSITORY.glob("docs/*.md")),
]
ORDERS_SQL = (
    "{{ config(tags=['finance']) }} select 'a@example.com' as email, 'placed' as status, 'LON' as depot,"
    " 'GB' as country, current_date as ordered_at"
)
# These commands work in any project that dbt has built. `dq demo` and `dq init` have tests of their own.
DQ_COMMAND = re.compile(r"dq (score|history|report|gate|docs|profile|suggest|dictionary|run|build|rows)\b")


def code_blocks(language, *pages):
    """Return the fenced blocks of one language, in order. The pages' paths start at the repository's root."""
    return [
        block
        for page in pages
        for block in re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    ]


def shell_lines(*pages):
    return [line for block in code_blocks("sh", *pages) for line in block.splitlines()]


def run_line(project, line):
    """Run a `dq` or `dbt` command line in the project, assert that it succeeds, and return its stdout."""
    program, *arguments = shlex.split(line, comments=True)
    completed = getattr(project, program)(*arguments)
    assert completed.returncode == 0, (line, completed.stderr)
    return completed.stdout


@pytest.mark.parametrize(
    "pages",
    [
        ["README.md"],
        ["docs/scoring.md"],
        ["docs/data-classes.md"],
        ["docs/privacy.md"],
        # Only the first has YAML, so the others' commands run on its check.
        [
            "docs/checks.md",
            "docs/commands.md",
            "docs/formats.md",
            "docs/report.md",
            "docs/docs-site.md",
            "docs/run.md",
        ],
    ],
    ids=lambda pages: pages[0],
)
def test_yaml_builds_and_commands_succeed(pages, duckdb, tmp_path):
    project = Project(tmp_path).create("docs")
    project.connect(duckdb.profile("docs"))
    project.write("models/depots.sql", "select 'LON' as code")
    project.write("models/orders.sql", ORDERS_SQL)
    orders = {}
    for block in code_blocks("yaml", *pages):
        content = yaml.safe_load(block)
        if "vars" in content:
            project.create("docs", **content)
        elif "models" in content:
            # dbt takes one entry for a model, so the examples' columns and tests are joined.
            for key, value in content["models"][0].items():
                orders[key] = orders.get(key, []) + value if isinstance(value, list) else value
            project.write("models/orders.yml", content | {"models": [orders, *content["models"][1:]]})
        else:
            project.write("dq.yml", block)
    run_line(project, "dq init")
    project.dbt("deps")

    assert "deprecat" not in project.dbt("build").stdout.lower()
    assert {check["result"] for check in project.score()["checks"]} <= {"passed"}
    # The privacy page only marks columns. Every other example defines a test.
    assert bool(project.results()) == (pages != ["docs/privacy.md"])
    for line in filter(DQ_COMMAND.match, shell_lines(*pages)):
        run_line(project, line)


def test_own_data_classes_work_as_defined(duckdb, tmp_path):
    _, definitions = map(yaml.safe_load, code_blocks("yaml", "docs/data-classes.md"))
    project = Project(tmp_path).create("docs", **definitions)
    project.connect(duckdb.profile("classes"))
    project.write("models/depots.sql", "select 'LON' as code")
    project.write("models/orders.sql", "select 'AB-12345' as sku, 'placed' as order_status, 'LON' as depot")
    columns = [
        {"name": class_name, "data_tests": [{"dq.data_class": {"arguments": {"class": class_name}}}]}
        for class_name in definitions["vars"]["dq_data_classes"]
    ]
    project.write("models/orders.yml", {"models": [{"name": "orders", "columns": columns}]})
    project.install_package()

    assert "deprecat" not in project.dbt("build").stdout.lower()
    assert [check["result"] for check in project.score()["checks"]] == ["passed"] * 3


def test_the_suspect_values_example_shows_a_typo(duckdb, tmp_path):
    page = "docs/suspect-values.md"
    project = Project(tmp_path).create("docs")
    project.connect(duckdb.profile("suspects"))
    project.write("models/orders.sql", "select 'placed' as status from range(100) union all select 'plased'")
    project.write("models/orders.yml", code_blocks("yaml", page)[0])
    project.install_package()
    project.dbt("build")

    assert [check["result"] for check in project.score()["checks"]] == ["warning"]
    (rows_command,) = shell_lines(page)
    assert "plased" in run_line(project, rows_command)


def test_the_profile_suggestions_and_rules_pages(duckdb, tmp_path):
    pages = ["docs/profile.md", "docs/suggestions.md", "docs/rules.md"]
    file_by_first_key = {
        "suggest": "dq.yml",
        "terms": "glossary.yml",
        "models": "models/orders.yml",
        "entity_alias": "rulesets/orders.yml",
        "templates": "rule_templates/own.yml",
        "sources": "models/sources.yml",
    }
    duckdb.run("create schema app", "create table app.events as select current_date as event_date")
    project = Project(tmp_path).create("docs")
    project.connect(duckdb.profile("gaps"))
    project.write("models/orders.sql", ORDERS_SQL + " from range(30)")
    project.install_package()
    for block in code_blocks("yaml", *pages):
        project.write(file_by_first_key[block.partition(":")[0]], block)

    project.dbt("run")
    for line in shell_lines(*pages):
        run_line(project, line)
    groups = {group["key"]: group for group in project.score("--by", "ruleset")["groups"]}
    # The suggested checks belong to no ruleset.
    assert groups.keys() == {"orders", None}
    assert (groups["orders"]["score"], groups["orders"]["scored"]) == (100, 3)
    for selector, test_count in (
        ("tag:dq_cron_0_6_x_x_x", 3),
        ("tag:dq_on_schedule", 3),
        ("tag:dq_manual_only", 0),
    ):
        project.dbt("test", "--select", selector)
        assert len(project.results()) == test_count
    schema = json.loads(run_line(project, "dq rules schema"))
    jsonschema.validate(yaml.safe_load((tmp_path / "rulesets/orders.yml").read_text()), schema)


def test_the_dictionary_page(duckdb, tmp_path):
    page = "docs/dictionary.md"
    project = Project(tmp_path).create("docs")
    project.connect(duckdb.profile("described"))
    project.write("models/orders.sql", ORDERS_SQL)
    project.write("models/orders.yml", code_blocks("yaml", page)[0])
    project.write("legacy.csv", "Column,Description\nstatus,How far it has come\n")
    project.install_package()
    project.dbt("run")
    for line in shell_lines(page):
        run_line(project, line)
    # The page imports the file last, so only a second build has the imported description.
    run_line(project, "dq dictionary build")
    assert "How far it has come" in (tmp_path / "target/dq_dictionary.html").read_text()


def test_the_history_pages(duckdb, tmp_path):
    project_settings = yaml.safe_load(code_blocks("yaml", "docs/warehouse.md")[0])
    project = Project(tmp_path).create("docs", **project_settings)
    project.connect(duckdb.profile("monitored"))
    project.write("models/orders.sql", ORDERS_SQL)
    project.write("models/orders.yml", code_blocks("yaml", "docs/monitors.md")[0])
    project.install_package()

    assert "warn" not in project.dbt("build").stdout.lower().replace("warn=0", "")
    scorecard = project.score()
    assert scorecard["notices"] == []
    # There is no dq.yml, so the weights can come only from the var.
    assert scorecard["weights"].items() >= project_settings["vars"]["dq_settings"]["weights"].items()
    for line in shell_lines("docs/monitors.md", "docs/history.md", "docs/warehouse.md"):
        run_line(project, line)

    # The page promises that `dbt docs` describes the columns.
    (built_columns,) = duckdb.run(
        "select table_name, column_name from information_schema.columns where table_schema = 'monitored_dq'"
    )
    described_columns = [
        (model["name"], column["name"])
        for properties_file in REPOSITORY.glob("models/*/*.yml")
        for model in yaml.safe_load(properties_file.read_text())["models"]
        for column in model["columns"]
    ]
    assert sorted(described_columns) == sorted(built_columns)


def test_the_ci_page(duckdb, tmp_path, monkeypatch, webhook):
    """Run the page's dbt and dq lines in a shell. Like a pull request, the target `ci` has its own schema."""
    page = "docs/ci.md"
    settings, github, gitlab, nightly = map(yaml.safe_load, code_blocks("yaml", page))
    project = Project(tmp_path).create("docs", history=True)
    outputs = {target: duckdb.profile(f"recipe_{target}") for target in ("ci", "prod")}
    project.write("profiles.yml", {"tests": {"target": "prod", "outputs": outputs}})
    project.write("dq.yml", settings | {"alerts": [{"to": "${SLACK_URL}"}]})
    project.install_package()
    project.write("models/marts/orders.sql", ORDERS_SQL)
    tests = ["unique", "not_null", {"accepted_values": {"arguments": {"values": ["placed"]}}}]
    columns = [{"name": "status", "data_tests": tests}]
    project.write("models/marts/orders.yml", {"models": [{"name": "orders", "columns": columns}]})

    scripts = [
        step.get("run", "")
        for workflow in (github, nightly)
        for job in workflow["jobs"].values()
        for step in job["steps"]
    ]
    scripts += gitlab["quality"]["script"]
    # The recipes share some lines, and each needs to run only once.
    recipe_lines = dict.fromkeys(
        line
        for script in scripts
        for line in script.splitlines()
        if line.startswith(("dq ", "dbt ")) and line != "dbt deps"
    )
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("SLACK_URL", webhook.url())
    for line in [*shell_lines(page), *recipe_lines]:
        completed = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, text=True)
        assert completed.returncode == 0, (line, completed.stdout, completed.stderr)
        if line.startswith("dq gate"):
            assert "PASS: score 100" in completed.stdout
    assert all((tmp_path / name).stat().st_size for name in ("comment.md", "junit.xml", "report.html"))
    assert webhook.take() == []

    # No failure of an earlier step may keep the scheduled job from alerting, saving its cache or gating.
    steps = nightly["jobs"]["quality"]["steps"]
    dbt_position = next(position for position, step in enumerate(steps) if "dbt test" in step.get("run", ""))
    assert {step.get("if") for step in steps[dbt_position + 1 :]} == {"always()"}
    project.write("models/marts/orders.sql", "{{ ref('nothing') }}")
    project.dbt("build", "--target", "prod", exits=(2,))
    run_line(project, "dq alert")
    assert "out of date" in webhook.text()

    # `dbt test` overwrites the results of the build that mends a model, so dq must learn of it from the log.
    project.write("models/marts/orders.sql", "select * from nowhere")
    project.dbt("build", "--exclude-resource-type", "test", "--target", "prod", exits=(1,))
    run_line(project, "dq alert")
    assert "orders failed to build" in webhook.text()
    project.write("models/marts/orders.sql", ORDERS_SQL)
    project.dbt("build", "--exclude-resource-type", "test", "--target", "prod")
    project.dbt("test", "--target", "prod")
    run_line(project, "dq alert")
    assert "1 resolved" in webhook.text()


def heading_anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", LINKED_PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        destination = page.parent / path if path else page
        assert destination.exists(), path
        if anchor:
            assert anchor in heading_anchors(destination), f"{path}#{anchor}"


def test_the_reference_is_current_and_lists_every_check():
    committed_text = PAGE.read_text()
    assert committed_text == reference(), "run scripts/reference"
    assert re.findall(r"^## (.*)", committed_text, re.MULTILINE) == CHECKS


def test_the_vocabulary_macro_is_current():
    assert MACRO.read_text() == vocabulary(), "run scripts/reference"
