"""dq under the real dbt 2: an upgrade from dbt 1, the history, its artifacts and log, and `dq run`.

test_checks.py runs every case of every check on it too.
"""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.case import Table
from harness.engines.dbt2 import Dbt2
from harness.processes import run_command
from harness.projects import REPOSITORY, Project
from harness.simulation import assert_dbt_agrees
from harness.warehouses import DuckDB, Profile
from test_consumer_project import RAW_TABLES

# These run again here, on this module's `story`.
from test_history import (  # noqa: F401
    AWKWARD_TEXT,
    run_the_story,
    test_a_change_stands_until_it_is_accepted,
    test_a_full_refresh_keeps_the_runs_and_an_unchanged_project_is_described_once,
    test_a_new_threshold_keeps_an_issue_but_not_a_pass,
    test_a_pulled_history_gives_the_same_scorecard,
    test_a_run_is_never_in_its_own_baseline,
    test_changed_columns_are_named,
    test_the_first_run_measures_and_does_not_judge,
    test_the_views_equal_the_scorecard,
)
from test_stability import SCENARIOS

pytestmark = pytest.mark.usefixtures("dbt2")


class Dbt2AndDbtCore(Dbt2):
    """dbt 2 runs the project, and dq has a dbt-core 1 of its own for the commands that query."""

    def run_command(self, program, *arguments):
        return (run_command if program == "dq" else super().run_command)(program, *arguments)


@pytest.fixture(scope="module")
def story(dbt2, tmp_path_factory):
    warehouse = Dbt2AndDbtCore(tmp_path_factory.mktemp("warehouse"))
    return run_the_story(tmp_path_factory.mktemp("story"), warehouse)


def test_text_stays_text_and_values_stay_out(story):
    reasons = [reason or "" for (reason,) in story.views["result_log"]]
    assert "dq.raises: " + AWKWARD_TEXT.replace("\n", " ") + "\ufffd" in reasons
    assert not [reason for reason in reasons if "s3cret" in reason]


# The keys of these checks are made from arguments that the two versions of dbt write differently as JSON.
AWKWARD_SOURCE = {
    "name": "awkward",
    "data_tests": [
        "dq.schema_compliance",
        {"nested": {"arguments": {"rule": {"b": [{"z": 1, "y": 2}], "a": 0.5}}}},
    ],
    "columns": [
        {
            "name": "größe",
            "quote": True,
            "data_tests": [
                {"dq.possible_values": {"arguments": {"values": ["é", "名", "😀", "it's", "a\\b"]}}},
                {"dq.historical_stability": {"arguments": {"metric": "distinct_count"}}},
                {"dq.length": {"arguments": {"max": 1}}},
                {"dq.length": {"arguments": {"max": 2}}},
            ],
        }
    ],
}


@pytest.fixture(scope="module")
def upgrade(dbt2, tmp_path_factory):
    """Build the project in ./project with dbt 1, and then with dbt 2."""
    folder = tmp_path_factory.mktemp("upgrade")
    shutil.copytree(Path(__file__).parent / "project", folder, dirs_exist_ok=True)
    project = Project(folder)
    project.write("models/more.yml", {"sources": [{"name": "consumer_raw", "tables": [AWKWARD_SOURCE]}]})
    project.write("macros/nested.sql", "{% test nested(model, rule) %}select 1 where false{% endtest %}")
    dbt2.load("consumer_raw", RAW_TABLES | {"awkward": Table({"größe": "text"}, [("é",)])})
    project.connect(DuckDB.profile(dbt2, "consumer"))
    project.install_package()

    def build():
        project.dbt("build")
        card = project.score()
        (recorded,) = dbt2.run("select check_key, result, metric from consumer.dq_latest_results")
        return SimpleNamespace(card=card, recorded=set(recorded))

    before = build()
    project.write("baseline.json", json.dumps(before.card))
    project.connect(dbt2.profile("consumer"))
    return SimpleNamespace(project=project, before=before, after=build())


def test_an_upgrade_keeps_each_checks_key_and_result(upgrade):
    fields = ("test", "asset", "column", "dimension", "severity", "result", "rows_scanned", "metric")

    def by_key(card):
        # dbt 2 drops the null with which that check takes its dimension away.
        checks = [check for check in card["checks"] if check["name"] != "no_dimension"]
        return {check["key"]: [check[field] for field in fields] for check in checks}

    before, after = by_key(upgrade.before.card), by_key(upgrade.after.card)
    (schema_key,) = (key for key, cells in before.items() if "dq.schema_compliance" in cells)
    # dbt 1's run has accepted the schema, with which dbt 2's run compares.
    assert "not_evaluated" in before.pop(schema_key) and "passed" in after.pop(schema_key)
    assert before == after
    assert upgrade.after.card["run"]["dbt_version"].startswith("2.")


def test_the_hook_gives_the_keys_and_results_that_dq_score_gives(upgrade):
    for step in (upgrade.before, upgrade.after):
        assert step.recorded == {
            (check["key"], check["result"], check["metric"]) for check in step.card["checks"]
        }


def test_an_upgrade_keeps_the_history_and_the_baselines(upgrade):
    checks = upgrade.after.card["checks"]
    assert {check["state"] for check in checks if check["result"] == "warning"} == {"ongoing"}
    (monitor,) = (check for check in checks if check["test"] == "dq.historical_stability")
    assert monitor["reason"] == "too little history: 1 of 3 earlier runs"
    assert len(upgrade.project.json("history")["runs"]) == 2
    assert upgrade.project.json("gate", "--baseline", "baseline.json")["breaches"] == []


def test_the_forecasts_are_those_of_plain_jinja(dbt2, tmp_path):
    assert_dbt_agrees(tmp_path, SCENARIOS, dbt2.profile("simulation"))


# This prints, for each dialect, its keys and the SQL of a few patterns and texts.
DESCRIBE_DIALECTS = r"""
{% macro describe_dialects() %}
    {% for name, load in DIALECTS %}
        {% set scope = {'name': name, 'dialect': load()} %}
        {% set fragments = [dq.quote_text(scope, "it's \\ ${x}\n"), dq.quote_name(scope, 'a"b`c')] %}
        {% for pattern in ('^NAME\\d{6}$', '(?i)NAME\\p{Lu}[\\p{Ll}&[]\\b.', 'NAME\\x{0b}\\x{1f600}{text}') %}
            {#- The name keeps the dialects apart in the cache of patterns. -#}
            {% do fragments.append(dq.matches_sql(scope, 'x', pattern.replace('NAME', name))) %}
        {% endfor %}
        {{ print('DIALECT ' ~ tojson([scope.dialect, fragments])) }}
    {% endfor %}
{% endmacro %}
"""


def test_every_dialect_is_what_it_is_under_dbt_1(dbt2, tmp_path):
    macro_files = (path.read_text() for path in (REPOSITORY / "macros/dialects").iterdir())
    names = sorted(set(re.findall(r"macro (\w+)__dialect", "".join(macro_files))) - {"default"})
    loaders = ", ".join(f"('{name}', dq.{name}__dialect)" for name in names)
    project = Project(tmp_path).create("dialects")
    project.write("macros/describe.sql", DESCRIBE_DIALECTS.replace("DIALECTS", f"[{loaders}]"))
    project.connect(dbt2.profile("dialects"))
    project.install_package()

    def describe(profile):
        project.connect(profile)
        output = project.dbt("run-operation", "describe_dialects").stdout
        return dict(zip(names, map(json.loads, re.findall("DIALECT (.*)", output)), strict=True))

    assert describe(dbt2.profile("dialects")) == describe({"type": "duckdb"})


ORDERS = "{{ config(event_time='placed_at') }} select 1 as id, now()::timestamp as placed_at"


@pytest.fixture
def shop(dbt2, tmp_path):
    """A project whose two tests pass. Its targets, dev and prod, have relations of the same names."""
    project = Project(tmp_path).create("shop")
    project.connect(Profile({"type": "duckdb"}, dbt2.run_command))
    outputs = {}
    for name in ("dev", "prod"):
        (tmp_path / name).mkdir()
        outputs[name] = {"type": "duckdb", "path": str(tmp_path / name / "shop.duckdb")}
    project.write("profiles.yml", {"tests": {"target": "dev", "outputs": outputs}})
    project.write("models/orders.sql", ORDERS)
    project.write("models/customers.sql", "select 1 as id")
    models = [
        {"name": name, "columns": [{"name": "id", "data_tests": [{test: {"name": f"{name}_have_ids"}}]}]}
        for name, test in (("orders", "not_null"), ("customers", "dq.completeness"))
    ]
    project.write("models/properties.yml", {"models": models})
    project.install_package()
    return project


def breaches(project):
    return {breach["condition"] for breach in project.json("gate", exits=(0, 1))["breaches"]}


def results(card):
    return {check["name"]: check["result"] for check in card["checks"]}


def test_with_the_history_off_the_package_causes_no_warning_and_builds_nothing(shop):
    shop.dbt("build", "--warn-error")
    built = json.loads((shop.folder / "target/run_results.json").read_text())["results"]
    assert [result for result in built if result["unique_id"].startswith("model.dq.")] == []
    assert shop.dq("report", "--output", "report.html").returncode == 0
    assert "customers_have_ids" in (shop.folder / "report.html").read_text()


def test_the_operations_and_views_built_as_tables(shop):
    shop.create("shop", history=True, models={"+materialized": "table"})
    shop.write("models/schema.yml", {"models": [{"name": "plain", "data_tests": ["dq.schema_compliance"]}]})
    for select, exit_code in (("select 1 as id", 0), ("select 'a' as id", 1)):
        shop.write("models/plain.sql", select)
        shop.dbt("run")
        shop.dbt("test", exits=[exit_code])
    issues = shop.dbt("show", "--inline", "select test_type from {{ ref('dq', 'dq_issues') }}").stdout
    assert "dq.schema_compliance" in issues

    accepted = shop.dbt("run-operation", "dq.accept_changes", "--args", "{checks: [plain]}")
    assert "Accepted for plain: retyped: id." in accepted.stdout
    shop.dbt("test")
    assert "Deleted 0 runs" in shop.dbt("run-operation", "dq.prune_history").stdout


def test_runs_that_judged_no_real_data_are_not_scored(shop):
    shop.dbt("build", "--select", "orders", "--empty")
    assert "--empty" in shop.dq("score").stderr
    shop.dbt("build", "--select", "orders", "--sample", "3 days")
    assert "dbt ran with --sample" in shop.dq("score").stdout
    shop.dbt("build")
    shop.score()
    assert len(shop.json("history")["runs"]) == 1
    shop.dbt("compile")
    completed = shop.dq("score")
    assert completed.returncode == 2 and "`dbt compile`" in completed.stderr


def test_a_retry_mends_a_failure_and_another_target_does_not(shop):
    shop.write("models/customers.sql", "select null::integer as id")
    shop.dbt("build", exits=[1])
    assert breaches(shop) == {"severity"}
    shop.write("models/customers.sql", "select 1 as id")
    shop.dbt("build", "--target", "prod", "--target-path", "elsewhere")
    assert shop.score("--target-path", "elsewhere")["project"]["score"] == 100
    shop.dbt("run", "--select", "customers", "--target-path", "elsewhere")
    shop.dbt("retry")
    card = shop.score()
    assert {check["name"]: check["state"] for check in card["checks"]}["customers_have_ids"] == "resolved"
    assert "`dbt retry`" in " ".join(card["notices"])
    shop.dbt("retry", exits=(0, 1))
    assert breaches(shop) == set()


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_the_log_shows_what_the_artifacts_do_not(shop, log_format):
    def dbt(*arguments, **options):
        shop.dbt(*arguments, "--log-format-file", log_format, **options)

    dbt("build")
    assert breaches(shop) == set()
    shop.write("models/orders.sql", "select from from")
    dbt("run", "--select", "orders", exits=[1])
    shop.write("models/orders.sql", ORDERS)
    dbt("compile")
    dbt("test")
    assert [build["label"] for build in shop.score()["broken"]] == ["orders"]
    dbt("run", "--select", "orders")
    dbt("test")
    assert breaches(shop) == set()

    # dbt leaves the earlier results in place after the first error, and writes empty ones after the second.
    for name, broken_text in (("profiles.yml", "tests: ["), ("models/properties.yml", "models: [")):
        sound_text = (shop.folder / name).read_text()
        shop.write(name, broken_text)
        dbt("test", exits=[1])
        shop.write(name, sound_text)
        assert "out-of-date" in breaches(shop), name
    shutil.rmtree(shop.folder / "logs")
    assert "out-of-date" in breaches(shop)


def test_a_pass_whose_measurement_is_lost_is_no_pass(shop):
    shop.write("models/customers.sql", "select 1 as id where false")
    shop.dbt("build")
    shop.dbt("parse")
    # Later builds of dbt 2 keep the measurement in run_results.json.
    assert results(shop.score())["customers_have_ids"] in ("not_evaluated", "no_data")


def test_build_and_run_hand_over_to_dbt_and_then_score(shop):
    shop.write("models/customers.sql", "select null::integer as id")
    built = shop.dq("build", "--target", "prod")
    assert built.returncode == 1 and "FAIL  customers_have_ids: 1 failure" in built.stderr
    assert "This run: 2 models (2 success), 2 tests (1 fail, 1 pass)." in built.stderr
    assert "score 50/100" in built.stdout

    card = shop.json("run", "--target", "prod", "--select", "orders", "--threads", "1")
    assert results(card) == {"orders_have_ids": "passed", "customers_have_ids": "failed"}
    assert [check["name"] for check in card["checks"] if check["carried"]] == ["customers_have_ids"]

    for flags in (["--no-such-flag"], ["--no-write-json"], ["--target", "nowhere"]):
        completed = shop.dq("run", *flags)
        assert completed.returncode == shop.run("dbt", "test", *flags).returncode
        assert completed.stdout == "" and "dbt wrote no results" in completed.stderr
    assert "target 'nowhere' not found" in completed.stderr

    shop.write("models/properties.yml", "models: [")
    completed = shop.dq("run")
    assert (completed.returncode, completed.stdout) == (1, "") and "properties.yml" in completed.stderr


def test_a_test_that_cannot_run_is_an_error_and_not_a_bad_row(shop):
    tests = [{"not_null": {"name": level, "config": {"severity": level}}} for level in ("warn", "error")]
    shop.write(
        "models/properties.yml",
        {"models": [{"name": "orders", "columns": [{"name": "gone", "data_tests": tests}]}]},
    )
    shop.write("models/draft.sql", "{{ config(materialized='ephemeral') }} select 1 as id")
    assert (
        "This run: 2 models (2 success), 2 tests (2 not checked: 2 had an error)." in shop.dq("build").stderr
    )
    assert results(shop.score()) == {"warn": "error", "error": "error"} and breaches(shop)

    shop.write("tests/lost.sql", "select * from {{ ref('nowhere') }}")
    shop.write("models/lost.sql", "select * from {{ ref('nowhere') }}")
    assert "nowhere" in shop.dq("run").stderr


def test_a_databases_message_is_shown_only_when_asked_for(shop):
    shop.write(
        "models/customers.sql", "{{ config(materialized='table') }} select ('s3c' || 'ret')::integer as id"
    )
    completed = shop.dq("build")
    assert "ERROR customers: a conversion error" in completed.stderr
    assert "s3cret" not in completed.stdout + completed.stderr
    assert "s3cret" in shop.dq("build", "--error-messages").stderr

    shop.create("shop", **{"on-run-start": ["select ('s3c' || 'ret')::integer"]})
    completed = shop.dq("build")
    assert completed.returncode == 1 and "s3cret" not in completed.stdout + completed.stderr


def test_the_commands_that_need_dbt_core_say_so(shop):
    shop.dbt("build")
    for command in (["run", "--explain"], ["profile"], ["rows", "orders_have_ids"], ["docs"], ["demo"]):
        completed = shop.dq(*command)
        assert completed.returncode == 2 and "This needs dbt-core 1" in completed.stderr, command
