"""The project in ./project, run with the dbt commands that people use every day."""

import json
import shutil
from pathlib import Path

import pytest

from dq.config.settings import Settings
from dq.dbt.artifacts import read_project
from harness.case import Sql, Table
from harness.projects import Project

pytestmark = pytest.mark.matrix("postgres")

TWO_HOURS_AGO = Sql("timezone('UTC', now()) - interval '2 hours'")
RAW_TABLES = {
    "orders": Table(
        {"id": "integer", "customer_id": "integer", "loaded_at": "timestamp"}, [(1, 1, TWO_HOURS_AGO)]
    ),
    "lines": Table({"order_id": "integer"}, [(1,)]),
}
TEST_WITH_A_MISPLACED_THRESHOLD = {"dq.row_count": {"name": "misplaced", "config": {"min": 5}}}
CUSTOMERS = "model.consumer.customers"


@pytest.fixture(scope="module")
def project(warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("consumer")
    shutil.copytree(Path(__file__).parent / "project", folder, dirs_exist_ok=True)
    project = Project(folder)
    warehouse.load("consumer_raw", RAW_TABLES)
    project.connect(warehouse.profile("consumer"))
    assert project.dq("init").returncode == 0
    project.dbt("deps")
    project.dbt("build")
    project.dbt("source", "freshness")
    project.first_card = project.score()
    (project.recorded_checks,) = warehouse.run(
        "select check_key, check_id, test_type, asset_id, column_name, dimension, severity, result "
        "from consumer.dq_latest_results"
    )
    return project


@pytest.fixture
def checks(project):
    return {check["name"]: check for check in project.first_card["checks"]}


def test_each_check_has_its_asset_dimension_and_result(checks):
    summaries = {
        name: (check["asset"], check["dimension"], check["result"]) for name, check in checks.items()
    }
    assert summaries == {
        "on_a_source": ("source.consumer.shop.orders", "completeness", "passed"),
        "source_to_model": ("source.consumer.shop.orders", "integrity", "passed"),
        "source_to_source": ("source.consumer.shop.lines", "integrity", "passed"),
        "source_freshness_shop_orders": ("source.consumer.shop.orders", "timeliness", "warning"),
        "model_to_model": ("model.consumer.orders.v2", "integrity", "passed"),
        "model_to_itself": (CUSTOMERS, "integrity", "passed"),
        "on_a_seed": ("seed.consumer.people", "completeness", "passed"),
        "on_a_snapshot": ("snapshot.consumer.people_history", "uniqueness", "passed"),
        "on_a_view": ("model.consumer.named", "completeness", "warning"),
        "maybe_misspelt": ("model.consumer.named", "uniqueness", "passed"),
        "own_test": (CUSTOMERS, None, "passed"),
        "shadowed_passes": (CUSTOMERS, "validity", "passed"),
        "shadowed_warns": (CUSTOMERS, "validity", "warning"),
        "shadowed_fails": (CUSTOMERS, "validity", "warning"),
        "default_from_a_var": (CUSTOMERS, "completeness", "passed"),
        "own_meta": (CUSTOMERS, "accuracy", "passed"),
        "no_dimension": (CUSTOMERS, None, "passed"),
        "reads_nothing": (None, None, "passed"),
        "reads_one": (CUSTOMERS, None, "passed"),
        "reads_two": (None, None, "passed"),
    }


def test_measurements_arrive_under_dbt_build(checks):
    assert (checks["on_a_view"]["rows_scanned"], checks["on_a_view"]["failed_rows"]) == (4, 1)
    assert checks["default_from_a_var"]["metric"] == 25
    assert checks["shadowed_fails"]["failed_rows"] == 2
    assert checks["source_freshness_shop_orders"]["metric"] == pytest.approx(2, abs=0.2)


def test_a_folders_severity_reaches_our_checks(checks):
    assert (checks["on_a_seed"]["severity"], checks["own_meta"]["severity"]) == ("low", "critical")


def test_the_warehouse_has_the_same_checks(project):
    fields = ("key", "id", "test", "asset", "column", "dimension", "severity", "result")
    assert sorted(project.recorded_checks) == sorted(
        tuple(map(check.get, fields)) for check in project.first_card["checks"]
    )


def test_the_warehouse_has_the_same_versions(project, warehouse):
    """With other versions, a pass that is pulled from the warehouse would seem to be of a changed check."""
    (recorded,) = warehouse.run("select check_id, check_version from consumer.dq_check_log")
    checks = read_project(project.folder / "target", Settings()).checks
    assert dict(recorded) == {check.id: check.version for check in checks}


def test_assets_have_their_labels_gaps_owners_and_reach(project):
    assets = {asset["label"]: asset for asset in project.first_card["assets"]}
    assert set(assets) == {
        *("customers", "named", "untested", "orders.v1", "orders.v2", "orders.v0.1"),
        *("people", "people_history", "shop.orders", "shop.lines"),
    }
    assert assets["untested"]["score"] is None
    assert "uniqueness" in assets["customers"]["gaps"]
    assert assets["orders.v1"]["owners"] == ["Sales data"]
    assert assets["people"]["reach"] == {"models": 3, "exposures": 1, "exposure_names": ["dashboard"]}


def test_a_partial_run_shows_what_it_left_out(project):
    project.dbt("test", "--select", "named")
    results = project.score("--this-run")["project"]["results"]
    assert (results["passed"], results["not_evaluated"]) == (1, 17)
    assert project.score()["project"] == project.first_card["project"]


def test_retry_measures_again(project):
    project.dbt("test", "--select", "named", "--warn-error", exits=[1])
    project.dbt("retry")
    check = project.score("--select", "on_a_view")["checks"][0]
    assert (check["result"], check["failed_rows"]) == ("warning", 1)
    assert "`dbt retry`" in project.dq("score").stdout


def test_a_threshold_under_config_is_an_error(project):
    project.write(
        "models/more.yml", {"models": [{"name": "untested", "data_tests": [TEST_WITH_A_MISPLACED_THRESHOLD]}]}
    )
    try:
        project.dbt("test", "--select", "untested", exits=[1])
        assert "Move it under `arguments`" in project.results()["misplaced"]["message"]
    finally:
        (project.folder / "models/more.yml").unlink()


def test_docs_generate_scans_nothing_and_is_not_scored(project):
    shutil.rmtree(project.folder / "logs")
    project.dbt("docs", "generate")
    log = (project.folder / "logs/dbt.log").read_text()
    assert "dq_row" not in log and "dq_totals" not in log
    completed = project.dq("score")
    assert completed.returncode == 2
    assert "`dbt docs generate`" in completed.stderr and "`dbt test`" in completed.stderr


def test_the_compiled_test_gives_the_same_verdict(project, warehouse):
    project.dbt("compile", "--select", "on_a_seed", "on_a_snapshot")
    queries = [result["compiled_code"] for result in project.results().values()]
    assert warehouse.run(*queries) == [[(0, "pass")]] * 2


def test_an_empty_build_passes_but_is_not_scored(project, warehouse):
    project.connect(warehouse.profile("consumer_dry"))
    warehouse.load("consumer_dry_raw", RAW_TABLES)
    try:
        project.dbt("build", "--empty")
        assert {result["status"] for result in project.results().values()} == {"pass"}
        completed = project.dq("score")
        assert completed.returncode == 2 and "--empty" in completed.stderr

        # dbt 2 leaves the flag out of `args`.
        path = project.folder / "target/run_results.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"args": {"which": "build"}}))
        assert "--empty" in project.dq("score").stderr

        project.dbt("build", "--empty", "--select", "named", "--vars", "{column: idd}", exits=[1])
        assert "no column idd" in project.results()["maybe_misspelt"]["message"]
    finally:
        project.connect(warehouse.profile("consumer"))
