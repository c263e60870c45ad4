"""A team's week on real dbt: each step is a way in which the gate could pass while a fault stands."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from dq.cli import main
from harness.projects import Project

# dbt 1.10.8 can hang when batches run at the same time.
MICROBATCH = """
{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at', batch_size='day',
          begin=(modules.datetime.date.today() - modules.datetime.timedelta(days=2)) | string,
          concurrent_batches=false) }}
select now() as "at" {{ 'no such syntax' if model.batch and model.batch.id ==
    (modules.datetime.date.today() - modules.datetime.timedelta(days=1)).strftime('%Y%m%d') }}
"""
FRESHNESS = {"loaded_at_field": '"at"', "freshness": {"error_after": {"count": 1, "period": "day"}}}
PROPERTIES = {
    "sources": [{"name": "raw", "schema": "main", "tables": [{"name": "events", "config": FRESHNESS}]}],
    "unit_tests": [{"name": "one_row", "model": "customers", "given": [], "expect": {"rows": [{"id": 1}]}}],
    "models": [
        {"name": "staged", "columns": [{"name": "id", "data_tests": ["not_null"]}]},
        {"name": "orders", "columns": [{"name": "id", "data_tests": ["unique"]}]},
        {"name": "customers", "columns": [{"name": "id", "data_tests": ["not_null", "unique"]}]},
    ],
}


class TeamProject(Project):
    """A project whose targets, dev and prod, are two databases in which the relations have the same names."""

    def __init__(self, folder):
        super().__init__(folder)
        self.create("week")
        for name in ("dev", "prod"):
            (folder / name).mkdir()
        outputs = {
            name: {"type": "duckdb", "path": str(folder / name / "shop.duckdb")} for name in ("dev", "prod")
        }
        self.write("profiles.yml", {"tests": {"target": "dev", "outputs": outputs}})

    def sql(self, target, *statements):
        """Run the statements in the target's database, and return the rows of the last one."""
        import duckdb

        with duckdb.connect(self.folder / target / "shop.duckdb") as connection:
            return [connection.execute(statement).fetchall() for statement in statements][-1]

    def dq_here(self, command, *arguments):
        """Run a dq command that needs no dbt, in the tests' own process."""
        completed = CliRunner().invoke(main, [command, "--project-dir", str(self.folder), *arguments])
        return subprocess.CompletedProcess(arguments, completed.exit_code, completed.stdout, completed.stderr)

    def card(self):
        """Return the scorecard with added keys: each check's name, and "score" for the project's score."""
        card = json.loads(self.dq_here("score", "--format", "json").stdout)
        return card | {check["name"]: check for check in card["checks"]} | {"score": card["project"]["score"]}

    def gate_breaches(self):
        return {
            breach["condition"]
            for breach in json.loads(self.dq_here("gate", "--format=json").stdout)["breaches"]
        }

    def broken_models(self):
        return [build["label"] for build in self.card()["broken"]]


@pytest.fixture
def team(tmp_path):
    team = TeamProject(tmp_path)
    team.write("models/properties.yml", PROPERTIES)
    team.write("models/staged.sql", "select * from (values (1), (1)) t(id)")
    team.write("models/orders.sql", "select * from {{ ref('staged') }}")
    team.write("models/customers.sql", "select 1 as id")
    return team


def test_skips_broken_models_targets_and_crashes(team):
    team.dbt("build", exits=[1])
    assert (team.card()["score"], team.gate_breaches()) == (75, {"severity"})

    team.write("models/staged.sql", "select null::int as id")
    team.dbt("build", "--target", "dev", exits=[1])
    card = team.card()
    assert (card["score"], card["unique_orders_id"]["last_attempt"]["reason"]) == (50, "skipped by dbt")
    assert team.broken_models() == ["orders"]

    team.write("models/staged.sql", "select 1 as id")
    team.write("models/batched.sql", MICROBATCH)
    team.dbt("build", exits=[1])
    assert "partial success" in team.card()["broken"][0]["problem"]
    assert team.gate_breaches() == {"dbt-failure"}
    (team.folder / "models/batched.sql").unlink()

    # dq sees neither of the two `dbt run` commands, because the next command overwrites their results.
    team.write("models/orders.sql", "select from from")
    team.dbt("run", "--select", "orders", "--log-format", "json", exits=[1])
    team.dbt("build", "--select", "customers")
    assert (team.card()["score"], team.broken_models()) == (100, ["orders"])
    assert team.gate_breaches() == {"dbt-failure"}
    team.write("models/orders.sql", "select 1 as id")
    team.dbt("run", "--select", "orders")
    team.dbt("test", "--log-format", "json")
    assert team.gate_breaches() == set()

    team.write("models/orders.sql", "select * from {{ ref('nowhere') }}")
    team.dbt("build", exits=[2])
    assert team.gate_breaches() == {"out-of-date"}


def test_freshness_errors_and_freshness_of_another_target(team):
    team.sql("dev", 'create table events as select now() as "at"')
    team.write("models/staged.sql", "select 1 as id")
    team.dbt("source", "freshness")
    team.dbt("build", "--target", "prod")
    assert team.card()["source_freshness_raw_events"]["result"] == "not_evaluated"
    assert team.gate_breaches() == {"error"}
    team.dbt("source", "freshness", "--target", "prod", exits=[1])
    assert team.card()["source_freshness_raw_events"]["result"] == "error"
    assert team.gate_breaches() == {"error"}


def test_an_emptied_table_and_a_rerun_monitor(tmp_path):
    team = TeamProject(tmp_path)
    tests = [
        "not_null",
        "unique",
        {"accepted_values": {"arguments": {"values": [1]}, "config": {"where": "id = 1"}}},
    ]
    tables = [
        {"name": "people", "columns": [{"name": "id", "data_tests": tests}]},
        {"name": "never_filled", "columns": [{"name": "id", "data_tests": ["not_null"]}]},
        {"name": "events", "data_tests": [{"dq.historical_stability": {"name": "volume"}}]},
    ]
    team.write("models/sources.yml", {"sources": [{"name": "raw", "schema": "main", "tables": tables}]})
    team.sql(
        "dev",
        *(f"create table {name} as select range as id from range(1000)" for name in ("people", "events")),
    )
    team.sql("dev", "create table never_filled (id integer)")
    team.create("week", history=True).install_package()
    team.dbt("run")
    assert team.dq("run").returncode == 0 and team.gate_breaches() == set()
    # The query ends in DuckDB's range(), whose arguments say how many earlier measurements to make.
    earlier_copies = "select series, kind, 'earlier', recorded_micros - range, measured_value, null "
    earlier_copies += "from dq_baseline_log, range"
    team.sql(
        "dev",
        f"insert into dq_baseline_log {earlier_copies}(1, 3)",
        "delete from people",
        "delete from events where id >= 100",
    )

    assert team.dq("run").returncode == 1
    card = team.card()
    emptied = {check["id"] for check in card["checks"] if check["emptied"]}
    assert len(emptied) == 2 and set(card["issues"]) == {*emptied, card["volume"]["id"]}
    assert (card["project"]["results"]["no_data"], card["score"]) == (4, 0)
    assert {result["status"] for name, result in team.results().items() if name != "volume"} == {"pass"}
    assert {row[0] for row in team.sql("dev", "select check_id from dq_issues")} == set(card["issues"])

    team.sql("dev", f"insert into dq_baseline_log {earlier_copies}(1, 40) where kind = 'flagged'")
    team.dbt("test", "--select", "volume", exits=[1])
    assert team.card()["volume"]["details"]["mean"] == 1000


def test_the_printed_command_shows_the_rows_that_failed(tmp_path):
    team = TeamProject(tmp_path)
    outputs = {
        name: {"type": "duckdb", "path": str(tmp_path / "dev/shop.duckdb"), "schema": name}
        for name in ("dev", "prod", "ci")
    }
    team.write("profiles.yml", {"tests": {"target": "dev", "outputs": outputs}})
    columns = [{"name": name, "quote": True, "data_tests": ["dq.completeness"]} for name in ("名前", "住所")]
    columns.append({"name": "id", "data_tests": [{"dq.range": {"name": "small", "arguments": {"max": 36}}}]})
    team.write("models/orders.yml", {"models": [{"name": "orders", "columns": columns}]})
    team.write(
        "models/orders.sql", """select range as id, null::text as "名前", 'x' as "住所" from range(40)"""
    )
    team.install_package()
    team.dbt("run", "--target", "prod")
    shutil.copytree(tmp_path / "target", tmp_path / "state")
    team.dbt("test", "--target", "ci", "--defer", "--state", "state", exits=[1])

    def count_rows(*arguments):
        completed = team.dq(*arguments, "--format", "csv")
        assert completed.returncode == 0, completed.stderr
        return len(list(csv.DictReader(io.StringIO(completed.stdout))))

    commands = re.findall(r"dq (rows .*名前.*)", team.dq_here("score", "--show", "issues").stdout)
    assert commands == ["rows 'orders.名前' --target ci --defer --state state"]
    assert count_rows(*shlex.split(commands[0])) == 40
    assert count_rows("rows", "orders.住所", "--target", "ci") == 0
    assert count_rows("rows", "orders.id:range", "--target", "prod") == 3
